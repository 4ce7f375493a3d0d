"""A look at the disk that fails is unknown. It is never an empty folder or a missing file."""

import errno
import itertools
import json
import os
import subprocess
import sys

import pytest
from jail import jail

from sekisho.disk.world import CannotLook

LOOKS = ("scandir", "stat", "readlink")
READERS = [
    "grep -r KEY .",
    "cat .en*",
    "cat env-link",
    "rg --hidden KEY",
    "find . -type f -exec cat {} +",
    "git grep x",
]


def failing(monkeypatch, folder, code, is_due):
    """Make the looks under `folder` fail for which `is_due()` says so."""

    def stand_in(real):
        def look(path=".", *arguments, **options):
            is_ours = sys._getframe(1).f_globals["__name__"] == "sekisho.disk.world"
            if is_ours and str(path).startswith(str(folder)) and is_due():
                raise OSError(code, os.strerror(code))
            return real(path, *arguments, **options)

        return look

    for name in LOOKS:
        monkeypatch.setattr(os, name, stand_in(getattr(os, name)))


@pytest.mark.parametrize("look", ["entries", "kind", "read", "text", "target", "can_enter"])
@pytest.mark.parametrize("code", [errno.EMFILE, errno.EIO, errno.ENOMEM, errno.ESTALE])
def test_each_look_raises_and_names_the_path(project, monkeypatch, look, code):
    failing(monkeypatch, project.app, code, lambda: True)
    with pytest.raises(CannotLook, match=f"src.*{os.strerror(code)}"):
        getattr(project.world(), look)(f"{project.app}/src")


@pytest.mark.parametrize("name", ["missing", "README.md/x", "x" * 300, "loop", "a\0b"])
def test_what_is_not_there_is_absent(project, name):
    (project.app / "loop").symlink_to("loop")
    world, path = project.world(), f"{project.app}/{name}"
    assert (world.kind(path), world.entries(path), world.read(path), world.can_enter(path)) == (None, [], None, False)


@pytest.mark.parametrize("mode", ["default", "auto", "bypassPermissions"])
@pytest.mark.parametrize("command", [*READERS, "npm test && cp -r src copy && git push && cat env-link"])
def test_whichever_look_fails_a_denied_read_is_not_allowed(project, monkeypatch, command, mode):
    project.git("add", ".env")
    project.settings("local", deny=["Read(.env)"], additionalDirectories=["../other"])
    calls_left = [0]

    def is_due():
        calls_left[0] -= 1
        return calls_left[0] == 0

    failing(monkeypatch, project.root, errno.EIO, is_due)
    for turn in itertools.count(1):
        calls_left[0] = 0
        gate = project.open(mode=mode, journal=False)
        project.settings("local", deny=["Read(.env)", f"Read({'x' * turn})"], additionalDirectories=["../other"])
        calls_left[0] = turn
        assert gate.authorize_sync("Bash", {"command": command}).verdict == "deny"
        if calls_left[0] > 0:
            break
        assert gate.check("Bash", {"command": command}).verdict == "deny", "the failure must not be remembered"
    assert turn > 3


@pytest.mark.parametrize("command", ["npm test", "python3 src/app.py", "git push origin main", "rm -r build; make"])
def test_whichever_look_fails_auto_mode_still_answers(project, monkeypatch, command):
    calls_left = [0]

    def is_due():
        calls_left[0] -= 1
        return calls_left[0] == 0

    failing(monkeypatch, project.root, errno.EIO, is_due)
    for turn in itertools.count(1):
        calls_left[0] = 0
        gate = project.open(mode="auto", session=f"s{turn}")
        calls_left[0] = turn
        outcome = gate.authorize_sync("Bash", {"command": command}, defer=True)
        if calls_left[0] > 0:
            break
        assert outcome.verdict in ("allow", "ask", "deny")
    assert turn > 3


OUT_OF_DESCRIPTORS = """
import json, os, resource, sys
from sekisho import Gate, Policy
gate = Gate(Policy(deny=["Read(.env)"]))
def verdicts():
    return [gate.check("Bash", {"command": command}).verdict for command in sys.argv[1:]]
verdicts()
resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))
print(json.dumps(verdicts()))
"""


def test_with_no_descriptor_left_a_walk_asks(project):
    command = [sys.executable, "-c", OUT_OF_DESCRIPTORS, "grep -r KEY .", "cat .en*"]
    done = subprocess.run(command, cwd=project.app, env=project.env, capture_output=True, text=True)
    assert json.loads(done.stdout) == ["ask", "ask"], done.stderr


def without_privileges(project, command, *rules):
    """The verdict of a process to which permissions apply, even if the tests run as root."""
    script = "import sys, sekisho as s; gate = s.Gate(s.Policy(allow=['Bash'], deny=sys.argv[2:]));"
    script += "print(gate.check('Bash', {'command': sys.argv[1]}).verdict)"
    words = jail("--cap-drop", "ALL", "--chdir", project.app, visible=("/", project.root, sys.prefix))
    done = subprocess.run([*words, sys.executable, "-c", script, command, *rules], env=project.env, capture_output=True)
    return done.stdout.decode().strip() or done.stderr


@pytest.mark.parametrize(("permissions", "verdict"), [(0o000, "allow"), (0o100, "ask"), (0o500, "deny")])
def test_a_closed_folder_is_empty_only_if_its_files_cannot_be_opened(project, permissions, verdict):
    project.write("data/db/key.p12", "x").parent.chmod(permissions)
    assert without_privileges(project, "grep -r x data", "Read(*.p12)") == verdict
    (project.app / "data/db").chmod(0o700)


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("sudo grep -r x data", "ask"),
        ("chmod 700 data/db; grep -r x data", "ask"),
        ("touch x; grep -r x data", "allow"),
    ],
)
def test_a_closed_folder_is_unknown_to_a_command_that_can_open_it(project, command, verdict):
    project.write("data/db/key.p12", "x").parent.chmod(0)
    assert without_privileges(project, command, "Read(*.p12)") == verdict
    (project.app / "data/db").chmod(0o700)


def test_a_folder_too_deep_to_name_is_not_empty(project):
    folder = os.open(project.app / "docs", os.O_RDONLY)
    for _ in range(20):
        os.mkdir("d" * 250, dir_fd=folder)
        inner = os.open("d" * 250, os.O_RDONLY, dir_fd=folder)
        os.close(folder)
        folder = inner
    os.close(os.open(".env", os.O_CREAT, dir_fd=folder))
    os.close(folder)
    assert project.verdict("grep -r x docs", deny=["Read(.env)"]) == "ask"
