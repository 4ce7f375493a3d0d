"""Shells, and the wrappers whose command does not simply follow their options."""

from __future__ import annotations

import re

from sekisho.effects.model import OTHER, READ, SEALED, SHELL, WRITE
from sekisho.programs.run import quoted
from sekisho.syntax.words import ENV, SPLIT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.analysis.search.state import State
    from sekisho.effects.model import Part
    from sekisho.programs.run import Run

# What dash reads in another way than bash does: `echo &>/dev/null rm x` runs `rm` there.
_BASH_SYNTAX = r"\[\[\s|(?<![$(])\(\(|&>|(?<![^\s=])\$'|\$'[^'\\]*\\|\w\+="
_BASH_BUILTINS = frozenset("pushd popd declare typeset let mapfile readarray builtin eval".split())


def shell(run: Run) -> None:
    command, part = run.command, run.part
    operands = command.operands
    while operands and operands[0][:1] in ("+", "-"):  # `+e`, `+o name`: the table knows only options with a dash
        part.refuse("option", operands[0])
        if "c" in operands[0]:
            command.imply("-c")
        operands = operands[2:] if operands[0][-1] in "oO" else operands[1:]
    if set(command.values("-o")) - {"pipefail", "errexit", "nounset"}:
        part.refuse("option", "-o")
    if command.has("-c") and operands:
        name = "".join(operands[1:2])
        if ENV in name:
            part.refuse("environment")  # every error starts with it
        state = run.state.inherited().assign("@", tuple(operands[1 if SPLIT in name else 2 :]))
        state = state.assign("0", name) if name else state
        first = len(run.line.parts)
        run.script(operands[0], state)
        if command.key in ("sh", "dash", "ash"):
            _as_dash(run, operands[0].replace("\\\n", ""), state, run.line.parts[first:])
        part.relay = SEALED if part.nature == OTHER else SHELL
        return
    part.relay = SEALED
    if (
        part.argv[1:] == ["-n", *operands]
        and command.key in ("bash", "sh", "dash")
        and operands
        and part.nature != OTHER
    ):
        if not run.kind(operands[0]):
            part.refuse("operand", operands[0])  # bash would look for it on PATH
        run.file(READ, operands[0])  # it only checks the syntax
        return
    part.refuse("program", command.key)
    source(run)


def _as_dash(run: Run, text: str, state: State, parts: list[Part]) -> None:
    """`parts` are what bash makes of `text`, but `sh` is dash on many systems."""
    if re.search(_BASH_SYNTAX, text) or any(map(_needs_bash, parts)):
        run.part.refuse("script", f"{run.command.key} program has syntax that only bash knows")
        plain = re.sub(r"(^|[;&|\n]\s?)\(\(", r"\1( (", text.replace("&>", "& >").replace("$'", "\\$'"))
        if plain != text:
            run.script(plain, state)


def _needs_bash(part: Part) -> bool:
    braced = [word for word in part.written if "{" in word.replace("${", "") and ("," in word or ".." in word)]
    return not (_BASH_BUILTINS.isdisjoint(part.argv[:1]) and set(braced) <= set(part.argv))


def source(run: Run) -> None:
    """A script in a file, or on standard input."""
    operands = [] if run.command.has("-s") else run.command.operands
    file = run.file(READ, operands[0]) if operands and operands[0] != "-" else None
    run.part.mentions += run.command.operands[1:]
    if file is None:
        run.script_from_input()
    elif writer := run.line.writers.get(file.path):
        from sekisho.analysis.search.outputs import printed

        run.script(printed(run.line, writer) or "")


def env(run: Run) -> None:
    """`env` and `sudo`: assignments, then a command."""
    command, words = run.command, run.command.operands
    if split := command.values("--split-string"):
        text = split[0].replace("\\_", " ")
        run.script(f"env {text} {quoted(words)}")
        return
    if command.has("--edit"):
        run.operands(words, [WRITE])
        return
    state = run.state.inherited()
    while words and ("=" in words[0] or words[0] == "-"):
        name, _, value = words[0].partition("=")
        state, words = state.assign(name, value, export=True), words[1:]
    if not words and command.key == "env":
        run.part.why = ("environment", "")
    run.state = state
    run.operands(words, ["command"])


def su(run: Run) -> None:
    """With no `-c`, the commands come from standard input; `runuser -u name` takes one as its operands."""
    if run.command.has("--user"):
        run.spawn(run.command.operands)
    elif not run.command.has("-c"):
        run.script_from_input()


def command(run: Run) -> None:
    """`command -v` only looks names up."""
    if "lists" not in run.effects and run.command.operands:
        run.part.refuse("operand", run.command.operands[0])
        run.spawn(run.command.operands)


def windows_shell(run: Run) -> None:
    """What `pwsh` or `cmd` is told to run, as the PowerShell reader sees the same call."""
    from sekisho.analysis.powershell.reader import Reader, follow
    from sekisho.analysis.search.outputs import fed_text

    line, part = run.line, run.part
    run.operands()
    if isinstance(line, Reader):
        return  # it looks inside by itself
    fed = fed_text(line, part.feed)
    literals = ["'" + re.sub("['‘-‛]", r"\g<0>\g<0>", word) + "'" for word in (fed or "", *part.argv[1:])]
    text = f"{literals[0]} | {run.command.family} {' '.join(literals[1:])}"
    line.spend(len(text))
    for inner in follow(text, run.cwd or line.origin, line.start, line.world):
        if inner.parent or inner.unreadable:
            inner.parent = inner.parent if inner.parent and inner.parent.parent else part
            inner.span, inner.remote = part.span, inner.remote or line.remote
            inner.files = [] if line.remote else inner.files
            line.parts.append(inner)
        else:
            part.files += [] if line.remote else inner.files  # cmd's redirects


def flock(run: Run) -> None:
    operands = run.command.operands
    if operands[1:2] in (["-c"], ["--command"]):
        run.operands([operands[0], *operands[2:]], ["probe", "script"])
    else:
        run.operands()


def keys(run: Run) -> None:
    """What `tmux send-keys` types, most likely at a shell."""
    meanings = {"Enter": "\n", "C-m": "\n", "C-j": "\n", "Space": " ", "C-c": "\n"}
    run.script("".join(meanings.get(key, key) for key in run.command.operands))
