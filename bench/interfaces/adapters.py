"""What an adapter or the gateway adds to one allowed tool call.

Each framework runs a turn of many calls to a tool that does nothing, with and without `Permissions`, in alternation.
The figure is the difference for each call, with the decision and the journal. For claude-agent-sdk it is the time in
the hook's callback, without the client's round trip to it.
"""

import asyncio
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from project import repeated, timed

from sekisho.hosts.frameworks import Shell

os.environ.update(PYDANTIC_AI_NO_BANNER="1", PYDANTIC_AI_NO_VERSION_CHECK="1")
CALLS, ROUNDS = 40, 6
SERVER = Path(__file__).parents[2] / "tests/hosts/notes_server.py"
TOOLS = {"run": Shell("command")}
INPUTS = [{"command": f"git status --short && tool0 run case{n}"} for n in range(CALLS)]
ran = []


async def run(command: str) -> str:
    """Run a command."""
    ran.append(command)
    return "ok"


def pydantic_ai(gate):
    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    from sekisho.hosts.frameworks.pydantic_ai import Permissions

    async def model(messages, _):
        return ModelResponse([TextPart("done")] if messages[1:] else [ToolCallPart("run", given) for given in INPUTS])

    agent = Agent(FunctionModel(model), tools=[run], capabilities=[Permissions(gate, TOOLS)] if gate else [])
    return lambda: agent.run("Go.")


def openai_agents(gate):
    from agents import Agent, Runner, function_tool, set_tracing_disabled, testing

    from sekisho.hosts.frameworks.openai_agents import Permissions

    set_tracing_disabled(True)
    calls = [testing.function_call("run", given, call_id=str(n)) for n, given in enumerate(INPUTS)]
    model = testing.ScriptedModel([calls, [testing.assistant_message("done")]] * ROUNDS)
    agent = Agent("coder", model=model, tools=[function_tool(run)])
    agent = Permissions(gate, TOOLS).guard(agent) if gate else agent
    return lambda: Runner.run(agent, "Go.")


def langchain(gate):
    from langchain.agents import create_agent
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage

    from sekisho.hosts.frameworks.langchain import Permissions

    class Model(GenericFakeChatModel):
        def bind_tools(self, *_, **__):
            return self

    calls = [{"name": "run", "args": given, "id": str(n)} for n, given in enumerate(INPUTS)]
    model = Model(messages=(one for _ in range(ROUNDS) for one in (AIMessage("", tool_calls=calls), AIMessage("done"))))
    agent = create_agent(model, [run], middleware=[Permissions(gate, TOOLS)] if gate else [])
    return lambda: agent.ainvoke({"messages": [("user", "Go.")]})


def mcp(gate):
    from fastmcp import Client, FastMCP

    from sekisho.hosts.frameworks.mcp import Permissions

    server = FastMCP(tools=[run], middleware=[Permissions(gate, "bench", TOOLS)] if gate else [])

    async def turn():
        async with Client(server) as client:
            for given in INPUTS:
                await client.call_tool("run", given)

    return turn


def claude_agent_sdk(gate):
    from sekisho.hosts.frameworks.claude_agent_sdk import Permissions

    hook = gate and Permissions(gate).guard().hooks["PreToolUse"][-1].hooks[0]

    async def turn():
        for n, given in enumerate(INPUTS):
            payload = {"tool_name": "Bash", "tool_input": given, "tool_use_id": str(n), "cwd": gate and gate.start}
            if not hook or (await hook(payload, None, None))["hookSpecificOutput"]["permissionDecision"] == "allow":
                await run(**given)

    return turn


async def added_by(framework, gate):
    turns, added = [framework(None), framework(gate)], []
    for _ in range(ROUNDS):
        times = []
        for turn in turns:
            ran.clear()
            began = time.perf_counter()
            await turn()
            times.append((time.perf_counter() - began) * 1000 / CALLS)
            assert len(ran) == CALLS
        added.append(times[1] - times[0])
    return added[1:]


def adapters(project):
    for framework in (pydantic_ai, openai_agents, langchain, mcp, claude_agent_sdk):
        yield f"added by {framework.__name__}", asyncio.run(added_by(framework, project.gate()))


def gateway(project):
    server = [sys.executable, SERVER, os.devnull]
    guarded = [sys.executable, "-m", "sekisho", "mcp", "--name", "notes", "--allowedTools", "mcp__notes", "--", *server]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
    for name, command in (("the server alone", server), ("through sekisho mcp", guarded)):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=project.app, env=project.env, **pipes) as process:
            yield f"{name}, start", [timed(exchange, process, "initialize", hello)]
            print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=process.stdin, flush=True)
            yield (
                f"{name}, a call",
                repeated(100, exchange, process, "tools/call", {"name": "add-note", "arguments": {}}),
            )


def exchange(process, method, params):
    request = {"jsonrpc": "2.0", "id": time.monotonic_ns() % 10**12, "method": method, "params": params}
    print(json.dumps(request), file=process.stdin, flush=True)
    reply = json.loads(process.stdout.readline())
    assert not reply["result"].get("isError"), reply
