"""A word of a command is known or unknown, and its type says which.

A known word is a `str`. One that holds a value which exists only when the line runs is an `Unknown`. It has no string
methods and equals no string, so the type checker finds any code that would take it for its text.
"""

from __future__ import annotations

from sekisho.syntax.sketch import ENV, MARKERS, SPLIT, TEXT, TOKEN, blur, is_bounded, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


class Unknown:
    """A word with at least one gap. `sketch` is its known text, with a marker in each gap."""

    __slots__ = ("sketch",)

    def __init__(self, sketch: str) -> None:
        self.sketch = sketch

    @property
    def is_bounded(self) -> bool:
        """Whether every gap is a number, a hash or a date."""
        return is_bounded(self.sketch)

    @property
    def may_split(self) -> bool:
        """Whether it may become several words, or none, as an unquoted `$(cat list)` does."""
        return SPLIT in self.sketch

    @property
    def may_vanish(self) -> bool:
        return self.may_split and not self.sketch.strip(MARKERS)

    @property
    def may_be_option(self) -> bool:
        return self.sketch[0] in (TEXT, ENV) or self.may_split

    @property
    def may_be_secret(self) -> bool:
        """Whether a gap is filled from the environment."""
        return ENV in self.sketch

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Unknown) and other.sketch == self.sketch

    def __hash__(self) -> int:
        return hash(self.sketch)

    def __repr__(self) -> str:
        return f"Unknown({self.sketch!a})"


Word = str | Unknown

ANY_TEXT = Unknown(TEXT)
ANY_WORDS = Unknown(TEXT + SPLIT)
ANY_NUMBER = Unknown(TOKEN)  # A hash or a date counts as a number too.
FROM_ENVIRONMENT = Unknown(ENV)


def sketch_of(word: Word) -> str:
    return word if isinstance(word, str) else word.sketch


def sketches_of(words: Iterable[Word]) -> list[str]:
    return [word if isinstance(word, str) else word.sketch for word in words]


def word_from(sketch: Word) -> Word:
    """The word that a sketch stands for. A word stays as it is."""
    if isinstance(sketch, Unknown) or sketch.isascii() or is_known(sketch):
        return sketch
    return Unknown(sketch)


def joined(*words: Word) -> Word:
    """The words as one, with nothing between them."""
    return word_from("".join(sketches_of(words)))


def made_from(*words: Word) -> Unknown:
    """Unknown text that is computed from `words`. It may be a secret if one of them may."""
    return Unknown(blur(*sketches_of(words)))


def unknowns_among(words: Iterable[Word]) -> list[Unknown]:
    unknowns = []
    for word in words:
        if isinstance(word, Unknown):
            unknowns.append(word)
    return unknowns


def all_known(words: Iterable[Word]) -> list[str] | None:
    """The words, if every one is known."""
    known = []
    for word in words:
        if isinstance(word, Unknown):
            return None
        known.append(word)
    return known


def is_unbounded(word: Word) -> bool:
    """Whether the word has a gap that any text could fill."""
    return isinstance(word, Unknown) and not word.is_bounded


def may_split(word: Word) -> bool:
    return isinstance(word, Unknown) and word.may_split


def may_be_option(word: Word) -> bool:
    """Whether a gap could put an option here. A known option is not meant."""
    return isinstance(word, Unknown) and word.may_be_option


def may_be_secret(word: Word) -> bool:
    return isinstance(word, Unknown) and word.may_be_secret
