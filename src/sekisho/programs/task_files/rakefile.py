"""The shell commands that the tasks of a Rakefile spell out. The Ruby around them is not read."""

from __future__ import annotations

import re

from sekisho.disk.world import parent
from sekisho.programs.task_files.recipes import Recipe, nearest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.project import Project
    from sekisho.programs.tasks import Tasks

_TASK = r"""(?ms)^[ \t]*task[ (]+[:"']?(\w+)(.*?)(?=^[ \t]*(?:task|namespace|desc|def|file)\b|\Z)"""
_COMMAND = r"""\b(?:sh|system|exec)[ (]+(["'])(.*?)(?<!\\)\1"""


def recipes(tasks: Tasks, project: Project, folder: str) -> list[Recipe]:
    """Namespaces are left out, so `db:seed` stands for every task that is named `seed`."""
    found = []
    for path in nearest(project, folder, "Rakefile rakefile"):
        for text in project.texts(path):
            defined = re.findall(_TASK, text)
            pending = [name.partition("[")[0].rpartition(":")[2] for name in tasks.names] or ["default"]
            for name in pending:
                for body in (body for task, body in defined if task == name):
                    head = re.split(r"\bdo\b|\{|\n", body)[0]  # It names the tasks that this one needs.
                    pending += [need for need in re.findall(r"\w+", head) if need not in pending]
                    commands = [re.sub(r"#\{[^}]*\}", "x", command) for _, command in re.findall(_COMMAND, body)]
                    found.append(Recipe(name, "\n".join(commands), parent(path), is_own=True))
    return found
