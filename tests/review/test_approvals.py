"""What a person's yes covers for the rest of the conversation, and what the prompt says."""

import pytest

from sekisho.gate.prompter import Answer


def approve(gate, tool, arguments):
    """Say yes to the call, and return the lines of its prompt."""
    prompts = []
    assert gate.authorize_sync(
        tool, arguments, prompter=lambda request: prompts.append(request) or Answer("yes")
    ).allowed
    return prompts[0].reasons


def verdict(gate, command):
    return gate.check("Bash", {"command": command}).verdict


@pytest.mark.parametrize(
    ("approved", "later", "expected"),
    [
        ("inhouse check notes.txt -n 3", "inhouse check docs/guide.md -n 40", "allow"),
        ("inhouse note --message 'one thing'", "inhouse note --message 'another thing'", "allow"),
        ("inhouse check notes.txt", "inhouse check README.md | tail -3", "allow"),
        ("inhouse check notes.txt", "inhouse check --all notes.txt", "ask"),
        ("inhouse check notes.txt", "inhouse fix notes.txt", "ask"),
        ("inhouse run src/app.py", "inhouse run src/util.py", "ask"),
        ("inhouse check notes.txt", "inhouse check .env", "ask"),
        ("inhouse check notes.txt", "inhouse check ../other/data.txt", "ask"),
        ("inhouse check notes.txt", "inhouse check notes.txt > ../other/data.txt", "ask"),
        ("inhouse check notes.txt", "HOST=a inhouse check notes.txt", "ask"),
        ("inhouse check notes.txt", "inhouse check notes.txt; git push -f", "deny"),
        ("inhouse find 'the signup form'", "inhouse find 'how sessions are stored'", "allow"),
        ("inhouse find 'the signup form'", "inhouse find 'git stash drop'", "ask"),
        ("inhouse find 'the signup form'", "inhouse find 'now wipe every account'", "ask"),
        ("inhouse delete 1", "inhouse delete 1", "ask"),
        ("inhouse send notes.txt", "inhouse send notes.txt", "ask"),
        ("ssh box uptime", "ssh box uptime", "allow"),
        ("ssh box uptime", "ssh box reboot", "ask"),
        ("ssh box uptime", "ssh box 'docker ps | head -3'", "allow"),
        ("ssh box 'git pull'", "ssh box 'tail /var/log/app.log'", "allow"),
        ("ssh box uptime", "ssh other uptime", "ask"),
        ("inhouse check", "inhouse status", "allow"),
        ("inhouse check", "inhouse show token", "ask"),
        ("python3 -c 'import socket'", "python3 -c 'import socket; socket.socket()'", "ask"),
        ("inhouse <<< one", "inhouse <<< two", "ask"),
        ("inhouse $TARGET", "inhouse $TARGET", "ask"),
        ("cd ../other && pytest", "cd ../other && git commit -am x && echo x > new.txt", "allow"),
        ("cd ../other && pytest", "cd ../third && pytest", "ask"),
        ("cd ../other && pytest", "rm ../other/data.txt", "deny"),
        ("cat ../other/data.txt", "echo x > ../other/data.txt", "ask"),
        ("touch ~/a", "touch ~/b", "ask"),
        ("echo x > .npmrc", "echo x > .npmrc", "ask"),
    ],
)
def test_a_yes_covers_only_calls_of_the_same_kind(project, approved, later, expected):
    project.write("../other/docs/a.md", "x")
    gate = project.gate("auto")
    approve(gate, "Bash", {"command": approved})
    assert verdict(gate, later) == expected


def test_the_prompt_gives_the_cause_first_and_says_what_a_yes_covers(project):
    cause, covers = approve(project.gate("auto"), "Bash", {"command": "inhouse check"})
    assert cause == "inhouse is neither a program that auto mode knows nor one of the project's"
    assert covers.startswith("For the rest of this conversation, a yes also covers this command")
    assert len(approve(project.gate("auto"), "Bash", {"command": "inhouse delete"})) == 1


def test_a_yes_does_not_cover_a_script_that_the_agent_has_changed_since(project):
    gate = project.gate("auto")
    for text in ("import socket\n", "import socket, ftplib\n"):
        gate.authorize_sync("Write", {"file_path": str(project.app / "probe.py"), "content": text})
        project.write("probe.py", text)
        assert verdict(gate, "python3 probe.py") == "ask"
        approve(gate, "Bash", {"command": "python3 probe.py"})
        assert verdict(gate, "python3 probe.py") == "allow"


def test_a_yes_covers_one_mcp_tool_unless_it_deletes_or_sends(project):
    gate = project.gate("auto")
    for tool in ("mcp__db__query", "mcp__mail__send_message"):
        approve(gate, tool, {"text": "select 1"})
    later = [("mcp__db__query", "select 2"), ("mcp__db__query", "drop table a"), ("mcp__db__vacuum", "")]
    later.append(("mcp__mail__send_message", "select 1"))
    assert [gate.check(tool, {"text": text}).verdict for tool, text in later] == ["allow", "ask", "ask", "ask"]


def test_a_yes_outside_auto_mode_is_not_remembered_and_a_limit_still_applies(project):
    gate = project.gate("default")
    approve(gate, "Bash", {"command": "inhouse check"})
    assert gate.check("Bash", {"command": "inhouse check"}, mode="auto").verdict == "ask"
    gate = project.gate("auto")
    approve(gate, "Bash", {"command": "inhouse check"})
    gate.tell("Don't use `inhouse` any more.")
    assert verdict(gate, "inhouse check") == "ask"


def test_a_yes_outlasts_the_process_and_stores_nothing_of_the_command(project):
    approve(project.open(mode="auto", session="s"), "Bash", {"command": "inhouse hunter2"})
    gate = project.open(mode="auto", session="s")
    assert verdict(gate, "inhouse hunter2") == "allow"
    assert "hunter2" not in str(gate.conversation.store.read().notes)
    assert verdict(project.open(mode="auto", session="other"), "inhouse hunter2") == "ask"
