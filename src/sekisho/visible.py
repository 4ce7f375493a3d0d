"""Text made safe to show to a person: nothing in it moves the cursor, reorders the line or hides.

`visible(text)` writes control, escape, direction and invisible characters, odd spaces and lone surrogates as
`\\x1b`, `\\r` or `\\u202e`. Line feeds, tabs and ordinary text in any script, with the ideographic space, are kept.
`visible_line(text)` also writes line feeds and tabs as `\\n` and `\\t`, for a table cell or a log line.
Neither escapes the markup of a display library: hand the result over as plain text.
"""

import re

# Python calls these printable, but they are drawn as nothing or as a blank: the grapheme joiner, Hangul fillers,
# Khmer inherent vowels, variation selectors and the empty Braille cell.
_BLANK = "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
# One selector that picks the form of a symbol or a kanji is part of ordinary text.
_SELECTED = "(?<=[\u2100-\u2bff\U0001f000-\U0001faff])[\ufe0e\ufe0f]|(?<=[\u3400-\u9fff])[\U000e0100-\U000e011f]"


def visible(text: str) -> str:
    """`text` with every character that could hide or disguise something written as an escape."""
    return _shown(text, "\n\t\u3000")


def visible_line(text: str) -> str:
    """`visible(text)` on a single line."""
    return _shown(text, "\u3000")


def _shown(text: str, kept: str) -> str:
    if not text.isprintable():
        text = text.translate({ord(char): _escape(char) for char in set(text) - set(kept) if not char.isprintable()})
    if not text.isascii():
        text = re.sub(f"(?!{_SELECTED}){_BLANK}", lambda found: _escape(found[0]), text)
    return text


def _escape(char: str) -> str:
    return ascii(char)[1:-1]
