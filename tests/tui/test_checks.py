"""What is said about a rule before it is saved."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sekisho import BadRule
from sekisho.effects.tools import TOOLS
from sekisho.policy.spelling import typed_rule
from sekisho.tui.dialog.checks import check_typed


@pytest.mark.parametrize(
    ("typed", "fix"),
    [
        ("Bsah(npm test)", "Bash(npm test)"),
        ("bash(rm *)", "Bash(rm *)"),
        ("Reed(.env", "Read(.env)"),
        ("Wrte", "Write"),
        ("WebFech(https://example.com/a)", "WebFetch(domain:example.com)"),
        ("Web_Search", "WebSearch"),
        ("npm test", "Bash(npm test)"),
        ("./build.sh", "Bash(./build.sh)"),
        ("Bash npm test", "Bash(npm test)"),
        ('"Bash(make)",', "Bash(make)"),
        ("Ｂａｓｈ（echo ｘ）", "Bash(echo ｘ)"),
        ("Bash(echo ｘ）", "Bash(echo ｘ)"),
        ("Bash(make), Bash(just)", ""),
        ("Read Edit", ""),
        ("Read,Edit", ""),
        ("", ""),
        ("Write:dist/**", "Edit(dist/**)"),
        ("mcp_github", "mcp__github"),
    ],
    ids=lambda text: text[:30],
)
@pytest.mark.parametrize("verdict", ["allow", "deny"])
def test_a_slip_is_refused_with_the_likely_fix(typed, fix, verdict):
    with pytest.raises(BadRule) as refusal:
        typed_rule(typed, verdict)
    assert refusal.value.fix == fix


@pytest.mark.parametrize(
    "text",
    [*TOOLS, "Task", "mcp__github", "mcp__*", "*", "Web*", "get_weather", "Bash(echo $(date) x)", "Read(（案）.md)"],
)
def test_good_rules_pass(text):
    assert typed_rule(text, "deny").text == text


def test_an_agents_own_tool_is_no_misspelling():
    assert typed_rule("Reed", "allow", tools=["Reed"]).tool == "Reed"


@pytest.mark.parametrize(
    ("text", "verdict", "scope", "caution"),
    [
        ("Bash(python *)", "allow", "local", "any code"),
        ("Bash(make)", "allow", "project", "trusted"),
        ("WebFetch(domain:example.com)", "allow", "user", "deny rule WebFetch (~/.claude/settings.json:4) comes"),
        ("Bash(git push origin *)", "ask", "user", "deny rule Bash(git push *)"),
        ("Read($HOME/.ssh/**)", "deny", "user", "Write Read(~/.ssh/**)"),
        ("Write(dist/**)", "deny", "project", "Write Edit(dist/**)"),
        ("Read(/etc/hosts)", "deny", "user", "//etc/hosts"),
        ("make", "deny", "user", "Bash(make *)"),
        ("Bash(r\u200bm *)", "deny", "user", "cannot be seen"),
    ],
)
def test_a_rule_that_may_disappoint_draws_one_caution(project, text, verdict, scope, caution):
    project.settings("user", deny=["WebFetch", "Bash(git push *)"])
    (said,) = check_typed(project.open(), text, verdict, scope).cautions
    assert caution in said


PIECES = ["Bash", "Read", "edit", "WebFetch", "Agent", "mcp__", "domain:", *'()（）*: ,"\\/!x\n\0\x1b']


@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join), st.sampled_from(["allow", "ask", "deny"]))
def test_any_text_is_explained_and_a_fix_is_always_valid(shared_project, text, verdict):
    gate = shared_project.gate()
    finding = check_typed(gate, text, verdict, "session")
    assert bool(finding.error) != bool(finding.meaning)
    assert not finding.fix or not check_typed(gate, finding.fix, verdict, "session").error
