"""A user's own programs, described in settings. The commands are only judged."""

import json

import pytest

from sekisho import Gate, Policy
from sekisho.masking import mask_command
from sekisho.policy.document import parse
from sekisho.policy.rules import Scope, Source

READER = {
    "kind": "read-only",
    "operands": ["text", "read"],
    "options": {"-v, --verbose": {}, "-n": {"role": "number"}, "-o": {"role": "write"}, "-K": {"secret": True}},
}
PROGRAMS = {
    "logq,logquery": READER,
    "metered": {"is_wrapper": True, "options": {"--team": {"role": "text"}}, "operands": ["command"]},
    "shipit": {
        "options": {"-e,--env": {"role": "text"}},
        "subcommands": {
            "status": {"kind": "read-only"},
            "deploy,d": {"options": {"-f,--force": {}}},
            "exec": {"operands": ["command"]},
        },
    },
}


def described(programs):
    return {"sekisho": {"programs": programs}}


def verdict(project, command, mode=None, **rules):
    return project.verdict(command, mode, settings=described(PROGRAMS), **rules)


@pytest.mark.parametrize(
    "command", ["logq -v -n 3 x notes.txt", "logquery x notes.txt", "metered --team a ls", "shipit -e prod status"]
)
def test_a_described_reader_or_wrapper_needs_no_rule(shared_project, command):
    assert (shared_project.verdict(command), verdict(shared_project, command)) == ("ask", "allow")


@pytest.mark.parametrize(
    "command",
    [
        "logq x ../other/data.txt",
        "logq -o made x",
        "logq --unlisted x",
        "logq --help",
        "./logq x notes.txt",
        "metered make",
        "shipit status extra",
        "shipit deploy",
        "shipit exec ls",
    ],
)
def test_what_the_entry_does_not_vouch_for_asks(shared_project, command):
    assert verdict(shared_project, command) == "ask"


@pytest.mark.parametrize(
    ("rule", "command"),
    [
        ("Read(.env)", "logq x .env"),
        ("Bash(rm *)", "metered --team a rm x"),
        ("Bash(rm *)", "shipit exec rm x"),
        ("Bash(logq *)", "logquery x"),
        ("Bash(logquery *)", "logq x"),
        ("Bash(shipit deploy --force *)", "shipit -e prod d -f"),
        ("Bash(shipit d *)", "shipit deploy"),
    ],
)
def test_deny_rules_read_the_command_by_its_entry(shared_project, rule, command):
    assert verdict(shared_project, command, "bypassPermissions", deny=[rule]) == "deny"


def test_a_secret_option_is_masked():
    Policy(settings=described(PROGRAMS))
    assert mask_command("logquery -K hunter x notes.txt") == "logquery -K *** x notes.txt"


@pytest.mark.parametrize(("scope", "expected"), [("user", "allow"), ("project", "ask"), ("local", "ask")])
def test_a_project_cannot_describe_a_program_even_when_trusted(project, scope, expected):
    project.settings(scope, described(PROGRAMS))
    project.trust()
    assert project.open().check("Bash", {"command": "logq x notes.txt"}).verdict == expected


@pytest.mark.parametrize(
    ("programs", "message"),
    [
        ([], "must be an object"),
        ({"make": READER}, "built-in"),
        ({"python3": READER}, "built-in"),
        ({"git-push": READER}, "built-in"),
        ({"logq,make": READER}, "built-in"),
        ({"LogQ": READER}, "lower case"),
        ({"logq": {**READER, "kind": "readonly"}}, "takes only read-only"),
        ({"logq": {**READER, "recurse": True}}, "is not a field"),
        ({"logq": {**READER, "recurses": "yes"}}, "true or false"),
        ({"logq": {**READER, "operands": "read"}}, "must be a list"),
        ({"logq": {**READER, "operands": [["read"]]}}, "takes only"),
        ({"logq": {**READER, "operands": ["command"]}}, "cannot have"),
        ({"logq": {**READER, "options": {"v": {}}}}, "dashes"),
        ({"logq": {**READER, "options": {"-v": {}, "-v,-w": {}}}}, "repeats"),
        ({"logq": {"is_wrapper": True, "operands": ["text"]}}, "must end in"),
    ],
)
def test_a_bad_entry_is_named_and_loosens_nothing(shared_project, programs, message):
    [problem] = Policy(settings=described(programs)).problems
    assert "sekisho.programs" in problem.message and message in problem.message
    for command in ("logq x notes.txt", "make x notes.txt", "python3 x notes.txt"):
        assert shared_project.verdict(command, settings=described(programs)) == "ask"


def test_lint_names_a_bad_entry_and_accepts_a_good_one(project):
    project.settings("user", described(PROGRAMS))
    assert "programs" not in project.cli("lint").stdout
    project.settings("user", described({"logq": {"kind": "reader"}}))
    assert "read-only" in project.cli("lint").stdout


def layered(**scopes):
    policy = Policy()
    for scope, content in scopes.items():
        policy.add(Source(Scope(scope), parse(json.dumps(content), scope)))
    return policy


@pytest.mark.parametrize(
    ("managed", "expected"),
    [
        ({}, "allow"),
        ({"allowManagedPermissionRulesOnly": True}, "ask"),
        (described({"logq": {"kind": "other"}}), "ask"),
        (described({"logq": {"kind": "mistyped"}}), "ask"),
    ],
)
def test_a_users_entry_gives_way_to_managed_settings(shared_project, managed, expected):
    gate = Gate(layered(managed=managed, user=described(PROGRAMS)), shared_project.app)
    assert gate.check("Bash", {"command": "logq x notes.txt"}).verdict == expected
