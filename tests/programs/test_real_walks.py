"""The walks, against the real recursive readers: we miss no file that they open, and add none in ordinary use."""

import random
import re
import shlex

import pytest
from conftest import Project
from programs.harness import ROUNDS, needs, parts_of, reported, traced

from sekisho.effects.files import READ

NAMES = """src/deep/key.pem src/deep/note.md src/.cache/a.py src/gen/b.py src/gen/keep.log src/Upper.PY docs/a.log
    docs/.env docs/private/plan.md .hidden/c.py inner/d.py inner/e.log inner/skip.txt copy/app.py copy/.env
    copy/deep/key.pem""".split()
IGNORES = {
    ".gitignore": "build/\n*.log\n!keep.log\n/src/gen/b.py\n.env\n",
    "docs/.ignore": "private\n!.env\n",
    "inner/.gitignore": "skip.txt\n",
    ".git/info/exclude": "notes.txt\n",
}
ROOTS = [[], ["."], ["src"], ["src/"], ["./docs", "secrets"], ["inner"], ["../other"], ["other-link"], ["src/../docs"]]
PATTERNS = "*.py *.pem .env .env* src deep *.{py,md} src/* src/** **/deep/* ./src /src gen/ [a-k]* *.PY #x *".split()
CHOICES = {
    "grep -r x": ["-R", "--include={}", "--exclude={}", "--exclude-dir={}"],
    "rg x": """--hidden -u -uu -L --no-ignore --no-ignore-vcs --no-ignore-dot --no-ignore-parent -tpy -tmd -Tpy
        -g{} -g!{} -g{} -g!{} --iglob={} --iglob=!{} --glob-case-insensitive --max-depth=2""".split(),
    "diff -q copy": ["-r", "-rN", "--exclude={}", "-r"],
}
TESTS = """-name {}|-iname {}|-path ./{}|-path {}|-type f|-type d|-type l|-empty|! -name {}|-name {} -prune -o
    |-name . -prune -o|-type d -o|( -name {} -o -type l )|-not ( -path */{} -prune )|-false ,|-size +0""".split("|")


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("walks").resolve())
    for name in NAMES:
        project.write(name, "x\n")
    project.git("add", "src", "docs", "secrets", "README.md", ".env")
    project.git("commit", "-qm", "x")
    project.git("init", "-q", "inner")
    for name, text in IGNORES.items():
        project.write(name, text)
    for name in ("src/again", "src/twice"):
        (project.app / name).symlink_to("../docs")
    return project


def filled(rng, words):
    return [word.replace("{}", rng.choice(PATTERNS)) for word in words]


def opened(trace, project):
    """The project's files, but for those that tell a program what to skip."""
    paths = (path for path in trace.opened if path.startswith(str(project.root)))
    return {path for path in paths if project.world().kind(path) == "file" and not re.search(r"ignore$|/\.git/", path)}


def ours(project, argv):
    world = project.world()
    return {path for path in reported(parts_of(project.gate(), argv), world, READ) if world.kind(path) == "file"}


def missed(project, commands):
    found = ((trace.argv, opened(trace, project) - ours(project, trace.argv)) for trace in traced(project, commands))
    return [f"{shlex.join(argv)}: {paths}" for argv, paths in found if paths]


@pytest.mark.parametrize("start", CHOICES)
def test_every_file_that_a_search_opens_is_among_ours(scene, start):
    needs("strace", start.split()[0])
    rng = random.Random(start)
    commands = [
        [*start.split(), *filled(rng, rng.choices(CHOICES[start], k=rng.randrange(4))), *rng.choice(ROOTS)]
        for _ in range(100 * ROUNDS)
    ]
    assert not (found := missed(scene, commands)), "\n".join(found[:8])


def test_every_file_that_git_grep_opens_is_among_ours(scene):
    needs("strace", "git")
    rng = random.Random(1)
    commands = [
        [
            *("git", *rng.choice([[], [], [], ["--literal-pathspecs"]]), "grep"),
            *rng.choice([[], [], ["--untracked"], ["--no-index"]]),
            *("x", *rng.choice([[], ["--"]]), *rng.choice(ROOTS[:6])),
            *filled(rng, rng.choices(["{}", ":!{}", ":(exclude){}", ":^{}", "src/{}"], k=rng.randrange(3))),
        ]
        for _ in range(100 * ROUNDS)
    ]
    assert not (found := missed(scene, commands)), "\n".join(found[:8])


def test_every_name_that_find_prints_is_among_ours(scene):
    needs("strace", "find")
    rng = random.Random(2)
    commands = [
        [
            *("find", *rng.choice([[], [], ["-L"]]), *rng.choice(ROOTS)),
            *rng.choice([[], [], ["-mindepth", "1"], ["-mindepth", "2"], ["-maxdepth", "2"], ["-depth"]]),
            *filled(rng, " ".join(rng.choices(TESTS, k=rng.randrange(4))).split()),
            "-print",
        ]
        for _ in range(150 * ROUNDS)
    ]
    for trace in traced(scene, commands):
        printed = {line for line in trace.output.splitlines() if not line.startswith("find: ")}
        assert printed <= set(parts_of(scene.gate(), trace.argv)[0].found().every()), shlex.join(trace.argv)


ORDINARY = """grep -r x|grep -r x src docs|grep -r --include=*.py x|grep -R x src|grep -r --exclude-dir=deep x src|rg x
    |rg x docs|rg x inner|rg --hidden x|rg -uu x src|rg -tmd x|rg -g *.{py,pem} x|rg -g !deep x|rg --max-depth 1 x
    |rg --iglob *.py x|rg --no-ignore-vcs x|git grep x|git grep x src|git grep x -- *.py|git grep x -- . :!secrets
    |diff -r src copy|diff src copy|diff -r -x deep src copy|diff src/app.py copy"""


@pytest.mark.parametrize("command", [text.strip() for text in ORDINARY.split("|")])
def test_an_ordinary_search_reaches_only_the_files_that_it_opens(scene, command):
    needs("strace", command.split()[0])
    [trace] = traced(scene, [command.split()])
    assert {path for path in ours(scene, trace.argv) if not re.search(r"ignore$|/\.git/", path)} == opened(trace, scene)


@pytest.mark.parametrize(
    "command",
    [
        *("grep -r x . ADVICE", "grep -r --include='*.pem' x src ADVICE", "rg x ADVICE", "rg --iglob '*.PEM' x ADVICE"),
        *("git grep x ADVICE", "git grep x -- src ADVICE", "diff -r src copy ADVICE", "tar cf - ADVICE src"),
        *("zip -qr - src ADVICE", "rsync -a src /tmp/x ADVICE"),
    ],
)
def test_the_advised_option_keeps_the_denied_file_closed(scene, command):
    needs("strace", command.split()[0])
    gate = scene.gate("bypassPermissions", deny=["Read(key.pem)"])
    denied = gate.check("Bash", {"command": command.replace("ADVICE", "")})
    assert denied.verdict == "deny"
    advised = command.replace("ADVICE", re.match(r"Add (.*')", denied.deciding.hint)[1])
    assert gate.check("Bash", {"command": advised}).verdict == "allow"
    before, after = traced(scene, [shlex.split(command.replace("ADVICE", "")), shlex.split(advised)])
    assert any(path.endswith("key.pem") for path in before.opened)
    assert not any(path.endswith("key.pem") for path in after.opened)
