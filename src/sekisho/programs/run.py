"""From a command and its entry to its effects: the files, the hosts and the commands that it starts.

What must hold: the part is vouched for in one place, at the end, and only with the kind that its entry states. Every
other step can only add effects or objections. A handler gets the text of an unknown word through `Run.text` alone,
which objects.
"""

from __future__ import annotations

import sys

from sekisho.disk.walk import Tree
from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES, LIST, PROBE, READ, WRITE, Access
from sekisho.effects.line import PIPE, Process
from sekisho.effects.parts import EDIT, OPAQUE, OTHER, READ_ONLY, TRANSPARENT
from sekisho.programs import model, unknown_words
from sekisho.programs.arguments import Command
from sekisho.programs.catalogue import SYSTEM_FOLDERS
from sekisho.programs.model import COMMAND, MAYBE_FILE, SHELL_TEXT, SHELL_WORDS, TEXT, UNSAFE, Help, Use
from sekisho.syntax.words import Unknown, is_unbounded, sketch_of, sketches_of, unknowns_among, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from sekisho.effects.files import File
    from sekisho.effects.line import Line
    from sekisho.effects.parts import Part
    from sekisho.programs.model import Role
    from sekisho.syntax.words import Word

ON_BSD = sys.platform == "darwin" or "bsd" in sys.platform


