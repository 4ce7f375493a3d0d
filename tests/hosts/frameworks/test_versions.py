"""A framework's private name may go in any release. Its loss must stop the call, and say so."""

import subprocess
import sys
from dataclasses import replace

import pytest
from hosts.frameworks import drivers
from hosts.frameworks.drivers import Trial

LIST, PUBLISH = ("run", {"command": "ls"}), ("run", {"command": "npm publish"})


@pytest.mark.parametrize(
    ("adapter", "framework", "module", "name"),
    [
        ("openai_agents", "agents", "agents.util._approvals", "evaluate_function_tool_approval"),
        ("langchain", "langchain.agents", "langgraph._internal._constants", "CONFIG_KEY_SCRATCHPAD"),
    ],
)
def test_an_adapter_does_not_import_without_a_name_that_it_needs(adapter, framework, module, name):
    code = f"import {framework}, {module} as m; del m.{name}; import sekisho.hosts.frameworks.{adapter}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "Sekisho cannot guard this version" in done.stderr and name in done.stderr


@pytest.mark.parametrize(
    ("owner", "name"),
    [("FunctionTool", "_mcp_tool_binding"), ("FunctionTool", "_agent_instance"), ("Handoff", "_agent_ref")],
)
def test_openai_runs_nothing_without_a_field_that_it_reads(project, monkeypatch, owner, name):
    import agents

    def only_for_the_framework(self):
        if sys._getframe(1).f_globals["__name__"].startswith("sekisho"):
            raise AttributeError(name)

    trial = Trial(project.gate(), [LIST])
    monkeypatch.setattr(getattr(agents, owner), name, property(only_for_the_framework, lambda *_: None))
    with pytest.raises(AttributeError, match=name):
        drivers.openai_agents(trial, handoffs=[agents.handoff(agents.Agent("second"))])
    assert trial.ran == []


def test_langchain_runs_nothing_if_it_cannot_see_an_earlier_answer(project, monkeypatch):
    monkeypatch.setattr("sekisho.hosts.frameworks.langchain.CONFIG_KEY_SCRATCHPAD", "moved")
    trial = Trial(project.gate(), [LIST])
    with pytest.raises(KeyError, match="moved"):
        drivers.langchain(trial)
    assert trial.ran == []


def test_the_gateway_runs_nothing_if_it_cannot_take_its_answer_out_of_the_request(project, monkeypatch):
    from types import MappingProxyType

    from fastmcp import Context

    real = Context.request_context.fget

    def read_only(self):
        found = real(self)
        params = found and found._srctx.params
        return replace(found, _srctx=replace(found._srctx, params=MappingProxyType(params))) if params else found

    monkeypatch.setattr(Context, "request_context", property(read_only))
    trial = Trial(project.gate(), [PUBLISH, LIST], True)
    drivers.mcp(trial)
    assert trial.ran == ["ls"] and "this version of FastMCP" in trial.results[0]


def test_pydantic_ai_runs_no_lone_model_of_a_function_that_it_does_not_recognise(project, monkeypatch):
    from pydantic import BaseModel

    class Job(BaseModel):
        force: bool = False

    def start(job: Job):
        trial.ran.append(job)

    monkeypatch.setattr("sekisho.hosts.frameworks.pydantic_ai.FunctionToolsetTool", type("Other", (), {}))
    trial = Trial(project.gate(allow=["start"], deny=["start(force:true)"]), [("start", {"force": True})])
    trial.bench.functions = [start]
    drivers.pydantic_ai(trial)
    assert trial.ran == [] and "Not run" in trial.results[0]
