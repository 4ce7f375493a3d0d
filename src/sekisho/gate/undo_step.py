"""The driver's step for undo: save what a call would destroy, or have the call ask.

The `undo` package is imported only for a call that may destroy something, and its store only once something is at risk.
"""

from __future__ import annotations

from sekisho.effects.codes import Code
from sekisho.effects.parts import only_read
from sekisho.effects.tools import WRITER, tool_named
from sekisho.engine.decision import ALLOW, ASK, DENY, restriction
from sekisho.engine.modes import Mode
from sekisho.policy.undo_settings import UndoSettings
from sekisho.programs.losses import Losses

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.engine.decision import Decision
    from sekisho.gate.session import Session
    from sekisho.undo.first_edits import FirstEdits
    from sekisho.undo.items import Item
    from sekisho.undo.survey import Survey


class UndoStep:
    """`decisions` are about the calls that one request amounts to. `session` names their conversation, if known."""

    def __init__(self, gate: Session, decisions: Sequence[Decision], session: str = "") -> None:
        self.gate = gate
        self.decisions = decisions
        self.session = session
        self.losses = Losses([part for decision in decisions for part in decision.parts] if gate.saves_for_undo else [])
        self.is_needed = self.losses.are_possible() and UndoSettings(gate.policy).is_enabled

    def preview(self) -> list[Item]:
        """What would be saved, if it can be. Nothing is written."""
        try:
            return self._survey(self._first_edits()).finish() if self.is_needed else []
        except OSError:
            return []

    def obstacle(self) -> str | None:
        """Why the losses could not be saved, or None. That is often quicker to find than the whole preview."""
        try:
            if self.is_needed:
                self._survey(self._first_edits()).check()
        except OSError as error:
            return _cause_of(error)
        return None

    def save(self, is_last: bool = True) -> str | None:
        """Why the losses could not be saved, or None. Without `is_last`, they will be saved again after a prompt."""
        try:
            edits = self._first_edits()
            survey = self._survey(edits)
            if items := survey.finish():
                self._store(items, survey)
        except OSError as error:
            return _cause_of(error)
        if edits and is_last:
            edits.note()
        return None

    def _first_edits(self) -> FirstEdits | None:
        if not self.session or not any(tool_named(one.call.tool).kind is WRITER for one in self.decisions):
            return None
        from sekisho.undo.first_edits import FirstEdits
        from sekisho.undo.store import Store

        record = Store(self.gate.world.environ, UndoSettings(self.gate.policy)).edits_of(self.session)
        return FirstEdits(record, self.decisions, self.gate.world)

    def _survey(self, edits: FirstEdits | None) -> Survey:
        from sekisho.undo.targets import survey_of

        rulebook = self.gate.rulebook
        limit = UndoSettings(rulebook.policy).max_save_bytes
        return survey_of(self.losses, rulebook, limit, self._is_personal_file, edits.repeated() if edits else ())

    def _is_personal_file(self, path: str) -> bool:
        from sekisho.review.areas import OUTSIDE, PROJECT, Areas  # Few calls write outside the working directories.

        return Areas(self.gate.rulebook).of_path(path) in (PROJECT, OUTSIDE)

    def _store(self, items: list[Item], survey: Survey) -> None:
        from sekisho.history.excerpt import shortened
        from sekisho.undo.items import SavedCall
        from sekisho.undo.saving import save
        from sekisho.undo.store import Store

        gate, call = self.gate, self.decisions[0].call
        text = shortened(str(call.input.get(tool_named(call.tool).field, "")), 500)
        store = Store(gate.world.environ, UndoSettings(gate.policy))
        save(SavedCall(gate.project, call.tool, text, items), survey, store)


def asking(decision: Decision, cause: str) -> Decision:
    """`decision`, with an ask that only a person can pass, because what the call destroys is not saved."""
    unsaved = restriction(DENY if decision.mode == Mode.DONT_ASK else ASK, Code.UNSAVED, None, cause)
    reasons = [unsaved]
    for reason in decision.reasons:
        if reason.rule and reason.verdict is ASK:  # An ask rule is named before any other reason.
            reasons.append(reason.changed(hint=f"{reason.hint} It {unsaved}.".lstrip()))
        elif reason.code is not Code.UNSAVED:
            reasons.append(reason)
    return decision.with_reasons(reasons)


def previewed(gate: Session, decision: Decision) -> Decision:
    """`decision` with the verdict that the step would leave. Only an allow can change, so no other is looked into."""
    if decision.verdict is not ALLOW or not gate.saves_for_undo or only_read(decision.parts):
        return decision
    cause = UndoStep(gate, [decision]).obstacle()
    return asking(decision, cause) if cause else decision


def _cause_of(error: OSError) -> str:
    if not error.strerror:
        return str(error)
    return f"{error.strerror} ({error.filename})" if error.filename else error.strerror
