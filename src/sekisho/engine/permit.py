"""What lets a part through once nothing restricts it: being read-only, an allow rule, or the mode."""

from __future__ import annotations

from sekisho.effects import model
from sekisho.effects.model import CHANGES, OPEN, PROBE, READ_ONLY, READERS, SEALED
from sekisho.engine.decision import ALLOW, ASK, Reason
from sekisho.engine.modes import EDIT, MODES, OTHER, PROTECTED
from sekisho.engine.restrict import outside_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.world import World
    from sekisho.effects.model import File, Part
    from sekisho.policy.rulebook import Rulebook, ToolRules
    from sekisho.policy.rules import Rule


class Permit:
    """Goes through the parts of one call, parents first, and adds to `reasons`.

    `whole` is a rule that covers every command of the call: a bare one, or one equal to the line. `standing` is the
    reason code of a call that needs no rule at all.
    """

    def __init__(
        self,
        reasons: list[Reason],
        rulebook: Rulebook,
        rules: ToolRules,
        mode: str,
        world: World,
        whole: Rule | None,
        standing: str,
    ) -> None:
        self.reasons = reasons
        self.rulebook = rulebook
        self.rules = rules
        self.mode = mode
        self.world = world
        self.whole = whole
        self.standing = standing
        self.reviews = mode == "auto"  # whether a reviewer is at hand
        self.covers: dict[Part, Rule | str | None] = {}  # what each parent passes to its children

    def part(self, part: Part, has_children: bool, stopped: bool) -> None:
        if stopped:
            self.covers[part] = SEALED  # it speaks for those that it starts
            return
        if self.standing:
            self.reasons.append(Reason(ALLOW, self.standing, part))
            return
        if part.nature == READ_ONLY and not (part.files or part.parent or has_children):
            if part.argv:
                self.reasons.append(Reason(ALLOW, "read-only", part))
            return
        count = len(self.reasons)
        cover = self.covers.get(part.parent) if part.parent else None
        for file in part.files:
            if file.access in CHANGES:
                self._changes(part)
                break
        if cover is SEALED:
            self.covers[part] = SEALED
            return
        rule = self.whole or (None if cover is None or part.unknown or isinstance(cover, str) else cover)
        if part.nature != READ_ONLY or has_children:
            if rule is None and cover is not READERS:
                rule = self._rule_for(part)
            if rule is None and part.nature != READ_ONLY:
                self._command(part, cover is READERS)
            if has_children:
                self.covers[part] = self._cover(part, rule, cover)
        if part.files and not (rule and rule.specifier is None):
            rule = self._files(part, rule) or rule
        if len(self.reasons) == count and (rule or part.argv or part.files):
            used = rule if part.nature != READ_ONLY or part.files or has_children else None
            code = "rule" if used else "wrapper" if has_children and not part.files else "read-only"
            self.reasons.append(Reason(ALLOW, code, part, "", used))

    def need(self, column: int, code: str, part: Part, subject: str = "", file: File | None = None) -> None:
        """Leave it to the mode."""
        outcome = MODES[self.mode][column]
        if outcome == "allow":
            reason = Reason(ALLOW, "mode", part, self.mode)
        else:
            reason = Reason(ASK, code, part, subject)
            reason.review = outcome == "review" and self.reviews
            reason.firm = column == PROTECTED
        reason.file = file
        self.reasons.append(reason)

    def _command(self, part: Part, only_readers: bool) -> None:
        """A command that is not read-only and has no rule."""
        if only_readers and part.parent:
            self.need(OTHER, "started-by-reader", part, part.parent.argv[0])
        elif part.nature == model.OTHER:
            code, subject = part.unknown or part.why
            self.need(OTHER, code, part, subject)
        elif part.argv:
            self.need(EDIT, "edit", part)

    def _cover(self, part: Part, rule: Rule | None, inherited: Rule | str | None) -> Rule | str | None:
        if part.relay is SEALED and part.nature != READ_ONLY:
            return SEALED
        if rule is None or rule is self.whole:
            return READERS if READERS in (inherited, part.relay) else None
        return rule if part.relay is OPEN else None if part.relay is SEALED else SEALED

    def _rule_for(self, part: Part) -> Rule | None:
        return self.rules.grants.for_part(part) if self.rules.grants and not part.unknown else None

    def _changes(self, part: Part) -> None:
        import sekisho.engine.safety as safety

        changed = part.changed()
        for file in changed:
            if name := safety.protected_name(file, self.world) or safety.settings_name(file, self.rulebook):
                self.need(PROTECTED, "protected", part, name, file)
                break
        if self.mode == "plan":
            for file in changed:
                if file.vague or self.rulebook.holds(file.trail) or not part.argv or not self.reviews:
                    self.need(EDIT, "plan", part, file.text, file)
                    break

    def _files(self, part: Part, rule: Rule | None) -> Rule | None:
        """Judge the files that the command's own standing does not cover. Returns a rule that was needed for one."""
        used = None
        edits = False
        for file in part.files:
            bound = file.redirect or part.plain or (rule is None and part.nature == READ_ONLY)
            if not bound or (file.access == PROBE and file.vague != "network-path"):
                continue
            outside = outside_name(file, self.rulebook, self.world)
            changes = file.access in CHANGES
            if not outside and (not changes or (part.argv and not file.redirect)):
                continue
            granted = None if file.vague or (outside and outside != file.text) else self._path_rule(file, changes)
            if granted is None and outside and not (file.redirect or part.plain):
                granted = self._rule_for(part)
            if granted:
                used = granted
            elif outside:
                code = file.vague or ("outside-write" if changes else "outside-read")
                self.need(OTHER, code, part, file.path if outside == file.text and not file.vague else outside, file)
            elif not edits and self.mode != "plan":
                edits = True
                self.need(EDIT, "edit", part, file.text, file)
        return used

    def _path_rule(self, file: File, changes: bool) -> Rule | None:
        paths = self.rules.writes if changes else self.rules.reads
        is_folder = paths is not None and self.world.kind(file.path) == "folder"
        return paths.granting(file.trail, is_folder) if paths else None
