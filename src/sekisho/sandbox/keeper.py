"""Sekisho's end of `inside.keeper`, the parent of the commands, in a sandbox or not. It needs Linux."""

from __future__ import annotations

import marshal
import os
import re
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from importlib.machinery import SourceFileLoader
from itertools import count
from queue import SimpleQueue
from typing import Any, NamedTuple

from sekisho.disk.memory import memory_file
from sekisho.sandbox.inside import messages
from sekisho.sandbox.inside.sieve import Sieve

_PROXY_VARIABLES = ["http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]
# The folder that holds the package leaves the search path at once: a command may be able to write to it.
_PROGRAM = """import sys
sys.path.append(sys.argv[1]); import inside; sys.path.pop()
from inside.keeper import main; main(int(sys.argv[2]))"""
_HERE = os.path.dirname(os.path.realpath(__file__))


class CannotStart(Exception):
    """The command was not run."""


class Confinement(NamedTuple):
    """`prefix` starts the sandbox. `answer(kind, subject)` answers the questions of its filter."""

    prefix: list[str]
    answer: Callable[[bytes, str], int]
    sieve: Sieve = Sieve(set(), set(), set())
    unix_sockets: bool = False
    files: Mapping[str, bytes] = {}  # shown in place of the real ones


def spawn(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def in_memory(content: bytes, owner: ExitStack) -> int:
    descriptor = memory_file()
    owner.callback(os.close, descriptor)
    os.pwrite(descriptor, content, 0)
    return descriptor


@cache
def _compile_program() -> None:
    """In a sandbox it could not store its own bytecode, and would compile itself at every start."""
    for name in ("keeper", "processes", "seccomp", "sockets", "supervisor", "writes"):
        SourceFileLoader(name, f"{_HERE}/inside/{name}.py").get_code(name)


class Keeper:
    """Raises CannotStart. `close` leaves no process behind. In a sandbox, `port` is where the proxy is to listen."""

    def __init__(self, confinement: Confinement | None = None) -> None:
        self.is_confined = confinement is not None
        self.port: socket.socket | None = None
        self.variables: dict[str, str] = {}  # These name the proxy.
        self._resources = ExitStack()
        self._lock = threading.Lock()  # Held from a request to its answer.
        self._numbers = count(1)
        self._failure: str | None = None
        try:
            with ExitStack() as child_ends:  # It closes our copies of the descriptors that the child has inherited.
                self._launch(confinement, child_ends)
        except (OSError, RuntimeError) as failure:  # A thread that cannot start raises RuntimeError.
            self._resources.close()
            raise CannotStart(str(failure)) from None
        message, passed = self._receive()
        if not message:
            self.close()
            raise CannotStart(self.failure() or "it ended at once")
        if passed:
            self.port = self._resources.enter_context(socket.socket(fileno=passed[0]))
            self.variables = dict.fromkeys(_PROXY_VARIABLES, f"http://127.0.0.1:{self.port.getsockname()[1]}")

    def _launch(self, confinement: Confinement | None, child_ends: ExitStack) -> None:
        _compile_program()
        self._control, control = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._resources.enter_context(self._control)
        setup: dict[str, Any] = {"control": child_ends.enter_context(control).fileno()}
        prefix, passed = [], []
        if confinement:
            answers, questions = socket.socketpair(type=socket.SOCK_SEQPACKET)
            setup["questions"] = child_ends.enter_context(questions).fileno()
            setup |= {"sieve": _fields(confinement.sieve), "unix_sockets": confinement.unix_sockets}
            spawn(_answer, answers, confinement.answer)
            prefix += confinement.prefix
            for path, content in confinement.files.items():
                passed.append(in_memory(content, child_ends))
                prefix += ["--ro-bind-data", str(passed[-1]), path]
            prefix.append("--")
        setup["inherited"] = [setup[name] for name in ("control", "questions") if name in setup]
        self._log = in_memory(b"", self._resources)  # Its own errors go here, apart from the commands'.
        passed.append(in_memory(marshal.dumps(setup), child_ends))
        program = [os.path.realpath(sys.executable), "-ISB", "-Xutf8", "-c", _PROGRAM, _HERE, str(passed[-1])]
        started: SimpleQueue[Exception | None] = SimpleQueue()
        self._life = spawn(self._live, prefix + program, passed + setup["inherited"], started)
        if failure := started.get():
            raise failure

    def _live(self, argv: list[str], passed: list[int], started: SimpleQueue[Exception | None]) -> None:
        """Bubblewrap dies with the thread that started it, so this one lasts as long as it does."""
        try:
            process = subprocess.Popen(
                argv,
                env={name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"},
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=passed,
                start_new_session=self.is_confined,
            )
        except Exception as failure:
            started.put(failure)
            return
        started.put(None)
        process.wait()
        if self.is_confined:  # A bubblewrap that fails early leaves a child, which would hold our sockets for ever.
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)

    @property
    def is_alive(self) -> bool:
        return self._life.is_alive()

    def failure(self) -> str:
        """What bubblewrap or the keeper said as it failed."""
        if self._failure is not None:
            return self._failure
        return os.fsdecode(os.pread(self._log, 65536, 0)).strip().rpartition("\n")[2]

    def start(self, command: dict[str, Any], status_pipe: int, files: Sequence[int]) -> int:
        """Start a command, and return its number. `files` are its streams, and then the file for its state."""
        number = next(self._numbers)
        with ExitStack() as ours:
            description = in_memory(marshal.dumps(command), ours)
            socket.send_fds(self._control, [messages.START + b"%d" % number], [description, status_pipe, *files])
        return number

    def end(self, number: int) -> None:
        with suppress(OSError):
            self._control.send(messages.END + b"%d" % number)

    def signal_all(self, number: int) -> None:
        with suppress(OSError):
            self._control.send(messages.SIGNAL + b"%d" % number)

    def use_sieve(self, sieve: Sieve) -> None:
        with ExitStack() as ours:
            self._request(messages.SIEVE, in_memory(marshal.dumps(_fields(sieve)), ours))

    def mount_points(self) -> set[str]:
        with open(self._request_file(messages.MOUNTS), "rb") as table:
            escaped = [line.split(b" ")[1] for line in table]
        return {os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), path)) for path in escaped}

    def inner_socket(self, family: int = socket.AF_INET) -> socket.socket:
        """A new socket on the sandbox's own network. Raises OSError once the sandbox has ended."""
        return socket.socket(fileno=self._request_file(messages.NEW_SOCKET + b"%d" % family))

    def _request_file(self, message: bytes) -> int:
        if not (passed := self._request(message)):
            raise ConnectionAbortedError
        return passed[0]

    def _request(self, message: bytes, *files: int) -> list[int]:
        with self._lock:
            socket.send_fds(self._control, [message], files)
            return self._receive()[1]

    def _receive(self) -> tuple[bytes, list[int]]:
        with suppress(ConnectionError):
            message, descriptors, _, _ = socket.recv_fds(self._control, 1, 1)
            for descriptor in descriptors:
                os.set_inheritable(descriptor, False)
            return message, descriptors
        return b"", []

    def close(self) -> None:
        for channel in filter(None, (self._control, self.port)):
            with suppress(OSError):
                channel.shutdown(socket.SHUT_RDWR)
        self._life.join()
        self._failure = self.failure()
        self._resources.close()


def _fields(sieve: Sieve) -> tuple[set[str], ...]:
    return sieve.names, sieve.pieces, sieve.holders


def _answer(channel: socket.socket, answer: Callable[[bytes, str], int]) -> None:
    with channel, suppress(ConnectionError):
        while question := channel.recv(65536):
            channel.send(b"%d" % answer(question[:1], os.fsdecode(question[1:])))
