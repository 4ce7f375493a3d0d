"""Send a hook its payloads."""

import json
import subprocess
import sys

from sekisho import World
from sekisho.hosts.hook import answer
from sekisho.hosts.installation import ENTRY

EVENTS = {"gemini": "BeforeTool", "cursor": "preToolUse"}


def payload(project, host, tool, given, **more):
    marks = {
        "claude": {"permission_mode": "default", "prompt_id": "p"},
        "codex": {"permission_mode": "default", "turn_id": "t"},
        "cursor": {"cursor_version": "2", "workspace_roots": [str(project.app)]},
    }
    common = {"session_id": "s", "cwd": str(project.app), "hook_event_name": EVENTS.get(host, "PreToolUse")}
    return common | marks.get(host, {"timestamp": "now"}) | {"tool_name": tool, "tool_input": given} | more


def reply(project, host, tool, given, env=None, **more):
    """Cursor and Copilot reach us through Claude Code's hook."""
    installed_in = host if host in ("codex", "gemini", "opencode") else "claude"
    return answer(installed_in, payload(project, host, tool, given, **more), World(project.env | (env or {})))


def said(project, host, tool, given, **more):
    """The verdict, from where that host looks for it. None for no opinion."""
    found = reply(project, host, tool, given, **more) or {}
    if host in ("claude", "codex"):
        return found.get("hookSpecificOutput", {}).get("permissionDecision")
    return found.get({"cursor": "permission", "copilot": "permissionDecision"}.get(host, "decision"))


def run_hook(project, host, sent, *flags, entry=ENTRY, env=None, **options):
    """As installed."""
    options = {"cwd": project.app, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    sent = sent if isinstance(sent, bytes) else json.dumps(sent).encode()
    command = [sys.executable, "-I", "-S", *flags, entry, host]
    return subprocess.run(command, input=sent, env=project.env | (env or {}), timeout=60, **options)
