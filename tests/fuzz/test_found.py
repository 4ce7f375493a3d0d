"""The inputs on which fuzzing has found a fault."""

import shlex

import pytest
from fuzz.targets import SEEDS, Targets
from hosts.hook_calls import reply

from sekisho.disk.repository import Repository


@pytest.fixture
def targets(tmp_path):
    return Targets(tmp_path)


@pytest.mark.parametrize("name", SEEDS)
def test_every_target_takes_its_seeds(targets, name):
    seeds = targets.seeds(name)
    assert seeds
    for seed in seeds[:: len(seeds) // 20 + 1]:
        getattr(targets, name)(seed)


@pytest.mark.parametrize(
    ("refused", "similar"),
    [
        (b"for ((n=0; m=0; i < 3; i++)); do a; done", b"for ((;;)); do a; done"),
        (b"time || a", b"time &>x a"),
        (b"cat <2>x", b"cat <&2>x"),
        (b"a\\\n[ b", b"a\\\nb [ c"),
    ],
)
def test_what_bash_refuses_is_refused(targets, refused, similar):
    assert (targets.bash(refused), targets.bash(similar)) == (False, True)


@pytest.mark.parametrize(
    "command", ["ls" + " | sed" * 2000, "scp" + " -r a" * 3000 + " host:"], ids=["pipes", "options"]
)
def test_a_line_that_would_take_quadratic_time_is_refused(project, command):
    assert project.gate("bypassPermissions").check("Bash", {"command": command}).verdict == "ask"


def test_inline_code_whose_strings_hold_endless_code_is_refused(project):
    code = "open(F, " + "'x(' . " * 2000
    gate = project.gate("bypassPermissions", deny=["Bash(git push *)"])
    assert gate.check("Bash", {"command": f"perl -e {shlex.quote(code)}"}).verdict == "ask"


def test_a_git_file_with_a_long_run_of_one_byte_is_read(project):
    config = project.app / ".git/config"
    config.write_text('[remote "up"]' + "\n" * 500_000 + "\turl = https://git.example.com/a\n")
    (project.app / ".git/index").write_bytes(b"DIRC\0\0\0\4\0\0\0\1" + bytes(62) + b"\xff" * 2_000_000)
    repository = Repository.around(project.world(), str(project.app))
    assert repository.remotes() == {"up": "https://git.example.com/a"}
    assert list(repository.tracked()) == []


@pytest.mark.parametrize("command", ["pytest & " * 3000, "uv run " + "a " * 5000], ids=["commands", "words"])
def test_a_line_that_is_too_long_to_review_asks(project, command):
    decision = project.gate("auto").check("Bash", {"command": command})
    assert decision.verdict == "ask" and "too long to review" in decision.reason


def test_the_hook_asks_about_such_a_line_even_in_bypass_mode(project):
    project.settings("user", {"sekisho": {"level": "auto"}})
    padded = {"command": "npm publish" + "; true" * 600}
    said = reply(project, "claude", "Bash", padded, permission_mode="bypassPermissions")["hookSpecificOutput"]
    assert said["permissionDecision"] == "ask" and "too long to review" in said["permissionDecisionReason"]
