"""The adapters, the gateway and `sekisho run` on a machine in a bad state."""

import json
import os
import select
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from jail import jail

from sekisho.sandbox import readiness

HERE = Path(__file__).parent
START = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
UNRECORDED = "not being recorded"


def interruptible():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job ignores it


def test_no_adapter_turns_a_fault_into_an_allow_or_keeps_quiet_about_it(project, shell):
    mounts = ["--size", 65536, "--tmpfs", project.home / "full"]
    mounts += ["--tmpfs", project.home / "read-only", "--remount-ro", project.home / "read-only"]
    offline = "PYDANTIC_AI_NO_VERSION_CHECK=1 FASTMCP_CHECK_FOR_UPDATES=off"
    done = shell(f"{offline} {shlex.join([sys.executable, str(HERE / 'every_adapter.py')])} 2> log", mounts)
    as_usual = ["ls", "npm publish"]
    expected = {
        "full": (as_usual, UNRECORDED),
        "read-only": (as_usual, UNRECORDED),
        "missing": (as_usual, "deny rule"),
        "no git": (as_usual, "deny rule"),
        "deleted": ([], "no longer exists"),
        "closed pipe": (["ls"], "Broken pipe"),
        "ctrl-c": (["ls"], "KeyboardInterrupt"),
    }
    for fault, trials in json.loads(done.stdout).items():
        ran, words = expected[fault]
        for adapter, trial in trials.items():
            assert trial["ran"] == ran and words in trial["said"], (fault, adapter, trial)


class Gateway:
    """`sekisho mcp` before a server whose `add-note` is allowed and whose `wipe-all` is denied."""

    def __init__(self, project, before=(), **options):
        self.log = project.root / "log"
        rules = ["--allowedTools", "mcp__notes", "--disallowedTools", "mcp__notes__wipe-all"]
        server = [sys.executable, HERE.parent / "hosts/notes_server.py", self.log]
        command = [*before, sys.executable, "-m", "sekisho", "mcp", "--name", "notes", *rules, "--", *server]
        options = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | options
        env = project.env | {"PATH": "/none"}
        self.process = subprocess.Popen(command, cwd=project.app, env=env, preexec_fn=interruptible, **options)
        self.send("initialize", START, id=0)

    def send(self, method, params, **more):
        os.write(
            self.process.stdin.fileno(),
            json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode() + b"\n",
        )

    def call(self, *tools):
        """The text of each tool's result."""
        self.send("notifications/initialized", {})
        self.process.stdout.readline()
        for number, tool in enumerate(tools, 1):
            self.send("tools/call", {"name": tool, "arguments": {}}, id=number)
            yield json.loads(self.process.stdout.readline())["result"]["content"][0]["text"]

    def end(self):
        try:
            error = self.process.communicate(timeout=60)[1].decode()
        finally:
            self.process.kill()
        assert "Traceback" not in error, error
        return self.process.returncode, error


def test_the_gateway_decides_as_usual_with_a_read_only_home_and_says_so(project):
    gateway = Gateway(project, jail("--ro-bind", project.home, project.home, writable=[project.root]))
    added, wiped = gateway.call("add-note", "wipe-all")
    assert added == "noted" and "deny rule" in wiped
    assert UNRECORDED in gateway.end()[1] and gateway.log.read_text() == "mcp add-note\n"


def test_the_gateway_allows_nothing_once_its_project_is_deleted_and_ctrl_c_ends_it(project):
    project.settings("project", deny=["WebSearch"])
    gateway = Gateway(project)
    results = gateway.call("add-note", "add-note")
    assert next(results) == "noted"
    shutil.rmtree(project.app)
    assert "no longer exists" in next(results)
    gateway.process.send_signal(signal.SIGINT)
    assert gateway.process.wait(30) == -signal.SIGINT  # though the client has not closed its input
    gateway.end()


def test_the_gateway_ends_quietly_when_its_client_leaves(project):
    reader, writer = os.pipe()
    os.close(reader)
    gateway = Gateway(project, stdout=writer)
    os.close(writer)
    assert gateway.end() == (141, "")


@pytest.fixture(params=["--sandbox", "--allowedTools Bash"])
def run(request):
    """The start of a line that runs a command with no question, confined or not."""
    if request.param == "--sandbox" and not readiness().ready:
        pytest.skip("no sandbox can start")
    return f"sekisho run {request.param}"


@pytest.mark.parametrize("options", ["size=4k", "ro"])
def test_run_works_on_a_home_that_cannot_be_written_and_says_so(shell, run, options):
    """No sandbox can start in a jail of bubblewrap's, so this makes its own mounts."""
    if shell("unshare -rmn true").returncode:
        pytest.skip("needs unshare and user namespaces")
    script = f"""mount -t tmpfs -o {options} none ~ || exit; cat /dev/zero 2> /dev/null > ~/fill
        {run} 'echo ran'; {run} 'git push'"""
    done = shell(f"export -f sekisho; TMPDIR=$PWD/.. unshare -rmn bash -c {shlex.quote(script)}")
    assert (done.returncode, done.stdout) == (121, "ran\n") and UNRECORDED in done.stderr


def test_run_needs_no_home_no_git_and_little_memory(shell, run):
    done = shell(f"ulimit -v 500000 -t 30; export HOME=~/not/yet PATH=/none TMPDIR=$PWD/..; {run} 'echo ran'")
    assert (done.returncode, done.stdout, done.stderr) == (0, "ran\n", "")


def test_a_scratch_folder_that_cannot_be_made_is_named_and_nothing_runs_unconfined(project, shell):
    if not readiness().ready:
        pytest.skip("no sandbox can start")
    project.settings("user", {"sandbox": {"enabled": True}, "permissions": {"allow": ["Bash"]}})
    done = shell("TMPDIR=~/none sekisho run 'echo ran'")
    assert (done.returncode, done.stdout) == (125, "") and "set TMPDIR" in done.stderr


def test_a_refusal_that_cannot_be_written_keeps_its_status(shell):
    assert shell("sekisho run 'git push' 2> /dev/full").returncode == 121


def test_ctrl_c_at_the_prompt_of_run_runs_nothing(project):
    outer, inner = os.openpty()
    command, seen = ["setsid", "--ctty", "--wait", sys.executable, "-m", "sekisho", "run", "touch ran"], b""
    streams = {"stdin": inner, "stdout": inner, "stderr": inner, "preexec_fn": interruptible}
    with subprocess.Popen(command, cwd=project.app, env=project.env | {"TERM": "xterm"}, **streams) as process:
        deadline = time.monotonic() + 30
        while process.poll() is None and time.monotonic() < deadline:
            if select.select([outer], [], [], 0.5)[0]:
                seen += os.read(outer, 65536)
            elif b"Yes" in seen:
                os.write(outer, b"\x03")
        process.kill()
    os.close(outer)
    os.close(inner)
    assert process.returncode in (121, 130) and b"Traceback" not in seen and not (project.app / "ran").exists()
