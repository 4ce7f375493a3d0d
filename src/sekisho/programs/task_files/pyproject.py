"""The tasks of Poe, taskipy, PDM, Hatch, Rye, Pixi and Pipenv. Their tables are alike, so all are read as one."""

from __future__ import annotations

import re

from sekisho.disk.world import parent
from sekisho.programs.task_files.recipes import Recipe, nearest
from sekisho.programs.task_files.tables import from_toml, strings_in, table_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from sekisho.programs.project import Project
    from sekisho.programs.tasks import Tasks

_FILES = "pyproject.toml Pipfile hatch.toml pixi.toml poe_tasks.toml"
_TOOLS = ("poe", "taskipy", "pdm", "hatch", "rye", "pixi")
# These keys of a task hold commands, or the names of other tasks.
_STEPS = ("cmd", "shell", "composite", "sequence", "parallel", "chain", "ref", "deps", "depends-on", "switch", "task")
_ARGUMENTS = r"\{args(?::([^}]*))?\}|\$\{?POE_EXTRA_ARGS\}?"


def recipes(tasks: Tasks, project: Project, folder: str) -> list[Recipe]:
    found = []
    for path in nearest(project, folder, _FILES):
        tables = [table for text in project.texts(path) for table in _task_tables(from_toml(text))]
        # Hatch takes `environment:name`.
        pending = list(dict.fromkeys(one for name in tasks.names for one in (name, name.rpartition(":")[2])))
        for name in pending:
            keys = (f"pre_{name}", name, f"post_{name}")
            for key, task in [(key, table[key]) for table in tables for key in keys if key in table]:
                found.append(Recipe(key, "", parent(path), is_own=True))  # It exists, even if it only calls Python.
                for step in _steps(task):
                    first = step.partition(" ")[0]
                    is_reference = first != name and any(first in table for table in tables)
                    if is_reference and first not in pending:
                        pending.append(first)
                    if not (is_reference and step == first):
                        script = re.sub(_ARGUMENTS, lambda given: given[1] or "", step).removeprefix("- ")
                        found.append(Recipe(key, script, parent(path), not project.agent_wrote(path)))
    return found


def _task_tables(settings: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for top in (settings, *(table_at(settings, "tool", tool) for tool in _TOOLS)):
        groups = [table_at(top, kind, name) for kind in ("envs", "feature") for name in table_at(top, kind)]
        for place in (top, *groups):
            yield from (table_at(place, key) for key in ("tasks", "scripts", "extra-scripts"))


def _steps(task: object) -> list[str]:
    if isinstance(task, list):
        return [step for item in task for step in _steps(item)]
    if not isinstance(task, dict):
        return strings_in(task)
    if isinstance(task.get("cmd"), list):  # These are the words of one command.
        task = task | {"cmd": " ".join(strings_in(task["cmd"]))}
    return [step for key in _STEPS for step in _steps(task.get(key))]
