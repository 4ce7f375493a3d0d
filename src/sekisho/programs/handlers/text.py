"""Programs that take a small program of their own."""

from __future__ import annotations

import re

from sekisho.effects.model import READ, WRITE
from sekisho.syntax.words import fill, is_bounded, may_be_option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sekisho.programs.arguments import Command
    from sekisho.programs.run import Run
    from sekisho.syntax.reading import Reading

_LINES = r"(?:\s*(?:[0-9\ud802]+(?:,[0-9\ud802]+)?)?p\s*(?:;|$))+"


def _program(run: Run, read: Callable[[str], Reading], texts: list[str]) -> list[str]:
    """Judge a program given by option or as the first operand, and return the other operands."""
    operands = run.command.operands
    if "given" not in run.effects:
        texts, operands = operands[:1], operands[1:]
    text = "\n".join(texts)
    if not is_bounded(text):
        run.part.refuse("unknown-script")
        text = fill(text, "")  # what is known of it may still name a file
    reading = read(text)
    if reading.doubt:
        run.part.refuse("script", f"{run.command.key} program {reading.doubt}")
    for access, names in ((READ, reading.reads), (WRITE, reading.writes)):
        for name in names:
            run.file(access, name)
    for command in reading.commands:
        run.part.exact = True
        run.script(command)
    return operands


def sed(run: Run) -> None:
    import sekisho.syntax.sed as language  # this form is the quickest to repeat

    command, read = run.command, language.read
    scripts = command.values("-e")
    suffixes = _backup_suffixes(run, read, scripts) if command.has("-i") else []
    if command.late and command.operands and any("given" in option.effects for option, _ in command.late):
        run.part.refuse("option", "-e")  # after an operand, which to BSD is then the script
    for name in _program(run, read, scripts):
        if not suffixes:
            if (name != "-" or run.kind(name)) and (file := run.file(READ, name)):
                file.as_edit = not _prints_lines(command)
            continue
        file = run.file(WRITE, name)
        for original in (name, file.path) if file and command.has("--follow-symlinks") else (name,):
            for suffix in filter(None, suffixes):
                run.file(WRITE, suffix.replace("*", original) if "*" in suffix else original + suffix)


def _backup_suffixes(run: Run, read: Callable[[str], Reading], scripts: list[str]) -> list[str]:
    """The values of `-i`. BSD takes the word after it for one: `sed -i '' ...`, `sed -i .bak ...`."""
    argv, operands, suffixes = run.part.argv, run.command.operands, run.command.values("-i")
    after = next((argv[n + 1] for n, word in enumerate(argv[:-1]) if re.fullmatch("-[nErsuz]*i", word)), None)
    if operands[:1] == [after] and (not after or (after[0] == "." and not scripts)):
        suffixes.append(operands.pop(0))
        if not after and not scripts and operands and run.kind(operands[0]):
            run.file(WRITE, operands[0])  # to GNU the empty word is the script, and this is a file
    elif after is not None and not scripts and len(operands) > 2:
        for name in read(operands[1]).writes:  # to BSD the script is the suffix, and the first file the script
            run.file(WRITE, name)
    return suffixes


def _prints_lines(command: Command) -> bool:
    """`sed -n 1,5p`, the one form whose files Claude Code does not hold to `Edit` rules."""
    return command.has("-n") and not command.has("-e") and bool(re.fullmatch(_LINES, command.operands[0]))


def awk(run: Run) -> None:
    from sekisho.syntax.awk import read

    for name in _program(run, read, run.command.values("-e")):
        if not re.match(r"[A-Za-z_][A-Za-z_0-9]*=", name):
            run.role(WRITE if "inplace" in run.command.values("-i") else READ, name)
            if name.startswith("/inet"):
                run.part.refuse("socket", name)
    run.part.exact = run.part.exact or run.part.why[0] == "script"


def jq(run: Run) -> None:
    """With `-f` the first operand is the program's file. After `--args`, operands are text."""
    from sekisho.syntax.jq import read

    if run.command.has("-f"):
        run.part.refuse("option", "-f")
    for name in _program(run, read, []):
        if not run.command.has("--args", "--jsonargs") or run.kind(name) or "/" in name or not is_bounded(name):
            run.role(READ, name)


def yq(run: Run) -> None:
    """The expression may be left out, so a lone operand may be a file."""
    operands = run.command.operands
    operands = operands[1:] if operands[:1] in (["e"], ["eval"], ["ea"], ["eval-all"]) else operands
    lone = len(operands) == 1 and run.part.feed is None
    run.operands(operands if lone or run.command.has("--from-file") else operands[1:])


def strings(run: Run) -> None:
    """Binutils read more arguments from `@file`."""
    for word in run.part.argv[1:]:
        if word[:1] == "@" or may_be_option(word):
            run.part.refuse("operand", word)
            run.role(READ, word.removeprefix("@"))
    run.operands()
