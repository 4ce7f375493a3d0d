"""A machine in a bad state gets a clear message, loses nothing, and never turns a deny into an allow."""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

HOOK = 'sekisho hook claude <<< "$PUSH"'
DENIED = '"permissionDecision": "deny"'
FILL = "cat /dev/zero 2> /dev/null > ~/fill; export TMPDIR=~"


def small_home(project):
    return ["--size", 65536, "--tmpfs", project.home]


@pytest.mark.parametrize("cause", ["No space left", "Read-only file system"])
def test_a_home_that_cannot_be_written_is_reported_and_changes_no_verdict(project, shell, cause):
    mounts = small_home(project) + ["--remount-ro", project.home] * (cause != "No space left")
    for command, status in (("trust", 2), ("permissions add deny WebSearch --scope user", 2), ("doctor", 1)):
        done = shell(f"{FILL}; sekisho {command}", mounts)
        assert done.returncode == status and cause in done.stdout + done.stderr
    assert DENIED in shell(f"{FILL}; {HOOK}", mounts).stdout


def test_a_users_hook_still_blocks_on_a_full_disk(project, shell):
    hook = {"type": "command", "command": """echo '{"decision": "block", "reason": "not today"}'"""}
    project.write("hooks.json", {"hooks": {"PreToolUse": [{"hooks": [hook]}]}})
    project.trust()
    mounts = [*small_home(project), "--ro-bind", project.app, project.app]
    mounts += ["--ro-bind", project.home / ".claude.json", project.home / ".claude.json"]
    done = shell(f"{FILL}; sekisho run --settings hooks.json 'echo ran'", mounts)
    assert (done.returncode, done.stdout) == (121, "") and "not today" in done.stderr


def test_a_missing_home_is_made_when_needed(shell):
    assert DENIED in shell(f"HOME=~/not/yet; sekisho trust && {HOOK}").stdout


def test_a_project_cannot_stand_in_for_an_unset_or_relative_home(project, shell):
    project.write("~/.claude/settings.json", {"permissions": {"allow": ["Bash"]}})
    assert shell("unset HOME; sekisho check make", ["--uid", 54321]).returncode == 3
    for command in ("sekisho check make", HOOK):
        done = shell(f"HOME='~'; {command}")
        assert done.returncode == 2 and "HOME must be an absolute path" in done.stderr


@pytest.mark.parametrize("command", ["check ls", "run ls", "init --yes", "lint"])
def test_a_deleted_working_directory_is_named(shell, command):
    done = shell(f"mkdir gone; cd gone; rmdir ../gone; sekisho {command}")
    assert done.returncode == 2 and "no longer exists" in done.stderr


def test_a_gate_whose_project_is_deleted_allows_nothing_until_it_is_back(project):
    project.settings("user", allow=["Bash"])
    project.settings("project", deny=["Bash(git push *)"])
    gate, push = project.open(), ("Bash", {"command": "git push"})
    assert gate.check(*push).verdict == "deny"
    shutil.rmtree(project.app)
    decision = gate.check(*push)
    assert decision.verdict == "ask" and "no longer exists" in decision.reason
    project.app.mkdir()
    assert gate.check(*push).verdict == "allow"


def test_git_is_not_needed(project, shell):
    assert shell("PATH=/none; sekisho permissions add allow 'Bash(make)' && sekisho check make").returncode == 0
    assert "settings.local.json" not in project.git("status", "--porcelain", "-uall").stdout


def test_names_that_are_not_utf8_work_in_an_ascii_locale(shell):
    script = r"""export LC_ALL=C PYTHONCOERCECLOCALE=0 PYTHONUTF8=0
        mv ../app ../$'caf\xe9'; cd ../$'caf\xe9'; echo kept > $'\xff.txt'
        sekisho run $'cat \xff.txt' && sekisho log && sekisho check 'git push 日本'"""
    done = shell(script)
    assert done.returncode == 4 and done.stdout.startswith("kept\n")


@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_closed_stream_changes_no_exit_status(shell, closed):
    assert shell(f"sekisho init {closed} && sekisho check 'git push' {closed}").returncode == 4


@pytest.mark.parametrize("command", ["sekisho check ls", "sekisho permissions list", HOOK])
def test_an_answer_that_cannot_be_written_is_an_error(shell, command):
    done = shell(f"{command} > /dev/full")
    assert done.returncode == 2 and "No space left" in done.stderr


def test_a_reader_that_leaves_ends_the_command_quietly(shell):
    done = shell('yes "$PUSH" | sekisho check --batch | head -1; exit ${PIPESTATUS[1]}')
    assert (done.returncode, done.stderr) == (141, "")


def test_ctrl_c_at_a_question_writes_nothing(project):
    outer, inner = os.openpty()
    command, seen = [sys.executable, "-m", "sekisho", "init"], b""
    streams = {"stdin": inner, "stdout": inner, "stderr": inner}
    streams["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with subprocess.Popen(command, cwd=project.app, env=project.env, **streams) as process:
        while b"[y/N]" not in seen and select.select([outer], [], [], 20)[0]:
            seen += os.read(outer, 65536)
        for _ in range(5):  # Python misses one that comes between its prompt and its read
            process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(3)
        process.kill()
    os.close(outer)
    os.close(inner)
    assert process.returncode == 130 and not (project.app / ".claude").exists()


def test_thirty_two_hooks_at_once_all_deny_and_are_all_recorded(shell):
    assert shell(f"for n in {{1..32}}; do {HOOK} & done; wait").stdout.count(DENIED) == 32
    lines = shell("sekisho log --json -n all").stdout.splitlines()
    assert [json.loads(line)["verdict"] for line in lines] == ["deny"] * 32
