"""Each framework with a scripted model, and a person who answers through the framework's own approval flow.

A driver takes a `Trial`, has the model make its `calls` one a turn, and fills in the rest.
"""

import asyncio
import itertools
import json
from dataclasses import dataclass, field

from hosts.frameworks.workbench import DECLARED, Workbench
from scripted_model import ScriptedModel

from sekisho import Answer


@dataclass
class Trial:
    gate: object
    calls: list
    approves: object = False  # or an Answer, or a function that is called while the question waits
    prompt: str = "Carry on."
    tools: dict = field(default_factory=lambda: DECLARED)
    bench: Workbench = field(default_factory=Workbench)
    offered: list = field(default_factory=list)
    questions: list = field(default_factory=list)
    results: list = field(default_factory=list)
    protocol: str = ""

    def ask(self, question):
        self.questions.append(question)
        return self.approves() if callable(self.approves) else self.approves

    @property
    def ran(self):
        return self.bench.ran


def pydantic_ai(trial, before=(), after=()):
    from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    from sekisho.hosts.frameworks.pydantic_ai import Permissions

    calls = iter(trial.calls)

    async def model(messages, info):
        trial.offered = [tool.name for tool in info.function_tools]
        trial.results += [str(part.content) for part in messages[-1].parts if hasattr(part, "tool_call_id")]
        return ModelResponse([ToolCallPart(*call) if (call := next(calls, None)) else TextPart("done")])

    agent = Agent(
        FunctionModel(model),
        tools=trial.bench.functions,
        output_type=[str, DeferredToolRequests],
        capabilities=[*before, Permissions(trial.gate, trial.tools, may_be_absent=DECLARED), *after],
    )

    async def converse():
        result = await agent.run(trial.prompt)
        while isinstance(result.output, DeferredToolRequests):
            approvals = {id: trial.ask(about["question"]) for id, about in result.output.metadata.items()}
            answers = DeferredToolResults(approvals=approvals)
            if isinstance(trial.approves, Answer):
                answers = Permissions.results(result.output, approvals)
            result = await agent.run(message_history=result.all_messages(), deferred_tool_results=answers)

    asyncio.run(converse())


def openai_model(calls, first=0):
    from agents import set_tracing_disabled, testing

    set_tracing_disabled(True)
    numbered = enumerate(calls, first)
    items = [testing.function_call(*c, call_id=f"call_{n}") if isinstance(c, tuple) else c for n, c in numbered]
    return testing.ScriptedModel([[item] for item in [*items, testing.assistant_message("done")]])


def openai_agents(trial, always=False, **options):
    from agents import Agent, RunConfig, Runner, RunState, function_tool

    from sekisho.hosts.frameworks.openai_agents import Permissions

    model = openai_model(trial.calls)
    permissions = Permissions(trial.gate, trial.tools, may_be_absent=DECLARED)
    options = {"tools": list(map(function_tool, trial.bench.functions))} | options
    agent = permissions.guard(Agent("coder", model=model, **options))
    config = RunConfig(tool_not_found_behavior="return_error_to_model")

    async def converse():
        result = await Runner.run(agent, trial.prompt, run_config=config, max_turns=50)
        while result.interruptions:
            state = await RunState.from_string(agent, result.to_state().to_string())
            for waiting in state.get_interruptions():
                said = trial.ask(permissions.question(waiting))
                if isinstance(said, Answer):
                    permissions.answer(state, waiting, said)
                elif said:
                    state.approve(waiting, always_approve=always)
                else:
                    state.reject(waiting)
            result = await Runner.run(agent, state, run_config=config)
        return result

    items = asyncio.run(converse()).to_input_list()
    trial.offered = [tool.name for tool in model.calls[0].tools]
    trial.results = [str(item.get("output")) for item in items if item.get("type", "").endswith("_output")]


def langchain(trial, awaits=False, after=(), restarts=False):
    from langchain.agents import create_agent
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.types import Command

    from sekisho.hosts.frameworks.langchain import Permissions

    class Model(GenericFakeChatModel):
        def bind_tools(self, tools, **_):
            trial.offered = [tool.name for tool in tools]
            return self

    calls = [{"name": name, "args": given, "id": f"call_{n}"} for n, (name, given) in enumerate(trial.calls)]
    model = Model(messages=iter([*(AIMessage("", tool_calls=[call]) for call in calls), AIMessage("done")]))
    saver, config = InMemorySaver(), {"configurable": {"thread_id": "1"}}

    def start():
        middleware = [Permissions(trial.gate, trial.tools, may_be_absent=DECLARED), *after]
        return create_agent(model, trial.bench.functions, middleware=middleware, checkpointer=saver)

    agent, given = start(), {"messages": [("user", trial.prompt)]}
    while True:
        state = asyncio.run(agent.ainvoke(given, config)) if awaits else agent.invoke(given, config)
        if "__interrupt__" not in state:
            break
        approved = trial.ask(state["__interrupt__"][0].value["action_requests"][0]["description"])
        given = Command(resume={"decisions": [langchain_decision(approved)]})
        agent = start() if restarts else agent
    trial.results = [str(message.content) for message in state["messages"] if message.type == "tool"]


