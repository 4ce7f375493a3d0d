"""Authorize a command, ask if need be, then run it with bash. With sandbox.enabled or --sandbox, the OS confines it.

Streams, signals and the exit status pass through, and nothing that the command starts outlives it. Exits 121 if the
command is refused, 124 if it runs out of time, and 125 if it or a required sandbox cannot be started.

examples:
  sekisho run --sandbox 'npm test'
  sekisho run --sandbox --disallowedTools 'Read(.env)' 'python script.py'
"""

from __future__ import annotations

import os
import signal
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from sekisho.cli.app import UsageError
from sekisho.cli.options import add_policy_flags, open_gate
from sekisho.policy.document import SettingsError
from sekisho.sandbox import Result, run_sync
from sekisho.sandbox.result import NOT_STARTED
from sekisho.visible import visible

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Awaitable

    from sekisho.gate.prompter import Answer, Request


class _Terminal:
    """A prompter that imports the real one only for a question. The import takes longer than starting a sandbox."""

    is_terminal = False

    def __init__(self) -> None:
        with suppress(OSError), open("/dev/tty", "rb", buffering=0):
            self.is_terminal = True

    def __call__(self, request: Request) -> Awaitable[Answer]:
        from sekisho.gate.prompter import NoAnswer

        if not self.is_terminal:
            raise NoAnswer("there is no terminal to ask on")
        from sekisho.tui.prompt import TerminalPrompter

        return TerminalPrompter().ask(request)

    def notify(self, text: str) -> None:
        _say(text)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("command", help="a shell line in one argument")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--sandbox", action="store_true", help="confine it, or else do not run it")
    where.add_argument(
        "--unsandboxed", action="store_true", help="ask to run it outside the sandbox, if settings allow"
    )
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="end it after this long")
    add_policy_flags(parser)


def run(arguments: Namespace) -> int:
    if arguments.timeout is not None and not 0 < arguments.timeout < 1e9:
        raise UsageError("--timeout must be a number of seconds above 0")
    gate = open_gate(arguments, prompter=_Terminal(), host="run")
    for problem in gate.policy.problems:
        _say(str(problem))
    call = {"command": arguments.command}
    if arguments.unsandboxed:
        call["dangerouslyDisableSandbox"] = True
    try:
        result = run_sync(gate, call, sandbox=arguments.sandbox, timeout=arguments.timeout, capture=False)
    except SettingsError as error:
        result = Result(NOT_STARTED, f"Nothing is run until the settings are fixed: {error}")
    _say(result.message)
    if result.status == 128 + signal.SIGINT:  # A calling shell stops its loop only if we die of SIGINT too.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.kill(os.getpid(), signal.SIGINT)
    os._exit(result.status)  # Nothing is left to flush, and an orderly exit would slow down every command.


def _say(text: str) -> None:
    """A stream that cannot be written must not change the exit status."""
    with suppress(OSError):
        for line in text.splitlines():
            print(f"sekisho: {visible(line)}", file=sys.stderr, flush=True)
