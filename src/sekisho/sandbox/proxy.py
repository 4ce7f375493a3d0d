"""The sandbox's only way out: an HTTP proxy that tunnels `CONNECT` and forwards plain requests. It reads no TLS."""

from __future__ import annotations

import re
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from sekisho.policy.domains import hosts_of
from sekisho.sandbox.network import Network, Refused, canonical_host, is_loopback

MAX_HEAD_BYTES = 65536
_WAIT_SECONDS = 30
_REQUEST = re.compile(r"([A-Z-]+) ([!-~]+) (HTTP/1\.[01])")
_TARGET = re.compile(r"(?i)(\[[0-9a-f:.]+\]|[a-z0-9_.-]{1,253})(?::([0-9]{1,5}))?([/?].*)?")
_DROPPED_HEADERS = ("host", "connection", "proxy-connection", "proxy-authorization", "keep-alive")
_BAD_TARGET = "The sandbox's proxy takes CONNECT host:port, or a request for an http:// URL."


class _Target(NamedTuple):
    host: str
    port: int
    host_header: str
    path: str


class Proxy:
    """`inner_socket` makes a socket on the sandbox's own network. `refused(target, cause)` is told of each refusal."""

    def __init__(
        self, network: Network, inner_socket: Callable[[], socket.socket], refused: Callable[[str, str], None]
    ) -> None:
        self.network = network
        self.inner_socket = inner_socket
        self.refused = refused
        self._open: set[socket.socket] = set()

    def close(self) -> None:
        for connection in list(self._open):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def serve(self, client: socket.socket) -> None:
        with client, suppress(OSError):
            try:
                host, port, request, rest = _read_request(client)
                server = self._connect(host, port)
            except ValueError as error:
                return _reply(client, "400 Bad Request", str(error))
            except Refused as error:
                self.refused(f"{host}:{port}", str(error))
                return _reply(client, "403 Forbidden", f"The sandbox blocked {host}:{port}: {error}")
            except OSError as error:
                return _reply(client, "502 Bad Gateway", f"The sandbox's proxy could not connect: {error}")
            with server:
                self._open.update((client, server))
                try:
                    self._relay(client, server, request, rest)
                finally:
                    self._open.difference_update((client, server))
        return None

    def _connect(self, host: str, port: int) -> socket.socket:
        if is_loopback(host):  # a server that the command itself has started comes first
            inner = self.inner_socket()
            if inner.connect_ex(("127.0.0.1", port)) == 0:
                return inner
            inner.close()
        *others, last = self.network.addresses(host, port)
        for address in others:
            with suppress(OSError):
                return socket.create_connection((address, port), _WAIT_SECONDS / 6)
        return socket.create_connection((last, port), _WAIT_SECONDS)

    @staticmethod
    def _relay(client: socket.socket, server: socket.socket, request: bytes, rest: bytes) -> None:
        for end in (client, server):
            end.settimeout(None)
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if not request:
            client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
        server.sendall(request + rest)
        upward = threading.Thread(target=_copy, args=(client, server), daemon=True)
        upward.start()
        _copy(server, client)
        upward.join()


def _read_request(client: socket.socket) -> tuple[str, int, bytes, bytes]:
    """The host, the port, the request to send there (none for a tunnel), and what has come after its head."""
    head, rest = _receive_head(client)
    first, *headers = head.split("\r\n")
    line = _REQUEST.fullmatch(first)
    if not line:
        raise ValueError(_BAD_TARGET)
    method, address, version = line.groups()
    if method == "CONNECT":
        target = _parse_target(address, default_port=443)
        return target.host, target.port, b"", rest
    if not address.lower().startswith("http://"):
        raise ValueError(_BAD_TARGET)
    target = _parse_target(address[len("http://") :], default_port=80)
    lines = [f"{method} {target.path} {version}", f"Host: {target.host_header}", *_passed_on(headers), "", ""]
    return target.host, target.port, "\r\n".join(lines).encode("latin-1"), rest


def _receive_head(client: socket.socket) -> tuple[str, bytes]:
    client.settimeout(_WAIT_SECONDS)
    data = b""
    while b"\r\n\r\n" not in data:
        more = client.recv(16384) if len(data) <= MAX_HEAD_BYTES else b""
        data += more
        # A method starts with a capital. A client that speaks TLS or SOCKS to us gets its error at once.
        if not more or not data[:1].isupper():
            raise ValueError("The sandbox's proxy takes HTTP requests whose head is at most 64 KB.")
    head, _, rest = data.partition(b"\r\n\r\n")
    return head.decode("latin-1"), rest


def _parse_target(text: str, default_port: int) -> _Target:
    match = _TARGET.fullmatch(text)
    if not match:
        raise ValueError(_BAD_TARGET)
    written_host, written_port, path = match.groups("")
    port = int(written_port or default_port)
    if not 0 < port < 65536:
        raise ValueError(_BAD_TARGET)
    host = canonical_host(written_host)
    _, is_usual_spelling = hosts_of(f"http://{host}/")
    if not is_usual_spelling:
        raise ValueError("The sandbox's proxy takes an address only in its usual spelling.")
    host_header = f"{host}:{port}" if written_port else host
    return _Target(host, port, host_header, path if path.startswith("/") else "/" + path)


def _passed_on(headers: list[str]) -> list[str]:
    """The headers for the server. They allow one request on a connection, so that the next one's host is judged too."""
    names = [header.partition(":")[0].strip().lower() for header in headers]
    kept = [header for name, header in zip(names, headers, strict=True) if name not in _DROPPED_HEADERS]
    return [*kept, "Connection: Upgrade" if "upgrade" in names else "Connection: close"]


def _reply(client: socket.socket, status: str, text: str) -> None:
    body = (text + "\n").encode(errors="replace")
    head = f"HTTP/1.1 {status}\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: {len(body)}\r\n"
    client.sendall(f"{head}Connection: close\r\n\r\n".encode() + body)


def _copy(source: socket.socket, target: socket.socket) -> None:
    try:
        while data := source.recv(262144):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)
    except OSError:
        for end in (source, target):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
