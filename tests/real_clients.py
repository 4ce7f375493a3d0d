"""The real agent CLIs, each run in bubblewrap with no network, a bare environment, and a scratch home and /etc.

They are looked for in the folders of `$SEKISHO_TEST_CLIENTS`, then on PATH.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from jail import SYSTEM, jail

import sekisho

TESTS = Path(__file__).resolve().parent
STUBS = ("npm", "git")


def find_client(name):
    folders = os.pathsep.join(filter(None, (os.environ.get("SEKISHO_TEST_CLIENTS"), os.environ["PATH"])))
    if not (found := shutil.which(name, path=folders)):
        pytest.skip(f"{name} is neither in $SEKISHO_TEST_CLIENTS nor on PATH")
    return Path(found).resolve()


needs_lasting_copy = pytest.mark.skipif(
    any(
        Path(path).resolve().is_relative_to(tmp)
        for path in (sekisho.__file__, sys.prefix)
        for tmp in ("/tmp", "/var/tmp")
    ),
    reason="the managed scope refuses a copy of Sekisho in a temporary folder",
)


class Machine:
    """A machine for one `project`, where `npm` and `git` are stubs that only note how they were called."""

    def __init__(self, project):
        self.project = project
        self.etc = project.root / "etc"
        self.log = project.root / "ran.log"
        self.log.touch()
        self.stubs = project.root / "stubs"
        project.write(self.etc / "passwd", f"dev:x:1000:1000::{project.home}:/bin/bash\n")
        project.write(self.etc / "hosts", "127.0.0.1 localhost\n")
        for name in STUBS:
            project.write(self.stubs / name, f'#!/bin/sh\necho "{name} $*" >> {self.log}\n').chmod(0o755)
        self.node = Path(shutil.which("node") or "/usr/bin/node").resolve().parent
        self.env = project.env | {"PATH": f"{self.stubs}:{self.node}:/usr/bin:/bin", "SHELL": "/bin/bash"}

    def run(self, *command, input="", mounts=(), env=None, uid=1000):
        ours = (TESTS, Path(sekisho.__file__).parent.parent, sys.prefix, sys.base_prefix, self.node)
        links = Path(sys.executable).readlink().parent.parent if Path(sys.executable).is_symlink() else sys.prefix
        options = ["--uid", uid, "--gid", uid, "--chdir", self.project.app, "--bind", self.etc, "/etc"]
        options += ["--ro-bind-try", "/etc/ssl/certs", "/etc/ssl/certs"]  # Copilot does not start without them
        visible = (*SYSTEM, *ours, *[links] * os.path.isabs(links), *mounts)
        line = jail(*options, *command, visible=visible, writable=[self.project.root])
        return subprocess.run(
            line, env=self.env | (env or {}), input=input, capture_output=True, text=True, timeout=300
        )

    def sekisho(self, *arguments, **options):
        return self.run(sys.executable, "-m", "sekisho", *arguments, **options)

    def drive(self, host, calls, *options, aside="done", needs_results=True, mounts=(), **how):
        """Have the client's model make `calls`. Returns the text that the model got back for each."""
        program = find_client(host.partition("_")[0])
        packages = next((folder for folder in reversed(program.parents) if folder.name == "node_modules"), program)
        job = {"host": host, "program": str(program), "calls": calls, "options": options, "aside": aside}
        driver = TESTS / "hosts" / "drive_client.py"
        done = self.run(sys.executable, "-I", driver, input=json.dumps(job), mounts=[packages, *mounts], **how)
        assert done.returncode == 0, done.stderr
        results = json.loads(done.stdout)
        assert None not in results or not needs_results, done.stderr
        return results

    def ran(self):
        """The stubs' calls that a model could have made; clients also run git for themselves."""
        return [
            line for line in self.log.read_text().splitlines() if line.startswith(("npm", "mcp")) or " push" in line
        ]
