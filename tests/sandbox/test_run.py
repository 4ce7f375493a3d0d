"""Authorizing, streams, signals, and the end of a command."""

import asyncio
import fcntl
import os
import pty
import resource
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from sekisho.gate.prompter import Answer
from sekisho.sandbox import bubblewrap, readiness, run, run_sync, runner, streams

# A process that leaves its session, and holds a lock for as long as it lives.
LINGERS = "(setsid flock held sh -c 'touch started; exec sleep 60' &) ; until [ -e started ]; do sleep 0.01; done"
WHERE = "echo ${SEKISHO_SANDBOX:-outside}"


@pytest.fixture(params=["confined", "plain"])
def either(request, site):
    site.configure({"enabled": request.param == "confined"}, allow=["Bash"])
    return site


def lingers(site, seconds=0):
    deadline = time.monotonic() + seconds
    with open(site.app / "held") as file:
        while True:
            try:
                return bool(fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB))
            except BlockingIOError:
                if time.monotonic() > deadline:
                    return True
                time.sleep(0.01)


def test_streams_and_the_status_pass_through(either):
    result = either.run("cat; echo err >&2; ls /proc/self/fd; exit 7", input="in\n")
    assert (result.returncode, result.stdout, result.stderr) == (7, "in\n0\n1\n2\n3\n", "err\n")
    assert either.run("echo 1; echo 2 >&2; echo 3", stderr=subprocess.STDOUT).stdout == "1\n2\n3\n"
    assert either.run("kill -TERM $$").returncode == 143


def test_a_closed_reader_ends_the_command(either):
    with either.start("yes") as process:
        process.stdout.close()
        assert process.wait(30) == 141


@pytest.mark.parametrize("name", ["TERM", "INT", "HUP"])
def test_signals_reach_the_command(either, name):
    number = getattr(signal, f"SIG{name}")
    heed = {"preexec_fn": lambda: signal.signal(number, signal.SIG_DFL)}  # A background job ignores some signals.
    with either.start(f"trap 'exit 9' {name}; touch started; sleep 60 & wait", **heed) as process:
        either.wait_for("started")
        process.send_signal(number)
        assert process.wait(30) == 9


def test_no_child_outlives_the_command(either):
    assert either.run(LINGERS).returncode == 0
    assert not lingers(either)


def test_no_child_outlives_a_killed_sekisho_and_nothing_is_left(either):
    before = either.listing()
    with either.start(f"{LINGERS}; sleep 60") as process:
        either.wait_for("started")
        assert lingers(either)
        process.kill()
    assert not lingers(either, seconds=10)
    assert set(either.listing()) - set(before) == {str(either.app / "held"), str(either.app / "started")}


def test_a_timeout_and_a_cancelled_task_end_the_command(either):
    result = run_sync(either.project.open(), "echo so far; sleep 60", timeout=1)
    assert (result.status, result.stdout) == (124, "so far\n")
    gate = either.project.open()
    assert {run_sync(gate, "sleep 60", timeout=0.02).status for _ in range(10)} == {124}  # its threads race to the end

    async def cancel():
        task = asyncio.create_task(run(either.project.open(), f"{LINGERS}; sleep 60"))
        await asyncio.to_thread(either.wait_for, "started")
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)

    asyncio.run(cancel())
    assert not lingers(either)


def test_the_library_leaks_no_descriptors(either):
    gate = either.project.open()
    run_sync(gate, "true")
    time.sleep(0.1)
    before = len(os.listdir("/proc/self/fd"))
    assert [run_sync(gate, "pwd", cwd="src").stdout for _ in range(5)] == [f"{either.app}/src\n"] * 5
    time.sleep(0.1)
    assert len(os.listdir("/proc/self/fd")) <= before


def test_long_output_keeps_its_start_and_end(site, monkeypatch):
    monkeypatch.setattr(streams, "MAX_KEPT_BYTES", 100)
    out = run_sync(site.project.open(), "seq 100000").stdout
    assert out.startswith("1\n2\n") and out.endswith("\n100000\n") and "[588,795 bytes left out]" in out


def test_a_command_cannot_type_into_the_terminal(site):
    ours, theirs = pty.openpty()
    takes = "import fcntl, os, termios\nos.setsid()\nfcntl.ioctl(0, termios.TIOCSCTTY, 0)\n"
    site.write("type.py", takes + "fcntl.ioctl(0, termios.TIOCSTI, b'x')")
    result = site.run(f"{site.python} type.py; exit", stdin=theirs, input=None)
    os.close(ours), os.close(theirs)
    assert "line 4" in result.stderr and "PermissionError" in result.stderr


