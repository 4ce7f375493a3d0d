"""The user's own programs, which `"sekisho": {"programs": ...}` describes with the fields of the catalogue.

What must hold: an entry can make a command need no rule, so none comes from a project and none replaces a built-in
entry. An entry with any mistake is skipped whole, which leaves its program an unknown one.
"""

from __future__ import annotations

import re

from sekisho.effects.files import LIST, READ, REMOVE, WRITE
from sekisho.effects.parts import OTHER, Kind
from sekisho.masking.programs import also_mask
from sekisho.programs.arguments import Command
from sekisho.programs.catalogue import Catalogue
from sekisho.programs.model import (
    COMMAND,
    HOST,
    MAYBE_FILE,
    SHELL_TEXT,
    SHELL_WORDS,
    TEXT,
    Flag,
    Help,
    Program,
    Subcommand,
    Use,
    Value,
    unexplained,
)
from sekisho.programs.secrets import Masking

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator, Sequence
    from typing import Any

    from sekisho.policy.rules import Source
    from sekisho.programs.model import Option, Role

    Keys = tuple[str, ...]

KEYS = ("sekisho", "programs")
_MAX_SUBCOMMAND_DEPTH = 4
_ROLES: dict[str, Role] = {"read": READ, "write": WRITE, "remove": REMOVE, "list": LIST, **{use: use for use in Use}}
_STARTS_COMMAND = (COMMAND, SHELL_WORDS)
_NEED_A_RULE = (HOST, SHELL_TEXT, MAYBE_FILE)
_SWITCHES = """is_wrapper runs_remotely recurses follows_links defaults_to_here options_carry_over options_come_first
    has_word_options""".split()
_FIELDS = ("kind", "options", "operands", "subcommands", *_SWITCHES)
_OPTION_FIELDS = ("role", "unsafe", "secret")
_PROGRAM_NAME = (r"[a-z0-9][a-z0-9._+-]*", "a program's name in lower case, without a folder")
_SUBCOMMAND_NAME = (r"[A-Za-z0-9][\w.:-]*", "a subcommand's name")
_OPTION_NAME = (r"--?[A-Za-z0-9][\w.-]*", "an option's name, with its dashes")


class BadEntry(ValueError):
    """A mistake in the settings at `keys`."""

    def __init__(self, keys: Keys, message: str) -> None:
        super().__init__(f"`{'.'.join(keys)}` {message}")
        self.keys = keys
        self.message = message


class OwnPrograms:
    """The entries of several sources, which are added from the highest down."""

    def __init__(self) -> None:
        self.programs: list[Program] = []
        self._taken: set[str] = set()

    def add(self, source: Source) -> list[BadEntry]:
        """Take in the entries of one source, and return the mistakes of those that are skipped."""
        entries = source.get(*KEYS)
        if not isinstance(entries, dict):
            return [BadEntry(KEYS, "must be an object")]
        repeated = source.document.duplicates if source.document else []
        higher, mistakes = set(self._taken), []
        for names, fields in entries.items():
            try:
                self._add_program((*KEYS, names), fields, repeated, higher)
            except BadEntry as mistake:
                mistakes.append(mistake)
        return mistakes

    @property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.programs)

    def _add_program(self, keys: Keys, fields: object, repeated: Iterable[Sequence[object]], higher: set[str]) -> None:
        names = _names(keys, _PROGRAM_NAME)
        for name in names:
            if Command([name]).is_known:
                raise BadEntry(keys, f"cannot replace the built-in entry of {name}")
            if name in self._taken and name not in higher:
                raise BadEntry(keys, f"describes {name} a second time")
        self._taken.update(names)  # Even a bad entry keeps a lower scope from describing the program.
        for place in repeated:
            if tuple(place[: len(keys)]) == keys:
                raise BadEntry(tuple(map(str, place)), "is written twice")
        arguments = _entry_arguments(keys, fields, depth=0)
        secret_options = " ".join(_secret_options(fields))
        masking = [Masking(options=secret_options)] if secret_options else []
        program = Program(",".join(names), help=Help.NEVER, masking=masking, **arguments)
        also_mask(program)
        if higher.isdisjoint(names):
            self.programs.append(program)


