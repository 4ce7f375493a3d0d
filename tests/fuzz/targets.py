"""Each parser as a function of bytes that raises nothing, and the inputs from which fuzzing starts.

A function swallows the errors that its parser declares, so whatever escapes is a fault. No input is ever executed.
"""

import ast
import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path

from sekisho import BadRule, Gate, Policy, SettingsError, World
from sekisho.disk import globs
from sekisho.disk.ignores import IgnoreFiles, Overrides
from sekisho.disk.repository import Repository
from sekisho.disk.world import CannotLook
from sekisho.history.transcripts import GrowingTranscript, TranscriptReader
from sekisho.masking import mask, mask_command, mask_input
from sekisho.policy import document
from sekisho.syntax import awk, inline_code, jq, powershell, sed, sql
from sekisho.syntax.bash import parser as bash
from sekisho.syntax.bash.lexer import ShellSyntaxError

TESTS = Path(__file__).parents[1]
DENIED = ["Bash(git push --force *)", "Bash(curl * | bash)", "PowerShell(Remove-Item -Recurse *)", "Read(.env)"]
CALLS = [
    ("Bash", {"command": "git push -f origin main && cat src/app.py"}),
    ("Read", {"file_path": "src/app.py"}),
    ("Write", {"file_path": "a/b/c.txt"}),
    ("WebFetch", {"url": "https://a.example.com/x"}),
    ("mcp__notes__save", {"public": True}),
]
# Each target, with the tests whose strings it starts from.
SEEDS = {
    "bash": ["analysis/*.py", "shell_lines.py"],
    "bash_call": ["analysis/*.py", "programs/*.py", "review/*.txt"],
    "powershell": ["syntax/*p*sh*.py", "analysis/powershell/*.py"],
    "powershell_call": ["analysis/powershell/*.py"],
    "small_languages": ["syntax/*small*.py", "syntax/test_sql.py"],
    "inline_code": ["analysis/test_search.py", "review/dangerous.txt"],
    "rule": ["policy/*.py", "engine/*.py"],
    "pattern": ["disk/*.py"],
    "settings": [],
    "git_index": [],
    "git_config": [],
    "masking": ["masking/*.py"],
    "transcript": [],
    "message": ["review/limits_*.txt"],
}


def text_of(data):
    return data.decode(errors="replace")


