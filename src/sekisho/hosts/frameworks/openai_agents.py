"""OpenAI Agents: `Permissions(gate, tools).guard(agent)`.

A call is decided when the runner asks whether it needs approval, and the decision is enforced around the tool itself,
since the runner skips that question for a call that it holds an approval for.

The private names used here have no public equal. Each is read with no default, so that its loss stops the run.
"""

from __future__ import annotations

import inspect
import json
from collections.abc import Awaitable, Callable, Collection
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from sekisho.engine.decision import ALLOW, ASK, DENY
from sekisho.gate.gate import Gate
from sekisho.gate.prompter import Answer, Choice
from sekisho.hosts.frameworks.declarations import Declaration, Shell, Writes, check_declared, listed
from sekisho.hosts.frameworks.extras import needs_extra
from sekisho.hosts.frameworks.guard import BoundedDict, Guard
from sekisho.hosts.frameworks.ruling import CHANGED, Ruling, ToolUse

with needs_extra("openai-agents"):
    import agents
    from agents import (
        Agent,
        ApplyPatchTool,
        FunctionTool,
        RunContextWrapper,
        RunState,
        ShellTool,
        Tool,
        ToolApprovalItem,
    )
    from agents.editor import ApplyPatchOperation, ApplyPatchResult
    from agents.tool_context import ToolContext
    from agents.util._approvals import evaluate_function_tool_approval

if TYPE_CHECKING:
    from sekisho.hosts.frameworks.declarations import Tools

AnyAgent = TypeVar("AnyAgent", bound=Agent[Any])
Run = RunContextWrapper[Any]
_UNGUARDABLE = (agents.ComputerTool, agents.LocalShellTool, agents.CustomTool)

_PATCH_FIELDS = ("path", "type", "move_to", "diff")
_BUILT_IN: dict[type, list[Declaration]] = {
    ShellTool: [Shell("commands.line")],
    ApplyPatchTool: [Writes("path"), Writes("move_to", optional=True)],
}


class _Conversation:
    """What one gate holds between the runner's callbacks."""

    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self.rulings: BoundedDict[tuple[ToolUse, Ruling]] = BoundedDict()  # The calls that needed no approval.
        self.answers: BoundedDict[Answer] = BoundedDict()

    async def asks(self, run: Run, use: ToolUse, own: Callable[[], Awaitable[bool]]) -> bool:
        """`own` is the tool's own wish for approval, which still counts."""
        items = (item for item in map(dict, run.turn_input) if item.get("role") == "user")
        self.guard.tell_new([_text(item["content"]) for item in items])
        ruling = await self.guard.authorize(use, self.guard.defers)
        if ruling.verdict is ASK or (ruling.verdict is ALLOW and await own()):
            return True  # An allow is not kept, because the policy may change during the wait.
        self.rulings[use.id] = use, ruling
        return False

    async def ruling_to_enforce(self, run: Run, use: ToolUse) -> Ruling:
        decided, ruling = self.rulings.pop(use.id, (None, None))
        if ruling and decided == use:
            return ruling
        answer = self.answers.pop(use.id, None)
        # `always_approve` says yes even to an id that does not exist. That counts only for a call that we asked about.
        approves_any_call = run.is_tool_approved(use.name, f"not {use.id}")
        was_seen = answer or use.id in self.guard.waiting or not approves_any_call
        if not (was_seen and run.is_tool_approved(use.name, use.id)):
            return await self.guard.authorize(use)
        ruling = await self.guard.authorize(use, self.guard.defers, answer or Answer("yes"))
        if ruling.verdict is not ASK:
            return ruling
        self.guard.waiting.pop(use.id, None)
        return Ruling(DENY, CHANGED)  # The runner cannot be interrupted twice for one call.

    async def record_refusals(self, run: Run) -> None:
        """The runner tells nobody of a call that was rejected."""
        for use, _ in list(self.guard.waiting.values()):
            if run.is_tool_approved(use.name, use.id) is False:
                await self.guard.authorize(use, answer=Answer("no"))


