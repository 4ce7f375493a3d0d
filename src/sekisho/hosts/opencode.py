"""OpenCode. It has no command hooks, so our plugin (`opencode_plugin.js`) makes the payloads and reads the replies."""

from __future__ import annotations

import os

from sekisho.engine.decision import Call
from sekisho.hosts.patch import calls_of_tool
from sekisho.hosts.request import Request, Search, calls_on, object_at, text_at, texts_at
from sekisho.hosts.search import ripgrep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.world import World
    from sekisho.hosts.request import Json

# For each of the host's tools: our name for it, our name for its main field, and the host's name for that field.
_TOOLS = {
    "read": ("Read", "file_path", "filePath"),
    "lsp": ("Read", "file_path", "filePath"),
    "write": ("Write", "file_path", "filePath"),
    "edit": ("Edit", "file_path", "filePath"),
    "glob": ("Glob", "path", "path"),
    "webfetch": ("WebFetch", "url", "url"),
    "websearch": ("WebSearch", "query", "query"),
    "skill": ("Skill", "skill", "name"),
    "task": ("Agent", "subagent_type", "subagent_type"),
}
_NAMES = {
    "question": "AskUserQuestion",
    "todowrite": "TodoWrite",
    "plan_enter": "EnterPlanMode",
    "plan_exit": "ExitPlanMode",
}
_FIELDS = {"oldString": "old_string", "newString": "new_string", "replaceAll": "replace_all"}


def read(payload: Json, world: World) -> Request:
    cwd = text_at(payload, "cwd") or os.curdir
    tool, given = text_at(payload, "tool_name", required=True), object_at(payload, "tool_input")
    return Request(_calls(tool, given, cwd, world), [cwd])


def reply(verdict: str | None, text: str) -> Json:
    """Never empty, since the plugin takes silence for a failure."""
    return {"decision": verdict, "reason": text} if verdict else {}


def _calls(tool: str, given: Json, cwd: str, world: World) -> list[Call]:
    if tool.lower() == "bash":
        folder = os.path.join(cwd, text_at(given, "workdir") or cwd)
        return [Call("PowerShell" if world.windows else "Bash", given, folder)]
    if tool == "apply_patch":
        return calls_of_tool(text_at(given, "patchText", required=True), cwd)
    if tool == "grep":
        path = text_at(given, "path") or "."
        folder = world.real(world.portable(os.path.join(cwd, path)))
        tree = ripgrep(folder, text_at(given, "include"), "include or path", hidden=True, ignores=True)
        return [Search({**given, "path": path}, cwd, tree)]
    if tool in _TOOLS:
        name, our_field, its_field = _TOOLS[tool]
        rest = {_FIELDS.get(field, field): value for field, value in given.items() if field != its_field}
        return calls_on(name, our_field, texts_at(given, its_field), rest, cwd)
    # It names an MCP tool `server_tool`, with nothing to tell that from a plugin's own tool.
    return [Call(_NAMES.get(tool, f"mcp_{tool}" if "_" in tool else tool), given, cwd)]
