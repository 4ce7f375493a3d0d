"""The tasks of mise, in its settings or in files of their own."""

from __future__ import annotations

import re

from sekisho.disk.world import parent
from sekisho.programs.actions import Unsure
from sekisho.programs.model import Language
from sekisho.programs.task_files.recipes import TEMPLATE, UNKNOWN, Recipe, language_of, nearest
from sekisho.programs.task_files.tables import from_toml, strings_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from sekisho.programs.project import Project
    from sekisho.programs.tasks import Tasks

FILES = """mise.toml .mise.toml mise.local.toml .mise.local.toml .config/mise.toml mise/config.toml
    .mise/config.toml .config/mise/config.toml"""
TASK_FOLDERS = ("mise-tasks", ".mise-tasks", ".mise/tasks", "mise/tasks", ".config/mise/tasks")
_KNOWN_KEYS = frozenset("run depends description sources outputs alias hide quiet silent raw usage".split())


def recipes(tasks: Tasks, project: Project, folder: str) -> list[Recipe]:
    found: list[Recipe] = []
    pending, settings = list(tasks.names), nearest(project, folder, FILES)
    for name in pending:
        defined = [(path, parent(path), task) for path in settings for task in _in_settings(project, path, name)]
        files = [f"{home}/{name.replace(':', '/')}{end}" for home in TASK_FOLDERS for end in ("", ".sh", "/_default")]
        for path in [] if defined else nearest(project, folder, " ".join(files)):
            place = parent(settings[0]) if settings else folder
            defined += [(path, place, _in_file(text)) for text in project.texts(path)]
        if not defined and (settings or found):
            raise Unsure(f"what {name} runs cannot be found")
        for path, place, task in defined:
            if task.keys() - _KNOWN_KEYS:
                raise Unsure(f"the task {name} has settings that cannot be followed")
            pending += [need for need in strings_in(task.get("depends")) if need not in pending]
            for script in strings_in(task.get("run")) or [""]:
                found.append(Recipe(name, re.sub(TEMPLATE, UNKNOWN, script), place, not project.agent_wrote(path)))
    return found


def _in_settings(project: Project, path: str, name: str) -> Iterator[dict[str, Any]]:
    for settings in map(from_toml, project.texts(path)):
        if settings.keys() - {"tasks"} and project.agent_wrote(path):
            raise Unsure(f"the agent changed {path.rpartition('/')[2]}, which also sets tools and variables")
        tasks = settings.get("tasks")
        for key, given in tasks.items() if isinstance(tasks, dict) else ():
            task = given if isinstance(given, dict) else {"run": given}
            if name in (key, *strings_in(task.get("alias"))):
                yield task


def _in_file(text: str) -> dict[str, Any]:
    """The settings of such a task stand in its comments."""
    if language_of(text) is not Language.SHELL:
        raise Unsure("its task is not written for a shell")
    return from_toml("\n".join(re.findall(r"(?mi)^# ?\[?MISE\]? (.*)", text))) | {"run": text}
