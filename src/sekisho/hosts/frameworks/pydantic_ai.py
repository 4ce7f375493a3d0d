"""Pydantic AI: `Agent(model, tools=[...], capabilities=[Permissions(gate, tools)])`."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sekisho.engine.decision import ALLOW, ASK
from sekisho.gate.prompter import Answer
from sekisho.hosts.frameworks.extras import needs_extra
from sekisho.hosts.frameworks.guard import Guard, ToolUse

with needs_extra("pydantic-ai"):
    from pydantic_ai import ApprovalRequired, ModelRetry, RunContext, ToolDenied, ToolReturn
    from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
    from pydantic_ai.exceptions import SkipToolExecution
    from pydantic_ai.toolsets import AbstractToolset, ToolsetTool, WrapperToolset
    from pydantic_ai.toolsets.function import FunctionToolsetTool
    from pydantic_core import to_jsonable_python

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate
    from sekisho.hosts.frameworks.declarations import Tools


class Permissions(AbstractCapability[Any]):
    """Without a prompter on the gate, an ask is a deferred tool call, with `question` in its metadata."""

    def __init__(self, gate: Gate, tools: Tools | None = None) -> None:
        self._guard = Guard(gate, tools)

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")  # so that no other can change a call after its check

    def get_wrapper_toolset(self, toolset: AbstractToolset[Any]) -> AbstractToolset[Any]:
        return _Guarded(toolset, self._guard)

    async def before_run(self, ctx: RunContext[Any]) -> None:
        """Only the run's prompt is surely the user's: in the history, tools write user parts too."""
        pieces = [ctx.prompt] if isinstance(ctx.prompt, str) else ctx.prompt or ()
        self._guard.tell("\n".join(piece for piece in pieces if isinstance(piece, str)))


@dataclass
class _Guarded(WrapperToolset[Any]):
    guard: Guard

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        return {name: tool for name, tool in (await super().get_tools(ctx)).items() if not self.guard.hides(name)}

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        use = _use(name, to_jsonable_python(tool_args, fallback=str), ctx.tool_call_id or "", tool)
        answer = Answer("yes") if ctx.tool_call_approved else None
        ruling = await self.guard.authorize(use, self.guard.defers, answer)
        if ruling.verdict is ASK:
            raise ApprovalRequired(metadata={"question": ruling.question})
        if ruling.verdict is not ALLOW:
            raise SkipToolExecution(ToolDenied(ruling.message))
        if ruling.changes:
            changed = use.arguments | ruling.changes
            tool_args = tool.args_validator.validate_python(changed, context=ctx.validation_context)
        with self.guard.running(name):
            result = await super().call_tool(name, tool_args, ctx, tool)
        if isinstance(result, ToolReturn):
            return replace(result, return_value=self.guard.annotated(ruling, result.return_value))
        return self.guard.annotated(ruling, result)


def _use(name: str, arguments: dict[str, Any], call_id: str, tool: ToolsetTool[Any]) -> ToolUse:
    """A function's arguments come validated, under its own names, which may not be those that the model is offered."""
    schema = tool.tool_def.parameters_json_schema
    offered = schema.get("properties", {}).keys()
    if arguments.keys() <= offered:
        return ToolUse(name, arguments, call_id, schema)
    while hasattr(tool, "source_tool"):
        tool = tool.source_tool
    key, first = next(iter(arguments.items()))
    # A function whose one parameter is a Pydantic model is offered with that model's fields as its parameters.
    is_lone_model = len(arguments) == 1 and isinstance(first, dict) and bool(offered)
    if isinstance(tool, FunctionToolsetTool):
        return ToolUse(name, first if is_lone_model else arguments, call_id)
    if is_lone_model:  # It may be a wrapped function whose real arguments we would not see, so it does not run.
        raise ModelRetry(f"Not run. {name} has no parameter {key!r}.")
    return ToolUse(name, arguments, call_id, schema)
