import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from sekisho.history import files, journal
from sekisho.history.journal import Entry, Journal
from sekisho.history.journal_reader import JournalReader

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def state(tmp_path):
    return str(tmp_path / "state")


def write(state, command="ls", **fields):
    fields = {"session": "s", "tool": "Bash", "input": {"command": command}, "verdict": "allow"} | fields
    return Journal(state).write(Entry(**fields))


def commands(entries):
    return [entry.input["command"] for entry in entries]


def stored(state):
    return sorted(Path(state).rglob("*.jsonl"))


def test_an_entry_comes_back_as_written_from_a_private_file(state):
    fields = {name: f"{name} 日本語\n\udc80" for name in journal.TEXT_FIELDS}
    entry = Entry(time=1_800_000_000.25, input={"a": [1, 2.5, None, True]}, **fields)
    assert Journal(state).write(entry)
    assert [one.as_json() for one in JournalReader(state).read()] == [entry.as_json()]
    (path,) = stored(state)
    assert path.read_text().startswith('{"v":1,"time":"2027-01-15T08:00:00.250000Z"')
    assert [one.stat().st_mode & 0o777 for one in (path, path.parent, Path(state))] == [0o600, 0o700, 0o700]


def test_secrets_never_reach_the_disk_even_where_the_text_is_cut(state):
    tool_input = {"headers": {"Authorization": "hunter"}, "password": 9876543, TOKEN: ["x " * 990 + TOKEN + " y" * 900]}
    assert write(state, input=tool_input, reason=f"echo {TOKEN}", rule="Bash(PGPASSWORD=hunter psql)")
    text = stored(state)[0].read_text()
    assert not any(secret in text for secret in ("hunter", "9876543", "a1B2"))


def cycle():
    items = []
    items += [items, items]
    return items


@pytest.mark.parametrize(
    "make",
    [
        lambda: {"content": "\0" * 10**7},
        lambda: {"command": "x" * 10**6},
        lambda: ["\0" * 1999] * 10**5,
        lambda: dict.fromkeys(range(10**5)),
        lambda: [float("nan"), 10**5000],
        cycle,
    ],
)
def test_any_input_makes_a_small_valid_line(state, make):
    assert write(state, input=make())
    line = stored(state)[0].read_bytes()
    assert len(line) < 300_000
    assert json.loads(line, parse_constant=pytest.fail)["truncated"]


def test_every_conversation_id_gets_its_own_file_inside_the_folder(state):
    ids = ["../../x", "/etc/x", "a\0", "A", "a", "", ".", "長" * 5000, "\udc80"]
    assert all(write(state, session=session) for session in ids)
    assert [path.parent.name for path in stored(state)] == ["journal"] * len(ids)


def test_a_journal_that_cannot_be_written_says_so_and_never_waits_long(state, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    assert not write(str(tmp_path / "file"))
    monkeypatch.setattr(files, "LOCK_WAIT_SECONDS", 0.01)
    with files.FolderLock(Journal(state).folder):
        assert not write(state)
    os.mkfifo(Path(state, "journal", "id-pipe.jsonl"))
    Path(state, "journal", "id-link.jsonl").symlink_to(tmp_path / "file")
    assert not write(state, session="pipe")
    assert not write(state, session="link")
    assert list(JournalReader(state).read()) == []


def test_damaged_lines_are_counted_and_spoil_no_other(state):
    write(state, "one")
    with stored(state)[0].open("ab") as file:
        file.write(b'[]\n\xff\n{"v":2}\n{"v":1,"ti')
    write(state, "two")
    reader = JournalReader(state)
    assert commands(reader.read()) == ["one", "two"]
    assert reader.damaged == 4


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, "abc"),
        ({"session": "tw"}, "b"),
        ({"tool": "MCP__*"}, "c"),
        ({"verdict": "deny"}, "b"),
        ({"project": "/app/"}, "ac"),
        ({"since": 2, "until": 2}, "b"),
    ],
)
def test_conversations_are_merged_by_time_and_filtered(state, filters, expected):
    write(state, "a", time=1, start="/app")
    write(state, "b", time=2, start="/app-old", session="two", verdict="deny")
    write(state, "c", time=3, start="/app/web", tool="mcp__x__y")
    assert "".join(commands(JournalReader(state, **filters).read())) == expected


