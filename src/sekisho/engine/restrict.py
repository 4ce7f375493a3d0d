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
from sekisho.engine.passed_on import may_pass_on_change, passed_on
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
    __slots__ = ("deny", "ask", "rulebook", "setting", "is_shell")

    def __init__(self, deny: ToolRules, ask: ToolRules, rulebook: Rulebook, setting: Setting, is_shell: bool) -> None:
        self.deny = deny
        self.ask = ask
        self.rulebook = rulebook
        self.setting = setting
        self.is_shell = is_shell

    def against(self, part: Part) -> Reason | None:
        """The weightiest thing against `part`: a deny, then a check that only a person can pass, then any other ask."""
        by_rule = self._by_either_list(part)
        if by_rule is None and part.kind is OTHER and (self.deny.on_parts or self.ask.on_parts):
            by_rule = self._by_what_it_passes_on(part)
        if part.is_guess:
            return restriction(ASK, Code.COULD_MATCH, part, rule=by_rule.rule) if by_rule and by_rule.rule else None
        if (part.files or part.mentions) and not (by_rule and by_rule.verdict is DENY):
            by_store = against_store(part, self.rulebook, self.setting.world)
            if by_store and (by_store.verdict is DENY or not by_rule):
                by_rule = by_store
        if (by_rule and by_rule.verdict is DENY) or (part.kind is READ_ONLY and not part.files):
            return by_rule
        by_safety = self._by_safety(part)
        if by_safety and (by_safety.verdict is DENY or by_safety.code in (Code.CRITICAL, Code.CONTROLS)):
            return by_safety
        return by_rule or by_safety

    def _by_either_list(self, part: Part) -> Reason | None:
        reason = self._by_rules(part, DENY, self.deny) if self.deny.on_parts else None
        if reason is None and self.ask.on_parts:
            return self._by_rules(part, ASK, self.ask)
        return reason

    def _by_what_it_passes_on(self, part: Part) -> Reason | None:
        try:
            for text, started in passed_on(part, (self.deny, self.ask), self.setting):
                if rule := self._rule_against_guess(text, started):
                    return restriction(ASK, Code.MAY_START, part, rule=rule)
        except TooComplex:
            return restriction(ASK, Code.TOO_COMPLEX, part)
        return None

    def _rule_against_guess(self, text: str, parts: list[Part]) -> Rule | None:
        for rules in (self.deny, self.ask):
            if rules.restricting and (found := rules.restricting.for_line(text, parts)):
                return found[0]
        return next((reason.rule for reason in map(self._by_either_list, parts) if reason and reason.rule), None)

    def _by_rules(self, part: Part, verdict: Verdict, rules: ToolRules) -> Reason | None:
        match = rules.restricting.for_part(part) if rules.restricting else None
        if match and match[0] is YES:
            return restriction(verdict, Code.RULE, part, rule=match[1])
        reason = None
        if part.files or part.mentions or part.through_git or part.reaches_too_many:
            reason = against_files(part, verdict, rules, self.setting.world)
        if match and not (reason and reason.verdict is verdict):
            return restriction(ASK, Code.COULD_MATCH, part, rule=match[1])
        return reason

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
