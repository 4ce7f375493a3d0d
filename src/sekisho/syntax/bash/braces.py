"""Brace expansion: `a{b,c}` and `{1..3}`."""

from __future__ import annotations

import re

from sekisho.syntax.bash.nodes import Parameter, Text
from sekisho.syntax.words import TOKEN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.syntax.bash.nodes import Piece

MAX_WORDS = 1024
_MAX_ATOMS = 400
_MAX_SEQUENCE = 32  # a longer run of numbers becomes two unknown numbers


class Unexpandable(Exception):
    """Too many words, or a form that shells expand differently."""


def expand_braces(pieces: Sequence[Piece]) -> list[list[Piece]]:
    atoms: list[Piece | str] = []
    for piece in pieces:
        if isinstance(piece, Text) and not piece.quoted:
            atoms += filter(None, re.split(r"([{},])", piece.text))
        else:
            atoms.append(piece)
    if len(atoms) > _MAX_ATOMS:
        raise Unexpandable
    words: list[list[Piece]] = []
    pending = [atoms]
    while pending:
        word = pending.pop()
        choices = _first_group(word)
        if choices is None:
            words.append(_merged(word))
        else:
            pending += reversed(choices)
        if len(words) + len(pending) > MAX_WORDS:
            raise Unexpandable
    return words


def _first_group(word: list[Piece | str]) -> list[list[Piece | str]] | None:
    for start, opener in enumerate(word):
        if opener != "{":
            continue
        level, cuts = 0, [start]
        for end in range(start, len(word)):
            level += (word[end] == "{") - (word[end] == "}")
            if level == 0 or (level == 1 and word[end] == ","):
                cuts.append(end)
            if level == 0:
                break
        else:
            continue
        choices = [word[cuts[n] + 1 : cuts[n + 1]] for n in range(len(cuts) - 1)]
        if len(choices) == 1:
            choices = _sequence(choices[0])
        if choices:
            before = word[start - 1] if start else None
            if isinstance(before, Parameter) and before.end - before.start == len(before.name) + 1:
                raise Unexpandable  # `$a{b,c}` names the variables `ab` and `ac`
            if isinstance(before, Text) and before.text == "$":
                raise Unexpandable
            return [word[:start] + choice + word[end + 1 :] for choice in choices]
        rest = word[end + 1 :]
        if "," in rest and rest.count("}") > rest.count("{"):
            raise Unexpandable  # bash reads on past a brace with no comma: `{a},b}`
    return None


def _sequence(inside: list[Piece | str]) -> list[list[Piece | str]]:
    if not any(isinstance(atom, str) and ".." in atom for atom in inside):
        return []
    text = inside[0] if len(inside) == 1 and isinstance(inside[0], str) else ""
    if numbers := re.fullmatch(r"([0-9]{1,9})\.\.([0-9]{1,9})(\.\.[0-9]+)?", text):
        low, high = int(numbers[1]), int(numbers[2])
        padded = str(low) != numbers[1] or str(high) != numbers[2]
        if padded or numbers[3] or abs(high - low) > _MAX_SEQUENCE:
            return [[TOKEN], [TOKEN]]
        return [[str(number)] for number in _span(low, high)]
    if re.fullmatch(r"[a-z]\.\.[a-z]|[A-Z]\.\.[A-Z]", text):
        return [[chr(code)] for code in _span(ord(text[0]), ord(text[3]))]
    raise Unexpandable


def _span(first: int, last: int) -> range:
    return range(first, last + 1) if first <= last else range(first, last - 1, -1)


def _merged(atoms: list[Piece | str]) -> list[Piece]:
    pieces: list[Piece] = []
    for atom in atoms:
        if not isinstance(atom, str):
            pieces.append(atom)
        elif pieces and isinstance(last := pieces[-1], Text) and not last.quoted:
            pieces[-1] = Text(last.text + atom, False)
        elif pieces and isinstance(last := pieces[-1], Parameter) and not last.quoted and atom[0].isalnum():
            raise Unexpandable
        else:
            pieces.append(Text(atom, False))
    return pieces
