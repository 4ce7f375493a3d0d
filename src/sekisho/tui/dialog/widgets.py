"""The dialog's own widgets. All text reaches them as `Content`, so none of it is ever read as markup."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.highlighter import Highlighter
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual
from textual.widget import Widget
from textual.widgets import Input

from sekisho.visible import visible_line

MUTED, ACCENT, WARNING = "$foreground 60%", "$text-primary", "$text-warning"
COLOURS = {"allow": "$text-success", "ask": WARNING, "deny": "$text-error"}
MAX_TYPED_CHARS = 10_000
_EDITING = {key.key: key.action for key in Binding.make_bindings(Input.BINDINGS) if key.key not in ("enter", "ctrl+c")}


def plain(text: str, style: str = "") -> Content:
    """Untrusted text on one line."""
    return Content.styled(visible_line(text), style) if style else Content(visible_line(text))


def lines(*parts: Content | None) -> Content:
    return Content("\n").join(part for part in parts if part)


def key_hints(*pairs: tuple[str, str]) -> Content:
    return Content("  ").join(Content.assemble((key, f"bold {ACCENT}"), " ", (does, MUTED)) for key, does in pairs)


@dataclass(frozen=True, slots=True)
class Row:
    """A line of a list: `text`, then `mark` and `tag` at the right. One without an `item` is a heading."""

    text: str
    item: object = None
    key: object = None  # what stays the same when the list is read again
    tag: str = ""
    mark: str = ""
    mark_style: str = WARNING
    style: str = ""
    lead: int = 0  # how many characters of `text` name a tool
    also: str = ""  # what else a search finds it by


class Rows(ScrollView, can_focus=True):
    """A list that draws only the lines on the screen, so that its length costs nothing."""

    ALLOW_SELECT = False

    class Moved(Message):
        """The cursor is on another row."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Row] = ()
        self.stops: list[int] = []  # the rows that the cursor can rest on
        self.cursor = 0  # an index of `stops`
        self._empty = ""
        self._tag_width = 0

    @property
    def current(self) -> Row | None:
        return self.rows[self.stops[self.cursor]] if self.stops else None

    def show(self, rows: Sequence[Row], empty: str, key: object, fallback: int) -> None:
        """Put the cursor on the row with `key` or, if that has gone, on stop number `fallback`."""
        self.rows, self._empty = rows, empty
        self.stops = [index for index, row in enumerate(rows) if row.item is not None]
        self._tag_width = max((cell_len(tag) for tag in {row.tag for row in rows}), default=0)
        self.virtual_size = Size(0, len(rows))
        found = [stop for stop, index in enumerate(self.stops) if rows[index].key == key]
        self._go(min(found, key=lambda stop: abs(stop - fallback), default=fallback))
        self.call_after_refresh(self._scroll_to_cursor)

    def fits(self, row: Row) -> bool:
        """Whether all of a row's text is on its line."""
        return plain(row.text).cell_length <= self._room(row, self.scrollable_content_region.width)

    def move(self, key: str) -> None:
        page, all_of_it = max(self.size.height - 1, 1), len(self.stops)
        steps = {"up": -1, "down": 1, "pageup": -page, "pagedown": page, "home": -all_of_it, "end": all_of_it}
        self._go(self.cursor + steps[key])

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (index := offset.y + self.scroll_offset.y) in self.stops:
            self._go(self.stops.index(index))

    def on_resize(self) -> None:
        self._scroll_to_cursor()

    def _go(self, stop: int) -> None:
        self.cursor = max(0, min(stop, len(self.stops) - 1))
        self._scroll_to_cursor()
        self.refresh()
        self.post_message(self.Moved())

    def _scroll_to_cursor(self) -> None:
        index = self.stops[self.cursor] if self.stops else 0
        top = index - 1 if index and self.rows[index - 1].item is None else index
        self.scroll_to_region(Region(0, top, 1, index - top + 1), animate=False, force=True, immediate=True)

    def render_line(self, y: int) -> Strip:
        index, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        if index < len(self.rows):
            line = self._line(self.rows[index], width)
        else:
            line = plain(f"  {self._empty}" if y == 1 and not self.rows else " ", MUTED)
        line = line.truncate(width, ellipsis=True, pad=True)
        return Visual.to_strips(self, line, width, 1, self.visual_style, pad=True)[0] if width else Strip.blank(0)

    def _room(self, row: Row, width: int) -> int:
        """How many columns are left for a row's text."""
        mark_width = cell_len(row.mark) + 2 if row.mark else 0
        return max(width - self._tag_width - mark_width - 5, 8)

    def _line(self, row: Row, width: int) -> Content:
        if row.item is None:
            return Content.assemble(" ", plain(row.text, "bold"), "  ", plain(row.also, MUTED))
        chosen = row is self.current
        tag = row.tag + " " * (self._tag_width - cell_len(row.tag))
        right = Content.assemble("  ", (row.mark, row.mark_style), "  " if row.mark else "", (tag, MUTED), " ")
        text = plain(row.text[: 4 * width], row.style).truncate(self._room(row, width), ellipsis=True, pad=True)
        if row.lead and not row.style:
            text = text.stylize(ACCENT, 0, row.lead)
        line = Content.assemble(("❯ " if chosen else "  ", ACCENT), text, right)
        return line.stylize_before("bold on $primary 20%") if chosen else line


