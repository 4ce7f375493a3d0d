"""Finding the entry of a program. Only the family that holds it is imported, and `index.py` says which that is."""

from __future__ import annotations

from sekisho.effects.files import READ
from sekisho.programs.index import by_name, listed_names, listing_of, programs_of
from sekisho.programs.model import COMMAND, SHELL_WORDS, Option, Program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sekisho.programs.index import Listing
    from sekisho.programs.model import Entry

SYSTEM_FOLDERS = ("/bin", "/usr/bin", "/sbin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin")


class Spec:
    """An entry under one of its names, with its options and subcommands made ready to look up.

    `key` is the program and its subcommands in their first spelling, such as `docker compose up`.
    """

    __slots__ = """key entry root is_risky starts_command operands_before_rest _declared _options _subcommands
        _children""".split()

    def __init__(self, key: str, entry: Entry, root: Spec | None = None) -> None:
        self.key = key
        self.entry = entry
        self.root = root or self
        self.is_risky = entry.has_unsafe_arguments or any(map(_writes_or_runs, entry.options))
        self.starts_command = entry.operands[-1] in (COMMAND, SHELL_WORDS)
        # After this many operands all further words are operands too. With 0, options may come anywhere.
        self.operands_before_rest = 0
        if entry.options_come_first:
            self.operands_before_rest = 1
        elif self.starts_command:
            self.operands_before_rest = len(entry.operands)
        self._declared = {
            name: (option, spellings)
            for option in entry.options
            for spellings in option.spellings.split()
            for name in spellings.split(",")
        }
        self._options: dict[str, Option] = {}
        self._subcommands = by_name(entry.subcommands)
        self._children: dict[str, Spec] = {}

    @property
    def option_names(self) -> list[str]:
        return list(self._declared)

    @property
    def subcommand_names(self) -> list[str]:
        return list(self._subcommands)

    def option(self, name: str) -> Option | None:
        found = self._options.get(name)
        if found is None and name in self._declared:
            declared, spellings = self._declared[name]
            found = self._options[name] = declared.only(spellings)
        return found

    def subcommand(self, name: str) -> Spec | None:
        found = self._children.get(name)
        if found is not None or name not in self._subcommands:
            return found
        first_name, entry = self._subcommands[name]
        if entry.same_as:
            found = self.root.descendant(entry.same_as.split())
        elif name != first_name:
            found = self.subcommand(first_name)
        else:
            found = Spec(f"{self.key} {name}", entry, self.root)
        assert found, f"{self.key} {name} is another name for nothing"
        self._children[name] = found
        return found

    def descendant(self, path: Sequence[str]) -> Spec | None:
        if not path:
            return self
        child = self.subcommand(path[0])
        return child.descendant(path[1:]) if child else None

    def and_below(self) -> Iterator[Spec]:
        """This entry and that of each subcommand at any depth, once each."""
        yield self
        for name in self._subcommands:
            child = self.subcommand(name)
            if child and child.key == f"{self.key} {name}":
                yield from child.and_below()


def _writes_or_runs(option: Option) -> bool:
    return option.unsafe and option.role is not READ


UNKNOWN_PROGRAM = Spec("", Program(""))


class Catalogue:
    """The built-in programs, and any of the user's `own`. One of those never replaces a built-in one."""

    def __init__(self, own: Sequence[Program] = ()) -> None:
        self._own = by_name(own)
        self._specs: dict[str, Spec] = {}

    def program(self, name: str) -> Spec | None:
        """The entry with exactly this name."""
        found = self._specs.get(name)
        if found is not None:
            return found
        if listing := listing_of(name):
            found = self._built_in(name, listing.family) if self is BUILT_IN else BUILT_IN.program(name)
        elif name in self._own:
            found = self._resolved(name, *self._own[name])
        if found is not None:
            self._specs[name] = found
        return found

    def lookup(self, key: str) -> Spec | None:
        """The entry of a program or of a subcommand, such as `git stash list`."""
        name, *path = key.split(" ")
        program = self.program(name)
        return program.descendant(path) if program else None

    def identify(self, word: str) -> tuple[str, Spec | None]:
        """The name that rules know a program by, without its folder, letter case, `.exe` or version, and its entry."""
        if word in self._specs:
            return word, self._specs[word]
        name = _plain_name(word)
        spec = self.program(name)
        if spec is None and name[-1:].isdigit():
            stem = name.rstrip("0123456789.")
            versioned = self.program(stem)
            if versioned and versioned.entry.has_versions:
                return stem, versioned
        return name, spec

    def key_of(self, word: str) -> str:
        """The first name of the program that `word` starts: `docker` for `docker-compose`, and `apt` for `apt-get`."""
        if listing := listing_for(word):
            return listing.key
        name, spec = self.identify(word)
        return spec.root.key if spec else name

    def names(self) -> list[str]:
        return [*listed_names(), *self._own]

    def every_spec(self, start: str = "") -> Iterator[Spec]:
        """The entry of each program whose name begins with `start`, and of all their subcommands."""
        for name in self.names():
            if name.startswith(start) and (program := self.program(name)):
                yield from program.and_below()

    def _built_in(self, name: str, family: str) -> Spec | None:
        entries = [entry for entry in programs_of(family) if name in entry.names]
        return self._resolved(name, *by_name(entries)[name])

    def _resolved(self, name: str, first_name: str, entry: Entry) -> Spec | None:
        if entry.same_as:
            return self.lookup(entry.same_as)
        return Spec(name, entry) if name == first_name else self.program(first_name)


def _plain_name(word: str) -> str:
    name = word.rpartition("/")[2].rpartition("\\")[2].lower()
    if name.endswith((".exe", ".cmd")):
        name = name[:-4]
    return name.partition("@")[0] if "@" in name[1:] else name


def listing_for(word: str) -> Listing | None:
    """What the index says of the built-in program that `word` names. A name with a version is not found."""
    return listing_of(_plain_name(word))


BUILT_IN = Catalogue()


def family(word: str) -> str:
    """The name that rules know a program by."""
    return BUILT_IN.identify(word)[0]
