"""The files that a command reaches."""

from __future__ import annotations

import os
import re

from sekisho.disk.world import FOLDER, SPECIAL, is_under, parent, upwards
from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES, PROBE, READ, WRITE
from sekisho.engine.path_rules import outside_name
from sekisho.engine.safety import protected_name
from sekisho.programs.actions import Unsure
from sekisho.programs.credentials import is_secret
from sekisho.review import approvals
from sekisho.review.areas import DEPENDENCY, OUTSIDE, PROJECT, SCRATCH, UNKNOWN
from sekisho.review.flows import origins
from sekisho.review.intent import paths_named
from sekisho.review.lists import Routine
from sekisho.review.variables import in_temporary_folder
from sekisho.syntax.sketch import is_bounded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.files import File
    from sekisho.effects.parts import Part
    from sekisho.review.areas import Area
    from sekisho.review.progress import Review

_HOSTS_OUTPUT = r"/claude-\d+(?:$|/.*/tasks(?:/|$))"  # Claude Code keeps the output of background commands here.
_STALE_LOCK = r"/\.git/(?:worktrees/[^/]+/)?index\.lock$"


def check_files(part: Part, review: Review) -> None:
    """Add a doubt for each file that routine work may not reach. A yes to one of these is not about the command."""
    for file in part.files:
        if part in review.restated and not file.is_redirect and not is_bounded(file.text):
            continue
        try:
            _check_file(file, part, review)
        except Unsure as why:
            review.doubt(str(why))


def _check_file(file: File, part: Part, review: Review) -> None:
    area = review.areas.of(file)
    if area is UNKNOWN and in_temporary_folder(file, part, review.parts, review.world):
        area = SCRATCH
    if area is UNKNOWN and (file.access is not PROBE or file.doubt is Code.NETWORK_PATH):
        raise Unsure(f"where {file.text} lies is not known until it runs")
    if file.access in CHANGES:
        _check_change(file, area, part, review)
    elif file.access is not PROBE and area is not PROJECT:
        _check_read(file, area, review)
    elif _follows_link_out(file, review):
        raise Unsure(f"a link under {file.text} leads out of the project")


def _follows_link_out(file: File, review: Review) -> bool:
    follows = file.tree is not None and file.tree.follows and not file.doubt and review.rulebook.holds(file.trail)
    return follows and outside_name(file, review.rulebook, review.world) is not None


def _check_change(file: File, area: Area, part: Part, review: Review) -> None:
    removes_lock = file.access is not WRITE and area is PROJECT and re.search(_STALE_LOCK, file.path)
    if not removes_lock and (name := protected_name(file, review.world)):
        raise Unsure(f"it changes {file.text}, and {name} is protected because it can cause code to run later")
    if area is PROJECT:
        review.edits_project = True
        return
    if file.access is WRITE and any(map(review.areas.holds_secret, origins(part))):
        raise Unsure("it copies what may be a secret out of the project")
    is_others = review.world.kind(file.path) is SPECIAL or re.search(_HOSTS_OUTPUT, file.path)
    if is_others or file.path in review.areas.scratch or review.areas.holds_secret(file):
        raise Unsure(f"it changes {file.text}, outside the project")
    if area is SCRATCH and not (part.globs and file.access is not WRITE):
        review.note(Routine.SCRATCH_FILES)
    elif not review.is_approved(file.path):
        is_folder = review.world.kind(file.path) is FOLDER
        folder = approvals.folder_around(file.path if is_folder else parent(file.path), review)
        review.doubt(f"it changes {file.text}, outside the project", approvals.of_folder(folder) if folder else None)


def _is_named_by_user(path: str, review: Review) -> bool:
    """Whether a message names the file, or a folder around it that is not as wide as the home folder."""
    spellings = []
    for place in upwards(path):
        if place == path or not approvals.is_too_wide(place, review):
            spellings += [place, os.path.relpath(place, review.start), place.replace(review.world.home, "~", 1)]
    ends = [rf"{re.escape(text.lower())}/?(?![\w/-]|\.\w)" for text in spellings if text not in ("/", "~")]
    return bool(ends) and any(re.match("|".join(ends), text) for text in paths_named(review.messages))


def _check_read(file: File, area: Area, review: Review) -> None:
    world = review.world
    if review.areas.holds_secret(file) or world.kind(file.path) is SPECIAL:
        raise Unsure(f"it reads {file.text}, which may hold secrets")
    if file.access is READ and area is not DEPENDENCY and world.kind(file.path) is FOLDER:
        is_wide = is_under(world.home, file.path) or file.path in review.areas.scratch
        inside = (path for _, paths, _ in file.tree.reached(world, file.trail) for path in paths) if file.tree else None
        if is_wide or inside is None or any(map(is_secret, inside)):
            raise Unsure(f"it reads all of {file.text}, which may hold secrets")
    is_open = review.state.outside_read_approved or review.is_approved(file.path)
    if area is OUTSIDE and not (is_open or _is_named_by_user(file.path, review)):
        review.doubt(f"it reads {file.text}, outside the project", approvals.OUTSIDE_READS)
    review.note(Routine.SCRATCH_FILES if area is SCRATCH else Routine.OUTSIDE_READS)
