"""The files that unpacking, patching and syncing replace, although the command line does not name them.

Each function here is an entry's `overwrites`. Only undo calls them, so no rule rests on what they find. They give
absolute paths, which need not exist. Where the names cannot be had, as from a download or another machine, there are
none.
"""

from __future__ import annotations

import os
import re

from sekisho.disk import globs
from sekisho.disk.repository import Repository
from sekisho.disk.walk import walk
from sekisho.disk.world import FILE, FOLDER, join
from sekisho.effects.files import READ
from sekisho.programs.model import DRY_RUN, LISTS
from sekisho.syntax.sketch import is_known
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sekisho.disk.world import World
    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command

_MAX_UNPACKED = 300_000_000  # To list a compressed tar is to unpack it, which takes seconds for this many bytes.
_MAX_PATCH = 10_000_000
_NAME_IN_PATCH = r'(?m)^(?:---|\+\+\+|\*\*\*) "?([^\t\r\n"]+)'


def by_tar(part: Part, command: Command, world: World) -> Iterator[str]:
    folder = _folder(part, [], world)
    if folder is None or not command.has("-x") or command.has("-O", "-k"):
        return
    stripped = _number(command, "--strip-components", default=0)
    for archive in _files_read(part, world):
        for name in _names_in_tar(world.native(archive)):
            if rest := name.lstrip("/").split("/")[stripped:]:
                yield join(folder, "./" + "/".join(rest))


def _names_in_tar(path: str) -> Iterator[str]:
    import tarfile  # These are slow to import, and most calls of tar unpack nothing.
    import zlib
    from lzma import LZMAError

    try:
        with tarfile.open(path) as archive:
            for member in archive:
                yield member.name
                if member.offset_data + member.size > _MAX_UNPACKED:
                    return
    except (tarfile.TarError, OSError, EOFError, ValueError, zlib.error, LZMAError):
        return


def by_unzip(part: Part, command: Command, world: World) -> Iterator[str]:
    operands = sketches_of(command.operands)
    late_folder = operands[operands.index("-d") + 1 :][:1] if "-d" in operands else []
    folder = _folder(part, late_folder or command.all_values("-d"), world)
    if folder is None or command.has_effect(LISTS) or command.has("-n"):
        return
    for archive in _files_read(part, world):
        for name in _names_in_zip(world.native(archive)):
            yield join(folder, "./" + (name.rpartition("/")[2] if command.has("-j") else name))


def _names_in_zip(path: str) -> list[str]:
    import zipfile  # It is slow to import.

    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist()
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return []


def by_patch(part: Part, command: Command, world: World) -> Iterator[str]:
    """Without `-p`, `patch` takes only the last name of a path, and `git apply` drops the first."""
    is_git = command.key != "patch"
    folder = _folder(part, [], world)
    if folder is None or command.has_effect(DRY_RUN) or command.has("--check", "--cached"):
        return
    stripped = _number(command, "-p", default=1 if is_git else -1)
    files = [path for one in (part, *part.upstream()) for path in _files_read(one, world)]
    texts = [part.feed.sketch if part.feed else "", *(os.fsdecode(world.read(one, _MAX_PATCH) or b"") for one in files)]
    names = {name for text in texts for name in re.findall(_NAME_IN_PATCH, text) if is_known(name)}
    repository = Repository.around(world, folder) if is_git else None  # In a diff of its own, git starts at the root.
    for base in (folder, repository.root) if repository else (folder,):
        yield from (join(base, "./" + "/".join(name.split("/")[stripped:])) for name in names)


def by_rsync(part: Part, command: Command, world: World) -> Iterator[str]:
    """A source that ends in a slash stands for what is in it."""
    operands = sketches_of(command.operands)
    destination = _folder(part, operands[-1:], world)
    if destination is None or command.has("-n"):
        return
    for text in operands[:-1]:
        if source := _folder(part, [text], world):
            name = text if command.has("-R") else text.rpartition("/")[2]
            yield from _differing(source, world.real("./" + name, destination), command, world)


def _differing(source: str, copy: str, command: Command, world: World) -> Iterator[str]:
    """The paths under `copy` that rsync would bring up to date. It goes by size and time, unless told otherwise."""
    patterns = [] if command.has("--include", "--filter") else command.all_values("--exclude")
    excluded = [globs.matcher(pattern) for pattern in patterns if "/" not in pattern]
    is_quick = not command.has("-c", "-I", "--ignore-times")

    def is_in_both(name: str, _: object) -> bool:
        is_excluded = any(matches(name.rpartition("/")[2]) for matches in excluded)
        return not is_excluded and os.path.lexists(world.native(f"{source}/{name}"))

    for name, kind in walk(world, copy, is_in_both) if world.kind(copy) is FOLDER else ():
        new, old = (os.lstat(world.native(f"{folder}/{name}")) for folder in (source, copy))
        if kind is not FOLDER and not (is_quick and (new.st_size, new.st_mtime) == (old.st_size, old.st_mtime)):
            yield f"{copy}/{name}"


def _folder(part: Part, steps: list[str], world: World) -> str | None:
    """The folder that these paths lead to, one after the other, if it is there and holds anything."""
    folder = part.cwd
    for step in steps:
        folder = world.real(world.portable(step), folder) if folder and is_known(step) else None
    return folder if folder and world.kind(folder) is FOLDER and world.entries(folder) else None


def _files_read(part: Part, world: World) -> list[str]:
    """Pipes and devices are left out, since to read one would take its content from the command, or wait for ever."""
    paths = (file.path for file in part.files if file.access is READ and not file.doubt)
    return [path for path in paths if world.kind(path) is FILE]


def _number(command: Command, option: str, default: int) -> int:
    text = "".join(command.all_values(option)[-1:])
    return int(text) if re.fullmatch("[0-9]{1,4}", text) else default
