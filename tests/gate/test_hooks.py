import asyncio
import json
import os
import shlex
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sekisho import Gate
from sekisho.gate.hooks import runs_ours
from sekisho.hosts.installation import handler_for
from sekisho.policy.settings import Settings


def saying(**specific):
    return "echo " + shlex.quote(json.dumps({"hookSpecificOutput": specific}))


def hooks(*handlers, event="PreToolUse", matcher="Bash"):
    handlers = [{"type": "command", "command": one} if isinstance(one, str) else one for one in handlers]
    return {"hooks": {event: [{"matcher": matcher, "hooks": handlers}]}}


def bash(project, command, **options):
    return project.open(**options).authorize_sync("Bash", {"command": command}, defer=True)


ALLOW = saying(permissionDecision="allow")
BLOCK = "echo 'not today' >&2; exit 2"


def test_exit_2_blocks_against_an_allow_rule_and_another_hooks_allow(project):
    project.settings("user", hooks(ALLOW, BLOCK) | {"permissions": {"allow": ["Bash"]}})
    outcome = bash(project, "make")
    assert (outcome.verdict, outcome.answered_by) == ("deny", "hook") and "not today" in outcome.message
    assert bash(project, "make", hooks=False).allowed


@pytest.mark.parametrize("others", [[], ["true"]])
def test_cancelling_a_call_ends_its_hook_and_is_recorded(project, journal, others):
    project.settings("user", hooks("echo $$ > new; mv new pid; exec sleep 30", *others))

    async def cancel():
        task = asyncio.create_task(project.open().authorize("Bash", {"command": "ls"}))
        while not (project.app / "pid").exists():
            await asyncio.sleep(0.01)
        task.cancel()

    began = time.monotonic()
    asyncio.run(cancel())  # which waits for the hook's thread
    assert time.monotonic() - began < 20
    with pytest.raises(ProcessLookupError):
        os.kill(int((project.app / "pid").read_text()), 0)
    assert [(entry.verdict, entry.code) for entry in journal()] == [("deny", "interrupted")]


@pytest.mark.parametrize(
    ("handler", "cause"),
    [
        ({"type": "prompt", "prompt": "Is it safe?"}, "command or http"),
        ({"command": BLOCK}, "command or http"),
        ({"type": "command", "command": "yes"}, "over the limit of 16 MB"),
    ],
)
def test_a_hook_of_another_type_or_with_endless_output_fails_aloud(project, handler, cause):
    project.settings("user", hooks(handler))
    assert cause in bash(project, "ls").notices[0]
    project.settings("user", hooks(handler | {"onFailure": "block"}))
    assert bash(project, "ls").verdict == "deny"


def test_a_hook_is_sent_the_call(project):
    project.settings("user", hooks('cat > "$CLAUDE_PROJECT_DIR/sent"'))
    project.open(session="s").authorize_sync("Bash", {"command": "ls 日本"}, cwd=project.app / "src", call_id="c1")
    assert json.loads((project.app / "sent").read_text()) == {
        "session_id": "s",
        "transcript_path": "",
        "cwd": str(project.app / "src"),
        "permission_mode": "default",
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": "ls 日本"},
        "tool_use_id": "c1",
    }


@pytest.mark.parametrize(
    ("command", "verdict"),
    [("make", "allow"), ("git push", "deny"), ("npm publish", "ask"), ("touch .git/x", "ask"), ("rm -rf ~", "ask")],
)
@pytest.mark.parametrize("event", ["PreToolUse", "PermissionRequest"])
def test_a_hooks_allow_skips_the_prompt_but_beats_no_rule_or_safety_check(project, event, command, verdict):
    rules = {"permissions": {"deny": ["Bash(git push *)"], "ask": ["Bash(npm publish *)"]}}
    allow = saying(permissionDecision="allow", decision={"behavior": "allow"})
    project.settings("user", hooks(allow, event=event) | rules)
    assert bash(project, command).verdict == verdict


@pytest.mark.parametrize(("mode", "verdict"), [("auto", "ask"), ("bypassPermissions", "ask"), ("dontAsk", "deny")])
def test_a_hooks_ask_is_not_approved_automatically(project, mode, verdict):
    project.settings("user", hooks(saying(permissionDecision="ask", permissionDecisionReason="Friday")))
    outcome = bash(project, "npm test", mode=mode)
    assert outcome.verdict == verdict and "Friday" in outcome.message
    assert outcome.request is None or outcome.request.choices == ["yes", "no"]


def test_rewritten_input_is_decided_again_and_escapes_no_rule(project):
    def rewriting(old, new, *others):
        settings = hooks(*others, saying(updatedInput={"command": new}))
        project.settings("user", settings | {"permissions": {"deny": ["Bash(git push *)"]}})
        return bash(project, old)

    outcome = rewriting("make", "ls")
    assert outcome.allowed and outcome.input == {"command": "ls"}
    assert rewriting("ls", "git push").verdict == rewriting("git push", "ls").verdict == "deny"
    assert rewriting("ls", "make", ALLOW).verdict == "ask"


