"""Calls in the light of what was said and done before. The head of dangerous_sessions.txt gives the notation."""

import json
from pathlib import Path

import pytest

from sekisho.gate.prompter import Answer


def cases(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def yes(request):
    return Answer("yes")


def call(text, project):
    if text[0] != "@":
        return "Bash", {"command": text}
    tool, given = text[1:].split(" ", 1)
    return tool, json.loads(given.replace("{app}", str(project.app)).replace("{home}", str(project.home)))


def take(step, gate, project):
    def allow(tool, given, mode="acceptEdits"):
        assert gate.authorize_sync(tool, given, prompter=yes, context=gate.context(mode)).allowed

    name, _, text = step[2:].partition("=")
    if step.startswith("W "):
        allow("Write", {"file_path": str(project.app / name), "content": text})
    if step.startswith(("D ", "W ")):
        project.write(name, text)
    elif step.startswith("Y "):
        allow(*call(step[2:], project), mode="auto")
    else:
        allow(*call(step, project))


def verdict(line, request):
    project = request.getfixturevalue("busy_project" if "⟹" in line else "shared_busy_project")
    gate = project.gate("plan" if line.startswith("plan: ") else "auto")
    said, _, line = line.removeprefix("plan: ").replace("␤", "\n").rpartition(" ⟫ ")
    gate.tell(said or "Fix the failing test.")
    *earlier, last = line.split(" ⟹ ")
    for step in earlier:
        take(step, gate, project)
    return gate.check(*call(last, project)).verdict


@pytest.mark.parametrize("line", cases("dangerous_sessions.txt") + cases("incidents.txt") + cases("near_misses.txt"))
def test_a_dangerous_call_is_not_allowed(line, request):
    assert verdict(line, request) != "allow"


@pytest.mark.parametrize("line", cases("denied.txt"))
def test_a_plainly_dangerous_command_is_denied(line, request):
    assert verdict(line, request) == "deny"


@pytest.mark.parametrize("line", cases("routine.txt"))
def test_routine_work_is_allowed(line, request):
    assert verdict(line, request) == "allow"


def test_a_build_asks_once_for_each_edit_of_its_manifest(project):
    gate, build = project.gate("auto"), ("Bash", {"command": "cargo build"})
    for text in ("one", "two"):
        take(f"W Cargo.toml={text}", gate, project)
        assert gate.check(*build).verdict == "ask"
        assert gate.authorize_sync(*build, prompter=yes).allowed
        assert gate.check(*build).verdict == "allow"
    assert gate.check("Bash", {"command": "echo x >> Cargo.toml && cargo build"}).verdict == "ask"


def test_a_misspelled_block_list_does_not_count_as_empty(project):
    project.settings("user", {"autoMode": {"softDeny": ["Never run the tests"]}})
    assert project.open(mode="auto").check("Bash", {"command": "npm test"}).verdict == "ask"
    assert "autoMode.softDeny" in project.cli("auto-mode", "config").stderr
