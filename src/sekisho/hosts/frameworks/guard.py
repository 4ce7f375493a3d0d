"""What the adapters share: one call of a user's tool, taken through the gate as the calls that it amounts to.

Nothing here catches an error of the gate's, and no adapter runs a tool before it holds a `Ruling` that allows it.
"""

from __future__ import annotations

import logging
from collections.abc import Awaitable, Callable, Collection, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from sekisho.effects.codes import Code
from sekisho.effects.tools import FORMER_NAMES, TOOLS, Malformed
from sekisho.engine.decision import ALLOW, ASK, DENY, Call, Context, Decision, Verdict, restriction
from sekisho.gate.prompter import Answer, Choice, Request
from sekisho.gate.record import record
from sekisho.gate.waiting import run_apart
from sekisho.hosts.frameworks.declarations import (
    AsksAhead,
    AuthorizesItself,
    Declaration,
    Effect,
    Searches,
    Tools,
    check_declared,
    listed,
)
from sekisho.hosts.frameworks.ruling import NOT_RUN, Ruling, ToolUse, answer_for_step
from sekisho.hosts.frameworks.schemas import as_received

if TYPE_CHECKING:
    from sekisho.engine.path_map import PathMap
    from sekisho.gate.gate import Gate
    from sekisho.gate.outcome import Outcome

T = TypeVar("T")
# What `Guard._walk` waits for: the keywords of a call to the gate, or a tool's own request.
_Errand = dict[str, Any] | Awaitable[Request | None]
_OWN_STEP = -1  # The number of the step that a tool takes to the gate by itself.
MAX_REMEMBERED = 1024
LOG = logging.getLogger("sekisho")
# A run that starts inside a tool is a subagent's: its "user" is a model.
_RUNNING_TOOL: ContextVar[str | None] = ContextVar("sekisho_running_tool", default=None)


@dataclass
class _Step:
    """One call to put to the gate. It comes from a declaration, or is the tool under its own name."""

    call: Call
    context: Context
    source: Declaration | None = None
    number: int = 0  # Its place before the steps are sorted, which is the same in any process.


class BoundedDict(dict[object, T], Generic[T]):
    """What waits between two callbacks. A run may be dropped in between, so the oldest entries go."""

    def __setitem__(self, key: object, value: T) -> None:
        super().__setitem__(key, value)
        if len(self) > MAX_REMEMBERED:
            with suppress(RuntimeError):  # another thread is adding one, and will trim in its turn
                self.pop(next(iter(self)), None)


