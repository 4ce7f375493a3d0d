"""A shell's deny or ask rules: finding the few that could be about a command, or about a line."""

from __future__ import annotations

import re

from sekisho.effects.files import READ
from sekisho.effects.parts import Part
from sekisho.policy.commands import STAR, Pattern, segments_of
from sekisho.policy.meaning import means, plain_word, starts_its_operands
from sekisho.policy.rules import YES
from sekisho.programs.arguments import Command
from sekisho.programs.catalogue import BUILT_IN, family
from sekisho.syntax.sketch import is_bounded, is_known
from sekisho.syntax.words import sketches_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from sekisho.policy.commands import Canonical
    from sekisho.policy.rules import Rule
    from sekisho.syntax.words import Word

    Entry = tuple[Pattern, Rule]

_INTERPRETERS = frozenset("sh bash zsh dash ksh source . python node ruby perl php".split())
_SYNTAX = ("(", "{", "[[", "! ", "function ", "for ", "while ", "until ", "if ", "case ")


class Bans:
    """Indexed by program, then by one word that a match must hold."""

    def __init__(self, rules: Iterable[Rule], home: str, canonical: Canonical | None = None) -> None:
        self._canonical = canonical
        self._programs: dict[str, list[Entry]] = {}  # "" holds those that could be any program
        self._indexes: dict[str, dict[str, list[Entry]]] = {}
        self._verbs: dict[str, set[str] | None] = {}
        self._sequences: list[tuple[list[tuple[str, Pattern]], Rule]] = []
        self._texts: list[Entry] = []  # rules with operators or redirects are also matched on the text itself
        for rule in rules:
            specifier = rule.specifier or ""
            segments = segments_of(specifier, canonical)
            if len(segments) > 1 or not {"<", ">", "&"}.isdisjoint(specifier) or specifier.startswith(_SYNTAX):
                text = specifier.replace(":*", " *")
                forms = dict.fromkeys(
                    (text, re.sub(r"(?:[12&]?>+|(<))\s*", lambda found: f" {found[1] or '>'} ", text))
                )
                self._texts += [(Pattern(form.split()), rule) for form in forms]
            if len(segments) > 1:
                patterns = [(operator, Pattern(words)) for operator, words in segments]
                patterns[-1][1].open = True  # `curl * | bash` is meant for `| bash -s` too
                self._sequences.append((patterns, rule))
                continue
            words = segments[0][1]
            self._add(words, rule, home)
            if words[1:] and family(words[0]) in _INTERPRETERS and words[1][:1] != "-" and "*" not in words[1]:
                self._add(words[1:], rule, home)  # `python manage.py flush` is `./manage.py flush`
        self.on_lines = bool(self._sequences or self._texts)
        self._watched = _INTERPRETERS.union(self._programs)
        self._any_program = "" in self._programs or canonical is not None

    def _add(self, words: list[str], rule: Rule, home: str) -> None:
        program = "" if "*" in words[0] or "=" in words[0] else family(words[0])
        if "-" in program and (spec := BUILT_IN.program(program)):
            program = spec.key.partition(" ")[0]  # `docker-compose` is `docker compose`, and `apt-get` is `apt`
        self._programs.setdefault(program, []).extend((one, rule) for one in Pattern.variants(words, home))

    def for_line(self, line: str, parts: Sequence[Part]) -> tuple[Rule, Part | None] | None:
        """A rule with operators or redirects that matches the line, and the part that completes it."""
        for patterns, rule in self._sequences:
            reached: list[Part] = []
            for operator, pattern in patterns:
                following = _after(reached, operator, parts) if reached else parts
                reached = [part for part in following if part.argv and means(pattern, self._spelled(part)) == YES]
                if not reached:
                    break
            else:
                return rule, reached[0]
        for pattern, rule in self._texts:
            for part in parts:
                if any(pattern.spells(words, " ") for words in _texts_of(part)):
                    return rule, part
            if pattern.spells(line.split(), " "):
                return rule, None
        return None

    def for_part(self, part: Part) -> tuple[int, Rule] | None:
        """The rule that matches best, after YES or COULD_BE."""
        command = part.command
        if command and not self._any_program and (not part.written or part.written[0] == part.argv[0]):
            name = command.family
            if name not in self._watched and command.root.key not in self._watched and name.isascii():
                return None
            if command.path and command.starts_at == 1 and self._verbs_miss(command):
                return None
        if not part.argv:  # a test, an assignment, a loop's head: only a rule for any program can be about it
            for pattern, rule in self._programs.get("", ()):
                if (words := part.source.split()) and pattern.spells(words, " "):
                    return YES, rule
            return None
        best = None
        part = self._spelled(part) if self._canonical else part
        for pattern, rule in self._candidates(part):
            found = means(pattern, part)
            if found == YES:
                return found, rule
            best = best or ((found, rule) if found else None)
        if part.command and part.command.family in _INTERPRETERS:
            for script in _scripts(part, part.command):
                if (match := self.for_part(Part(script, part.span, part.cwd))) and (not best or match[0] > best[0]):
                    best = match
        return best

    def _verbs_miss(self, command: Command) -> bool:
        """Whether every rule for the program is about another subcommand, as `git push` is not about `git log`."""
        program = command.family
        if program not in self._verbs:
            ruled = [pattern.command for pattern, _ in self._programs.get(program, ())]
            words = {word for one in ruled for word in (*one.path, *one.subcommands)}
            are_plain = command.root.key == program and all(one.path and one.starts_at == 1 for one in ruled)
            self._verbs[program] = words if are_plain else None
        verbs = self._verbs[program]
        return verbs is not None and command.path[0] not in verbs and verbs.isdisjoint(command.key.split())

    def _spelled(self, part: Part) -> Part:
        return (
            Part(list(map(word_from, self._canonical(part.sketch))), part.span, part.cwd) if self._canonical else part
        )

    def _candidates(self, part: Part) -> list[Entry]:
        command = part.command or Command(part.argv)
        if not is_known(command.family):
            return [entry for entries in self._programs.values() for entry in entries]
        found = self._programs.get("", [])
        programs = [command.family]
        if command.root.key and command.root.key != command.family:
            programs.append(command.root.key)
        if part.written and part.written[0] != part.argv[0]:
            programs.append(family(part.written[0]))
        for program in programs:
            entries = self._programs.get(program)
            if entries and (self._canonical or not is_bounded("".join(part.sketch))):
                found = found + entries
            elif entries:
                index = self._indexes.get(program) or self._indexes.setdefault(program, _by_word(entries))
                words = {"", *part.sketch, *part.written, *command.subcommands, *sketches_of(command.operands)}
                for word in tuple(words):
                    if " " in word:
                        words.update(word.split(" ", 8))
                    if "/" in word and (word[0] in "./" or word[-1] == "/"):
                        words.update((plain_word(word), plain_word(word, part.cwd)))
                for word in sorted(index.keys() & words):
                    found = found + index[word]
        return found


