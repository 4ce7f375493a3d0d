"""What stands around a command that runs: undo, and the sandbox. Only `true` and `ls` are ever run."""

import shutil
import subprocess

from engine import call_hook
from project import repeated, timed

from sekisho.sandbox import Sandbox, readiness, run_sync


def undo(project):
    """The store is emptied before every call, so that each save copies everything."""

    def hook(command, is_enabled):
        project.set_settings(undo={"enabled": is_enabled})
        shutil.rmtree(project.home / ".local/state/sekisho/undo", ignore_errors=True)
        return timed(call_hook, project, "claude", command, permission_mode="acceptEdits")

    def added(command):
        without = hook(command, is_enabled=False)
        return hook(command, is_enabled=True) - without

    for number in range(project.size.files_destroyed):
        project.write(f"notes/{number // 50}/{number}.txt", f"{number}\n" * 200)
    for number in range(project.size.files // 5):
        project.write(f"node_modules/{number // 50}/{number}.js", "")
    project.write("docs/guide.md", "Changed.\n")
    project.write("data.bin", "0123456789" * 10_000 * project.size.files_destroyed)
    commands = {
        "a new file": "echo done > new.txt",
        "an ignored node_modules": "rm -rf node_modules",
        "git reset --hard, one change": "git reset --hard",
        "one file, 100 kB for each": "rm data.bin",
        "the untracked files": "rm -rf notes",
    }
    for name, command in commands.items():
        yield f"added to the hook: {name}", [added(command) for _ in range(5)]
    for folder in ("notes", "node_modules"):
        shutil.rmtree(project.app / folder)
    (project.app / "data.bin").unlink()
    project.set_settings()
    yield "sekisho undo, of the untracked files", [timed(project.sekisho, "undo", "--yes")]
    shutil.rmtree(project.app / "notes")


def sandbox(project):
    yield "plain bash", repeated(30, subprocess.run, ["bash", "--norc", "-c", "ls -d ."], capture_output=True)
    yield "sekisho run, unconfined", repeated(7, project.sekisho, "run", "true")
    if not readiness().ready:
        return
    yield "sekisho run --sandbox, the first time", [timed(project.sekisho, "run", "--sandbox", "true")]
    yield "sekisho run --sandbox", repeated(7, project.sekisho, "run", "--sandbox", "true")
    yield "run_sync", repeated(7, run_sync, project.gate(), "true", sandbox=True)
    with Sandbox(project.gate()) as box:
        yield "a Sandbox's first command", [timed(box.run_sync, "true")]
        yield "its later commands", repeated(30, box.run_sync, "ls -d .")
        assert box.run_sync("true").sandboxed
