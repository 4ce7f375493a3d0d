"""Brace expansion: `a{b,c}` and `{1..3}`.

A word is first cut into atoms: each unquoted `{`, `,` and `}`, the unquoted text between them (all as strings), and the
other pieces as they are. The words come out in bash's order, or not at all.
"""

from __future__ import annotations

import re

from sekisho.syntax.bash.nodes import Parameter, Text
from sekisho.syntax.sketch import TOKEN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.syntax.bash.nodes import Piece

    Atoms = list[Piece | str]

MAX_WORDS = 1024
_MAX_ATOMS = 400
_MAX_SEQUENCE = 32  # a longer run of numbers becomes two unknown numbers


class Unexpandable(Exception):
    """Too many words, or a form that shells expand differently."""


def expand_braces(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """The words that the pieces of one word become. Raises `Unexpandable`."""
    atoms: Atoms = []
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
        choices = _expand_first_group(word)
        if choices is None:
            words.append(_merged(word))
        else:
            pending += reversed(choices)
        if len(words) + len(pending) > MAX_WORDS:
            raise Unexpandable
    return words


def _expand_first_group(word: Atoms) -> list[Atoms] | None:
    """One word for each choice in the first group of braces, or None if there is no such group."""
    for start, atom in enumerate(word):
        if atom != "{":
            continue
        group = _split_group(word, start)
        if group is None:
            continue
        choices, end = group
        if len(choices) == 1:
            choices = _sequence(choices[0])
        before, after = word[:start], word[end + 1 :]
        if choices:
            if before and _is_open_variable(before[-1]):
                raise Unexpandable
            return [before + choice + after for choice in choices]
        if "," in after and after.count("}") > after.count("{"):
            raise Unexpandable  # Bash reads on past a closing brace when it has seen no comma, as in `{a},b}`.
    return None


def _split_group(word: Atoms, start: int) -> tuple[list[Atoms], int] | None:
    """The choices in the braces that open at `start`, and where they close. None if they never do."""
    choices: list[Atoms] = []
    level, choice_start = 0, start + 1
    for index in range(start, len(word)):
        atom = word[index]
        if atom == "{":
            level += 1
        elif atom == "}":
            level -= 1
        if level == 0:
            return [*choices, word[choice_start:index]], index
        if level == 1 and atom == ",":
            choices.append(word[choice_start:index])
            choice_start = index + 1
    return None


def _is_open_variable(atom: Piece | str) -> bool:
    """Whether text put after this atom would become part of a name: `$a{b,c}` names the variables `ab` and `ac`."""
    if isinstance(atom, Parameter):
        return atom.end - atom.start == len("$" + atom.name)
    return isinstance(atom, Text) and atom.text == "$"


def _sequence(inside: Atoms) -> list[Atoms]:
    """The choices of `{1..3}` or `{a..c}`. There are none if the text between the braces is no sequence."""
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


def _merged(atoms: Atoms) -> list[Piece]:
    """The atoms as pieces again, with neighbouring text joined."""
    pieces: list[Piece] = []
    for atom in atoms:
        last = pieces[-1] if pieces else None
        if not isinstance(atom, str):
            pieces.append(atom)
        elif isinstance(last, Text) and not last.quoted:
            pieces[-1] = Text(last.text + atom, False)
        elif isinstance(last, Parameter) and not last.quoted and atom[0].isalnum():
            raise Unexpandable  # `{$a,b}c` names the variable `ac`.
        else:
            pieces.append(Text(atom, False))
    return pieces
