"""Files as people save them, slips on the command line, and input past a limit."""

import json

import pytest

CAPPED = "ulimit -v 500000 -t 30; "


@pytest.mark.parametrize(
    ("command", "status"),
    [("check ls --settings", 3), ("lint", 1), ("test", 2), ("replay", 0), ("suggest", 0), ("check --batch <", 0)],
)
def test_utf16_as_windows_powershell_saves_it_is_named(project, shell, command, status):
    (project.app / "saved.json").write_text('{"allow": ["ls"]}\r\n', encoding="utf-16")
    done = shell(f"sekisho {command} saved.json")
    assert done.returncode == status and "UTF-8" in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("flag", "cause"), [("--disallowedTools 'Bash(echo *'", "not closed"), ('--settings "$UNSET"', "it is empty")]
)
def test_a_slip_in_a_restricting_flag_runs_nothing(shell, flag, cause):
    done = shell(f"sekisho run {flag} 'echo ran'")
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" " * 11_000_000, "limit of 10 MB"), ('{"a":' + "[" * 100_000, "nested too deeply")],
    ids=["large", "deep"],
)
def test_settings_past_a_limit_allow_nothing_and_are_left_alone(project, shell, text, cause):
    path = project.settings("user", text)
    for command, status in (("check ls", 3), ("run ls", 125), ("permissions add deny WebSearch --scope user", 2)):
        done = shell(f"{CAPPED}sekisho {command}")
        assert done.returncode == status and cause in done.stdout + done.stderr
    assert path.read_text() == text


def test_an_endless_payload_blocks_the_call(shell):
    done = shell(f"{CAPPED}sekisho hook claude < /dev/zero")
    assert done.returncode == 2 and "limit of 64 MB" in done.stderr


def test_a_payload_that_exhausts_memory_blocks_the_call(project, shell):
    project.write("payload", "[" + "[]," * 15_000_000 + "1]")
    done = shell(f"{CAPPED}sekisho hook claude < payload")
    assert done.returncode == 2 and "out of memory" in done.stderr


def test_a_line_that_exhausts_memory_is_denied_and_the_next_is_answered(project, shell):
    project.write("lines", "[" + "[]," * 15_000_000 + '1]\n{"tool_name": "Bash", "tool_input": {"command": "ls"}}\n')
    first, second = map(json.loads, shell(f"{CAPPED}sekisho check --batch < lines").stdout.splitlines())
    assert (first["decision"], second["decision"]) == ("deny", "allow") and "memory" in first["reason"]
