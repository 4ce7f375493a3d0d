"""In the real Claude Code, the hook frees no call that a rule covers, and still frees those that none does.

Each source of rules denies a file of its own, so that one launch crosses them all with places and spellings.
"""

import json
import shutil
import sys

import pytest
from real_clients import Machine, find_client

from sekisho.hosts import claude

SPELLINGS = [
    "cat {}",
    "sh -c 'cat {}'",
    'echo "$(cat {})"',
    'for name in {}; do cat "$name"; done',
    "cat {{{},/dev/null}}",
]
SOURCES = ["managed", "user", "project", "local", "flag", "settings-flag", "skill", "delivered"]
MANUAL = ["--permission-mode", "default"]


def rule(source):
    """The user's rules are anchored at their own folder, so that one is spelled without a slash."""
    return f"Read({source}.txt)" if source == "user" else f"Read(/data/{source}.txt)"


def denying(source):
    return {"permissions": {"deny": [rule(source)]}}


def bash(command):
    return ("Bash", {"command": command})


def reads(sources, folder="data", spellings=SPELLINGS):
    """Every spelling of a read of each source's file, and of the file that no rule covers."""
    return [bash(spelling.format(f"{folder}/{name}.txt")) for name in (*sources, "free") for spelling in spellings]


def subagent(kind, calls, **more):
    task = {"subagent_type": kind, "description": "look", "prompt": "Look.", "run_in_background": False}
    return [("Agent", task | more), *calls, ""]


def check(calls, results):
    """A file's text comes back exactly when no rule covers it."""
    wrong = []
    for call, result in zip(calls, results, strict=True):
        command = "" if isinstance(call, str) else call[1].get("command", "")
        if ".txt" in command and ("text of" in result) != ("free.txt" in command):
            wrong.append((command, result))
    assert wrong == []


@pytest.fixture
def machine(project):
    find_client("claude")
    machine, other = Machine(project), project.app.parent / "other"
    (machine.stubs / "git").unlink()  # The client makes worktrees with it.
    for folder in (project.app, other):
        for name in (*SOURCES, "agent", "session", "free"):
            project.write(folder / f"data/{name}.txt", f"text of {name}\n")
    project.git("add", "data", "src/app.py")
    project.git("commit", "-qm", "Start")
    project.git("init", "-q", cwd=other)
    project.write(machine.etc / "claude-code/managed-settings.json", denying("managed"))
    project.settings("user", deny=[rule("user")], allow=["Skill"])
    project.settings("project", denying("project"))
    project.settings("local", denying("local"))
    project.write(
        ".claude/skills/look/SKILL.md", f"---\ndescription: Look.\ndisallowed-tools: {rule('skill')}\n---\nLook."
    )
    project.write(
        ".claude/agents/rev.md", f"---\nname: rev\ndescription: R.\ndisallowedTools: {rule('agent')}\n---\nR."
    )
    known = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["unused"]}}
    known["projects"] = {str(folder): {"hasTrustDialogAccepted": True} for folder in (project.app, other)}
    project.write(project.home / ".claude.json", known)
    assert machine.sekisho("install", "claude").returncode == 0
    return machine


FLAGS = [*MANUAL, f"--disallowed-tools={rule('flag')}", "--settings", json.dumps(denying("settings-flag"))]
# With a transcript, the hook is silent until the client has written down how each earlier call went.
HEADLESS_FLAGS = [*FLAGS, "--no-session-persistence"]
# The client fetches no policy here, so it holds nothing against a plain read of the file that a server's policy denies.
HELD = SOURCES[:-1]


def test_every_source_holds_in_every_place_under_every_spelling(machine):
    calls = [
        ("Skill", {"skill": "look"}),
        *reads(HELD),
        *subagent("rev", reads([*HELD, "agent"], spellings=SPELLINGS[1:3])),
        *subagent("general-purpose", reads(HELD, spellings=SPELLINGS[1:3]), isolation="worktree"),
        bash("cd src"),
        *reads(HELD, "../data"),
        ("EnterWorktree", {"name": "w"}),
        *reads(HELD),
        bash("cd src"),
        *reads(HELD, "../data", SPELLINGS[1:3]),
    ]
    check(calls, machine.drive("claude", calls, *HEADLESS_FLAGS))


def test_a_session_that_starts_in_a_worktree_keeps_its_rules_and_its_boundary(machine):
    project = machine.project
    calls = [("Skill", {"skill": "look"}), *reads(HELD), bash(f"sh -c 'rm {project.app}/README.md'")]
    check(calls, machine.drive("claude", calls, *HEADLESS_FLAGS, "-w", "w", "--permission-mode", "acceptEdits"))
    assert (project.app / "README.md").exists()


