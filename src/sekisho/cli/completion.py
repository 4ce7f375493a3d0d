"""Print a completion script for your shell.

example:
  mkdir -p ~/.local/share/bash-completion/completions
  sekisho completion bash > ~/.local/share/bash-completion/completions/sekisho
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import shtab

from sekisho.cli.app import COMMANDS, parser_for
from sekisho.engine.modes import MODES

_PATHS = {"FILE": shtab.FILE, "FILE|JSON": shtab.FILE, "TRANSCRIPT": shtab.FILE, "DIR": shtab.DIRECTORY}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)


def run(arguments: Namespace) -> int:
    parser = parser_for(list(COMMANDS))
    _mark_values(parser)
    print(shtab.complete(parser, shell=arguments.shell))
    return 0


def _mark_values(parser: ArgumentParser) -> None:
    """A shell completes no file name after a command that has a script, unless the script says where."""
    for action in parser._actions:
        if action.metavar in _PATHS:
            action.complete = _PATHS[action.metavar]  # type: ignore[attr-defined]
        elif action.metavar == "MODE":
            action.choices = ["manual", *list(MODES)[1:]]
        if isinstance(action.choices, dict):  # These are subcommands.
            for command in action.choices.values():
                _mark_values(command)
