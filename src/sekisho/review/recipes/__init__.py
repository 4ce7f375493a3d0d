"""The shell text behind a package script, a make target or a task.

A reader finds nothing only if there is nothing to run. Where a body may exist that it cannot find, it raises `Unsure`.
"""

from __future__ import annotations

from sekisho.disk.world import join, parent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.scene import Scene

UNKNOWN = "${SEKISHO_UNKNOWN}"  # stands for what only the runner can work out


class Recipe:
    """`script` runs in `folder`. It `is_own` if the agent has not touched the file that defines it."""

    __slots__ = ("name", "script", "folder", "is_own")

    def __init__(self, name: str, script: str, folder: str, is_own: bool) -> None:
        self.name = name
        self.script = script
        self.folder = folder
        self.is_own = is_own


def present(scene: Scene, folder: str, names: str) -> list[str]:
    """The files of these names that are in `folder`, or that the call puts there."""
    paths = (join(folder, name) for name in names.split())
    return [path for path in paths if scene.world.kind(path) or scene.writers(path)]


def upwards(scene: Scene, folder: str, names: str) -> list[str]:
    """Those in the nearest folder that has any. A runner does not stop at the working directories."""
    while not (found := present(scene, folder, names)) and folder != "/":
        folder = parent(folder)
    return found
