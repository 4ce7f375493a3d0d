"""The MCP gateway: a relay between a client and a server on standard input and output.

It steps in for tool lists, tool calls and reads of resources. Every other message passes as it is, so both sides agree
on the protocol's version and features between themselves. What the client sends is parsed and written anew, so that
the server cannot read a message otherwise than we did.
"""

from __future__ import annotations

import hashlib
import json
import os
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from sekisho.engine.decision import ALLOW, ASK
from sekisho.hosts.frameworks.guard import LOG, with_remarks
from sekisho.hosts.frameworks.json_rpc import (
    INTERNAL_ERROR,
    INVALID_PARAMS,
    INVALID_REQUEST,
    PARSE_ERROR,
    Json,
    Peer,
    RpcError,
    is_own_response,
    own_request,
)
from sekisho.hosts.frameworks.mcp_policy import QUESTION, OpenQuestion, ServerPolicy, answer_in, can_be_asked, form_for
from sekisho.hosts.frameworks.mcp_servers import known_server

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate
    from sekisho.gate.prompter import Answer
    from sekisho.hosts.frameworks.declarations import Tools
    from sekisho.hosts.frameworks.ruling import Ruling, ToolUse

_RESERVED = "io.modelcontextprotocol/"
_CAPABILITIES = _RESERVED + "clientCapabilities"  # From 2026-07-28 on, each request has these in its `_meta`.
_MEMBERS = ("jsonrpc", "id", "method", "params", "result", "error")
_JUDGED_PARAMS = ("name", "arguments", "uri", "requestState", "inputResponses")
_MAX_PAGES = 1000
_SECONDS_TO_END = 5


def name_for(command: Sequence[str]) -> str:
    """A name that no other command has. The server's own could be that of one whose tools the user has allowed."""
    return "server-" + hashlib.sha256(os.fsencode("\0".join(command))).hexdigest()[:12]


