"""Time a command in a running Sandbox, a launch, and writes inside one: python bench/sandbox.py [PATH_OF_SRT]

`srt` is the command of the npm package @anthropic-ai/sandbox-runtime; without it only Sekisho is timed. Both get the
same policy and take turns. CPU time counts every process that was waited for.
"""

import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sekisho import Gate, World
from sekisho.sandbox import Sandbox, run_sync

ROUNDS = 9
SHELL_ROUNDS = 200
SHAPES = {"100 files": (10, 10), "100,000 files in 5,000 folders": (5000, 20), "in 20,000 folders": (20000, 5)}
DENIED = ["**/.env", "**/*.pem"]
WRITES = "mkdir w; for n in {1..5000}; do echo > w/$n; done; rm -r w"


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(argv, cwd, env):
    """Wall and CPU milliseconds."""
    cpu, start = cpu_seconds(), time.perf_counter()
    subprocess.run(argv, cwd=cwd, env=env, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    return (time.perf_counter() - start) * 1000, (cpu_seconds() - cpu) * 1000


def show(label, pairs):
    wall, cpu = (statistics.median(column) for column in zip(*pairs, strict=True))
    print(f"{label}: {wall:.0f} ms wall, {cpu:.0f} ms CPU (least wall {min(pairs)[0]:.0f})", flush=True)


def compare(label, commands, cwd, env, rounds=ROUNDS, prepare=lambda: None):
    times = {name: [] for name in commands}
    for _ in range(rounds):
        for name, argv in commands.items():
            prepare()
            times[name].append(timed(argv, cwd, env))
    for name, pairs in times.items():
        show(f"{label}, {name}", pairs)


def through_library(label, app, env):
    gate, pairs = Gate.open(app, world=World(env)), []
    for _ in range(ROUNDS):
        cpu, start = cpu_seconds() + time.process_time(), time.perf_counter()
        assert run_sync(gate, "true").sandboxed
        pairs.append(((time.perf_counter() - start) * 1000, (cpu_seconds() + time.process_time() - cpu) * 1000))
    show(f"{label}, run_sync", pairs)


def in_running_sandbox(label, app, env):
    """The whole cost of a command, with its authorization and journal entry, beside that of plain bash."""
    with Sandbox(Gate.open(app, world=World(env))) as box:
        for case, before in (("", "true"), (" after exports", "export MODE=test PATH=$PWD/.venv/bin:$PATH")):
            assert box.run_sync(before).sandboxed
            show_extra(f"{label}, in a running Sandbox{case}", box, "ls -d .", app, env)
        show_extra(f"{label}, in a running Sandbox, making folders", box, "mkdir new; rmdir new", app, env)


def show_extra(label, box, line, app, env):
    plain, confined = [], []
    for _ in range(SHELL_ROUNDS):
        start = time.perf_counter()
        subprocess.run(["bash", "--norc", "-c", line], cwd=app, env=env, stdin=subprocess.DEVNULL, capture_output=True)
        middle = time.perf_counter()
        assert box.run_sync(line).status == 0
        plain.append((middle - start) * 1000)
        confined.append((time.perf_counter() - middle) * 1000)
    ours, bash = statistics.median(confined), statistics.median(plain)
    print(f"{label}: {ours:.1f} ms, which is {ours - bash:.1f} more than plain bash", flush=True)


def build(app, folders, files):
    for number in range(folders):
        folder = app / f"part{number % 10}/module{number // 100}/unit{number}"
        folder.mkdir(parents=True)
        for index in range(files):
            os.close(os.open(f"{folder}/file{number}_{index}.py", os.O_CREAT, 0o644))
    for path in (app / ".env", folder / ".env", folder / "key.pem"):
        path.write_text("secret\n")
    subprocess.run(["git", "init", "-q", app], check=True)


def main(root, srt):
    home = root / "home"
    (home / ".claude").mkdir(parents=True)
    (home / ".ssh").mkdir()
    env = {"HOME": str(home), "PATH": os.environ["PATH"], "TMPDIR": str(root), "LANG": "C.UTF-8"}
    ours = {"sandbox": {"enabled": True}, "permissions": {"deny": [f"Read({name})" for name in DENIED]}}
    (home / ".claude/settings.json").write_text(json.dumps(ours))
    filesystem = {"denyRead": [*DENIED, "~/.ssh"], "allowWrite": ["."], "denyWrite": []}
    theirs = {"network": {"allowedDomains": [], "deniedDomains": []}, "filesystem": filesystem}
    (home / "srt.json").write_text(json.dumps(theirs))
    (home / "bare.json").write_text(json.dumps(theirs | {"filesystem": filesystem | {"denyRead": ["~/.ssh"]}}))

    def commands(line):
        found = {"sekisho": [Path(sys.executable).with_name("sekisho"), "run", line]}
        for name, file in (("srt", "srt.json"), ("srt without the patterns", "bare.json")) if srt else ():
            found[name] = [srt, "--settings", home / file, "-c", line]
        return found

    for label, shape in SHAPES.items():
        app = root / "app"
        build(app, *shape)
        time.sleep(2.5)  # as in real use, most folders have not just been changed
        launch, cache = commands("true"), home / ".local/state/sekisho/scans"
        in_running_sandbox(label, app, env)
        first = {"sekisho with no cache": launch["sekisho"]}
        compare(label, first, app, env, 5, lambda cache=cache: shutil.rmtree(cache, ignore_errors=True))
        compare(label, launch, app, env)
        through_library(label, app, env)
        if label == "100 files":
            compare(
                "5,000 files made and removed", {"no sandbox": ["bash", "-c", WRITES]} | commands(WRITES), app, env, 3
            )
        shutil.rmtree(app)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), os.path.abspath(sys.argv[1]) if sys.argv[1:] else None)