def _scripts(part: Part, command: Command) -> list[list[Word]]:
    """The script that an interpreter runs, as a command: `bash deploy.sh` and `sh < deploy.sh` are `./deploy.sh`."""
    if command.has("-c", "-m") or (command.has("-n") if command.family.endswith("sh") else command.has("-e")):
        return []
    if command.operands:
        return [command.operands]
    readers = (part, part.feed.last) if part.feed and part.feed.last else (part,)
    return [[word_from(file.text)] for reader in readers for file in reader.files if file.access == READ]


def _texts_of(part: Part) -> list[Sequence[str]]:
    """A command as written, and with each redirect in its plainest form."""
    redirects = (["<" if file.access == READ else ">", file.text] for file in part.files if file.is_redirect)
    return [part.source.split(), *([*(part.sketch or ["{}"]), *redirect] for redirect in redirects)]


def _by_word(entries: list[Entry]) -> dict[str, list[Entry]]:
    """Each rule under the last word that a command must hold to match it, or under "" if there is none."""
    index: dict[str, list[Entry]] = {}
    for pattern, rule in entries:
        command = pattern.command
        words = command.subcommands + ([] if starts_its_operands(command) else sketches_of(command.operands))
        literal = [word for word in words if word[:1] != "-" and {"*", " ", STAR}.isdisjoint(word)]
        key = plain_word(literal[-1]) if literal and not any("*" in word for word in words[:-1]) else ""
        index.setdefault(key, []).append((pattern, rule))
    return index


def _after(reached: list[Part], operator: str, parts: Sequence[Part]) -> list[Part]:
    """The parts that `operator` could put after one of `reached`."""
    if operator[0] != "|" or operator == "||":
        return [part for part in parts if part.span[0] > reached[0].span[0]]
    sources, fed = set(reached), []
    for part in parts:
        if not sources.isdisjoint(part.inputs()):
            sources.add(part)
            fed.append(part)
    return fed
