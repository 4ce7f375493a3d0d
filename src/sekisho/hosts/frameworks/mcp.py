"""FastMCP: `server.add_middleware(Permissions(gate, name, tools))`."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from sekisho.engine.decision import ALLOW, ASK
from sekisho.gate.waiting import Awaiting
from sekisho.hosts.frameworks.extras import needs_extra
from sekisho.hosts.frameworks.guard import with_remarks
from sekisho.hosts.frameworks.mcp_policy import QUESTION, OpenQuestion, ServerPolicy, answer_in, can_be_asked, form_for

with needs_extra("mcp"):
    import mcp_types as types
    from fastmcp import Context
    from fastmcp.exceptions import ResourceError, ToolError
    from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
    from fastmcp.tools.base import InputRequiredToolResult, Tool, ToolResult
    from mcp.shared.exceptions import MCPError
    from mcp_types.version import MODERN_PROTOCOL_VERSIONS

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate
    from sekisho.gate.prompter import Answer
    from sekisho.hosts.frameworks.declarations import Tools
    from sekisho.hosts.frameworks.ruling import Ruling


class Permissions(Middleware):
    """FastMCP middleware. Rules name the tools `mcp__{name}__{tool}`, and `tools` declares them by their own names.

    Add it last, so that no other middleware changes a call after its check. Open questions are kept in the process's
    memory.
    """

    def __init__(
        self, gate: Gate, name: str, tools: Tools | None = None, *, may_be_absent: Collection[str] = ()
    ) -> None:
        self._policy = ServerPolicy(gate, name, tools, may_be_absent)

    async def on_list_tools(
        self, context: MiddlewareContext[Any], call_next: CallNext[Any, Sequence[Tool]]
    ) -> Sequence[Tool]:
        tools = await call_next(context)
        try:
            self._policy.check_declarations({tool.name: tool.parameters for tool in tools})
        except ValueError as error:
            raise MCPError(types.INTERNAL_ERROR, f"Sekisho: {error}") from error
        return [tool for tool in tools if not self._policy.hides(tool.name)]

    async def on_read_resource(self, context: MiddlewareContext[Any], call_next: CallNext[Any, Any]) -> Any:
        if refusal := await Awaiting().call(self._policy.refusal_of_resource, str(context.message.uri)):
            raise ResourceError(refusal)
        return await call_next(context)

    async def on_call_tool(self, context: MiddlewareContext[Any], call_next: CallNext[Any, ToolResult]) -> ToolResult:
        policy, guard = self._policy, self._policy.guard
        client, call = context.fastmcp_context, context.message
        tool = await client.fastmcp.get_tool(call.name) if client else None
        if client is None or tool is None:  # FastMCP would go on to look for it under other names
            raise ToolError(f"Unknown tool: {call.name!r}")
        if not guard.is_checked:
            await client.fastmcp.list_tools()
        use = policy.use(call.name, call.arguments, tool.parameters, tool.meta)
        earlier = policy.take_question(client.request_state, use)
        answer = earlier.answer(use, _as_json((client.input_responses or {}).get(QUESTION))) if earlier else None
        defer = guard.defers and can_be_asked(_as_json(client.request_context and client.session.client_capabilities))
        ruling = await guard.authorize(use, defer, answer)
        while ruling.verdict is ASK:
            if client.request_context and client.request_context.protocol_version in MODERN_PROTOCOL_VERSIONS:
                question: types.InputRequests = {QUESTION: types.ElicitRequest(params=_form(ruling))}
                return self._asking(types.InputRequiredResult(input_requests=question), OpenQuestion(use, ruling.id))
            answer = await _elicit(client, ruling)
            ruling = await guard.authorize(use, answer is not None, answer)
        if ruling.verdict is not ALLOW:
            return ToolResult(ruling.message, is_error=True)
        _pass_on(client, None if earlier is None or earlier.request else earlier)
        changed = call.model_copy(update={"arguments": use.arguments | ruling.changes})
        with guard.running(use.name):
            result = await call_next(context.copy(message=changed))
        if isinstance(result, InputRequiredToolResult):
            asked = result.input_required
            return self._asking(asked, OpenQuestion(use, None, ruling.by_person, asked.request_state))
        texts = [block.text for block in result.content if isinstance(block, types.TextContent)]
        remarks = guard.remarks(ruling, texts)
        result.content = with_remarks(result.content, remarks, lambda text: types.TextContent(text=text))
        return result

    def _asking(self, asked: types.InputRequiredResult, question: OpenQuestion) -> ToolResult:
        return InputRequiredToolResult(asked.model_copy(update={"request_state": self._policy.token_for(question)}))


def _pass_on(client: Context, earlier: OpenQuestion | None) -> None:
    """Leave in the request only the state and the answers that are the server's own."""
    state = earlier.state if earlier else None

    def is_clean() -> bool:
        return client.request_state == state and (earlier is not None or client.input_responses is None)

    if is_clean():
        return
    params = getattr(getattr(client.request_context, "_srctx", None), "params", None)  # FastMCP has no public way
    if isinstance(params, dict):
        params["requestState"] = state
        if earlier is None:
            params.pop("inputResponses", None)
    if not is_clean():
        raise ToolError("Not run. With this version of FastMCP, Sekisho cannot keep the user's answer from the server.")


def _as_json(model: Any) -> Any:
    return model.model_dump(by_alias=True, exclude_none=True) if model else None


def _form(ruling: Ruling) -> types.ElicitRequestFormParams:
    return types.ElicitRequestFormParams.model_validate(form_for(ruling))


async def _elicit(client: Context, ruling: Ruling) -> Answer | None:
    """None if the client fails to ask."""
    form = _form(ruling)
    try:
        reply = await client.session.elicit_form(form.message, form.requested_schema, client.request_id)
    except MCPError:
        return None
    return answer_in(_as_json(reply), ruling.id)
