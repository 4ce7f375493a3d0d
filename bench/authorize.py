"""Time `authorize` beside `check`, then a call against the size of each kind of history: python bench/authorize.py"""

import asyncio
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sekisho import Answer, Gate, Policy, World
from sekisho.history.journal import Entry

READS = ("Bash", {"command": "git status && ls src"})
ASKS = ("Bash", {"command": "npm run build && cargo test"})
SCALES = (1, 10, 100)
NUMBERS = itertools.count()


def milliseconds(work, count):
    times = []
    for _ in range(count):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


class Place:
    """A home and a trusted project with settings of its own."""

    def __init__(self, folder):
        self.home, self.app = Path(folder, "home"), Path(folder, "app")
        for path in (self.home / ".claude", self.app / ".claude", self.app / ".git"):
            path.mkdir(parents=True)
        self.environ = {"HOME": str(self.home)}
        self.options = {"world": World(self.environ), "prompter": lambda _: Answer("yes")}
        self.transcript = None
        (self.app / ".claude/settings.json").write_text('{"permissions": {"allow": ["Bash(make *)"]}}')
        projects(self, 0)

    def gate(self, mode=None):
        return Gate.open(self.app, mode=mode, session="s", transcript=self.transcript, **self.options)

    def run(self, *arguments, input=b""):
        command = [sys.executable, "-m", "sekisho", *arguments]
        path = {"PYTHONPATH": str(Path(sys.modules["sekisho"].__file__).parents[1])}
        subprocess.run(command, cwd=self.app, env=self.environ | path, input=input, capture_output=True, check=True)

    def hook(self, session="s"):
        payload = {"hook_event_name": "PreToolUse", "session_id": session, "transcript_path": self.transcript}
        payload |= {"cwd": str(self.app), "permission_mode": "default", "tool_name": READS[0], "tool_input": READS[1]}
        self.run("hook", "claude", input=json.dumps(payload).encode())


def journal(place, scale):
    """20 conversations of 20 entries"""
    written = place.gate().journal
    for number in range(400 * scale):
        written.write(Entry(tool="Bash", input=READS[1], verdict="allow", session=str(number // 20)))


def state(place, scale):
    """20 files written"""
    paths = [f"{place.app}/src/package/module_{number}.py" for number in range(20 * scale)]
    place.gate().conversation.store.note_written(paths)


def denials(place, scale):
    """5 denied calls, each with a retry approved"""
    listed = place.gate().denials
    for number in range(5 * scale):
        listed.add("Bash", {"command": f"git push -f origin b{number}"}, str(place.app), "Git Destructive")
        listed.approve(listed.recent()[0].key)


def transcript(place, scale):
    """a transcript of 10 messages and 100 calls"""
    records = []
    for number in range(100 * scale):
        name, given = READS if number % 2 else ("Read", {"file_path": f"src/module_{number}.py"})
        records += [("user", f"Now fix case {number}, but do not rename anything.")] * (number % 10 == 0)
        records.append(("assistant", [{"type": "tool_use", "id": str(number), "name": name, "input": given}]))
        records.append(("user", [{"type": "tool_result", "tool_use_id": str(number), "content": "output\n" * 300}]))
    lines = (json.dumps({"type": kind, "message": {"content": content}}) + "\n" for kind, content in records)
    place.transcript = str(place.home / "transcript.jsonl")
    Path(place.transcript).write_text("".join(lines))


def projects(place, scale):
    """10 other projects in ~/.claude.json, 100 kB"""
    past = {"hasTrustDialogAccepted": True, "history": [{"display": "word " * 14, "pastedContents": {}}] * 100}
    known = {f"/code/{number}": past for number in range(10 * scale)}
    known[str(place.app)] = {"hasTrustDialogAccepted": True}
    (place.home / ".claude.json").write_text(json.dumps({"projects": known}))


def calls(place):
    manual, auto = place.gate(), place.gate("auto")
    edit = ("Write", {"file_path": "src/package/module_0.py", "content": ""})
    return {
        "check, auto mode": milliseconds(lambda: auto.check(*ASKS), 9),
        "authorize a read": milliseconds(lambda: manual.authorize_sync(*READS), 99),
        "authorize, auto mode": milliseconds(lambda: auto.authorize_sync(*ASKS), 9),
        "authorize an edit": milliseconds(lambda: auto.authorize_sync(*edit), 99),
        "hook": milliseconds(place.hook, 9),
        "hook, new conversation": milliseconds(lambda: place.hook(f"new-{next(NUMBERS)}"), 9),
        "sekisho log": milliseconds(lambda: place.run("log"), 3),
    }


def against_history(fill):
    columns = []
    for scale in SCALES:
        with tempfile.TemporaryDirectory() as folder:
            fill(place := Place(folder), scale)
            columns.append(calls(place))
    print(f"\n{fill.__doc__}, times {', '.join(map(str, SCALES))} (ms)")
    for label in columns[0]:
        print(f"  {label:24}", *(f"{column[label]:9.2f}" for column in columns))


def beside_check(name, gate, loop):
    times = {
        "check": milliseconds(lambda: gate.check(*READS), 1000),
        "authorize_sync": milliseconds(lambda: gate.authorize_sync(*READS), 1000),
        "authorize": milliseconds(lambda: loop.run(gate.authorize(*READS)), 1000),
        "a prompt answered at once": milliseconds(lambda: gate.authorize_sync(*ASKS), 200),
    }
    gate.mode = "auto"
    times["reviewed in auto mode"] = milliseconds(lambda: gate.authorize_sync(*ASKS), 200)
    for label, taken in times.items():
        print(f"{name}, {label}: {taken:.3f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, asyncio.Runner() as runner:
        here = Place(scratch)
        beside_check("self-contained", Gate(Policy(), here.app, **here.options), runner)
        rules = [f"Bash(tool{number} run *)" for number in range(1000)]
        (here.home / ".claude/settings.json").write_text(json.dumps({"permissions": {"allow": rules}}))
        beside_check("1,000 rules and the journal", Gate.open(here.app, **here.options), runner)
    for kind in (journal, state, denials, transcript, projects):
        against_history(kind)
