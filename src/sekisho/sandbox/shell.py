"""What the commands of one conversation share: the state, the running sandboxes, and the published ports."""

from __future__ import annotations

import os
import socket
import sys
import threading
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from sekisho.sandbox import ports
from sekisho.sandbox.enclosure import Enclosure
from sekisho.sandbox.keeper import CannotStart, Keeper, spawn
from sekisho.sandbox.state import Recording, State

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate
    from sekisho.gate.outcome import Outcome


class Shell:
    """With `always_confines`, nothing runs outside a sandbox. A shell that `lasts` takes more than one command."""

    def __init__(
        self,
        gate: Gate,
        cwd: str | os.PathLike[str] | None,
        env: Mapping[str, str] | None,
        always_confines: bool,
        lasts: bool,
    ) -> None:
        self.gate = gate
        self.always_confines = always_confines
        self.lasts = lasts
        self.first_cwd = self._real(os.fspath(cwd or "."))
        self.state = State(self.first_cwd)
        ours = gate.world.environ
        self.environ = ours if env is None else {"PATH": ours.get("PATH", os.defpath), **env}
        self.is_closed = False
        self.outcomes: dict[str, tuple[object, Outcome]] = {}  # For each call that is authorized but has not yet run.
        # The key is `unasked`: whether ask rules on paths hold there. A command approved for such a path needs False.
        self._enclosures: dict[bool, Enclosure] = {}
        self._plain: Keeper | None = None
        self._published: list[socket.socket] = []
        self._relays = ports.Relays()
        self._lock = threading.Lock()  # Held while sandboxes start or end.
        self._state_lock = threading.Lock()

    def _real(self, path: str) -> str:
        world = self.gate.world
        return world.native(world.real(world.portable(path), self.gate.start))

    def is_gone(self, folder: str) -> bool:
        """Whether a folder that a command has entered is no more, or is one that only the sandbox has."""
        if (folder + "/").startswith(("/proc/", "/dev/")):
            return True
        return not os.path.isdir(folder) or self._real(folder) != folder

    def leave(self, folder: str) -> None:
        """No command can start in `folder`, so not even `cd` could lead out of it."""
        with self._state_lock:
            if self.state.cwd == folder:
                self.state = self.state._replace(cwd=self.first_cwd)

    def take_changes(self, recording: Recording) -> str:
        """Returns a note on what could not be kept."""
        with self._state_lock:
            self.state, note = recording.applied_to(self.state)
        return note

    def enclosure(self, unasked: bool, notes: list[str]) -> Enclosure:
        """A sandbox that holds the policy as it is now. Raises CannotStart."""
        with self._lock:
            self._check_open()
            rulebook = self.gate.rulebook
            for kind, running in list(self._enclosures.items()):
                if cause := running.refresh(rulebook):
                    self._enclosures.pop(kind).close()
                    notes.append(f"The sandbox was started anew, which ended anything in the background: {cause}.")
            if unasked not in self._enclosures:
                self._enclosures[unasked] = Enclosure(rulebook, self.environ, unasked, self.lasts)
            return self._enclosures[unasked]

    def plain_keeper(self) -> Keeper | None:
        """The parent of commands that run unconfined. Raises CannotStart."""
        with self._lock:
            self._check_open()
            if self._plain and not self._plain.is_alive:
                self._plain.close()
                self._plain = None
            if self._plain is None and sys.platform == "linux":
                self._plain = Keeper()
            return self._plain

    def _check_open(self) -> None:
        if self.is_closed:
            raise CannotStart("the shell has been closed")

    def publish(self, port: int, host_port: int) -> int:
        listener = socket.create_server(("127.0.0.1", host_port))
        self._published.append(listener)
        spawn(ports.accept_all, listener, partial(self._carry_inward, port))
        chosen: int = listener.getsockname()[1]
        return chosen

    def _carry_inward(self, port: int, client: socket.socket) -> None:
        for enclosure in list(self._enclosures.values()):
            if server := ports.connect_inside(enclosure.keeper, port):
                with server:
                    self._relays.carry(client, server)
                return

    def close(self) -> None:
        with self._lock:
            self.is_closed = True
            ports.shut_down(*self._published)
            for running in filter(None, (*self._enclosures.values(), self._plain, *self._published, self._relays)):
                running.close()
            self._enclosures, self._plain, self._published = {}, None, []
