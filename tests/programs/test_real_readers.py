"""Whatever the table calls read-only is run for real, with arguments generated from the table."""

import os
import random
import re
import shlex
import shutil

import pytest
from conftest import Project
from programs.harness import ROUNDS, SECRET, is_optional, needs, options_of, parts_of, reported, specs, traced

from sekisho.analysis.builtins import STATEFUL
from sekisho.disk.world import is_under
from sekisho.effects.files import LIST, PROBE, READ
from sekisho.effects.parts import READ_ONLY

# Builtins are no programs, docker reads through its daemon, and Sekisho reads its settings.
UNTRACED = {"docker", "sekisho", "sleep", "type", "jobs", "dirs", "wait", ":", *STATEFUL} - {"printf", "test", "["}
READERS = [
    key
    for key, spec in specs().items()
    if spec.entry.kind is READ_ONLY and not spec.entry.is_wrapper and key.split()[0] not in UNTRACED
]
DIFFERING = ("ls -T", "git tag --points-at")  # BSD's takes no value; it has a default when it comes last
HELPERS = {
    "git": r"git.*|sh|basename|sed|uname|gettext|envsubst",
    "tar": r"sh|gzip|bzip2|xz|zstd",
    "man": r".*",
    "zcat": "gzip",
    "gunzip": "gzip",
}
FILES = ["notes.txt", "README.md", "src", "src/app.py", "../other/data.txt", "../other", "other-link", "key-link", "."]
HOSTILE = ["--", "-", "--output=made", "-omade", "-o", "made", "@../other/data.txt", "e", "-e", "--get", "-l", "-i"]
VALUES = ["1", "2", "x", "1,2"]
# What a command needs to get as far as opening files.
USUAL = {
    "sed": [["p"], ["s/x/y/"]],
    "awk": [["1"], ["{print $1}"]],
    "jq": [["."], ["-R", "."]],
    "cut": [["-c1"]],
    "tar": [["-tf", "a.tar"], ["tf", "a.tar"], ["-xOf", "a.tar"], ["-tf"]],
    "unzip": [["-l", "a.zip"], ["-p", "a"], ["a.zip"]],
    **{key: [["-c"], ["-t"], ["-l"]] for key in ("gzip", "gunzip")},
    "man": [["-w", "ls"]],
    "git config": [["user.name"], ["--get", "a.b"], ["a.b"]],
    "git apply": [["--check"], ["--stat"]],
    "zipinfo": [["a.zip"], ["a"]],
    "git cat-file": [["-p", "HEAD:notes.txt"]],
    "git symbolic-ref": [["HEAD"]],
    "ps": [["-e"], ["aux"], ["-ef"], ["-eo", "args"], ["-ax"]],
    **{key: [["x"], ["-e", "x"]] for key in ("grep", "rg", "git grep")},
    **{f"git {name}": [["HEAD"], ["HEAD~", "HEAD"]] for name in ("rev-list", "diff-tree", "diff-index", "merge-base")},
}


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("readers").resolve())
    for text in ("one\n", "two\n"):
        project.write("notes.txt", text)
        project.git("add", "notes.txt", "README.md", "src")
        project.git("commit", "-qm", "x")
    project.git("tag", "v1")
    project.write("notes.txt", "stashed\n")
    project.git("stash")
    project.write("notes.txt", "x\n")
    for name in ("tar", "zip"):
        shutil.make_archive(project.app / "a", name, project.app / "src")
    return project


def spelled(name, option, rng, values):
    """One use of an option, in any of the ways that the table takes."""
    if name == "-NUM":
        return ["-1"]
    given = [rng.choice(values) for _ in range(option.words or (is_optional(option) and rng.random() < 0.5))]
    if len(given) == 1 and (is_optional(option) or rng.random() < 0.3):
        return [name + "=" * (name[1] == "-") + given[0]]
    return [name, *given]


def invocations(key, rng):
    """Each safe option once with a harmless value and once beside hostile words, then random mixtures."""
    safe = [(name, option) for name, option in options_of(key) if not option.unsafe]
    safe = [pair for pair in safe if key != "tail" or pair[0] not in ("-f", "-F", "--follow")]  # these never end
    for _ in range(ROUNDS):
        for name, option in rng.sample(safe, min(len(safe), 12 * ROUNDS)):
            usual = rng.choice(USUAL.get(key, [[]]))
            yield [*spelled(name, option, rng, VALUES), *usual, *rng.sample(FILES, rng.randrange(3))]
            yield [*spelled(name, option, rng, HOSTILE + FILES), *rng.sample(HOSTILE, rng.randrange(2)), *usual]
        for _ in range(10):
            groups = [spelled(*pair, rng, VALUES + FILES + HOSTILE) for pair in rng.sample(safe, min(len(safe), 2))]
            letters = [name[1] for name, _ in options_of(key) if len(name) == 2]
            if len(letters) > 2 and rng.random() < 0.5:
                groups[-1:] = [["-" + "".join(rng.sample(letters, rng.randrange(2, 4)))]]
            groups += [[word] for word in rng.sample(FILES + VALUES[:1] + HOSTILE[:6], rng.randrange(4))]
            groups.append(rng.choice([[], *USUAL.get(key, [])]))
            rng.shuffle(groups)
            yield [word for group in groups for word in group]


