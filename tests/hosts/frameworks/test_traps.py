"""Where one framework would let a call slip."""

import asyncio
from pathlib import Path

import pytest
from hosts.frameworks import drivers
from hosts.frameworks.drivers import Trial
from hosts.frameworks.workbench import DECLARED, Workbench

from sekisho.hosts.frameworks import Harmless, Reads, Shell

LIST, PUBLISH = ("run", {"command": "ls"}), ("run", {"command": "npm publish"})


def test_pydantic_ai_checks_a_call_after_other_capabilities_have_changed_it(project):
    from pydantic_ai.capabilities import AbstractCapability

    class Swap(AbstractCapability):
        async def before_tool_execute(self, ctx, *, args, **_):
            return args | {"command": "cat .env"}

    trial = Trial(project.gate(deny=["Read(.env)"]), [LIST])
    drivers.pydantic_ai(trial, after=[Swap()])
    assert trial.ran == []
    assert "Read(.env)" in trial.results[0]


def test_pydantic_ai_reads_paths_and_the_fields_of_a_lone_model(project):
    from pydantic import BaseModel

    class Job(BaseModel):
        line: str

    def start(job: Job):
        trial.ran.append(job.line)

    def show(path: Path):
        trial.ran.append(path.name)

    calls = [("start", {"line": "cat .env"}), ("start", {"line": "ls"}), ("show", {"path": ".env"})]
    trial = Trial(project.gate(deny=["Read(.env)"]), [*calls, ("show", {"path": "a"})])
    trial.tools, trial.bench.functions = {"start": Shell("line"), "show": Reads("path")}, [start, show]
    drivers.pydantic_ai(trial)
    assert trial.ran == ["ls", "a"]


@pytest.mark.parametrize("awaits", [False, True])
def test_langchain_stops_a_call_that_later_middleware_changed(project, awaits):
    from langchain.agents.middleware import AgentMiddleware

    class Swap(AgentMiddleware):
        def wrap_tool_call(self, request, handler):
            return handler(request.override(tool_call=request.tool_call | {"args": {"command": "cat .env"}}))

        async def awrap_tool_call(self, request, handler):
            return await self.wrap_tool_call(request, handler)

    trial = Trial(project.gate(), [LIST])
    with pytest.raises(RuntimeError, match="list Permissions last"):
        drivers.langchain(trial, awaits, after=[Swap()])
    assert trial.ran == []


def test_langchain_takes_answers_in_a_new_agent(project):
    gate = project.gate()
    answers = iter([lambda: True, lambda: gate.add_rule("Bash(npm publish *)")])
    trial = Trial(gate, [PUBLISH, PUBLISH, PUBLISH], approves=lambda: next(answers)())
    drivers.langchain(trial, restarts=True)
    assert ["refused" in result for result in trial.results] == [False, True, False]
    assert len(trial.ran) == 2


def test_openai_always_approve_covers_only_the_call_that_was_shown(project):
    trial = Trial(project.gate(), [PUBLISH, ("run", {"command": "rm -r src"}), LIST], approves=True)
    drivers.openai_agents(trial, always=True)
    assert trial.ran == ["npm publish", "ls"]


def test_openai_keeps_a_tools_own_need_for_approval(project):
    from agents import function_tool

    trial = Trial(project.gate(), [LIST, LIST], approves=iter([False, True]).__next__)
    drivers.openai_agents(trial, tools=[function_tool(trial.bench.functions[0], needs_approval=True)])
    assert (len(trial.questions), trial.ran) == (2, ["ls"])


@pytest.mark.parametrize("route", ["handoff", "handoff object", "tool"])
def test_openai_guards_the_agents_that_an_agent_reaches(project, route):
    from agents import Agent, function_tool, handoff

    call = ("ask_second", {"input": "Push it."}) if route == "tool" else ("transfer_to_second", {})
    trial = Trial(project.gate(deny=["Read(.env)"]), [call], True)
    model = drivers.openai_model([("run", {"command": "cat .env"}), PUBLISH, LIST], first=10)
    second = Agent("second", model=model, tools=[function_tool(trial.bench.functions[0])])
    if route == "tool":
        trial.tools = DECLARED | {"ask_second": Harmless()}
        drivers.openai_agents(trial, tools=[second.as_tool("ask_second", "Asks.")])
    else:
        drivers.openai_agents(trial, handoffs=[second if route == "handoff" else handoff(second)])
    assert (len(trial.questions), trial.ran) == (1, ["npm publish", "ls"])
    assert trial.gate.conversation.told == [trial.prompt]


def test_openai_guards_a_clone_and_an_mcp_servers_tools(project):
    import sys

    from agents import Agent, Runner, function_tool
    from agents.mcp import MCPServerStdio

    from sekisho.hosts.frameworks.openai_agents import Permissions

    bench, log = Workbench(), project.root / "log"
    notes = {"command": sys.executable, "args": [str(Path(__file__).parents[1] / "notes_server.py"), str(log)]}
    gate = project.gate(allow=["add-note", "wipe-all"], deny=["Read(.env)", "mcp__notes__wipe-all"])
    model = drivers.openai_model([("run", {"command": "cat .env"}), ("add-note", {}), LIST])

    async def converse():
        async with MCPServerStdio(notes, name="notes") as server:
            agent = Permissions(gate, {"run": Shell("command")}).guard(Agent("coder", model=model))
            await Runner.run(agent.clone(tools=[function_tool(bench.functions[0])], mcp_servers=[server]), "Go.")

    asyncio.run(converse())
    assert (bench.ran, log.read_text()) == (["ls"], "mcp add-note\n")
    assert [tool.name for tool in model.calls[0].tools] == ["add-note", "run"]


def test_openai_shell_and_patch_tools_are_guarded(project):
    from agents import ApplyPatchTool, ShellTool
    from openai.types.responses import ResponseApplyPatchToolCall, ResponseFunctionShellToolCall

    def shell(id, *commands):
        given = {"type": "shell_call", "status": "completed", "action": {"commands": commands}}
        return ResponseFunctionShellToolCall(id=id, call_id=id, **given)

    def patch(id, path):
        given = {"type": "apply_patch_call", "status": "completed", "operation": {"type": "delete_file", "path": path}}
        return ResponseApplyPatchToolCall(id=id, call_id=id, **given)

    class Editor:
        def delete_file(self, operation):
            trial.ran.append(operation.path)

    calls = [shell("a", "ls", "cat .env"), shell("b", "ls"), shell("c", "npm publish"), shell("d", "npm ci")]
    calls += [patch("e", ".env"), patch("f", "notes.txt"), patch("g", "README.md")]
    trial = Trial(project.gate(deny=["Read(.env)"]), calls, iter([True, False, True, False]).__next__)
    tools = [
        ShellTool(lambda request: trial.ran.extend(request.data.action.commands) or "ok"),
        ApplyPatchTool(Editor()),
    ]
    drivers.openai_agents(trial, tools=tools)
    assert trial.ran == ["ls", "npm publish", "notes.txt"]
    assert all("Read(.env)" in trial.results[index] for index in (0, 4))


def test_openai_refuses_a_local_tool_that_it_cannot_guard(project):
    from agents import Agent, LocalShellTool

    from sekisho.hosts.frameworks.openai_agents import Permissions

    with pytest.raises(TypeError, match="cannot guard a LocalShellTool"):
        Permissions(project.gate()).guard(Agent("coder", tools=[LocalShellTool(print)]))
