"""What outranks what, through the whole of `authorize` and in every mode."""

import pytest

from sekisho.engine.modes import MODES

RULES = {
    "allow": ["Bash", "Edit", "WebFetch", "AskUserQuestion", "mcp__db"],
    "ask": ["Bash(npm publish *)", "Read(README.md)", "WebFetch(domain:developer.mozilla.org)"],
    "deny": ["Bash(git push *)", "Read(.env)", "WebFetch(domain:*.python.org)", "Agent(Ex*)", "mcp__db__drop*"],
}
DENIED = [
    *("rm -rf ~; git push", "echo x > .git/config && git push", "npm publish $(git push)", "$X; cat .env"),
    ("WebFetch", {"url": "https://DOCS.python.org./3/"}),
    ("Task", {"subagent_type": "explore "}),
    ("mcp__db__drop_table", {}),
]
ASKED = [
    *("ls && npm publish", "echo `npm publish`", "sh -c 'cat READ*'"),
    ("WebFetch", {"url": "https://developer.mozilla.org/"}),
    ("AskUserQuestion", {}),
]


def verdicts(gate, calls):
    calls = (("Bash", {"command": call}) if isinstance(call, str) else call for call in calls)
    return [gate.authorize_sync(*call, defer=True).verdict for call in calls]


@pytest.mark.parametrize("mode", MODES)
def test_deny_and_ask_rules_hold_against_allow_rules_built_in_sites_and_other_checks(shared_project, mode):
    gate = shared_project.gate(mode, **RULES)
    assert verdicts(gate, DENIED) == ["deny"] * len(DENIED)
    assert verdicts(gate, ASKED) == ["deny" if mode == "dontAsk" else "ask"] * len(ASKED)


def test_plan_mode_stops_edits_that_a_rule_allows_and_lets_reads_through(shared_project):
    calls = ["touch x", "echo x > y", ("NotebookEdit", {"notebook_path": "x.ipynb"}), "cat notes.txt"]
    assert verdicts(shared_project.gate("plan", **RULES), calls) == ["ask", "ask", "ask", "allow"]


@pytest.mark.parametrize("name", ["__class__", "keys", "constructor", "toString"])
def test_a_tool_named_like_an_attribute_is_an_ordinary_tool(shared_project, name):
    gates = (shared_project.gate(**{verdict: [name]}) for verdict in ("allow", "deny"))
    found = [verdicts(gate, [(name, {name: 1}), ("__dict__", {})]) for gate in gates]
    assert found == [["allow", "ask"], ["deny", "ask"]]
