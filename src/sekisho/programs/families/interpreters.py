"""The interpreters of other languages."""

from __future__ import annotations

from sekisho.effects.files import READ
from sekisho.programs.model import (
    DIRECTORY,
    ENDS_OPTIONS,
    MAYBE_FILE,
    PRINTS_VERSION,
    REPLACES_OPERAND,
    WRITES_OPERANDS,
    Flag,
    Help,
    OptionalValue,
    Program,
    Value,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.run import Run


def _line_editor(run: Run) -> None:
    """perl and ruby: the operands after the program are files if `-n`, `-p` or `-i` loops over them."""
    operands = run.command.operands
    if operands and not run.command.has_effect(REPLACES_OPERAND):
        run.use(READ, operands[0])
        operands = operands[1:]
    run.operands(operands, [READ if run.command.has("-n", "-p", "-i") else MAYBE_FILE])


PROGRAMS = [
    Program(
        "perl",
        runs_any_code=True,
        options_come_first=True,
        handler=_line_editor,
        has_versions=True,
        options=[
            Flag("-p -n -a -w -s -c -W -X -l -T -t -u -U -0 -1 -2 -3 -4 -5 -6 -7"),
            Value("-I"),
            OptionalValue("-M -m -F -C -d -D -x"),
            Flag("-v,--version", effects=[PRINTS_VERSION]),
            Value("-e,-E", effects=[REPLACES_OPERAND]),
            OptionalValue("-i", effects=[WRITES_OPERANDS]),
        ],
    ),
    Program(
        "ruby",
        runs_any_code=True,
        options_come_first=True,
        handler=_line_editor,
        has_versions=True,
        options=[
            Flag("-p -n -a -l -w -c -s"),
            Value("-r -I -E"),
            OptionalValue("-0 -F -W -x"),
            Flag("-v,--version", effects=[PRINTS_VERSION]),
            Value("-e", effects=[REPLACES_OPERAND]),
            OptionalValue("-i", effects=[WRITES_OPERANDS]),
            Value("-C", DIRECTORY),
        ],
    ),
    Program(
        "php",
        runs_any_code=True,
        options_come_first=True,
        has_versions=True,
        options=[
            Flag("-l"),
            Value("-r -d -S -t"),
            Flag("-v,--version", effects=[PRINTS_VERSION]),
            Value("-c", MAYBE_FILE),
            Value("-f", READ),
        ],
    ),
    Program("lua", runs_any_code=True, options_come_first=True, has_versions=True, options=[Value("-e")]),
    Program(
        "luajit rscript osascript julia tclsh expect elixir groovy",
        runs_any_code=True,
        options_come_first=True,
        options=[Value("-e")],
    ),
    Program("tsx ts-node ipython", runs_any_code=True, options_come_first=True, help=Help.NEVER, options=[Value("-e")]),
    Program(
        "java",
        runs_any_code=True,
        options_come_first=True,
        has_word_options=True,
        options=[
            Value("-cp,-classpath,--class-path"),
            Flag("-version", effects=[PRINTS_VERSION]),
            Value("-jar", READ, effects=[ENDS_OPTIONS]),
        ],
    ),
]
