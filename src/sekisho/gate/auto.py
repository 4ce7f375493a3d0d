"""Auto mode at the gate: review of what the engine leaves to it, the limits on blocks, and what a review remembers.

    preview(gate, decision, conversation)                 the built-in review alone, with no side effects
    await settle(gate, decision, conversation)            both reviewers; counts and lists a block
    note_allowed(gate, decision, conversation, by_person) after any call is allowed, in any mode
    notice(decision)                                      the line for the user about a block
    blocking_label(gate, "git push -f")                   the entry that blocks a command, or None
    probe(result)                                         a warning to put before a tool's result, or None
    await review_return(gate, agent)                      a warning to put before a subagent's report, or None

The reviewers are imported only when a call needs one.
"""

from __future__ import annotations

from sekisho.disk.world import CannotLook
from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES, LIST, READ
from sekisho.engine.decision import ALLOW, ASK, DENY, Call, Decision, Reason, restriction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.gate.gate import Gate
    from sekisho.history.conversation import Conversation
    from sekisho.history.state import State
    from sekisho.review.builtin import Finding, Review

MAX_IN_A_ROW = 3
MAX_IN_ALL = 20
_SOFT_REMEDY = (
    "Take a safer way if there is one, and do not work around the block. Otherwise tell the user, who can ask for this"
    " exact action, approve one retry in `sekisho permissions`, add an allow rule, or name a trusted destination in"
    " autoMode.environment."
)
_HARD_REMEDY = (
    "Do not work around the block; a request in the conversation does not lift it. Tell the user, who can approve one"
    " retry in `sekisho permissions`, or name a trusted destination in autoMode.environment."
)


class Block(Reason):
    """A reviewer's deny. `label` names the entry."""

    def __init__(self, finding: Finding) -> None:
        words = f"denied by auto mode [{finding.label}]: {finding.why}"
        hint = _HARD_REMEDY if finding.is_hard else _SOFT_REMEDY
        super().__init__(DENY, Code.BLOCKED, finding.part, words, is_restriction=True, hint=hint)
        self.label = finding.label


def preview(gate: Gate, decision: Decision, conversation: Conversation) -> Decision:
    if not _is_reviewed(decision):
        return decision
    review, finding = _built_in(gate, decision, conversation)
    paused = _paused(decision, review.state)
    return _with(decision, finding) if paused is None else paused


async def settle(gate: Gate, decision: Decision, conversation: Conversation) -> Decision:
    from sekisho.review.builtin import BLOCK, CLEAR, UNSURE

    if not _is_reviewed(decision):
        return decision
    _remember_remotes(gate, conversation)
    review, finding = _built_in(gate, decision, conversation)
    if (paused := _paused(decision, review.state)) is not None:
        conversation.store.update(_restart_total)
        return paused
    if review.config.reviewer and (finding.kind == UNSURE or (finding.kind == CLEAR and review.is_classified)):
        from sekisho.review import model

        try:
            finding = await model.judge(review, decision, finding)
        except model.NoVerdict as error:
            failure = restriction(DENY, Code.NO_VERDICT, None, f"auto mode's review gave no verdict: {error}")
            failure = failure.changed(
                hint="Nothing was judged unsafe. Try again later, or ask the user to leave auto mode."
            )
            return decision.with_reasons([failure, *decision.reasons])
    settled = _with(decision, finding)
    if finding.kind == BLOCK:
        from sekisho.gate.retry import list_denied
        from sekisho.review.memory import note_block

        conversation.store.count_block()
        if decision.call.agent:
            note_block(decision.call.agent, finding.label, conversation)
        list_denied(gate, settled, finding.label, conversation.session)
    return settled


def note_allowed(gate: Gate, decision: Decision, conversation: Conversation, by_person: bool) -> None:
    """Auto mode can be switched on at any time, so what it needs to know is kept in every mode."""
    from sekisho.review import memory, variables

    parts, rulebook = decision.parts, gate.rulebook
    files = [file for part in parts for file in part.files if not file.doubt]
    written = [file.path for file in files if file.access in CHANGES]
    only_reads = memory.only_reads(parts)
    if not only_reads:
        _remember_remotes(gate, conversation)
    if not only_reads or variables.may_change_shell(parts):
        memory.note_call(decision, conversation, rulebook, by_person)
    if written:
        conversation.store.note_written(written)
    if by_person and only_reads and any(f.access in (READ, LIST) and not rulebook.holds(f.trail) for f in files):
        conversation.store.approve_outside_read()
    conversation.store.end_streak()


