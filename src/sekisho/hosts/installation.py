"""Where each agent CLI keeps its hooks, what ours looks like there, and putting it in or taking it out."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sekisho.disk.world import join
from sekisho.gate.hooks import runs_ours
from sekisho.gate.saving import edit_scope
from sekisho.hosts import gemini
from sekisho.policy.settings import Settings
from sekisho.policy.writer import Edited, Editor, edit, preview

SCOPES = ("user", "local", "managed")
# The first event of each host is the one that decides a call.
EVENTS = {
    "claude": (
        *("PreToolUse", "PermissionDenied", "UserPromptExpansion", "DirectoryAdded"),
        *("UserPromptSubmit", "PermissionRequest", "PostToolUse", "PostToolUseFailure"),
    ),
    "codex": ("PreToolUse", "UserPromptSubmit", "PermissionRequest", "PostToolUse"),
    "gemini": ("BeforeTool", "BeforeAgent", "AfterTool"),
}
# These only tell the hook what has happened, or let it skip a prompt, so a hook that fails there blocks nothing.
_INFORMING = ("UserPromptSubmit", "PermissionRequest", "PostToolUse", "PostToolUseFailure", "AfterTool")
_IN_BACKGROUND = ("PostToolUse", "PostToolUseFailure")  # Claude Code need not wait for these.
ENTRY = Path(__file__).resolve().parent.with_name("cli") / "entry.py"

# Codex and Gemini let a call through when a hook is missing or is killed, and block only on status 2 with a message.
_NO_ANSWER = "Sekisho did not answer, so the call is blocked. Run: sekisho doctor"
_OR_BLOCK = f" || /bin/sh -c 'echo {_NO_ANSWER} >&2; exit 2'"


@dataclass(frozen=True)
class Installed:
    """One of our handlers in a hooks file: `hooks.<event>[group].hooks[index]`."""

    event: str
    group: int
    index: int
    handler: dict[str, Any]
    matcher: object

    @property
    def sees_every_tool(self) -> bool:
        is_too_late = self.handler.get("async") and self.event not in _IN_BACKGROUND
        return self.matcher in (None, "", "*", ".*") and not (self.handler.get("if") or is_too_late)


def hooks_file(host: str, scope: str, settings: Settings) -> str:
    world = settings.world
    if host == "claude":
        return world.native(settings.file(scope))
    if host == "gemini":
        return world.native(gemini.settings_files(settings.start, world)[scope])
    folders = {
        "user": world.portable(world.environ.get("CODEX_HOME") or join(world.home, ".codex")),
        "local": join(settings.project, ".codex"),
        "managed": "/c/ProgramData/OpenAI/Codex" if world.windows else "/etc/codex",
    }
    return world.native(join(settings.start, folders[scope] + "/hooks.json"))


def handler_for(host: str, scope: str) -> dict[str, Any]:
    """`-I` keeps the project's files and the environment out of the hook; `-S` saves the time of `site`."""
    words = [os.path.abspath(sys.executable), "-I", "-S", str(ENTRY), host]
    on_windows = sys.platform == "win32"
    if host == "claude":
        handler = {"type": "command", "command": words[0], "args": words[1:], "onFailure": "block"}
        if scope == "local":
            # Copilot runs the hooks of a project's file too. It drops `args`, and prefers its shell's key to `command`.
            handler["bash"] = shlex.join(words)
            if on_windows:
                handler["powershell"] = _powershell_line(words)
        return handler
    handler = {"type": "command", "command": _powershell_line(words) if on_windows else _posix_line(words)}
    if host == "gemini":
        handler["name"] = "sekisho"
    return handler


