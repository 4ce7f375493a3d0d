"""One command of a call, with all that it reaches and all that stands against it.

What must hold: a part needs a rule until something vouches for it, and nothing can vouch for a part that has an
objection. So a case that nobody thought of asks.
"""

from __future__ import annotations

from enum import IntEnum, StrEnum

from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES
from sekisho.syntax.sketch import fill
from sekisho.syntax.words import sketch_of, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Sequence
    from typing import Any

    from sekisho.disk.git_trees import GitTree
    from sekisho.effects.files import File
    from sekisho.effects.names import NameList
    from sekisho.programs.arguments import Command
    from sekisho.syntax.words import Word

    Span = tuple[int, int]


class Kind(StrEnum):
    """What a part does, apart from where its files are. From the most harmless."""

    READ_ONLY = "read-only"
    EDIT = "edit"  # A plain file operation, which acceptEdits takes.
    OTHER = "other"


class Wrapping(StrEnum):
    """How a part stands to the commands that it starts. Those always meet deny rules, ask rules and safety checks."""

    TRANSPARENT = "transparent"  # Each must pass by itself, and a rule for the wrapper counts for them: `timeout`.
    SCRIPT = "script"  # Each must pass by itself, unless a rule covers the whole: `sh -c`.
    READERS_ONLY = "readers-only"  # As SCRIPT, but they pass by themselves only if read-only: `find -exec`.
    OPAQUE = "opaque"  # The part needs a rule, which then covers them: `sudo`, `npx`.


class Weight(IntEnum):
    """What it takes to pass in spite of an objection. Of several objections the heaviest counts."""

    NONE = 0
    NEEDS_RULE = 1
    NEEDS_BARE_RULE = 2  # No rule for one command can vouch for it; only one for the tool or for the whole line.
    ALWAYS_ASKS = 3  # It may hide a denied command, so it asks in every mode.
    FORBIDDEN = 4


READ_ONLY, EDIT, OTHER = Kind
TRANSPARENT, SCRIPT, READERS_ONLY, OPAQUE = Wrapping
NO_WEIGHT, NEEDS_RULE, NEEDS_BARE_RULE, ALWAYS_ASKS, FORBIDDEN = Weight


class Objection:
    """Why something is not known to be harmless. `subject` goes into the sentence for `code`."""

    __slots__ = ("code", "subject", "weight")

    def __init__(self, code: Code, subject: str = "", weight: Weight = NEEDS_RULE) -> None:
        self.code = code
        self.subject = subject
        self.weight = weight

    def __repr__(self) -> str:
        return f"Objection({self.code.value}, {self.subject!a}, {self.weight.name})"


class Feed:
    """A command's standard input, which `parts` wrote. `last` is the one command that did, or `text` is all of it.

    It is `shared` when other commands may have read some of it first.
    """

    __slots__ = ("parts", "last", "text", "shared")

    def __init__(
        self, parts: Sequence[Part], last: Part | None = None, text: Word | None = None, shared: bool = False
    ) -> None:
        self.parts = parts
        self.last = last
        self.text = text
        self.shared = shared

    @property
    def sketch(self) -> str:
        """`text` for a search in it, or "" if there is none."""
        return "" if self.text is None else sketch_of(self.text)

    def as_shared(self) -> Feed:
        return self if self.shared else Feed(self.parts, self.last, self.text, shared=True)


