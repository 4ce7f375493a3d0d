"""Runs a command that has been authorized: waits for it or leaves it in the background, and says what came of it."""

from __future__ import annotations

import os
import signal
import threading
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack, suppress
from queue import Empty
from typing import TYPE_CHECKING

from sekisho.sandbox import tracked
from sekisho.sandbox.job import Job, Launch, Question
from sekisho.sandbox.keeper import CannotStart
from sekisho.sandbox.result import TIMED_OUT, Result
from sekisho.sandbox.signals import forwarded
from sekisho.sandbox.state import Recording, State
from sekisho.visible import visible_line

if TYPE_CHECKING:
    from sekisho.gate.waiting import Awaiting
    from sekisho.sandbox.enclosure import Enclosure
    from sekisho.sandbox.keeper import Keeper
    from sekisho.sandbox.shell import Shell

OnOutput = Callable[[str, str], object]  # It takes "stdout" or "stderr", and the new text.
_STREAM_NAMES = {1: "stdout", 2: "stderr"}


class Execution:
    """`command`, run from `state` by `keeper`, which is that of `enclosure` if it is confined."""

    def __init__(
        self, shell: Shell, command: str, state: State, keeper: Keeper | None, enclosure: Enclosure | None
    ) -> None:
        self.shell = shell
        self.command = command
        self.state = state
        self.keeper = keeper
        self.enclosure = enclosure
        self.first_environ = enclosure.box.environ | enclosure.keeper.variables if enclosure else shell.environ
        self.notes: list[str] = []
        self.capture = True
        self.on_output: OnOutput | None = None
        self.timeout: float | None = None
        self.keeps_changes = False  # Whether its `cd` and `export` last.
        self._is_timed_out = False
        self._timer: threading.Timer | None = None

    def _start(self, recording: Recording | None = None) -> Job:
        self.job = Job(
            Launch(
                [_bash(self.first_environ), "--norc", "-c", "--", self.command],
                self.state.cwd,
                recording.environ if recording else self.state.environ(self.first_environ),
                self.capture,
                streams_output=self.on_output is not None,
                signs=self.enclosure.box.signs if self.enclosure else (),
                state_file=recording.descriptor if recording else None,
            ),
            self.keeper,
        )
        return self.job

    def start_in_background(self) -> None:
        """Raises CannotStart."""
        self.on_output = None
        self._start()
        if self.timeout:
            self._timer = threading.Timer(self.timeout, self._time_out)
            self._timer.daemon = True
            self._timer.start()

    def _time_out(self) -> None:
        self._is_timed_out = self.job.status is None
        self.job.kill()

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
        self.job.kill()
        self.job.wait()

    async def run(self, waiter: Awaiting, ask_about_host: Callable[[str], Awaitable[str | None]]) -> None:
        """Raises CannotStart. If this is cancelled or interrupted, the command is killed."""
        with ExitStack() as stack:
            if self.enclosure and (paths := tracked.to_mark(self.enclosure.box, self.command)):
                await self._mark(waiter, paths, stack)
            recording = None
            if self.keeps_changes and self.keeper:
                recording = Recording(self.state, self.first_environ, stack)
            job = self._start(recording)
            if not self.capture:
                with suppress(ValueError):  # Only the main thread can handle signals.
                    stack.enter_context(forwarded(job))
            if self.enclosure:
                self.enclosure.awaited.append(job)
                stack.callback(self.enclosure.forget_answers)
                stack.callback(self.enclosure.awaited.remove, job)
            try:
                await self._wait(waiter, ask_about_host)
            except BaseException:
                self.stop()
                raise
            if recording and not self._is_timed_out:
                self.notes.append(self.shell.take_changes(recording))
        if not self.shell.lasts:
            await waiter.call(self._end_the_rest)
        self._stream_output(is_last=True)

    def _end_the_rest(self) -> None:
        self.shell.close()
        self.job.drain()
        if self.job.has_left_others and (self.job.status or 0) <= 128:
            self.notes.append("What the command left running in the background was ended with it.")

    async def _mark(self, waiter: Awaiting, paths: list[str], stack: ExitStack) -> None:
        """The marks go when `stack` closes, even if we are cancelled while they are being set."""
        marked: list[str] = []
        lock = threading.Lock()

        def mark() -> None:
            with lock:
                marked.extend(tracked.mark(paths, self._in_repository))

        def unmark() -> None:
            with lock:
                if marked:
                    self.notes.append(tracked.unmark(marked, self._in_repository))

        stack.callback(unmark)
        await waiter.call(mark)

    def _in_repository(self, script: str) -> str:
        """The output of a script of ours, run in the sandbox at the repository's root."""
        assert self.enclosure and self.enclosure.box.guard.repository
        argv = [_bash(self.first_environ), "--norc", "-c", script]
        try:
            job = Job(Launch(argv, self.enclosure.box.guard.repository.root, self.first_environ), self.keeper)
        except CannotStart:
            return ""
        with suppress(Empty):
            job.events.get(timeout=30)
        job.kill()
        return job.streams[1].text()

    async def _wait(self, waiter: Awaiting, ask_about_host: Callable[[str], Awaitable[str | None]]) -> None:
        """Stream the output and answer the proxy's questions until the command ends. A question stops its clock."""
        deadline = time.monotonic() + self.timeout if self.timeout else None
        while True:
            if deadline is not None and time.monotonic() >= deadline:
                self._time_out()
                deadline = None
            try:
                left = None if deadline is None else max(deadline - time.monotonic(), 0)
                event = await waiter.call(self.job.events.get, True, left)
            except Empty:
                continue
            if isinstance(event, int):
                return
            if event is None:
                self._stream_output(is_last=False)
                continue
            began = time.monotonic()
            await self._answer(event, ask_about_host)
            if deadline is not None:
                deadline += time.monotonic() - began

    async def _answer(self, question: Question, ask_about_host: Callable[[str], Awaitable[str | None]]) -> None:
        # On our terminal, a running command could read the person's keys or draw over the question.
        shares_terminal = not self.capture and any(map(os.isatty, (0, 1, 2)))
        if shares_terminal:
            self.job.send(signal.SIGSTOP)
        question.answer.put(await ask_about_host(question.url))
        if shares_terminal:
            self.job.send(signal.SIGCONT)

    def _stream_output(self, is_last: bool) -> None:
        for number, stream in self.job.streams.items():
            if self.on_output and (text := stream.news(is_last)):
                self.on_output(_STREAM_NAMES[number], text)

    def result(self, is_last: bool = True) -> Result:
        """What has come of it since the last call. Unless that `is_last`, later output is still kept."""
        job, streams = self.job, self.job.streams
        status, notes, self.notes = job.status or 0, self.notes, []
        if self._is_timed_out:
            status = TIMED_OUT
            notes.append(f"The command was ended after {self.timeout:g} seconds.")
        elif job.failure:
            notes.append(visible_line(f"The command could not be kept running: {job.failure}."))
        if lost := next(filter(None, (stream.lost for stream in streams.values())), None):
            status = status or 1
            notes.append(f"The command's output could not be written: {lost}.")
        blocked = []
        if self.enclosure:
            errors = [line for stream in streams.values() for line in stream.take_errors()]
            failed = 0 < status <= 128  # A higher status means that a signal ended it.
            blocked = self.enclosure.box.report.lines(self.command, failed, errors, watched=2 in streams)
        return Result(
            status,
            message="\n".join(filter(None, [*notes, *blocked])),
            ran=True,
            sandboxed=self.enclosure is not None,
            stdout=streams[1].text(is_last) if self.capture else "",
            stderr=streams[2].text(is_last) if self.capture else "",
            blocked=tuple(blocked),
        )


def _bash(environ: Mapping[str, str]) -> str:
    """Commands are decided as bash reads them. No relative folder on PATH may stand in for it."""
    for folder in filter(os.path.isabs, ["/usr/bin", *environ.get("PATH", "").split(os.pathsep), "/bin"]):
        path = os.path.join(folder, "bash.exe" if os.name == "nt" else "bash")
        if os.access(path, os.X_OK):
            return path
    raise CannotStart("bash is not installed")
