"""What is set for a command: on its own line, or by an earlier call in a shell that lasts from call to call."""

from __future__ import annotations

import re

from sekisho.analysis.builtins import STATEFUL
from sekisho.disk.world import is_under
from sekisho.effects.codes import Code
from sekisho.effects.parts import OTHER
from sekisho.effects.variables import is_harmless
from sekisho.review.words import risky_word
from sekisho.syntax.sketch import fill
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence
    from typing import Any

    from sekisho.effects.parts import Part
    from sekisho.review.builtin import Review

MAX_KEPT = 100
_SWITCHES = (
    r"DEBUG|VERBOSE|PORT|(?:\w+_)?LOG_LEVEL|(?:NODE|RAILS|RACK|APP|MIX|FLASK)_ENV|DJANGO_SETTINGS_MODULE|MPLBACKEND"
)
_FIXED = (
    r"(?:GIT_|GH_)?PAGER=(?:cat)?|GIT_EDITOR=(?:true|:)|PYTHONPATH=(?:\.|(?:\./)?\w+)"
    r"|NODE_OPTIONS=--max.old.space.size=\d+|RUST(?:DOC)?FLAGS=-[ADW] ?warnings"
)
_DECLARING = ("export", "declare", "typeset", "readonly")
_RECONFIGURING = ("source", ".", "alias", "hash", "enable", "shopt", "setopt", "unsetopt")


def is_routine(assignment: str) -> bool:
    """Whether routine work stays routine with `NAME=value`."""
    name, _, value = assignment.partition("=")
    if re.fullmatch(_SWITCHES, name):
        return bool(re.fullmatch(r"[\w.:*,-]*", value)) and not risky_word(value)
    return is_harmless(name) or bool(re.fullmatch(_FIXED, assignment))


def _set_by(part: Part, known: Collection[str]) -> list[str]:
    """The variables that `part` changes for the commands after it, to anything but a routine value.

    One that is not exported counts only if it may be so already: it is `known`, a switch, or the engine says so.
    """
    if part.command and part.sketch[0] in _DECLARING:
        assignments, exports = sketches_of(part.command.operands), part.sketch[0] == "export" or part.command.has("-x")
    else:
        assignments, exports = [] if part.sketch else list(part.assignments), False
    if not assignments and not part.assignments:  # `read`, `unset`, a loop's variable, and PowerShell's ways
        return [
            one.subject
            for one in part.objections
            if one.code is Code.ASSIGNMENT or one.subject.lower().startswith("env:")
        ]
    names = [text.partition("=")[0].rstrip("+") for text in assignments if not is_routine(text)]
    exports = exports or part.has_objection(Code.ASSIGNMENT)
    return [name for name in names if exports or name in known or re.fullmatch(_SWITCHES, name)]


def _reconfigures(part: Part) -> bool:
    """Whether it may set anything at all. The project's virtual environment only puts its own tools first."""
    name, *rest = part.sketch or [""]
    if name == "set":
        return "allexport" in rest or any(re.fullmatch(r"-\w*a\w*", word) for word in rest)
    if name in ("eval", ""):
        return part.has_objection(Code.UNKNOWN_SCRIPT, Code.SHADOWS)  # the second is a function with a program's name
    activates = any(file.path.endswith("/bin/activate") and is_under(file.path, part.cwd or "") for file in part.files)
    return name in _RECONFIGURING and bool(rest) and not (activates and part.cwd)


def _cause(part: Part) -> str:
    words = part.sketch[: 1 if part.sketch[:1] == ["eval"] else 2] or [part.source + "()"]
    return fill(" ".join(words).partition("=")[0][:80], "…")


def _programs(parts: Iterable[Part]) -> list[str]:
    running = (part for part in parts if part.command and part.kind == OTHER and part.sketch[0] not in STATEFUL)
    return [part.command.key or part.sketch[0] for part in running if part.command]


def may_change_shell(parts: Sequence[Part]) -> bool:
    """A quick test for calls that only read."""
    return any(part.assignments or (part.sketch and part.sketch[0] in (*_DECLARING, "unset")) for part in parts)


def note_shell(notes: dict[str, Any], line: object, parts: Sequence[Part], by_person: bool) -> None:
    """Keep the names, never the values, of what has changed in the shell, and what a person has let run there since."""
    changes, approved = list(notes.get("shell_changes", ())), list(notes.get("shell_approved", ()))
    for part in parts:
        if part.parent and (part.parent.sketch or [""])[0] not in STATEFUL:
            continue
        undoes = part.sketch[:1] == ["unset"] and set(part.sketch[1:]) <= set(changes) and part.kind != OTHER
        if undoes and part.source == line:  # alone on its line, it is sure to run, and in this shell
            changes = [name for name in changes if name not in part.sketch]
        elif names := _set_by(part, changes):
            changes, approved = changes + names, []
        elif _reconfigures(part) and (cause := _cause(part)) not in changes:
            changes, approved = [*changes, cause], []
    if changes or "shell_changes" in notes:
        notes["shell_changes"] = list(dict.fromkeys(changes))[-MAX_KEPT:]
        notes["shell_approved"] = list(dict.fromkeys(approved + _programs(parts) * by_person))[-MAX_KEPT:]


def changed_shell(review: Review, reviewed: Iterable[Part]) -> str | None:
    """Why the routine commands in `reviewed` may not do here what they do elsewhere."""
    programs = _programs(reviewed)
    if not programs:
        return None
    spared = ["NODE_ENV"] * (review.actions <= {"build", "read", "edit"})
    for name in (name for part in review.parts for name in _set_by(part, ()) if name not in spared):
        return f"the same line sets {name}, which can change what a command does"
    notes = review.state.notes
    changes = [name for name in notes.get("shell_changes", ()) if name not in spared]
    if changes and not set(programs) <= set(notes.get("shell_approved", ())):
        return f"an earlier call changed the shell (`{changes[-1]}`), which can change what this one does"
    return None
