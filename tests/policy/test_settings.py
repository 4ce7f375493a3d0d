"""Scopes, trust and reloading, on real files and real git."""

import json
import os
import plistlib

import pytest

from sekisho import Gate
from sekisho.policy import managed
from sekisho.policy.settings import Settings

MAKE = {"command": "make"}
LOCAL = ".claude/settings.local.json"


def make(gate):
    return gate.check("Bash", MAKE).verdict


def managed_gate(project, **files):
    for name, content in files.items():
        folder = project.root / "managed"
        project.write(
            folder / ("managed-settings.json" if name == "main" else f"managed-settings.d/{name}.json"), content
        )
    return Gate(Settings(str(project.app), project.world(), managed_folder=str(project.root / "managed")))


def test_a_reason_names_the_file_and_line_of_its_rule(project):
    path = project.settings("user", deny=["Bash(ls)", "Bash(make *)"])
    rule = project.open().check("Bash", MAKE).deciding.rule
    assert (rule.scope, rule.file, rule.line) == ("user", str(path), 5)


def test_managed_rules_only_drops_every_other_scope(project):
    project.settings("user", allow=["Bash(make)"])
    assert make(managed_gate(project, main={})) == "allow"
    assert make(managed_gate(project, extra={"allowManagedPermissionRulesOnly": True})) == "ask"


def test_later_managed_files_rank_higher_and_a_bad_entry_voids_nothing(project):
    first = {"permissions": {"defaultMode": "plan", "deny": [7, "Bash(oops", "Bash(make)"]}}
    gate = managed_gate(project, main=first, z={"permissions": {"defaultMode": "dontAsk"}})
    assert (gate.mode, gate.check("Bash", MAKE).deciding.code, len(gate.policy.problems)) == ("dontAsk", "rule", 2)


def test_flags_are_a_scope(project):
    assert make(project.open(allowed_tools=["Bash(git log *),Read Bash(make)"])) == "allow"
    assert make(project.open(settings='{"permissions": {"deny": ["Bash(make)"]}}')) == "deny"
    extra = project.write("../other/extra.json", {"permissions": {"deny": ["Read(/data.txt)"]}})
    gate = project.open(settings=str(extra), add_dirs=["../other"])
    assert [gate.check("Read", {"file_path": f"../other/{name}"}).verdict for name in ("data.txt", "x")] == [
        "deny",
        "allow",
    ]
    assert "no such file" in project.open(settings="missing.json").check("Bash", {"command": "ls"}).reason


def test_what_loosens_waits_for_trust(project):
    project.settings("project", allow=["Bash(make)"], deny=["Bash(ls)"], defaultMode="acceptEdits")
    gate = project.open()
    assert (gate.mode, make(gate), gate.check("Bash", {"command": "ls"}).verdict) == ("default", "ask", "deny")
    assert "now allowed: Bash(make)" in project.cli("trust").stdout
    assert (make(gate), project.open().mode) == ("allow", "acceptEdits")
    assert not (project.home / ".claude.json").exists()
    project.cli("trust", "--revoke")
    assert make(gate) == "ask"


def test_trust_does_not_pass_to_a_nested_repository(project):
    project.trust()
    for folder in ("src", "packages/api"):
        project.write(f"{folder}/.claude/settings.json", {"permissions": {"allow": ["Bash(make)"]}})
    project.git("init", "-q", "packages/api")
    assert [make(project.open(project.app / folder)) for folder in ("src", "packages/api")] == ["allow", "ask"]


@pytest.mark.parametrize("update", [[], ["--index-version", "4"], ["--split-index"]])
def test_a_tracked_local_file_counts_as_the_projects(project, update):
    project.settings("local", allow=["Bash(make)"])
    project.write(".a/first", "x")
    project.git("add", ".a", "src")
    gate = project.open()
    assert make(gate) == "allow"
    project.git("add", "-f", LOCAL)
    project.git("update-index", *update)
    assert make(gate) == "ask"


def test_a_local_file_behind_a_link_or_outside_git_waits_for_trust(project):
    project.write("../other/" + LOCAL, {"permissions": {"allow": ["Bash(make)"]}})
    (project.app / ".claude").symlink_to("../other/.claude")
    assert (make(project.open()), make(project.open(project.app / "../other"))) == ("ask", "ask")


def test_worktrees_and_subfolders_use_the_main_checkouts_local_file(project):
    project.git("commit", "-q", "--allow-empty", "-m", "first")
    project.git("worktree", "add", "-q", "../tree")
    project.settings("local", allow=["Bash(make)"])
    assert (make(project.open(project.app / "../tree")), make(project.open(project.app / "src"))) == ("allow", "allow")
    project.write("../other/.git", (project.app / "../tree/.git").read_text())
    assert make(project.open(project.app / "../other")) == "ask"


@pytest.mark.parametrize(
    ("chosen", "mode"), [("bypassPermissions", "default"), ("auto", "plan"), ("dontAsk", "dontAsk")]
)
def test_a_project_cannot_choose_auto_or_bypass(project, chosen, mode):
    project.trust()
    project.settings("user", defaultMode="plan")
    project.settings("project", defaultMode=chosen)
    assert project.open().mode == mode


def test_an_edit_applies_from_the_next_call(project):
    gate = project.open()
    real = project.write(project.home / "dotfiles/settings.json", {"permissions": {"allow": ["Bash(make)"]}})
    (project.home / ".claude").mkdir()
    (project.home / ".claude/settings.json").symlink_to(real)
    assert make(gate) == "allow"
    project.write(real, {"permissions": {"deny": ["Bash(make)"]}})
    assert make(gate) == "deny"
    real.unlink()
    assert make(gate) == "ask"


