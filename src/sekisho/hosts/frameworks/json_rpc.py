"""One side of the gateway: JSON-RPC messages, a line each, on a pair of streams that several threads share."""

from __future__ import annotations

import json
import secrets
import threading
from queue import SimpleQueue
from typing import IO, Any

Json = dict[str, Any]
_OWN = "sekisho-"
PARSE_ERROR = -32700
INVALID_REQUEST = -32600
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603


class RpcError(Exception):
    """It becomes the error in the response to a request."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code

    def response(self, request_id: object) -> Json:
        return {"jsonrpc": "2.0", "id": request_id, "error": {"code": self.code, "message": str(self)}}


class Peer:
    def __init__(self, output: IO[bytes]) -> None:
        self._output = output
        self._writing = threading.Lock()
        self._awaited: dict[str, SimpleQueue[Json | None]] = {}
        self._has_left = False

    def send_line(self, line: bytes) -> None:
        with self._writing:
            self._output.write(line.rstrip(b"\r\n") + b"\n")
            self._output.flush()

    def send(self, message: Json) -> None:
        self.send_line(json.dumps(message).encode())

    def exchange(self, request: Json) -> Json | None:
        """Send a request and wait for its response. None if it is given up, or the peer has left."""
        key = json.dumps(request["id"])
        responses = self._awaited[key] = SimpleQueue[Json | None]()
        try:
            if self._has_left:
                return None
            self.send(request)
            return responses.get()
        finally:
            self._awaited.pop(key, None)

    def take(self, message: Json) -> bool:
        """Hand a message from the peer to the thread that waits for it. False if none does."""
        responses = None if "method" in message else self._awaited.get(json.dumps(message.get("id")))
        if responses:
            responses.put(message)
        return responses is not None

    def give_up(self, request_id: object) -> None:
        if responses := self._awaited.get(json.dumps(request_id)):
            responses.put(None)

    def leave(self) -> None:
        self._has_left = True
        for responses in list(self._awaited.values()):
            responses.put(None)


def is_own_response(message: Json) -> bool:
    return "method" not in message and str(message.get("id")).startswith(_OWN)


def own_request(method: str, params: Json) -> Json:
    """Its id is one that neither side can guess or happen to use."""
    return {"jsonrpc": "2.0", "id": _OWN + secrets.token_hex(16), "method": method, "params": params}
