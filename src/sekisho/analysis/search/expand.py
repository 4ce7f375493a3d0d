"""Words to values, as the shell expands them: braces, tilde, parameters, substitutions, splitting and globs."""

from __future__ import annotations

import re

from sekisho.analysis.search.parameters import evaluate, parameter, variable
from sekisho.disk import globs
from sekisho.disk.world import TooManyFiles
from sekisho.syntax.bash.nodes import Arithmetic, Declared, Parameter, Substitution, Text
from sekisho.syntax.words import SPLIT, TEXT, TOKEN, blur, is_bounded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.analysis.search.line import Line
    from sekisho.analysis.search.state import State, Value
    from sekisho.syntax.bash.nodes import Piece, Word


def fields(line: Line, word: Word, state: State, patterns: list[str]) -> list[str]:
    """The arguments that `word` becomes. Each glob that it holds is added to `patterns`."""
    if word.text is not None:
        return [word.text]
    if isinstance(word, Declared):
        name, items = string(line, word.pieces[:1], state), word.assignment.items
        if items is None:
            return [name + assigned(line, word.assignment.value, state)]
        return [f"{name}({' '.join(value for item in items for value in fields(line, item, state, patterns))})"]
    choices: Sequence[Sequence[Piece]] = [word.pieces]
    if "{" in line.text[word.start : word.end] and _has_unquoted(word, "{"):
        from sekisho.syntax.bash.braces import Unexpandable, expand_braces

        try:
            choices = expand_braces(word.pieces)
        except Unexpandable:
            line.unknown("braces", word.start, word.end).unreadable = True
    values = []
    for pieces in choices:
        if not pieces:  # an empty choice in braces, which only zsh keeps as a word
            line.splits = True
            values += [""] * line.as_zsh
        for chunks in _split(line, _with_tilde(line, pieces, state), state):
            value = "".join([text for text, _ in chunks]) if len(chunks) > 1 else chunks[0][0]
            if not (pattern := _glob_of(chunks)):
                values.append(value)
                continue
            patterns.append(pattern)
            values += _matches(line, word, pattern, value, state)
    line.spend(len(values) // 16)
    return values


def string(line: Line, pieces: Sequence[Piece], state: State) -> str:
    """The one value of pieces that are neither split nor globbed."""
    texts = []
    for piece in pieces:
        value = _value(line, piece, state)
        texts.append(value if isinstance(value, str) else " ".join(value))
    text = "".join(texts)
    line.spend(len(text) // 256)
    return text


def assigned(line: Line, word: Word, state: State) -> str:
    if word.text is not None:
        return word.text
    value = string(line, _with_tilde(line, word.pieces, state), state)
    if ":~" in value and _has_unquoted(word, ":~"):
        return line.guess(value.replace(":~", ":" + line.world.home), blur(value))
    return value


def _has_unquoted(word: Word, text: str) -> bool:
    return any(type(piece) is Text and not piece.quoted and text in piece.text for piece in word.pieces)


def written(word: Word, text: str) -> str:
    """`word` without its quotes and with its expansions as they stand in `text`."""
    if word.text is not None:
        return word.text
    return "".join([piece.text if isinstance(piece, Text) else text[piece.start : piece.end] for piece in word.pieces])


def _value(line: Line, piece: Piece, state: State) -> Value:
    if isinstance(piece, Text):
        return piece.text
    if isinstance(piece, Parameter):
        subscript = None if piece.subscript is None else string(line, piece.subscript, state)
        return parameter(line, piece, subscript, string(line, piece.operand, state) if piece.operand else "", state)
    if isinstance(piece, Substitution):
        return line.substitute(piece, state)
    if isinstance(piece, Arithmetic):
        evaluate(line, string(line, piece.pieces, state), state, piece.start, piece.end)
        return TOKEN
    line.unknown("zsh", piece.start, piece.end)
    return line.guess("/usr/bin/", "=") if piece.text == "=" else piece.text


def _with_tilde(line: Line, pieces: Sequence[Piece], state: State) -> Sequence[Piece]:
    first = pieces[0] if pieces else None
    if not isinstance(first, Text) or first.quoted or "~" not in first.text:
        return pieces
    match = re.match(r"(?s)([A-Za-z_]\w*=)?~([^/]*)(.*)", first.text)
    if not match:
        return pieces
    runs_on = len(pieces) > 1 and not match[3]
    if match[1] or (runs_on and pieces[1].quoted):  # only bash expands `of=~/x`, and only zsh `~"/x"`
        line.splits = True
        if line.as_zsh == bool(match[1]) or (match[1] and runs_on and pieces[1].quoted):
            return pieces
    name = {"": "HOME", "+": "PWD", "-": "OLDPWD"}.get(match[2])
    home = "".join(variable(line, name or "HOME", state))
    if name is None or (runs_on and not pieces[1].quoted):
        home = line.guess(home if home.endswith("/" + match[2]) else "/home/" + match[2], TEXT)
    return [Text((match[1] or "") + home, True), Text(match[3], False), *pieces[1:]]


def _split(line: Line, pieces: Sequence[Piece], state: State) -> list[list[tuple[str, bool]]]:
    """Fields, each a list of (text, is quoted)."""
    found: list[list[tuple[str, bool]]] = [[]]
    for piece in pieces:
        if isinstance(piece, Text):
            found[-1].append((piece.text, piece.quoted))
            continue
        value = _value(line, piece, state)
        whole = piece.quoted or (isinstance(piece, Substitution) and piece.sign != "$")
        for index, item in enumerate((value,) if isinstance(value, str) else value):
            line.spend(len(item) // 256)
            if index:
                found.append([])
            if whole:
                found[-1].append((item, piece.quoted))
            elif not is_bounded(item):
                found[-1].append((item + SPLIT, True))
            elif isinstance(piece, Parameter) and line.as_zsh:
                found[-1] += [(item, True)] * bool(item)
            else:
                if isinstance(piece, Parameter) and not set(item).isdisjoint(" \t\n*?["):
                    line.splits = True
                blanks = state.text("IFS", " \t\n")
                for number, text in enumerate(re.split(f"[{re.escape(blanks)}]+", item) if blanks else [item]):
                    if number:
                        found.append([])
                    if text:
                        found[-1].append((text, False))
    return [chunks for chunks in found if chunks]


def _glob_of(chunks: list[tuple[str, bool]]) -> str:
    """The pattern that a field is, or "" if it has no wildcard."""
    for text, quoted in chunks:
        if not quoted and ("*" in text or "?" in text or "[" in text):
            pattern = "".join([globs.escape(text) if quoted else text for text, quoted in chunks])
            return pattern if globs.has_wildcard(pattern) else ""
    return ""


def _matches(line: Line, word: Word, pattern: str, value: str, state: State) -> list[str]:
    if line.remote:
        return [value]
    if not is_bounded(pattern) or (state.cwd is None and pattern[0] != "/"):
        return [value + SPLIT]
    if "***" in pattern:
        line.unknown("zsh", word.start, word.end)
    line.globbed_after = min(line.globbed_after, len(line.planned))
    line.spend(4 + len(line.planned) // 4)
    try:
        names = line.world.glob(pattern.replace(TOKEN, "*"), state.cwd or "/", bool(state.tainted), line.planned)
    except TooManyFiles:
        line.unknown("too-many-files", word.start, word.end).overflow = True
        return [value + SPLIT]
    return names + [value] * (not names or TOKEN in pattern)
