"""Codex: shell calls, patches, images and MCP tools."""

from __future__ import annotations

import os

from sekisho.disk.world import join, upwards
from sekisho.engine.decision import Call
from sekisho.history.tail import latest_record
from sekisho.hosts.claude import reply as reply
from sekisho.hosts.client import Client
from sekisho.hosts.patch import calls_in_shell, calls_of_tool
from sekisho.hosts.request import Request, calls_on, object_at, text_at, texts_at
from sekisho.policy.document import SettingsError, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.world import World
    from sekisho.engine.decision import Decision
    from sekisho.hosts.request import Json

_NAMES = {"web_search": "WebSearch", "update_plan": "TodoWrite", "request_user_input": "AskUserQuestion"}


class CodexClient(Client):
    allows_only_at_prompt = True

    def inner_calls(self, decision: Decision) -> list[Call]:
        """The edits of a patch that Codex is given through the shell."""
        return calls_in_shell(decision.parts) if decision.call.tool == "Bash" else []

    def prompts_a_person(self) -> bool:
        return self._turn().get("approvals_reviewer") == "user"

    def may_allow(self, decision: Decision) -> bool:
        """A yes also lets the command leave the sandbox, and the payload does not say if it will. So none may be on."""
        turn = self._turn()
        sandbox, collaboration = turn.get("sandbox_policy"), turn.get("collaboration_mode")
        is_planning = isinstance(collaboration, dict) and collaboration.get("mode") == "plan"
        is_unconfined = sandbox == {"type": "danger-full-access"}
        return decision.call.tool in ("Bash", "PowerShell") and is_unconfined and not (is_planning or self._has_rules())

    def _turn(self) -> Json:
        """The settings of the present turn, from Codex's record of the session. Empty if they are not found."""
        record = latest_record(text_at(self.payload, "transcript_path"), "turn_context") or {}
        turn = record.get("payload")
        return turn if isinstance(turn, dict) and turn.get("turn_id") == self.payload.get("turn_id") else {}

    def _has_rules(self) -> bool:
        """Whether one of Codex's own rules may be why it prompts. We do not read their language."""
        world = self.world
        system = managed_folder(world)
        folders = [system, user_folder(world), *(join(folder, ".codex") for folder in upwards(self.settings.start))]
        try:
            paths = [path for folder in folders for path in _files_in(world.native(f"{folder}/rules"))]
            texts = [read_bytes(path) or b"" for path in [*paths, world.native(f"{system}/requirements.toml")]]
        except (OSError, SettingsError):
            return True
        return any(b"prompt" in text or b"forbidden" in text for text in texts)


def managed_folder(world: World) -> str:
    return "/c/ProgramData/OpenAI/Codex" if world.windows else "/etc/codex"


def user_folder(world: World) -> str:
    return world.portable(world.environ.get("CODEX_HOME") or join(world.home, ".codex"))


def _files_in(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in os.listdir(folder)]
    except (FileNotFoundError, NotADirectoryError):
        return []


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
