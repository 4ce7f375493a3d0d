"""Tables of commands and their verdicts, one test case a line."""

import pytest


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


def table(text):
    """Lines of `verdict command`, with ⏎ for a line break. `stop` is ask or deny. The commands are only judged."""
    rows = [line.strip().split(None, 1) for line in text.strip().splitlines() if line.strip()]
    cases = [pytest.param(verdict, command.replace("⏎", "\n"), id=command) for verdict, command in rows]
    return pytest.mark.parametrize(("expected", "command"), cases)


def judge(project, expected, command, mode=None, **policy):
    decision = project.gate(mode, **policy).check("Bash", {"command": command})
    assert decision.verdict in (("ask", "deny") if expected == "stop" else (expected,)), decision.reason
