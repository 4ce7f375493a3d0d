"""The scripts of `composer.json`."""

from __future__ import annotations

import re

from sekisho.disk.world import parent
from sekisho.programs.task_files.recipes import Recipe, nearest
from sekisho.programs.task_files.tables import from_json, strings_in, table_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.project import Project
    from sekisho.programs.tasks import Tasks

_METHOD = r"[\w\\]+::\w+"  # This is the project's own PHP, and no shell text.


def recipes(tasks: Tasks, project: Project, folder: str) -> list[Recipe]:
    found = []
    for path in nearest(project, folder, "composer.json"):
        for text in project.texts(path):
            scripts, pending = table_at(from_json(text), "scripts"), list(tasks.names)
            for name in pending:
                # A table is Symfony's list of console commands that its packages ask for.
                for step in [""] if table_at(scripts, name) else strings_in(scripts.get(name)):
                    other = step.partition(" ")[0].removeprefix("@")
                    is_reference = step.startswith("@") and other in scripts
                    if is_reference and other not in pending:
                        pending.append(other)
                    script = "" if is_reference else _as_shell(step)
                    found.append(Recipe(name, script, parent(path), not project.agent_wrote(path)))
    return found


def _as_shell(step: str) -> str:
    if re.fullmatch(_METHOD, step):
        return ""
    return re.sub(r"^@putenv ", "export ", re.sub(r" @(?:no_)?additional_args\b", "", step)).removeprefix("@")
