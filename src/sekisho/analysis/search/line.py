"""One shell line while it is being followed: the parts found so far, and what earlier commands did to the disk."""

from __future__ import annotations

import re
import sys

from sekisho.disk import globs
from sekisho.disk.world import FOLDER, TooManyFiles, is_under, upwards
from sekisho.effects.model import CHANGES, READ, WRITE, File, Part
from sekisho.syntax.words import TOKEN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.analysis.search.state import Outcome, State
    from sekisho.disk.world import World
    from sekisho.effects.model import Feed, Span
    from sekisho.syntax.bash.nodes import Substitution

_BASE_STEPS = 20_000
_MAX_LINKS = 64
PIPE = "/dev/fd/63"  # what a process substitution expands to
_SOURCES = ("/dev/null", "/dev/stdin", "/dev/fd/0", "/dev/zero", "/dev/urandom", "/dev/random", PIPE)
_SINKS = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2", PIPE)
_STREAMS = frozenset(_SOURCES + _SINKS)


class TooComplex(Exception):
    """Following the line would take more steps than its length allows."""


class Line:
    """The services that expansion, builtins and programs need. `Follower` supplies those that run code."""

    # With over 30 attributes in a dict, Python 3.11 would find each of them slowly.
    __slots__ = """world origin start parts text around steps guessing pending escaped aborted local planned holders
        writers links shift parent feed remote depth last concurrent beside guesses mixes fitting as_zsh
        splits globbed_after""".split()

    def __init__(self, text: str, cwd: str, start: str, world: World, guessing: int = 0) -> None:
        self.world = world
        self.origin = cwd
        self.start = start  # the agent's start directory
        self.parts: list[Part] = []
        self.text = text  # the text being followed, which is the line or a script nested in it
        self.around: Span = (0, len(text))
        self.steps = _BASE_STEPS + len(text)
        self.guessing = guessing  # one bit for each guess that is taken; -1 takes all
        self.pending: list[tuple[str, str]] = []  # assignments made inside expansions
        self.escaped: list[State] = []  # states that left a loop or function early
        self.aborted: list[State] = []  # those in which arithmetic may have failed, which drops the rest of a line
        self.local: list[str] = []
        self.planned: dict[str, None] = {}  # paths that the line writes or removes
        self.holders: set[str] = set()  # each of those, and every folder above one
        self.writers: dict[str, Part] = {}  # the command whose output each file gets
        self.links: list[tuple[Part, str, str]] = []  # who makes a link, where, and to what
        self.shift: int | None = 0  # where `text` stands in the line; None if it does not appear there as it is
        self.parent: Part | None = None
        self.feed: Feed | None = None
        self.remote = False
        self.depth = 0
        self.last: Part | None = None  # the part of the simple command that ran last
        self.concurrent = False  # whether any two commands may run at once
        self.beside = 0  # how many pipelines, subshells and process substitutions are around the command being followed
        self.guesses = 0  # how many have been made
        self.mixes = False  # whether one command holds several numbers or hashes, of which only some may be missing
        self.fitting: tuple[tuple[str, str], ...] = ()  # a name with a number in it, and a folder that it could be
        self.as_zsh = False
        self.splits = False  # whether bash made other words of something than zsh would
        self.globbed_after = sys.maxsize  # how many paths were planned when the first glob was expanded

    def substitute(self, piece: Substitution, state: State) -> str:
        """Follow a substitution and return its value."""
        raise NotImplementedError

    def script(self, parent: Part | None, text: str, state: State, around: Span | None = None) -> Outcome:
        """Follow shell text that `parent` runs."""
        raise NotImplementedError

    def hidden_code(self, text: str, state: State, start: int, end: int) -> None:
        """Follow the substitutions in data that the shell would evaluate."""
        raise NotImplementedError

    def spawn(self, parent: Part, argv: list[str], state: State, in_shell: bool = False) -> Outcome:
        """Follow a command that `parent` starts. With `in_shell` it may be a builtin or a function."""
        raise NotImplementedError

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise TooComplex

    def guess(self, likely: str, safe: str) -> str:
        """A value that cannot be relied on. The line is followed with `safe`, then again with `likely`.

        The stricter result wins, so a guess can find a denied command but can never allow one.
        """
        if likely == safe:
            return safe
        self.guesses += 1
        return likely if self.guessing >> self.guesses - 1 & 1 else safe

    def looks(self) -> None:
        """Note that what is on disk now was relied on, though a command beside this one may change it first."""
        if self.beside:
            self.globbed_after = min(self.globbed_after, len(self.planned))

    def span(self, start: int, end: int) -> Span:
        return self.around if self.shift is None or not end else (start + self.shift, end + self.shift)

    def add(self, argv: list[str], span: Span, cwd: str | None) -> Part:
        part = Part(argv, span, cwd)
        if self.parent:
            part.parent = self.parent
            part.remote = self.remote
        if self.feed:
            part.feed = self.feed
        self.parts.append(part)
        return part

    def unknown(self, code: str, start: int, end: int, subject: str | None = None) -> Part:
        part = self.add([], self.span(start, end), None)
        part.source = self.text[start:end]
        part.doubt(code, part.source if subject is None else subject)
        return part

    def replaces(self, path: str) -> bool:
        """Whether the line changes `path` or a folder above it."""
        return bool(self.planned) and not self.planned.keys().isdisjoint(upwards(path))

    def file(self, part: Part, access: str, text: str, cwd: str | None) -> File | None:
        """Record that `part` reaches the file `text`. Streams such as /dev/null are not files."""
        if self.remote and access == READ:
            part.mentions.append(text)  # a container often has the project mounted
        if self.remote or not text or (text in _STREAMS and _is_stream(part, access, text)):
            return None
        file = File.locate(access, text, cwd, self.world)
        part.files.append(file)
        if access in CHANGES:
            self.planned[file.path] = None
            self.holders.update(upwards(file.path))
        if TOKEN in text and not file.vague:
            fits = re.escape(text).replace(TOKEN, "(?:[0-9a-f]+|[0-9:+T-]+|[A-Z][A-Za-z]+)")
            try:
                for name in self.world.glob(globs.escape(text).replace(TOKEN, "*"), cwd or "/", planned=self.planned):
                    if text.count(TOKEN) > 6 or re.fullmatch(fits, name):
                        part.files.append(File.locate(access, name, cwd, self.world))
                        if text in part.argv and self.world.kind(part.files[-1].path) == FOLDER:
                            self.fitting += ((text, name),)
            except TooManyFiles:
                file.vague = "unknown-file"
        return file

    def follow_links(self) -> None:
        """A link that the line makes, moves or copies counts for every other command on it, before or after."""
        links = self.links[:_MAX_LINKS]
        places = tuple(new for _, new, _ in links)
        done: set[Part] = set()
        for part in self.parts:
            done.add(part)
            copies = part.command is not None and part.command.key in ("cp", "mv")
            for file in part.files:
                if not (file.tree or ".." in file.text or file.path.startswith(places)):
                    continue
                for maker, new, target in links:
                    if maker is not part and is_under(file.path, new):
                        file.vague = "new-link"
                        file.trail += self.world.trail(target + file.path[len(new) :], "/")
                    elif maker is not part and _may_pass(file, new):
                        file.vague = "new-link"
                    elif copies and file.tree and maker not in done and is_under(new, file.path):
                        file.vague = "new-link"  # beside it or in a loop, it may carry the link further
            if len(self.links) > _MAX_LINKS and part.files:
                part.doubt("too-complex")


def _may_pass(file: File, link: str) -> bool:
    """Whether the way to `file`, or a walk from it, could lead through `link`."""
    if file.tree and file.tree.follows and is_under(link, file.path):
        return True
    names = file.text.split("/")
    return ".." in names and link.rpartition("/")[2] in names


def _is_stream(part: Part, access: str, text: str) -> bool:
    if access not in CHANGES:
        return text in _SOURCES
    replaces = part.command is not None and part.command.key in ("mv", "cp", "ln", "install")
    return access == WRITE and text in _SINKS and not replaces and not (part.command and part.command.has("--in-place"))
