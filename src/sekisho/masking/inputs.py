"""Secrets in a tool's input, which is JSON: under telling keys, in lists of arguments, and inside its texts."""

from __future__ import annotations

import re

from sekisho.masking.bounds import Bounds
from sekisho.masking.shapes import shaped_secrets
from sekisho.masking.spans import MASK, hidden, shifted
from sekisho.masking.texts import repeats, secret_spans, word_spans
from sekisho.masking.words import Word
from sekisho.programs.secret_names import names_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from sekisho.masking.spans import Span

_SHELL_FIELDS = ("command", "cmd")
_NAME_FIELDS = ("name", "key", "header", "field", "Name", "Key")  # as in `{"name": "API_KEY", "value": "S"}`
_MAX_VALUES = 200
_SHORTEST_VALUE = 3
_SHORTEST_FRAGMENT = 6


def mask_input(value: object) -> Any:
    """A copy of `value` without its secrets. One that is recognised in one field is hidden in the others too."""
    masker = _Masker([])
    masked = masker.copy(value)
    return _Masker(masker.values).copy(value) if masker.values else masked


class _Masker:
    """Makes one masked copy, and notes what it hid."""

    def __init__(self, known: list[str]) -> None:
        self.known = known
        self.values: list[str] = []
        self.commands: list[tuple[str, list[Span]]] = []

    def copy(self, value: object, name: str = "", is_secret: bool = False) -> object:
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, dict):
            return self._fields(value, is_secret)
        if isinstance(value, list | tuple):
            return self._items(value, name, is_secret)
        if is_secret:
            self.values.append(str(value))
            return MASK
        return value if isinstance(value, int | float) else self._text(str(value), name)

    def _fields(self, fields: Mapping[object, object], is_secret: bool) -> dict[str, object]:
        is_named = any(isinstance(name := fields.get(key), str) and names_secret(name) for key in _NAME_FIELDS)
        program = next((name for key in _SHELL_FIELDS if isinstance(name := fields.get(key), str)), "")
        copied: dict[str, object] = {}
        for key, value in fields.items():
            name = str(key)
            holds = is_secret or names_secret(name) or (is_named and name.lower() == "value")
            if isinstance(value, list | tuple):
                copied[self._text(name)] = self._items(value, name, holds, program)
            else:
                copied[self._text(name)] = self.copy(value, name, holds)
        return copied

    def _items(self, items: Sequence[object], name: str, is_secret: bool, program: str = "") -> list[object]:
        if is_secret or not all(isinstance(item, str | int) for item in items):
            return [self.copy(item, name, is_secret) for item in items]
        texts = [str(item) for item in items]
        if len(texts) == 2 and re.fullmatch(r"\w[\w-]*", texts[0]) and names_secret(texts[0]):  # a header and its value
            return [self.copy(items[0]), self.copy(items[1], is_secret=True)]
        found = _argument_spans([program, *texts])[1:]
        return [
            self._hidden(item, spans) if isinstance(item, str) else MASK if spans else item
            for item, spans in zip(items, found, strict=True)
        ]

    def _text(self, text: str, name: str = "") -> str:
        is_script = name in _SHELL_FIELDS
        spans = list(secret_spans(text, is_script))
        if is_script:
            self.commands.append((text, spans))
        return self._hidden(text, spans, is_script)

    def _hidden(self, text: str, spans: list[Span], is_script: bool = False) -> str:
        self.values += [text[start:end] for start, end in spans]
        return hidden(text, spans + repeats(text, self.known, is_script))


def _argument_spans(texts: list[str]) -> list[list[Span]]:
    """The secrets in each of `texts`, when they are read as the words of one command."""
    words, offset = [], 0
    for text in texts:
        words.append(Word.plain(text, offset))
        offset += len(text) + 1
    found = [list(shaped_secrets(text)) for text in texts]
    index = 0
    for start, end in word_spans(words, " ".join(texts)):
        while start >= words[index].pieces[0].end:
            index += 1
        found[index] += shifted([(start, end)], -words[index].pieces[0].start)
    return found


class Secrets:
    """The secrets of one call. A reason quotes pieces of the call, which alone might not be recognised."""

    def __init__(self, input: Any = None) -> None:
        masker = _Masker([])
        masker.copy(Bounds().copy(dict(input) if hasattr(input, "keys") else input))
        self._commands = masker.commands
        # The shell drops the backslashes of `a\&b` before a reason quotes it.
        spellings = (text for value in masker.values for text in (value, value.replace("\\", "")))
        self._values = [value for value in dict.fromkeys(spellings) if len(value) >= _SHORTEST_VALUE][:_MAX_VALUES]

    def hide(self, text: str) -> str:
        """`text` without these secrets, or any other."""
        for command, spans in self._commands:
            if (offset := command.find(text)) >= 0:
                inside = ((max(start, 0), min(end, len(text))) for start, end in shifted(spans, -offset))
                return hidden(text, (span for span in inside if span[0] < span[1]))
        spans = list(secret_spans(text, False))
        for value in self._values:
            spans += _occurrences(text, value)
        return hidden(text, spans)

    def appear_in(self, text: str) -> bool:
        """Whether one of these secrets is in `text`. One that is also a plain word, like `postgres`, does not count."""
        return any(value in text for value in self._values if not (value.isalpha() and value.islower()))


def _occurrences(text: str, value: str) -> list[Span]:
    """Where `value` stands in `text`. The start of a long one counts, since the text may have been cut."""
    opening = value[:_SHORTEST_FRAGMENT]
    if opening not in text:
        return []
    if len(value) < _SHORTEST_FRAGMENT:
        return [found.span() for found in re.finditer(rf"(?:(?<!\w)|(?<=-\w)){re.escape(value)}(?!\w)", text)]
    spans = []
    for found in re.finditer(re.escape(opening), text):
        start, end = found.span()
        while end - start < len(value) and text[end : end + 1] == value[end - start]:
            end += 1
        spans.append((start, end))
    return spans
