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


def asks_for(pattern: str, messages: Iterable[str]) -> bool:
    """Whether a clause of the user's own, in lower case, matches the pattern and is not negated."""
    return any(re.search(pattern, clause) and not is_negated(clause) for text in messages for clause in _clauses(text))


def _clauses(message: str) -> Iterator[str]:
    for passage in passages(normalized(message).lower(), skips_quotes=True):
        if is_negated(passage.lead):
            continue
        for sentence in sentences(passage.text):
            for mark in _NEW_CLAUSES:
                sentence = sentence.replace(mark, "\n")
            yield from sentence.split("\n")
