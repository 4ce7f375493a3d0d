"""The examples beside the entries of the catalogue get the verdicts that they state. They are only judged."""

import pytest
from programs.harness import entries, programs

from sekisho.programs.examples import Denied, LeftAlone, NeedsNoRule

EXAMPLES = [example for program in programs() for entry in entries(program) for example in entry.examples]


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
