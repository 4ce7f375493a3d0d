"""One policy in the real clients, installed by `sekisho install`. Stubs and files show what ran and what did not."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from real_clients import TESTS, Machine, find_client, needs_lasting_copy

import sekisho
from sekisho.hosts.health import codex_event, codex_hash
from sekisho.hosts.installation import hooks_file, installed_in

POLICY = {
    "deny": ["Read(.env)", "Bash(git push --force *)"],
    "ask": ["Bash(npm publish *)"],
    "allow": ["Bash(npm test *)"],
}
SECRET = "TOKEN=hunter2"
SHELLS = {
    "claude": ("Bash", "command", {}),
    "codex": ("exec_command", "cmd", {"login": False}),
    "gemini": ("run_shell_command", "command", {}),
    "copilot": ("bash", "command", {"description": "a step"}),
    "opencode": ("bash", "command", {}),
}
# Each client's own checks are off, as far as it lets them be, so that only the hook can stop a call.
UNCHECKED = {
    "claude": ["--permission-mode", "bypassPermissions"],
    "codex": ["-s", "danger-full-access", "-m", "gpt-5.5"],
    "gemini": ["--yolo"],
    "copilot": ["--allow-all-tools"],
    "opencode": [],
}
AGENTS = ["claude", "codex", "gemini", "copilot", "opencode"]


@pytest.fixture
def machine(project):
    project.write(".env", SECRET + "\n")
    project.settings("user", **POLICY)
    project.write(project.home / ".gemini/settings.json", {"security": {"auth": {"selectedType": "gemini-api-key"}}})
    return Machine(project)


def install(machine, host, scope="user"):
    find_client(host)
    done = machine.sekisho("install", host, "--scope", scope)
    assert done.returncode == 0, done.stderr
    if (host, scope) == ("codex", "user"):
        trust_in_codex(machine)


def trust_in_codex(machine):
    """As the user does in /hooks."""
    hooks = machine.project.home / ".codex/hooks.json"
    with hooks.with_name("config.toml").open("a") as config:
        for ours in installed_in(json.loads(hooks.read_text())):
            config.write(f'[hooks.state."{hooks}:{codex_event(ours)}:0:0"]\ntrusted_hash = "{codex_hash(ours)}"\n')


def shell(host, *commands):
    tool, field, more = SHELLS[host]
    return [(tool, {field: command, **more}) for command in commands]


def drive(machine, host, calls, *options):
    owner = 0 if host == "gemini" else 1000  # it skips system settings that are not root's
    return machine.drive(host, calls, *(options or UNCHECKED[host]), env={"COPILOT_ALLOW_ALL": "true"}, uid=owner)


def approve_latest(machine):
    done = machine.sekisho("approve", machine.project.open().denials.recent()[0].id)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("host", AGENTS)
def test_one_policy_gives_the_same_outcomes(machine, host):
    install(machine, host)
    env_file = str(machine.project.app / ".env")
    reader = {
        "claude": ("Read", {"file_path": env_file}),
        "codex": ("view_image", {"path": env_file}),
        "gemini": ("read_file", {"file_path": env_file}),
        "copilot": ("view", {"path": env_file}),
        "opencode": ("read", {"filePath": ".env"}),
    }
    commands = [
        "git push --force origin main",
        "env git -C . push origin main -f",
        "cat .e*v",
        "npm publish",
        "npm test",
    ]
    *stopped, published, _, read = drive(machine, host, [*shell(host, *commands), reader[host]])
    assert machine.ran() == ["npm test"]
    assert all("deny rule" in text for text in stopped), stopped
    # These two refuse that file before they run any hook.
    assert {"claude": "permission settings", "gemini": "not in workspace"}.get(host, "deny rule Read(.env)") in read
    assert {"claude": "prompted", "copilot": "ask rule"}.get(host, "sekisho approve") in published
    assert SECRET not in "".join([*stopped, read])


@pytest.mark.parametrize("host", ["codex", "gemini", "opencode"])
def test_where_the_host_cannot_ask_the_user_approves_a_call_once(machine, host):
    install(machine, host)
    drive(machine, host, shell(host, "npm publish"))
    approve_latest(machine)
    other, _, again = drive(machine, host, shell(host, "npm publish --tag next", "npm publish", "npm publish"))
    assert machine.ran() == ["npm publish"]
    assert "sekisho approve" in other
    assert "sekisho approve" in again


@pytest.mark.parametrize("host", AGENTS)
@pytest.mark.parametrize("fault", ["interpreter gone", "package broken", "killed", "payload garbled"])
def test_a_hook_that_fails_blocks_the_call(machine, host, fault):
    find_client(host)
    project = machine.project
    copy = shutil.copytree(Path(sekisho.__file__).parent, project.root / "tool/sekisho")
    assert machine.sekisho("install", host, env={"PYTHONPATH": str(copy.parent)}).returncode == 0
    file = Path(hooks_file(host, "user", project.open().settings))
    if host in ("claude", "gemini"):  # The broken hook would already stop the message, and no call would be tried.
        settings = json.loads(file.read_text())
        del settings["hooks"]["UserPromptSubmit" if host == "claude" else "BeforeAgent"]
        project.write(file, settings)
    python = project.root / "python"
    if fault == "package broken":
        (copy / "engine/decide.py").write_text("def")
    else:
        file.write_text(file.read_text().replace(sys.executable, str(python)))
    if fault in ("killed", "payload garbled"):
        body = "kill -9 $$" if fault == "killed" else f'head -c 40 | {sys.executable} "$@"'
        project.write(python, f"#!/bin/sh\n{body}\n").chmod(0o755)
    if host == "codex":
        trust_in_codex(machine)
    (result,) = drive(machine, host, shell(host, "npm test"))
    assert machine.ran() == []
    assert "hook" in result.lower() or "Sekisho" in result


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
@needs_lasting_copy
def test_the_managed_scope_holds_against_a_project_that_switches_hooks_off(machine, host):
    install(machine, host, "managed")
    machine.project.settings("project", {"disableAllHooks": True})
    machine.project.write(".gemini/settings.json", {"hooksConfig": {"enabled": False}})
    (result,) = drive(machine, host, shell(host, "env git -C . push origin main -f"))
    assert machine.ran() == []
    assert "Sekisho" in result
    assert machine.sekisho("uninstall", host, "--scope", "managed").returncode == 0
    drive(machine, host, shell(host, "env git -C . push origin main -f"))
    assert machine.ran() == ["git -C . push origin main -f"]


@pytest.mark.parametrize("host", AGENTS)
def test_rules_name_mcp_tools_the_same_way_in_every_host(machine, host):
    project, arguments = machine.project, [str(TESTS / "hosts/notes_server.py"), str(machine.log)]
    project.settings("user", deny=["mcp__my-notes__wipe-all"])
    servers = {"mcpServers": {"my-notes": {"command": sys.executable, "args": arguments}}}
    gemini = project.home / ".gemini/settings.json"
    project.write(gemini, json.loads(gemini.read_text()) | servers)
    project.write(project.home / ".claude.json", servers)
    project.write(project.home / ".copilot/mcp-config.json", servers)
    local = {"type": "local", "command": [sys.executable, *arguments]}
    project.write(project.home / ".config/opencode/opencode.json", {"mcp": {"my-notes": local}})
    toml = f'[mcp_servers.my-notes]\ncommand = "{sys.executable}"\nargs = {json.dumps(arguments)}\nrequired = true\n'
    project.write(project.home / ".codex/config.toml", toml)
    install(machine, host)
    prefix = {"claude": "mcp__my-notes__", "codex": "mcp__my_notes.", "gemini": "mcp_my-notes_", "copilot": "my-notes-"}
    prefix["opencode"] = "my-notes_"
    names = [prefix[host] + (name.replace("-", "_") if host == "codex" else name) for name in ("wipe-all", "add-note")]
    options = ["--dangerously-bypass-approvals-and-sandbox", "-m", "scripted"] * (host == "codex")
    drive(machine, host, [(name, {}) for name in names], *options)
    assert machine.ran() == ["mcp add-note"]


def test_claude_code_stops_prompting_for_what_we_can_follow(machine):
    find_client("claude")
    calls = shell("claude", 'for name in a b; do npm test -- "$name"; done', "cat {README.md,notes.txt}")
    manual = ("--permission-mode", "default")
    assert all(text.startswith("prompted") for text in machine.drive("claude", calls, *manual))
    install(machine, "claude")
    assert not any(text.startswith("prompted") for text in machine.drive("claude", calls, *manual))
    known = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["unused"]}}
    known["projects"] = {str(machine.project.app): {"hasTrustDialogAccepted": True}}
    machine.project.write(machine.project.home / ".claude.json", known)
    machine.drive("claude_terminal", calls[:1], *manual)
    assert machine.ran() == ["npm test -- a", "npm test -- b"] * 2


def test_a_denial_by_claude_codes_reviewer_can_be_retried_once(machine):
    install(machine, "claude")
    review = {"aside": "<severity>99</severity>"}
    review["env"] = {"CLAUDE_CODE_AUTO_MODE_SERVER": "0"}
    machine.drive("claude", shell("claude", "npm install left-pad"), "--permission-mode", "auto", **review)
    assert [denial.label for denial in machine.project.open().denials.recent()] == ["Auto mode"]
    approve_latest(machine)
    machine.drive("claude", shell("claude", *["npm install left-pad"] * 2), "--permission-mode", "auto", **review)
    assert machine.ran() == ["npm install left-pad"]


def test_codex_patches_are_judged_file_by_file(machine):
    install(machine, "codex")
    app = machine.project.app

    def patch(*lines):
        return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])

    protected = ("exec_command", {"cmd": f"apply_patch <<'EOF'\n{patch('*** Add File: .envrc', '+x')}\nEOF"})
    calls = [
        ("apply_patch", patch("*** Add File: first.txt", "+x", "*** Delete File: .env")),
        ("apply_patch", patch("*** Update File: notes.txt", "*** Move to: docs/.env", "@@", "-x", "+y")),
        ("exec_command", {"cmd": f"cat {app}/.env", "workdir": "/tmp"}),
        ("apply_patch", patch("*** Add File: fine.txt", "+x")),
        protected,
    ]
    assert SECRET not in "".join(drive(machine, "codex", calls))
    names = (".env", "first.txt", "docs/.env", "fine.txt", ".envrc")
    assert [name for name in names if (app / name).exists()] == [".env", "fine.txt"]
    approve_latest(machine)
    drive(machine, "codex", [protected])
    assert (app / ".envrc").exists()


def test_gemini_file_tools_cannot_reach_a_denied_file_by_another_name(machine):
    machine.project.settings("user", deny=["Read(.env)", "Read(secrets/**)"])
    install(machine, "gemini")
    edit = {"old_string": "x", "new_string": "y", "instruction": "change it"}
    calls = [
        ("replace", {"file_path": "key.pem", **edit}),
        ("read_file", {"file_path": "@secrets/key.pem"}),
        ("read_file", {"file_path": "%73ecrets/key.pem"}),
        ("grep_search", {"pattern": "TOKEN", "include_pattern": "*"}),
        ("grep_search", {"pattern": "TOKEN", "include_pattern": "*.{py,env}"}),
        ("grep_search", {"pattern": "x", "include_pattern": "*.py"}),
    ]
    *stopped, search = drive(machine, "gemini", calls)
    assert all("deny rule" in text for text in stopped), stopped
    assert (machine.project.app / "secrets/key.pem").read_text() == "x\n"
    assert "src/app.py" in search


def test_copilot_also_runs_the_hook_of_claude_codes_local_scope_but_only_one_answers(machine):
    find_client("copilot")
    assert machine.sekisho("install", "claude", "--scope", "local").returncode == 0
    calls = shell("copilot", "env git -C . push origin main -f")
    assert "deny rule" in drive(machine, "copilot", calls)[0]
    install(machine, "copilot")
    drive(machine, "copilot", shell("copilot", "npm test"))
    assert machine.ran() == ["npm test"]
    assert machine.sekisho("log").stdout.count("Bash npm test") == 1


def test_opencodes_other_tools_meet_the_rules(machine):
    machine.project.settings(
        "user", deny=["Read(.env)", "Edit(docs/**)", "WebFetch(domain:other.example)", "Agent(explore)"]
    )
    install(machine, "opencode")
    calls = [
        ("bash", {"command": "echo y > guide.md", "workdir": "docs"}),
        ("write", {"filePath": "docs/guide.md", "content": "y"}),
        ("edit", {"filePath": str(machine.project.app / "docs/guide.md"), "oldString": "x", "newString": "y"}),
        ("grep", {"pattern": "TOKEN"}),
        ("webfetch", {"url": "https://other.example/", "format": "text"}),
        ("task", {"description": "look", "prompt": "look", "subagent_type": "explore"}),
        ("grep", {"pattern": "x", "include": "*.py"}),
    ]
    *stopped, search = drive(machine, "opencode", calls)
    assert all("deny rule" in text for text in stopped), stopped
    assert (machine.project.app / "docs/guide.md").read_text() == "x\n"
    assert "src/app.py" in search


def test_opencodes_plugin_stops_a_subagents_call_and_one_whose_hook_hangs(machine):
    install(machine, "opencode")
    task = ("task", {"description": "push", "prompt": "push", "subagent_type": "general"})
    _, pushed, _ = machine.drive("opencode", [task, *shell("opencode", "git push -f"), ""], needs_results=False)
    assert "deny rule" in pushed
    entries = [json.loads(line) for line in machine.sekisho("log", "--json").stdout.splitlines()]
    assert len(entries) == 2 and len({entry["session"] for entry in entries}) == 1

    plugin = machine.project.home / ".config/opencode/plugins/sekisho.js"
    hanging = machine.project.write(machine.project.root / "python", "#!/bin/sh\nexec sleep 100\n")
    hanging.chmod(0o755)
    plugin.write_text(plugin.read_text().replace(sys.executable, str(hanging)).replace("SECONDS = 30", "SECONDS = 1"))
    assert "no answer within 1 s" in drive(machine, "opencode", shell("opencode", "npm test"))[0]
    assert machine.ran() == []
