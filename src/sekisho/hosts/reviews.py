"""Auto mode's review of a hooked call. It cannot lift a stop by a rule or a safety check."""

from __future__ import annotations

import sys

from sekisho.effects.codes import Code
from sekisho.engine.decision import ASK, restriction
from sekisho.gate import auto
from sekisho.gate.driver import finish
from sekisho.gate.limits import within_limits
from sekisho.policy.policy import OWNED
from sekisho.review.progress import is_too_long

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.engine.decision import Decision
    from sekisho.gate.gate import Gate
    from sekisho.history.conversation import Conversation

MODEL_SECONDS = 18  # The hook as a whole has 25.


def auto_reviewed(gate: Gate, decision: Decision, conversation: Conversation, is_trial: bool) -> Decision:
    """What auto mode makes of `decision`. A trial changes nothing, and asks no model."""
    if not decision.awaits_review:
        return within_limits(gate, decision, conversation)
    paused = auto.paused_ask(decision, conversation.store.read())
    if is_trial:
        reviewed = auto.preview(gate, decision, conversation)
    elif gate.policy.value("sekisho", "reviewer", scopes=OWNED):
        reviewed = _settled_with_model(gate, decision, conversation)
    else:
        reviewed = finish(auto.settle(gate, decision, conversation))
    if paused is not None or reviewed.deciding.code is Code.NO_VERDICT or is_too_long(decision.parts):
        return _asking(decision, reviewed.deciding.subject)
    return reviewed


def _settled_with_model(gate: Gate, decision: Decision, conversation: Conversation) -> Decision:
    import asyncio  # Only a model reviewer needs these.
    import site

    if sys.flags.no_site:  # The installed hook starts without the packages that a model's client is among.
        site.main()
    try:
        return asyncio.run(asyncio.wait_for(auto.settle(gate, decision, conversation), MODEL_SECONDS))
    except TimeoutError:
        return _asking(decision, f"auto mode's model reviewer did not answer within {MODEL_SECONDS} seconds")


def _asking(decision: Decision, words: str) -> Decision:
    """A call that got no review is for a person. Silence would not do, since the host may not be prompting at all."""
    return decision.with_reasons([restriction(ASK, Code.NO_VERDICT, None, words)])
