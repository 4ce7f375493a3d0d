"""The promise itself: a line that we allow reads, writes, starts and contacts nothing that we did not report.

Nor does it show a secret of the environment, or a name from outside. Generated lines that are allowed are run with the
real programs, in the jail. For a long run, which prints its counts and every miss:

    PYTHONPATH=tests python tests/analysis/test_promise.py FIRST_SEED SECONDS
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import count

import pytest
from analysis.promise_lines import Lines
from analysis.promise_scene import Scene
from jail import jail
from programs.harness import needs
from verdicts import lines

from sekisho.analysis import redirects


def try_seed(scene, seed, counts):
    """The misses of one generated line. Every third line is run under zsh as well."""
    generator = Lines(seed)
    line = generator.fill("line")
    decision = scene.judge(line, generator.mode)
    counts["generated"] += 1
    if decision.verdict != "allow":
        return []
    counts["allowed"] += 1
    found = []
    for shell in ("bash", "zsh") if seed % 3 == 0 and shutil.which("zsh") else ("bash",):
        counts[f"run under {shell}"] += 1
        if misses := scene.misses(line, decision.parts, shell):
            found.append(f"{seed} {shell} {generator.mode} {line!r}: {', '.join(misses[:3])}")
    return found


@pytest.fixture
def scene(tmp_path):
    needs("strace", "prlimit")
    return Scene(tmp_path)


def test_an_allowed_line_does_only_what_is_reported(scene):
    counts = Counter()
    assert [miss for seed in range(300) for miss in try_seed(scene, seed, counts)] == []
    assert counts["allowed"] > 50


# Each of these was once allowed, and then did something else in bash or in zsh.
ONCE_WRONG = lines(r"""
    echo */../../*
    for f in e/*/*; do echo "$f"; done
    echo ../out/* <a.txt
    wc ../*/../app/a.txt
    MATCH=a.txt; [[ ../a.txt =~ .* ]]; cat $MATCH
    COLUMNS='path[$(planted)]'; true
    LINES='path[$(planted)]' ls
    TMPPREFIX=../out/t; cat <<<x
    cat <<<$TOKEN 3<<<x
    cat <<<$TOKEN <a.txt
    cat $(cat <<<../a.txt <<<a.txt)
    cat $(echo ../a.txt | cat <<<a.txt)
    cat $(⏎pwd >(echo ../a.txt))
    cd d; cd - >&- || cat ../a.txt
    false && touch z; for f in [lz]*; do x=$f; done; cat $x
    rm b.txt; cat [b].txt
    noglob cat [b].txt
    cat $(cat <<<'[b].txt')
    touch echo planted; rm echo; [ep][cl]* x
    touch echo planted; rm echo; nice timeout 5 [ep][cl]* x
    false && touch b2.txt; cp b*.txt new
    x='path[$(planted)]'; printf %d x
    printf %ld 'path[$(planted)]'
    [ -t 'path[$(planted)]' ]
    [[ -o $TOKEN ]]
    sh -c 'CI=a.txt; CI=../a.txt :; cat $CI'
    export CI=x; unset CI; CI=d/; sh -c 'cat ./$CI../a.txt'
    x='a.txt ../a.txt'; bash -c 'cat $1' _ $x
    x='d/../a.txt'; cat ${x#(d/|q)}
    cat <-> new
    grep -R x /dev/stdin <e
    (cd d; sleep 0.2; mkdir hooks; touch hooks/y) & mv d .github
""")


def misses_of(scene, line, shells=("bash", "zsh")):
    decision = scene.judge(line, "acceptEdits")
    installed = filter(shutil.which, shells if decision.verdict == "allow" else ())
    return [miss for shell in installed for miss in scene.misses(line, decision.parts, shell)]


@pytest.mark.parametrize("line", ONCE_WRONG)
def test_a_line_that_once_broke_the_promise(scene, line):
    assert misses_of(scene, line.replace("⏎", "\n")) == []


@pytest.mark.parametrize(("shell", "listing"), [("bash", "compgen -v"), ("zsh", "print -l ${(k)parameters}")])
def test_a_variable_of_the_shells_own_runs_nothing_that_is_assigned_to_it(scene, shell, listing):
    needs(shell)
    names = subprocess.run([*jail(), shell, "-c", listing], env=scene.env, capture_output=True, text=True).stdout
    assignments = [f"{name}='path[$(planted)]'; true" for name in names.split() if name.isidentifier()]
    assert len(assignments) > 30
    assert {line: misses for line in assignments if (misses := misses_of(scene, line, [shell]))} == {}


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
