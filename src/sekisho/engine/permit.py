"""What lets a part through once nothing restricts it: being read-only, an allow rule, or the mode.

What must hold: read-only commands, acceptEdits and rules for one command apply only to the parts of a `Proven`. A line
without a proof passes only by a rule for the whole of it, by the sandbox, or in a mode that allows anything.
"""

from __future__ import annotations

from sekisho.disk.world import FOLDER
from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES, PROBE
from sekisho.effects.parts import NEEDS_BARE_RULE, OPAQUE, OTHER, READ_ONLY, READERS_ONLY, TRANSPARENT
from sekisho.engine import safety
from sekisho.engine.decision import ALLOW, ASK, Reason
from sekisho.engine.modes import MODES, Mode
from sekisho.engine.path_rules import outside_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.world import World
    from sekisho.effects.files import File
    from sekisho.effects.parts import Part
    from sekisho.effects.proof import Proven
    from sekisho.engine.modes import Treatment
    from sekisho.policy.paths import PathRules
    from sekisho.policy.rulebook import Rulebook, ToolRules
    from sekisho.policy.rules import Rule


class Permit:
    """Judges the parts of one call. Give it a parent before the commands that it starts."""

    __slots__ = """rulebook rules world mode treats has_reviewer whole_rule needs_nothing _covering _readers_only
        _passed_rules""".split()

    def __init__(self, rulebook: Rulebook, rules: ToolRules, world: World, mode: Mode, has_reviewer: bool) -> None:
        self.rulebook = rulebook
        self.rules = rules
        self.world = world
        self.mode = mode
        self.treats = MODES[mode]
        self.has_reviewer = has_reviewer
        self.whole_rule: Rule | None = None  # A rule for every command of the call: a bare one, or one for the line.
        self.needs_nothing: Code | None = None  # Why the call needs no rule at all, if it does not.
        self._covering: set[Part] = set()  # The parents whose verdict also holds for the commands that they start.
        self._readers_only: set[Part] = set()  # Those that may start only read-only commands.
        self._passed_rules: dict[Part, Rule] = {}  # A wrapper's rule, which counts for its command.

    def note_stopped(self, part: Part) -> None:
        self._covering.add(part)

    def of_proven(self, proof: Proven, part: Part, has_children: bool) -> list[Reason]:
        """The reasons for one of the parts of `proof`."""
        if self.needs_nothing:
            return [Reason(ALLOW, self.needs_nothing, part)]
        if part.kind is READ_ONLY and not (part.files or part.parent or has_children):
            return [Reason(ALLOW, Code.READ_ONLY, part)] if part.argv else []
        reasons = self._for_changes(part) if part.files else []
        if part.parent in self._covering:
            self._covering.add(part)
            return reasons
        rule = self._rule_for(part, has_children)
        if rule is None and part.kind is not READ_ONLY:
            reasons += self._for_lack_of_rule(part)
        if has_children:
            self._pass_on(part, rule)
        path_rule = self._check_files(part, rule, reasons) if part.files else None
        if reasons or not (rule or part.argv or part.files):
            return reasons
        return [self._allowed(part, path_rule or rule, has_children)]

    def of_obstacle(self, part: Part) -> Reason:
        """The reason for a stretch that the prover does not follow."""
        if self.needs_nothing:
            return Reason(ALLOW, self.needs_nothing, part)
        if self.whole_rule:
            return Reason(ALLOW, Code.RULE, part, rule=self.whole_rule)
        return self._by_mode(self.treats.other_calls, part.objection.code, part, part.objection.subject)

    def against_suspected(self, part: Part, is_all_we_know: bool) -> list[Reason]:
        """What the mode has against a part that the search found. None of these reasons allows."""
        if self.needs_nothing or part.is_guess:
            return []
        reasons = self._for_changes(part)
        if is_all_we_know and self.whole_rule and part.parent is None:
            self._check_files(part, self.whole_rule, reasons)
        return [reason for reason in reasons if reason.verdict is not ALLOW]

    def _allowed(self, part: Part, rule: Rule | None, has_children: bool) -> Reason:
        if rule and (part.kind is not READ_ONLY or part.files or has_children):
            return Reason(ALLOW, Code.RULE, part, rule=rule)
        return Reason(ALLOW, Code.WRAPPER if has_children and not part.files else Code.READ_ONLY, part)

    def _by_mode(
        self, treatment: Treatment, code: Code, part: Part, subject: str = "", file: File | None = None
    ) -> Reason:
        if treatment == "allow":
            return Reason(ALLOW, Code.MODE, part, self.mode, file=file)
        for_review = treatment == "review" and self.has_reviewer
        return Reason(
            ASK, code, part, subject, file=file, is_restriction=code is Code.PROTECTED, is_reviewable=for_review
        )

    def _rule_for(self, part: Part, has_children: bool) -> Rule | None:
        if self.whole_rule or part.weight >= NEEDS_BARE_RULE:
            return self.whole_rule
        if part.parent and part.parent in self._passed_rules:
            return self._passed_rules[part.parent]
        if (part.kind is READ_ONLY and not has_children) or part.parent in self._readers_only:
            return None
        return self._own_rule(part)

    def _own_rule(self, part: Part) -> Rule | None:
        if self.rules.allowing is None or part.weight >= NEEDS_BARE_RULE:
            return None
        return self.rules.allowing.for_part(part)

    def _for_lack_of_rule(self, part: Part) -> list[Reason]:
        if part.parent and part.parent in self._readers_only:
            return [self._by_mode(self.treats.other_calls, Code.STARTED_BY_READER, part, part.parent.sketch[0])]
        if part.kind is OTHER:
            objection = part.objection
            return [self._by_mode(self.treats.other_calls, objection.code, part, objection.subject)]
        return [self._by_mode(self.treats.edits, Code.EDIT, part)] if part.argv else []

    def _pass_on(self, part: Part, rule: Rule | None) -> None:
        """Note what the verdict on `part` means for the commands that it starts. Otherwise each passes alone."""
        if part.kind is not READ_ONLY:  # `sudo make` has been allowed or asked about as a whole.
            self._covering.add(part)
        elif rule is None or rule is self.whole_rule:  # With no rule of its own, `find -exec` may start only readers.
            if part.wrapping is READERS_ONLY or part.parent in self._readers_only:
                self._readers_only.add(part)
        elif part.wrapping is TRANSPARENT:  # `Bash(timeout 5 make)` allows the `make` in it.
            self._passed_rules[part] = rule
        elif part.wrapping is not OPAQUE:  # `Bash(sh -c 'make all')` was written for the whole script.
            self._covering.add(part)

    def _for_changes(self, part: Part) -> list[Reason]:
        """No allow rule lifts a write to a protected path, nor an edit in plan mode."""
        changed = part.changed()
        reasons = []
        for file in changed:
            if name := safety.protected_name(file, self.world) or safety.settings_name(file, self.rulebook):
                reasons.append(self._by_mode(self.treats.protected_writes, Code.PROTECTED, part, name, file))
                break
        if self.mode == Mode.PLAN:
            for file in changed:
                may_be_reviewed = self.has_reviewer and part.argv and not file.doubt
                if self.rulebook.holds(file.trail) or not may_be_reviewed:
                    reasons.append(self._by_mode(self.treats.edits, Code.PLAN, part, file.text, file))
                    break
        return reasons

    def _check_files(self, part: Part, rule: Rule | None, reasons: list[Reason]) -> Rule | None:
        """Add to `reasons` for the files that `rule` does not cover. Returns another rule that was needed for one."""
        if rule and rule.specifier is None:
            return None
        # A rule for a command covers the files that it names, but never a redirect, nor the files of `cp` or `cat`.
        checks_operands = part.is_file_utility or (rule is None and part.kind is READ_ONLY)
        used, has_edit = None, self.mode == Mode.PLAN  # In plan mode every edit has its reason already.
        for file in part.files:
            is_only_probed = file.access is PROBE and file.doubt is not Code.NETWORK_PATH
            if is_only_probed or not (checks_operands or file.is_redirect):
                continue
            outside = outside_name(file, self.rulebook, self.world)
            needs_edit = file.access in CHANGES and (file.is_redirect or not part.argv)
            if not outside and not needs_edit:
                continue
            if granted := self._rule_for_file(part, file, outside):
                used = granted
            elif outside:
                reasons.append(self._for_outside(part, file, outside))
            elif not has_edit:
                has_edit = True
                reasons.append(self._by_mode(self.treats.edits, Code.EDIT, part, file.text, file))
        return used

    def _rule_for_file(self, part: Part, file: File, outside: str | None) -> Rule | None:
        paths = self.rules.writes if file.access in CHANGES else self.rules.reads
        is_placed = not file.doubt and outside in (None, file.text)
        if paths and is_placed and (rule := self._granting(paths, file)):
            return rule
        is_commands_own = not (file.is_redirect or part.is_file_utility)
        return self._own_rule(part) if outside and is_commands_own else None

    def _granting(self, paths: PathRules, file: File) -> Rule | None:
        if self.world.is_remote:  # It could be a file or a folder, so the rule must hold for both.
            return paths.granting(file.trail, True) and paths.granting(file.trail, False)
        return paths.granting(file.trail, self.world.kind(file.path) == FOLDER)

    def _for_outside(self, part: Part, file: File, name: str) -> Reason:
        if file.doubt:
            return self._by_mode(self.treats.other_calls, file.doubt, part, name, file)
        code = Code.OUTSIDE_WRITE if file.access in CHANGES else Code.OUTSIDE_READ
        return self._by_mode(self.treats.other_calls, code, part, file.path if name == file.text else name, file)
