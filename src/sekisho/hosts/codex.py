"""Codex: shell calls, patches, images and MCP tools."""

from __future__ import annotations

import os

from sekisho.engine.decision import Call
from sekisho.hosts.claude import reply as reply
from sekisho.hosts.client import Client
from sekisho.hosts.patch import calls_in_shell, calls_of_tool
from sekisho.hosts.request import Request, calls_on, object_at, text_at, texts_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.world import World
    from sekisho.engine.decision import Decision
    from sekisho.hosts.request import Json

_NAMES = {"web_search": "WebSearch", "update_plan": "TodoWrite", "request_user_input": "AskUserQuestion"}


class CodexClient(Client):
    def inner_calls(self, decision: Decision) -> list[Call]:
        """The edits of a patch that Codex is given through the shell."""
        return calls_in_shell(decision.parts) if decision.call.tool == "Bash" else []


def read(payload: Json, world: World) -> Request:
    tool, given = text_at(payload, "tool_name", required=True), object_at(payload, "tool_input")
    cwd = text_at(payload, "cwd") or None
    if tool == "apply_patch":
        calls = calls_of_tool(text_at(given, "command", required=True), cwd)
    elif tool == "view_image":
        calls = calls_on("Read", "file_path", texts_at(given, "path"), given, cwd)
    elif tool == "spawn_agent":
        calls = calls_on("Agent", "subagent_type", texts_at(given, "agent_type"), given, cwd)
    else:
        calls = [Call("PowerShell" if tool == "Bash" and world.windows else _NAMES.get(tool, tool), given, cwd)]
    # The model picks the payload's `cwd` for each call, so it must not pick the policy. We are run in the session's.
    return Request(calls, [os.curdir, cwd or os.curdir], payload.get("permission_mode"))
