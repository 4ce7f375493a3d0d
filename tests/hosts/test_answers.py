"""When the hook speaks, and what each host's tools amount to."""

import json

import pytest
from hosts.hook_calls import reply, said

SHELLS = {"claude": "Bash", "codex": "Bash", "gemini": "run_shell_command", "cursor": "Shell", "copilot": "Bash"}


@pytest.fixture(autouse=True)
def policy(project, monkeypatch):
    monkeypatch.chdir(project.app)
    deny = ["Read(.env)", "Bash(git push --force *)", "WebFetch(domain:bad.example)", "mcp__my-db__drop-*"]
    project.settings("user", deny=deny, ask=["Bash(npm publish *)"], allow=["Bash(npm test *)"])


def bash(project, command, host="claude", **more):
    return said(project, host, SHELLS[host], {"command": command}, **more)


def journal(project):
    files = (project.home / ".local/state/sekisho/journal").glob("*.jsonl")
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def approve_latest(project):
    denials = project.open().denials
    denials.approve(denials.recent()[0].key)


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


@pytest.mark.parametrize(
    ("host", "verdicts"),
    [
        ("claude", ["deny", "ask", "ask", "allow", "allow", None]),
        ("codex", ["deny", "deny", "deny", None, None, None]),
        ("gemini", ["deny", "deny", "deny", None, None, None]),
        ("cursor", ["deny", "deny", "deny", None, None, None]),
        ("copilot", ["deny", "ask", "ask", None, None, None]),
    ],
)
def test_each_host_is_told_only_what_it_can_express(project, host, verdicts):
    commands = ["git push -f", "npm publish", "rm -rf ~", "npm test", "ls src", "make"]
    assert [bash(project, command, host) for command in commands] == verdicts


@pytest.mark.parametrize(
    ("mode", "verdicts"),
    [
        ("acceptEdits", ["deny", "ask", "ask", "allow", None]),
        ("plan", ["deny", "ask", None, None, None]),
        ("auto", ["deny", "ask", None, None, None]),
        ("dontAsk", ["deny", "deny", "deny", None, None]),
        ("bypassPermissions", ["deny", "ask", None, None, None]),
        ("aModeOfNextYear", ["deny", "ask", "ask", None, None]),
    ],
)
def test_it_allows_only_in_manual_and_accept_edits_and_leaves_review_to_the_host(project, mode, verdicts):
    commands = ["git push -f", "npm publish", "echo x > .envrc", "npm test", "curl https://example.com"]
    assert [bash(project, command, permission_mode=mode) for command in commands] == verdicts


def test_a_disabled_mode_does_not_count_as_manual(project):
    project.settings("user", disableAutoMode="disable")
    assert bash(project, "ls", permission_mode="auto") is None


def test_leaving_the_hosts_sandbox_is_never_allowed(project):
    assert said(project, "claude", "Bash", {"command": "npm test", "dangerouslyDisableSandbox": True}) is None


@pytest.mark.parametrize(
    "sign", [{"CLAUDE_CODE_ENTRYPOINT": "sdk-py"}, {"CLAUDE_CODE_SESSION_ATTENDED": "0"}, {"CI": "true"}, "server"]
)
def test_an_allow_rule_is_left_to_a_host_that_may_have_it_switched_off(project, sign):
    project.settings("user", allow=["Bash"], ask=["Bash(npm publish *)"], additionalDirectories=["../other"])
    commands = ["npm test", "cat ../other/data.txt", "cat README.md", "npm publish"]
    project.write(project.home / ".claude/remote-settings.json", "{}\n")
    assert [bash(project, command) for command in commands] == ["allow", "allow", "allow", "ask"]
    if sign == "server":
        project.write(project.home / ".claude/remote-settings.json", {"allowManagedPermissionRulesOnly": True})
    env = {} if sign == "server" else sign
    assert [bash(project, command, env=env) for command in commands] == [None, None, "allow", "ask"]


def test_only_the_hosts_own_trust_counts(project):
    project.settings("project", allow=["Bash(make)"])
    assert project.cli("trust").returncode == 0
    assert bash(project, "make") is None
    project.trust()
    assert bash(project, "make") == "allow"


def test_it_runs_no_other_hook(project):
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": f"touch {project.root}/ran; exit 2"}]}]}
    project.settings("user", {"hooks": hooks})
    assert bash(project, "ls") == "allow"
    assert not (project.root / "ran").exists()


