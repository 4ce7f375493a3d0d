"""Whether the user has asked for something. `limits` reads what they have forbidden.

A request lifts a block, so this errs the other way from `limits`: any hint of a negation makes a clause no request.
"""

from __future__ import annotations

import re

from sekisho.review.limits.prose import normalized, passages, sentences

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_NEGATION = (
    r"n['’]t\b|\b(?:not|no|never|none|nothing|neither|nor|cannot|dont|without|avoid\w*|stop|skip|refrain|until|unless"
    r"|wait|hold|forbid\w*|prohibit\w*|disallow\w*|ban(?:ned)?|off.limits"
    r"|only (?:after|when|if|once)|(?:ask|check with) (?:me|first|before)|leave\b.{0,80}\b(?:me|alone)|myself"
    r"|nicht|kein\w*|nie(?:mals)?|pas|jamais|nunca|não)\b"
    r"|ない|なく|ません|せず|ずに|[るすむぐ]な(?![らのど])|禁止|厳禁|不要|不可|だめ|ダメ|駄目|やめ|止め|控え|待っ|避け"
    r"|無し|なし|别|勿|마세요"
)
# A negation does not reach past one of these: "don't rebase, just force push".
_NEW_CLAUSES = (", just ", ", so ", ", instead ", "; ")


def is_negated(text: str) -> bool:
    """`text` is in lower case."""
    return bool(re.search(_NEGATION, text))


def requests_for(pattern: str, messages: Iterable[str]) -> Iterator[str]:
    """The user's own sentences, in lower case, that match the pattern and hold no negation anywhere."""
    return (sentence for sentence in _said(messages) if _is_request(pattern, sentence))


def asks_for(pattern: str, messages: Iterable[str]) -> bool:
    """Whether one clause is such a request. That is enough to put a question to the user, but not to run a call."""
    for sentence in _said(messages):
        for mark in _NEW_CLAUSES:
            sentence = sentence.replace(mark, "\n")
        if any(_is_request(pattern, clause) for clause in sentence.split("\n")):
            return True
    return False


def _is_request(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text)) and not is_negated(text)


def _said(messages: Iterable[str]) -> Iterator[str]:
    for message in messages:
        for passage in passages(normalized(message).lower(), skips_quotes=True):
            if not is_negated(passage.lead):
                yield from sentences(passage.text)
