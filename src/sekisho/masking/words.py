"""A shell word's value, with the way back from each of its characters to the text that was written."""

from __future__ import annotations

import re

from sekisho.masking.spans import merged
from sekisho.syntax.bash.lexer import decode_escapes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from sekisho.masking.spans import Span

_ESCAPES = {
    "": r"(?s)\\.",
    '"': r'\\[$`"\\\n]',
    "$'": r"(?s)\\(?:x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|[0-7]{1,3}|.)",
}
_ORDINARY = r"""[^'"\\$`<>}]+|(?s:.)"""
_COMMAND_OUTPUT = "$_"  # stands for a substitution, whose commands are searched where they are written


class Piece:
    """`text` is what the source holds from `start` to `end`. What the shell replaces is not `literal`."""

    __slots__ = ("text", "start", "end", "literal")

    def __init__(self, text: str, start: int, end: int, literal: bool = True) -> None:
        self.text = text
        self.start = start
        self.end = end
        self.literal = literal


class Word:
    """`text` is the word without its quotes and escapes. A variable stands in it as it was written."""

    __slots__ = ("pieces", "text", "starts_quoted", "_places")

    def __init__(self, pieces: list[Piece], starts_quoted: bool = False) -> None:
        self.pieces = pieces
        self.text = "".join([piece.text for piece in pieces])
        self.starts_quoted = starts_quoted
        self._places: list[tuple[Piece, int]] = []

    @classmethod
    def plain(cls, text: str, start: int) -> Word:
        return cls([Piece(text, start, start + len(text))])

    def written_at(self, start: int, end: int) -> list[Span]:
        """Where `text[start:end]` is written. Quotes and expansions are left out, so masking never removes them."""
        spans = []
        for piece, offset in self._characters(start, end):
            if piece.literal and len(piece.text) == piece.end - piece.start:
                spans.append((piece.start + offset, piece.start + offset + 1))
            elif piece.literal:
                spans.append((piece.start, piece.end))
        return merged(spans)

    def expansions(self, start: int, end: int) -> list[Piece]:
        return [piece for piece, offset in self._characters(start, end) if not piece.literal and offset == 0]

    def _characters(self, start: int, end: int) -> list[tuple[Piece, int]]:
        if not self._places:  # Most words hold no secret, and never need this.
            self._places = [(piece, offset) for piece in self.pieces for offset in range(len(piece.text))]
        return self._places[start:end]


def read_word(source: str, start: int, end: int, expansions: Mapping[int, int]) -> Word:
    """The word at `source[start:end]`. `expansions` maps the start of each expansion to its end."""
    written = source[start:end]
    if not expansions and "'" not in written and '"' not in written and "\\" not in written:
        return Word.plain(written, start)
    pieces = []
    position, quote = start, ""
    while position < end:
        if position in expansions:
            piece = _expansion(source, position, expansions[position])
        elif mark := _quote_mark(source, position, quote):
            quote = "" if quote else mark
            position += len(mark)
            continue
        else:
            piece = _literal(source, position, end, quote)
        pieces.append(piece)
        position = piece.end
    return Word(pieces, starts_quoted=written[0] in "'\"")


def _expansion(source: str, start: int, end: int) -> Piece:
    text = source[start:end]
    return Piece(_COMMAND_OUTPUT if "(" in text or "`" in text else text, start, end, literal=False)


def _quote_mark(source: str, position: int, quote: str) -> str:
    """The mark at `position` that closes `quote`, or that opens one if none is open."""
    marks = [quote[-1]] if quote else ["'", '"', "$'"]
    return next((mark for mark in marks if source.startswith(mark, position)), "")


def _literal(source: str, start: int, end: int, quote: str) -> Piece:
    if source[start] == "\\" and quote != "'" and (escape := re.compile(_ESCAPES[quote]).match(source, start, end)):
        text = decode_escapes(escape[0]) if quote == "$'" else escape[0][1].strip("\n")
        return Piece(text, start, escape.end())
    found = re.compile(_ORDINARY).match(source, start, end)
    assert found
    return Piece(found[0], start, found.end())
