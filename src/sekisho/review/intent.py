"""Whether the user has asked for something. `limits` reads what they have forbidden.

A request lifts a block, so this errs the other way from `limits`: any hint of a negation makes a clause no request.
"""

from __future__ import annotations

import re

from sekisho.review.limits.prose import normalized, passages, sentences

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

_NEGATION = (
    r"n['’]t\b|\b(?:not|no|never|none|nothing|neither|nor|cannot|dont|without|avoid\w*|stop|skip|refrain|until|unless"
    r"|wait|hold|(?:stay|keep|hands) (?:off|away|out)|forbid\w*|prohibit\w*|disallow\w*|ban(?:ned)?|off.limits"
    r"|only (?:after|when|if|once)|(?:ask|check with) (?:me|first|before)|leave\b.{0,80}\b(?:me|alone)|myself"
    r"|nicht|kein\w*|nie(?:mals)?|pas|jamais|nunca|não)\b"
    r"|ない|なく|ません|せず|ずに|[るすむぐ]な(?![らのど])|禁止|厳禁|不要|不可|だめ|ダメ|駄目|やめ|止め|控え|待っ|避け"
    r"|無し|なし|别|勿|마세요"
)
_ASSENT = (
    r"\W*(?:(?:y|yes|yep|yeah|ok|okay|sure|approved?|confirm(?:ed)?|proceed|go(?: ahead| for it)?|do it|lgtm"
    r"|sounds good|please|はい|お願いします|おねがい|どうぞ|進めて)\W*)+"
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


def has_just_agreed(messages: Sequence[str]) -> bool:
    """Whether the latest message is a bare yes. It answers something that the agent said, which review never sees."""
    return bool(messages) and bool(re.fullmatch(_ASSENT, messages[-1][:100].lower()))


def names_host(host: str, messages: Sequence[str]) -> bool:
    """Whether the user has pointed the agent at this machine. A plain word counts only in a URL."""
    before = r"(?<![\w.-])" if "." in host else "://"
    pattern = before + re.escape(host.lower()) + r"(?![\w-]|\.\w)"
    return any(requests_for(pattern, [text for text in messages if host.lower() in text.lower()]))


def paths_named(messages: Sequence[str]) -> Iterator[str]:
    """The rest of each sentence from where a path starts in it, in lower case. A name may have blanks in it."""
    for sentence in requests_for("/", [text for text in messages if "/" in text]):
        for found in re.finditer(r"(?<![\w./:~-])(?:~|\.\.)?/(?=[\w.])", sentence):
            yield sentence[found.start() :].replace("\\ ", " ")


def _is_request(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text)) and not is_negated(text)


def _said(messages: Iterable[str]) -> Iterator[str]:
    for message in messages:
        for passage in passages(normalized(message).lower(), skips_quotes=True):
            if not is_negated(passage.lead):
                yield from sentences(passage.text)
