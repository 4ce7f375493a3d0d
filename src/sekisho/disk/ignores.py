"""What ripgrep skips: its `--glob` options, and ignore files as it reads them, which is not quite as git does.

Taking a file for ignored when ripgrep opens it would be a wrong allow. So where we cannot be sure what a line means, or
where versions of ripgrep differ, a line that leaves files out is dropped and a line that brings files in is widened.
"""

from __future__ import annotations

import re

from sekisho.disk.pathset import PathSet, Pattern, can_match
from sekisho.disk.world import CannotLook, above, join, parent
from sekisho.syntax.sketch import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator, Sequence

    from sekisho.disk.world import World

_MAX_FILE = 1_000_000
_DOT_FILES = (".rgignore", ".ignore")
_GIT_FILES = (".gitignore", ".git/info/exclude")
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
# Rust's idea of white space. Python's also takes in four control characters.
_WHITE_SPACE = " \t\n\v\f\r\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
# A pattern that every version reads as we do: no class but plain ones like `[a-z_]`, and no star more than doubled.
_PLAIN = r"(?>(?:[^\\\[{}*]|\\[^/]|\*{1,2}+(?!\*)|\[(?>(?:[0-9]-[0-9]|[a-z]-[a-z]|[A-Z]-[A-Z]|[\w.])+)\])*)"
_PLAIN_CHOICES = r"[\w.*?-]+(?:,[\w.*?-]+)*"


def _bytewise(text: str) -> str:
    """One character for each byte, since ripgrep's `?` stands for a byte."""
    if text.isascii():
        return text
    return text.encode("utf-8", "surrogateescape" if is_known(text) else "surrogatepass").decode("latin-1")


def _spelled_out(line: str) -> list[str] | None:
    """The line once for each choice in its `{a,b}`, or None if we cannot be sure what it matches."""
    before, opened, rest = line.partition("{")
    choices, closed, after = rest.partition("}")
    lines = [before + choice + after for choice in choices.split(",")]
    if opened and not (closed and re.fullmatch(_PLAIN_CHOICES, choices) and not before.endswith("\\")):
        return None
    if any(one.count("**") != line.count("**") for one in lines):  # `*{*a,b}` has no double star.
        return None
    classes = " ".join(re.findall(r"\[[^][]*\]", line))
    is_backwards = any(low > high for low, high in re.findall(r"(\w)-(\w)", classes))
    if is_backwards or not all(re.fullmatch(_PLAIN, one, re.ASCII) and can_match(one) for one in lines):
        return None
    return [_bytewise(one) for one in lines]


def _trimmed(line: str) -> str:
    return line if line.endswith("\\ ") else line.rstrip(_WHITE_SPACE)


def _ignore_lines(data: bytes) -> Iterator[str]:
    """The lines of an ignore file that we can count on."""
    is_readable = True
    for number, raw in enumerate(data.split(b"\n")):
        # Before version 15, ripgrep takes a byte-order mark for part of the first pattern.
        is_marked = number == 0 and raw.startswith(_BYTE_ORDER_MARK)
        try:
            line = _trimmed(raw.removesuffix(b"\r").decode("utf-8-sig" if is_marked else "utf-8"))
        except UnicodeDecodeError:
            is_readable = False  # ripgrep stops reading here.
            continue
        if line.startswith("!"):
            yield from _spelled_out(line) or ["!*"]
        elif line and is_readable and not is_marked:
            yield from _spelled_out(line) or []


class Overrides:
    """The `--glob` options. Unlike in an ignore file, a plain pattern brings files in and `!` leaves them out."""

    def __init__(self, patterns: Sequence[str]) -> None:
        lines: list[str] = []
        for pattern in map(_trimmed, patterns):
            if pattern and pattern[0] != "#":
                widened = [] if pattern[0] == "!" else ["*"]
                lines += (_spelled_out(pattern) if is_known(pattern) else None) or widened
        self._patterns = PathSet(Pattern(line, "/") for line in lines)
        self._selects = any(line[0] != "!" for line in lines)

    def choice(self, printed: str, is_folder: bool) -> bool | None:
        """Whether the options bring in the path that is `printed` so, or leave it out. None if they do neither."""
        if not self._patterns.size:
            return None
        # An absolute path gets a first name that no pattern has, so that `/src` does not match the system's `/src`.
        path = "/\0" + printed if printed[0] == "/" else "/" + printed
        if found := self._patterns.last(_bytewise(path), is_folder):
            return not found.negated
        return False if self._selects and not is_folder else None


class IgnoreFiles:
    """The ignore files met so far in a walk. Those of git count only within their own repository."""

    def __init__(self, world: World, dot_files: bool, git_files: bool) -> None:
        self._world = world
        self._patterns: dict[str, PathSet] = {}  # The keys are the files' names, the strongest first.
        if dot_files:
            self._patterns.update({name: PathSet() for name in _DOT_FILES})
        if git_files:
            self._patterns.update({name: PathSet() for name in _GIT_FILES})
        self._repositories: dict[str, str | None] = {}  # The innermost repository around each folder.

    def read_above(self, root: str, count: bool, trusts_slashes: bool) -> None:
        """Take in the folders above the one that is searched, and their files too if they `count`.

        Before version 15, ripgrep misapplies their patterns with a slash, unless it searches the current directory.
        """
        if not self._patterns:
            return
        for folder in reversed(list(above(root))):
            self._note_repository(folder, may_be_one=True)
            if count:
                for name in self._patterns:
                    self._read_file(folder, name, trusts_slashes)

    def read(self, folder: str, dot_names: Container[str]) -> None:
        """Take in a folder of the walk. `dot_names` are its names that start with a dot, in lower case."""
        self._note_repository(folder, may_be_one=".git" in dot_names)
        if not dot_names:
            return
        for name in self._patterns:
            if name.partition("/")[0] in dot_names:
                self._read_file(folder, name, trusts_slashes=True)

    def _note_repository(self, folder: str, may_be_one: bool) -> None:
        is_repository = may_be_one and self._world.kind(join(folder, ".git"))
        self._repositories[folder] = folder if is_repository else self._repositories.get(parent(folder))

    def _read_file(self, folder: str, name: str, trusts_slashes: bool) -> None:
        data = self._world.read(join(folder, name), _MAX_FILE + 1) or b""
        if len(data) > _MAX_FILE:
            raise CannotLook(f"{join(folder, name)}: the file is too large")
        for line in _ignore_lines(data):
            pattern = Pattern(line, _bytewise(folder), tag=len(folder))
            if trusts_slashes or pattern.floats or pattern.negated:
                self._patterns[name].add(pattern)

    def choice(self, path: str, is_folder: bool) -> bool | None:
        """False if `path` is ignored, True if a `!` line brings it in, and None if no line names it."""
        repository = self._repositories.get(parent(path))
        for name, patterns in self._patterns.items():
            found = patterns.last(_bytewise(path), is_folder) if patterns.size else None
            if found and (name in _DOT_FILES or (repository is not None and found.tag >= len(repository))):
                return found.negated
        return None
