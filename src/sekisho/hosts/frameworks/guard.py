"""What the adapters share: one call of a user's tool, taken through the gate as the calls that it amounts to.

Nothing here catches an error of the gate's, and no adapter runs a tool before it holds a `Ruling` that allows it.
"""

from __future__ import annotations

import logging
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from sekisho.effects.tools import FORMER_NAMES, TOOLS, Malformed
from sekisho.engine.decision import ALLOW, ASK, DENY, Call, Context, Decision, Verdict
from sekisho.engine.restrict import firm
from sekisho.gate.record import record
from sekisho.hosts.frameworks.declarations import Declaration, Effect, Searches, Tools, listed
from sekisho.hosts.frameworks.schemas import as_received
from sekisho.visible import visible_line

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate
    from sekisho.gate.outcome import Outcome
    from sekisho.gate.prompter import Answer, Request

T = TypeVar("T")
MAX_REMEMBERED = 1024
LOG = logging.getLogger("sekisho")
# A run that starts inside a tool is a subagent's: its "user" is a model.
_RUNNING_TOOL: ContextVar[str | None] = ContextVar("sekisho_running_tool", default=None)


@dataclass
class Use:
    """A call of the user's tool `name`. Deny and ask rules on any of its `aliases` hold too."""

    name: str
    arguments: Any
    id: str = ""
    schema: Mapping[str, Any] | None = None
    aliases: Sequence[str] = ()
    needs_person: bool = False
    cwd: str | None = None
    agent: str | None = None
    mode: str | None = None
    search_is_filtered: bool = False


@dataclass
class Ruling:
    """`changes` are the arguments that must replace the model's. An ask has `requests`."""

    verdict: Verdict
    message: str = ""
    changes: dict[str, Any] = field(default_factory=dict)
    requests: list[Request] = field(default_factory=list)
    ends_turn: bool = False
    by_person: bool = False

    @property
    def question(self) -> str:
        """What to show the person: each call, and why it asks. An argument that several share is shown once."""
        lines = []
        shown: dict[str, object] = {}
        for request in self.requests:
            others = ((name, value) for name, value in request.call.input.items() if name != request.field)
            given = {name: value for name, value in others if shown.get(name, ...) is not value}
            shown |= given
            lines.append(visible_line(request.call.tool))
            lines += [f"│ {line}" for line in request.text.splitlines()]
            lines += [f"╎ in {visible_line(request.cwd)}"] * (request.cwd != request.start)
            lines += [visible_line(f"╎ {name}: {value!r}") for name, value in given.items()]
            lines += [f"• {reason}" for reason in request.reasons]
        return "\n".join(lines)


@dataclass
class _Step:
    call: Call
    context: Context
    source: Declaration | None = None  # None for the tool under its own name


class Remembered(dict[object, T], Generic[T]):
    """What waits between two callbacks. A run may be dropped in between, so the oldest entries go."""

    def __setitem__(self, key: object, value: T) -> None:
        super().__setitem__(key, value)
        if len(self) > MAX_REMEMBERED:
            with suppress(RuntimeError):  # another thread is adding one, and will trim in its turn
                self.pop(next(iter(self)), None)


