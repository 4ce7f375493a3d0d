"""The interpreters of other languages."""

from __future__ import annotations

from sekisho.effects.files import READ
from sekisho.programs.actions import Action
from sekisho.programs.checks import console_is_routine
from sekisho.programs.examples import Asks, Denied
from sekisho.programs.model import (
    DIRECTORY,
    GIVES_CODE,
    MAYBE_FILE,
    PRINTS_VERSION,
    REPLACES_OPERAND,
    RUNS_NO_SCRIPT,
    WRITES_OPERANDS,
    Flag,
    Help,
    Language,
    OptionalValue,
    Program,
    Value,
)
from sekisho.syntax.words import sketch_of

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


def _php(run: Run) -> None:
    """The consoles of Laravel and Symfony are scripts in the project, with commands that their entries know."""
    run.operands()
    operands = run.command.operands
    script = sketch_of(operands[0]).removeprefix("./") if operands else ""
    if script == "artisan":
        run.spawn(["artisan", *operands[1:]])
    elif script == "bin/console":
        run.spawn(["console", *operands[1:]])


PROGRAMS = [
    Program(
        "perl",
        action=Action.RUN,
        language=Language.PERL,
        runs_any_code=True,
        options_come_first=True,
        handler=_line_editor,
        has_versions=True,
        options=[
            Flag("-p -n -a -w -s -c -W -X -l -T -t -u -U -0 -1 -2 -3 -4 -5 -6 -7"),
            Value("-I"),
            OptionalValue("-M -m -F -C -d -D -x"),
            Flag("-v,--version", effects=[PRINTS_VERSION]),
            Value("-e,-E", effects=[REPLACES_OPERAND, GIVES_CODE]),
            OptionalValue("-i", effects=[WRITES_OPERANDS]),
        ],
        examples=[
            Denied("perl -ne print .env", by="Read(.env)"),
            Denied("perl -pi -e s/a/b/ notes.txt", by="Edit(notes.txt)"),
        ],
    ),
    Program(
        "ruby",
        action=Action.RUN,
        language=Language.RUBY,
        runs_any_code=True,
        options_come_first=True,
        handler=_line_editor,
        has_versions=True,
        options=[
            Flag("-p -n -a -l -w -s"),
            Flag("-c", effects=[RUNS_NO_SCRIPT], action=Action.LINT),
            Value("-r -I -E"),
            OptionalValue("-0 -F -W -x"),
            Flag("-v,--version", effects=[PRINTS_VERSION]),
            Value("-e", effects=[REPLACES_OPERAND, GIVES_CODE]),
            OptionalValue("-i", effects=[WRITES_OPERANDS]),
            Value("-C", DIRECTORY),
        ],
        examples=[Denied("ruby -i -pe 1 notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "php",
        check=console_is_routine,
        action=Action.RUN,
        language=Language.PHP,
        handler=_php,
        runs_any_code=True,
        options_come_first=True,
        has_versions=True,
        options=[
            Flag("-l", effects=[RUNS_NO_SCRIPT], action=Action.LINT),
            Value("-d -S -t", action=Action.OTHER),
            Value("-r", effects=[GIVES_CODE]),
            Flag("-v,--version", effects=[PRINTS_VERSION]),
            Value("-c", MAYBE_FILE),
            Value("-f", READ),
        ],
        examples=[Denied("php -f .env", by="Read(.env)")],
    ),
    Program(
        "lua",
        language=Language.OTHER,
        runs_any_code=True,
        options_come_first=True,
        has_versions=True,
        options=[Value("-e", effects=[GIVES_CODE])],
        examples=[Asks("lua -e 'print(1)'")],
    ),
    Program(
        "luajit rscript osascript julia tclsh expect elixir groovy",
        language=Language.OTHER,
        runs_any_code=True,
        options_come_first=True,
        help=Help.NEVER,
        options=[Value("-e", effects=[GIVES_CODE])],
        examples=[Asks("osascript -e beep")],
    ),
    Program(
        "tsx ts-node",
        action=Action.RUN,
        language=Language.JAVASCRIPT,
        runs_any_code=True,
        options_come_first=True,
        help=Help.NEVER,
        options=[Value("-e,--eval", effects=[GIVES_CODE])],
        examples=[Asks("tsx --version")],
    ),
    Program(
        "ipython",
        language=Language.PYTHON,
        runs_any_code=True,
        options_come_first=True,
        help=Help.NEVER,
        options=[Value("-c", effects=[GIVES_CODE])],
        examples=[Asks("ipython --version")],
    ),
]
