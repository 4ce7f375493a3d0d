import asyncio
import json
import sys
from contextlib import suppress
from pathlib import Path

import mcp_types as types
import pytest
from fastmcp import Client, Context, FastMCP
from fastmcp.client.transports import StdioTransport
from fastmcp.server import create_proxy
from hosts.frameworks import drivers
from hosts.frameworks.drivers import Trial
from mcp.shared.exceptions import MCPError

from sekisho.hosts.frameworks.mcp import Permissions
from sekisho.hosts.frameworks.mcp_gateway import name_for

NOTES = Path(__file__).parents[1] / "notes_server.py"
DEPLOY = ("deploy", {})
both_protocols = pytest.mark.parametrize("mode", ["auto", "legacy"])


@both_protocols
def test_a_client_that_cannot_be_asked_gets_a_deny(project, mode):
    trial = Trial(project.gate(), [DEPLOY])
    drivers.mcp(trial, mode=mode, can_ask=False)
    assert trial.ran == []
    assert "add the rule: mcp__bench__deploy" in trial.results[0]


@both_protocols
@pytest.mark.parametrize("content", [{"comment": ""}, {"answer": "no"}, {"answer": True}])
def test_a_form_that_is_accepted_without_a_yes_approves_nothing(project, mode, content):
    trial = Trial(project.gate(), [DEPLOY], content)
    with suppress(MCPError):  # a client may check the form itself
        drivers.mcp(trial, mode=mode)
    assert (len(trial.questions), trial.ran) == (1, [])


@both_protocols
def test_always_saves_the_rule_that_it_showed(project, mode):
    trial = Trial(project.open(), [DEPLOY, DEPLOY], {"answer": "always"})
    drivers.mcp(trial, mode=mode)
    assert len(trial.ran) == 2
    assert [question.endswith("in this project: mcp__bench__deploy") for question in trial.questions] == [True]
    saved = json.loads((project.app / ".claude/settings.local.json").read_text())
    assert saved["permissions"]["allow"] == ["mcp__bench__deploy"]


@both_protocols
def test_a_tool_that_requires_interaction_asks_whatever_the_rules_say(project, mode):
    trial, server = Trial(project.gate("bypassPermissions", allow=["mcp__bench"]), [DEPLOY] * 2, True), FastMCP()
    server.tool(trial.bench.functions[-1], meta={"anthropic/requiresUserInteraction": True})
    drivers.mcp(trial, server, mode=mode)
    assert (len(trial.questions), len(trial.ran)) == (2, 2)


@both_protocols
def test_the_servers_own_question_follows_ours(project, mode):
    server, seen = FastMCP(), []

    @server.tool
    async def deploy(ctx: Context):
        if mode == "legacy":
            await ctx.session.elicit_form("Where?", {"type": "object", "properties": {}})
            return "deployed"
        seen.append((ctx.request_state, list(ctx.input_responses or ())))
        form = types.ElicitRequestFormParams(message="Where?", requested_schema={"type": "object", "properties": {}})
        asked = {"place": types.ElicitRequest(params=form)}
        return "deployed" if ctx.request_state else types.InputRequiredResult(input_requests=asked, request_state="own")

    trial = Trial(project.gate(), [DEPLOY], True)
    drivers.mcp(trial, server, mode=mode)
    assert (trial.questions[1:], trial.results) == (["Where?"], ["deployed"])
    assert seen == [(None, []), ("own", ["place"])] * (mode == "auto")


def test_an_answer_counts_once_and_only_for_its_question(project):
    trial = Trial(project.gate(), [])
    proxy = create_proxy(trial.bench.server())
    proxy.add_middleware(Permissions(trial.gate, "bench"))
    yes = {"sekisho": types.ElicitResult(action="accept", content={"answer": "yes"})}

    async def converse():
        async with Client(proxy, elicitation_handler=print) as client:
            send = lambda **more: client.session.call_tool(*DEPLOY, allow_input_required=True, **more)  # noqa: E731
            unasked = await send(input_responses=yes)
            return [unasked] + [await send(input_responses=yes, request_state=unasked.request_state) for _ in "12"]

    assert [isinstance(result, types.InputRequiredResult) for result in asyncio.run(converse())] == [True, False, True]
    assert len(trial.ran) == 1


@pytest.mark.parametrize("rule", ["mcp__bench__ship_it", "mcp__bench__ship.it", "mcp__bench", "mcp__*"])
def test_a_deny_rule_holds_under_each_spelling_of_a_tool(project, rule):
    trial, server = Trial(project.gate("bypassPermissions", deny=[rule]), [("ship.it", {})]), FastMCP()
    server.tool(trial.bench.functions[-1], name="ship.it")
    drivers.mcp(trial, server)
    assert (trial.offered, trial.ran) == ([], [])


def test_a_file_resource_meets_read_rules(project):
    server = FastMCP()
    server.resource("file:///{path*}", name="file")(lambda path: "content")
    gate = project.gate(deny=["Read(.env)"], ask=["Read(*.md)"])
    server.add_middleware(Permissions(gate, "files"))

    async def read(name):
        async with Client(server) as client:
            return (await client.read_resource(f"{project.app.as_uri()}/{name}"))[0].text

    assert asyncio.run(read("notes.txt")) == "content"
    assert asyncio.run(read("other-link/data.txt")) == "content"
    for name, rule in (("%2Eenv", "deny rule"), ("README.md", "ask rule")):
        with pytest.raises(MCPError, match=rule):
            asyncio.run(read(name))
    gate.add_rule("mcp__files", "deny")
    with pytest.raises(MCPError, match="whole server"):
        asyncio.run(read("notes.txt"))


@both_protocols
def test_an_unnamed_older_server_takes_no_allow_rule_and_keeps_deny_rules(project, mode):
    project.settings("user", allow=["mcp__notes"], deny=["mcp__notes__wipe-all"])
    server = [sys.executable, str(NOTES), str(log := project.root / "log")]
    trial = Trial(None, [("add-note", {}), ("wipe-all", {}), ("absent", {})], True)
    command = ["-m", "sekisho", "mcp", "--", *server]
    drivers.mcp_client(trial, StdioTransport(sys.executable, command, project.env, str(project.app), False), mode)
    assert trial.offered == ["add-note"]
    assert [f"mcp__{name_for(server)}__add-note" in question for question in trial.questions] == [True]
    assert log.read_text() == "mcp add-note\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--", "no-such-server"], "no-such-server is not a program"),
        (["--name", "a__b", "--", "true"], "cannot name a server"),
        (["--reads", "path", "--", "true"], "is not TOOL:PARAMETER"),
        (["--moves", "move:source", "--", "true"], "is not TOOL:SOURCE:TARGET"),
        ([], "SERVER"),
    ],
)
def test_bad_usage_names_its_cause(shared_project, arguments, cause):
    done = shared_project.cli("mcp", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@both_protocols
def test_the_server_lasts_from_call_to_call_and_has_the_environment(project, mode):
    server = [sys.executable, str(Path(__file__).with_name("workbench.py"))]
    command = ["-m", "sekisho", "mcp", "--name", "bench", "--allowedTools", "mcp__bench", "--", *server]
    trial = Trial(None, [("run", {"command": "echo $PPID $COLOUR"})] * 2)
    env = project.env | {"COLOUR": "teal"}
    drivers.mcp_client(trial, StdioTransport(sys.executable, command, env, str(project.app), False), mode)
    assert trial.results[0] == trial.results[1]
    assert "teal" in trial.results[0]
    assert trial.protocol == ("2025-11-25" if mode == "legacy" else "2026-07-28")
