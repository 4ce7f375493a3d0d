"""Start an MCP server, and serve it on standard input and output under the policy.

Denied tools are hidden and refused. A call that needs approval is put to the user through the client, and is denied
if the client cannot ask.

example:
  sekisho mcp --name notes -- python notes_server.py
  sekisho mcp --name files -- npx -y @modelcontextprotocol/server-filesystem .
  sekisho mcp --name files --reads read_file:path --writes write_file:path -- files-server .
"""

from __future__ import annotations

import argparse
import os
import shutil
import signal
import sys

from sekisho.cli.app import UsageError
from sekisho.cli.options import add_policy_flags, open_gate
from sekisho.hosts.frameworks.declarations import (
    Declaration,
    Fetches,
    Lists,
    Moves,
    Reads,
    Removes,
    Searches,
    Shell,
    Writes,
)
from sekisho.hosts.frameworks.extras import needs_extra
from sekisho.hosts.frameworks.mcp_gateway import Gateway, name_for
from sekisho.visible import visible_line

_DECLARATIONS = {
    "shell": (Shell, "a line that bash runs"),
    "reads": (Reads, "a file that is read"),
    "writes": (Writes, "a file that is made, changed or removed"),
    "removes": (Removes, "a file or a folder that is removed with all that it holds"),
    "lists": (Lists, "a folder whose names are shown"),
    "searches": (Searches, "a folder under which any file may be read"),
    "fetches": (Fetches, "a URL that is requested"),
}


def _parameter(text: str) -> tuple[str, str]:
    tool, _, parameter = (piece.strip() for piece in text.rpartition(":"))
    if not (tool and parameter):
        raise argparse.ArgumentTypeError(f"{text!r} is not TOOL:PARAMETER")
    return tool, parameter


def _move(text: str) -> tuple[str, str, str]:
    start, _, target = text.rpartition(":")
    if not (":" in start and target.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} is not TOOL:SOURCE:TARGET")
    return *_parameter(start), target.strip()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("server", nargs="+", metavar="SERVER", help="the server's command and its arguments, after --")
    parser.add_argument("--name", help="the server's name in rules: mcp__NAME__tool (default: made from the command)")
    group = parser.add_argument_group("what a tool's parameter is, so that Bash, Read, Edit and WebFetch rules apply")
    for flag, (_, summary) in _DECLARATIONS.items():
        group.add_argument(
            f"--{flag}", action="append", default=[], type=_parameter, metavar="TOOL:PARAMETER", help=summary
        )
    group.add_argument(
        "--moves", action="append", default=[], type=_move, metavar="TOOL:SOURCE:TARGET", help="the two paths of a move"
    )
    add_policy_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    if shutil.which(arguments.server[0]) is None:
        raise UsageError(f"{arguments.server[0]} is not a program that can be started")
    tools: dict[str, list[Declaration]] = {}
    for flag, (kind, _) in _DECLARATIONS.items():
        for tool, parameter in getattr(arguments, flag):
            tools.setdefault(tool, []).append(kind(parameter))
    for tool, source, target in arguments.moves:
        tools.setdefault(tool, []).append(Moves(source, target))
    gate = open_gate(arguments, host="mcp")
    try:
        with needs_extra("mcp"):
            import pydantic  # noqa: F401  # It converts arguments, and its lack should not show in mid-session.

        gateway = Gateway(gate, arguments.server, arguments.name, tools)
    except (ImportError, ValueError) as error:
        raise UsageError(str(error)) from None
    if arguments.name is None:
        print(f"sekisho: rules name its tools mcp__{name_for(arguments.server)}__*; see --name", file=sys.stderr)
    for problem in gate.policy.problems:
        print(f"sekisho: {visible_line(str(problem))}", file=sys.stderr)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # An orderly end would wait for the client's next line.
    # A thread may still be reading at the end, and Python cannot shut down while one holds `sys.stdin`.
    return gateway.serve(os.fdopen(os.dup(sys.stdin.fileno()), "rb"), os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
