"""Authorize a shell command, then run it, in the sandbox where the settings or the caller ask for one."""

from __future__ import annotations

import os
import signal
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from queue import Empty
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TypedDict, Unpack

from sekisho.engine.decide import decide
from sekisho.engine.decision import ALLOW, Call
from sekisho.gate.driver import finish
from sekisho.gate.waiting import Awaiting, Blocking
from sekisho.sandbox import bubblewrap
from sekisho.sandbox.box import Box
from sekisho.sandbox.job import CannotStart, Job
from sekisho.sandbox.options import Options
from sekisho.sandbox.signals import forwarded
from sekisho.visible import visible_line

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate
    from sekisho.gate.outcome import Outcome

REFUSED = 121
TIMED_OUT = 124
NOT_STARTED = 125
MAX_COMMAND_BYTES = 128 * 1024 - 1  # the longest argument that Linux takes
_EXCLUDED, _ON_REQUEST = "excluded", "on request"
_UNLISTED = "it is not in sandbox.network.allowedDomains"


class Result(NamedTuple):
    """`status` is the command's, 128 plus its signal, or one of REFUSED, TIMED_OUT and NOT_STARTED.

    `message` is for the model, after the output: a refusal, a comment, or the lines of `blocked`, each of which names
    what the sandbox stopped and the rule. `outcome` is None if the command did not get as far as being authorized.
    """

    status: int
    message: str = ""
    outcome: Outcome | None = None
    ran: bool = False
    sandboxed: bool = False
    stdout: str = ""
    stderr: str = ""
    blocked: tuple[str, ...] = ()
    ends_turn: bool = False

    def __bool__(self) -> NoReturn:
        raise TypeError("a Result is neither true nor false; test `result.status == 0`")


class Keywords(TypedDict, total=False):
    cwd: str | os.PathLike[str] | None  # the shell's directory; by default the gate's start directory
    env: Mapping[str, str] | None  # by default that of the gate's world
    agent: str | None
    sandbox: bool  # confine it even without `sandbox.enabled`, or else do not run it
    timeout: float | None  # seconds, not counting prompts
    capture: bool  # false: the command has this process's streams and, from the main thread, its signals


async def run(gate: Gate, command: str | Mapping[str, Any], **keywords: Unpack[Keywords]) -> Result:
    """`command` is a line for bash, or the whole input of a `Bash` call. Cancelling the task ends the command.

    Raises SettingsError if the settings cannot be read, since it is then unknown what the sandbox should hold.
    """
    return await _Run(gate, Awaiting(), **keywords).run(command)


def run_sync(gate: Gate, command: str | Mapping[str, Any], **keywords: Unpack[Keywords]) -> Result:
    """`run`, blocking the calling thread."""
    return finish(_Run(gate, Blocking(), **keywords).run(command))