class Gateway:
    """Starts `command` with the gate's environment, in its start directory, and stands in front of it."""

    _client: Peer
    _server: Peer

    def __init__(self, gate: Gate, command: Sequence[str], name: str | None = None, tools: Tools | None = None) -> None:
        self._gate, self._command = gate, command
        self._known = known_server(command)
        declared, may_be_absent = {**self._known.tools, **(tools or {})}, self._known.tools.keys() - (tools or {})
        in_rules = name_for(command) if name is None else name
        self._policy = ServerPolicy(gate, in_rules, declared, may_be_absent, made_up=name is None)
        self._handlers: dict[str, Callable[[Json], Json | None]] = {
            "tools/list": self._list_tools,
            "tools/call": self._call_tool,
            "resources/read": self._read_resource,
        }
        self._capabilities: Json | None = None  # Those that an older client gave at the start.
        self._in_hand: dict[str, threading.Thread] = {}  # The requests that we handle, until they are cancelled.
        self._threads: list[threading.Thread] = []
        self._questions: dict[str, str] = {}  # For each of those that waits for a person, the id of our question.
        self._server_has_left = threading.Event()
        self._endings: SimpleQueue[BaseException | None] = SimpleQueue()

    def serve(self, from_client: IO[bytes], to_client: IO[bytes]) -> int:
        """Relay until either side leaves. Returns the server's status, or 0 if it had to be ended."""
        world, pipe = self._gate.world, subprocess.PIPE
        start = world.native(self._gate.start)
        process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, cwd=start, env=dict(world.environ))
        assert process.stdin and process.stdout
        self._client, self._server = Peer(to_client), Peer(process.stdin)
        self._start(self._read_client, from_client, process)
        self._start(self._read_server, process.stdout)
        try:
            if error := self._endings.get():
                raise error
        finally:
            status = _end(process)
        return status

    def _start(self, work: Callable[..., None], *arguments: object) -> None:
        threading.Thread(target=self._watched, args=(work, *arguments), daemon=True).start()

    def _watched(self, work: Callable[..., None], *arguments: object) -> None:
        try:
            work(*arguments)
        except BaseException as error:
            self._endings.put(error)

    def _read_server(self, lines: IO[bytes]) -> None:
        for line in lines:
            try:
                message = json.loads(line)
            except (ValueError, RecursionError):
                message = None
            if not (isinstance(message, dict) and self._server.take(message)):
                self._client.send_line(line)
        self._server.leave()
        self._wait_for_requests()
        self._server_has_left.set()
        self._endings.put(None)

    def _read_client(self, lines: IO[bytes], process: subprocess.Popen[bytes]) -> None:
        for line in filter(bytes.strip, lines):
            try:
                self._from_client(_message_in(line))
            except RpcError as error:
                self._client.send(error.response(None))
        self._client.leave()
        self._wait_for_requests()
        _end(process)
        self._server_has_left.wait(_SECONDS_TO_END)  # A process that it started may keep its output open.
        self._endings.put(None)

    def _wait_for_requests(self) -> None:
        deadline = time.monotonic() + _SECONDS_TO_END
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _from_client(self, message: Json) -> None:
        method, params = message.get("method"), message.get("params") or {}
        if method in self._handlers:
            if "id" not in message or _key(message) in self._in_hand:
                raise RpcError(INVALID_REQUEST, f"{method} needs an id of its own")
            thread = threading.Thread(target=self._watched, args=(self._handle, message), daemon=True)
            self._in_hand[_key(message)] = thread
            thread.start()
            self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
            return
        if self._client.take(message) or is_own_response(message):  # One that nobody waits for has come too late.
            return
        if method == "initialize":
            self._capabilities = params.get("capabilities")
        elif method == "notifications/cancelled":
            self._cancel(params.get("requestId"))
        elif method is None:
            self._note_roots(message.get("result"))
        with suppress(BrokenPipeError):  # The server has left, and the thread that reads from it ends the gateway.
            self._server.send(message)

    def _cancel(self, request_id: object) -> None:
        self._in_hand.pop(json.dumps(request_id), None)
        self._server.give_up(request_id)
        if question := self._questions.get(json.dumps(request_id)):
            self._client.give_up(question)
            self._client.send(
                {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": question}}
            )

    def _note_roots(self, result: object) -> None:
        match result:
            case {"roots": [{"uri": str(uri)}, *_]} if self._known.follows_roots:
                self._known.folders = [unquote(urlsplit(uri).path)]

    def _handle(self, request: Json) -> None:
        try:
            response = self._handlers[request["method"]](request)
        except RpcError as error:
            response = error.response(request["id"])
        except Exception as error:  # The call has not gone on to the server, and other calls may still work.
            LOG.error("sekisho: %r", error)
            response = RpcError(INTERNAL_ERROR, f"Sekisho: {error}").response(request["id"])
        if self._in_hand.pop(_key(request), None):  # The client may use the id again as soon as it has the response.
            self._client.send(response or RpcError(INTERNAL_ERROR, "The server has ended.").response(request["id"]))

    def _forward(self, request: Json) -> Json | None:
        return self._server.exchange(request) if _key(request) in self._in_hand else None

    def _all_tools(self, request: Json) -> dict[str, Json]:
        """The server's tools as they are now. Their schemas have the defaults that rules must meet."""
        meta = {name: value for name, value in _meta(request).items() if name.startswith(_RESERVED)}
        params: Json = {"_meta": meta} if meta else {}
        tools: dict[str, Json] = {}
        for _ in range(_MAX_PAGES):
            response = self._server.exchange(own_request("tools/list", params)) or {}
            if "result" not in response:
                raise RpcError(
                    INTERNAL_ERROR, f"The server did not list its tools: {response.get('error', 'it ended')}"
                )
            tools |= {tool["name"]: tool for tool in response["result"]["tools"]}
            if not (cursor := response["result"].get("nextCursor")):
                break
            params = params | {"cursor": cursor}
        self._policy.check_declarations({name: tool.get("inputSchema") for name, tool in tools.items()})
        return tools

    def _list_tools(self, request: Json) -> Json | None:
        response = self._forward(request)
        if response and "result" in response:
            if not self._policy.guard.is_checked:
                self._all_tools(request)
            result = response["result"]
            result["tools"] = [tool for tool in result["tools"] if not self._policy.hides(tool["name"])]
        return response

    def _read_resource(self, request: Json) -> Json | None:
        if refusal := self._policy.refusal_of_resource(_text_param(request, "uri")):
            raise RpcError(INVALID_PARAMS, refusal)
        return self._forward(request)

    def _call_tool(self, request: Json) -> Json | None:
        policy, guard = self._policy, self._policy.guard
        name, params = _text_param(request, "name"), request["params"]
        if (tool := self._all_tools(request).get(name)) is None:  # The server might know it by another name.
            return _refusal(request, f"Unknown tool: {name!r}")
        arguments = self._known.with_absolute_paths(params.get("arguments"), self._gate.start, self._gate.world.home)
        use = policy.use(name, arguments, tool.get("inputSchema"), tool.get("_meta"))
        earlier = policy.take_question(params.pop("requestState", None), use)
        replies = params.pop("inputResponses", None) or {}
        defer = can_be_asked(_meta(request).get(_CAPABILITIES, self._capabilities))
        ruling = guard.authorize_sync(use, defer, earlier.answer(use, replies.get(QUESTION)) if earlier else None)
        while ruling.verdict is ASK:
            if _is_modern(request):
                question = {QUESTION: {"method": "elicitation/create", "params": form_for(ruling)}}
                token = policy.token_for(OpenQuestion(use, ruling.id))
                return _result(request, resultType="input_required", inputRequests=question, requestState=token)
            answer = self._elicit(request, ruling)
            ruling = guard.authorize_sync(use, answer is not None, answer)
        if ruling.verdict is not ALLOW:
            return _refusal(request, ruling.message)
        params["arguments"] = use.arguments | ruling.changes
        if earlier and not earlier.request:  # The question was the server's own.
            returned = {"requestState": earlier.state, "inputResponses": replies}
            params |= {name: value for name, value in returned.items() if value not in (None, {})}
        response = self._forward(request)
        if response and "result" in response:
            self._amend(response["result"], use, ruling)
        return response

    def _amend(self, result: Json, use: ToolUse, ruling: Ruling) -> None:
        if result.get("resultType") == "input_required":
            question = OpenQuestion(use, None, ruling.by_person, result.get("requestState"))
            result["requestState"] = self._policy.token_for(question)
        elif isinstance(content := result.get("content"), list):
            remarks = self._policy.guard.remarks(ruling, [block["text"] for block in content if "text" in block])
            result["content"] = with_remarks(content, remarks, _text_block)

    def _elicit(self, request: Json, ruling: Ruling) -> Answer | None:
        """None if the client fails to ask, or cancels the call."""
        question = own_request("elicitation/create", form_for(ruling))
        self._questions[_key(request)] = question["id"]
        response = self._client.exchange(question) if _key(request) in self._in_hand else None
        self._questions.pop(_key(request), None)
        return answer_in(response["result"], ruling.id) if response and "result" in response else None


def _message_in(line: bytes) -> Json:
    """Some servers match names in any letter case, so a name that differs only so from one that we read is dropped."""
    try:
        given = json.loads(line)
    except (ValueError, RecursionError):
        raise RpcError(PARSE_ERROR, "The line is not JSON.") from None
    if not isinstance(given, dict):
        raise RpcError(INVALID_REQUEST, "A message must be one object; batches are not supported.")
    message = {name: given[name] for name in _MEMBERS if name in given}
    params = message.get("params")
    if not isinstance(message.get("method", ""), str) or not isinstance(params, dict | None):
        raise RpcError(INVALID_REQUEST, "A message's method must be a string, and its params an object.")
    if params:
        judged = {name.casefold(): name for name in _JUDGED_PARAMS}
        message["params"] = {name: value for name, value in params.items() if judged.get(name.casefold(), name) == name}
    return message


def _key(request: Json) -> str:
    return json.dumps(request["id"])


def _meta(request: Json) -> Json:
    return (request.get("params") or {}).get("_meta") or {}


def _is_modern(request: Json) -> bool:
    return _CAPABILITIES in _meta(request)


def _text_param(request: Json, name: str) -> str:
    value = (request.get("params") or {}).get(name)
    if not isinstance(value, str):
        raise RpcError(INVALID_PARAMS, f"`{name}` must be a string.")
    return value


def _text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def _result(request: Json, **result: Any) -> Json:
    return {"jsonrpc": "2.0", "id": request["id"], "result": result}


def _refusal(request: Json, message: str) -> Json:
    kind = {"resultType": "complete"} if _is_modern(request) else {}
    return _result(request, content=[_text_block(message)], isError=True, **kind)


def _end(process: subprocess.Popen[bytes]) -> int:
    """Close the server's input, which tells it to end, and kill it if it does not."""
    with suppress(OSError):
        assert process.stdin
        process.stdin.close()
    try:
        return max(process.wait(_SECONDS_TO_END), 0)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
        return 0
