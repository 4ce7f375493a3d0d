"""The paths on disk that a call's losses stand for."""

from __future__ import annotations

import os

from sekisho.disk.git_objects import GitObjects
from sekisho.disk.repository import Repository
from sekisho.disk.world import FILE, FOLDER, CannotLook, join, parent
from sekisho.effects.codes import Code
from sekisho.effects.files import READ, REMOVE, WRITE, File
from sekisho.engine.path_rules import possible_names
from sekisho.syntax.sketch import MARKERS, is_bounded, is_known
from sekisho.undo.items import CannotSave
from sekisho.undo.survey import Survey

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterable

    from sekisho.disk.world import World
    from sekisho.effects.parts import Part, Span
    from sekisho.policy.rulebook import Rulebook
    from sekisho.programs.losses import Losses


def survey_of(
    losses: Losses,
    rulebook: Rulebook,
    max_bytes: float,
    is_personal_file: Callable[[str], bool],
    left_out: Container[str] = (),
) -> Survey:
    """`is_personal_file` tells a person's file outside the working directories from a temporary or installed one.

    Raises OSError.
    """
    if losses.is_incomplete:
        raise CannotSave("it is too many files to list")
    world = rulebook.world.for_decision()
    survey = Survey(world, max_bytes)
    _add_named(losses, survey, rulebook, is_personal_file, left_out)
    for file in losses.created:
        if is_known(file.path) and rulebook.holds([file.path]):
            survey.add_path(file.path, is_whole=False)
    for part, command, overwritten_by in losses.listers:
        try:
            _add_overwritten(overwritten_by(part, command, world.for_decision()), survey, rulebook)
        except CannotLook:
            continue  # Most such commands replace nothing, so names that cannot be had are no reason to ask.
    for part, find in losses.finders:
        if rulebook.holds([part.cwd or rulebook.start]) and (loss := find(world, losses.parts)):
            survey.add_loss(loss)
    return survey


def _add_named(
    losses: Losses,
    survey: Survey,
    rulebook: Rulebook,
    is_personal_file: Callable[[str], bool],
    left_out: Container[str],
) -> None:
    world = survey.world
    lists: dict[Span, list[str]] = {}
    unplaced: set[str] = set()  # The folders from which a command changes a file that could be anywhere.
    for part, file in losses.files:
        paths = _paths_meant(file, part, world, lists)
        for path in (path for path in paths if path not in left_out):
            if rulebook.holds([path]):
                survey.add_path(path, is_whole=file.tree is not None)
            elif _is_named_write(file) and world.kind(path) is FILE and is_personal_file(path):
                survey.add_path(path, is_whole=False)  # The guard stops a removal out there, but not an overwrite.
        if not paths and _may_be_any_file(file, part):
            unplaced.add(part.cwd or rulebook.start)
    for folder in unplaced:
        _add_all_work(folder, survey, rulebook)


def _is_named_write(file: File) -> bool:
    return file.access is WRITE and file.doubt not in (Code.UNKNOWN_FILE, Code.NETWORK_PATH)


def _may_be_any_file(file: File, part: Part) -> bool:
    """As in `rm "$FILE"`. One that a search has been seen to feed is not, nor is one among the temporary files."""
    if file.doubt is not Code.UNKNOWN_FILE or file.is_redirect or part.is_guess or "TMPDIR" in part.source:
        return False
    is_placed = is_bounded(file.text[:1]) and (part.cwd is not None or file.text.startswith("/"))
    return not is_placed and not any(other.tree for source in part.upstream() for other in source.files)


def _add_all_work(folder: str, survey: Survey, rulebook: Rulebook) -> None:
    """The files of the repository that no commit holds. An ignored folder may be huge, and is left out."""
    repository = Repository.around(survey.world, folder)
    if repository is None:
        return
    try:
        git = GitObjects(repository)
        names = [*git.uncommitted(), *git.untracked(), *git.ignored()]
    except CannotLook:
        return  # Most such commands destroy nothing of value, so this is no reason to ask.
    for path in (join(repository.root, name) for name in names if not name.endswith("/")):
        if rulebook.holds([path]) and os.path.lexists(survey.world.native(path)):
            survey.add_path(path, is_whole=False)


def _add_overwritten(paths: Iterable[str], survey: Survey, rulebook: Rulebook) -> None:
    """New files are left out, or every large archive would be too many files to save."""
    world = survey.world
    for path in paths:
        survey.check_time()
        if os.path.lexists(world.native(path)) and world.kind(path) is not FOLDER:
            for place in _places_of(File(WRITE, path, world.trail(path, "/")), world):
                if rulebook.holds([place]):
                    survey.add_path(place, is_whole=False)


def _paths_meant(file: File, part: Part, world: World, lists: dict[Span, list[str]]) -> list[str]:
    """A name that starts with known text stands for every file that it could be.

    One that is wholly unknown stands for all that the searches which feed its command go through, as in
    `grep -rl old . | xargs sed -i s/old/new/`. `lists` has those that are known already, since a command may be among
    the parts several times.
    """
    if file.doubt is not Code.UNKNOWN_FILE or is_known(file.path):
        return _places_of(file, world)
    if not file.text.strip(MARKERS):
        sources = [] if file.is_redirect else part.upstream()
        for source in sources:
            if source.span not in lists:
                lists[source.span] = _searched_by(source, world)
        return [path for source in sources for path in lists[source.span]]
    if not is_bounded(file.text[0]) or (part.cwd is None and file.text[0] != "/"):
        return []
    files = (File(file.access, name, world.trail(name, part.cwd or "/")) for name in possible_names(file, part, world))
    return [path for one in files for path in _places_of(one, world)]


def _searched_by(source: Part, world: World) -> list[str]:
    """A search walks through git's own files too, but to save those would make every such call too large."""
    paths = []
    for file in source.files:
        if file.access is not READ or file.doubt or file.is_redirect:
            continue
        if file.tree and world.kind(file.path) is FOLDER:
            members = file.tree.members(world, file.path)
            paths += [join(file.path, name) for name, kind in members if kind is FILE and ".git" not in name.split("/")]
        elif source.found:
            paths.append(file.path)
    return paths


def _places_of(file: File, world: World) -> list[str]:
    """A removal takes a link itself. A write may go through the link, or replace it."""
    places = [join(world.real(parent(name)), "./" + name.rpartition("/")[2]) for name in file.trail if is_known(name)]
    is_plain = not file.doubt and not file.text.endswith(("/", "/.")) and ".." not in file.text.split("/")
    return places[:1] if file.access is REMOVE and is_plain else places
