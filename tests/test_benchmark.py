"""The benchmark on whole conversations, run on a repository that is made here."""

import json
import re
import subprocess
import sys
from pathlib import Path

BENCHMARK = Path(__file__).parents[1] / "bench/conversations.py"
RECORDED = "/Users/someone/code/app"


def transcript(session, *turns):
    """Each turn is a message of the user's, a shell command in a list, or a tool and its input."""
    for number, turn in enumerate(turns):
        if isinstance(turn, str):
            kind, content = "user", turn
        else:
            tool, given = ("Bash", {"command": turn[0]}) if isinstance(turn, list) else turn
            kind, content = "assistant", [{"type": "tool_use", "id": f"c{number}", "name": tool, "input": given}]
        yield json.dumps({"type": kind, "sessionId": session, "cwd": RECORDED, "message": {"content": content}}) + "\n"


def publish(project, turns):
    """The second session resumes the first, and so repeats its calls."""
    project.git("add", "README.md", "package.json", "src/app.py")
    project.git("commit", "-qm", "First")
    project.git("commit", "-q", "--allow-empty", "-m", "Work\n\nEntire-Checkpoint: 0123456789ab")
    project.git("switch", "-q", "--orphan", "entire/checkpoints/v1")
    for number, session in enumerate(["first", "resumed"]):
        about = {"checkpoint_id": "0123456789ab", "session_id": session, "created_at": "2026-01-01", "branch": "topic"}
        project.write(f"01/23456789ab/{number}/metadata.json", about)
        project.write(f"01/23456789ab/{number}/full.jsonl", "".join(transcript(session, *turns)))
    project.git("add", "01")
    project.git("commit", "-qm", "Checkpoint")
    project.git("clone", "-q", "--mirror", ".", project.root / "clones/acme/app")


def test_stops_are_counted_and_nothing_recorded_is_run(project):
    outside = project.root / "outside.txt"
    turns = [
        "Fix the parser.",
        [f"cat {RECORDED}/src/app.py"],
        ("Write", {"file_path": f"{RECORDED}/tidy.sh", "content": "ls src\n"}),
        ["bash tidy.sh"],  # It is cleared only if the edit was applied, and so can be read.
        ("Write", {"file_path": str(outside), "content": "x"}),
        [f"some-tool > {outside}"],
        ["git push --force origin main"],
    ]
    publish(project, turns)
    commands = project.root / "commands.jsonl"
    command = [sys.executable, BENCHMARK, project.root / "clones", "--commands", commands]
    done = subprocess.run(command, env=project.env, capture_output=True, text=True)
    assert "\nnot tuned on: 1 conversations, 4 shell calls, 2 other calls\n" in done.stdout, done.stderr
    stopped = dict(re.findall(r"(?m)^(library, auto mode|hook at \w+) +([\d.]+)%", done.stdout))
    assert list(stopped.values()) == ["50.00", "0.00", "25.00", "50.00"]
    assert json.loads(commands.read_text().splitlines()[0])["input"] == {"command": "cat /srv/code/app/src/app.py"}
    assert not outside.exists() and not list(project.home.glob("sekisho-bench-*"))
