"""Reading an argument list the way its program does: subcommands, options, clusters and operands.

This is the only option parser. It never fails: what it cannot place is noted in `unlisted`, `unlisted_subcommand` or
`may_hide_option`, and a command with any of those is never read-only.
"""

from __future__ import annotations

from sekisho.programs.catalogue import BUILT_IN, UNKNOWN_PROGRAM
from sekisho.programs.model import ANY_NUMBER_OPTION, DRY_RUN, ENDS_OPTIONS, spellings_in, unlisted_option
from sekisho.syntax.sketch import TOKEN
from sekisho.syntax.words import Unknown, is_unbounded, may_be_option, may_split, sketch_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.programs.catalogue import Catalogue, Spec
    from sekisho.programs.model import Effect, Option
    from sekisho.syntax.words import Word

_LOOKAHEAD = 8  # How far after an unlisted option a subcommand is looked for.
_SWITCHED_OFF = ("none", "false", "f", "0", "no")


class Command:
    """An argument list, read. `spec` is the entry of the last listed subcommand, and `root` that of the program.

    `options`, and `globals` for those before the subcommand, pair each option with its value. An option that the entry
    does not list is in `unlisted`, and in `options` as a flag.
    """

    __slots__ = """argv family root spec key path options globals operands rest unlisted unlisted_subcommand
        may_hide_option maybe_values late ends_at starts_at _scopes""".split()

    def __init__(self, argv: Sequence[Word], catalogue: Catalogue = BUILT_IN) -> None:
        self.family, spec = catalogue.identify(sketch_of(argv[0]))
        if spec is None and "-" in self.family:
            spec, argv = _as_subcommand(self.family, argv, catalogue)
        self.argv = argv
        self.spec = spec = spec or UNKNOWN_PROGRAM
        self.root = spec.root
        self.path: tuple[str, ...] = ()  # The listed subcommands as written: `container`, `ls` for `docker ps`.
        self.options: list[tuple[Option, Word]] = []
        self.globals: list[tuple[Option, Word]] = []
        self.operands: list[Word] = []
        self.rest: Sequence[Word] = ()  # What follows an option that ends the program's own arguments.
        self.unlisted: list[Word] = []
        self.unlisted_subcommand: Word = ""  # It is the first operand too.
        self.may_hide_option = False  # An unknown word stands where an option could.
        self.maybe_values: list[int] = []  # The positions of words that may be the value of an unlisted option.
        self.late: list[tuple[Option, Word]] = []  # Options with a value after an operand: to BSD, more operands.
        self.ends_at = -1  # How many operands come before `--`, if there is one.
        self.starts_at = 1  # The position of the first subcommand.
        self._scopes = [spec]  # The entries whose options count here, innermost first.
        if spec.entry.has_no_options:
            self.operands += argv[1:]
        elif len(argv) > 1:
            self._read()
        self.key = self.spec.key

    @property
    def is_known(self) -> bool:
        return self.spec is not UNKNOWN_PROGRAM

    @property
    def subcommands(self) -> list[str]:
        return self.key.split()[1:]

    @property
    def own_operands(self) -> list[Word]:
        """The operands before `rest`."""
        return self.operands[: len(self.operands) - len(self.rest)]

    @property
    def option_names(self) -> set[str]:
        """The first spelling of each option after the subcommand."""
        return {option.name for option, _ in self.options}

    @property
    def is_dry_run(self) -> bool:
        return are_switched_on([value for option, value in self.options if DRY_RUN in option.effects])

    def has(self, *names: str) -> bool:
        """Whether one of these options is given, under any of its spellings."""
        for option, _ in self.options:
            for name in names:
                if name in option.names:
                    return True
        return False

    def has_effect(self, effect: Effect) -> bool:
        for option, _ in self.options:  # noqa: SIM110 (a generator would take three times as long)
            if effect in option.effects:
                return True
        return False

    def values(self, name: str) -> list[Word]:
        return [value for option, value in self.options if name in option.names]

    def all_values(self, *names: str) -> list[str]:
        """A sketch of each value of these options, before the subcommand or after it. A flag has the value ""."""
        given = self.globals + self.options
        return [sketch_of(value) for option, value in given if any(name in option.names for name in names)]

    def last_value(self, name: str) -> Word:
        """The value that counts when an option is given several times, or "" if it is not given."""
        values = self.values(name)
        return values[-1] if values else ""

    def imply(self, name: str) -> None:
        """Note an option that the arguments amount to, such as `--force` for `git push origin +main`."""
        self.options.append((self._find(name) or unlisted_option(name), ""))

    def _read(self) -> None:
        argv = self.argv
        index, after_unlisted = 1, False
        if self.spec.entry.has_dashless_cluster and sketch_of(argv[1])[:1].isalpha():
            index = self._cluster("-" + sketch_of(argv[1]), 2, values_follow=True)
        while index < len(argv):
            word = argv[index]
            text = word if isinstance(word, str) else word.sketch
            if text[:1] != "-" or text == "-":
                index = self._operand(word, index + 1, after_unlisted)
                after_unlisted = False
            elif text == "--":
                index = self._end_of_options(index + 1)
            else:
                count = len(self.unlisted)
                index = self._option(text, index + 1)
                after_unlisted = len(self.unlisted) > count and "=" not in text
        if self.operands and self.spec.entry.resource_kinds:
            self._spell_out_kind()

    def _operand(self, word: Word, index: int, after_unlisted: bool) -> int:
        """Read a word that is no option. Here and below, `index` is the next position, and so is the result."""
        if isinstance(word, Unknown) and word.may_be_option:
            self.may_hide_option = True
        if after_unlisted:
            self.maybe_values.append(index - 1)
        spec = self.spec
        if spec.entry.takes_subcommand and not self.operands and self._descend(word, index, after_unlisted):
            return index
        self.operands.append(word)
        if 0 < spec.operands_before_rest <= len(self.operands):
            self.operands += self.argv[index:]
            return len(self.argv)
        return index

    def _end_of_options(self, index: int) -> int:
        if self.spec.entry.takes_subcommand and not self.operands:
            self.unlisted.append("--")  # Some programs still take a subcommand after it.
            return index
        self.ends_at = len(self.operands)
        self.operands += self.argv[index:]
        return len(self.argv)

    def _spell_out_kind(self) -> None:
        """`ns/web` is `namespace web`."""
        kind, *name = sketch_of(self.operands[0]).split("/", 1)
        if first := spellings_in(self.spec.entry.resource_kinds).get(kind.lower()):
            self.operands[:1] = [first, *map(word_from, name)]

    def _descend(self, word: Word, index: int, after_unlisted: bool) -> bool:
        """Take `word` for a subcommand, or for something before one. False if it is an operand."""
        spec = self._subcommand(word)
        if spec and isinstance(word, str):
            self._leave_scope(index)
            self.spec = spec
            self.path += (word,)
            self._scopes.insert(0, spec)
            return True
        if sketch_of(word).startswith("+"):  # A toolchain, as in `cargo +nightly`.
            self.unlisted.append(word)
            return True
        if after_unlisted and any(map(self._subcommand, self.argv[index : index + _LOOKAHEAD])):
            self.options[-1] = (self.options[-1][0], word)
            return True
        self.unlisted_subcommand = word
        if self.spec is self.root and not self.spec.entry.options_carry_over:
            self._leave_scope(index)
        return False

    def _leave_scope(self, index: int) -> None:
        """The options so far were those before a subcommand."""
        if self.spec is self.root:
            self.starts_at = index - 1
        if self.options:
            self.globals += self.options
            self.options = []
        if self._scopes and not self._scopes[0].entry.options_carry_over:
            del self._scopes[0]

    def _subcommand(self, word: Word) -> Spec | None:
        if isinstance(word, Unknown) or not word:
            return None
        spec = self.spec.subcommand(word)
        if spec or not self.root.entry.takes_prefixes:
            return spec
        found = {self.spec.subcommand(name) for name in self.spec.subcommand_names if name.startswith(word)}
        return found.pop() if len(found) == 1 else None

    def _option(self, text: str, index: int) -> int:
        """Read one word of options. `text` is its sketch, and whatever is cut from it becomes a word again."""
        option = self._find(text)
        if option and not option.takes_value:
            self.options.append((option, ""))
            return index
        if option:
            return self._take(option, None, index)
        if text[1] == "-" or self.root.entry.has_word_options:
            return self._long_option(text, index)
        if (text[1:].isdigit() or text[1:] == TOKEN) and (option := self._find(ANY_NUMBER_OPTION)):
            return self._take(option, word_from(text[1:]), index)
        return self._cluster(text, index, self.spec.entry.cluster_values_follow)

    def _long_option(self, text: str, index: int) -> int:
        name, equals, value = text.partition("=")
        option = self._find(name)
        if option is None and self.root.entry.has_word_options:
            option = self._find(name[1:] if name.startswith("--") else "-" + name)
        if option is None or (equals and not option.takes_value):
            self._note_unlisted(text)
            option = option or self._abbreviated(name) or unlisted_option(name)
        return self._take(option, word_from(value) if equals else None, index)

    def _cluster(self, text: str, index: int, values_follow: bool) -> int:
        """Short options in one word. With `values_follow` their values are later words, never the rest of this one."""
        is_noted = False
        for position in range(1, len(text)):
            name = "-" + text[position]
            option = self._find(name)
            if option is None and not is_noted:
                self._note_unlisted(text)
                is_noted = True
            if option is None or not option.takes_value:
                self.options.append((option or unlisted_option(name), ""))
                continue
            if position + 1 < len(text) and not values_follow:
                return self._take(option, word_from(text[position + 1 :]), index)
            index = self._take(option, None, index)
            if self.spec.is_risky and may_be_option(self.options[-1][1]):
                self.may_hide_option = True  # `git log` knows no clusters, and takes the value for an option.
        return index

    def _find(self, name: str) -> Option | None:
        for scope in self._scopes:
            if option := scope.option(name):
                return option
        return None

    def _abbreviated(self, start: str) -> Option | None:
        """The one listed option that `start` begins. It may be an unlisted option too, so it is never read-only."""
        if len(start) <= 2:
            return None
        names = [name for scope in self._scopes for name in scope.option_names if name.startswith(start)]
        found = {option.name: option for option in map(self._find, names) if option}
        return found.popitem()[1] if len(found) == 1 else None

    def _note_unlisted(self, text: str) -> None:
        word = word_from(text)
        self.unlisted.append(word)
        if may_split(word) or is_unbounded(word_from(text.partition("=")[0])):
            self.may_hide_option = True

    def _take(self, option: Option, attached: Word | None, index: int) -> int:
        """Note an option with its value, which is `attached` or follows."""
        value = attached or ""
        if may_split(value):
            self.may_hide_option = True
        for _ in range(option.words if attached is None else option.words - 1):
            if index >= len(self.argv):
                self.unlisted.append(option.name)
                break
            value = self._separate_value(self.argv[index])
            index += 1
        if self.operands and option.takes_value:
            self.late.append((option, "" if attached else value))
        self.options.append((option, value))
        if ENDS_OPTIONS in option.effects:
            self.rest = self.argv[index:]
            self.operands += self.rest
            return len(self.argv)
        return index

    def _separate_value(self, value: Word) -> Word:
        """In a version of the program whose option takes no value, this word would be an option itself."""
        if may_split(value):
            self.may_hide_option = True
        text = sketch_of(value)
        if text.startswith("-") and self.spec.is_risky:
            name = text.partition("=")[0] if text.startswith("--") else text[:2]
            option = self._find(name) or self._abbreviated(name)
            if text == "--" or (option and option.unsafe):
                self.unlisted.append(value)
        return value


def are_switched_on(values: Sequence[Word]) -> bool:
    """Whether a switch is given, and none of its values may take it back, as that of `-check=false` does."""
    return bool(values) and all(isinstance(value, str) and value.lower() not in _SWITCHED_OFF for value in values)


def _as_subcommand(name: str, argv: Sequence[Word], catalogue: Catalogue) -> tuple[Spec | None, Sequence[Word]]:
    """`git-push` is `git push`."""
    program, _, subcommand = name.partition("-")
    if program != "git":
        return None, argv
    return catalogue.program(program), [program, word_from(subcommand), *argv[1:]]
