"""What the adapters share: one call of a user's tool, taken through the gate as the calls that it amounts to.

Nothing here catches an error of the gate's, and no adapter runs a tool before it holds a `Ruling` that allows it.
"""

from __future__ import annotations

import logging
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from sekisho.effects.codes import Code
from sekisho.effects.tools import FORMER_NAMES, TOOLS, Malformed
from sekisho.engine.decision import ALLOW, ASK, DENY, Call, Context, Decision, Verdict, restriction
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
class ToolUse:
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
    """The verdict on a `ToolUse`. `changes` are arguments that must replace the model's. An ask has `requests`."""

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
            given = {name: value for name, value in others if name not in shown or shown[name] is not value}
            shown |= given
            lines.append(visible_line(request.call.tool))
            lines += [f"│ {line}" for line in request.text.splitlines()]
            if request.cwd != request.start:
                lines.append(f"╎ in {visible_line(request.cwd)}")
            lines += [visible_line(f"╎ {name}: {value!r}") for name, value in given.items()]
            lines += [f"• {reason}" for reason in request.reasons]
        return "\n".join(lines)


@dataclass
class _Step:
    """One call to put to the gate. It comes from a declaration, or is the tool under its own name."""

    call: Call
    context: Context
    source: Declaration | None = None


class BoundedDict(dict[object, T], Generic[T]):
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
        self._told: list[str] = []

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
        """`defer` and `answer` are those of `Gate.authorize`."""
        walk, outcome = self._walk(use), None
        while not isinstance(step := walk.send(outcome), Ruling):  # type: ignore[arg-type]
            outcome = await self.gate.authorize(**_keywords(step, use), defer=defer and not answer, answer=answer)
        return step

    def authorize_sync(self, use: ToolUse, defer: bool = False, answer: Answer | None = None) -> Ruling:
        walk, outcome = self._walk(use), None
        while not isinstance(step := walk.send(outcome), Ruling):  # type: ignore[arg-type]
            outcome = self.gate.authorize_sync(**_keywords(step, use), defer=defer and not answer, answer=answer)
        return step

    def _walk(self, use: ToolUse) -> Generator[_Step | Ruling, Outcome, None]:
        """Yield each step and be sent its outcome; last, yield the ruling.

        It is a generator so that `authorize` and `authorize_sync` can share it.
        """
        try:
            arguments = as_received(use.arguments, use.schema)
            steps = self._steps(use, arguments)
        except Malformed as error:
            yield self._refusal(use, Code.MALFORMED, str(error))
            return
        converted = {name: arguments[name] for name, value in use.arguments.items() if arguments[name] is not value}
        ruling, notes = Ruling(ALLOW, changes=converted), []
        for step in steps:
            outcome = yield step
            self._log_notices(outcome)
            if outcome.verdict is DENY:
                yield Ruling(DENY, f"Not run. {outcome.message}", ends_turn=outcome.ends_turn)
                return
            if outcome.input != step.call.input:
                # With several steps, a change for one could alter what another was allowed to do.
                changes = _rewritten(step, arguments, outcome.input) if len(steps) == 1 else None
                if changes is None:
                    yield self._refusal(use, Code.HOOK, "a hook rewrote the call in a way that this tool cannot take")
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
        if len(steps) > 1:
            steps.sort(key=lambda step: gate.judge(step.call, step.context, gate.conversation).rank, reverse=True)
        return steps

    def _needs_person(self, use: ToolUse) -> bool:
        return use.needs_person or use.name in self.gate.person_tools

    def _declared_steps(self, use: ToolUse, arguments: dict[str, Any], agent: str | None) -> list[_Step]:
        """The calls of built-in tools that the tool's declarations say it amounts to."""
        _, _, allow = self.gate.rulebook.for_tool(self._own_name(use.name))
        steps = []
        for declaration in self.tools.get(use.name, ()):
            context = self.gate.context(use.mode)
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
        return Ruling(DENY, f"Not run. {decision.reason}")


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
