"""The tasks of mise and of Task."""

from __future__ import annotations

import re

from sekisho.disk.world import parent
from sekisho.review.code import language_of
from sekisho.review.entry import Unsure
from sekisho.review.recipes import UNKNOWN, Recipe, upwards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from sekisho.review.scene import Scene

_MISE_FILES = """mise.toml .mise.toml mise.local.toml .mise.local.toml .config/mise.toml mise/config.toml
    .mise/config.toml .config/mise/config.toml"""
_MISE_FOLDERS = ("mise-tasks", ".mise-tasks", ".mise/tasks", "mise/tasks", ".config/mise/tasks")
_TASKFILES = " ".join(
    f"{name}{end}" for name in ("Taskfile", "taskfile") for end in (".yml", ".yaml", ".dist.yml", ".dist.yaml")
)
_DESCRIBING = frozenset("description desc summary sources outputs generates alias hide internal quiet silent".split())
_TEMPLATE = r"\{[{%].*?[}%]\}"
_UNFOLLOWED = "a task is written in a form that cannot be followed"


def mise_tasks(scene: Scene, folder: str, name: str) -> list[Recipe]:
    """A task of `mise.toml` or a task file, with those that it depends on."""
    recipes: list[Recipe] = []
    pending, paths = [name], upwards(scene, folder, _MISE_FILES)
    for name in pending:
        found = [(path, parent(path), task) for path in paths for task in _toml_tasks(scene, path, name)]
        files = (f"{home}/{name.replace(':', '/')}{end}" for home in _MISE_FOLDERS for end in ("", ".sh", "/_default"))
        for path in upwards(scene, folder, " ".join(files)):
            found += [(path, folder, _file_task(text)) for text in scene.texts(path)]
        if not found and (paths or recipes):
            raise Unsure(f"what {name} runs cannot be found")
        for path, place, task in found:
            if task.keys() - _DESCRIBING - {"run", "depends"}:
                raise Unsure(f"the task {name} has settings that cannot be followed")
            pending += [need for need in _strings(task.get("depends")) if need not in pending]
            for script in _strings(task.get("run")) or [""]:
                recipes.append(Recipe(name, re.sub(_TEMPLATE, UNKNOWN, script), place, not scene.agent_wrote(path)))
    return recipes


def _toml(text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        raise Unsure(_UNFOLLOWED) from None


def _toml_tasks(scene: Scene, path: str, name: str) -> Iterator[dict[str, Any]]:
    for settings in map(_toml, scene.texts(path)):
        if settings.keys() - {"tasks"} and scene.agent_wrote(path):
            raise Unsure(f"the agent changed {path.rpartition('/')[2]}, which also sets tools and variables")
        tasks = settings.get("tasks")
        for key, task in tasks.items() if isinstance(tasks, dict) else ():
            task = task if isinstance(task, dict) else {"run": task}
            if name in (key, *_strings(task.get("alias"))):
                yield task


def _file_task(text: str) -> dict[str, Any]:
    """Its settings stand in comments."""
    if language_of(text) != "shell":
        raise Unsure("a task is not written for a shell")
    return _toml("\n".join(re.findall(r"(?mi)^# ?\[?MISE\]? (.*)", text))) | {"run": text}


def _strings(value: object) -> list[str]:
    items = value if isinstance(value, list) else [] if value is None else [value]
    if not all(isinstance(item, str) for item in items):
        raise Unsure(_UNFOLLOWED)
    return list(map(str, items))


def taskfile_tasks(scene: Scene, folder: str, names: list[str]) -> list[Recipe]:
    """Tasks of a Taskfile in plain block style, with those that they call."""
    recipes = []
    for path in upwards(scene, folder, _TASKFILES):
        for top in map(_mapping, scene.texts(path)):
            if top.keys() - {"version", "tasks", "vars", "silent", "output"} or re.search(
                r"\bsh\b", top.get("vars", "")
            ):
                raise Unsure("its file has settings that cannot be followed")
            tasks, pending = _mapping(top.get("tasks", "")), names.copy() or ["default"]
            for name in pending:
                if name not in tasks:
                    raise Unsure(f"what {name} runs cannot be found in its file")
                task = _mapping(tasks[name])
                if task.keys() - _DESCRIBING - {"cmds", "deps"}:
                    raise Unsure(f"the task {name} has settings that cannot be followed")
                commands = _items(task.get("cmds", ""))
                called = [item for item in commands if item.startswith("task: ")]
                needs = _items(task.get("deps", "")) + called
                pending += [need for item in needs if (need := item.removeprefix("task: ")) not in pending]
                scripts = [re.sub(_TEMPLATE, UNKNOWN, item) for item in commands if item not in called]
                recipes += [Recipe(name, text, parent(path), not scene.agent_wrote(path)) for text in scripts or [""]]
    return recipes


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
            raise Unsure(_UNFOLLOWED)
    return found


def _items(text: str) -> list[str]:
    """A YAML list of unquoted strings of one line each, any of which may be `task: NAME`."""
    if flow := re.fullmatch(r"\s*\[([\w ,./-]*(?::\w[\w ,./-]*)*)\]\s*", text):
        return [item.strip() for item in flow[1].split(",") if item.strip()]
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if not all(re.fullmatch(r"- +(?:task: [\w:.-]+|[\w./](?!.*:(?: |$)).*)", line) for line in lines):
        raise Unsure(_UNFOLLOWED)
    return [line[1:].strip() for line in lines]
