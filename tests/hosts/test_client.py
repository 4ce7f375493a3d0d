"""What the hook knows of the agent that calls it: where it is, its flags, and its skills' and subagents' limits."""

import json
import re
import subprocess
import sys

import pytest
from hosts.hook_calls import payload, reply, said

from sekisho.hosts.installation import ENTRY

WRAPPED, FREE = "sh -c 'cat .env'", "sh -c 'cat README.md'"
DENIES = json.dumps({"permissions": {"deny": ["Read(.env)"]}})
# It starts the hook as the client does, and has the client's flags as its own arguments.
STAND_IN = f"""
import os, subprocess, sys
named = {{"CLAUDE_PID": str(os.getpid())}}
subprocess.run([sys.executable, "-I", "-S", {str(ENTRY)!r}, "claude"], env=named | dict(os.environ), check=True)
"""


def bash(project, command, **more):
    return said(project, "claude", "Bash", {"command": command}, **more)


def under_flags(project, command, *flags, env=None):
    sent = json.dumps(payload(project, "claude", "Bash", {"command": command}))
    line = [sys.executable, project.write(project.root / "client.py", STAND_IN), *flags]
    output = subprocess.check_output(line, input=sent, text=True, cwd=project.app, env=project.env | (env or {}))
    return json.loads(output)["hookSpecificOutput"]["permissionDecision"] if output else None


def working_in(project, folder):
    """The marks of a session that was launched in the project and has moved to `folder`."""
    transcript = project.home / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(folder)) / "s.jsonl"
    return {"cwd": str(folder), "transcript_path": str(transcript), "env": {"CLAUDE_PROJECT_DIR": str(project.app)}}


@pytest.mark.parametrize(
    "flags",
    [
        ["--disallowedTools", "Read(.env)"],
        ["--disallowed-tools=Read(.env)"],
        ["--disallowed-tools", "WebFetch", "Bash(git push *),Read(.env)", "--verbose"],
        ["--disallowedTools", "Read(.env)", "--disallowedTools", "WebFetch"],
        ["-cp", "--append-system-prompt", "--", "--disallowedTools", "Read(.env)"],
        ["--settings", "{}", f"--settings={DENIES}"],
        ["--settings", "flags.json"],
    ],
)
def test_a_flags_rule_holds_in_every_spelling_of_the_flag(project, flags):
    project.write("flags.json", DENIES)
    assert [under_flags(project, command, *flags) for command in (WRAPPED, FREE)] == ["deny", "allow"]


@pytest.mark.parametrize(
    "flags", [["--", "--settings", DENIES], ["--system-prompt", "--disallowedTools", "Read(.env)"]]
)
def test_text_that_looks_like_a_flag_is_none(project, flags):
    assert under_flags(project, WRAPPED, *flags) == "allow"


@pytest.mark.parametrize(
    "flags",
    [["--of-next-year"], ["--managed-settings", DENIES], ["--settings", "/dev/fd/63"], ["--settings", "gone.json"]],
)
def test_a_flag_that_cannot_be_followed_keeps_the_hook_silent(project, flags):
    assert under_flags(project, FREE, *flags) is None


def test_it_allows_nothing_when_something_stands_between_it_and_the_client(project):
    assert under_flags(project, FREE, env={"CLAUDE_PID": "1"}) is None


def test_the_flags_grants_count_and_its_sources_are_the_only_ones(project):
    project.trust()
    project.settings("project", allow=["Bash(npm publish *)"])
    assert under_flags(project, "npm publish") == "allow"
    assert under_flags(project, "npm publish", "--setting-sources=user,local") is None
    assert under_flags(project, "npm publish", "--setting-sources", "") is None
    assert under_flags(project, "sh -c make", "--allowedTools", "Bash(make)") == "allow"


@pytest.mark.parametrize(
    ("path", "name", "limit"),
    [
        (".claude/skills/look/SKILL.md", "look", "disallowed-tools: WebFetch Read(./.env)"),
        (".claude/skills/folder/SKILL.md", "/Look", "name: look\ndisallowed-tools:\n  - WebFetch\n\n  - 'Read(.env)'"),
        (".claude/commands/team/look.md", "team:look", 'disallowed-tools: ["Bash(git push *)", "Read(.env)"]'),
        ("../../home/.claude/skills/look/SKILL.md", "look", "disallowedTools: >\n  Read(.env)\nmodel: opus"),
        ("../../home/.claude/plugins/cache/m/kit/1/skills/look/SKILL.md", "kit:look", "disallowed-tools: Read(.env)"),
    ],
)
@pytest.mark.parametrize("is_typed", [False, True])
def test_a_skills_limits_hold_once_it_is_used(project, path, name, limit, is_typed):
    project.write(path, f"\ufeff---\n{limit}\n---\nLook.\n".replace("\n", "\r\n"))
    assert bash(project, WRAPPED) == "allow"
    if is_typed:
        reply(project, "claude", None, None, hook_event_name="UserPromptExpansion", command_name=name)
    else:
        reply(project, "claude", "Skill", {"skill": name})
    assert [bash(project, WRAPPED), bash(project, FREE)] == [None, "allow"]
    assert bash(project, WRAPPED, session_id="another") == "allow"


