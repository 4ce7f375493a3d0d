"""Where each agent CLI keeps its hooks, what ours looks like there, and putting it in or taking it out.

The hook is `python -I -S .../cli/entry.py HOST`, so nothing in the project or the environment is imported. Neither path
names a version, so the hook outlasts an upgrade of Sekisho and a reinstall under another Python.
"""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sekisho.disk.world import join
from sekisho.gate.hooks import runs_ours
from sekisho.gate.saving import edit_for_everyone, edit_scope
from sekisho.hosts import codex, gemini, opencode_plugin, own_hooks
from sekisho.hosts.origin import when_gone
from sekisho.hosts.own_hooks import FLAT_HOSTS, command_words
from sekisho.policy.document import load
from sekisho.policy.settings import Settings
from sekisho.policy.writer import Edited, Editor, edit, preview

SCOPES = ("user", "local", "managed")
# The first event of each host is the one that decides a call.
EVENTS = {
    "claude": (
        *("PreToolUse", "PermissionDenied", "UserPromptExpansion", "DirectoryAdded"),
        *("UserPromptSubmit", "PermissionRequest", "PostToolUse", "PostToolUseFailure", "Stop", "SessionEnd"),
        "SessionStart",
    ),
    "codex": ("PreToolUse", "UserPromptSubmit", "PermissionRequest", "PostToolUse"),
    "gemini": ("BeforeTool", "BeforeAgent", "AfterTool", "Notification", "AfterAgent"),
    "copilot": ("PreToolUse", "UserPromptSubmit", "Notification", "PostToolUse", "PostToolUseFailure", "Stop"),
    "cursor": ("preToolUse", "beforeSubmitPrompt", "postToolUse", "postToolUseFailure"),
    "opencode": ("PreToolUse",),  # The plugin sends the others too.
}
# These run the hooks of every scope side by side, so a second one would spoil each approval that the first has used.
_USER_SCOPE_ONLY = (*FLAT_HOSTS, "opencode")
# These only tell the hook what has happened, or let it skip a prompt, so a hook that fails there blocks nothing.
_INFORMING = (
    *("UserPromptSubmit", "PermissionRequest", "Notification", "PostToolUse", "PostToolUseFailure", "AfterTool"),
    *("Stop", "SessionEnd", "AfterAgent", "SessionStart"),
)
# Claude Code need not wait for these. It must for `Stop`, or a client that then exits would cut the hook short.
_IN_BACKGROUND = ("PostToolUse", "PostToolUseFailure")
ENTRY = Path(own_hooks.ENTRY)

# Codex and Gemini let a call through when a hook is missing or is killed, and block only on status 2 with a message.
_NO_ANSWER = "Sekisho did not answer, so the call is blocked. Run: sekisho doctor"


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


def scopes_of(host: str) -> tuple[str, ...]:
    return ("user",) if host in _USER_SCOPE_ONLY else SCOPES


def hooks_file(host: str, scope: str, settings: Settings) -> str:
    world = settings.world
    if host in _USER_SCOPE_ONLY:
        return own_hooks.user_file(host, world)
    if host == "claude":
        return world.native(settings.file(scope))
    if host == "gemini":
        return world.native(gemini.settings_files(settings.start, world)[scope])
    folders = {
        "user": codex.user_folder(world),
        "local": join(settings.project, ".codex"),
        "managed": codex.managed_folder(world),
    }
    return world.native(join(settings.start, folders[scope] + "/hooks.json"))


def handler_for(host: str, scope: str) -> dict[str, Any]:
    """The handler of the event that decides a call."""
    words = command_words(host)
    if host in FLAT_HOSTS:
        return own_hooks.flat_handler(host)
    if host == "opencode":
        return opencode_plugin.handler_running(words)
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
    if host == "cursor" and event != EVENTS[host][0]:
        return {"command": handler["command"] + " || exit 0"}  # Status 2 would stop the user's message.
    if host == "copilot":
        return handler
    if event != "PreToolUse":
        handler |= {shell: "exit 0" for shell in ("bash", "powershell") if shell in handler}
    if event in _INFORMING and host == "claude":
        del handler["onFailure"]
        # A shell line goes through the user's CLAUDE_CODE_SHELL_PREFIX, so it is kept to an event that we can miss.
        if event == "SessionStart" and sys.platform != "win32":
            del handler["args"]
            handler["command"] = _line_that_reports_removal(command_words(host))
    elif event in _INFORMING and sys.platform == "win32":
        handler["command"] = handler["command"].removesuffix("exit 2 }") + "exit 0 }"
    elif event in _INFORMING:
        handler["command"] = shlex.join(command_words(host)) + " || true"
    if event in _IN_BACKGROUND and host == "claude":
        handler["async"] = True
    return handler