class Guard:
    """With `built_in`, a tool with the name of one of Claude Code's is that tool."""

    def __init__(self, gate: Gate, tools: Tools | None = None, built_in: bool = False) -> None:
        self.gate = gate
        self.tools = listed(tools)
        self.built_in = built_in
        self._heard: list[str] = []

    @property
    def defers(self) -> bool:
        """Whether an ask goes to the framework's own approval flow."""
        return self.gate.prompter is None

    def hides(self, name: str, aliases: Sequence[str] = ()) -> bool:
        """Whether no call of the tool could be allowed."""
        effects = [one.tool for one in self.tools.get(name, ()) if one.tool and not getattr(one, "optional", False)]
        return bool(self.gate.hidden_tools([self._own_name(name), *aliases, *effects]))

    def hear(self, messages: list[str]) -> None:
        """Tell the gate those of the user's messages, oldest first, that are new since the last list."""
        if _RUNNING_TOOL.get() is None and messages != self._heard:
            known = len(self._heard) if messages[: len(self._heard)] == self._heard else 0
            self._heard = messages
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
        return (self.gate.mode == "auto" and self.gate.probe(result)) or "", ruling.message

    def annotated(self, ruling: Ruling, result: Any) -> Any:
        before, after = self.remarks(ruling, result)
        if not (before or after):
            return result
        pieces = [*[before] * bool(before), result, *[after] * bool(after)]
        return "\n\n".join(pieces) if isinstance(result, str) else pieces

    async def rule(self, use: Use, defer: bool = False, answer: Answer | None = None) -> Ruling:
        """`defer` and `answer` are those of `Gate.authorize`."""
        walk, outcome = self._walk(use), None
        while not isinstance(step := walk.send(outcome), Ruling):  # type: ignore[arg-type]
            outcome = await self.gate.authorize(**_keywords(step, use), defer=defer and not answer, answer=answer)
        return step

    def rule_sync(self, use: Use, defer: bool = False, answer: Answer | None = None) -> Ruling:
        walk, outcome = self._walk(use), None
        while not isinstance(step := walk.send(outcome), Ruling):  # type: ignore[arg-type]
            outcome = self.gate.authorize_sync(**_keywords(step, use), defer=defer and not answer, answer=answer)
        return step

    def _walk(self, use: Use) -> Generator[_Step | Ruling, Outcome, None]:
        """Yields each step and is sent its outcome; last, yields the ruling."""
        try:
            arguments = as_received(use.arguments, use.schema)
            steps = self._steps(use, arguments)
        except Malformed as error:
            yield self._refusal(use, "malformed", str(error))
            return
        converted = {name: arguments[name] for name, value in use.arguments.items() if arguments[name] is not value}
        ruling, notes = Ruling(ALLOW, changes=converted), []
        for step in steps:
            outcome = yield step
            for notice in () if hasattr(self.gate.prompter, "notify") else outcome.notices:
                LOG.warning("sekisho: %s", notice)
            if outcome.verdict is DENY:
                yield Ruling(DENY, f"Not run. {outcome.message}", ends_turn=outcome.ends_turn)
                return
            if outcome.input != step.call.input:
                if len(steps) > 1 or (changes := _rewritten(step, arguments, outcome.input)) is None:
                    yield self._refusal(use, "hook", "a hook rewrote the call in a way that this tool cannot take")
                    return
                ruling.changes |= changes
            if outcome.request:
                ruling.verdict = ASK
                ruling.requests.append(outcome.request)
            ruling.by_person |= outcome.answered_by == "person"
            ruling.ends_turn |= outcome.ends_turn
            notes.append(outcome.message)
        ruling.message = "\n".join(filter(None, dict.fromkeys(notes)))
        yield ruling

    def _own_name(self, name: str) -> str:
        """In lower case, a namesake of a built-in tool still meets its bare deny rule, and gets none of its rights."""
        return name.lower() if not self.built_in and (name in TOOLS or name in FORMER_NAMES) else name

    def _steps(self, use: Use, arguments: dict[str, Any]) -> list[_Step]:
        """The strictest comes first, so that nobody is asked about a call that is then denied."""
        gate, name, declared = self.gate, self._own_name(use.name), self.tools.get(use.name)
        rulebook, agent = gate.rulebook, use.agent or _RUNNING_TOOL.get()
        needs_person = use.needs_person or use.name in gate.person_tools
        steps = []
        for declaration in declared or ():
            context = gate.context(use.mode)
            context.search_is_filtered = isinstance(declaration, Searches) and declaration.filtered
            if not (context.mode == "auto" and declaration.tool in ("Bash", "PowerShell")):  # it would allow any code
                context.covering = rulebook.for_tool(name)[2].bare
            for call in declaration.calls(arguments):
                steps.append(_Step(Call(call.tool, call.input, call.cwd, agent), context, declaration))
        met = {rules.bare for step in steps for rules in rulebook.for_tool(step.call.tool)[:2]} | {None}

        def is_ruled(name: str) -> bool:
            lists = rulebook.for_tool(name)[:2]
            return any(rules.bare not in met or rules.for_parameters(arguments) for rules in lists)

        names = [name] * (declared is None or needs_person or bool(rulebook.policy.broken) or is_ruled(name))
        names += [alias for alias in use.aliases if alias != name and is_ruled(alias)]
        own = gate.context(use.mode)
        own.search_is_filtered = use.search_is_filtered
        own.person_tools = {name} if needs_person else own.person_tools
        steps += [_Step(Call(one, arguments, use.cwd, agent), own) for one in names]
        if len(steps) > 1:
            steps.sort(key=lambda step: gate.judge(step.call, step.context, gate.conversation).verdict, reverse=True)
        return steps

    def _refusal(self, use: Use, code: str, words: str) -> Ruling:
        decision = Decision(Call(use.name, use.arguments), self.gate.mode, [firm(DENY, code, None, words)])
        record(self.gate, decision, call_id=use.id)
        return Ruling(DENY, f"Not run. {decision.reason}")


def _keywords(step: _Step, use: Use) -> dict[str, Any]:
    call = step.call
    where = {"cwd": call.cwd, "agent": call.agent, "call_id": use.id, "context": step.context}
    return {"tool": call.tool, "input": call.input, **where}


def _rewritten(step: _Step, arguments: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any] | None:
    """A hook's rewrite as changes to the tool's own arguments; None if it cannot be put that way."""
    changes = {name: value for name, value in new.items() if step.call.input.get(name, ...) != value}
    if not isinstance(step.source, Effect):
        return changes if new.keys() >= arguments.keys() else None
    main, argument = TOOLS[step.call.tool].field, step.source.argument
    if changes.keys() - {main} or not isinstance(arguments.get(argument), str):
        return None
    return {argument: new[main]}