class Part:
    """One command that a line would run, or a whole call of another tool.

    A part with no `argv` is an assignment, a test, the redirects of a compound command, or text that could not be read.
    """

    __slots__ = """argv span cwd files hosts mentions kind wrapping objections weight needs_exact_rule is_file_utility
        reaches_too_many is_guess remote is_output_diverted source written uses_variables assignments globs short
        command parent feed sources found through_git line_changes""".split()

    def __init__(self, argv: list[Word], span: Span, cwd: str | None) -> None:
        self.argv = argv
        self.span = span
        self.cwd = cwd
        # What it reaches.
        self.files: list[File] = []
        self.hosts: list[str] = []  # URLs and host names, as given.
        self.mentions: list[str] = []  # Arguments that the catalogue does not explain, any of which may name a file.
        self.through_git: Callable[[], list[GitTree]] | None = None  # What git prints or stages without naming it.
        self.line_changes: Container[str] = ()  # Every path that its line writes or removes.
        self.reaches_too_many = False  # It reaches more files than could be looked at.
        self.remote = False  # It runs in a container or on another machine, so its files are not ours.
        # What it takes to let it through.
        self.kind = OTHER
        self.wrapping = OPAQUE
        self.objections: Sequence[Objection] = ()
        self.weight = NO_WEIGHT  # That of the heaviest objection.
        self.needs_exact_rule = False  # A rule with a wildcard does not cover it.
        self.is_file_utility = False  # Even under a rule, its files must be in a working directory.
        self.is_guess = False  # The line may not run it at all, so a deny rule against it only asks.
        # How it is written.
        self.source = ""
        self.written: Sequence[str] = ()  # Its words without their quotes, if expansion changed any.
        self.uses_variables = False  # A variable that the line sets may have gone into `argv`.
        self.assignments: Sequence[str] = ()  # Each `NAME=value` before the command, as a sketch.
        self.globs: Sequence[str] = ()  # The patterns that were expanded into `argv`.
        self.short: Sequence[Word] = ()  # `argv` without what changes nothing: `/bin/git -C . log` as `git log`.
        self.command: Command | None = None  # `argv` as its program reads it.
        # How it is joined to the other parts.
        self.parent: Part | None = None
        self.feed: Feed | None = None
        self.sources: Sequence[Part] = ()  # The substitutions in its words.
        self.is_output_diverted = False  # Its standard output is redirected, or has errors mixed in.
        self.found: Callable[[], NameList | None] | None = None  # The names that it prints, if it prints only names.

    def object(self, code: Code, subject: Word = "", weight: Weight = NEEDS_RULE) -> None:
        """Note a reason why the part is not known to only read or plainly edit."""
        self.objections = (*self.objections, Objection(code, sketch_of(subject), weight))
        self.kind = OTHER
        self.wrapping = OPAQUE
        if weight > self.weight:
            self.weight = weight

    def vouch(self, kind: Kind, wrapping: Wrapping = OPAQUE) -> None:
        """State what the part does, now that all of it has been read. An objection outweighs this."""
        if not self.objections:
            self.kind = kind
            self.wrapping = wrapping

    @property
    def objection(self) -> Objection:
        """Why the part is of the kind OTHER: the first of its heaviest objections."""
        for objection in self.objections:
            if objection.weight is self.weight:
                return objection
        return Objection(Code.PROGRAM, sketch_of(self.argv[0]) if self.argv else self.source)

    def has_objection(self, *codes: Code) -> bool:
        return any(objection.code in codes for objection in self.objections)

    @property
    def sketch(self) -> list[str]:
        """`argv` as text, for wildcard matches and messages."""
        return sketches_of(self.argv)

    def changed(self) -> list[File]:
        return [file for file in self.files if file.access in CHANGES] if self.files else []

    def only_looks(self) -> bool:
        """Whether it is read-only, and neither connects anywhere nor has its output written to a file."""
        return self.kind is READ_ONLY and not (self.hosts or self.changed())

    def inputs(self) -> list[Part]:
        """The parts whose output comes straight to this one, or to its parent, by a pipe or a substitution."""
        found = list(self.sources)
        if self.feed:
            found += self.feed.parts
        if self.parent:
            found += self.parent.inputs()
        return found

    def upstream(self) -> list[Part]:
        """Every part whose output flows into this one, however indirectly."""
        pending = self.inputs()
        found = dict.fromkeys(pending)
        for part in pending:
            fresh = [source for source in part.inputs() if source not in found]
            found.update(dict.fromkeys(fresh))
            pending += fresh
        return list(found)

    def span_of(self, text: str) -> Span:
        """Where `text` is written, if it stands in the command as it is. Otherwise the whole part."""
        start, end = self.span
        if not text or end - start != len(self.source) or text not in self.source:
            return self.span
        offset = start + self.source.rfind(text)
        return offset, offset + len(text)

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        """A stored copy has been judged already, so it goes without the functions that look at the disk."""
        return None, {name: getattr(self, name) for name in self.__slots__} | {"found": None, "through_git": None}

    def __repr__(self) -> str:
        return f"Part({[fill(word, '?') for word in self.sketch]}, {self.kind.value}, {self.files})"


def only_read(parts: Sequence[Part]) -> bool:
    """Whether every part is read-only, and none has its output written to a file."""
    return all(part.kind is READ_ONLY and not part.changed() for part in parts)
