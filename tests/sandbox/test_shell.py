"""The shell that lasts."""

import asyncio
import fcntl
import json
import os
import socket
import threading
import time
import urllib.request

import pytest

from sekisho import Answer
from sekisho.sandbox import Sandbox, run_sync, watch

# It runs as the user under test, and prints what came of each command.
SESSION = """
import json, sys
from sekisho import Gate
from sekisho.sandbox import Sandbox
with Sandbox(Gate.open()) as box:
    print(json.dumps([[(r := box.run_sync(line, timeout=120)).status, r.text] for line in json.loads(sys.argv[1])]))
"""
SUITE = """
import multiprocessing, unittest
class Test(unittest.TestCase):
    def test_shared(self):
        with multiprocessing.Manager() as manager, multiprocessing.get_context("forkserver").Pool(2) as pool:
            shared = manager.list()
            pool.map(shared.append, range(4))
            self.assertEqual(sorted(shared), [0, 1, 2, 3])
"""
SERVER = "python3 -m http.server 8123 --bind 127.0.0.1"
FETCH = "curl -sS --retry 20 --retry-connrefused --retry-delay 1 http://127.0.0.1:8123/notes.txt 2>/dev/null"


def is_held(path):
    with open(path) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def until(condition):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def test_a_days_work_in_one_sandbox(each_user, tmp_path_factory):
    site = each_user
    site.configure(deny=["Read(.env)"])
    site.write(".gitignore", ".env\nenv-link\n.venv\n__pycache__\nheld\n")
    site.write(".env", "SECRET")
    site.write("test_it.py", SUITE)
    site.write("peek.py", "print(open('.' + 'env').read())")
    site.write("prefix.py", "import sys; print(sys.prefix)")
    lines = [
        "python3 -m venv .venv",
        "source .venv/bin/activate",
        "python prefix.py",
        {"command": f"exec setsid flock held {SERVER}", "run_in_background": True},
        FETCH,
        "python -m unittest -q",
        "git add -A && git commit -qm work && git ls-files test_it.py",
        "python peek.py",
        FETCH.replace("notes.txt", ".env"),
    ]
    # The path of a Unix socket has at most 107 bytes, and pytest's folders are deep.
    short = {} if site.user else {"TMPDIR": str(tmp_path_factory.mktemp("t"))}
    with site.start_python("-c", SESSION, json.dumps(lines), env=short) as process:
        out, errors = process.communicate(timeout=300)
    assert errors == "", errors[-2000:]
    statuses, texts = zip(*json.loads(out), strict=True)
    assert statuses == (0, 0, 0, 0, 0, 0, 0, 1, 0), texts
    assert (texts[2], texts[4], texts[6]) == (f"{site.app}/.venv", "x", "test_it.py")
    assert "OK" in texts[5] and "deny rule Read(.env)" in texts[7] and "404" in texts[8] and "SECRET" not in out
    assert not is_held(site.app / "held")


def test_the_directory_and_exports_last_and_nothing_else(site, box):
    setup = "cd src; export A='1\n2' B=b; unset LANG; C=c; f() { echo f; }; export -f f; alias ls=id; umask 77; set -ex"
    assert box.run_sync(setup + "; export BASH_ENV=app.py SHELLOPTS; false").status == 1
    assert box.cwd == str(site.app / "src")
    result = box.run_sync('echo "$A|$B|${LANG-none}|$C|$BASH_ENV|$-"; type -t f; ls app.py; umask; cd -')
    umask = run_sync(box.gate, "umask").stdout
    assert (result.stdout, result.stderr) == (f"1\n2|b|none|||hBc\napp.py\n{umask}{site.app}\n", "")
    assert box.run_sync("(cd src); unset A; exit 3").status == 3
    assert box.run_sync("pwd; echo ${A-gone}").stdout == f"{site.app}\ngone\n"


def test_the_gate_judges_a_command_from_the_shells_directory_and_with_its_exports(site, box):
    site.configure(deny=["Read(/src/app.py)", "Edit(src/util.py)", "Bash(git push *)"])
    box.run_sync("cd src; export G=git")
    assert box.run_sync("echo > util.py").status == 121
    assert "git push" in box.run_sync("$G push origin").message
    assert box.run_sync("echo $G").outcome.input == {"command": "echo $G"}


