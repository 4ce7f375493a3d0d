"""Stretches of a text: joining them and hiding them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    Span = tuple[int, int]

MASK = "***"


def merged(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with those that touch or overlap made one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return result


def shifted(spans: Iterable[Span], offset: int) -> list[Span]:
    return [(start + offset, end + offset) for start, end in spans]


def hidden(text: str, spans: Iterable[Span]) -> str:
    """`text` with the mask in place of each span."""
    parts = []
    position = 0
    for start, end in merged(spans):
        parts += [text[position:start], MASK]
        position = end
    return "".join(parts) + text[position:]
