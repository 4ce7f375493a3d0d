"""Where the content of a file comes from: the network, a secret file, or another folder."""

from __future__ import annotations

from sekisho.disk.world import FILE, CannotLook
from sekisho.effects.files import READ, REMOVE, WRITE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.disk.world import World
    from sekisho.effects.files import File
    from sekisho.effects.parts import Part
    from sekisho.review.areas import Areas


def files_read(part: Part) -> list[File]:
    return [file for file in part.files if file.access is READ]


def paths_written(part: Part) -> list[str]:
    return [file.path for file in part.files if file.access is WRITE]


def origins(part: Part) -> list[File]:
    """The files whose content may end up in what `part` writes or sends. A move removes the one that it copies."""
    return [file for source in (part, *part.upstream()) for file in source.files if file.access in (READ, REMOVE)]


def fetches(part: Part) -> bool:
    """Whether what the command prints may come from another machine."""
    return bool(part.hosts or (part.command and part.command.spec.entry.prints_download))


def _names_its_download(part: Part) -> bool:
    options = part.command.spec.entry.saves_download_without.split() if part.command else []
    return bool(options and part.command and not part.command.has(*options))


def downloads(parts: Sequence[Part], earlier: Sequence[str] = ()) -> list[str]:
    """The files that these parts fill from the network, or from the `earlier` downloads."""
    paths: list[str] = []
    for part in parts:
        written = paths_written(part)
        if part.hosts and not written and _names_its_download(part):
            paths += [f"{part.cwd}/{url.partition('?')[0].rpartition('/')[2]}" for url in part.hosts]
        if not written:
            continue
        copies = (earlier or paths) and any(file.path in earlier or file.path in paths for file in origins(part))
        if copies or any(map(fetches, (part, *part.upstream()))):
            paths += written
    return paths


def secret_copies(parts: Sequence[Part], areas: Areas, earlier: Sequence[str] = ()) -> list[str]:
    """The files with harmless names that these parts fill from a secret one, or from an `earlier` copy."""
    paths = []
    for part in parts:
        written = [file.path for file in part.files if file.access is WRITE and not areas.holds_secret(file)]
        if written and any(areas.holds_secret(file) or file.path in earlier for file in origins(part)):
            paths += [path for path in written if not path.startswith("/dev/")]
    return paths


def copied_folders(parts: Sequence[Part], world: World) -> list[str]:
    """The folders that these parts fill from another one, as a recursive copy or a move does."""
    copying = (
        part for part in parts if any(file.tree and _may_be_folder(file.path, world) for file in files_read(part))
    )
    return [file.path for part in copying for file in part.files if file.access is WRITE and not file.is_redirect]


def _may_be_folder(path: str, world: World) -> bool:
    try:
        return world.kind(path) is not FILE
    except CannotLook:
        return True