@pytest.mark.parametrize("limit", [None, "disallowed-tools: *shared", '{"disallowed-tools": "Read(.env)"}'])
def test_a_skill_with_unknown_limits_keeps_the_hook_silent_for_its_turn(project, limit):
    if limit:
        project.write(".claude/skills/look/SKILL.md", f"---\n{limit}\n---\n")
    reply(project, "claude", "Skill", {"skill": "look"})
    assert [bash(project, FREE), bash(project, FREE, prompt_id="next")] == [None, "allow"]


def test_a_skill_whose_limits_cannot_be_recorded_is_blocked(project):
    project.write(".claude/skills/look/SKILL.md", "---\ndisallowed-tools: Read(.env)\n---\n")
    project.write(project.home / ".local", "")
    with pytest.raises(OSError, match="cannot be recorded"):
        reply(project, "claude", "Skill", {"skill": "look"})


def test_a_hook_that_is_not_told_of_typed_skills_heeds_them_all(project):
    project.write(".claude/skills/look/SKILL.md", "---\ndisallowed-tools: Read(.env)\n---\n")
    assert [under_flags(project, WRAPPED), under_flags(project, FREE)] == [None, "allow"]


@pytest.mark.parametrize(
    ("agent", "limit", "verdicts"),
    [
        ("rev", "model: opus", ["allow", "allow", "allow"]),
        ("rev", "disallowedTools: Read(.env)", [None, "allow", "allow"]),
        ("rev", "skills:\n- look", [None, "allow", "allow"]),
        ("rev", "tools: Read, Bash", ["allow", "allow", None]),
        ("rev", "tools: Bash(git log *)", [None, None, None]),
        ("Explore", "", ["allow", "allow", None]),
        ("defined-in-memory", "", [None, None, None]),
    ],
)
def test_a_subagents_limits_hold_for_its_calls(project, agent, limit, verdicts):
    project.write(".claude/agents/team/reviewer.md", f"---\nname: rev\n{limit}\n---\n")
    project.write(".claude/skills/look/SKILL.md", "---\ndisallowed-tools: Read(.env)\n---\n")
    marks = {"agent_id": "a1", "agent_type": agent, "permission_mode": "acceptEdits"}
    assert [bash(project, command, **marks) for command in (WRAPPED, FREE, "sh -c 'touch a'")] == verdicts


@pytest.mark.parametrize(("text", "verdicts"), [(DENIES, [None, "allow"]), ("{", [None, None])])
def test_delivered_policy_keeps_the_hook_silent_where_it_may_hold(project, text, verdicts):
    project.write(project.home / ".claude/remote-settings.json", text)
    assert [bash(project, WRAPPED), bash(project, FREE)] == verdicts


def test_after_cd_the_new_projects_rules_are_the_only_ones(project):
    other = project.app.parent / "other"
    project.trust()
    project.settings("project", allow=["Bash(npm publish *)"], deny=["Bash(ls *)"])
    project.write(other / ".claude/settings.json", {"permissions": {"deny": ["Bash(make *)"]}})
    commands = ("npm publish", "make", "ls")
    assert [bash(project, command, **working_in(project, other)) for command in commands] == [None, "deny", "allow"]
    # With no sign of whether the session or only its shell has moved, both projects restrict and neither allows.
    unsure = working_in(project, other) | {"transcript_path": None}
    assert [bash(project, command, **unsure) for command in commands] == [None, "deny", "deny"]


def test_in_a_worktree_the_rules_move_along_and_the_checkout_is_outside(project):
    project.trust()
    project.settings("project", allow=["Bash(make)"])
    project.git("add", "secrets", ".claude")
    project.git("commit", "-qm", "Start")
    project.git("worktree", "add", "-q", ".claude/worktrees/w")
    project.settings("project", deny=["Read(/secrets/**)"])
    marks = working_in(project, project.app / ".claude/worktrees/w") | {"permission_mode": "acceptEdits"}
    commands = ["sh -c 'cat secrets/key.pem'", f"rm {project.app}/notes.txt", "make", "touch a"]
    assert [bash(project, command, **marks) for command in commands] == ["deny", None, None, "allow"]
    project.git("worktree", "remove", ".claude/worktrees/w")
    assert said(project, "claude", "ExitWorktree", {"action": "keep"}, **marks) is None


