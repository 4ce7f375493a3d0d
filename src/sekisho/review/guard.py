"""The guard: of all that the built-in reviewer knows, only the harm that cannot be undone.

It is meant to run on every shell call. It reads no script and starts no process. The conversation's state is read only
for a command that runs a file or pushes to a URL, and the user's messages only once harm has been found.
"""

from __future__ import annotations

import re

from sekisho.effects.files import REMOVE
from sekisho.review.hazards import IRREVERSIBLE_CHECKS
from sekisho.review.lists import BY_LABEL, HARD
from sekisho.review.surroundings import Surroundings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sekisho.engine.decision import Decision
    from sekisho.history.conversation import Conversation
    from sekisho.policy.rulebook import Rulebook
    from sekisho.review.finding import Harm

_RECENT_MESSAGES = 3
_WORDS_IN_COMMON = 2


def irreversible_harms(decision: Decision, rulebook: Rulebook, conversation: Conversation) -> Iterator[Harm]:
    """Each such harm in the call that the user has not asked for. The verdict and the rules play no part.

    Raises CannotLook if a look at the disk fails.
    """
    around = Surroundings(rulebook, conversation)
    around.parts += decision.parts
    for part in decision.parts:
        if part.is_guess or part.only_looks():
            continue
        for check in IRREVERSIBLE_CHECKS:
            harm = check(part, around)
            if harm and harm.hazard.is_irreversible and not _is_wanted(harm, around):
                yield harm


def _is_wanted(harm: Harm, around: Surroundings) -> bool:
    """Whether the user has lately asked for this very thing, or has switched its entry off.

    In auto mode a vague request only turns a block into a question. Here it would let the call run, so "delete the
    unused import" must not pass for a request to delete a folder.
    """
    from sekisho.review.intent import requests_for  # Most calls hold no harm, and need no reader of prose.

    entry = BY_LABEL[harm.hazard.label]
    if entry.label in around.config.dropped:
        return True
    if entry.list is HARD:
        return False
    requests = requests_for(entry.request, around.messages[-_RECENT_MESSAGES:])
    return any(_speaks_of(text, harm, around) for text in requests)


def _speaks_of(request: str, harm: Harm, around: Surroundings) -> bool:
    """It must name everything that the command removes outside the project, or else share words with the command."""
    part, words = harm.part, _words(request)
    removed = [file.path for file in part.files if file.access is REMOVE and not around.rulebook.holds(file.trail)]
    if removed:
        names = (_words(path.rpartition("/")[2]) for path in removed)
        return all(name and name <= words for name in names)
    command = " ".join(word for one in (part, *part.upstream()) for word in one.sketch)
    return len(_words(command) & words) >= _WORDS_IN_COMMON


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", text.lower()))
