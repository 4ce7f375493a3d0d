"""The sandbox's way out: an HTTP proxy that tunnels `CONNECT` and forwards plain requests. It reads no TLS."""

from __future__ import annotations

import re
import socket
from collections.abc import Callable
from http import HTTPStatus
from typing import NamedTuple

import h11

from sekisho.policy.domains import hosts_of
from sekisho.sandbox.network import Refused, canonical_host

MAX_HEAD_BYTES = 65536
_WAIT_SECONDS = 30
_TARGET = re.compile(r"(?i)(\[[0-9a-f:.]+\]|[a-z0-9_.-]{1,253})(?::([0-9]{1,5}))?([/?].*)?")
_DROPPED_HEADERS = (b"host", b"connection", b"proxy-connection", b"proxy-authorization", b"keep-alive")
_BAD_TARGET = "it takes CONNECT host:port, or a request for an http:// URL"


class _Target(NamedTuple):
    host: str
    port: int
    host_header: str
    path: str


def serve(
    client: socket.socket,
    connect: Callable[[str, int], socket.socket],
    carry: Callable[[socket.socket, socket.socket], None],
) -> None:
    """Read one request's head, `connect` to its host, and `carry` all that follows, which can reach no other host."""
    reader = h11.Connection(h11.SERVER, MAX_HEAD_BYTES)
    try:
        request = _receive(client, reader)
        target = _target_of(request)
        head = b"" if request.method == b"CONNECT" else _head_for_server(request, target)
        server = connect(target.host, target.port)
    except (ValueError, h11.ProtocolError) as error:
        _refuse(client, reader, HTTPStatus.BAD_REQUEST, f"The sandbox's proxy cannot read this request: {error}.")
    except Refused as error:
        _refuse(client, reader, HTTPStatus.FORBIDDEN, f"The sandbox blocked {target.host}:{target.port}: {error}")
    except OSError as error:
        _refuse(client, reader, HTTPStatus.BAD_GATEWAY, f"The sandbox's proxy could not connect: {error}")
    else:
        with server:
            server.sendall(head + reader.trailing_data[0])
            if not head:
                client.sendall(reader.send(h11.Response(status_code=200, reason="Connection established", headers=[])))
            carry(client, server)


def _receive(client: socket.socket, reader: h11.Connection) -> h11.Request:
    client.settimeout(_WAIT_SECONDS)
    is_first = True
    while (event := reader.next_event()) is h11.NEED_DATA:
        data = client.recv(16384)
        reader.receive_data(_tunnel_as_old_version(data) if is_first else data)
        is_first = False
    if not isinstance(event, h11.Request):
        raise ValueError(_BAD_TARGET)
    return event


def _tunnel_as_old_version(data: bytes) -> bytes:
    """Some clients send `CONNECT` with no `Host` header, which h11 accepts only in HTTP/1.0."""
    return re.sub(rb"\A(CONNECT \S+ HTTP/1\.)1", rb"\g<1>0", data)


def _target_of(request: h11.Request) -> _Target:
    address = request.target.decode("ascii")
    if request.method == b"CONNECT":
        return _parse_target(address, default_port=443)
    if not address.lower().startswith("http://"):
        raise ValueError(_BAD_TARGET)
    return _parse_target(address[len("http://") :], default_port=80)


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
        raise ValueError("it takes an address only in its usual spelling")
    host_header = f"{host}:{port}" if written_port else host
    return _Target(host, port, host_header, path if path.startswith("/") else "/" + path)


def _head_for_server(request: h11.Request, target: _Target) -> bytes:
    """It allows one request on the connection, so that the next one's host is judged too."""
    kept = [(name, value) for name, value in request.headers.raw_items() if name.lower() not in _DROPPED_HEADERS]
    is_upgrade = any(name == b"upgrade" for name, _ in request.headers)
    headers = [(b"Host", target.host_header.encode()), *kept, (b"Connection", b"Upgrade" if is_upgrade else b"close")]
    head = h11.Connection(h11.CLIENT).send(h11.Request(method=request.method, target=target.path, headers=headers))
    # The answer goes back as it is, so it must be in the client's version. h11 writes only 1.1.
    return head.replace(b" HTTP/1.1\r\n", b" HTTP/%s\r\n" % request.http_version, 1)


def _refuse(client: socket.socket, reader: h11.Connection, status: HTTPStatus, text: str) -> None:
    body = (text + "\n").encode(errors="replace")
    headers = [
        ("Content-Type", "text/plain; charset=utf-8"),
        ("Content-Length", str(len(body))),
        ("Connection", "close"),
    ]
    client.sendall(reader.send(h11.Response(status_code=status, reason=status.phrase, headers=headers)) + body)