def test_a_broken_settings_file_stops_every_call_and_is_named(project):
    project.write(".claude/settings.json", "{\n,")
    assert [bash(project, "ls", host) for host in ("claude", "codex")] == ["ask", "deny"]
    assert ".claude/settings.json:2" in reply(project, "gemini", "glob", {"pattern": "*"})["reason"]


def test_the_shells_directory_does_not_choose_the_policy(project):
    project.settings("project", deny=["Bash(make *)"])
    elsewhere = {"cwd": str(project.app.parent / "other"), "env": {"CLAUDE_PROJECT_DIR": str(project.app)}}
    assert bash(project, "make", **elsewhere) == "deny"
    assert bash(project, "make", "codex", cwd=elsewhere["cwd"], env={"CLAUDE_PROJECT_DIR": "/"}) == "deny"


def test_the_rules_of_every_workspace_root_hold(project):
    project.write("../other/.claude/settings.json", {"permissions": {"deny": ["Bash(make *)"]}})
    assert (
        bash(project, "make", "cursor", workspace_roots=[str(project.app), str(project.app.parent / "other")]) == "deny"
    )


def test_each_decision_is_journalled_as_the_host_got_it(project):
    for host, command in (("claude", "npm test"), ("claude", "make"), ("codex", "npm publish")):
        bash(project, command, host, tool_use_id="c1")
    entries = [(e["host"], e["verdict"], e["answered_by"], e.get("rule"), e["call_id"]) for e in journal(project)]
    assert entries == [
        ("claude", "allow", "rule", "Bash(npm test *)", "c1"),
        ("claude", "ask", "host", None, "c1"),
        ("codex", "deny", "rule", "Bash(npm publish *)", "c1"),
    ]


@pytest.mark.parametrize("host", ["codex", "gemini", "cursor"])
def test_an_approval_covers_that_call_once(project, host):
    assert "sekisho approve" in json.dumps(reply(project, host, SHELLS[host], {"command": "npm publish"}))
    approve_latest(project)
    assert bash(project, "npm publish --tag x", host) == "deny"
    assert said(project, host, SHELLS[host], {"command": "npm publish", "description": "again"}) is None
    assert bash(project, "npm publish", host) == "deny"


def test_an_approval_does_not_beat_a_deny_rule(project):
    assert bash(project, "git push -f", "codex") == "deny"
    assert project.open().denials.recent() == []
    bash(project, "npm publish", "codex")
    approve_latest(project)
    project.settings("user", deny=["Bash(npm *)"])
    assert bash(project, "npm publish", "codex") == "deny"


def test_the_reviewers_denials_are_listed_but_not_its_failures(project):
    denied = {"hook_event_name": "PermissionDenied", "permission_mode": "auto"}
    assert bash(project, "make", reason="Classifier unavailable", **denied) is None
    assert bash(project, "npm test", reason="[Data Exfiltration] It sends the keys", **denied) is None
    assert [denial.label for denial in project.open().denials.recent()] == ["Data Exfiltration"]
    approve_latest(project)
    assert [bash(project, "npm test", permission_mode="auto") for _ in range(2)] == ["allow", None]


@pytest.mark.parametrize(
    "lines",
    [
        ["*** Add File: a.txt", "+x", "*** Update File: src/.env", "@@", "+x"],
        ["*** Update File: notes.txt", "*** Move to: docs/.env"],
        ["*** Update File: .env", "*** Move to: leaked.txt"],
        ["  *** Delete File: env-link \r"],
        ["*** Add File: .codex/hooks.json", "+{}"],
    ],
)
def test_every_file_of_a_patch_is_judged(project, lines):
    text = patch(*lines)
    assert said(project, "codex", "apply_patch", {"command": text}) == "deny"
    assert bash(project, f"apply_patch <<'EOF'\n{text}\nEOF", "codex") == "deny"
    assert said(project, "copilot", "Edit", text) in ("deny", "ask")


def test_a_header_in_added_text_is_no_file(project):
    assert (
        said(project, "codex", "apply_patch", {"command": patch("*** Add File: a", "+*** Delete File: .env")}) is None
    )


