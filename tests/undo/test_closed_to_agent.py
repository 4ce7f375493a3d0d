"""The agent can list saved calls, but can neither read the store nor restore from it."""

import pytest
from hosts.hook_calls import said
from jail import jail

MODES = ("default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions")
STORE = "~/.local/state/sekisho/undo"


@pytest.fixture
def saved(scene):
    scene.act("rm .env")
    (scene.app / "way").symlink_to(scene.store.parent)
    return scene


def verdicts(scene, tool, given):
    gate = scene.project.gate(allow=["Bash", "PowerShell", "Read", "Read(//**)"], additional_directories=["~"])
    return {gate.check(tool, given, mode=mode).verdict for mode in MODES}


@pytest.mark.parametrize(
    "command",
    [
        f"cat {STORE}/contents/*",
        f"cd {STORE}/calls && head *",
        "cat way/undo/contents/*",
        "grep -r TOKEN ~/.local",
        "grep -R TOKEN .",
        "find ~/.local -type f | xargs cat",
        "find ~ -type f -exec cat {} +",
        "tar czf all.tgz ~/.local/state",
        "cp -r ~/.local/state copy",
        "mv ~/.local/state moved",
        f"python3 -c 'print(1)' < {STORE}/usage",
        f"f() {{ cat {STORE}/usage; }}; f",
    ],
)
def test_no_reader_reaches_the_store(saved, command):
    assert verdicts(saved, "Bash", {"command": command}) == {"deny"}


@pytest.mark.parametrize("command", [f"some-tool {STORE}/usage", 'cat ~/.local/state/"$NAME"/undo/usage'])
def test_what_may_reach_it_asks(saved, command):
    assert "allow" not in verdicts(saved, "Bash", {"command": command})


def test_no_tool_reaches_the_store(saved):
    content = str(next(saved.store.glob("contents/*")))
    assert verdicts(saved, "Read", {"file_path": content}) == {"deny"}
    assert verdicts(saved, "Grep", {"pattern": "TOKEN", "path": "~/.local"}) == {"deny"}
    assert verdicts(saved, "PowerShell", {"command": f"Get-Content {content}"}) == {"deny"}
    assert said(saved.project, "claude", "Read", {"file_path": content}, permission_mode="bypassPermissions") == "deny"
    assert saved.project.gate().readable([content, "README.md"]) == ["README.md"]


@pytest.mark.parametrize(
    "command", ["grep -r TOKEN .", "rg TOKEN ~", "ls -R ~", "du -sh ~", "cat src/sekisho/undo/a.py"]
)
def test_what_does_not_open_it_is_left_alone(saved, command):
    assert saved.project.verdict(command, "bypassPermissions") == "allow"


def test_a_sandboxed_command_cannot_read_it(saved):
    jail()
    saved.project.settings("user", {"sandbox": {"filesystem": {"allowRead": [str(saved.store), "~"]}}})
    saved.write("look.sh", f"cat README.md; cat {STORE}/contents/*; ls {STORE}")
    done = saved.project.cli("run", "--sandbox", "sh look.sh")
    assert done.stdout == "x\n" and "Permission denied" in done.stderr


@pytest.mark.parametrize(
    "command",
    [
        "sekisho undo --yes",
        "yes | sekisho undo",
        "sekisho undo list --yes",
        "python -m sekisho undo -y",
        "sekisho undo $A",
    ],
)
def test_restoring_needs_a_person(scene, command):
    assert scene.project.verdict(command, "bypassPermissions", allow=["Bash"]) == "ask"
    assert scene.hook(command)["permissionDecision"] in ("ask", "deny")


def test_listing_needs_nobody(scene):
    assert scene.project.verdict("sekisho undo --list --json") == "allow"
