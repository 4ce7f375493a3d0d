"""The way to a host's own module. Only the host that has called the hook is imported."""

from __future__ import annotations

from sekisho.hosts.client import Client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sekisho.disk.world import World
    from sekisho.hosts.request import Json, Request


class Adapter:
    """`read` and `reply` translate, as `request.py` describes. `client` is the class for the running agent."""

    def __init__(
        self,
        read: Callable[[Json, World], Request],
        reply: Callable[[str | None, str], Json | None],
        client: type[Client] = Client,
    ) -> None:
        self.read = read
        self.reply = reply
        self.client = client


def adapter_for(host: str) -> Adapter:
    if host == "claude":
        from sekisho.hosts import claude, claude_client

        return Adapter(claude.read, claude.reply, claude_client.ClaudeClient)
    if host == "codex":
        from sekisho.hosts import codex

        return Adapter(codex.read, codex.reply, codex.CodexClient)
    if host == "gemini":
        from sekisho.hosts import gemini

        return Adapter(gemini.read, gemini.reply)
    if host == "copilot":
        from sekisho.hosts import copilot, copilot_client

        return Adapter(copilot.read, copilot.reply, copilot_client.CopilotClient)
    if host == "cursor":
        from sekisho.hosts import cursor

        return Adapter(cursor.read, cursor.reply, cursor.CursorClient)
    if host == "opencode":
        from sekisho.hosts import opencode

        return Adapter(opencode.read, opencode.reply)
    raise ValueError(f"{host!r} is not a host")


def is_second_hook(host: str, installed_in: str, world: World) -> bool:
    """Whether the host has reached us through Claude Code's settings, though its own hook answers too."""
    if installed_in != "claude" or host not in ("copilot", "cursor"):
        return False
    from sekisho.hosts.own_hooks import has_own_hook

    return has_own_hook(host, world)


def sender_of(payload: Json, installed_in: str) -> str:
    """Other agents run or import Claude Code's hooks, and would take its answers for no opinion."""
    if "cursor_version" in payload or "workspace_roots" in payload:
        return "cursor"
    if payload.get("hook_event_name") in ("BeforeTool", "AfterTool", "BeforeAgent"):
        return "gemini"
    if installed_in != "claude":
        return installed_in
    if "toolName" in payload or ("timestamp" in payload and "permission_mode" not in payload):
        return "copilot"
    return "codex" if "turn_id" in payload and "prompt_id" not in payload else "claude"
