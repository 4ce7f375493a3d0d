"""Deferred approvals: what is shown, what an answer is tied to, and how often it counts."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from sekisho import Answer, Gate, Policy
from sekisho.gate import binding

SECRET = "Zq8vT3kLm9XwP2aR"
PUBLISH = ("Bash", {"command": "npm publish"})
NOTES = ("Write", {"file_path": "notes.md", "content": "new\n"})


@pytest.fixture
def fresh(project):
    """A gate that shares nothing with the last, as in another process."""
    return lambda policy=None, **options: Gate(policy or Policy(), project.app, **options)


def ask(gate, call):
    return json.loads(json.dumps(gate.authorize_sync(*call, defer=True).request.as_json()))


def answer(gate, call, shown, choice="yes", **options):
    return gate.authorize_sync(*call, answer=Answer(choice, request=shown["id"], by="ana"), **options)


def test_the_json_form_points_at_what_asks_and_holds_no_secret(fresh, monkeypatch):
    monkeypatch.setenv("SERVICE_TOKEN", SECRET)
    command = f"ls && mysql -u root -p{SECRET} -e 'select 1' && echo \x1b && npm publish"
    shown = ask(fresh(), ("Bash", {"command": command, "description": f"uses {SECRET}"}))
    assert SECRET not in json.dumps(shown)
    assert shown["is_masked"]
    marked = [shown["text"][slice(*reason["span"])] for reason in shown["reasons"]]
    assert marked == ["mysql -u root -p*** -e 'select 1'", "npm publish"]
    assert [shown["text"][slice(*part["span"])] for part in shown["parts"]] == [
        "ls",
        marked[0],
        "echo \\x1b",
        marked[1],
    ]


def test_the_json_form_has_a_masked_diff_and_the_options(fresh, project):
    (project.app / "app.ini").write_text(f"password = {SECRET}\nport = 1\n")
    shown = ask(fresh(), ("Edit", {"file_path": "app.ini", "old_string": "port = 1", "new_string": "port = 2"}))
    assert shown["diff"] == ["@@ line 1", " password = ***", "-port = 1", "+port = 2"]
    assert shown["parts"][0]["files"] == [{"access": "write", "path": str(project.app / "app.ini")}]
    assert [option["choice"] for option in shown["options"]] == ["yes", "always", "no"]


def test_the_json_form_takes_deeply_nested_input(fresh):
    nested = json.loads("[" * 600 + "]" * 600)
    assert ask(fresh(), ("mcp__db__query", {"rows": nested}))["is_masked"]


def test_an_answer_counts_in_another_process_and_says_who_gave_it(fresh):
    entries = []
    gate = fresh(journal=entries.append)
    outcome = answer(gate, PUBLISH, ask(fresh(), PUBLISH), "always")
    assert (outcome.allowed, outcome.approver) == (True, "ana")
    assert gate.authorize_sync(*PUBLISH).answered_by == "rule"
    assert [(entry["answered_by"], entry.get("approver")) for entry in entries] == [("person", "ana"), ("rule", None)]


@pytest.mark.parametrize("first", ["yes", "always", "no"])
def test_a_request_is_answered_once(fresh, first):
    gate = fresh()
    shown = ask(gate, PUBLISH)
    assert answer(gate, PUBLISH, shown, first).allowed == (first != "no")
    assert answer(gate, PUBLISH, shown).verdict == "deny"


def test_an_answer_without_an_id_counts_once_at_the_gate_that_asked(fresh):
    gate = fresh()
    for _ in range(2):
        ask(gate, PUBLISH)
        assert [gate.authorize_sync(*PUBLISH, answer=Answer("yes")).allowed for _ in range(2)] == [True, False]


def test_of_gates_that_share_a_session_one_gets_the_approval(project):
    shown = ask(project.open(session="s"), PUBLISH)
    gates = [project.open(session="s") for _ in range(6)]
    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(lambda gate: answer(gate, PUBLISH, shown).allowed, gates)) == 1


def test_a_forgotten_answer_does_not_count_again(fresh, monkeypatch):
    monkeypatch.setattr(binding, "MAX_ANSWERED", 2)
    gate = fresh()
    requests = [ask(gate, PUBLISH) for _ in range(4)]
    assert all(answer(gate, PUBLISH, shown).allowed for shown in requests)
    assert not any(answer(gate, PUBLISH, shown).allowed for shown in requests)


@pytest.mark.parametrize(
    ("gate_options", "call", "options"),
    [
        ({}, ("Bash", {"command": "npm publish --force"}), {}),
        ({}, PUBLISH, {"cwd": "/"}),
        ({}, PUBLISH, {"agent": "helper"}),
        ({"mode": "acceptEdits"}, PUBLISH, {}),
        ({"session": "someone else's"}, PUBLISH, {}),
        ({"policy": Policy(ask=["Bash(npm *)"])}, PUBLISH, {}),
    ],
)
def test_a_change_asks_again(fresh, gate_options, call, options):
    shown, gate = ask(fresh(), PUBLISH), fresh(**gate_options)
    again = answer(gate, call, shown, **options)
    assert again.verdict == "ask"
    assert answer(gate, call, again.request.as_json(), **options).allowed


@pytest.mark.parametrize("is_same_gate", [True, False])
@pytest.mark.parametrize("names_request", [True, False])
def test_a_file_that_has_become_a_link_asks_again(fresh, project, is_same_gate, names_request):
    gate = fresh()
    shown = ask(gate, NOTES)
    (project.app / "notes.md").symlink_to(".git/config")
    yes = Answer("yes", request=shown["id"] if names_request else None)
    outcome = (gate if is_same_gate else fresh()).authorize_sync(*NOTES, answer=yes, defer=True)
    assert (outcome.verdict, outcome.decision.deciding.code) == ("ask", "protected")


def test_a_write_asks_again_if_it_would_replace_other_lines(fresh, project):
    shown = ask(fresh(), NOTES)
    (project.app / "notes.md").write_text("a colleague's work\n")
    assert "-a colleague's work" in answer(fresh(), NOTES, shown).request.as_json()["diff"]


def test_an_edit_elsewhere_in_the_file_does_not_ask_again(fresh, project):
    (project.app / "a.txt").write_text("one\ntwo\n")
    edit = ("Edit", {"file_path": "a.txt", "old_string": "two", "new_string": "2"})
    shown = ask(fresh(), edit)
    (project.app / "a.txt").write_text("zero\none\ntwo\n")
    assert answer(fresh(), edit, shown).allowed


@pytest.mark.parametrize("request_id", ["", "x", "0" * 28 + "." + "0" * 32])
def test_a_made_up_id_approves_nothing(fresh, request_id):
    assert answer(fresh(), PUBLISH, {"id": request_id}).verdict == "ask"


def test_a_yes_beats_no_deny_rule_that_came_later(fresh):
    assert answer(fresh(Policy(deny=["Bash(npm *)"])), PUBLISH, ask(fresh(), PUBLISH)).verdict == "deny"


def test_a_journal_function_gets_masked_entries_and_cannot_change_a_verdict(fresh):
    entries = []
    fresh(journal=entries.append).authorize_sync("Bash", {"command": f"API_KEY={SECRET} make"})
    assert [(entry["verdict"], entry["input"]) for entry in entries] == [("deny", {"command": "API_KEY=*** make"})]
    outcome = fresh(journal=lambda entry: 1 / 0).authorize_sync("Bash", {"command": "ls"})
    assert outcome.allowed
    assert "raised ZeroDivisionError" in outcome.notices[0]
