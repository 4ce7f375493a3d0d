"""A decision as a journal entry. Cheap enough to import in a hook."""

from __future__ import annotations

from sekisho.history.journal import Entry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.engine.decision import Decision
    from sekisho.gate.gate import Gate

_ANSWERERS = {
    **dict.fromkeys(("approved", "refused", "retry"), "person"),
    **dict.fromkeys(("blocked", "reviewed", "no-verdict"), "reviewer"),
    **dict.fromkeys(("read-only", "wrapper", "free", "documentation"), "built-in"),
    "hook": "hook",
    "sandboxed": "sandbox",
    "unanswered": "nobody",
    "interrupted": "nobody",
    "error": "nobody",
}
_WEIGHTS = ("built-in", "mode", "sandbox", "rule", "reviewer", "hook", "person")


def answerer(decision: Decision) -> str:
    """Who gave the verdict: rule, safety, mode, built-in, sandbox, reviewer, hook, person or nobody."""
    allowed = decision.verdict == "allow"
    names = [
        _ANSWERERS.get(reason.code)
        or ("rule" if reason.rule else "safety" if reason.is_restriction and not allowed else "mode")
        for reason in (decision.reasons if allowed else [decision.deciding])
    ]
    return max(names, key=_WEIGHTS.index) if allowed else names[0]


def record(
    gate: Gate,
    decision: Decision,
    *,
    host: str | None = None,
    session: str | None = None,
    answered_by: str | None = None,
    call_id: str = "",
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
        verdict=decision.verdict.value,
        session=gate.conversation.session if session is None else session,
        host=host or gate.host,
        cwd=call.cwd or gate.start,
        start=gate.start,
        mode=decision.mode,
        subagent=call.agent or "",
        call_id=call_id,
        answered_by=answered_by or answerer(decision),
        code=reason.code,
        reason=decision.reason,
        rule=reason.rule.text if reason.rule else "",
        rule_file=(reason.rule and reason.rule.file) or "",
    )
    return journal.write(entry)
