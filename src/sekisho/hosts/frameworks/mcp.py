"""The MCP gateway. `Permissions` is FastMCP middleware, and `gateway` puts it in front of another server.

Up to the protocol of 2025-11-25, a server asks in the middle of a call. From 2026-07-28 on it returns its question,
and the client sends the call again with the answer and the server's token.
"""

from __future__ import annotations

import hashlib
import os
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from sekisho.engine.decision import ALLOW, ASK
from sekisho.gate.prompter import Answer, Choice
from sekisho.hosts.frameworks.extras import needs_extra
from sekisho.hosts.frameworks.guard import LOG, BoundedDict, Guard, Ruling, ToolUse, with_remarks
from sekisho.hosts.mcp_names import names_for

with needs_extra("mcp"):
    import mcp_types as types
    from fastmcp import Context, FastMCP
    from fastmcp.client.transports import StdioTransport
    from fastmcp.exceptions import ResourceError, ToolError
    from fastmcp.server.dependencies import fastmcp_request_ctx
    from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
    from fastmcp.server.providers.proxy import FastMCPProxy, ProxyClient
    from fastmcp.tools.base import InputRequiredToolResult, Tool, ToolResult
    from mcp.shared.exceptions import MCPError
    from mcp_types.version import MODERN_PROTOCOL_VERSIONS

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate
    from sekisho.hosts.frameworks.declarations import Tools

NEEDS_PERSON = "anthropic/requiresUserInteraction"
_QUESTION = "sekisho"


@dataclass
class _OpenQuestion:
    """What a token stands for: our question, or one of the server's own with its `state`."""

    use: ToolUse
    is_ours: bool
    approved: bool = False
    state: str | None = None


class Permissions(Middleware):
    """Rules name the tools `mcp__{name}__{tool}`; `tools` declares them by their own names.

    If the name is `made_up`, the user's rules may have another for this server, so a deny or ask rule on a tool of the
    same name holds whichever server it names.
    """

    def __init__(self, gate: Gate, name: str, tools: Tools | None = None, *, made_up: bool = False) -> None:
        if not re.fullmatch(r"[A-Za-z0-9-]+(?:_[A-Za-z0-9-]+)*", name):
            raise ValueError(f"{name!r} cannot name a server in a rule; use letters, digits, - and single _")
        self._prefix, self._made_up = f"mcp__{name}__", made_up
        self._guard = Guard(gate, {self._names(tool, gate)[0]: said for tool, said in (tools or {}).items()})
        self._open_questions: BoundedDict[_OpenQuestion] = BoundedDict()

    def _names(self, tool: str, gate: Gate) -> list[str]:
        """First the name that Claude Code gives it, then the others that a rule may use."""
        spellings = dict.fromkeys((re.sub(r"[^\w-]", "_", tool, flags=re.ASCII), tool))
        names = [self._prefix + spelling for spelling in spellings]
        if self._made_up:
            for spelling in spellings:
                names += names_for(f"mcp__?__{spelling}", "__", gate.policy.rules)
        return names

    async def on_list_tools(
        self, context: MiddlewareContext[Any], call_next: CallNext[Any, Sequence[Tool]]
    ) -> Sequence[Tool]:
        named = [(tool, self._names(tool.name, self._guard.gate)) for tool in await call_next(context)]
        for name in sorted(self._guard.tools.keys() - {names[0] for _, names in named}):
            LOG.warning("sekisho: %r is declared, but the server has no such tool", name)
        return [tool for tool, names in named if not self._guard.hides(names[0], names[1:])]

    async def on_read_resource(self, context: MiddlewareContext[Any], call_next: CallNext[Any, Any]) -> Any:
        if self._guard.hides(self._prefix):
            raise ResourceError("Not read. A deny rule covers the whole server.")
        for path in _paths_in(str(context.message.uri)):
            decision = self._guard.gate.check("Read", {"file_path": unquote(path)})
            if stops := [
                reason for reason in decision.reasons if reason.is_restriction and reason.verdict is not ALLOW
            ]:
                raise ResourceError(f"Not read. {decision.with_reasons(stops).reason}")
        return await call_next(context)

    async def on_call_tool(self, context: MiddlewareContext[Any], call_next: CallNext[Any, ToolResult]) -> ToolResult:
        client, call = context.fastmcp_context, context.message
        tool = await client.fastmcp.get_tool(call.name) if client else None
        if client is None or tool is None:  # FastMCP would go on to look for it under other names
            raise ToolError(f"Unknown tool: {call.name!r}")
        name, *aliases = self._names(call.name, self._guard.gate)
        needs_person = bool((tool.meta or {}).get(NEEDS_PERSON))
        use = ToolUse(name, call.arguments or {}, schema=tool.parameters, aliases=aliases, needs_person=needs_person)
        earlier = self._take_open_question(client, use)
        defer = self._guard.defers and _can_be_asked(client)
        ruling = await self._guard.authorize(use, defer, _answer_to(earlier, client))
        if ruling.verdict is ASK:
            if not _client_is_older():
                question: types.InputRequests = {_QUESTION: types.ElicitRequest(params=_form(ruling))}
                return self._asking(types.InputRequiredResult(input_requests=question), _OpenQuestion(use, True))
            ruling = await self._guard.authorize(use, answer=await _elicit(client, ruling))
        if ruling.verdict is not ALLOW:
            return ToolResult(ruling.message, is_error=True)
        _pass_on(client, None if earlier is None or earlier.is_ours else earlier)
        changed = call.model_copy(update={"arguments": use.arguments | ruling.changes})
        with self._guard.running(name):
            result = await call_next(context.copy(message=changed))
        if isinstance(result, InputRequiredToolResult):
            asked = result.input_required
            return self._asking(asked, _OpenQuestion(use, False, ruling.by_person, asked.request_state))
        texts = [block.text for block in result.content if isinstance(block, types.TextContent)]
        remarks = self._guard.remarks(ruling, texts)
        result.content = with_remarks(result.content, remarks, lambda text: types.TextContent(text=text))
        return result

    def _take_open_question(self, client: Context, use: ToolUse) -> _OpenQuestion | None:
        """The question that the request's token stands for, provided that it was about this very call."""
        earlier = self._open_questions.pop(client.request_state, None)
        if earlier and (earlier.use.name, earlier.use.arguments) == (use.name, use.arguments):
            return earlier
        return None

    def _asking(self, asked: types.InputRequiredResult, question: _OpenQuestion) -> ToolResult:
        """A token is good for one call, once. The server never sees it, so it cannot answer for the person."""
        token = secrets.token_urlsafe()
        self._open_questions[token] = question
        return InputRequiredToolResult(asked.model_copy(update={"request_state": token}))


