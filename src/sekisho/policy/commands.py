"""The specifier of a shell rule, as words with wildcards."""

from __future__ import annotations

import re

from sekisho.disk.globs import joins
from sekisho.programs.arguments import Command
from sekisho.programs.catalogue import BUILT_IN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from sekisho.programs.catalogue import Catalogue

    Canonical = Callable[[Sequence[str]], list[str]]  # Gives a shell's one spelling of a command. Bash needs none.

STAR = "\ud804"  # This stands for `\*`, a star that is no wildcard.
_SPECIAL = frozenset("'\"\\|&;<>\n")
_TOKEN = r"""(?s)([<>]&|&>)|(\s*(?:\|\||&&|\|&?|;|\n)\s*)|(\s+)|'([^']*)'?|"((?:[^"\\]|\\.)*)"?|\\(.)|(.)"""


def without_colon_ending(specifier: str) -> str:
    """`git push:*` as `git push *`. In `git push * :*` the colon follows no word, so it is a colon."""
    if specifier.endswith(":*") and specifier[-3:-2].strip():
        return specifier[:-2] + " *"
    return specifier


def segments_of(specifier: str, canonical: Canonical | None = None) -> list[tuple[str, list[str]]]:
    """A specifier's commands, each with the operator before it, as words without their quotes."""
    specifier = without_colon_ending(specifier)
    if canonical:
        segments = segments_of(specifier if "'" in specifier else specifier.replace("\\", "\\\\"))
        return [(operator, canonical(words)) for operator, words in segments]
    if _SPECIAL.isdisjoint(specifier):
        return [("", specifier.split())]
    segments = [("", [])]
    starts_word = True
    for token in re.finditer(_TOKEN, specifier):
        operator, blanks = token[2], token[3]
        words = segments[-1][1]
        if operator:
            segments.append((operator.strip() or ";", []))
        elif not blanks:
            words.append(_unquoted(token) if starts_word else words.pop() + _unquoted(token))
        starts_word = bool(operator or blanks)
    return [(operator, words) for operator, words in segments if words] or [("", [specifier])]


def _unquoted(token: re.Match[str]) -> str:
    redirect, _, _, single, double, escaped, plain = token.groups()
    if escaped == "*":
        return STAR
    if token[0] in ("' *", '" *'):
        return "*"  # Claude Code saves `git commit -m ' *`, cut off after the quote.
    if double:
        return re.sub(r'\\([$`"\\])', r"\1", double)
    return redirect or single or escaped or plain or ""


def words_match(pattern: Sequence[str], is_open: bool, words: Sequence[str], separator: str = " ") -> bool:
    """With a blank as `separator`, it does not matter where one word ends and the next begins."""
    if not pattern:
        return is_open or not words
    text, wanted = separator.join(words), separator.join(pattern)
    if STAR in wanted:
        text = text.replace("*", STAR)
    if "*" not in wanted:
        return text == wanted or (is_open and text.startswith(wanted + separator))
    return joins(wanted.split("*"), text) or (is_open and joins(f"{wanted}{separator}*".split("*"), text))


class Pattern:
    """Words with `*` in them. With a final `*` alone it `is_open`: any further words may follow, or none.

    `fixed` are the words before the first that holds a wildcard.
    """

    __slots__ = ("words", "is_open", "fixed", "catalogue", "_command")

    def __init__(self, words: list[str], catalogue: Catalogue = BUILT_IN) -> None:
        self.is_open = len(words) > 1 and words[-1] == "*"
        self.words = words[:-1] if self.is_open else words
        self.fixed = words[: next((index for index, word in enumerate(words) if "*" in word), len(words))]
        self.catalogue = catalogue
        self._command: Command | None = None

    @property
    def has_inner_wildcard(self) -> bool:
        return len(self.fixed) < len(self.words)

    @property
    def is_exact(self) -> bool:
        return not self.is_open and not self.has_inner_wildcard

    @property
    def command(self) -> Command:
        """The words as their program would read them."""
        if self._command is None:
            self._command = Command(self.words, self.catalogue)
        return self._command

    def matches_text(self, words: Sequence[str]) -> bool:
        """Whether the words match once they are joined by blanks."""
        return words_match(self.words, self.is_open, words)

    def matches_words(self, words: Sequence[str]) -> bool:
        """Whether the words match, with each blank of the rule between two of them."""
        return words_match(self.words, self.is_open, words, "\0")


def with_home_expanded(words: list[str], home: str) -> list[list[str]]:
    """The words as written and, if they name the home folder, as the shell would expand that."""
    expanded = [
        re.sub(r"^(?:~|\$HOME|\$\{HOME\})(?=/|$)", lambda _: home, word) if word.startswith(("~", "$")) else word
        for word in words
    ]
    return [words] if expanded == words else [words, expanded]


def canonical_for(tool: str) -> Canonical | None:
    if tool != "PowerShell":
        return None
    from sekisho.programs.cmdlets import names  # Only the PowerShell tool needs the cmdlets.

    return names.canonical
