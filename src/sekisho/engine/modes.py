"""The six modes, as a table. Deny rules, ask rules and tools that need a person come before it in every mode."""

from __future__ import annotations

from enum import StrEnum

from sekisho.policy.policy import OWNED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Final, Literal

    from sekisho.policy.policy import Policy

    Treatment = Literal["allow", "ask", "review"]
    ModeName = Literal["default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"]


class Mode(StrEnum):
    """Equal to its name in the settings. Lists of the modes show them in this order; `CYCLE` is that of Shift+Tab."""

    DEFAULT = "default"
    ACCEPT_EDITS = "acceptEdits"
    PLAN = "plan"
    AUTO = "auto"
    DONT_ASK = "dontAsk"
    BYPASS = "bypassPermissions"


class Treatments:
    """What a mode does with a call that no rule decides. Every mode allows a read inside the working directories."""

    __slots__ = ("edits", "other_calls", "protected_writes")

    def __init__(self, *, edits: Treatment, other_calls: Treatment, protected_writes: Treatment) -> None:
        self.edits: Final = edits
        self.other_calls: Final = other_calls
        self.protected_writes: Final = protected_writes


MODES = {
    Mode.DEFAULT: Treatments(edits="ask", other_calls="ask", protected_writes="ask"),
    Mode.ACCEPT_EDITS: Treatments(edits="allow", other_calls="ask", protected_writes="ask"),
    Mode.PLAN: Treatments(edits="ask", other_calls="review", protected_writes="review"),
    Mode.AUTO: Treatments(edits="allow", other_calls="review", protected_writes="review"),
    Mode.DONT_ASK: Treatments(edits="ask", other_calls="ask", protected_writes="ask"),  # Each ask then becomes a deny.
    Mode.BYPASS: Treatments(edits="allow", other_calls="allow", protected_writes="allow"),
}
CYCLE = (Mode.DEFAULT, Mode.ACCEPT_EDITS, Mode.PLAN, Mode.BYPASS, Mode.AUTO)
_SPELLINGS = {mode.lower(): mode for mode in Mode} | {"manual": Mode.DEFAULT}


def mode_named(name: object) -> Mode:
    """Raises ValueError for what is not a mode."""
    if not isinstance(name, str) or name.lower() not in _SPELLINGS:
        raise ValueError(f"{name!r} is not a mode; the modes are manual, {', '.join(list(Mode)[1:])}")
    return _SPELLINGS[name.lower()]


def is_available(mode: str, policy: Policy) -> bool:
    if mode == Mode.BYPASS:
        return not policy.disables("disableBypassPermissionsMode")
    return mode != Mode.AUTO or not policy.disables("disableAutoMode")


def starting_mode(policy: Policy) -> Mode:
    """`defaultMode`. A project cannot choose auto or bypass, nor loosen the mode before it is trusted."""
    for source in policy.sources:
        mode = _SPELLINGS.get(str(source.get("permissions", "defaultMode")).lower())
        if mode == Mode.BYPASS and source.scope not in OWNED:
            return Mode.DEFAULT
        if mode == Mode.AUTO and source.scope not in OWNED:
            continue
        if mode == Mode.ACCEPT_EDITS and not source.trusted:
            continue
        if mode:
            return mode
    return Mode.DEFAULT


def reviews_plans(policy: Policy) -> bool:
    return is_available(Mode.AUTO, policy) and False not in policy.values("useAutoModeDuringPlan")
