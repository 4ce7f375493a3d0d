"""What may be kept of a call: its text with secrets masked and its size bounded."""

from __future__ import annotations

from sekisho.masking import head, mask, mask_input
from sekisho.masking.bounds import MAX_TEXT_CHARS, Bounds, limit_of

_CUT = "…"


class Excerpt:
    """Makes the copies for one call. Afterwards, `truncated` says whether its input lost anything but secrets."""

    __slots__ = ("truncated",)

    def __init__(self) -> None:
        self.truncated = False

    def of(self, value: object) -> object:
        """A copy of a tool's input that JSON can hold."""
        bounds = Bounds()
        masked = mask_input(bounds.copy(value))
        self.truncated |= bounds.truncated
        return _cut_texts(masked, "") if bounds.truncated else masked


def _cut_texts(value: object, field: str) -> object:
    if isinstance(value, dict):
        return {name: _cut_texts(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_cut_texts(item, field) for item in value]
    if isinstance(value, str) and len(value) > limit_of(field):
        return value[: limit_of(field)] + _CUT
    return value


def shortened(text: str, limit: int = MAX_TEXT_CHARS) -> str:
    """`text` masked, and then cut at `limit` characters."""
    searched = head(text, limit)
    masked = mask(searched)
    return masked if len(masked) <= limit and searched == text else masked[:limit] + _CUT
