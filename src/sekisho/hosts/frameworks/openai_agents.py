"""OpenAI Agents: `Permissions(gate, tools).guard(agent)`.

A call is decided when the runner asks whether it needs approval, and the decision is enforced around the tool itself,
since the runner skips that question for a call that it holds an approval for.

The private names used here have no public equal. Each is read with no default, so that its loss stops the run.
"""

from __future__ import annotations

import inspect
import json
from collections.abc import Awaitable, Callable
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from sekisho.engine.decision import ALLOW, ASK, DENY
from sekisho.gate.prompter import Answer
from sekisho.hosts.frameworks.declarations import Shell, Writes
from sekisho.hosts.frameworks.extras import needs_extra
from sekisho.hosts.frameworks.guard import BoundedDict, Guard, Ruling, ToolUse

with needs_extra("openai-agents"):
    import agents
    from agents import Agent, ApplyPatchTool, FunctionTool, RunContextWrapper, ShellTool, Tool, ToolApprovalItem
    from agents.editor import ApplyPatchOperation, ApplyPatchResult
    from agents.tool_context import ToolContext
    from agents.util._approvals import evaluate_function_tool_approval

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate
    from sekisho.hosts.frameworks.declarations import Tools

AnyAgent = TypeVar("AnyAgent", bound=Agent[Any])
Run = RunContextWrapper[Any]
_UNGUARDABLE = (agents.ComputerTool, agents.LocalShellTool, agents.CustomTool)


