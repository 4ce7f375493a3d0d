"""Time the settings writer, the journal and the transcript reader: python bench/storage.py [TRANSCRIPT_MB]"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sekisho.history.journal import Entry, Journal
from sekisho.history.journal_reader import JournalReader
from sekisho.history.transcripts import TranscriptReader
from sekisho.policy.writer import edit

ALLOW = ("permissions", "allow")
ONE_HOOK_CALL = """
import json, os, re, sys, time
start = time.perf_counter()
from sekisho.history.journal import Entry, Journal
Journal(sys.argv[1]).write(Entry(tool="Bash", input={"command": sys.argv[2]}, verdict="allow", session="s"))
print((time.perf_counter() - start) * 1000)
"""


def timed(label, work):
    start = time.perf_counter()
    work()
    print(f"{label}: {(time.perf_counter() - start) * 1000:.1f} ms")


def transcripts(folder, megabytes):
    """A call and its 2 kB result, over and over: denser in calls than real transcripts are."""
    path = folder / "transcript.jsonl"
    place = {"sessionId": "s", "cwd": "/app", "timestamp": "2027-01-01T00:00:00Z", "uuid": "u" * 36}
    call = {"type": "tool_use", "id": "NUMBER", "name": "Bash", "input": {"command": "git log --oneline | head"}}
    result = {"type": "tool_result", "tool_use_id": "NUMBER", "content": "a line of output\n" * 120}
    usage = {f"counter_{number}": number for number in range(30)}
    records = [("assistant", {"content": [call], "usage": usage}), ("user", {"content": [result]})]
    pair = "".join(json.dumps({"type": kind, "message": message, **place}) + "\n" for kind, message in records)
    with path.open("w") as file:
        file.writelines(pair.replace("NUMBER", str(number)) for number in range(megabytes * 2**20 // len(pair)))
    timed(f"calls in {megabytes} MB", lambda: sum(1 for _ in TranscriptReader().calls([str(path)])))
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB (on Linux)")


def writer(folder):
    path, environ = folder / "settings.json", {"HOME": str(folder)}
    rules = [f"Bash(tool{number} *)" for number in range(5000)]
    path.write_text(json.dumps({"permissions": {"allow": rules}}, indent=2))
    timed("add 1 rule to 5,000", lambda: edit(path, lambda editor: editor.append(ALLOW, "Read"), environ=environ))
    timed(
        "remove 1,000 of 5,000",
        lambda: edit(path, lambda editor: [editor.remove(ALLOW, rule) for rule in rules[::5]], environ=environ),
    )


def journal(folder):
    for command in ("npm test", "API_KEY=abc123 npm test"):
        hook = [sys.executable, "-c", ONE_HOOK_CALL, str(folder), command]
        times = sorted(float(subprocess.check_output(hook)) for _ in range(11))
        print(f"import and write {command!r} in a new process: {times[5]:.1f} ms")
    for number in range(50_000):
        entry = Entry(tool="Bash", input={"command": f"ls {number}"}, verdict="allow", session=str(number // 100))
        Journal(str(folder)).write(entry)
    timed("read 50,000 entries", lambda: sum(1 for _ in JournalReader(str(folder)).read()))
    timed("the latest 20 of them", lambda: JournalReader(str(folder)).latest(20))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        transcripts(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 1024)
        writer(Path(scratch))
        journal(Path(scratch))
