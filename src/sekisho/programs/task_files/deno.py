"""The tasks of `deno.json`, and the scripts of `package.json`, which Deno runs too."""

from __future__ import annotations

from sekisho.disk.globs import joins
from sekisho.disk.world import parent
from sekisho.programs.task_files import package_json
from sekisho.programs.task_files.recipes import Recipe, nearest
from sekisho.programs.task_files.tables import from_json, strings_in, table_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.project import Project
    from sekisho.programs.tasks import Tasks


def recipes(tasks: Tasks, project: Project, folder: str) -> list[Recipe]:
    found = package_json.recipes(tasks, project, folder)
    for path in nearest(project, folder, "deno.json deno.jsonc"):
        for text in project.texts(path):
            defined = table_at(from_json(text), "tasks")
            pending = [key for key in defined if any(joins(name.split("*"), key) for name in tasks.names)]
            for name in pending:
                given = defined.get(name)
                task = given if isinstance(given, dict) else {"command": given}
                pending += [need for need in strings_in(task.get("dependencies")) if need not in pending]
                script = "\n".join(strings_in(task.get("command")))
                found.append(Recipe(name, script, parent(path), not project.agent_wrote(path)))
    return found
