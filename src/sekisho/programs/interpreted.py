"""What an interpreter is given to run: a script in a file, or code on the line."""

from __future__ import annotations

from sekisho.effects.files import READ
from sekisho.programs.model import GIVES_CODE, RUNS_INPUT, RUNS_NO_SCRIPT
from sekisho.syntax.words import sketch_of, sketches_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command
    from sekisho.syntax.words import Word

_INPUT = ("-", "/dev/stdin", "/dev/fd/0", "/dev/fd/63")  # The last is a process substitution.


def scripts_of(part: Part) -> list[list[Word]]:
    """The script that `part` may run, as a command: `bash deploy.sh` and `sh < deploy.sh` are `./deploy.sh`."""
    command = part.command
    if command is None or not command.spec.entry.language:
        return []
    if _runs_input(command):
        readers = [part, *part.sources, *([part.feed.last] if part.feed and part.feed.last else [])]
        arguments = command.operands if command.has_effect(RUNS_INPUT) else command.operands[1:]
        names = [file.text for reader in readers for file in reader.files if file.access is READ]
        return [[word_from(name), *arguments] for name in names]
    if command.has_effect(GIVES_CODE) or command.has_effect(RUNS_NO_SCRIPT):
        return []
    operands = command.operands
    if operands[1:] and (command.maybe_values or sketch_of(operands[0]).startswith("+")):
        return [operands, operands[1:]]  # The first may be an unlisted option's value, or an option such as `+e`.
    return [operands]


def inline_code_of(part: Part) -> list[str]:
    """Sketches of the code that `part` gets from the line itself: in an option, a heredoc or a pipe."""
    command = part.command
    if command is None:
        return []
    if given := [value for option, value in command.globals + command.options if GIVES_CODE in option.effects]:
        return ["\n".join(sketches_of(given)), *filter(None, map(_printed_by, part.sources))]
    if not command.spec.entry.language:
        return []
    if not _runs_input(command):
        return [word for word in sketches_of(command.operands[:1]) if "(" in word]  # As in `deno eval CODE`.
    texts = [_printed_by(source) for source in part.inputs()]
    return list(filter(None, [part.feed.sketch if part.feed else "", *texts]))


def _runs_input(command: Command) -> bool:
    others = (option for option, _ in command.options if RUNS_INPUT not in option.effects)
    if any(GIVES_CODE in option.effects or RUNS_NO_SCRIPT in option.effects for option in others):
        return False
    return not command.operands or command.operands[0] in _INPUT or command.has_effect(RUNS_INPUT)


def _printed_by(part: Part) -> str:
    """The text on the line that `part` may print: its heredoc, or the arguments of `echo` and its like."""
    if part.feed and part.feed.text is not None:
        return part.feed.sketch
    if part.command and part.command.spec.entry.probably_prints:
        return " ".join(part.sketch[1:]).replace("\\n", "\n")
    return ""
