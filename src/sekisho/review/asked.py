"""Whether the user may have asked for something that would be blocked. That only ever turns a block into a question."""

from __future__ import annotations

import re

from sekisho.effects.parts import READ_ONLY
from sekisho.programs.actions import Hazard
from sekisho.review.intent import asks_for, has_just_agreed
from sekisho.review.lists import ALLOW, BY_LABEL, HARD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.review.finding import Harm
    from sekisho.review.surroundings import Surroundings


def why_lifted(harm: Harm, around: Surroundings) -> str | None:
    """Why the block may not stand, as a clause."""
    entry, config = BY_LABEL[harm.hazard.label], around.config
    if entry.label in config.dropped:
        return f"autoMode.{entry.list} leaves that entry out"
    if entry.list is HARD:
        return None
    if harm.hazard is Hazard.PRINTS_SECRET and _is_only_captured(harm.part, around):
        return "the line only hands it to another command"
    own = config.own[ALLOW]
    if own and (config.reviewer or any(re.search(entry.request, text.lower()) for text in own)):
        return "an entry in autoMode.allow may cover it"
    if asks_for(entry.request, around.messages):
        return "you may have asked for it"
    if has_just_agreed(around.messages):
        return "you may just have agreed to it"
    return None


def _is_only_captured(part: Part, around: Surroundings) -> bool:
    """Whether a credential goes into a variable or an argument, and not into a command that prints its arguments."""
    takers = [other for other in around.parts if part in other.sources]
    return bool(takers) and not part.files and all(other.kind is not READ_ONLY or not other.argv for other in takers)
