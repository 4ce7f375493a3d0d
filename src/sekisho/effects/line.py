"""One shell line while it is being analysed: the parts found so far, and what its commands do to the disk.

The prover, the search and the PowerShell reader are each a `Line`. The catalogue describes a command through this class
alone, so it does not know which of them is asking.
"""

from __future__ import annotations

import re
import sys

from sekisho.disk import globs
from sekisho.disk.world import FOLDER, TooManyFiles, is_under, upwards
from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES, READ, REMOVE, WRITE, File
from sekisho.effects.parts import NEEDS_BARE_RULE, Part
from sekisho.effects.spellings import doubt_other_spellings
from sekisho.syntax.bash.lexer import MAX_DEPTH, TooDeep
from sekisho.syntax.sketch import TOKEN
from sekisho.syntax.words import Unknown, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import TypeVar

    from sekisho.disk.world import World
    from sekisho.effects.files import Access
    from sekisho.effects.parts import Feed, Span
    from sekisho.engine.outlook import Outlook
    from sekisho.programs.catalogue import Catalogue
    from sekisho.syntax.words import Word

    T = TypeVar("T")

PIPE = "/dev/fd/63"  # What a process substitution expands to.
_BASE_STEPS = 20_000
_MAX_STEPS = 30_000  # However long the line is, its verdict must come before a host stops waiting.
_MAX_LINKS = 64
_MAX_GAPS = 6  # With more numbers in one name, matching them one by one could take long.
_SOURCES = frozenset(("/dev/null", "/dev/stdin", "/dev/fd/0", "/dev/zero", "/dev/urandom", "/dev/random", PIPE))
_SINKS = frozenset(("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2", PIPE))


class TooComplex(Exception):
    """Following the line would take more steps than its length allows."""


class Setting:
    """Where a call is made: the shell's real directory, the agent's start directory, the disk and the catalogue."""

    __slots__ = ("cwd", "start", "world", "catalogue", "outlook")

    def __init__(self, cwd: str, start: str, world: World, catalogue: Catalogue) -> None:
        self.cwd = cwd
        self.start = start
        self.world = world
        self.catalogue = catalogue
        self.outlook: Outlook | None = None  # Without one, every walk is taken to matter.


class Process:
    """What a program inherits. `cwd` is the real directory and `pwd` its spelling; both are None when unknown.

    `exported` has the variables that the line exports. `arguments` are `$0`, `$1` and so on, if they are known.
    """

    __slots__ = ("cwd", "pwd", "exported", "arguments", "remote")

    def __init__(
        self,
        cwd: str | None,
        pwd: str | None = None,
        exported: Mapping[str, Word] | None = None,
        arguments: Sequence[Word] | None = None,
        remote: bool = False,
    ) -> None:
        self.cwd = cwd
        self.pwd = pwd or cwd
        self.exported = exported or {}
        self.arguments = arguments
        self.remote = remote


