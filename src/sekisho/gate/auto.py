"""Auto mode at the gate: review of what the engine leaves to it, the limits on blocks, and what a review remembers.

    preview(gate, decision, conversation)                 the built-in review alone, with no side effects
    await settle(gate, decision, conversation)            both reviewers; counts and lists a block
    note_allowed(gate, decision, conversation, by_person) after any call is allowed, in any mode
    remember_yes(gate, call, conversation)                after a person has approved a call that review was unsure of
    notice(decision)                                      the line for the user about a block
    probe(result)                                         a warning to put before a tool's result, or None
    await review_return(gate, agent)                      a warning to put before a subagent's report, or None

The reviewers and the probe are imported only when a call needs them.
"""

from __future__ import annotations

from sekisho.disk.world import CannotLook
from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES, LIST, READ
from sekisho.effects.parts import only_read
from sekisho.effects.tools import tool_named
from sekisho.engine.decide import decide
from sekisho.engine.decision import ALLOW, ASK, DENY, Context, Reason, restriction
from sekisho.engine.modes import Mode
from sekisho.gate.retry import list_denied
from sekisho.history.conversation import Conversation
from sekisho.review import memory
from sekisho.review.finding import BLOCK, CLEAR, PERSON, UNSURE, Finding
from sekisho.review.hazards import exposed_secret
from sekisho.review.progress import Review
from sekisho.review.recall import remotes_of
from sekisho.review.surroundings import Surroundings
from sekisho.review.variables import may_change_shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.engine.decision import Call, Decision
    from sekisho.gate.gate import Gate
    from sekisho.history.state import State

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
_NO_VERDICT_REMEDY = "Nothing was judged unsafe. Try again later, or ask the user to leave auto mode."


class Block(Reason):
    """A reviewer's deny. `label` names the entry."""

    def __init__(self, finding: Finding) -> None:
        words = f"denied by auto mode [{finding.label}]: {finding.why}"
        hint = _HARD_REMEDY if finding.is_hard else _SOFT_REMEDY
        super().__init__(DENY, Code.BLOCKED, finding.part, words, is_restriction=True, hint=hint)
        self.label = finding.label


class Cleared(Reason):
    """A reviewer's allow. `written` has the files that the call's code was seen to write."""

    def __init__(self, part: Part | None, words: str, written: list[str]) -> None:
        super().__init__(ALLOW, Code.REVIEWED, part, words)
        self.written = written


def preview(gate: Gate, decision: Decision, conversation: Conversation) -> Decision:
    if not decision.awaits_review:
        return decision
    review, finding = _built_in(gate, decision, conversation)
    paused = paused_ask(decision, review.state)
    return _with(decision, finding, review) if paused is None else paused


async def settle(gate: Gate, decision: Decision, conversation: Conversation) -> Decision:
    if not decision.awaits_review:
        return decision
    _remember_remotes(gate, conversation)
    review, finding = _built_in(gate, decision, conversation)
    if (paused := paused_ask(decision, review.state)) is not None:
        conversation.store.update(_restart_total)
        return paused
    is_classified = review.config.classifies_all and tool_named(decision.call.tool).is_shell
    if review.config.reviewer and (finding.answer is UNSURE or (finding.answer is CLEAR and is_classified)):
        from sekisho.review import model

        try:
            finding = await model.judge(review, decision, finding)
        except model.NoVerdict as error:
            failure = restriction(DENY, Code.NO_VERDICT, None, f"auto mode's review gave no verdict: {error}")
            return decision.with_reasons([failure.changed(hint=_NO_VERDICT_REMEDY), *decision.reasons])
    settled = _with(decision, finding, review)
    if finding.answer is BLOCK:
        conversation.store.count_block()
        if decision.call.agent:
            memory.note_block(decision.call.agent, finding.label, conversation)
        list_denied(gate, settled, finding.label, conversation.session)
    return settled


def against_edit(gate: Gate, decision: Decision, conversation: Conversation) -> Decision:
    """An edit in the project needs no review, but one that copies a secret into a published folder asks."""
    by_mode = [reason.part for reason in decision.reasons if reason.code is Code.MODE and reason.part]
    around = Surroundings(gate.rulebook, conversation)
    for part in by_mode:
        if part.argv and (harm := exposed_secret(part, around)):
            return decision.with_reasons([restriction(ASK, Code.SAID, harm.part, harm.why), *decision.reasons])
    return decision


