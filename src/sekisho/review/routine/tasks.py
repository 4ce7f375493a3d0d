"""Package scripts, make targets and other tasks, judged by their names and by their recipes.

A recipe in shell is read with its prerequisites and its `pre` and `post` scripts. A task of Gradle, Maven, Rake, CMake,
tox or pre-commit is judged by its name alone. A body that may be there, but is not found or not understood, asks.
"""

from __future__ import annotations

import re

from sekisho.programs.actions import Action, Unsure
from sekisho.programs.name_hints import actions_named
from sekisho.programs.run import quoted
from sekisho.programs.task_files.recipes import recipes_of
from sekisho.programs.tasks import PARTLY_READ
from sekisho.review.lists import Routine
from sekisho.review.routine.arguments import check_name, check_plain_words
from sekisho.review.routine.packages import has_tool
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command
    from sekisho.programs.tasks import Tasks
    from sekisho.review.progress import Review

_TAKE_ANY_WORDS = {Action.TEST, Action.LINT, Action.FORMAT}  # Their arguments only choose what to work on.


def follow_tasks(tasks: Tasks, folder: str, review: Review) -> set[str]:
    """Have the recipes judged. Returns the names of those that were found."""
    key = (tasks.file, folder, str(len(review.written_by_code)), *tasks.names, "", *tasks.packages)
    if key not in review.recipes:
        review.recipes[key] = recipes_of(tasks, review, folder)
    recipes = review.recipes[key]
    for recipe in recipes:
        takes_arguments = tasks.arguments and recipe.name in tasks.names and "\n" not in recipe.script.strip()
        arguments = f" {quoted(tasks.arguments)}" if takes_arguments else ""
        review.follow(recipe.script.rstrip() + arguments, recipe.folder, recipe.is_own)
    return {recipe.name for recipe in recipes}


def check_tasks(part: Part, command: Command, children: Sequence[Part], review: Review) -> Sequence[Part]:
    """Returns those of the `children` that really start."""
    folder, find_tasks = review.folder(part), command.root.entry.tasks
    tasks = find_tasks(part) if find_tasks else None
    review.note(Routine.TASKS)
    if tasks and tasks.file in PARTLY_READ:
        follow_tasks(tasks, folder, review)
    if tasks is None or tasks.file in PARTLY_READ:
        names = sketches_of(command.operands)
        for name in (name for name in names if "/" not in name):
            check_name(name)
        check_plain_words([word for word in part.sketch[1:] if not word.startswith("-")])
        _note_actions(part, names, review)
        return children
    found = follow_tasks(tasks, folder, review)
    if not found and tasks.may_be_program and children and _is_tool(children[0], folder, review):
        return children
    if not found:
        check_name(folder.removeprefix(review.root_of(folder)))
    for name in found:
        check_name("" if "." in name else name, has_body=True)
    for name in tasks.names:
        if "=" in name or ".." in name:
            raise Unsure(f"the argument {name} can change what its recipes run")
        if name not in found and "*" not in name:
            _check_missing(name, tasks, folder, review)
    if not _note_actions(part, tasks.names, review) & _TAKE_ANY_WORDS:
        check_plain_words(tasks.arguments)
    return ()


def _is_tool(child: Part, folder: str, review: Review) -> bool:
    command = child.command
    return command is not None and (command.is_known or has_tool(command, folder, review))


def _check_missing(name: str, tasks: Tasks, folder: str, review: Review) -> None:
    """With no recipe the command should only fail, but a runner may find something else under that name."""
    check_name(name)
    stems = {entry.partition(".")[0] for entry, _ in review.world.entries(folder)}
    is_odd = ":" in name or any(entry.startswith(name + ".") for entry, _ in review.world.entries(folder))
    has_fallback = (name == "start" and "server" in stems) or (tasks.may_be_program and is_odd)
    is_elsewhere = list(tasks.packages) not in ([], ["*"]) and "package" in stems
    if has_fallback or is_elsewhere or not actions_named(name) or not re.fullmatch(r"[\w:./-]+", name):
        raise Unsure(f"what {name} runs cannot be found")


def _note_actions(part: Part, names: Sequence[str], review: Review) -> set[Action]:
    """A task whose name says nothing counts as a build, which plan mode does not clear."""
    actions = actions_named(" ".join(names)) or {Action.BUILD}
    review.done += [(part, action) for action in actions]
    return actions