class Line:
    # With this many attributes in a dict, Python 3.11 would find each of them slowly.
    __slots__ = """setting world parts needs_search steps text shift around parent feed remote depth planned holders
        removed links copies is_concurrent beside first_look as_zsh differs_in_zsh""".split()

    def __init__(self, text: str, setting: Setting) -> None:
        self.setting = setting
        self.world = setting.world
        self.parts: list[Part] = []
        self.needs_search = False  # Whether a guess could show more than the parts do.
        self.steps = min(_BASE_STEPS + len(text), _MAX_STEPS)
        # The text being followed, which is the line or a script nested in it.
        self.text = text
        self.shift: int | None = 0  # Where `text` stands in the line, or None if it does not stand there as it is.
        self.around: Span = (0, len(text))
        self.parent: Part | None = None
        self.feed: Feed | None = None
        self.remote = False
        self.depth = 0
        # What earlier commands on the line do to the disk.
        self.planned: dict[str, None] = {}  # The paths that are written or removed.
        self.holders: set[str] = set()  # Each of those, and every folder above one.
        self.removed: set[str] = set()  # Those that are removed or moved away.
        self.links: list[tuple[Part, str, str]] = []  # Who makes a link, where, and to what.
        self.copies: list[Part] = []  # The commands that copy or move folders, and any links in them.
        # Commands that run at the same time see each other's changes in any order.
        self.is_concurrent = False
        self.beside = 0  # How many pipelines, subshells and process substitutions are around the present command.
        self.first_look = sys.maxsize  # How many paths were planned when the disk was first relied on.
        # Hosts run zsh too, which does not split variables into words.
        self.as_zsh = False
        self.differs_in_zsh = False

    def start_command(self, parent: Part, argv: list[Word], process: Process) -> None:
        """Follow a program that `parent` starts."""
        raise NotImplementedError

    def start_script(self, parent: Part, text: Word, process: Process) -> None:
        """Follow the text that `parent` hands to a new shell."""
        raise NotImplementedError

    def start_powershell(self, parent: Part, cwd: str | None) -> None:
        """Follow what `parent`, which is a Windows shell, is told to run."""
        self.needs_search = True

    def likely_input(self, feed: Feed | None) -> str | None:
        """A sketch of what most likely comes down `feed`. Only the search makes a guess at a pipe."""
        if feed is None:
            return None
        if isinstance(feed.text, str):
            return feed.text
        self.needs_search = True
        return None

    def likely_output(self, part: Part) -> str | None:
        """A sketch of what `part` most likely prints."""
        self.needs_search = True
        return None

    def likely_content(self, path: str) -> str | None:
        """A sketch of what the line has most likely written into the file at `path`."""
        if path in self.planned:
            self.needs_search = True
        return None

    def guess(self, likely: str, safe: str) -> str:
        """A sketch of a value that cannot be relied on. Only the search takes the likely one."""
        self.needs_search = True
        return safe

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise TooComplex

    def span(self, start: int, end: int) -> Span:
        """Where a stretch of the present text stands in the line."""
        if self.shift is None or not end:
            return self.around
        return start + self.shift, end + self.shift

    def add(self, argv: list[Word], span: Span, cwd: str | None) -> Part:
        part = Part(argv, span, cwd)
        part.parent = self.parent
        part.remote = self.remote
        part.feed = self.feed
        part.line_changes = self.planned
        self.parts.append(part)
        return part

    def mark(self, start: int, end: int, cwd: str | None = None) -> Part:
        """Add a part that starts no program, for a stretch of the present text."""
        part = self.add([], self.span(start, end), cwd)
        part.source = self.text[start:end]
        return part

    def within(self, parent: Part | None, text: str, around: Span, action: Callable[[], T]) -> T:
        """Do `action` on nested text. Spans point into the line wherever the text stands there unchanged."""
        outer = self.text, self.shift, self.around, self.parent, self.feed, self.remote, self.depth
        if self.depth >= MAX_DEPTH:
            raise TooDeep("", 0)
        self.spend(1 + len(text) // 64)
        if self.shift is not None:
            found = self.text.find(text, around[0] - self.shift)
            self.shift = None if found < 0 else self.shift + found
        self.text, self.around, self.depth = text, around, self.depth + 1
        if parent:
            self.parent = parent
            self.feed = parent.feed.as_shared() if parent.feed else None
        try:
            return action()
        finally:
            self.text, self.shift, self.around, self.parent, self.feed, self.remote, self.depth = outer

    def add_started(self, parent: Part, argv: list[Word], process: Process) -> Part:
        """Add the part for a program that `parent` starts. Call this `within` the parent."""
        self.spend(len(argv) // 16)
        self.remote = self.remote or process.remote
        self.feed = parent.feed
        part = self.add(argv, parent.span, process.cwd)
        part.span = parent.span_of(" ".join(part.sketch))
        part.globs = parent.globs
        part.uses_variables = parent.uses_variables
        part.is_output_diverted = parent.is_output_diverted
        if len(parent.written) == len(parent.argv) and parent.argv[-len(argv) :] == argv:
            part.written = parent.written[-len(argv) :]
        return part

    def relies_on_disk(self) -> None:
        """Note that what is on disk now was relied on, though a command beside this one may change it first."""
        if self.beside:
            self.first_look = min(self.first_look, len(self.planned))

    @property
    def looked_too_early(self) -> bool:
        """Whether a command relied on the disk before a command beside it was seen to change something."""
        return self.is_concurrent and self.first_look < len(self.planned)

    def foresee(self, earlier: Line) -> None:
        """Count from the start every change that an `earlier` pass over the same text has found."""
        self.planned, self.holders, self.removed = dict(earlier.planned), set(earlier.holders), set(earlier.removed)

    def replaces(self, path: str) -> bool:
        """Whether the line changes `path` or a folder above it."""
        return bool(self.planned) and not self.planned.keys().isdisjoint(upwards(path))

    def file(self, part: Part, access: Access, name: Word, cwd: str | None, replaces: bool = False) -> File | None:
        """Record that `part` reaches the file `name`.

        A stream such as /dev/null is no file, unless the command `replaces` what it writes, as `mv` does.
        """
        name = word_from(name)
        text = name if isinstance(name, str) else name.sketch
        if self.remote:
            if access is READ:
                part.mentions.append(text)  # A container often has the project mounted.
            return None
        if not text or (text.startswith("/dev/") and _is_stream(access, text, replaces)):
            return None
        file = File.locate(access, text, cwd, self.world)
        part.files.append(file)
        if ".." in text:
            self._check_way_up(file, cwd)
        if access in CHANGES:
            self._plan(file)
        if isinstance(name, Unknown):
            self._add_possible_files(part, file, name, cwd)
        return file

    def _plan(self, file: File) -> None:
        self.planned[file.path] = None
        self.holders.update(upwards(file.path))
        if file.access is REMOVE:
            self.removed.add(file.path)

    def _check_way_up(self, file: File, cwd: str | None) -> None:
        """A shell goes along when its directory is moved, and `..` then leads somewhere else."""
        self.relies_on_disk()
        if cwd and file.text[0] != "/" and self.removed and not self.removed.isdisjoint(upwards(cwd)):
            file.doubt = file.doubt or Code.UNKNOWN_FILE

    def _add_possible_files(self, part: Part, file: File, name: Unknown, cwd: str | None) -> None:
        """A name with a number in it may be any existing name of that shape, and that may be a link or a folder."""
        if not name.is_bounded:
            self.needs_search = True
        if file.doubt:
            return
        try:
            found = self.world.glob(globs.escape(file.text).replace(TOKEN, "*"), cwd or "/", planned=self.planned)
        except TooManyFiles:
            file.doubt = Code.UNKNOWN_FILE
            return
        shape = re.escape(file.text).replace(TOKEN, "[0-9a-f:+T-]+")
        for text in found:
            if file.text.count(TOKEN) > _MAX_GAPS or re.fullmatch(shape, text):
                part.files.append(File.locate(file.access, text, cwd, self.world))
                if self.world.kind(part.files[-1].path) == FOLDER:
                    file.doubt = Code.UNKNOWN_FILE  # The command would walk it, or copy into it.

    def connect_files(self) -> None:
        """Once the whole line has been read, find the files that are reached through what another command changes."""
        if self.planned and len(self.parts) > 1:
            doubt_other_spellings(self.parts, self.world)
        if self.links:
            self._follow_links()

    def _follow_links(self) -> None:
        """A link that the line makes, moves or copies counts for every other command on it, before or after."""
        links = self.links[:_MAX_LINKS]
        places = tuple(place for _, place, _ in links)
        earlier: set[Part] = set()
        copies = set(self.copies)
        for part in self.parts:
            earlier.add(part)
            for file in part.files:
                if file.tree or ".." in file.text or file.path.startswith(places):
                    self._follow_links_to(file, part, links, earlier if part in copies else None)
            if len(self.links) > _MAX_LINKS and part.files:
                part.object(Code.TOO_COMPLEX, weight=NEEDS_BARE_RULE)

    def _follow_links_to(
        self, file: File, part: Part, links: list[tuple[Part, str, str]], before_copy: set[Part] | None
    ) -> None:
        """`before_copy` holds the commands up to `part`, if that copies folders."""
        for maker, place, target in links:
            if maker is part:
                continue
            if is_under(file.path, place):
                file.doubt = Code.NEW_LINK
                file.trail += self.world.trail(target + file.path[len(place) :], "/")
            elif _may_pass(file, place):
                file.doubt = Code.NEW_LINK
            elif before_copy is not None and maker not in before_copy and file.tree and is_under(place, file.path):
                file.doubt = Code.NEW_LINK  # Beside the maker or in a loop, the copy may carry the link further.


def _may_pass(file: File, link: str) -> bool:
    """Whether the way to `file`, or a walk from it, could lead through `link`."""
    if file.tree and file.tree.follows and is_under(link, file.path):
        return True
    names = file.text.split("/")
    return ".." in names and link.rpartition("/")[2] in names


def _is_stream(access: Access, text: str, replaces: bool) -> bool:
    if access not in CHANGES:
        return text in _SOURCES
    return access is WRITE and text in _SINKS and not replaces
