"""The shell reader against bash, and path patterns against git."""

import random
import subprocess

import pytest
from shell_lines import Bench, Lines

from sekisho.disk.pathset import PathSet, ignore_file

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


NAMES = ["a", "b", "ab", ".a", "a.b", "a b", "[a]", "*"]
SEGMENTS = [
    *NAMES[:6],
    "*",
    "**",
    "?",
    "a*",
    "*b",
    "*.?",
    "[ab]",
    "[!a]*",
    "[a-b]b",
    "[[:alpha:]]",
    "\\*",
    "\\[a]",
    "a**",
]


def test_path_patterns_agree_with_git(project):
    chance = random.Random(1)
    files, expected = [], set()
    for number in range(300):
        folder = f"case{number}"
        lines = [
            chance.choice(["", "", "!"]) + chance.choice(["", "/"])
            + "/".join(chance.choices(SEGMENTS, k=chance.randint(1, 3))) + chance.choice(["", "", "/"])
            for _ in range(chance.randint(1, 3))
        ]  # fmt: skip
        text = "\n".join(line for line in lines if "a**/" not in line)  # git reads `a**/` as `a*/**/` by accident
        project.write(f"{folder}/.gitignore", text)
        patterns = PathSet(ignore_file(text, f"/{folder}"))
        for _ in range(30):
            files.append(f"{folder}/" + "/".join(chance.choices(NAMES, k=chance.randint(1, 4))))
            if patterns.match("/" + files[-1], is_folder=False):
                expected.add(files[-1])
    command = ["git", "check-ignore", "--stdin", "-z"]
    done = subprocess.run(
        command, cwd=project.app, env=project.env, input="\0".join(files), capture_output=True, text=True
    )
    assert len(expected) > 250
    assert set(done.stdout.split("\0")) - {""} == expected