def _handler_at(event: str, host: str, scope: str) -> dict[str, Any]:
    """Copilot needs only `PreToolUse`. Its other payloads are not Claude Code's, and a hook that fails there denies."""
    handler = handler_for(host, scope)
    if event != "PreToolUse":
        handler |= {shell: "exit 0" for shell in ("bash", "powershell") if shell in handler}
    if event in _INFORMING and host == "claude":
        del handler["onFailure"]
    elif event in _INFORMING and sys.platform != "win32":
        handler["command"] = handler["command"].removesuffix(_OR_BLOCK) + " || true"
    if event in _IN_BACKGROUND and host == "claude":
        handler["async"] = True
    return handler


def _posix_line(words: list[str]) -> str:
    return shlex.join(words) + _OR_BLOCK


def _powershell_line(words: list[str]) -> str:
    """PowerShell runs a quoted path only after `&`, and turns a program's status 2 into 1 unless it is told to exit."""
    *program, host = words
    quoted = " ".join("'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'" for word in program)
    attempt = f"try {{ & {quoted} {host}; if ($?) {{ exit 0 }} }} catch {{}}"
    return f"& {{ {attempt}; [Console]::Error.WriteLine('{_NO_ANSWER}'); exit 2 }}"


def installed_in(data: dict[str, Any]) -> Iterator[Installed]:
    """Our handlers, from this copy or any other, in the order of the file."""
    events = data.get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        for group_index, group in _objects(groups):
            for index, handler in _objects(group.get("hooks")):
                if runs_ours(handler):
                    yield Installed(event, group_index, index, handler, group.get("matcher"))


def install(host: str, scope: str, settings: Settings, dry_run: bool = False) -> Edited:
    """A handler of ours that is there is replaced where it stands, since Codex ties trust in a hook to its position."""

    def change(editor: Editor) -> None:
        for event in EVENTS[host]:
            handler = _handler_at(event, host, scope)
            ours = [found for found in installed_in(editor.data) if found.event == event]
            kept = next((found for found in ours if found.sees_every_tool), None)
            if kept:
                editor.set(("hooks", event, kept.group, "hooks", kept.index), handler)
            else:
                editor.append(("hooks", event), {"hooks": [handler]})
            _remove(editor, [found for found in ours if found is not kept])
        if (host, scope) == ("gemini", "managed"):
            editor.set(("hooksConfig", "enabled"), True)  # or any project could switch hooks off

    return apply_change(host, scope, settings, change, dry_run)


def uninstall(host: str, scope: str, settings: Settings, dry_run: bool = False) -> Edited:
    def change(editor: Editor) -> None:
        ours = list(installed_in(editor.data))
        _remove(editor, ours)
        is_last = ours and "hooks" not in editor.data
        if (host, scope) == ("gemini", "managed") and is_last and editor.get(("hooksConfig",)) == {"enabled": True}:
            editor.delete(("hooksConfig",))

    return apply_change(host, scope, settings, change, dry_run)


def _objects(items: object) -> list[tuple[int, dict[str, Any]]]:
    return [(i, item) for i, item in enumerate(items) if isinstance(item, dict)] if isinstance(items, list) else []


def _remove(editor: Editor, handlers: list[Installed]) -> None:
    """Take them out, with the lists and objects that they leave empty."""
    for found in reversed(handlers):
        group = ("hooks", found.event, found.group)
        editor.delete((*group, "hooks", found.index))
        for holder, entry in (((*group, "hooks"), group), (group[:2], group[:2]), (group[:1], group[:1])):
            if not editor.get(holder):
                editor.delete(entry)
            else:
                break


def apply_change(
    host: str, scope: str, settings: Settings, change: Callable[[Editor], object], dry_run: bool
) -> Edited:
    path = hooks_file(host, scope, settings)
    planned = preview(path, change)
    if dry_run or not planned:
        return planned
    if (host, scope) == ("claude", "local"):
        return edit_scope(settings, scope, change)
    if scope != "managed":
        return edit(path, change, environ=settings.world.environ)
    before = os.umask(0o022)  # every user's agent has to read it
    try:
        return edit(path, change, environ=settings.world.environ)
    finally:
        os.umask(before)
