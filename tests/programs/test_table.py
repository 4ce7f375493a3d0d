"""Every entry of the program table is well formed, and docs/programs.md explains every word of the notation."""

import importlib
import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sekisho.programs import table
from sekisho.programs.run import ACCESSES, handler
from sekisho.programs.table import entries_of, every_key, lookup
from sekisho.programs.tables import PROGRAMS

TRAITS = """reads edits wraps starts plain exact quiet risky version code scripts remote sub inherit prefixes kinds any
    stop long apart bundled here deep follow""".split()
EFFECTS = "given lists deep follow write dry keep skips shell rest version defaults".split()
ROLES = [*ACCESSES, "arg", "text", "number", "dir", "host", "shell"]
KEYS = every_key()
ENTRIES = {key: entries_of(key.split()[0])[key] for key in KEYS}
OWN = [key for key in KEYS if ENTRIES[key][:1] != "="]


def is_role(role):
    return role in ROLES or ("." in role and callable(handler(role)))


def problems(key):
    spec, fields = lookup(key), ENTRIES[key].split("|")
    handlers = [trait[1:] for trait in spec.traits if trait[0] == "@"]
    if len(fields) > 3 or len(handlers) > 1 or not all(callable(handler(name)) for name in handlers):
        yield "its fields or its handler"
    yield from (f"the trait {trait}" for trait in spec.traits if trait[0] != "@" and trait not in TRAITS)
    for name in spec.options:
        option = spec.option(name)
        if not re.fullmatch(r"--?[\w.#@][\w.-]*", name) or name not in option.names:
            yield f"the option {name}"
        if (option.role and not is_role(option.role)) or not set(option.effects) <= set(EFFECTS):
            yield f"the role or effect of {name}"
        if "reads" in spec.traits and option.role in ("write", "remove", "shell", "host") and not option.unsafe:
            yield f"{name}, which needs a !"
    for role in spec.roles[: -1 if spec.starts else None]:
        if not is_role(role.rstrip("*!")):
            yield f"the role {role}"
    if sum("*" in role for role in spec.roles) > 1:
        yield "two roles that repeat"


def test_every_entry_uses_only_known_traits_roles_effects_and_handlers():
    assert [f"{key}: {problem}" for key in OWN for problem in problems(key)] == []


def test_every_other_name_leads_to_an_entry():
    assert all(lookup(key).key in OWN for key in KEYS)


def test_every_subcommand_can_be_reached():
    parents = {key.rpartition(" ")[0] for key in KEYS if " " in key}
    assert [key for key in parents if key not in OWN or "sub" not in lookup(key).traits] == []


@pytest.mark.parametrize("module", PROGRAMS)
def test_the_index_names_the_programs_of_each_module_and_no_key_is_given_twice(module):
    rows = importlib.import_module(f"sekisho.programs.tables.{module}").TABLE
    programs = {program for key in rows for program in re.split("[,/]", key.split()[0])}
    assert programs == set(PROGRAMS[module].split())
    keys = Counter(key for program in programs for row in rows.items() for key, _ in table.spread(program, *row))
    assert [key for key, count in keys.items() if count > 1] == []


def test_each_program_lives_in_one_module():
    assert [program for program, count in Counter(" ".join(PROGRAMS.values()).split()).items() if count > 1] == []


def test_every_program_is_listed_under_the_name_that_it_is_looked_up_by():
    assert [key for key in KEYS if " " not in key and table.family(key) != key] == []


@pytest.mark.parametrize("word", sorted({*TRAITS, *EFFECTS, *ROLES, "command", "script"}))
def test_the_manual_explains_the_notation(word):
    assert f"`{word}`" in (Path(__file__).parents[2] / "docs/programs.md").read_text(encoding="utf-8")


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
    for key in rng.sample(OWN, 20) + rng.sample([key for key in OWN if "@" in ENTRIES[key]], 10):
        words = rng.choices(WORDS + [name for name in lookup(key).options if "#" not in name], k=rng.randrange(5))
        assert gate.check("Bash", {"command": " ".join([key, *words])}).reasons
