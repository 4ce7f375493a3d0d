"""The sandbox for one command: the policy as mounts, a filter on writes, an environment and a proxy."""

from __future__ import annotations

import os
import socket
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from sekisho.disk.world import TooManyFiles
from sekisho.sandbox import bubblewrap, credentials, git
from sekisho.sandbox.guard import PathGuard
from sekisho.sandbox.inside.messages import FOLDER, LINK, READ_ONLY
from sekisho.sandbox.job import CannotStart, Confinement, Job
from sekisho.sandbox.mounts import Mounts
from sekisho.sandbox.network import Network
from sekisho.sandbox.options import Options
from sekisho.sandbox.proxy import Proxy
from sekisho.sandbox.report import SIGNS, Report
from sekisho.sandbox.scan import TooLarge

if TYPE_CHECKING:
    from sekisho.policy.rulebook import Rulebook

MAX_CONNECTIONS = 256
# These tools fail without a cache that they can write, so it moves to the scratch folder unless theirs is opened.
_CACHES = {
    "npm_config_cache": ".npm",
    "GOCACHE": ".cache/go-build",
    "UV_CACHE_DIR": ".cache/uv",
    "PIP_CACHE_DIR": ".cache/pip",
}


class Box:
    """Raises CannotStart if the policy cannot be made to hold. For `unasked`, see `PathGuard`."""

    def __init__(self, rulebook: Rulebook, cwd: str, environ: Mapping[str, str], unasked: bool) -> None:
        self.rulebook = rulebook
        self.options = options = Options(rulebook.policy)
        ours = rulebook.world.environ
        try:
            self.guard = guard = PathGuard(rulebook, options, bubblewrap.scratch_folder(ours, rulebook.start), unasked)
            mounts = Mounts(guard)
        except TooManyFiles:
            raise CannotStart("a pattern in sandbox.filesystem reaches too many files") from None
        except (TooLarge, OSError) as error:
            raise CannotStart(str(error)) from None
        except MemoryError:
            raise CannotStart("the search for guarded files ran out of memory") from None
        for folder in (cwd, "/"):
            if cause := guard.why_hidden(folder):
                raise CannotStart(f"{folder} is hidden: {cause()}")
        if (bwrap := bubblewrap.program(ours, guard.writable)) is None:
            raise CannotStart("bubblewrap lies in a folder that the sandbox may write to")
        secrets = credentials.secret_variables(environ, options)
        self.environ = {name: value for name, value in environ.items() if name not in secrets}
        self.environ |= self._variables(environ)
        self.report = Report(rulebook.start, mounts.hidden, secrets)
        prefix = bubblewrap.command_line(bwrap, mounts.arguments())
        signs = list(map(os.fsencode, SIGNS + secrets))
        files = {}
        if guard.repository and not guard.why_hidden(guard.repository.common_folder + "/info/exclude"):
            files = git.exclusions(guard.repository, mounts.hidden)
        self.confinement = Confinement(
            prefix, self._is_guarded, mounts.sieve(), bool(options.unix_sockets), signs, files
        )
        self._proxy: Proxy | None = None

    def _variables(self, environ: Mapping[str, str]) -> dict[str, str]:
        world = self.guard.world
        # Programs go straight to the sandbox's own localhost, unless a server on the machine's may be meant.
        local = any(
            host.lower().startswith(("localhost", "127.", "[::1]", "::1")) for host in self.options.allowed_hosts()
        )
        caches = {
            name: f"{self.guard.scratch}/.cache/{usual.rpartition('/')[2]}"
            for name, usual in _CACHES.items()
            if not self.guard.root_of(world.real(environ.get(name, usual), world.real(world.home)))
        }
        return {
            **caches,
            **dict.fromkeys(("TMPDIR", "TMP", "TEMP"), self.guard.scratch),
            **dict.fromkeys(("no_proxy", "NO_PROXY"), "" if local else "localhost,127.0.0.1,::1"),
            # Otherwise any npm command could contact the registry, and so cause a prompt.
            "npm_config_update_notifier": "false",
            "NODE_USE_ENV_PROXY": "1",
            "SEKISHO_SANDBOX": "1",
        }

    def _is_guarded(self, kind: bytes, path: str) -> bool:
        """Answer a question of the filter on writes: is this folder, name or link guarded?"""
        guard = self.guard
        if kind == FOLDER:
            return bool(guard.why_hidden(path) or guard.why_read_only(path) or guard.in_git_folder(path))
        cause = guard.why_unchangeable(path, is_link=kind == LINK)
        if cause or kind == READ_ONLY:
            self.report.write(path, cause)
        return cause is not None

    @contextmanager
    def serving(self, port: socket.socket, job: Job) -> Iterator[None]:
        """Run the proxy on `port`."""
        thread = job.spawn(lambda: self._accept(port, job))
        try:
            yield
        finally:
            port.shutdown(socket.SHUT_RDWR)
            if self._proxy:
                self._proxy.close()
            else:
                thread.join()

    def _accept(self, port: socket.socket, job: Job) -> None:
        free_slots = threading.Semaphore(MAX_CONNECTIONS)

        def serve(proxy: Proxy, client: socket.socket) -> None:
            try:
                proxy.serve(client)
            finally:
                free_slots.release()

        with suppress(OSError):
            while free_slots.acquire():
                client = port.accept()[0]
                if self._proxy is None:  # Most commands never connect.
                    network = Network(self.rulebook, self.options, job.ask)
                    self._proxy = Proxy(network, job.inner_socket, self.report.connection)
                threading.Thread(target=serve, args=(self._proxy, client), daemon=True).start()
