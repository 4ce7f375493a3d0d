"""Where Copilot CLI, Cursor and OpenCode keep the user's hook, and whether one of them is about to run it twice.

Copilot CLI and Cursor also run the hooks in Claude Code's settings. If both hooks answered, the first would use up an
approval and the second would deny the call.
"""

from __future__ import annotations

import os
import shlex
import sys

from sekisho.disk.world import join
from sekisho.places import lasting_entry
from sekisho.policy.document import SettingsError, load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.world import World
    from sekisho.hosts.request import Json

FLAT_HOSTS = ("copilot", "cursor")  # Their lists of hooks hold the handlers directly, with no groups.
_PACKAGE = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
ENTRY = lasting_entry() or os.path.join(_PACKAGE, "cli", "entry.py")
_TIMEOUT_SECONDS = 60  # The hook's own deadline must come first, since a timeout lets the call through.


def user_file(host: str, world: World) -> str:
    variable, default, name = {
        "copilot": ("COPILOT_HOME", ".copilot", "hooks/sekisho.json"),
        "cursor": ("", ".cursor", "hooks.json"),
        "opencode": ("XDG_CONFIG_HOME", ".config", "opencode/plugins/sekisho.js"),
    }[host]
    return world.native(join(world.home, f"{world.portable(world.environ.get(variable) or default)}/{name}"))


def command_words(host: str) -> list[str]:
    """`-I` keeps the project's files and the environment out of the hook; `-S` saves the time of `site`."""
    return [os.path.abspath(sys.executable), "-I", "-S", ENTRY, host]


def flat_handler(host: str) -> Json:
    words = command_words(host)
    if host == "copilot":
        return {"type": "command", "exec": words[0], "args": words[1:], "timeoutSec": _TIMEOUT_SECONDS}
    line = " ".join(f'"{word}"' for word in words) if sys.platform == "win32" else shlex.join(words)
    return {"command": line, "timeout": _TIMEOUT_SECONDS, "failClosed": True}


def has_own_hook(host: str, world: World) -> bool:
    """Whether the host's own file has this very copy decide every call. In any doubt it does not."""
    try:
        document = load(user_file(host, world))
    except SettingsError:
        return False
    if document is None or document.data.keys() != {"version", "hooks"} or document.data["version"] != 1:
        return False
    events = document.data["hooks"]
    handlers = events.get("PreToolUse" if host == "copilot" else "preToolUse") if isinstance(events, dict) else None
    return isinstance(handlers, list) and flat_handler(host) in handlers
