"""Allow rules for a shell. They match a command's words as they stand, so a rule allows no more than it shows.

What must hold: an unknown word never equals a word of a rule. Only a wildcard can cover it.
"""

from __future__ import annotations

from sekisho.effects.variables import is_harmless
from sekisho.policy.commands import STAR, Pattern, segments_of, with_home_expanded
from sekisho.syntax.sketch import is_known
from sekisho.syntax.words import Unknown, sketches_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from sekisho.effects.parts import Part
    from sekisho.policy.commands import Canonical
    from sekisho.policy.rules import Rule
    from sekisho.syntax.words import Word


class _Branch:
    """The rules that start with the words on the way here."""

    __slots__ = ("rules", "following")

    def __init__(self) -> None:
        self.rules: list[tuple[Pattern, Rule]] = []
        self.following: dict[Word, _Branch] = {}


class AllowingRules:
    """The rules are indexed by the words before their first wildcard.

    A rule that `is_suspended` allows nothing. That can take long to tell, so it is asked only of rules that come up.
    """

    def __init__(
        self,
        rules: Iterable[Rule],
        home: str,
        canonical: Canonical | None = None,
        is_suspended: Callable[[Rule], bool] | None = None,
    ) -> None:
        self._is_suspended = is_suspended or (lambda rule: False)
        self._canonical = canonical
        self._home = home
        self._lines: dict[str, Rule] = {}
        self._unindexed: dict[Word, list[Rule]] = {}  # By program. A hook indexes only the few that it needs.
        self._root = _Branch()
        for rule in rules:
            specifier = rule.specifier or ""
            self._lines[_without_doubled_blanks(specifier)] = rule
            program = specifier.removesuffix(":*").partition(" ")[0]
            if canonical or not program.replace("-", "").isalnum():
                self._index(rule)
            else:
                self._unindexed.setdefault(program, []).append(rule)

    def _index(self, rule: Rule) -> None:
        specifier = rule.specifier or ""
        segments = segments_of(specifier, self._canonical)
        if len(segments) > 1 or not is_known(specifier) or self._is_suspended(rule):
            return
        for words in with_home_expanded(sketches_of(_with_plain_path(segments[0][1])), self._home):
            pattern, branch = Pattern(words), self._root
            for word in pattern.fixed:
                branch = branch.following.setdefault(word.replace(STAR, "*"), _Branch())
            branch.rules.append((pattern, rule))

    def for_line(self, line: str) -> Rule | None:
        """The rule that equals a whole line."""
        rule = self._lines.get(_without_doubled_blanks(line.strip()))
        return None if rule is None or self._is_suspended(rule) else rule

    def for_part(self, part: Part) -> Rule | None:
        if not (part.assignments or self._canonical or part.short or part.written):
            return self._find(_with_plain_path(part.argv), part, has_assignments=False)
        assignments = [word_from(text) for text in part.assignments]
        needed = [word_from(text) for text in part.assignments if not is_harmless(text.partition("=")[0])]
        prefixes = [needed] if needed == assignments else [needed, assignments]
        for words in self._spellings(part):
            for prefix in prefixes:
                if rule := self._find([*prefix, *_with_plain_path(words)], part, has_assignments=bool(prefix)):
                    return rule
        return None

    def _spellings(self, part: Part) -> list[Sequence[Word]]:
        spellings: list[Sequence[Word]] = [part.argv]
        if part.short:
            spellings.append(part.short)
        if part.written and not part.uses_variables:
            spellings.append(part.written)
        if self._canonical and part.argv:
            return [list(map(word_from, self._canonical(sketches_of(words)))) for words in spellings]
        return spellings

    def _find(self, words: Sequence[Word], part: Part, has_assignments: bool) -> Rule | None:
        for pattern, rule in self._candidates(words):
            first = pattern.words[0]
            if has_assignments != ("=" in first):
                continue  # `python*` must not cover `python_x=1 rm -rf build`.
            if "*" in first and part.argv and isinstance(part.argv[0], Unknown):
                continue  # Nor may `* --version` cover a program that could be any command.
            is_exact = pattern.is_exact or (not pattern.is_open and pattern.words == list(words))
            if part.needs_exact_rule and not is_exact:
                continue
            if (pattern.is_open and not pattern.has_inner_wildcard) or pattern.matches_words(sketches_of(words)):
                return rule
        return None

    def _candidates(self, words: Sequence[Word]) -> list[tuple[Pattern, Rule]]:
        """The rules whose fixed words begin `words`, the longest first."""
        if not words:
            return []
        if words[0] in self._unindexed:
            for rule in self._unindexed.get(words[0], ()):
                self._index(rule)
            self._unindexed.pop(words[0], None)  # Only now, so that another thread never misses a rule.
        branch, candidates = self._root, self._root.rules
        for word in words:
            if word not in branch.following:
                break
            branch = branch.following[word]
            candidates = branch.rules + candidates
        return candidates


def _without_doubled_blanks(line: str) -> str:
    """Blanks stay as they are where they could matter."""
    if '"' in line or "'" in line or "\n" in line or "\\" in line or "  " not in line:
        return line
    return " ".join(filter(None, line.split(" ")))


def _with_plain_path(words: Sequence[Word]) -> Sequence[Word]:
    """`./bin/x` and `bin/x` are one program."""
    program = words[0] if words else ""
    if isinstance(program, str) and program.startswith("./") and "/" in program[3:] and program[2] not in "/.~$*":
        return [program[2:], *words[1:]]
    return words
