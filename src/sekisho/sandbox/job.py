"""One running command, in a sandbox or not: its streams, its signals and its end."""

from __future__ import annotations

import marshal
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from importlib.machinery import SourceFileLoader
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, Self

from sekisho.disk.memory import memory_file
from sekisho.sandbox.inside.messages import NEW_SOCKET
from sekisho.sandbox.inside.sieve import Sieve
from sekisho.sandbox.streams import Stream

Question = tuple[str, "SimpleQueue[str | None]"]  # a URL, and where to put why it is refused

PROXY_VARIABLES = ["http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]
# The folder that holds the package leaves the search path at once: the command may be able to write to it.
_KEEPER = """import sys
sys.path.append(sys.argv[1]); import inside; sys.path.pop()
from inside.keeper import main; main(int(sys.argv[2]))"""
_HERE = os.path.dirname(os.path.realpath(__file__))


class CannotStart(Exception):
    """The command was not run."""


class Confinement(NamedTuple):
    """`prefix` starts the sandbox. `guards(kind, path)` answers the questions of `inside.writes`."""

    prefix: list[str]
    guards: Callable[[bytes, str], bool]
    sieve: Sieve = Sieve(set(), set(), set())
    unix_sockets: bool = False
    signs: Sequence[bytes] = ()  # what to watch the output for
    files: Mapping[str, bytes] = {}  # shown in place of the real ones


def _same_file(one: int, other: int) -> bool:
    return os.path.samestat(os.fstat(one), os.fstat(other))


@cache
def _compile_keeper() -> None:
    """In a sandbox it could not store its own bytecode, and would compile itself for every command."""
    for name in ("keeper", "seccomp", "writes"):
        SourceFileLoader(name, f"{_HERE}/inside/{name}.py").get_code(name)


def _in_memory(content: bytes, owner: ExitStack) -> int:
    descriptor = memory_file()
    owner.callback(os.close, descriptor)
    os.pwrite(descriptor, content, 0)
    return descriptor


def in_foreground() -> bool:
    """Whether the terminal's keys send their signals to our process group."""
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


class Job:
    """Use it in a `with`, which leaves no process behind. `events` gets the exit status, and the proxy's questions.

    With `capture` the output is kept and the input is empty; otherwise the command has our own streams.
    """

    def __init__(
        self,
        argv: list[str],
        cwd: str,
        environ: Mapping[str, str],
        capture: bool,
        confinement: Confinement | None = None,
    ) -> None:
        self.events: SimpleQueue[int | Question] = SimpleQueue()
        self.confined = confinement is not None
        self.streams: dict[int, Stream] = {}
        self._pumps: list[threading.Thread] = []
        self._control: socket.socket | None = None
        self._lock = threading.Lock()
        self._own_group = False
        self._resources = ExitStack()
        try:
            with ExitStack() as child_ends:  # It closes our copies of the descriptors that the child has inherited.
                out, error = self._outputs(capture, confinement.signs if confinement else (), child_ends)
                streams = {"stdin": subprocess.DEVNULL if capture else None, "stdout": out}
                if sys.platform == "linux":
                    job = {"argv": argv, "cwd": cwd, "environ": dict(environ), "stderr": os.dup(error)}
                    self._process = self._start_keeper(job, streams, confinement, child_ends)
                else:
                    self._own_group = os.name == "posix" and (capture or not in_foreground())
                    more: dict[str, Any] = {"stderr": error, "start_new_session": self._own_group, **streams}
                    self._process = subprocess.Popen(argv, cwd=cwd, env=environ, **more)
        except (OSError, RuntimeError) as failure:  # A thread that cannot start raises RuntimeError.
            self._resources.close()
            raise CannotStart(str(failure)) from None
        self.spawn(self._wait)

    def _outputs(self, capture: bool, signs: Sequence[bytes], child_ends: ExitStack) -> list[int]:
        """The command's standard output and error: our own, or pipes where they are to be kept or watched."""
        for number in (1, 2):
            if not capture and 1 in self.streams and _same_file(1, 2):
                self.streams[2] = self.streams[1]  # Both go to one place, and one pipe keeps them in order.
            elif capture or (self.confined and not os.isatty(number)):
                self.streams[number] = stream = Stream(None if capture else number, signs)
                child_ends.callback(os.close, stream.writer)
                self._pumps.append(self.spawn(stream.pump))
        return [self.streams[number].writer if number in self.streams else number for number in (1, 2)]

    def _start_keeper(
        self, job: dict[str, Any], streams: dict[str, Any], confinement: Confinement | None, child_ends: ExitStack
    ) -> subprocess.Popen[bytes]:
        """Start `inside.keeper`. Its own errors go to a file in memory, apart from the command's."""
        child_ends.callback(os.close, job["stderr"])
        _compile_keeper()
        self._control, control = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._resources.enter_context(self._control)
        job["control"] = child_ends.enter_context(control).fileno()
        if confinement:
            answers, questions = socket.socketpair(type=socket.SOCK_SEQPACKET)
            sieve = confinement.sieve
            job["questions"] = child_ends.enter_context(questions).fileno()
            job["sieve"] = (sieve.names, sieve.pieces, sieve.holders)
            job |= {"unix_sockets": confinement.unix_sockets, "proxy_names": PROXY_VARIABLES}
            self.spawn(lambda: _answer(answers, confinement.guards))
        job["inherited"] = [job[name] for name in ("stderr", "control", "questions") if name in job]
        self._log = _in_memory(b"", self._resources)
        passed = [_in_memory(marshal.dumps(job), child_ends)]
        prefix = []
        if confinement:
            prefix += confinement.prefix
            for path, content in confinement.files.items():
                passed.append(_in_memory(content, child_ends))
                prefix += ["--ro-bind-data", str(passed[-1]), path]
            prefix.append("--")
        keeper = [os.path.realpath(sys.executable), "-ISB", "-Xutf8", "-c", _KEEPER, _HERE, str(passed[0])]
        return subprocess.Popen(
            prefix + keeper,
            env={name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"},
            stderr=self._log,
            pass_fds=passed + job["inherited"],
            start_new_session=self.confined,
            **streams,
        )

    @staticmethod
    def spawn(work: Callable[[], None]) -> threading.Thread:
        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        return thread

    def _wait(self) -> None:
        status = self._process.wait()
        if self._own_group:
            self.send(signal.SIGKILL)
        elif self.confined:  # A bubblewrap that fails early leaves a child, which would hold our pipes for ever.
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        for pump in self._pumps:
            pump.join()
        self.events.put(status if status >= 0 else 128 - status)

    def ready(self) -> socket.socket | None:
        """Wait until the command starts. Returns the port that a sandbox's proxy is to serve. Raises CannotStart."""
        if self._control is None:
            return None
        message, descriptors = self._receive(self._control)
        if not message:
            self._process.wait()
            raise CannotStart(self.failure() or "it ended at once")
        return self._resources.enter_context(descriptors[0]) if descriptors else None

    def failure(self) -> str:
        """What bubblewrap or the keeper said as it failed."""
        said = os.fsdecode(os.pread(self._log, 65536, 0)) if self._control else ""
        return said.strip().rpartition("\n")[2]

    @staticmethod
    def _receive(control: socket.socket) -> tuple[bytes, list[socket.socket]]:
        with suppress(ConnectionError):
            message, descriptors, _, _ = socket.recv_fds(control, 1, 1)
            for descriptor in descriptors:
                os.set_inheritable(descriptor, False)
            return message, [socket.socket(fileno=descriptor) for descriptor in descriptors]
        return b"", []

    def inner_socket(self) -> socket.socket:
        """A new socket on the sandbox's own network. Raises OSError once the command has ended."""
        assert self._control
        with self._lock:
            self._control.send(NEW_SOCKET)
            _, sockets = self._receive(self._control)
        if not sockets:
            raise ConnectionAbortedError
        return sockets[0]

    def ask(self, url: str) -> str | None:
        """Put a question to the reader of `events`, whose thread or event loop has the prompter."""
        answer: SimpleQueue[str | None] = SimpleQueue()
        self.events.put((url, answer))
        while self._process.returncode is None:
            with suppress(Empty):
                return answer.get(timeout=1)
        return "the command has ended"

    def send(self, number: int) -> None:
        """Signal the command and all that it has started."""
        with suppress(OSError):
            if self._control:
                self._control.send(bytes([number]))
            elif self._own_group:
                os.killpg(self._process.pid, number)
            else:
                self._process.send_signal(number)

    def stop(self) -> None:
        if self._control:
            with suppress(OSError):
                self._control.shutdown(socket.SHUT_RDWR)
        elif self._process.poll() is None:
            self.send(signal.SIGKILL if self._own_group else signal.SIGTERM)
        self._process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._resources.close()


def _answer(channel: socket.socket, guards: Callable[[bytes, str], bool]) -> None:
    with channel, suppress(ConnectionError):
        while question := channel.recv(65536):
            channel.send(b"1" if guards(question[:1], os.fsdecode(question[1:])) else b"0")
