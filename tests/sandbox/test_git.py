"""Git in the sandbox works, or else fails and leaves all as it was."""

import pytest


@pytest.fixture
def git(site):
    """The project has `main`, and `other`, in which several ordinary files differ."""
    git = site.project.git
    site.write(".gitignore", ".env\n*-link\n")
    site.write("tool.sh", "echo").chmod(0o755)
    (site.app / "alias").symlink_to("tool.sh")
    git("add", "-A")
    git("commit", "-m", "first")
    git("switch", "-c", "other")
    git("rm", "-r", "docs", "tool.sh", "alias")
    for name in ("-early/new.txt", "notes.txt"):
        site.write(name, "other\n")
    git("add", "-A")
    git("commit", "-m", "other")
    git("switch", "main")
    return git


def commit_on(site, branch, name, text):
    site.project.git("switch", branch)
    site.write(name, text)
    site.project.git("add", name)
    site.project.git("commit", "-m", name)
    site.project.git("switch", "main")


def test_init_clone_worktrees_and_tracking_branches_work(site, box, git):
    lines = [
        "git init -q fresh && cd fresh && git config user.name me && git commit -q --allow-empty -m one; cd ..",
        "git clone -q . copy && test -L copy/alias && git -C copy switch -q other && git -C copy pull -q",
        "git worktree add -q tree other && git -C tree commit -q --allow-empty -m two",
        "git worktree add -q -b third $TMPDIR/tree && git worktree remove $TMPDIR/tree",
        "git branch -q --track follower main",
    ]
    assert [box.run_sync(line).text for line in lines] == ["No output."] * len(lines)
    assert git("log", "-1", "--format=%s", cwd=site.app / "tree").stdout == "two\n"
    assert git("config", "branch.follower.merge").stdout == "refs/heads/main\n"
    assert box.run_sync("git worktree remove tree && rm -rf copy fresh && git status -s").text == "No output."


@pytest.mark.parametrize(
    "line",
    [
        "git -C fresh config core.fsmonitor ./x",
        "git -C fresh config include.path ../x",
        "git -C fresh remote add x 'ext::sh -c id'",
        r"cd fresh/.git; (cat config; echo ' [alias] x = !id') > config.lock; mv config.lock config",
        "mkdir fresh/.git/hooks",
        "echo ../x > fresh/.git/commondir",
        "git remote set-url origin https://elsewhere.example/x",
        "git config branch.main.remote fresh",
        "git init src",
        "mkdir -p a b; mv a b/.git",
        "mkdir a; echo 'gitdir: ../x' > a/.git",
        "rm .git/config",
    ],
)
def test_nothing_that_makes_git_run_code_can_be_written(site, box, line):
    assert box.run_sync("git init -q fresh").status == 0
    configs = [site.app / ".git/config", site.app / "fresh/.git/config"]
    before = [path.read_text() for path in configs]
    site.write("try.sh", line)
    result = box.run_sync("sh ./try.sh")
    assert result.ran and result.status and result.blocked
    assert [path.read_text() for path in configs] == before


@pytest.mark.parametrize("command", ["git checkout other", "git reset --hard other", "git merge other"])
@pytest.mark.parametrize("is_on_main", [True, False])
def test_a_switch_that_needs_a_protected_file_changes_nothing(site, box, git, command, is_on_main):
    if is_on_main:
        commit_on(site, "main", ".vscode/settings.json", "old")
        git("rebase", "main", "other")
    commit_on(site, "other", ".vscode/settings.json", "new")
    head = git("log", "-1", "--decorate").stdout
    result = box.run_sync(command)
    assert result.status and "Git was stopped" in result.message and "as they were" in result.message
    assert (git("status", "--short").stdout, git("log", "-1", "--decorate").stdout) == ("", head)
    assert not (site.app / "-early").exists() and box.run_sync("git commit -q --allow-empty -m next").status == 0


def test_a_clone_or_worktree_with_a_protected_file_leaves_nothing_and_works_in_scratch(site, box, git):
    commit_on(site, "main", "src/.npmrc", "x")
    for command in ("git clone . {}", "git worktree add --detach {}"):
        result = box.run_sync(command.format("copy"))
        assert result.status and "Git was stopped" in result.message and not list(site.app.glob("copy/*"))
        assert box.run_sync(command.format("$TMPDIR/copy") + " && rm -rf $TMPDIR/copy").status == 0


def test_a_hidden_file_that_git_tracks_is_left_alone(site, box, git):
    site.configure(deny=["Read(**/.env*)"])
    site.write("notes.txt", "changed\n")
    assert box.run_sync("git diff --name-only && git status -s").text == "notes.txt\n M notes.txt"
    assert box.run_sync("git stash -q && git stash pop -q && git commit -qam notes").text == "No output."
    assert git("show", "--name-only", "--format=").stdout == "notes.txt\n"
    commit_on(site, "other", ".env.example", "new")
    for command in ("git switch other", "git reset --hard other"):
        assert box.run_sync(command).status and git("status", "--short").stdout == ""
    assert git("ls-files", "-t", ".env.example").stdout == "H .env.example\n"


def test_a_rebase_stops_at_the_step_that_needs_a_protected_file_and_can_be_aborted(site, box, git):
    commit_on(site, "main", "README.md", "ours")
    commit_on(site, "other", ".vscode/settings.json", "new")
    head = git("log", "-1", "--decorate").stdout
    assert "Git was stopped" in box.run_sync("git rebase other").message
    assert box.run_sync("git rebase --abort").status == 0
    assert (git("status", "--short").stdout, git("log", "-1", "--decorate").stdout) == ("", head)
