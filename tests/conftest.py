"""A scratch project and home for every test. Nothing here reads or writes the machine's own agent settings."""

import json
import os
import shlex
import subprocess
import sys

import pytest
from hypothesis import settings
from jail import jail

from sekisho import Gate, Policy, World

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

FILES = """README.md package.json notes.txt .env .env.example src/app.py src/util.py src/.env docs/guide.md
    secrets/key.pem build/out.o packages/api/index.js ../other/data.txt""".split()
LINKS = {"env-link": ".env", "other-link": "../other", "readme-link": "README.md"}


class Project:
    """`app` is a git repository with a few files and links, `home` the home folder, and `env` a bare environment."""

    def __init__(self, root):
        self.root = root
        self.app = root / "code" / "app"
        self.home = root / "home"
        self.env = {"HOME": str(self.home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        for name in FILES:
            self.write(name, "x\n")
        self.write(self.home / ".ssh/id_rsa", "x\n")
        for name, target in {**LINKS, "key-link": self.home / ".ssh/id_rsa"}.items():
            (self.app / name).symlink_to(target)
        self.git("init", "-q", "-b", "main")
        self.git("remote", "add", "origin", "https://git.example.com/acme/app.git")

    def write(self, name, content):
        """Write text, or anything else as JSON, at a path from `app`."""
        path = self.app / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2), encoding="utf-8")
        return path

    def settings(self, scope, content=None, **permissions):
        folder = self.home if scope == "user" else self.app
        name = "settings.local.json" if scope == "local" else "settings.json"
        return self.write(folder / ".claude" / name, {"permissions": permissions} if content is None else content)

    def trust(self, folder=None):
        """As Claude Code records it."""
        self.write(
            self.home / ".claude.json", {"projects": {str(folder or self.app): {"hasTrustDialogAccepted": True}}}
        )

    def git(self, *arguments, cwd=None):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        command = ["git", *identity, *arguments]
        return subprocess.run(command, cwd=cwd or self.app, env=self.env, check=True, capture_output=True, text=True)

    def world(self):
        return World(self.env)

    def gate(self, mode=None, **policy):
        """A self-contained gate."""
        return Gate(Policy(**policy), self.app, mode=mode, world=self.world())

    def open(self, cwd=None, **options):
        """A gate on the settings files."""
        return Gate.open(cwd or self.app, world=self.world(), **options)

    def verdict(self, command, mode=None, **policy):
        return self.gate(mode, **policy).check("Bash", {"command": command}).verdict

    def cli(self, *arguments, input="", env=None, cwd=None):
        command = [sys.executable, "-m", "sekisho", *map(str, arguments)]
        env = self.env | (env or {})
        return subprocess.run(command, cwd=cwd or self.app, env=env, input=input, capture_output=True, text=True)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path.resolve())


@pytest.fixture(scope="session")
def shared_project(tmp_path_factory):
    """For tests that change nothing."""
    return Project(tmp_path_factory.mktemp("shared").resolve())


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path_factory.getbasetemp() / "unused-home"))
    for name in ("CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "XDG_STATE_HOME"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def shell(project):
    """Run a bash script in which `sekisho` is the command and `$PUSH` a hook's payload that the project denies.

    With `mounts`, it runs under bubblewrap, with no network and nothing writable but the project's root and those.
    """
    project.settings("project", deny=["Bash(git push *)"])
    call = {"tool_name": "Bash", "tool_input": {"command": "git push"}, "cwd": str(project.app), "session_id": "s"}

    def run(script, mounts=None):
        command = ["bash", "-c", f'sekisho() {{ {shlex.quote(sys.executable)} -m sekisho "$@"; }}\n{script}']
        if mounts is not None:
            command = jail(*mounts, writable=[project.root]) + command
        env = project.env | {"PUSH": json.dumps(call)}
        how = {"stdin": subprocess.DEVNULL, "capture_output": True, "start_new_session": True, "timeout": 60}
        done = subprocess.run(command, cwd=project.app, env=env, text=True, errors="replace", **how)
        assert "Traceback" not in done.stderr and "Exception ignored" not in done.stderr, done.stderr
        return done

    return run
