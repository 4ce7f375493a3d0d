"""The hook blocks at its deadline, whatever the work of deciding is stuck in."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CALL = json.dumps({"tool_name": "Bash", "tool_input": {"command": "ls"}})


def hook(deciding=None):
    """The hook with a short deadline. `deciding` is code that stands in for the decision."""
    lines = ["import os, signal", "from sekisho.cli import hook", "from sekisho.hosts import hook as inner, parent"]
    if deciding:
        lines.append(f"inner.answer = lambda *_, **__: {deciding}")
    lines += ["hook.DEADLINE_SECONDS = 1", "os._exit(hook.serve('claude'))"]
    return [sys.executable, "-c", "\n".join(lines)]


def run(project, command):
    return subprocess.run(
        command, input=CALL, cwd=project.app, env=project.env, capture_output=True, text=True, timeout=30
    )


def test_a_stalled_filesystem_blocks_the_call(project):
    namespace = ["unshare", "--user", "--map-root-user", "--mount", "--net"]
    if not shutil.which("unshare") or run(project, [*namespace, "true"]).returncode:
        pytest.skip("needs unshare and user namespaces")
    (project.home / ".claude").mkdir()
    stall = [sys.executable, Path(__file__).with_name("stalled_mount.py"), project.home / ".claude"]
    done = run(project, [*namespace, *stall, *hook()])
    if done.returncode == 77:
        pytest.skip("FUSE cannot be mounted here")
    ended = json.loads(done.stdout)
    assert ended and ended[0] == 2 and "no answer within" in ended[1]


def test_a_call_that_no_signal_handler_can_interrupt_blocks(project):
    done = run(project, hook("sum(range(10**15))"))
    assert done.returncode == 2 and "no answer within" in done.stderr


@pytest.mark.parametrize("ending", ["os.kill(os.getpid(), signal.SIGKILL)", "os._exit(0)"])
def test_a_decision_that_dies_blocks(project, ending):
    done = run(project, hook(ending))
    assert (done.returncode, done.stdout) == (2, "") and "blocked" in done.stderr


def test_the_decision_still_sees_the_host_as_its_parent(project):
    done = run(project, hook("parent.parent_id()"))
    assert done.stdout == f"{os.getpid()}\n"
