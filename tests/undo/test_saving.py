"""What is saved and what is not, by whom, and what happens when it cannot be."""

import asyncio
import hashlib
import json
import os
import stat
import sys
import time

import pytest
from hosts.hook_calls import reply, said
from undo.scene import snapshot

from sekisho import Answer, Gate, Policy
from sekisho.hosts.frameworks.guard import Guard, ToolUse


def test_only_what_git_could_not_give_back_is_copied_and_equal_content_once(scene):
    scene.write("src/copy.py", "changed\n")
    (scene.app / "src/empty").mkdir()
    scene.act("rm -rf src")
    assert scene.at_risk() == ["src/.env", "src/app.py", "src/copy.py", "src/empty"]
    assert scene.stored() == [b"changed\n", b"x\n"]


@pytest.mark.parametrize(
    "command",
    ["rm README.md", "rm -rf docs", "rm -rf build", "rm build/out.o", "rm ../other/data.txt", "git restore docs"],
)
def test_nothing_is_stored_for_committed_rebuilt_or_outside_files(scene, command):
    scene.act(command)
    assert not scene.store.exists()


@pytest.mark.parametrize(
    "command",
    [
        "ls && cat README.md",
        "echo x > fresh.txt",
        "echo x >> draft.txt",
        "echo x | tee -a draft.txt",
        "mv draft.txt fresh.txt",
        "cp -r src copy",
        "mkdir -p src/x && touch draft.txt && chmod -R u+w src",
        "git checkout -b topic && git add -A && git commit -m x && git branch && git reset && git clean -n",
    ],
)
def test_a_call_that_destroys_nothing_loads_nothing_of_undo_and_looks_no_further(scene, command, monkeypatch):
    assert b"sekisho.undo" not in scene.real_hook(command, "bypassPermissions", "-X", "importtime").stderr
    looks = []
    for name in ("stat", "lstat", "readlink", "scandir", "listdir"):
        real = getattr(os, name)
        monkeypatch.setattr(os, name, lambda *given, real=real, **more: looks.append(given) or real(*given, **more))

    def count(undo):
        gate = Gate(Policy(), scene.app, mode="bypassPermissions", world=scene.project.world(), undo=undo)
        looks.clear()
        assert gate.authorize_sync("Bash", {"command": command}).verdict == "allow"
        return len(looks)

    count(False)  # This loads the modules.
    assert count(True) == count(False)


def test_a_folder_is_left_out_only_where_git_ignores_it(scene):
    scene.write("pkg/node_modules/a/index.js", "dependency\n")
    scene.write("pkg/.venv/.gitignore", "*\n")
    scene.write("pkg/.venv/lib.py", "dependency\n")
    scene.write("pkg/dist/by-hand.js", "not ignored\n")
    scene.write("pkg/dist/.env", "ignored, in a folder that is not\n")
    scene.write("pkg/build/tracked.sh", "one\n")
    scene.git("add", "-f", "pkg/build/tracked.sh")
    scene.write("pkg/build/out.o", "built\n")
    scene.act("rm -rf pkg")
    assert scene.at_risk() == ["pkg/build/tracked.sh", "pkg/dist/.env", "pkg/dist/by-hand.js"]


def test_a_change_that_git_status_hides_is_saved(scene):
    scene.git("update-index", "--assume-unchanged", "notes.txt")
    scene.write("notes.txt", "y\n")
    scene.act("rm notes.txt")
    assert scene.at_risk() == ["notes.txt"]


def test_committed_files_are_copied_when_the_repository_goes_too(scene):
    tree = snapshot(scene.app)
    scene.act("rm -rf .git docs")
    scene.undo.restore()
    assert snapshot(scene.app) == tree
    assert scene.git("log", "--format=%s").stdout == "first\n"


@pytest.mark.parametrize(
    "command",
    [
        "f() { rm draft.txt; }; f",
        "sudo rm draft.txt",
        "eval 'rm draft.txt'",
        'rm -f "dra$REST"',
        "find . -name 'draft*' | xargs rm",
        "echo x > link",
        "grep -rl draft --include='*.txt' . | xargs sed -i s/a/b/",
        "rm $(grep -l draft draft.txt README.md)",
    ],
)
def test_suspected_and_partly_known_removals_are_saved(scene, command):
    (scene.app / "link").symlink_to("draft.txt")
    scene.hook(command)
    assert scene.stored() == [b"draft\n"]


