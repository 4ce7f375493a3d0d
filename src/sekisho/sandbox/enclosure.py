"""A sandbox that is running: it answers the filter, serves the proxy, and follows the policy and the disk."""

from __future__ import annotations

import socket
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from sekisho.sandbox import ports
from sekisho.sandbox.box import Box
from sekisho.sandbox.git_writes import GitWrites
from sekisho.sandbox.inside import messages
from sekisho.sandbox.keeper import CannotStart, Keeper, spawn
from sekisho.sandbox.network import Network, Refused, is_loopback
from sekisho.sandbox.watch import Watch

if TYPE_CHECKING:
    from sekisho.policy.rulebook import Rulebook
    from sekisho.sandbox.job import Job

_WAIT_SECONDS = 30
_NOBODY_TO_ASK = "it is not in sandbox.network.allowedDomains, and nobody is asked about a job in the background"


class CannotHold(CannotStart):
    """No sandbox can be made for this policy and these files."""


class Enclosure:
    """Raises CannotStart. For `unasked`, see `PathGuard`. One that `lasts` watches the disk for `refresh`."""

    def __init__(self, rulebook: Rulebook, environ: Mapping[str, str], unasked: bool, lasts: bool) -> None:
        self._environ, self._unasked = environ, unasked
        self._watch = Watch() if lasts else None
        self._git_writes = GitWrites()
        self._relays = ports.Relays()
        self._network: Network | None = None
        self.awaited: list[Job] = []  # The commands that someone waits for, and so can be asked about a host.
        try:
            self.box = self._first_box = self._new_box(rulebook)
            self.keeper = Keeper(self.box.confinement(self._answer))
        except CannotStart:
            self._stop_watching()
            raise
        spawn(ports.accept_all, self.keeper.port, self._serve_proxy)

    def _new_box(self, rulebook: Rulebook) -> Box:
        if self._watch:
            self._watch.begin()
        try:
            return Box(rulebook, self._environ, self._unasked, self._watch)
        except CannotStart as error:
            raise CannotHold(str(error)) from None

    def refresh(self, rulebook: Rulebook) -> str | None:
        """Take in what has changed. Returns why a new sandbox is needed instead, if one is: mounts cannot change."""
        old, first = self.box, self._first_box
        if not self.keeper.is_alive:
            return "it had ended"
        if rulebook is old.rulebook and self._watch and not self._watch.has_changed(old.sieve, old.guard.on_the_way):
            return None
        try:
            new = self._new_box(rulebook)
            if path := first.mounts.outdated_by(new.mounts, self.keeper.mount_points()):
                return f"{path}, or what the policy says of it, has changed"
            if new.options.unix_sockets != first.options.unix_sockets:
                return "sandbox.network.allowAllUnixSockets has changed"
            new.report.take_over(old.report)
            self.box = new
            self.keeper.use_sieve(new.sieve)
        except (CannotStart, OSError) as error:
            return str(error)
        self.forget_answers()
        return None

    def forget_answers(self) -> None:
        """What a person has said of a host holds only until the command ends."""
        self._network = None

    @property
    def network(self) -> Network:
        network = self._network = self._network or Network(self.box.rulebook, self.box.options, self._ask_about)
        return network

    def _ask_about(self, url: str) -> str | None:
        latest = self.awaited[-1:]  # It is a copy, since another thread may empty the list.
        return latest[0].ask(url) if latest else _NOBODY_TO_ASK

    def _answer(self, kind: bytes, subject: str) -> int:
        """Answer one of the filter's questions."""
        if kind == messages.FORWARD:
            return self._way_to_machine(subject)
        if kind == messages.GIT_FILE:
            return self._git_writes.write(self.box.guard, subject)
        if kind in (messages.UNDONE, messages.HALF_UNDONE):
            self.box.report.git_stopped(subject, is_whole=kind == messages.UNDONE)
            return 0
        return self.box.is_guarded(kind, subject, self._git_writes)

    def _way_to_machine(self, target: str) -> int:
        """A port in the sandbox that leads to a listed server on the machine's loopback, or 0."""
        address, _, port = target.partition(":")
        if name := self.network.listed_name(address, int(port)):
            with suppress(Refused, OSError):
                return self._relays.way_to(self._connect_outside(name, int(port), seconds=2), self.keeper)
        return 0

    def _serve_proxy(self, client: socket.socket) -> None:
        from sekisho.sandbox import proxy  # Most commands never connect, and h11 takes long to import.

        proxy.serve(client, self._connect, self._relays.carry)

    def _connect(self, host: str, port: int) -> socket.socket:
        """A server that a command has started comes before the machine's."""
        inner = ports.connect_inside(self.keeper, port) if is_loopback(host) else None
        return inner or self._connect_outside(host, port, _WAIT_SECONDS)

    def _connect_outside(self, host: str, port: int, seconds: float) -> socket.socket:
        try:
            return self.network.connect(host, port, seconds)
        except Refused as error:
            self.box.report.connection(f"{host}:{port}", str(error))
            raise

    def _stop_watching(self) -> None:
        if self._watch:
            self._watch.close()

    def close(self) -> None:
        self.keeper.close()
        self._relays.close()
        self._stop_watching()