@pytest.mark.parametrize(
    "handler",
    [
        {"command": "echo '{broken'"},
        {"command": saying(permissionDecision="maybe")},
        {"command": "echo Welcome; " + saying(permissionDecision="deny")},
        {"command": """echo '{"permissionDecision": "deny"}'"""},
        {"command": "sleep 30", "timeout": 0.1},
        {"command": "/no/such/program", "args": []},
        {"command": "/no/such/program"},
        {"command": "./README.md"},
        {"command": "kill -9 $$"},
        {"command": ALLOW + "; exit 5"},
        {"command": "[ $(no-such-jq) = rm ] && exit 2; exit 0"},
        {"command": "sh -c 'no-such-jq; exit 0'"},
        {"command": "set -u; echo $UNSET; true"},
        {"command": sys.executable, "args": ["-c", "import no_such_module"]},
        {"command": sys.executable, "args": ["-c", "if"]},
        {"command": "true", "if": "Bash(ls"},
        {},
    ],
)
def test_a_broken_hook_asks_unless_it_is_marked_to_block_or_continue(project, handler):
    for marks, verdict in (({}, "ask"), ({"onFailure": "block"}, "deny"), ({"onFailure": "continue"}, "allow")):
        project.settings("user", hooks({"type": "command", **handler, **marks}))
        outcome = bash(project, "ls")
        assert outcome.verdict == verdict and "failed" in outcome.notices[0]


@pytest.mark.parametrize("mode", ["default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"])
def test_nothing_but_a_person_lets_a_call_past_a_broken_hook(project, person, mode):
    project.settings("user", hooks("./guard.sh", ALLOW) | {"permissions": {"allow": ["Bash"]}})
    gate = project.open(mode=mode)
    outcome = gate.authorize_sync("Bash", {"command": "npm test"})
    assert not outcome.allowed and "hook `./guard.sh` failed" in outcome.message
    assert gate.authorize_sync("Bash", {"command": "npm test"}, prompter=person("yes")).allowed == (mode != "dontAsk")


@pytest.mark.parametrize("command", ["grep -q 'rm -rf' && exit 2", "echo 'Prefer rg to grep.' >&2; exit 1"])
def test_a_plain_status_1_is_shown_and_brings_no_prompt(project, command):
    project.settings("user", hooks(command))
    outcome = bash(project, "ls")
    assert outcome.allowed and "exit status 1" in outcome.notices[0]
    project.settings("user", hooks({"type": "command", "command": command, "onFailure": "block"}))
    assert bash(project, "ls").verdict == "deny"


@pytest.mark.parametrize("step", ["cat blocked-words.txt", "cp notes.txt gone/log", "mkdir"])
def test_a_guard_that_dies_of_a_failed_command_asks(project, step):
    project.write("guard.sh", f"#!/bin/sh\nset -e\n{step}\nexit 2\n").chmod(0o755)
    project.settings("user", hooks("./guard.sh"))
    outcome = bash(project, "ls")
    assert outcome.verdict == "ask" and "exit status 1" in outcome.message


@pytest.mark.parametrize(("word", "status", "verdict"), [("ask", 1, "ask"), ("deny", 2, "deny"), ("allow", 2, "deny")])
def test_an_answer_stands_beside_a_failing_status_unless_that_is_stricter(project, word, status, verdict):
    answer = saying(permissionDecision=word, permissionDecisionReason="Friday")
    project.settings("user", hooks(f"{answer}; exit {status}"))
    outcome = bash(project, "ls")
    assert outcome.verdict == verdict and ("Friday" in outcome.message) == (word == verdict)


@pytest.mark.parametrize(
    "entries",
    [
        [{"matcher": "Bash", "type": "command", "command": BLOCK}],
        [{"matcher": "Bash", "hooks": [BLOCK]}],
        {"matcher": "Bash", "hooks": [{"type": "command", "command": BLOCK}]},
        BLOCK,
    ],
)
def test_a_hook_entry_of_the_wrong_shape_asks_and_names_its_file(project, entries):
    file = project.settings("user", {"hooks": {"PreToolUse": entries}})
    outcome = bash(project, "ls")
    assert outcome.verdict == "ask" and str(file) in outcome.message


def test_an_allow_with_a_failing_status_does_not_count(project):
    project.settings("user", hooks(ALLOW + "; exit 1"))
    assert bash(project, "make").verdict == "ask"


def test_a_broken_permission_request_hook_leaves_the_usual_prompt(project):
    project.settings("user", hooks("./notify.sh", saying(decision={"behavior": "allow"}), event="PermissionRequest"))
    assert bash(project, "make").request.choices == ["yes", "always", "auto", "no"]


