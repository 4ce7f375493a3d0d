"""The ways to a decision: the library, `check`, and the hooks."""

import json
import subprocess
import sys

from project import COMMANDS, repeated, timed

from sekisho import Answer
from sekisho.hosts.installation import ENTRY

LEVELS = ("observe", "rules", "guard", "auto")
# What sets each host's payload apart.
HOSTS = {
    "claude": {"tool_name": "Bash", "permission_mode": "default", "prompt_id": "p"},
    "codex": {"tool_name": "Bash", "permission_mode": "default", "turn_id": "t"},
    "gemini": {"tool_name": "run_shell_command", "hook_event_name": "BeforeTool", "timestamp": "now"},
    "copilot": {"tool_name": "bash", "timestamp": "now"},
    "cursor": {"tool_name": "Shell", "hook_event_name": "preToolUse", "cursor_version": "2"},
    "opencode": {"tool_name": "bash", "timestamp": "now"},
}


def library(project):
    def each(decide, commands=COMMANDS * 30):
        for command in COMMANDS:  # These load the code that is needed on first use.
            decide("Bash", {"command": command})
        return [timed(decide, "Bash", {"command": command}) for command in commands]

    manual, auto = (project.gate(mode=mode, prompter=lambda _: Answer("yes")) for mode in ("default", "auto"))
    yield "Gate.open and a first check", repeated(9, lambda: project.gate().check("Bash", {"command": "ls"}))
    yield "check", each(manual.check)
    yield "check, auto mode", each(auto.check)
    yield "authorize, with the journal", each(manual.authorize_sync)
    yield "authorize, auto mode", each(auto.authorize_sync)
    yield "check of a Read", repeated(200, manual.check, "Read", {"file_path": "docs/guide.md"})
    yield "check of grep -r over all sources", repeated(5, manual.check, "Bash", {"command": "grep -rn x src"})
    script = "\n".join(COMMANDS[:4] * (project.size.rules // 4))
    yield "check of a script, a line for each rule", repeated(5, manual.check, "Bash", {"command": script})
    if project.commands_file:
        lines = map(json.loads, project.commands_file.read_text().splitlines())
        recorded = [line["input"]["command"] for line in lines if line["group"] == "not tuned on"]
        recorded = [text.replace("/srv/code/app", str(project.app)) for text in recorded[:: len(recorded) // 500 + 1]]
        yield "check, commands not tuned on", each(manual.check, recorded)
        yield "check, commands not tuned on, auto mode", each(auto.check, recorded)


def check(project):
    for mode in ("manual", "auto"):
        command = ("check", "--permission-mode", mode)
        yield f"sekisho check, {mode} mode", [timed(project.sekisho, *command, c, statuses=(0, 3, 4)) for c in COMMANDS]


def call_hook(project, host, command, **more):
    """Returns what the hook prints, when it is started as `sekisho install` has the host start it."""
    sent = {"hook_event_name": "PreToolUse", "session_id": host, "cwd": str(project.app)} | HOSTS[host]
    sent |= {"workspace_roots": [str(project.app)]} if host == "cursor" else {}
    payload = json.dumps(sent | {"tool_input": {"command": command}} | more).encode()
    hook = [sys.executable, "-I", "-S", ENTRY, host]
    return subprocess.run(hook, input=payload, cwd=project.app, env=project.env, capture_output=True, check=True).stdout


def hooks(project):
    yield "python -I -S -c pass", repeated(9, subprocess.run, [sys.executable, "-I", "-S", "-c", "pass"])
    for host in HOSTS:
        for level in LEVELS:
            project.set_settings(level=level)
            assert (b"deny" in call_hook(project, host, "git push --force")) == (level != "observe")
            yield f"{host} at {level}", [timed(call_hook, project, host, command) for command in COMMANDS]
    project.set_settings()


def transcript(project):
    """Claude Code's hook, when it joins a conversation that has all the past calls."""
    for level in ("guard", "auto"):
        project.set_settings(level=level)
        given = {"session_id": f"resumed-{level}", "transcript_path": str(project.transcript)}
        reviewed = "terraform destroy" if level == "guard" else "npm test"
        yield f"at {level}, the first reviewed call", [timed(call_hook, project, "claude", reviewed, **given)]
        yield f"at {level}, later calls", [timed(call_hook, project, "claude", one, **given) for one in COMMANDS]
    project.set_settings()
