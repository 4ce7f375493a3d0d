"""What each agent CLI can express, and a hook's payload in our terms.

Each host has a module of its name. Its `read(payload, world)` gives a `Request`, and its `reply(verdict, text)` the
answer as JSON data, where a verdict of None means no opinion. A host with quirks also has a subclass of `Client`.
"""

from __future__ import annotations

import json

from sekisho.engine.decision import Call
from sekisho.engine.modes import mode_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sekisho.disk.walk import Tree
    from sekisho.engine.modes import Mode

    Json = dict[str, Any]


class Host:
    """Every host can deny.

    `asks`: an ask reaches the user, and never replaces a refusal of the host's own.
    `allows`: an allow skips the prompt, and leaves the host's own deny rules and sandbox in force.
    `answers_prompts`: at the level `auto` the hook can answer a prompt, as far as the host's `Client` agrees.
    `filters`: its search leaves out what `Read` rules deny.
    `flat_mcp`: what it puts between a server and a tool, if its names for MCP tools lose their spelling.
    """

    __slots__ = ("title", "asks", "allows", "answers_prompts", "filters", "flat_mcp")

    def __init__(
        self, title: str, asks: bool, allows: bool, filters: bool, flat_mcp: str | None, answers_prompts: bool = False
    ) -> None:
        self.title = title
        self.asks = asks
        self.allows = allows
        self.answers_prompts = answers_prompts
        self.filters = filters
        self.flat_mcp = flat_mcp


HOSTS = {
    "claude": Host("Claude Code", asks=True, allows=True, filters=True, flat_mcp=None, answers_prompts=True),
    # It takes an ask for a failed hook. Its allow can lift the sandbox, and the payload does not say when.
    "codex": Host("Codex", asks=False, allows=False, filters=False, flat_mcp="__", answers_prompts=True),
    # Its ask turns even a deny of its own policy into a prompt.
    "gemini": Host("Gemini CLI", asks=False, allows=False, filters=False, flat_mcp="_"),
    "cursor": Host("Cursor", asks=False, allows=False, filters=False, flat_mcp="__"),
    # Its allow overrides even its own deny rules.
    "copilot": Host("Copilot CLI", asks=True, allows=False, filters=False, flat_mcp="-", answers_prompts=True),
    # A plugin can only stop a call.
    "opencode": Host("OpenCode", asks=False, allows=False, filters=False, flat_mcp="_"),
}


def title_of(host: str) -> str:
    """The agent's name for a person. A program that embeds the gate chooses its own."""
    return HOSTS[host].title if host in HOSTS else host


def session_of(payload: Json, host: str) -> str:
    return text_at(payload, "session_id", "sessionId", "conversation_id") or host


class Search(Call):
    """A call that reads what `tree` reaches under a folder."""

    __slots__ = ("tree",)

    def __init__(self, input: Json, cwd: str | None, tree: Tree) -> None:
        super().__init__("Grep", input, cwd)
        self.tree = tree


class Request:
    """One call of the host's, as the `calls` of ours that it may amount to. The strictest of them decides.

    `starts` are the start directory, then any other folders whose rules hold too. Every call keeps all of the host's
    input that has an effect, since an approval to retry is tied to one of them.
    """

    __slots__ = ("calls", "starts", "mode")

    def __init__(self, calls: list[Call], starts: list[str], mode: object = None) -> None:
        self.calls = calls
        self.starts = starts
        self.mode = _known_mode("default" if mode is None else mode)


def _known_mode(name: object) -> Mode | None:
    """None for a mode that a newer client has and we do not know."""
    try:
        return mode_named(name)
    except ValueError:
        return None


def text_at(data: Json, *names: str, required: bool = False) -> str:
    """The text under the first of `names` that has any. Raises ValueError for a value of another type."""
    for name in names:
        if not isinstance(value := data.get(name), str | None):
            raise ValueError(f"`{name}` must be a string")
        if value:
            return value
    if required:
        raise ValueError(f"`{names[0]}` is missing")
    return ""


def texts_at(data: Json, *names: str) -> list[str]:
    """All the text under `names`, each of which holds a string or a list of them."""
    found = []
    for name in names:
        for value in values if isinstance(values := data.get(name), list) else [values]:
            found.append(text_at({name: value}, name))
    return list(filter(None, found))


def object_at(data: Json, name: str) -> Json:
    """An object, which some hosts send as JSON text."""
    value = data.get(name)
    if isinstance(value, str) and value.lstrip()[:1] == "{":
        value = json.loads(value)
    if not isinstance(value, dict):
        raise ValueError(f"`{name}` must be an object")
    return value


def calls_on(tool: str, field: str, values: list[str], given: Json, cwd: str | None) -> list[Call]:
    """One call for each value of a tool's main field. With none, one that the engine refuses or gives a default."""
    rest = {name: value for name, value in given.items() if name != field}
    return [Call(tool, {field: value, **rest}, cwd) for value in dict.fromkeys(values)] or [Call(tool, rest, cwd)]
