"""One conversation, as far as decisions depend on it: its state, what the user said, and its transcript.

Only a review needs the state and the transcript, so their modules are imported on use.
"""

from __future__ import annotations

import os
from _thread import allocate_lock

from sekisho.history.files import TracedRecord, file_name
from sekisho.masking import mask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sekisho.history.state import StateStore
    from sekisho.history.transcripts import Call, GrowingTranscript, Message


class Conversation:
    """`session` names it. With a `state_folder` too, it is kept on disk and shared by processes; else in memory."""

    def __init__(self, session: str = "", transcript: str | None = None, state_folder: str | None = None) -> None:
        self.session = session
        self.transcript = transcript
        self.state_folder = state_folder
        self._said: list[str] = []  # to this process
        self._said_masked: set[str] = set()
        self._store: StateStore | None = None
        self._growing: GrowingTranscript | None = None
        self._lock = allocate_lock()

    @property
    def store(self) -> StateStore:
        if self._store is None:
            from sekisho.history.state import StateStore

            with self._lock:  # Two threads must not each get a store of their own.
                self._store = self._store or StateStore(self._file(".json"))
        return self._store

    def tell(self, message: str) -> None:
        """Note a message of the user's. A limit that it sets must outlast a restart, so it is stored too, masked."""
        self._said.append(message)
        if (file := self._file(".told.json")) is None:
            return
        self._said_masked.add(kept := mask(message))

        def add(data: dict[str, Any] | None) -> dict[str, Any]:
            messages, is_whole = _stored(data)
            return {"messages": list(dict.fromkeys([*messages, kept])), "is_whole": is_whole}

        is_stored = kept in _stored(file.read())[0]  # After a restart, a framework tells its whole history again.
        if not is_stored and not file.update(add):
            file.discard()

    def store_latest(self, said: list[str]) -> None:
        """Store messages that are known to be new. One that repeats an earlier one takes its place at the end."""
        latest = list(dict.fromkeys(map(mask, reversed(said))))[::-1]

        def add(data: dict[str, Any] | None) -> dict[str, Any]:
            messages, is_whole = _stored(data)
            return {"messages": [*(text for text in messages if text not in latest), *latest], "is_whole": is_whole}

        file = self._file(".told.json")
        if file and latest and not file.update(add):
            file.discard()

    @property
    def told(self) -> list[str]:
        """What `tell` was given, oldest first."""
        return [message for message in self._earlier()[0] if message not in self._said_masked] + self._said

    def past(self) -> list[Call | Message]:
        """The calls and messages of the transcript. Each is the same object every time; do not change them."""
        if not self.transcript:
            return []
        if self._growing is None or self._growing.path != self.transcript:
            from sekisho.history.transcripts import GrowingTranscript

            self._growing = GrowingTranscript(self.transcript)
        return self._growing.read()

    @property
    def is_whole(self) -> bool:
        """False if `told` or `past` may lack something that the user said."""
        return self.gap() is None

    def gap(self) -> str | None:
        """Why `told` or `past` may lack something that the user said, as a clause."""
        self.past()
        if self.transcript and self._growing and (damage := self._growing.damage()):
            return damage
        return None if self._earlier()[1] else "this conversation's stored messages are damaged or were cleared out"

    def _earlier(self) -> tuple[list[str], bool]:
        file = self._file(".told.json")
        return _stored(file.read() if file else {})

    def _file(self, ending: str) -> TracedRecord | None:
        if not (self.state_folder and self.session):
            return None
        return TracedRecord(os.path.join(self.state_folder, "conversations", file_name(self.session) + ending))


def _stored(data: dict[str, Any] | None) -> tuple[list[str], bool]:
    """The messages in a record, and whether none has been lost."""
    messages = None if data is None else data.get("messages", [])
    if data is None or not isinstance(messages, list) or not all(isinstance(text, str) for text in messages):
        return [], False
    return messages, data.get("is_whole", True) is True
