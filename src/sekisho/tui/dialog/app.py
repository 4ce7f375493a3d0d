"""The dialog's main screen: tabs, a list, the details of the chosen row, and the line for trying a command."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.actions import SkipAction
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.screen import ModalScreen
from textual.theme import Theme
from textual.widgets import Static

from sekisho.engine.modes import is_available
from sekisho.history.denials import Denial
from sekisho.tui.dialog.auto_tab import AutoModeTab
from sekisho.tui.dialog.changes import FAILURES
from sekisho.tui.dialog.denied_tab import DeniedTab
from sekisho.tui.dialog.entries import VERDICTS, Entry, short_path
from sekisho.tui.dialog.forms import ReadScreen
from sekisho.tui.dialog.rule_tabs import RulesTab, WorkspaceTab
from sekisho.tui.dialog.search import matching
from sekisho.tui.dialog.tab import Tab
from sekisho.tui.dialog.trial import Trial
from sekisho.tui.dialog.undo_tab import UndoTab
from sekisho.tui.dialog.widgets import COLOURS, MUTED, WARNING, Choices, Field, Row, Rows, key_hints, lines, plain

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate

POLL_SECONDS = 0.5
_LIST_KEYS = {
    **{key: f"move({key!r})" for key in ("up", "down", "pageup", "pagedown", "home", "end")},
    **{key: f"act({key!r})" for key in ("a", "d", "e", "r", "enter")},
    **{str(number + 1): f"open({number})" for number in range(7)},
    "k": "move('up')",
    "j": "move('down')",
    "delete": "act('d')",
    "left,shift+tab": "turn(-1)",
    "right,tab": "turn(1)",
    "slash": "search",
    "t": "try",
    "q": "close",
}
_THEME = Theme(
    "sekisho",
    primary="#5f87d7",
    success="#5faf5f",
    warning="#d7af5f",
    error="#d75f5f",
    foreground="#e4e4e4",
    background="#1c1c1c",
    surface="#262626",
    panel="#444444",
)


class PermissionsApp(App[list[Denial]]):
    """Exits with the calls that were approved for a retry."""

    CSS_PATH = "app.tcss"
    AUTO_FOCUS = "Rows"
    ENABLE_COMMAND_PALETTE = False
    VERTICAL_BREAKPOINTS = [(0, "-short"), (20, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "escape", priority=True),
        Binding("enter", "leave_search", priority=True),
        Binding("tab,shift+tab,up,down", "leave_field", priority=True),
        Binding("ctrl+c,ctrl+q", "quit", priority=True),
        # With priority a key is dealt with before the next is read, so what is typed right after `a` or `/` reaches
        # the new field and is not taken for more commands.
        *(Binding(keys, f"in_list({action!r})", priority=True) for keys, action in _LIST_KEYS.items()),
    ]

    def __init__(self, gate: Gate, tools: Iterable[str] = (), session_scope: bool = True) -> None:
        super().__init__()
        self.register_theme(_THEME)
        self.theme = _THEME.name
        self.gate = gate
        self.tools = frozenset(tools)
        self.session_scope = session_scope
        self.denied = DeniedTab(self)
        self._auto = AutoModeTab(self)
        self._undo = UndoTab(self)
        self._all_tabs = [*(RulesTab(self, verdict) for verdict in VERDICTS), WorkspaceTab(self), self.denied]
        self.tab: Tab = self._all_tabs[0]
        self.rows = Rows()
        self._listed: dict[Tab, list[Row]] = {}
        self._cursors: dict[Tab, tuple[object, int]] = {}  # where the cursor was left
        self._seen: object = None
        self._opening: Awaitable[None] | None = None
        self._notice: Content | None = None
        self._search = Field(id="search")
        self._trial = Trial(gate)
        self._choices = Choices()
        self._texts = {name: Static(id=name) for name in ("head", "broken", "about", "details", "keys")}
        self._finder = Horizontal(Static("Search:"), self._search, id="finder")

    def compose(self) -> ComposeResult:
        texts = self._texts
        yield from (texts["head"], self._choices, texts["broken"], texts["about"], self._finder, self.rows)
        yield from (texts["details"], self._trial, texts["keys"])

    def on_mount(self) -> None:
        self.reload()
        self.set_interval(POLL_SECONDS, self._poll)

    # Reading

    def _state(self) -> object:
        return self.gate.policy, self.gate.mode, [(row.key, row.mark, row.tag) for row in self.denied.rows()]

    def _poll(self) -> None:
        if self._state() != self._seen:
            self.reload()

    def reload(self, key: object = None) -> None:
        """Read everything again. The cursor stays on its entry, or goes to the one with `key`."""
        self._seen = self._state()
        gate, policy = self.gate, self.gate.policy
        tabs = [*self._all_tabs, self._auto] if is_available("auto", policy) else self._all_tabs
        self._listed = {tab: tab.rows() for tab in (*tabs, self._undo)}
        mode = "manual" if gate.mode == "default" else gate.mode
        where = plain(f"  {mode} mode · {short_path(gate, gate.start)}", MUTED)
        self._texts["head"].update(Content.assemble(("Permissions", "bold"), where))
        broken = [plain(short_path(gate, error.path) + str(error).removeprefix(error.path)) for error in policy.broken]
        lead = Content.styled("Nothing is allowed automatically until this is fixed:", "bold")
        self._texts["broken"].update(lines(lead, *broken))
        self._texts["broken"].display = bool(broken)
        self._trial.judge()
        self._show(self.tab if self.tab in self._listed else self._all_tabs[0], key)

    def _show(self, tab: Tab, key: object = None, from_top: bool = False) -> None:
        if self.rows.current:
            self._cursors[self.tab] = self.rows.current.key, self.rows.cursor
        if from_top:
            self._cursors.clear()
        self.tab = tab
        words = self._search.value.split()
        found = {one: matching(rows, words) for one, rows in self._listed.items()}
        counts = {one: sum(map(one.counts, rows)) for one, rows in found.items()}
        labels = [(one.title, str(count) if count or words else "") for one, count in counts.items()]
        self._choices.show(labels, list(found).index(tab), tab.colour)
        self._texts["about"].update(plain(tab.about))
        left, stop = self._cursors.get(tab, (None, 0))
        self.rows.show(found[tab], "Nothing on this tab matches." if words else tab.empty, key or left, stop)

    def _show_details(self) -> None:
        row = self.rows.current
        self._texts["details"].update(lines(self._notice, self.tab.details(row.item) if row else None))
        focused = self.rows.screen.focused
        searching = focused is self._search or bool(self._search.value)
        self._finder.display, self._texts["about"].display = searching, not searching
        if focused is self._search:
            keys = [("enter", "go to the list"), ("esc", "clear")]
        elif focused is self._trial.field:
            keys = [("esc", "back to the list"), ("ctrl+u", "clear")]
        else:
            keys = self._list_keys(row, searching)
        self._texts["keys"].update(key_hints(*keys))

    def _list_keys(self, row: Row | None, searching: bool) -> list[tuple[str, str]]:
        if searching:
            close = "clear search"
        elif self.denied.marked:
            close = f"approve {len(self.denied.marked)} and close"
        else:
            close = "close"
        actions = [(action.key, action.label) for action in self.tab.actions(row.item if row else None)]
        keys = [("←→", "tabs"), *actions, ("/", "search"), ("t", "try"), ("esc", close)]
        if row and key_hints(*keys, ("enter", "view")).cell_length <= self.size.width - 2:
            keys.insert(1, ("enter", "view"))
        return keys

    def open_box(self, box: ModalScreen[None]) -> None:
        self._opening = self.push_screen(box)

    # Changing

    def change(self, work: Callable[[], object], said: str) -> None:
        try:
            work()
        except FAILURES as error:
            self.open_box(ReadScreen("Nothing was changed", plain(str(error), COLOURS["deny"])))
        else:
            self.changed(said)

    def changed(self, said: str, key: object = None) -> None:
        """Show the result of a change. A search that might hide the new entry is dropped."""
        if key is not None:
            self._search.clear()
        self._say(said, COLOURS["allow"])
        self.reload(key)

    def _say(self, text: str, style: str) -> None:
        self._notice = plain(text, f"bold {style}").truncate(self.size.width - 2, ellipsis=True)
        self._show_details()

    # Keys and clicks

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and isinstance(field := self.focused, Field):
            searched = self._search.value
            if not event.is_forwarded and await field.take(event):
                if self._search.value != searched:
                    self._show(self.tab, from_top=bool(self._search.value))
                return
        await super().on_event(event)

    async def action_in_list(self, action: str) -> None:
        if self.focused is not self.rows:
            raise SkipAction
        self._notice = None
        await self.run_action(action)
        if self.screen is not self.rows.screen and self._opening:
            await self._opening

    def action_move(self, key: str) -> None:
        self.rows.move(key)

    def action_act(self, key: str) -> None:
        row = self.rows.current
        item = row.item if row else None
        action = next((one for one in self.tab.actions(item) if one.key == key), None)
        if action:
            action.run()
        elif key == "enter" and row:
            self.open_box(ReadScreen(self.tab.title, self.tab.in_full(row)))
        elif key in ("d", "e") and isinstance(item, Entry) and item.read_only:
            self._say("This entry is read-only.", WARNING)

    def on_rows_moved(self) -> None:
        self._show_details()

    def on_descendant_focus(self) -> None:
        self._show_details()

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_details)

    def on_choices_clicked(self, event: Choices.Clicked) -> None:
        self.action_open(event.index)

    def action_open(self, index: int) -> None:
        if index < len(self._listed):
            self._show(list(self._listed)[index])

    def action_turn(self, step: int) -> None:
        self.action_open((list(self._listed).index(self.tab) + step) % len(self._listed))

    def action_search(self) -> None:
        self._finder.display = True
        self.screen.set_focus(self._search)

    def action_try(self) -> None:
        self.screen.set_focus(self._trial.field)

    def action_leave_search(self) -> None:
        if self.focused is not self._search:
            raise SkipAction
        self.screen.set_focus(self.rows)

    def action_leave_field(self) -> None:
        if self.focused not in (self._search, self._trial.field):
            raise SkipAction
        self.screen.set_focus(self.rows)

    def action_escape(self) -> None:
        if self.screen is not self.rows.screen:
            raise SkipAction
        if self.focused is self._trial.field:
            self.screen.set_focus(self.rows)
        elif self.focused is self._search or self._search.value:
            self._search.clear()
            self._show(self.tab)
            self.screen.set_focus(self.rows)
        else:
            self.action_close()

    def action_close(self) -> None:
        marked = list(self.denied.marked.values())
        if all(self.gate.denials.approve(denial.key) for denial in marked):
            self.exit(marked)
        else:
            self._say("The retry cannot be recorded in the state folder. Ctrl+C closes without it.", COLOURS["deny"])
