"""Git's state, against what the real commands print and stage."""

import re
import shutil

import pytest

from sekisho.disk.git import Git
from sekisho.disk.git_trees import Blob, Diff, Known, Log, Snapshot, Staging, Stash
from sekisho.disk.world import CannotLook


def commit(project, **files):
    for name, text in files.items():
        project.write(name, text)
    project.git("add", *files)
    project.git("commit", "-qm", " ".join(files))


@pytest.fixture
def history(project):
    project.write(".gitignore", "build/\n*-link\n")
    project.git("add", "src", "docs", "README.md", "notes.txt", ".gitignore")
    project.git("commit", "-qm", "first")
    project.git("checkout", "-qb", "topic")
    commit(project, on_topic="1")
    project.git("checkout", "-q", "main")
    commit(project, on_main="1")
    commit(project, last="1")
    project.write("notes.txt", "stashed")
    project.write("stashed_new", "1")
    project.git("stash", "-qu", "--", "notes.txt", "stashed_new")
    project.write("docs/guide.md", "staged")
    project.git("add", "docs")
    project.write("src/app.py", "modified")
    project.write("src/util.py", "x\n")  # Only its timestamp changes.
    (project.app / "README.md").unlink()
    return project


def members(project, tree):
    return {name for name, _ in tree.members(project.world(), str(project.app))}


@pytest.mark.parametrize(
    ("command", "tree"),
    [
        ("diff", lambda cwd: Diff(cwd, [], [])),
        ("diff -- src", lambda cwd: Diff(cwd, ["src"], [])),
        ("diff -- :!*.py", lambda cwd: Diff(cwd, [":!*.py"], [])),
        ("diff --cached", lambda cwd: Diff(cwd, [], [], cached=True)),
        ("diff --cached topic", lambda cwd: Diff(cwd, [], ["topic"], cached=True)),
        ("diff HEAD~1", lambda cwd: Diff(cwd, [], ["HEAD~1"])),
        ("diff main topic", lambda cwd: Diff(cwd, [], ["main", "topic"])),
        ("diff main..topic", lambda cwd: Diff(cwd, [], ["main..topic"])),
        ("diff main...topic", lambda cwd: Diff(cwd, [], ["main...topic"])),
        ("diff HEAD^!", lambda cwd: Diff(cwd, [], ["HEAD^!"])),
        ("log -p", lambda cwd: Log(cwd, [], ["HEAD"])),
        ("log -p -2", lambda cwd: Log(cwd, [], ["HEAD"], ["-2"])),
        ("log -p -1 -- src", lambda cwd: Log(cwd, ["src"], ["HEAD"], ["-1"])),
        ("log -p main..topic", lambda cwd: Log(cwd, [], ["main..topic"])),
        ("show topic HEAD", lambda cwd: Log(cwd, [], ["topic", "HEAD"], ["--no-walk"], "-c")),
        ("stash show -p -u", lambda cwd: Stash(cwd)),
    ],
)
def test_a_tree_holds_what_git_prints(history, command, tree):
    for cwd in (history.app / "docs", history.app):
        ours = members(history, tree(str(cwd)))
        printed = history.git("-c", "diff.renames=false", *command.split(), cwd=cwd).stdout
        assert ours == set(re.findall(r"(?m)^diff --git a/(\S+)", printed))
    assert ours


@pytest.mark.parametrize(
    ("command", "pathspecs", "options"),
    [
        ("add -u", [], {}),
        ("add -A", [], {"untracked": True}),
        ("add secrets src", ["secrets", "src"], {"untracked": True}),
        ("add -f .", ["."], {"ignored": True}),
    ],
)
def test_a_tree_holds_what_git_stages(history, command, pathspecs, options):
    ours = members(history, Staging(str(history.app), pathspecs, **options))
    before = set(history.git("ls-files", "-s").stdout.splitlines())
    history.git(*command.split())
    added = set(history.git("ls-files", "-s").stdout.splitlines()) - before
    assert ours == {line.partition("\t")[2] for line in added if line.startswith("100")}


def test_changed_untracked_and_ignored_paths(history):
    git = Git.around(history.world(), f"{history.app}/src")
    assert git.uncommitted() == ["README.md", "docs/guide.md", "src/app.py"]
    assert git.untracked([":/secrets"]) == ["secrets/key.pem"]
    assert git.ignored([":/build"]) == ["build/"]


def test_before_the_first_commit_all_that_is_tracked_is_staged(project):
    project.git("add", ".env")
    assert members(project, Diff(str(project.app), [], [], cached=True)) == {".env"}


@pytest.mark.parametrize("revision", ["not-yet-made", "--output=x"])
def test_an_unknown_revision_could_hold_anything_that_git_knows(history, revision):
    tree = Log(str(history.app), [], [revision])
    assert members(history, tree) == members(history, Known(str(history.app)))
    assert tree.is_guess
    assert not (history.app / "x").exists()


