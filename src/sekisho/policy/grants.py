"""Allow rules for a shell. They match a command's words as they stand, so a rule grants no more than it shows."""

from __future__ import annotations

from sekisho.effects.variables import is_harmless
from sekisho.policy.commands import STAR, Pattern, segments_of
from sekisho.syntax.words import Unknown, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from sekisho.effects.parts import Part
    from sekisho.policy.commands import Canonical
    from sekisho.policy.rules import Rule


class _Branch:
    """The rules that start with the words on the way here."""

    __slots__ = ("rules", "following")

    def __init__(self) -> None:
        self.rules: list[tuple[Pattern, Rule]] = []
        self.following: dict[str, _Branch] = {}


class Grants:
    """Indexed by their leading literal words."""

    def __init__(self, rules: Iterable[Rule], home: str, canonical: Canonical | None = None) -> None:
        self._canonical = canonical
        self._home = home
        self._lines: dict[str, Rule] = {}
        self._unread: dict[str, list[Rule]] = {}  # by program; a hook reads only the few that it needs
        self._root = _Branch()
        for rule in rules:
            specifier = rule.specifier or ""
            self._lines[_evened(specifier)] = rule
            program = specifier.removesuffix(":*").partition(" ")[0]
            if canonical or not program.replace("-", "").isalnum():
                self._index(rule)
            else:
                self._unread.setdefault(program, []).append(rule)

    def _index(self, rule: Rule) -> None:
        segments = segments_of(rule.specifier or "", self._canonical)
        for pattern in Pattern.variants([*_plain_path(segments[0][1])], self._home) if len(segments) == 1 else ():
            branch = self._root
            for word in pattern.words[: pattern.literal]:
                branch = branch.following.setdefault(word.replace(STAR, "*"), _Branch())
            branch.rules.append((pattern, rule))

    def for_line(self, line: str) -> Rule | None:
        """The rule that equals a whole line."""
        return self._lines.get(_evened(line.strip()))

    def for_part(self, part: Part) -> Rule | None:
        if not (part.assignments or self._canonical):
            rule = self._find(_plain_path(part.sketch), part, False)
            if rule or not (part.short or part.written):
                return rule
        spellings = [part.sketch, *filter(None, (sketches_of(part.short), () if part.uses_variables else part.written))]
        if self._canonical and part.argv:
            spellings = [self._canonical(words) for words in spellings]
        needed = [text for text in part.assignments if not is_harmless(text.partition("=")[0])]
        for words in spellings:
            for prefix in (needed, part.assignments) if part.assignments else (needed,):
                if rule := self._find([*prefix, *_plain_path(words)], part, bool(prefix)):
                    return rule
        return None

    def _find(self, words: Sequence[str], part: Part, assigns: bool) -> Rule | None:
        if not words:
            return None
        if words[0] in self._unread:
            for rule in self._unread.get(words[0], ()):
                self._index(rule)
            self._unread.pop(words[0], None)
        branch, candidates = self._root, self._root.rules
        for word in words:
            if word not in branch.following:
                break
            branch = branch.following[word]
            candidates = branch.rules + candidates
        for pattern, rule in candidates:
            if assigns != ("=" in pattern.words[0]):
                continue  # `python*` must not cover `python_x=1 rm -rf build`
            if "*" in pattern.words[0] and part.argv and isinstance(part.argv[0], Unknown):
                continue  # nor `* --version` a program that could be any command
            if part.needs_exact_rule and not pattern.is_exact and (pattern.open or pattern.words != list(words)):
                continue
            if (pattern.open and pattern.literal == len(pattern.words)) or pattern.spells(words):
                return rule
        return None


def _evened(line: str) -> str:
    """Without doubled blanks, where they cannot matter."""
    if '"' in line or "'" in line or "\n" in line or "\\" in line or "  " not in line:
        return line
    return " ".join(filter(None, line.split(" ")))


def _plain_path(words: Sequence[str]) -> Sequence[str]:
    """`./bin/x` and `bin/x` are one program."""
    if words and "/" in words[0] and words[0][:2] == "./" and "/" in words[0][3:] and words[0][2] not in "/.~$*":
        return [words[0][2:], *words[1:]]
    return words
