"""The other names that Windows has for a file."""

from __future__ import annotations

import re

from sekisho.disk.world import World, is_under

DEVICE = r"(?i)(?:^|[\\/])(?:con|prn|aux|con(?:in|out)\$|(?:com|lpt)[0-9¹²³])(?:[. :][^\\/]*)?$"


def windows_name(path: str) -> str:
    """`path` without what Windows ignores in a name: a stream after a colon, and final dots and blanks."""
    drive = path[:2] if path[1:2] == ":" and path[0].isalpha() else ""
    names = (name.partition(":")[0] for name in re.split(r"[\\/]", path[len(drive) :]))
    return drive + "/".join(name.rstrip(". ") or name.rstrip(" ") for name in names)


def windows_doubt(path: str, cwd: str | None, world: World) -> str:
    """Why a path cannot be placed on Windows: a device, a short name, or a drive's own directory.

    The answer is the value of a `Code`, which this package may not import, or "" if there is no doubt.
    """
    if re.search(DEVICE, path):
        return "network-path"
    # PROGRA~1 is another name for something, while HEAD~1 is not there.
    short = re.match(r"(?s).*?[^\\/]~[0-9]+[^\\/]*", path)
    if short and world.kind(world.real(world.portable(windows_name(short[0])), cwd or "/")):
        return "unknown-file"
    return "unknown-file" if re.match(r"[A-Za-z]:(?![\\/])", path) else ""


def plain_path(text: str, world: World) -> str:
    """`text` in our spelling, with the start directory in its own letter case."""
    path, start = world.portable(windows_name(text)), world.settled
    return start + path[len(start) :] if is_under(path.lower(), start.lower()) else path
