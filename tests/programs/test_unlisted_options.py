"""Adding an option that the catalogue does not list never loosens a verdict. The commands are only judged."""

import random
import shlex
import string

import pytest
from programs.harness import ROUNDS, entries, programs, specs

from sekisho.programs.arguments import Command
from sekisho.programs.examples import InAutoMode

STRICTNESS = ["allow", "ask", "deny"]
EXAMPLES = [example for program in programs() for entry in entries(program) for example in entry.examples]


def with_unlisted_option(argv, rng):
    """The command with one more option after its subcommands, or None if it takes no options there."""
    command = Command(argv)
    position = len(command.path) + 1
    if not command.is_known or tuple(argv[1:position]) != command.path:
        return None
    if command.spec.entry.has_dashless_cluster:
        position = len(argv)
    option = rng.choice(["--made-up", "--made-up=x", "-" + rng.choice(string.ascii_letters.replace("h", "")) + "9z"])
    changed = [*argv[:position], option, *argv[position:]]
    is_unlisted = option in Command(changed).unlisted and len(Command(changed).operands) == len(command.operands)
    names = {one.name for one, _ in Command(changed).options if Command(changed).spec.option(one.name)}
    return changed if is_unlisted and names <= command.option_names else None


def assert_no_looser(project, argv, rng, mode=None, **policy):
    """Returns whether there was an option to add."""
    changed = with_unlisted_option(argv, rng)
    if changed:
        before, after = (project.verdict(shlex.join(words), mode, **policy) for words in (argv, changed))
        spec = Command(argv).spec
        if before == "deny" and spec.entry.handler and not spec.option_names:
            before = "ask"  # Its handler reads the options, and past an unknown one only guesses at the command.
        assert STRICTNESS.index(after) >= STRICTNESS.index(before), (shlex.join(changed), mode, policy)
    return bool(changed)


@pytest.mark.parametrize("seed", range(2 * ROUNDS))
def test_an_unlisted_option_never_loosens_an_example(shared_project, seed):
    rng, tried = random.Random(seed), 0
    for example in EXAMPLES:
        if not isinstance(example, InAutoMode) and set(example.command).isdisjoint("|$<>\n"):
            mode, deny = ("bypassPermissions", [example.by]) if example.by else (None, [])
            tried += assert_no_looser(shared_project, shlex.split(example.command), rng, mode, deny=deny)
    assert tried > 200


@pytest.mark.parametrize("seed", range(2 * ROUNDS))
def test_an_unlisted_option_never_loosens_a_generated_command(shared_project, seed):
    rng, tried = random.Random(seed), 0
    for key, spec in rng.sample(sorted(specs().items()), 400):
        flags = [name for name in spec.option_names if not spec.option(name).takes_value and name != "-NUM"]
        operands = rng.sample(["notes.txt", ".env", "src", "../other", "x"], rng.randrange(3))
        argv = [*key.split(), *rng.sample(flags, min(len(flags), rng.randrange(3))), *operands]
        mode = rng.choice([None, "acceptEdits", "bypassPermissions"])
        tried += assert_no_looser(shared_project, argv, rng, mode, deny=["Read(.env)", "Edit(notes.txt)"])
    assert tried > 200
