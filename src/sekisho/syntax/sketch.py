"""Sketches: text with a marker in each gap whose content is not known until the line runs.

A sketch is how partly known text goes through code that needs a string: a parser, a wildcard match, a path. The markers
are high surrogates, which no valid command and no file name can hold. Nothing may be allowed on the strength of a
sketch, so the prover and the catalogue pass `words.Word` around instead, where the type says what is known.
"""

from __future__ import annotations

TEXT = "\ud800"  # Any text.
ENV = "\ud801"  # Any text that comes from the environment, so perhaps a secret.
TOKEN = "\ud802"  # A number, a hash or a date. It has no slash, no blank and no leading dash.
SPLIT = "\ud803"  # This follows unquoted unknown text, which may become any number of words.
MARKERS = TEXT + ENV + TOKEN + SPLIT


def is_known(text: str) -> bool:
    return text.isascii() or not (TEXT in text or ENV in text or TOKEN in text or SPLIT in text)


def is_bounded(text: str) -> bool:
    """Whether every gap in `text` is a number, a hash or a date."""
    return text.isascii() or not (TEXT in text or ENV in text or SPLIT in text)


def fill(text: str, filler: str) -> str:
    """`text` with `filler` in each gap."""
    if text.isascii():
        return text
    return text.translate({ord(TEXT): filler, ord(ENV): filler, ord(TOKEN): filler, ord(SPLIT): None})


def blur(*texts: str) -> str:
    """One gap for whatever is made from `texts`. It stays a possible secret if one of them is."""
    return ENV if any(ENV in text for text in texts) else TEXT
