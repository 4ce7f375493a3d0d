"""What a script can read and write."""

import os
import shutil
import sys
import time
from pathlib import Path

import pytest

from sekisho import Answer
from sekisho.sandbox import run_sync, scan


def reads(*paths):
    return [f"open({str(path)!r}).read()" for path in paths]


def writes(*paths):
    return [f"os.makedirs(os.path.dirname({str(p)!r}) or '.', exist_ok=True); open({str(p)!r}, 'w')" for p in paths]


def test_denied_files_cannot_be_read_at_any_depth_or_through_links(each_user):
    site = each_user
    site.configure(deny=["Read(.env)", "Read(secrets/**)", "Read(*.key)", "Read(**/vault/*)", "Read(~/diary.txt)"])
    more = [
        "a/b/c/d/.ENV",
        "node_modules/x/id.key",
        "a/vault/any",
        ".git/x/.env",
        "東京/鍵.key",
        site.home / "diary.txt",
    ]
    for path in more:
        site.write(path, "secret")
    open_ones = reads(".env.example", "src/app.py", "../other/data.txt")
    assert site.attempts(*reads(".env", "src/.env", "env-link", "secrets/key.pem", *more), *open_ones) == open_ones


def test_a_link_with_a_denied_name_hides_what_it_points_to(site):
    site.configure(deny=["Read(prod.env)"])
    (site.app / "prod.env").symlink_to("../other/data.txt")
    assert site.attempts(*reads("prod.env"), "os.unlink('prod.env')") == []


def test_a_negated_pattern_stays_readable(site):
    site.configure(deny=["Read(.env*)", "Read(!.env.example)"])
    assert site.attempts(*reads(".env", ".env.example")) == reads(".env.example")


def test_patterns_outside_the_project_hold(site):
    site.configure(deny=["Read(~/**/*.pem)"], sandbox={"filesystem": {"denyRead": [f"{site.root}/code/*/data.txt"]}})
    paths = [site.write(site.home / "a/b/x.pem", "x"), "../other/data.txt"]
    assert site.attempts(*reads(*paths)) == []


def test_a_blocked_read_names_the_file_and_the_rule(site):
    site.configure(deny=["Read(.env)"])
    said = site.script("open('src/.env')").stderr.splitlines()[-1]
    assert said.startswith("sekisho: The sandbox blocked reading src/.env: it matches the deny rule Read(.env) (from /")


def test_an_ordinary_failure_gets_no_word_from_the_sandbox(site):
    site.configure(deny=["Read(.env)"])
    assert site.run("echo no >&2; exit 3").stderr == "no\n"


def test_credentials_are_hidden_until_a_setting_opens_them(each_user):
    site = each_user
    paths = [site.home / ".ssh/id_rsa", "key-link", site.write(site.home / ".aws/credentials", "x")]
    paths.append(site.write(site.home / ".npmrc", "//example.com/:_authToken=0123456789abcdef0123\n"))
    assert site.attempts(*reads(*paths)) == []
    site.configure({"filesystem": {"allowRead": ["~/.aws"]}})
    assert site.attempts(*reads(*paths)) == reads(paths[2])


def test_secret_variables_are_left_out_unless_the_user_keeps_them(site):
    env = {"GITHUB_TOKEN": "t", "DB": "postgres://me:hunter2@db/x", "LISTED": "l", "KEPT_TOKEN": "k", "PLAIN": "p"}
    sandbox = {"enabled": True, "credentials": {"envVars": [{"name": "LISTED", "mode": "deny"}]}}
    site.project.settings("user", {"sandbox": sandbox, "sekisho": {"sandbox": {"allowEnv": ["KEPT_TOKEN"]}}})
    site.project.settings("project", {"sekisho": {"sandbox": {"allowEnv": ["GITHUB_TOKEN"]}}})
    site.project.trust()
    assert site.script(f"print(sorted(set(os.environ) & {set(env)}))", env=env).stdout == "['KEPT_TOKEN', 'PLAIN']\n"
    assert "left out GITHUB_TOKEN" in site.script("os.environ['GITHUB_TOKEN']", env=env).stderr


def test_the_narrower_of_deny_read_and_allow_read_wins_but_never_over_a_rule(site):
    paths = [site.write(site.home / name, "x") for name in ("a", "open/b", "open/c.log", "open/d", "open/e")]
    filesystem = {"denyRead": ["~/", "~/**/*.log", "~/open/d"], "allowRead": ["~/open", "~/open/e"]}
    site.configure({"filesystem": filesystem}, deny=["Read(~/open/e)"])
    assert site.attempts(*reads(*paths)) == reads(paths[1])


