"""Lists of names that one command prints and another is started on, in short lists and in long ones."""

import random
import shlex
import subprocess

import pytest
from conftest import Project
from programs.harness import ROUNDS, needs, parts_of, traced
from verdicts import judge, table

from sekisho import World
from sekisho.programs.name_lists import names_printed_by


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("names").resolve())
    for name in ("odd/a b.txt", "dashed/-o", "keys/a.p12", "wide/日本語.txt"):
        project.write(name, "x\n")
    (project.app / "linked").mkdir()
    (project.app / "linked/out.txt").symlink_to("../../other/data.txt")
    project.git("add", "src/app.py", "src/util.py", "docs", "odd", "keys", "linked", "wide")
    project.git("commit", "-qm", "x")
    project.write("src/app.py", "x changed\n")
    return project


@pytest.fixture(params=["short", "long"])
def scene(request, repository, monkeypatch):
    if request.param == "long":
        monkeypatch.setattr("sekisho.effects.names._QUICK_LOOK", -1)
    return repository


@table(r"""
    allow  git ls-files src | xargs wc -l
    allow  git ls-files -z src odd wide | xargs -0 wc -l
    allow  git ls-files -o --exclude-standard packages | xargs cat
    allow  git diff --name-only | xargs wc -l
    allow  git diff --name-only HEAD -- src | grep '\.py$' | xargs head -5
    allow  grep -rl x docs | xargs -d '\n' wc -l
    allow  grep -rl x odd | xargs -d '\n' wc -l
    allow  grep -rlZ x odd linked | xargs -0 wc -l
    allow  grep -l x README.md notes.txt | sort | xargs cat
    allow  rg -l x src | xargs wc -l
    allow  rg --files -g '*.py' | xargs grep -n x
    allow  ls *.md | xargs wc -l
    allow  find src -type f -exec grep -l x {} +
    allow  find odd -type f -print0 | xargs -0 cat
    allow  find . -name '*.py' | xargs wc -l
    allow  wc -l $(git ls-files src)
    allow  grep -n x $(find src -name '*.py') README.md
    allow  for f in $(git diff --name-only); do echo "== $f"; head -3 "$f"; done
    allow  for f in $(grep -rl x docs); do wc -l $f; done
    ask    git ls-files odd | xargs wc -l
    ask    git ls-files wide | xargs wc -l
    ask    git ls-files linked | xargs cat
    ask    git ls-files -s src | xargs cat
    ask    git ls-files -z src | xargs cat
    ask    git diff | xargs cat
    ask    grep -rl x odd | xargs wc -l
    ask    grep -Rl x linked | xargs cat
    ask    grep -r x docs | xargs cat
    ask    grep -l --label=/etc/passwd x - | xargs cat
    ask    grep -rl x docs | xargs -d / cat
    ask    grep -rl x src | xargs uniq
    ask    cd dashed && grep -rl x | xargs sort
    ask    cd dashed && ls | xargs sort
    ask    ls -l | xargs cat
    ask    ls | xargs cat
    ask    find linked -name '*.txt' -exec cat {} +
    ask    find odd -type f | xargs cat
    ask    cat $(find odd -type f)
    ask    cat $(git ls-files linked)
    ask    uniq $(git ls-files src)
    ask    cat "$(git ls-files src)"
    ask    cat ../$(git ls-files src)
    ask    for f in $(git ls-files linked); do cat $f; done
    ask    for f in $(git ls-files src); do cat ../$f; done
    """)
def test_a_reader_of_listed_names_needs_no_rule(scene, expected, command):
    judge(scene, expected, command)


@table("""
    deny   git ls-files keys | xargs cat
    deny   rg --files keys | xargs cat
    deny   find keys -type f -exec cat {} +
    deny   find . -type f -name 'a.*' -print0 | xargs -0 cat
    deny   cat $(git ls-files keys)
    deny   for f in $(git ls-files keys); do cat $f; done
    deny   find src -name nothing | xargs grep -r x
    deny   find src -name '*.py' | grep nothing | xargs grep -r x
    ask    find src -name '*.py' | grep 'no.*thing' | xargs grep -r x
    allow  find . -type f | grep '\\.py$' | xargs cat
    ask    find src -size +1G | xargs grep -r x
    ask    grep -rl nothing docs | xargs grep -r x
    ask    grep -r x $(grep -rl nothing docs)
    ask    find "ke$X" -type f -exec cat {} +
    ask    find "ke$X" -type f | xargs cat
    ask    find "gua$X" "do$X" -name '*.md' -delete
    ask    find "do$X" -type f -exec rm {} +
    deny   git ls-files keys | sort | xargs cat
    deny   git ls-files keys src | grep -E '\\.(p12|py)$' | xargs cat
    ask    git ls-files keys src | head -1 | xargs cat
    ask    git ls-files keys src | grep 'p[y]' | xargs cat
    allow  git ls-files keys src | grep '\\.py$' | xargs cat
    allow  git ls-files keys src | grep -v ^keys/ | xargs cat
    ask    git ls-files keys | xargs -I{} cp {} /tmp
    ask    git ls-files keys | xargs some-linter
    allow  git ls-files src | xargs some-linter
    allow  git ls-files -m | xargs cat
    allow  find "sr$X" -type f -exec cat {} +
    allow  find src -name '*.py' | xargs grep -r x
    allow  grep -rl nothing docs | xargs -r grep -r x
    allow  find . -type f -name '*.py' -exec cat {} +
    allow  grep -rl x src docs | xargs sed -i s/a/b/
    """)
