"""LangChain: `create_agent(model, [...], middleware=[..., Permissions(gate, tools)])`.

The calls of one reply that need approval share one interrupt, before any of them runs. A resumed step starts over,
perhaps in another process, so the questions and then the answers are kept on that reply, which is checkpointed.
A call that comes to ask only when it is about to run, as when a hook asks or a file has changed, interrupts by itself.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sekisho.engine.decision import ALLOW, ASK, DENY
from sekisho.gate.prompter import Answer, Choice
from sekisho.gate.waiting import Awaiting
from sekisho.hosts.frameworks.extras import needs_extra
from sekisho.hosts.frameworks.guard import BoundedDict, Guard, with_remarks
from sekisho.hosts.frameworks.ruling import CHANGED, Ruling, ToolUse, answer_as_json

with needs_extra("langchain"):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ToolCallRequest
    from langchain_core.messages import AIMessage, HumanMessage, ToolCall, ToolMessage
    from langchain_core.tools import BaseTool
    from langchain_core.utils.function_calling import convert_to_openai_tool
    from langgraph._internal._constants import CONFIG_KEY_SCRATCHPAD
    from langgraph.types import interrupt

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate
    from sekisho.hosts.frameworks.declarations import Tools

# These two are keys in a reply's `response_metadata`. Each holds an entry for a call under its id.
_QUESTIONS = "sekisho_questions"
_ANSWERS = "sekisho_answers"


class Permissions(AgentMiddleware[Any, Any]):
    """Middleware that puts an agent's tools behind the gate. List it last.

    If later middleware changes a call's arguments, the run fails with RuntimeError. In a deep agent it raises
    TypeError, since it would miss the subagents.

    Without a prompter on the gate, the calls of one reply share an interrupt in the form of
    `HumanInTheLoopMiddleware`'s. Each of its `action_requests` has `request`, `requests`, and the question as its
    `description`. With too few or too many decisions, all the calls are refused.

    A call that comes to ask only as it is about to run has an interrupt of its own. To tie that answer to its question
    across a restart, copy `request` into the decision. When several interrupts wait, LangGraph needs their ids:
    `Command(resume={interrupt.id: {"decisions": [...]}})`.
    """

    def __init__(self, gate: Gate, tools: Tools | None = None, *, may_be_absent: Collection[str] = ()) -> None:
        self._guard = Guard(gate, tools, may_be_absent)
        # The calls that proved to need no question, each with what was then in force.
        self._settled: BoundedDict[tuple[object, Ruling]] = BoundedDict()
        self._seen: BoundedDict[Ruling | None] = BoundedDict()  # For each call that was started, its own question.
        self._schemas: BoundedDict[tuple[BaseTool, dict[str, Any]]] = BoundedDict()

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Any]) -> Any:
        response = handler(self._without_hidden_tools(request))
        for reply, use in self._calls_that_ask(request, response.result):
            self._keep(reply, use, self._guard.authorize_sync(use, defer=True))
        return response

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[Any]]
    ) -> Any:
        response = await handler(self._without_hidden_tools(request))
        for reply, use in await Awaiting().call(self._calls_that_ask, request, response.result):
            self._keep(reply, use, await self._guard.authorize(use, defer=True))
        return response

    def after_model(self, state: Any, runtime: object) -> dict[str, Any] | None:
        reply = _last_reply(state)
        questions = reply.response_metadata.get(_QUESTIONS, {})
        asked = [(call, questions[call["id"]]) for call in reply.tool_calls if call["id"] in questions]
        if not asked:
            return None
        answers = {call["id"]: answer_as_json(answer) for (call, _), answer in zip(asked, _ask(asked), strict=True)}
        metadata = {name: value for name, value in reply.response_metadata.items() if name != _QUESTIONS}
        return {"messages": [reply.model_copy(update={"response_metadata": metadata | {_ANSWERS: answers}})]}

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        guard, use = self._guard, self._use(request.tool_call, request.tool)
        answer = self._earlier_answer(request, use)
        ruling = self._settled_ruling(use) or guard.authorize_sync(use, guard.defers, answer)
        if answer := self._new_answer(request, ruling):
            ruling = guard.authorize_sync(use, guard.defers, answer)
        if ruling.verdict is not ALLOW:
            return _refusal(use, ruling)
        with guard.running(use.name):
            return self._annotated(ruling, handler(_with_checked_arguments(request, use, ruling)))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        guard, use = self._guard, self._use(request.tool_call, request.tool)
        answer = self._earlier_answer(request, use)
        ruling = self._settled_ruling(use) or await guard.authorize(use, guard.defers, answer)
        if answer := self._new_answer(request, ruling):
            ruling = await guard.authorize(use, guard.defers, answer)
        if ruling.verdict is not ALLOW:
            return _refusal(use, ruling)
        with guard.running(use.name):
            return self._annotated(ruling, await handler(_with_checked_arguments(request, use, ruling)))

    def _calls_that_ask(
        self, request: ModelRequest[Any], messages: Sequence[object]
    ) -> list[tuple[AIMessage, ToolUse]]:
        if not self._guard.defers:
            return []
        tools = _by_name(request.tools)
        replies = (message for message in messages if isinstance(message, AIMessage))
        calls = ((reply, call) for reply in replies for call in reply.tool_calls if call["name"] in tools)
        uses = [(reply, self._use(call, tools[call["name"]])) for reply, call in calls]
        return [(reply, use) for reply, use in uses if self._guard.preview(use) is ASK]

    def _keep(self, reply: AIMessage, use: ToolUse, ruling: Ruling) -> None:
        if ruling.verdict is ASK:
            reply.response_metadata.setdefault(_QUESTIONS, {})[use.id] = ruling.as_json()
        else:
            self._settled[use.id] = self._grounds(use), ruling

    def _grounds(self, use: ToolUse) -> object:
        return use, self._guard.gate.mode, self._guard.gate.rulebook

    def _settled_ruling(self, use: ToolUse) -> Ruling | None:
        """What a hook or a reviewer has said of the call, unless the rules, the mode or its files have changed."""
        grounds, ruling = self._settled.pop(use.id, (None, None))
        return ruling if grounds == self._grounds(use) and self._guard.preview(use) is not DENY else None

    def _check_tools(self, tools: Mapping[str, BaseTool]) -> None:
        if any(map(_is_from_deepagents, tools.values())):
            raise TypeError(
                "this would leave the subagents and the virtual paths of deepagents unguarded; "
                "use sekisho.hosts.frameworks.deepagents.create_deep_agent"
            )

    def _without_hidden_tools(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        tools = _by_name(request.tools)
        self._check_tools(tools)
        self._guard.check_declarations(lambda: {name: self._schema(tool) for name, tool in tools.items()})
        self._tell_user_messages(request.state)
        names = (tool.name if isinstance(tool, BaseTool) else str(tool.get("name")) for tool in request.tools)
        kept = [tool for tool, name in zip(request.tools, names, strict=True) if not self._guard.hides(name)]
        return request.override(tools=kept)

    def _tell_user_messages(self, state: Mapping[str, Any]) -> None:
        """A message with `lc_source`, such as a summary, was written by middleware."""
        human = (message for message in state.get("messages", ()) if isinstance(message, HumanMessage))
        self._guard.tell_new([str(message.text) for message in human if "lc_source" not in message.additional_kwargs])

    def _schema(self, tool: BaseTool) -> dict[str, Any]:
        if id(tool) not in self._schemas:
            self._schemas[id(tool)] = tool, convert_to_openai_tool(tool).get("function", {}).get("parameters", {})
        return self._schemas[id(tool)][1]

    def _use(self, call: ToolCall, tool: BaseTool | None) -> ToolUse:
        return ToolUse(call["name"], call["args"], call["id"] or "", self._schema(tool) if tool else None)

    def _earlier_answer(self, request: ToolCallRequest, use: ToolUse) -> Answer | None:
        """A resumed call starts over. A refusal must hold even if the call would no longer ask."""
        if own_question := self._seen.get(_key(request)):
            (answer,) = _ask([(request.tool_call, own_question.as_json())])
            is_open = request.tool_call["id"] in self._guard.waiting
            return answer if is_open else use.restarted(answer)
        given = _last_reply(request.state).response_metadata.get(_ANSWERS, {}).get(request.tool_call["id"])
        shared = Answer(**given) if given else None
        # It may have asked in another process. LangGraph has no public way to see an answer without using it up.
        pad = request.runtime.config["configurable"][CONFIG_KEY_SCRATCHPAD]
        resumed = pad.resume[0] if pad.resume else pad.get_null_resume(False)
        if resumed is None:
            return shared
        if _key(request) not in self._seen and isinstance(resumed, Mapping) and "decisions" in resumed:
            (answer,) = _answers(resumed, [None])
            if answer.choice == Choice.NO or answer.request:
                return answer
        return shared and use.restarted(shared)

    def _new_answer(self, request: ToolCallRequest, ruling: Ruling) -> Answer | None:
        if self._seen.get(_key(request)):
            return None  # It has had its own question.
        self._seen[_key(request)] = ruling if ruling.verdict is ASK else None
        return _ask([(request.tool_call, ruling.as_json())])[0] if ruling.verdict is ASK else None

    def _annotated(self, ruling: Ruling, result: Any) -> Any:
        if isinstance(result, ToolMessage) and isinstance(result.content, str):
            result.content = self._guard.annotated(ruling, result.content)
        elif isinstance(result, ToolMessage):
            remarks = self._guard.remarks(ruling, result.content)
            result.content = with_remarks(result.content, remarks, lambda text: {"type": "text", "text": text})
        return result


def _key(request: ToolCallRequest) -> object:
    return request.runtime.config["configurable"].get("checkpoint_ns"), request.tool_call["id"]


def _is_from_deepagents(tool: BaseTool) -> bool:
    return str(getattr(getattr(tool, "func", None), "__module__", "")).startswith("deepagents.")


def _by_name(tools: Sequence[object]) -> dict[str, BaseTool]:
    return {tool.name: tool for tool in tools if isinstance(tool, BaseTool)}


def _last_reply(state: Any) -> AIMessage:
    return next((one for one in reversed(state["messages"]) if isinstance(one, AIMessage)), AIMessage(""))


def _ask(asked: Sequence[tuple[ToolCall, Mapping[str, Any]]]) -> list[Answer]:
    """Interrupt the run with calls and their `Ruling.as_json`. When it is resumed, this returns an answer for each."""
    actions, reviews = [], []
    for call, about in asked:
        details = {"request": about["request"], "requests": about["requests"]}
        actions.append({"name": call["name"], "args": call["args"], "description": about["question"], **details})
        reviews.append({"action_name": call["name"], "allowed_decisions": ["approve", "reject"]})
    resumed = interrupt({"action_requests": actions, "review_configs": reviews})
    return _answers(resumed, [about["request"] for _, about in asked])


def _answers(resumed: object, requests: Sequence[str | None]) -> list[Answer]:
    """With too few or too many decisions it is unknown which is for which call, so all are refused."""
    decisions = resumed.get("decisions") if isinstance(resumed, Mapping) else None
    if not isinstance(decisions, list) or len(decisions) != len(requests):
        decisions = [{}] * len(requests)
    return [_answer(decision, request) for decision, request in zip(decisions, requests, strict=True)]


def _answer(decision: object, request: str | None) -> Answer:
    given = decision if isinstance(decision, Mapping) else {}
    choice = Choice.NO
    if given.get("type") == "approve":
        choice = Choice.ALWAYS if given.get("always") is True else Choice.YES
    comment, by = str(given.get("message") or ""), str(given.get("by") or "")
    return Answer(choice, comment, request=given.get("request") or request, by=by)


def _refusal(use: ToolUse, ruling: Ruling) -> ToolMessage:
    message = CHANGED if ruling.verdict is ASK else ruling.message
    return ToolMessage(message, name=use.name, tool_call_id=use.id, status="error")


def _with_checked_arguments(request: ToolCallRequest, use: ToolUse, ruling: Ruling) -> ToolCallRequest:
    """The request to run. Later middleware can change its arguments, so its tool takes only those that were checked."""
    checked, tool = use.arguments | ruling.changes, request.tool
    request = request.override(tool_call={**request.tool_call, "args": dict(checked)})
    if tool is None:
        return request

    def unchanged(call: Any) -> Any:
        if any(call["args"].get(name) != checked.get(name) for name in (use.schema or {}).get("properties", ())):
            raise RuntimeError(f"middleware changed a call of {use.name} after its check; list Permissions last")
        return call

    def checking(run: Callable[..., Any]) -> Callable[..., Any]:
        return lambda call, *more, **named: run(unchanged(call), *more, **named)

    return request.override(
        tool=tool.model_copy(update={"invoke": checking(tool.invoke), "ainvoke": checking(tool.ainvoke)})
    )
