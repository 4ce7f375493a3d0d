"""The terminal: colour, width and questions. A pipe gets plain text."""

from __future__ import annotations

import os
import sys
from unicodedata import combining, east_asian_width

_CODES = {"allow": "32", "ask": "33", "deny": "31", "bold": "1", "dim": "2"}


def paint(text: str, *styles: str) -> str:
    """`text`, which must already be safe to show, in the colour of a verdict, or bold or dim."""
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    return f"\x1b[{';'.join(_CODES[style] for style in styles)}m{text}\x1b[0m"


def answer_to(question: str) -> str:
    """What the person types; empty at the end of input. The question is seen even when the output is piped."""
    sys.stdout.flush()
    print(question, end=" ", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if not line:
        print(file=sys.stderr)
    return line.strip()


def agrees_to(question: str) -> bool:
    return answer_to(f"{question} [y/N]").lower() in ("y", "yes")


def columns() -> int:
    """How wide a line may be. In a pipe there is no limit."""
    if not sys.stdout.isatty():
        return sys.maxsize
    return max(os.get_terminal_size(sys.stdout.fileno()).columns or 80, 40)


def width(text: str) -> int:
    """How many columns `text` takes."""
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(char) in ("W", "F") else 1 for char in text if not combining(char))