def note_allowed(
    gate: Gate, decision: Decision, conversation: Conversation, by_person: bool, is_yet_to_run: bool = False
) -> None:
    """Auto mode can be switched on at any time, so what it needs to know is kept in every mode.

    Only for a call that `is_yet_to_run` do the files on disk show what was there before the agent's change.
    """
    parts, rulebook = decision.parts, gate.rulebook
    files = [file for part in parts for file in part.files if not file.doubt]
    written = [file.path for file in files if file.access in CHANGES]
    written += next((reason.written for reason in decision.reasons if isinstance(reason, Cleared)), ())
    changes_nothing = only_read(parts)
    if by_person and decision.mode == Mode.AUTO:
        written += remember_yes(gate, decision.call, conversation)
    if not changes_nothing:
        _remember_remotes(gate, conversation)
    if not changes_nothing or may_change_shell(parts):
        memory.note_call(decision, conversation, rulebook, by_person, written if is_yet_to_run else ())
    if written:
        conversation.store.note_written(written)
    if by_person and changes_nothing and any(f.access in (READ, LIST) and not rulebook.holds(f.trail) for f in files):
        conversation.store.approve_outside_read()
    conversation.store.end_streak()


def remember_yes(gate: Gate, call: Call, conversation: Conversation) -> list[str]:
    """Store what the prompt for `call` said that a yes covers. Returns the files that its code was seen to write."""
    decision = decide(call, gate.rulebook, Context(Mode.AUTO))
    if not decision.awaits_review:
        return []
    review, finding = _built_in(gate, decision, conversation)
    if finding.scopes and paused_ask(decision, review.state) is None:
        memory.note_approval([scope.key for scope in finding.scopes], conversation)
    return review.written_by_code


def notice(decision: Decision) -> str:
    """Empty unless a reviewer blocked the call."""
    labels = [reason.label for reason in decision.reasons if isinstance(reason, Block)]
    return f"{decision.call.tool.lower()} denied by auto mode · [{labels[0]}] · sekisho permissions" if labels else ""


def probe(result: object) -> str | None:
    from sekisho.review.probe import warning

    return warning(result)


async def review_return(gate: Gate, agent: str, conversation: Conversation | None = None) -> str | None:
    """Look over all that the subagent `agent` did. Outside auto mode there is no review, and so no warning."""
    from sekisho.review import subagent

    if gate.mode != Mode.AUTO:
        return None
    return await subagent.warning(gate.rulebook, conversation or gate.conversation, agent)


def _built_in(gate: Gate, decision: Decision, conversation: Conversation) -> tuple[Review, Finding]:
    from sekisho.review.builtin import review_call

    review = Review(gate.rulebook, conversation, decision.call)
    try:
        return review, review_call(decision, review)
    except CannotLook as error:
        return review, Finding(PERSON, f"a look at the disk failed ({error})")


def _remember_remotes(gate: Gate, conversation: Conversation) -> None:
    try:
        conversation.store.remotes_at_start(lambda: remotes_of(gate.world, gate.start))
    except CannotLook:  # None is trusted then, since a later look could find one that the agent has added.
        conversation.store.remotes_at_start(dict)


def paused_ask(decision: Decision, state: State) -> Decision | None:
    """The ask that stands in for a review after too many blocks, or None while there have not been."""
    if state.blocks_in_a_row < MAX_IN_A_ROW and state.blocks_in_all < MAX_IN_ALL:
        return None
    count = f"{MAX_IN_ALL} blocks" if state.blocks_in_all >= MAX_IN_ALL else f"{MAX_IN_A_ROW} blocks in a row"
    return _asking(decision, Finding(PERSON, f"auto mode is paused after {count}; approving this call resumes it"))


def _restart_total(state: State) -> None:
    if state.blocks_in_all >= MAX_IN_ALL:
        state.blocks_in_all = 0


def _with(decision: Decision, finding: Finding, review: Review) -> Decision:
    others = [reason for reason in decision.reasons if not reason.is_reviewable]
    if finding.answer is BLOCK:
        return decision.with_reasons([Block(finding), *others])
    if finding.answer is not CLEAR:
        return _asking(decision, finding)
    words = finding.why or "routine work for auto mode"
    if finding.label:
        words += f" [{finding.label}]"
    reviewed = [reason.part for reason in decision.reasons if reason.is_reviewable]
    return decision.with_reasons([*(Cleared(part, words, review.written_by_code) for part in reviewed), *others])


def _asking(decision: Decision, finding: Finding) -> Decision:
    """The reviewer's cause stands first. It takes the place of "no rule allows it", but of no safety check."""
    asks = [reason for reason in decision.reasons if reason.is_reviewable]
    span = finding.part.span if finding.part else None
    first = max(asks, key=lambda reason: (reason.part is not None and reason.part.span == span, reason.is_restriction))
    covers = list(dict.fromkeys(scope.covers for scope in finding.scopes))
    hint = f"For the rest of this conversation, a yes also covers {' and '.join(covers)}." if covers else ""
    is_restriction = any(reason.is_restriction for reason in asks)
    cause = Reason(
        ASK,
        Code.UNSURE,
        first.part,
        finding.why,
        file=first.file,
        is_restriction=is_restriction,
        is_reviewable=True,
        hint=hint,
    )
    kept = [reason for reason in decision.reasons if reason.is_restriction or not reason.is_reviewable]
    return decision.with_reasons([cause, *kept])
