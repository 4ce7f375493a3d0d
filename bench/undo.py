"""What undo adds to a call of the installed hook, as a new process each time.

    python bench/undo.py

Each command is judged with undo on and off in turn, and never run. The store is emptied before every call, so that each
save copies everything.
"""

import json
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from scratch import scratch

from sekisho.hosts.installation import ENTRY

ROUNDS = 21
COMMANDS = {
    "destroys nothing": "echo done > new.txt",
    "ignored node_modules, 100,000 files": "rm -rf node_modules",
    "one untracked file": "rm .env",
    "1,000 small files": "rm -rf notes",
    "one file of 100 MB": "rm data.bin",
    "git reset --hard, one change": "git reset --hard",
}


def fill(app, env):
    (app / ".gitignore").write_text("node_modules\n")
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    for words in (["add", "-A"], [*identity, "commit", "-qm", "first"]):
        subprocess.run(["git", *words], cwd=app, env=env, check=True)
    for folder, count in (("node_modules", 100_000), ("notes", 1000)):
        for number in range(count):
            path = app / folder / str(number // 50) / f"{number}.txt"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{number}\n" * 200 if folder == "notes" else "")
    (app / ".env").write_text("TOKEN=1\n")
    (app / "README.md").write_text("changed\n")
    (app / "data.bin").write_bytes(b"0123456789" * 10_000_000)


def milliseconds(command, is_enabled, app, env):
    home = Path(env["HOME"])
    (home / ".claude/settings.json").write_text(json.dumps({"sekisho": {"undo": {"enabled": is_enabled}}}))
    shutil.rmtree(home / ".local/state/sekisho/undo", ignore_errors=True)
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "cwd": str(app), "session_id": "bench"}
    sent = json.dumps(call | {"hook_event_name": "PreToolUse", "permission_mode": "acceptEdits"}).encode()
    start = time.perf_counter()
    hook = [sys.executable, "-I", "-S", ENTRY, "claude"]
    done = subprocess.run(hook, input=sent, cwd=app, env=env, capture_output=True, check=True)
    elapsed = time.perf_counter() - start
    assert b"cannot be saved" not in done.stdout, done.stdout
    return elapsed * 1000


def main():
    with scratch({}) as (app, env):
        fill(app, env)
        print(f"{'medians, in ms':40}{'off':>8}{'on':>8}{'added':>8}")
        for name, command in COMMANDS.items():
            pairs = [[milliseconds(command, on, app, env) for on in (False, True)] for _ in range(ROUNDS)]
            off, on = (statistics.median(times) for times in zip(*pairs, strict=True))
            print(f"{name:40}{off:8.1f}{on:8.1f}{statistics.median(b - a for a, b in pairs):8.1f}")


if __name__ == "__main__":
    main()
