"""From a command's name to its entry, and the one spelling in which PowerShell rules and commands are compared.

What must hold: two commands have the same spelling only if they do the same, since allow rules use it too.
"""

from __future__ import annotations

import re

from sekisho.programs.arguments import Command
from sekisho.programs.cmdlets.aliases import ALIASES, FORMER_ALIASES, LOCATION_SHORTHANDS
from sekisho.programs.cmdlets.model import Action, Cmdlet
from sekisho.programs.cmdlets.table import CMDLETS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_VERBS = frozenset(
    """add clear convertfrom convertto copy disable enable enter export format get import install invoke move new out
    publish receive register remove rename restart send set start stop test uninstall unregister update wait
    write""".split()
)
# A rule such as `rm -rf *` is written with the Unix program in mind.
_UNIX_REMOVAL_OPTIONS = {
    "-rf": ["--recurse", "--force"],
    "-fr": ["--recurse", "--force"],
    "-f": ["--force"],
    "--recursive": ["--recurse"],
}


def resolve(name: str) -> str:
    """A command's name in lower case, without an alias or the name of a built-in module."""
    name = name.lower()
    if name.startswith("microsoft.powershell."):
        return re.sub(r"^microsoft\.powershell\.(?:core|management|utility|security|archive)\\(?=\w+-\w+$)", "", name)
    return ALIASES.get(name, name)


def is_cmdlet(name: str) -> bool:
    """Whether a resolved name is surely or by its looks a cmdlet, as `docker-compose` is not."""
    verb, _, noun = name.partition("-")
    return name in CMDLETS or (noun.isalnum() and verb in _VERBS)


def cmdlet(name: str) -> Cmdlet:
    """The entry for a resolved name. One that the table lacks gets the common parameters only."""
    return CMDLETS.get(name) or Cmdlet(name)


def cmdlet_in_place_of(program: str) -> str | None:
    """The cmdlet that may run instead: an alias of Windows PowerShell, or `Get-` before a name that is not found."""
    if program in FORMER_ALIASES:
        return FORMER_ALIASES[program]
    name = "get-" + program
    return name if name in CMDLETS else None


def shorthand(name: str) -> tuple[str, str] | None:
    """The cmdlet and the argument that a name such as `cd..` or `D:` stands for."""
    folder = name if re.fullmatch(r"[A-Za-z]:", name) else LOCATION_SHORTHANDS.get(name.lower())
    return ("Set-Location", folder) if folder else None


def canonical(words: Sequence[str]) -> list[str]:
    """Lower case, forward slashes, no alias, and a cmdlet's parameters in full, written as long options."""
    if not words:
        return []
    name = resolve(words[0]).replace("\\", "/")
    rest = [word.replace("\\", "/") for word in words[1:]]
    if is_cmdlet(name) or ("*" in name and "-" in name):
        return [name, *_parameters(cmdlet(name), rest)]
    folder, slash, base = name.rpartition("/")
    stem = base.removesuffix(".exe")
    if stem in ALIASES:
        # A deny rule on `rm` looks past the folder and the suffix, and so finds /bin/rm. An allow rule does not.
        return [folder + slash + ALIASES[stem] + base[len(stem) :], *_parameters(cmdlet(ALIASES[stem]), rest)]
    name = name if slash else re.sub(r"\.(?:cmd|bat|com|ps1)$", "", stem)
    # `git branch -D` is not `git branch -d`, so the short options that the catalogue lists keep their case.
    rest = [word if word[:1] == "-" and word[1:2] != "-" else word.lower() for word in rest]
    if any(word != word.lower() for word in rest):
        unlisted = set(Command([name, *rest]).unlisted)
        rest = [word.lower() if word in unlisted else word for word in rest]
    return [name, *rest]


def _parameters(entry: Cmdlet, words: list[str]) -> list[str]:
    """Values of positional parameters lose their names and take their own order. All else stays where it is."""
    found: list[str] = []
    slots: list[int] = []  # Where in `found` a positional value stands.
    named: dict[int, str] = {}  # The values that were given by name, by their positions.
    order = [parameter.name for parameter in entry.positions]
    waiting = [word.lower() for word in reversed(words)]
    while waiting:
        word = waiting.pop()
        if entry.action is Action.REMOVES and word in _UNIX_REMOVAL_OPTIONS:
            found += _UNIX_REMOVAL_OPTIONS[word]
        elif word[:1] != "-" or not word[1:2].isalpha():
            if not word.startswith("--"):
                slots.append(len(found))
            found.append(word)
        else:
            name, value, takes_value = _take_parameter(entry, word, waiting)
            if takes_value and name in order and order.index(name) not in named:
                named[order.index(name)] = value or ""
                slots.append(len(found))
                found.append("")
            else:
                found.append(f"--{name}" if value is None else f"--{name}={value}")
    values = [found[slot] for slot in slots if found[slot]]
    for position in sorted(named):
        values.insert(position, named[position])
    for slot, value in zip(slots, values, strict=False):
        found[slot] = value
    return found


def _take_parameter(entry: Cmdlet, word: str, waiting: list[str]) -> tuple[str, str | None, bool]:
    """A parameter's full name, its value, and whether it takes one. A switch that is on has no value."""
    spelling, colon, value = word[1:].partition(":")
    parameter = entry.parameter(spelling)
    if parameter and parameter.takes_value and (value or waiting):
        return parameter.name, value or waiting.pop(), True
    return parameter.name if parameter else spelling, value if colon and value != "true" else None, False
