import json
import shlex
import subprocess
import sys

import pytest
from jail import jail


@pytest.fixture
def shell(project):
    """Run a bash script in which `sekisho` is the command and `$PUSH` a hook's payload that the project denies.

    With `mounts`, it runs under bubblewrap, with no network and nothing writable but the project's root and those.
    """
    project.settings("project", deny=["Bash(git push *)"])
    call = {"tool_name": "Bash", "tool_input": {"command": "git push"}, "cwd": str(project.app), "session_id": "s"}

    def run(script, mounts=None):
        command = ["bash", "-c", f'sekisho() {{ {shlex.quote(sys.executable)} -m sekisho "$@"; }}\n{script}']
        if mounts is not None:
            command = jail(*mounts, writable=[project.root]) + command
        env = project.env | {"PUSH": json.dumps(call)}
        how = {"stdin": subprocess.DEVNULL, "capture_output": True, "start_new_session": True, "timeout": 60}
        done = subprocess.run(command, cwd=project.app, env=env, text=True, errors="replace", **how)
        assert "Traceback" not in done.stderr and "Exception ignored" not in done.stderr, done.stderr
        return done

    return run
