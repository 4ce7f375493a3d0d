"""A model on loopback that makes the calls it is given, one a turn, and keeps what each of them returned.

    with ScriptedModel([("Bash", {"command": "ls"})]) as model:
        ...  # run a client with ANTHROPIC_BASE_URL=model.url
    model.results  # the text that came back for each call, by its index

It streams Anthropic's messages, OpenAI's responses and chat completions, and Gemini's content, going by the path asked
for. A request that offers no tools is a side question, and gets `aside`. Only the standard library is needed.

In place of a call, a string ends the turn, or the subagent. Its lines go to `to_type`, for whoever plays the user.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedModel:
    def __init__(self, calls, aside="done"):
        self.calls = list(calls)
        self.aside = aside
        self.requests = []
        self.results = {}
        self.to_type = []
        self._made = 0

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def reply(self, path, request):
        """The events of a streamed answer, or one object for a request that is not streamed."""
        self.requests.append(request)
        dialect = next((dialect for ending, dialect in _DIALECTS.items() if ending in path), None)
        if dialect is None:
            return {}
        results, events = dialect
        if not request.get("tools"):
            return events(request, None, self.aside)
        self._keep(results(request))
        if self._made == len(self.calls):
            return events(request, None, "done")
        self._made += 1
        call = self.calls[self._made - 1]
        if isinstance(call, str):
            self.results[self._made - 1] = ""
            self.to_type += call.splitlines()
            return events(request, None, "done")
        return events(request, (f"call_{self._made - 1}", *call), None)

    def _keep(self, found):
        """Results come by the index of their call, or as a list that ends with the latest."""
        if isinstance(found, list):
            found = {self._made - 1: found[-1]} if found and self._made else {}
        for index, result in found.items():
            self.results.setdefault(index, result if isinstance(result, str) else json.dumps(result))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        reply = self.server.model.reply(self.path, json.loads(self.rfile.read(int(self.headers["content-length"]))))
        streams = isinstance(reply, list)
        body = ("".join(map(_event, reply)) if streams else json.dumps(reply)).encode()
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if streams else "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n"
    return (f"event: {data['type']}\n" if "type" in data else "") + f"data: {json.dumps(data)}\n\n"


def _anthropic_results(request):
    blocks = (b for message in request["messages"] if isinstance(message["content"], list) for b in message["content"])
    results = (block for block in blocks if block["type"] == "tool_result")
    return {int(block["tool_use_id"].removeprefix("call_")): block.get("content", "") for block in results}


def _anthropic(request, call, text):
    usage = {"input_tokens": 1, "output_tokens": 1}
    stop = "tool_use" if call else "end_turn"
    message = {
        "id": f"msg_{call[0] if call else len(request['messages'])}",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
    }
    if call:
        block, whole = {"type": "tool_use", "id": call[0], "name": call[1], "input": {}}, {"input": call[2]}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[2])}
    else:
        block, whole, delta = {"type": "text", "text": ""}, {"text": text}, {"type": "text_delta", "text": text}
    if not request.get("stream"):
        return {**message, "content": [block | whole], "stop_reason": stop, "usage": usage}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses_results(request):
    return [item["output"] for item in request["input"] if item.get("type", "").endswith("_call_output")]


def _responses(request, call, text):
    """A call whose input is text goes to a free-form tool. `namespace.name` names a tool in a namespace."""
    if call is None:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    elif isinstance(call[2], str):
        item = {"type": "custom_tool_call", "call_id": call[0], "name": call[1], "input": call[2]}
    else:
        namespace, _, name = call[1].rpartition(".")
        item = {"type": "function_call", "call_id": call[0], "name": name, "arguments": json.dumps(call[2])}
        item |= {"namespace": namespace} if namespace else {}
    return [
        {"type": "response.created", "response": {"id": "response"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "response"}},
    ]


def _chat_results(request):
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


def _chat(request, call, text):
    message = {"role": "assistant", "content": text}
    if call:
        function = {"name": call[1], "arguments": json.dumps(call[2])}
        message["tool_calls"] = [{"index": 0, "id": call[0], "type": "function", "function": function}]
    choice = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
    head = {"id": "chat", "created": 1, "model": "scripted"}
    if not request.get("stream"):
        return {**head, "object": "chat.completion", "choices": [{**choice, "message": message}]}
    return [{**head, "object": "chat.completion.chunk", "choices": [{**choice, "delta": message}]}, "[DONE]"]


def _gemini_results(request):
    parts = (part for content in request["contents"] for part in content["parts"])
    return [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]


def _gemini(request, call, text):
    part = {"functionCall": {"name": call[1], "args": call[2]}} if call else {"text": text}
    return {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


_DIALECTS = {
    "/count_tokens": None,
    "/messages": (_anthropic_results, _anthropic),
    "/responses": (_responses_results, _responses),
    "/chat/completions": (_chat_results, _chat),
    ":streamGenerateContent": (_gemini_results, lambda *given: [_gemini(*given)]),
    ":generateContent": (_gemini_results, _gemini),
}