def test_powershell_removals_are_saved(scene):
    said(scene.project, "claude", "PowerShell", {"command": "Remove-Item -Recurse src; Set-Content draft.txt x"})
    assert scene.stored() == [b"changed\n", b"draft\n", b"x\n"]


def test_no_configured_program_runs(scene):
    ran = scene.project.root / "ran"
    for key in ("core.fsmonitor", "filter.x.clean", "filter.x.smudge", "diff.external", "core.pager"):
        scene.git("config", key, f"touch {ran}; cat")
    for name in ("reference-transaction", "post-index-change"):
        scene.write(f".git/hooks/{name}", f"#!/bin/sh\ntouch {ran}\n").chmod(0o755)
    scene.write(".git/info/attributes", "* filter=x\n")
    scene.git("commit", "-qam", "second")
    scene.write("notes.txt", "staged\n")
    scene.git("add", "notes.txt")
    ran.unlink()
    scene.hook("git reset --hard HEAD~1")
    assert not ran.exists()
    scene.git("reset", "--hard", "HEAD~1")
    ran.unlink()
    scene.undo.restore()
    assert not ran.exists()
    assert (scene.app / "notes.txt").read_text() == "staged\n"


def test_a_call_that_never_ran_is_not_offered(scene):
    scene.act("rm draft.txt")
    scene.hook("rm .env", "default")
    scene.hook("git reset --hard", "default")
    assert scene.offered() == ["rm draft.txt"]


def test_denied_calls_checks_and_observing_save_nothing(scene):
    assert "draft.txt" in scene.project.cli("check", "rm draft.txt").stdout.partition("Saved first")[2]
    saves = json.loads(scene.project.cli("check", "--json", "rm draft.txt").stdout)["saves"]
    assert [item["path"] for item in saves] == [str(scene.app / "draft.txt")]
    scene.project.cli("check", "--host", "claude", "rm draft.txt")
    scene.project.settings("user", deny=["Bash(rm *)"])
    assert scene.hook("rm draft.txt")["permissionDecision"] == "deny"
    scene.project.settings("user", {"sekisho": {"level": "observe"}})
    scene.hook("rm draft.txt")
    assert not scene.store.exists()


@pytest.mark.parametrize("level", ["rules", "guard", "auto"])
@pytest.mark.parametrize("mode", ["default", "acceptEdits", "auto", "dontAsk", "bypassPermissions"])
def test_the_hook_saves_at_every_other_level_in_every_mode(scene, level, mode):
    scene.project.settings("user", {"sekisho": {"level": level}})
    scene.hook("rm draft.txt", mode)
    assert scene.stored() == [b"draft\n"]


def test_every_file_of_a_patch_is_saved(scene):
    patch = "*** Begin Patch\n*** Update File: src/app.py\n*** Delete File: draft.txt\n*** End Patch"
    reply(scene.project, "codex", "apply_patch", {"command": patch})
    assert scene.stored() == [b"changed\n", b"draft\n"]


def test_sekisho_run_saves(scene):
    assert scene.project.cli("run", "--permission-mode", "acceptEdits", "rm draft.txt").returncode == 0
    assert scene.offered() == ["rm draft.txt"]


def test_a_self_contained_gate_saves_only_when_asked_to(scene):
    for undo, expected in ((None, []), (True, [b"draft\n"])):
        gate = Gate(Policy(), scene.app, mode="acceptEdits", world=scene.project.world(), undo=undo)
        gate.authorize_sync("Bash", {"command": "rm draft.txt"})
        assert scene.stored() == expected


def test_only_the_first_edit_of_a_file_in_a_conversation_is_saved(scene):
    def edit(name, text, session="s"):
        said(scene.project, "claude", "Edit", {"file_path": name}, session_id=session)
        scene.write(name, text)

    edit("draft.txt", "one\n")
    edit("draft.txt", "two\n")
    edit("README.md", "one\n")
    edit("README.md", "three\n")
    assert scene.stored() == [b"draft\n"]
    edit("draft.txt", "four\n", session="another")
    assert scene.stored() == [b"draft\n", b"two\n"]


