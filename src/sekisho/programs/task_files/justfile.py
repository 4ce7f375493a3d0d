"""The targets of a justfile."""

from __future__ import annotations

from sekisho.programs.task_files.recipes import nearest
from sekisho.programs.task_files.rules import Rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.project import Project
    from sekisho.programs.task_files.recipes import Recipe
    from sekisho.programs.tasks import Tasks

FILES = "justfile Justfile JUSTFILE .justfile"


def recipes(tasks: Tasks, project: Project, folder: str) -> list[Recipe]:
    paths = nearest(project, folder, FILES)
    return Rules(project, paths, is_make=False).recipes(tasks.names) if paths else []
