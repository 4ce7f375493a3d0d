"""Stopping a job that the same line has started. Any other process may be the user's."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part

_SIGNAL = r"-(?:2|9|15|(?:SIG)?(?:INT|KILL|TERM))"
_STOPPING = rf'kill(?: {_SIGNAL})?((?: "?\$\{{?(?:!|[A-Za-z_]\w*)\}}?"?)+)(?: *[12&]?>.*)?'
_BACKGROUND = r"[^&>]&(?![&>])"


def stops_own_job(part: Part, line: str) -> bool:
    """Whether it is `kill $!`, or `kill $PID` where the line has only ever set `PID=$!`."""
    found = re.fullmatch(_STOPPING, part.source)
    if found is None or part.source not in line or not re.search(_BACKGROUND, line.partition(part.source)[0]):
        return False
    return all(_only_holds_job(name, line) for name in re.findall(r"\w+", found[1]))


def _only_holds_job(name: str, line: str) -> bool:
    mentions = re.findall(rf"(?<![\w${{]){name}\b(=\$![\s;])?", line)
    return bool(mentions) and all(mentions)
