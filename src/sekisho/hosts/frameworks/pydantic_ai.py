"""Pydantic AI: `Agent(model, tools=[...], capabilities=[Permissions(gate, tools)])`."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sekisho.engine.decision import ALLOW, ASK
from sekisho.gate.prompter import Answer, Choice
from sekisho.hosts.frameworks.extras import needs_extra
from sekisho.hosts.frameworks.guard import Guard
from sekisho.hosts.frameworks.ruling import ToolUse, answer_as_json

with needs_extra("pydantic-ai"):
    from pydantic_ai import (
        ApprovalRequired,
        CallToolsNode,
        DeferredToolRequests,
        DeferredToolResults,
        ModelRetry,
        RunContext,
        ToolDenied,
        ToolReturn,
    )
    from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
    from pydantic_ai.exceptions import SkipToolExecution
    from pydantic_ai.messages import ToolReturnPart
    from pydantic_ai.models import ModelRequestContext
    from pydantic_ai.toolsets import AbstractToolset, ToolsetTool, WrapperToolset
    from pydantic_ai.toolsets.function import FunctionToolsetTool
    from pydantic_core import to_jsonable_python

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate
    from sekisho.hosts.frameworks.declarations import Tools

_ANSWER = "sekisho"  # The key of an answer in a deferred call's metadata.


class Permissions(AbstractCapability[Any]):
    """A capability that puts every toolset of an agent behind the gate.

    Without a prompter on the gate, an ask is a deferred tool call, whose metadata has `question`, `requests` and
    `request`. A plain True or False in `DeferredToolResults` answers it too, but after a restart only `results` ties an
    answer to what was shown.
    """

    def __init__(self, gate: Gate, tools: Tools | None = None, *, may_be_absent: Collection[str] = ()) -> None:
        self._guard = Guard(gate, tools, may_be_absent)

    @staticmethod
    def results(requests: DeferredToolRequests, answers: Mapping[str, Answer]) -> DeferredToolResults:
        """The results to resume with, from the answer for each call's id. Each is tied to the request it answers."""
        approvals: dict[str, bool | ToolDenied] = {}
        metadata = {}
        for call_id, answer in answers.items():
            shown = answer.request or requests.metadata.get(call_id, {}).get("request")
            metadata[call_id] = {_ANSWER: answer_as_json(replace(answer, request=shown))}
            comment = f" They said: {answer.comment}" if answer.comment else ""
            refusal = ToolDenied(f"The user refused this call.{comment}")
            approvals[call_id] = refusal if answer.choice == Choice.NO else True
        answered_by = {call_id: answer.by for call_id, answer in answers.items() if answer.by}
        return requests.build_results(approvals=approvals, metadata=metadata, answered_by=answered_by)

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

    async def before_node_run(self, ctx: RunContext[Any], *, node: Any) -> Any:
        """Record the refusals that a run is resumed with. A refused call never reaches the toolset."""
        if not isinstance(node, CallToolsNode) or not node.tool_call_results:
            return node
        for call in node.model_response.tool_calls:
            if isinstance(node.tool_call_results.get(call.tool_call_id), ToolDenied):
                use = ToolUse(call.tool_name, call.args_as_dict(), call.tool_call_id)
                answer = _answer_in((node.tool_call_metadata or {}).get(use.id)) or Answer("no")
                by = answer.by or (node.tool_call_answered_by or {}).get(use.id, "")
                await self._record_refusal(use, replace(answer, choice=Choice.NO, by=by))
        return node

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        """Record the refusals that a handler of deferred calls gave within the run."""
        for part in request_context.messages[-1].parts:
            if isinstance(part, ToolReturnPart) and part.outcome == "denied":
                use, _ = self._guard.waiting.get(part.tool_call_id, (None, None))
                if use:
                    await self._record_refusal(use, Answer("no", by=part.answered_by or ""))
        return request_context

    async def _record_refusal(self, use: ToolUse, answer: Answer) -> None:
        asked, _ = self._guard.waiting.get(use.id, (use, None))
        await self._guard.authorize(asked, answer=answer)


def _answer_in(metadata: Mapping[str, Any] | None) -> Answer | None:
    return Answer(**metadata[_ANSWER]) if metadata and _ANSWER in metadata else None


@dataclass
class _Guarded(WrapperToolset[Any]):
    guard: Guard

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        tools = await super().get_tools(ctx)
        self.guard.check_declarations(
            lambda: {name: one.tool_def.parameters_json_schema for name, one in tools.items()}
        )
        return {name: tool for name, tool in tools.items() if not self.guard.hides(name)}

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        use = _use(name, to_jsonable_python(tool_args, fallback=str), ctx.tool_call_id or "", tool)
        answer = (_answer_in(ctx.tool_call_metadata) or Answer("yes")) if ctx.tool_call_approved else None
        ruling = await self.guard.authorize(use, self.guard.defers, answer)
        if ruling.verdict is ASK:
            raise ApprovalRequired(metadata=ruling.as_json())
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
