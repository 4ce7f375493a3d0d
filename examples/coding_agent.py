"""A terminal coding agent on Pydantic AI, with Sekisho's prompts, Shift+Tab and /permissions.

    pip install '.[pydantic-ai,anthropic]'
    python examples/coding_agent.py

It works in the current directory, under the settings files and the deny rules below. With ANTHROPIC_API_KEY set it
uses Claude, and `--model` names any other model of Pydantic AI's. Otherwise a script stands in for the model.
"""

import argparse
import asyncio
import os
import sys
from pathlib import Path

from pydantic_ai import Agent, AgentRunError, UserError
from pydantic_ai.messages import ModelMessage, ToolCallPart, ToolReturnPart
from scripted import HELP, scripted_model

from sekisho import Gate, NoAnswer, TerminalPrompter
from sekisho.hosts.frameworks import AuthorizesItself, Harmless, Reads, Writes
from sekisho.hosts.frameworks.pydantic_ai import Permissions
from sekisho.hosts.frameworks.shell_tools import ShellTools
from sekisho.sandbox import Sandbox
from sekisho.tui.dialog import retry_notice, show_permissions_async
from sekisho.tui.prompt_keys import PASTE, Terminal
from sekisho.visible import visible, visible_line

DENIED = ["Read(.env)", "Bash(git push --force *)"]
TOOLS = {"shell": AuthorizesItself("Bash"), "shell_job": Harmless(), "read": Reads("path"), "write": Writes("path")}
CLAUDE = "anthropic:claude-sonnet-5-6"
LINES_SHOWN = 6


def make_agent(gate: Gate, box: Sandbox, model: str | None) -> Agent:
    def read(path: str) -> str:
        """Read a text file."""
        try:
            return Path(path).expanduser().read_text(encoding="utf-8", errors="replace")
        except OSError as error:
            return str(error)

    def write(path: str, content: str) -> str:
        """Write a text file whole."""
        try:
            Path(path).expanduser().write_text(content, encoding="utf-8")
        except OSError as error:
            return str(error)
        return f"Wrote {path}."

    shell = ShellTools(box)
    return Agent(
        model or scripted_model(),
        instructions=f"You are a coding agent, working in {gate.start}. Be brief.",
        tools=[*shell.pydantic_ai(), read, write],
        capabilities=[Permissions(gate, TOOLS | shell.declared)],
    )


async def take_turn(agent: Agent, message: str, history: list[ModelMessage]) -> None:
    async with agent.iter(message, message_history=history) as run:
        async for node in run:
            if Agent.is_call_tools_node(node) or Agent.is_model_request_node(node):
                for part in (node.model_response if Agent.is_call_tools_node(node) else node.request).parts:
                    show(part)
    history[:] = run.result.all_messages()
    print(f"\n{visible(run.result.output)}")


def show(part: object) -> None:
    if isinstance(part, ToolCallPart):
        print(visible_line(f"● {part.tool_name} {next(iter(part.args_as_dict().values()), '')}"))
    elif isinstance(part, ToolReturnPart):
        lines = visible(str(part.content)).splitlines()
        for line in lines[:LINES_SHOWN] + ["…"] * (len(lines) > LINES_SHOWN):
            print(f"  {line}")


def lead(gate: Gate) -> str:
    return f"{'manual' if gate.mode == 'default' else gate.mode} > "


async def next_message(gate: Gate) -> str:
    """A line from the user, with the mode before it. Shift+Tab changes the mode, and Ctrl+C is /quit."""
    terminal, text = Terminal("/dev/tty"), ""
    with terminal.screen, terminal.raw():
        terminal.write("\n")
        while True:
            room = max(terminal.size[0] - len(lead(gate)) - 2, 1)
            terminal.write(f"\r\x1b[K\x1b[?7l{lead(gate)}{visible_line(text)[-room:]}█\x1b[?7h")
            for key in await terminal.keys():
                if key in ("enter", "ctrl+c"):
                    terminal.write(f"\r\x1b[K{lead(gate)}{visible_line(text)}\n")
                    return text.strip() if key == "enter" else "/quit"
                if key == "shift+tab":
                    gate.cycle_mode()
                elif key == "backspace":
                    text = text[:-1]
                elif len(key) == 1 or key.startswith(PASTE):
                    text += key.removeprefix(PASTE)


async def converse(gate: Gate, agent: Agent, model: str | None) -> None:
    history: list[ModelMessage] = []
    print("Shift+Tab changes the mode. /permissions shows the rules, and /quit leaves.")
    print(f"The model is {model}." if model else HELP)
    while (message := await next_message(gate)) != "/quit":
        if message == "/permissions":
            message = retry_notice(await show_permissions_async(gate, tools=TOOLS))
        if message:
            try:
                await take_turn(agent, message, history)
            except AgentRunError as error:
                print(visible(f"The turn failed: {error}"))


async def main(model: str | None) -> None:
    gate = Gate.open(prompter=TerminalPrompter(), disallowed_tools=DENIED, host="example")
    # One shell serves the whole conversation. It is confined if the settings have sandbox.enabled.
    async with Sandbox(gate, follow_settings=True) as box:
        await converse(gate, make_agent(gate, box, model), model)


if __name__ == "__main__":
    os.environ.update(PYDANTIC_AI_NO_BANNER="1", PYDANTIC_AI_NO_VERSION_CHECK="1")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default=CLAUDE if os.environ.get("ANTHROPIC_API_KEY") else None)
    try:
        asyncio.run(main(parser.parse_args().model))
    except (NoAnswer, UserError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
