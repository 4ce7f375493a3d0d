"""The commands of the environments in `tox.ini`."""

from __future__ import annotations

import re

from sekisho.disk.world import parent
from sekisho.programs.task_files.recipes import Recipe, nearest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.project import Project
    from sekisho.programs.tasks import Tasks

_SETTING = r"(?m)^{name}[ \t]*=(.*(?:\n[ \t].*)*)"


def recipes(tasks: Tasks, project: Project, folder: str) -> list[Recipe]:
    """With no names, tox runs the environments of its `envlist`. Each falls back on `[testenv]`."""
    found = []
    for path in nearest(project, folder, "tox.ini"):
        for text in project.texts(path):
            listed = " ".join(tasks.names or re.findall(_SETTING.format(name="env_?list"), text))
            names = {"", *re.findall(r"[\w.-]+", listed)}
            for name, section in re.findall(r"(?ms)^\[testenv:?([^\]]*)\](.*?)(?=^\[|\Z)", text):
                if name in names or "ALL" in names:
                    script = "\n".join(re.findall(_SETTING.format(name=r"commands\w*"), section))
                    found.append(Recipe(name, _as_shell(script), parent(path), is_own=True))
    return found


def _as_shell(script: str) -> str:
    """A line may start with the environments that it is for, or with `-` if it may fail."""
    script = re.sub(r"(?m)^\s*(?:[\w,!{}-]+: )?(?:[-!] )?", "", script)
    script = re.sub(r"\{env_?python\}", "python", re.sub(r"\{posargs:?([^{}]*)\}", r"\1", script))
    return re.sub(r"\{[^{}]*\}", "x", script)
