"""What the journal makes of a host's events, as `log` and `why` show it."""

import json
from pathlib import Path

import pytest
from hosts.hook_calls import reply

from sekisho.history.journal_reader import JournalReader
from sekisho.places import state_folder


def send(project, host, command, *events, **more):
    """A call and the events that follow it. A prompt's event never has the call's id."""
    tool = {"gemini": "run_shell_command", "cursor": "Shell"}.get(host, "Bash")
    reply(project, host, tool, {"command": command}, **more)
    for event in events:
        fields = {"tool_use_id": None} if event == "PermissionRequest" else {}
        reply(project, host, tool, {"command": command}, hook_event_name=event, **more | fields)


def logged(project, *options):
    lines = project.cli("log", *options).stdout.splitlines()[1:]
    return [" ".join(line.split()[1:3]) for line in lines if line[0] != " "]


@pytest.mark.parametrize(
    ("command", "events", "expected"),
    [
        ("make", "", "left host"),
        ("make", "PostToolUse", "allow host"),
        ("make", "PostToolUseFailure Stop", "allow host"),
        ("make", "PermissionRequest", "ask host"),
        ("make", "PermissionRequest PostToolUse", "allow person"),
        ("make", "PermissionRequest Stop PostToolUse", "allow person"),
        ("make", "PermissionRequest UserPromptSubmit", "deny person"),
        ("make", "Stop", "deny host"),
        ("make", "PermissionDenied", "deny host"),
        ("ls", "PostToolUse", "allow built-in"),
        ("ls", "SessionEnd", "deny host"),
        ("npm publish", "PostToolUse", "allow person"),
        ("npm publish", "Stop", "deny host"),
        ("git push", "Stop", "deny rule"),
    ],
)
def test_the_log_shows_what_became_of_a_call(project, command, events, expected):
    project.settings("user", deny=["Bash(git push *)"], ask=["Bash(npm publish *)"])
    send(project, "claude", command, *events.split(), tool_use_id="c1")
    assert logged(project) == [expected]
    assert logged(project, "--verdict", "ask") == ([expected] if expected.startswith("ask") else [])


def test_the_same_call_made_twice_without_ids_gets_each_its_own_outcome(project, monkeypatch):
    monkeypatch.setattr("sekisho.hosts.reports.parent_arguments", lambda: ["copilot"])
    command = "API_TOKEN=abc123 make"
    for ending in ("Stop", "PostToolUse"):
        send(project, "copilot", command)
        reply(project, "copilot", "", {}, hook_event_name="Notification", notification_type="permission_prompt")
        reply(project, "copilot", "Bash", {"command": command}, hook_event_name=ending)
    assert logged(project) == ["deny person", "allow person"]
    assert all(b"abc123" not in file.read_bytes() for file in Path(state_folder(project.env)).rglob("*.jsonl"))


def test_codex_may_be_running_a_call_that_it_has_not_reported(project, monkeypatch):
    monkeypatch.chdir(project.app)
    send(project, "codex", "npm run dev", "UserPromptSubmit")
    assert logged(project) == ["left host"]


def test_a_damaged_file_of_outcomes_loses_only_its_damaged_lines(project):
    send(project, "claude", "make a", "PostToolUse")
    with Path(state_folder(project.env), "outcomes/id-s.jsonl").open("ab") as file:
        file.write(b'[]\n{"v":1,"event":[],"entry":{}}\n\xff{"v":1,"ti')
    send(project, "claude", "make b", "PostToolUse")
    assert logged(project) == ["allow host", "allow host"]


def test_a_follower_is_told_again_when_the_outcome_arrives(project):
    send(project, "claude", "make")
    entries = JournalReader(state_folder(project.env)).follow(0, repeat=True)
    assert next(entries).outcome == ""
    reply(project, "claude", "Bash", {"command": "make"}, hook_event_name="PostToolUse")
    assert next(entries).outcome == "ran"


@pytest.fixture
def week(project, monkeypatch):
    monkeypatch.chdir(project.app)  # Codex runs its hook there.
    project.settings("user", {"permissions": {"deny": ["Bash(git push *)"]}, "sekisho": {"level": "auto"}})
    send(project, "claude", "pytest -q", "PostToolUse")
    send(project, "claude", "ls", "PostToolUse")
    send(project, "claude", "inhouse a", "PermissionRequest", "PostToolUse")
    send(project, "claude", "inhouse b --x", "PermissionRequest", "Stop")
    send(project, "codex", "git -C . push", session_id="other")
    send(project, "codex", "ls && git push", session_id="other")
    return project


def test_the_summary_counts_prompts_and_stops(week):
    counts = json.loads(week.cli("log", "--summary", "--json").stdout)
    expected = {"calls": 6, "prompts_removed": 1, "prompts_maybe_removed": 1, "prompts_approved": 1}
    expected |= {"prompts_refused": 1, "stopped_by_sekisho": 2, "stop_causes": {"the rule Bash(git push *)": 2}}
    assert {name: counts[name] for name in expected} == expected
    assert "6 calls in the last 7 days, by Claude Code, Codex" in week.cli("log", "--summary").stdout
    assert "No calls" in week.cli("log", "--summary", "--until", "1h").stderr


def test_why_explains_the_last_stop_or_a_chosen_one(week):
    last = week.cli("why").stdout
    assert last.startswith("Codex · just now\nSekisho denied this call.")
    assert week.cli("check", "ls && git push").stdout.partition("\n")[2] in last
    assert "git -C . push" in week.cli("why", "2").stdout
    assert "refused it" in week.cli("why", "INHOUSE").stdout
    assert len(week.cli("why", "--list").stdout.splitlines()) == 4
    assert [week.cli("why", which).returncode for which in ("0", "5", "nothing")] == [1, 1, 1]


def test_why_gives_the_reason_of_the_time_once_the_rule_is_gone(week):
    week.settings("user", allow=["Bash(git push *)"])
    assert "The reason at the time: `git push`: matches the deny rule" in week.cli("why").stdout
