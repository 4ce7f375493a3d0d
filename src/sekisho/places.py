"""The folders that Sekisho and Claude Code keep their files in, for a given environment."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def home_folder(environ: Mapping[str, str]) -> str:
    """Claude Code's home: `$HOME`, but on Windows `%USERPROFILE%`, even where Git Bash or the user has set `HOME`."""
    names = ("USERPROFILE", "HOME") if sys.platform == "win32" else ("HOME", "USERPROFILE")
    return _home(environ, names)


def _home(environ: Mapping[str, str], names: tuple[str, ...]) -> str:
    """The first of these variables that is set, without a trailing slash, else what the system says, else the root.

    Raises NotADirectoryError for a relative one, with which a project could bring its own user settings and trust.
    """
    for name in names:
        if home := environ.get(name):
            if home[0] not in "/\\" and home[1:2] != ":":
                raise NotADirectoryError(f"{name} must be an absolute path, not {home!r}")
            return _trimmed(home)
    home = os.path.expanduser("~")
    return _trimmed(home) if os.path.isabs(home) else os.sep


def config_folder(environ: Mapping[str, str]) -> str:
    """Claude Code's folder: `$CLAUDE_CONFIG_DIR`, else `~/.claude`."""
    return _trimmed(environ.get("CLAUDE_CONFIG_DIR") or os.path.join(home_folder(environ), ".claude"))


def state_folder(environ: Mapping[str, str]) -> str:
    """Our own folder: `$XDG_STATE_HOME/sekisho`, else `~/.local/state/sekisho`, where `$HOME` counts on Windows too."""
    base = environ.get("XDG_STATE_HOME", "")
    if not os.path.isabs(base):  # As XDG says: a relative one would put our state inside the project.
        base = os.path.join(_home(environ, ("HOME", "USERPROFILE")), ".local", "state")
    return os.path.join(_trimmed(base), "sekisho")


def lasting_entry() -> str | None:
    """The copy of `cli/entry.py` that a wheel installs, at a path which names no version of Python.

    None where the package is not in the usual place for that: in a checkout, or on Windows, whose paths name none.
    """
    package = os.path.dirname(os.path.realpath(__file__))
    prefix, found, _ = package.rpartition(f"/lib/python3.{sys.version_info.minor}/site-packages/sekisho")
    path = f"{prefix}/share/sekisho/cli/entry.py"
    return path if found and os.path.isfile(path) else None


def undo_folder(environ: Mapping[str, str]) -> str:
    return os.path.join(state_folder(environ), "undo")


def make_private_folder(folder: str) -> None:
    """Create `folder` and its missing parents, each for the owner alone."""
    if not os.path.isdir(folder):
        parent = os.path.dirname(folder)
        if parent and parent != folder:
            make_private_folder(parent)
        os.makedirs(folder, 0o700, exist_ok=True)


def without_waiting(path: str, flags: int, mode: int = 0o666) -> int:
    """An `opener` for `open` that does not hang on a pipe."""
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0), mode)


def short_path(path: str, start: str, home: str) -> str:
    """A path, with forward slashes, as a person would write it in the start directory."""
    if path.startswith(start + "/") and start != home:
        return path[len(start) + 1 :]
    return "~" + path[len(home) :] if f"{path}/".startswith(home + "/") and home != "/" else path


def _trimmed(folder: str) -> str:
    drive, rest = os.path.splitdrive(folder)
    return drive + (rest.rstrip("/" + os.sep) or rest[:1])
