"""A ready-made shell for each framework, on a `Sandbox`.

    shell = ShellTools(box)
    Agent(model, tools=shell.pydantic_ai(), capabilities=[Permissions(gate, shell.DECLARED)])

The model gets `shell`, which runs a command, and `shell_job`, which reads or stops one in the background. The sandbox
authorizes each command itself. Each method imports its own framework, since a program has only one of them.
"""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Annotated, Any

from sekisho.engine.decision import ASK
from sekisho.gate.prompter import Answer
from sekisho.hosts.frameworks.declarations import AuthorizesItself, Harmless
from sekisho.hosts.frameworks.extras import needs_extra
from sekisho.hosts.frameworks.guard import BoundedDict
from sekisho.hosts.frameworks.ruling import Ruling

if TYPE_CHECKING:
    from sekisho.gate.prompter import Request
    from sekisho.hosts.frameworks.declarations import Tools
    from sekisho.sandbox import Result, Sandbox

_DESCRIPTION = (
    "Run a bash command. The directory and exported variables last from one command to the next, and so do processes "
    "in the background. Functions, aliases and shell options do not."
)
_SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "command": {"type": "string"},
        "timeout": {"type": "integer", "description": "In milliseconds."},
        "run_in_background": {"type": "boolean", "description": "Return at once, with a job for `shell_job`."},
    },
    "required": ["command"],
}
Arguments = Mapping[str, Any]


