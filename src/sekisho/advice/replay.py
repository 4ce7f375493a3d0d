"""Past calls under two policies, and what differs between them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from sys import intern

from sekisho.advice.calls import written
from sekisho.advice.judge import Judge
from sekisho.advice.past import PastCall
from sekisho.advice.policies import Coverage
from sekisho.effects.codes import Code
from sekisho.engine.decision import Decision, Reason
from sekisho.history.excerpt import shortened
from sekisho.masking import head
from sekisho.policy.rules import Rule

_MAX_KINDS = 20_000  # distinct texts that a tally keeps
_MAX_REMEMBERED = 50_000
_MAX_TEXT = 200
_LACKS_RULE = (Code.PROGRAM, Code.TOOL, Code.OPTION, Code.OPERAND, Code.UNLISTED, Code.WRITES, Code.SCRIPT)
_ABOUT_FILES = {
    Code.EDIT: "edits in the project",
    Code.PLAN: "edits in plan mode",
    Code.OUTSIDE_READ: "reads outside the working directories",
    Code.OUTSIDE_WRITE: "changes outside the working directories",
    Code.PROTECTED: "changes to protected files",
}


class Tally:
    """Counts by text, each with its first example. Past a bound the rarest are forgotten, but `total` stays exact."""

    def __init__(self) -> None:
        self.total = 0
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def add(self, text: str, example: str) -> None:
        if len(self._counts) >= _MAX_KINDS:
            self._counts = Counter(dict(self._counts.most_common(_MAX_KINDS // 2)))
            self._examples = {kept: self._examples[kept] for kept in self._counts}
        self.total += 1
        self._counts[text] += 1
        self._examples.setdefault(text, example)

    def commonest(self, count: int) -> list[tuple[str, int, str]]:
        """Text, count and example, with secrets masked."""
        rows = self._counts.most_common(count)
        return [(shortened(text, _MAX_TEXT), n, shortened(self._examples[text], _MAX_TEXT)) for text, n in rows]


@dataclass
class Replay:
    """`causes` holds the prompts after, by cause. The `newly` tallies hold calls, by their verdict after."""

    calls: int = 0
    before: Counter[str] = field(default_factory=Counter)
    after: Counter[str] = field(default_factory=Counter)
    causes: Tally = field(default_factory=Tally)
    newly: dict[str, Tally] = field(default_factory=lambda: {verdict: Tally() for verdict in ("allow", "ask", "deny")})
    refused_but_allowed: Tally = field(default_factory=Tally)
    unused: list[Rule] = field(default_factory=list)


def replay(calls: Iterable[PastCall], before: Judge, after: Judge) -> Replay:
    result = Replay()
    coverage = Coverage(after.policy)
    known: dict[int, tuple[str, str, str]] = {}
    for past in calls:
        key = hash((before.key(past), after.key(past)))
        if key not in known:
            if len(known) >= _MAX_REMEMBERED:
                known.clear()
            decision = after.decide(past)
            coverage.note(decision, after.gate(past.start).rulebook)
            known[key] = str(before.decide(past).verdict), str(decision.verdict), intern(_cause(decision))
        old, new, cause = known[key]
        result.calls += 1
        result.before[old] += 1
        result.after[new] += 1
        text = head(written(past.call), _MAX_TEXT)
        if new == "ask":
            result.causes.add(cause, text)
        if new != old:
            result.newly[new].add(text, cause)
        if new == "allow" and past.refused:
            result.refused_but_allowed.add(text, cause)
    result.unused = coverage.unused()
    return result


def _cause(decision: Decision) -> str:
    """The deciding reason without the particulars, so that like ones fall together."""
    reason = decision.deciding
    if reason.rule:
        return head(f"the {reason.rule.verdict} rule {reason.rule.text}", _MAX_TEXT)
    if reason.verdict == "allow":
        return str(reason)
    if reason.code in _ABOUT_FILES:
        return _ABOUT_FILES[reason.code]
    if reason.code in _LACKS_RULE:
        return f"no rule for {_program(reason)}"[: _MAX_TEXT * 6]
    return str(Reason(reason.verdict, reason.code, None, reason.subject if reason.code is Code.PERSON else "…"))


def _program(reason: Reason) -> str:
    command = reason.part.command if reason.part else None
    return command.key if command and command.key and reason.code is not Code.PROGRAM else reason.subject
