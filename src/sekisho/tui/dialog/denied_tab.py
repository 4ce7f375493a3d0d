"""The Recently denied tab: calls that a person can let through, and the person's marks to retry them."""

from __future__ import annotations

from textual.content import Content

from sekisho.history.denials import RETRY_SECONDS, Denial, age_of, call_text
from sekisho.hosts.request import title_of
from sekisho.tui.dialog.entries import short_path
from sekisho.tui.dialog.forms import ReadScreen
from sekisho.tui.dialog.tab import Action, Dialog, Tab
from sekisho.tui.dialog.widgets import COLOURS, MUTED, WARNING, Row, lines, plain
from sekisho.visible import visible

_CUT = "Only part of this call was kept. A retry approves all of it, also what is not shown."


class DeniedTab(Tab):
    title = "Recently denied"
    about = "Calls that were denied. A retry lets that exact call through, once."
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
        origin = " · ".join(filter(None, (title_of(denial.host), age_of(denial.time))))
        return Row(text, denial, denial.key, origin, mark, COLOURS["allow"], also=also)

    def details(self, item: object) -> Content:
        assert isinstance(item, Denial)
        if item.for_conversation:
            state = "It is approved for the rest of its conversation."
        elif item.approved:
            state = f"One retry is approved, for at most {RETRY_SECONDS // 60} minutes."
        elif item.key in self.marked:
            state = "Closing this dialog approves one retry."
        else:
            state = ""
        agent = f" by {title_of(item.host)}" if item.host else ""
        where = plain(f"  {item.tool}{agent} in {short_path(self.gate, item.cwd)}", MUTED)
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
