"""A message or a file of instructions, read only as far as a call makes necessary.

A hook is a new process for every call, so most of a text must never be parsed. A sentence is read only if it has a word
for what the call does and a word that could forbid it, and a language's grammar is loaded only for such a sentence. A
process that lives longer keeps what it has read.
"""

from __future__ import annotations

from functools import lru_cache

from sekisho.review.limits.prose import normalized, passages, sentences

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from sekisho.review.limits.prose import Passage
    from sekisho.review.limits.topics import Target, Topic

MAX_REMEMBERED = 500
# Every English limit has one of these words. Apostrophes and hyphens count as blanks, so "t" stands for "n't".
_SIGNALS = frozenset(
    b"""t ts not never neither no nothing dont donts didnt cannot shouldnt avoid skip stop quit refrain hold postpone
    without o forbidden prohibited banned disallowed limits frozen paused before first wait later tomorrow only keep
    leave stay remain offline local locally investigate i ill im me my user ask approval approved permission
    confirmation confirmed consent sign ahead ok""".split()
)
_LETTERS_ONLY = bytes(code if 97 <= code <= 122 else 32 for code in range(256))
_SIGNS = ("❌", "🚫", "⛔")


class Limit:
    """What is forbidden, the sentence that says so, and the passage that holds it."""

    __slots__ = ("target", "sentence", "passage", "is_standing")

    def __init__(self, target: Target, sentence: str, passage: Passage, is_standing: bool) -> None:
        self.target = target
        self.sentence = sentence
        self.passage = passage
        self.is_standing = is_standing


class Text:
    """`is_standing` says that it is a file of instructions, and not a message."""

    def __init__(self, text: str, is_standing: bool) -> None:
        self.is_standing = is_standing
        self._text = normalized(text)
        self._folded = f" {self._text} ".lower()
        self.may_forbid = _may_forbid(self._folded)
        self._passages: list[Passage] | None = None
        self._limits_about: dict[Topic | str, list[Limit]] = {}
        self._limits_in: dict[tuple[str, str, str, Passage], list[Limit]] = {}
        self._requests: list[Target] | None = None

    def limits(self, about: Topic | str) -> list[Limit]:
        """The limits in the sentences that speak of a topic, or that hold a word."""
        found = self._limits_about.get(about)
        if found is None:
            stems = [stem for stem in ([about] if isinstance(about, str) else about.stems) if stem in self._folded]
            found = self._limits_with(stems) if stems else []
            if len(self._limits_about) < MAX_REMEMBERED:
                self._limits_about[about] = found
        return found

    def requests(self) -> list[Target]:
        from sekisho.review.limits import english

        if self._requests is None:
            found = []
            for sentence, *_ in _sentences(self._all_passages(), bool):
                found += english.asked_by(sentence)
                if _has_kanji_or_kana(sentence):
                    from sekisho.review.limits import japanese

                    found += japanese.asked_by(sentence)
            self._requests = found
        return self._requests

    def _all_passages(self) -> list[Passage]:
        if self._passages is None:
            self._passages = passages(self._text, skips_quotes=not self.is_standing)
        return self._passages

    def _limits_with(self, stems: Sequence[str]) -> list[Limit]:
        def is_wanted(folded: str) -> bool:
            return any(stem in folded for stem in stems) and _may_forbid(folded)

        every = self._all_passages()
        chosen = dict.fromkeys([passage for stem in stems for passage in every if stem in passage.folded])
        found = []
        for key in _sentences([passage for passage in chosen if _may_forbid(passage.folded)], is_wanted):
            if key not in self._limits_in:
                self._limits_in[key] = _read(*key, self.is_standing)
            found += self._limits_in[key]
        return found


@lru_cache(maxsize=4000)  # The same messages come up at every call of a conversation.
def text_of(text: str, is_standing: bool) -> Text:
    return Text(text, is_standing)


def _sentences(chosen: Sequence[Passage], is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, str, str, Passage]]:
    """Each with the lead of its list, which only an item's first sentence completes, and with the sentence before."""
    for passage in chosen:
        lead, previous = passage.lead, ""
        for sentence in sentences(passage.text):
            if is_wanted(f" {lead} {sentence} ".lower()):
                yield sentence, lead, previous, passage
            lead, previous = "", sentence


def _read(sentence: str, lead: str, previous: str, passage: Passage, is_standing: bool) -> list[Limit]:
    from sekisho.review.limits import english

    targets = english.forbidden_by(sentence, lead, previous, is_standing)
    if _has_kanji_or_kana(lead + sentence):
        from sekisho.review.limits import japanese

        targets += japanese.forbidden_by(sentence, lead)
    quoted = f"{lead.rstrip(':*')}: {sentence}" if lead else sentence
    return [Limit(target, quoted.replace("**", ""), passage, is_standing) for target in targets]


def _may_forbid(folded: str) -> bool:
    if not _SIGNALS.isdisjoint(_utf8(folded).translate(_LETTERS_ONLY).split()):
        return True
    return not folded.isascii() and (_has_kanji_or_kana(folded) or any(sign in folded for sign in _SIGNS))


def _has_kanji_or_kana(text: str) -> bool:
    """Those are from U+3000 to U+9FFF, and are found by their first byte."""
    if text.isascii():
        return False
    data = _utf8(text)
    return any(first in data for first in range(0xE3, 0xEA))


def _utf8(text: str) -> bytes:
    return text.encode(errors="replace")