class Permissions:
    """Without a prompter on the gate, an ask is one of the result's `interruptions`."""

    def __init__(self, gate: Gate, tools: Tools | None = None) -> None:
        self._guard = Guard(gate, tools)
        self._rulings: BoundedDict[tuple[ToolUse, Ruling]] = BoundedDict()
        # Each shell or patch tool as it was, and its guarded copy. A run resumes only with the very same copy.
        self._guarded_copies: BoundedDict[tuple[Tool, Tool]] = BoundedDict()

    def guard(self, agent: AnyAgent) -> AnyAgent:
        """Guard `agent` in place, with its clones, its MCP servers, and the agents that it hands off to or calls."""
        if getattr(agent, "_sekisho", None) is self:
            return agent
        unguarded = type(agent)

        async def get_all_tools(this: AnyAgent, run: Run) -> list[Tool]:
            this.handoffs[:] = map(self._guarded_handoff, this.handoffs)
            guarded = [self._guarded_tool(tool) for tool in await unguarded.get_all_tools(this, run)]
            return [tool for tool in guarded if not self._hides(tool)]

        agent.__class__ = type(unguarded.__name__, (unguarded,), {"get_all_tools": get_all_tools, "_sekisho": self})
        agent.handoffs = list(map(self._guarded_handoff, agent.handoffs))
        for tool in agent.tools:
            self._guarded_tool(tool)  # one that cannot be guarded is reported now
        return agent

    def question(self, interruption: ToolApprovalItem) -> str:
        """What to show for an interruption of this process. Empty if the gate did not ask for it."""
        found = self._rulings.get(interruption.call_id)
        return found[1].question if found else ""

    def _hides(self, tool: Tool) -> bool:
        aliases = ["WebSearch"] if isinstance(tool, agents.WebSearchTool) else _mcp_names(tool)
        return self._guard.hides(tool.name, aliases)

    def _guarded_handoff(self, target: Any) -> Any:
        if isinstance(target, Agent):
            return self.guard(target)
        if getattr(target.on_invoke_handoff, "_sekisho", None) is not self:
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

    async def _asks(self, run: Run, use: ToolUse, own: Callable[[], Awaitable[bool]]) -> bool:
        """`own` is the tool's own wish for approval, which still counts."""
        items = (item for item in map(dict, run.turn_input) if item.get("role") == "user")
        self._guard.tell_new([_text(item["content"]) for item in items])
        ruling = await self._guard.authorize(use, self._guard.defers)
        if ruling.verdict is ALLOW and await own():
            return True  # The ruling is not kept, because the policy may change during the wait.
        self._rulings[use.id] = use, ruling
        return ruling.verdict is ASK

    async def _ruling_to_enforce(self, run: Run, use: ToolUse) -> Ruling:
        decided, ruling = self._rulings.pop(use.id, (None, None))
        if ruling and decided == use and ruling.verdict is not ASK:
            return ruling
        # `always_approve` says yes even to an id that does not exist. That counts only for a call that we asked about.
        approves_any_call = run.is_tool_approved(use.name, f"not {use.id}")
        was_seen = decided == use or not approves_any_call
        is_approved = was_seen and run.is_tool_approved(use.name, use.id)
        return await self._guard.authorize(use, answer=Answer("yes") if is_approved else None)

    def _guarded_function(self, tool: FunctionTool) -> FunctionTool:
        if isinstance(tool._agent_instance, Agent):
            self.guard(tool._agent_instance)

        def use_of(arguments: object, call_id: str) -> ToolUse:
            return ToolUse(tool.qualified_name, arguments, call_id, tool.params_json_schema, aliases)

        async def needs_approval(run: Run, arguments: dict[str, Any], call_id: str) -> bool:
            async def own() -> bool:
                evaluation = await evaluate_function_tool_approval(tool, run, json.dumps(arguments), call_id)
                return evaluation.outcome != "invoke"

            return await self._asks(run, use_of(arguments, call_id), own)

        async def invoke(run: ToolContext[Any], text: str) -> Any:
            try:
                arguments = json.loads(text or "{}")
            except ValueError:
                arguments = text
            ruling = await self._ruling_to_enforce(run, use_of(arguments, run.tool_call_id))
            if ruling.verdict is not ALLOW:
                return ruling.message
            with self._guard.running(tool.name):
                text = json.dumps(arguments | ruling.changes) if ruling.changes else text
                result = await tool.on_invoke_tool(run, text)
            return self._guard.annotated(ruling, result) if isinstance(result, str) else result

        aliases, guarded = [tool.name, *_mcp_names(tool)], copy(tool)
        guarded.needs_approval, guarded.on_invoke_tool = needs_approval, invoke
        return guarded

    def _guarded_shell(self, tool: ShellTool) -> ShellTool:
        self._guard.tools.setdefault(tool.name, [Shell("commands.line")])

        def use_of(action: agents.ShellActionRequest, call_id: str) -> ToolUse:
            return ToolUse(tool.name, {"commands": [{"line": line} for line in action.commands]}, call_id)

        async def executor(request: agents.ShellCommandRequest) -> Any:
            ruling = await self._ruling_to_enforce(
                request.ctx_wrapper, use_of(request.data.action, request.data.call_id)
            )
            assert tool.executor
            return await _awaited(tool.executor(request)) if ruling.verdict is ALLOW else ruling.message

        return replace(tool, executor=executor, **self._approval(tool, use_of))

    def _guarded_patcher(self, tool: ApplyPatchTool) -> ApplyPatchTool:
        self._guard.tools.setdefault(tool.name, [Writes("path"), Writes("move_to", optional=True)])

        def use_of(change: ApplyPatchOperation, call_id: str) -> ToolUse:
            given = {"path": change.path, "type": change.type, "move_to": change.move_to, "diff": change.diff}
            return ToolUse(tool.name, {name: value for name, value in given.items() if value is not None}, call_id)

        async def apply(_: object, change: ApplyPatchOperation) -> Any:
            assert change.ctx_wrapper
            ruling = await self._ruling_to_enforce(change.ctx_wrapper, use_of(change, change.call_id or ""))
            if ruling.verdict is DENY:
                return ApplyPatchResult(status="failed", output=ruling.message)
            return await _awaited(getattr(tool.editor, change.type)(replace(change, **ruling.changes)))

        editor = type("GuardedEditor", (), dict.fromkeys(("create_file", "update_file", "delete_file"), apply))
        return replace(tool, editor=editor(), **self._approval(tool, use_of))

    def _approval(self, tool: ShellTool | ApplyPatchTool, use_of: Callable[[Any, str], ToolUse]) -> dict[str, Any]:
        async def needs_approval(run: Run, action: object, call_id: str) -> bool:
            async def own() -> bool:
                wish: Any = tool.needs_approval
                return bool(await _awaited(wish(run, action, call_id)) if callable(wish) else wish)

            return await self._asks(run, use_of(action, call_id), own)

        return {"needs_approval": needs_approval}


def _mcp_names(tool: Tool) -> list[str]:
    binding = tool._mcp_tool_binding if isinstance(tool, FunctionTool) else None
    return [f"mcp__{binding[0]}__{binding[1]}"] if binding else []


def _text(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(part["text"] for part in content if "text" in part)


async def _awaited(result: Any) -> Any:
    return await result if inspect.isawaitable(result) else result
