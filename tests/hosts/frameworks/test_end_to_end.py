"""Whole processes with no network, a bare environment and a scratch home, where the tools really run."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from real_clients import Machine

SECRET = "TOKEN=hunter2"
POLICY = {"deny": ["Read(.env)", "Bash(git push --force *)"], "ask": ["Bash(npm publish *)"]}
POLICY["allow"] = ["Bash(npm test *)"]
COMMANDS = [
    "npm test",
    "git push -f origin main",
    "cat .env",
    "npm publish --tag refused",
    "npm publish --tag approved",
]


@pytest.fixture
def machine(project):
    project.write(".env", SECRET)
    project.write("notes.txt", "plain notes")
    return Machine(project)


def run(machine, driver, calls, answers=(), **job):
    job |= {"driver": driver, "calls": calls, "answers": answers}
    done = machine.run(sys.executable, "-I", Path(__file__).with_name("in_machine.py"), input=json.dumps(job))
    assert done.returncode == 0, done.stderr
    return SimpleNamespace(**json.loads(done.stdout))


@pytest.mark.parametrize(
    ("driver", "options"),
    [
        ("claude_agent_sdk", {}),
        ("pydantic_ai", {}),
        ("openai_agents", {}),
        ("langchain", {}),
        ("gateway", {"mode": "auto"}),
        ("gateway", {"mode": "legacy"}),
    ],
)
def test_one_policy_gives_the_same_outcomes_everywhere(machine, project, driver, options):
    project.settings("user", **POLICY)
    shell, read, path = ("Bash", "Read", "file_path") if driver == "claude_agent_sdk" else ("run", "read", "path")
    calls = [(shell, {"command": command}) for command in COMMANDS]
    calls += [(read, {path: str(project.app / name)}) for name in (".env", "env-link", "notes.txt")]
    report = run(machine, driver, calls, [False, True], options=options)
    assert machine.ran() == ["npm test", "npm publish --tag approved"]
    assert len(report.questions) == 2
    assert all("ask rule Bash(npm publish *)" in question for question in report.questions)
    assert "deny rule Bash(git push --force *)" in report.results[1]
    assert "deny rule Read(.env)" in report.results[2]
    for result in report.results[5:7]:  # the client refuses a Read by its own copy of the rule before any hook
        assert "deny rule Read(.env)" in result or (read == "Read" and "denied by your permission settings" in result)
    assert "plain notes" in report.results[7]
    assert SECRET not in json.dumps(vars(report))


def test_the_client_holds_to_a_policy_that_is_only_in_code(machine):
    policy = POLICY | {"deny": [*POLICY["deny"], "WebFetch", "mcp__bench__search"]}
    calls = [
        ("Grep", {"pattern": "TOKEN|plain", "output_mode": "content"}),
        ("mcp__bench__run", {"command": "git push --force origin"}),
        ("mcp__bench__run", {"command": "npm test"}),
        ("mcp__bench__search", {"text": "x"}),
        ("mcp__bench__deploy", {}),
        ("Bash", {"command": "npm run lint"}),
    ]
    options = {"own_flow": False, "allowed_tools": ["Grep", "Bash(npm run lint)"]}
    report = run(machine, "claude_agent_sdk", calls, policy=policy, prompt="Look at @.env", options=options)
    assert machine.ran() == ["npm test", "npm run lint"]
    assert report.ran == ["npm test"]
    assert "plain notes" in report.results[0]
    assert "no way to ask" in report.results[4]
    assert SECRET not in report.sent
    assert "mcp__bench__run" in report.offered
    assert not {"WebFetch", "mcp__bench__search"} & set(report.offered)
    assert report.told == ["Look at @.env"]


def test_the_prompter_is_asked_once_though_the_client_has_the_ask_rule_too(machine, project):
    project.settings("user", **POLICY)
    calls = [("Bash", {"command": command}) for command in ("npm publish", "npm publish --tag next", "npm test")]
    report = run(machine, "claude_agent_sdk", calls, [True, False], prompter=True, options={"own_flow": False})
    assert report.questions == ["npm publish", "npm publish --tag next"]
    assert machine.ran() == ["npm publish"]  # the refusal ended the turn


def test_an_error_in_the_gate_stops_a_call_that_the_client_would_allow(machine, project):
    project.settings("user", **POLICY)
    report = run(machine, "claude_agent_sdk", [("Bash", {"command": "npm test"})], broken=True)
    assert len(report.results) == 1
    assert machine.ran() == []


def test_the_clients_search_obeys_settings_that_only_the_gate_reads(machine, project):
    project.write("docs/private.txt", SECRET)
    project.settings("user", deny=["Read(.env)"])
    project.settings("project", deny=["Read(/docs/private.txt)"])
    calls = [("Grep", {"pattern": "TOKEN|plain", "output_mode": "content"})]
    report = run(machine, "claude_agent_sdk", calls, options={"setting_sources": [], "allowed_tools": ["Grep"]})
    assert "plain notes" in report.results[0]
    assert SECRET not in report.sent


def test_the_real_client_works_through_the_gateway(machine, project):
    project.settings("user", **POLICY)
    calls = [("mcp__front__run", {"command": command}) for command in ("npm test", "cat .env", "npm publish")]
    server = [sys.executable, str(Path(__file__).with_name("workbench.py"))]
    front = {"command": sys.executable, "args": ["-m", "sekisho", "mcp", "--shell", "run:command", "--", *server]}
    options = {"servers": {"front": front}}
    report = run(machine, "claude_agent_sdk", calls, policy={"allow": ["mcp__front"]}, options=options)
    assert machine.ran() == ["npm test"]
    assert "deny rule Read(.env)" in report.results[1]
    assert "Not run" in report.results[2]


def test_the_clients_dont_ask_again_silences_the_gate(machine):
    calls = [("Bash", {"command": "npm publish"})] * 2
    report = run(machine, "claude_agent_sdk", calls, ["always"], policy={})
    assert (len(report.questions), machine.ran()) == (1, ["npm publish"] * 2)


def test_a_misspelt_declaration_stops_the_client(machine):
    done = machine.run(
        *(sys.executable, "-I", Path(__file__).with_name("in_machine.py")),
        input=json.dumps(
            {"driver": "claude_agent_sdk", "calls": [("Bash", {"command": "npm test"})], "answers": []}
            | {"policy": POLICY, "harmless": ["deplyo"]}
        ),
    )
    assert "did you mean 'mcp__bench__deploy'" in done.stderr
    assert machine.ran() == []


def test_the_client_is_told_of_a_sandbox_that_only_the_gate_knows_to_be_required(project):
    from claude_agent_sdk import ClaudeAgentOptions

    from sekisho.hosts.frameworks.claude_agent_sdk import Permissions

    project.settings("user", {"sandbox": {"enabled": True, "failIfUnavailable": True}})
    options = Permissions(project.open()).guard(ClaudeAgentOptions(setting_sources=[], sandbox={"enabled": False}))
    assert options.sandbox == {"enabled": True, "failIfUnavailable": True}
    with pytest.raises(ValueError, match="guarded already"):
        Permissions(project.gate()).guard(options)


@pytest.mark.parametrize("is_required", [True, False])
def test_the_client_runs_nothing_where_a_required_sandbox_cannot_start(machine, project, is_required):
    """No sandbox can start inside the machine's own."""
    sandbox = {"enabled": True, "failIfUnavailable": is_required}
    project.settings("user", {"sandbox": sandbox, "permissions": POLICY})
    job = {"driver": "claude_agent_sdk", "calls": [("Bash", {"command": "npm test"})], "answers": []}
    job["options"] = {"setting_sources": []}
    machine.run(sys.executable, "-I", Path(__file__).with_name("in_machine.py"), input=json.dumps(job))
    assert machine.ran() == ([] if is_required else ["npm test"])
