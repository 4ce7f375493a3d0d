"""`sekisho check`, as a process."""

import io
import json
from unittest.mock import Mock, patch

import pytest

from sekisho.cli import check


def test_the_deciding_part_is_underlined_and_the_narrowest_rule_offered(shared_project):
    done = shared_project.cli("check", "git status && npm test")
    assert done.returncode == 3
    assert "  git status && npm test\n                ^^^^^^^^\n" in done.stdout
    assert done.stdout.endswith("To allow it, add the rule: Bash(npm test *)\n")
    assert "\x1b" not in done.stdout


def test_a_deny_shows_its_rule_with_file_and_line(project):
    project.settings("project", deny=["Read(.env)"])
    done = project.cli("check", "cat 設計 .env")
    assert done.returncode == 4
    assert "  cat 設計 .env\n           ^^^^\n" in done.stdout
    assert "from .claude/settings.json:4" in done.stdout


def test_held_rules_point_to_trust(project):
    project.settings("project", allow=["Bash(make *)"])
    assert "sekisho trust" in project.cli("check", "make").stdout


def test_escape_codes_are_shown_not_obeyed(shared_project):
    assert "\x1b" not in shared_project.cli("check", "make '\x1b[2J'", "--disallowedTools", "Bash(\x1b[0m").stdout


def test_json_holds_each_part(shared_project):
    done = shared_project.cli("check", "--json", "--allowedTools", "Bash(make *)", "ls | make x")
    parts = json.loads(done.stdout)["parts"]
    assert done.returncode == 0
    assert [(part["code"], part["span"]) for part in parts] == [("read-only", [0, 2]), ("rule", [5, 11])]


def test_other_tools_take_an_input(shared_project):
    assert shared_project.cli("check", "--tool", "Write", "--input", '{"file_path": "a"}').returncode == 3
    assert shared_project.cli("check", "--tool", "Write", "a", "--permission-mode", "acceptEdits").returncode == 0


@pytest.mark.parametrize("arguments", [[], ["ls", "--batch"], ["--input", "{"], ["ls", "--permission-mode", "x"]])
def test_bad_usage_exits_2(shared_project, arguments):
    done = shared_project.cli("check", *arguments)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)


def test_a_batch_goes_on_after_bad_lines(shared_project):
    good = {"tool_name": "Bash", "tool_input": {"command": "ls"}}
    lines = [json.dumps(good), "{", "[]", "[" * 10**5, json.dumps(good | {"permission_mode": "x"}), "{}"]
    lines += [json.dumps(good | {"cwd": ".."}), json.dumps(good)]
    done = shared_project.cli("check", "--batch", input="\ufeff" + "\r\n".join(lines))
    verdicts = [json.loads(line)["decision"] for line in done.stdout.splitlines()]
    assert (done.returncode, verdicts) == (0, ["allow", *["deny"] * 5, "ask", "allow"])


def test_a_batch_reads_a_transcript_once_and_sees_what_is_added(project, tmp_path):
    """A limit that the user sets between two lines holds for the second, though the transcript is not read anew."""
    transcript = tmp_path / "transcript.jsonl"
    transcript.write_text("")
    request = {"tool_name": "Bash", "tool_input": {"command": "git commit -m x"}, "permission_mode": "auto"}
    line = json.dumps(request | {"transcript_path": str(transcript)}).encode()

    def lines():
        yield line
        transcript.write_text(json.dumps({"type": "user", "message": {"content": "Do not commit."}}) + "\n")
        yield from (line, b"")

    feed = lines()
    with (
        patch("sys.stdin", Mock(buffer=Mock(readline=lambda limit: next(feed)))),
        patch("sys.stdout", io.StringIO()) as answers,
        patch.object(check, "Conversation", wraps=check.Conversation) as opened,
    ):
        check._batch(project.gate())
    assert [json.loads(answer)["decision"] for answer in answers.getvalue().splitlines()] == ["allow", "ask"]
    assert opened.call_count == 1
