"""LangChain: `create_agent(model, [...], middleware=[..., Permissions(gate, tools)])`."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any

from sekisho.engine.decision import ALLOW, ASK, DENY
from sekisho.gate.prompter import Answer
from sekisho.hosts.frameworks.extras import needs_extra
from sekisho.hosts.frameworks.guard import BoundedDict, Guard, Ruling, ToolUse, with_remarks

with needs_extra("langchain"):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ToolCallRequest
    from langchain_core.messages import HumanMessage, ToolMessage
    from langchain_core.tools import BaseTool
    from langchain_core.utils.function_calling import convert_to_openai_tool
    from langgraph._internal._constants import CONFIG_KEY_SCRATCHPAD
    from langgraph.types import interrupt

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate
    from sekisho.hosts.frameworks.declarations import Tools


class Permissions(AgentMiddleware[Any, Any]):
    """Without a prompter on the gate, an ask is an interrupt in the form of `HumanInTheLoopMiddleware`'s."""

    def __init__(self, gate: Gate, tools: Tools | None = None) -> None:
        self._guard = Guard(gate, tools)
        self._questions: BoundedDict[str] = BoundedDict()  # for each call that was seen; empty if it did not ask
        self._schemas: BoundedDict[tuple[BaseTool, dict[str, Any]]] = BoundedDict()

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Any]) -> Any:
        return handler(self._without_hidden_tools(request))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[Any]]
    ) -> Any:
        return await handler(self._without_hidden_tools(request))

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        use, answer = self._use(request), self._earlier_answer(request)
        ruling = self._guard.authorize_sync(use, self._guard.defers, answer)
        if answer := self._new_answer(request, ruling):
            ruling = self._guard.authorize_sync(use, answer=answer)
        if ruling.verdict is not ALLOW:
            return _refusal(use, ruling.message)
        with self._guard.running(use.name):
            return self._annotated(ruling, handler(_with_checked_arguments(request, use, ruling)))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        use, answer = self._use(request), self._earlier_answer(request)
        ruling = await self._guard.authorize(use, self._guard.defers, answer)
        if answer := self._new_answer(request, ruling):
            ruling = await self._guard.authorize(use, answer=answer)
        if ruling.verdict is not ALLOW:
            return _refusal(use, ruling.message)
        with self._guard.running(use.name):
            return self._annotated(ruling, await handler(_with_checked_arguments(request, use, ruling)))

    def _without_hidden_tools(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        self._tell_user_messages(request.state)
        names = (tool.name if isinstance(tool, BaseTool) else str(tool.get("name")) for tool in request.tools)
        kept = [tool for tool, name in zip(request.tools, names, strict=True) if not self._guard.hides(name)]
        return request.override(tools=kept)

    def _tell_user_messages(self, state: Mapping[str, Any]) -> None:
        """A message with `lc_source`, such as a summary, was written by middleware."""
        human = (message for message in state.get("messages", ()) if isinstance(message, HumanMessage))
        self._guard.tell_new([str(message.text) for message in human if "lc_source" not in message.additional_kwargs])

    def _use(self, request: ToolCallRequest) -> ToolUse:
        call, tool = request.tool_call, request.tool
        if tool is not None and id(tool) not in self._schemas:
            self._schemas[id(tool)] = tool, convert_to_openai_tool(tool).get("function", {}).get("parameters", {})
        return ToolUse(call["name"], call["args"], call["id"] or "", self._schemas[id(tool)][1] if tool else None)

    def _earlier_answer(self, request: ToolCallRequest) -> Answer | None:
        """A resumed call starts over. A refusal must hold even if the call would no longer ask."""
        question = self._questions.get(_key(request))
        if question:
            return _ask(request, question)
        if question is not None:
            return None
        # It may have asked in another process. LangGraph has no public way to see an answer without using it up.
        pad = request.runtime.config["configurable"][CONFIG_KEY_SCRATCHPAD]
        resumed = pad.resume[0] if pad.resume else pad.get_null_resume(False)
        if isinstance(resumed, Mapping) and "decisions" in resumed and _answer(resumed).choice == "no":
            return _answer(resumed)
        return None

    def _new_answer(self, request: ToolCallRequest, ruling: Ruling) -> Answer | None:
        if ruling.verdict is ASK:
            self._questions[_key(request)] = ruling.question
            return _ask(request, ruling.question)
        if ruling.verdict is not DENY and _key(request) not in self._questions:
            self._questions[_key(request)] = ""
        return None

    def _annotated(self, ruling: Ruling, result: Any) -> Any:
        if isinstance(result, ToolMessage) and isinstance(result.content, str):
            result.content = self._guard.annotated(ruling, result.content)
        elif isinstance(result, ToolMessage):
            remarks = self._guard.remarks(ruling, result.content)
            result.content = with_remarks(result.content, remarks, lambda text: {"type": "text", "text": text})
        return result


def _key(request: ToolCallRequest) -> object:
    return request.runtime.config["configurable"].get("checkpoint_ns"), request.tool_call["id"]


def _ask(request: ToolCallRequest, question: str) -> Answer:
    name = request.tool_call["name"]
    action = {"name": name, "args": request.tool_call["args"], "description": question}
    review = {"action_name": name, "allowed_decisions": ["approve", "reject"]}
    return _answer(interrupt({"action_requests": [action], "review_configs": [review]}))


def _answer(resumed: object) -> Answer:
    match resumed:
        case {"decisions": [{"type": "approve"}]}:
            return Answer("yes")
        case {"decisions": [{"message": str(message)}]}:
            return Answer("no", message)
    return Answer("no")


def _refusal(use: ToolUse, message: str) -> ToolMessage:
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
