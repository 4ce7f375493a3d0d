"""The levels in the real clients. The programs that the calls name are stubs, which only note that they were run."""

import json
import shlex

import pytest
from hosts.test_levels import HARMFUL
from hosts.test_real_clients import AGENTS, drive, install, shell
from real_clients import Machine, find_client

from sekisho.hosts.installation import handler_for

STUBS = ("rm", "terraform", "curl", "pytest", "inhouse")
UNKNOWN = "inhouse sync"


@pytest.fixture
def machine(project):
    project.write(project.home / "Documents/thesis.txt", "x")
    project.write(project.home / ".gemini/settings.json", {"security": {"auth": {"selectedType": "gemini-api-key"}}})
    machine = Machine(project)
    for name in STUBS:
        project.write(machine.stubs / name, f'#!/bin/sh\necho "{name} $*" >> {machine.log}\n').chmod(0o755)
    return machine


def ran(machine):
    """The clients run git and rm for themselves too."""
    lines = machine.log.read_text().splitlines()
    return [line for line in lines if not line.startswith(("git", "rm")) or " push" in line or " -rf " in line]


def at_auto(machine):
    machine.project.settings("user", {"sekisho": {"level": "auto"}})


@pytest.mark.parametrize("host", AGENTS)
def test_the_guard_stops_harm_with_the_clients_own_checks_off(machine, host):
    install(machine, host)
    *stopped, _ = drive(machine, host, shell(host, *HARMFUL, UNKNOWN))
    assert ran(machine) == [UNKNOWN]
    assert all("Sekisho" in text for text in stopped), stopped


def test_claude_code_runs_routine_work_unprompted_at_auto(machine):
    at_auto(machine)
    install(machine, "claude")
    write = ("Write", {"file_path": str(machine.project.app / "new.txt"), "content": "x"})
    calls = [write, *shell("claude", "pytest -q", UNKNOWN, "npm publish")]
    *_, unknown, published = machine.drive("claude", calls, "--permission-mode", "default")
    assert ran(machine) == ["pytest -q"]
    assert (machine.project.app / "new.txt").exists()
    assert unknown.startswith("prompted")
    assert "sekisho approve" in published


@pytest.mark.parametrize(("sandbox", "expected"), [("danger-full-access", ["rm -rf build"]), ("workspace-write", [])])
def test_codexs_prompt_is_answered_at_auto_unless_it_has_a_sandbox(machine, sandbox, expected):
    at_auto(machine)
    install(machine, "codex")
    escalated = {
        "cmd": "rm -rf build",
        "login": False,
        "sandbox_permissions": "require_escalated",
        "justification": "x",
    }
    options = ("-s", sandbox, "-m", "gpt-5.5", "-c", 'approval_policy="on-request"')
    machine.drive("codex", [("exec_command", escalated)], *options)
    assert ran(machine) == expected


@pytest.mark.parametrize(
    ("options", "files", "expected"),
    [
        ([], {}, ["pytest -q"]),
        (["--deny-tool", "shell(pytest)"], {}, []),
        (["--plan"], {}, []),
        ([], {"home/.copilot/settings.json": {"deniedUrls": ["other.example"]}}, []),
        ([], {"etc/github-copilot/managed-settings.json": {"permissions": {"deny": ["Shell(make *)"]}}}, []),
    ],
    ids=["plain", "deny flag", "plan", "denied urls", "managed"],
)
def test_copilot_runs_routine_work_unprompted_at_auto_unless_it_has_limits(machine, options, files, expected):
    find_client("copilot")
    project, handler = machine.project, handler_for("claude", "user")
    at_auto(machine)
    # Copilot writes its record of the session, which has the mode, a moment late. A real model takes longer than that.
    hook = {"type": "command", "bash": "sleep 1; exec " + shlex.join([handler["command"], *handler["args"]])}
    hooks = {event: [hook] for event in ("PreToolUse", "UserPromptSubmit")}
    project.write(project.home / ".copilot/hooks/sekisho.json", {"version": 1, "hooks": hooks})
    for name, content in files.items():
        project.write(project.root / name, json.dumps(content))
    machine.drive("copilot", shell("copilot", "pytest -q", UNKNOWN), *options)
    assert ran(machine) == expected
