"""Limits on how much of a call is searched and kept, and cuts that split no secret."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

MAX_COMMAND_CHARS = 32_000
MAX_TEXT_CHARS = 2_000
MAX_INPUT_CHARS = 48_000
MAX_DEPTH = 12
_ITEM_CHARS = 8
_LONGEST_SECRET = 1_000
_COMMAND_FIELDS = ("command", "cmd", "script", "code")


def limit_of(field: str) -> int:
    return MAX_COMMAND_CHARS if field in _COMMAND_FIELDS else MAX_TEXT_CHARS


def head(text: str, limit: int) -> str:
    """Enough of `text` to mask its first `limit` characters, so that a huge text need not be searched whole.

    It reads on past the limit, and stops between two words if it can.
    """
    end = limit + _LONGEST_SECRET
    if len(text) <= end:
        return text
    last_break = max(text.rfind(separator, limit, end) for separator in " \n,")
    return text[: end if last_break < 0 else last_break + 1]


class Bounds:
    """Makes a copy of one input that JSON can hold, and that is small enough to search.

    Each text in it is a `head`, still to be masked and cut. `truncated` says whether any was over a limit.
    """

    def __init__(self) -> None:
        self.truncated = False
        self._room = MAX_INPUT_CHARS

    def copy(self, value: object, field: str = "", depth: int = 0) -> object:
        self._room -= _ITEM_CHARS
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, dict):
            return self._fields(value, depth)
        if isinstance(value, list | tuple):
            return self._items(value, field, depth)
        if not isinstance(value, int | float):
            return self._text(str(value), limit_of(field))
        if abs(value) < 1e30:
            self._room -= len(repr(value))
            return value
        self.truncated = True
        return None

    def _fields(self, fields: Mapping[object, object], depth: int) -> dict[str, object]:
        copied = {}
        for key, value in fields.items():
            if self._is_full(depth):
                break
            name = self._text(str(key), 200)
            copied[name] = self.copy(value, name, depth + 1)
        return copied

    def _items(self, items: Sequence[object], field: str, depth: int) -> list[object]:
        copied = []
        for item in items:
            if self._is_full(depth):
                break
            copied.append(self.copy(item, field, depth + 1))
        return copied

    def _is_full(self, depth: int) -> bool:
        is_full = self._room <= 0 or depth >= MAX_DEPTH
        self.truncated |= is_full
        return is_full

    def _text(self, text: str, limit: int) -> str:
        limit = max(0, min(limit, self._room))
        self.truncated |= len(text) > limit
        kept = head(text, limit)
        self._room -= len(kept)
        return kept
