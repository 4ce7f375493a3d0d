"""Whether a folder is trusted: by Claude Code's record in `~/.claude.json`, or by our own."""

from __future__ import annotations

import json

from sekisho.disk.world import is_under, join, upwards
from sekisho.places import state_folder
from sekisho.policy.document import SettingsError, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sekisho.disk.repository import Repository
    from sekisho.disk.world import World
    from sekisho.policy.editor import Editor

VERSION = 1
_MAX_HOST_FILE = 200_000_000


def own_file(world: World) -> str:
    """`{"version": 1, "trusted": [folder, ...], "created": [local settings file that we made, ...]}`"""
    return state_folder(world.environ) + "/trust.json"


def host_file(world: World) -> str:
    return join(world.portable(world.environ.get("CLAUDE_CONFIG_DIR") or world.home), ".claude.json")


def _data(path: str, errors: list[SettingsError] | None) -> dict[str, Any]:
    """What cannot be read trusts nothing, and is added to `errors`."""
    try:
        content = read_bytes(path, _MAX_HOST_FILE)
        data = {} if content is None else json.loads(content)  # `load` is too slow for a file of megabytes.
    except (SettingsError, ValueError, RecursionError):
        data = None
    if isinstance(data, dict):
        return data
    if errors is not None:
        errors.append(SettingsError(path, "cannot be read, so it is not known whether the project's hooks apply"))
    return {}


def _recorded(world: World, key: str, errors: list[SettingsError] | None = None) -> list[object]:
    data = _data(own_file(world), errors)
    listed = data.get(key) if data.get("version", VERSION) == VERSION else None
    return listed if isinstance(listed, list) else []


def _covering(start: str, repository: Repository | None) -> list[str]:
    """Trust in a folder passes to those inside it, but not into a repository."""
    if repository is None:
        return upwards(start)
    return [start, *(folder for folder in upwards(start) if is_under(folder, repository.root)), repository.main]


def by_host(world: World, start: str, repository: Repository | None, errors: list[SettingsError] | None = None) -> bool:
    projects = _data(world.native(host_file(world)), errors).get("projects")
    folders = _covering(start, repository)
    return isinstance(projects, dict) and any(
        isinstance(project, dict) and project.get("hasTrustDialogAccepted") is True and world.portable(name) in folders
        for name, project in projects.items()
    )


def by_us(world: World, start: str, repository: Repository | None, errors: list[SettingsError] | None = None) -> bool:
    trusted = _recorded(world, "trusted", errors)
    return any(folder in trusted for folder in _covering(start, repository))


def is_created(world: World, path: str) -> bool:
    """Whether we made this local settings file, which outside git is the only sign that it is the user's own."""
    return path in _recorded(world, "created")


def record(world: World, key: str, path: str, present: bool = True) -> bool:
    """Add a path to `trusted` or `created`, or take it out. Returns whether that changed anything."""
    from sekisho.policy.writer import edit  # It brings a lock library, which a hook must not load.

    def change(editor: Editor) -> None:
        if (version := editor.get(("version",), VERSION)) != VERSION:
            raise SettingsError(own_file(world), f"is in format {version}, which this Sekisho cannot read; upgrade it")
        if present:
            editor.set(("version",), VERSION)
            editor.append((key,), path)
        else:
            editor.remove((key,), path)

    return bool(edit(own_file(world), change, private=True, environ=world.environ))
