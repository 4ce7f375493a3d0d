"""A line that would take long to follow runs out of steps, and asks in every mode."""

import pytest

LONG = {
    "commands": "ls;" * 40_000,
    "globs": "ls *;" * 10_000,
    "variables": "".join(f"true && a{number}=1;" for number in range(5000)),
    "loops": "for x in 1 2 3 4; do " * 30 + "ls $x " + "a" * 20_000 + "; done" * 30,
    "words in a loop": "for x in " + "b " * 999 + "; do : " + "a " * 20_000 + "; done",
    "a value that doubles": "x=a;" + "x=$x$x;" * 100,
    "a filter that multiplies": "echo a" + "|sed s/a/aaaa/g" * 100 + "|sh",
    "nesting": "$(" * 100_000 + "ls" + ")" * 100_000,
    "wildcards in one path": "cat " + "*/" * 10_000,
}


@pytest.mark.parametrize("kind", LONG)
def test_a_line_past_the_limits_asks(shared_project, kind):
    assert shared_project.verdict(LONG[kind], "bypassPermissions", deny=["Bash(rm *)", "Read(.env)"]) == "ask"
