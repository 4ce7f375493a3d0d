"""The program table, read one entry at a time when it is first needed.

An entry is `"traits | options | operands"`, keyed by the program and its subcommands:

    "head": "reads | -n,--lines= -c,--bytes= -[qvz] -NUM | read*"

In a key, `a,b` gives two commands the same entry and `a/b` makes `b` another name for `a`. The entry `"=key"` is
another name for that key, in which `&` is the program. docs/programs.md explains every trait, effect and role.
"""

from __future__ import annotations

import re

from sekisho.effects.model import EDIT, OTHER, READ_ONLY
from sekisho.programs.tables import PROGRAMS

SYSTEM_FOLDERS = ("/bin", "/usr/bin", "/sbin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin")

_modules = {program: module for module, programs in PROGRAMS.items() for program in programs.split()}
_entries: dict[str, dict[str, str]] = {}  # for each program that was looked up: its entries by whole key
_specs: dict[str, Spec] = {}
_programs: dict[str, tuple[str, Spec | None]] = {}


class Option:
    """`values` is how many words it takes: 0, 1, 2, or -1 for one that must be attached."""

    __slots__ = ("name", "names", "values", "role", "effects", "unsafe")

    def __init__(self, notation: str) -> None:
        self.unsafe = notation[-1] == "!"
        notation, *self.effects = notation.rstrip("!").split(":")
        names, sign, role = notation.partition("?" if "?" in notation else "=")
        self.values = -1 if sign == "?" else len(sign) + (role[:1] == "=")
        self.role = role.lstrip("=")
        self.names = names.split(",")
        self.name = self.names[0]

    @classmethod
    def unlisted(cls, name: str) -> Option:
        option = object.__new__(cls)
        option.name, option.names, option.values, option.role = name, [name], 0, "arg"
        option.effects, option.unsafe = [], False
        return option


class Spec:
    """One entry. It is `risky` if an option writes or runs something, and `starts` the command in its operands."""

    def __init__(self, key: str, entry: str) -> None:
        traits, options, roles = (*entry.split("|"), "", "")[:3]
        self.key = key
        self.traits = frozenset(traits.split())
        harmless = READ_ONLY if "wraps" in self.traits else OTHER
        self.nature = READ_ONLY if "reads" in self.traits else EDIT if "edits" in self.traits else harmless
        self.exact, self.plain = "exact" in self.traits, "plain" in self.traits
        self.handler = traits.partition("@")[2].partition(" ")[0].strip()
        self.roles = roles.split() or ["text*" if "reads" in self.traits else "arg*"]
        self.risky = "!" in options.replace("=read!", "") or "risky" in self.traits
        self.starts = self.roles[-1] in ("command", "script")
        self.chooses = "sub" in self.traits  # its first operand is a subcommand
        # How many operands it takes before all further words are operands too; 0 if it never stops reading options.
        self.stops = 1 if "stop" in self.traits else len(self.roles) * self.starts
        self.options: dict[str, Option | str] = {}  # the notation of each, until it is first used
        for word in options.split():
            if word[1] == "[":
                letters, _, rest = word[2:].partition("]")
                for letter in letters:
                    self.options["-" + letter] = "-" + letter + rest
            else:
                for name in word.partition("=")[0].partition(":")[0].partition("?")[0].rstrip("!").split(","):
                    self.options[name] = word

    def option(self, name: str) -> Option | None:
        found = self.options.get(name)
        if isinstance(found, str):
            found = self.options[name] = Option(found)
        return found


def lookup(key: str) -> Spec | None:
    spec = _specs.get(key)
    if spec is None:
        program = key.partition(" ")[0]
        entry = entries_of(program).get(key)
        if entry is not None:
            spec = lookup(entry[1:].replace("&", program)) if entry[:1] == "=" else Spec(key, entry)
            assert spec, f"{key} is another name for nothing"
            _specs[key] = spec
    return spec


def identify(program: str) -> tuple[str, Spec | None]:
    """The family of a program, and its entry."""
    found = _programs.get(program)
    if found is None:
        name = family(program)
        found = name, lookup(name) if name in _modules else None
        if program in _modules:
            _programs[program] = found
    return found


def entries_of(program: str) -> dict[str, str]:
    """The entries of a program and all its subcommands."""
    if program in _modules and program not in _entries:
        rows = __import__(f"sekisho.programs.tables.{_modules[program]}", fromlist=["TABLE"]).TABLE.items()
        _entries[program] = dict(pair for key, entry in rows if program in key for pair in spread(program, key, entry))
    return _entries.get(program, {})


def spread(program: str, key: str, entry: str) -> list[tuple[str, str]]:
    """The keys of `program` that `key` stands for, each with its entry."""
    programs, *names = key.split()
    found = [pair for pair in _named(programs, entry) if pair[0] == program]
    for words in names:
        found = [(f"{parent} {name}", text) for parent, _ in found for name, text in _named(words, entry, parent + " ")]
    return found


def _named(names: str, entry: str, parent: str = "") -> list[tuple[str, str]]:
    if "/" not in names:
        return [(name, entry) for name in names.split(",")]
    groups = [group.split("/") for group in names.split(",")]
    return [(name, entry if name == group[0] else f"={parent}{group[0]}") for group in groups for name in group]


def every_key() -> list[str]:
    return [key for program in _modules for key in entries_of(program)]


def family(program: str) -> str:
    """The name that deny rules know a program by: without its folder, letter case, `.exe` or version."""
    if program.isalpha():
        return program.lower()
    name = program.rpartition("/")[2].rpartition("\\")[2].lower()
    if name.endswith((".exe", ".cmd")):
        name = name[:-4]
    if "@" in name[1:]:
        name = name.partition("@")[0]
    if name[-1:].isdigit() and (match := re.fullmatch(r"(python|pypy|pip|ruby|perl|php|lua|node)[0-9.]+", name)):
        return match[1]
    return name
