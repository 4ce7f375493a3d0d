"""Installing into Copilot CLI, Cursor and OpenCode, whose hooks are not in Claude Code's format."""

import json
import subprocess

import pytest
from hosts.hook_calls import payload, said

FILES = {
    "copilot": ".copilot/hooks/sekisho.json",
    "cursor": ".cursor/hooks.json",
    "opencode": ".config/opencode/plugins/sekisho.js",
}


def findings(project, host):
    found = json.loads(project.cli("doctor", "--json").stdout)["findings"]
    return [finding["status"] for finding in found if finding["topic"] == host]


@pytest.mark.parametrize("host", FILES)
def test_install_doctor_and_uninstall_agree(project, host):
    file = project.home / FILES[host]
    assert project.cli("install", host, "--dry-run").returncode == 0 and not file.exists()
    assert "Installed the hook" in project.cli("install", host).stdout
    assert "already installed" in project.cli("install", host).stdout
    assert findings(project, host) == ["ok"]
    file.write_text(file.read_text().replace("/bin/python", "/gone/python"))
    assert findings(project, host) == ["problem"]
    project.cli("install", host)
    assert findings(project, host) == ["ok"]
    assert "Removed the hook" in project.cli("uninstall", host).stdout
    assert not file.exists() or "entry.py" not in file.read_text()
    assert "no hook" in project.cli("uninstall", host).stdout
    assert "only the user scope" in project.cli("install", host, "--scope", "local").stderr


def test_cursors_other_hooks_stay_and_ours_fails_closed(project):
    project.settings("user", deny=["Bash(git push *)"])
    theirs = {"version": 1, "hooks": {"preToolUse": [{"command": "./audit.sh"}], "afterFileEdit": [{"command": "fmt"}]}}
    file = project.write(project.home / FILES["cursor"], theirs)
    project.cli("install", "cursor")
    audit, ours = json.loads(file.read_text())["hooks"]["preToolUse"]
    assert audit == {"command": "./audit.sh"} and ours["failClosed"]
    sent = json.dumps(payload(project, "cursor", "Shell", {"command": "git push"}))
    done = subprocess.run(ours["command"], shell=True, input=sent, env=project.env, capture_output=True, text=True)
    assert json.loads(done.stdout)["permission"] == "deny"
    project.cli("uninstall", "cursor")
    assert json.loads(file.read_text()) == theirs


@pytest.mark.parametrize(("host", "tool"), [("copilot", "Bash"), ("cursor", "Shell")])
def test_claude_codes_hook_steps_back_only_for_a_hook_that_surely_runs(project, host, tool):
    project.settings("user", deny=["Bash(git push *)"])
    project.cli("install", host)
    assert said(project, host, tool, {"command": "git push"}) is None
    file = project.home / FILES[host]
    whole = file.read_text()
    switched_off = json.dumps(json.loads(whole) | {"disableAllHooks": True})
    for text in (switched_off, whole[:-5], whole.replace("/bin/python", "/gone/python")):
        file.write_text(text)
        assert said(project, host, tool, {"command": "git push"}) == "deny"


def test_someone_elses_file_in_the_plugins_place_is_left_alone(project):
    file = project.write(project.home / FILES["opencode"], "export const Mine = 1\n")
    for command in ("install", "uninstall"):
        assert "not the plugin that Sekisho writes" in project.cli(command, "opencode").stderr
    assert file.read_text() == "export const Mine = 1\n"


def test_opencodes_patches_are_judged_file_by_file(project):
    project.settings("user", deny=["Edit(docs/**)"])
    patch = "*** Begin Patch\n*** Add File: a.txt\n+x\n*** Delete File: docs/guide.md\n*** End Patch"
    assert said(project, "opencode", "apply_patch", {"patchText": patch}) == "deny"
