"""The outcome of analysing a call. Only a `Proven` can lead to an allow that rests on what the call does.

Both outcomes may carry `suspected` parts, which the search found. Those can only make a call ask or deny.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.parts import Part


class Proven:
    """`parts` are all the commands that the call itself starts, with all the files that its text reaches."""

    __slots__ = ("parts", "suspected")

    def __init__(self, parts: Sequence[Part], suspected: Sequence[Part] = ()) -> None:
        self.parts = parts
        self.suspected = suspected

    @property
    def all_parts(self) -> Sequence[Part]:
        return [*self.parts, *self.suspected] if self.suspected else self.parts


class Unproven:
    """The call holds something that the prover does not follow. Each of `obstacles` marks such a stretch of text."""

    __slots__ = ("obstacles", "suspected")

    def __init__(self, obstacles: Sequence[Part], suspected: Sequence[Part] = ()) -> None:
        self.obstacles = obstacles
        self.suspected = suspected

    @property
    def all_parts(self) -> Sequence[Part]:
        return [*self.obstacles, *self.suspected]


Analysis = Proven | Unproven
