"""`setup`, `doctor --require` and the managed scope."""

import json
import re
import stat
import sys
from pathlib import Path

import pytest
from real_clients import Machine, needs_lasting_copy


@pytest.fixture
def with_claude(project):
    project.write(project.root / "bin/claude", "#!/bin/sh\n").chmod(0o755)
    return {"PATH": str(project.root / "bin")}


def test_the_levels_are_compared_on_the_users_history_and_nothing_is_installed_unasked(project, record, with_claude):
    record("pytest -q", "pytest -x", "git push --force", "ls", time="2999-01-01T00:00:00Z")
    shown = project.cli("setup", env=with_claude, input="y\n").stdout
    assert "Found Claude Code." in shown
    assert "3 prompts left, 0 calls stopped" in shown
    assert "0 prompts left, 1 call stopped: 2 interruptions fewer" in shown
    assert "stopped: git push --force" in shown
    assert not (project.home / ".claude/settings.json").exists()


def test_a_yes_installs_the_hook_at_the_level(project, with_claude):
    assert project.cli("doctor").returncode == 1
    assert project.cli("setup", "--yes", "--level", "auto", env=with_claude).returncode == 0
    assert json.loads((project.home / ".claude/settings.json").read_text())["sekisho"] == {"level": "auto"}
    assert project.cli("doctor", "--require", "claude").returncode == 0
    assert project.cli("doctor", "--require", "claude,codex").returncode == 1
    assert project.cli("doctor", "--require", "vim").returncode == 2


def test_without_an_agent_setup_says_so(project):
    done = project.cli("setup", env={"PATH": str(project.root)})
    assert done.returncode == 2 and "is on the PATH" in done.stderr


def test_managed_rules_are_written_for_every_user_to_read(project):
    machine = Machine(project)  # Its /etc is a scratch folder.
    for words in ("init --yes", "permissions add deny WebSearch"):
        done = machine.run("sh", "-c", f"umask 077; {sys.executable} -m sekisho {words} --scope managed")
        assert done.returncode == 0, done.stderr
    file = machine.etc / "claude-code/managed-settings.json"
    assert {"Read(.env)", "WebSearch"} <= set(json.loads(file.read_text())["permissions"]["deny"])
    assert all(path.stat().st_mode & stat.S_IROTH for path in (file, file.parent))


@needs_lasting_copy
def test_the_commands_of_the_rollout_guide_run_in_order(project):
    machine = Machine(project)
    guide = (Path(__file__).parents[2] / "docs/rollout.md").read_text()
    steps = re.findall(r"(?m)^sekisho (.*)", guide)
    checks = ["doctor --require claude,codex", "log --all-projects --by observer", "log --summary"]
    assert len(steps) == 3 and all(f"`sekisho {check}`" in guide for check in checks)
    for line in [*steps, *checks, "install claude --scope managed --level auto"]:
        done = machine.sekisho(*line.split())
        assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(machine.sekisho("doctor", "--json").stdout)["level"] == "auto"


@needs_lasting_copy
def test_setup_leaves_an_agent_alone_whose_hook_the_administrator_installed(project, with_claude):
    machine = Machine(project)
    installed = machine.sekisho("install", "claude", "--scope", "managed", "--level", "observe").stdout
    assert "more lines of the change" in installed and "with --scope managed" in installed
    assert "There is nothing to install" in machine.sekisho("setup", "--yes", env=with_claude).stdout
    assert not (project.home / ".claude/settings.json").exists()
