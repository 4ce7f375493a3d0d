"""Stopping a job that the same line has started. Any other process may be the user's."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part

_SIGNAL = r"-(?:2|9|15|(?:SIG)?(?:INT|KILL|TERM))"
_JOB = r'"?\$\{?(?:!|[A-Za-z_]\w*)\}?"?'
_REDIRECT = r"(?: +[12&]| *)>>? *(?:&[12]|[\w./-]+)"
_STOPPING = rf"kill(?: {_SIGNAL})?((?: {_JOB})+)(?:{_REDIRECT})*"
_BACKGROUND = r"[^&>]&(?![&>])"


def stops_own_job(part: Part, line: str) -> bool:
    """Whether it is `kill $!`, or `kill $PID` where the line has only ever set `PID=$!`."""
    found = re.fullmatch(_STOPPING, part.source)
    if found is None or part.source not in line:
        return False
    before = line.partition(part.source)[0]
    if not re.search(_BACKGROUND, before):
        return False
    names = re.findall(r"\w+", found[1])
    return all(_is_set_in(before, name) and _only_holds_job(name, line) for name in names)


def _is_set_in(before: str, name: str) -> bool:
    """Otherwise it has the value that an earlier call left. One that a subshell sets ends with the subshell."""
    _, setting, since = before.partition(f"{name}=$!")
    return bool(setting) and since.count(")") <= since.count("(")


def _only_holds_job(name: str, line: str) -> bool:
    """Whether the name stands nowhere but in `$NAME` and in `NAME=$!`."""
    return not re.search(rf"(?<![\w${{]){name}\b(?!=\$![\s;])", line)
