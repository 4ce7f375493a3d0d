"""The subcommands. Each is a module with a docstring, `configure(parser)` and `run(arguments) -> exit status`.

Only the one that is asked for is imported.
"""

from __future__ import annotations

import argparse
import importlib
import io
import os
import sys

from sekisho.policy.document import SettingsError
from sekisho.visible import visible

BAD_USAGE = 2
COMMANDS = {
    "setup": "find your agents, compare the levels, and install the hook",
    "check": "say whether a call would be allowed, and why",
    "permissions": "see and change the rules",
    "undo": "bring back what a call removed or overwrote",
    "trust": "let this project's settings loosen the policy",
    "init": "write a starter policy for this project",
    "install": "install the hook into an agent",
    "uninstall": "take the hook out of an agent",
    "doctor": "check the settings, hooks, sandbox and reviewer",
    "log": "read the journal of decisions",
    "why": "explain the last call that was stopped",
    "approve": "let the last denied call through",
    "auto-mode": "show or reset what auto mode blocks and allows",
    "lint": "find rules that do nothing, or too much",
    "test": "check a policy against expected verdicts",
    "replay": "run past calls under this or a proposed policy",
    "suggest": "propose the rules that remove the most prompts",
    "run": "authorize a command, then run it, in the sandbox if enabled",
    "mcp": "put the policy in front of an MCP server",
    "hook": "answer an agent's hook",
    "completion": "print a shell completion script",
}
ALIASES = {"allowed-tools": "permissions"}


class UsageError(Exception):
    """Printed as one line, with exit status 2."""


def parser_for(names: list[str]) -> argparse.ArgumentParser:
    """The command line of the commands in `names`. If it names none, all are listed without their arguments."""
    parser = argparse.ArgumentParser(
        prog="sekisho",
        description="The permission engine for coding agents: allow, ask or deny, and why.",
        epilog="example:\n  sekisho check 'git status && npm test'",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(metavar="COMMAND")
    for name in [name for name in names if name in COMMANDS] or COMMANDS:
        aliases = [alias for alias, target in ALIASES.items() if target == name]
        command = commands.add_parser(
            name,
            help=COMMANDS[name],
            aliases=aliases,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        if name in names:
            module = importlib.import_module(f"sekisho.cli.{name.replace('-', '_')}")
            command.description, found, examples = (module.__doc__ or "").partition("\nexample")
            command.epilog = found.lstrip() + examples
            command.set_defaults(run=module.run)
            module.configure(command)
    return parser


def run(argv: list[str]) -> int:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # It was closed, and the next file to be opened would get its number.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
            os.set_inheritable(getattr(sys, name).fileno(), True)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            return _dispatch(argv)
        finally:
            _end_output()
    except BrokenPipeError:
        return 141
    except KeyboardInterrupt:
        if sys.stderr.isatty():
            print(file=sys.stderr)  # This ends the line on which the terminal has shown ^C.
        return 130
    except (UsageError, SettingsError, OSError, MemoryError) as error:
        print(f"sekisho: {visible(_cause(error))}", file=sys.stderr)
        return BAD_USAGE


def _dispatch(argv: list[str]) -> int:
    parser = parser_for([ALIASES.get(name, name) for name in argv[:1]])
    arguments, extra = parser.parse_known_args(argv)
    if extra:
        hint = "see --help" if extra[0][:1] == "-" else "a command or rule with blanks in it goes in quotes"
        raise UsageError(f"unrecognized arguments: {' '.join(extra)}; {hint}")
    if arguments.version:
        from importlib.metadata import version  # It is slow to import, and no other command needs it.

        print("sekisho", version("sekisho"))
        return 0
    if "run" not in arguments:
        parser.print_help()
        return BAD_USAGE
    status: int = arguments.run(arguments)
    return status


def _end_output() -> None:
    """What cannot be written is dropped, or the interpreter would try again as it exits."""
    try:
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        error.filename = "standard output"
        raise


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return "out of memory" if isinstance(error, MemoryError) else str(error)