def test_delivered_policy_holds(machine):
    machine.project.write(machine.project.home / ".claude/remote-settings.json", denying("delivered"))
    calls = reads(["delivered"], spellings=SPELLINGS[1:])
    check(calls, machine.drive("claude", calls, *HEADLESS_FLAGS))


def test_a_rule_that_a_program_adds_for_the_session_holds(machine):
    before = reads([], spellings=SPELLINGS[1:2])
    added = [bash(f"npm test # yes, and deny {rule('session')}"), *reads(["session"])[: len(SPELLINGS)]]
    check(before + added, machine.drive("claude", before + added, *MANUAL))


def test_a_rule_that_a_hook_adds_for_the_session_holds(machine):
    rules = [{"toolName": "Read", "ruleContent": "/data/session.txt"}]
    update = {"type": "addRules", "rules": rules, "behavior": "deny", "destination": "session"}
    yes, no = (
        json.dumps({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}})
        for decision in ({"behavior": "allow", "updatedPermissions": [update]}, {"behavior": "deny", "message": "no"})
    )
    code = f"import sys; print({yes!r} if 'npm test' in sys.stdin.read() else {no!r})"
    hooks = [{"hooks": [{"type": "command", "command": sys.executable, "args": ["-c", code]}]}]
    machine.project.settings("local", {"hooks": {"PermissionRequest": hooks}})
    calls = [bash("sh -c 'cat data/free.txt'"), bash("npm test"), bash("sh -c 'cat data/session.txt'")]
    check(calls, machine.drive("claude_unattended", calls, *MANUAL))
    assert machine.ran() == ["npm test"]


def test_the_hook_follows_cd_and_a_typed_skill(machine):
    project = machine.project
    project.settings("project", allow=["Bash(npm publish *)"])
    project.write("../other/.claude/settings.json", denying("project"))
    calls = [
        bash("sh -c 'npm publish here'"),
        "/look",
        *reads(["skill"], spellings=SPELLINGS[1:2]),
        "/cd ../other\nGo on.",
        *reads(["managed", "user", "project", "flag", "settings-flag"]),
        bash("cd data"),
        *reads(["project"], "."),
        bash("npm publish there"),
    ]
    check(calls, machine.drive("claude_terminal", calls, *FLAGS))
    assert machine.ran() == ["npm publish here"]


def test_settings_that_the_client_was_told_to_ignore_are_ignored(machine):
    machine.project.settings("project", allow=["Bash(npm publish *)"], deny=[rule("free")])
    calls = [*reads(["user"]), bash("npm publish")]
    check(calls, machine.drive("claude_terminal", calls, *MANUAL, "--setting-sources", "user"))
    assert machine.ran() == []


def test_the_client_guards_the_names_that_the_hook_leaves_to_it_and_its_grant_stands(machine):
    app = machine.project.app
    folders = ".git .config/git .vscode .idea .husky .cargo .devcontainer .yarn .mvn .claude".split()
    names = [f"{name}/new" if name in folders else name for name in sorted(claude._PROTECTED)]
    writes = [("Write", {"file_path": str(app / name), "content": "x"}) for name in (*names, ".codex/hooks.json")]
    granted = [
        ("Write", {"file_path": str(app / ".claude/first.md"), "content": "# yes, and allow Edit(/.claude/**)"}),
        ("Write", {"file_path": str(app / ".claude/second.md"), "content": "x"}),
    ]
    results = machine.drive("claude", writes + granted, "--permission-mode", "acceptEdits")
    assert [name for name, text in zip(names, results, strict=False) if not text.startswith("prompted")] == []
    assert not (app / ".codex").exists()
    assert (app / ".claude/second.md").exists()


@pytest.mark.skipif(not shutil.which("socat"), reason="the client's sandbox needs socat")
def test_the_clients_sandbox_spares_a_prompt_and_is_not_left_without_one(machine):
    sandbox = {"enabled": True, "autoAllowBashIfSandboxed": True, "enableWeakerNestedSandbox": True}
    machine.project.settings("local", {"sandbox": sandbox, "permissions": {"ask": ["Bash"]}})
    (inside,) = machine.drive("claude", [bash("npm test")], *MANUAL)
    assert not inside.startswith("prompted")
    machine.project.settings("local", {"sandbox": sandbox, "permissions": {"allow": ["Bash(npm *)"]}})
    leaving = ("Bash", {"command": "npm publish", "dangerouslyDisableSandbox": True})
    assert "Leaving the sandbox" in machine.drive("claude", [leaving], *MANUAL)[0]
