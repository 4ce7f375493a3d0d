"""Whether the hooks are installed, really answer, and have not been switched off."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sekisho.hosts import claude
from sekisho.hosts.installation import (
    EVENTS,
    SCOPES,
    Installed,
    handler_for,
    hooks_file,
    installed_in,
    read_hooks,
    scopes_of,
)
from sekisho.hosts.levels import KEYS, Level, level_named
from sekisho.hosts.request import HOSTS
from sekisho.policy.document import SettingsError
from sekisho.policy.rules import Source
from sekisho.policy.settings import Settings

OK, NOTE, PROBLEM = "ok", "note", "problem"
_TRIAL_SECONDS = 30
_TRIAL_RULE = "Bash(sekisho-trial *)"


@dataclass(frozen=True)
class Finding:
    """Every problem has a `fix`."""

    topic: str
    status: str
    text: str
    fix: str = ""


def try_hook(handler: dict[str, Any], settings: Settings) -> str | None:
    """Run a handler in a scratch home, on a call that a rule there denies. Returns what went wrong, if anything."""
    command = str(handler.get("command") or handler.get("exec"))
    line: list[str] | str = [command, *map(str, handler["args"])] if isinstance(handler.get("args"), list) else command
    if os.name == "nt" and command.startswith("& "):
        line = ["powershell", "-NoProfile", "-Command", command]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "settings.json").write_text(json.dumps({"permissions": {"deny": [_TRIAL_RULE]}}))
        # The second command asks whatever the rules are, since managed settings can drop the user's.
        call = {"tool_name": "Bash", "tool_input": {"command": "sekisho-trial run; sekisho trust"}, "cwd": scratch}
        names = ("CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "XDG_STATE_HOME")
        try:
            done = subprocess.run(
                line,
                shell=isinstance(line, str),
                input=json.dumps(call),
                cwd=scratch,
                env=os.environ | dict.fromkeys(names, scratch),
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_TRIAL_SECONDS,
            )
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            return str(error)
    # The scratch home has no level of its own, but the managed one holds there too.
    only_observes = level_named(settings.policy().value(*KEYS, scopes=("managed",))) is Level.OBSERVE
    if done.returncode == 0 and (only_observes or re.search(r'(ecision|permission)": "(deny|ask)"', done.stdout)):
        return None
    return done.stderr.strip().partition("\n")[0][:300] or f"it let a denied call pass (status {done.returncode})"


def is_installed(host: str, settings: Settings) -> bool:
    files = _files(host, settings) if host in EVENTS else ()
    return any(isinstance(data, dict) and any(installed_in(data)) for _, _, data in files)


def hooks(host: str, settings: Settings, is_required: bool = False) -> Iterator[Finding]:
    anywhere = False
    for scope, path, data in _files(host, settings):
        again = f"sekisho install {host}" if scope == "user" else f"sekisho install {host} --scope {scope}"
        if isinstance(data, SettingsError):
            if host != "claude":  # its files are the policy's, and are reported as such
                yield Finding(host, NOTE, f"cannot tell whether the hook is there: {data}")
            continue
        ours = list(installed_in(data))
        found = next((one for one in ours if one.event == EVENTS[host][0]), None)
        if found is None:
            continue
        anywhere = True
        is_current = found.handler == handler_for(host, scope)
        if not found.sees_every_tool:
            yield Finding(host, PROBLEM, f"the hook in {path} does not hold up every call", again)
        elif scope == "local" and not is_current:  # it may have come with the project
            yield Finding(host, PROBLEM, f"the hook in {path} is not this copy's, so it was not tried", again)
        elif failure := try_hook(found.handler, settings):
            yield Finding(host, PROBLEM, f"the hook in {path} does not answer: {failure}", again)
        elif missing := [event for event in EVENTS[host] if event not in (one.event for one in ours)]:
            yield Finding(host, NOTE, f"the hook in {path} answers, but is not told of {', '.join(missing)}", again)
        elif is_current:
            yield Finding(host, OK, f"the hook in {path} answers")
        else:
            yield Finding(host, NOTE, f"the hook in {path} answers, but is not the one that this copy installs", again)
    yield from switches(host, settings) if anywhere else [_absence(host, settings, is_required)]


def _absence(host: str, settings: Settings, is_required: bool) -> Finding:
    if is_required:
        return Finding(host, PROBLEM, "no hook is installed", f"sekisho install {host}")
    if shutil.which(host, path=settings.world.environ.get("PATH")):
        return Finding(host, NOTE, f"{HOSTS[host].title} is here, without the hook", f"sekisho install {host}")
    return Finding(host, NOTE, "no hook is installed")


def switches(host: str, settings: Settings) -> Iterator[Finding]:
    """What keeps the host from running an installed hook."""
    files = [(scope, path, data) for scope, path, data in _files(host, settings) if isinstance(data, dict)]
    ours = [(scope, path, one) for scope, path, data in files for one in installed_in(data)]
    if host == "claude":
        yield from _claude_switches(settings, any(scope == "managed" for scope, _, _ in ours))
    elif host == "codex":
        yield from _codex_switches(settings, ours)
    elif host == "gemini":
        yield from _gemini_switches(files, [one for _, _, one in ours])


def _files(host: str, settings: Settings) -> Iterator[tuple[str, str, dict[str, Any] | SettingsError]]:
    """In the home folder the local file is the user's."""
    paths: dict[str, str] = {}
    for scope in scopes_of(host):
        paths.setdefault(hooks_file(host, scope, settings), scope)
    for source in settings.policy().sources if host == "claude" else ():
        if source.path and os.path.isfile(source.path):
            paths.setdefault(source.path, "managed" if source.scope == "managed" else "local")
    for path, scope in paths.items():
        try:
            if (data := read_hooks(host, path)) is not None:
                yield scope, path, data
        except SettingsError as error:
            yield scope, path, error


