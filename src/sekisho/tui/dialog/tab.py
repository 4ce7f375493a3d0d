"""What a tab of the dialog provides, and what the tabs that list settings share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from textual.content import Content

from sekisho.tui.dialog.entries import ACTIVE, Entry, place, short_path
from sekisho.tui.dialog.forms import ReadScreen
from sekisho.tui.dialog.widgets import ACCENT, COLOURS, MUTED, WARNING, Row, Rows, lines, plain

if TYPE_CHECKING:
    from textual.screen import ModalScreen

    from sekisho.gate.gate import Gate


class Dialog(Protocol):
    """What a tab may use of the dialog that it is in."""

    gate: Gate
    tools: frozenset[str]
    session_scope: bool
    rows: Rows

    def open_box(self, box: ModalScreen[None]) -> None: ...

    def reload(self, key: object = None) -> None: ...

    def change(self, work: Callable[[], object], said: str) -> None: ...

    def changed(self, said: str, key: object = None) -> None: ...


@dataclass(frozen=True, slots=True)
class Action:
    key: str
    label: str
    run: Callable[[], object]


class Tab:
    """`about` stands above the list, and `empty` in place of it."""

    title = about = empty = ""
    colour = ACCENT

    def __init__(self, app: Dialog) -> None:
        self.app = app
        self.gate = app.gate

    def rows(self) -> list[Row]:
        raise NotImplementedError

    def details(self, item: object) -> Content:
        """What is said under the list, the most important line first."""
        raise NotImplementedError

    def actions(self, item: object) -> list[Action]:
        """What can be done with the cursor on `item`, which is None in an empty list."""
        raise NotImplementedError

    def in_full(self, row: Row) -> Content:
        return lines(plain(row.text, "bold"), Content(" "), self.details(row.item))

    def counts(self, row: Row) -> bool:
        """Whether a row adds to the number beside the title."""
        return row.item is not None


class SettingsTab(Tab):
    """A tab whose rows are entries of the settings."""

    def row(self, entry: Entry, text: str = "", lead: int = 0) -> Row:
        mark, mark_style, style = "", MUTED, ""
        if entry.state != ACTIVE:
            mark, style = entry.state, MUTED
            mark_style = COLOURS["deny"] if entry.state == "invalid" else WARNING
        elif entry.read_only and entry.scope != "start":
            mark = "read-only"
        key = (entry.name, entry.text, entry.scope, entry.source.path)
        return Row(text or entry.text, entry, key, entry.scope, mark, mark_style, style, lead)

    def describe(self, entry: Entry, meaning: str) -> Content:
        why_read_only = f" · {entry.read_only}" if entry.read_only else ""
        origin = Content.assemble(("From ", MUTED), plain(place(self.gate, entry)), (why_read_only, MUTED))
        return lines(origin, plain(entry.note, WARNING), plain(meaning, MUTED))

    def scopes(self) -> dict[str, str]:
        """Where a new entry can go, the narrowest file first."""
        found = {}
        if settings := self.gate.settings:
            for scope, who in (("local", "you, here"), ("project", "everyone, here"), ("user", "you, everywhere")):
                if scope in settings.scopes:
                    found[scope] = f"{who:17}{short_path(self.gate, settings.file(scope))}"
        if self.app.session_scope:
            found["session"] = "until this agent ends"
        return found

    def confirm_removal(self, entry: Entry, title: str, remove: Callable[[], object], warning: str = "") -> None:
        def agreed() -> None:
            self.app.change(remove, f"Removed {entry.text}")

        origin = plain(f"From {place(self.gate, entry)}", MUTED)
        body = lines(plain(entry.text, "bold"), origin, plain(warning, WARNING))
        self.app.open_box(ReadScreen(title, body, "remove", agreed))
