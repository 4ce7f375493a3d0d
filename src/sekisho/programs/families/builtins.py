"""The shell's builtins, as far as they are like programs. What they do to the shell itself is in `analysis/`."""

from __future__ import annotations

import re

from sekisho.effects.parts import READ_ONLY, TRANSPARENT
from sekisho.programs.examples import Asks, Denied, NeedsNoRule
from sekisho.programs.model import (
    COMMAND,
    ENDS_OPTIONS,
    LISTS,
    NUMBER,
    SHELL_TEXT,
    SHELL_WORDS,
    TEXT,
    UNSAFE,
    Flag,
    Help,
    Program,
    Value,
)
from sekisho.programs.outputs import command_of, formatted
from sekisho.programs.secrets import Masking
from sekisho.syntax.bash.lexer import decode_escapes
from sekisho.syntax.words import all_known, sketch_of, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.line import Line
    from sekisho.effects.parts import Part
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word


def _command(run: Run) -> None:
    """`command -v` only looks names up."""
    if not run.command.has_effect(LISTS):
        run.wrapping = TRANSPARENT
        run.spawn(run.command.operands)


def _echoed(part: Part, line: Line) -> str | None:
    texts = sketches_of(command_of(part).operands)
    while texts and re.fullmatch(r"-[neE]+", texts[0]):
        del texts[0]
    return decode_escapes(" ".join(texts)) + "\n"


def _formatted(part: Part, line: Line) -> str | None:
    return formatted(sketches_of(command_of(part).operands))


def _program_path(part: Part, line: Line) -> str | None:
    operands = command_of(part).operands
    return "/usr/bin/" + sketch_of(operands[-1]) if operands else None


def _sequence(part: Part, line: Line) -> list[Word] | None:
    """`seq LAST` and `seq FIRST LAST`, with plain numbers."""
    numbers = all_known(command_of(part).operands) or []
    if len(numbers) not in (1, 2) or not all(re.fullmatch("[0-9]{1,9}", number) for number in numbers):
        return None
    first, last = int(numbers[0]) if len(numbers) == 2 else 1, int(numbers[-1])
    if not first <= last < first + 1000:  # BSD's seq counts down where GNU's prints nothing.
        return None
    return ["\n".join(map(str, range(first, last + 1)))]


PROGRAMS = [
    Program(
        "eval",
        runs_any_code=True,
        options_run_any_code=True,
        help=Help.NEVER,
        has_no_options=True,
        operands=[SHELL_WORDS],
        masking=[Masking(runs_arguments=True)],
        examples=[Denied("eval 'cat .env'", by="Read(.env)")],
    ),
    Program(
        "echo",
        kind=READ_ONLY,
        operands=[TEXT],
        has_no_options=True,
        probably_prints=_echoed,
        masking=[Masking(prints=True)],
        examples=[NeedsNoRule("echo --output=made")],
    ),
    Program(
        "printf",
        kind=READ_ONLY,
        operands=[TEXT],
        has_no_options=True,
        probably_prints=_formatted,
        masking=[Masking(prints=True)],
        examples=[NeedsNoRule("printf '%s\\n' a b")],
    ),
    Program(
        "true false : sleep whereis expr clear",
        kind=READ_ONLY,
        operands=[TEXT],
        has_no_options=True,
        examples=[NeedsNoRule("sleep 1")],
    ),
    Program(
        "which type",
        kind=READ_ONLY,
        operands=[TEXT],
        has_no_options=True,
        probably_prints=_program_path,
        finds_program=True,
        examples=[NeedsNoRule("which make")],
    ),
    Program(
        "seq",
        kind=READ_ONLY,
        operands=[TEXT],
        has_no_options=True,
        prints=_sequence,
        examples=[NeedsNoRule("for n in $(seq 3); do head -n $n notes.txt; done")],
    ),
    Program(
        "test [",
        kind=READ_ONLY,
        operands=[TEXT],
        has_no_options=True,
        prints_arguments=False,
        examples=[NeedsNoRule("test -f notes.txt")],
    ),
    Program(
        "jobs",
        kind=READ_ONLY,
        options=[Flag("-l -p -r -s"), Value("-x", SHELL_TEXT, effects=[ENDS_OPTIONS], unsafe=True)],
        operands=[TEXT],
        examples=[Asks("jobs -x make"), Denied("jobs -x rm a", by="Bash(rm *)")],
    ),
    Program("dirs", kind=READ_ONLY, options=[Flag("-l -p -v")], operands=[UNSAFE], examples=[NeedsNoRule("dirs -v")]),
    Program("wait", kind=READ_ONLY, operands=[TEXT], examples=[NeedsNoRule("wait")]),
    Program("pwd", kind=READ_ONLY, options=[Flag("-L -P")], operands=[TEXT], examples=[NeedsNoRule("pwd -P")]),
    Program(
        "cd chdir pushd popd",
        changes_directory=True,
        kind=READ_ONLY,
        is_file_utility=True,
        options=[Flag("-L -P")],
        operands=[TEXT],
        examples=[NeedsNoRule("cd src"), Asks("cd ../other")],
    ),
    Program(
        "export declare typeset local readonly",
        kind=READ_ONLY,
        prints_arguments=False,
        masking=[Masking(sets_variables=True)],
        options=[Flag("-x -r -g")],
        operands=[TEXT],
        examples=[NeedsNoRule("export CI=1")],
    ),
    Program("unset", kind=READ_ONLY, options=[Flag("-v -f")], operands=[TEXT], examples=[NeedsNoRule("unset NAME")]),
    Program(
        "read",
        kind=READ_ONLY,
        prints_arguments=False,
        options=[Flag("-r -s"), Value("-a -d -p"), Value("-n -N -t", NUMBER)],
        operands=[TEXT],
        examples=[Asks("read -n PATH")],
    ),
    Program(
        "mapfile readarray",
        kind=READ_ONLY,
        options=[Flag("-t"), Value("-d -n"), Value("-C", SHELL_TEXT, unsafe=True)],
        operands=[TEXT],
        examples=[Denied("mapfile -C 'rm a' lines", by="Bash(rm *)")],
    ),
    Program("getopts", operands=[TEXT], examples=[Asks("getopts ab: PATH")]),
    Program(
        "command",
        kind=READ_ONLY,
        options_come_first=True,
        handler=_command,
        probably_prints=_program_path,
        finds_program=True,
        options=[Flag("-p"), Flag("-v,-V", effects=[LISTS])],
        examples=[NeedsNoRule("command -v make"), Denied("command rm a", by="Bash(rm *)")],
    ),
    Program(
        "builtin noglob nocorrect nohup",
        is_wrapper=True,
        operands=[COMMAND],
        examples=[Denied("nohup rm a", by="Bash(rm *)")],
    ),
    Program(
        "exec",
        runs_any_code=True,
        options=[Flag("-c -l"), Value("-a")],
        operands=[COMMAND],
        examples=[Denied("exec -a name rm a", by="Bash(rm *)")],
    ),
    Program("trap alias", help=Help.NEVER, masking=[Masking(runs_arguments=True)], examples=[Asks("trap make EXIT")]),
]
