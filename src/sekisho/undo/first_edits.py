"""For the edit tools, only a file's first change in a conversation is saved.

A later call that replaces the whole file is an exception, unless the file still is what the agent last wrote: a person
may have worked on it in between, and nothing else would hold that work.
"""

from __future__ import annotations

from sekisho.effects.tools import WRITER, tool_named
from sekisho.undo import contents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from sekisho.disk.world import World
    from sekisho.engine.decision import Call, Decision
    from sekisho.history.files import Record

_MAX_FILES = 5000


class FirstEdits:
    """`record` has each file that the conversation has edited, with a hash of its text if that was written whole."""

    def __init__(self, record: Record, decisions: Sequence[Decision], world: World) -> None:
        self._record = record
        self._world = world
        self._known: dict[str, str] = (record.read() or {}).get("files", {})
        self._edits = {
            file.path: decision.call
            for decision in decisions
            if tool_named(decision.call.tool).kind is WRITER
            for part in decision.parts
            for file in part.changed()
        }

    def repeated(self) -> set[str]:
        """The files that need not be saved again."""
        return {path for path, call in self._edits.items() if path in self._known and not self._may_lose(path, call)}

    def _may_lose(self, path: str, call: Call) -> bool:
        if call.tool != "Write" and "*** Delete File" not in str(call.input.get("patch", "")):
            return False
        try:
            return contents.name_of_file(self._world.native(path)) != self._known[path]
        except OSError:
            return True

    def note(self) -> None:
        written = {path: _name_of_text(call.input.get("content")) for path, call in self._edits.items()}

        def with_these(data: dict[str, Any] | None) -> dict[str, Any]:
            files = (data or {}).get("files", {}) | written
            return {"files": dict(list(files.items())[-_MAX_FILES:])}

        if not written.items() <= self._known.items():
            self._record.update(with_these)


def _name_of_text(text: object) -> str:
    return contents.name_of(text.encode(errors="replace")) if isinstance(text, str) else ""
