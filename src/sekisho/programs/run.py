"""Applying the program table to one command: from its arguments to its nature, files, hosts and child commands."""

from __future__ import annotations

import sys

from sekisho.analysis.search.line import PIPE
from sekisho.analysis.search.state import State
from sekisho.disk.walk import Tree
from sekisho.effects.model import CHANGES, EDIT, LIST, OPEN, OTHER, PROBE, READ, READ_ONLY, REMOVE, SEALED, WRITE
from sekisho.programs.arguments import Command
from sekisho.programs.table import SYSTEM_FOLDERS
from sekisho.syntax.words import TOKEN, is_bounded, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sekisho.analysis.search.line import Line
    from sekisho.effects.model import File, Part

ACCESSES = (READ, LIST, PROBE, WRITE, REMOVE)
ON_BSD = sys.platform == "darwin" or "bsd" in sys.platform
_NO_EFFECTS: frozenset[str] = frozenset()
_handlers: dict[str, Callable[..., None]] = {}


class Run:
    """One program being started. A handler named in the table takes over from `operands`, with these tools."""

    def __init__(self, line: Line, part: Part, state: State) -> None:
        self.genuine = True  # it is the program that the table describes, not merely one of the same name
        self.remote = False  # what it starts from now on runs in a container or on another machine
        self.line = line
        self.part = part
        self.state = state
        self.cwd = state.cwd
        self.command = part.command = command = Command(part.argv)
        self.effects = _NO_EFFECTS
        for option, _ in command.options:
            if option.effects:
                self.effects = self.effects.union(option.effects)

    def apply(self) -> None:
        part, command = self.part, self.command
        spec, root = command.spec, command.root
        if part.argv[0] != root.key:
            self._identify()
        if len(part.argv) == 2 and "version" in root.traits and self._prints_version():
            return
        is_sure = "".join(part.argv).isascii()  # the markers of unknown text are not
        if not (spec.key and self.genuine):
            part.refuse("program" if is_known(part.argv[0]) else "unknown-program", part.argv[0])
        else:
            self._classify(is_sure)
        for option, value in command.globals + command.options if command.globals else command.options:
            if option.unsafe:
                part.refuse("option", option.name)
            if not option.role:
                continue
            if option.role == "shell" and "rest" in option.effects:
                self.spawn([value, *command.rest])
            elif value:
                self.role(option.role, value)
        self.remote = "remote" in spec.traits
        if root.handler and root is not spec:
            handler(root.handler)(self)
        if spec.handler:
            handler(spec.handler)(self)
        elif command.operands or spec.starts or "here" in spec.traits:
            self.operands()
        for file in part.files:
            if file.access in CHANGES and not file.redirect and part.nature == READ_ONLY:
                if "edits" in spec.traits:
                    part.nature = EDIT
                else:
                    part.refuse("writes")
        if command.unlisted:
            if command.is_known and not spec.starts:
                part.mentions += [part.argv[index] for index in command.doubtful if index < len(part.argv)]
            part.mentions += [word for word in command.unlisted if word[1:2] != "-"]  # `-f.env`
        part.cwd = self.cwd
        if part.globs or not is_sure:
            handler("unsure.allow_for")(self)

    def _identify(self) -> None:
        """Judge a name that has a folder, a version or another spelling."""
        part, command = self.part, self.command
        folder, slash, base = part.argv[0].rpartition("/")
        if folder in SYSTEM_FOLDERS:
            part.short = [base, *part.argv[1:]]
        versioned = "version" in command.root.traits and base.startswith(command.family) and is_known(base)
        named = (base == command.family or versioned) and not base.startswith("git-")
        self.genuine = named and (not slash or folder in SYSTEM_FOLDERS)

    def _prints_version(self) -> bool:
        asks = self.part.argv[1] == "--version" or ("version" in self.effects and self.command.has(self.part.argv[1]))
        return asks and self.genuine

    def _classify(self, is_sure: bool) -> None:
        part, command = self.part, self.command
        spec = command.spec
        part.exact, part.plain = spec.exact, spec.plain
        if command.strange:
            part.refuse("program", f"{spec.key} {command.strange}")
        elif spec.nature == OTHER:
            part.refuse("program", spec.key)
        elif command.open:
            part.refuse("unknown-argument")
        elif command.unlisted:
            part.refuse("unlisted", command.unlisted[0])
        elif part.nature == READ_ONLY:
            part.nature = spec.nature
        if not is_sure:
            handler("unsure.own_words")(self)
        if "wraps" in spec.traits:
            part.relay = SEALED if part.nature == OTHER else OPEN

    def operands(self, operands: list[str] | None = None, roles: list[str] | None = None) -> None:
        """Give each operand its role from the table."""
        command = self.command
        operands = command.operands if operands is None else operands
        if roles is None:
            roles = command.spec.roles
            if "given" in self.effects:
                roles = roles[1:] or ["arg*"]
        if roles[-1] in ("command", "script"):
            self._starts(operands, roles)
            return
        if roles == ["text*"]:
            return
        spread = 0  # the role that repeats: the one with a star, or the last
        while spread + 1 < len(roles) and "*" not in roles[spread]:
            spread += 1
        extra = len(operands) - len(roles)  # how many more than one the role at `spread` takes; below zero, it has none
        for index, value in enumerate(operands):
            role = roles[index if index < spread else spread if index <= spread + extra else index - max(extra, -1)]
            if role[-1] == "!" and "lists" not in self.effects:
                self.part.refuse("operand", value)
            self.role(role.rstrip("*!"), value, True)
        if "here" in command.spec.traits and (extra < 0 or "defaults" in self.effects):
            self.role(roles[-1].rstrip("*!"), ".", True)
        if command.late and self.part.plain:
            self.late(roles[-1].rstrip("*!"))

    def late(self, role: str) -> None:
        """BSD tools stop reading options at the first operand, so the value of a later one is an operand."""
        for option, value in self.command.late:
            if value and "skips" not in option.effects and (role == WRITE or self.kind(value)):
                self.role(role, value)

    def _starts(self, operands: list[str], roles: list[str]) -> None:
        count = len(roles) - 1
        for role, value in zip(roles[:count], operands, strict=False):
            self.role(role, value)
        rest = operands[count:]
        rest = rest[1:] if rest[:1] == ["--"] else rest
        if rest and (roles[-1] == "script" or "shell" in self.effects):
            self.script(" ".join(rest))
        elif rest:
            self.spawn(rest)
        elif self.remote or "shell" in self.effects:
            self.script_from_input()
        if self.command.doubtful:  # read it again, as if the unlisted option took a value
            argv, skipped = self.part.argv, self.command.doubtful[0]
            self.line.spawn(self.part, argv[: skipped - 1] + argv[skipped + 1 :], self.state)

    def role(self, role: str, value: str, operand: bool = False) -> None:
        if role in ACCESSES:
            traits = self.command.spec.traits
            if value == "-" and "edits" not in traits and not self.kind("-"):
                return
            effects = self.effects if operand else ()
            if effects and role in (READ, WRITE):
                role = READ if "dry" in effects else WRITE if "write" in effects else role
            file = self.file(role, value)
            if file and operand and ("deep" in effects or "deep" in traits):
                follows = "follow" in effects or "follow" in traits
                file.tree = Tree(follows) if follows or role not in (LIST, PROBE) else None
        elif role == "arg":
            self.part.mentions.append(value)
        elif role == "number":
            if not value.replace(TOKEN, "0").replace(".", "", 1).isdecimal():
                self.part.refuse("operand", value)
                self.part.mentions.append(value)
        elif role == "dir":
            file = self.file(LIST, value)
            self.cwd = file.path if file and not file.vague and is_known(value) else None
        elif role == "shell":
            self.script(value)
        elif role == "host":
            self.part.hosts.append(value)
        elif role != "text":
            handler(role)(self, value)

    def file(self, access: str, text: str) -> File | None:
        return self.line.file(self.part, access, text, self.cwd)

    def kind(self, text: str) -> str | None:
        """What is at a path now, if the current directory is known."""
        return self.line.world.kind_of(text, self.cwd or "/") if self.cwd or text[:1] == "/" else None

    def real(self, text: str) -> str:
        world = self.line.world
        return world.real(world.portable(text), self.cwd or "/")

    def spawn(self, argv: list[str], state: State | None = None) -> None:
        self._child(lambda inner: self.line.spawn(self.part, argv, inner), state)

    def script(self, text: str, state: State | None = None) -> None:
        """Shell text that the program hands to a new shell."""
        if not is_bounded(text):
            self.part.refuse("unknown-script")
        self._child(lambda inner: self.line.script(self.part, text, inner), state)

    def script_from_input(self) -> None:
        from sekisho.analysis.search.outputs import fed_text, printed

        sources = [printed(self.line, source) for source in self.part.sources if PIPE in self.part.argv]
        for text in filter(None, [fed_text(self.line, self.part.feed), *sources]):
            feed, self.part.feed = self.part.feed, None
            self.script(text)
            self.part.feed = feed

    def _child(self, start: Callable[[State], object], state: State | None) -> None:
        line, outer = self.line, (self.line.remote, self.line.escaped)
        state = state or self.state.inherited()
        line.escaped = []
        if self.remote:
            line.remote = True
            state = State(None)
        elif self.cwd != self.state.cwd:
            state = state.at(self.cwd)
        start(state)
        line.remote, line.escaped = outer


def quoted(words: list[str]) -> str:
    """`words` as shell text."""
    return " ".join("'" + word.replace("'", "'\\''") + "'" for word in words)


def handler(name: str) -> Callable[..., None]:
    """The function `module.function` under `handlers/`, imported when first needed."""
    if name not in _handlers:
        module, _, function = name.partition(".")
        package = __import__(f"sekisho.programs.handlers.{module}", fromlist=[function])
        _handlers[name] = getattr(package, function)
    return _handlers[name]
