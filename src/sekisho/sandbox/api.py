"""The two ways in: `Sandbox`, a shell that lasts, and `run`, the same shell for one command."""

from __future__ import annotations

import os
import weakref
from collections.abc import Mapping
from itertools import count
from typing import TYPE_CHECKING, Any, Self, Unpack

from sekisho.gate.driver import finish
from sekisho.gate.waiting import Awaiting, Blocking, remember
from sekisho.sandbox.result import NOT_STARTED, Result
from sekisho.sandbox.runner import Keywords, Run
from sekisho.sandbox.shell import Shell
from sekisho.visible import visible_line

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate
    from sekisho.gate.prompter import Request
    from sekisho.sandbox.execution import Execution
    from sekisho.sandbox.state import State

Command = str | Mapping[str, Any]  # A line for bash, or the whole input of a `Bash` call.


class Sandbox:
    """One confined shell for a conversation. Use it in a `with` or `async with`; nothing in it outlives that.

    It starts in `cwd`, by default the gate's start directory, with `env`, by default the gate's environment. An `env`
    without `PATH` gets the gate's. Where no sandbox can start, it runs nothing.

    With `follow_settings`, a command is confined only where the `sandbox` settings say so, as in `run`. A command that
    leaves the sandbox then gets none of the exports, and an excluded one leaves only while the shell is in its first
    directory.

    The directory and up to 32 KB of exported variables last, on Linux. Functions, aliases, options and variables that
    steer bash, such as `BASH_ENV`, do not. A command changes nothing if it runs in the background, is killed, or
    replaces bash or its `EXIT` trap. What it starts with `&` keeps running, but its later output is dropped.
    """

    def __init__(
        self,
        gate: Gate,
        *,
        cwd: str | os.PathLike[str] | None = None,
        env: Mapping[str, str] | None = None,
        follow_settings: bool = False,
    ) -> None:
        self.gate = gate
        self._shell = Shell(gate, cwd, env, always_confines=not follow_settings, lasts=True)
        self._jobs: dict[int, Execution] = {}
        self._job_numbers = count(1)
        self._deferred: dict[tuple[str, str], State] = {}  # Where each command that waits for an answer was asked for.
        weakref.finalize(self, self._shell.close)

    @property
    def cwd(self) -> str:
        """The directory in which the next command starts."""
        return self._shell.state.cwd

    async def run(self, command: Command, **keywords: Unpack[Keywords]) -> Result:
        """Authorize a command and run it. It is a line for bash, or the whole input of a `Bash` call.

        - `timeout` is in seconds, not counting prompts. The input's own, in milliseconds, can only shorten it.
        - `on_output` is called with "stdout" or "stderr" and each piece of text, in your own thread or event loop.
        - `agent`, `defer`, `answer` and `call_id` are those of `Gate.authorize`. A deferred command comes back with a
          `request`, and later runs from the directory and variables with which it was asked for.

        With `run_in_background` in the input, the result has a `job` number. Nobody is asked about a new host unless a
        command is being waited for. A timeout or a cancelled task kills the command and its children, apart from
        daemons, and leaves the shell running.

        Raises SettingsError if the settings cannot be read, since it is then unknown what the sandbox should hold.
        """
        return await self._run(Awaiting(), command, keywords)

    def run_sync(self, command: Command, **keywords: Unpack[Keywords]) -> Result:
        """`run`, blocking the calling thread."""
        return finish(self._run(Blocking(), command, keywords))

    async def authorize(self, command: Command, *, call_id: str) -> Request | None:
        """For a framework that asks beforehand whether a call needs approval: what to ask, if anything.

        Nothing runs until `run` gets the same command and `call_id`, with the `answer` if there was a question.
        """
        return (await self._run(Awaiting(), command, {"defer": True, "call_id": call_id}, runs=False)).request

    async def _run(self, waiter: Awaiting, command: Command, keywords: Keywords, runs: bool = True) -> Result:
        self._check_open()
        state = self._shell.state
        key = keywords.get("call_id", ""), str(command if isinstance(command, str) else command.get("command"))
        if keywords.get("answer"):
            state = self._deferred.pop(key, state)
        if self._shell.is_gone(state.cwd):  # The command was written for that directory, and could do harm in another.
            if runs:
                self._shell.leave(state.cwd)
            return Result(NOT_STARTED, visible_line(f"Not run: {state.cwd} is gone. The shell is now in {self.cwd}."))
        call = Run(self._shell, state, waiter, keywords, to_background=self._keep_job)
        call.only_authorizes = not runs
        result = await call.run(command)
        if result.request:
            remember(self._deferred, key, state)
        return result

    def _keep_job(self, execution: Execution) -> int:
        number = next(self._job_numbers)
        self._jobs[number] = execution
        return number

    def output(self, job: int) -> Result:
        """What a job in the background has printed since the last call. Its `job` is None once it has ended."""
        if (execution := self._jobs.get(job)) is None:
            return Result(NOT_STARTED, f"There is no job {job}.")
        is_running = execution.job.status is None
        result = execution.result(is_last=False)
        if is_running:
            result = result._replace(status=0, job=job)
        state = f"Job {job} is still running." if is_running else f"Job {job} has ended."
        return result._replace(message=f"{state}\n{result.message}".strip())

    def stop(self, job: int) -> Result:
        """Kill a job in the background, with all that it has started, and return the last of its output."""
        if execution := self._jobs.get(job):
            execution.stop()
        return self.output(job)

    def publish(self, port: int, host_port: int = 0) -> int:
        """Let this machine reach the sandbox's `port` at 127.0.0.1:`host_port`, or at a free port. Returns which."""
        self._check_open()
        if not 0 < port < 65536:
            raise ValueError(f"{port} is not a port")
        return self._shell.publish(port, host_port)

    def _check_open(self) -> None:
        if self._shell.is_closed:
            raise RuntimeError("this Sandbox has been closed")

    def close(self) -> None:
        """End every process in the shell, and close its published ports."""
        self._shell.close()
        for execution in list(self._jobs.values()):
            execution.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await Awaiting().call(self.close)


class SingleKeywords(Keywords, total=False):
    cwd: str | os.PathLike[str] | None  # These two are those of `Sandbox`.
    env: Mapping[str, str] | None
    sandbox: bool  # confine it even without `sandbox.enabled`, or else do not run it
    capture: bool  # false: the command has this process's streams and, from the main thread, its signals


async def run(gate: Gate, command: Command, **keywords: Unpack[SingleKeywords]) -> Result:
    """`Sandbox.run` in a shell that ends with the command, and that is confined where the settings say so.

    It also takes `cwd` and `env`. With `sandbox=True` the command is confined whatever the settings say, or else not
    run. With `capture=False` it gets this process's streams and signals.
    """
    return await _run_single(gate, Awaiting(), command, keywords)


def run_sync(gate: Gate, command: Command, **keywords: Unpack[SingleKeywords]) -> Result:
    """`run`, blocking the calling thread."""
    return finish(_run_single(gate, Blocking(), command, keywords))


async def _run_single(gate: Gate, waiter: Awaiting, command: Command, keywords: SingleKeywords) -> Result:
    cwd, env, capture = keywords.pop("cwd", None), keywords.pop("env", None), keywords.pop("capture", True)
    shell = Shell(gate, cwd, env, always_confines=keywords.pop("sandbox", False), lasts=False)
    try:
        return await Run(shell, shell.state, waiter, keywords, capture).run(command)
    finally:
        shell.close()
