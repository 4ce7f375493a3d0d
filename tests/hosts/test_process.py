"""The hook as a process: it never fails open, and it starts quickly."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from hosts.hook_calls import payload, run_hook
from real_clients import Machine

from sekisho.cli.hook import MAX_PAYLOAD_BYTES
from sekisho.hosts.installation import ENTRY

AGENTS = ["claude", "codex", "gemini"]
# What `os`, `re` and `json` bring in comes on top of these.
STANDARD = {"__future__", "gc", "errno", "fcntl", "encodings.utf_8_sig", "_blake2", "mmap"}
# Only rarer calls need these, or the modules under them.
NOT_LOADED = """advice review.builtin review.memory hosts.reviews hosts.wording
    sandbox tui cli.app gate.auto gate.authorization gate.hooks policy.writer policy.editor
    hosts.frameworks hosts.installation hosts.health hosts.gemini hosts.codex
    history.transcripts engine.remedy""".split()


def bash(project, command="ls", host="claude", **more):
    return payload(project, host, "run_shell_command" if host == "gemini" else "Bash", {"command": command}, **more)


def imports(stderr):
    return set(re.findall(r"^import time: +\d+ \| +\d+ \| +(\S+)", stderr.decode(), re.MULTILINE))


def assert_blocks(done, cause):
    assert (done.returncode, done.stdout) == (2, b"")
    assert cause in done.stderr.decode()
    assert b"Traceback" not in done.stderr


@pytest.fixture
def copy(project):
    ignore = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(ENTRY.parent.parent, project.root / "tool/sekisho", ignore=ignore) / "cli/entry.py"


@pytest.mark.parametrize("host", AGENTS)
@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        (b"", "not JSON"),
        (b'{"tool_name": "Bash", "tool_in', "not JSON"),
        (b"\xff\xfe\xfd", "not JSON"),
        (b"[" * 200_000, "not JSON"),
        (b"[]", "must be a JSON object"),
        (b"{}", "`tool_name` is missing"),
        (b'{"tool_name": "Bash", "tool_input": "ls"}', "`tool_input` must be an object"),
        (b'{"tool_name": "Bash", "tool_input": {"command": "ls"}, "cwd": 1}', "`cwd` must be a string"),
        (b'{"hook_event_name": "PreTool\\u001bUse"}', "not an event"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_garbled_payload_blocks(project, host, sent, cause):
    assert_blocks(run_hook(project, host, sent), cause)


def test_a_huge_payload_blocks(project):
    assert_blocks(run_hook(project, "claude", b" " * (MAX_PAYLOAD_BYTES + 1)), "over the limit")


def test_a_large_file_can_still_be_written(project):
    done = run_hook(project, "claude", payload(project, "claude", "Write", {"file_path": "a", "content": "x" * 2**23}))
    assert (done.returncode, done.stdout) == (0, b"")


def test_a_byte_order_mark_changes_nothing(project):
    done = run_hook(project, "claude", b"\xef\xbb\xbf" + json.dumps(bash(project)).encode() + b"\r\n")
    assert b'"allow"' in done.stdout


@pytest.mark.parametrize("host", AGENTS)
def test_a_deleted_start_directory_blocks(project, host):
    gone = project.root / "gone"
    gone.mkdir()
    done = run_hook(project, host, bash(project, host=host, cwd=str(gone)), cwd=gone, preexec_fn=gone.rmdir)
    assert_blocks(done, "directory")


def test_an_answer_that_cannot_be_written_blocks(project):
    reader, writer = os.pipe()
    os.close(reader)
    done = run_hook(project, "claude", bash(project, "rm -rf /"), stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == 2


@pytest.mark.parametrize("module", ["__init__.py", "hosts/hook.py", "syntax/bash/parser.py"])
def test_a_module_that_does_not_import_blocks(project, copy, module):
    assert run_hook(project, "claude", bash(project), entry=copy).returncode == 0
    (copy.parent.parent / module).write_text("raise SystemExit(0)")
    assert_blocks(run_hook(project, "claude", bash(project), entry=copy), "SystemExit")


@pytest.mark.parametrize("system", ["pass", "del hook.os.fork"], ids=["posix", "no fork"])
def test_a_hook_that_runs_out_of_time_blocks(project, system):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    code = f"from sekisho.cli import hook; {system}; hook.DEADLINE_SECONDS = 1; hook.serve('claude')"
    with subprocess.Popen([sys.executable, "-c", code], env=project.env, **pipes) as hook:
        assert hook.wait(20) == 2
        assert b"no answer within" in hook.stderr.read()


def test_a_journal_that_cannot_be_written_changes_no_answer(project):
    project.write(project.home / ".local", "")
    assert b'"allow"' in run_hook(project, "claude", bash(project)).stdout


def test_the_project_and_the_environment_cannot_put_code_into_the_hook(project):
    for name in ("json.py", "sekisho/__init__.py", "sitecustomize.py"):
        project.write(name, "raise SystemExit(0)")
    done = run_hook(project, "claude", bash(project, "rm -rf /"), env={"PYTHONPATH": str(project.app)})
    assert b'"ask"' in done.stdout


def test_the_subcommand_answers_as_the_installed_hook_does(project):
    sent = bash(project, "rm -rf /", "codex")
    assert (
        project.cli("hook", "codex", input=json.dumps(sent)).stdout == run_hook(project, "codex", sent).stdout.decode()
    )
    assert project.cli("hook", "vim", input="{}").returncode == 2


def test_a_read_only_copy_that_was_never_compiled_is_cached_elsewhere(project, copy):
    machine = Machine(project)
    outside = copy.parent.parent.parent.rename(project.root.with_name(project.root.name + "-tool"))
    entry = outside / "sekisho/cli/entry.py"
    done = machine.run(sys.executable, "-I", "-S", entry, "claude", input=json.dumps(bash(project)), mounts=[outside])
    assert '"allow"' in done.stdout
    assert any((project.home / ".local/state/sekisho/bytecode").rglob("decide.*.pyc"))


@pytest.mark.parametrize("mode", ["default", "auto"])
def test_the_hook_imports_only_what_an_ordinary_call_needs(project, mode):
    project.settings("user", deny=["Read(.env)", "Bash(git push --force *)"], allow=["Bash(npm test *)"])
    sent = bash(project, "git status && npm test | tail -5 > out.txt", permission_mode=mode)
    run_hook(project, "claude", sent)
    baseline = subprocess.run(
        [sys.executable, "-I", "-S", "-X", "importtime", "-c", "import os, json"], capture_output=True
    )
    loaded = imports(run_hook(project, "claude", sent, "-X", "importtime").stderr) - imports(baseline.stderr)
    ours = {name.removeprefix("sekisho.") for name in loaded if name.startswith("sekisho.")}
    assert {name for name in loaded if not name.startswith("sekisho")} <= STANDARD
    assert "engine.decide" in ours
    assert not [name for name in ours for package in NOT_LOADED if f"{name}.".startswith(f"{package}.")]
    assert not [name for name in ours if "powershell" in name or "languages" in name]
