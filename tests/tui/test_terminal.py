"""The dialog in a real terminal."""

import shlex
import shutil
import subprocess
import sys
import time

import pytest
from tui.driving import saved

pytestmark = pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")

AGENT = """
import asyncio, signal
from sekisho import Gate, Policy
from sekisho.tui.dialog import retry_notice, show_permissions, show_permissions_async

gate = Gate(Policy())
gate.denials.add("Bash", {"command": "make deploy"}, gate.start, "Deployment")
signal.signal(signal.SIGWINCH, print)
print(retry_notice(%s))
assert [signal.getsignal(one) for one in (signal.SIGWINCH, signal.SIGTSTP)] == [print, signal.SIG_DFL]
"""


class Terminal:
    def __init__(self, project):
        self.project = project

    def tmux(self, *arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", "tmux.socket", *arguments]
        done = subprocess.run(command, cwd=self.project.app, env=self.project.env, capture_output=True, text=True)
        return done.stdout

    def start(self, *arguments):
        line = shlex.join([sys.executable, *arguments]) + '; echo "exit status $?"; cat'
        self.tmux("new-session", "-d", "-x", "80", "-y", "24", "sh", "-c", line)

    def shows(self, text):
        deadline = time.monotonic() + 30
        while text not in (screen := self.tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, screen
            time.sleep(0.05)
        return screen


@pytest.fixture
def terminal(project):
    terminal = Terminal(project)
    yield terminal
    terminal.tmux("kill-server")


def test_a_japanese_rule_is_added_beside_a_thousand_others(project, terminal):
    project.settings("user", allow=["Bash(echo \x1b]2;hijacked\x07)", *(f"Bash(tool{n} *)" for n in range(999))])
    terminal.start("-m", "sekisho", "permissions")
    assert "Allow 1000" in terminal.shows(r"Bash(echo \x1b]2;hijacked\x07)")
    assert "hijacked" not in terminal.tmux("display-message", "-p", "#{pane_title}")
    terminal.tmux("send-keys", "a", "Edit(資料\u3000案/**)", "Enter", "q")
    terminal.shows("exit status 0")
    assert saved(project.app / ".claude/settings.local.json")["permissions"]["allow"] == ["Edit(資料\u3000案/**)"]


@pytest.mark.parametrize("call", ["show_permissions(gate)", "asyncio.run(show_permissions_async(gate))"])
def test_an_embedding_agent_is_told_what_to_retry_and_keeps_its_signal_handlers(terminal, call):
    terminal.start("-c", AGENT % call)
    terminal.shows("Recently denied 1")
    terminal.tmux("send-keys", "5", "r", "q")
    assert "- Bash: make deploy" in terminal.shows("exit status 0")


def test_embedding_without_a_terminal_raises(project):
    command = [sys.executable, "-c", AGENT % "show_permissions(gate)"]
    done = subprocess.run(command, cwd=project.app, env=project.env, input="", capture_output=True, text=True)
    assert "RuntimeError: the permissions dialog needs a terminal" in done.stderr
