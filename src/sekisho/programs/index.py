"""The names of the built-in programs, and the little that can be asked about each without importing its family.

A hook is a new process for every call, and a command needs only one or two of the families. The index is made from
the families themselves whenever one has changed, so a program is added in one place.
"""

from __future__ import annotations

import os
import sys

from sekisho.compiled import remembered
from sekisho.programs.model import spellings_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sekisho.programs.model import Entry, Program

    Row = tuple[str, str, bool, bool]  # The arguments of a `Listing`.

_FAMILIES = os.path.join(os.path.dirname(__file__), "families")
_rows: dict[str, Row] = {}


class Listing:
    """`key` is the program's first name, such as `docker` for `docker-compose`. `family` is the file of its entry."""

    __slots__ = ("family", "key", "has_masking", "is_interpreter")

    def __init__(self, family: str, key: str, has_masking: bool, is_interpreter: bool) -> None:
        self.family = family
        self.key = key
        self.has_masking = has_masking
        self.is_interpreter = is_interpreter


def listing_of(name: str) -> Listing | None:
    row = (_rows or _load()).get(name)
    return Listing(*row) if row else None


def listed_names() -> Iterable[str]:
    return _rows or _load()


def programs_of(family: str) -> list[Program]:
    module = f"sekisho.programs.families.{family}"
    __import__(module)  # Unlike importlib, this costs nothing to import.
    programs: list[Program] = sys.modules[module].PROGRAMS
    return programs


def by_name(entries: Iterable[Entry]) -> dict[str, tuple[str, Entry]]:
    """Each name of the entries, with its first spelling and its entry."""
    return {name: (first, entry) for entry in entries for name, first in spellings_in(entry.names).items()}


def _load() -> dict[str, Row]:
    families = [
        name.removesuffix(".py") for name in os.listdir(_FAMILIES) if name.endswith(".py") and name[0].isalpha()
    ]
    sources = [__file__, *(f"{_FAMILIES}/{family}.py" for family in families)]
    # It is filled in one step, so that another thread never sees half an index.
    _rows.update(remembered("programs", sources, lambda: _rows_of(families)))
    return _rows


def _rows_of(families: list[str]) -> dict[str, Row]:
    entries = by_name(program for family in families for program in programs_of(family))
    rows = {}
    for family in families:
        for name in by_name(programs_of(family)):
            key, entry = entries[name]
            while entry.same_as:
                key, entry = entries[entry.same_as.split()[0]]
            is_interpreter = any(one.language for one in (entry, *entry.subcommands))
            rows[name] = (family, key, bool(entry.masking), is_interpreter)
    return rows