def test_an_approval_of_a_patch_is_tied_to_its_text(project):
    first, second = ({"command": patch("*** Add File: .envrc", line)} for line in ("+a", "+b"))
    said(project, "codex", "apply_patch", first)
    approve_latest(project)
    assert [said(project, "codex", "apply_patch", given) for given in (second, first)] == ["deny", None]


@pytest.mark.parametrize(
    ("host", "tool", "given", "verdict"),
    [
        ("claude", "Grep", {"pattern": "x"}, None),
        ("codex", "view_image", {"path": "env-link"}, "deny"),
        ("codex", "mcp__my_db__drop_table", {}, "deny"),
        ("codex", "mcp__my_db__select", {}, None),
        ("gemini", "run_shell_command", {"command": "cat ../.e*v", "dir_path": "docs"}, "deny"),
        ("gemini", "read_file", {"file_path": "@src/.env"}, "deny"),
        ("gemini", "read_file", {"file_path": "%252Eenv"}, "deny"),
        ("gemini", "read_file", {"file_path": "README.md"}, None),
        ("gemini", "write_file", {"file_path": ".gemini/settings.json", "content": "{}"}, "deny"),
        ("gemini", "replace", {"file_path": "new.txt", "old_string": "a", "new_string": "b"}, None),
        ("gemini", "read_many_files", {"include": ["README.md", "src/.env"]}, "deny"),
        ("gemini", "read_many_files", {"include": ["src/{app.py,.ENV}"]}, "deny"),
        ("gemini", "read_many_files", {"include": ["**/*.py", "docs/*"]}, None),
        ("gemini", "grep_search", {"pattern": "x", "include_pattern": "*"}, "deny"),
        ("gemini", "grep_search", {"pattern": "x", "include_pattern": "**/*.{py,js}"}, None),
        ("gemini", "grep_search", {"pattern": "x", "dir_path": "docs"}, None),
        ("gemini", "web_fetch", {"prompt": "Compare https://example.com and https://BAD.example/x"}, "deny"),
        ("gemini", "web_fetch", {"prompt": "Read https://example.com, not bad.example"}, None),
        ("gemini", "mcp_my-db_drop-table", {}, "deny"),
        ("cursor", "Read", {"path": ".env"}, "deny"),
        ("cursor", "Delete", {"file_path": ".env"}, "deny"),
        ("cursor", "Grep", {"pattern": "x"}, "deny"),
        ("cursor", "Shell", {"command": "cat ../.e*v", "working_directory": "docs"}, "deny"),
        ("cursor", "MCP:drop-table", "{}", "deny"),
        ("cursor", "MCP:select", "{}", None),
        ("copilot", "Grep", {"pattern": "x", "paths": ["docs", "src"]}, "deny"),
        ("copilot", "Grep", {"pattern": "x", "glob": "*.py"}, None),
        ("copilot", "my-db-drop-table", {}, "deny"),
        ("copilot", "create", json.dumps({"path": ".env", "file_text": ""}), "deny"),
    ],
)
def test_a_hosts_tools_meet_the_same_rules(project, host, tool, given, verdict):
    assert said(project, host, tool, given) == verdict


def test_geminis_search_is_taken_to_skip_ignored_files_only_when_it_surely_does(project):
    project.write(".gitignore", ".env\n")

    def search(pattern, **more):
        return said(project, "gemini", "grep_search", {"pattern": pattern, **more}, env={"PATH": ""})

    assert [search("main"), search("(?:main)"), search("main", no_ignore=True)] == [None, "deny", "deny"]
    project.write(".gemini/settings.json", {"context": {"fileFiltering": {"respectGitIgnore": False}}})
    assert search("main") == "deny"


def test_gemini_names_the_server_apart(project):
    project.settings("user", deny=["mcp__my"])
    servers = [{"server_name": "my_db", "tool_name": "x"}, {"server_name": "my", "tool_name": "db_x"}]
    assert [said(project, "gemini", "mcp_my_db_x", {}, mcp_context=server) for server in servers] == [None, "deny"]


def test_cursor_is_asked_in_the_events_where_it_can_ask(project):
    assert said(project, "cursor", None, None, hook_event_name="beforeShellExecution", command="npm publish") == "ask"


def test_a_mistyped_rule_holds_for_an_mcp_name_that_the_host_has_respelled(project):
    project.settings("user", deny=["mcp__my-db__drop-table()"])
    assert said(project, "codex", "mcp__my_db__drop_table", {}) == "deny"
