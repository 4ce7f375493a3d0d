"""PowerShell's paths: either slash, drives and providers, `~`, wildcards, and Windows's special names."""

from __future__ import annotations

import re

from sekisho.disk import globs
from sekisho.disk.walk import Tree, walk
from sekisho.disk.windows import DEVICE, windows_name
from sekisho.disk.world import TooManyFiles, join
from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES, LIST, PROBE, File
from sekisho.effects.parts import NEEDS_BARE_RULE
from sekisho.syntax.sketch import TEXT, is_bounded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sekisho.analysis.powershell.reader import Reader
    from sekisho.analysis.search.state import State
    from sekisho.disk.pathset import Guide
    from sekisho.disk.walk import Entry
    from sekisho.disk.world import World
    from sekisho.effects.files import Access
    from sekisho.effects.parts import Part

_FILE_SYSTEM = r"(?i)^(?:microsoft\.powershell\.core[\\/])?filesystem::"
_MAX_PATTERN = 4096
_SETTINGS = ("hklm", "hkcu", "cert", "registry")


class Listing(Tree):
    """What Get-ChildItem or Get-Item finds at `root`. Whoever opens one of them follows it if it is a link."""

    advice = "-Exclude {}"
    inside = True  # of a folder, the entries rather than itself
    recursive = False
    hidden = True
    included: Sequence[str] = ()
    excluded: Sequence[str] = ()

    def __init__(self, root: str) -> None:
        super().__init__(follows=True)
        self.root = root

    def options_to_skip(self, files: Sequence[str], folders: Sequence[str]) -> str:
        return self.advice.format(",".join(files))  # A parameter cannot be given twice.

    def members(self, world: World, root: str, guide: Guide | None = None) -> Iterator[Entry]:
        included, excluded = ([globs.matcher(one.lower()) for one in side] for side in (self.included, self.excluded))

        def enters(path: str, kind: str) -> bool:
            return (self.hidden or path.rpartition("/")[2][0] != ".") and (self.recursive or "/" not in path)

        for path, kind in walk(world, root, enters, follows=self.recursive):
            name = path.rpartition("/")[2].lower()
            if (not included or any(test(name) for test in included)) and not any(test(name) for test in excluded):
                yield path, kind
                if globs.has_wildcard(path):  # given back as text, this name is a wildcard
                    yield from ((other, kind) for other in world.glob(wildcard(path), root, hidden=True))


def drive_of(path: str, world: World) -> str:
    return path[:2] if world.windows and re.match(r"/[a-z](?:/|$)", path) else ""


def spelled(path: str, world: World) -> str:
    """One of our absolute paths, as PowerShell takes it."""
    return f"{path[1]}:/{path[3:]}" if drive_of(path, world) else path


def wildcard(pattern: str) -> str:
    """A glob that matches all that a PowerShell wildcard does, and perhaps more.

    Letter case is ignored from the first name with a wildcard on, and in the last name.
    """
    names = re.sub(r"\[[^/]{1,256}?\]", "?", re.sub(r"\*+", "*", pattern)).split("/")
    last = pattern.rstrip("/").count("/")
    exact = next((at for at, name in enumerate(names) if "*" in name or "?" in name), last)
    folded = ("".join(c if c in "*?" else _either_case(c) for c in name) for name in names[exact:])
    return "/".join([*map(globs.escape, names[:exact]), *folded])


def _either_case(character: str) -> str:
    other = character.swapcase()
    return f"[{character}{other}]" if other != character and len(other) == 1 else globs.escape(character)


def matches(reader: Reader, part: Part, pattern: str, state: State) -> list[str]:
    """The existing names that a wildcard matches."""
    if not is_bounded(pattern) or (state.cwd is None and pattern[0] != "/") or reader.world.is_network(pattern):
        return []
    pattern = windows_name(pattern) if reader.world.windows else pattern
    try:
        if len(pattern) > _MAX_PATTERN:
            raise TooManyFiles
        names = reader.world.glob(wildcard(pattern), state.cwd or "/", True, reader.planned)
    except TooManyFiles:
        part.reaches_too_many = True
        return [TEXT]
    reader.spend(len(names) // 16)
    return names


def locate(
    reader: Reader, part: Part, access: Access, text: str, state: State, literal: bool = False, filtered: bool = False
) -> list[File]:
    """Record the files that a cmdlet reaches through the path `text`.

    With -Include or -Exclude it is `filtered`, which makes a pattern of any path, even a literal one.
    """
    world = reader.world
    path = re.sub(_FILE_SYSTEM, "", text)
    if path != text:
        state = state.at(None)  # such a path starts at the process's directory, which does not follow `cd`
    if world.is_network(path) or (world.windows and re.search(DEVICE, path)):
        file = reader.file(part, access, path, state.cwd)
        return [file] if file else []
    if drive := re.match(r"(?:[^\\/:]+[\\/](?=\w+::))?([^\\/:]{2,}|\.):", path):
        name = drive[1].lower()
        if access not in CHANGES and name in _SETTINGS:
            part.object(Code.PROVIDER, text)
        elif (name, access) != ("env", PROBE):
            reads_environment = name == "env" and access not in CHANGES
            part.object(Code.ENVIRONMENT if reads_environment else Code.PROVIDER, text, NEEDS_BARE_RULE)
        if access in CHANGES:
            reader.taint(text)
        if "." not in name:
            return []
        path = windows_name(path)  # more likely a file's stream than a drive
    path = path.replace("\\", "/")
    if path[:1] == "~":
        path = world.expand_home(path) if path[1:2] in ("", "/") else TEXT + path
    elif path[:1] == "/":
        path = drive_of(state.cwd or world.home, world) + path
    elif path[1:] == ":":
        part.object(Code.UNKNOWN_FILE, text, weight=NEEDS_BARE_RULE)
        path += "/"
    path = world.portable(path)
    if ".." in path.split("/") and is_bounded(path) and (state.pwd or path[0] == "/"):
        path = join(state.pwd or "/", path)  # PowerShell resolves `..` in the text, before any link
    names = [path]
    if filtered or (not literal and ("`" in path or globs.has_wildcard(path))):
        plain = path.replace("`", "")
        names = list(dict.fromkeys([*matches(reader, part, plain, state), *[plain] * (plain != path)]))
        names += [path] * (path not in names and (not names or literal or "[" in path or "`" in path))
    # Merely looking for an unknown path can reach the network.
    access = LIST if access == PROBE and not is_bounded(path) else access
    files = [file for name in names if (file := reader.file(part, access, name, state.cwd))]
    if len(files) == 1 and names == [path] and is_bounded(path):
        files[0].text = text
    return files
