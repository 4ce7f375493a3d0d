"""What is set for a command: on its own line, or by an earlier call in a shell that lasts from call to call.

After an earlier `export`, `source`, `alias`, `set -a` or function with a program's name, each program asks once, until
the next such change. The project's virtual environment does not count. Only names are stored, never values.
"""

from __future__ import annotations

import re
from itertools import takewhile

from sekisho.analysis.builtins import STATEFUL
from sekisho.disk.world import is_under
from sekisho.effects.codes import Code
from sekisho.effects.parts import OTHER
from sekisho.effects.variables import is_influential
from sekisho.masking import names_secret
from sekisho.programs.environment import disarms_check, is_harmless_assignment, redirects_tools
from sekisho.programs.name_hints import SHARED_SYSTEMS, word_among
from sekisho.review.config import is_loopback
from sekisho.syntax.sketch import ENV, fill, is_bounded
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence
    from typing import Any

    from sekisho.disk.world import World
    from sekisho.effects.files import File
    from sekisho.effects.parts import Part

MAX_KEPT = 100
BUILD_MODE = "NODE_ENV"  # Its value `production` is an everyday one for a build.
# These are the shell's own words.
_DECLARING = ("export", "declare", "typeset", "readonly")
_RECONFIGURING = ("source", ".", "alias", "hash", "enable", "shopt", "setopt", "unsetopt")
_NAMES_A_PLACE = r"(?i)(?:^|_)(?:HOST|HOSTNAME|URL|URI|DSN|ENDPOINT|SERVER|ADDR)(?:_|$)|^PG"
_STAND_IN = r"(?i)(?:[\w-]*(?:test|dummy|fake|dev|example|secret)[a-z_-]*|x*)"
_CHOOSES_A_SYSTEM = r"\w*(?:_ENV|ENVIRONMENT|_SETTINGS_MODULE)"


def assignments_of(part: Part) -> list[str]:
    """Each `NAME=value` that a part sets, for its own command, for one that it starts, or for the shell."""
    found, command = list(part.assignments), part.command
    if command and (part.sketch[0] in _DECLARING or command.spec.entry.takes_assignments):
        found += takewhile(lambda word: "=" in word or part.sketch[0] in _DECLARING, sketches_of(command.operands))
    return found


def is_routine(assignment: str) -> bool:
    """Whether the project's own code stays routine with `NAME=value`: it names no other system, place or program."""
    name, equals, value = assignment.partition("=")
    if not equals or name.endswith("+") or not is_bounded(value) or word_among(value, SHARED_SYSTEMS):
        return False
    if is_harmless_assignment(assignment):
        return True
    if is_influential(name, {}) or redirects_tools(name) or disarms_check(assignment):
        return False
    if names_secret(name):
        return bool(re.fullmatch(_STAND_IN, value))
    if "://" in value or re.search(_NAMES_A_PLACE, name):
        return not value or is_loopback(value) or bool(re.fullmatch(r"(?:sqlite|file):/{0,3}[\w:][\w./:-]*", value))
    return not re.search(r"^(?!/tmp/)[/~]|(?:^|/)\.\.(?:/|$)|@", value)


def in_temporary_folder(file: File, part: Part, parts: Sequence[Part], world: World) -> bool:
    """Whether a file is a plain name under `$TMPDIR`, which the prover leaves unknown."""
    if not file.text.startswith(ENV) or not re.fullmatch(r"(?:/+\w[\w.-]*)+/?", fill(file.text[1:], "0")):
        return False
    used = set(re.findall(r"\$\{[^}]*\}?|\$\w*|\$\(|`", part.source))
    allowed = {"${TMPDIR:-/tmp}", "$$"} | ({"$TMPDIR", "${TMPDIR}"} if world.environ.get("TMPDIR") else set())
    is_reset = any(text.startswith("TMPDIR") for other in parts for text in assignments_of(other))
    return is_bounded(file.text[1:]) and used <= allowed and not is_reset


def set_for_later(part: Part, known: Collection[str] = ()) -> list[str]:
    """The variables that `part` changes for the commands after it, to anything but a routine value.

    One that is not exported counts only if it may be so already: it is `known`, it usually is, or the engine says so.
    """
    is_declaration = part.command is not None and part.sketch[0] in _DECLARING
    assignments = assignments_of(part) if is_declaration or not part.argv else []
    if not assignments and not part.assignments:  # `read`, `unset`, a loop's variable, and PowerShell's ways.
        changes = (
            one for one in part.objections if one.code is Code.ASSIGNMENT or one.subject.lower().startswith("env:")
        )
        return [one.subject for one in changes]
    names = [text.partition("=")[0].rstrip("+") for text in assignments if not is_routine(text)]
    exports = part.sketch[:1] == ["export"] or (part.command and part.command.has("-x"))
    if exports or part.has_objection(Code.ASSIGNMENT):
        return names
    return [name for name in names if name in known or re.fullmatch(_CHOOSES_A_SYSTEM, name)]


def reconfigures(part: Part) -> bool:
    """Whether it may set anything at all. The project's virtual environment only puts its own tools first."""
    name, *rest = part.sketch or [""]
    if name == "set":
        return "allexport" in rest or any(re.fullmatch(r"-\w*a\w*", word) for word in rest)
    if name in ("eval", ""):
        return part.has_objection(Code.UNKNOWN_SCRIPT, Code.SHADOWS)  # The second is a function with a program's name.
    activates = any(file.path.endswith("/bin/activate") and is_under(file.path, part.cwd or "") for file in part.files)
    return name in _RECONFIGURING and bool(rest) and not (activates and part.cwd)


def cause_in(part: Part) -> str:
    words = part.sketch[: 1 if part.sketch[:1] == ["eval"] else 2] or [part.source + "()"]
    return fill(" ".join(words).partition("=")[0][:80], "…")


def programs_in(parts: Iterable[Part]) -> list[str]:
    """The programs that a variable could lead astray."""
    running = (part for part in parts if part.kind is OTHER and part.argv and part.sketch[0] not in STATEFUL)
    return [part.command.key or part.sketch[0] for part in running if part.command]


def may_change_shell(parts: Sequence[Part]) -> bool:
    """A quick test for calls that only read."""
    return any(part.assignments or (part.argv and part.argv[0] in (*_DECLARING, "unset")) for part in parts)


def note_shell(notes: dict[str, Any], line: object, parts: Sequence[Part], by_person: bool) -> None:
    """Keep the names, never the values, of what has changed in the shell, and what a person has let run there since."""
    changes, approved = list(notes.get("shell_changes", ())), list(notes.get("shell_approved", ()))
    for part in parts:
        if part.parent and (part.parent.sketch or [""])[0] not in STATEFUL:
            continue
        undoes = part.sketch[:1] == ["unset"] and set(part.sketch[1:]) <= set(changes) and part.kind is not OTHER
        if undoes and part.source == line:  # Alone on its line, it is sure to run, and in this shell.
            changes = [name for name in changes if name not in part.sketch]
        elif names := set_for_later(part, changes):
            changes, approved = changes + names, []
        elif reconfigures(part) and (cause := cause_in(part)) not in changes:
            changes, approved = [*changes, cause], []
    if by_person:
        approved += programs_in(parts)
    if changes or "shell_changes" in notes:
        notes["shell_changes"] = list(dict.fromkeys(changes))[-MAX_KEPT:]
        notes["shell_approved"] = list(dict.fromkeys(approved))[-MAX_KEPT:]