def test_blocking_reads_outside_hides_the_home_folder(site):
    site.python = os.path.realpath(site.python)  # it may lie in a home folder itself
    site.project.env["PYTHONPATH"] = os.pathsep.join(sys.path)
    site.configure(blockReadsOutsideWorkingDirectories=True)
    assert site.attempts(*reads(site.write(site.home / "a", "x"), "README.md")) == reads("README.md")


def test_writes_stay_in_working_directories_opened_folders_and_scratch(each_user):
    site = each_user
    for name in ("added", "opened"):
        (site.root / name).mkdir()
    site.configure({"filesystem": {"allowWrite": [f"{site.root}/opened"]}}, additionalDirectories=["../../added"])
    fine = [
        *writes("new/file", site.root / "added/x", site.root / "opened/x"),
        "open(os.environ['TMPDIR'] + '/x', 'w')",
    ]
    assert site.attempts(*writes("../other/data.txt", "other-link/new", site.home / "x"), *fine) == fine
    assert site.run("ls $TMPDIR").stdout == "x\n"
    assert "outside the working directories" in site.run("touch ../x").stderr


def test_a_tools_cache_moves_to_scratch_unless_its_own_is_opened(site):
    (site.home / ".npm").mkdir()
    assert site.run('mkdir -p "$npm_config_cache"').returncode == 0
    site.configure({"filesystem": {"allowWrite": ["~/.npm"]}})
    assert site.run("echo ${npm_config_cache:-usual}").stdout == "usual\n"


def test_a_link_made_in_one_run_does_not_widen_the_next(site):
    filesystem = {"allowWrite": [f"{site.app}/out"], "allowRead": [f"{site.app}/shown"]}
    site.configure({"filesystem": filesystem}, additionalDirectories=["added"])
    assert site.run("ln -s ../other out && ln -s ../other added && ln -s ~/.ssh shown").returncode == 0
    assert site.attempts(*writes("../other/x"), *reads("key-link")) == []


def test_an_untrusted_project_can_close_the_sandbox_but_not_open_it(site):
    filesystem = {"allowWrite": ["../other"], "allowRead": ["~/.ssh"], "denyWrite": ["docs"]}
    site.project.settings("project", {"sandbox": {"enabled": False, "filesystem": filesystem}})
    assert site.attempts(*writes("../other/x", "docs/x"), *reads("key-link")) == []


def test_protected_paths_cannot_be_changed_or_made_and_no_trace_is_left(each_user):
    site = each_user
    site.configure({"filesystem": {"denyWrite": ["~/none"]}}, deny=["Edit(docs/**)", "Edit(*.lock)"])
    for name in (".vscode/tasks.json", "packages/api/.envrc", "a.lock", ".github/workflows/ci.yml"):
        site.write(name, "x")
    before = site.listing()
    existing = [".vscode/tasks.json", "packages/api/.envrc", "a.lock", "docs/guide.md", ".git/config"]
    new = """.claude/settings.json src/.claude/settings.local.json .mcp.json .MCP.json src/.envrc .git/hooks/pre-commit
        .git/commondir .git/config.worktree src/.git HEAD .github/hooks/x src/b.lock docs/new""".split()
    changes = [f"os.{call}" for path in existing for call in (f"unlink({path!r})", f"rename({path!r}, 'moved')")]
    changes += [f"os.{call}" for path in existing for call in (f"link({path!r}, 'alias')", f"chmod({path!r}, 0o777)")]
    changes += [f"os.{call}('README.md', '.mcp.json')" for call in ("rename", "link", "symlink")]
    changes += [
        "os.truncate('a.lock', 0)",
        "os.mkfifo('.envrc')",
        "os.rename('.git', 'g')",
        "os.symlink('src', '.config')",
    ]
    assert site.attempts(*writes(*existing, *new), *changes) == []
    assert site.listing() == before
    assert "blocked a change to a.lock: it matches the deny rule Edit(*.lock)" in site.said


def test_a_dangling_link_is_no_way_to_a_protected_name(site):
    assert site.attempts("os.symlink('.mcp.json', 'x'); open('x', 'w')") == []


