"""The settings of undo, under `sekisho.undo`. Each can loosen, so none is read from a project."""

from __future__ import annotations

from sekisho.policy.policy import OWNED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.policy.policy import Policy

KEYS = ("sekisho", "undo")
LIMITS = {"maxSaveMB": 500, "maxStoreMB": 2000, "maxAgeDays": 14}


def is_limit(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 < value < 1e9


class UndoSettings:
    """A value of the wrong kind counts as not set."""

    __slots__ = ("is_enabled", "max_save_bytes", "max_store_bytes", "max_age_seconds")

    def __init__(self, policy: Policy) -> None:
        self.is_enabled = policy.value(*KEYS, "enabled", scopes=OWNED) is not False
        self.max_store_bytes = _limit(policy, "maxStoreMB") * 1e6
        self.max_save_bytes = min(_limit(policy, "maxSaveMB") * 1e6, self.max_store_bytes)
        self.max_age_seconds = _limit(policy, "maxAgeDays") * 24 * 3600


def _limit(policy: Policy, name: str) -> float:
    value = policy.value(*KEYS, name, scopes=OWNED)
    return value if isinstance(value, int | float) and is_limit(value) else LIMITS[name]
