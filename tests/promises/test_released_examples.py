"""What the manuals of earlier versions showed still works."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from sekisho import Answer, Gate, NoAnswer, Policy
from sekisho.gate.saving import save
from sekisho.sandbox import readiness

ROOT = Path(__file__).parents[2]
RELEASED = Path(__file__).with_name("released_examples.md").read_text(encoding="utf-8")
MANUAL = "".join(page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
# Each command of 0.2.0's manual that needs no terminal and no server, with its exit status. They run in this order.
COMMANDS = """
3 check 'git status && npm test'
4 check --disallowedTools 'Read(.env)' 'ls && grep -r KEY src'
0 check --permission-mode auto 'npm test && git push origin topic'
4 check --permission-mode auto 'git push --force'
3 check --permission-mode auto 'npm run deploy'
0 check --tool Read README.md
0 trust
0 init --yes
0 permissions add allow 'Bash(npm test -- *)' --scope project
0 permissions add ask 'Bash(git push *)' --scope project
0 permissions add-dir ../other --scope local
0 permissions list --json
0 allowed-tools list
0 permissions remove-dir ../other --scope local
0 test
0 permissions remove ask 'Bash(git push *)' --scope project
0 lint --scope user .claude/settings.json
0 run 'echo hello'
0 log -n all --verdict allow --since 2h --json
0 replay --allowedTools 'Bash(make *)'
0 replay --proposed .claude/settings.json
0 suggest --json
0 auto-mode defaults --label Git
0 auto-mode config
0 auto-mode reset --yes
0 install claude --scope local --dry-run
0 uninstall claude --dry-run
0 completion zsh
"""
POLICY_TESTS = {
    "version": 1,
    "allow": ["npm test -- --watch", {"call": "Edit(src/app.ts)", "mode": "acceptEdits"}],
    "ask": ["git push", {"tool": "mcp__db__query", "input": {"sql": "select 1"}}],
    "deny": ["Read(.env)", {"call": "cat .env", "rule": "Read(.env)"}],
}


def blocks(language):
    """Those that today's manual has too are left to its own test."""
    found = enumerate(re.finditer(rf"(?ms)^```{language}\n(.*?)^```", RELEASED))
    return [pytest.param(block[1], id=str(number)) for number, block in found if block[0] not in MANUAL]


@pytest.mark.parametrize("code", [*blocks("python"), pytest.param("import sekisho.tui.dialog", id="fragment")])
def test_python_examples_run(project, code):
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=project.app, env=project.env, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_settings_examples_load():
    policies = [Policy(settings=json.loads(text)) for text in re.findall(r"(?ms)^```json\n(.*?)^```", RELEASED)]
    assert policies and not any(policy.problems or policy.broken for policy in policies)


def test_commands_end_as_they_did(project):
    project.write("package.json", {})
    project.write(".claude/policy-tests.json", POLICY_TESTS)
    for status, _, line in (line.partition(" ") for line in COMMANDS.strip().splitlines()):
        done = project.cli(*shlex.split(line))
        assert done.returncode == int(status), f"{line}\n{done.stdout}{done.stderr}"


def test_check_prints_the_same_json(project):
    single = json.loads(project.cli("check", "--json", "--disallowedTools", "Bash(ls *)", "--", "ls").stdout)
    assert single.keys() >= {"decision", "reason", "mode", "parts", "remedy", "problems"}
    assert single["parts"][0].keys() >= {"decision", "code", "text", "span", "reason", "rule"}
    assert single["parts"][0]["rule"].keys() >= {"text", "list", "scope", "file", "line"}
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "cwd": "src", "permission_mode": "acceptEdits"}
    assert json.loads(project.cli("check", "--batch", input=json.dumps(call)).stdout)["decision"] == "allow"


def test_a_gate_has_what_the_tables_of_the_manual_named(project):
    flags = {"allowed_tools": ["Bash(make *)"], "disallowed_tools": ["WebSearch", "Read(.env)"], "add_dirs": []}
    gate = project.open(allow_bypass=True, person_tools=["pay"], host="mine", session="s", hooks=False, **flags)
    gate.mode = "plan"
    assert gate.cycle_mode() in gate.modes
    gate.mode = "default"
    gate.add_directory(project.root / "code/other")
    gate.remove_directory(project.root / "code/other")
    gate.add_rule("Bash(make *)", "deny")
    assert gate.check("Bash", {"command": "make"}).verdict == "deny"
    gate.remove_rule("Bash(make *)", "deny")
    assert list(gate.hidden_tools(["WebSearch", "Bash"])) == ["WebSearch"]
    assert list(gate.readable([".env", "README.md"])) == ["README.md"]
    save(gate.settings, "local", "allow", ["Bash(npm test *)"])
    outcome = gate.authorize_sync("Bash", {"command": "npm test"}, cwd=project.app, agent="helper", call_id="1")
    assert (outcome.allowed, outcome.answered_by, outcome.ends_turn, outcome.message) == (True, "rule", False, "")
    assert outcome.decision.reasons and not outcome.notices and gate.denials.recent() == []
    assert readiness().ready or (readiness().problem and readiness().fix)


def test_a_prompter_is_given_what_the_manual_named(project):
    def ask(request):
        start, end = request.causes[0].span
        assert request.call.input[request.field][start:end] == request.text == "npm test"
        assert request.reasons and request.mode in request.modes
        assert {option.choice for option in request.options if option.label} == {"yes", "always", "auto", "no"}
        return Answer("yes", mode="acceptEdits")

    def nobody(request):
        raise NoAnswer("nobody is here")

    gate = Gate(Policy(), project.app, prompter=ask, world=project.world())
    assert gate.authorize_sync("Bash", {"command": "npm test"}).allowed and gate.mode == "acceptEdits"
    assert "nobody is here" in gate.authorize_sync("Bash", {"command": "npm test"}, prompter=nobody).message