class Targets:
    """`folder` is an empty one, which becomes a project and a home."""

    def __init__(self, folder):
        self.app = Path(folder).resolve() / "app"
        self.world = World({"HOME": str(self.app.parent / "home"), "PATH": ""})
        for name in (".env", "README.md", "src/app.py", "docs/guide.md"):
            (self.app / name).parent.mkdir(parents=True, exist_ok=True)
            (self.app / name).write_text("x\n")
        self._git("init", "-q", "-b", "main")
        self._git("remote", "add", "origin", "https://git.example.com/acme/app.git")
        self._git("add", "-A")
        self.gate = self._gate(deny=DENIED)

    def bash(self, data):
        """Returns whether the parser takes the text."""
        try:
            bash.parse(text_of(data))
        except ShellSyntaxError:
            return False
        return True

    def bash_call(self, data):
        assert self.gate.check("Bash", {"command": text_of(data)}).reason

    def powershell(self, data):
        with suppress(powershell.Refused):
            powershell.parse(text_of(data))

    def powershell_call(self, data):
        assert self.gate.check("PowerShell", {"command": text_of(data)}).reason

    def small_languages(self, data):
        for read in (awk.read, jq.read, sed.read, sql.meaning_of, sql.files_in):
            read(text_of(data))

    def inline_code(self, data):
        for comment, runs_backticks in (("#", True), ("//", False)):
            with suppress(inline_code.TooMuchCode):
                list(inline_code.started_by(text_of(data), comment, runs_backticks))

    def rule(self, data):
        for listed in ("allow", "deny"):
            with suppress(BadRule):
                gate = self._gate("default", **{listed: [text_of(data)]})
                assert all(gate.check(*call).reason for call in CALLS)

    def pattern(self, data):
        (self.app / ".gitignore").write_bytes(data)
        files = IgnoreFiles(self.world.for_decision(), dot_files=False, git_files=True)
        with suppress(CannotLook):
            files.read(str(self.app), {".git", ".gitignore"})
            files.choice(f"{self.app}/src/app.py", is_folder=False)
        Overrides([text_of(data)]).choice("src/app.py", is_folder=False)
        globs.matcher(text_of(data))("a" * 40 + ".py")

    def settings(self, data):
        with suppress(SettingsError):
            parsed = document.parse_bytes(data, "settings.json")
            assert parsed.duplicates is not None
            parsed.line_of(("permissions", "allow", 0))
            self._gate("default", settings=parsed.data).check(*CALLS[0])

    def git_index(self, data):
        (self.app / ".git/index").write_bytes(data)
        with suppress(CannotLook):
            list(self._repository().tracked())

    def git_config(self, data):
        for name in ("config", "HEAD"):
            (self.app / ".git" / name).write_bytes(data)
        with suppress(CannotLook):
            self._repository().remotes()
            self._repository().branch()

    def masking(self, data):
        text = text_of(data)
        mask(text)
        mask_command(text)
        mask_input({"args": text.split(" ")})

    def transcript(self, data):
        path = self.app.parent / "transcript.jsonl"
        path.write_bytes(data)
        list(TranscriptReader().read([str(path)]))
        GrowingTranscript(str(path)).read()

    def message(self, data):
        gate = self._gate()
        gate.tell(text_of(data))
        assert gate.check("Bash", {"command": "git commit -am x && git push origin topic && npm test"}).reason
        gate.probe(text_of(data))

    def seeds(self, name):
        found = {text.encode(errors="replace") for pattern in SEEDS[name] for text in _strings_in(pattern)}
        return sorted(found) or self._made_seeds(name)

    def _made_seeds(self, name):
        if name == "git_index":
            return [self._index(version) for version in ("2", "3", "4")]
        if name == "git_config":
            return [(self.app / ".git" / file).read_bytes() for file in ("config", "HEAD")]
        if name == "settings":
            rules = {"allow": ["Bash(npm test *)"], "deny": DENIED, "defaultMode": "plan", "additionalDirectories": []}
            ours = {"hints": {DENIED[0]: "No."}, "undo": {"maxSaveMB": 1}, "programs": {"x": {"readOnly": True}}}
            return [json.dumps({"permissions": rules, "sekisho": ours, "autoMode": {"allow": ["$defaults"]}}).encode()]
        use = {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "ls"}}
        result = {"type": "tool_result", "tool_use_id": "1", "is_error": True, "content": "Permission to use"}
        turns = [("user", "<command-name>/x</command-name>"), ("user", "<a-b>c</a-b>"), ("assistant", [use])]
        records = [{"type": kind, "message": {"content": said}} for kind, said in [*turns, ("user", [result])]]
        return ["".join(json.dumps(record | {"cwd": "/a", "sessionId": "s"}) + "\n" for record in records).encode()]

    def _index(self, version):
        self._git("update-index", "--index-version", version)
        return (self.app / ".git/index").read_bytes()

    def _gate(self, mode="auto", **policy):
        return Gate(Policy(**policy), self.app, mode=mode, world=self.world)

    def _repository(self):
        return Repository(self.world.for_decision(), str(self.app))

    def _git(self, *arguments):
        env = {"HOME": str(self.app.parent), "PATH": os.environ["PATH"]}
        subprocess.run(["git", *arguments], cwd=self.app, env=env, check=True)


def _strings_in(pattern):
    """Each line of the text files that match, and each string of the Python files, whole and line by line."""
    for path in sorted(TESTS.glob(pattern)):
        text = path.read_text(encoding="utf-8")
        if path.suffix != ".py":
            yield from text.splitlines()
            continue
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield from (piece for piece in (node.value, *node.value.splitlines()) if 0 < len(piece) <= 200)
