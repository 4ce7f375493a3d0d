"""Handlers that several families share, for programs that start a command named among their arguments."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.run import Run


def start_after_dashes(run: Run) -> None:
    """The command is what follows `--`, or else all but the first operand."""
    command = run.command
    run.spawn(command.operands[command.ends_at if command.ends_at >= 0 else 1 :])


def start_same_program(run: Run) -> None:
    """`yarn workspace api publish`, `gcloud beta run`: the rest is a command line of the same program."""
    command = run.command
    if rest := command.operands[len(run.entry.operands) - 1 :]:
        run.spawn([command.root.key, *rest])


def start_from_input(run: Run) -> None:
    run.script_from_input()