def test_a_later_write_is_saved_if_someone_else_has_changed_the_file(scene):
    for text in ("one\n", "two\n"):
        said(scene.project, "claude", "Write", {"file_path": "draft.txt", "content": text})
        scene.write("draft.txt", text)
    scene.write("draft.txt", "by hand\n")
    said(scene.project, "claude", "Write", {"file_path": "draft.txt", "content": "three\n"})
    assert scene.stored() == [b"by hand\n", b"draft\n"]


@pytest.mark.parametrize("call", [("Bash", {"command": "rm draft.txt"}), ("Edit", {"file_path": "draft.txt"})])
@pytest.mark.parametrize("is_deferred", [False, True])
def test_what_changes_while_a_prompt_waits_is_saved(scene, call, is_deferred):
    def person(request):
        scene.write("draft.txt", "typed meanwhile\n")
        return Answer("yes")

    gate = scene.project.open(prompter=person)
    if is_deferred:
        outcome = gate.authorize_sync(*call, answer=person(gate.authorize_sync(*call, defer=True).request))
    else:
        outcome = gate.authorize_sync(*call)
    assert outcome.verdict == "allow"
    (scene.app / "draft.txt").unlink()
    gate.undo.restore()
    assert (scene.app / "draft.txt").read_text() == "typed meanwhile\n"


def test_a_loss_that_is_too_large_asks_and_says_why(scene):
    scene.limits(maxSaveMB=0.5)
    scene.write("data.bin", "x" * 600_000)
    answer = scene.hook("rm data.bin")
    assert answer["permissionDecision"] == "ask"
    assert "0.6 MB" in answer["permissionDecisionReason"] and "maxSaveMB" in answer["permissionDecisionReason"]
    assert scene.hook("rm data.bin", "dontAsk")["permissionDecision"] == "deny"
    assert scene.project.cli("check", "--permission-mode", "acceptEdits", "rm data.bin").returncode == 3
    assert scene.hook("mv data.bin renamed.bin").get("permissionDecision") != "ask"


def test_where_a_hook_cannot_ask_an_approved_retry_runs_unsaved(scene):
    scene.limits(maxSaveMB=0.000001)
    assert scene.hook("rm draft.txt", host="codex")["permissionDecision"] == "deny"
    denials = scene.project.open().denials
    assert "cannot be saved" in denials.recent()[0].reason
    denials.approve(denials.recent()[0].key)
    assert scene.hook("rm draft.txt", host="codex").get("permissionDecision") != "deny"


@pytest.mark.parametrize("rules", [{"allow": ["Bash(rm *)"]}, {"ask": ["Bash(rm *)"]}, {}])
def test_a_person_is_asked_once_about_a_loss_that_cannot_be_saved(scene, rules):
    scene.project.settings("user", {"permissions": rules, "sekisho": {"undo": {"maxSaveMB": 0.000001}}})
    asked = []
    gate = scene.project.open(prompter=lambda request: asked.append(request) or Answer("yes"))
    outcome = gate.authorize_sync("Bash", {"command": "rm draft.txt"})
    assert outcome.verdict == "allow" and "not saved" in outcome.notices[0]
    assert len(asked) == 1 and "cannot be saved" in asked[0].decision.reason


def test_a_loss_that_grows_too_large_under_the_prompt_asks_again(scene):
    scene.limits(maxSaveMB=0.001)
    reasons = []

    def person(request):
        reasons.append(request.decision.reason)
        scene.write("draft.txt", "x" * 2000)
        return Answer("yes" if len(reasons) == 1 else "no")

    assert scene.project.open(prompter=person).authorize_sync("Bash", {"command": "rm draft.txt"}).verdict == "deny"
    assert ["cannot be saved" in reason for reason in reasons] == [False, True]


def test_a_full_disk_asks_and_leaves_nothing_behind(scene, shell):
    scene.write("data.bin", "x" * 2_000_000)
    scene.store.mkdir(parents=True)
    call = {"tool_name": "Bash", "tool_input": {"command": "rm draft.txt data.bin"}, "cwd": str(scene.app)}
    scene.write("../call.json", call | {"session_id": "s", "permission_mode": "bypassPermissions"})
    script = f"sekisho hook claude < ../call.json; find {scene.store} -size +8k -o -path '*/contents/*'"
    answer = json.loads(shell(script, ["--size", "500000", "--tmpfs", scene.store]).stdout)["hookSpecificOutput"]
    assert answer["permissionDecision"] == "ask" and "No space left" in answer["permissionDecisionReason"]


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() == 0, reason="root can read any file")
def test_a_file_that_cannot_be_read_asks(scene):
    (scene.app / "draft.txt").chmod(0)
    assert "Permission denied" in scene.hook("rm -f draft.txt")["permissionDecisionReason"]


