"""Whether this copy of Sekisho is fit to be a hook: it must last, be out of the agent's reach, and start quickly."""

from __future__ import annotations

import compileall
import os
import stat
import sys
import tempfile
from pathlib import Path

from sekisho.compiled import Pack
from sekisho.hosts.installation import ENTRY
from sekisho.policy.settings import Settings

PACKAGE = Path(__file__).resolve().parent.parent


def unfit(settings: Settings, hooks_file: str) -> str | None:
    """Why a hook in `hooks_file` should not run this copy."""
    world = settings.world
    home = Path(world.native(world.home)).resolve()
    roots = [settings.project, *([settings.repository.root] if settings.repository else [])]
    projects = [root for root in (Path(world.native(root)) for root in roots) if not home.is_relative_to(root)]
    temporary = {Path(folder).resolve() for folder in (tempfile.gettempdir(), "/tmp", "/var/tmp")}
    caches = [home / ".cache", home / "Library/Caches", home / ".local/pipx/.cache"]
    caches += [Path(world.environ[name]) for name in ("XDG_CACHE_HOME", "UV_CACHE_DIR") if world.environ.get(name)]
    environment = Path(sys.prefix).resolve()
    caches += [folder for folder in environment.parents if (folder / "CACHEDIR.TAG").is_file()]
    # A scratch home in a temporary folder lasts no longer than a copy in one.
    passing = [] if any(map(Path(hooks_file).resolve().is_relative_to, temporary)) else list(temporary)
    for place in (environment, PACKAGE):
        if any(place.is_relative_to(project) for project in projects):
            return f"this copy is inside the project ({place}), where the agent could edit its own hook"
        if any(place.is_relative_to(folder.resolve()) for folder in caches + passing):
            return f"this copy is in a throw-away environment ({place}), and every call would be blocked once it goes"
    if not ENTRY.is_file():
        return f"this copy is not in a folder of its own ({PACKAGE})"
    return None


def closed_to_others() -> Path | None:
    """A folder that keeps other users from running this copy."""
    folders = (
        folder for file in (ENTRY, Path(sys.executable), Path(sys.executable).resolve()) for folder in file.parents
    )
    return next((folder for folder in folders if not folder.stat().st_mode & stat.S_IXOTH), None)


def compile_bytecode() -> None:
    """Some installers leave this undone. Where the package cannot be written, `entry.py` keeps a cache of its own."""
    if os.access(PACKAGE, os.W_OK):
        before, sys.pycache_prefix = sys.pycache_prefix, None  # the isolated hook ignores a prefix of the user's
        try:
            compileall.compile_dir(PACKAGE, quiet=2, optimize=0)
            Pack().add(map(str, PACKAGE.rglob("*.py")))
        finally:
            sys.pycache_prefix = before
