"""The six modes, as a table. Deny rules, ask rules and tools that need a person come before it in every mode."""

from __future__ import annotations

from sekisho.policy.policy import OWNED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.policy.policy import Policy

# The columns. A read inside the working directories is allowed in every mode, so it has none.
EDITS, OTHER_CALLS, PROTECTED_WRITES = range(3)

MODES = {
    "default": ("ask", "ask", "ask"),
    "acceptEdits": ("allow", "ask", "ask"),
    "plan": ("ask", "review", "review"),
    "auto": ("allow", "review", "review"),
    "dontAsk": ("ask", "ask", "ask"),  # and then every ask becomes a deny
    "bypassPermissions": ("allow", "allow", "allow"),
}
_SPELLINGS = {name.lower(): name for name in MODES} | {"manual": "default"}


def mode_named(name: object) -> str:
    """Raises ValueError for what is not a mode."""
    if not isinstance(name, str) or name.lower() not in _SPELLINGS:
        raise ValueError(f"{name!r} is not a mode; the modes are manual, {', '.join(list(MODES)[1:])}")
    return _SPELLINGS[name.lower()]


def is_available(mode: str, policy: Policy) -> bool:
    if mode == "bypassPermissions":
        return not policy.disables("disableBypassPermissionsMode")
    return mode != "auto" or not policy.disables("disableAutoMode")


def starting_mode(policy: Policy) -> str:
    """`defaultMode`. A project cannot choose auto or bypass, nor loosen the mode before it is trusted."""
    for source in policy.sources:
        mode = _SPELLINGS.get(str(source.get("permissions", "defaultMode")).lower())
        if mode == "bypassPermissions" and source.scope not in OWNED:
            return "default"
        ignored = (mode == "auto" and source.scope not in OWNED) or (mode == "acceptEdits" and not source.trusted)
        if mode and not ignored:
            return mode
    return "default"


def reviews_plans(policy: Policy) -> bool:
    return is_available("auto", policy) and False not in policy.values("useAutoModeDuringPlan")
