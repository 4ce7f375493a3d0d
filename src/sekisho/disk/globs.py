"""Wildcards within one name, as the shell, find and gitignore write them.

Patterns come from a model or from a repository, so matching never backtracks: no pattern can make it slow.
"""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\s",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
# One star, question mark, bracket expression (with its negation and its members as groups) or other character.
_TOKEN = r"(?s)\*|\?|\[([!^]?+)(\]?+(?>(?:\[:[a-z]+:\]|\[=.=\]|\[\.[^\]]{1,32}\]|\\.|[^\]]){0,256}))\]|\\?."


def escape(text: str) -> str:
    for char in "\\*?[]":
        if char in text:
            text = text.replace(char, "\\" + char)
    return text


def unescape(pattern: str) -> str:
    return re.sub(r"(?s)\\(.)", r"\1", pattern) if "\\" in pattern else pattern


def has_wildcard(pattern: str) -> bool:
    if "\\" in pattern:
        pattern = re.sub(r"(?s)\\.", "_", pattern)
    return "*" in pattern or "?" in pattern or "]" in pattern.partition("[")[2]


def fold(text: str) -> str:
    """One spelling for all that a case-insensitive file system takes for the same name."""
    if text.isascii():
        return text.lower()
    import unicodedata

    return unicodedata.normalize("NFC", text).casefold()


def joins(pieces: Sequence[str], text: str) -> bool:
    """Whether `text` is the pieces in order with anything between them: `pattern.split("*")` matched."""
    if len(pieces) == 1:
        return text == pieces[0]
    position, end = len(pieces[0]), len(text) - len(pieces[-1])
    if position > end or not text.startswith(pieces[0]) or not text.endswith(pieces[-1]):
        return False
    for piece in pieces[1:-1]:
        position = text.find(piece, position, end)
        if position < 0:
            return False
        position += len(piece)
    return True


def literal_runs(pattern: str) -> list[str]:
    """The plain text before, between and after the wildcards: `a*b?` gives "a", "b" and ""."""
    if "?" not in pattern and "[" not in pattern and "\\" not in pattern:
        return pattern.split("*")
    runs = [""]
    for token in re.finditer(_TOKEN, pattern):
        if token[0] in ("*", "?") or token[2] is not None:
            runs.append("")
        else:
            runs[-1] += token[0][-1]
    return runs


def matcher(pattern: str) -> Callable[[str], object]:
    """A test for `*`, `?`, `[...]` and backslash escapes. An unclosed bracket is an ordinary character."""
    if "?" not in pattern and "[" not in pattern and "\\" not in pattern:
        pieces = pattern.split("*")
        if len(pieces) == 2 and not pieces[0]:  # Most patterns are like `*.py`.
            return lambda text: text.endswith(pieces[1])
        return lambda text: joins(pieces, text)
    runs = [""]
    for token in re.finditer(_TOKEN, pattern):
        if token[0] == "*":
            runs.append("")
        elif token[2] is not None:
            runs[-1] += _bracket(token[2], negated=bool(token[1]))
        else:
            runs[-1] += "." if token[0] == "?" else re.escape(token[0][-1])
    # Each run between two stars is taken at the first place where it fits, and never tried at another.
    middle = "".join(f"(?>.*?{run})" for run in runs[1:-1])
    return re.compile(runs[0] + middle + (".*" + runs[-1] if len(runs) > 1 else ""), re.DOTALL).fullmatch


def _bracket(members: str, negated: bool) -> str:
    ranges = ""
    if re.search(r"\[[=.].+[=.]\]", members):
        return "."  # An equivalence class or a collating symbol depends on the locale, so it may match anything.
    for name, low, high in re.findall(r"(?s)\[:([a-z]+):\]|\\?(.)(?:-\\?(.))?", members):
        if name:
            ranges += _CLASSES.get(name, "")
        else:
            ranges += re.escape(low) + ("-" + re.escape(high) if high > low else "")
    return f"[{'^' if negated else ''}{ranges}]" if ranges else "(?!)"
