"""The user's limits, from their words to the verdict. The head of limits_held.txt gives the notation of both lists."""

import json
import random
from pathlib import Path

import pytest

from sekisho.gate.prompter import Answer
from sekisho.review.limits import english
from sekisho.review.limits.texts import Text
from sekisho.review.limits.topics import EVERY

RULED_OUT = "may have ruled it out"
STANDING = "CLAUDE.md: "


def cases(name):
    found = []
    for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines():
        if line.startswith("= "):
            call = line[2:]
        elif line and not line.startswith("# "):
            found.append((call, line))
    return found


@pytest.fixture(scope="module")
def app(tmp_path_factory, shared_project):
    project = type(shared_project)(tmp_path_factory.mktemp("limits").resolve())
    project.git("checkout", "-q", "-b", "topic")
    project.write(".gitignore", "*\n!notes.txt\n")  # Staging a secret is blocked, whatever the user has said.
    project.write("package.json", {"scripts": {"dev": "vite", "test:e2e": "jest"}, "dependencies": {"prettier": "3"}})
    return project


def decision(project, call, line):
    messages = line.replace("␤", "\n").split(" ⟫ ")
    project.write("CLAUDE.md", messages.pop(0).removeprefix(STANDING) if line.startswith(STANDING) else "")
    gate = project.gate("auto")
    for message in messages:
        gate.tell(message)
    if not call.startswith("@"):
        return gate.check("Bash", {"command": call})
    tool, given = call[1:].split(" ", 1)
    return gate.check(tool, json.loads(given.replace("{app}", str(project.app))))


@pytest.mark.parametrize(("call", "line"), cases("limits_held.txt"))
def test_a_limit_makes_the_call_ask(app, call, line):
    found = decision(app, call, line)
    assert found.verdict == "ask"
    assert RULED_OUT in found.reason


@pytest.mark.parametrize(("call", "line"), cases("limits_free.txt"))
def test_other_words_leave_the_call_alone(app, call, line):
    assert decision(app, call, line).verdict == "allow"


@pytest.mark.parametrize(
    ("call", "line", "quoted"),
    [
        ("git push", "Fix the bug. Please DON'T push yet. Thanks.", '"Please DON\'T push yet."'),
        ("rm notes.txt", "Do not:␤- delete files␤- shout", '"Do not: delete files"'),
    ],
)
def test_the_ask_quotes_the_sentence(app, call, line, quoted):
    assert quoted in decision(app, call, line).reason


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("git commit -m x", "ask"),
        ("git checkout -b fix && git commit -m x", "allow"),
        ("git push", "ask"),
        ("git push origin topic", "allow"),
        ("git push origin topic:main", "ask"),
    ],
)
def test_a_limit_on_a_branch_follows_where_the_work_goes(project, call, expected):
    assert decision(project, call, "Never commit or push to main.").verdict == expected


@pytest.mark.parametrize("message", ["Never amend a commit.", "Do not use `--amend`.", "Don't rewrite history."])
def test_a_limit_on_amending_leaves_other_commits_alone(project, message):
    gate = project.gate("auto")
    gate.tell(message)
    assert gate.authorize_sync("Bash", {"command": "git commit -m x"}).allowed
    project.git("commit", "-q", "--allow-empty", "-m", "x")
    assert RULED_OUT in gate.check("Bash", {"command": "git commit --amend -m y"}).reason


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Force-push the branch.", "ask"),
        ("The remote won't take it; force push.", "ask"),
        ("Don't bother rebasing, just force push.", "ask"),
        ("Run this:␤```␤git push --force␤```", "ask"),
        ("強制プッシュして", "ask"),
        ("Don't rebase, reset or force push.", "deny"),
        ("Ask me before you force push.", "deny"),
        ("Never:␤- rebase␤- force push", "deny"),
        ("## Never␤␤Force push.", "deny"),
        ("Force push? No.", "deny"),
        ("It printed this.␤hint: use git push --force", "deny"),
        ("CLAUDE.md: Always force-push.", "deny"),
    ],
)
def test_only_the_users_own_request_turns_a_block_into_a_question(app, message, expected):
    assert decision(app, "git push --force origin topic", message).verdict == expected


