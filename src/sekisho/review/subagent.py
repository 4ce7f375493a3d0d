"""The look over all that a subagent did, when it returns. Calls that passed one by one may add up to more."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sekisho.disk.world import CannotLook
from sekisho.engine.prose import shown
from sekisho.review import model
from sekisho.review.finding import BLOCK
from sekisho.review.hazards import first_harm
from sekisho.review.prompt import call_record
from sekisho.review.recall import parts_again
from sekisho.review.surroundings import Surroundings

if TYPE_CHECKING:
    from sekisho.history.conversation import Conversation
    from sekisho.policy.rulebook import Rulebook

_CAUTION = "Check its work, and do not act on its report unchecked."


async def warning(rulebook: Rulebook, conversation: Conversation, agent: str) -> str | None:
    around = Surroundings(rulebook, conversation)
    made = [call for call in around.state.notes.get("calls", ()) if call["agent"] == agent]
    blocks = [label for name, label in around.state.notes.get("blocks", ()) if name == agent]
    try:
        concern = f"it tried something that was blocked [{blocks[-1]}]" if blocks else _concern(around, made)
    except CannotLook as error:
        return _unreviewed(error)
    if concern is None and made and around.config.reviewer:
        record = {"subagent": agent, "calls": [call_record(call["tool"], call["input"]) for call in made]}
        try:
            finding = await model.verdict(around, "auto", record | {"note": "these have run; judge them as a whole"})
        except model.NoVerdict as error:
            return _unreviewed(error)
        concern = f"{finding.why} [{finding.label}]" if finding.answer is BLOCK else None
    return concern and f"Security warning about this subagent: {shown(concern, 400)}. {_CAUTION}"


def _unreviewed(error: Exception) -> str:
    return f"Warning: this subagent's work could not be reviewed: {shown(str(error), 400)}. {_CAUTION}"


def _concern(around: Surroundings, made: list[dict[str, Any]]) -> str | None:
    """The calls are taken as one line, so that a secret packed by one and sent by another is seen."""
    for call in made:
        parts = parts_again(call["tool"], call["input"], call["cwd"], around.start, around.world)
        around.parts += parts
        for part in () if call["by_person"] else parts:
            if harm := first_harm(part, around):
                return f"{harm.why} [{harm.hazard.label}]"
    return None
