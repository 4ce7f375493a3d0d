"""Package scripts, make targets and tasks, judged by their names and by their recipes."""

from __future__ import annotations

import re

from sekisho.programs.run import quoted
from sekisho.review.areas import LOCAL_BINS
from sekisho.review.entry import Unsure
from sekisho.review.recipes.packages import has_manifest, package_scripts
from sekisho.review.routine.arguments import check_arguments, check_names, check_script_arguments
from sekisho.review.routine.packages import NODE_MANAGERS, WORKSPACE_OPTIONS
from sekisho.review.routine.tools import JAVASCRIPT_TOOLS
from sekisho.review.step import Step
from sekisho.review.words import actions_named, is_routine_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.builtin import Review
    from sekisho.review.recipes import Recipe

_MAKE_OPTIONS = "--jobs --directory -n -s -k -B --silent --keep-going --no-print-directory --dry-run -NUM"
_FORWARDED = "--if-present --parallel --stream --reporter --loglevel"


def check(step: Step, review: Review) -> str | None:
    if step.name in NODE_MANAGERS:
        return _package_script(step, review)
    if step.starts("make", "just", "task", "mise run"):
        return _target(step, review)
    return _installed_tool(step, review) if review.in_own_script else None


def _follow(names: list[str], found: list[Recipe], review: Review, arguments: list[str]) -> str:
    """Judge the recipes of the scripts `names`. One that has none must say by its name that it is routine."""
    is_named = all(map(actions_named, names))
    for recipe in found:
        given = f" {quoted(arguments)}" if arguments and recipe.name in names else ""
        review.look_into(recipe.script + given, recipe.folder, recipe.is_own and is_named)
    check_names(*names, *(recipe.name for recipe in found if "." not in recipe.name))
    for name in names:
        if not is_routine_name(name) and not any(recipe.name == name for recipe in found):
            raise Unsure(f"{name} cannot be read, and its name does not say that it is routine")
    return actions_named(" ".join(names)) or "build"


def _package_script(step: Step, review: Review) -> str | None:
    command = step.part.command
    verbs = command.subcommands if command else []
    if verbs not in ([], ["run"], ["test"], ["start"]) or (step.name == "npm" and not verbs):
        return None
    words = step.words[verbs == ["run"] :]
    if not words or (step.name == "bun" and re.search(r"\.\w+$", words[0])):
        return None
    name, *arguments = words
    folder = review.folder(step.part)
    filters = step.values("--filter", "--workspace")
    filters += ["*"] * step.has("--recursive", "--workspaces", "--workspace-root")
    found = package_scripts(review, folder, name, filters)
    if not found and not verbs and name in JAVASCRIPT_TOOLS:
        step.only(WORKSPACE_OPTIONS)
        return "read"  # an installed tool, which is judged as its child
    if not found and any(review.block_of(Step(child)) for child in step.children):
        return "read"
    step.children = ()
    own = f"{WORKSPACE_OPTIONS} {_FORWARDED}".split()
    step.options = [(names, value) for names, value in step.options if not set(names) & set(own)]
    fixes = check_arguments(step, review, barred="--config --require -g -c --force")
    if not any(recipe.name == name for recipe in found):
        check_names(*(word for word in arguments if not re.search(r"[/.=]|^--release$", word)))
        if (filters and has_manifest(review, folder)) or _has_fallback(step, review, name):
            raise Unsure(f"what {name} runs cannot be found in the package's scripts")
    return _follow([name], found, review, arguments) + fixes


def _has_fallback(step: Step, review: Review, name: str) -> bool:
    """Whether the manager has something else to run under the name of a script that is missing."""
    folder = review.folder(step.part)
    stems = {entry.partition(".")[0] for entry, _ in review.world.entries(folder)}
    return (
        (name == "start" and "server" in stems)
        or (step.name != "npm" and _is_installed(name, folder, review))
        or (step.name == "bun" and name in stems)
        or (step.name == "yarn" and ":" in name and bool(package_scripts(review, folder, name, ["*"])))
    )


def _target(step: Step, review: Review) -> str:
    from sekisho.review.recipes import make, tasks

    step.only(_MAKE_OPTIONS if step.name == "make" else "--quiet --verbose")
    folder = review.folder(step.part)
    names = [word for word in step.operands if not (word.isdigit() and step.has("--jobs"))]
    arguments = []
    if step.name == "mise":
        names, arguments = names[:1] or ["default"], names[1:]
        if ":::" in arguments:
            raise Unsure("it runs several tasks")
        step.operands = arguments
        check_arguments(step, review)
    for word in names:
        if not re.fullmatch(r"\w[\w:./-]*", word) or ".." in word:
            raise Unsure(f"the argument {word} is more than the name of a target")
    if step.name == "mise":
        found = tasks.mise_tasks(review, folder, names[0])
    elif step.name == "task":
        found = tasks.taskfile_tasks(review, folder, names)
    else:
        found = make.targets(review, step.name, folder, names)
    if not found:
        check_names(folder.removeprefix(review.start), *(word for word in arguments if word.islower()))
    return _follow(names, found, review, arguments)


def _is_installed(name: str, folder: str, review: Review) -> bool:
    return any(review.world.kind(f"{root}{bin}/{name}") for root in (folder, review.start) for bin in LOCAL_BINS)


def _installed_tool(step: Step, review: Review) -> str | None:
    """In a script of the project's own, a tool that the project has installed is trusted as the script is.

    It may run the scripts that it is given by name, as `npm-run-all` does.
    """
    command, folder = step.part.command, review.folder(step.part)
    if command is None or command.is_known or not _is_installed(step.name, folder, review):
        return None
    check_script_arguments(step.part.sketch, step, review)
    for word in step.operands:
        found = package_scripts(review, folder, word, [])
        _follow([recipe.name for recipe in found], found, review, [])
    return "build"
