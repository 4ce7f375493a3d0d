"""The scripts of `package.json`."""

from __future__ import annotations

import json
import re

from sekisho.disk import globs
from sekisho.disk.world import FOLDER, parent
from sekisho.programs.actions import Unsure
from sekisho.programs.task_files.recipes import Recipe, nearest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from sekisho.programs.project import Project
    from sekisho.programs.tasks import Tasks

MAX_FOLDERS = 2000
_MANIFESTS = "package.json package.json5 package.yaml"
_WORKSPACE_FILES = "pnpm-workspace.yaml lerna.json"


def recipes(tasks: Tasks, project: Project, folder: str) -> list[Recipe]:
    """The scripts with their `pre` and `post` ones. With `packages`, in every package that one of them may select."""
    paths = nearest(project, folder, _MANIFESTS)
    is_for_all = list(tasks.packages) == ["*"]
    if tasks.packages and (not is_for_all or _has_workspaces(project, folder, paths) or "install" not in tasks.names):
        paths = list(dict.fromkeys([*paths, *_workspace(project, folder)]))
    patterns = [(prefix + name).split("*") for name in tasks.names for prefix in ("pre", "", "post")]
    found = []
    for path in paths:
        for data in _manifests(project, path):
            scripts = data.get("scripts")
            if not isinstance(scripts, dict) or not _may_be_chosen(f"{data.get('name')} {path}", tasks.packages):
                continue
            for key, script in scripts.items():
                if isinstance(script, str) and any(globs.joins(pattern, key) for pattern in patterns):
                    found.append(Recipe(key, script, parent(path), not project.agent_wrote(path)))
    return found


def _may_be_chosen(name_and_path: str, packages: Sequence[str]) -> bool:
    is_exact = all(re.fullmatch(r"@?\w[\w/-]*", wanted) for wanted in packages)
    return not packages or not is_exact or any(wanted in name_and_path for wanted in packages)


def _has_workspaces(project: Project, folder: str, manifests: list[str]) -> bool:
    declared = any('"workspaces"' in text for path in manifests for text in project.texts(path))
    return declared or bool(nearest(project, folder, _WORKSPACE_FILES))


def _manifests(project: Project, path: str) -> Iterator[dict[str, Any]]:
    for text in project.texts(path):
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            if "scripts" in text:  # Some package managers read more than JSON.
                raise Unsure(f"the scripts in {path.rpartition('/')[2]} cannot be read") from None
            continue
        if isinstance(data, dict):
            yield data


def _workspace(project: Project, folder: str) -> Iterator[str]:
    """The manifests in the first three levels of the project."""
    pending = [(project.root_of(folder), 0)]
    for place, depth in pending:
        if len(pending) > MAX_FOLDERS:
            raise Unsure("the workspace has too many folders to look through")
        entries = project.world.entries(place)
        if any(name == "package.json" for name, _ in entries) or project.writers(place + "/package.json"):
            yield place + "/package.json"
            if depth:
                continue
        inner = [name for name, kind in entries if kind is FOLDER and name[0] != "." and name != "node_modules"]
        if depth < 3:
            pending += [(f"{place}/{name}", depth + 1) for name in inner]
