"""What programs print, for an entry's `prints` or `probably_prints`, and what such functions ask about a part."""

from __future__ import annotations

import re

from sekisho.programs.model import REPLACES_OPERAND, TEXT
from sekisho.syntax.bash.lexer import decode_escapes
from sekisho.syntax.words import ANY_NUMBER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.line import Line
    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command
    from sekisho.syntax.words import Word

_FIELD = r"%%|%[-+ #0-9]*+(?:\.([0-9]{1,4}))?[hlL]*+([a-zA-Z])"
_MAX_FORMATTED = 1_000_000


def a_number(part: Part, line: Line) -> list[Word] | None:
    return [ANY_NUMBER]


def its_input(part: Part, line: Line) -> str | None:
    """The standard input of a filter, or what the line has written into the files that it names."""
    named = [file for file in part.files if not file.is_redirect]
    if not named:
        return line.likely_input(part.feed)
    return "".join(line.likely_content(file.path) or "" for file in named) or None


def command_of(part: Part) -> Command:
    """The command of a part that was read with an entry, as every part given to these functions was."""
    assert part.command
    return part.command


def takes_only_input(part: Part) -> bool:
    """Whether a filter names no file, nor a stream such as `<(...)`."""
    command = command_of(part)
    takes_pattern = command.spec.entry.operands[0] is TEXT and not command.has_effect(REPLACES_OPERAND)
    named_files = [file for file in part.files if not file.is_redirect]
    return not named_files and len(command.operands) <= (1 if takes_pattern else 0)


def only_picks_lines(part: Part) -> bool:
    """Whether it is a filter that passes on some lines of its input as they are, as `head` and `sort` do."""
    command = command_of(part)
    harmless = command.spec.entry.keeps_lines_with
    return harmless is not None and command.option_names <= set(harmless.split()) and takes_only_input(part)


def formatted(arguments: list[str]) -> str | None:
    """A sketch of what `printf` makes of a format and its values."""
    if arguments[:1] == ["--"]:
        arguments = arguments[1:]
    if not arguments:
        return None
    layout, values = decode_escapes(arguments[0]), arguments[:0:-1]

    def filled(field: re.Match[str]) -> str:
        if field[0] == "%%":
            return "%"
        value = values.pop() if values else ""
        if field[2] in "sbq":
            return value[: int(field[1])] if field[1] else value
        return value[:1] if field[2] == "c" else value or "0"

    texts = [re.sub(_FIELD, filled, layout)]
    while values and len(values) < len(arguments) - 1 and len(texts) * len(layout) < _MAX_FORMATTED:
        texts.append(re.sub(_FIELD, filled, layout))  # The format is used again until the values run out.
    return "".join(texts)
