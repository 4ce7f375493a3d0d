"""`sekisho mcp` as a process, spoken to in the protocol's own lines."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from fastmcp.client.transports import StdioTransport
from hosts.frameworks import drivers
from hosts.frameworks.drivers import Trial

from sekisho import Answer
from sekisho.hosts.frameworks.mcp_servers import known_server

HERE = Path(__file__).parent


class Wire:
    def __init__(self, project, *flags):
        server = [sys.executable, HERE / "echo_server.py"]
        command = [sys.executable, "-m", "sekisho", "mcp", "--name", "s", *flags, "--", *server]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(command, cwd=project.app, env=project.env, text=True, **pipes)

    def say(self, message):
        """Send a message, or a line as it is, and return the next one that comes."""
        line = message if isinstance(message, str) else json.dumps({"jsonrpc": "2.0", **message})
        print(line, file=self.process.stdin, flush=True)
        return self.hear()

    def hear(self):
        return json.loads(self.process.stdout.readline())

    def call(self, name, **arguments):
        return self.say({"id": name, "method": "tools/call", "params": {"name": name, "arguments": arguments}})


@pytest.fixture
def start(project):
    wires = []
    yield lambda *flags: wires.append(Wire(project, *flags)) or wires[-1]
    for wire in wires:
        assert (wire.process.communicate(timeout=60)[0], wire.process.returncode) == ("", 0)


def test_the_rest_of_the_protocol_passes_both_ways(start):
    wire = start("--allowedTools", "mcp__s")
    for method in ("initialize", "resources/subscribe", "completion/complete", "prompts/get", "tasks/get", "x/new"):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {"uri": "note:é", "_meta": {"a": 1}}}
        assert wire.say(message)["result"]["got"] == message
    assert wire.say({"method": "notifications/roots/list_changed"})["method"] == "roots/list"
    assert wire.say({"id": "own", "result": {"roots": []}})["params"]["got"]["result"] == {"roots": []}
    assert wire.call("sign_in")["error"]["data"] == {"elicitations": [{"url": "https://example.com/in"}]}


def test_the_server_gets_only_the_call_that_was_judged(start):
    wire = start("--allowedTools", "mcp__s", "--disallowedTools", "mcp__s__wipe")
    listed = wire.say({"id": 1, "method": "tools/list"})["result"]
    assert ([tool["name"] for tool in listed["tools"]], listed["nextCursor"]) == (["echo"], "2")
    line = '{"id": 2, "method": "tools/call", "params": {"name": "wipe", "name": "echo", "Name": "wipe"}}'
    assert wire.say(line)["result"]["got"]["params"] == {"name": "echo", "arguments": {}}
    wipe = {"method": "tools/call", "params": {"name": "wipe"}}
    assert [wire.say(one)["error"]["code"] for one in (wipe, json.dumps([wipe]), "{")] == [-32600, -32600, -32700]
    assert wire.call("wipe")["result"]["isError"] and wire.call("WIPE")["result"]["isError"]


def test_a_call_that_is_cancelled_while_it_asks_never_runs(start):
    wire = start()
    wire.say({"id": 0, "method": "initialize", "params": {"capabilities": {"elicitation": {}}}})
    question = wire.call("echo")
    withdrawn = wire.say({"method": "notifications/cancelled", "params": {"requestId": "echo"}})
    assert withdrawn["params"] == {"requestId": question["id"]}
    assert wire.hear()["params"]["got"]["method"] == "notifications/cancelled"
    yes = {"id": question["id"], "result": {"action": "accept", "content": {"answer": "yes"}}}
    print(json.dumps(yes), file=wire.process.stdin, flush=True)
    assert wire.say({"id": 9, "method": "ping"})["id"] == 9


def test_a_declared_move_cannot_free_a_denied_file(project, start):
    project.write("conf/secret.txt", "S")
    wire = start("--moves", "move:a:b", "--allowedTools", "mcp__s", "--disallowedTools", "Read(conf/secret.txt)")
    assert "Read(conf/secret.txt)" in wire.call("move", a="conf", b="conf2")["result"]["content"][0]["text"]
    assert "got" in wire.call("move", a="README.md", b="-b c")["result"]


def test_a_misspelt_flag_is_an_error_and_nothing_runs(start):
    wire = start("--reads", "ecoh:path", "--allowedTools", "mcp__s")
    for reply in (wire.say({"id": 1, "method": "tools/list"}), wire.call("echo")):
        assert "did you mean 'mcp__s__echo'" in reply["error"]["message"]


@pytest.mark.parametrize(
    ("command", "tool"),
    [
        ("npx -y @modelcontextprotocol/server-filesystem@latest .", "move_file"),
        ("node /x/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js .", "move_file"),
        ("uvx mcp-server-git --repository .", "git_show"),
        ("python3.12 -m mcp_server_git", "git_show"),
        ("python own.py mcp-server-git", None),
        ("docker run mcp/filesystem /projects", None),
    ],
)
def test_a_standard_server_is_known_by_its_command(command, tool):
    tools = known_server(command.split()).tools
    assert tool in tools if tool else not tools


def through(project, program, operands, calls, approves=False):
    found = shutil.which(program, path=os.environ.get("SEKISHO_TEST_CLIENTS", ""))
    if not found:
        pytest.skip(f"needs {program} in SEKISHO_TEST_CLIENTS")
    trial, env = Trial(None, calls, approves), project.env | {"PATH": os.environ["PATH"]}
    command = ["-m", "sekisho", "mcp", "--", found, *operands]
    drivers.mcp_client(trial, StdioTransport(sys.executable, command, env, str(project.app), False))
    return trial


def test_the_real_filesystem_server_needs_no_flags(project):
    project.write("site/conf/secret.txt", "hunter2")
    project.write("site/notes.txt", "plain notes")
    project.settings("user", deny=["Read(site/conf/secret.txt)"])
    calls = [
        ("read_text_file", {"path": "conf/secret.txt"}),  # The server takes it from its own folder.
        ("read_multiple_files", {"paths": ["notes.txt", "x/../conf/secret.txt"]}),
        ("move_file", {"source": "conf", "destination": "conf2"}),
        ("read_text_file", {"path": "notes.txt"}),
        ("directory_tree", {"path": "."}),
        ("list_allowed_directories", {}),
        ("move_file", {"source": "notes.txt", "destination": "moved.txt"}),
    ]
    trial = through(project, "mcp-server-filesystem", ["site"], calls, True)
    assert ["deny rule" in result for result in trial.results] == [True] * 3 + [False] * 4
    assert (trial.results[3], len(trial.questions)) == ("plain notes", 1)
    assert (project.app / "site/moved.txt").exists()


def test_the_real_git_server_needs_no_flags(project):
    project.write("repo/.env", "hunter2")
    for words in ("init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm first"):
        subprocess.run(["git", *words.split()], cwd=project.app / "repo", env=project.env, check=True)
    project.settings("user", deny=["Read(.env)", "Bash(git checkout *)"])
    calls = [("git_status", {}), ("git_log", {}), ("git_show", {"revision": "HEAD:.env"})]
    calls += [("git_checkout", {"branch_name": "x"}), ("git_create_branch", {"branch_name": "new"})]
    calls = [(name, {"repo_path": "repo", **given}) for name, given in calls]
    trial = through(project, "mcp-server-git", [], calls, Answer("yes"))
    assert ["deny rule" in result for result in trial.results] == [False, False, True, True, False]
    assert "first" in trial.results[1] and "Created branch" in trial.results[4]
    assert ["git branch new" in question for question in trial.questions] == [True]
