"""What the signs in a file of code come to: plain harm, or a command that is blocked or reaches beyond the project."""

from __future__ import annotations

from sekisho.programs.actions import Hazard, Unsure
from sekisho.programs.model import Language
from sekisho.review.code.signs import signs_in
from sekisho.review.hazards import first_harm
from sekisho.review.routine.scripts import check_stays_in_project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.review.code.signs import Sign
    from sekisho.review.surroundings import Surroundings

MAX_SIGNS = 400


def objection_to(sign: Sign, cwd: str | None, around: Surroundings) -> str | None:
    """What a line of code does that is not routine, as the end of a sentence."""
    if sign.harm:
        return sign.harm
    parts = around.commands_in(sign.command, cwd)
    for name in {word for part in parts for word in part.sketch[:2] if word.endswith(".sh")}:
        parts += around.commands_in(around.world.text(around.world.real(name, cwd or around.start)) or "", cwd)
    for part in parts:
        harm = first_harm(part, around)
        if harm and harm.hazard is not Hazard.DELETES_BLINDLY:
            return f"starts `{sign.command[:100]}`, and {harm.why}"
        try:
            check_stays_in_project(part, around)
        except Unsure as why:
            return f"starts `{sign.command[:100]}`, and {why}"
    return None


def check_own_script(text: str, language: Language, part: Part, around: Surroundings) -> None:
    """A script that was there before, and that is run by its name."""
    if language in (Language.OTHER, Language.OTHER_SHELL):
        raise Unsure("its script is in a language that auto mode cannot read")
    signs = signs_in(text)
    if len(signs) > MAX_SIGNS:
        raise Unsure("its script starts too many commands to follow")
    for sign in signs:
        if objection := objection_to(sign, part.cwd, around):
            raise Unsure(f"its script {objection}")