def test_a_refusal_has_its_own_status_and_runs_nothing(site):
    site.configure({"enabled": False})
    result = site.run("touch ran")
    assert result.returncode == 121 and "no terminal" in result.stderr and not (site.app / "ran").exists()
    assert site.run("touch ran", "--sandbox").returncode == 0


@pytest.mark.parametrize(
    ("sandbox", "permissions", "command", "status"),
    [
        ({}, {"ask": ["Bash"]}, "touch x", 0),
        ({}, {"ask": ["Bash(touch *)"]}, "touch x", 121),
        ({}, {"deny": ["Bash(touch *)"]}, "touch x", 121),
        ({}, {"defaultMode": "plan"}, "touch x", 121),
        ({}, {}, "rmdir ~", 121),
        ({"autoAllowBashIfSandboxed": False}, {}, "touch x", 121),
        ({"excludedCommands": ["touch *"]}, {}, "touch x", 121),
    ],
)
def test_the_sandbox_stands_in_for_a_prompt_only_where_it_may(site, sandbox, permissions, command, status):
    site.configure(sandbox, **permissions)
    assert run_sync(site.project.open(), command).status == status


@pytest.mark.parametrize(
    ("command", "sandboxed"),
    [
        ("touch x", False),
        ("timeout 5 touch x && touch y", False),
        ("touch x && id", True),
        ("touch x | cat", True),
        ("touch $(id -u)", True),
        ("touch x > y", True),
        ("cd src && touch x", True),
        ("PATH=. touch x", True),
        ("./touch x", True),
    ],
)
def test_a_line_leaves_the_sandbox_only_if_all_of_it_is_excluded(site, command, sandboxed):
    site.configure({"excludedCommands": ["touch *"]}, allow=["Bash"])
    result = run_sync(site.project.open(), command)
    assert result.ran and result.sandboxed == sandboxed


def test_leaving_the_sandbox_needs_its_own_approval_and_can_be_forbidden(site):
    call = {"command": f"touch x; {WHERE}", "dangerouslyDisableSandbox": True}
    assert run_sync(site.project.open(), call).status == 121
    assert run_sync(site.project.open(prompter=lambda _: Answer("yes")), call).stdout == "outside\n"
    site.configure({"allowUnsandboxedCommands": False})
    site.project.settings("project", {"sandbox": {"allowUnsandboxedCommands": True}})
    site.project.trust()
    assert run_sync(site.project.open(), call).stdout == "1\n"


@pytest.mark.parametrize(
    ("sandbox", "permissions", "command", "status"),
    [
        ({"filesystem": {"denyRead": ["//**/notes.txt"]}}, {}, "cat notes.txt", 121),
        ({}, {"allow": ["Bash"]}, "touch x", 121),
        ({}, {"defaultMode": "acceptEdits"}, "touch x", 121),
        ({}, {"defaultMode": "auto"}, "touch x", 121),
        ({}, {"defaultMode": "bypassPermissions"}, "touch x", 121),
        ({"excludedCommands": ["touch *"]}, {"allow": ["Bash"]}, "touch x", 0),
    ],
)
def test_no_rule_or_mode_lets_the_model_leave_the_sandbox(site, sandbox, permissions, command, status):
    site.configure(sandbox, **permissions)
    result = run_sync(site.project.open(), {"command": command, "dangerouslyDisableSandbox": True})
    assert result.status == status and ("Leaving the sandbox" in result.message) == bool(status)


def test_a_sandbox_that_the_caller_asks_for_has_no_way_out(site):
    site.configure({"excludedCommands": ["true"]})
    gate = site.project.open(prompter=lambda _: Answer("yes"))
    for call in ("true", {"command": "id", "dangerouslyDisableSandbox": True}):
        assert run_sync(gate, call, sandbox=True).sandboxed and not run_sync(gate, call).sandboxed


def test_a_sandbox_required_by_flags_ignores_a_projects_openings(site):
    site.project.settings("project", {"sandbox": {"enabled": False, "excludedCommands": ["*"]}})
    site.project.trust()
    gate = site.project.open(settings='{"sandbox": {"allowUnsandboxedCommands": false}}')
    assert run_sync(gate, "true").sandboxed


