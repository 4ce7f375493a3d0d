"""What a commit must be able to write, and which of git's files make it run code."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from sekisho.disk import globs
from sekisho.disk.world import FOLDER, is_under, join

if TYPE_CHECKING:
    from collections.abc import Iterable

    from sekisho.disk.repository import Repository

CONTROLS = frozenset(("hooks", "config", "config.worktree", "commondir", "gitdir"))


def _values(text: str, key: str) -> list[str]:
    return [value.strip().strip('"') for value in re.findall(rf"(?im)(?:^|\])[ \t]*{key}[ \t]*=([^\n#;]+)", text)]


def writable_folder(repository: Repository) -> str | None:
    """Where a commit goes. Anyone can write a `.git` file, so the folder that it names must name it in return."""
    world, folder = repository.world, repository.common_folder
    if world.kind(folder) != FOLDER or world.real(folder) != folder:
        return None
    if folder == join(repository.root, ".git") or folder != repository.git_folder:
        return folder
    checkouts = _values(world.text(folder + "/config") or "", "worktree")  # a submodule
    return folder if repository.root in (world.real(path, folder) for path in checkouts) else None


def configured_paths(repository: Repository) -> list[str]:
    """The hooks folder and the further configuration files that git's configuration names."""
    world = repository.world
    files = [repository.common_folder + "/config", repository.git_folder + "/config.worktree"]
    files += [world.home + "/.gitconfig", world.home + "/.config/git/config"]
    hooks = []
    for file in files:  # The list grows as includes are found.
        text = world.text(file) or ""
        if "path" in text.lower():
            hooks += [join(repository.root, world.expand_home(path)) for path in _values(text, "hookspath")]
            sections = "".join(re.findall(r"(?ims)^\s*\[include.*?(?=^\s*\[|\Z)", text))
            included = (join(os.path.dirname(file), world.expand_home(path)) for path in _values(sections, "path"))
            files += [path for path in included if path not in files]
    return [path for path in hooks if not is_under(repository.root, path)] + files


def is_control(inner: list[str]) -> bool:
    """Whether a path in a git folder, given as lower-case names, is a hook or configuration, or points to them."""
    if inner[0] in ("modules", "worktrees"):  # These hold further git folders, at any depth.
        return not CONTROLS.isdisjoint(inner)
    return inner[0] in CONTROLS


def exclusions(repository: Repository, hidden: Iterable[str]) -> dict[str, bytes]:
    """The sandbox's own `info/exclude`, with the hidden paths added: `git add -A` would stop at the first of them."""
    file, root = repository.common_folder + "/info/exclude", repository.root
    lines = [globs.escape(path[len(root) :]) for path in hidden if is_under(path, root) and "\n" not in path]
    if not lines or repository.world.real(file) != file:
        return {}
    before = repository.world.read(file)
    if before is None:
        return {}
    return {file: b"\n".join([before, *map(os.fsencode, lines), b""])}
