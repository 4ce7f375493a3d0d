"""The scripts of `package.json`."""

from __future__ import annotations

import json
import re

from sekisho.disk import globs
from sekisho.disk.world import FOLDER, parent
from sekisho.review.entry import Unsure
from sekisho.review.recipes import Recipe, upwards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from sekisho.review.scene import Scene

MAX_FOLDERS = 2000
_MANIFESTS = "package.json package.json5 package.yaml"


def _manifests(scene: Scene, path: str) -> Iterator[dict[str, Any]]:
    for text in scene.texts(path):
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            if "scripts" in text:  # bun and pnpm read more than JSON
                raise Unsure(f"the scripts in {path.rpartition('/')[2]} cannot be read") from None
            continue
        if isinstance(data, dict):
            yield data


def _workspace(scene: Scene) -> Iterator[str]:
    pending = [(scene.start, 0)]
    for folder, depth in pending:
        if len(pending) > MAX_FOLDERS:
            raise Unsure("the workspace has too many folders to look through")
        entries = scene.world.entries(folder)
        if any(name == "package.json" for name, _ in entries) or scene.writers(folder + "/package.json"):
            yield folder + "/package.json"
            if depth:
                continue
        inner = (name for name, kind in entries if kind == FOLDER and name[0] != "." and name != "node_modules")
        pending += [(f"{folder}/{name}", depth + 1) for name in inner if depth < 3]


def package_scripts(scene: Scene, folder: str, name: str, filters: list[str]) -> list[Recipe]:
    """A script with its `pre` and `post` ones. With `filters`, in every package that one of them may select."""
    recipes = []
    is_exact = all(re.fullmatch(r"@?\w[\w/-]*", wanted) for wanted in filters)
    patterns = [(prefix + name).split("*") for prefix in ("pre", "", "post")]
    for path in _workspace(scene) if filters else upwards(scene, folder, _MANIFESTS):
        for data in _manifests(scene, path):
            scripts = data.get("scripts")
            is_chosen = not filters or not is_exact or any(w in f"{data.get('name')} {path}" for w in filters)
            for key, script in scripts.items() if is_chosen and isinstance(scripts, dict) else ():
                if isinstance(script, str) and any(globs.joins(pattern, key) for pattern in patterns):
                    recipes.append(Recipe(key, script, parent(path), not scene.agent_wrote(path)))
    return recipes


def has_manifest(scene: Scene, folder: str) -> bool:
    return any(True for path in upwards(scene, folder, _MANIFESTS) for _ in _manifests(scene, path))
