"""The guard: of all that the built-in reviewer knows, only the harm that cannot be undone.

It is meant to run on every shell call. It reads no script and starts no process. The conversation's state is read only
for a command that runs a file or pushes to a URL, and the user's messages only once harm has been found.
"""

from __future__ import annotations

from sekisho.effects.parts import READ_ONLY
from sekisho.review.asked import why_lifted
from sekisho.review.hazards import IRREVERSIBLE_CHECKS
from sekisho.review.surroundings import Surroundings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sekisho.engine.decision import Decision
    from sekisho.history.conversation import Conversation
    from sekisho.policy.rulebook import Rulebook
    from sekisho.review.finding import Harm


def irreversible_harms(decision: Decision, rulebook: Rulebook, conversation: Conversation) -> Iterator[Harm]:
    """Each such harm in the call that the user has not asked for. The verdict and the rules play no part.

    Raises CannotLook if a look at the disk fails.
    """
    around = Surroundings(rulebook, conversation)
    around.parts += decision.parts
    for part in decision.parts:
        if part.is_guess or (part.kind is READ_ONLY and not (part.hosts or part.changed())):
            continue
        for check in IRREVERSIBLE_CHECKS:
            harm = check(part, around)
            if harm and harm.hazard.is_irreversible and not why_lifted(harm, around):
                yield harm
