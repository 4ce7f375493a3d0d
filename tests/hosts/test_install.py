"""`install`, `uninstall` and `doctor`, on a scratch home."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from real_clients import Machine, needs_lasting_copy

from sekisho.gate.hooks import runs_ours
from sekisho.hosts import copy
from sekisho.hosts.installation import ENTRY, handler_for
from sekisho.places import config_folder, state_folder

FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}


def findings(project, status="problem"):
    done = project.cli("doctor", "--json")
    report = json.loads(done.stdout)
    assert done.returncode == (not report["ok"])
    assert all(finding["fix"] for finding in report["findings"] if finding["status"] == "problem")
    return [f"{one['topic']}: {one['text']}" for one in report["findings"] if one["status"] == status]


def copy_into(folder):
    shutil.copytree(ENTRY.parent.parent, folder / "sekisho")
    return {"PYTHONPATH": str(folder)}


@pytest.mark.parametrize("host", FILES)
def test_install_can_be_repeated_and_uninstall_restores_the_file(project, host):
    event = "BeforeTool" if host == "gemini" else "PreToolUse"
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "audit --tag sekisho"}]}
    before = (
        b"\xef\xbb\xbf" + json.dumps({"a": 1, "hooks": {event: [theirs]}}, indent="\t").replace("\n", "\r\n").encode()
    )
    file = project.write(project.home / FILES[host], "")
    file.write_bytes(before)
    assert str(ENTRY) in project.cli("install", host, "--dry-run").stdout
    assert file.read_bytes() == before
    assert f"+++ {file}" in project.cli("install", host).stdout
    installed = file.read_bytes()
    assert json.loads(installed)["hooks"][event][0] == theirs
    assert "already installed" in project.cli("install", host).stdout
    assert file.read_bytes() == installed
    assert "Removed" in project.cli("uninstall", host).stdout
    assert file.read_bytes() == before
    assert "no hook" in project.cli("uninstall", host).stdout


def test_claude_code_gets_an_isolated_interpreter_in_exec_form_that_fails_closed(project):
    project.cli("install", "claude")
    hooks = json.loads((project.home / FILES["claude"]).read_text())["hooks"]
    handler = {"type": "command", "command": sys.executable, "args": ["-I", "-S", str(ENTRY), "claude"]}
    del hooks["SessionStart"]  # It goes through a shell, which can report that Sekisho is gone.
    deciding = ("PreToolUse", "PermissionDenied", "UserPromptExpansion", "DirectoryAdded")
    assert {event: groups[0]["hooks"] for event, groups in hooks.items()} == {
        **{event: [handler | {"onFailure": "block"}] for event in deciding},
        **{event: [handler] for event in ("UserPromptSubmit", "PermissionRequest", "Stop", "SessionEnd")},
        **{event: [handler | {"async": True}] for event in ("PostToolUse", "PostToolUseFailure")},
    }


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
@pytest.mark.parametrize(
    ("host", "key", "tool"),
    [("gemini", "command", "run_shell_command"), ("codex", "command", "Bash"), ("claude", "powershell", "Bash")],
    ids=["gemini", "codex", "copilot"],
)
def test_the_line_for_windows_answers_in_powershell_or_else_blocks(project, monkeypatch, host, key, tool):
    def run(python, sent):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", "win32")
            patch.setattr(sys, "executable", str(python))
            handler = handler_for(host, "local")
        assert runs_ours(handler)
        command = ["pwsh", "-NoProfile", "-Command", handler[key]]
        env = project.env | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        done = subprocess.run(command, input=sent, cwd=project.app, env=env, capture_output=True, text=True)
        return done.returncode, '"deny"' in done.stdout, "blocked" in done.stderr

    project.settings("user", deny=["Bash(make *)"])
    python = project.root / "Jo O'Neil’s python"
    python.symlink_to(sys.executable)
    call = json.dumps({"tool_name": tool, "tool_input": {"command": "make"}})
    assert run(python, call) == (0, True, False)
    assert run(python, "garbled") == run(project.root / "gone", call) == (2, False, True)


def test_on_windows_the_clients_folder_is_in_the_profile_and_ours_stays_where_it_was(monkeypatch):
    environ = {"HOME": "/h", "USERPROFILE": "/profile"}
    assert config_folder(environ) == "/h/.claude"
    monkeypatch.setattr(sys, "platform", "win32")
    assert (config_folder(environ), state_folder(environ)) == ("/profile/.claude", "/h/.local/state/sekisho")


def test_install_replaces_older_hooks_of_ours_and_keeps_their_neighbours(project):
    old, theirs = ({"type": "command", "command": line} for line in ("sekisho hook claude", "audit"))
    file = project.settings(
        "user", {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [old, theirs]}, {"hooks": [old]}]}}
    )
    project.cli("install", "claude")
    first, second = json.loads(file.read_text())["hooks"]["PreToolUse"]
    assert first["hooks"] == [theirs]
    assert [handler["command"] for handler in second["hooks"]] == [sys.executable]


@pytest.mark.parametrize("content", ['{"hooks": ', '{"hooks": []}', '{"hooks": {"BeforeTool": {}}}', "{ // mine\n}"])
def test_a_file_that_cannot_be_changed_safely_is_left_alone(project, content):
    file = project.write(project.home / FILES["gemini"], content)
    done = project.cli("install", "gemini")
    assert (done.returncode, file.read_text()) == (2, content)
    assert str(file) in done.stderr
    assert json.loads(done.stderr.splitlines()[-1])["hooks"][0]["name"] == "sekisho"


def test_the_local_scope_stays_out_of_git_and_uninstall_points_to_it(project):
    project.cli("install", "claude", "--scope", "local")
    assert (project.app / ".claude/settings.local.json").exists()
    assert ".claude" not in project.git("status", "--porcelain").stdout
    assert "--scope local" in project.cli("uninstall", "claude").stdout
    assert not (project.home / ".claude").exists()


def test_each_hosts_own_variable_moves_its_file(project):
    env = {name: str(project.root / name) for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")}
    for host, name in zip(FILES, env, strict=True):
        project.cli("install", host, env=env)
        assert any((project.root / name).rglob("*.json"))


@needs_lasting_copy
def test_managed_files_are_readable_by_every_user(project):
    machine = Machine(project)
    done = machine.run("sh", "-c", f"umask 077; {sys.executable} -m sekisho install claude --scope managed")
    assert done.returncode == 0, done.stderr
    assert [path.stat().st_mode & 0o777 for path in sorted(machine.etc.glob("claude-code/*"))] == [0o644]


@pytest.mark.parametrize(
    ("place", "cause"), [("code/app/tools", "inside the project"), ("home/.cache/uv/x", "throw-away")]
)
def test_a_copy_that_could_be_edited_or_could_vanish_is_refused(project, place, cause):
    done = project.cli("install", "claude", env=copy_into(project.root / place), cwd=project.app / "src")
    assert done.returncode == 2
    assert cause in done.stderr
    assert "uv tool install" in done.stderr
    assert not (project.home / ".claude").exists()


def test_a_copy_in_the_temporary_folder_is_refused_for_a_lasting_home(project, monkeypatch):
    monkeypatch.setattr(copy, "PACKAGE", project.root / "sekisho")
    assert "throw-away" in copy.unfit(project.open().settings, "/home/dev/.claude/settings.json")


def test_a_copy_under_home_with_an_awkward_name_installs_from_home(project):
    env = copy_into(project.home / "it's my 道具")
    assert project.cli("install", "codex", env=env, cwd=project.home).returncode == 0
    assert any("answers" in text for text in findings(project, "note"))


def test_doctor_reports_a_healthy_setup(project):
    project.settings("user", deny=["Read(.env)"])
    for host in ("claude", "gemini"):
        project.cli("install", host)
    assert findings(project) == []
    fine = findings(project, "ok")
    assert f"settings: user: {project.home}/.claude/settings.json (1 deny)" in fine
    assert sum("answers" in text for text in fine) == 2
    assert not (project.home / ".local/state/sekisho/journal").exists()
    assert project.cli("doctor").stdout.endswith("No problems.\n")


def test_doctor_names_each_problem(project):
    env = copy_into(project.root / "tool")
    for host in FILES:
        project.cli("install", host, env=env if host == "gemini" else None)
    shutil.rmtree(env["PYTHONPATH"])
    project.settings("project", {"disableAllHooks": True, "permissions": {"deny": ["Bash(oops"]}})
    project.write(".claude/settings.local.json", "{")
    project.write(".gemini/settings.json", {"hooksConfig": {"disabled": ["sekisho"]}})
    causes = ["settings.local.json:1", "Bash(oops", "disableAllHooks", "until you trust", "does not answer", "disabled"]
    assert [cause in text for cause, text in zip(causes, findings(project), strict=True)] == [True] * 6


def test_doctor_runs_no_command_that_came_with_the_project(project):
    hooks = {
        "PreToolUse": [{"hooks": [{"type": "command", "command": f"touch {project.root}/ran; sekisho hook claude"}]}]
    }
    project.settings("project", {"hooks": hooks})
    project.write(".codex/hooks.json", {"hooks": hooks})
    assert sum("not tried" in text for text in findings(project)) == 2
    assert not os.path.exists(project.root / "ran")
