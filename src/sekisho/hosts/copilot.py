"""Copilot CLI, which also runs the hooks in a project's Claude Code settings."""

from __future__ import annotations

from sekisho.engine.decision import Call
from sekisho.hosts.patch import calls_of_tool
from sekisho.hosts.request import Request, Search, calls_on, object_at, text_at, texts_at
from sekisho.hosts.search import ripgrep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.world import World
    from sekisho.hosts.request import Json

# Under `PreToolUse` it sends Claude Code's names for these, though with its own arguments.
_NAMES = {
    "bash": "Bash",
    "powershell": "PowerShell",
    "view": "Read",
    "create": "Write",
    "edit": "Edit",
    "str_replace_editor": "Edit",
    "apply_patch": "Edit",
    "grep": "Grep",
    "rg": "Grep",
    "glob": "Glob",
    "web_fetch": "WebFetch",
    "web_search": "WebSearch",
    "ask_user": "AskUserQuestion",
    "update_todo": "TodoWrite",
    "task": "Agent",
    "skill": "Skill",
}


def read(payload: Json, world: World) -> Request:
    cwd = text_at(payload, "cwd") or None
    tool = text_at(payload, "tool_name", "toolName", required=True)
    calls = _calls(_NAMES.get(tool, tool), payload, cwd, world)
    return Request(calls, [world.environ.get("COPILOT_PROJECT_DIR") or cwd or "."])


def reply(verdict: str | None, text: str) -> Json | None:
    return {"permissionDecision": verdict, "permissionDecisionReason": text} if verdict else None


def _calls(tool: str, payload: Json, cwd: str | None, world: World) -> list[Call]:
    key = "toolArgs" if "toolArgs" in payload else "tool_input"
    is_patch = tool == "Edit" and str(payload.get(key)).lstrip()[:1] != "{"
    given = {"patch": payload.get(key)} if is_patch else object_at(payload, key)
    paths = texts_at(given, "path", "paths", "file_path") if tool in ("Read", "Write", "Edit", "Grep", "Glob") else []
    if tool == "Edit" and not paths:
        return calls_of_tool(text_at(given, "patch", "input", required=True), cwd)
    if tool in ("Read", "Write", "Edit"):
        return calls_on("Read" if given.get("command") == "view" else tool, "file_path", paths, given, cwd)
    if tool == "Grep":
        folder = world.real(world.portable(cwd or "/"))
        tree = ripgrep(folder, text_at(given, "glob"), "a glob or paths", hidden=True, ignores=True)
        return [Search({**given, "path": path}, cwd, tree) for path in paths or ["."]]
    if tool == "Glob":
        return calls_on(tool, "path", paths, given, cwd)
    if tool == "Agent":
        return calls_on(tool, "subagent_type", texts_at(given, "agent_type"), given, cwd)
    return [Call("PowerShell" if tool == "Bash" and world.windows else tool, given, cwd)]
