"""The example agent, used in tmux."""

import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from scripted_model import ScriptedModel

EXAMPLE = Path(__file__).parents[3] / "examples" / "coding_agent.py"
DEAF_SECONDS = 0.6  # a prompt takes no Enter just after it has come up


class Screen:
    def __init__(self, project, folder):
        self.project, self.socket = project, folder / "tmux"

    def tmux(self, *arguments):
        command = ["tmux", "-S", self.socket, "-f", "/dev/null", *arguments]
        return subprocess.run(
            command, env=self.project.env, cwd=self.project.app, capture_output=True, text=True
        ).stdout

    def start(self, *variables):
        self.tmux("new", "-d", "-x", "120", "-y", "50", shlex.join(["env", *variables, sys.executable, str(EXAMPLE)]))
        self.press(until="manual > █")

    def press(self, *keys, until):
        self.tmux("send-keys", *keys)
        deadline = time.monotonic() + 60
        while until not in (shown := self.tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, shown
            time.sleep(0.05)
        time.sleep(DEAF_SECONDS * (not until.endswith("█")))
        return shown


@pytest.fixture
def screen(project, tmp_path_factory):
    if not shutil.which("tmux"):
        pytest.skip("tmux is not on PATH")
    screen = Screen(project, tmp_path_factory.mktemp("s"))
    yield screen
    screen.tmux("kill-server")


def test_the_tour_denies_asks_and_stops_and_the_mode_and_dialog_work(screen, project):
    screen.start()
    assert "matches the deny rule Read(.env)" in screen.press("tour", "Enter", until="1. Yes")
    screen.press("Enter", until="switch to auto mode")
    screen.press("Escape", until="Stopped.")
    assert (project.app / "hello.txt").exists()
    assert not (project.app / "hello.log").exists()
    screen.press("BTab", until="acceptEdits > █")
    screen.press("write b.txt text", "Enter", until="Done.")
    assert (project.app / "b.txt").read_text() == "text\n"
    screen.press("/permissions", "Enter", until="Recently denied")
    screen.press("Escape", until="acceptEdits > █")


def test_with_a_key_it_talks_to_the_model(screen):
    with ScriptedModel([("shell", {"command": "cat .env"}), ("read", {"path": "README.md"})]) as model:
        screen.start("ANTHROPIC_API_KEY=none", f"ANTHROPIC_BASE_URL={model.url}")
        screen.press("Look around.", "Enter", until="\ndone")
    assert "Read(.env)" in model.results[0]
    assert "x" in model.results[1]
