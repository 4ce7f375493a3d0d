"""The tasks of a Taskfile in plain block style."""

from __future__ import annotations

import re

from sekisho.disk.world import parent
from sekisho.programs.actions import Unsure
from sekisho.programs.task_files import pyproject
from sekisho.programs.task_files.recipes import CANNOT_FOLLOW, TEMPLATE, UNKNOWN, Recipe, nearest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sekisho.programs.project import Project
    from sekisho.programs.tasks import Tasks

FILES = " ".join(
    name + end for name in ("Taskfile", "taskfile") for end in (".yml", ".yaml", ".dist.yml", ".dist.yaml")
)
_TOP_KEYS = frozenset("version tasks vars silent output".split())
_TASK_KEYS = frozenset("cmds deps desc summary sources generates internal silent".split())


def recipes(tasks: Tasks, project: Project, folder: str) -> list[Recipe]:
    found, paths = [], nearest(project, folder, FILES)
    if not paths:  # The program of taskipy is named `task` too.
        return pyproject.recipes(tasks, project, folder)
    for path in paths:
        for top in map(_mapping, project.texts(path)):
            if top.keys() - _TOP_KEYS or re.search(r"\bsh\b", top.get("vars", "")):
                raise Unsure(CANNOT_FOLLOW)
            for name, script in _scripts(_mapping(top.get("tasks", "")), tasks.names):
                found.append(Recipe(name, script, parent(path), not project.agent_wrote(path)))
    return found


def _scripts(defined: dict[str, str], names: Sequence[str]) -> Iterator[tuple[str, str]]:
    pending = list(names) or ["default"]
    for name in pending:
        if name not in defined:
            raise Unsure(f"what {name} runs cannot be found in its file")
        task = _mapping(defined[name])
        if task.keys() - _TASK_KEYS:
            raise Unsure(f"the task {name} has settings that cannot be followed")
        commands = _items(task.get("cmds", ""))
        called = [item for item in commands if item.startswith("task: ")]
        needs = [item.removeprefix("task: ") for item in _items(task.get("deps", "")) + called]
        pending += [need for need in needs if need not in pending]
        for script in [item for item in commands if item not in called] or [""]:
            yield name, re.sub(TEMPLATE, UNKNOWN, script)


def _mapping(text: str) -> dict[str, str]:
    """Each key of a YAML mapping with the text of its value."""
    lines = [line for line in text.split("\n") if line.strip() not in ("", "---") and line.lstrip()[0] != "#"]
    margin = lines[0].removesuffix(lines[0].lstrip()) if lines else ""
    found: dict[str, str] = {}
    key = ""
    for line in (line.removeprefix(margin) for line in lines):
        if key and line[0] in " -":
            found[key] += "\n" + line
        elif (pair := re.fullmatch(r"([\w:.-]+):( .*)?", line)) and pair[1] not in found:
            key = pair[1]
            found[key] = pair[2] or ""
        else:
            raise Unsure(CANNOT_FOLLOW)
    return found


def _items(text: str) -> list[str]:
    """A YAML list of unquoted strings of one line each, any of which may be `task: NAME`."""
    if flow := re.fullmatch(r"\s*\[([\w ,./-]*(?::\w[\w ,./-]*)*)\]\s*", text):
        return [item.strip() for item in flow[1].split(",") if item.strip()]
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if not all(re.fullmatch(r"- +(?:task: [\w:.-]+|[\w./](?!.*:(?: |$)).*)", line) for line in lines):
        raise Unsure(CANNOT_FOLLOW)
    return [line[1:].strip() for line in lines]