def test_settings_are_protected_under_their_real_names(project):
    project.write("dotfiles/settings.json", {})
    (project.home / ".claude").symlink_to(project.app / "dotfiles")
    gate = project.open(settings=str(project.write("extra.json", {})), mode="acceptEdits")
    names = ("extra.json", "dotfiles/settings.json", "dotfiles/new.json", "other.json")
    assert [gate.check("Write", {"file_path": name}).verdict for name in names] == ["ask", "ask", "ask", "allow"]


def test_a_file_saved_on_windows_reads_the_same(project):
    text = json.dumps({"permissions": {"deny": ["Bash(make)"]}}, indent=2).replace("\n", "\r\n")
    project.settings("project", "\ufeff" + text)
    assert project.open().check("Bash", MAKE).deciding.rule.line == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n  "permissions": {"deny": ["Bash(ls)",]}}', "settings.json:2:"),
        ('{"permissions": {"deny": "Bash(ls)"}}', "must be a list"),
        ('{"permissions": {"deny": ["Bash(ls)"], "deny": []}}', "written twice"),
        ('{"Permissions": {"deny": ["Bash(ls)"]}}', "must be written `permissions`"),
        (" " * 11_000_000, "10 MB"),
    ],
    ids=["comma", "shape", "twice", "case", "size"],
)
def test_nothing_is_allowed_while_a_file_is_broken(project, text, cause):
    project.settings("project", text)
    project.settings("user", deny=["Bash(make)"])
    gate = project.open(mode="bypassPermissions")
    decision = gate.check("Read", {"file_path": "README.md"})
    assert (decision.verdict, make(gate)) == ("ask", "deny")
    assert cause in decision.reason


def test_a_settings_file_that_is_a_pipe_does_not_hang(project):
    (project.app / ".claude").mkdir()
    os.mkfifo(project.app / ".claude/settings.json")
    assert project.open().check("Bash", {"command": "ls"}).deciding.code == "broken-settings"


@pytest.mark.parametrize("rule", ["Bash(make *", "Bsh(make *)", "Bash:make *", "Bsh(make *"])
def test_what_a_mistyped_deny_rule_was_meant_to_stop_asks(project, rule):
    project.settings("user", allow=["Bash"], deny=[rule])
    decision = project.open().check("Bash", {"command": "make all"})
    assert (decision.verdict, decision.deciding.rule.line) == ("ask", 7)
    assert "did you mean" in decision.problems[0].message
    assert project.open().check("Bash", {"command": "npm test"}).verdict == "allow"


def test_managed_files_that_cannot_be_listed_allow_nothing(project):
    (project.root / "managed").mkdir()
    (project.root / "managed/managed-settings.d").symlink_to("managed-settings.d")
    decision = managed_gate(project).check("Bash", {"command": "ls"})
    assert decision.verdict == "ask"
    assert "managed-settings.d" in decision.reason


@pytest.fixture
def profiles(project, monkeypatch):
    """Writes macOS device profiles, the highest first."""

    def write(*contents):
        paths = [project.root / f"{index}.plist" for index in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(plistlib.dumps(content))
        monkeypatch.setattr(managed, "device_profiles", lambda user: list(map(str, paths)))

    return write


STALE = {"permissions": {"allow": ["Bash(make)"], "defaultMode": "acceptEdits"}}


@pytest.mark.parametrize(
    ("contents", "verdict", "mode"),
    [
        ([{"model": "m"}], "ask", "default"),
        ([{"model": "m"}, STALE], "ask", "default"),
        ([{}, {"wslInheritsWindowsSettings": True}], "allow", "acceptEdits"),
        ([{"model": "m", "managedSourcesBehavior": "merge"}], "allow", "default"),
        ([{"model": "m"}, {"managedSourcesBehavior": "merge"}], "ask", "default"),
    ],
    ids=["one profile", "two profiles", "no policy", "merged", "a lower one cannot merge itself"],
)
def test_only_the_first_managed_source_with_a_policy_applies(project, profiles, contents, verdict, mode):
    profiles(*contents)
    gate = managed_gate(project, main=STALE, extra=STALE)
    assert (make(gate), gate.mode) == (verdict, mode)


def test_a_skipped_managed_source_still_locks_the_sandbox(project, profiles):
    profiles({"model": "m"})
    network = {"allowManagedDomainsOnly": True, "allowAllUnixSockets": True}
    policy = managed_gate(project, main={"sandbox": {"network": network}}).policy
    assert policy.values("sandbox", "network") == [{"allowManagedDomainsOnly": True}]


@pytest.mark.parametrize(
    ("value", "is_off"), [("disabled", True), ("Disable ", True), (1, True), ("enable", False), (False, False)]
)
def test_a_mistyped_value_still_disables_a_mode(project, value, is_off):
    project.settings("user", disableBypassPermissionsMode=value, disableAutoMode=value)
    modes = [project.open(mode=mode).mode for mode in ("bypassPermissions", "auto")]
    assert modes == (["default", "default"] if is_off else ["bypassPermissions", "auto"])


def test_a_restriction_written_as_text_holds(project):
    project.settings("user", allow=["Bash(make)", "Read"], blockReadsOutsideWorkingDirectories="true")
    assert project.open().check("Read", {"file_path": "../other/data.txt"}).verdict == "deny"
    assert make(managed_gate(project, main={"allowManagedPermissionRulesOnly": "true"})) == "ask"
