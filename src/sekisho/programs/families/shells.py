"""Shells, and the builtin that runs a script in the present one."""

from __future__ import annotations

import re

from sekisho.effects.codes import Code
from sekisho.effects.files import READ
from sekisho.effects.parts import OPAQUE, SCRIPT
from sekisho.programs.actions import Action
from sekisho.programs.examples import Asks, Denied, NeedsNoRule
from sekisho.programs.model import (
    MAYBE_FILE,
    RUNS_INPUT,
    RUNS_NO_SCRIPT,
    SHELL_TEXT,
    Flag,
    Help,
    Language,
    Program,
    Value,
)
from sekisho.programs.secrets import Masking
from sekisho.syntax.words import ANY_WORDS, may_be_secret, sketch_of, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word

# What dash reads in another way than bash does: `echo &>/dev/null rm x` runs `rm` there.
_BASH_SYNTAX = r"\[\[\s|(?<![$(])\(\(|&>|(?<![^\s=])\$'|\$'[^'\\]*\\|\w\+="
_BASH_BUILTINS = frozenset("pushd popd declare typeset let mapfile readarray builtin eval".split())
_MAY_BE_DASH = ("sh", "dash", "ash")


def _shell(run: Run) -> None:
    command = run.command
    operands = _past_plus_options(run)
    if any(name not in ("pipefail", "errexit", "nounset") for name in command.values("-o")):
        run.part.object(Code.OPTION, "-o")
    if command.has("-c") and operands:
        _inline_script(run, operands[0], operands[1:])
    elif operands and run.part.argv[1:] == ["-n", *operands] and command.key in ("bash", "sh", "dash"):
        if not run.kind(operands[0]):
            run.part.object(Code.OPERAND, operands[0])  # Bash would look for it on PATH.
        run.wrapping = OPAQUE
        run.file(READ, operands[0])  # It only checks the syntax.
    else:
        run.part.object(Code.PROGRAM, command.key)
        _script_file(run)


def _past_plus_options(run: Run) -> list[Word]:
    """The operands after options such as `+e` and `+o name`. An entry lists only options with a dash."""
    operands = run.command.operands
    while operands and sketch_of(operands[0]).startswith(("+", "-")):
        option = run.text(operands[0])
        run.part.object(Code.OPTION, option)
        if "c" in option:
            run.command.imply("-c")
        operands = operands[2:] if option.endswith(("o", "O")) else operands[1:]
    return operands


def _inline_script(run: Run, text: Word, arguments: list[Word]) -> None:
    if arguments and may_be_secret(arguments[0]):
        run.part.object(Code.ENVIRONMENT)  # Every error message starts with `$0`.
    if arguments and run.part.globs:
        arguments = [*arguments, ANY_WORDS]  # A glob may match other names by then, which shifts the arguments.
    first = len(run.line.parts)
    run.wrapping = SCRIPT
    run.script(text, arguments)
    if run.command.key in _MAY_BE_DASH:
        _as_dash(run, sketch_of(text).replace("\\\n", ""), arguments, run.line.parts[first:])


def _as_dash(run: Run, text: str, arguments: list[Word], parts: list[Part]) -> None:
    """`parts` are what bash makes of `text`, but `sh` is dash on many systems."""
    if re.search(_BASH_SYNTAX, text) or any(map(_needs_bash, parts)):
        run.part.object(Code.SCRIPT, f"{run.command.key} program has syntax that only bash knows")
        plain = re.sub(r"(^|[;&|\n]\s?)\(\(", r"\1( (", text.replace("&>", "& >").replace("$'", "\\$'"))
        if plain != text:
            run.script(plain, arguments)


def _needs_bash(part: Part) -> bool:
    if part.argv and part.argv[0] in _BASH_BUILTINS:
        return True
    braced = [word for word in part.written if "{" in word.replace("${", "") and ("," in word or ".." in word)]
    return any(word not in part.argv for word in braced)


def _script_file(run: Run) -> None:
    """A script in a file, or on standard input."""
    operands = [] if run.command.has("-s") else run.command.operands
    file = run.file(READ, operands[0]) if operands and operands[0] != "-" else None
    run.part.mentions += sketches_of(run.command.operands[1:])
    if file is None:
        run.script_from_input()
    elif text := run.line.likely_content(file.path):
        run.script(text)


def _windows_shell(run: Run) -> None:
    run.operands()
    run.line.start_powershell(run.part, run.cwd)


_SHELL = [
    Flag("-e -u -l --login --noprofile --norc"),
    Flag("-c -n", effects=[RUNS_NO_SCRIPT]),
    Flag("-s", effects=[RUNS_NO_SCRIPT, RUNS_INPUT]),
    Value("-o"),
    Flag("-x -v", unsafe=True, action=Action.RUN),
    Flag("-i -f -a -m -k --posix", unsafe=True),
    Value("-O", MAYBE_FILE, unsafe=True),
    Value("--rcfile,--init-file", READ, unsafe=True),
]

PROGRAMS = [
    Program(
        "source,.",
        action=Action.RUN,
        language=Language.SHELL,
        needs_exact_rule=True,
        options_come_first=True,
        handler=_script_file,
        help=Help.NEVER,
        examples=[Denied(". ./x", by="Bash(source *)")],
    ),
    Program(
        "sh bash zsh dash ksh ash",
        action=Action.RUN,
        language=Language.SHELL,
        is_wrapper=True,
        options_come_first=True,
        cluster_values_follow=True,
        handler=_shell,
        masking=[Masking(script_with="-c --command")],
        options=_SHELL,
        examples=[
            NeedsNoRule("bash -n notes.txt"),
            Asks("bash -n missing"),
            Denied("bash -oc pipefail 'rm a'", by="Bash(rm *)"),
        ],
    ),
    Program(
        "fish csh tcsh mksh nu",
        language=Language.OTHER_SHELL,
        runs_any_code=True,
        masking=[Masking(script_with="-c --command")],
        options=[Flag("-l -i -f"), Value("-c,--command", SHELL_TEXT, effects=[RUNS_NO_SCRIPT])],
        operands=[READ, MAYBE_FILE],
        examples=[Denied("fish -c 'rm a'", by="Bash(rm *)")],
    ),
    Program(
        "pwsh powershell cmd",
        runs_any_code=True,
        handler=_windows_shell,
        help=Help.NEVER,
        examples=[
            Denied("pwsh -NoProfile -c \"bash -c 'rm a'\"", by="Bash(rm *)"),
            Denied("pwsh -Command 'Get-Content .env'", by="Read(.env)"),
            Denied("echo 'gc .env' | pwsh -", by="Read(.env)"),
            Denied("cmd.exe /c 'type .env'", by="Read(.env)"),
        ],
    ),
    Program(
        "convertto-securestring",
        help=Help.NEVER,
        masking=[Masking(operands_from=0)],
        examples=[Asks("ConvertTo-SecureString text")],
    ),
]
