"""Reading an argument list the way its program does: subcommands, options, clusters and operands."""

from __future__ import annotations

from sekisho.programs.table import Option, Spec, entries_of, identify, lookup
from sekisho.syntax.words import SPLIT, TOKEN, is_bounded, may_be_option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_UNKNOWN = Spec("", "")


class Command:
    """An argument list, read. `options` and `globals` (those before the subcommand) pair each option with its value.

    An option that the table does not list is in `unlisted`, and in `options` as a flag. `spec` is the entry of the
    last listed subcommand, and `root` that of the program.
    """

    ends_at = -1  # how many operands come before `--`, if there is one
    starts_at = 1  # where in `argv` the first subcommand is
    rest: Sequence[str] = ()  # what follows an option that ends the program's own arguments, as `python -m` does

    def __init__(self, argv: list[str]) -> None:
        self.open = False  # an unknown value stands where an option could
        self.strange = ""  # a subcommand that the table does not list; it is the first operand too
        self.path: tuple[str, ...] = ()  # the listed subcommands as they are written: `container`, `ls` for `docker ps`
        self.family, spec = identify(argv[0])
        if spec is None and self.family[:4] == "git-":
            spec, argv = lookup("git"), ["git", self.family[4:], *argv[1:]]
        self.root = self.spec = spec = spec or _UNKNOWN
        self.options: list[tuple[Option, str]] = []
        self.globals: list[tuple[Option, str]] = []
        self.operands: list[str] = []
        self.unlisted: list[str] = []
        self.doubtful: list[int] = []  # positions in `argv` of words that may be the value of an unlisted option
        self.late: list[tuple[Option, str]] = []  # options with values after an operand: to BSD tools, more operands
        self._argv = argv
        self._scopes = [spec]  # the entries whose options count here, innermost first
        if " " in spec.key:  # `docker-compose`
            self.root = lookup(spec.key.partition(" ")[0]) or spec
        if "any" in spec.traits:
            self.operands = argv[1:]
        elif len(argv) > 1:
            self._read()
        self.key = self.spec.key

    @property
    def is_known(self) -> bool:
        return self.spec is not _UNKNOWN

    @property
    def subcommands(self) -> list[str]:
        return self.key.split()[1:]

    @property
    def own_operands(self) -> list[str]:
        """The operands before `rest`."""
        return self.operands[: len(self.operands) - len(self.rest)]

    def has(self, *names: str) -> bool:
        """Whether one of these options is given, under any of its spellings."""
        for option, _ in self.options:
            for name in names:
                if name in option.names:
                    return True
        return False

    def values(self, name: str) -> list[str]:
        return [value for option, value in self.options if name in option.names]

    def imply(self, name: str) -> None:
        """Note an option that the arguments amount to, such as `--force` for `git push origin +main`."""
        self.options.append((self._find(name) or Option.unlisted(name), ""))

    def _read(self) -> None:
        argv, operands = self._argv, self.operands
        index, after_unlisted = 1, False
        if "bundled" in self.spec.traits and argv[1][:1].isalpha():
            index = self._cluster("-" + argv[1], 2, apart=True)
        end = len(argv)
        while index < end:
            word = argv[index]
            index += 1
            if not word or word[0] != "-" or word == "-":
                if not word.isascii() and may_be_option(word):
                    self.open = True
                if after_unlisted:
                    self.doubtful.append(index - 1)
                spec = self.spec
                if operands or not spec.chooses or not self._descend(word, index, after_unlisted):
                    operands.append(word)
                    if spec.stops and len(operands) >= spec.stops:
                        operands += argv[index:]
                        break
                after_unlisted = False
            elif word != "--":
                option = self._find(word)
                if option and not option.values and "rest" not in option.effects:
                    self.options.append((option, ""))
                    after_unlisted = False
                else:
                    count = len(self.unlisted)
                    index = self._option(word, option, index)
                    after_unlisted = len(self.unlisted) > count and "=" not in word
            elif operands or not self.spec.chooses:
                self.ends_at = len(operands)
                operands += argv[index:]
                break
            else:
                self.unlisted.append(word)  # some programs still take a subcommand after it
        if operands and "kinds" in self.spec.traits:
            kind, *name = operands[0].split("/", 1)
            if known := lookup(f"{self.root.key} KIND {kind.lower()}"):
                operands[:1] = [known.key.rpartition(" ")[2], *name]

    def _descend(self, word: str, index: int, doubtful: bool) -> bool:
        """Take `word` for a subcommand. False if it is an operand."""
        spec = self._subcommand(word)
        if spec is None:
            if word[:1] == "+":  # a toolchain
                self.unlisted.append(word)
                return True
            if doubtful and any(self._subcommand(later) for later in self._argv[index : index + 8]):
                self.options[-1] = (self.options[-1][0], word)
                return True
            self.strange = word
            if self.spec is not self.root or "inherit" in self.spec.traits:
                return False
        if self.spec is self.root:
            self.starts_at = index - 1
        self.globals += self.options
        self.options = []
        if self._scopes and "inherit" not in self._scopes[0].traits:
            del self._scopes[0]  # the others have been kept for that trait already
        if spec:
            self.spec = spec
            self.path += (word,)
            self._scopes.insert(0, spec)
        return spec is not None

    def _subcommand(self, word: str) -> Spec | None:
        if " " in word or not word:
            return None
        key = f"{self.spec.key} {word}"
        spec = lookup(key)
        if spec is None and "prefixes" in self.root.traits:
            keys = (other for other in entries_of(self.root.key) if other.startswith(key))
            found = {lookup(other) for other in keys if " " not in other[len(key) :]}
            return found.pop() if len(found) == 1 else None
        return spec

    def _option(self, word: str, option: Option | None, index: int) -> int:
        """Read one word of options, which may be `option` whole; return the position after any values it takes."""
        whole_words = "long" in self.root.traits
        if word[1] == "-" or whole_words:
            name, equals, value = word.partition("=")
            option = self._find(name)
            if option is None and whole_words:
                option = self._find(name[1:] if name[1] == "-" else "-" + name)
            if option is None or (equals and not option.values):
                self._unlist(word)
                option = option or self._abbreviated(name) or Option.unlisted(name)
            return self._take(option, value if equals else None, index)
        if option:
            return self._take(option, None, index)
        if (word[1:].isdigit() or word[1:] == TOKEN) and (option := self._find("-NUM")):
            return self._take(option, word[1:], index)
        return self._cluster(word, index, "apart" in self.spec.traits)

    def _cluster(self, word: str, index: int, apart: bool) -> int:
        """Short options in one word. With `apart`, their values are the words that follow, never the rest of this."""
        for position in range(1, len(word)):
            name = "-" + word[position]
            option = self._find(name)
            if option is None:
                self._unlist(word)
                option = Option.unlisted(name)
            if not option.values:
                self.options.append((option, ""))
                continue
            rest = word[position + 1 :]
            if rest and not apart:
                return self._take(option, rest, index)
            index = self._take(option, None, index)
            if self.spec.risky and may_be_option(self.options[-1][1]):
                self.open = True  # `git log` knows no clusters, and takes the value for an option
        return index

    def _find(self, name: str) -> Option | None:
        for scope in self._scopes:
            if name in scope.options:
                found = scope.options[name]
                return found if type(found) is Option else scope.option(name)
        return None

    def _abbreviated(self, start: str) -> Option | None:
        """The one listed option that `start` begins. It may be an unlisted option too, so it is never read-only."""
        names = [name for scope in self._scopes for name in scope.options if name.startswith(start) and len(start) > 2]
        found = {option.name: option for name in names if (option := self._find(name))}
        return found.popitem()[1] if len(found) == 1 else None

    def _unlist(self, word: str) -> None:
        if not self.unlisted or self.unlisted[-1] is not word:
            self.unlisted.append(word)
            self.open = self.open or SPLIT in word or not is_bounded(word.partition("=")[0])

    def _take(self, option: Option, attached: str | None, index: int) -> int:
        value = attached or ""
        if SPLIT in value:
            self.open = True
        wanted = option.values - (attached is not None)
        while wanted > 0:
            wanted -= 1
            if index >= len(self._argv):
                self.unlisted.append(option.name)
                break
            value = self._argv[index]
            index += 1
            if SPLIT in value:
                self.open = True
            if value[:1] == "-" and self.spec.risky and self._is_unsafe(value):
                self.unlisted.append(value)
        if self.operands and option.values:
            self.late.append((option, "" if attached else value))
        self.options.append((option, value))
        if "rest" in option.effects:
            self.rest = self._argv[index:]
            self.operands += self.rest
            return len(self._argv)
        return index

    def _is_unsafe(self, value: str) -> bool:
        """Whether `value` would write or run something in a version of the program whose option takes no value."""
        name = value.partition("=")[0] if value[:2] == "--" else value[:2]
        option = self._find(name) or self._abbreviated(name)
        return value == "--" or bool(option and option.unsafe)
