"""What one conversation must remember from call to call.

    store = conversation.store
    state = store.read()                    # a copy; one open, no lock, creates nothing
    state.blocks_in_a_row, state.blocks_in_all, state.outside_read_approved, state.wrote(path), state.notes
    store.count_block()                     # the state after counting, or None if it could not be stored
    store.end_streak()                      # a call passed; free when there was no streak
    store.remotes_at_start(find)            # `find()` the first time, and the same answer ever after
    store.note_written(paths)
    store.approve_outside_read()
    store.update(change)                    # anything else: `change(state)` edits it under the lock

Nothing here raises for a bad disk. State that is damaged, or that a store failed to change, counts as `lost` from then
on, which errs towards asking: nothing is approved, no remote is known, and any file may be the agent's.
"""

from __future__ import annotations

from sekisho.disk.globs import fold
from sekisho.history.files import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

MAX_WRITTEN = 2000


class State:
    """`remotes` is None until recorded. `notes` holds any other JSON data that a caller needs to keep."""

    __slots__ = (
        *("blocks_in_a_row", "blocks_in_all", "remotes", "written", "written_is_partial"),
        *("outside_read_approved", "notes", "lost"),
    )

    def __init__(self, *, lost: bool = False) -> None:
        self.blocks_in_a_row = 0
        self.blocks_in_all = 0
        self.remotes: dict[str, Any] | None = {} if lost else None
        self.written: list[str] = []
        self.written_is_partial = lost
        self.outside_read_approved = False
        self.notes: dict[str, Any] = {}
        self.lost = lost

    def wrote(self, path: str) -> bool:
        """Whether the agent wrote `path`, or may have. On a Mac, names that differ in letter case are one file."""
        return self.written_is_partial or fold(path) in map(fold, self.written)


class StateStore:
    """Where a conversation's `State` is kept. Methods that return a `bool` say whether it was stored."""

    __slots__ = ("_record", "_is_behind")

    def __init__(self, record: Record | None = None) -> None:
        self._record = record or Record()
        self._is_behind = False  # whether a change could not be stored

    def read(self) -> State:
        return decoded(None if self._is_behind else self._record.read())

    def update(self, change: Callable[[State], object]) -> State | None:
        """Let `change` edit the state with no other writer between. The new state, or None if it was not stored."""
        state = State()

        def apply(data: dict[str, Any] | None) -> dict[str, Any]:
            nonlocal state
            state = decoded(data)
            if self._is_behind:  # The disk works again, so other processes can learn what this one knows.
                state.remotes, state.written_is_partial = {}, True
            change(state)
            return encoded(state)

        self._is_behind = not self._record.update(apply)
        return None if self._is_behind else state

    def count_block(self) -> State | None:
        def count(state: State) -> None:
            state.blocks_in_a_row += 1
            state.blocks_in_all += 1

        return self.update(count)

    def end_streak(self) -> bool:
        return not self.read().blocks_in_a_row or self._set("blocks_in_a_row", 0)

    def approve_outside_read(self) -> bool:
        return self._set("outside_read_approved", True)

    def remotes_at_start(self, find: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """The remotes first recorded. None are known if they cannot be kept, as the agent may have added one."""
        state: State | None = self.read()
        if state and state.remotes is None:
            found = find()

            def record(state: State) -> None:
                if state.remotes is None:
                    state.remotes = found

            state = self.update(record)
        return (state and state.remotes) or {}

    def note_written(self, paths: Iterable[str]) -> bool:
        def note(state: State) -> None:
            latest = dict.fromkeys(paths)
            written = [*(path for path in state.written if path not in latest), *latest]
            state.written = written[-MAX_WRITTEN:]
            state.written_is_partial |= len(written) > MAX_WRITTEN

        return self.update(note) is not None

    def _set(self, name: str, value: object) -> bool:
        return self.update(lambda state: setattr(state, name, value)) is not None


def encoded(state: State) -> dict[str, Any]:
    return {name: getattr(state, name) for name in State.__slots__}


def decoded(data: dict[str, Any] | None) -> State:
    state = State()
    if data is None:
        return State(lost=True)
    for name in State.__slots__ if data else ():
        value = data.get(name)
        if type(value) is not type(getattr(state, name)) and not (name == "remotes" and isinstance(value, dict)):
            return State(lost=True)
        setattr(state, name, value)
    return state if all(isinstance(path, str) for path in state.written) else State(lost=True)
