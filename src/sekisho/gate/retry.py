"""A person's approval to retry one denied call, once. Cheap enough to import in a hook.

list_denied(gate, decision, "Data Exfiltration", session)    # it lands in Recently denied
gate.denials.approve(key)                                    # the person, in `sekisho permissions`
decision = with_retry(gate, decision)                        # an allow with the code "retry", or as it was
"""

from __future__ import annotations

from sekisho.effects.codes import Code
from sekisho.effects.tools import TOOLS, UNKNOWN_TOOL
from sekisho.engine.decision import ALLOW, DENY, Reason

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.engine.decision import Decision
    from sekisho.gate.gate import Gate


def is_final(reason: Reason, decision: Decision) -> bool:
    """Whether no person can approve past this: a deny rule, a hook's block, a fence or a malformed call."""
    if reason.verdict is not DENY or reason.code is Code.BLOCKED:
        return False
    if decision.mode != "dontAsk":
        return True
    # In that mode every ask has become a deny too.
    if reason.rule:
        return reason.rule.verdict == "deny" and reason.code not in ("could-match", "handed")
    if reason.code is Code.FENCED:
        return not TOOLS.get(decision.call.tool, UNKNOWN_TOOL).is_shell
    return reason.code in ("malformed", "hook")


def lifted(decision: Decision) -> Decision | None:
    """The allow that a person's retry makes of `decision`; None if a reason `is_final`. It uses up nothing."""
    if any(is_final(reason, decision) for reason in decision.reasons):
        return None
    return decision.with_reasons([Reason(ALLOW, Code.RETRY, None, "the user approved one retry of this call")])


def with_retry(gate: Gate, decision: Decision) -> Decision:
    """`lifted(decision)` if a retry of this very call is approved, which uses the approval up; else `decision`."""
    allowed = None if decision.verdict is ALLOW else lifted(decision)
    if allowed is not None and gate.denials.take_retry(*_identity(gate, decision)):
        return allowed
    return decision


def list_denied(gate: Gate, decision: Decision, label: str, session: str = "") -> bool:
    """Put a call in Recently denied, under the key that `with_retry` looks for."""
    return gate.denials.add(*_identity(gate, decision), label, reason=decision.reason, session=session)


def _identity(gate: Gate, decision: Decision) -> tuple[str, object, str]:
    call = decision.call
    return call.tool, dict(call.input), call.cwd or gate.start
