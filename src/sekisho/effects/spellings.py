"""Two spellings of one file on a line. On macOS and Windows, `Notes` and `notes` are the same name.

The analysis compares paths as text, so it would miss that `mv link L; cat l` reads through the link.
"""

from __future__ import annotations

from sekisho.disk.globs import fold
from sekisho.disk.world import upwards
from sekisho.effects.codes import Code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.disk.world import World
    from sekisho.effects.files import File
    from sekisho.effects.parts import Part

    Spellings = dict[str, dict[str, Part]]  # For each folded path, its spellings and a part that changes each.


def doubt_other_spellings(parts: Sequence[Part], world: World) -> None:
    """Doubt each file whose path goes through a name that another command changes under another spelling."""
    changed: Spellings = {}
    for part in parts:
        for file in part.changed():
            changed.setdefault(fold(file.path), {})[file.path] = part
    for part in parts:
        for file in part.files:
            _doubt_if_respelled(file, part, changed, world)


def _doubt_if_respelled(file: File, part: Part, changed: Spellings, world: World) -> None:
    for path in upwards(file.path):
        for spelling, changer in changed.get(fold(path), {}).items():
            if spelling != path and changer is not part and world.ignores_case(path):
                file.doubt = file.doubt or Code.OTHER_SPELLING
                file.trail += (spelling + file.path[len(path) :],)
                return