def _claude_switches(settings: Settings, is_managed: bool) -> Iterator[Finding]:
    policy = settings.policy()
    install_managed = "sudo sekisho install claude --scope managed"
    if source := _switched_on_by(policy.sources, "disableAllHooks"):
        text = f"disableAllHooks in {source.path} switches the hook off"
        if source.scope == "managed":
            yield Finding("claude", PROBLEM, text, "remove that key")
        elif not is_managed:
            yield Finding("claude", PROBLEM, text, f"remove that key, or {install_managed}")
    managed = [one for one in policy.sources if one.scope == "managed"]
    if not is_managed and (source := _switched_on_by(managed, "allowManagedHooksOnly")):
        text = f"allowManagedHooksOnly in {source.path} switches the hook off"
        yield Finding("claude", PROBLEM, text, install_managed)
    if cause := claude.hidden_policy(settings):
        yield Finding("claude", NOTE, f"The hook removes no prompt, since {cause}")
    elif cause := claude.grants_in_doubt(settings):
        yield Finding("claude", NOTE, f"Allow rules are left to Claude Code, since {cause}")
    if claude.has_prompt_hook(policy):
        text = "Once your PermissionRequest hook has answered a prompt, the hook removes no more in that session"
        yield Finding("claude", NOTE, text)


def _switched_on_by(sources: list[Source], key: str) -> Source | None:
    """The highest source that sets `key`, if it sets it to true."""
    source = next((one for one in sources if one.get(key) is not None), None)
    return source if source and source.get(key) is True else None


def _codex_switches(settings: Settings, ours: list[tuple[str, str, Installed]]) -> Iterator[Finding]:
    configs = {scope: Path(hooks_file("codex", scope, settings)).with_name("config.toml") for scope in SCOPES}
    required = _toml(configs["managed"].with_name("requirements.toml"))
    for path in () if _at(required, "features", "hooks") is True else dict.fromkeys(configs.values()):
        if False in (_at(_toml(path), "features", name) for name in ("hooks", "codex_hooks")):
            yield Finding("codex", PROBLEM, f"[features] in {path} switches hooks off", "set hooks = true there")
    if any(scope == "managed" for scope, _, _ in ours):
        return
    if required.get("allow_managed_hooks_only") is True:
        yield Finding("codex", PROBLEM, "Codex runs only managed hooks", "sudo sekisho install codex --scope managed")
    config = _toml(configs["user"])
    for _, file, one in ours:
        state = _at(config, "hooks", "state", f"{file}:{codex_event(one)}:{one.group}:{one.index}")
        if _at(state, "trusted_hash") != codex_hash(one) or _at(state, "enabled") is False:
            fix = "start codex, enter /hooks, and trust and enable it"
            yield Finding("codex", PROBLEM, f"Codex skips the hook in {file} until you trust it", fix)
            return


def codex_event(one: Installed) -> str:
    """Codex's records spell `PreToolUse` as `pre_tool_use`."""
    return re.sub(r"(?<=.)(?=[A-Z])", "_", one.event).lower()


def codex_hash(one: Installed) -> str:
    """What Codex records when the user trusts a hook. We only read that record."""
    hook = {"event_name": codex_event(one), "hooks": [{"async": False, "timeout": 600} | one.handler]}
    text = json.dumps(
        hook | ({} if one.matcher is None else {"matcher": one.matcher}),
        sort_keys=True,
        separators=(",", ":"),
        ensure_ascii=False,
    )
    return "sha256:" + hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _gemini_switches(files: list[tuple[str, str, dict[str, Any]]], ours: list[Installed]) -> Iterator[Finding]:
    highest_first = [(path, data) for _, path, data in reversed(files)]
    settings = ((path, _at(data, "hooksConfig", "enabled")) for path, data in highest_first)
    path, enabled = next((setting for setting in settings if setting[1] is not None), ("", True))
    if enabled is False:
        yield Finding("gemini", PROBLEM, f"hooksConfig.enabled in {path} switches hooks off", "remove that key")
    names = [one.handler.get("name") or one.handler.get("command") for one in ours]
    for path, data in highest_first:
        disabled = _at(data, "hooksConfig", "disabled")
        if isinstance(disabled, list) and any(name in disabled for name in names):
            yield Finding("gemini", PROBLEM, f"hooksConfig.disabled in {path} lists the hook", "take it off that list")
    for scope, path, data in files if os.name == "posix" else ():
        places = (Path(path), *Path(path).parents) if scope == "managed" and any(installed_in(data)) else ()
        if place := next((place for place in places if place.stat().st_uid), None):
            text = f"Gemini CLI skips {path}, since {place} is not root's"
            yield Finding("gemini", PROBLEM, text, f"sudo chown root {shlex.quote(str(place))}")
    yield Finding("gemini", NOTE, "Gemini CLI runs hooks only in folders that it trusts")


def _toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig")) if path.is_file() else {}
    except (OSError, ValueError):
        return {}


def _at(data: object, *keys: str) -> object:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data
