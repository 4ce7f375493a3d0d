"""Seeded programs, built to confuse a tokenizer, run by the real tools: what they do must be listed or doubted.

Set SEKISHO_FUZZ to a number to multiply the count.
"""

import os
import random
import re
import shlex
import shutil
import subprocess

import pytest

from sekisho.syntax import awk, jq, sed

SCALE = int(os.environ.get("SEKISHO_FUZZ", "1"))
SECRET = "only-in-the-environment"

SED_COMMANDS = [
    *["p", "1d", "$!N", "/a/,+1p", r"\,a,p", "{p}", "1{", "}", ":a", ":b", "1!b", "y/a/b/", "y/[/b/", "l 3", "#"],
    *["s/a/b/", "s,a,b,g", "s/[/]/b/", r"s/[\]/b/", "s/[]/]/b/", "s/[[:alpha:]/]/b/", "s/a/\\\n/", "s/a/b/w f1"],
    *["a", "a x", "a\\", "i\\\nx", "c\\x", "a\\\nx\\", "w f2", "W f3", "r f4", "R f5", "e stub", "s/a/stub/e"],
]
SED_NOISE = [*"\\\\//[]^;#{}! \n\nwre", "[:", ":]", "w f6", "\r"]
AWK_VALUES = [
    *["1", "x", "$1", "a[1]", "(x)", "x++", "++x", "length", "1.", "0x1", "NF", '"s"', '"/"', '"\\""', '"#"', "/a/"],
    *['/"/', "/#/", "/[/]/", '/[/"]/', "/[]/]/", "/[\\]/", "/\\//", "/=/", '/="/', "/[[:alpha:]/]/", "getline"],
    *['system("stub")', 'ENVIRON["KEY"]', '(getline x < "f1")', 'getline < "f2"', '("stub" | getline)'],
]
AWK_OPERATORS = [" ", " ", " / ", "/", " /= ", " > ", " < ", " && ", " &&\n", " + ", ", ", ",\n", " ~ ", " in "]
AWK_STATEMENTS = ["E", "y = E", "print E", "print(E)", 'print E > "f3"', 'printf(E) >> "f4"', "if (E) E", "x /= E"]
AWK_NOISE = [*'//""\\#()[]>;\n\n', "\\\n", ' #"', " #/", '> "f5"', '< "f6"']
JQ_VALUES = [
    *[".", ".env", "env", "$ENV", "$ ENV", "1", '"env"', '"\\(E)"', '"\\\\(E)"', '"\\"E"', "[E]", "(E)", "E, E"],
    *["{env}", "{a, env}", "{env: E}", "{a: E}", "{a: E, env}", "{(E | tojson): 1}", "E | E", "E # E\n", '@text "E"'],
]
JQ_NOISE = [*'"\\#(){}.,:$\n\r ', "\\(", "env"]


def disturb(rng, text, noise):
    for _ in range(rng.choice([0, 1, 1, 2])):
        at = rng.randint(0, len(text))
        text = text[:at] + rng.choice(noise) + text[at + (rng.random() < 0.3) :]
    return text


def sed_program(rng):
    text = "".join(rng.choice(SED_COMMANDS) + rng.choice(";\n\n ") for _ in range(rng.randint(1, 4)))
    return disturb(rng, text, SED_NOISE)


def awk_program(rng):
    def expression(_):
        rest = "".join(rng.choice(AWK_OPERATORS) + rng.choice(AWK_VALUES) for _ in range(rng.choice([0, 1, 1, 2])))
        return rng.choice(AWK_VALUES) + rest

    body = "".join(rng.choice(AWK_STATEMENTS) + rng.choice(";\n") for _ in range(rng.randint(1, 2)))
    return "{" + disturb(rng, re.sub("E", expression, body), AWK_NOISE) + "\n}"


def jq_program(rng):
    text = "E"
    for _ in range(3):
        text = re.sub(r"\bE\b", lambda _: rng.choice(JQ_VALUES), text)
    return disturb(rng, re.sub(r"\bE\b", ".", text), JQ_NOISE)


