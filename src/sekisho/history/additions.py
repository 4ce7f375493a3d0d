"""What has been added to Claude Code's transcript since a hook last looked. Each hook is a new process."""

from __future__ import annotations

import os

from sekisho.history.transcript_records import blocks_of, object_at, text_at, was_stopped
from sekisho.history.transcripts import Call, Message, Position, TranscriptReader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A call whose result is not there yet is read again next time, unless this much has followed it.
_PATIENCE_BYTES = 2**18


class Additions:
    """The `messages` from byte `read_to` on, and the `calls` that have run since then, each oldest first.

    Calls that had no result at the last look start at `resume_at`. Give both offsets, as they are left here, to the
    next look. Raises OSError if the file cannot be read.
    """

    def __init__(self, path: str, resume_at: int, read_to: int) -> None:
        self.messages: list[str] = []
        self.calls: list[Call] = []
        self.is_damaged = False
        self.resume_at, self.read_to = resume_at, read_to
        self._waiting: dict[str, tuple[Call, int]] = {}
        size = os.stat(path).st_size
        if size < read_to:  # It is another file by now.
            self.resume_at = self.read_to = 0
        if size > self.read_to:
            self._read(path)

    def _read(self, path: str) -> None:
        reader, position, end = TranscriptReader(), Position(None), self.resume_at
        for line in reader.lines(path, self.resume_at):
            start, end = end, self.resume_at + reader.bytes_read
            damaged_before = reader.damaged
            record = reader.parsed(line, also_results=bool(self._waiting))
            if reader.damaged > damaged_before and not reader.line_is_whole:  # It is still being written.
                reader.damaged, end = damaged_before, start
                break
            if record is not None:
                position.note(record)
                self._take(record, list(reader.items(record, position, [])), start)
        if reader.unreadable:
            raise OSError(f"{path} cannot be read")
        self.is_damaged = reader.damaged > 0
        self.read_to = end
        self.resume_at = min((at for _, at in self._waiting.values() if end - at < _PATIENCE_BYTES), default=end)

    def _take(self, record: dict[str, Any], items: list[Call | Message], start: int) -> None:
        is_new = start >= self.read_to
        for item in items:
            if isinstance(item, Call):
                self._waiting[item.id] = item, start
            elif is_new:
                self.messages.append(item.text)
        for block in blocks_of(object_at(record, "message").get("content")):
            waited = self._waiting.pop(text_at(block, "tool_use_id"), None) if "tool_use_id" in block else None
            if waited and is_new and not was_stopped(record, block):
                self.calls.append(waited[0])
