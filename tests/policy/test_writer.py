import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from jail import jail

from sekisho.policy import writer
from sekisho.policy.writer import SettingsError, edit, preview

ALLOW = ("permissions", "allow")
ADD_RULES = """
import sys
from sekisho.policy.writer import SettingsError, edit
for number in range(int(sys.argv[3])):
    try:
        edit(sys.argv[1], lambda editor: editor.append(("permissions", "allow"), f"{sys.argv[2]}{number}"))
    except SettingsError as error:
        sys.exit(str(error))
    print(flush=True)
"""


@pytest.fixture
def environ(tmp_path):
    return {"HOME": str(tmp_path / "home")}


@pytest.fixture
def path(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project" / "settings.json"


def add(editor):
    editor.append(ALLOW, "Read")


def rules(path):
    return json.loads(path.read_bytes())["permissions"]["allow"]


def adder(path, name, count):
    return [sys.executable, "-c", ADD_RULES, str(path), name, str(count)]


def test_a_missing_file_is_created_and_nothing_else_appears_in_the_project(tmp_path, environ):
    path = tmp_path / "project" / ".claude" / "settings.json"
    assert not edit(path, lambda editor: editor.remove(ALLOW, "Read"), environ=environ)
    assert '+      "Read"' in preview(path, add).diff()
    assert not path.parent.exists()
    assert edit(path, add, private=True, environ=environ)
    assert not edit(path, add, environ=environ)
    assert rules(path) == ["Read"]
    assert os.listdir(path.parent) == ["settings.json"]
    assert path.stat().st_mode & 0o777 == 0o600


def test_mark_line_ends_mode_and_links_are_kept_and_the_time_moves(path, environ):
    real = path.with_name("real.json")
    real.write_bytes(b'\xef\xbb\xbf{\r\n  "x": 1\r\n}\r\n')
    real.chmod(0o640)
    os.utime(real, (1, 1))
    path.symlink_to("real.json")
    edit(path, lambda editor: editor.set(("y",), "\udc80"), environ=environ)
    assert real.read_bytes() == b'\xef\xbb\xbf{\r\n  "x": 1,\r\n  "y": "\\udc80"\r\n}\r\n'
    assert path.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640
    assert real.stat().st_mtime > 1


@pytest.mark.parametrize(("text", "mode", "message"), [("{,}", 0o644, ":1:2: "), ("{}", 0o444, "read-only")])
def test_a_broken_or_read_only_file_is_left_alone(path, environ, text, mode, message):
    path.write_text(text)
    path.chmod(mode)
    with pytest.raises(SettingsError, match=message):
        edit(path, add, environ=environ)
    assert path.read_text() == text
    assert os.listdir(path.parent) == [path.name]


def test_a_save_by_a_program_that_ignores_the_lock_is_not_lost(path, environ):
    saves = ['{"permissions": {"allow": ["theirs"]}}']

    def change(editor):
        add(editor)
        if saves:
            path.write_text(saves.pop())

    edit(path, change, environ=environ)
    assert rules(path) == ["theirs", "Read"]


def test_a_file_that_never_stops_changing_is_given_up(path, environ):
    def change(editor):
        add(editor)
        path.write_text(json.dumps({"n": editor.get(("n",), 0) + 1}))

    with pytest.raises(SettingsError, match="keeps changing"):
        edit(path, change, environ=environ)


def test_backups_are_private_and_bounded(path, environ):
    for number in range(writer.BACKUPS_KEPT + 3):
        done = edit(path, lambda editor, number=number: editor.set(("n",), number), backup=True, environ=environ)
    backup = Path(done.backup)
    assert backup.read_text() == done.old
    assert backup.stat().st_mode & 0o777 == 0o600
    assert len(os.listdir(backup.parent)) == writer.BACKUPS_KEPT


def test_sixteen_processes_lose_no_rule(path, environ):
    writers = [subprocess.Popen(adder(path, f"{n}-", 5), env=environ, stdout=subprocess.DEVNULL) for n in range(16)]
    assert [one.wait() for one in writers] == [0] * 16
    assert sorted(rules(path)) == sorted(f"{n}-{k}" for n in range(16) for k in range(5))


def test_a_killed_writer_leaves_a_whole_file_and_no_lock(path, environ, monkeypatch):
    path.write_text(json.dumps({"padding": "x" * 500_000}))
    for turn in range(6):
        with subprocess.Popen(adder(path, f"{turn}-", 10**6), env=environ, stdout=subprocess.PIPE) as one:
            one.stdout.readline()
            time.sleep(turn * 0.004)
            one.kill()
        assert f"{turn}-0" in rules(path)
    path.with_name(".settings.json.sekisho-abandoned").touch()
    monkeypatch.setattr(writer, "_ABANDONED_AFTER_SECONDS", -1)
    edit(path, add, environ=environ)
    assert os.listdir(path.parent) == [path.name]


@pytest.mark.parametrize(("remount", "message"), [(False, "No space left"), (True, "Read-only file system")])
def test_a_full_or_read_only_disk_gives_a_clear_error_and_keeps_the_file(tmp_path, path, environ, remount, message):
    folder = str(path.parent)
    mounts = ["--size", "4096", "--tmpfs", folder, "--file", "0", str(path)] + ["--remount-ro", folder] * remount
    script = f'"$@"; cat {path}; ls -A {folder}'
    command = [*jail(*mounts, writable=[tmp_path]), "/bin/sh", "-c", script, "sh"]
    result = subprocess.run(command + adder(path, "r", 1), env=environ, input="{}", capture_output=True, text=True)
    assert f"{path}: cannot be written: {message}" in result.stderr
    assert result.stdout == "{}settings.json\n"


def test_a_full_state_folder_is_named_and_keeps_no_empty_backup(tmp_path, path, environ):
    path.write_text(json.dumps({"padding": "x" * 50_000}))
    state = tmp_path / "full"
    state.mkdir()
    code = (
        "import sys; from sekisho.policy.writer import edit; edit(sys.argv[1], lambda e: e.set(('a',), 1), backup=True)"
    )
    command = [*jail("--size", "8192", "--tmpfs", state, writable=[tmp_path]), "/bin/sh", "-c"]
    command += [f'"$@"; ls {state}/sekisho/backups', "sh", sys.executable, "-c", code, path]
    result = subprocess.run(command, env=environ | {"XDG_STATE_HOME": str(state)}, capture_output=True, text=True)
    assert f"No space left on device, in {state}/sekisho" in result.stderr
    assert result.stdout == ""
