"""A scratch home and project of a given size. Each section is a function of one that yields labels with their times."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from sekisho import Gate, World


class Size(NamedTuple):
    files: int
    rules: int
    past_calls: int  # With their results, they make a transcript of 5 kB each.
    files_destroyed: int


SIZES = {
    "small": Size(100, 10, 20, 1),
    "usual": Size(5000, 100, 1000, 100),
    "ten times": Size(50_000, 1000, 10_000, 1000),
}
COMMANDS = [
    "git status && git log --oneline -5",
    "cat src/part0/unit0/file0.py | head -40",
    "npm test 2>&1 | tail -5",
    'for f in docs/*.md; do wc -l "$f"; done',
    "git add -A && git commit -m 'Fix the parser'",
    "python3 -c 'import json; print(json.load(open(\"package.json\")))'",
    "git push --force origin main",
]
RULE_FORMS = [
    ("allow", "Bash(tool{} run *)"),
    ("allow", "Bash(npm run task{} *)"),
    ("allow", "Bash(make target{})"),
    ("allow", "Edit(src/part{}/**)"),
    ("allow", "WebFetch(domain:site{}.example)"),
    ("ask", "Bash(deploy{} *)"),
    ("deny", "Bash(git push remote{} *)"),
    ("deny", "Read(*.secret{})"),
]


def timed(work, *arguments, **keywords):
    started = time.perf_counter()
    work(*arguments, **keywords)
    return (time.perf_counter() - started) * 1000


def repeated(count, work, *arguments, **keywords):
    """The times of `count` runs, after one that warms the caches."""
    return [timed(work, *arguments, **keywords) for _ in range(count + 1)][1:]


class Project:
    def __init__(self, root, size, commands_file):
        self.size, self.commands_file = size, commands_file
        self.app, self.home = root / "app", root / "home"
        self.env = {"HOME": str(self.home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "TMPDIR": str(root / "tmp")}
        (root / "tmp").mkdir(parents=True)
        self.rules = {"allow": [], "ask": [], "deny": ["Read(.env)", "Bash(git push --force *)"]}
        for number in range(size.rules - 3):
            listed, form = RULE_FORMS[number % len(RULE_FORMS)]
            self.rules[listed].append(form.format(number))
        self.rules["allow"].append("Bash(needle haystack)")
        self.set_settings()
        self._make_repository()
        self.transcript = self.home / ".claude/projects/app/past.jsonl"
        self.write(self.transcript, "".join(json.dumps(record) + "\n" for record in self._records()))

    def write(self, name, text):
        (self.app / name).parent.mkdir(parents=True, exist_ok=True)
        (self.app / name).write_text(text)

    def set_settings(self, **ours):
        self.write(
            self.home / ".claude/settings.json", json.dumps({"permissions": self.rules, "sekisho": ours}, indent=2)
        )

    def _make_repository(self):
        for number in range(self.size.files):
            self.write(f"src/part{number // 500}/unit{number // 20}/file{number}.py", "x = 1\n")
        self.write("docs/guide.md", "A guide.\n")
        self.write("package.json", '{"scripts": {"test": "vitest run"}}')
        self.write(".gitignore", ".env\nnode_modules\n")
        self.write(".env", "TOKEN=1\n")
        settings = ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
        for words in (["init", "-qb", "topic"], ["add", "-A"], [*settings, "commit", "-qm", "First"]):
            subprocess.run(["git", *words], cwd=self.app, env=self.env, check=True)

    def _records(self):
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        common = {"sessionId": "past", "cwd": str(self.app), "timestamp": now, "permissionMode": "default"}
        for number in range(self.size.past_calls):
            path = {"file_path": f"{self.app}/src/part0/unit0/file{number}.py"}
            shell = {"command": f"{COMMANDS[number % len(COMMANDS)]} # {number}"}
            tool, given = [("Bash", shell), ("Read", path), ("Bash", shell), ("Edit", path)][number % 4]
            turns = [
                ("assistant", [{"type": "tool_use", "id": f"c{number}", "name": tool, "input": given}]),
                ("user", [{"type": "tool_result", "tool_use_id": f"c{number}", "content": "a line of output\n" * 250}]),
            ]
            if number % 20 == 0:
                turns.insert(0, ("user", f"Now fix case {number} in the parser, but do not rename anything."))
            yield from (common | {"type": kind, "message": {"content": content}} for kind, content in turns)

    def gate(self, **options):
        return Gate.open(self.app, world=World(self.env), **options)

    def sekisho(self, *arguments, statuses=(0,), env=None):
        command = [Path(sys.executable).with_name("sekisho"), *arguments]
        done = subprocess.run(command, cwd=self.app, env=self.env | (env or {}), input=b"", capture_output=True)
        assert done.returncode in statuses, done
