"""Settings that cannot be read are unknown, never empty, and threads lose no rule."""

import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sekisho import Gate, SettingsError
from sekisho.gate.saving import save
from sekisho.policy import document, writer
from sekisho.policy.settings import Settings

DENY = json.dumps({"permissions": {"deny": ["Bash(ls *)"]}})


def ls(gate):
    return gate.check("Bash", {"command": "ls"})


@pytest.fixture
def racing():
    """Threads take turns far more often than usual."""
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(before)


@pytest.mark.parametrize("scope", ["user", "project", "local"])
@pytest.mark.parametrize("blank", ["", "\ufeff", "\r\n"])
def test_a_file_emptied_by_a_save_allows_nothing_until_it_is_written(project, scope, blank):
    file, gate = project.settings(scope, DENY), project.open()
    project.write(file, blank)
    for decision in (ls(gate), ls(project.open())):
        assert decision.verdict == "ask" and "write {} in it" in decision.reason
    project.write(file, DENY)
    assert ls(gate).verdict == "deny"


def test_a_file_moved_aside_by_a_save_allows_nothing_for_a_while(project, monkeypatch):
    file, gate = project.settings("project", DENY), project.open()
    file.rename(f"{file}~")
    assert ls(gate).verdict == "ask"
    monkeypatch.setattr(document, "_SAVE_SECONDS", 0)
    assert ls(gate).verdict == "allow"


def test_no_call_is_allowed_while_an_editor_keeps_saving_in_place(project, racing):
    file, gate, done = project.settings("project", DENY), project.open(), threading.Event()

    def keep_saving():
        while not done.is_set():
            file.write_text(DENY)

    with ThreadPoolExecutor(4) as pool:
        pool.submit(keep_saving)
        try:
            verdicts = set(pool.map(lambda _: ls(gate).verdict.value, range(1000)))
        finally:
            done.set()
    assert "allow" not in verdicts and ls(gate).verdict == "deny"


@pytest.mark.parametrize(
    "link",
    [
        "home/.claude",
        "home/.claude/settings.json",
        "code/app/.claude",
        "code/app/.claude/settings.local.json",
        "managed",
        "managed/managed-settings.json",
        "managed/managed-settings.d",
        "managed/managed-settings.d/10.json",
    ],
)
def test_a_dangling_link_allows_nothing(project, link):
    path = project.root / link
    path.parent.mkdir(parents=True, exist_ok=True)
    gate = Gate(Settings(str(project.app), project.world(), managed_folder=str(project.root / "managed")))
    assert ls(gate).verdict == "allow"
    path.symlink_to(project.root / "unmounted")
    assert ls(gate).verdict == "ask" and "target is missing" in ls(gate).reason
    path.unlink()
    assert ls(gate).verdict == "allow"


def test_a_rule_is_not_saved_through_a_dangling_link(project):
    (project.home / ".claude").symlink_to(project.root / "unmounted")
    with pytest.raises(SettingsError, match="target is missing"):
        save(project.open().settings, "user", "allow", ["Bash(make)"])
    assert not (project.root / "unmounted").exists()


def test_saving_a_rule_waits_for_an_editor_that_has_emptied_the_file(project, monkeypatch):
    file = project.settings("user", "")
    with file.open("w") as editor:
        monkeypatch.setattr(writer.time, "sleep", lambda _: print(DENY, file=editor, flush=True))
        save(project.open().settings, "user", "allow", ["Bash(make)"])
    assert json.loads(file.read_text())["permissions"] == {"deny": ["Bash(ls *)"], "allow": ["Bash(make)"]}


def test_a_projects_guard_does_not_drop_out_while_the_trust_record_is_saved(project):
    project.settings("project", {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "exit 2"}]}]}})
    project.trust()
    gate = project.open()
    os.truncate(project.home / ".claude.json", 0)
    assert gate.authorize_sync("Bash", {"command": "ls"}, defer=True).verdict == "ask"
    project.trust()
    assert gate.authorize_sync("Bash", {"command": "ls"}, defer=True).verdict == "deny"


def test_threads_that_add_rules_and_directories_lose_none(project, racing):
    gate = project.open(mode="bypassPermissions")

    def add(thread):
        for number in range(40):
            (folder := project.root / f"{thread}-{number}").mkdir()
            gate.add_directory(folder)
            gate.add_rule(f"Bash(tool{thread}-{number} *)", "deny")
            assert gate.check("Bash", {"command": f"tool{thread}-{number}"}).verdict == "deny"

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(8)))
    assert (len(gate.policy.rules), len(gate.policy.directories)) == (320, 320)