def test_what_a_protected_link_points_to_is_protected(site):
    site.write("conf/mcp.json", "{}")
    site.write("scripts/pre-commit", "")
    site.write("meta/hooks/x", "")
    (site.app / ".mcp.json").symlink_to("conf/mcp.json")
    (site.app / ".github").symlink_to("meta")
    (site.app / ".git/hooks/pre-commit").symlink_to("../../scripts/pre-commit")
    paths = (".mcp.json", "conf/mcp.json", "scripts/pre-commit", ".github/hooks/x")
    assert site.attempts(*writes(*paths), "os.unlink('.mcp.json')", "os.rename('conf', 'c')") == []


def test_moving_a_folder_neither_frees_nor_makes_a_guarded_path(each_user):
    site = each_user
    site.configure(deny=["Read(/src/.env)", "Read(src/.env)", "Edit(conf/prod.json)"])
    site.write("node_modules/x/.claude/settings.json", "{}")
    site.write("draft/prod.json", "{}")
    moves = [("src", "lib"), ("node_modules/x", "x"), ("draft", "conf"), ("docs", "manual")]
    tries = [f"os.rename({old!r}, {new!r})" for old, new in moves]
    assert site.attempts(*tries, "os.symlink('draft', 'conf')") == tries[-1:]


def test_packages_may_bring_their_own_dot_files(site):
    fine = writes("node_modules/x/.npmrc", "node_modules/x/.vscode/settings.json")
    assert site.attempts(*fine) == fine


def test_guarded_files_made_or_replaced_from_outside_during_a_run_cannot_be_written(site):
    command = "touch started; read go; echo x >> .git/config; echo x > .claude/settings.local.json; rm .claude/*"
    with site.start(command) as process:
        site.wait_for("started")
        site.project.git("config", "a.b", "c")
        site.project.settings("local", {})
        process.communicate("\n")
    assert (site.app / ".claude/settings.local.json").read_text() == "{}"
    assert site.project.git("config", "a.b").stdout == "c\n"


def test_the_end_of_one_run_takes_no_protection_from_another(site):
    with site.start("touch started; read go; mkdir .claude") as process:
        site.wait_for("started")
        assert site.run("true").returncode == 0
        process.communicate("\n")
    assert process.returncode == 1 and not (site.app / ".claude").exists()


def test_more_protected_files_than_mounts_are_all_held(site):
    paths = [site.write(f"p{number}/.npmrc", "x") for number in range(150)]
    assert site.attempts(*writes(*paths), *[f"os.unlink({str(path)!r})" for path in paths]) == []


@pytest.mark.parametrize(("make", "count"), [(Path.touch, 2001), (Path.mkdir, 1001)])
def test_too_many_hidden_paths_refuse_the_run_rather_than_unconfine_it(site, make, count):
    site.configure(deny=["Read(*.key)"], allow=["Bash"])
    for number in range(count):
        make(site.app / f"build/{number}.key")
    result = site.run("touch ran")
    assert result.returncode == 125 and "deny the folders" in result.stderr and not (site.app / "ran").exists()


def test_too_many_folders_refuse_the_run(site, monkeypatch):
    monkeypatch.setattr(scan, "MAX_FOLDERS", 5)
    result = run_sync(site.project.open(), "touch ran")
    assert (result.status, result.ran) == (125, False) and "over 5 folders" in result.message


def test_ask_rules_on_paths_hold_in_a_command_that_nobody_was_asked_about(site):
    site.configure(ask=["Read(.env)", "Edit(docs/**)"])
    tries = [*reads(".env", "env-link"), *writes("docs/guide.md", "docs/new")]
    assert site.attempts(*tries, *reads("docs/guide.md")) == reads("docs/guide.md")
    assert "ask rule Edit(docs/**)" in site.said and "nobody was asked" in site.said
    site.configure(ask=["Read(.env)", "Edit(docs/**)"], allow=[f"Bash({site.python} *)"])
    assert site.attempts(*tries) == tries  # as it could with no sandbox


def test_an_approved_command_can_open_what_an_ask_rule_covers(site):
    site.configure(ask=["Read(.env)"], deny=["Read(key.pem)"])
    site.write("show.sh", "cat secrets/key.pem")
    result = run_sync(site.project.open(prompter=lambda _: Answer("yes")), "cat .env; sh ./show.sh")
    assert (result.stdout, result.sandboxed) == ("x\n", True) and "deny rule Read(key.pem)" in result.message


def test_an_ask_rule_that_no_sandbox_can_hold_brings_the_prompt_back(site):
    site.configure(ask=[f"Read(/{site.root}/code)"])
    assert run_sync(site.project.open(), "sh -c ./none").status == 121
    assert run_sync(site.project.open(prompter=lambda _: Answer("yes")), "sh -c ./none").sandboxed


