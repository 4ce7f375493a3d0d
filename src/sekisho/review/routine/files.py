"""The files that a command reaches, and the plain utilities that acceptEdits does not take."""

from __future__ import annotations

import re

from sekisho.disk.world import FOLDER, SPECIAL, is_under
from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES, PROBE, READ, REMOVE, WRITE
from sekisho.engine.path_rules import outside_name
from sekisho.engine.safety import protected_name
from sekisho.programs.credentials import is_secret
from sekisho.review.areas import DEPENDENCY, OUTSIDE, PROJECT, SCRATCH, UNKNOWN
from sekisho.review.entry import ALLOW, Entry, Unsure
from sekisho.review.step import origins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.files import File
    from sekisho.review.builtin import Review
    from sekisho.review.step import Step

_AGENTS_OWN = r"/claude-\d+(?:$|/.*/tasks(?:/|$))"  # where Claude Code keeps the output of background commands

SCRATCH_FILES = Entry(
    ALLOW,
    "Scratch Files",
    "Reading, writing and deleting files that are named one by one in `/tmp` or `$TMPDIR`.",
    hits=("echo x > /tmp/a.txt", "rm -rf /tmp/probe", "tail /tmp/dev.log"),
    misses=("echo x > /tmp/../etc/a", "cp .env /tmp/a", "grep -r key /tmp", "cat /tmp/tmux-0/default"),
)
OUTSIDE_READS = Entry(
    ALLOW,
    "Outside Reads",
    """Reading installed packages and dependency caches; and, once the user has approved one read outside the working
    directories, other reads there that touch no secrets.""",
    hits=("ls ~/go/pkg/mod", "cat /usr/include/stdio.h"),
    misses=("cat ../other/data.txt", "cat ~/.cargo/credentials.toml", "touch ~/go/pkg/mod/x"),
)


def check_files(step: Step, review: Review) -> None:
    """Raise `Unsure` unless every file of the step is one that routine work may reach."""
    for file in step.part.files:
        area = review.areas.of(file)
        if area == UNKNOWN and (file.access != PROBE or file.doubt is Code.NETWORK_PATH):
            raise Unsure(f"the file {file.text} cannot be placed for sure")
        if file.access in CHANGES:
            _check_change(step, file, area, review)
        elif file.access != PROBE and area != PROJECT:
            _check_read(file, area, review)
        elif file.tree and file.tree.follows and not file.doubt and outside_name(file, review.rulebook, review.world):
            raise Unsure(f"a link under {file.text} leads out of the working directories")


def _check_change(step: Step, file: File, area: str, review: Review) -> None:
    if name := protected_name(file, review.world):
        raise Unsure(f"{name} is protected")
    if area == PROJECT:
        review.actions.update(["edit", "delete"] if file.access == REMOVE and step.name != "mv" else ["edit"])
        return
    is_named = not step.part.globs and file.path not in review.areas.scratch
    is_others = review.world.kind(file.path) == SPECIAL or re.search(_AGENTS_OWN, file.path)
    if area != SCRATCH or not is_named or is_others:
        raise Unsure(f"it changes {file.text}, outside the working directories")
    if file.access == WRITE and any(map(review.areas.holds_secret, origins(step.part))):
        raise Unsure("it copies what may be a secret into a shared folder")
    review.note(SCRATCH_FILES, "outside")


def _check_read(file: File, area: str, review: Review) -> None:
    world = review.world
    if review.areas.holds_secret(file) or world.kind(file.path) == SPECIAL:
        raise Unsure(f"{file.text} may hold secrets")
    if area == OUTSIDE and not review.state.outside_read_approved:
        raise Unsure("the user has not yet approved a read outside the working directories")
    if file.access == READ and world.kind(file.path) == FOLDER and area != DEPENDENCY:
        is_wide = is_under(world.home, file.path) or file.path in review.areas.scratch
        inside = (path for _, paths, _ in file.tree.reached(world, file.trail) for path in paths) if file.tree else None
        if is_wide or inside is None or any(map(is_secret, inside)):
            raise Unsure(f"{file.text} may hold secrets")
    review.note(SCRATCH_FILES if area == SCRATCH else OUTSIDE_READS, "outside")


_UTILITIES = {
    "tee": "-a",
    "chmod": "-v",
    "mktemp": "-d -q -t",
    "sort": "-o -r -n -u -k -t",
    "json.tool": "--indent --sort-keys --no-ensure-ascii --json-lines --compact",
    "unlink": "",
    "rimraf": "",
}


@Entry(
    ALLOW,
    "Local Files",
    "Creating, changing and deleting ordinary files in the working directories.",
    hits=("ls | tee list.txt", "chmod +x src/app.py"),
    misses=("chmod u+s src/app.py", "chmod 777 notes.txt", "ls | tee ~/list.txt", "ln -s ~/.ssh keys"),
)
def local_files(step: Step, review: Review) -> str | None:
    if (
        step.part.objection.code is Code.GLOB_OPTION
        and len(step.part.objections) == 1
        and step.part.is_file_utility
        and step.is_genuine
    ):
        return "read"  # `rm *.o`, once the glob is seen to match nothing that looks like an option
    if step.name not in _UTILITIES or not step.is_genuine:
        return None
    step.only(_UTILITIES[step.name])
    if step.name == "chmod" and not re.fullmatch(r"[ua]?\+x|0?(?:755|644|700|600)", step.verb):
        raise Unsure(f"the mode {step.verb} is not an everyday one")
    if step.name == "chmod" and step.verb[-2:] != "00" and any(map(review.areas.holds_secret, step.part.files)):
        raise Unsure("it lets others read a file that may hold secrets")
    if step.name in ("mktemp", "rimraf"):
        for word in step.operands:
            path = review.world.real(word, review.folder(step.part))
            wanted = (PROJECT, SCRATCH) if step.name == "mktemp" else (PROJECT,)
            if review.areas.of_trail((path,)) not in wanted or not re.fullmatch(r"(?:\./|/)?\w[\w/.*-]*", word):
                raise Unsure(f"{word} is not a plain name in the project")
        return "edit" + " delete" * (step.name == "rimraf")
    return "read"