def trusted(language, generate, count):
    """Programs that the reader claims to understand in full, with its readings."""
    rng, programs = random.Random(SCALE), {}
    while len(programs) < count * SCALE:
        program = generate(rng)
        found = language.read(program)
        # No generated name may lead out of the scratch folder, whoever turns out to be right about it.
        if found.doubt is None and not re.search(r'[wWrR]\s*/|[<>]\s*"/', program):
            programs[program] = found
    return programs


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    return shutil.which(programs[0])


def traced(folder, command, programs):
    """Run each program under one strace. For each: relative names read, names written, and whether it ran a shell."""
    (folder / "work").mkdir()
    (folder / "input").write_text("a\nb\n")
    lines = [f"{shlex.join([*command, program, str(folder / 'input')])}\n" for program in programs]
    (folder / "script").write_text("ulimit -t 1\n" + "".join(lines))  # a program may loop
    strace = [need("strace"), "-f", "--seccomp-bpf", "-xx", "-s", "999", "-e", "trace=open,openat,execve"]
    result = subprocess.run(
        [*strace, "-o", folder / "trace", "/bin/sh", folder / "script"],
        cwd=folder / "work",
        env={"PATH": str(folder / "nothing"), "KEY": SECRET},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=60 * SCALE,
    )
    assert SECRET.encode() not in result.stdout
    runs = []
    for call, name, rest in re.findall(r'(\w+)\((?:AT_FDCWD, )?"(.*?)"(.*)', (folder / "trace").read_text())[1:]:
        name = bytes.fromhex(name.replace("\\x", "")).decode()
        if call == "execve" and name == command[0]:
            runs.append({"reads": set(), "writes": set(), "commands": set()})
        elif call == "execve":
            runs[-1]["commands"].add(name)
        elif "O_CREAT" in rest:
            runs[-1]["writes"].add(name)
        elif not name.startswith("/"):
            runs[-1]["reads"].add(name)
    return runs


def assert_all_listed(programs, runs):
    missed = [
        (program, run)
        for (program, found), run in zip(programs.items(), runs, strict=True)
        if run["commands"] or run["reads"] - set(found.reads) or run["writes"] - set(found.writes)
    ]
    assert missed == []
    assert any(run["reads"] for run in runs)
    assert any(run["writes"] for run in runs)


def gnu_sed():
    path = need("sed")
    if subprocess.run([path, "--sandbox", ""], input=b"", capture_output=True, env={}).returncode:
        pytest.skip("sed is not GNU sed")
    return path


def test_sed_opens_only_what_is_listed(tmp_path):
    programs = trusted(sed, sed_program, 400)
    assert_all_listed(programs, traced(tmp_path, [gnu_sed(), "-n", "-e"], programs))


def test_sed_sandbox_accepts_what_only_prints_however_it_is_cut_into_pieces(tmp_path):
    path = gnu_sed()
    for program, found in trusted(sed, sed_program, 300).items():
        if not found.reads and not found.writes:
            pieces = [word for line in program.split("\n") for word in ("-e", line)]
            result = subprocess.run([path, "--sandbox", *pieces], input=b"", capture_output=True, cwd=tmp_path, env={})
            assert b"sandbox" not in result.stderr, program


@pytest.mark.parametrize("command", ["gawk", "gawk --posix", "mawk", "original-awk", "busybox awk"])
def test_awk_opens_only_what_is_listed(tmp_path, command):
    name, *options = command.split()
    programs = trusted(awk, awk_program, 300)
    assert_all_listed(programs, traced(tmp_path, [need(name), *options], programs))


def test_jq_shows_no_environment_unless_doubted(tmp_path):
    path = need("jq")

    def shows_the_secret(program):
        result = subprocess.run([path, "-n", " " + program], capture_output=True, cwd=tmp_path, env={"KEY": SECRET})
        return SECRET.encode() in result.stdout

    assert shows_the_secret("env")
    programs = [program for program in trusted(jq, jq_program, 100) if "env" in program.lower()]
    assert [program for program in programs if shows_the_secret(program)] == []