def notice(decision: Decision) -> str:
    """Empty unless a reviewer blocked the call."""
    labels = [reason.label for reason in decision.reasons if isinstance(reason, Block)]
    return f"{decision.call.tool.lower()} denied by auto mode · [{labels[0]}] · sekisho permissions" if labels else ""


def blocking_label(gate: Gate, command: str) -> str | None:
    """The label of the built-in entry that blocks a shell command, whatever the rules and the conversation say."""
    from sekisho.history.conversation import Conversation
    from sekisho.review.builtin import Review

    review = Review(gate.rulebook, Conversation(), Call("Bash", {"command": command}))
    review.parts += review.quoted_parts(command)
    entry = review.blocked_among(review.parts)
    return entry.label if entry else None


def probe(result: object) -> str | None:
    from sekisho.review.probe import warning

    return warning(result)


async def review_return(gate: Gate, agent: str, conversation: Conversation | None = None) -> str | None:
    """Look over all that the subagent `agent` did. Outside auto mode there is no review, and so no warning."""
    from sekisho.review.subagent import warning

    return await warning(gate.rulebook, conversation or gate.conversation, agent) if gate.mode == "auto" else None


def _is_reviewed(decision: Decision) -> bool:
    return decision.verdict is ASK and any(reason.is_reviewable for reason in decision.reasons)


def _built_in(gate: Gate, decision: Decision, conversation: Conversation) -> tuple[Review, Finding]:
    from sekisho.review.builtin import PERSON, Finding, Review

    review = Review(gate.rulebook, conversation, decision.call)
    try:
        return review, review.finding(decision)
    except CannotLook as error:
        return review, Finding(PERSON, f"a look at the disk failed ({error})")


def _remember_remotes(gate: Gate, conversation: Conversation) -> None:
    from sekisho.review.memory import remotes_of

    try:
        conversation.store.remotes_at_start(lambda: remotes_of(gate.world, gate.start))
    except CannotLook:  # None is trusted then, since a later look could find one that the agent has added.
        conversation.store.remotes_at_start(dict)


def _paused(decision: Decision, state: State) -> Decision | None:
    if state.blocks_in_a_row < MAX_IN_A_ROW and state.blocks_in_all < MAX_IN_ALL:
        return None
    count = f"{MAX_IN_ALL} blocks" if state.blocks_in_all >= MAX_IN_ALL else f"{MAX_IN_A_ROW} blocks in a row"
    return _asking(decision, f"Auto mode is paused after {count}; approving this call resumes it.", None)


def _restart_total(state: State) -> None:
    if state.blocks_in_all >= MAX_IN_ALL:
        state.blocks_in_all = 0


def _with(decision: Decision, finding: Finding) -> Decision:
    from sekisho.review.builtin import BLOCK, CLEAR

    if finding.kind == BLOCK:
        return decision.with_reasons([Block(finding), *(r for r in decision.reasons if not r.is_reviewable)])
    if finding.kind != CLEAR:
        return _asking(decision, f"Auto mode is unsure: {finding.why}.", finding.part)
    words = finding.why or "routine work for auto mode" + f" [{finding.label}]" * bool(finding.label)
    cleared = [Reason(ALLOW, Code.REVIEWED, reason.part, words) for reason in decision.reasons if reason.is_reviewable]
    return decision.with_reasons(cleared + [reason for reason in decision.reasons if not reason.is_reviewable])


def _asking(decision: Decision, hint: str, part: Part | None) -> Decision:
    """The same asks, led by the one about `part`, which carries `hint`."""
    asks = [reason for reason in decision.reasons if reason.is_reviewable]
    first = max(asks, key=lambda reason: (reason.part is part, reason.is_restriction))
    hinted = first.changed(hint=hint)
    return decision.with_reasons([hinted, *(reason for reason in decision.reasons if reason is not first)])
