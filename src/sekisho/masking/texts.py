"""Masking a whole text: what the search finds in it, and the places where the same secret stands again.

A repeat is hidden only if the secret looks random, so `PGPASSWORD=postgres psql -U postgres` keeps the user's name.
"""

from __future__ import annotations

import re
from functools import lru_cache

from sekisho.masking.commands import Command
from sekisho.masking.programs import own_count
from sekisho.masking.search import Search
from sekisho.masking.spans import hidden, merged
from sekisho.programs.secret_names import looks_random

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.masking.spans import Span
    from sekisho.masking.words import Word

_MAX_REPEATED = 50
_SHORTEST_REPEATED = 8


def mask(text: str) -> str:
    """Prose, a rule, code or a file's content without its secrets."""
    return hidden(text, secret_spans(text, False))


def mask_command(text: str) -> str:
    """A shell line without its secrets."""
    return hidden(text, secret_spans(text, True))


def holds_secret(text: str) -> bool:
    """Whether `mask` would hide anything."""
    return bool(secret_spans(text, False))


def secret_spans(text: str, is_script: bool) -> tuple[Span, ...]:
    return _remembered_spans(text, is_script, own_count())


@lru_cache(maxsize=32)  # One call's command is searched for the reply, the reason and the journal.
def _remembered_spans(text: str, is_script: bool, _own_count: int) -> tuple[Span, ...]:
    search = Search(text)
    spans = _with_content(text, search.script() if is_script else search.prose())
    return tuple(merged(spans + repeats(text, [text[start:end] for start, end in spans], is_script)))


def word_spans(words: list[Word], text: str) -> list[Span]:
    """The secrets in a command that is already split into `words`, which are written in `text`."""
    command = Command(0, len(text))
    command.words = words
    return _with_content(text, Search(text).commands([command], with_labels=True))


def repeats(text: str, secrets: list[str], is_script: bool) -> list[Span]:
    """Where these secrets stand in `text`. A password such as `postgres` is also an ordinary word, and is left."""
    spans = []
    for secret in list(dict.fromkeys(secrets))[:_MAX_REPEATED]:
        if len(secret) >= _SHORTEST_REPEATED and looks_random(secret) and " " not in secret:
            start = text.find(secret)
            while start >= 0:
                if not (is_script and _is_in_program_name(text, start)):
                    spans.append((start, start + len(secret)))
                start = text.find(secret, start + len(secret))
    return spans


def _is_in_program_name(script: str, position: int) -> bool:
    before = script[max(position - 200, 0) : position]
    return re.search(r"(?:\A|[;&|(`\n])[ \t]*+[\w./~-]*+\Z", before) is not None


def _with_content(text: str, spans: list[Span]) -> list[Span]:
    """Without the spans that are empty or already masked."""
    return merged(span for span in spans if text[span[0] : span[1]].strip("* \n"))
