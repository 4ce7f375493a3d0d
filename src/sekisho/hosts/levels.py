"""How much the hook does: `"sekisho": {"level": ...}` in the user's or the managed settings."""

from __future__ import annotations

from enum import StrEnum

from sekisho.engine.modes import Mode, is_available

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.policy.policy import Policy
    from sekisho.policy.rules import Source

KEYS = ("sekisho", "level")
_SCOPES = ("managed", "user")  # Neither a project nor the agent's own command line may choose.


class Level(StrEnum):
    """From the least to the most. Each of the last three does all that the one before it does."""

    OBSERVE = "observe"
    RULES = "rules"
    GUARD = "guard"
    AUTO = "auto"


_NAMED = {level.value: level for level in Level}


def level_source(policy: Policy) -> Source | None:
    """The settings that choose the level, if any do."""
    return next((one for one in policy.sources if one.scope in _SCOPES and one.get(*KEYS) is not None), None)


def level_named(value: object) -> Level | None:
    return _NAMED.get(str(value).strip().lower())


def level_of(policy: Policy) -> Level:
    """`guard` unless the settings name another. `disableAutoMode` also holds the hook to `guard`."""
    source = level_source(policy)
    level = level_named(source.get(*KEYS)) if source else None
    if level is None or (level is Level.AUTO and not is_available(Mode.AUTO, policy)):
        return Level.GUARD
    return level
