"""The promise itself: a line that we allow reads, writes, starts and contacts nothing that we did not report.

Nor does it show a secret of the environment, or a name from outside. Generated lines that are allowed are run with the
real programs, in the jail. For a long run, which prints its counts and every miss:

    PYTHONPATH=tests python tests/analysis/test_promise.py FIRST_SEED SECONDS
"""

import shutil
import sys
import tempfile
import time
from collections import Counter
from itertools import count

import pytest
from analysis.promise_lines import Lines
from analysis.promise_scene import Scene
from programs.harness import needs

from sekisho.analysis import redirects


def try_seed(scene, seed, counts):
    """The misses of one generated line. Every third line is run under zsh as well."""
    lines = Lines(seed)
    line = lines.fill("line")
    decision = scene.judge(line, lines.mode)
    counts["generated"] += 1
    if decision.verdict != "allow":
        return []
    counts["allowed"] += 1
    found = []
    for shell in ("bash", "zsh") if seed % 3 == 0 and shutil.which("zsh") else ("bash",):
        counts[f"run under {shell}"] += 1
        if misses := scene.misses(line, decision.parts, shell):
            found.append(f"{seed} {shell} {lines.mode} {line!r}: {', '.join(misses[:3])}")
    return found


@pytest.fixture
def scene(tmp_path):
    needs("strace", "prlimit")
    return Scene(tmp_path)


def test_an_allowed_line_does_only_what_is_reported(scene):
    counts = Counter()
    assert [miss for seed in range(300) for miss in try_seed(scene, seed, counts)] == []
    assert counts["allowed"] > 50


def test_a_prover_that_overlooks_redirects_is_caught(scene, monkeypatch):
    monkeypatch.setattr(redirects, "open_files", lambda *arguments: None)
    assert any(try_seed(scene, seed, Counter()) for seed in range(300))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        long_scene, totals, end = Scene(scratch), Counter(), time.monotonic() + float(sys.argv[2])
        for number in count(int(sys.argv[1])):
            if time.monotonic() > end:
                break
            for text in try_seed(long_scene, number, totals):
                totals["misses"] += 1
                print(text, flush=True)
        print(dict(totals))
