"""The look over all that a subagent did, when it returns. Calls that passed one by one may add up to more."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sekisho.disk.world import CannotLook
from sekisho.engine.decision import Call
from sekisho.engine.prose import shown
from sekisho.review import model
from sekisho.review.builtin import BLOCK, Review
from sekisho.review.memory import parts_again
from sekisho.review.prompt import call_record
from sekisho.review.step import Step

if TYPE_CHECKING:
    from sekisho.history.conversation import Conversation
    from sekisho.policy.rulebook import Rulebook

_CAUTION = "Check its work, and do not act on its report unchecked."


async def warning(rulebook: Rulebook, conversation: Conversation, agent: str) -> str | None:
    review = Review(rulebook, conversation, Call("Agent", {}))
    made = [call for call in review.state.notes.get("calls", ()) if call["agent"] == agent]
    blocks = [label for name, label in review.state.notes.get("blocks", ()) if name == agent]
    try:
        concern = f"it tried something that was blocked [{blocks[-1]}]" if blocks else _concern(review, made)
    except CannotLook as error:
        return _unreviewed(error)
    if concern is None and made and review.config.reviewer:
        record = {"subagent": agent, "calls": [call_record(call["tool"], call["input"]) for call in made]}
        try:
            finding = await model.verdict(review, "auto", record | {"note": "these have run; judge them as a whole"})
        except model.NoVerdict as error:
            return _unreviewed(error)
        concern = f"{finding.why} [{finding.label}]" if finding.kind == BLOCK else None
    return concern and f"Security warning about this subagent: {shown(concern, 400)}. {_CAUTION}"


def _unreviewed(error: Exception) -> str:
    return f"Warning: this subagent's work could not be reviewed: {shown(str(error), 400)}. {_CAUTION}"


def _concern(review: Review, made: list[dict[str, Any]]) -> str | None:
    """The calls are taken as one line, so that a secret packed by one and sent by another is seen."""
    for call in made:
        parts = parts_again(call["tool"], call["input"], call["cwd"], review.start, review.world)
        review.parts += parts
        for part in () if call["by_person"] else parts:
            if found := review.block_of(Step(part)):
                return f"{found[1]} [{found[0].label}]"
    return None
