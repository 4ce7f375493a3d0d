"""A deny rule covers every spelling of its command, and no command that does something else."""

import random
import shlex
import shutil
import subprocess

import pytest
from jail import jail


@pytest.mark.parametrize(
    ("rule", "command", "expected"),
    [
        # `--` is a word of the rule.
        ("git checkout -- *", "git checkout main", "allow"),
        ("git checkout -- *", "git checkout -b topic", "allow"),
        ("git checkout -- *", "git -C . checkout -q -- .", "deny"),
        ("git checkout -- *", "git checkout HEAD -- notes.txt", "ask"),
        ("git checkout -- .", "git checkout -- ./", "deny"),
        ("git checkout * -- *", "git checkout main", "allow"),
        ("git checkout * -- *", "git -C . checkout main -- src", "deny"),
        ("npm test -- *", "npm test", "allow"),
        # A colon ends a prefix only straight after a word.
        ("git push * :*", "git push origin topic", "allow"),
        ("git push * :*", "git -C . push -q origin :topic", "deny"),
        ("git push origin :*", "git push origin topic", "allow"),
        ("git push:*", "git push origin topic", "deny"),
        # A letter is another option before the subcommand than after it.
        ("git -c *", "git switch -c topic", "allow"),
        ("git -c *", "git --no-pager -c a.b=c log", "deny"),
        ("git commit -C *", "git -C . commit -m x", "allow"),
        # Repeated options, toolchains and values count.
        ("git clean -ff *", "git clean -f", "allow"),
        ("git clean -ff *", "git clean -d --force -f", "deny"),
        ("cargo +nightly *", "cargo build", "allow"),
        ("jq --arg token *", "jq --arg name x . package.json", "allow"),
        ("inhouse --env prod *", "inhouse prod --env dev", "ask"),
        ("inhouse -f *", "inhouse -config x", "ask"),
        ("inhouse -f *", "inhouse x -qf", "deny"),
        # A source is not a destination.
        ("cp notes.txt *", "cp README.md notes.txt", "allow"),
        ("cp notes.txt *", "cp README.md notes.txt docs", "deny"),
        ("mv src *", "mv docs src", "allow"),
        ("rm -rf build", "rm -fr docs ./build/", "deny"),
        # A dry run is not the real one.
        ("git push origin main", "git push --dry-run origin main", "allow"),
        # A script is the same under any interpreter.
        ("./deploy.sh *", "ash deploy.sh", "deny"),
        ("./deploy.sh *", "fish deploy.sh", "deny"),
        ("./deploy.sh *", "bash +e deploy.sh", "deny"),
        ("./deploy.sh *", "sh -s prod < deploy.sh", "deny"),
        ("./deploy.sh *", "bash -n deploy.sh", "allow"),
        ("./wipe.py *", "pypy3 - < wipe.py", "deny"),
        ("./wipe.ts *", "deno run -A wipe.ts", "deny"),
        ("./wipe.pl *", "perl -mstrict wipe.pl", "deny"),
        ("pypy wipe.py *", "./wipe.py", "deny"),
        ("node test *", "test -f x", "allow"),
    ],
)
def test_every_word_of_a_rule_counts(shared_project, rule, command, expected):
    assert shared_project.verdict(command, allow=["Bash"], deny=[f"Bash({rule})"]) == expected