def _paths_in(resource: str) -> list[str]:
    """The files that a resource's URI may name. Some servers take `file://a/b` for the relative path `a/b`."""
    uri = urlsplit(resource)
    if uri.scheme != "file":
        return []
    return [uri.path, uri.netloc + uri.path] if uri.netloc else [uri.path]


def _answer_to(earlier: _OpenQuestion | None, client: Context) -> Answer | None:
    """The person's answer for a call that comes back after a question."""
    if earlier is None:
        return None
    if earlier.is_ours:
        return _answer((client.input_responses or {}).get(_QUESTION))
    return Answer("yes") if earlier.approved else None  # They approved it before the server asked its own question.


def _pass_on(client: Context, earlier: _OpenQuestion | None) -> None:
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


def _client_is_older() -> bool:
    request = fastmcp_request_ctx.get()
    return request is not None and request.protocol_version not in MODERN_PROTOCOL_VERSIONS


def _can_be_asked(client: Context) -> bool:
    capabilities = client.request_context and client.session.client_capabilities
    elicitation = capabilities.elicitation if capabilities else None
    return elicitation is not None and (elicitation.form is not None or elicitation.url is None)


def _form(ruling: Ruling) -> types.ElicitRequestFormParams:
    """It has no default, so a client that accepts forms unseen approves nothing."""
    grants = [option.label for request in ruling.requests for option in request.options if option.choice == "always"]
    choices = ["no", "yes", "always"] if grants else ["no", "yes"]
    answer = {"type": "string", "title": "Allow this call?", "enum": choices}
    comment = {"type": "string", "title": "Comment for the model"}
    schema = {"type": "object", "properties": {"answer": answer, "comment": comment}, "required": ["answer"]}
    message = "\n".join([f"Sekisho: {ruling.question}", *(f"always = {label}" for label in grants)])
    return types.ElicitRequestFormParams(message=message, requested_schema=schema)


async def _elicit(client: Context, ruling: Ruling) -> Answer | None:
    """None if the client fails to ask."""
    form = _form(ruling)
    try:
        return _answer(await client.session.elicit_form(form.message, form.requested_schema, client.request_id))
    except MCPError:
        return None


def _answer(reply: object) -> Answer:
    if not isinstance(reply, types.ElicitResult) or reply.action != "accept" or not reply.content:
        return Answer("no")
    choice = reply.content.get("answer")
    return Answer(Choice(str(choice)) if choice in ("yes", "always") else "no", str(reply.content.get("comment") or ""))


def name_for(command: Sequence[str]) -> str:
    """A name that no other command has. The server's own could be that of one whose tools the user has allowed."""
    return "server-" + hashlib.sha256(os.fsencode("\0".join(command))).hexdigest()[:12]


def gateway(gate: Gate, command: Sequence[str], name: str | None = None, tools: Tools | None = None) -> FastMCP[Any]:
    """A server that starts `command` with this process's environment, and stands in front of it."""
    permissions = Permissions(gate, name_for(command) if name is None else name, tools, made_up=name is None)
    start = gate.world.native(gate.start)
    backend = ProxyClient(StdioTransport(command[0], list(command[1:]), dict(gate.world.environ), start))

    def connect() -> Any:
        """FastMCP would hold the server to the client's protocol, which an older server does not know."""
        fresh = backend.new()
        fresh.mode = "legacy" if _client_is_older() else "auto"
        return fresh

    proxy = FastMCPProxy(client_factory=connect, provider_error_strategy="raise", name="Sekisho")
    proxy.add_middleware(permissions)
    return proxy
