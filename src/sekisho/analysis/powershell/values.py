"""What an expression or a pipeline stage gives, as far as it is known.

What must hold: a value covers all that the expression can really give, and what is made from a possible secret stays a
possible secret.
"""

from __future__ import annotations

from enum import Enum, auto

from sekisho.syntax.sketch import SPLIT
from sekisho.syntax.words import ANY_TEXT, Unknown, made_from, may_be_secret, sketches_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from sekisho.analysis.powershell.listings import Listing
    from sekisho.syntax.words import Word


class Shape(Enum):
    EXACT = auto()  # Just these words.
    SOME = auto()  # Some of these words, or of the names in the listings.
    FILES = auto()  # Some of the file objects in the listings.
    STRINGS = auto()  # Unknown text or numbers, but no file objects.
    OBJECTS = auto()  # Anything.


EXACT, SOME, FILES, STRINGS, OBJECTS = Shape


class Value:
    __slots__ = ("shape", "items", "listings")

    def __init__(self, shape: Shape, items: Sequence[Word] = (), listings: Sequence[Listing] = ()) -> None:
        self.shape = shape
        self.items = items
        self.listings = listings

    @property
    def may_be_secret(self) -> bool:
        return any(map(may_be_secret, self.items))

    @property
    def is_text(self) -> bool:
        return self.shape not in (FILES, OBJECTS)

    @property
    def is_one_word(self) -> bool:
        return self.shape is EXACT and len(self.items) == 1

    @property
    def words(self) -> list[Word]:
        """The value as the arguments of a program."""
        return list(self.items) if self.shape is EXACT else [Unknown(made_from(*self.items).sketch + SPLIT)]

    @property
    def text(self) -> Word:
        """The value as part of a string."""
        return joined_by(" ", self.items) if self.shape is EXACT else made_from(*self.items)

    def some(self) -> Value:
        """Any number of its elements."""
        return Value(SOME, self.items) if self.shape is EXACT else self

    def unknown(self) -> Value:
        """What an operation may make of it. Text gives only text."""
        return ANY_STRINGS if self.is_text else ANYTHING


ANY_STRINGS = Value(STRINGS, [ANY_TEXT])
ANYTHING = Value(OBJECTS, [ANY_TEXT])


def joined_by(separator: str, words: Iterable[Word]) -> Word:
    return word_from(separator.join(sketches_of(words)))


def exactly(*items: Word) -> Value:
    return Value(EXACT, items)


def together(values: Sequence[Value]) -> Value:
    """The elements of all the values, in one array."""
    if len(values) == 1:
        return values[0]
    shapes = {value.shape for value in values}
    items = [item for value in values for item in value.items]
    listings = [listing for value in values for listing in value.listings]
    if shapes <= {EXACT}:
        return Value(EXACT, items)
    if shapes <= {EXACT, SOME}:
        return Value(SOME, items, listings)
    if shapes == {FILES}:
        return Value(FILES, items, listings)
    return Value(STRINGS if all(value.is_text for value in values) else OBJECTS, [made_from(*items)])


def array(values: Sequence[Value]) -> Value:
    """The values between commas. An array among them stays one element, whose text is none of its own items."""
    is_flat = all(value.shape is not EXACT or value.is_one_word for value in values)
    return together(values) if is_flat else together(values).some()
