"""What the hook remembers of a Claude Code session from earlier events: skills, added folders and calls."""

from __future__ import annotations

import os

from sekisho.history.files import FileRecord, file_name
from sekisho.places import state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from sekisho.hosts.request import Json

SKILL_RULES = "skill_rules"  # the limits of the skills that were used
UNKNOWN_SKILLS = "unknown_skills"  # the turns in which a skill with unknown limits was used
DIRECTORIES = "directories"  # those added with /add-dir
LEFT_CALLS = "left_calls"  # the calls that may have led to a prompt which no person answers


class Notes:
    def __init__(self, session: str, environ: Mapping[str, str]) -> None:
        self._record = FileRecord(os.path.join(state_folder(environ), "clients", file_name(session) + ".json"))
        self._data = self._record.read()

    @property
    def are_lost(self) -> bool:
        if self._data is None:
            return os.path.lexists(self._record.path)
        return "lost" in self._data

    def can_be_stored(self) -> bool:
        return self._record.update(lambda data: _or_lost(data) | {"tried": []})

    def get(self, key: str) -> list[str]:
        return list((self._data or {}).get(key, ()))

    def offsets(self) -> dict[str, int]:
        """How far each transcript file has been searched for the answers to `LEFT_CALLS`."""
        return dict((self._data or {}).get("offsets", {}))

    def note_answered(self, call_ids: set[str], offsets: dict[str, int]) -> None:
        def note(data: Json | None) -> Json:
            data = _or_lost(data)
            left = [call_id for call_id in data.get(LEFT_CALLS, ()) if call_id not in call_ids]
            return data | {LEFT_CALLS: left, "offsets": offsets}

        self._record.update(note)

    def add(self, key: str, values: list[str]) -> bool:
        """Returns whether they were stored."""

        def extend(data: Json | None) -> Json:
            data = _or_lost(data)
            return data | {key: list(dict.fromkeys([*data.get(key, ()), *values]))}

        return not values or self._record.update(extend)


def _or_lost(data: Json | None) -> Json:
    """A record that cannot be read starts again with a mark, since it may have held limits."""
    return {"lost": True} if data is None else data
