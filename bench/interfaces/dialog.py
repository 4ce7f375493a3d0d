"""`sekisho permissions` on an 80x24 pseudo-terminal, from a key to the drawn screen."""

import os
import pty
import select
import subprocess
import sys
import termios
import time

COMMAND = [sys.executable, "-m", "sekisho", "permissions"]
STEPS = [  # what is timed, the keys, and the text that shows it is done
    ("open", b"", b"tool0 run"),
    ("search", b"/needle", b"haystack"),
    ("try", b"\rtgit push -f", b"DENY"),
    ("add", b"\taWebSearch\r", b"Added to local"),
]


def wait_for(terminal, text):
    seen = b""
    while text not in seen:
        if not select.select([terminal], [], [], 30)[0]:
            raise TimeoutError(text)
        seen += os.read(terminal, 65536)


def one_run(project):
    env = project.env | {"TERM": "xterm-256color"}
    terminal, child = pty.openpty()
    termios.tcsetwinsize(child, (24, 80))
    times, start = {}, time.perf_counter()
    with subprocess.Popen(COMMAND, stdin=child, stdout=child, stderr=child, cwd=project.app, env=env) as process:
        try:
            for name, keys, text in STEPS:
                os.write(terminal, keys)
                wait_for(terminal, text)
                times[name] = (time.perf_counter() - start) * 1000
                time.sleep(0.3)
                start = time.perf_counter()
        finally:
            process.kill()
    os.close(terminal)
    os.close(child)
    (project.app / ".claude/settings.local.json").unlink()
    return times


def dialog(project):
    runs = [one_run(project) for _ in range(3)]
    return [(name, [run[name] for run in runs]) for name in runs[0]]
