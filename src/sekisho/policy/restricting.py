"""A shell's deny or ask rules: finding the few that could be about a command, or about a line.

`respelling.py` says whether one of them matches. What must hold: an index may only leave out rules that cannot match.
"""

from __future__ import annotations

import re

from sekisho.effects.files import READ
from sekisho.effects.parts import Part
from sekisho.policy.commands import STAR, Pattern, segments_of, with_home_expanded, without_colon_ending
from sekisho.policy.respelling import NO, YES, match, plain_word, starts_its_operands
from sekisho.programs.actions import Action
from sekisho.programs.arguments import Command
from sekisho.programs.catalogue import listing_for
from sekisho.programs.interpreted import scripts_of
from sekisho.syntax.sketch import is_bounded, is_known
from sekisho.syntax.words import sketches_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from sekisho.policy.commands import Canonical
    from sekisho.policy.respelling import Match
    from sekisho.policy.rules import Rule
    from sekisho.programs.catalogue import Catalogue

    Patterns = list[tuple[Pattern, Rule]]

_ANY_PROGRAM = ""
_SYNTAX = ("(", "{", "[[", "! ", "function ", "for ", "while ", "until ", "if ", "case ")
_REDIRECT = r"(?:[12&]?>+|(<))\s*"


class RestrictingRules:
    """The rules are indexed by program, and then by one word that a match must hold."""

    def __init__(
        self, rules: Iterable[Rule], home: str, catalogue: Catalogue, canonical: Canonical | None = None
    ) -> None:
        self._home = home
        self._catalogue = catalogue
        self._canonical = canonical
        self._by_program: dict[str, Patterns] = {}
        self._by_word: dict[str, dict[str, Patterns]] = {}
        self._subcommands: dict[str, set[str] | None] = {}
        self._sequences: list[tuple[list[tuple[str, Pattern]], Rule]] = []
        self._texts: Patterns = []  # Rules with operators or redirects are also matched on the text itself.
        for rule in rules:
            self._add(rule)
        self.on_lines = bool(self._sequences or self._texts)
        self.is_wide = self.on_lines or _ANY_PROGRAM in self._by_program  # A rule is not about one program.
        self._may_match_any_program = _ANY_PROGRAM in self._by_program or canonical is not None

    def _add(self, rule: Rule) -> None:
        specifier = rule.specifier or ""
        segments = segments_of(specifier, self._canonical)
        if len(segments) > 1 or not {"<", ">", "&"}.isdisjoint(specifier) or specifier.startswith(_SYNTAX):
            text = re.sub(r"(?<=\S):\*", " *", without_colon_ending(specifier))
            plain = re.sub(_REDIRECT, lambda found: f" {found[1] or '>'} ", text)
            self._texts += [(Pattern(form.split()), rule) for form in dict.fromkeys((text, plain))]
        if len(segments) > 1:
            patterns = [(operator, Pattern(words, self._catalogue)) for operator, words in segments]
            patterns[-1][1].is_open = True  # `curl * | bash` is meant for `| bash -s` too.
            self._sequences.append((patterns, rule))
            return
        words = segments[0][1]
        self._add_command(words, rule)
        if self._names_script(words):
            self._add_command(words[1:], rule)  # `python manage.py flush` is `./manage.py flush`.

    def _names_script(self, words: list[str]) -> bool:
        if len(words) < 2 or words[1].startswith("-") or "*" in words[1]:
            return False
        if (listing := listing_for(words[0])) and not listing.is_interpreter:
            return False
        spec = self._catalogue.identify(words[0])[1]
        if not (spec and spec.entry.language):
            return False
        # In `node test`, the second word is not the program `test`. A framework's own script has an entry, though.
        named = self._catalogue.identify(words[1])[1]
        return named is None or named.entry.action is Action.RUN_TASK

    def _add_command(self, words: list[str], rule: Rule) -> None:
        program = _ANY_PROGRAM if "*" in words[0] or "=" in words[0] else self._catalogue.key_of(words[0])
        patterns = [Pattern(form, self._catalogue) for form in with_home_expanded(words, self._home)]
        self._by_program.setdefault(program, []).extend((pattern, rule) for pattern in patterns)

    def is_about(self, word: str) -> bool:
        """Whether a rule names the program that `word` would start."""
        command = Command(self._canonical([word]) if self._canonical else [word], self._catalogue)
        return bool(command.family) and (command.root.key or command.family) in self._by_program

    def for_line(self, line: str, parts: Sequence[Part]) -> tuple[Rule, Part | None] | None:
        """A rule with operators or redirects that matches the line, and the part that completes it."""
        for patterns, rule in self._sequences:
            if last := self._end_of_sequence(patterns, parts):
                return rule, last
        for pattern, rule in self._texts:
            for part in parts:
                if any(map(pattern.matches_text, _texts_of(part))):
                    return rule, part
            if pattern.matches_text(line.split()):
                return rule, None
        return None

    def _end_of_sequence(self, patterns: list[tuple[str, Pattern]], parts: Sequence[Part]) -> Part | None:
        reached: list[Part] = []
        for operator, pattern in patterns:
            following = _after(reached, operator, parts) if reached else parts
            reached = [part for part in following if part.argv and match(pattern, self._as_canonical(part)) is YES]
            if not reached:
                return None
        return reached[0]

    def for_part(self, part: Part) -> tuple[Match, Rule] | None:
        """The rule that matches best, and whether it surely does."""
        if self._is_plainly_unruled(part):
            return None
        if not part.argv:
            return self._for_syntax(part)
        best = self._best_for(self._as_canonical(part))
        for script in scripts_of(part):
            found = self._best_for(self._as_canonical(Part(script, part.span, part.cwd)))
            if found and (best is None or found[0] > best[0]):
                best = found
        return best

    def _is_plainly_unruled(self, part: Part) -> bool:
        """The quick answer for most commands: no rule is about their program, or about their subcommand."""
        command = part.command
        if command is None or self._may_match_any_program or command.spec.entry.language:
            return False
        if part.written and part.written[0] != part.argv[0]:
            return False
        program = command.root.key or command.family
        if program not in self._by_program:
            return command.family not in self._by_program and program.isascii()
        if not command.path or command.starts_at != 1 or program != command.family:
            return False
        ruled = self._ruled_subcommands(program)
        return ruled is not None and command.path[0] not in ruled and ruled.isdisjoint(command.key.split())

    def _ruled_subcommands(self, program: str) -> set[str] | None:
        """The subcommands that the program's rules name. None if a rule does not start with one."""
        if program not in self._subcommands:
            ruled = [pattern.command for pattern, _ in self._by_program[program]]
            names = {word for command in ruled for word in (*command.path, *command.subcommands)}
            are_plain = all(command.path and command.starts_at == 1 for command in ruled)
            self._subcommands[program] = names if are_plain else None
        return self._subcommands[program]

    def _for_syntax(self, part: Part) -> tuple[Match, Rule] | None:
        """A test, an assignment or a loop's head. Only a rule for any program can be about it."""
        words = part.source.split()
        for pattern, rule in self._by_program.get(_ANY_PROGRAM, ()):
            if words and pattern.matches_text(words):
                return YES, rule
        return None

    def _best_for(self, part: Part) -> tuple[Match, Rule] | None:
        best = None
        for pattern, rule in self._candidates(part):
            found = match(pattern, part)
            if found is YES:
                return found, rule
            if found is not NO and best is None:
                best = found, rule
        return best

    def _as_canonical(self, part: Part) -> Part:
        if self._canonical is None:
            return part
        return Part(list(map(word_from, self._canonical(part.sketch))), part.span, part.cwd)

    def _candidates(self, part: Part) -> Patterns:
        command = part.command or Command(part.argv, self._catalogue)
        if not is_known(command.family):
            return [one for patterns in self._by_program.values() for one in patterns]
        programs = [command.family]
        if command.root.key and command.root.key != command.family:
            programs.append(command.root.key)
        if part.written and part.written[0] != part.argv[0]:
            programs.append(self._catalogue.identify(part.written[0])[0])
        found = list(self._by_program.get(_ANY_PROGRAM, ()))
        for program in programs:
            if program in self._by_program:
                found += self._candidates_of(program, part, command)
        return found

    def _candidates_of(self, program: str, part: Part, command: Command) -> Patterns:
        if self._canonical or not is_bounded("".join(part.sketch)):
            return self._by_program[program]
        if program not in self._by_word:
            self._by_word[program] = _index_by_word(self._by_program[program])
        index = self._by_word[program]
        return [one for word in sorted(index.keys() & _keys_of(part, command)) for one in index[word]]