def test_only_the_users_own_settings_turn_undo_off(scene):
    off = {"sekisho": {"undo": {"enabled": False, "maxAgeDays": 1e-9}}}
    scene.project.trust()
    scene.project.settings("project", off)
    scene.project.settings("local", off)
    assert "is ignored in project settings" in scene.project.cli("lint").stdout
    scene.act("rm draft.txt")
    scene.limits(enabled=False)
    scene.act("rm .env")
    assert scene.offered() == ["rm draft.txt"]


def test_lint_knows_the_settings(scene):
    scene.limits(enabled="no", maxSaveMB="5", maxStoreMb=1, maxAgeDays=3)
    report = scene.project.cli("lint").stdout
    assert "true or false" in report and "a number above 0" in report and "Write maxStoreMB" in report
    assert "maxAgeDays" not in report


def test_the_oldest_calls_make_room(scene):
    scene.limits(maxStoreMB=0.1)
    for number in range(5):
        scene.write(f"{number}.bin", str(number) * 40_000)
        scene.act(f"rm {number}.bin")
        assert sum(path.stat().st_size for path in scene.store.rglob("*") if path.is_file()) <= 100_000
    assert scene.offered() == ["rm 4.bin", "rm 3.bin"]


def test_an_old_call_expires(scene, monkeypatch):
    scene.act("rm draft.txt")
    later = time.time() + 15 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert scene.offered() == []
    scene.act("rm .env")
    assert scene.stored() == [b"TOKEN=only-copy\n"]


def test_the_store_is_private_and_has_a_format(scene):
    scene.act("rm .env; true --password=hunter2hunter2")
    modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in (scene.store, *scene.store.rglob("*"))}
    assert modes == {(True, 0o700), (False, 0o600)}
    [record] = scene.store.glob("calls/*")
    assert json.loads(record.read_text())["v"] == 1 and "hunter2" not in record.read_text()


def test_a_record_of_a_later_format_keeps_its_contents(scene):
    scene.act("rm .env")
    [record] = scene.store.glob("calls/*")
    record.write_text('{"v": 2}')
    (scene.store / "usage").unlink()
    scene.act("rm draft.txt")
    assert scene.offered() == ["rm draft.txt"]
    assert record.exists() and b"TOKEN=only-copy\n" in scene.stored()


def test_a_file_in_the_way_of_a_commit_that_is_yet_to_be_fetched_is_saved(scene):
    scene.hook("git fetch && git checkout origin/new draft.txt")
    assert scene.stored() == [b"draft\n"]


def test_a_store_of_format_1_is_restored(scene):
    content = hashlib.sha256(b"kept\n").hexdigest()
    items = [
        {"kind": "folder", "path": f"{scene.app}/old", "mode": 0o750},
        {
            "kind": "file",
            "path": f"{scene.app}/old/a",
            "mode": 0o640,
            "size": 5,
            "content": content,
            "is_at_risk": True,
        },
        {"kind": "link", "path": f"{scene.app}/old/b", "text": "a", "is_at_risk": True},
    ]
    call = {"v": 1, "project": str(scene.app), "tool": "Bash", "call": "rm -r old", "items": items, "time": time.time()}
    scene.write(scene.store / "calls/0123456789.json", call)
    scene.write(scene.store / "contents" / content, "kept\n")
    scene.undo.restore("01234567")
    assert snapshot(scene.app / "old") == {"a": ("0o100640", b"kept\n"), "b": ("0o120777", "a")}


def test_the_guard_that_every_adapter_uses_saves(scene):
    guard = Guard(scene.project.open(mode="acceptEdits"), built_in=True)
    assert asyncio.run(guard.authorize(ToolUse("Bash", {"command": "rm draft.txt"}))).verdict == "allow"
    assert scene.stored() == [b"draft\n"]
