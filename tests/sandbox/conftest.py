"""Real sandboxes, as the current user and, for root, as nobody too. Servers and sockets are the tests' own."""

import http.server
import json
import os
import pwd
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import filelock
import h11
import pytest

import sekisho
from sekisho.sandbox import Sandbox, readiness

SYSTEM_PYTHON = "/usr/bin/python3"


@pytest.fixture(scope="session")
def can_confine():
    if not (state := readiness()).ready:
        pytest.skip(str(state))


@pytest.fixture(scope="session")
def public_package():
    """The package, where any user can read it."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        for package in (sekisho, filelock, h11):
            shutil.copytree(Path(package.__file__).parent, f"{folder}/{package.__name__}")
        yield folder


class Site:
    """A project, and `sekisho run` in it."""

    def __init__(self, project, python=sys.executable, user=None, env=None):
        self.project, self.python, self.user = project, python, user
        self.app, self.home, self.root, self.write = project.app, project.home, project.root, project.write
        (project.root / "tmp").mkdir()
        project.env |= {"TMPDIR": str(project.root / "tmp"), "PATH": "/usr/bin:/bin"} | (env or {})
        project.write(project.home / ".gitconfig", "[user]\nname = test\nemail = test@example.com\n")

    def configure(self, sandbox=None, **permissions):
        self.project.settings("user", {"permissions": permissions, "sandbox": {"enabled": True} | (sandbox or {})})

    def start(self, command, *flags, **more):
        return self.start_python("-m", "sekisho", "run", *flags, command, **more)

    def start_python(self, *arguments, cwd=None, env=None, **more):
        if self.user:
            subprocess.run(["chown", "-hR", f"{self.user.pw_uid}:{self.user.pw_gid}", self.root], check=True)
            more |= {"user": self.user.pw_uid, "group": self.user.pw_gid, "extra_groups": []}
        argv = [self.python, *arguments]
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | more
        env = self.project.env | (env or {})
        return subprocess.Popen(argv, cwd=cwd or self.app, env=env, text=True, start_new_session=True, **streams)

    def run(self, command, *flags, input="", **more):
        with self.start(command, *flags, **more) as process:
            try:
                out, error = process.communicate(input, timeout=60)
            finally:
                process.kill()
        return subprocess.CompletedProcess(command, process.returncode, out, error)

    def script(self, code, **more):
        """Rules cannot see into a script, so only the sandbox is tested."""
        self.write(self.root / "script.py", "import os, socket, sys\n" + code)
        return self.run(f"{self.python} {self.root}/script.py", **more)

    def attempts(self, *statements, **more):
        """Each statement that went through."""
        lines = f"for line in {statements!r}:\n try: exec(line)\n except OSError: continue\n done.append(line)\n"
        result = self.script(f"import json\ndone = []\n{lines}print(json.dumps(done))", **more)
        assert result.returncode == 0, result.stderr
        self.said = result.stderr
        return json.loads(result.stdout)

    def listing(self):
        return sorted(str(path) for path in self.app.rglob("*"))

    def wait_for(self, name):
        deadline = time.monotonic() + 30
        while not (self.app / name).exists():
            assert time.monotonic() < deadline, f"{name} never appeared"
            time.sleep(0.01)


@pytest.fixture
def site(project, can_confine):
    site = Site(project)
    site.configure()
    return site


@pytest.fixture
def box(site):
    """A lasting shell, whose gate reads the settings again when they change."""
    with Sandbox(site.project.open()) as box:
        yield box


@pytest.fixture(params=["current user", "nobody"])
def each_user(request, project, can_confine):
    if request.param == "current user":
        yield request.getfixturevalue("site")
        return
    if os.geteuid() != 0:
        pytest.skip("only root can become another user")
    if not os.path.exists(SYSTEM_PYTHON) or subprocess.run([SYSTEM_PYTHON, "-c", "import tomllib"]).returncode:
        pytest.skip(f"nobody needs Python 3.11 or later at {SYSTEM_PYTHON}")
    env = {"PYTHONPATH": request.getfixturevalue("public_package")}
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are closed to other users
        site = Site(type(project)(Path(folder).resolve()), SYSTEM_PYTHON, pwd.getpwnam("nobody"), env)
        site.project.env |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.directory", "GIT_CONFIG_VALUE_0": "*"}
        site.configure()
        yield site


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.command, self.path, self.headers["Host"], body))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"served")

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.seen, running.port = [], running.server_address[1]
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()
