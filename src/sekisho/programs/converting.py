"""What document and media tools share. They take a URL wherever they take a file, and name an output after an input."""

from __future__ import annotations

import os
import re

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Unsure
from sekisho.programs.values import url

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word


def source(run: Run, word: Word) -> None:
    """A file to read, or a URL."""
    run.use(url if "://" in run.text(word) else READ, word)


def target(run: Run, word: Word) -> None:
    """A file to write, or a URL to send to."""
    run.use(url if "://" in run.text(word) else WRITE, word)


def stays_local(part: Part, project: Project) -> None:
    for word in part.sketch[1:]:
        if re.search(r"(?i)\b[a-z][a-z0-9+]*://", word):
            raise Unsure(f"it may connect to {word}")


def output_beside(suffix: str) -> Callable[[Run], None]:
    """A handler for `TOOL INPUT [OUTPUT]`, where the output is by default the input with another suffix."""

    def handler(run: Run) -> None:
        operands = run.command.operands
        run.operands(roles=[READ, WRITE])
        if len(operands) == 1:
            run.use(WRITE, os.path.splitext(run.text(operands[0]))[0] + suffix)

    return handler


def output_last(run: Run) -> None:
    """A handler for `TOOL INPUT... OUTPUT`."""
    run.operands(run.command.operands[:-1], [READ])
    run.operands(run.command.operands[-1:], [WRITE])