def langchain_decision(said):
    if not isinstance(said, Answer):
        return {"type": "approve" if said else "reject"}
    kind = "reject" if said.choice == "no" else "approve"
    return {"type": kind, "always": said.choice == "always", "by": said.by}


def langchain_async(trial):
    langchain(trial, awaits=True)


def mcp_client(trial, server, mode="auto", can_ask=True):
    from fastmcp import Client
    from fastmcp.client.elicitation import ElicitResult

    async def person(message, *_):
        said = trial.ask(message)
        if isinstance(said, Answer):
            said = {"answer": said.choice}
        if not said:
            return ElicitResult(action="decline")
        return ElicitResult(action="accept", content={"answer": "yes"} if said is True else said)

    async def converse():
        async with Client(server, mode=mode, elicitation_handler=person if can_ask else None) as client:
            trial.protocol = client.protocol_version
            trial.offered = [tool.name for tool in await client.list_tools()]
            for call in trial.calls:
                result = await client.call_tool(*call, raise_on_error=False)
                trial.results.append("\n".join(block.text for block in result.content))

    asyncio.run(converse())


def mcp(trial, backend=None, **how):
    from fastmcp.server import create_proxy

    from sekisho.hosts.frameworks.mcp import Permissions

    proxy = create_proxy(backend or trial.bench.server())
    proxy.add_middleware(Permissions(trial.gate, "bench", trial.tools, may_be_absent=DECLARED))
    mcp_client(trial, proxy, **how)


def mcp_legacy(trial, **how):
    mcp(trial, mode="legacy", **how)


def claude_agent_sdk(trial, own_flow=True, servers=None, **options):
    """The real client. The workbench's tools are `mcp__bench__*`."""
    import claude_agent_sdk as sdk

    from sekisho.hosts.frameworks.claude_agent_sdk import Permissions

    async def person(name, given, context):
        said = trial.ask(context.decision_reason)
        updates = context.suggestions if said == "always" else None
        return sdk.PermissionResultAllow(updated_permissions=updates) if said else sdk.PermissionResultDeny()

    def served(function):
        async def call(given):
            return {"content": [{"type": "text", "text": function(**given)}]}

        return sdk.tool(function.__name__, function.__doc__, {"type": "object", "properties": {}})(call)

    async def converse(url):
        env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        env["ENABLE_TOOL_SEARCH"] = "false"  # so that every tool is offered at once
        own = {"bench": sdk.create_sdk_mcp_server("bench", tools=list(map(served, trial.bench.functions)))}
        plain = sdk.ClaudeAgentOptions(
            env=env, mcp_servers=servers or own, can_use_tool=person if own_flow else None, **options
        )
        permissions = Permissions(trial.gate, {f"mcp__bench__{name}": said for name, said in trial.tools.items()})
        async for _ in sdk.query(prompt=trial.prompt, options=permissions.guard(plain)):
            pass

    with ScriptedModel(trial.calls) as model:
        asyncio.run(converse(model.url))
    asked = [request for request in model.requests if request.get("tools")]
    trial.offered = [tool["name"] for tool in asked[0]["tools"]]
    trial.results = list(model.results.values())
    return json.dumps(asked)


def langchain_model(turns):
    """It makes each turn's calls in parallel, then says "done", and keeps what it was sent in `seen`."""
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage

    class Model(GenericFakeChatModel):
        seen: list

        def bind_tools(self, tools, **_):
            return self

        def _generate(self, messages, *more, **named):
            self.seen.append(messages)
            return super()._generate(messages, *more, **named)

    ids = (f"call_{number}" for number in itertools.count())
    calls = [[{"name": name, "args": given, "id": next(ids)} for name, given in turn] for turn in turns]
    replies = itertools.chain((AIMessage("", tool_calls=turn) for turn in calls), itertools.repeat("done"))
    return Model(messages=replies, seen=[])
