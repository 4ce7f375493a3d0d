"""A gate whose tools run elsewhere allows nothing on a guess."""

import json
import subprocess
import sys

import pytest

from sekisho import Answer, Gate, Policy, RemoteDisk

NO_LINKS = RemoteDisk(home="/home/agent", links=False)
GUARDED = Policy(
    allow=["Bash", "Read", "Edit"], deny=["Read(.env)", "Read(~/.ssh/**)", "Edit(src/keep/**)", "Bash(curl *)"]
)
NEED_A_LOOK = [
    "grep -r X .",
    "rg --hidden X",
    "cat .e*",
    "find . -type f -exec cat {} +",
    "find . -type f | xargs cat",
    "for f in .*; do cat $f; done",
    "rm -r src",
    "mv src old",
    "cp -r . /tmp/copy",
    "tar cf - .",
    "git diff",
    "git grep X",
    "sh -c 'cat .e*'",
]


def verdict(gate, command):
    return gate.check("Bash", {"command": command}).verdict


@pytest.mark.parametrize("disk", [False, NO_LINKS])
@pytest.mark.parametrize("mode", ["default", "auto", "bypassPermissions"])
def test_what_needs_a_look_asks(disk, mode):
    gate = Gate(GUARDED, "/workspace", disk=disk, mode=mode)
    found = {command: gate.authorize_sync("Bash", {"command": command}, defer=True).verdict for command in NEED_A_LOOK}
    assert found == dict.fromkeys(NEED_A_LOOK, "ask")


@pytest.mark.parametrize("command", ["cat *.md; curl x", "cat *.md .env", "git status && cat /home/agent/.ssh/id"])
def test_a_deny_stands_beside_a_failed_look(command):
    gate = Gate(GUARDED, "/workspace", disk=NO_LINKS)
    assert gate.authorize_sync("Bash", {"command": command}, answer=Answer("yes")).verdict == "deny"


def test_a_name_may_be_a_link_wherever_that_matters():
    def verdicts(policy, mode="default", disk=False):
        gate = Gate(policy, "/workspace", disk=disk, mode=mode)
        write = gate.check("Write", {"file_path": "src/a.py", "content": ""})
        return [verdict(gate, "ls"), verdict(gate, "cat a.md"), write.verdict]

    assert verdicts(Policy(), "acceptEdits") == ["allow", "ask", "ask"]
    assert verdicts(Policy(allow=["Bash", "Edit"])) == ["allow", "allow", "ask"]
    assert verdicts(Policy(), "bypassPermissions") == ["allow", "allow", "allow"]
    assert verdicts(GUARDED, "bypassPermissions") == ["allow", "ask", "ask"]
    assert verdicts(Policy(allow=["Edit(src/**)"], deny=["Read(.env)"]), disk=NO_LINKS) == ["allow"] * 3


def test_rules_for_commands_work_as_ever():
    gate = Gate(Policy(allow=["Bash(npm test)"], deny=["Read(.env)"]), "/workspace", disk=NO_LINKS)
    assert verdict(gate, "cd web && npm test 2>&1 | tail -5") == "allow"
    request = gate.authorize_sync("Bash", {"command": "make lint"}, defer=True).request
    assert gate.authorize_sync("Bash", {"command": "make lint"}, answer=Answer("always", request=request.id)).allowed
    assert verdict(gate, "make lint") == "allow"


def test_a_folder_of_the_same_name_on_this_machine_is_not_looked_at(project):
    (project.app / "a.md").write_text("the service's own file\n")
    gate = Gate(Policy(), project.app, disk=False)
    request = gate.authorize_sync("Write", {"file_path": "a.md", "content": "new"}, defer=True).request
    assert "own file" not in json.dumps(request.as_json())


@pytest.mark.parametrize(("cwd", "options"), [("workspace", {}), (None, {}), ("/workspace", {"undo": True})])
def test_what_cannot_work_is_refused(cwd, options):
    with pytest.raises((ValueError, NotADirectoryError), match=r"absolute|undo"):
        Gate(Policy(), cwd, disk=False, **options)


def test_deciding_in_the_container_and_approving_on_the_service(project, pytestconfig):
    """Each message goes to a new process, and only JSON passes between the two sides."""
    page = (pytestconfig.rootpath / "docs/remote.md").read_text(encoding="utf-8")
    (project.app / "decide.py").write_text(page.split("```python fragment\n")[1].split("```")[0])
    (project.app / ".env").write_text("X=1\n")
    state = None

    def send(command, answer=None):
        nonlocal state
        message = json.dumps({"tool": "Bash", "input": {"command": command}, "state": state, "answer": answer})
        options = {"cwd": project.app, "env": project.env, "text": True}
        reply = json.loads(subprocess.check_output([sys.executable, "-I", "decide.py"], input=message, **options))
        state = reply["state"]
        return reply

    assert [send(command)["verdict"] for command in ("grep -r X .", "cat *.py")] == ["deny", "allow"]
    yes = {"choice": "yes", "request": send("make")["request"]["id"], "by": "ana"}
    assert [send("make", yes)["verdict"] for _ in range(2)] == ["allow", "deny"]
