"""The Recently denied tab: calls that auto mode blocked, and the person's marks to retry them."""

from __future__ import annotations

import time

from textual.content import Content

from sekisho.history.denials import RETRY_SECONDS, Denial
from sekisho.tui.dialog.calls import call_text
from sekisho.tui.dialog.entries import short_path
from sekisho.tui.dialog.forms import ReadScreen
from sekisho.tui.dialog.tab import Action, Dialog, Tab
from sekisho.tui.dialog.widgets import COLOURS, MUTED, WARNING, Row, lines, plain
from sekisho.visible import visible

_CUT = "Only part of this call was kept. A retry approves all of it, also what is not shown."


class DeniedTab(Tab):
    title = "Recently denied"
    about = "Calls that auto mode blocked. A retry lets that exact call through, once."
    empty = "Nothing was denied lately."

    def __init__(self, app: Dialog) -> None:
        super().__init__(app)
        self.marked: dict[str, Denial] = {}

    def rows(self) -> list[Row]:
        return [self._row(denial) for denial in self.gate.denials.recent()]

    def _row(self, denial: Denial) -> Row:
        mark = ""
        if denial.approved:
            mark = "approved"
        elif denial.key in self.marked:
            mark = "↻ retry"
        text = call_text(denial) if denial.tool == "Bash" else f"{denial.tool} {call_text(denial)}"
        also = f"{denial.tool} {denial.label} {denial.reason}"
        return Row(text, denial, denial.key, _age(denial.time), mark, COLOURS["allow"], also=also)

    def details(self, item: object) -> Content:
        assert isinstance(item, Denial)
        if item.approved:
            state = f"One retry is approved, for at most {RETRY_SECONDS // 60} minutes."
        elif item.key in self.marked:
            state = "Closing this dialog approves one retry."
        else:
            state = ""
        where = plain(f"  {item.tool} in {short_path(self.gate, item.cwd)}", MUTED)
        label = Content.assemble(plain(f"[{item.label}]", COLOURS["deny"]), where)
        return lines(label, plain(state, COLOURS["allow"]), plain(item.reason))

    def in_full(self, row: Row) -> Content:
        assert isinstance(row.item, Denial)
        return self._whole(row.item)

    def _whole(self, denial: Denial) -> Content:
        call = Content.styled(visible(call_text(denial)), "bold")
        warning = plain(_CUT, WARNING) if denial.truncated else None
        return lines(warning, call, Content(" "), self.details(denial))

    def actions(self, item: object) -> list[Action]:
        if not isinstance(item, Denial):
            return []
        if item.approved:
            return [Action("r", "withdraw", lambda: self.app.change(lambda: self._withdraw(item), "Retry withdrawn"))]
        return [Action("r", "unmark" if item.key in self.marked else "retry", lambda: self._toggle(item))]

    def _withdraw(self, denial: Denial) -> None:
        self.marked.pop(denial.key, None)
        if not self.gate.denials.withdraw(denial.key):
            raise OSError("the state folder cannot be written")

    def _toggle(self, denial: Denial) -> None:
        def mark() -> None:
            self.marked[denial.key] = denial
            self.app.reload()

        if self.marked.pop(denial.key, None):
            self.app.reload()
        elif denial.truncated or not self.app.rows.fits(self._row(denial)):  # Nobody approves what they were not shown.
            self.app.open_box(ReadScreen("Retry this call?", self._whole(denial), "mark for retry", mark))
        else:
            mark()


def _age(then: float) -> str:
    seconds = time.time() - then
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= length:
            return f"{int(seconds // length)} {unit} ago"
    return "just now"
