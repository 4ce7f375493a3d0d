"""Authorize a shell command, then run it, in the sandbox where the settings or the caller ask for one."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypedDict

from sekisho.engine.decide import decide
from sekisho.engine.decision import ALLOW, ASK, Call
from sekisho.gate.waiting import Awaiting, Blocking, remember
from sekisho.sandbox import bubblewrap
from sekisho.sandbox.enclosure import CannotHold, Enclosure
from sekisho.sandbox.execution import Execution, OnOutput
from sekisho.sandbox.keeper import CannotStart
from sekisho.sandbox.options import Options
from sekisho.sandbox.result import NOT_STARTED, REFUSED, Result
from sekisho.sandbox.shell import Shell
from sekisho.sandbox.state import State
from sekisho.visible import visible_line

if TYPE_CHECKING:
    from sekisho.engine.decision import Context, Decision
    from sekisho.gate.outcome import Outcome
    from sekisho.gate.prompter import Answer

MAX_COMMAND_BYTES = 128 * 1024 - 1  # the longest argument that Linux takes
_MAX_MILLISECONDS = 1e9
# No export can change what such a line does, and it is the way to be rid of one that the rules refuse.
_ONLY_UNSETS = re.compile(r"unset(?: [A-Za-z_][A-Za-z0-9_]*)+")
_EXCLUDED, _ON_REQUEST = "excluded", "on request"
_UNLISTED = "it is not in sandbox.network.allowedDomains"


class Keywords(TypedDict, total=False):
    """For one command."""

    agent: str | None
    timeout: float | None  # seconds, not counting prompts; the input's own `timeout` can only shorten it
    on_output: OnOutput | None  # called with "stdout" or "stderr" and each piece of text, as it comes
    defer: bool  # These three are those of `Gate.authorize`.
    answer: Answer | None
    call_id: str


class Run:
    """One command, from `state`. `to_background` takes a job that is left running, and returns its number."""

    def __init__(
        self,
        shell: Shell,
        state: State,
        waiter: Awaiting,
        keywords: Keywords,
        capture: bool = True,
        to_background: Callable[[Execution], int] | None = None,
    ) -> None:
        if unknown := keywords.keys() - Keywords.__optional_keys__:
            raise TypeError(f"run() got an unexpected keyword argument {min(unknown)!r}")
        self.shell = shell
        self.gate = shell.gate
        self.state = state
        self.waiter = waiter
        self.keywords = keywords
        self.agent = keywords.get("agent")
        self.capture = capture
        self.to_background = to_background
        self.only_authorizes = False
        self.notes: list[str] = []
        self.ends_turn = False

    async def run(self, command: str | Mapping[str, Any]) -> Result:
        input = {"command": command} if isinstance(command, str) else dict(command)
        options = Options(self.gate.policy)
        if problem := self._problem_with(input):
            return self._not_run(NOT_STARTED, problem)
        if not (self.shell.always_confines or options.enabled):
            return await self._attempt(input, None)
        where = self.gate.world.environ, self.gate.rulebook.directories
        if (readiness := bubblewrap.prerequisites(*where)).ready:
            try:
                return await self._attempt(input, options, options.auto_allow)
            except CannotStart as error:
                # We go on without a sandbox only if this machine can start none at all. An earlier command could have
                # caused any other failure on purpose, to get out.
                readiness = await self.waiter.call(bubblewrap.readiness, *where)
                if readiness.ready or bubblewrap.is_shortage(f"{error} {readiness.problem}"):
                    return self._not_run(NOT_STARTED, f"The sandbox could not be made, so nothing was run: {error}.")
        if self.shell.always_confines or options.fail_if_unavailable:
            need = self._why_required(options)
            return self._not_run(NOT_STARTED, f"{need}, and no sandbox can start, so nothing was run: {readiness}.")
        self._warn(f"No sandbox can start, so the ordinary prompts apply and nothing is confined: {readiness}.")
        return await self._attempt(input, None)

    def _problem_with(self, input: Mapping[str, Any]) -> str | None:
        timeout, in_background = input.get("timeout"), input.get("run_in_background")
        if not os.path.isdir(self.state.cwd):
            return f"{self.state.cwd} is not a directory."
        if timeout is not None and not (type(timeout) in (int, float) and 0 < timeout < _MAX_MILLISECONDS):
            return "`timeout` must be a number of milliseconds above 0."
        if in_background is not None and type(in_background) is not bool:
            return "`run_in_background` must be true or false."
        if in_background and not self.to_background:
            return "Nothing can run in the background here, since this shell ends with its command."
        return None

    def _why_required(self, options: Options) -> str:
        if self.shell.always_confines:
            return "A sandbox was asked for"
        if options.allow_unsandboxed:
            return "sandbox.failIfUnavailable is set"
        return "The settings allow no command outside the sandbox"

    def _warn(self, text: str) -> None:
        """Tell the user, or the model if there is no way to the user."""
        notify = getattr(self.gate.prompter, "notify", self.notes.append)
        notify(visible_line(text))

    def _not_run(self, status: int, message: str) -> Result:
        return Result(status, "\n".join(map(visible_line, [*self.notes, message])))

    async def _decide(self, input: Mapping[str, Any]) -> Decision:
        call = Call("Bash", input, self.state.cwd, self.agent)
        decision: Decision = await self.waiter.call(decide, call, self.gate.rulebook, self.gate.context())
        return decision

    async def _way_out(self, input: Mapping[str, Any], options: Options) -> str | None:
        """The way by which a call would leave the sandbox, if it has one."""
        if self.shell.always_confines:
            return None
        # A confined command chose any other directory, and may have put a configuration there for the program to run.
        may_be_excluded = self.state.cwd == self.shell.first_cwd and options.trusted("excludedCommands")
        if may_be_excluded and options.excludes((await self._decide(input)).parts, self.gate.world.home):
            return _EXCLUDED
        return _ON_REQUEST if options.allow_unsandboxed and input.get("dangerouslyDisableSandbox") is True else None

    async def _authorize(self, tool: str, input: Mapping[str, Any], **more: Any) -> Outcome:
        more |= {"cwd": self.state.cwd, "agent": self.agent}
        if isinstance(self.waiter, Blocking):
            outcome = self.gate.authorize_sync(tool, input, **more)
        else:
            outcome = await self.gate.authorize(tool, input, **more)
        self.ends_turn |= outcome.ends_turn
        return outcome

    def _rank(self, input: Mapping[str, Any], before: str, sandboxed: bool) -> int:
        """The rank of the verdict on the command, with the commands `before` it."""
        context = self.gate.context()
        context.sandboxed = sandboxed
        call = Call("Bash", {**input, "command": before + input["command"]}, self.state.cwd, self.agent)
        return self.gate.judge(call, context, self.gate.conversation).rank

    def _exports_matter(self, input: Mapping[str, Any], exports: str, sandboxed: bool) -> bool:
        """False only if the command is allowed both with the exports before it and without."""
        return any(self._rank(input, before, sandboxed) != ALLOW.rank for before in (exports, ""))

    async def _attempt(
        self, input: dict[str, Any], options: Options | None, auto_allow: bool = False, may_be_strict: bool = True
    ) -> Result:
        """With `options`, the sandbox is on. Raises CannotStart if it does not start."""
        way_out = await self._way_out(input, options) if options else None
        state = State(self.state.cwd) if way_out else self.state  # What confined commands export stays in the sandbox.
        outcome, command = await self._authorize_command(input, state, way_out, auto_allow and not way_out)
        if isinstance(command, Result):
            return command
        # A hook may have rewritten the call, so the way out must hold for the command that will run.
        if options is None or (way_out and await self._way_out(outcome.input, options) == way_out):
            try:
                keeper = await self.waiter.call(self.shell.plain_keeper)
                return await self._execute(Execution(self.shell, command, state, keeper, None), outcome, way_out)
            except CannotStart as error:
                return self._not_run(NOT_STARTED, f"The command could not be started: {error}.")
        unasked = may_be_strict and await self._is_unasked(outcome)
        try:
            enclosure = await self._enclosure(unasked)
        except CannotHold:
            if not (unasked and self._asks_about_paths()):
                raise
            # The ask rules may hide more files than a sandbox can. Try again, and let them prompt instead.
            if outcome.answered_by == "sandbox":
                return await self._attempt(input, options, may_be_strict=False)
            enclosure = await self._enclosure(False)
        return await self._execute(Execution(self.shell, command, state, enclosure.keeper, enclosure), outcome, way_out)

    async def _authorize_command(
        self, input: dict[str, Any], state: State, way_out: str | None, sandboxed: bool
    ) -> tuple[Outcome, str | Result]:
        """The outcome, and the command to run or else the result.

        Wherever the exports could matter, the gate gets them as part of the line, and so does a person who is asked.
        """
        line = input.get("command")
        exports = state.as_commands if isinstance(line, str) and not _ONLY_UNSETS.fullmatch(line) else ""
        if exports and await self.waiter.call(self._exports_matter, input, exports, sandboxed):
            input = {**input, "command": exports + input["command"]}
        context = None
        if way_out == _ON_REQUEST:
            # The user's allow rules and mode were chosen for commands in a sandbox, so they cannot approve this one.
            self._warn("Leaving the sandbox needs a person's approval, unless sandbox.excludedCommands covers it.")
            context = self.gate.context()
            context.person_tools = {"Bash"}
        outcome = await self._outcome(input, state, sandboxed, context)
        if not outcome.allowed or self.only_authorizes:
            message = "\n".join([*self.notes, outcome.message])
            return outcome, Result(REFUSED, message, outcome, ends_turn=self.ends_turn)
        if not isinstance(command := outcome.input.get("command"), str):
            return outcome, self._not_run(REFUSED, "The call has no `command`.")
        if exports and command != input["command"] and not command.startswith(exports):
            ranks = [await self.waiter.call(self._rank, outcome.input, text, sandboxed) for text in (exports, "")]
            if ranks[0] > ranks[1]:
                return outcome, self._not_run(REFUSED, "A hook rewrote it into a line that the exports make unsafe.")
        command = command.removeprefix(exports)
        if sys.platform == "linux" and len(os.fsencode(command)) > MAX_COMMAND_BYTES:
            problem = "The command is over the system's limit of 128 KB; put it in a file."
            return outcome, self._not_run(NOT_STARTED, problem)
        return outcome, command

    async def _outcome(self, input: dict[str, Any], state: State, sandboxed: bool, context: Context | None) -> Outcome:
        """What `Sandbox.authorize` got for this very call is used once, unless the rules or the mode have changed."""
        call_id = self.keywords.get("call_id", "")
        grounds = (input, state, sandboxed, context is None, self.agent, self.gate.rulebook, self.gate.mode)
        earlier_grounds, outcome = self.shell.outcomes.pop(call_id, (None, None))
        if outcome is None or earlier_grounds != grounds or self.keywords.get("answer"):
            approval = {name: value for name, value in self.keywords.items() if name in ("defer", "answer", "call_id")}
            outcome = await self._authorize("Bash", input, sandboxed=sandboxed, context=context, **approval)
        if self.only_authorizes and not outcome.request:
            remember(self.shell.outcomes, call_id, (grounds, outcome))
        self.ends_turn |= outcome.ends_turn
        return outcome

    def _asks_about_paths(self) -> bool:
        asking = self.gate.rulebook.for_tool("Bash")[1]
        return bool(asking.reads or asking.writes)

    async def _is_unasked(self, outcome: Outcome) -> bool:
        """Whether ask rules on paths are to hold in the command's sandbox as deny rules do."""
        if not self._asks_about_paths():
            return True
        if self.shell.lasts:  # Commands share one sandbox, apart from those that were approved for such a path.
            reasons = (await self._decide(outcome.input)).reasons
            return not any(reason.verdict is ASK and reason.rule and reason.file for reason in reasons)
        if outcome.answered_by != "sandbox":
            return False
        return bool(await self.waiter.call(self._rank, outcome.input, "", False) != ALLOW.rank)

    async def _enclosure(self, unasked: bool) -> Enclosure:
        enclosure: Enclosure = await self.waiter.call(self.shell.enclosure, unasked, self.notes)
        if cause := enclosure.box.guard.why_hidden(self.state.cwd):
            self.shell.leave(self.state.cwd)
            raise CannotHold(f"{self.state.cwd} is hidden: {cause()}")
        return enclosure

    async def _execute(self, execution: Execution, outcome: Outcome, way_out: str | None) -> Result:
        milliseconds = outcome.input.get("timeout")
        own_limit = milliseconds / 1000 if isinstance(milliseconds, int | float) and milliseconds > 0 else None
        execution.timeout = min(filter(None, (self.keywords.get("timeout"), own_limit)), default=None)
        execution.capture = self.capture
        execution.on_output = self.keywords.get("on_output")
        execution.keeps_changes = self.shell.lasts and not way_out
        if self.to_background and outcome.input.get("run_in_background") is True:
            await self.waiter.call(execution.start_in_background)
            number = self.to_background(execution)
            message = f"It runs in the background as job {number}."
            result = Result(0, message, ran=True, sandboxed=execution.enclosure is not None, job=number)
        else:
            await execution.run(self.waiter, self._ask_about_host)
            result = execution.result()
        message = "\n".join(filter(None, [*map(visible_line, self.notes), outcome.message, result.message]))
        return result._replace(message=message, outcome=outcome, ends_turn=self.ends_turn)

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