def test_the_oldest_entries_go_when_the_journal_is_full(state, monkeypatch):
    for name, value in {"MAX_FILE_BYTES": 1000, "MAX_TOTAL_BYTES": 4000}.items():
        monkeypatch.setattr(journal, name, value)
    for number in range(200):
        write(state, str(number))
    sizes = [path.stat().st_size for path in stored(state)]
    assert max(sizes) <= 1000
    assert sum(sizes) <= 5000
    assert commands(JournalReader(state).read())[-5:] == ["195", "196", "197", "198", "199"]


def test_following_yields_each_entry_once_across_full_files(state, monkeypatch):
    monkeypatch.setattr(journal, "MAX_FILE_BYTES", 600)
    expected = [str(number) for number in range(60)]
    following = JournalReader(state).follow(interval=0.001)
    writer = threading.Thread(target=lambda: [write(state, command) for command in expected])
    writer.start()
    seen = commands(next(following) for _ in expected)
    writer.join()
    write(state, "last")
    assert sorted(seen, key=int) == expected
    assert commands([next(following)]) == ["last"]


def test_thirty_two_processes_lose_and_tear_nothing(state):
    script = """
import sys
from sekisho.history import journal
journal.MAX_FILE_BYTES = 200_000
for number in range(10):
    entry = journal.Entry(tool="Bash", input={"command": f"{sys.argv[2]}.{number} " * 2000}, verdict="ask")
    assert journal.Journal(sys.argv[1]).write(entry)
"""
    writers = [subprocess.Popen([sys.executable, "-c", script, state, str(n)], env={}) for n in range(32)]
    assert [one.wait() for one in writers] == [0] * 32
    reader = JournalReader(state)
    assert sorted(commands(reader.read())) == sorted(f"{n}.{k} " * 2000 for n in range(32) for k in range(10))
    assert reader.damaged == 0


def test_the_latest_entries_are_found_and_following_goes_on_from_there(state):
    write(state, "old", session="old", time=1)
    os.utime(stored(state)[0], (1, 1))
    for command in "abcd":
        write(state, command, session="even" if command in "bd" else "odd")
    reader = JournalReader(state)
    assert commands(reader.latest(3)) == ["b", "c", "d"]
    write(state, "new", session="old")
    assert commands(reader.read()) == ["new"]
    assert commands(JournalReader(state).latest(9))[0] == "old"
    assert JournalReader(state).latest(0) == []


def test_what_a_hook_uses_imports_nothing_slow():
    modules = "history.journal history.state history.denials history.transcripts policy.document visible".split()
    script = f"""
import json, os, re, sys
import sekisho.policy
before = set(sys.modules)
import {", ".join(f"sekisho.{name}" for name in modules)}
print(*(name for name in set(sys.modules) - before if not name.startswith("sekisho")))
"""
    loaded = subprocess.run([sys.executable, "-c", script], env={}, capture_output=True, text=True, check=True).stdout
    assert set(loaded.split()) <= {"__future__", "errno", "fcntl", "mmap"}


def test_a_file_that_is_passed_over_before_its_first_line_is_whole_yields_that_line_once(state):
    write(state, "first")
    (file,) = Path(state, "journal").glob("*.jsonl")
    line = file.read_bytes()
    file.write_bytes(line[:10])
    reader = JournalReader(state)
    assert reader.latest(0) == []
    file.write_bytes(line)
    assert commands([*reader.read(), *reader.read()]) == ["first"]
