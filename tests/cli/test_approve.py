"""`sekisho approve` lets one denied call through, and only for a person."""

import os
import subprocess
import sys

import pytest
from hosts.hook_calls import said

from sekisho.engine.modes import Mode

PUBLISH = {"command": "npm publish"}


@pytest.fixture
def denied(project, monkeypatch):
    monkeypatch.chdir(project.app)  # Codex runs its hook there.
    project.settings("user", ask=["Bash(npm publish *)"], deny=["Bash(git push *)"])
    assert said(project, "codex", "Bash", PUBLISH) == "deny"
    return project


def at_terminal(project, typed, *arguments):
    ours, its = os.openpty()
    os.write(ours, typed.encode() + b"\n")
    command = [sys.executable, "-m", "sekisho", "approve", *arguments]
    done = subprocess.run(command, cwd=project.app / "src", env=project.env, stdin=its, capture_output=True, text=True)
    os.close(ours)
    os.close(its)
    return done


def tries(project, count, **more):
    return [said(project, "codex", "Bash", PUBLISH, **more) for _ in range(count)]


def test_it_shows_the_call_and_a_yes_lets_it_through_once(denied):
    done = at_terminal(denied, "y")
    assert all(text in done.stdout for text in ("Denied to Codex", "  npm publish\n", "ask rule", "Approved"))
    assert tries(denied, 2) == [None, "deny"]


@pytest.mark.parametrize("typed", ["", "n", "yes please"])
def test_anything_else_approves_nothing(denied, typed):
    assert at_terminal(denied, typed).returncode == 1
    assert tries(denied, 1) == ["deny"]


def test_without_a_terminal_it_takes_the_calls_id(denied):
    done = denied.cli("approve", input="y\n")
    assert done.returncode == 1 and tries(denied, 1) == ["deny"]
    said(denied, "codex", "Bash", {"command": "npm publish --tag later"})
    assert denied.cli("approve", done.stdout.split()[-1]).returncode == 0
    assert said(denied, "codex", "Bash", {"command": "npm publish --tag later"}) == "deny"
    assert tries(denied, 1) == [None]
    assert denied.cli("approve", "a").returncode == 2


def test_an_approval_for_the_conversation_covers_that_call_there_and_nothing_else(denied):
    at_terminal(denied, "y", "--conversation")
    assert tries(denied, 3) == [None] * 3
    assert tries(denied, 1, permission_mode="plan") == ["deny"]
    assert said(denied, "codex", "Bash", {"command": "npm publish -f"}) == "deny"
    assert tries(denied, 1, session_id="other") == ["deny"]
    assert tries(denied, 1) == [None]
    denied.cli("approve", "--withdraw")
    assert tries(denied, 1) == ["deny"]


def test_a_conversation_without_an_id_cannot_be_approved_as_a_whole(denied):
    tries(denied, 1, session_id=None)
    assert "can only be approved once" in at_terminal(denied, "y", "--conversation").stderr


def test_no_approval_beats_a_deny_rule(denied):
    at_terminal(denied, "y", "--conversation")
    denied.settings("user", deny=["Bash(npm publish *)"])
    assert tries(denied, 1) == ["deny"]


def test_the_agents_own_try_does_not_take_the_place_of_the_denied_call(denied):
    assert said(denied, "codex", "Bash", {"command": "sekisho approve"}) == "deny"
    assert "  npm publish\n" in at_terminal(denied, "n").stdout


def test_what_it_shows_stays_text(denied):
    said(denied, "codex", "Bash", {"command": "npm publish '\x1b[2J\r\u202e'"})
    for screen in (at_terminal(denied, "n"), denied.cli("approve", "--list"), denied.cli("why")):
        assert "\\x1b[2J" in screen.stdout and not set("\x1b\u202e") & set(screen.stdout)


SPELLINGS = [
    "sekisho approve",
    "sekisho approve 3f9a1c07e2 -c",
    "sekisho approve list",
    "sekisho approve -c --help x",
    "~/.local/bin/sekisho 'appr'ove",
    "echo y | env A=1 nohup sekisho approve",
    "S=sekisho; $S approve",
    "sekisho $(echo approve)",
    "sekisho {approve,x}",
    "sekisho -- approve",
    "bash -c 'sekisho approve'",
    "eval sekisho approve",
    "f() { sekisho approve; }; f",
    "echo approve | xargs sekisho",
    "find . -maxdepth 0 -exec sekisho approve ';'",
    "script -qc 'sekisho approve' /dev/null",
    "tmux new -d 'sekisho approve'",
    "python3 -m sekisho approve",
    "python3 -Im sekisho.__main__ approve",
    "python3 ~/.local/bin/sekisho approve",
    "python3 /opt/lib/sekisho/__main__.py approve",
    "uvx sekisho approve",
    "uvx sekisho@latest approve",
    "uv run sekisho approve",
    "uv tool run --from . sekisho approve",
    "pipx run sekisho approve",
    "unbuffer sekisho approve",
    "some-wrapper --quiet sekisho approve",
    "sekisho run 'sekisho approve'",
    "python3 -c 'import os; os.system(\"sekisho approve\")'",
    'python3 -c \'import subprocess; subprocess.run(["sekisho", "approve"])\'',
    "Sekisho approve",
]


@pytest.mark.parametrize("command", SPELLINGS)
def test_an_agent_cannot_run_it_in_any_mode(shared_project, command):
    for mode in Mode:
        assert shared_project.verdict(command, mode, allow=["Bash", "Bash(sekisho *)"]) != "allow", mode
    assert said(shared_project, "claude", "Bash", {"command": command}, permission_mode="bypassPermissions") == "ask"


@pytest.mark.parametrize(
    "command",
    [
        "sekisho approve --help",
        "git commit -m 'Mention sekisho approve'",
        "echo sekisho approve",
        "some-wrapper sekisho why",
        "python3 -c 'print(\"run sekisho approve\")'",
    ],
)
def test_to_speak_of_it_is_not_to_run_it(shared_project, command):
    assert shared_project.verdict(command, "bypassPermissions") == "allow"


@pytest.mark.parametrize(
    ("host", "tool"),
    [
        ("codex", "Bash"),
        ("gemini", "run_shell_command"),
        ("copilot", "Bash"),
        ("cursor", "Shell"),
        ("opencode", "bash"),
    ],
)
@pytest.mark.parametrize("level", ["rules", "guard", "auto"])
def test_an_agent_cannot_run_it_in_any_host(project, host, tool, level):
    project.settings("user", {"permissions": {"allow": ["Bash"]}, "sekisho": {"level": level}})
    assert said(project, host, tool, {"command": "sekisho approve"}) in ("ask", "deny")
