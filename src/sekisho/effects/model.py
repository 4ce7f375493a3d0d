"""The records that describe a call. A call is a list of parts; a part has files and hosts."""

from __future__ import annotations

from sekisho.syntax.words import TEXT, fill, is_bounded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from sekisho.disk.walk import Tree
    from sekisho.disk.world import World
    from sekisho.programs.arguments import Command

    Span = tuple[int, int]

# What a part is, apart from its files.
READ_ONLY = "read-only"
EDIT = "edit"  # a plain file operation, which acceptEdits takes
OTHER = "other"

# What is done to a file.
READ = "read"  # its content is read
LIST = "list"  # its name, size or entries are shown, or it becomes the current directory
PROBE = "probe"  # it is only looked for, which is fine outside the working directories too
WRITE = "write"
REMOVE = "remove"
CHANGES = (WRITE, REMOVE)

# How a part stands to the parts that it starts.
OPEN = "open"  # each passes on its own merits; a rule on the wrapper counts as a rule on them (timeout)
SHELL = "shell"  # each passes on its own merits, unless a rule on the parent covers them whole (sh -c, xargs)
READERS = "readers"  # like SHELL, but they pass only if read-only (find -exec)
SEALED = "sealed"  # the parent needs a rule; they only meet deny rules, ask rules and safety checks (sudo, npx)


class File:
    """`text` is the operand; `trail` is every absolute name it goes by, the real one last.

    `vague` says why the file cannot be placed for sure. With a `tree`, what lies under it is reached too.
    """

    __slots__ = ("access", "text", "trail", "vague", "redirect", "tree", "as_edit")

    def __init__(self, access: str, text: str, trail: tuple[str, ...], vague: str = "") -> None:
        self.access = access
        self.text = text
        self.trail = trail
        self.vague = vague
        self.redirect = False
        self.as_edit = False  # it is not changed, but Claude Code holds it to `Edit` deny rules, so we do too
        self.tree: Tree | None = None

    @classmethod
    def locate(cls, access: str, text: str, cwd: str | None, world: World) -> File:
        """The file that `text` names from `cwd`, which is None when it is not known."""
        if world.is_network(text):
            return cls(access, text, ("/" + text.replace("\\", "/").lstrip("/"),), "network-path")
        path, vague = world.portable(text), ""
        if world.windows:
            from sekisho.disk.windows import plain_path, windows_doubt

            path, vague = plain_path(text, world) or ".", windows_doubt(text, cwd, world)
        if is_bounded(path) and (cwd or path[0] == "/"):
            return cls(access, text, world.trail(path, cwd or "/"), vague)
        unrooted = path[0] != "/" and (cwd is None or not is_bounded(path[0]))
        trail = world.trail(path, "/" + TEXT if unrooted or cwd is None else cwd)
        # An unknown folder may lie in the project, where a rule for a name at any depth applies.
        return cls(access, text, (world.settled.rstrip("/") + trail[0], *trail) if unrooted else trail, "unknown-file")

    @property
    def path(self) -> str:
        return self.trail[-1]

    def __repr__(self) -> str:
        return f"File({self.access}, {fill(self.path, '?')!r})"


class Feed:
    """A command's standard input: `parts` wrote it. `last` is the one command that did, or `text` is all of it.

    It is `shared` when other commands may have read some of it first.
    """

    __slots__ = ("parts", "last", "text", "shared")

    def __init__(self, parts: Sequence[Part], last: Part | None = None, text: str | None = None) -> None:
        self.parts = parts
        self.last = last
        self.text = text
        self.shared = False


class Part:
    """One command that a line would run, or a whole call of another tool.

    Values may hold the markers of `sekisho.syntax.words`. A part with no `argv` is an assignment, the redirects of a
    compound command, or something unknown.
    """

    __slots__ = """argv span cwd files nature why unknown unreadable forbidden overflow plain exact remote noisy
        source written literal assignments globs short command mentions hosts parent relay feed sources
        shifted found""".split()

    def __init__(self, argv: list[str], span: Span, cwd: str | None) -> None:
        self.argv = argv
        self.span = span
        self.cwd = cwd
        self.files: list[File] = []
        self.nature = READ_ONLY
        self.why: tuple[str, str] = ("", "")  # a reason code and its subject: why the part is not read-only
        self.unknown: tuple[str, str] | None = None  # the same, for what no scoped rule can vouch for
        self.unreadable = False  # `unknown`, and it may hide a denied command: asks in every mode
        self.forbidden: tuple[str, str] | None = None  # the same, for what is denied in every mode
        self.overflow = False  # more files than a walk may look at
        self.plain = False  # a file utility: under a scoped rule its files must still be in a working directory
        self.exact = False  # only a rule without wildcards covers it
        self.remote = False  # runs in a container or on another machine, so its files are not ours
        self.noisy = False  # its standard output is redirected, or has errors mixed in
        self.source = ""  # the command as written
        self.written: Sequence[str] = ()  # its words without their quotes, if expansion changed any
        self.literal = True  # no variable assigned on the line went into `argv`
        self.assignments: Sequence[str] = ()  # NAME=value before the command
        self.globs: Sequence[str] = ()  # the patterns that were expanded into `argv`
        self.short: Sequence[str] = ()  # `argv` less what changes nothing: `/bin/git -C . log` as `git log`
        self.command: Command | None = None  # `argv` read with the program table
        self.mentions: list[str] = []  # arguments that the table does not explain, any of which may name a file
        self.hosts: list[str] = []  # URLs and host names, as given
        self.parent: Part | None = None
        self.relay = SEALED
        self.feed: Feed | None = None
        self.sources: Sequence[Part] = ()  # the substitutions in its words
        self.shifted: Sequence[Part] = ()  # what runs instead if its unquoted unknown words vanish
        self.found: Callable[[], list[str] | None] | None = None  # for `find`: the names that it prints

    def refuse(self, code: str, subject: str = "") -> None:
        """Note that the part does more than read or plainly edit. The first cause is kept."""
        if self.nature != OTHER:
            self.nature = OTHER
            self.why = (code, subject)

    def doubt(self, code: str, subject: str = "") -> None:
        self.refuse(code, subject)
        self.unknown = self.unknown or (code, subject)

    def names(self, program: str) -> bool:
        """Whether `program` is in the name of the one that runs, or is one of its arguments."""
        return self.command is not None and (program in self.command.family or program in self.argv)

    def changed(self) -> list[File]:
        return [file for file in self.files if file.access in CHANGES]

    def inputs(self) -> list[Part]:
        """The parts whose output comes straight to this one, or to its parent, by a pipe or a substitution."""
        found = [*self.sources, *(self.feed.parts if self.feed else ())]
        return found + self.parent.inputs() if self.parent else found

    def upstream(self) -> list[Part]:
        """Every part whose output flows into this one, however indirectly."""
        found = dict.fromkeys(pending := self.inputs())
        for part in pending:
            fresh = [source for source in part.inputs() if source not in found]
            found.update(dict.fromkeys(fresh))
            pending += fresh
        return list(found)

    def span_of(self, value: str) -> Span:
        """Where `value` is written, if it stands in the command as it is; else the whole part."""
        offset = self.source.rfind(value) if value and self.span[1] - self.span[0] == len(self.source) else -1
        return (self.span[0] + offset, self.span[0] + offset + len(value)) if offset >= 0 else self.span

    def __repr__(self) -> str:
        return f"Part({[fill(value, '?') for value in self.argv]}, {self.nature}, {self.files})"
