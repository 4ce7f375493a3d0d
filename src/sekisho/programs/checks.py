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

_CHANGING_BY_PATH = (Action.EDIT, Action.DELETE, Action.BRANCH, Action.MERGE, Action.STAGE)


def has_sure_subcommand(part: Part, project: Project) -> None:
    """For a program that is routine unless a verb says otherwise. No verb matches in `rails --made-up console`."""
    command = command_of(part)
    if not command.path and any(command.argv[index] in command.operands[:1] for index in command.maybe_values):
        raise Unsure(f"{sketch_of(command.operands[0])} may be a subcommand, or the value of the option before it")


def changes_no_files_in_packages(part: Part, project: Project) -> None:
    """For a command that is started in each package of a workspace, where a relative path names other files."""
    started = [part]
    for other in project.parts:
        if other.parent in started:
            started.append(other)
            action = project.action_of(other)
            changes_files = action not in OWN_CODE and any(not file.is_redirect for file in other.changed())
            if changes_files or action in _CHANGING_BY_PATH:
                raise Unsure(f"it runs `{other.sketch[0]}` in other folders, so what that changes is not known")


def console_is_routine(part: Part, project: Project) -> None:
    """For an interpreter whose handler names the command that a framework's script stands for: `php artisan tinker`."""
    if command_of(part).has_effect(RUNS_NO_SCRIPT):
        return
    for started in project.parts:
        if started.parent is part and started.command:
            has_sure_subcommand(started, project)
            if project.action_of(started) not in (*OWN_CODE, Action.INSPECT):
                raise Unsure(f"`{' '.join(started.sketch[:2])}` does more than routine work")
