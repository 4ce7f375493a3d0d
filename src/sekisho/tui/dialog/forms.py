"""The boxes that open over the list: one to type an entry in, and one to read or confirm something."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from sekisho.tui.dialog.changes import FAILURES
from sekisho.tui.dialog.checks import Feedback
from sekisho.tui.dialog.widgets import ACCENT, COLOURS, MUTED, WARNING, Field, key_hints, lines, plain

_MAX_SAID = 200


@dataclass(frozen=True, slots=True)
class Form:
    """`check` and `save` take the text and the chosen key of `choices`, whose values explain them."""

    title: str
    examples: str
    choice_title: str
    choices: Mapping[str, str]
    check: Callable[[str, str], Feedback]
    save: Callable[[str, str], object]
    text: str = ""
    chosen: str = ""


class FormScreen(ModalScreen[None]):
    """Checks the text as it is typed. If saving fails, the box stays open with the text in it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss", priority=True),
        Binding("up", "choose(-1)", priority=True),
        Binding("down", "choose(1)", priority=True),
        Binding("tab", "take_fix", priority=True),
        Binding("enter", "save", priority=True),
    ]

    def __init__(self, form: Form) -> None:
        super().__init__()
        self.form = form
        self.chosen = form.chosen or next(iter(form.choices))
        self.field = Field(form.text)
        self._shown = form.text

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = plain(self.form.title)
            yield self.field
            yield Static(id="finding")
            yield Static(id="choices")
            yield Static(id="keys")

    def on_mount(self) -> None:
        self.set_focus(self.field)
        self._show(self._feedback())

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        if self.field.value != self._shown:  # Keys can be reported late, after a save has failed.
            self._show(self._feedback())

    def action_save(self) -> None:
        feedback = self._feedback()
        if feedback is None or feedback.error:
            return
        try:
            self.form.save(self.field.value.strip(), self.chosen)
        except FAILURES as error:
            self._show(Feedback(f"not saved: {error}"))
        else:
            self.dismiss()

    def action_choose(self, step: int) -> None:
        names = list(self.form.choices)
        self.chosen = names[(names.index(self.chosen) + step) % len(names)]
        self._show(self._feedback())

    def action_take_fix(self) -> None:
        if (feedback := self._feedback()) and feedback.fix:
            self.field.replace(feedback.fix, 0, len(self.field.value))

    def _feedback(self) -> Feedback | None:
        text = self.field.value.strip()
        return self.form.check(text, self.chosen) if text else None

    def _show(self, feedback: Feedback | None) -> None:
        self._shown = self.field.value
        self.query_one("#finding", Static).update(self._finding(feedback))
        options = [self._option(name) for name in self.form.choices]
        self.query_one("#choices", Static).update(lines(plain(self.form.choice_title, "bold"), *options))
        keys = []
        if feedback and not feedback.error:
            keys.append(("enter", "save"))
        if feedback and feedback.fix:
            keys.append(("tab", "take the fix"))
        if len(self.form.choices) > 1:
            keys.append(("↑↓", "choose"))
        self.query_one("#keys", Static).update(key_hints(*keys, ("esc", "cancel")))

    def _finding(self, feedback: Feedback | None) -> Content:
        if feedback is None:
            return lines(*(plain(line, MUTED) for line in self.form.examples.split("\n")))
        if feedback.error:
            fix = Content.assemble("  Did you mean ", plain(feedback.fix[:_MAX_SAID], "bold"), " ?")
            return lines(plain(f"✗ {feedback.error}", COLOURS["deny"]), fix if feedback.fix else None)
        cautions = (plain(f"! {caution}", WARNING) for caution in feedback.cautions)
        return lines(*cautions, plain(f"✓ {feedback.meaning[:_MAX_SAID]}", COLOURS["allow"]))

    def _option(self, name: str) -> Content:
        column = max(map(len, self.form.choices)) + 2
        about = self.form.choices[name]
        if name == self.chosen:
            return Content.assemble((f"● {name:{column}}", f"bold {ACCENT}"), plain(about))
        return Content.assemble(f"○ {name:{column}}", plain(about, MUTED))


class ReadScreen(ModalScreen[None]):
    """Text of any length. With an `action` it is a question, and only `y` says yes: a second Enter does not."""

    AUTO_FOCUS = "VerticalScroll"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,n,q", "close", priority=True),
        Binding("y", "yes", priority=True),
        Binding("enter", "enter", priority=True),
    ]

    def __init__(self, title: str, body: Content, action: str = "", on_yes: Callable[[], object] | None = None) -> None:
        super().__init__()
        self._heading, self._body, self._action, self._on_yes = title, body, action, on_yes

    def compose(self) -> ComposeResult:
        with Vertical(classes="box question" if self._action else "box") as box:
            box.border_title = plain(self._heading)
            with VerticalScroll():
                yield Static(self._body, id="body")
            yield Static(id="keys")

    def on_mount(self) -> None:
        self.call_after_refresh(self._show_keys)

    def on_resize(self) -> None:
        self.query_one(VerticalScroll).styles.max_height = max(self.size.height - 8, 1)
        self.call_after_refresh(self._show_keys)

    def _show_keys(self) -> None:
        keys = [("y", self._action), ("n", "cancel")] if self._action else [("esc", "back")]
        if self.query_one(VerticalScroll).max_scroll_y > 0:
            keys.append(("↑↓", "scroll: there is more"))
        self.query_one("#keys", Static).update(key_hints(*keys))

    def action_close(self) -> None:
        self.dismiss()

    def action_yes(self) -> None:
        if self._on_yes:
            self.dismiss()
            self._on_yes()

    def action_enter(self) -> None:
        if not self._on_yes:
            self.dismiss()
