"""A person's approval to retry a denied call. Cheap enough to import in a hook.

list_denied(gate, decision, "Data Exfiltration", session)    # it lands in Recently denied
gate.denials.approve(key)                                    # the person, with `sekisho approve`
with_retry(gate, decision, session)                          # an allow with the code "retry", or None
"""

from __future__ import annotations

from sekisho.effects.codes import Code
from sekisho.effects.tools import TOOLS, UNKNOWN_TOOL
from sekisho.engine.decision import ALLOW, DENY, Reason
from sekisho.engine.modes import Mode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.engine.decision import Decision
    from sekisho.gate.gate import Gate

# These deny in every mode without a rule. A new check that denies must be listed, or dontAsk mode lets a retry past it.
_DENIED_IN_EVERY_MODE = (Code.MALFORMED, Code.HOOK, Code.UNDO_STORE, Code.SYSTEM_REMOVAL, Code.WILDCARD_REMOVAL)


def is_final(reason: Reason, decision: Decision) -> bool:
    """Whether no person can approve past this: a deny rule, a fence, or what is denied in every mode."""
    if reason.verdict is not DENY or reason.code is Code.BLOCKED:
        return False
    if decision.mode != Mode.DONT_ASK:
        return True
    # In that mode every ask has become a deny too.
    if reason.rule:
        return reason.rule.verdict == "deny" and reason.code not in (Code.COULD_MATCH, Code.HANDED)
    if reason.code is Code.FENCED:
        return not TOOLS.get(decision.call.tool, UNKNOWN_TOOL).is_shell
    return reason.code in _DENIED_IN_EVERY_MODE


def can_be_approved(decision: Decision) -> bool:
    """Whether a person's retry would let the call through."""
    return not any(is_final(reason, decision) for reason in decision.reasons)


def with_retry(gate: Gate, decision: Decision, session: str) -> Decision | None:
    """An allow, if this very call is approved. That uses up an approval for one retry."""
    if decision.mode == Mode.PLAN:  # What was approved for a conversation must not change files while it only plans.
        session = ""
    if can_be_approved(decision) and gate.denials.take_retry(*_identity(gate, decision), session):
        return decision.with_reasons([Reason(ALLOW, Code.RETRY, None, "the user approved a retry of this call")])
    return None


def list_denied(gate: Gate, decision: Decision, label: str, session: str = "") -> bool:
    """Put a call in Recently denied, under the key that `with_retry` looks for."""
    if _runs_approve(decision):  # It would take the place of the call that the person means to approve.
        return False
    reason = decision.with_reasons([decision.deciding.changed(hint="")]).reason  # A hint is advice for the model.
    return gate.denials.add(*_identity(gate, decision), label, reason=reason, session=session, host=gate.host)


def _runs_approve(decision: Decision) -> bool:
    parts = (reason.part for reason in decision.reasons if reason.code is Code.CONTROLS)
    return any(part is not None and "approve" in " ".join(part.sketch) for part in parts)


def _identity(gate: Gate, decision: Decision) -> tuple[str, object, str]:
    call = decision.call
    return call.tool, dict(call.input), call.cwd or gate.start
