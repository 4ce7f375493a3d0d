"""Ignore files, against the real ripgrep and git, which read the same bytes differently."""

import os
import random
import subprocess

import pytest
from disk.gitignore import ignore_file
from jail import jail
from programs.harness import ROUNDS, needs

from sekisho.disk.pathset import PathSet
from sekisho.disk.walk import Ignoring

NAMES = [
    "a.pem",
    "b.key",
    "é.pem",
    "x/a.pem",
    "x/y/c.txt",
    "x/.hid",
    "#h",
    "!n",
    "sp ",
    "{a,b}.pem",
    "ab",
    "[",
    "b.pem",
]
ODD_FILES = {
    "a byte-order mark": b"\xef\xbb\xbf*.pem\n",
    "a line that is not UTF-8": b"# caf\xe9\n*.pem\n",
    "CR line ends": b"*.log\r*.pem\r",
    "a form feed": b"*.log\x0c*.pem\n",
    "a Unicode line separator": "*.log\u2028*.pem\n".encode(),
    "UTF-16": "*.pem\n".encode("utf-16"),
    "a dot and a slash": b"./secrets/key.pem\n",
    "a doubled slash": b"secrets//key.pem\n",
    "a way back up": b"src/../secrets\n",
    "a named class": b"[[:alpha:]]ey.pem\n",
    "braces that bring it back": b"*.pem\n!{key,other}.pem\n",
    "a tab after the line that brings it back": b"*.pem\n!key.pem\t\n",
}
LINES = r"""*.pem ?.pem ??.pem a.pem /a.pem x x/ x/* x/** **/y y/ x/y/ *.{pem,key} {a,b}.pem {a,}b {x/a,b}.pem [a-b].pem
    [!a].pem [b-a].pem [[:alpha:]].pem [ \[ \#h #h \!n ./a.pem x//a.pem x/../a.pem a**m *** ** * **/ / .hid a\ \a.pem
    x[!a]a.pem é.pem [é].pem *{*b,c} {a,{b,c}}.pem }""".split()
LINES += ["sp ", "sp\\ ", "sp\\  ", "a.pem ", "a.pem\t", "a.pem\xa0", " a.pem"]


def run(project, *command):
    words = jail("--chdir", project.app, visible=("/", project.root))
    done = subprocess.run([*words, *command], env=project.env, capture_output=True, stdin=subprocess.DEVNULL)
    return set(os.fsdecode(done.stdout).split("\0")[:-1])


def searched(project):
    app = str(project.app)
    return {name for name, kind in Ignoring(False, app, [], ".").members(project.world(), app) if kind == "file"}


@pytest.mark.parametrize("oddity", ODD_FILES)
def test_a_file_that_ripgrep_does_not_ignore_is_denied(project, oddity):
    needs("rg")
    (project.app / ".gitignore").write_bytes(ODD_FILES[oddity])
    # Version 15 has learnt to read the mark.
    assert "secrets/key.pem" in run(project, "rg", "-0", "--files") or oddity == "a byte-order mark"
    assert project.verdict("rg KEY .", deny=["Read(*.pem)"]) == "deny"


@pytest.mark.parametrize(
    "content", [b"*.pem\r\n", b"\xef\xbb\xbf# keys\r\n*.pem", b"*.pem\n\xff\n", b"*.{pem,key}\n", b"*.pe[lm]  \n"]
)
def test_a_file_that_ripgrep_ignores_stops_nothing(project, content):
    needs("rg")
    (project.app / ".gitignore").write_bytes(content)
    assert "secrets/key.pem" not in run(project, "rg", "-0", "--files")
    assert project.verdict("rg KEY .", deny=["Read(*.pem)"]) == "allow"


def generated(rng, lines):
    chosen = [rng.choice(["", "", "!"]).encode() + rng.choice(lines).encode() for _ in range(rng.randint(1, 4))]
    if rng.random() < 0.2:
        chosen.insert(rng.randrange(len(chosen)), b"#\xe9")
    return rng.choice([b"", b"", b"\xef\xbb\xbf"]) + rng.choice([b"\n", b"\n", b"\r\n", b"\r"]).join([*chosen, b""])


def test_we_miss_no_file_that_ripgrep_searches(project):
    needs("rg")
    rng = random.Random(1)
    for name in NAMES:
        project.write(name, "x")
    for _ in range(100 * ROUNDS):
        contents = {name: generated(rng, LINES) for name in (".gitignore", "x/.ignore")}
        for name, content in contents.items():
            (project.app / name).write_bytes(content)
        assert run(project, "rg", "-0", "--files") <= searched(project), contents


def test_we_ignore_what_git_does(project):
    rng = random.Random(2)
    names = [name for name in NAMES if name.isascii()]  # Git's `?` stands for a byte, and ours for a character.
    lines = [line for line in LINES if line not in ("[", "***")]
    for name in names:
        project.write(name, "x")
    for _ in range(100 * ROUNDS):
        (project.app / ".gitignore").write_bytes(content := generated(rng, lines))
        patterns = PathSet(ignore_file(project.world().text(f"{project.app}/.gitignore"), str(project.app)))
        ours = {name for name in names if not patterns.match(f"{project.app}/{name}", is_folder=False)}
        assert ours == run(project, "git", "ls-files", "-zo", "--exclude-standard") & set(names), content
