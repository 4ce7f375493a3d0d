"""The words that a shell takes for numbers.

It evaluates any other text there: a name stands for that variable's text, and a subscript in it runs its substitutions.
"""

from __future__ import annotations

import re
from itertools import cycle

from sekisho.syntax.sketch import TOKEN
from sekisho.syntax.words import may_split, sketch_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.analysis.prover.state import State
    from sekisho.syntax.words import Word

_FIELD = r"%%|%([-+ #0-9.*']*)[hlL]*([a-zA-Z])"
_ESCAPED_PERCENT = r"\\(?:[0-7]?0*45|[xuU]0*25)"  # To zsh this starts a field too.


def is_plain_number(word: Word, state: State) -> bool:
    """A gap for a number may also hold a hash, and that could be the name of one of the line's variables."""
    if sketch_of(word) != TOKEN:
        return _is_number_or_gap(word)
    like_hashes = [values for name, values in state.variables.items() if re.fullmatch("[0-9a-f]{4,}", name)]
    return all(_is_number_or_gap(value) for values in like_hashes for value in values)


def _is_number_or_gap(word: Word) -> bool:
    return sketch_of(word) == TOKEN or not sketch_of(word).strip("0123456789-.")


def numeric_values(layout: str, values: Sequence[Word], may_shift: bool) -> Sequence[Word]:
    """The values that `printf` may take for numbers. With `may_shift`, any value can come to any field."""
    if "%" in re.sub(_FIELD, "", layout) or re.search(_ESCAPED_PERCENT, layout):
        return values
    takes_number: list[bool] = []
    for flags, letter in re.findall(_FIELD, layout):
        takes_number += [True for flag in flags if flag == "*"]
        if letter:
            takes_number.append(letter not in "sbqc")
    if any(takes_number) and (may_shift or any(map(may_split, values))):
        return values
    return [value for value, is_number in zip(values, cycle(takes_number)) if is_number]
