"""What an expression or a pipeline stage gives, as far as it is known."""

from __future__ import annotations

from sekisho.syntax.sketch import ENV, SPLIT, TEXT, blur

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.analysis.powershell.paths import Listing

EXACT = "exact"  # just these strings, in which markers may stand for unknown stretches
SOME = "some"  # some of these strings, or of the names in `listings`
FILES = "files"  # some of the file objects in `listings`
STRINGS = "strings"  # unknown text or numbers, but no file objects
OBJECTS = "objects"  # anything


class Value:
    __slots__ = ("kind", "items", "listings")

    def __init__(self, kind: str, items: Sequence[str] = (), listings: Sequence[Listing] = ()) -> None:
        self.kind = kind
        self.items = items
        self.listings = listings

    @property
    def is_secret(self) -> bool:
        return any(ENV in item for item in self.items)

    @property
    def is_text(self) -> bool:
        return self.kind not in (FILES, OBJECTS)

    @property
    def words(self) -> list[str]:
        """As the arguments of a program."""
        return list(self.items) if self.kind == EXACT else [blur(*self.items) + SPLIT]

    @property
    def text(self) -> str:
        """As part of a string."""
        return " ".join(self.items) if self.kind == EXACT else blur(*self.items)

    def some(self) -> Value:
        """Any number of its elements."""
        return Value(SOME, self.items) if self.kind == EXACT else self


def exactly(*items: str) -> Value:
    return Value(EXACT, items)


def together(values: Sequence[Value]) -> Value:
    """The elements of all the values, in one array."""
    if len(values) == 1:
        return values[0]
    kinds = {value.kind for value in values}
    items = [item for value in values for item in value.items]
    listings = [listing for value in values for listing in value.listings]
    if kinds <= {EXACT, SOME} or kinds == {FILES}:
        return Value(EXACT if kinds <= {EXACT} else FILES if FILES in kinds else SOME, items, listings)
    return Value(STRINGS if all(value.is_text for value in values) else OBJECTS, [blur(*items)])


def array(values: Sequence[Value]) -> Value:
    """The values between commas. An array among them stays one element, whose text is none of its own items."""
    is_flat = all(value.kind != EXACT or len(value.items) == 1 for value in values)
    return together(values) if is_flat else together(values).some()


ANY_TEXT = Value(STRINGS, [TEXT])
ANYTHING = Value(OBJECTS, [TEXT])
