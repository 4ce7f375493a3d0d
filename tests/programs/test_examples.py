"""The examples beside the entries of the catalogue get the verdicts that they state. They are only judged."""

from types import SimpleNamespace

import pytest
from programs.harness import entries, programs

from sekisho.programs.actions import Action
from sekisho.programs.classify import classify, unlisted_option_in
from sekisho.programs.examples import Blocked, Cleared, Denied, InAutoMode, LeftAlone, NeedsNoRule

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
def test_an_example_for_auto_mode_has_its_action_and_hazard(shared_project, example):
    parts = shared_project.gate().check("Bash", {"command": example.command}).parts
    project = SimpleNamespace(is_own_repository=lambda name: name == "acme/app")
    found = {part: classify(part, project) for part in parts if part.command}
    hazards = {hazard for _, hazard in found.values() if hazard}
    if isinstance(example, Blocked):  # One that names production is blocked for its action.
        assert example.hazard in hazards or (not hazards and "prod" in example.command)
    else:
        assert not hazards
    if isinstance(example, Cleared):
        for part, (action, _) in found.items():
            assert action is not Action.OTHER and not unlisted_option_in(part.command, action)
