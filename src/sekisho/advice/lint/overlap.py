"""Checks of rules against each other. Each claim is put to the engine, with calls made from the rule itself.

Path rules with `?` or `[...]` are passed over, and so are wildcard paths when the policy has a `!` pattern.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator

from sekisho.advice.calls import call_on, written
from sekisho.advice.lint.findings import Check, Finding, at_rule
from sekisho.analysis.calls import analyse_bash
from sekisho.disk import globs
from sekisho.disk.world import World, is_under, join
from sekisho.effects.codes import Code
from sekisho.effects.parts import NEEDS_BARE_RULE, READ_ONLY
from sekisho.effects.proof import Proven
from sekisho.effects.tools import FETCH, POWERSHELL, READER, SHELL, TOOLS, WRITER, tool_named
from sekisho.engine.decide import decide, setting_of
from sekisho.engine.decision import Call, Context
from sekisho.engine.prose import place
from sekisho.places import short_path
from sekisho.policy.allowing import AllowingRules
from sekisho.policy.commands import Pattern, segments_of, without_colon_ending
from sekisho.policy.paths import anchored
from sekisho.policy.policy import Policy
from sekisho.policy.rulebook import Rulebook, names_tool
from sekisho.policy.rules import LISTS, Rule, RuleList, is_server

# What stands in for a wildcard. A rule that matches both has a wildcard of its own there.
_FILLERS = ("example", "zq7 --zq8 zq9")
_PLAIN = re.compile(r"[\w ./@=,+:-]+")


def check_overlap(policy: Policy, start: str, world: World) -> Iterator[Finding]:
    rivals = _Rivals(policy, start, world)
    negated = {rule.verdict for rule in policy.rules if (rule.specifier or "").startswith("!")}
    first: dict[object, Rule] = {}
    standing = []
    for rule in policy.rules:
        if _may_meet_negation(rule, negated):
            continue
        if (earlier := first.setdefault(_identity(rule), rule)) is not rule:
            yield at_rule(Check.DUPLICATE, rule, f"repeats line {earlier.line}", "Remove it.", rewrite="")
        elif rule.verdict is not RuleList.DENY and (finding := shadowed(rule, rivals.of(rule))):
            yield finding
        else:
            standing.append(rule)
    yield from _redundant(standing, Rulebook(policy, start, world))


def _may_meet_negation(rule: Rule, negated: set[RuleList]) -> bool:
    """`negated` are the lists that have a `!` pattern. With one, order counts, and sample paths prove nothing."""
    if not rule.is_about_path:
        return False
    return rule.verdict in negated or ("*" in rule.text and bool(negated - {RuleList.ALLOW}))


class _Rivals:
    """The deny and ask rules that might cover a rule. A rulebook reads all of its rules for each tool that it meets."""

    def __init__(self, policy: Policy, start: str, world: World) -> None:
        rules = [rule for rule in policy.rules if rule.restricts]
        self._all = Rulebook(Policy().extended(rules), start, world)
        self._by_name: dict[str, list[Rule]] = {}
        for rule in rules:
            self._by_name.setdefault(rule.tool, []).append(rule)

    def of(self, rule: Rule) -> Rulebook:
        if rule.tool in TOOLS:
            return self._all
        name = rule.tool + "__*" if is_server(rule.tool) else rule.tool
        rules = [other for same in self._by_name.values() if names_tool(same[0], name) for other in same]
        return Rulebook(Policy().extended(rules), self._all.start, self._all.world)


def _identity(rule: Rule) -> object:
    """Copies in other files are no mistake: each file reaches other people, or other projects."""
    specifier = rule.specifier
    if specifier and rule.tool == "Bash" and not rule.parameter:
        specifier = without_colon_ending(specifier)
    return rule.source, rule.verdict, rule.tool, specifier


def shadowed(rule: Rule, rulebook: Rulebook) -> Finding | None:
    """Whether stricter rules of `rulebook` cover all that `rule` does."""
    if rule.parameter or not rulebook.policy.rules:
        return None
    example, winner = None, None
    for call in _samples(rule, rulebook):
        reasons = decide(call, rulebook, Context()).reasons
        matched = (reason.rule for reason in reasons if reason.code in (Code.RULE, Code.PATH_RULE) and reason.rule)
        found = next((other for other in matched if LISTS.index(other.verdict) < LISTS.index(rule.verdict)), None)
        if found is None or (rule.specifier is None and found.specifier is not None):
            return None
        example, winner = example or call, winner or found
    if not (example and winner):
        return None
    elsewhere = short_path(place(winner), rulebook.start, rulebook.world.home)
    where = f"line {winner.line}" if winner.source is rule.source else elsewhere
    message = f"never applies: the {winner.verdict} rule {winner.text} ({where}) comes first"
    return at_rule(Check.SHADOWED, rule, message, f"Remove it, or narrow the {winner.verdict} rule.", written(example))


def _samples(rule: Rule, rulebook: Rulebook) -> Iterator[Call]:
    """Calls that between them stand for all that `rule` matches, the most natural first."""
    tool, specifier = tool_named(rule.tool), rule.specifier or "*"
    if tool.kind in (SHELL, POWERSHELL):
        yield from (Call(rule.tool, {"command": line}) for line in _lines(specifier))
        return
    for filler in (_FILLERS[0], "zq7"):
        if tool.kind in (READER, WRITER):
            governed = {"Read": ("Read", "Grep"), "Edit": ("Edit", "Write")}.get(rule.tool) if rule.specifier else None
            for path in _paths(rule, filler, rulebook) if rule.specifier else [filler]:
                yield from (call_on(name, path) for name in governed or [rule.tool])
        elif tool.kind == FETCH:
            host = specifier.partition(":")[2] or specifier
            yield Call(rule.tool, {"url": f"https://{host.replace('*', filler)}/"})
        else:
            name = (rule.tool + "__*" if is_server(rule.tool) else rule.tool).replace("*", filler)
            yield Call(name, {tool.field: specifier.replace("*", filler)} if tool.field else {})


def _lines(specifier: str) -> list[str]:
    segments = segments_of(specifier)
    if len(segments) > 1 or "*" not in specifier:
        return [specifier]
    pattern = Pattern(segments[0][1])
    text = " ".join(word if _PLAIN.fullmatch(word.replace("*", "x")) else shlex.quote(word) for word in pattern.words)
    lines = [text.replace("*", filler) for filler in _FILLERS]
    if pattern.is_open:
        lines = [lines[0], *(f"{line} {filler}" for line in lines for filler in _FILLERS)]
    return list(dict.fromkeys(lines))


def _paths(rule: Rule, filler: str, rulebook: Rulebook) -> list[str]:
    folder, text, tied = anchored(rule, rulebook.start, rulebook.world)
    if "[" in text or "?" in text:
        return []
    text = text if tied or "/" in text.rstrip("/") else "**/" + text
    paths = []
    for depth in ("", f"{filler}/{filler}/"):
        name = re.sub(r"\*+", filler, text.replace("**/", depth).replace("/**", f"/{depth}*"))
        path = join(folder, globs.unescape(name).lstrip("/"))
        paths.append(path[len(rulebook.start) + 1 :] or "." if is_under(path, rulebook.start) else path)
    return list(dict.fromkeys(paths))


def _redundant(rules: list[Rule], rulebook: Rulebook) -> Iterator[Finding]:
    """Shell allow rules under a prefix rule of the same file. One that auto mode suspends leaves them a use.

    `Bash(make)` beside `Bash(make *)` suggests no limit, and nor does a rule for a command that only reads.
    """
    plain: dict[object, list[tuple[Rule, Pattern]]] = {}
    for rule in rules:
        specifier = rule.specifier or ""
        if not rule.restricts and rule.tool == "Bash" and _PLAIN.fullmatch(specifier.removesuffix("*")):
            pattern = Pattern(segments_of(specifier)[0][1])
            if not pattern.has_inner_wildcard:
                plain.setdefault(rule.source, []).append((rule, pattern))
    for entries in plain.values():
        prefixes = {tuple(pattern.words): rule for rule, pattern in entries if pattern.is_open}
        lengths = sorted(set(map(len, prefixes)))
        for rule, pattern in entries:
            starts = (tuple(pattern.words[:length]) for length in lengths if 0 < length < len(pattern.words))
            for wider in filter(None, map(prefixes.get, starts)):
                if not rulebook.is_broad(wider) and _covers(wider, " ".join(pattern.words), rulebook):
                    message = f"is already covered by {wider.text} (line {wider.line})"
                    yield at_rule(Check.REDUNDANT, rule, message, "Remove it, or the wider rule.", rewrite="")
                    break


def _covers(rule: Rule, command: str, rulebook: Rulebook) -> bool:
    analysis = analyse_bash(command, setting_of(None, rulebook))
    parts = analysis.parts if isinstance(analysis, Proven) else ()
    return (
        len(parts) == 1
        and parts[0].kind is not READ_ONLY
        and parts[0].weight < NEEDS_BARE_RULE
        and bool(AllowingRules([rule], rulebook.world.home).for_part(parts[0]))
    )
