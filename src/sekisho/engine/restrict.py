"""What stops a part in every mode: deny rules, ask rules and safety checks. Nothing here can allow.

A rule that surely matches gives its own verdict. One that only could match, because something is unknown, asks.
"""

from __future__ import annotations

from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES, LIST, READ
from sekisho.effects.line import TooComplex
from sekisho.effects.parts import ALWAYS_ASKS, FORBIDDEN, OTHER, READ_ONLY
from sekisho.engine import safety
from sekisho.engine.decision import ASK, DENY, Reason, restriction
from sekisho.engine.passed_on import may_pass_on, may_pass_on_change, passed_on
from sekisho.engine.path_rules import against_files, outside_name
from sekisho.engine.undo_store import against_store
from sekisho.policy.respelling import YES
from sekisho.programs.own_command import changes_controls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.line import Setting
    from sekisho.effects.parts import Part
    from sekisho.engine.decision import Verdict
    from sekisho.policy.rulebook import Rulebook, ToolRules
    from sekisho.policy.rules import Rule


class Restrictions:
    __slots__ = ("lists", "rulebook", "setting", "is_shell")

    def __init__(self, deny: ToolRules, ask: ToolRules, rulebook: Rulebook, setting: Setting, is_shell: bool) -> None:
        self.lists: dict[Verdict, ToolRules] = {}  # Those that have a rule about commands or files, deny first.
        if deny.on_parts:
            self.lists[DENY] = deny
        if ask.on_parts:
            self.lists[ASK] = ask
        self.rulebook = rulebook
        self.setting = setting
        self.is_shell = is_shell

    def against(self, part: Part) -> Reason | None:
        """The weightiest thing against `part`."""
        by_rule = self._by_rules(part)
        if by_rule is None and part.kind is OTHER and self.lists:
            by_rule = self._by_what_it_passes_on(part)
        if part.is_guess:  # The line may not run it at all, so only a rule counts, and that only asks.
            return restriction(ASK, Code.COULD_MATCH, part, rule=by_rule.rule) if by_rule and by_rule.rule else None
        reaches_files = part.files or part.mentions
        if (part.kind is READ_ONLY and not reaches_files) or (by_rule and by_rule.verdict is DENY):
            return by_rule
        by_store = against_store(part, self.rulebook, self.setting.world) if reaches_files else None
        by_safety = self._by_safety(part)
        if by_store is None and by_safety is None:
            return by_rule
        return max(filter(None, (by_rule, by_store, by_safety)), key=_weight)

    def _by_rules(self, part: Part) -> Reason | None:
        """A rule on the command or on one of its files. In each list a sure match comes before a possible one."""
        reaches_files = part.files or part.mentions or part.through_git or part.reaches_too_many
        for verdict, rules in self.lists.items():
            match = rules.restricting.for_part(part) if rules.restricting else None
            if match and match[0] is YES:
                return restriction(verdict, Code.RULE, part, rule=match[1])
            by_path = against_files(part, verdict, rules, self.setting.world) if reaches_files else None
            if match and not (by_path and by_path.verdict is verdict):
                return restriction(ASK, Code.COULD_MATCH, part, rule=match[1])
            if by_path:
                return by_path
        return None

    def _by_what_it_passes_on(self, part: Part) -> Reason | None:
        if not may_pass_on(part):
            return None
        try:
            for text, started in passed_on(part, list(self.lists.values()), self.setting):
                if rule := self._rule_against_guess(text, started):
                    return restriction(ASK, Code.MAY_START, part, rule=rule)
        except TooComplex:
            return restriction(ASK, Code.TOO_COMPLEX, part)
        return None

    def _rule_against_guess(self, text: str, parts: list[Part]) -> Rule | None:
        for rules in self.lists.values():
            if rules.restricting and (found := rules.restricting.for_line(text, parts)):
                return found[0]
        return next((reason.rule for reason in map(self._by_rules, parts) if reason and reason.rule), None)

    def _by_safety(self, part: Part) -> Reason | None:
        if part.weight >= ALWAYS_ASKS:
            objection = part.objection
            return restriction(DENY if part.weight is FORBIDDEN else ASK, objection.code, part, objection.subject)
        if part.remote:
            return None
        if part.kind is not READ_ONLY and (changes_controls(part) or may_pass_on_change(part, self.setting)):
            return restriction(ASK, Code.CONTROLS, part)
        if not part.files:
            return None
        if changed := part.changed():
            if target := safety.critical_target(part, self.rulebook):
                return restriction(ASK, Code.CRITICAL, part, target)
            for file in changed:
                if safety.touches_own(file, self.rulebook):
                    return restriction(ASK, Code.CONTROLS, part, file.text)
        return self._by_fence(part) if self.rulebook.blocks_reads or self.rulebook.blocks_writes else None

    def _by_fence(self, part: Part) -> Reason | None:
        """The settings that keep reads or writes inside the working directories."""
        rulebook = self.rulebook
        for file in part.files:
            if file.access in CHANGES and rulebook.blocks_writes:
                name = "blockWritesOutsideWorkingDirectories"
            elif file.access in (READ, LIST) and rulebook.blocks_reads:
                name = "blockReadsOutsideWorkingDirectories"
            else:
                continue
            if outside_name(file, rulebook, self.setting.world):
                return Reason(ASK if self.is_shell else DENY, Code.FENCED, part, name, file=file, is_restriction=True)
        return None


def _weight(reason: Reason) -> tuple[bool, bool]:
    """A deny comes first, then a check that only a person can pass, then any other ask."""
    return reason.verdict is DENY, reason.code in (Code.CRITICAL, Code.CONTROLS)
