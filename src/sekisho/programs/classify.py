"""The action and the hazard of one command, from the fields of its entry. `model.py` states the order."""

from __future__ import annotations

from sekisho.disk.globs import joins
from sekisho.effects.parts import OTHER
from sekisho.programs.actions import NEVER_CLEARED, OWN_CODE, Action, Hazard
from sekisho.programs.arguments import are_switched_on
from sekisho.programs.model import DRY_RUN, WRITES_OPERANDS
from sekisho.syntax.words import sketch_of, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.parts import Part
    from sekisho.programs.actions import Verbs
    from sekisho.programs.arguments import Command
    from sekisho.programs.model import Option
    from sekisho.programs.project import Project

_DRY_RUN_OPTIONS = frozenset(("--dry-run", "--dryrun", "-dry-run"))


def classify(part: Part, project: Project) -> tuple[Action, Hazard | None]:
    command = part.command
    if command is None:
        return Action.OTHER, None
    entry = command.spec.entry
    action, hazard = entry.action, entry.hazard
    if action is Action.OTHER and entry.kind is not OTHER and not command.unlisted_subcommand:
        action = Action.START if entry.is_wrapper else Action.INSPECT
    if entry.verbs and (found_by_verbs := _by_verbs(command, entry.verbs, [])):
        action, hazard = found_by_verbs
    elif command.path and action is Action.OTHER and not hazard:
        action, hazard = _by_verbs(command, command.root.entry.verbs, command.subcommands) or (action, hazard)
    action, hazard = _with_options(command, action, hazard)
    for refine in dict.fromkeys((command.root.entry.refine, entry.refine)):
        found = refine(part, project) if refine else None
        if isinstance(found, Hazard):
            return action, None if is_rehearsal(command) else found
        if found:
            action, hazard = _with_options(command, found, None)
    return action, None if hazard and is_rehearsal(command) else hazard


def unlisted_option_in(command: Command, action: Action) -> str | None:
    """An option that the entry does not list, if that stands against clearing this action."""
    if not command.unlisted or action in OWN_CODE:
        return None
    if command.spec.entry.takes_any_option or command.root.entry.takes_any_option:
        return None
    others = (text for text in sketches_of(command.unlisted) if not _is_plain_switch(text, command, action))
    return next((text.partition("=")[0] for text in others), None)


def _is_plain_switch(text: str, command: Command, action: Action) -> bool:
    """Whether it is a listed flag with `=true` or `=false`. To switch one off must not take away what made it safe."""
    name, _, value = text.partition("=")
    flag = next((option for option, _ in command.globals + command.options if name in option.names), None)
    if flag is None or command.spec.option(name) is None:
        return False
    only_shapes_output = action is Action.READ_ELSEWHERE and not flag.effects and flag.action is None
    return value == "true" or (value == "false" and only_shapes_output)


def ends_in_short_help(command: Command) -> bool:
    """Anywhere but at the end, `-h` could be an option that takes the next word, as in `-h HOST`."""
    return command.root.entry.has_short_help and command.unlisted == ["-h"] and command.argv[-1] == "-h"


def is_rehearsal(command: Command) -> bool:
    """Whether the command only shows its help, or what it would do."""
    if command.has("--no-dry-run"):
        return False
    if ends_in_short_help(command):
        return True
    return are_switched_on([value for option, value in command.globals + command.options if _rehearses(option)])


def _rehearses(option: Option) -> bool:
    return option.name == "--help" or DRY_RUN in option.effects or not _DRY_RUN_OPTIONS.isdisjoint(option.names)


def _with_options(command: Command, action: Action, hazard: Hazard | None) -> tuple[Action, Hazard | None]:
    is_barred = False
    for option, _ in command.globals + command.options:
        if option.hazard and not (hazard and hazard.is_irreversible):
            hazard = option.hazard
        if option.action is Action.OTHER or (option.unsafe and option.action is None):
            is_barred = True
        elif option.action:
            action = option.action
    if action is Action.LINT and command.has_effect(WRITES_OPERANDS):
        action = Action.FORMAT
    if action is Action.FORMAT and command.is_dry_run:
        action = Action.LINT
    return Action.OTHER if is_barred else action, hazard


def _by_verbs(command: Command, table: Sequence[Verbs], before: list[str]) -> tuple[Action, Hazard | None] | None:
    """A word after an unlisted option may be its value.

    A verb that is never cleared counts under either reading. One that may be cleared must come before such a word.
    """
    operands = [text.lower() for text in sketches_of(command.operands)]
    doubtful = {sketch_of(command.argv[index]).lower() for index in command.maybe_values}
    without_values = [word for word in operands if word not in doubtful]
    sure = operands[: next((index for index, word in enumerate(operands) if word in doubtful), len(operands))]
    for verbs in table:
        if verbs.hazard or verbs.action in NEVER_CLEARED:
            matches = any(_match(verbs, before + words) for words in (operands, without_values, sure))
        else:
            matches = all(_match(verbs, before + words) for words in (sure, operands))
        if matches:
            return verbs.action, verbs.hazard
    return None


def _match(verbs: Verbs, words: Sequence[str]) -> bool:
    return any(_starts_with(words, pattern.split("/")) for pattern in verbs.patterns.split())


def _starts_with(words: Sequence[str], steps: Sequence[str]) -> bool:
    if not steps:
        return True
    if steps[0] == "**":
        return any(_starts_with(words[skipped:], steps[1:]) for skipped in range(min(len(words), 8)))
    if steps[0] == "$":
        return not words
    if not words or not any(joins(choice.split("*"), words[0]) for choice in steps[0].split(",")):
        return False
    return _starts_with(words[1:], steps[1:])
