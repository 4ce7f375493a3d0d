"""The words that a shell takes for numbers.

It evaluates any other text there: a name stands for that variable's text, and a subscript in it runs its substitutions.
"""

from __future__ import annotations

import re

from sekisho.syntax.sketch import TOKEN
from sekisho.syntax.words import sketch_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.analysis.prover.state import State
    from sekisho.syntax.words import Word


def is_plain_number(word: Word, state: State) -> bool:
    """A gap for a number may also hold a hash, and that could be the name of one of the line's variables."""
    if sketch_of(word) != TOKEN:
        return _is_number_or_gap(word)
    like_hashes = [values for name, values in state.variables.items() if re.fullmatch("[0-9a-f]{4,}", name)]
    return all(_is_number_or_gap(value) for values in like_hashes for value in values)


def _is_number_or_gap(word: Word) -> bool:
    return sketch_of(word) == TOKEN or not sketch_of(word).strip("0123456789-.")
