import json

import pytest

from sekisho import Answer, Gate, Policy

MAKE = ("Bash", {"command": "make lint"})


def moved(gate, project, **options):
    other = Gate(Policy(), project.app, **options)
    other.restore(json.loads(json.dumps(gate.export())))
    return other


def test_another_gate_carries_on(project, tmp_path):
    gate = Gate(Policy(), project.app, mode="acceptEdits")
    gate.add_rule("Bash(curl *)", "deny")
    gate.add_directory(tmp_path)
    gate.tell("Don't push. The password is password=Zq8vT3kLm9XwP2aR")
    gate.authorize_sync(*MAKE, answer=Answer("always", request=gate.authorize_sync(*MAKE, defer=True).request.id))
    assert "Zq8v" not in json.dumps(gate.export())
    other = moved(gate, project)
    other.restore(gate.export())
    assert other.export() == gate.export()
    calls = [MAKE, ("Bash", {"command": "curl x"}), ("Write", {"file_path": str(tmp_path / "a"), "content": ""})]
    assert [other.check(*call).verdict for call in calls] == ["allow", "deny", "allow"]


def test_an_answer_that_auto_mode_remembers_is_carried_over(project):
    read = ("Read", {"file_path": "/opt/notes/a.txt"})
    gate = Gate(Policy(), project.app, mode="auto", prompter=lambda request: Answer("yes"))
    assert moved(gate, project).check(*read).verdict == "ask"
    gate.authorize_sync(*read)
    assert moved(gate, project).check(*read).verdict == "allow"


def test_no_export_brings_a_used_approval_back(project):
    gate = Gate(Policy(), project.app)
    yes = Answer("yes", request=gate.authorize_sync(*MAKE, defer=True).request.id)
    before = gate.export()
    assert gate.authorize_sync(*MAKE, answer=yes).allowed
    assert not moved(gate, project).authorize_sync(*MAKE, answer=yes).allowed
    gate.restore(before)
    assert not gate.authorize_sync(*MAKE, answer=yes).allowed


@pytest.mark.parametrize(
    "damage",
    [{"v": 2}, {"mode": "bypassPermissions"}, {"mode": 3}, {"deny": "Bash"}, {"deny": ["Bash("]}, {"state": {"x": 1}}],
)
def test_a_bad_export_changes_nothing(project, damage):
    gate = Gate(Policy(), project.app)
    before = gate.export()
    with pytest.raises(ValueError, match=r"."):
        gate.restore(before | {"mode": "plan", "allow": ["Bash"]} | damage)
    assert gate.export() == before
