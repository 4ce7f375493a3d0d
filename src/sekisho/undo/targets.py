"""The paths on disk that a call's losses stand for, within the working directories."""

from __future__ import annotations

from sekisho.disk.world import join, parent
from sekisho.effects.codes import Code
from sekisho.effects.files import REMOVE, File
from sekisho.engine.path_rules import possible_names
from sekisho.syntax.sketch import is_bounded, is_known
from sekisho.undo.items import CannotSave
from sekisho.undo.survey import Survey

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from sekisho.disk.world import World
    from sekisho.effects.parts import Part
    from sekisho.policy.rulebook import Rulebook
    from sekisho.programs.losses import Losses


def survey_of(losses: Losses, rulebook: Rulebook, max_bytes: float, left_out: Container[str] = ()) -> Survey:
    """Raises OSError."""
    if losses.is_incomplete:
        raise CannotSave("it is too many files to list")
    world = rulebook.world.for_decision()
    survey = Survey(world, max_bytes)
    for part, file in losses.files:
        for named in _files_meant(file, part, world):
            for path in _places_of(named, world):
                if rulebook.holds([path]) and path not in left_out:
                    survey.add_path(path, is_whole=file.tree is not None)
    for file in losses.created:
        if is_known(file.path) and rulebook.holds([file.path]):
            survey.add_path(file.path, is_whole=False)
    for part, find in losses.finders:
        if rulebook.holds([part.cwd or rulebook.start]) and (loss := find(world, losses.parts)):
            survey.add_loss(loss)
    return survey


def _files_meant(file: File, part: Part, world: World) -> list[File]:
    """A name that starts with known text stands for every file that it could be. Of any other, nothing can be said."""
    if file.doubt is not Code.UNKNOWN_FILE or is_known(file.path):
        return [file]
    if not is_bounded(file.text[0]) or (part.cwd is None and file.text[0] != "/"):
        return []
    names = possible_names(file, part, world)
    return [File(file.access, name, world.trail(name, part.cwd or "/")) for name in names]


def _places_of(file: File, world: World) -> list[str]:
    """A removal takes a link itself. A write may go through the link, or replace it."""
    places = [join(world.real(parent(name)), "./" + name.rpartition("/")[2]) for name in file.trail if is_known(name)]
    is_plain = not file.doubt and not file.text.endswith(("/", "/.")) and ".." not in file.text.split("/")
    return places[:1] if file.access is REMOVE and is_plain else places
