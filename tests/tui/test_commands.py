"""`sekisho permissions` in scripts."""

import json

import pytest
from tui.driving import saved


def listed(project, *flags):
    return json.loads(project.cli("permissions", *flags, "list", "--json").stdout)


@pytest.mark.parametrize("scope", ["user", "project", "local"])
def test_a_rule_is_added_listed_and_removed(project, scope):
    assert project.cli("permissions", "add", "deny", "Bash(ls *)", "--scope", scope).returncode == 0
    (rule,) = listed(project)["rules"]
    assert (rule["list"], rule["text"], rule["scope"], rule["line"]) == ("deny", "Bash(ls *)", scope, 4)
    assert project.verdict("ls") == "allow" != project.open().check("Bash", {"command": "ls"}).verdict
    assert project.cli("permissions", "remove", "Bash(ls *)").returncode == 0
    assert project.open().policy.rules == []


def test_adding_twice_changes_nothing(project):
    user = project.settings("user", '\ufeff{"permissions": {"ask": ["WebSearch"]}}\r\n')
    before = user.read_bytes()
    result = project.cli("permissions", "add", "ask", "WebSearch", "--scope", "user")
    assert (result.returncode, user.read_bytes()) == (0, before)
    assert "already" in result.stdout


def test_a_misspelt_tool_is_refused_unless_forced(project):
    result = project.cli("permissions", "add", "allow", "Reed")
    assert result.returncode == 2
    assert "did you mean Read?" in result.stderr
    assert not (project.app / ".claude").exists()
    assert project.cli("permissions", "add", "allow", "Reed", "--force").returncode == 0


def test_remove_does_not_guess_between_scopes(project):
    local, user = (project.settings(scope, deny=["WebSearch"]) for scope in ("local", "user"))
    assert "--scope" in project.cli("permissions", "remove", "WebSearch").stderr
    assert "still in the user" in project.cli("permissions", "remove", "deny", "WebSearch", "--scope", "local").stderr
    assert (saved(local)["permissions"]["deny"], saved(user)["permissions"]["deny"]) == ([], ["WebSearch"])
    assert project.cli("permissions", "remove", "allow", "WebSearch").returncode == 2


def test_a_rule_is_removed_from_a_local_file_left_in_the_start_directory(project):
    left = project.write("src/.claude/settings.local.json", {"permissions": {"allow": ["Bash(make"]}})
    assert project.cli("permissions", "remove", "Bash(make", cwd=project.app / "src").returncode == 0
    assert saved(left)["permissions"]["allow"] == []


def test_a_directory_names_the_same_folder_from_any_start_directory(project):
    assert project.cli("permissions", "add-dir", "../../other", cwd=project.app / "src").returncode == 0
    assert listed(project)["directories"][1]["path"] == str(project.app.parent / "other")
    assert project.cli("permissions", "remove-dir", "../other/").returncode == 0
    assert project.open().policy.directories == []
    assert "is not a folder" in project.cli("permissions", "add-dir", "README.md").stderr


def test_without_a_terminal_the_list_is_printed_as_text(project):
    project.settings("project", allow=["Bash(echo \x1b[2J)"])
    result = project.cli("allowed-tools")
    assert result.returncode == 0
    assert r"Bash(echo \x1b[2J) project .claude/settings.json:4 [held]" in " ".join(result.stdout.split())


def test_the_printed_list_masks_secrets_and_the_json_is_exact(project):
    rule = "Bash(API_TOKEN=a1b2c3d4e5f6 make deploy)"
    project.settings("user", allow=[rule])
    assert "a1b2c3d4e5f6" not in project.cli("permissions", "list").stdout
    assert listed(project)["rules"][0]["text"] == rule


def test_flags_count_before_and_after_list(project):
    after = json.loads(project.cli("permissions", "list", "--json", "--allowedTools", "Read").stdout)
    assert listed(project, "--allowedTools", "Read") == after
    assert after["rules"][0]["read_only"] is True


def test_a_list_that_lacks_a_broken_file_fails(project):
    project.settings("project", "{")
    result = project.cli("permissions", "list", "--json")
    assert result.returncode == 2
    assert "settings.json:1:2" in json.loads(result.stdout)["problems"][0]


@pytest.mark.parametrize("words", ["list", "add allow Read", "remove Read", "add-dir ../other", ""])
def test_scripts_do_not_import_textual(project, words):
    imports = project.cli("permissions", *words.split(), env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "sekisho.tui.dialog.entries" in imports
    assert "textual" not in imports
