"""Words whose value is only partly known.

A value is an ordinary string in which a marker stands for each unknown stretch. The markers are high surrogates, which
no valid command and no file name can hold.
"""

from __future__ import annotations

TEXT = "\ud800"  # any text
ENV = "\ud801"  # any text, taken from the environment, so perhaps a secret
TOKEN = "\ud802"  # a number, a hash or a field of a date: no slash, blank or leading dash
SPLIT = "\ud803"  # follows unquoted unknown text, which may become any number of words
MARKERS = TEXT + ENV + TOKEN + SPLIT


def is_known(value: str) -> bool:
    return value.isascii() or not (TEXT in value or ENV in value or TOKEN in value or SPLIT in value)


def is_bounded(value: str) -> bool:
    """Whether all that is unknown in `value` is a number, a hash or a date."""
    return value.isascii() or not (TEXT in value or ENV in value or SPLIT in value)


def may_be_option(value: str) -> bool:
    """Whether an unknown stretch could put an option here."""
    return not value.isascii() and (value[0] in (TEXT, ENV) or SPLIT in value)


def fill(value: str, filler: str) -> str:
    """`value` with `filler` in place of each unknown stretch."""
    if value.isascii():
        return value
    return value.translate({ord(TEXT): filler, ord(ENV): filler, ord(TOKEN): filler, ord(SPLIT): None})


def blur(*values: str) -> str:
    """Unknown text made from `values`. It stays a possible secret if one of them is."""
    return ENV if any(ENV in value for value in values) else TEXT
