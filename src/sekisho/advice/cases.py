"""Policy tests: a file of calls under the verdicts that they must get."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn

from sekisho.advice.calls import main_field, read_call
from sekisho.advice.policies import Coverage
from sekisho.effects.codes import Code
from sekisho.effects.tools import TOOLS
from sekisho.engine.decision import Call, Decision
from sekisho.engine.modes import mode_named
from sekisho.gate.gate import Gate
from sekisho.history.conversation import Conversation
from sekisho.policy.document import Document, SettingsError
from sekisho.policy.near_miss import near_miss
from sekisho.policy.rules import LISTS

if TYPE_CHECKING:
    from sekisho.policy.document import Keys

VERSION = 1
DEFAULT_FILE = ".claude/policy-tests.json"
_FILE_KEYS = ("version", "mode", *LISTS)
_CASE_KEYS = ("call", "tool", "input", "mode", "cwd", "rule", "note")


@dataclass(frozen=True, slots=True)
class Case:
    """`rule`, if given, must be among the rules that give the verdict."""

    call: Call
    expected: str
    mode: str | None
    rule: str | None
    file: str
    line: int


@dataclass(frozen=True, slots=True)
class Result:
    case: Case
    decision: Decision

    @property
    def failure(self) -> str | None:
        case, decision = self.case, self.decision
        if decision.deciding.code is Code.MALFORMED:  # it would pass as a deny, and prove nothing
            return "this is not a call that the tool takes"
        if decision.verdict != case.expected:
            return f"expected {case.expected}, got {decision.verdict}"
        rules = (reason.rule.text for reason in decision.reasons if reason.rule and reason.verdict == case.expected)
        return f"got {case.expected}, but not from {case.rule}" if case.rule and case.rule not in rules else None


def run_cases(cases: Sequence[Case], gate: Gate, coverage: Coverage) -> list[Result]:
    results = []
    for case in cases:
        decision = gate.judge(case.call, gate.context(case.mode), Conversation())
        coverage.note(decision, gate.rulebook)
        results.append(Result(case, decision))
    return results


def read_cases(document: Document) -> list[Case]:
    """Raises SettingsError for anything unclear: a case that is skipped would pass for ever."""
    return _Reader(document).cases()


@dataclass(frozen=True)
class _Reader:
    document: Document

    def refuse(self, keys: Keys, cause: str) -> NoReturn:
        raise SettingsError(self.document.path, cause, self.document.line_of(keys))

    def cases(self) -> list[Case]:
        data = self.document.data
        for keys in self.document.duplicates:
            self.refuse(keys, f"`{keys[-1]}` is written twice, so the first would be lost")
        self.check_keys((), data, _FILE_KEYS)
        if data.get("version", VERSION) != VERSION:
            self.refuse(("version",), f"this release reads version {VERSION} only, written without quotes")
        mode = self.mode((), data)
        cases = []
        for verdict in (key for key in data if key in LISTS):
            if not isinstance(data[verdict], list):
                self.refuse((verdict,), f"`{verdict}` must be a list of calls")
            cases += [self.case((verdict, index), entry, mode) for index, entry in enumerate(data[verdict])]
        return cases or self.refuse((), 'holds no cases; list calls under "allow", "ask" and "deny"')

    def check_keys(self, keys: Keys, values: dict[str, Any], known: Sequence[str]) -> None:
        for name in values:
            if name not in known:
                close = near_miss(name, known)
                hint = f"did you mean `{close}`?" if close else f"the keys are {', '.join(known)}"
                self.refuse((*keys, name), f"`{name}` is not a key here; {hint}")

    def mode(self, keys: Keys, values: dict[str, Any]) -> str | None:
        try:
            return mode_named(values["mode"]) if "mode" in values else None
        except ValueError as error:
            self.refuse((*keys, "mode"), str(error))

    def case(self, keys: Keys, entry: object, mode: str | None) -> Case:
        values = {"call": entry} if isinstance(entry, str) else entry
        if not isinstance(values, dict) or ("call" in values) == ("tool" in values or "input" in values):
            self.refuse(keys, 'a case is a string, or an object with either "call", or "tool" and "input"')
        self.check_keys(keys, values, _CASE_KEYS)
        for name, value in values.items():
            if not isinstance(value, dict if name == "input" else str):
                self.refuse((*keys, name), f"`{name}` must be {'an object' if name == 'input' else 'a string'}")
        if "call" in values:
            call = self.written_call(keys, values["call"])
        else:
            call = Call(values.get("tool", "Bash"), values.get("input", {}))
        call.cwd = values.get("cwd")
        line = self.document.line_of(keys) or 1
        return Case(call, str(keys[0]), self.mode(keys, values) or mode, values.get("rule"), self.document.path, line)

    def written_call(self, keys: Keys, text: str) -> Call:
        """A slip in `Tool(...)` would be read as broken shell, which asks, and so pass under "ask" for ever."""
        call = read_call(text)
        name, opened, rest = text.strip().partition("(")
        if opened and call.input.get("command") == text and rest[:1] != ")":  # `f() {...}` is shell
            if main_field(name.strip()):
                self.refuse(keys, f"this is not a call; write {name.strip()}(...), with nothing between or after")
            if name.isidentifier():
                close = near_miss(name, filter(main_field, TOOLS))
                fix = f"did you mean {close}?" if close else 'give its "tool" and "input"'
                self.refuse(keys, f"{name}(...) is not a call; {fix}")
        return call
