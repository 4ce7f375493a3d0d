"""Carrying connections across the sandbox's wall."""

from __future__ import annotations

import socket
import threading
from collections.abc import Callable
from contextlib import suppress

from sekisho.sandbox.keeper import Keeper, spawn

MAX_CONNECTIONS = 256
_LOOPBACKS = ((socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1"))


def connect_inside(keeper: Keeper, port: int) -> socket.socket | None:
    """A connection to the sandbox's own server at `port`, if it has one."""
    for family, address in _LOOPBACKS:
        with suppress(OSError):
            inner = keeper.inner_socket(family)
            if inner.connect_ex((address, port)) == 0:
                return inner
            inner.close()
    return None


def accept_all(listener: socket.socket, serve: Callable[[socket.socket], None]) -> None:
    """Serve each client in a thread, until `listener` is shut down."""
    free_slots = threading.Semaphore(MAX_CONNECTIONS)

    def serve_one(client: socket.socket) -> None:
        try:
            with client, suppress(OSError):
                serve(client)
        finally:
            free_slots.release()

    with suppress(OSError):
        while free_slots.acquire():
            spawn(serve_one, listener.accept()[0])


def shut_down(*ends: socket.socket) -> None:
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)


class Relays:
    """The connections that are being carried, so that all can be ended at once."""

    def __init__(self) -> None:
        self._open: set[socket.socket] = set()

    def carry(self, client: socket.socket, server: socket.socket) -> None:
        """Copy both ways until both ends are done."""
        self._open.update((client, server))
        try:
            for end in (client, server):
                end.settimeout(None)
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            upward = spawn(_copy, client, server)
            _copy(server, client)
            upward.join()
        finally:
            self._open.difference_update((client, server))

    def way_to(self, server: socket.socket, keeper: Keeper) -> int:
        """A port in the sandbox whose first client is joined to `server`."""
        listener = keeper.inner_socket()
        listener.bind(("127.0.0.1", 0))
        listener.listen(1)
        listener.settimeout(5)
        port: int = listener.getsockname()[1]
        spawn(self._carry_first, listener, server)
        return port

    def _carry_first(self, listener: socket.socket, server: socket.socket) -> None:
        with server, suppress(OSError):
            with listener:
                client = listener.accept()[0]
            with client:
                self.carry(client, server)

    def close(self) -> None:
        shut_down(*list(self._open))


def _copy(source: socket.socket, target: socket.socket) -> None:
    try:
        while data := source.recv(262144):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)
    except OSError:
        shut_down(source, target)