def test_rules_meet_listed_names(scene, expected, command):
    judge(scene, expected, command, "bypassPermissions", deny=["Read(*.p12)", "Edit(docs/*.md)"])


def test_a_rule_for_a_command_meets_a_long_list_too(scene):
    judge(scene, "stop", "find keys -type f -exec cat {} +", deny=["Bash(cat *.p12)"])


@pytest.mark.parametrize(
    "command",
    """git ls-files|git ls-files -o|git ls-files -m src|git ls-files -- *.py :!util.py|git diff --name-only HEAD
    |git diff --name-only --cached|grep -rl x|grep -rl x . docs/|grep -RL y src linked|grep -l x README.md|rg -l x
    |rg --files . src/|rg --files -uu src|rg -L -l x linked|ls|ls -A src|ls -d src docs|ls -t README.md notes.txt
    """.split("|"),
)
def test_every_printed_name_is_in_the_list(repository, command):
    needs("strace", command.split()[0])
    [trace] = traced(repository, [command.split()])
    printed = {line for line in trace.output.splitlines() if not line.startswith('"')}
    assert printed <= set(parts_of(repository.gate(), trace.argv)[0].found().every())


@pytest.mark.parametrize(
    ("command", "mode", "rules", "expected"),
    [
        ("find . -type f -name '*.py' -exec grep -l x {} +", "default", ["Read(~/.ssh/**)"], "allow"),
        ("grep -rlZ x . | xargs -0 wc -l", "default", ["Read(~/.ssh/**)"], "allow"),
        ("find ../other -name '*.txt' | xargs cat", "default", ["Read(~/.ssh/**)"], "ask"),
        ("find ../other -name x | xargs python3", "default", ["Read(~/.ssh/**)"], "ask"),
        ("cat $(find ../other -name '*.txt' | head -1)", "default", ["Read(~/.ssh/**)"], "ask"),
        ("find ../other -name '*.txt' | xargs cat", "bypassPermissions", [], "allow"),
        ("find . -name '*.txt' | while read f; do cat $f; done", "default", [], "ask"),
    ],
)
def test_no_walk_is_made_that_cannot_matter(repository, monkeypatch, command, mode, rules, expected):
    listed = []
    entries = World.entries
    monkeypatch.setattr("sekisho.effects.names._QUICK_LOOK", -1)
    monkeypatch.setattr(World, "entries", lambda world, folder: listed.append(folder) or entries(world, folder))
    judge(repository, expected, command, mode, deny=rules)
    assert listed == []


@pytest.mark.parametrize(
    "words", ["^s", r"\.py$", "-v .p", "-i README", "-e -o", r"-E \.(py|md)$", "-vE ^docs/|util", "-E a|", "-iv S.C/"]
)
def test_a_plain_filter_passes_the_names_that_grep_does(repository, words):
    names = repository.git("ls-files", "-co").stdout.splitlines()
    text = "".join(name + "\n" for name in names)
    passed = subprocess.run(["grep", *words.split()], input=text, capture_output=True, text=True).stdout.splitlines()
    parts = repository.gate().check("Bash", {"command": f"git ls-files | grep {shlex.join(words.split())}"}).parts
    [passes] = names_printed_by(parts[1]).filters
    assert list(filter(passes, names)) == passed


def test_a_long_list_gets_the_verdict_of_a_short_one(repository, monkeypatch):
    rng = random.Random(1)
    tests = ["-type f", "-type f", "-name '*.p*'", "-iname 'A*'", "-name '*.txt' -o", "! -path './keys/*'", "-type l"]
    tests += ["-name keys -prune -o", "-maxdepth 1", "-mindepth 2", "! -name '*.p12'", "-size +0", "-type d"]
    ends = ["-exec cat {} +", r"-exec grep -r x {} \;", "-print0 | xargs -0 wc", "-print | xargs cat", "-exec rm {} +"]
    ends += ["-print | sort | xargs -I{} head {}", "-exec uniq {} +", "-delete"]
    roots = [".", "src", "keys odd", "linked", "-L linked", "README.md docs", "other-link/"]
    gates = [repository.gate(mode, deny=["Read(*.p12)", "Read(//**/data.txt)"]) for mode in (None, "bypassPermissions")]
    gates.append(repository.gate("acceptEdits"))
    lines = [
        " ".join(["find", rng.choice(roots), *rng.choices(tests, k=rng.randrange(4)), rng.choice(ends)])
        for _ in range(150 * ROUNDS)
    ]

    def allowed():
        calls = [(gate, line) for gate in gates for line in lines]
        return [(gate.mode, line) for gate, line in calls if gate.check("Bash", {"command": line}).verdict == "allow"]

    short = allowed()
    monkeypatch.setattr("sekisho.effects.names._QUICK_LOOK", -1)
    assert allowed() == short
    assert len(short) > 100
