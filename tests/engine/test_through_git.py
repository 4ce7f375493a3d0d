"""Git is stopped when it would really print or stage a denied file, named or not, and only then."""

import pickle
import re
import shlex
import subprocess

import pytest
from conftest import Project
from jail import jail
from verdicts import judge, table

RULES = {"allow": ["Bash"], "deny": ["Read(*.p12)"]}


def commit(project, name, text):
    project.write(name, text)
    project.git("add", name)
    project.git("commit", "-qm", "change")


def build(project):
    """A denied file is added in HEAD~2 and modified now. Another lives on a branch, and a third is ignored."""
    commit(project, ".gitignore", "build\n*-link\n")
    commit(project, "config/a.p12", "SECRET old\n")
    commit(project, "src/app.py", "one\n")
    project.git("checkout", "-qb", "topic")
    commit(project, "docs/b.p12", "SECRET topic\n")
    project.git("checkout", "-q", "main")
    commit(project, "src/util.py", "two\n")
    project.write("config/a.p12", "SECRET stashed\n")
    project.git("stash", "-q")
    project.write("config/a.p12", "SECRET new\n")
    project.write("build/c.p12", "SECRET ignored\n")
    project.write("packages/d.p12", "SECRET untracked\n")
    project.write("src/app.py", "changed\n")
    return project


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return build(Project(tmp_path_factory.mktemp("git").resolve()))


def prints_secret(project, command):
    words = [*jail("--chdir", project.app, visible=("/", project.root)), *shlex.split(command)]
    return b"SECRET" in subprocess.run(words, env=project.env, capture_output=True, stdin=subprocess.DEVNULL).stdout


PRINTING = """diff|diff --stat|diff --stat -p|diff --name-only
    |diff -- src|diff src|diff config|diff -- . :!config|diff --cached
    |diff HEAD|diff HEAD~1 HEAD|diff HEAD~3 HEAD|diff main..topic|diff topic...main|diff main...topic|diff -U1 --stat
    |diff --word-diff|diff --quiet|diff --cached HEAD~3|diff-files -p|diff-files|diff-index -p HEAD|diff-tree -p HEAD~2
    |diff-tree -p HEAD|diff-tree -p main topic|-C src diff|-C src diff .|log|log --stat|log -p|log -p -2|log -p -n 3
    |log -p --max-count=1 --skip=2|log -p -- src|log -p -1 -- config|log -p HEAD~2..|log -p --all -- docs|log -p -- docs
    |log -p main..topic|log -p --no-merges -1|whatchanged -p|show|show HEAD~2|show --stat HEAD~2|show topic|show -3
    |show HEAD~2 -- src|show HEAD:src/app.py|show stash@{0}|show -s topic|stash show|stash show -p|stash show -p 0
    |stash list|status|status -v|status -vv|grep SECRET topic -- docs|grep SECRET main -- docs|archive HEAD
    |archive HEAD src|format-patch --stdout -1|format-patch --stdout HEAD~2|format-patch --stdout HEAD~3"""


@pytest.mark.parametrize("arguments", [text.strip() for text in PRINTING.split("|")])
def test_a_command_is_denied_exactly_if_it_prints_a_denied_file(history, arguments):
    command = shlex.join(["git", *arguments.split()])
    judge(history, "deny" if prints_secret(history, command) else "allow", command, **RULES)


@pytest.mark.parametrize("command", ["git diff", "git log -p", "git show HEAD~2", "git diff main topic", "git grep S"])
def test_the_advice_keeps_the_file_out(history, command):
    hint = history.gate(**RULES).check("Bash", {"command": command}).deciding.hint
    advised = f"{command} {re.match(r'Add (.*) to leave', hint)[1]}"
    judge(history, "allow", advised, **RULES)
    assert not prints_secret(history, advised)


def test_a_hash_is_another_name_for_a_file(history):
    secret, plain = (history.git("rev-parse", f"HEAD:{name}").stdout[:12] for name in ("config/a.p12", "src/app.py"))
    for command in ("git show", "git cat-file -p"):
        judge(history, "deny", f"{command} {secret}", **RULES)
        judge(history, "allow", f"{command} {plain}", **RULES)


@table("""
    deny   git add -A
    deny   git add .
    deny   git add --al
    deny   git add --forc build
    deny   git add -u
    deny   git add packages
    deny   git add '*.p*'
    deny   git add -f build
    deny   git commit -am x
    deny   git commit -m x config
    deny   git stash -u -- packages
    deny   git stash
    deny   git stash save message
    deny   git add -A; git grep x -- packages
    deny   sh -c 'cd config && git add .'
    allow  git add src docs
    allow  git add build
    allow  git add -u packages
    allow  git add -n .
    allow  git add -A ':!*.p12'
    allow  git commit -m x
    allow  git stash push -- src
    allow  git stash pop
    allow  git add src && git commit -m x && git log --oneline -3
    """)
def test_staging(history, expected, command):
    judge(history, expected, command, **RULES)


@table("""
    ask    git show "$(git merge-base main topic)"
    ask    git show no-such-branch
    ask    git log -p -1 --author=someone
    ask    git log -p -1 -S SECRET
    ask    git checkout topic && git show
    ask    git reset --soft HEAD~3 && git diff --cached
    ask    git stash list -p
    ask    git fast-export HEAD
    ask    git cat-file -p "$(git rev-parse --verify HEAD:config/a.p12)"
    ask    git rm -r --cached config && git diff --cached
    ask    git add "$(cat list)" && git diff --cached
    allow  git add src && git diff --cached
    allow  git add src && git commit -m x && git show
    ask    while true; do git show; git checkout topic; done
    ask    rm .gitignore; git add build
    ask    git --literal-pathspecs diff -- ':!config'
    allow  git show && git checkout topic
    allow  git fetch && git show
    allow  git diff "$(git merge-base main topic)" -- src
    """)
def test_what_only_may_hold_a_denied_file_asks(history, expected, command):
    judge(history, expected, command, **RULES)


@pytest.mark.parametrize(
    "command",
    ["git diff", "git log -p", "git add -A && git commit -m x && git show", "git diff nowhere", "git stash -u"],
)
def test_a_denied_file_that_git_ignores_stops_nothing(project, command):
    commit(project, ".gitignore", ".env\n")
    judge(project, "allow", command, allow=["Bash"], deny=["Read(.env)"])


def test_a_diff_prints_what_the_line_removes(project):
    commit(project, "config/a.p12", "SECRET\n")
    judge(project, "ask", "rm -r config; git diff", **RULES)
    judge(project, "allow", "rm -r build; git diff", **RULES)


def test_a_deny_stands_when_git_cannot_be_asked(project):
    project.env["PATH"] = ""
    judge(project, "ask", "git diff", deny=["Read(.env)"])
    judge(project, "deny", "git diff; cat .env", deny=["Read(.env)"])
    judge(project, "allow", "git diff", deny=["Read(~/.ssh/**)"])


def test_a_question_about_git_can_be_stored(project):
    request = project.gate().authorize_sync("Bash", {"command": "git add -A; find . | xargs rm"}, defer=True).request
    assert pickle.loads(pickle.dumps(request)).decision.verdict == "ask"
