"""Every entry of the catalogue is well formed."""

import re
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st
from programs.harness import options_of, programs, specs

from sekisho.effects.files import REMOVE, WRITE
from sekisho.effects.parts import READ_ONLY
from sekisho.programs.catalogue import BUILT_IN, family
from sekisho.programs.model import COMMAND, HOST, SHELL_TEXT, SHELL_WORDS

SPECS = specs()


def problems(spec):
    for name, option in options_of(spec.key):
        if not re.fullmatch(r"--?[\w.#@][\w.-]*", name) or name not in option.names:
            yield f"the option {name}"
        if spec.entry.kind is READ_ONLY and option.role in (WRITE, REMOVE, SHELL_TEXT, HOST) and not option.unsafe:
            yield f"{name}, which must be unsafe"
    if any(role in (COMMAND, SHELL_WORDS) for role in spec.entry.operands[:-1]):
        yield "a command that is not its last operand"
    names = Counter(name for entry in spec.entry.subcommands for name in re.split(r"[,\s]+", entry.names))
    yield from (f"the subcommand {name} twice" for name, count in names.items() if count > 1)


def test_every_entry_is_well_formed():
    assert [f"{key}: {problem}" for key, spec in SPECS.items() for problem in problems(spec)] == []


def test_the_index_finds_each_program_and_each_is_described_once():
    assert sorted(name for entry in programs() for name in re.split(r"[,\s]+", entry.names)) == sorted(BUILT_IN.names())


def test_every_program_is_listed_under_the_name_that_it_is_looked_up_by():
    assert [name for name in BUILT_IN.names() if family(name) != name] == []


WORDS = [
    "''",
    "-",
    "--",
    ".",
    "..",
    "/",
    "src",
    "a:b",
    ":",
    "@",
    "=",
    "{}",
    "*",
    "$X",
    '"$X"',
    "$(date +%s)",
    "-x",
    "!",
]


@given(st.randoms(use_true_random=False))
def test_no_arguments_make_an_entry_fail(shared_project, rng):
    gate = shared_project.gate(deny=["Read(.env)", "Bash(rm -rf *)"])
    for key in rng.sample(list(SPECS), 20) + rng.sample([key for key in SPECS if SPECS[key].entry.handler], 10):
        words = rng.choices(WORDS + [name for name in SPECS[key].option_names if "#" not in name], k=rng.randrange(5))
        assert gate.check("Bash", {"command": " ".join([key, *words])}).reasons
