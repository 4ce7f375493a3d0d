"""Cursor, which also runs the hooks in Claude Code's settings."""

from __future__ import annotations

import os

from sekisho.engine.decision import Call
from sekisho.hosts.client import Client
from sekisho.hosts.request import Request, calls_on, object_at, text_at, texts_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.world import World
    from sekisho.hosts.request import Host, Json

_ASKING_EVENTS = ("beforeShellExecution", "beforeMCPExecution")  # It ignores an ask in the others.
_PATHS = ("file_path", "path", "target_file", "target_directory")
_FILE_TOOLS = {
    "Read": ("Read", "file_path"),
    "Write": ("Write", "file_path"),
    "Edit": ("Edit", "file_path"),
    "Delete": ("Edit", "file_path"),
    "Grep": ("Grep", "path"),
}


class CursorClient(Client):
    def can_ask(self, host: Host) -> bool:
        return self.payload.get("hook_event_name") in _ASKING_EVENTS


def read(payload: Json, world: World) -> Request:
    roots = texts_at(payload, "workspace_roots") or [text_at(payload, "cwd") or "."]
    cwd, event = text_at(payload, "cwd") or roots[0], payload.get("hook_event_name")
    if event == "beforeShellExecution":
        tool, given = "Shell", {"command": payload.get("command")}
    elif event == "beforeReadFile":
        tool, given = "Read", {"file_path": payload.get("file_path")}
    else:
        tool, given = text_at(payload, "tool_name", required=True), object_at(payload, "tool_input")
    if event == "beforeMCPExecution" or tool.startswith("MCP:"):
        server = text_at(payload, "mcp_server_name") or "?"
        calls = [Call(f"mcp__{server}__{tool.removeprefix('MCP:')}", given, cwd)]
    elif tool == "Shell":
        folder = os.path.join(cwd, text_at(given, "working_directory", "cwd") or cwd)
        calls = [Call("PowerShell" if world.windows else "Bash", given, folder)]
    elif tool in _FILE_TOOLS:
        calls = calls_on(*_FILE_TOOLS[tool], texts_at(given, *_PATHS), given, cwd)
    else:
        calls = [Call(tool, given, cwd)]
    return Request(calls, roots)


def reply(verdict: str | None, text: str) -> Json:
    return {"permission": verdict, "user_message": text, "agent_message": text} if verdict else {}
