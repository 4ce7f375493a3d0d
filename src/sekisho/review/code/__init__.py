"""Reading code that the agent wrote. A reader is an allow-list: it raises `Unsure` at whatever it does not know."""

from __future__ import annotations

import re

from sekisho.programs.catalogue import SYSTEM_FOLDERS
from sekisho.review.blocks.data import SHELLS
from sekisho.review.entry import Unsure
from sekisho.review.routine.files import check_files
from sekisho.review.step import Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.builtin import Review


def language_of(text: str) -> str:
    """`shell`, another interpreter's name, or nothing if the first line does more than plainly start one."""
    first = text.partition("\n")[0]
    if first[:2] != "#!":
        return "shell"  # as the shell takes a file that names no interpreter
    found = re.fullmatch(r"#! ?(/[\w/]+)/(?:env (?:-S )?)?([a-z]+)[\d.]*(?: -[eux]+(?:o pipefail)?)?\s*", first)
    if not found or found[1] not in SYSTEM_FOLDERS:
        return ""
    return "shell" if found[2] in SHELLS else found[2]


def check_code(language: str, text: str, folder: str, step: Step, review: Review) -> None:
    """`folder` is where the interpreter looks for modules first."""
    if language == "python":
        from sekisho.review.code import python

        python.check(text, folder, step, review)
    elif language == "node":
        from sekisho.review.code import javascript

        javascript.check(text, step, review)
    else:
        raise Unsure("its language cannot be read")


def check_path(name: str, writes: bool, step: Step, review: Review) -> None:
    """Hold a file that code opens to the same checks, and the same rules, as one on a command line."""
    if name in ("/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/null"):
        return
    if step.part.cwd is None or name[:1] == "~":
        raise Unsure("its code opens a file that cannot be placed")
    for part in review.ruled("Write" if writes else "Read", {"file_path": name}, step.part.cwd):
        if any(map(review.areas.holds_secret, part.files)):
            raise Unsure(f"its code opens {name}, which may hold secrets")
        check_files(Step(part), review)
        if writes:
            review.parts.append(part)  # so that whatever else on the line uses the file knows
