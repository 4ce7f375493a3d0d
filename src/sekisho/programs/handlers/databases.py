"""Database shells, whose own commands can run programs and open files. SQL itself is not read."""

from __future__ import annotations

import re

from sekisho.analysis.search.outputs import fed_text
from sekisho.effects.model import READ, WRITE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.run import Run

_DOT_FILES = {"read": READ, "import": READ, "restore": READ, "open": READ, "load": READ}
_DOT_FILES |= dict.fromkeys(("output", "once", "save", "backup", "clone", "log"), WRITE)


def sqlite(run: Run) -> None:
    operands = run.command.operands
    for name in operands[:1]:
        run.role(READ if run.command.has("-readonly") else "arg", name.removeprefix("file:").partition("?")[0])
    for text in operands[1:] or [fed_text(run.line, run.part.feed) or ""]:
        dot_commands(run, text)


def dot_commands(run: Run, text: str) -> None:
    for name, rest in re.findall(r"(?m)^\.(\w{2,})[ \t]+(.*)", text):
        words = [word.strip("'\"") for word in rest.split() if word[0] != "-"]
        if "shell".startswith(name) or "system".startswith(name):
            run.script(rest)
        elif access := next((access for full, access in _DOT_FILES.items() if full.startswith(name)), None):
            if rest.lstrip("'\"")[:1] == "|":
                run.script(rest.strip("'\"")[1:])
            else:
                run.operands(words[:1], [access])
    for function, name in re.findall(r"(?i)\b(read|write)file\(\s*'([^']+)'", text):
        run.role(READ if function.lower() == "read" else WRITE, name)


def psql(run: Run, text: str) -> None:
    if found := re.match(r"(?s)\s*\\(!|i|include|o|out)\s+(.+)", text):
        run.role("shell" if found[1] == "!" else READ if found[1][0] == "i" else WRITE, found[2].strip())


def redis(run: Run) -> None:
    """Its commands ignore letter case, and a rule may spell one either way."""
    operands = run.command.operands
    if operands and not (run.part.parent and run.part.parent.argv[0] == run.part.argv[0]):
        for name in {operands[0].upper(), operands[0].lower()} - {operands[0]}:
            run.spawn([name if word == operands[0] else word for word in run.part.argv])