class _Run:
    def __init__(
        self,
        gate: Gate,
        waiter: Awaiting,
        cwd: str | os.PathLike[str] | None = None,
        env: Mapping[str, str] | None = None,
        agent: str | None = None,
        sandbox: bool = False,
        timeout: float | None = None,
        capture: bool = True,
    ) -> None:
        self.gate = gate
        self.waiter = waiter
        self.cwd = gate.world.native(gate.world.real(gate.world.portable(os.fspath(cwd or ".")), gate.start))
        self.environ = gate.world.environ if env is None else env
        self.agent = agent
        self.forced = sandbox
        self.timeout = timeout
        self.capture = capture
        self.notes: list[str] = []
        self.ends_turn = False

    async def run(self, command: str | Mapping[str, Any]) -> Result:
        input = {"command": command} if isinstance(command, str) else dict(command)
        options = Options(self.gate.policy)
        if not os.path.isdir(self.cwd):
            return self._not_run(NOT_STARTED, f"{self.cwd} is not a directory.")
        if not (self.forced or options.enabled):
            return await self._attempt(input, None)
        where = self.gate.world.environ, self.gate.rulebook.directories
        if (state := bubblewrap.prerequisites(*where)).ready:
            try:
                return await self._attempt(input, options, options.auto_allow)
            except CannotStart as error:
                # We go on without a sandbox only if this machine can start none at all. An earlier command could have
                # caused any other failure on purpose, to get out.
                state = await self.waiter.call(bubblewrap.readiness, *where)
                if state.ready or bubblewrap.is_shortage(f"{error} {state.problem}"):
                    return self._not_run(NOT_STARTED, f"The sandbox could not be made, so nothing was run: {error}.")
        if self.forced or options.fail_if_unavailable:
            need = self._why_required(options)
            return self._not_run(NOT_STARTED, f"{need}, and no sandbox can start, so nothing was run: {state}.")
        self._warn(f"No sandbox can start, so the ordinary prompts apply and nothing is confined: {state}.")
        return await self._attempt(input, None)

    def _why_required(self, options: Options) -> str:
        if self.forced:
            return "A sandbox was asked for"
        if options.allow_unsandboxed:
            return "sandbox.failIfUnavailable is set"
        return "The settings allow no command outside the sandbox"

    def _warn(self, text: str) -> None:
        """To the user, or where there is no way to them, to the model."""
        notify = getattr(self.gate.prompter, "notify", self.notes.append)
        notify(visible_line(text))

    def _not_run(self, status: int, message: str) -> Result:
        return Result(status, "\n".join([*self.notes, visible_line(message)]))

    def _way_out(self, input: Mapping[str, Any], options: Options) -> str | None:
        """The way by which a call would leave the sandbox, if it has one."""
        if self.forced:
            return None
        if options.trusted("excludedCommands"):
            parts = decide(Call("Bash", input, self.cwd), self.gate.rulebook, self.gate.context()).parts
            if options.excludes(parts, self.gate.world.home):
                return _EXCLUDED
        return _ON_REQUEST if options.allow_unsandboxed and input.get("dangerouslyDisableSandbox") is True else None

    def _is_unasked(self, outcome: Outcome) -> bool:
        """Whether there are ask rules on paths, and the sandbox alone has spared this command a prompt."""
        asking = self.gate.rulebook.for_tool("Bash")[1]
        if outcome.answered_by != "sandbox" or not (asking.reads or asking.writes):
            return False
        return self.gate.check("Bash", outcome.input, cwd=self.cwd, agent=self.agent).verdict is not ALLOW

    async def _authorize(self, tool: str, input: Mapping[str, Any], **more: Any) -> Outcome:
        more |= {"cwd": self.cwd, "agent": self.agent}
        if isinstance(self.waiter, Blocking):
            outcome = self.gate.authorize_sync(tool, input, **more)
        else:
            outcome = await self.gate.authorize(tool, input, **more)
        self.ends_turn |= outcome.ends_turn
        return outcome

    async def _attempt(self, input: dict[str, Any], options: Options | None, auto_allow: bool = False) -> Result:
        """With `options`, the sandbox is on. Raises CannotStart if it does not start."""
        way_out = self._way_out(input, options) if options else None
        context = None
        if way_out == _ON_REQUEST:
            # The user's allow rules and mode were chosen for commands in a sandbox, so they cannot approve this one.
            self._warn("Leaving the sandbox needs a person's approval, unless sandbox.excludedCommands covers it.")
            context = self.gate.context()
            context.person_tools = {"Bash"}
        outcome = await self._authorize("Bash", input, sandboxed=auto_allow and not way_out, context=context)
        if not outcome.allowed:
            return Result(REFUSED, "\n".join([*self.notes, outcome.message]), outcome, ends_turn=self.ends_turn)
        if not isinstance(command := outcome.input.get("command"), str):
            return self._not_run(REFUSED, "The call has no `command`.")
        if sys.platform == "linux" and len(os.fsencode(command)) > MAX_COMMAND_BYTES:
            return self._not_run(NOT_STARTED, "The command is over the system's limit of 128 KB; put it in a file.")
        # A hook may have rewritten the call, so the way out must hold for the command that will run.
        if options is None or (way_out and self._way_out(outcome.input, options) == way_out):
            try:
                return await self._execute(outcome, None)
            except CannotStart as error:
                return self._not_run(NOT_STARTED, f"The command could not be started: {error}.")
        unasked = self._is_unasked(outcome)
        try:
            box = await self.waiter.call(Box, self.gate.rulebook, self.cwd, self.environ, unasked)
        except CannotStart:
            if not unasked:
                raise
            # The ask rules may hide more files than a sandbox can. Try again, and let them prompt instead.
            return await self._attempt(input, options)
        return await self._execute(outcome, box)

    async def _execute(self, outcome: Outcome, box: Box | None) -> Result:
        command = outcome.input["command"]
        environ = {**(box.environ if box else self.environ), "PWD": self.cwd}
        argv = [_bash(environ), "--norc", "-c", "--", command]
        with ExitStack() as stack:
            job = stack.enter_context(Job(argv, self.cwd, environ, self.capture, box.confinement if box else None))
            if not self.capture:
                with suppress(ValueError):  # Only the main thread can handle signals.
                    stack.enter_context(forwarded(job))
            port = await self.waiter.call(job.ready)
            if box and port:
                stack.enter_context(box.serving(port, job))
            status = await self._wait(job)
            if failure := job.failure():
                status = NOT_STARTED
                self.notes.append(visible_line(f"The command could not be kept running: {failure}"))
        return self._result(outcome, box, job, status)

    def _result(self, outcome: Outcome, box: Box | None, job: Job, status: int) -> Result:
        streams = job.streams
        if lost := next(filter(None, (stream.lost for stream in streams.values())), None):
            status = status or 1
            self.notes.append(f"The command's output could not be written: {lost}.")
        blocked = []
        if box:
            errors = [line for stream in streams.values() for line in stream.errors]
            failed = 0 < status <= 128  # A higher status means that a signal ended it.
            blocked = box.report.lines(outcome.input["command"], failed, errors, watched=2 in streams)
        return Result(
            status,
            message="\n".join(filter(None, [*self.notes, outcome.message, *blocked])),
            outcome=outcome,
            ran=True,
            sandboxed=box is not None,
            stdout=streams[1].text() if self.capture else "",
            stderr=streams[2].text() if self.capture else "",
            blocked=tuple(blocked),
            ends_turn=self.ends_turn,
        )

    async def _wait(self, job: Job) -> int:
        """Answer the proxy's questions until the command ends, and return its status."""
        left = self.timeout
        while True:
            began = time.monotonic()
            try:
                event = await self.waiter.call(job.events.get, True, left)
            except Empty:
                self.notes.append(f"The command was ended after {self.timeout:g} seconds.")
                await self.waiter.call(job.stop)
                while not isinstance(await self.waiter.call(job.events.get), int):
                    pass
                return TIMED_OUT
            if isinstance(event, int):
                return event
            if left:
                left = max(left - (time.monotonic() - began), 0.001)
            url, answer = event
            # On our terminal, a running command could read the person's keys or draw over the question.
            shares_terminal = not self.capture and any(map(os.isatty, (0, 1, 2)))
            if shares_terminal:
                job.send(signal.SIGSTOP)
            answer.put(await self._ask_about_host(url))
            if shares_terminal:
                job.send(signal.SIGCONT)

    async def _ask_about_host(self, url: str) -> str | None:
        """Why a host that no list names is refused, if it is."""
        if self.ends_turn:
            return f"{_UNLISTED}, and the user has ended the turn"
        # Bypass mode skips prompts, but it does not open the sandbox, so the host is judged as in manual mode.
        context = self.gate.context("default" if self.gate.mode == "bypassPermissions" else None)
        context.connects, context.plan_bypasses = True, False
        outcome = await self._authorize(
            "WebFetch", {"url": url, "prompt": "A sandboxed command connects."}, context=context
        )
        if not outcome.allowed:
            return f"{_UNLISTED}. " + outcome.message.replace("\n", " ")
        if outcome.message:
            self.notes.append(outcome.message)
        # An allow rule opens the host only if the person has just saved it. One with a wildcard or from a source that
        # may not open the sandbox was there before, and the proxy has already passed over it.
        options = Options(self.gate.policy)
        rules = [reason.rule for reason in outcome.decision.reasons if reason.rule]
        return _UNLISTED if any("*" in rule.text or not options.may_open(rule.source) for rule in rules) else None


def _bash(environ: Mapping[str, str]) -> str:
    """Commands are decided as bash reads them. No relative folder on PATH may stand in for it."""
    for folder in filter(os.path.isabs, ["/usr/bin", *environ.get("PATH", "").split(os.pathsep), "/bin"]):
        path = os.path.join(folder, "bash.exe" if os.name == "nt" else "bash")
        if os.access(path, os.X_OK):
            return path
    raise CannotStart("bash is not installed")
