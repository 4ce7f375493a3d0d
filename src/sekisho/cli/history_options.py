"""What `replay` and `suggest` share on the command line: which history to read, and saying what was read."""

from __future__ import annotations

import sys
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sekisho.advice.past import History
from sekisho.cli.display import counted
from sekisho.disk.world import World
from sekisho.visible import visible_line

_QUIET_SECONDS = 1.0
_ERASE_LINE = "\x1b[K"


def positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 10**9:
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def add_history_options(parser: ArgumentParser) -> None:
    summary = "transcript files or folders (default: this project's transcripts and journal)"
    parser.add_argument("transcripts", nargs="*", metavar="TRANSCRIPT", help=summary)
    parser.add_argument("--days", type=positive, metavar="N", help="only the calls of the last N days")
    parser.add_argument("--json", action="store_true", help="answer in JSON")


@contextmanager
def open_history(arguments: Namespace, start: str, world: World) -> Iterator[History]:
    """A long read shows its progress on standard error: in place on a terminal, else as a line now and then."""
    terminal = sys.stderr.isatty()
    due = time.monotonic() + _QUIET_SECONDS * (1 if terminal else 5)
    was_shown = False

    def progress(done: int, total: int) -> None:
        nonlocal due, was_shown
        if (now := time.monotonic()) >= due:
            due, was_shown = now + (0.2 if terminal else 10), True
            line = f"Reading transcripts: {done / 1e6:,.0f} of {max(done, total) / 1e6:,.0f} MB"
            print(line, end="\r" if terminal else "\n", file=sys.stderr, flush=True)

    since = time.time() - arguments.days * 86400 if arguments.days else None
    try:
        yield History(start, world, arguments.transcripts, since, progress)
    finally:
        if terminal and was_shown:
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)


def history_as_json(history: History) -> dict[str, Any]:
    names = ("transcripts", "journal_calls", "damaged", "unreadable")
    return {name: getattr(history, name) for name in names}


def history_as_text(history: History, calls: int) -> str:
    text = f"{counted(calls, 'call')} from {counted(history.transcripts, 'transcript')}"
    if history.journal_calls:
        text += " and the journal"
    skipped = [(history.damaged, "damaged line"), (len(history.unreadable), "unreadable file")]
    text += "".join(f"; {counted(count, noun)} skipped" for count, noun in skipped if count) + "."
    notes = (f"{visible_line(path)} is not a readable file of UTF-8 text." for path in history.unreadable[:5])
    return "\n".join([text, *notes])