class Run:
    """One program being started. `apply` describes it, and an entry's handler uses the other methods."""

    __slots__ = ("line", "part", "process", "command", "entry", "cwd", "wrapping", "is_genuine", "starts_remotely")

    def __init__(self, line: Line, part: Part, process: Process) -> None:
        self.line = line
        self.part = part
        self.process = process
        self.command = part.command = Command(part.argv, line.setting.catalogue)
        self.entry = self.command.spec.entry
        self.cwd = process.cwd  # An option such as `-C` moves it.
        self.wrapping = TRANSPARENT if self.entry.is_wrapper else OPAQUE
        self.is_genuine = True  # It is the program that the entry describes, and not just one of the same name.
        self.starts_remotely = False  # What it starts from now on runs in a container or on another machine.

    def apply(self) -> None:
        part, command = self.part, self.command
        if part.argv[0] != command.root.key:
            self._identify()
        if command.options and self.is_genuine and self._only_prints_help():
            part.vouch(READ_ONLY)
            return
        self._check_understood()
        if part.globs:
            unknown_words.check_glob_positions(self)
        if command.options or command.globals:
            self.line.spend(len(command.options) * len(command.operands) // 100)  # Each operand may search the options.
            self._use_options()
        self._use_operands()
        if command.unlisted:
            self._mention_unlisted()
        part.cwd = self.cwd
        if part.globs:
            unknown_words.check_globs(self)
        if unknowns := unknowns_among(part.argv):
            unknown_words.check_unknowns(self, unknowns)
        if not part.objections:
            self._vouch()

    def _identify(self) -> None:
        """Judge a name that has a folder, a version or another spelling."""
        program, command = self.part.argv[0], self.command
        if isinstance(program, Unknown):
            self.is_genuine = False
            return
        folder, slash, name = program.rpartition("/")
        if folder in SYSTEM_FOLDERS:
            self.part.short = [name, *self.part.argv[1:]]
        if command.root.entry.has_versions:
            name = name.rstrip("0123456789.")
        is_named_so = name == command.family and command.argv is self.part.argv
        self.is_genuine = is_named_so and (not slash or folder in SYSTEM_FOLDERS)

    def _only_prints_help(self) -> bool:
        """Whether the one argument, after any subcommands, asks for help or for the version."""
        argv, command = self.part.argv, self.command
        if len(argv) != len(command.path) + 2 or not command.is_known:
            return False
        root, last = command.root.entry, argv[-1]
        if self.entry.help is Help.NEVER or self._may_be_fed_code():
            return False
        is_help = last == "--help" or (last == "-h" and root.has_short_help and "-h" in command.unlisted)
        if command.path:
            return is_help and root.help is Help.SUBCOMMANDS and not self.entry.runs_project_scripts
        is_version = last in command.options[0][0].names and command.has_effect(model.PRINTS_VERSION)
        may_print = root.help is not Help.NEVER and not (root.help is None and root.runs_project_scripts)
        return may_print and (is_help or is_version or last == "--version")

    def _may_be_fed_code(self) -> bool:
        """A program that does not know the option may go on to run its input: `echo 'exec make' | tclsh --help`."""
        return self.part.feed is not None or any(file.access is READ for file in self.part.files)

    def _check_understood(self) -> None:
        """Object unless the entry is a harmless one and explains every argument."""
        part, command, entry = self.part, self.command, self.entry
        if not (command.key and self.is_genuine):
            is_unknown = isinstance(part.argv[0], Unknown)
            part.object(Code.UNKNOWN_PROGRAM if is_unknown else Code.PROGRAM, part.argv[0])
            return
        part.needs_exact_rule = entry.needs_exact_rule
        part.is_file_utility = entry.is_file_utility
        if command.unlisted_subcommand:
            part.object(Code.PROGRAM, f"{command.key} {sketch_of(command.unlisted_subcommand)}")
        elif entry.kind is OTHER or (entry.only_reads_with and not command.has(*entry.only_reads_with.split())):
            part.object(Code.PROGRAM, command.key)
        elif command.may_hide_option:
            part.object(Code.UNKNOWN_ARGUMENT)
        elif command.unlisted:
            part.object(Code.UNLISTED, command.unlisted[0])

    def _use_options(self) -> None:
        command = self.command
        for option, value in command.globals + command.options:
            if option.unsafe:
                self.part.object(Code.OPTION, option.name)
            if option.role is SHELL_TEXT and model.ENDS_OPTIONS in option.effects:
                self.spawn([value, *command.rest])
            elif value and option.role is not TEXT:
                self.use(option.role, value)

    def _use_operands(self) -> None:
        command, entry = self.command, self.entry
        self.starts_remotely = entry.runs_remotely
        if command.root is not command.spec and command.root.entry.handler:
            command.root.entry.handler(self)
        if entry.handler:
            entry.handler(self)
        elif command.operands or entry.defaults_to_here or command.spec.starts_command:
            self.operands()

    def _mention_unlisted(self) -> None:
        """An option that we do not know may take a file, as the next word or attached: `-f.env`."""
        command, mentions = self.command, self.part.mentions
        if command.is_known and not command.spec.starts_command:
            mentions += [sketch_of(command.argv[index]) for index in command.maybe_values]
        mentions += [text for text in sketches_of(command.unlisted) if not text.startswith("--")]

    def _vouch(self) -> None:
        kind = self.entry.kind
        for file in self.part.files:
            if kind is READ_ONLY and file.access in CHANGES and not file.is_redirect:
                kind = EDIT if self.entry.edits_in_place else OTHER
        if kind is OTHER:
            self.part.object(Code.WRITES)
        self.part.vouch(kind, self.wrapping)

    def operands(self, operands: Sequence[Word] | None = None, roles: Sequence[Role] | None = None) -> None:
        """Give each operand its role. By default these are the command's operands and the entry's roles."""
        command = self.command
        if operands is None:
            operands = command.operands
        if roles is None:
            roles = self.entry.operands
            if len(roles) > 1 and command.has_effect(model.REPLACES_OPERAND):
                roles = roles[1:]
        last = roles[-1]
        if last is COMMAND or last is SHELL_WORDS:
            self._start_operands(operands, roles)
            return
        for index, word in enumerate(operands):
            self._use_operand(roles[index] if index < len(roles) else last, word)
        if self.entry.defaults_to_here and (len(operands) < len(roles) or command.has_effect(model.MAY_TAKE_OPERAND)):
            self._use_operand(last, ".")
        if command.late and self.part.is_file_utility:
            self._use_late_values(last)

    def _use_operand(self, role: Role, word: Word) -> None:
        command = self.command
        if role is TEXT or (role is UNSAFE and command.has_effect(model.LISTS)):
            return
        if not isinstance(role, Access):
            self.use(role, word)
            return
        if command.options and role in (READ, WRITE):
            if command.is_dry_run:
                role = READ
            elif command.has_effect(model.WRITES_OPERANDS):
                role = WRITE
        file = self._file_or_stream(role, word)
        if file and self.recurses and (self.follows_links or role not in (LIST, PROBE)):
            file.tree = Tree(self.follows_links)

    def _use_late_values(self, role: Role) -> None:
        """BSD tools stop reading options at the first operand, so the value of a later option is an operand."""
        for option, value in self.command.late:
            if value and model.EXCLUDES not in option.effects and (role is WRITE or self.kind(value)):
                self.use(role, value)

    def _start_operands(self, operands: Sequence[Word], roles: Sequence[Role]) -> None:
        command, own = self.command, len(roles) - 1
        for role, word in zip(roles[:own], operands, strict=False):
            self.use(role, word)
        rest = list(operands[own:])
        if rest[:1] == ["--"]:
            del rest[0]
        uses_shell = command.has_effect(model.USES_SHELL)
        if rest and (roles[-1] is SHELL_WORDS or uses_shell):
            self.script(" ".join(sketches_of(rest)))
        elif rest:
            self.spawn(rest)
        elif self.starts_remotely or uses_shell:
            self.script_from_input()
        if command.maybe_values:  # Read it again, as if the unlisted option took a value.
            argv, value_at = self.part.argv, command.maybe_values[0]
            self.line.start_command(self.part, argv[: value_at - 1] + argv[value_at + 1 :], self.process)

    @property
    def recurses(self) -> bool:
        return self.entry.recurses or self.command.has_effect(model.RECURSES)

    @property
    def follows_links(self) -> bool:
        return self.entry.follows_links or self.command.has_effect(model.FOLLOWS_LINKS)

    def use(self, role: Role, word: Word) -> None:
        """Record what the program does with one word."""
        word = word_from(word)
        if isinstance(role, Access):
            self._file_or_stream(role, word)
        elif not isinstance(role, Use):
            role(self, word)
        elif role is MAYBE_FILE:
            self.part.mentions.append(sketch_of(word))
        elif role is UNSAFE or (role is model.NUMBER and not _is_number(word)):
            self.part.object(Code.OPERAND, word)
            if role is model.NUMBER:
                self.use(MAYBE_FILE, word)
        elif role is model.DIRECTORY:
            file = self.file(LIST, word)
            self.cwd = file.path if file and not file.doubt and isinstance(word, str) else None
        elif role is SHELL_TEXT:
            self.script(word)
        elif role is model.HOST:
            self.part.hosts.append(sketch_of(word))

    def _file_or_stream(self, access: Access, word: Word) -> File | None:
        """To most programs `-` is standard input, unless a file has that name."""
        if word == "-" and self.entry.kind is not EDIT and not self.kind(word):
            return None
        return self.file(access, word)

    def file(self, access: Access, name: Word) -> File | None:
        return self.line.file(self.part, access, name, self.cwd, self.entry.replaces_files)

    def text(self, word: Word) -> str:
        """The text of a word that a handler must take apart.

        Of an unknown word it is a sketch, and the part needs a rule.
        """
        if isinstance(word, str):
            return word
        self.part.object(Code.UNKNOWN_ARGUMENT)
        return word.sketch

    def texts(self, words: Iterable[Word]) -> list[str]:
        return [self.text(word) for word in words]

    def bounded_text(self, word: Word) -> str:
        """As `text`, for a handler whose reading holds whatever number or hash stands in a gap."""
        return self.text(word) if is_unbounded(word) else sketch_of(word)

    def kind(self, name: Word) -> str | None:
        """What is at a path now. None if there is nothing, or if the name or the current directory is unknown."""
        if isinstance(name, Unknown) or not (self.cwd or name.startswith("/")):
            return None
        return self.line.world.kind_of(name, self.cwd or "/")

    def real(self, name: Word) -> str:
        world = self.line.world
        return world.real(world.portable(sketch_of(name)), self.cwd or "/")

    def spawn(self, argv: Sequence[Word], exported: Mapping[str, Word] | None = None) -> None:
        """A command that the program starts."""
        if argv:
            self.line.start_command(self.part, [word_from(word) for word in argv], self._child(exported))

    def script(
        self, text: Word, arguments: Sequence[Word] | None = None, exported: Mapping[str, Word] | None = None
    ) -> None:
        """Text that the program hands to a new shell, whose `$0`, `$1` and so on are the `arguments`."""
        self.line.start_script(self.part, word_from(text), self._child(exported, arguments))

    def script_from_input(self) -> None:
        """The program has a shell read its standard input, or a process substitution."""
        part = self.part
        texts = [self.line.likely_input(part.feed)]
        if PIPE in part.argv:
            texts += [self.line.likely_output(source) for source in part.sources]
        feed, part.feed = part.feed, None
        for text in filter(None, texts):
            self.script(text)
        part.feed = feed

    def _child(self, exported: Mapping[str, Word] | None, arguments: Sequence[Word] | None = None) -> Process:
        if self.starts_remotely:
            return Process(None, remote=True)
        process = self.process
        pwd = process.pwd if self.cwd == process.cwd else self.cwd
        return Process(self.cwd, pwd, process.exported if exported is None else exported, arguments)


def _is_number(word: Word) -> bool:
    if isinstance(word, Unknown):
        return word.is_bounded and unknown_words.with_digits(word).replace(".", "", 1).isdecimal()
    return word.replace(".", "", 1).isdecimal()


def quoted(words: Iterable[Word]) -> str:
    """A sketch of `words` as shell text."""
    return " ".join("'" + text.replace("'", "'\\''") + "'" for text in sketches_of(words))