def test_an_export_that_changes_what_a_command_means_takes_its_allow_away(site):
    site.configure({"autoAllowBashIfSandboxed": False})
    site.write("bin/ls", "#!/bin/sh\necho planted").chmod(0o755)
    asked = []
    with Sandbox(site.project.open(prompter=lambda request: asked.append(request.text) or Answer("yes"))) as box:
        box.run_sync("ls; export PATH=bin:/usr/bin")
        assert box.run_sync("ls").stdout == "planted\n"
    assert asked[1:] == ["export PATH=bin:/usr/bin\nls"]


def test_what_was_exported_inside_never_reaches_a_command_outside(site):
    site.configure({"excludedCommands": ["printenv *"]}, allow=["Bash"])
    with Sandbox(site.project.open(), follow_settings=True) as box:
        box.run_sync("export MARK=1")
        outside = box.run_sync("printenv MARK")
        assert (outside.sandboxed, outside.stdout) == (False, "")
        box.run_sync("cd $TMPDIR")
        assert box.run_sync("printenv MARK").sandboxed


def test_it_confines_whatever_the_settings_say_unless_it_follows_them(site):
    site.configure({"enabled": False}, allow=["Bash"])
    for follows in (False, True):
        with Sandbox(site.project.open(), follow_settings=follows, env={"MINE": "1"}) as box:
            box.run_sync("cd src; (setsid flock ../held sleep 60 &); export B=2")
            result = box.run_sync("echo $MINE $B $PATH; ls app.py")
            assert (result.sandboxed, result.stdout) == (not follows, "1 2 /usr/bin:/bin\napp.py\n")
            until(lambda: (site.app / "held").exists() and is_held(site.app / "held"))
        assert not is_held(site.app / "held")
    with pytest.raises(RuntimeError, match="closed"):
        box.run_sync("true")


def test_a_command_is_not_run_elsewhere_when_its_directory_is_gone(site, box):
    box.run_sync("mkdir gone; cd gone")
    box.run_sync("rmdir ../gone")
    assert box.run_sync("touch x").status == 125 and box.run_sync("pwd").stdout == f"{site.app}\n"


def test_a_deferred_command_runs_once_approved_and_where_it_was_asked_for(site, box):
    site.configure(ask=["Bash(touch *)"])
    waiting = box.run_sync("touch made", defer=True, call_id="1")
    assert (waiting.ran, waiting.request.text) == (False, "touch made")
    box.run_sync("cd src")
    assert box.run_sync("touch made", answer=Answer("yes"), call_id="1").status == 0 and (site.app / "made").exists()
    gate = site.project.open()
    assert run_sync(gate, "touch single", defer=True, call_id="2").request
    assert run_sync(gate, "touch single", answer=Answer("yes"), call_id="2").sandboxed
    assert run_sync(gate, "touch refused", answer=Answer("no"), call_id="3").status == 121


def test_output_streams_while_the_command_runs(site, box):
    seen = []

    def on_output(stream, text):
        seen.append((stream, text))
        (site.app / "seen").touch()

    command = r"printf 'a\346'; until [ -e seen ]; do sleep 0.01; done; printf '\227\245'; echo e >&2"
    result = box.run_sync(command, on_output=on_output, timeout=30)
    assert (result.stdout, sorted(seen)) == ("a日", [("stderr", "e\n"), ("stdout", "a"), ("stdout", "日")])


def test_a_timeout_or_cancelling_ends_one_command_and_spares_the_rest(site, box):
    assert box.run_sync("nohup flock held sh -c 'while echo noise; do sleep 0.01; done' &").status == 0
    late = box.run_sync({"command": "echo so far; cd src; timeout 99 flock ../late sleep 60", "timeout": 1000})
    assert (late.status, late.stdout, box.cwd) == (124, "so far\n", str(site.app))

    async def cancel():
        task = asyncio.create_task(box.run("flock cancelled sleep 60"))
        await asyncio.to_thread(site.wait_for, "cancelled")
        assert (await box.run("echo beside")).stdout == "beside\n"
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)

    asyncio.run(cancel())
    until(lambda: not is_held(site.app / "late") and not is_held(site.app / "cancelled"))
    assert is_held(site.app / "held")
    assert "milliseconds" in box.run_sync({"command": "true", "timeout": "soon"}).message


def test_a_background_job_can_be_read_and_stopped(site, box):
    job = box.run_sync({"command": "echo one; flock held sleep 60", "run_in_background": True}).job
    assert until(lambda: box.output(job).stdout) == "one\n" and box.output(job).job == job
    stopped = box.stop(job)
    assert (stopped.status, stopped.job, stopped.stdout) == (137, None, "") and box.output(99).status == 125
    short = box.run_sync({"command": "sleep 60", "run_in_background": True, "timeout": 100}).job
    until(lambda: box.output(short).status == 124)


