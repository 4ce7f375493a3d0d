"""The hook of a wheel that is installed in an environment of its own, through an upgrade of Python and a removal."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hosts.test_process import bash

ROOT = Path(__file__).parents[2]
UV = os.environ.get("UV") or shutil.which("uv")
OTHER_PYTHON = os.environ.get("SEKISHO_TEST_OTHER_PYTHON")


def build_environment(folder, python):
    """Only the package itself is built and installed. `install` borrows its dependencies from the tests' own."""
    subprocess.run([UV, "venv", "-q", "--clear", "--python", python, folder], check=True)
    subprocess.run([UV, "pip", "install", "-q", "--no-deps", "--python", folder, ROOT], check=True)


@pytest.mark.skipif(not (UV and OTHER_PYTHON), reason="needs uv, and another Python in SEKISHO_TEST_OTHER_PYTHON")
def test_the_hook_outlasts_another_python_and_says_what_to_do_once_it_is_gone(project):
    tool = project.root / "tool"
    build_environment(tool, sys.executable)
    borrowed = next(path for path in sys.path if path.endswith("site-packages"))
    next(tool.glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text(borrowed)
    for host in ("claude", "codex"):
        done = subprocess.run([tool / "bin/sekisho", "install", host], env=project.env, cwd=project.app, text=True)
        assert done.returncode == 0
    hooks = json.loads((project.home / ".claude/settings.json").read_text())["hooks"]
    deciding, on_start = (hooks[event][0]["hooks"][0] for event in ("PreToolUse", "SessionStart"))
    codex = json.loads((project.home / ".codex/hooks.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]

    def run(line, command=""):
        sent = json.dumps(bash(project, command))
        return subprocess.run(line, shell=isinstance(line, str), input=sent, env=project.env, text=True, **captured)

    captured = {"capture_output": True}
    before = sorted(tool.glob("lib/python*"))
    build_environment(tool, OTHER_PYTHON)
    assert sorted(tool.glob("lib/python*")) != before
    line = [deciding["command"], *deciding["args"]]
    assert '"allow"' in run(line, "for f in a b; do echo $f; done").stdout
    assert '"ask"' in run(line, f"echo x > {deciding['args'][2]}").stdout

    shutil.rmtree(tool)
    for handler, host in ((on_start, "claude"), (codex, "codex")):
        said = run(handler["command"]).stderr
        assert f"uv tool install {ROOT}" in said and f"sekisho uninstall {host}" in said
