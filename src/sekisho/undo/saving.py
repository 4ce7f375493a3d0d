"""Putting what a survey has found into the store."""

from __future__ import annotations

import time

from sekisho.undo.items import ABSENT, FILE, CannotSave
from sekisho.undo.survey import size_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.undo.items import SavedCall
    from sekisho.undo.store import Store
    from sekisho.undo.survey import Survey


def save(call: SavedCall, survey: Survey, store: Store) -> None:
    """Raises OSError, and then leaves nothing behind."""
    try:
        with store.lock():
            try:
                add_contents(call, survey, store)
                store.add_call(call, time.time())
                store.flush(call)
            except OSError:
                _tidy_if_possible(store, is_due=True)
                raise
            _tidy_if_possible(store)
    except BlockingIOError:
        raise CannotSave("the store is busy with other saves") from None


def add_contents(call: SavedCall, survey: Survey, store: Store) -> None:
    """The caller holds the store's lock."""
    store.prepare(size_of(call.items))
    for item, data in survey.packs:
        item.content = store.add_bytes(data)
    for item in call.items:
        if item.kind is FILE and not item.hash:
            survey.check_time()
            path = survey.world.native(item.path)
            try:
                item.content, item.size = store.add_file(path, item.size)
            except FileNotFoundError as error:
                if error.filename != path:
                    raise
                item.kind, item.is_at_risk = ABSENT, False  # Another program has just removed it.


def _tidy_if_possible(store: Store, is_due: bool = False) -> None:
    try:
        store.tidy(is_due)
    except OSError:
        pass  # The next save tries again.
