"""The slowest decisions on recorded commands, in a small project and in one of 200,000 files.

python bench/large_project.py TRAFFIC.jsonl SETTINGS.json [FOLDER]

The commands are only judged. The large project is built in FOLDER, where a later run finds it again, or else in a
temporary one. A slow decision is timed three times and the best counts, so that a busy machine is not measured.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scratch import read_traffic, scratch

from sekisho import Gate, Policy, World

LIMIT_MS = 50
# A folder, how many subfolders of ten files it gets, and their ending. Git ignores the last and tracks the others.
LAYOUT = [("src", 1500, "ts"), ("packages", 2000, "tsx"), ("internal", 1000, "go"), ("docs", 500, "md")]
LAYOUT += [("node_modules", 15000, "js")]
WALKS = ["grep -rn foo . --include=*.ts", "rg foo", "rm -rf node_modules", "mv node_modules x", "wc -l **/*.ts"]
WALKS += ["git diff", "git log -p -3", "git add -A", "git grep foo", "git ls-files | xargs wc -l"]
WALK_RULES = {
    "Read(~/.ssh/**)": ["Read(~/.ssh/**)"],
    "Read(.env), Edit(package-lock.json)": ["Read(.env)", "Edit(package-lock.json)"],
    "Read(**/*sec1*)": ["Read(**/*sec1*)"],
    "1,000 like it": [f"Read(**/*sec{number}*)" for number in range(1000, 2000)],
}


def build(app, env):
    for top, count, ending in LAYOUT:
        for number in range(count):
            folder = app / top / f"part{number // 50}" / f"unit{number}"
            folder.mkdir(parents=True)
            for index in range(10):
                (folder / f"module_{index}.{ending}").touch()
    (app / ".gitignore").write_text("node_modules\n")
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    for words in (["init", "-q", "-b", "topic"], ["add", "-A"], ["commit", "-qm", "all"]):
        subprocess.run([*git, *words], cwd=app, env=env, check=True)


def timed(gate, command):
    """Milliseconds and the decision."""
    times = []
    while len(times) < 3 and min(times, default=LIMIT_MS) >= LIMIT_MS:
        start = time.perf_counter()
        decision = gate.check("Bash", {"command": command})
        times.append((time.perf_counter() - start) * 1000)
    return min(times), decision


def report_traffic(title, app, env, traffic, settings):
    commands = read_traffic(traffic, app, env)
    for name, mode, rules in (("no rules", "default", {}), ("team rules", "acceptEdits", settings["permissions"])):
        gate = Gate(Policy(**rules), app, mode=mode, world=World(env))
        results = sorted(((*timed(gate, command), command) for command in commands), key=lambda result: -result[0])
        slow = sum(result[0] > LIMIT_MS for result in results)
        median = results[len(results) // 2][0]
        print(f"\n{title}, {name}: median {median:.3f} ms, {slow} of {len(results)} over {LIMIT_MS} ms")
        for took, decision, command in results[: max(slow, 3)]:
            print(f"{took:8.1f} ms  {decision.verdict:5}  {command.replace(str(app), '.')[:150]!r}")


def report_walks(app, env):
    for name, rules in WALK_RULES.items():
        gate = Gate(Policy(deny=rules), app, mode="bypassPermissions", world=World(env))
        print(f"\n200,000 files, denied {name}")
        for command in WALKS:
            took, decision = timed(gate, command)
            print(f"{took:8.1f} ms  {decision.verdict:5}  {command}")


def main(traffic, settings_file, folder=None):
    settings = json.loads(Path(settings_file).read_text())
    with scratch({}) as (app, env):
        report_traffic("3 files", app, env, traffic, settings)
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(folder or temporary).resolve()
        app, env = root / "app", {"HOME": str(root / "home"), "PATH": os.environ["PATH"]}
        if not app.exists():
            build(app, env)
        report_traffic("200,000 files", app, env, traffic, settings)
        report_walks(app, env)


if __name__ == "__main__":
    main(*sys.argv[1:])
