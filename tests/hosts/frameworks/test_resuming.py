"""Questions that outlast their process, calls in parallel, and agents that several users share."""

import asyncio

import pytest
from agents import Agent, Runner, RunState, function_tool, handoff
from hosts.frameworks import drivers
from hosts.frameworks.workbench import Workbench
from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from sekisho import Answer, Gate, Policy
from sekisho.hosts.frameworks import Shell, langchain, openai_agents

SHELL = {"run": Shell("command")}
PUBLISH = ("run", {"command": "npm publish"})
THREAD = {"configurable": {"thread_id": "1"}}


def openai_agent(bench, *calls):
    return Agent("coder", model=drivers.openai_model(calls), tools=[function_tool(bench.functions[0])])


@pytest.mark.parametrize("shares", ["the agent", "a handoff"])
def test_openai_refuses_a_second_gate(project, shares):
    shared = Agent("shared")
    way = handoff(shared)
    first, second = (shared if shares == "the agent" else Agent("own", handoffs=[way]) for _ in "12")
    openai_agents.Permissions(project.gate()).guard(first)
    with pytest.raises(ValueError, match="guarded already"):
        openai_agents.Permissions(project.gate()).guard(second)


def test_openai_gives_each_run_of_a_shared_agent_its_own_gate(project):
    journals, bench = {"ann": [], "bob": []}, Workbench()
    gates = {user: Gate(Policy(), project.app, journal=journal.append) for user, journal in journals.items()}
    gates["ann"].add_rule("Bash(npm publish)")
    permissions = openai_agents.Permissions(gates.get, SHELL)
    agent = permissions.guard(openai_agent(bench))
    results = {
        user: Runner.run_sync(agent.clone(model=drivers.openai_model([PUBLISH])), f"I am {user}.", context=user)
        for user in gates
    }
    assert (bench.ran, results["ann"].interruptions) == (["npm publish"], [])
    assert "npm publish" in permissions.question(results["bob"].interruptions[0], "bob")
    assert [[entry["verdict"] for entry in journal] for journal in journals.values()] == [["allow"], ["ask"]]
    assert gates["bob"].conversation.told == ["I am bob."]


@pytest.mark.parametrize(("mode", "ran"), [("default", ["npm publish"]), ("acceptEdits", [])])
def test_openai_asks_shows_and_resumes_in_three_processes(project, mode, ran):
    bench = Workbench()

    async def restart(saved, mode="default"):
        permissions = openai_agents.Permissions(project.gate(mode), SHELL)
        agent = permissions.guard(openai_agent(bench))
        return permissions, agent, await RunState.from_string(agent, saved)

    async def converse():
        agent = openai_agents.Permissions(project.gate(), SHELL).guard(openai_agent(bench, PUBLISH))
        saved = (await Runner.run(agent, "Go.")).to_state().to_string()
        permissions, _, state = await restart(saved)
        shown = permissions.request(state.get_interruptions()[0])
        assert "npm publish" in shown["question"] and shown["requests"][0]["text"] == "npm publish"
        permissions, agent, state = await restart(saved, mode)
        permissions.answer(state, state.get_interruptions()[0], Answer("yes", request=shown["request"]))
        await Runner.run(agent, state)

    asyncio.run(converse())
    assert bench.ran == ran


def langchain_starter(bench, *calls):
    model, saver = drivers.langchain_model([list(calls)]), InMemorySaver()
    return lambda gate: create_agent(
        model, bench.functions, middleware=[langchain.Permissions(gate, SHELL)], checkpointer=saver
    )


@pytest.mark.parametrize(
    ("decisions", "ran"),
    [
        (["reject", "approve"], ["ls", "npm ci"]),
        (["approve"] * 2, ["ls", "npm ci", "npm publish"]),
        (["approve"], ["ls"]),
    ],
)
def test_langchain_asks_about_parallel_calls_in_one_interrupt(project, decisions, ran):
    bench = Workbench()
    start = langchain_starter(bench, PUBLISH, ("run", {"command": "ls"}), ("run", {"command": "npm ci"}))
    (waiting,) = start(project.gate()).invoke({"messages": "Go."}, THREAD)["__interrupt__"]
    assert [action["requests"][0]["text"] for action in waiting.value["action_requests"]] == ["npm publish", "npm ci"]
    state = start(project.gate()).invoke(Command(resume={"decisions": [{"type": one} for one in decisions]}), THREAD)
    assert (sorted(bench.ran), state["messages"][-1].text) == (ran, "done")


@pytest.mark.parametrize("restarts", [False, True])
def test_langchain_asks_again_if_the_mode_has_changed(project, restarts):
    bench = Workbench()
    start, approve = langchain_starter(bench, PUBLISH), Command(resume={"decisions": [{"type": "approve"}]})
    start(project.gate()).invoke({"messages": "Go."}, THREAD)
    agent = start(project.gate("acceptEdits"))
    assert "__interrupt__" in agent.invoke(approve, THREAD) and bench.ran == []
    (start(project.gate("acceptEdits")) if restarts else agent).invoke(approve, THREAD)
    assert bench.ran == ["npm publish"]


@pytest.mark.parametrize("restarts", [False, True])
def test_langchain_does_not_ask_again_about_a_tool_that_interrupts_by_itself(project, restarts):
    def run(command: str) -> str:
        """Run a command."""
        bench.ran.append(interrupt("Which tag?"))
        return "ok"

    bench = Workbench()
    bench.functions = [run]
    start = langchain_starter(bench, PUBLISH)
    agent = start(project.gate())
    agent.invoke({"messages": "Go."}, THREAD)
    (own,) = agent.invoke(Command(resume={"decisions": [{"type": "approve"}]}), THREAD)["__interrupt__"]
    (start(project.gate()) if restarts else agent).invoke(Command(resume="next"), THREAD)
    assert (own.value, bench.ran) == ("Which tag?", ["next"])