@pytest.mark.parametrize(("host", "tool"), [("codex", "Bash"), ("gemini", "run_shell_command"), ("copilot", "Bash")])
def test_in_a_subfolder_other_agents_get_the_repositorys_policy(project, monkeypatch, host, tool):
    project.settings("project", deny=["Bash(git push --force *)", "Read(/.env)"])
    folder = project.app / "packages/api"
    monkeypatch.chdir(folder)
    commands = ["git push --force", "cat ../../.env", "cat index.js"]
    verdicts = [said(project, host, tool, {"command": command}, cwd=str(folder)) for command in commands]
    assert verdicts == ["deny", "deny", None]
    project.write(".claude/settings.json", "{,")
    assert said(project, host, tool, {"command": "ls"}, cwd=str(folder)) in ("deny", "ask")


def test_doctor_in_a_subfolder_tells_whom_the_repositorys_policy_binds(project):
    project.settings("project", deny=["Bash(git push --force *)"])
    report = project.cli("doctor", cwd=project.app / "packages/api").stdout
    assert "(1 deny) restricts the other agents here, but Claude Code does not read it" in report
    assert "no settings file applies" not in report
    project.write(".claude/settings.json", "{,")
    assert project.cli("doctor", cwd=project.app / "packages/api").returncode == 1


def test_a_check_that_the_client_makes_on_its_file_tools_is_left_to_it(project):
    def write(host, name):
        return said(project, host, "Write", {"file_path": str(project.app / name), "content": "x"})

    assert [write("claude", ".claude/notes.md"), write("claude", ".codex/hooks.json")] == [None, "ask"]
    assert write("copilot", ".claude/notes.md") == "ask"
    assert bash(project, "sh -c 'echo > .claude/notes.md'") == "ask"


def test_a_folder_added_for_the_session_is_not_fenced_off(project):
    project.settings("user", blockReadsOutsideWorkingDirectories=True)
    other = project.app.parent / "other"
    assert said(project, "claude", "Read", {"file_path": str(other / "data.txt")}) is None
    assert bash(project, "cat ../other/data.txt") == "ask"
    reply(project, "claude", None, None, hook_event_name="DirectoryAdded", directory=str(other))
    assert bash(project, "cat ../other/data.txt") is None


@pytest.mark.parametrize(
    ("mode", "verdict"), [("default", "ask"), ("auto", "ask"), ("bypassPermissions", "ask"), ("dontAsk", "deny")]
)
def test_leaving_the_clients_sandbox_needs_a_person(project, mode, verdict):
    sandbox = {"enabled": True, "excludedCommands": ["docker *"]}
    project.settings("user", {"sandbox": sandbox, "permissions": {"allow": ["Bash"]}})
    calls = ({"command": command, "dangerouslyDisableSandbox": True} for command in ("npm test", "docker ps"))
    assert [said(project, "claude", "Bash", call, permission_mode=mode) for call in calls] == [verdict, None]


def test_a_bare_ask_rule_is_left_to_a_client_that_has_a_sandbox(project):
    project.settings("user", {"sandbox": {"enabled": True}, "permissions": {"ask": ["Bash", "Bash(git push *)"]}})
    assert [bash(project, "ls"), bash(project, "git -C . push")] == [None, "ask"]


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (None, None),
        ({"decision": "accept", "source": "hook"}, None),
        ({"decision": "accept", "source": "user_temporary"}, "allow"),
        ({"decision": "accept", "source": "config"}, "allow"),
        ({"decision": "reject", "source": "hook"}, "allow"),
    ],
)
def test_it_is_silent_once_a_hook_may_have_added_a_rule(project, answer, verdict):
    project.settings("user", {"hooks": {"PermissionRequest": [{"hooks": [{"type": "command", "command": "notify"}]}]}})
    record = {"message": {"content": [{"tool_use_id": "c1"}]}, "permissionDecision": answer}
    marks = {"transcript_path": str(project.write("../s.jsonl", json.dumps(record, separators=(",", ":"))))}
    assert [bash(project, FREE, **marks), bash(project, "make", tool_use_id="c1", **marks)] == ["allow", None]
    assert bash(project, FREE, **marks) == verdict
