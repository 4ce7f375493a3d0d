"""The ready-made shell in each framework, with a scripted model and the framework's own approval flow."""

from types import SimpleNamespace

import pytest
from hosts.frameworks import drivers

from sekisho import Answer
from sekisho.hosts.frameworks.shell_tools import ShellTools

CALLS = [
    ("shell", {"command": "cd src; export A=1"}),
    ("shell", {"command": "echo $A $SEKISHO_SANDBOX; ls app.py"}),
    ("shell", {"command": "cat .env"}),
    ("shell", {"command": "sleep 60", "run_in_background": True}),
    ("shell_job", {"job": 1, "stop": True}),
    ("shell", {"command": "sleep 60", "timeout": 50}),
    ("shell", {"command": "echo >> log; touch made"}),
]


def pydantic_ai(trial, shell):
    trial.bench = SimpleNamespace(functions=shell.pydantic_ai())
    drivers.pydantic_ai(trial)


def openai_agents(trial, shell):
    drivers.openai_agents(trial, tools=shell.openai_agents())


def langchain(trial, shell):
    trial.bench = SimpleNamespace(functions=shell.langchain())
    drivers.langchain(trial)


def langchain_async(trial, shell):
    trial.bench = SimpleNamespace(functions=shell.langchain())
    drivers.langchain_async(trial)


def mcp(trial, shell):
    from fastmcp import FastMCP

    drivers.mcp(trial, FastMCP(tools=shell.mcp()))


def claude_agent_sdk(trial, shell):
    from claude_agent_sdk import create_sdk_mcp_server

    trial.calls = [(f"mcp__bench__{name}", given) for name, given in trial.calls]
    drivers.claude_agent_sdk(trial, servers={"bench": create_sdk_mcp_server("bench", tools=shell.claude_agent_sdk())})


@pytest.fixture(autouse=True)
def no_calls_home(monkeypatch):
    monkeypatch.setenv("PYDANTIC_AI_NO_VERSION_CHECK", "1")
    monkeypatch.setenv("FASTMCP_CHECK_FOR_UPDATES", "off")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")


DRIVERS = [pydantic_ai, openai_agents, langchain, langchain_async, mcp, claude_agent_sdk]


@pytest.mark.parametrize("approves", [True, False])
@pytest.mark.parametrize("drive", DRIVERS)
def test_the_shell_lasts_and_each_command_is_authorized(site, box, drive, approves):
    site.configure(deny=["Read(.env)"], ask=["Bash(touch *)"])
    shell = ShellTools(box)
    trial = drivers.Trial(box.gate, CALLS, approves, tools=shell.declared)
    drive(trial, shell)
    expected = ["No output.", "1 1", "Read(.env)", "job 1", "Job 1 has ended", "ended after 0.05 seconds"]
    assert all(words in result for words, result in zip(expected, trial.results[:6], strict=True)), trial.results
    assert len(trial.questions) == 1
    assert [path.read_text() for path in site.app.glob("src/log")] == (["\n"] if approves else [])


@pytest.mark.parametrize("drive", DRIVERS)
def test_dont_ask_again_works_for_a_command(site, box, drive):
    site.configure({"autoAllowBashIfSandboxed": False})
    shell, always = ShellTools(box), "always" if drive is claude_agent_sdk else Answer("always")
    trial = drivers.Trial(box.gate, [("shell", {"command": "make -v -C src"})] * 2, always, tools=shell.declared)
    drive(trial, shell)
    assert (len(trial.questions), ["GNU Make" in result for result in trial.results]) == (1, [True, True])


def test_long_output_is_cut_in_the_middle(box):
    shell = ShellTools(box, max_characters=20)
    job = box.run_sync({"command": "seq 1000; touch done", "run_in_background": True}).job
    box.run_sync("until [ -e done ]; do sleep 0.01; done; sleep 0.1", timeout=30)
    assert shell.shell_job(job).startswith("1\n2\n3\n4\n5\n\n[3,")