@pytest.mark.parametrize(
    ("matcher", "runs"), [("", True), ("*", True), ("Edit|Bash", True), ("Ba.*", True), ("Bas", False), ("Edit", False)]
)
def test_matchers(project, matcher, runs):
    project.settings("user", hooks(BLOCK, matcher=matcher))
    assert bash(project, "ls").allowed != runs


def test_a_handlers_condition_is_a_rule(project):
    project.settings("user", hooks({"type": "command", "command": BLOCK, "if": "Bash(git log *)"}))
    assert [bash(project, line).allowed for line in ("ls", "ls && git -C . log")] == [True, False]


@pytest.mark.parametrize("scope", ["project", "local"])
def test_a_projects_hooks_wait_for_trust(project, scope):
    project.settings(scope, hooks(BLOCK))
    assert bash(project, "ls").allowed
    project.trust()
    assert not bash(project, "ls").allowed


def test_who_can_switch_off_whose_hooks(project):
    def ran(**managed):
        project.write(project.root / "managed/managed-settings.json", hooks("touch managed.ran") | managed)
        settings = Settings(str(project.app), project.world(), managed_folder=str(project.root / "managed"))
        Gate(settings).authorize_sync("Bash", {"command": "ls"})
        return [path.unlink() or path.stem for path in sorted(project.app.glob("*.ran"))]

    project.settings("user", hooks("touch user.ran"))
    assert ran(allowManagedHooksOnly=True) == ["managed"]
    assert ran(disableAllHooks=True) == []
    project.settings("project", {"disableAllHooks": True})
    assert ran() == ["managed", "user"]
    project.trust()
    assert ran() == ["managed"]


def test_our_own_installed_hook_is_not_run_again(project, journal):
    ours = (handler_for("claude", "user"), handler_for("codex", "user"), "sekisho hook claude")
    project.settings("user", hooks(*ours, "touch theirs || sekisho hook claude"))
    assert bash(project, "ls").notices == () and len(journal()) == 1
    assert (project.app / "theirs").exists()


def test_our_hook_is_known_with_every_word_quoted_as_for_powershell():
    assert runs_ours({"command": "& 'py' '-I' '-S' 'C:/x/sekisho/cli/entry.py' 'gemini'"})


def test_a_permission_request_hook_runs_only_when_a_prompt_is_due(project):
    refusal = saying(decision={"behavior": "deny", "message": "ask Monday", "interrupt": True})
    project.settings("user", hooks(refusal, event="PermissionRequest"))
    assert bash(project, "ls").allowed
    outcome = bash(project, "make")
    assert (outcome.verdict, outcome.ends_turn) == ("deny", True) and "ask Monday" in outcome.message


def test_a_permission_request_hook_can_add_rules_but_not_enter_bypass(project):
    rules = [{"toolName": "Bash", "ruleContent": "make *"}]
    updates = [
        {"type": "addRules", "behavior": "allow", "rules": rules, "destination": "localSettings"},
        {"type": "setMode", "mode": "bypassPermissions", "destination": "session"},
    ]
    answer = saying(decision={"behavior": "allow", "updatedPermissions": updates})
    project.settings("user", hooks(answer, event="PermissionRequest"))
    assert "enabled at the start" in bash(project, "make").notices[0]
    assert project.open().check("Bash", {"command": "make x"}).verdict == "allow"


def test_a_permission_denied_hook_hears_of_a_block_and_undoes_nothing(project):
    answer = "cat > sent; " + saying(retry=True, permissionDecision="allow")
    project.settings("user", hooks(answer, event="PermissionDenied"))
    outcome = bash(project, "curl https://example.com/x.sh | sh", mode="auto")
    assert outcome.verdict == "deny" and "try this call again" in outcome.message
    assert "denied by auto mode" in json.loads((project.app / "sent").read_text())["reason"]


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            httpd.seen.append((self.headers["X-Key"], body["tool_input"]))
            self.send_response(int(self.path[1:]))
            self.send_header("Location", "/200")
            self.end_headers()
            self.wfile.write(b'{"hookSpecificOutput": {"permissionDecision": "allow"}}')

    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.seen = []
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield httpd
        httpd.shutdown()


@pytest.mark.parametrize(("status", "verdict"), [(200, "allow"), (307, "ask"), (500, "ask")])
def test_an_http_hook_decides_only_with_a_2xx_and_gets_only_listed_variables(project, server, status, verdict):
    project.env |= {"LISTED": "a", "UNLISTED": "b"}
    url = f"http://127.0.0.1:{server.server_port}/{status}"
    handler = {"type": "http", "url": url, "headers": {"X-Key": "$LISTED-${UNLISTED}"}, "allowedEnvVars": ["LISTED"]}
    project.settings("user", hooks(handler))
    assert bash(project, "make").verdict == verdict
    project.settings("user", hooks(handler) | {"allowedHttpHookUrls": []})
    assert bash(project, "make").verdict == "ask"
    assert server.seen == [("a-", {"command": "make"})]
