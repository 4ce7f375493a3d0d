"""The prover against bash."""

import pytest
from shell_lines import Bench, Lines

FOUND_BY_FUZZING = [
    'cc "`bb "{p,q}"`"',
    "x=ab; trap 'bb $x' EXIT; cd ..; x=c",
    "{ bb; bb; cc *; } & aa > new",
    'aa "$$(a "{p,q}" b)"',
]


@pytest.mark.parametrize("first", range(0, 800, 200))
def test_every_command_that_bash_starts_is_among_our_effects(tmp_path, first):
    bench = Bench(tmp_path.resolve())
    results = {line: bench.missed(line) for line in (Lines(seed).line() for seed in range(first, first + 200))}
    assert {line: missed for line, missed in results.items() if missed} == {}
    assert sum(missed is not None for missed in results.values()) > 25


@pytest.mark.parametrize("line", FOUND_BY_FUZZING)
def test_lines_that_once_hid_a_command(tmp_path, line):
    assert not Bench(tmp_path.resolve()).missed(line)
