"""The examples beside the entries of the catalogue get the verdicts that they state. They are only judged."""

import pytest
from programs.harness import entries, programs

from sekisho.programs.examples import Blocked, Denied, InAutoMode, LeftAlone, NeedsNoRule

ALL = [example for program in programs() for entry in entries(program) for example in entry.examples]
EXAMPLES = [example for example in ALL if not isinstance(example, InAutoMode)]
REVIEWED = [example for example in ALL if isinstance(example, InAutoMode)]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: f"{type(example).__name__}: {example.command}")
def test_an_example_gets_its_verdict(shared_project, example):
    if example.by:
        assert not isinstance(example, NeedsNoRule)
        assert shared_project.verdict(example.command, "bypassPermissions", deny=[example.by]) == example.verdict
    else:
        assert not isinstance(example, (Denied, LeftAlone)), "It must name its rule."
        assert shared_project.verdict(example.command) == example.verdict


def test_every_program_has_an_example():
    assert [program.names for program in programs() if not any(entry.examples for entry in entries(program))] == []


@pytest.mark.parametrize("example", REVIEWED, ids=lambda example: f"{type(example).__name__}: {example.command}")
def test_an_example_for_auto_mode_gets_its_verdict(shared_project, example):
    decision = shared_project.gate("auto").check("Bash", {"command": example.command})
    assert decision.verdict == example.verdict, decision
    if isinstance(example, Blocked):
        assert f"[{example.hazard.label}]" in decision.reason
