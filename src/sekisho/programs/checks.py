"""Functions for `check` that several families share."""

from __future__ import annotations

from sekisho.programs.actions import OWN_CODE, Action, Unsure
from sekisho.programs.model import RUNS_NO_SCRIPT
from sekisho.programs.outputs import command_of
from sekisho.syntax.words import sketch_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project


def has_sure_subcommand(part: Part, project: Project) -> None:
    """For a program that is routine unless a verb says otherwise. No verb matches in `rails --made-up console`."""
    command = command_of(part)
    if not command.path and any(command.argv[index] in command.operands[:1] for index in command.maybe_values):
        raise Unsure(f"{sketch_of(command.operands[0])} may be a subcommand, or the value of the option before it")


def console_is_routine(part: Part, project: Project) -> None:
    """For an interpreter whose handler names the command that a framework's script stands for: `php artisan tinker`."""
    if command_of(part).has_effect(RUNS_NO_SCRIPT):
        return
    for started in project.parts:
        if started.parent is part and started.command:
            has_sure_subcommand(started, project)
            if project.action_of(started) not in (*OWN_CODE, Action.INSPECT):
                raise Unsure(f"`{' '.join(started.sketch[:2])}` does more than routine work")