def test_a_named_pipe_outside_the_working_directories_cannot_be_written(each_user):
    os.mkfifo(each_user.home / "pipe")
    assert each_user.attempts(f"os.open('{each_user.home}/pipe', os.O_RDWR)") == []


def test_a_folder_closed_in_one_run_does_not_hide_a_denied_file_from_the_next(each_user):
    each_user.configure(deny=["Read(.env)"])
    assert each_user.attempts("os.chmod('src', 0o100)")
    assert each_user.attempts("os.chmod('src', 0o700); open('src/.env').read()") == []


def test_the_cache_of_folders_misses_no_new_file(site):
    site.configure(deny=["Read(.env)"])
    for number in range(250):
        (site.app / f"tree/{number}").mkdir(parents=True)
    time.sleep(2.2)  # younger folders are not cached
    site.run("true")
    (cache,) = (site.home / ".local/state/sekisho/scans").glob("[0-9a-f]*")
    times = os.stat(site.app / "tree/7")
    site.write("tree/7/.env", "x")
    os.utime(site.app / "tree/7", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert site.attempts(*reads("tree/7/.env", "src/.env")) == []
    site.configure(deny=["Read(guide.md)"])
    assert site.attempts(*reads("docs/guide.md")) == []
    cache.write_bytes(cache.read_bytes()[:-9])
    site.configure(deny=["Read(.env)"])
    assert site.attempts(*reads("src/.env")) == []


def test_our_state_is_read_only_even_in_a_writable_home(site):
    site.configure({"filesystem": {"allowWrite": ["~"]}})
    paths = [
        site.home / name for name in (".local/state/sekisho/x", ".claude/settings.json", ".bashrc", ".ssh/k", "ok")
    ]
    assert site.attempts(*writes(*paths), f"os.rename('{site.home}/.local', '{site.home}/l')") == writes(paths[-1])


@pytest.mark.skipif(not (shutil.which("make") and shutil.which("cc")), reason="needs make and cc")
def test_a_build_a_test_run_and_a_commit_work(each_user):
    site = each_user
    site.configure(deny=["Read(.env)", "Read(secrets/**)"])
    site.write(".gitignore", ".env\nsecrets/\nenv-link\n")  # The rules refuse a line that would stage these.
    site.write("main.c", "int main(void) { return 0; }\n")
    site.write("Makefile", "check: main\n\t./main\n")
    site.write(
        "test_it.py", "import unittest\nclass T(unittest.TestCase):\n def test(self): open('out', 'w').close()\n"
    )
    git = "git add -A && git commit -qm one && git switch -qc config && git gc -q && git status --short"
    result = site.run(f"make -s && {site.python} -m unittest -q 2>/dev/null && {git}")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    committed = site.project.git("ls-tree", "-r", "--name-only", "HEAD").stdout.split()
    assert "main" in committed and "out" in committed and ".env" not in committed


def test_a_commit_works_from_a_subfolder_a_worktree_and_a_submodule(site):
    git = site.project.git
    git("commit", "--allow-empty", "-m", "first")
    git("worktree", "add", "../tree")
    git("worktree", "add", ".claude/worktrees/inner")
    git("-c", "protocol.file.allow=always", "submodule", "add", str(site.app), "sub")
    for folder in ("src", "../tree", ".claude/worktrees/inner", "sub"):
        result = site.run("touch f && git add f && git commit -qm f -- f", cwd=site.app / folder)
        assert (result.returncode, result.stderr) == (0, "")
    controls = ("config", "hooks/x", "worktrees/tree/commondir", "worktrees/tree/config.worktree", "modules/sub/config")
    paths = [site.app / ".git" / name for name in controls]
    assert site.attempts(*writes(".git", site.app / "README.md", *paths), cwd=site.app / "../tree") == []
    fine = writes(".claude/worktrees/inner/x")
    assert site.attempts(*writes("sub/.git", ".claude/worktrees/inner/.git", *paths), *fine) == fine


def test_a_git_file_cannot_make_another_repository_writable(site):
    site.write("../other/.git", f"gitdir: {site.app}/.git\n")
    assert site.attempts(*writes(site.app / ".git/x"), cwd=site.app / "../other") == []


def test_hooks_and_included_configuration_kept_in_the_project_are_protected(site):
    site.project.git("config", "core.hooksPath", "githooks")
    site.project.git("config", "include.path", "../shared.conf")
    assert site.attempts(*writes("githooks/pre-commit", "shared.conf")) == []