def test_a_command_that_a_hook_rewrites_stays_confined(site):
    reply = '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": "id"}}}'
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": f"echo '{reply}'"}]}]}
    site.project.settings("user", {"sandbox": {"enabled": True, "excludedCommands": ["true"]}, "hooks": hooks})
    result = run_sync(site.project.open(), "true")
    assert result.sandboxed and result.stdout.startswith("uid=")


@pytest.mark.parametrize("machine", ["no bubblewrap", "failing bubblewrap", "not Linux"])
def test_where_no_sandbox_starts_the_ordinary_prompts_apply(site, monkeypatch, machine):
    folder = site.root / "bin"
    if machine == "failing bubblewrap":
        site.write(folder / "bwrap", "#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1").chmod(0o755)
    if machine == "not Linux":
        monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(bubblewrap, "SYSTEM_FOLDERS", (str(folder),))
    site.project.env["PATH"] = str(folder)
    state = readiness(site.project.env)
    assert not state.ready and state.fix
    refused = run_sync(site.project.open(), "echo > ran")
    assert refused.status == 121 and state.problem in refused.message and not (site.app / "ran").exists()
    assert run_sync(site.project.open(prompter=lambda _: Answer("yes")), WHERE).stdout == "outside\n"
    site.configure(allow=["Bash"])
    assert run_sync(site.project.open(), "echo > ran", sandbox=True).status == 125
    for required in ({"failIfUnavailable": True}, {"allowUnsandboxedCommands": False}):
        site.configure(required, allow=["Bash"])
        assert run_sync(site.project.open(), "echo > ran").status == 125 and not (site.app / "ran").exists()
    site.configure({"allowUnsandboxedCommands": False, "failIfUnavailable": False}, allow=["Bash"], deny=["Bash(id)"])
    assert [run_sync(site.project.open(), command).status for command in ("echo > ran", "id")] == [0, 121]


def test_a_shortage_is_no_reason_to_run_unconfined(site):
    site.configure(allow=["Bash"])
    few_files = partial(resource.setrlimit, resource.RLIMIT_NOFILE, (12, 12))
    done = site.run("touch ran", preexec_fn=few_files)
    assert done.returncode == 125 and "Too many open files" in done.stderr and not (site.app / "ran").exists()


def test_a_command_that_is_too_long_for_the_system_is_not_started(either):
    longest = "echo ok #".ljust(runner.MAX_COMMAND_BYTES, "x")
    gate = either.project.open(prompter=lambda _: Answer("yes"))
    assert run_sync(gate, longest).stdout == "ok\n"
    result = run_sync(gate, longest + "x")
    assert (result.status, result.ran) == (125, False) and "128 KB" in result.message


def test_output_that_cannot_be_written_is_a_failure(site):
    with open("/dev/full", "w") as full:
        done = site.run("echo hello", stdout=full)
    assert done.returncode == 1 and "No space left" in done.stderr


def test_a_linked_settings_folder_cannot_be_written_under_its_real_name(site):
    site.write("dotfiles/notes.txt", "x")
    (site.app / ".claude").symlink_to("dotfiles")
    done = site.script("open('dot' + 'files/settings.json', 'w')")
    assert "The sandbox blocked" in done.stderr and not (site.app / "dotfiles/settings.json").exists()


def test_a_bubblewrap_in_the_project_is_never_used(site, monkeypatch):
    folders = bubblewrap.SYSTEM_FOLDERS  # The real one may be only there.
    monkeypatch.setattr(bubblewrap, "SYSTEM_FOLDERS", ())
    site.write("bin/bwrap", "#!/bin/sh\nexit 1").chmod(0o755)
    site.project.env["PATH"] = os.pathsep.join([f"{site.app}/bin", os.environ["PATH"], *folders])
    assert run_sync(site.project.open(), WHERE).stdout == "1\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"sandbox": {"enabled": "true"}}', "`sandbox.enabled` must be true or false"),
        ('{"sandbox": {"filesystem": {"denyRead": "~/x"}}}', "must be a list of strings"),
        ('{"sandbox": {"enabled": true}, "sandbox": {}}', "written twice"),
        ('{"sandbox": {"enabled": tru', "settings.json:1"),
    ],
)
def test_nothing_runs_while_the_sandbox_settings_are_unclear(project, text, cause):
    project.settings("user", text)
    result = project.cli("run", "--allowedTools", "Bash", "touch ran")
    assert result.returncode == 125 and cause in result.stderr and not (project.app / "ran").exists()
