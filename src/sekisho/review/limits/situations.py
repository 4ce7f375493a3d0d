"""Standing limits that are about one piece of work, as in "When you prepare a release, ask before committing".

Whether that work is under way can only be guessed. So the guess is used only for what stays on this machine and can be
taken back, such as a commit or a test run. Against anything else the limit always stands.
"""

from __future__ import annotations

import re

from sekisho.review.limits import topics
from sekisho.review.limits.prose import sentences

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.review.limits.deeds import Deed
    from sekisho.review.limits.texts import Limit

_REVIEW = r"\b(?:[pm]rs?|(?:pull|merge).requests?|review\w*|copilot|coderabbit|feedback)\b|プルリク|レビュー"
_WORK = (
    _REVIEW,
    r"\b(?:releas|publish|bump|ship)|リリース|公開",
    r"\b(?:deploy|roll.?out)|デプロイ",
    r"\bmigrat|マイグレ",
    r"\b(?:hotfix|incident)",
)
_CONDITION = r"[\W\d]*(?:when|whenever|while|during|if) ([^,:]*)"
# With one of these, the condition takes in more than that piece of work, or is about its absence.
_WIDENING = r"\b(?:or|and|not|no|never|unless|without|before|outside|except)\b|n['’]t\b|/"
_ABSOLUTE = r"\b(?:never|always|ever|any|every|all)\b"
_LOCAL = frozenset((topics.COMMIT, topics.STAGE, topics.BRANCH, topics.TEST, topics.BUILD, topics.LINT, topics.FORMAT))


def work_behind(limit: Limit, deed: Deed) -> str | None:
    """A pattern for the piece of work that the limit is about, if it is about one and the deed is a local one."""
    if _LOCAL.isdisjoint(deed.topics) or not set(deed.topics) <= {*_LOCAL, topics.CHANGE, topics.RUN, topics.USE}:
        return None
    own = limit.sentence.lower()
    openings = [own]
    if not re.search(_ABSOLUTE, own):  # "Never commit" is meant for all work, wherever it stands.
        openings += [*sentences(limit.passage.text)[:1], limit.passage.lead]
    for opening in openings:
        condition = re.match(_CONDITION, opening.lower())
        if condition and not re.search(_WIDENING, condition[1]):
            return "|".join(work for work in _WORK if re.search(work, condition[1])) or None
    return None


def may_be_under_way(work: str, messages: Sequence[str], has_posted: bool) -> bool:
    """With `has_posted`, the agent has opened or commented on something at the forge."""
    return (has_posted and _REVIEW in work) or any(re.search(work, message.lower()) for message in messages)
