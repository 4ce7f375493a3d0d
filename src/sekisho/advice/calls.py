"""A call as one short text, the way people write it: `npm test`, or `Read(.env)` for another tool."""

from __future__ import annotations

from sekisho.effects.tools import TOOLS, tool_named
from sekisho.engine.decision import Call


def main_field(tool: str) -> str:
    return tool_named(tool).field


def written(call: Call) -> str:
    value = call.input.get(main_field(call.tool))
    if not isinstance(value, str):
        return call.tool
    return value if call.tool == "Bash" else f"{call.tool}({value})"


def call_on(tool: str, value: str) -> Call:
    """The call with `value` as its command, path, URL or name."""
    return Call(tool, {main_field(tool): value} | ({"pattern": "*"} if tool in ("Glob", "Grep") else {}))


def read_call(text: str) -> Call:
    """The reverse of `written`. A tool's name followed by a parenthesis is no valid shell command."""
    name, opened, rest = text.strip().partition("(")
    if opened and rest.endswith(")") and main_field(name):
        return call_on(name, rest[:-1])
    if not opened and (name in TOOLS or (name.startswith("mcp__") and len(name.split()) == 1)):
        return Call(name, {})
    return Call("Bash", {"command": text})
