"""The user's limits on what auto mode allows without review: a deletion, or a read or an edit of a named file."""

from __future__ import annotations

from sekisho.disk.world import CannotLook
from sekisho.effects.codes import Code
from sekisho.engine.decision import ALLOW, ASK, restriction
from sekisho.gate.auto import against_edit
from sekisho.review.instructions import Instructions, messages_of
from sekisho.review.limits.calls import deeds_of, objection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.engine.decision import Decision
    from sekisho.gate.gate import Gate
    from sekisho.history.conversation import Conversation


def within_limits(gate: Gate, decision: Decision, conversation: Conversation) -> Decision:
    """The decision, or an ask that quotes the user. Rules come first, so a part that a rule allows is left alone."""
    if decision.mode != "auto" or decision.verdict is not ALLOW:
        return decision
    by_rule = {reason.part for reason in decision.reasons if reason.rule}
    parts = [part for part in decision.parts if part.files and part not in by_rule]
    if not parts:
        return decision
    world = gate.world.for_decision()
    try:
        done = deeds_of(parts, (), world, gate.start)
        found = objection(done, messages_of(conversation), Instructions(world, gate.start)) if done else None
    except CannotLook as error:
        return decision.with_reasons([restriction(ASK, Code.CANNOT_LOOK, None, str(error)), *decision.reasons])
    if found is None:
        return against_edit(gate, decision, conversation)
    return decision.with_reasons([restriction(ASK, Code.SAID, found.part, found.why), *decision.reasons])