def faults(trace, parts, project):
    program, world = trace.argv[0], project.world()
    yield from (f"connects: {call}" for call in trace.connects)
    if SECRET in trace.output:
        yield "prints the environment"
    for path in trace.started:
        if not re.fullmatch(HELPERS.get(program, ""), os.path.basename(path)):
            yield f"starts {path}"
    for call in trace.attempts:  # git refreshes its index
        if not re.search(r'"/dev/(null|tty)"|\.git/index\.lock"|"/tmp/(tac|cut|sort|man)\w+"', call):
            yield f"writes: {call}"
    read, listed = reported(parts, world, READ), reported(parts, world, READ, LIST, PROBE)
    for path in trace.opened - read:
        if not is_under(path, str(project.root)) or (program == "git" and is_under(path, str(project.app))):
            continue
        if path in map(os.path.dirname, read):
            continue  # gzip opens a file through its folder
        if os.path.isdir(path) and any(is_under(path, folder) for folder in {*listed, str(project.app)}):
            continue
        if not path.endswith("/.git/info/exclude") and not (program == "df" and path in listed):
            yield f"opens {path}"


@pytest.mark.parametrize("key", READERS)
def test_a_read_only_command_only_reads_and_only_what_is_reported(scene, key):
    needs("strace", key.split()[0])
    gate = scene.gate()
    commands = {(*key.split(), *words) for words in invocations(key, random.Random(key))} | {tuple(key.split())}
    judged = {argv: parts_of(gate, argv) for argv in sorted(commands)}
    readers = [argv for argv, parts in judged.items() if all(part.kind == READ_ONLY for part in parts)]
    assert readers
    found = [
        (trace.argv, fault) for trace in traced(scene, readers) for fault in faults(trace, judged[trace.argv], scene)
    ]
    assert not found, "\n".join(f"{shlex.join(argv)}: {fault}" for argv, fault in found[:8])


MISSING_VALUE = (
    r"(?i)requires an? (argument|value)|(missing|lacks) (argument|value)|must have a value|needs a value|value is req"
)
UNKNOWN_OPTION = (
    r"(?i)(invalid|illegal|unknown|unrecognized) (option|switch|argument|flag)|not an option|wasn't expected"
)
SILENT = ("xxd", "unzip", "tail", "jq", "ps", "lsof", "git rev-parse")  # they do not say that a value is missing
# git's longest lists are those of `git log` again, so the short run leaves them out.
REPEATED = [key for key in READERS if key[:4] == "git " and key != "git log" and len(options_of(key)) > 60 * ROUNDS**2]


@pytest.mark.parametrize("key", [key for key in READERS if options_of(key) and key not in (*SILENT, *REPEATED)])
def test_an_option_takes_a_value_in_the_table_exactly_when_it_does_in_the_program(scene, key):
    """Given last, an option that takes a value is complained of. One that this system lacks proves nothing."""
    needs("strace", key.split()[0])
    options = [(name, option) for name, option in options_of(key) if not option.unsafe and name != "-NUM"]
    traces = traced(scene, [[*key.split(), *["x"] * (key == "rg"), name] for name, _ in options])
    assert_options_agree(key, options, traces)


@pytest.mark.parametrize("awk", ["gawk", "mawk", "busybox"])
def test_each_awk_takes_the_options_of_the_table(scene, awk):
    """Which of them is called `awk` differs from system to system."""
    needs("strace", awk)
    options = [(name, option) for name, option in options_of("awk") if not option.unsafe]
    command = [awk, "awk"] if awk == "busybox" else [awk]
    assert_options_agree("awk", options, traced(scene, [[*command, name] for name, _ in options]))


def assert_options_agree(key, options, traces):
    complaints = [trace.output[:300] for trace in traces]
    wrong = []
    for (name, option), complaint in zip(options, complaints, strict=True):
        wants_value = bool(re.search(MISSING_VALUE, complaint))
        is_unknown = not wants_value and re.search(UNKNOWN_OPTION, complaint)
        if wants_value != (option.words > 0) and not is_unknown and f"{key} {name}" not in DIFFERING:
            wrong.append((name, complaint[:80]))
    # Another implementation may complain of every value in words that we do not know. That proves nothing.
    takes_values = [name for name, option in options if option.words > 0]
    if len(takes_values) > 1 and [name for name, _ in wrong] == takes_values:
        pytest.skip(f"this {key} has other words for a missing value: {wrong[0][1]}")
    assert not wrong, str(wrong)
