"""Roles that several families share: values that name a file or another machine."""

from __future__ import annotations

import re

from sekisho.effects.files import READ
from sekisho.programs.model import HOST, MAYBE_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word

# The reviewer looks for this in the code that an interpreter is given.
DESTROYING_QUERY = (
    r"(?i)\b(?:drop\s+(?:table|database|schema|keyspace|owned)|truncate\s|delete\s+from|flush(?:all|db)\b"
    r"|drop(?:database)?\(|deletemany\()"
)


def url(run: Run, word: Word) -> None:
    """A URL, which is a file of this machine if it starts with `file:`."""
    text = run.text(word)
    if text[:5].lower() != "file:":
        run.use(HOST, word)
        return
    from urllib.parse import unquote  # It is slow to import, and rarely needed.

    for name in choices_in(re.sub(r"(?is)^file:(//[^/]*)?|[?#].*", "", text)):
        run.use(READ, unquote(name))


def url_or_file(run: Run, word: Word) -> None:
    run.use(url if "://" in run.text(word) else MAYBE_FILE, word)


def choices_in(text: str) -> list[str]:
    """What curl makes of `a{b,c}`."""
    found = re.fullmatch(r"([^{]*)\{([^}]*)\}(.*)", text)
    return [found[1] + choice + found[3] for choice in found[2].split(",")] if found else [text]


def request_data(run: Run, word: Word) -> None:
    """Data in which `@file`, `name@file`, `name=@file` and `name=<file` stand for a file's content."""
    if found := re.match(r"(?s)[\w.\[\]-]*(?:=[@<]|@)(.+)", run.text(word)):
        names = (found[1], *found[1].partition(";")[0].split(",")[:16])
        for name in dict.fromkeys(names):
            run.use(READ, name.strip('"'))


def cloud_value(run: Run, word: Word) -> None:
    """`file://path` stands for a file's content. Any other value may still be a file."""
    text = run.text(word)
    if text.startswith(("file://", "fileb://")):
        run.use(READ, run.line.world.expand_home(text.partition("://")[2]))
    else:
        run.use(MAYBE_FILE, word)


def task_name(run: Run, word: Word) -> None:
    """The name of a task, unless it looks like a path or a setting."""
    if not set(run.text(word)).isdisjoint("=/."):
        run.use(MAYBE_FILE, word)


def remote_shell_text(run: Run, word: Word) -> None:
    """Text for a shell on another machine."""
    outer, run.starts_remotely = run.starts_remotely, True
    run.script(word)
    run.starts_remotely = outer
