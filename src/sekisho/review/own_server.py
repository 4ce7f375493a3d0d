"""The project's development server. Once the agent has started one, it may send it requests."""

from __future__ import annotations

import re

from sekisho.programs.actions import Action
from sekisho.programs.name_hints import actions_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.review.surroundings import Surroundings

# Where web frameworks listen by default, and the ports that they try next. Databases, search engines, Kubernetes'
# proxy (8001) and secret stores listen elsewhere.
_PORT = r"300\d|4000|417\d|420\d|4321|4567|5000|51[78]\d|6006|8000|8080|8787|1313"


def is_development_url(url: str) -> bool:
    return bool(re.fullmatch(rf"(?:https?://)?(?:localhost|127\.0\.0\.1|\[::1\]):(?:{_PORT})(?:[/?#].*)?", url))


def serves(part: Part, around: Surroundings) -> bool:
    action = around.action_of(part)
    if action in (Action.RUN_TASK, Action.RUN):
        names = " ".join(word for word in part.sketch[1:5] if " " not in word)
        return Action.SERVE in actions_named(names) or bool(re.search(r"\bserver\b", names))
    return action is Action.SERVE


def has_server(around: Surroundings) -> bool:
    """Whether the agent has started one in this conversation, or does so in this call."""
    return around.state.notes.get("served") is True or any(serves(part, around) for part in around.parts)
