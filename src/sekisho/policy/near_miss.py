"""Telling a slip of the hand from another name."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def near_miss(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is a slip for. It must be so close that a name newer than our lists is left alone."""
    from difflib import get_close_matches  # A hook needs it only for a mistyped name, and it is slow to import.

    typed = _plain(name)
    leeway = 2 if len(typed) > 12 else 1
    candidates = {_plain(one): one for one in known if abs(len(_plain(one)) - len(typed)) <= leeway}
    swapped = [text for text in candidates if text[:1] == typed[:1] and sorted(text) == sorted(typed)]
    close = swapped or get_close_matches(typed, candidates, 1, 0.85 if len(typed) > 6 else 0.75)
    return candidates[close[0]] if close else None


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