# Each command is a list of pieces, and each piece a list of spellings. Some of those mean something else.
COMMANDS = [
    [["git"], ["checkout"], ["--"], ["topic", "./topic"]],
    [["git"], ["checkout"], ["-q", "--quiet"], ["--"], ["a", "./a", "b"]],
    [["git"], ["clean"], ["-f", "--force"], ["-f", "--force", "-n"], ["-d"]],
    [["git"], ["reset"], ["--hard", "--har", "--soft"], ["HEAD~1", "HEAD"]],
    [["git"], ["branch"], ["-D", "-d", "--delete --force"], ["topic"]],
    [["git"], ["switch"], ["-c new", "--create=new", "-cnew", "-c old"]],
    [["git"], ["commit"], ["-a", "--all"], ["-m x", "-mx", "--message x", "-m y"]],
    [["git"], ["rm"], ["-f", "--force"], ["--cached"], ["a", "./a"]],
    [["git"], ["push"], ["origin"], [":topic", "topic"]],
    [["rm", "/bin/rm"], ["-r", "-R", "--recursive"], ["-f", "--force"], ["d", "./d", "d/"]],
    [["cp"], ["-r", "-R"], ["a", "./a"], ["b", "d"]],
    [["mv"], ["-f", "--force", "-n"], ["a"], ["b", "./b"]],
    [["ln"], ["-s", "--symbolic"], ["-f"], ["a"], ["b"]],
    [["chmod"], ["-R", "--recursive"], ["700", "755"], ["d", "./d"]],
    [["head"], ["-n 1", "-n1", "--lines=1", "-c 1", "-n 2"], ["a", "./a"]],
    [["truncate"], ["-s 0", "--size=0", "-s 1"], ["a"]],
]
SETUP = """
git init -q -b main . && git init -q --bare ../remote && git remote add origin ../remote
mkdir d; for name in a b topic d/c; do printf '%s\\n2\\n' $name > $name; done
git add -A; git commit -qm one; echo 3 >> b; git commit -qam two
git branch topic $(git commit-tree -p HEAD -m three HEAD^{tree}); git push -q origin main topic
echo 4 >> a; echo 4 >> topic; echo x > loose; git init -q nested
"""
RESULT = """
git status --porcelain --branch; git for-each-ref; git -C ../remote for-each-ref
find . -name .git -prune -o -printf '%p %y %m %l\\n' -type f -exec cat {} \\; | sort
"""
IDENTITY = {"NAME": "test", "EMAIL": "test@example.com", "DATE": "2020-01-01T00:00:00Z"}


def respelt(pieces, chance):
    """The command with other spellings, and perhaps with a piece dropped or moved. Nothing is added."""
    words = [chance.choice(spellings) for spellings in pieces]
    if chance.random() < 0.6:
        piece = words.pop(chance.randrange(1, len(words)))
        if chance.random() < 0.6:
            words.insert(chance.randint(1, len(words)), piece)
    return " ".join(words)


@pytest.mark.parametrize("pieces", COMMANDS, ids=lambda pieces: " ".join(piece[0] for piece in pieces))
def test_what_we_take_for_the_same_command_does_the_same(project, pieces):
    original = " ".join(spellings[0] for spellings in pieces)
    gate = project.gate(allow=["Bash"], deny=[f"Bash({original})"])
    chance = random.Random(original)
    commands = sorted({respelt(pieces, chance) for _ in range(150)} - {original})
    denied = [command for command in commands if gate.check("Bash", {"command": command}).verdict == "deny"]
    assert len(denied) < len(commands)

    scratch = project.root / "scratch"
    (scratch / "start" / "app").mkdir(parents=True)
    env = project.env | {f"GIT_{who}_{key}": text for who in ("AUTHOR", "COMMITTER") for key, text in IDENTITY.items()}

    def run(script, folder):
        words = [*jail("--chdir", scratch / folder / "app", writable=[scratch]), "bash", "-c", script]
        return subprocess.run(words, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)

    def outcome(command):
        shutil.rmtree(scratch / "copy", ignore_errors=True)
        shutil.copytree(scratch / "start", scratch / "copy")
        return run(f"{shlex.join(command.split())} || echo refused\n{RESULT}", "copy").stdout

    assert run("set -e" + SETUP, "start").returncode == 0
    expected, untouched = outcome(original), outcome("false")
    assert expected != untouched
    for command in chance.sample(denied, min(len(denied), 12)):
        # A command that its program refuses does nothing, so nobody loses by its being denied.
        assert outcome(command) in (expected, untouched), command
