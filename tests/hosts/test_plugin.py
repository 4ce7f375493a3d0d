"""The Claude Code plugin, and the marketplace that offers it."""

import json
import sys
from pathlib import Path

from hosts.test_real_clients import shell
from real_clients import Machine, find_client

from sekisho.hosts.installation import EVENTS

ROOT = Path(__file__).parents[2]


def test_the_plugin_hears_every_event_that_the_installed_hook_does():
    """At the start of a session the installed hook only checks that its own files are there."""
    heard = json.loads((ROOT / "plugin/hooks/hooks.json").read_text())["hooks"].keys()
    assert heard == set(EVENTS["claude"]) - {"SessionStart"}


def test_the_plugin_installs_from_the_marketplace_and_enforces_a_rule(project):
    claude, machine = find_client("claude"), Machine(project)
    project.write(machine.stubs / "sekisho", f'#!/bin/sh\nexec {sys.executable} -m sekisho "$@"\n').chmod(0o755)
    project.settings("user", deny=["Bash(git push *)"])
    mounts = [ROOT / "plugin", ROOT / ".claude-plugin"]
    for words in (("marketplace", "add", ROOT), ("install", "sekisho@sekisho")):
        done = machine.run(claude, "plugin", *words, mounts=[claude.parent, *mounts])
        assert done.returncode == 0, done.stdout + done.stderr
    calls = shell("claude", "sh -c 'git -C . push'")
    (said,) = machine.drive("claude", calls, "--dangerously-skip-permissions", mounts=mounts)
    assert "Sekisho" in said and machine.ran() == []