def _posix_line(words: list[str]) -> str:
    message = f"{_NO_ANSWER} -- if Sekisho is gone, then {when_gone(words[-1])}"
    return f"{shlex.join(words)} || /bin/sh -c {shlex.quote(f'echo {shlex.quote(message)} >&2; exit 2')}"


def _line_that_reports_removal(words: list[str]) -> str:
    """Claude Code blocks each call while the hook cannot start, but only a shell can then say what to do about it."""
    message = shlex.quote(f"Sekisho has been removed, so every call is blocked -- {when_gone(words[-1])}")
    is_there = f"test -x {shlex.quote(words[0])} && test -f {shlex.quote(str(ENTRY))}"
    return f"{is_there} || {{ echo {message} >&2; exit 1; }}; exec {shlex.join(words)}"


def _powershell_line(words: list[str]) -> str:
    """PowerShell runs a quoted path only after `&`, and turns a program's status 2 into 1 unless it is told to exit."""
    *program, host = words
    quoted = " ".join("'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'" for word in program)
    attempt = f"try {{ & {quoted} {host}; if ($?) {{ exit 0 }} }} catch {{}}"
    return f"& {{ {attempt}; [Console]::Error.WriteLine('{_NO_ANSWER}'); exit 2 }}"


def read_hooks(host: str, path: str) -> dict[str, Any] | None:
    """A host's hooks file, with the handlers in groups as Claude Code has them. None if there is no file."""
    if host == "opencode":
        handler = opencode_plugin.installed_handler(path)
        return handler and {"hooks": {EVENTS[host][0]: [{"hooks": [handler]}]}}
    document = load(path)
    if document is None:
        return None
    return _grouped(document.data) if host in FLAT_HOSTS else document.data


def _grouped(data: dict[str, Any]) -> dict[str, Any]:
    """A flat file with each handler as a group of its own, at the same position."""
    events = data.get("hooks")
    lists = {name: one for name, one in events.items() if isinstance(one, list)} if isinstance(events, dict) else {}
    return data | {"hooks": {name: list(map(_group_of, handlers)) for name, handlers in lists.items()}}


def _group_of(handler: object) -> dict[str, Any]:
    return {"hooks": [handler], "matcher": handler.get("matcher") if isinstance(handler, dict) else None}


def entry_for(host: str, scope: str) -> dict[str, Any]:
    """What goes into the list of the event that decides a call."""
    handler = handler_for(host, scope)
    return handler if host in FLAT_HOSTS else {"hooks": [handler]}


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
    if host == "opencode":
        return opencode_plugin.replace(hooks_file(host, scope, settings), handler_for(host, scope)["plugin"], dry_run)
    if host in FLAT_HOSTS:
        return apply_change(host, scope, settings, lambda editor: _install_flat(editor, host), dry_run)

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


def _install_flat(editor: Editor, host: str) -> None:
    if "version" not in editor.data:
        editor.set(("version",), 1)
    for event in EVENTS[host]:
        handler = _handler_at(event, host, "user")
        ours = [found for found in installed_in(_grouped(editor.data)) if found.event == event]
        if ours:
            editor.set(("hooks", event, ours[0].group), handler)
        else:
            editor.append(("hooks", event), handler)
        _remove_flat(editor, ours[1:])


def _remove_flat(editor: Editor, handlers: list[Installed]) -> None:
    """These hosts need the key `hooks`, so it stays even when it is empty."""
    for found in reversed(handlers):
        editor.delete(("hooks", found.event, found.group))
        if not editor.get(("hooks", found.event)):
            editor.delete(("hooks", found.event))


def _uninstall_flat(editor: Editor) -> None:
    _remove_flat(editor, list(installed_in(_grouped(editor.data))))


def uninstall(host: str, scope: str, settings: Settings, dry_run: bool = False) -> Edited:
    if host == "opencode":
        return opencode_plugin.replace(hooks_file(host, scope, settings), "", dry_run)
    if host in FLAT_HOSTS:
        return apply_change(host, scope, settings, _uninstall_flat, dry_run)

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
    return edit_for_everyone(path, change, settings.world.environ)