class Permissions:
    """Puts an agent's tools behind the gate. Without a prompter, an ask is one of the result's `interruptions`.

    An agent takes one `Permissions`, and a second raises ValueError. For an agent that several users share, `gate` is a
    function that gives the gate for a run's `context`; pass that context to the methods too.

    - A local `ShellTool` and an `ApplyPatchTool` need no declaration. Each command of a shell call is judged on its
      own, from the start directory. `ComputerTool`, `LocalShellTool` and `CustomTool` raise TypeError.
    - Deny and ask rules may name an MCP tool as `mcp__server__tool`.
    - The runner cannot ask twice about one call, so the model is told to repeat one that changed after its approval.
    - By default the runner ends the run when the model calls a hidden tool; see `RunConfig.tool_not_found_behavior`.
    """

    def __init__(
        self, gate: Gate | Callable[[Any], Gate], tools: Tools | None = None, *, may_be_absent: Collection[str] = ()
    ) -> None:
        self._gate = gate
        self._declared = listed(tools)
        self._may_be_absent = may_be_absent
        self._conversations: BoundedDict[_Conversation] = BoundedDict()
        # Each shell or patch tool as it was, and its guarded copy. A run resumes only with the very same copy.
        self._guarded_copies: BoundedDict[tuple[Tool, Tool]] = BoundedDict()
        self._tools: dict[tuple[str, str], Tool] = {}  # By the names of the agent and the tool.
        self._callers: dict[str, str] = {}  # For each agent that is called as a tool, that tool's name.
        self._unlisted: set[str] = set()  # The agents whose MCP servers have not shown their tools yet.
        self._is_checked = False

    def guard(self, agent: AnyAgent) -> AnyAgent:
        """Guard `agent` in place, with its clones, its MCP servers, and the agents that it hands off to or calls."""
        if self._is_guarded(agent, agent.name):
            return agent
        unguarded = type(agent)

        async def get_all_tools(this: AnyAgent, run: Run) -> list[Tool]:
            this.handoffs[:] = map(self._guarded_handoff, this.handoffs)
            guarded = self._guarded_tools(this, await unguarded.get_all_tools(this, run))
            self._unlisted.discard(this.name)
            self._check_declarations()
            conversation = self._conversation(run.context)
            await conversation.record_refusals(run)
            return [tool for tool in guarded if not conversation.guard.hides(tool.name, _other_names(tool))]

        agent.__class__ = type(unguarded.__name__, (unguarded,), {"get_all_tools": get_all_tools, "_sekisho": self})
        agent.handoffs = list(map(self._guarded_handoff, agent.handoffs))
        self._guarded_tools(agent, agent.tools)  # one that cannot be guarded is reported now
        if agent.mcp_servers:
            self._unlisted.add(agent.name)
        return agent

    def request(self, interruption: ToolApprovalItem, context: Any = None) -> dict[str, Any] | None:
        """What to ask, as data; None if the gate does not ask. `context` is the run's, if that selects the gate."""
        guard = self._conversation(context).guard
        use, ruling = guard.waiting.get(interruption.call_id, (None, None))
        if use is None and guard.defers:  # Another process asked.
            ruling = guard.authorize_sync(self._use_in(interruption), defer=True)
        return ruling.as_json() if ruling and ruling.verdict is ASK else None

    def question(self, interruption: ToolApprovalItem, context: Any = None) -> str:
        """`request` as text to show."""
        request = self.request(interruption, context)
        return request["question"] if request else ""

    def answer(
        self, state: RunState[Any, Any], interruption: ToolApprovalItem, answer: Answer, context: Any = None
    ) -> None:
        """Approve or reject a call in `state`, which this process must then resume.

        If another process showed the question, put its id in `Answer(..., request=id)`. `state.approve` and
        `state.reject` work too, but a process that has not seen the question cannot journal a rejection.
        """
        conversation = self._conversation(context)
        if answer.choice == Choice.NO:
            ruling = conversation.guard.authorize_sync(self._use_in(interruption), answer=answer)
            state.reject(interruption, rejection_message=ruling.message)
        else:
            conversation.answers[interruption.call_id] = answer
            state.approve(interruption)

    def _conversation(self, context: Any) -> _Conversation:
        gate = self._gate(context) if callable(self._gate) else self._gate
        if not isinstance(gate, Gate):
            raise TypeError(f"the function that selects a gate returned {gate!r}")
        # The entry holds its gate, so no other gate can have that id while it is here.
        conversation = self._conversations.get(id(gate)) or _Conversation(Guard(gate))
        conversation.guard.tools = self._declared
        self._conversations[id(gate)] = conversation
        return conversation

    def _is_guarded(self, thing: object, name: str) -> bool:
        owner = getattr(thing, "_sekisho", None)
        if owner is not None and owner is not self:
            raise ValueError(
                f"the agent {name!r} is guarded already, and two gates would judge each other's runs. Make new agents "
                "for each gate, or guard them once with Permissions(lambda context: context.gate)"
            )
        return owner is self

    def _check_declarations(self) -> None:
        if not (self._is_checked or self._unlisted):
            schemas = {name: getattr(tool, "params_json_schema", None) for (_, name), tool in self._tools.items()}
            check_declared(self._declared, schemas, self._may_be_absent)
            self._is_checked = True

    def _use_in(self, interruption: ToolApprovalItem) -> ToolUse:
        """The call that an interruption is about, as the tool will get it."""
        agent, call_id = interruption.agent.name, interruption.call_id or ""
        tool = self._tools.get((agent, interruption.qualified_name or ""))
        raw = interruption.raw_item
        item: Any = raw if isinstance(raw, dict) else raw.model_dump()
        if isinstance(tool, FunctionTool):
            use = _function_use(tool, _parsed(item["arguments"]), call_id)
        elif isinstance(tool, ShellTool):
            use = _shell_use(tool, item["action"]["commands"], call_id)
        elif isinstance(tool, ApplyPatchTool):
            use = _patch_use(tool, item.get("operation") or {}, call_id)
        else:
            use = ToolUse(interruption.name or "", _parsed(interruption.arguments or ""), call_id)
        return replace(use, agent=self._callers.get(agent))

    def _guarded_tools(self, agent: Agent[Any], tools: list[Tool]) -> list[Tool]:
        for tool in tools:
            self._tools[agent.name, tool.qualified_name if isinstance(tool, FunctionTool) else tool.name] = tool
        return [self._guarded_tool(tool) for tool in tools]

    def _guarded_handoff(self, target: Any) -> Any:
        if isinstance(target, Agent):
            return self.guard(target)
        if not self._is_guarded(target.on_invoke_handoff, target.agent_name):
            hand_off = target.on_invoke_handoff

            async def to_guarded(run: Run, arguments: str) -> Any:
                return self.guard(await hand_off(run, arguments))

            to_guarded._sekisho = self  # type: ignore[attr-defined]
            target.on_invoke_handoff = to_guarded
        if target._agent_ref:  # a resumed run starts there with no handoff
            self.guard(target._agent_ref())
        return target

    def _guarded_tool(self, tool: Tool) -> Tool:
        if isinstance(tool, _UNGUARDABLE):
            raise TypeError(f"Sekisho cannot guard a {type(tool).__name__}; use a function tool in its place")
        if isinstance(tool, FunctionTool):
            return self._guarded_function(tool)
        if not (isinstance(tool, ApplyPatchTool) or (isinstance(tool, ShellTool) and tool.executor)):
            return tool  # It runs on OpenAI's servers, where we cannot stop a call.
        was, guarded = self._guarded_copies.get(id(tool), (None, tool))
        if was != tool:
            guarded = self._guarded_patcher(tool) if isinstance(tool, ApplyPatchTool) else self._guarded_shell(tool)
            self._guarded_copies[id(tool)] = copy(tool), guarded
        return guarded

    def _guarded_function(self, tool: FunctionTool) -> FunctionTool:
        if isinstance(tool._agent_instance, Agent):
            self._callers[tool._agent_instance.name] = tool.name
            self.guard(tool._agent_instance)

        async def needs_approval(run: Run, arguments: dict[str, Any], call_id: str) -> bool:
            async def own() -> bool:
                evaluation = await evaluate_function_tool_approval(tool, run, json.dumps(arguments), call_id)
                return evaluation.outcome != "invoke"

            return await self._conversation(run.context).asks(run, _function_use(tool, arguments, call_id), own)

        async def invoke(run: ToolContext[Any], text: str) -> Any:
            conversation, arguments = self._conversation(run.context), _parsed(text)
            ruling = await conversation.ruling_to_enforce(run, _function_use(tool, arguments, run.tool_call_id))
            if ruling.verdict is not ALLOW:
                return ruling.message
            with conversation.guard.running(tool.name):
                text = json.dumps(arguments | ruling.changes) if ruling.changes else text
                result = await tool.on_invoke_tool(run, text)
            return conversation.guard.annotated(ruling, result) if isinstance(result, str) else result

        guarded = copy(tool)
        guarded.needs_approval, guarded.on_invoke_tool = needs_approval, invoke
        return guarded

    def _guarded_shell(self, tool: ShellTool) -> ShellTool:
        self._declared.setdefault(tool.name, _BUILT_IN[ShellTool])

        def use_of(action: agents.ShellActionRequest, call_id: str) -> ToolUse:
            return _shell_use(tool, action.commands, call_id)

        async def executor(request: agents.ShellCommandRequest) -> Any:
            run, use = request.ctx_wrapper, use_of(request.data.action, request.data.call_id)
            ruling = await self._conversation(run.context).ruling_to_enforce(run, use)
            assert tool.executor
            return await _awaited(tool.executor(request)) if ruling.verdict is ALLOW else ruling.message

        return replace(tool, executor=executor, **self._approval(tool, use_of))

    def _guarded_patcher(self, tool: ApplyPatchTool) -> ApplyPatchTool:
        self._declared.setdefault(tool.name, _BUILT_IN[ApplyPatchTool])

        def use_of(change: ApplyPatchOperation, call_id: str) -> ToolUse:
            return _patch_use(tool, {name: getattr(change, name) for name in _PATCH_FIELDS}, call_id)

        async def apply(_: object, change: ApplyPatchOperation) -> Any:
            run, use = change.ctx_wrapper, use_of(change, change.call_id or "")
            assert run
            ruling = await self._conversation(run.context).ruling_to_enforce(run, use)
            if ruling.verdict is not ALLOW:
                return ApplyPatchResult(status="failed", output=ruling.message)
            return await _awaited(getattr(tool.editor, change.type)(replace(change, **ruling.changes)))

        editor = type("GuardedEditor", (), dict.fromkeys(("create_file", "update_file", "delete_file"), apply))
        return replace(tool, editor=editor(), **self._approval(tool, use_of))

    def _approval(self, tool: ShellTool | ApplyPatchTool, use_of: Callable[[Any, str], ToolUse]) -> dict[str, Any]:
        async def needs_approval(run: Run, action: object, call_id: str) -> bool:
            async def own() -> bool:
                wish: Any = tool.needs_approval
                return bool(await _awaited(wish(run, action, call_id)) if callable(wish) else wish)

            return await self._conversation(run.context).asks(run, use_of(action, call_id), own)

        return {"needs_approval": needs_approval}


def _function_use(tool: FunctionTool, arguments: object, call_id: str) -> ToolUse:
    return ToolUse(tool.qualified_name, arguments, call_id, tool.params_json_schema, [tool.name, *_other_names(tool)])


def _shell_use(tool: ShellTool, commands: list[str], call_id: str) -> ToolUse:
    return ToolUse(tool.name, {"commands": [{"line": line} for line in commands]}, call_id)


def _patch_use(tool: ApplyPatchTool, change: dict[str, Any], call_id: str) -> ToolUse:
    return ToolUse(tool.name, {name: change[name] for name in _PATCH_FIELDS if change.get(name) is not None}, call_id)


def _parsed(arguments: str) -> Any:
    try:
        return json.loads(arguments or "{}")
    except ValueError:
        return arguments


def _other_names(tool: Tool) -> list[str]:
    if isinstance(tool, agents.WebSearchTool):
        return ["WebSearch"]
    binding = tool._mcp_tool_binding if isinstance(tool, FunctionTool) else None
    return [f"mcp__{binding[0]}__{binding[1]}"] if binding else []


def _text(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(part["text"] for part in content if "text" in part)


async def _awaited(result: Any) -> Any:
    return await result if inspect.isawaitable(result) else result
