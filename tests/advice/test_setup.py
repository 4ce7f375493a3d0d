"""`setup`, `doctor --require` and the managed scope."""

import json
import os
import stat

import pytest

from sekisho.gate.saving import save
from sekisho.policy.settings import Settings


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


def test_a_managed_rule_is_written_for_every_user_to_read(project):
    folder = project.root / "etc/claude-code"
    settings = Settings(str(project.app), project.world(), managed_folder=str(folder))
    before = os.umask(0o077)
    try:
        save(settings, "managed", "deny", "Read(.env)")
    finally:
        os.umask(before)
    assert [rule.source.scope for rule in settings.policy().rules] == ["managed"]
    assert all(path.stat().st_mode & stat.S_IROTH for path in (folder, folder / "managed-settings.json"))