def test_a_single_command_says_that_nothing_stays_in_the_background(site):
    gate = site.project.open()
    assert "was ended with it" in run_sync(gate, "nohup sleep 60 &").message
    assert run_sync(gate, {"command": "true", "run_in_background": True}).status == 125


def test_a_published_port_leads_in_until_the_shell_closes(site, box):
    port = box.publish(8123)
    box.run_sync(f"{SERVER} & {FETCH}")
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert direct.open(f"http://127.0.0.1:{port}/notes.txt").read() == b"x\n"
    box.close()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


@pytest.mark.parametrize("can_watch", [True, False])
def test_a_denied_file_that_appears_or_is_replaced_is_hidden_from_the_next_command(site, box, monkeypatch, can_watch):
    if not can_watch:
        monkeypatch.setattr(watch, "_allowance", lambda: 3)
    site.configure(deny=["Read(.env)"])
    site.write("read.py", "import sys; print(open(sys.argv[1][::-1]).read())")

    def is_hidden(path):
        result = box.run_sync(f"python3 read.py {str(path)[::-1]}")
        return "Permission denied" in result.stderr and "started anew" in result.message

    (site.app / "docs/.env").symlink_to(site.write(site.root / "far/away/real", "x"))
    box.run_sync("mkdir -p new/deep")
    box.run_sync("true")
    assert is_hidden(site.write("new/deep/.env", "x"))
    assert is_hidden(site.write("newer/deep/.env", "x"))
    os.replace(site.write("draft", "x"), site.app / ".env")
    assert is_hidden(".env")
    assert is_hidden(site.write(site.home / ".aws/credentials", "x"))
    os.replace(site.write(site.root / "far/away/draft", "x"), site.root / "far/away/real")
    assert is_hidden(site.root / "far/away/real")
    box.gate.add_rule("Read(notes.txt)", "deny")
    assert is_hidden("notes.txt")


def test_other_changes_take_effect_and_leave_background_jobs_alone(site, box):
    box.run_sync("touch docs/a; flock held sleep 60 & sleep 0.1")
    site.write(".vscode/settings.json", "{}")
    site.project.git("config", "a.b", "c")
    box.gate.add_rule("Edit(docs/**)", "deny")
    box.gate.add_rule("Edit(*.lock)", "deny")
    site.write("write.sh", "touch docs/b a.lock .vscode/settings.json")
    assert len(box.run_sync("sh ./write.sh").blocked) == 3 and is_held(site.app / "held")


def test_only_a_command_approved_for_it_reads_what_an_ask_rule_covers(site):
    site.configure(ask=["Read(.env)"])
    with Sandbox(site.project.open(prompter=lambda _: Answer("yes"))) as box:
        assert box.run_sync("cat .env").stdout == "x\n"
        site.write("show.py", "open('.e' + 'nv')")
        assert "nobody was asked" in box.run_sync("python3 show.py").message


def test_it_outlives_the_thread_that_started_it_and_leaks_nothing(site):
    gate = site.project.open()
    asyncio.run(gate.authorize("Bash", {"command": "true"}))  # This starts the thread that lasts as long as the gate.
    before = len(os.listdir("/proc/self/fd")), threading.active_count()
    with Sandbox(gate) as box:
        asyncio.run(box.run("flock held sleep 60 & sleep 0.1"))
        assert [box.run_sync("true").message for _ in range(20)] == [""] * 20 and is_held(site.app / "held")
    until(lambda: len(os.listdir("/proc/self/fd")) <= before[0] and threading.active_count() <= before[1])


def test_a_command_that_a_hook_rewrites_is_judged_with_the_exports(site, box):
    box.run_sync("export G=git")
    reply = json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": "$G push"}}})
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": f"echo '{reply}'"}]}]}
    site.project.settings("user", {"permissions": {"deny": ["Bash(git push *)"]}, "hooks": hooks})
    assert not box.run_sync("true").ran


def test_a_command_authorized_beforehand_is_judged_again_if_the_rules_change(site, box):
    assert asyncio.run(box.authorize("touch made", call_id="1")) is None and not (site.app / "made").exists()
    box.gate.add_rule("Bash(touch *)", "deny")
    assert box.run_sync("touch made", call_id="1").status == 121


def test_an_export_that_the_rules_refuse_can_be_taken_back(site, box):
    box.run_sync("export MODE=live")
    box.gate.add_rule("Bash(export *)", "deny")
    assert [box.run_sync(line).status for line in ("true", "unset MODE", "true")] == [121, 0, 0]
