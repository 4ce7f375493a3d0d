"""A shell goes along when its directory is moved, and so does every relative path that it uses afterwards."""

from __future__ import annotations

from sekisho.disk.world import is_under, upwards
from sekisho.effects.codes import Code
from sekisho.effects.files import REMOVE, WRITE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.line import Line
    from sekisho.effects.parts import Part


def follow_moves(line: Line) -> None:
    """Doubt the relative files of each command that may run in a folder which another command has moved."""
    if not (line.copies and line.removed):
        return
    movers = set(line.copies)
    moved: dict[str, str] = {}
    if line.is_concurrent:  # A command that is written earlier may still run later.
        for mover in line.copies:
            moved |= _moves_of(mover)
    for part in line.parts:
        if moved and part.cwd and part.files:
            for old in moved.keys() & upwards(part.cwd):
                _go_along(part, old, moved[old])
        if part in movers:
            moved |= _moves_of(part)


def _moves_of(part: Part) -> dict[str, str]:
    """Where each source of a move arrives. Its destination is recorded just before its removal."""
    moves, destination = {}, ""
    for file in part.files:
        if file.access is WRITE:
            destination = file.path
        elif file.access is REMOVE and destination:
            moves[file.path] = destination
    return moves


def _go_along(part: Part, old: str, new: str) -> None:
    for file in part.files:
        if not file.text.startswith("/"):
            file.doubt = file.doubt or Code.UNKNOWN_FILE
            if is_under(file.path, old):
                file.trail = (new + file.path[len(old) :], *file.trail)