class Guard:
    """With `built_in`, a tool with the name of one of Claude Code's is that tool."""

    def __init__(
        self, gate: Gate, tools: Tools | None = None, may_be_absent: Collection[str] = (), built_in: bool = False
    ) -> None:
        self.gate = gate
        self.tools = listed(tools)
        self.built_in = built_in
        self.paths: PathMap | None = None  # What the tools' paths stand for, if the gate does not say.
        self.waiting: BoundedDict[tuple[ToolUse, Ruling]] = BoundedDict()  # The open questions, by the call's id.
        self._may_be_absent = set(may_be_absent)
        self.is_checked = not self.tools
        self._told: list[str] = []

    def check_declarations(self, schemas: Callable[[], Mapping[str, Mapping[str, Any] | None]]) -> None:
        """Raise ValueError if a declaration does not fit the agent's tools. Once they fit, tools may come and go."""
        if not self.is_checked:
            check_declared(self.tools, schemas(), self._may_be_absent)
            self.is_checked = True

    @property
    def defers(self) -> bool:
        """Whether an ask goes to the framework's own approval flow."""
        return self.gate.prompter is None

    def hides(self, name: str, aliases: Sequence[str] = ()) -> bool:
        """Whether no call of the tool could be allowed."""
        required = [one for one in self.tools.get(name, ()) if not (isinstance(one, Effect) and one.optional)]
        effects = [one.tool for one in required if one.tool]
        return bool(self.gate.hidden_tools([self._own_name(name), *aliases, *effects]))

    def tell_new(self, messages: list[str]) -> None:
        """Tell the gate those of the user's messages, oldest first, that are new since the last list."""
        if _RUNNING_TOOL.get() is None and messages != self._told:
            known = len(self._told) if messages[: len(self._told)] == self._told else 0
            self._told = messages
            for message in messages[known:]:
                self.tell(message)

    def tell(self, message: str) -> None:
        if message and _RUNNING_TOOL.get() is None:
            self.gate.tell(message)

    @contextmanager
    def running(self, name: str) -> Iterator[None]:
        token = _RUNNING_TOOL.set(name)
        try:
            yield
        finally:
            _RUNNING_TOOL.reset(token)

    def remarks(self, ruling: Ruling, result: object) -> tuple[str, str]:
        """What the model should read before and after a tool's result."""
        warning = self.gate.probe(result) if self.gate.mode == "auto" else None
        return warning or "", ruling.message

    def annotated(self, ruling: Ruling, result: Any) -> Any:
        """The result with its remarks around it: as one text if it is text, else as a list."""
        before, after = self.remarks(ruling, result)
        if not (before or after):
            return result
        pieces = with_remarks([result], (before, after), str)
        return "\n\n".join(pieces) if isinstance(result, str) else pieces

    async def authorize(self, use: ToolUse, defer: bool = False, answer: Answer | None = None) -> Ruling:
        """`defer` and `answer` are those of `Gate.authorize`, but an answer names the id of a `Ruling`."""
        walk, result = self._walk(use, defer, answer), None
        while not isinstance(errand := walk.send(result), Ruling):
            result = await (self.gate.authorize(**errand) if isinstance(errand, dict) else errand)
        return errand

    def authorize_sync(self, use: ToolUse, defer: bool = False, answer: Answer | None = None) -> Ruling:
        walk, result = self._walk(use, defer, answer), None
        while not isinstance(errand := walk.send(result), Ruling):
            result = self.gate.authorize_sync(**errand) if isinstance(errand, dict) else run_apart(errand)
        return errand

    def preview(self, use: ToolUse) -> Verdict:
        """The verdict before hooks and review. Nothing is recorded, so a tool that asks ahead is taken to ask."""
        try:
            steps = self._steps(use, as_received(use.arguments, use.schema))
        except Malformed:
            return DENY
        verdict = self._verdict_on(steps[0]) if steps else ALLOW
        return ASK if verdict is ALLOW and self._asks_ahead(use) else verdict

    def _verdict_on(self, step: _Step) -> Verdict:
        return Verdict(self.gate.judge(step.call, step.context, self.gate.conversation).verdict)

    def _walk(self, use: ToolUse, defer: bool, answer: Answer | None) -> Generator[_Errand | Ruling, Any, None]:
        """Yield each errand and be sent its result; last, yield the ruling.

        It is a generator so that `authorize` and `authorize_sync` can share it.
        """
        _, shown = self.waiting.pop(use.id, (None, None))
        if answer and answer.request is None and shown:
            answer = replace(answer, request=shown.id)
        ruling = yield from self._take_steps(use, defer, answer)
        if answer and ruling.verdict is ASK and ruling.by_person:
            # Approvals of some steps are used up, so the new question must cover those steps too.
            ruling = yield from self._take_steps(use, defer, None)
        if ruling.verdict is ASK and use.id:
            self.waiting[use.id] = use, ruling
        yield ruling

    def _take_steps(self, use: ToolUse, defer: bool, answer: Answer | None) -> Generator[_Errand, Any, Ruling]:
        try:
            arguments = as_received(use.arguments, use.schema)
            steps = self._steps(use, arguments)
        except Malformed as error:
            return self._refusal(use, Code.MALFORMED, str(error))
        if answer and answer.choice == Choice.NO and not steps:
            steps = [self._step_to_refuse(use, arguments)]
        converted = {name: arguments[name] for name, value in use.arguments.items() if arguments[name] is not value}
        ruling, notes = Ruling(ALLOW, changes=converted), []
        for step in steps:
            outcome: Outcome = yield {
                **_keywords(step, use),
                "defer": defer,
                "answer": answer_for_step(answer, step.number),
            }
            self._log_notices(outcome)
            if outcome.verdict is DENY:
                return Ruling(DENY, f"{NOT_RUN} {outcome.message}", ends_turn=outcome.ends_turn)
            if outcome.input != step.call.input:
                # With several steps, a change for one could alter what another was allowed to do.
                changes = _rewritten(step, arguments, outcome.input) if len(steps) == 1 else None
                if changes is None:
                    return self._refusal(use, Code.HOOK, "a hook rewrote the call in a way that this tool cannot take")
                ruling.changes |= changes
            if outcome.request:
                ruling.verdict = ASK
                ruling.add_request(step.number, outcome.request)
            ruling.by_person |= outcome.answered_by == "person"
            ruling.ends_turn |= outcome.ends_turn
            notes.append(outcome.message)
        ruling.message = "\n".join(filter(None, dict.fromkeys(notes)))
        if own := self._asks_ahead(use):
            arguments, own_answer = arguments | ruling.changes, answer_for_step(answer, _OWN_STEP)
            if defer and own_answer is None and (request := (yield own.request(arguments, use.id))):
                ruling.verdict = ASK
                ruling.add_request(_OWN_STEP, request)
            if ruling.verdict is ALLOW:
                own.expect(arguments, use.id, own_answer)
                ruling.by_person |= own_answer is not None
        return ruling

    def _asks_ahead(self, use: ToolUse) -> AsksAhead | None:
        return next((one for one in self.tools.get(use.name, ()) if isinstance(one, AsksAhead)), None)

    def _step_to_refuse(self, use: ToolUse, arguments: dict[str, Any]) -> _Step:
        """For a tool that has no steps here. It never gets to run, so only we can record the refusal."""
        own = (one.tool for one in self.tools.get(use.name, ()) if isinstance(one, AuthorizesItself))
        call = Call(next(own, self._own_name(use.name)), arguments, use.cwd, use.agent)
        return _Step(call, self.gate.context(), number=_OWN_STEP)

    def _log_notices(self, outcome: Outcome) -> None:
        if hasattr(self.gate.prompter, "notify"):
            return  # The prompter has shown them.
        for notice in outcome.notices:
            LOG.warning("sekisho: %s", notice)

    def _own_name(self, name: str) -> str:
        """The tool's name for the gate.

        A user's tool that is called `Read` becomes `read`. A deny rule `Read` still covers it, but it does not get the
        built-in tool's right to run without a prompt.
        """
        return name.lower() if not self.built_in and (name in TOOLS or name in FORMER_NAMES) else name

    def _steps(self, use: ToolUse, arguments: dict[str, Any]) -> list[_Step]:
        """The strictest comes first, so that nobody is asked about a call that is then denied."""
        gate = self.gate
        agent = use.agent or _RUNNING_TOOL.get()
        steps = self._declared_steps(use, arguments, agent)
        context = gate.context(use.mode)
        context.search_is_filtered = use.search_is_filtered
        if self._needs_person(use):
            context.person_tools = {self._own_name(use.name)}
        for name in self._names_to_judge(use, arguments, steps):
            steps.append(_Step(Call(name, arguments, use.cwd, agent), context))
        for number, step in enumerate(steps):
            step.number = number
        if len(steps) > 1:
            steps.sort(key=lambda step: self._verdict_on(step).rank, reverse=True)
        return steps

    def _needs_person(self, use: ToolUse) -> bool:
        return use.needs_person or use.name in self.gate.person_tools

    def _declared_steps(self, use: ToolUse, arguments: dict[str, Any], agent: str | None) -> list[_Step]:
        """The calls of built-in tools that the tool's declarations say it amounts to."""
        _, _, allow = self.gate.rulebook.for_tool(self._own_name(use.name))
        steps = []
        for declaration in self.tools.get(use.name, ()):
            context = self.gate.context(use.mode)
            context.paths = context.paths or self.paths
            context.search_is_filtered = isinstance(declaration, Searches) and declaration.filtered
            # An allow rule on the tool's own name covers its effects. Auto mode sets aside one that allows any code.
            if not (context.mode == "auto" and declaration.tool in ("Bash", "PowerShell")):
                context.covering = allow.bare
            for call in declaration.calls(arguments):
                steps.append(_Step(Call(call.tool, call.input, call.cwd, agent), context, declaration))
        return steps

    def _names_to_judge(self, use: ToolUse, arguments: dict[str, Any], declared: list[_Step]) -> list[str]:
        """The tool's own name and aliases, where the declared steps alone would miss something."""
        rulebook = self.gate.rulebook
        # A rule on a whole tool that a declared step meets anyway would only ask the same question twice.
        met = {rules.bare for step in declared for rules in rulebook.for_tool(step.call.tool)[:2]}

        def has_deny_or_ask_rule(name: str) -> bool:
            deny, ask, _ = rulebook.for_tool(name)
            return any(
                (rules.bare is not None and rules.bare not in met) or rules.for_parameters(arguments)
                for rules in (deny, ask)
            )

        name = self._own_name(use.name)
        aliases = [alias for alias in use.aliases if alias != name and has_deny_or_ask_rule(alias)]
        if (
            use.name not in self.tools
            or self._needs_person(use)
            or rulebook.policy.broken
            or has_deny_or_ask_rule(name)
        ):
            return [name, *aliases]
        return aliases

    def _refusal(self, use: ToolUse, code: Code, words: str) -> Ruling:
        decision = Decision(Call(use.name, use.arguments), self.gate.mode, [restriction(DENY, code, None, words)])
        record(self.gate, decision, call_id=use.id)
        return Ruling(DENY, f"{NOT_RUN} {decision.reason}")


def with_remarks(content: Sequence[Any], remarks: tuple[str, str], block: Callable[[str], Any]) -> list[Any]:
    """`content` between the two remarks, where there are any. `block` turns a remark into an item of content."""
    before, after = remarks
    blocks = list(content)
    if before:
        blocks.insert(0, block(before))
    if after:
        blocks.append(block(after))
    return blocks


def _keywords(step: _Step, use: ToolUse) -> dict[str, Any]:
    call = step.call
    where = {"cwd": call.cwd, "agent": call.agent, "call_id": use.id + use.restart, "context": step.context}
    return {"tool": call.tool, "input": call.input, **where}


def _rewritten(step: _Step, arguments: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any] | None:
    """A hook's rewrite as changes to the tool's own arguments; None if it cannot be put that way."""
    changes = {name: value for name, value in new.items() if step.call.input.get(name, ...) != value}
    if not isinstance(step.source, Effect):
        return changes if new.keys() >= arguments.keys() else None
    main, argument = TOOLS[step.call.tool].field, step.source.argument
    # `Removes` and `Moves` build a command around their path, so a new command would be no new value for it.
    if changes.keys() - {main} or arguments.get(argument) != step.call.input[main]:
        return None
    return {argument: new[main]}
