"""Where a PowerShell line may be. After a `cd` that can fail, that is one of several places.

What must hold: a place is never edited, and a list of places covers every folder that the line can really be in.
"""

from __future__ import annotations

_MAX_PLACES = 16


class Place:
    """`cwd` is the real current directory and `pwd` its spelling; both are None when unknown.

    `changed` names something that an earlier command has changed, and that later commands obey.
    """

    __slots__ = ("cwd", "pwd", "changed")

    def __init__(self, cwd: str | None, pwd: str | None = None, changed: str = "") -> None:
        self.cwd = cwd
        self.pwd = pwd or cwd
        self.changed = changed

    def at(self, cwd: str | None, pwd: str | None = None) -> Place:
        return Place(cwd, pwd, self.changed)

    def after_change_of(self, setting: str) -> Place:
        return Place(self.cwd, self.pwd, self.changed or setting)


def distinct(places: list[Place]) -> list[Place]:
    """The places without repeats, or one unknown place if they are too many."""
    unique = list({(place.cwd, place.pwd, place.changed): place for place in places}.values())
    if len(unique) <= _MAX_PLACES:
        return unique
    return [Place(None, None, max(place.changed for place in unique))]