def _index_by_word(patterns: Patterns) -> dict[str, Patterns]:
    """Each rule under the last word that a command must hold to match it, or under "" if there is none."""
    index: dict[str, Patterns] = {}
    for pattern, rule in patterns:
        command = pattern.command
        words = command.subcommands + ([] if starts_its_operands(command) else sketches_of(command.operands))
        literal = [word for word in words if not word.startswith("-") and {"*", " ", STAR}.isdisjoint(word)]
        key = plain_word(literal[-1]) if literal and not any("*" in word for word in words[:-1]) else ""
        index.setdefault(key, []).append((pattern, rule))
    return index


def _keys_of(part: Part, command: Command) -> set[str]:
    """Every word under which a rule that matches `part` could be indexed."""
    keys = {"", *part.sketch, *part.written, *command.subcommands, *sketches_of(command.operands)}
    for word in tuple(keys):
        if " " in word:
            keys.update(word.split(" ", 8))
        if word.startswith((".", "/")) or word.endswith("/"):
            keys.update((plain_word(word), plain_word(word, part.cwd)))
    return keys


def _texts_of(part: Part) -> list[Sequence[str]]:
    """A command as written, and with each redirect in its plainest form."""
    redirects = (["<" if file.access is READ else ">", file.text] for file in part.files if file.is_redirect)
    return [part.source.split(), *([*(part.sketch or ["{}"]), *redirect] for redirect in redirects)]


def _after(reached: list[Part], operator: str, parts: Sequence[Part]) -> list[Part]:
    """The parts that `operator` could put after one of `reached`."""
    if operator not in ("|", "|&"):
        return [part for part in parts if part.span[0] > reached[0].span[0]]
    sources, fed = set(reached), []
    for part in parts:
        if not sources.isdisjoint(part.inputs()):
            sources.add(part)
            fed.append(part)
    return fed
