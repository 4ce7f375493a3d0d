"""Choosing among safe grants: greedily by prompts removed, and then counted by deciding the calls again."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from sekisho.advice.calls import written
from sekisho.advice.judge import Judge
from sekisho.advice.past import PastCall
from sekisho.advice.suggest.needs import Grant, Prompt, Survey, granting, survey
from sekisho.advice.suggest.vetting import Vetting
from sekisho.history.excerpt import shortened

Needs = frozenset[tuple[Grant, ...]]

_LEAST = 2  # The prompts that must stand behind a suggestion.
_LEAST_FOR_EXACT = 3  # An exact command is often only retried.
_EXAMPLES = 3
_HELD_BACK = 5
_SHELL_RULES = ("Bash(", "PowerShell(")
# What belongs to one occasion: the number of a job or an issue, a commit, a URL's query, or a temporary file.
_PASSING_WORD = re.compile(r"[\s/#=]\d{2,}[\s/)'\"]|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b|://\S*\?|/tmp/")


@dataclass
class Suggestion:
    """`count` is the prompts that it helps to remove; for one that is held back, those that it has a part in."""

    grant: Grant
    count: int = 0
    examples: list[str] = field(default_factory=list)
    objection: str = ""
    caveat: str = ""


@dataclass
class Advice:
    survey: Survey
    suggestions: list[Suggestion]
    held_back: list[Suggestion]
    removed: int


def suggest(calls: Iterable[PastCall], judge: Judge, start: str, limit: int = 15, has_undo: bool = False) -> Advice:
    found = survey(calls, judge, start)
    world = judge.gate(start).world
    vetting = Vetting(judge.policy, start, world, found.refused, has_undo)
    demand: Counter[Grant] = Counter()
    for prompt in found.open:
        demand.update(dict.fromkeys((grant for need in prompt.needs for grant in need), prompt.count))
    objections: dict[Grant, str | None] = {}

    def is_safe(grant: Grant) -> bool:
        if grant not in objections:
            objections[grant] = vetting.objection(grant, found.seen.get(grant, ()))
        return objections[grant] is None

    usable = {grant for grant, count in demand.items() if _will_recur(grant, count)}
    chosen = _greedy(found.open, usable.copy(), is_safe, limit)
    suggestions, removed = _measured(chosen, found.open, Judge(granting(judge.policy, chosen), world, judge.mode))
    for suggestion in suggestions:
        suggestion.caveat = vetting.caveat(suggestion.grant)
    firsts = {need[0] for prompt in found.open for need in prompt.needs}
    wanted = (grant for grant, _ in demand.most_common(200) if grant in usable and grant in firsts)
    refused = [grant for grant in wanted if not grant.folder and not is_safe(grant)][:_HELD_BACK]
    held_back = [Suggestion(grant, demand[grant], objection=objections[grant] or "") for grant in refused]
    return Advice(found, suggestions, held_back, removed)


def _will_recur(grant: Grant, count: int) -> bool:
    if grant.text.startswith(_SHELL_RULES) and _PASSING_WORD.search(grant.text):
        return False
    return count >= (_LEAST_FOR_EXACT if _is_exact(grant) else _LEAST)


def _is_exact(grant: Grant) -> bool:
    return grant.text.startswith(_SHELL_RULES) and not grant.text.endswith(" *)")


def _greedy(prompts: list[Prompt], usable: set[Grant], is_safe: Callable[[Grant], bool], limit: int) -> list[Grant]:
    """Grants are taken in bundles, since `a && b` is silenced by neither rule alone. Only the winners are vetted."""
    pending: Counter[Needs] = Counter()
    for prompt in prompts:
        pending[prompt.needs] += prompt.count
    chosen: list[Grant] = []
    while len(chosen) < limit:
        pending = _remaining(pending, usable, set(chosen))
        ranked = _bundles(pending, limit - len(chosen))
        if not ranked:
            break
        if unsafe := {grant for bundle in ranked[:20] for grant in bundle if not is_safe(grant)}:
            usable -= unsafe
        else:
            chosen += ranked[0]
    return chosen


def _remaining(pending: Counter[Needs], usable: set[Grant], chosen: set[Grant]) -> Counter[Needs]:
    left: Counter[Needs] = Counter()
    for needs, count in pending.items():
        unmet = frozenset(tuple(filter(usable.__contains__, need)) for need in needs if chosen.isdisjoint(need))
        if unmet and all(unmet):
            left[unmet] += count
    return left


def _bundles(pending: Counter[Needs], room: int) -> list[tuple[Grant, ...]]:
    """By prompts removed for each grant. Of equals, the deepest folder or the wildcard comes first."""
    helped: dict[Grant, set[Needs]] = {}
    for needs in pending:
        for grant in (grant for need in needs for grant in need):
            helped.setdefault(grant, set()).add(needs)
    bundles = {(grant,) for grant in helped} | {tuple(sorted({need[0] for need in needs})) for needs in pending}
    ranked = []
    for bundle in (bundle for bundle in bundles if len(bundle) <= room):
        taken = set(bundle)
        touched = set[Needs]().union(*(helped[grant] for grant in bundle))
        gain = sum(pending[needs] for needs in touched if not any(map(taken.isdisjoint, needs)))
        if gain:
            first = bundle[0]
            ranked.append((-gain / len(bundle), first.list != "allow", -len(first.folder), _is_exact(first), bundle))
    return [row[-1] for row in sorted(ranked)]


def _measured(chosen: list[Grant], prompts: list[Prompt], judge: Judge) -> tuple[list[Suggestion], int]:
    suggestions = {grant: Suggestion(grant) for grant in chosen}
    removed = 0
    for prompt in sorted(prompts, key=lambda prompt: (-prompt.count, len(written(prompt.past.call)))):
        used = {next((grant for grant in need if grant in suggestions), None) for need in prompt.needs}
        if used != {None} and judge.decide(prompt.past).verdict == "allow":
            removed += prompt.count
            for suggestion in (suggestions[grant] for grant in used if grant):
                suggestion.count += prompt.count
                if len(suggestion.examples) < _EXAMPLES:
                    example = shortened(written(prompt.past.call), 200)
                    if example not in suggestion.examples:
                        suggestion.examples.append(example)
    return sorted((one for one in suggestions.values() if one.count), key=lambda one: -one.count), removed
