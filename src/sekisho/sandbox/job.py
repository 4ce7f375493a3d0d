"""One running command: its streams, its signals and its end."""

from __future__ import annotations

import os
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import NamedTuple

from sekisho.sandbox.keeper import CannotStart, Keeper, spawn
from sekisho.sandbox.result import NOT_STARTED
from sekisho.sandbox.streams import Stream


class Question(NamedTuple):
    """The proxy asks about a URL. `answer` takes why it is refused, or None."""

    url: str
    answer: SimpleQueue[str | None]


class Launch(NamedTuple):
    """With `capture` the output is kept and the input is empty; otherwise the command has our own streams."""

    argv: list[str]
    cwd: str
    environ: Mapping[str, str]
    capture: bool = True
    streams_output: bool = False
    signs: Sequence[bytes] = ()  # what to watch the output for
    state_file: int | None = None


def _same_file(one: int, other: int) -> bool:
    return os.path.samestat(os.fstat(one), os.fstat(other))


def _has_input() -> bool:
    """If our standard input was closed, its number may belong to a file of our own by now."""
    with suppress(OSError):
        return os.get_inheritable(0)
    return False


def in_foreground() -> bool:
    """Whether the terminal's keys send their signals to our process group."""
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


class Job:
    """Raises CannotStart. Only Linux has a `keeper`.

    `events` gets the proxy's questions, None when there is output to stream, and last the exit status.
    """

    def __init__(self, launch: Launch, keeper: Keeper | None) -> None:
        self.events: SimpleQueue[int | Question | None] = SimpleQueue()
        self.status: int | None = None
        self.failure = ""  # Why it did not start, or could not be kept running.
        self.has_left_others = False  # Whether other processes of the shell were running when it ended.
        self.confined = keeper is not None and keeper.is_confined
        self.streams: dict[int, Stream] = {}
        self._keeper = keeper
        self._pumps: list[threading.Thread] = []
        try:
            with ExitStack() as child_ends:  # It closes our copies of the descriptors that the child has got.
                files = [self._input(launch, child_ends), *self._outputs(launch, child_ends)]
                if keeper:
                    self._start_in(keeper, launch, files, child_ends)
                else:
                    self._start_alone(launch, files)
        except (OSError, RuntimeError) as failure:  # A thread that cannot start raises RuntimeError.
            raise CannotStart(str(failure)) from None

    @staticmethod
    def _input(launch: Launch, child_ends: ExitStack) -> int:
        if not launch.capture and _has_input():
            return 0
        empty = os.open(os.devnull, os.O_RDONLY)
        child_ends.callback(os.close, empty)
        return empty

    def _outputs(self, launch: Launch, child_ends: ExitStack) -> list[int]:
        """The command's standard output and error: our own, or pipes where they are to be kept or watched."""
        on_news = (lambda: self.events.put(None)) if launch.streams_output else None
        for number in (1, 2):
            if not launch.capture and 1 in self.streams and _same_file(1, 2):
                self.streams[2] = self.streams[1]  # Both go to one place, and one pipe keeps them in order.
            elif launch.capture or (self.confined and not os.isatty(number)):
                self.streams[number] = stream = Stream(None if launch.capture else number, launch.signs, on_news)
                child_ends.callback(os.close, stream.writer)
                self._pumps.append(spawn(stream.pump))
        return [self.streams[number].writer if number in self.streams else number for number in (1, 2)]

    def _start_in(self, keeper: Keeper, launch: Launch, files: list[int], child_ends: ExitStack) -> None:
        reader, writer = os.pipe()
        child_ends.callback(os.close, writer)
        self._waiter = spawn(self._wait_for_keeper, keeper, reader)
        if launch.state_file is not None:
            files.append(launch.state_file)
        command = {"argv": launch.argv, "cwd": launch.cwd, "environ": dict(launch.environ)}
        self._number = keeper.start(command | {"own_session": launch.capture}, writer, files)

    def _wait_for_keeper(self, keeper: Keeper, reader: int) -> None:
        with open(reader, "rb", buffering=0) as pipe:
            said = os.fsdecode(pipe.read(4096))
        self.has_left_others, said = said.endswith("+"), said.removesuffix("+")
        if not said.isdigit():
            self.failure = said or keeper.failure() or "its shell has ended"
        for stream in self.streams.values():
            stream.catch_up()
        self._end(int(said) if said.isdigit() else NOT_STARTED)

    def _start_alone(self, launch: Launch, files: list[int]) -> None:
        self._own_group = os.name == "posix" and (launch.capture or not in_foreground())
        self._process = subprocess.Popen(
            launch.argv,
            cwd=launch.cwd,
            env=launch.environ,
            stdin=files[0],
            stdout=files[1],
            stderr=files[2],
            start_new_session=self._own_group,
        )
        self._waiter = spawn(self._wait_alone)

    def _wait_alone(self) -> None:
        status = self._process.wait()
        if self._own_group:
            self.send(signal.SIGKILL)
        self.drain()
        self._end(status if status >= 0 else 128 - status)

    def _end(self, status: int) -> None:
        self.status = status
        self.events.put(status)

    def drain(self) -> None:
        """Wait for the last of the output. Nothing that the command has started may be running."""
        for pump in self._pumps:
            pump.join()

    def ask(self, url: str) -> str | None:
        """Put a question to the reader of `events`, whose thread or event loop has the prompter."""
        question = Question(url, SimpleQueue())
        self.events.put(question)
        while self.status is None:
            with suppress(Empty):
                return question.answer.get(timeout=1)
        return "the command has ended"

    def send(self, number: int) -> None:
        """Signal every process of the shell. Only a shell of one command passes signals on."""
        with suppress(OSError):
            if self._keeper:
                self._keeper.signal_all(number)
            elif self._own_group:
                os.killpg(self._process.pid, number)
            else:
                self._process.send_signal(number)

    def kill(self) -> None:
        """Kill the command and what it has started. `wait` returns once it has ended."""
        if self._keeper:
            self._keeper.end(self._number)
        elif self._process.poll() is None:
            self.send(signal.SIGKILL if self._own_group else signal.SIGTERM)

    def wait(self) -> None:
        self._waiter.join()