def test_all_that_git_knows_takes_in_other_branches_and_stashes(history):
    assert {"on_topic", "stashed_new", "src/app.py"} <= members(history, Known(str(history.app)))


def test_a_revision_has_its_own_files(history):
    assert members(history, Snapshot(str(history.app), ["on_*"], "topic")) == {"on_topic"}


def test_a_hash_leads_back_to_its_file(history):
    for name, revision in (("notes.txt", "stash:notes.txt"), ("docs/guide.md", ":docs/guide.md")):
        blob = history.git("rev-parse", revision).stdout[:10]
        assert members(history, Blob(str(history.app), blob)) == {name}
    assert members(history, Blob(str(history.app), "HEAD")) == set()


def test_git_is_not_asked_where_no_rule_can_match(history):
    history.env["PATH"] = ""
    tree, trail = Diff(str(history.app), [], []), [str(history.app)]

    def matches(rule):
        rules = history.gate(deny=[rule]).rulebook.for_tool("Read")[0].reads
        return list(rules.matches_under(history.world(), trail, tree, True))

    assert matches("Read(~/.ssh/**)") == []
    with pytest.raises(CannotLook, match="not on PATH"):
        matches("Read(.env)")


def trap(project, name):
    """A program that only leaves a mark."""
    path = project.write(project.root / "traps" / name, f"#!/bin/sh\necho {name} >> {project.root}/marks\nexit 1\n")
    path.chmod(0o755)
    return str(path)


def ask_everything(project, cwd):
    git = Git.around(project.world(), cwd)
    trees = [Diff(cwd, [], []), Diff(cwd, [], ["HEAD~1"]), Diff(cwd, [], ["HEAD~1...HEAD"]), Stash(cwd), Known(cwd)]
    trees += [Log(cwd, [], ["HEAD"], merges="-c"), Staging(cwd, [], ignored=True), Blob(cwd, "HEAD:src/app.py")]
    questions = [git.uncommitted, git.untracked, git.ignored, lambda: git.files_in("HEAD")]
    questions += [lambda tree=tree: list(tree.members(project.world(), cwd)) for tree in trees]
    failures = 0
    for question in questions:
        try:
            question()
        except CannotLook:
            failures += 1
    return failures


def test_a_hostile_configuration_runs_nothing_and_nothing_is_written(history):
    inner = history.app / "inner"
    history.git("init", "-q", "inner")
    history.write("inner/file", "1")
    history.git("add", "file", cwd=inner)
    history.git("commit", "-qm", "x", cwd=inner)
    history.git("add", "inner")
    history.write("inner/file", "2")
    history.write("inner/.gitattributes", "* filter=own\n")
    history.git("config", "filter.own.clean", trap(history, "submodule"), cwd=inner)
    history.write(".gitattributes", "* filter=a.B diff=evil\n*.md filter=long\n")
    history.write("src/util.py", "y\n")  # Its size is the same, so git has to read it.
    keys = """core.fsmonitor core.pager pager.ls-files core.alternateRefsCommand diff.external diff.evil.textconv
        diff.evil.command gpg.program filter.a.B.clean filter.a.B.smudge filter.long.process""".split()
    for key in keys:
        history.git("config", "-f", ".git/included", key, trap(history, key))
    for key in ("filter.a.B.required", "log.showSignature"):
        history.git("config", key, "true")
    history.git("config", "include.path", "included")
    shutil.copy(trap(history, "hook"), history.app / ".git/hooks/post-index-change")
    shutil.copy(trap(history, "own-git"), history.app / "git")
    history.env["PATH"] = f".:{history.app}:{history.env['PATH']}"

    def stamps():
        return {path: path.stat().st_mtime_ns for path in (history.app / ".git").rglob("*")}

    before = stamps()
    assert ask_everything(history, str(history.app)) == 0
    assert not (history.root / "marks").exists()
    assert stamps() == before

    (history.app / "git").unlink()
    history.git("-c", "filter.a.B.required=false", "-c", "filter.long.process=", "status")
    assert {"core.fsmonitor", "filter.a.B.clean"} <= set((history.root / "marks").read_text().split())


def test_a_filter_that_cannot_be_switched_off_is_a_failed_look(history):
    history.git("config", "filter.a=b.clean", trap(history, "filter"))
    with pytest.raises(CannotLook, match="filter"):
        Git.around(history.world(), str(history.app)).modified()


def test_a_partial_clone_fetches_nothing(history):
    history.git("config", "uploadpack.allowFilter", "true")
    clone = history.root / "clone"
    history.git("clone", "-q", "--no-checkout", "--filter=tree:0", f"file://{history.app}", str(clone))
    history.git("config", "remote.origin.uploadpack", trap(history, "fetch"), cwd=clone)
    history.git("config", "protocol.file.allow", "always", cwd=clone)
    assert ask_everything(history, str(clone)) > 0
    assert not (history.root / "marks").exists()
