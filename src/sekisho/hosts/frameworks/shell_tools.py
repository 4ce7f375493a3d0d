"""A ready-made shell for each framework, on a `Sandbox`.

    shell = ShellTools(box)
    Agent(model, tools=shell.pydantic_ai(), capabilities=[Permissions(gate, shell.declared)])

The model gets `shell`, which runs a command, and `shell_job`, which reads or stops one in the background. The sandbox
authorizes each command itself. Each method imports its own framework, since a program has only one of them.
"""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from sekisho.hosts.frameworks.declarations import Arguments, AsksAhead, Harmless
from sekisho.hosts.frameworks.extras import needs_extra
from sekisho.hosts.frameworks.guard import BoundedDict
from sekisho.hosts.frameworks.ruling import CHANGED

if TYPE_CHECKING:
    from sekisho.gate.prompter import Answer, Request
    from sekisho.hosts.frameworks.declarations import Declaration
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


class _InSandbox(AsksAhead):
    """Not every framework tells a tool its call's id, so the id and the answer wait under the call's input."""

    def __init__(self, box: Sandbox) -> None:
        super().__init__("Bash")
        self._box = box
        self._expected: BoundedDict[list[tuple[str, Answer | None]]] = BoundedDict()

    async def request(self, arguments: Arguments, call_id: str) -> Request | None:
        return await self._box.authorize(_input(arguments), call_id=call_id)

    def expect(self, arguments: Arguments, call_id: str, answer: Answer | None) -> None:
        key = json.dumps(_input(arguments))
        others = [entry for entry in self._expected.get(key, ()) if entry[0] != call_id]
        self._expected[key] = [*others, (call_id, answer)]

    def approval(self, arguments: Arguments) -> dict[str, Any]:
        """The keywords for `Sandbox.run`. An answer that no longer fits gives a new request, and runs nothing."""
        expected = self._expected.get(json.dumps(_input(arguments)))
        call_id, answer = expected.pop() if expected else ("", None)
        return {"call_id": call_id, "answer": answer, "defer": answer is not None}


class ShellTools:
    """Two tools for a model on a `Sandbox`: `shell`, and `shell_job` to read or stop a job in the background.

    A command gets `timeout` seconds unless the model names a time, and the model reads at most `max_characters`. Give
    `declared` to the agent's `Permissions`, which then asks about a command as it does about any other call. The answer
    must come within this process, since the shell does not outlast it.
    """

    def __init__(self, box: Sandbox, *, timeout: float = 120, max_characters: int = 30_000) -> None:
        self.box = box
        self.timeout = timeout
        self.max_characters = max_characters
        self._declaration = _InSandbox(box)
        self.declared: dict[str, Declaration] = {"shell": self._declaration, "shell_job": Harmless()}

    async def shell(self, command: str, timeout: int | None = None, run_in_background: bool = False) -> str:
        """Run a bash command. `timeout` is in milliseconds. The directory and exported variables last."""
        return await self._run(command=command, timeout=timeout, run_in_background=run_in_background)

    def shell_job(self, job: int, stop: bool = False) -> str:
        """Read what a job in the background has printed since the last time, or stop it."""
        return self._shown(self.box.stop(job) if stop else self.box.output(job))

    async def _run(self, /, **arguments: Any) -> str:
        return self._shown(await self.box.run(**self._call(arguments)))

    def _run_sync(self, /, **arguments: Any) -> str:
        return self._shown(self.box.run_sync(**self._call(arguments)))

    def _call(self, arguments: Arguments) -> dict[str, Any]:
        """The keywords for `Sandbox.run`."""
        input = _input(arguments)
        timeout = self.timeout if input.keys() <= {"command"} else None
        return {"command": input, "timeout": timeout, **self._declaration.approval(arguments)}

    def _shown(self, result: Result) -> str:
        text, half = CHANGED if result.request else result.text, self.max_characters // 2
        if len(text) <= self.max_characters:
            return text
        return f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[-half:]}"

    def pydantic_ai(self) -> list[Any]:
        """The tools for Pydantic AI's `Agent`."""
        with needs_extra("pydantic-ai"):
            from pydantic_ai import Tool

        return [Tool.from_schema(self._run, "shell", _DESCRIPTION, _SCHEMA, sequential=True), Tool(self.shell_job)]

    def openai_agents(self) -> list[Any]:
        """The tools for an `Agent` of OpenAI Agents."""
        with needs_extra("openai-agents"):
            from agents import FunctionTool, function_tool

        async def shell(_run: object, text: str) -> str:
            return await self._run(**json.loads(text))

        tool = FunctionTool("shell", _DESCRIPTION, _SCHEMA, shell, strict_json_schema=False)
        return [tool, function_tool(self.shell_job)]

    def langchain(self) -> list[Any]:
        """The tools for LangChain's `create_agent`."""
        with needs_extra("langchain"):
            from langchain_core.tools import StructuredTool

        tool = StructuredTool.from_function(self._run_sync, self._run, "shell", _DESCRIPTION, args_schema=_SCHEMA)
        return [tool, StructuredTool.from_function(self.shell_job)]

    def claude_agent_sdk(self) -> list[Any]:
        """The tools for `create_sdk_mcp_server`. The names in `declared` then need `mcp__SERVER__` before them."""
        with needs_extra("claude-agent-sdk"):
            from claude_agent_sdk import tool

        async def shell(arguments: Arguments) -> dict[str, Any]:
            return _mcp_content(await self._run(**arguments))

        async def shell_job(arguments: Arguments) -> dict[str, Any]:
            return _mcp_content(await asyncio.to_thread(self.shell_job, arguments["job"], arguments["stop"]))

        job_tool = tool("shell_job", self.shell_job.__doc__ or "", {"job": int, "stop": bool})
        return [tool("shell", _DESCRIPTION, _SCHEMA)(shell), job_tool(shell_job)]

    def mcp(self) -> list[Callable[..., Any]]:
        """Plain functions, for `FastMCP(tools=...)`."""
        return [self.shell, self.shell_job]


def _input(arguments: Arguments) -> dict[str, Any]:
    return {name: arguments[name] for name in _SCHEMA["properties"] if arguments.get(name)}


def _mcp_content(text: str) -> dict[str, Any]:
    return {"content": [{"type": "text", "text": text}]}
