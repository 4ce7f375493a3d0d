"""A secret in a call reaches nothing that is stored or sent on, and the person who approves still sees all of it."""

import json
import pickle
from random import Random

import pytest
from hosts.hook_calls import reply
from masking.planted import planted
from scripted_model import ScriptedModel

from sekisho import Answer, Gate, World
from sekisho.history.excerpt import Excerpt
from sekisho.visible import visible

SECRET = "ZqBcdfg7ZqHjkmn4"
LONG_DUMP = "pg_dump --format=custom --no-owner --no-privileges --exclude-table-data=audit_log_of_2024 postgres://app:"
KNOWN_COMMANDS = [
    f"python -c \"connect(password='{SECRET}')\"",
    f"psql -c \"ALTER USER a WITH PASSWORD '{SECRET}'\"",
    f'mysql -e "select 1;" -p{SECRET}',
    f'curl "https://h/?a=1&b=2" -u admin:{SECRET}',
    f"DB_PASSWORD_PROD={SECRET} cmd",
    f"API_KEY_2={SECRET} cmd",
    f"{LONG_DUMP}{SECRET}@host/db",
    f"mysql -u root \\\n-p{SECRET}",
    f"docker login --password-stdin <<< {SECRET}",
    f"cmd --password 'a&{SECRET.lower()}'",
    f"cmd {'x' * 100} --password={SECRET}",
]
KNOWN_INPUTS = [
    {"password": SECRET},
    {"api_key": SECRET},
    {"headers": {"Authorization": f"Basic {SECRET}"}},
    {"args": ["--password", SECRET]},
]
KNOWN = [("Bash", {"command": line}) for line in KNOWN_COMMANDS] + [("mcp__db__connect", one) for one in KNOWN_INPUTS]


def generated(seed, count):
    random = Random(seed)
    return [planted(random) for _ in range(count)]


def assert_no_leak(calls, text):
    text = text.lower()
    assert [given for _, given, halves in calls if any(half.lower() in text for half in halves)] == []


def on_disk(project):
    """All that Sekisho wrote: the state folder and the saved rules."""
    files = [*(project.home / ".local").rglob("*"), *(project.app / ".claude").glob("*.local.json")]
    return "\n".join(file.read_text() for file in files if file.is_file())


def through_the_gate(project, calls):
    """What a model is told when each call is refused, and when it is approved with "don't ask again"."""
    project.trust()
    told = []
    for tool, given, _ in calls:
        refusing = project.open(mode="dontAsk", session="refused")
        told.append(refusing.authorize_sync(tool, given).message)
        outcome = project.open(session="approved", prompter=lambda request: Answer("always")).authorize_sync(
            tool, given
        )
        told += [outcome.message, *outcome.notices]
        unanswered = project.gate().authorize_sync(tool, given)
        told += [unanswered.message, repr(unanswered)]
    return "\n".join(told)


def through_the_hook(project, calls):
    """Codex cannot ask, so there an ask lands in the list of denied calls."""
    replies = []
    for verdict, host in (("deny", "claude"), ("ask", "codex")):
        programs = "deploy-tool mysql psql curl docker python pg_dump cmd sh bash".split()
        project.settings("project", **{verdict: ["mcp__db", *(f"Bash({name} *)" for name in programs)]})
        replies += [reply(project, host, tool, given) for tool, given, _ in calls]
    assert any(replies)
    return json.dumps(replies)


def to_the_reviewer(project, calls, provider="anthropic"):
    pytest.importorskip(provider)
    with ScriptedModel([], aside="no") as model:
        reviewer = {"provider": provider, "model": "m", "baseUrl": model.url}
        project.settings("user", {"sekisho": {"reviewer": reviewer}})
        gate = project.open(mode="auto", session="reviewed", prompter=lambda request: Answer("yes"))
        told = [gate.authorize_sync(tool, given).message for tool, given, _ in calls]
    assert model.requests
    return json.dumps([told, model.requests])


@pytest.mark.parametrize(("tool", "given"), KNOWN)
def test_a_known_spelling_is_neither_stored_nor_told(project, tool, given):
    calls = [(tool, given, [SECRET[:8], SECRET[8:]])]
    assert_no_leak(calls, through_the_gate(project, calls) + through_the_hook(project, calls) + on_disk(project))
    assert "***" in on_disk(project)


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_a_secret_under_a_telling_key_does_not_reach_the_reviewer(project, provider):
    calls = [("mcp__db__connect", given, [SECRET]) for given in KNOWN_INPUTS]
    assert_no_leak(calls, to_the_reviewer(project, calls, provider))


def test_no_generated_spelling_is_kept_in_an_excerpt_or_a_reason(project):
    gate = project.gate()
    for call in generated(1, 1500):
        tool, given, _ = call
        assert_no_leak([call], json.dumps(Excerpt().of(given)) + gate.check(tool, given).reason)


@pytest.mark.parametrize(("seed", "way"), [(2, through_the_gate), (3, through_the_hook), (4, to_the_reviewer)])
def test_no_generated_spelling_is_stored_or_sent_on(project, seed, way):
    calls = generated(seed, 100)
    assert_no_leak(calls, way(project, calls) + on_disk(project))
    assert "***" in on_disk(project)


def test_no_generated_spelling_is_in_the_answers_of_check(project):
    calls = generated(5, 300)
    lines = "".join(json.dumps({"tool_name": tool, "tool_input": given}) + "\n" for tool, given, _ in calls)
    answers = project.cli("check", "--batch", input=lines).stdout
    assert len(answers.splitlines()) == len(calls)
    assert_no_leak(calls, answers)


def test_the_person_who_approves_sees_the_whole_command(project):
    gate = project.gate(ask=["Bash"])
    for tool, given, _ in generated(6, 100):
        request = gate.authorize_sync(tool, given, defer=True).request
        assert request.call.input == given
        assert request.text == visible(given["command"] if tool == "Bash" else "")


def test_a_pickled_request_does_not_hold_the_environment(project):
    gate = Gate.open(project.app, world=World(project.env | {"DEPLOY": SECRET}))
    calls = [
        ("Write", {"file_path": "notes.txt", "content": "new"}),
        ("Bash", {"command": "grep -r x .. | cmd $DEPLOY"}),
    ]
    for tool, given in calls:
        stored = pickle.dumps(gate.authorize_sync(tool, given, defer=True).request)
        assert SECRET.encode() not in stored
        assert pickle.loads(stored).world.read(str(project.app / "notes.txt"), 10) == b"x\n"
    assert gate.world.environ["DEPLOY"] == SECRET


def test_a_remotes_password_is_not_stored(project):
    project.git("remote", "set-url", "origin", f"https://me:{SECRET}@git.example.com/acme/app.git")
    gate = project.open(mode="auto", session="s")
    assert gate.authorize_sync("Bash", {"command": "git fetch origin"}).allowed
    assert "git.example.com" in on_disk(project)
    assert SECRET not in on_disk(project)
