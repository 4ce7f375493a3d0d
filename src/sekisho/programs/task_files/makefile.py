"""The targets of a Makefile."""

from __future__ import annotations

from sekisho.programs.task_files.recipes import present
from sekisho.programs.task_files.rules import Rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.project import Project
    from sekisho.programs.task_files.recipes import Recipe
    from sekisho.programs.tasks import Tasks

FILES = "GNUmakefile makefile Makefile"


def recipes(tasks: Tasks, project: Project, folder: str) -> list[Recipe]:
    paths = present(project, folder, FILES)
    return Rules(project, paths, is_make=True).recipes(tasks.names) if paths else []