def _entry_arguments(keys: Keys, value: object, depth: int) -> dict[str, Any]:
    """What `Program` or `Subcommand` takes besides the names."""
    if depth > _MAX_SUBCOMMAND_DEPTH:
        raise BadEntry(keys, f"has more than {_MAX_SUBCOMMAND_DEPTH} levels of subcommands")
    fields = _object(keys, value, _FIELDS)
    kind = Kind(_choice((*keys, "kind"), fields.get("kind", OTHER), list(Kind)))
    switches = {name: _switch(keys, fields, name) for name in _SWITCHES}
    operands = _operands((*keys, "operands"), fields.get("operands", []))
    starts_command = operands[-1] in _STARTS_COMMAND
    if switches["is_wrapper"]:
        _check_wrapper(keys, fields, operands)
    elif kind is not OTHER and any(role in (*_NEED_A_RULE, *_STARTS_COMMAND) for role in operands):
        raise BadEntry((*keys, "operands"), f"has a role that a program of the kind {kind} cannot have")
    if switches["recurses"] and not switches["follows_links"]:
        switches["follows_links"] = "follows_links" not in fields  # Unless told otherwise, assume the wider reach.
    options = _named(keys, fields, "options", _OPTION_NAME)
    subcommands = _named(keys, fields, "subcommands", _SUBCOMMAND_NAME)
    return {
        **switches,
        "kind": kind,
        "operands": operands,
        "is_file_utility": kind is not OTHER,
        "runs_any_code": starts_command and not switches["is_wrapper"],
        "options": [_option(place, names, inner) for place, names, inner in options],
        "subcommands": [
            Subcommand(names, **_entry_arguments(place, inner, depth + 1)) for place, names, inner in subcommands
        ],
    }


def _check_wrapper(keys: Keys, fields: dict[str, Any], operands: list[Role]) -> None:
    """A wrapper passes whenever its command does, so it may do nothing else."""
    if operands[-1] is not COMMAND or any(role in _NEED_A_RULE for role in operands):
        raise BadEntry(keys, 'is a wrapper, so its operands must end in "command" and name no host or shell text')
    if "kind" in fields or fields.get("runs_remotely"):
        raise BadEntry(keys, "is a wrapper, so it can have neither `kind` nor `runs_remotely`")


def _operands(keys: Keys, value: object) -> list[Role]:
    if not isinstance(value, list):
        raise BadEntry(keys, "must be a list")
    roles = [_ROLES[_choice(keys, name, _ROLES)] for name in value]
    if any(role in _STARTS_COMMAND for role in roles[:-1]):
        raise BadEntry(keys, "can have a command only as its last role")
    return roles or [unexplained]


def _option(keys: Keys, names: str, value: object) -> Option:
    fields = _object(keys, value, _OPTION_FIELDS)
    is_unsafe, is_secret = _switch(keys, fields, "unsafe"), _switch(keys, fields, "secret")
    if "role" not in fields and not is_secret:
        return Flag(names, unsafe=is_unsafe)
    choices = [name for name, role in _ROLES.items() if role not in _STARTS_COMMAND]
    role = _ROLES[_choice((*keys, "role"), fields.get("role", TEXT), choices)]
    return Value(names, role, unsafe=is_unsafe or role in (WRITE, REMOVE, *_NEED_A_RULE))


def _secret_options(fields: Any) -> Iterator[str]:
    """Each spelling of the options that hold a secret, in an entry that has been checked and in its subcommands."""
    for names, option in fields.get("options", {}).items():
        if option.get("secret"):
            yield from (name.strip() for name in names.split(","))
    for subcommand in fields.get("subcommands", {}).values():
        yield from _secret_options(subcommand)


def _named(keys: Keys, fields: dict[str, Any], field: str, form: tuple[str, str]) -> Iterator[tuple[Keys, str, object]]:
    """The place, the spellings and the value of each option or subcommand."""
    seen: set[str] = set()
    for key, value in _object((*keys, field), fields.get(field, {})).items():
        place = (*keys, field, key)
        names = _names(place, form)
        if not seen.isdisjoint(names):
            raise BadEntry(place, "repeats a name")
        seen.update(names)
        yield place, ",".join(names), value


def _names(keys: Keys, form: tuple[str, str]) -> list[str]:
    pattern, description = form
    names = [name.strip() for name in keys[-1].split(",")]
    if not all(re.fullmatch(pattern, name, re.ASCII) for name in names):
        raise BadEntry(keys, f"must be {description}, or several spellings joined by commas")
    return names


def _object(keys: Keys, value: object, known: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadEntry(keys, "must be an object")
    for name in value:
        if known and name not in known:
            raise BadEntry((*keys, name), f"is not a field; the fields are {', '.join(known)}")
    return value


def _choice(keys: Keys, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise BadEntry(keys, f"takes only {', '.join(choices)}")
    return value


def _switch(keys: Keys, fields: dict[str, Any], name: str) -> bool:
    value = fields.get(name, False)
    if not isinstance(value, bool):
        raise BadEntry((*keys, name), "must be true or false")
    return value
