"""What the readers of task files return, and how they find their files."""

from __future__ import annotations

import re
import sys

from sekisho.disk.world import join, parent
from sekisho.programs.catalogue import BUILT_IN, SYSTEM_FOLDERS
from sekisho.programs.model import Language

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.project import Project
    from sekisho.programs.tasks import Tasks

UNKNOWN = "${SEKISHO_UNKNOWN}"  # This stands in a recipe for what only its runner can work out.
TEMPLATE = r"\{[{%].*?[}%]\}"
CANNOT_FOLLOW = "its task file is written in a form that cannot be followed"


class Recipe:
    """`script` runs in `folder`. It `is_own` if the agent has not touched the file that defines it."""

    __slots__ = ("name", "script", "folder", "is_own")

    def __init__(self, name: str, script: str, folder: str, is_own: bool) -> None:
        self.name = name
        self.script = script
        self.folder = folder
        self.is_own = is_own


def recipes_of(tasks: Tasks, project: Project, folder: str) -> list[Recipe]:
    """What the tasks run, with all that they depend on. Only the reader that is needed is imported."""
    module = f"sekisho.programs.task_files.{tasks.file}"
    __import__(module)
    found: list[Recipe] = sys.modules[module].recipes(tasks, project, folder)
    return found


def present(project: Project, folder: str, names: str) -> list[str]:
    """The files of these names that are in `folder`, or that the call puts there."""
    paths = (join(folder, name) for name in names.split())
    return [path for path in paths if project.world.kind(path) or project.writers(path)]


def nearest(project: Project, folder: str, names: str) -> list[str]:
    """Those in the nearest folder that has any. A runner does not stop at the working directories."""
    while not (found := present(project, folder, names)) and folder != "/":
        folder = parent(folder)
    return found


def language_of(script: str) -> Language:
    """What the first line of a script says that it is written in. A shell runs one that names no interpreter."""
    first = script.partition("\n")[0]
    if not first.startswith("#!"):
        return Language.SHELL
    found = re.fullmatch(r"#! ?(/[\w/]+)/(?:env (?:-S )?)?([\w.-]+)(?: -[a-z]+(?: pipefail)?)*\s*", first)
    spec = BUILT_IN.identify(found[2])[1] if found and found[1] in SYSTEM_FOLDERS else None
    return (spec.entry.language if spec else None) or Language.OTHER
