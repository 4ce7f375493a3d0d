"""PowerShell's paths: either slash, drives and providers, `~`, wildcards, and Windows's special names.

A path is taken apart as a sketch, and becomes a word again when its file is recorded.

What must hold: a path gives every file that it can reach, a file with a doubt, or an objection.
"""

from __future__ import annotations

import re

from sekisho.analysis.powershell.listings import wildcard
from sekisho.disk import globs
from sekisho.disk.windows import DEVICE, windows_name
from sekisho.disk.world import TooManyFiles, join
from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES, LIST, PROBE
from sekisho.effects.parts import NEEDS_BARE_RULE
from sekisho.syntax.sketch import TEXT, is_bounded
from sekisho.syntax.words import sketch_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.analysis.powershell.places import Place
    from sekisho.analysis.powershell.reader import Reader
    from sekisho.disk.world import World
    from sekisho.effects.files import Access, File
    from sekisho.effects.parts import Part
    from sekisho.syntax.words import Word

_FILE_SYSTEM = r"(?i)^(?:microsoft\.powershell\.core[\\/])?filesystem::"
_OTHER_DRIVE = r"(?:[^\\/:]+[\\/](?=\w+::))?([^\\/:]{2,}|\.):"
_MAX_PATTERN = 4096
_SETTINGS_DRIVES = ("hklm", "hkcu", "cert", "registry")


def drive_of(path: str, world: World) -> str:
    return path[:2] if world.windows and re.match(r"/[a-z](?:/|$)", path) else ""


def spelled(path: str, world: World) -> str:
    """One of our absolute paths, as PowerShell takes it."""
    return f"{path[1]}:/{path[3:]}" if drive_of(path, world) else path


def matches(reader: Reader, part: Part, pattern: str, place: Place) -> list[str]:
    """The existing names that a wildcard matches, as sketches."""
    if not is_bounded(pattern) or (place.cwd is None and pattern[:1] != "/") or reader.world.is_network(pattern):
        return []
    pattern = windows_name(pattern) if reader.world.windows else pattern
    try:
        if len(pattern) > _MAX_PATTERN:
            raise TooManyFiles
        names = reader.world.glob(wildcard(pattern), place.cwd or "/", True, reader.planned)
    except TooManyFiles:
        part.reaches_too_many = True
        return [TEXT]
    reader.spend(len(names) // 32)
    return names


def locate(
    reader: Reader, part: Part, access: Access, name: Word, place: Place, literal: bool = False, filtered: bool = False
) -> list[File]:
    """Record the files that a cmdlet reaches through the path `name`.

    With -Include or -Exclude it is `filtered`, which makes a pattern of any path, even a literal one.
    """
    world, text = reader.world, sketch_of(name)
    path = re.sub(_FILE_SYSTEM, "", text)
    if path != text:
        place = place.at(None)  # Such a path starts at the process's directory, which does not follow `cd`.
    if world.is_network(path) or (world.windows and re.search(DEVICE, path)):
        file = reader.file(part, access, word_from(path), place.cwd)
        return [file] if file else []
    if drive := re.match(_OTHER_DRIVE, path):
        _use_provider(reader, part, access, drive[1].lower(), name)
        if "." not in drive[1]:
            return []
        path = windows_name(path)  # It is more likely a file's stream than a drive.
    if path[1:] == ":":
        part.object(Code.UNKNOWN_FILE, name, NEEDS_BARE_RULE)  # Each drive has a current directory of its own.
        path += "/"
    path = _in_our_spelling(path, place, world)
    names = [path]
    if filtered or (not literal and ("`" in path or globs.has_wildcard(path))):
        names = _expanded(reader, part, path, place, literal)
    if access is PROBE and not is_bounded(path):
        access = LIST  # Merely looking for an unknown path can reach the network.
    files = [file for one in names if (file := reader.file(part, access, word_from(one), place.cwd))]
    if len(files) == 1 and names == [path] and is_bounded(path):
        files[0].text = text
    return files


def _use_provider(reader: Reader, part: Part, access: Access, drive: str, name: Word) -> None:
    """A path on a drive that holds something other than files."""
    if access in CHANGES:
        part.object(Code.PROVIDER, name, NEEDS_BARE_RULE)
        reader.taint(name)
    elif drive in _SETTINGS_DRIVES:
        part.object(Code.PROVIDER, name)
    elif drive != "env":
        part.object(Code.PROVIDER, name, NEEDS_BARE_RULE)
    elif access is not PROBE:
        part.object(Code.ENVIRONMENT, name, NEEDS_BARE_RULE)


def _in_our_spelling(path: str, place: Place, world: World) -> str:
    path = path.replace("\\", "/")
    if path[:1] == "~":
        path = world.expand_home(path) if path[1:2] in ("", "/") else TEXT + path
    elif path[:1] == "/":
        path = drive_of(place.cwd or world.home, world) + path
    path = world.portable(path)
    if ".." in path.split("/") and is_bounded(path) and (place.pwd or path[0] == "/"):
        return join(place.pwd or "/", path)  # PowerShell resolves `..` in the text, before any link.
    return path


def _expanded(reader: Reader, part: Part, path: str, place: Place, literal: bool) -> list[str]:
    """The names that a pattern matches, and its own text wherever PowerShell may take that as a name."""
    unescaped = path.replace("`", "")
    names = matches(reader, part, unescaped, place)
    if unescaped != path:
        names = [*names, unescaped, path]
    elif not names or literal or "[" in path:
        names = [*names, path]
    return list(dict.fromkeys(names))