class ShellTools:
    """A command gets `timeout` seconds unless the model names a time. The model reads at most `max_characters`."""

    DECLARED: Tools = {"shell": AuthorizesItself("Bash"), "shell_job": Harmless()}  # noqa: RUF012

    def __init__(self, box: Sandbox, *, timeout: float = 120, max_characters: int = 30_000) -> None:
        self.box = box
        self.timeout = timeout
        self.max_characters = max_characters
        self._questions: BoundedDict[str] = BoundedDict()

    def question(self, call_id: str) -> str:
        """What to show for a command that waits in the framework's own approval flow."""
        return self._questions.get(call_id, "")

    async def shell(self, command: str, timeout: int | None = None, run_in_background: bool = False) -> str:
        """Run a bash command. `timeout` is in milliseconds. The directory and exported variables last."""
        arguments = {"command": command, "timeout": timeout, "run_in_background": run_in_background}
        return self._shown(await self.box.run(**self._call(arguments)))

    def shell_job(self, job: int, stop: bool = False) -> str:
        """Read what a job in the background has printed since the last time, or stop it."""
        return self._shown(self.box.stop(job) if stop else self.box.output(job))

    def _call(self, arguments: Arguments, call_id: str = "", answer: Answer | None = None) -> dict[str, Any]:
        """The keywords for `Sandbox.run`. Only a framework that gives a `call_id` can be left a question."""
        input = {name: arguments[name] for name in _SCHEMA["properties"] if arguments.get(name)}
        timeout = self.timeout if input.keys() <= {"command"} else None
        defer = bool(call_id) and answer is None and self.box.gate.prompter is None
        return {"command": input, "timeout": timeout, "call_id": call_id, "defer": defer, "answer": answer}

    def _shown(self, result: Result) -> str:
        text, half = result.text, self.max_characters // 2
        if len(text) <= self.max_characters:
            return text
        return f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[-half:]}"

    def _ask(self, call_id: str, request: Request) -> str:
        self._questions[call_id] = Ruling(ASK, requests=[request]).question
        return self._questions[call_id]

    def pydantic_ai(self) -> list[Any]:
        with needs_extra("pydantic-ai"):
            from pydantic_ai import ApprovalRequired, Tool

        async def shell(context: Any, /, **arguments: Any) -> str:
            call_id, answer = context.tool_call_id, Answer("yes") if context.tool_call_approved else None
            result = await self.box.run(**self._call(arguments, call_id, answer))
            if result.request:
                raise ApprovalRequired(metadata={"question": self._ask(call_id, result.request)})
            return self._shown(result)

        tool = Tool.from_schema(shell, "shell", _DESCRIPTION, _SCHEMA, takes_ctx=True, sequential=True)
        return [tool, Tool(self.shell_job)]

    def openai_agents(self) -> list[Any]:
        with needs_extra("openai-agents"):
            from agents import FunctionTool, function_tool

        async def needs_approval(_run: object, arguments: Arguments, call_id: str) -> bool:
            call = self._call(arguments, call_id)
            request = await self.box.authorize(call["command"], call_id=call_id) if call["defer"] else None
            return bool(request and self._ask(call_id, request))

        async def shell(run: Any, text: str) -> str:
            call_id = run.tool_call_id
            # `always_approve` says yes even to an id that does not exist. That counts only for a call we asked about.
            was_shown = self._questions.pop(call_id, "") or not run.is_tool_approved("shell", f"not {call_id}")
            answer = Answer("yes") if was_shown and run.is_tool_approved("shell", call_id) else None
            call = self._call(json.loads(text), call_id, answer)
            call["defer"] = False  # The runner has had its chance to ask.
            return self._shown(await self.box.run(**call))

        tool = FunctionTool(
            "shell", _DESCRIPTION, _SCHEMA, shell, strict_json_schema=False, needs_approval=needs_approval
        )
        return [tool, function_tool(self.shell_job)]

    def langchain(self) -> list[Any]:
        with needs_extra("langchain"):
            from langchain_core.tools import StructuredTool
            from langgraph.types import interrupt

        def answer_to(arguments: Arguments, call_id: str) -> Answer | None:
            """A resumed call starts over, so a refusal must hold even if the call would no longer ask."""
            if question := self.question(call_id):
                action = {"name": "shell", "args": arguments, "description": question}
                review = {"action_name": "shell", "allowed_decisions": ["approve", "reject"]}
                answer = _langchain_answer(interrupt({"action_requests": [action], "review_configs": [review]}))
                self._questions.pop(call_id, None)
                return answer
            return None

        def shell(call_id: str, **arguments: Any) -> str:
            while True:
                result = self.box.run_sync(**self._call(arguments, call_id, answer_to(arguments, call_id)))
                if not result.request:
                    return self._shown(result)
                self._ask(call_id, result.request)

        async def awaited_shell(call_id: str, **arguments: Any) -> str:
            while True:
                result = await self.box.run(**self._call(arguments, call_id, answer_to(arguments, call_id)))
                if not result.request:
                    return self._shown(result)
                self._ask(call_id, result.request)

        return [_langchain_tool(shell, awaited_shell), StructuredTool.from_function(self.shell_job)]

    def claude_agent_sdk(self) -> list[Any]:
        """For `create_sdk_mcp_server`. A command that asks needs a prompter on the gate."""
        with needs_extra("claude-agent-sdk"):
            from claude_agent_sdk import tool

        async def shell(arguments: Arguments) -> dict[str, Any]:
            return _mcp_content(self._shown(await self.box.run(**self._call(arguments))))

        async def shell_job(arguments: Arguments) -> dict[str, Any]:
            return _mcp_content(await asyncio.to_thread(self.shell_job, arguments["job"], arguments["stop"]))

        job_tool = tool("shell_job", self.shell_job.__doc__ or "", {"job": int, "stop": bool})
        return [tool("shell", _DESCRIPTION, _SCHEMA)(shell), job_tool(shell_job)]

    def mcp(self) -> list[Callable[..., Any]]:
        """Plain functions, for `FastMCP(tools=...)`. A command that asks needs a prompter on the gate."""
        return [self.shell, self.shell_job]


def _langchain_tool(shell: Callable[..., str], awaited_shell: Callable[..., Any]) -> Any:
    """LangChain reads a tool's parameters from annotations that it can evaluate, and passes the call's id by one."""
    from langchain_core.tools import InjectedToolCallId, StructuredTool
    from pydantic import Field, create_model

    about = _SCHEMA["properties"]
    parameters = create_model(
        "shell",
        command=str,
        timeout=(int | None, Field(None, description=about["timeout"]["description"])),
        run_in_background=(bool, Field(False, description=about["run_in_background"]["description"])),
        call_id=(Annotated[str, InjectedToolCallId], ...),
    )
    return StructuredTool.from_function(shell, awaited_shell, "shell", _DESCRIPTION, args_schema=parameters)


def _langchain_answer(resumed: object) -> Answer:
    match resumed:
        case {"decisions": [{"type": "approve"}]}:
            return Answer("yes")
        case {"decisions": [{"message": str(message)}]}:
            return Answer("no", message)
    return Answer("no")


def _mcp_content(text: str) -> dict[str, Any]:
    return {"content": [{"type": "text", "text": text}]}