class Choices(Widget):
    """A row of tabs with a rule under it."""

    ALLOW_SELECT = False

    class Clicked(Message):
        def __init__(self, index: int) -> None:
            super().__init__()
            self.index = index

    def __init__(self) -> None:
        super().__init__()
        self._labels: Sequence[tuple[str, str]] = ()
        self._chosen = 0
        self._colour = ACCENT

    def show(self, labels: Sequence[tuple[str, str]], chosen: int, colour: str) -> None:
        """`labels` are titles, each with a count."""
        self._labels, self._chosen, self._colour = labels, chosen, colour
        self.refresh()

    def _fitted(self) -> list[Content]:
        """On a narrow screen, the longest titles of the other tabs give way. Counts stay whole."""
        for longest in range(max((len(title) for title, _ in self._labels), default=1), 0, -1):
            labels = [self._label(index, longest) for index in range(len(self._labels))]
            if sum(label.cell_length + 1 for label in labels) - 1 <= self.size.width:
                break
        return labels

    def _label(self, index: int, longest: int) -> Content:
        title, count = self._labels[index]
        if index == self._chosen:
            shown = Content.styled(title, f"bold {self._colour}")
        else:
            shown = Content(title).truncate(longest, ellipsis=True)
        return Content.assemble(" ", shown, (f" {count}".rstrip(), MUTED), " ")

    def render(self) -> Content:
        labels = self._fitted()
        if not labels:
            return Content()
        before = sum(label.cell_length + 1 for label in labels[: self._chosen])
        under = labels[self._chosen].cell_length
        after = self.size.width - before - under
        rule = Content.assemble(("─" * before, "$panel"), ("━" * under, self._colour), ("─" * after, "$panel"))
        return lines(Content(" ").join(labels), rule)

    def on_click(self, event: events.Click) -> None:
        edge = 0
        for index, label in enumerate(self._fitted()):
            edge += label.cell_length + 1
            if event.x < edge:
                self.post_message(self.Clicked(index))
                return


class _ControlCharacterMarks(Highlighter):
    """One mark for each character that a terminal would obey or hide, so that the cursor keeps its place."""

    def highlight(self, text: Text) -> None:
        marks = {char: "↵" if char == "\n" else "�" for char in set(text.plain) if visible_line(char) != char}
        text.plain = "".join(marks.get(char, char) for char in text.plain)


class Field(Input):
    """A line to type on. The app hands it keys through `take`.

    Left to itself, `Input` lets letters overtake Backspace and the arrows when keys come in a burst, drops the
    ideographic space, and keeps only the first line of a paste.
    """

    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(
            value, placeholder, highlighter=_ControlCharacterMarks(), select_on_focus=False, compact=True, id=id
        )
        self.cursor_blink = False

    async def take(self, event: events.Key | events.Paste) -> bool:
        """Deal with a key or a paste at once. False if it is not one that edits."""
        if isinstance(event, events.Paste):
            text = event.text.replace("\r\n", "\n").replace("\r", "\n").strip("\n")
        elif event.character and (event.is_printable or event.character == "\u3000"):
            text = event.character
        else:
            return event.key in _EDITING and await self.app.run_action(_EDITING[event.key], self)
        if len(self.value) + len(text) > MAX_TYPED_CHARS:
            self.notify(f"That is over the limit of {MAX_TYPED_CHARS:,} characters.", severity="error")
        else:
            self.replace(text, *self.selection)
        return True
