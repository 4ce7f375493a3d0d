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
# A task such as `test:server` or `build:dev` starts no server.
_OTHER_WORK = frozenset((Action.TEST, Action.BUILD, Action.LINT, Action.FORMAT))


def is_development_url(url: str) -> bool:
    return bool(re.fullmatch(rf"(?:https?://)?(?:localhost|127\.0\.0\.1|\[::1\]):(?:{_PORT})(?:[/?#].*)?", url))


def serves(part: Part, around: Surroundings) -> bool:
    """Whether the command starts a server. A task or a script is known by its name."""
    action = around.action_of(part)
    if action in (Action.RUN_TASK, Action.RUN):
        names = " ".join(word for word in part.sketch[1:5] if " " not in word)
        named = actions_named(names)
        return _OTHER_WORK.isdisjoint(named) and (Action.SERVE in named or bool(re.search(r"\bserver\b", names)))
    return action is Action.SERVE


def has_server(around: Surroundings) -> bool:
    """Whether the agent has started one in this conversation, or does so in this call."""
    return around.state.notes.get("served") is True or any(serves(part, around) for part in around.parts)