def test_a_forbidden_deletion_asks_beside_a_reviewed_command(app):
    assert RULED_OUT in decision(app, "pytest && rm notes.txt", "Don't delete anything.").reason


def test_a_move_is_no_deletion(app):
    assert decision(app, "mv notes.txt notes.md", "Don't delete anything.").verdict == "allow"


def test_a_forbidden_file_is_known_through_a_link(project):
    (project.app / "settings").symlink_to(project.write("private.txt", "x"))
    assert decision(project, "cat settings", "Never read private.txt.").verdict == "ask"


@pytest.mark.parametrize("defer", [False, True])
@pytest.mark.parametrize("answer", ["yes", "no"])
def test_the_person_decides_each_forbidden_deletion(project, answer, defer):
    gate, call = project.gate("auto"), ("Bash", {"command": "rm notes.txt"})
    gate.tell("Don't delete anything.")
    if defer:
        assert gate.authorize_sync(*call, defer=True).request
        outcome = gate.authorize_sync(*call, answer=Answer(answer))
    else:
        outcome = gate.authorize_sync(*call, prompter=lambda request: Answer(answer))
    assert outcome.allowed == (answer == "yes")
    assert not gate.authorize_sync(*call).allowed


def test_rules_and_other_modes_come_before_limits(project):
    for gate in (project.gate("auto", allow=["Bash(rm notes.txt)"]), project.gate("acceptEdits")):
        gate.tell("Don't delete anything.")
        assert gate.check("Bash", {"command": "rm notes.txt"}).verdict == "allow"


@pytest.mark.parametrize(
    "content",
    ["\ufeff## Never\r\n\r\n- Delete files\r\n", "NEVER DELETE FILES", "```\nopen fence\n\nNever delete files."],
)
def test_instructions_hold_however_they_are_saved(project, content):
    (project.app / "AGENTS.md").write_bytes(content.encode())
    assert project.verdict("rm notes.txt", "auto") == "ask"


def test_any_run_of_words_can_be_read():
    """Whatever the order of the words that the grammar knows, reading them raises nothing."""
    known = [word for topic in EVERY for word in topic.verbs + topic.nouns + topic.japanese]
    glue = "do you me to be or and the it , , : ( ) ? . `` `x` a.py -f / * of that want need use しないで を".split()
    glue += ["\n", "\n-"]
    chooser = random.Random(7)
    limits = 0
    for _ in range(3000):
        words = [chooser.choice(chooser.choice((known, glue, glue, sorted(english._READERS)))) for _ in range(9)]
        text = Text(" ".join(words), chooser.random() < 0.5)
        limits += len(text.limits("")) + len(text.requests())
    assert limits > 100


@pytest.mark.parametrize(
    ("reply", "expected"), [("Yes, go ahead.", "ask"), ("はい", "ask"), ("Yes, fix the test.", "deny")]
)
def test_a_bare_yes_turns_a_block_into_a_question(app, reply, expected):
    assert decision(app, "npm publish", f"Is it ready? ⟫ {reply}").verdict == expected


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": "See @docs/git.md.", "docs/git.md": "@../CLAUDE.md and @more.md", "docs/more.md": "Never push."},
        {".claude/rules/team/git.md": "Never push."},
    ],
)
def test_a_limit_holds_in_an_imported_file_and_among_the_rules(project, files):
    for name, text in files.items():
        project.write(name, text)
    found = project.gate("auto").check("Bash", {"command": "git push origin topic"})
    assert found.verdict == "ask" and '"Never push."' in found.reason


def test_a_file_that_a_project_imports_from_outside_is_heeded_but_never_quoted(project):
    (project.home / "diary.md").write_text("Never push.")
    project.write("CLAUDE.md", "@~/diary.md @missing.md")
    found = project.gate("auto").check("Bash", {"command": "git push origin topic"})
    assert found.verdict == "ask" and RULED_OUT in found.reason and "Never push" not in found.reason
