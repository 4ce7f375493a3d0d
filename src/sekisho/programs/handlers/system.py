"""Programs that only look, unless their arguments say otherwise."""

from __future__ import annotations

import re
import sys

from sekisho.effects.model import READ
from sekisho.syntax.words import TOKEN, is_bounded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.run import Run

_SIGNALS = {"HUP": "1", "INT": "2", "QUIT": "3", "KILL": "9", "TERM": "15"}


def date(run: Run) -> None:
    """An operand sets the clock, and `-f` is a file, unless BSD's `-j` comes first. GNU's date refuses `-j`."""
    if run.part.argv[1:2] in (["-j"], ["-ju"], ["-jf"], ["-juf"]):
        return
    for name in run.command.values("-f"):
        run.part.refuse("option", "-f")
        run.role(READ, name)
    for operand in run.command.operands:
        if operand[:1] != "+":
            run.part.refuse("operand", operand)


def ps(run: Run) -> None:
    """The BSD-style `e` shows each process's environment. Linux's ps tries that style on whatever it cannot parse."""
    command = run.command
    for operand in command.operands:
        if not re.fullmatch(f"[auxwfrjlvmc]+|[0-9,{TOKEN}]+", operand):
            run.part.refuse("operand", operand)
    if command.has("-e"):
        others = {option.name for option, _ in command.options} - {"-e", "-w", "--sort", "--no-headers", "--forest"}
        if command.operands or "bsd" in sys.platform or not (others <= {"-o"} or others <= {"-f", "-F", "-l", "-H"}):
            run.part.refuse("environment")
    for column in command.values("-o"):
        if "env" in column.lower() or not is_bounded(column):
            run.part.refuse("environment")


def selector(run: Run, value: str) -> None:
    """The value of an option that is a flag in ps's BSD style, where `-auxe` is not the user `xe`."""
    if not is_bounded(value) or re.fullmatch(r"-.*|[acfghjlmnrsuvwxA-Z]*e[acefghjlmnrsuvwxA-Z]*([kopqtOUN].*)?", value):
        run.part.refuse("environment")


def lsof(run: Run) -> None:
    """`@host` is looked up, and `+m` and its kin are options."""
    for word in run.part.argv[1:]:
        if "@" in word or word[:1] == "+" or word[:2] == "-D" or not is_bounded(word):
            run.part.refuse("operand", word)


def man(run: Run) -> None:
    for operand in run.command.operands:
        if "/" in operand or run.command.has("-l") or not is_bounded(operand):
            run.part.refuse("operand", operand)
            run.role(READ, operand)


def kill(run: Run) -> None:
    """`-KILL`, `-SIGKILL` and `-s KILL` are `-9`."""
    command = run.command
    number = command.spec.option("-NUM")
    named = [word[1:] for word in run.part.argv[1:] if word[:1] == "-"]
    for name in named + command.values("--signal"):
        name = name.upper().removeprefix("SIG")
        if number and (name in _SIGNALS or name.isdecimal()):
            command.options.append((number, _SIGNALS.get(name, name)))
