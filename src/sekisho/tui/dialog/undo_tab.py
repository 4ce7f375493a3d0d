"""The Undo tab: the calls that destroyed something, and putting it back."""

from __future__ import annotations

import time
from itertools import islice

from textual.content import Content

from sekisho.tui.dialog.forms import ReadScreen
from sekisho.tui.dialog.tab import Action, Tab
from sekisho.tui.dialog.widgets import MUTED, Row, lines, plain
from sekisho.undo.items import SavedCall
from sekisho.undo.wording import call_text, lines_of, summary

_MAX_CALLS = 50  # Each is compared with the disk whenever the dialog reloads.
_MAX_LINES = 500


class UndoTab(Tab):
    title = "Undo"
    about = "Calls that removed or overwrote something. It was saved first."
    empty = "There is nothing to undo."

    def rows(self) -> list[Row]:
        try:
            return [self._row(call) for call in islice(self.gate.undo.calls(), _MAX_CALLS)]
        except OSError as error:
            self.empty = f"The store cannot be read: {error.strerror}."
            return []

    def _row(self, call: SavedCall) -> Row:
        when = time.strftime("%b %d %H:%M", time.localtime(call.time))
        return Row(call_text(call, self.gate.start, self.gate.world.home), call, call.key, when, also=self._lost(call))

    def _lost(self, call: SavedCall) -> str:
        return summary(call.items, self.gate.start, self.gate.world.home)

    def details(self, item: object) -> Content:
        assert isinstance(item, SavedCall)
        return lines(plain(f"Saved {self._lost(item)}"), plain(f"sekisho undo {item.id}", MUTED))

    def in_full(self, row: Row) -> Content:
        assert isinstance(row.item, SavedCall)
        return self._changes(row.item)

    def _changes(self, call: SavedCall) -> Content:
        start, home = self.gate.start, self.gate.world.home
        changes = lines_of(self.gate.undo.changes(call), start, home)
        more = plain(f"and {len(changes) - _MAX_LINES:,} more", MUTED) if len(changes) > _MAX_LINES else None
        return lines(plain(call_text(call, start, home), "bold"), *map(plain, changes[:_MAX_LINES]), more)

    def actions(self, item: object) -> list[Action]:
        return [Action("r", "restore", lambda: self._confirm(item))] if isinstance(item, SavedCall) else []

    def _confirm(self, call: SavedCall) -> None:
        def restore() -> None:
            self.app.change(lambda: self.gate.undo.restore(call), "Restored")

        self.app.open_box(ReadScreen("Undo this call?", self._changes(call), "restore", restore))
