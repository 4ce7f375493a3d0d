"""The journal says what the real clients did with each call."""

import json

import pytest
from hosts.test_real_clients import AGENTS, drive, install, shell
from hosts.test_real_clients import machine as machine

from sekisho.history.journal_reader import JournalReader
from sekisho.history.outcomes import result_of
from sekisho.places import state_folder


def results(machine):
    entries = JournalReader(state_folder(machine.env)).read()
    return {entry.input["command"]: " ".join(result_of(entry)) for entry in entries}


@pytest.mark.parametrize("host", AGENTS)
def test_a_call_that_ran_without_a_prompt_is_not_shown_as_an_ask(machine, host):
    install(machine, host)
    drive(machine, host, shell(host, "npm run build", "git push -f", "sleep 1"))
    found = results(machine)
    assert found["npm run build"] == ("allow mode" if host == "claude" else "allow host")
    assert found["git push -f"] == "deny rule"


def test_claude_codes_prompts_are_recorded_with_their_answers(machine):
    install(machine, "claude")
    approved = "npm run a # yes, and allow Bash(make *)"
    calls = shell("claude", approved, "npm run b", "npm publish", "sleep 1")
    drive(machine, "claude", calls, "--permission-mode", "default")
    found = results(machine)
    assert [found[one] for one in (approved, "npm run b", "npm publish")] == ["allow person", *["deny person"] * 2]


def test_a_prompt_refused_in_claude_codes_terminal(machine):
    install(machine, "claude")
    known = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["unused"]}}
    known["projects"] = {str(machine.project.app): {"hasTrustDialogAccepted": True}}
    machine.project.write(machine.project.home / ".claude.json", known)
    machine.drive("claude_terminal", shell("claude", "npm run b", "sleep 1"), "--permission-mode", "default")
    assert results(machine)["npm run b"] == "deny person"


@pytest.mark.parametrize(
    ("host", "options"),
    [
        ("claude_printing", ["--permission-mode", "dontAsk"]),
        ("claude_printing", ["--permission-mode", "default"]),
        ("copilot", ["--allow-tool", "write"]),
        ("opencode", []),
    ],
)
def test_a_call_that_the_host_refuses_with_nobody_to_ask_is_the_hosts_denial(machine, host, options):
    agent = host.partition("_")[0]
    own_rules = {"permission": {"bash": {"npm run a": "deny", "npm run b": "ask"}}}
    machine.project.write(machine.project.home / ".config/opencode/opencode.json", json.dumps(own_rules))
    install(machine, agent)
    machine.drive(host, shell(agent, "npm run a", "npm run b"), *options, needs_results=False)
    assert results(machine) == {"npm run a": "deny host", "npm run b": "deny host"}


@pytest.mark.parametrize("host", ["copilot", "opencode"])
def test_a_guarded_call_is_stopped_and_explained(machine, host):
    machine.project.write(machine.stubs / "terraform", f"#!/bin/sh\necho terraform >> {machine.log}\n").chmod(0o755)
    install(machine, host)
    (result,) = drive(machine, host, shell(host, "terraform destroy -auto-approve"))
    assert "Sekisho" in result and "destroys infrastructure" in result
    assert "terraform" not in machine.log.read_text()
    assert "^^^^" in machine.sekisho("why").stdout
    assert results(machine)["terraform destroy -auto-approve"].startswith("deny")
