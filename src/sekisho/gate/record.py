"""A decision as a journal entry. Cheap enough to import in a hook."""

from __future__ import annotations

from sekisho.effects.codes import Code
from sekisho.engine.decision import ALLOW
from sekisho.history.journal import Entry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.engine.decision import Decision, Reason
    from sekisho.gate.gate import Gate

_ANSWERERS = {
    Code.APPROVED: "person",
    Code.REFUSED: "person",
    Code.RETRY: "person",
    Code.BLOCKED: "reviewer",
    Code.HARM: "guard",
    Code.REVIEWED: "reviewer",
    Code.NO_VERDICT: "reviewer",
    Code.READ_ONLY: "built-in",
    Code.WRAPPER: "built-in",
    Code.FREE: "built-in",
    Code.DOCUMENTATION: "built-in",
    Code.HOOK: "hook",
    Code.SANDBOXED: "sandbox",
    Code.UNANSWERED: "nobody",
    Code.INTERRUPTED: "nobody",
    Code.ERROR: "nobody",
}
# When several have allowed parts of a call, the last of them in this list is named.
_ALLOWERS = ("built-in", "mode", "sandbox", "rule", "reviewer", "hook", "person")


def answerer(decision: Decision) -> str:
    """Who gave the verdict: rule, safety, mode, built-in, sandbox, reviewer, guard, hook, person or nobody."""
    if decision.verdict is ALLOW:
        return max(map(_answerer_of, decision.reasons), key=_ALLOWERS.index)
    return _answerer_of(decision.deciding)


def _answerer_of(reason: Reason) -> str:
    if reason.code in _ANSWERERS:
        return _ANSWERERS[reason.code]
    if reason.rule:
        return "rule"
    return "safety" if reason.is_restriction and reason.verdict is not ALLOW else "mode"


def record(
    gate: Gate,
    decision: Decision,
    *,
    host: str | None = None,
    session: str | None = None,
    answered_by: str | None = None,
    approver: str = "",
    call_id: str = "",
    hook_said: str = "",
) -> bool:
    """Write `decision` to the gate's journal. False if it has none, or that failed; it never raises for the disk.

    `host` and `session` default to the gate's own, and `answered_by` to `answerer(decision)`.
    """
    if (journal := gate.journal) is None:
        return False
    call, reason = decision.call, decision.deciding
    entry = Entry(
        tool=call.tool,
        input=dict(call.input) if hasattr(call.input, "keys") else call.input,
        verdict=str(decision.verdict),
        session=gate.conversation.session if session is None else session,
        host=host or gate.host,
        cwd=call.cwd or gate.start,
        start=gate.start,
        mode=decision.mode,
        subagent=call.agent or "",
        call_id=call_id,
        answered_by=answered_by or answerer(decision),
        approver=approver,
        code=reason.code,
        reason=decision.reason,
        rule=reason.rule.text if reason.rule else "",
        rule_file=(reason.rule and reason.rule.file) or "",
        hook_said=hook_said,
    )
    return journal.write(entry)
