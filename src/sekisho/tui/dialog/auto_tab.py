"""The Auto mode tab: the four lists that steer the review. Changes go to the user's settings only."""

from __future__ import annotations

from textual.content import Content

from sekisho.policy.rules import Source
from sekisho.review.config import SPLICE, config_of
from sekisho.review.lists import ALLOW, ENVIRONMENT, HARD, SOFT, defaults
from sekisho.tui.dialog import changes, entries
from sekisho.tui.dialog.checks import Feedback
from sekisho.tui.dialog.entries import Entry, short_path, stands_for_defaults
from sekisho.tui.dialog.forms import Form, FormScreen
from sekisho.tui.dialog.tab import Action, SettingsTab
from sekisho.tui.dialog.widgets import MUTED, WARNING, Row, lines, plain

_LISTS: dict[str, str] = {
    ENVIRONMENT: "hosts, buckets and repositories that you trust",
    ALLOW: "exceptions to the soft blocks",
    SOFT: "blocked, unless you ask for it",
    HARD: "blocked, unless you approve a retry",
}
_EXAMPLES = (
    "Write a sentence, such as:\nTrusted domains: *.corp.example.com\nNever run migrations against the staging database"
)
_BUILT_IN = Source("built-in")
_OFF = "off"
_REPLACED = "The list has no $defaults, so it replaces the built-in entries."


class AutoModeTab(SettingsTab):
    title = "Auto mode"
    about = "What the review in auto mode trusts and blocks. Saved in your user settings."

    def rows(self) -> list[Row]:
        rows = []
        for name, about in _LISTS.items():
            found = entries.auto_mode(self.gate, name)
            if not any(stands_for_defaults(entry.text) for entry in found):
                state, note = (_OFF, _REPLACED) if found else (entries.ACTIVE, "")
                found.insert(0, Entry(name, SPLICE, _BUILT_IN, state=state, note=note))
            rows += [Row(name, also=about), *map(self.row, found)]
        return rows

    def counts(self, row: Row) -> bool:
        return isinstance(row.item, Entry) and not stands_for_defaults(row.item.text)

    def details(self, item: object) -> Content:
        assert isinstance(item, Entry)
        meaning = item.text
        if stands_for_defaults(item.text):
            labels = [text.partition(":")[0] for text in defaults()[item.name]]
            meaning = f"Built in ({len(labels)}): {', '.join(labels)}"
        if item.source is _BUILT_IN:
            return lines(plain(item.note, WARNING), plain(meaning, MUTED))
        return self.describe(item, meaning)

    def in_full(self, row: Row) -> Content:
        assert isinstance(row.item, Entry)
        if not stands_for_defaults(row.text):
            return lines(plain(row.text, "bold"), Content(" "), self.describe(row.item, ""))
        parts = (text.partition(":") for text in defaults()[row.item.name])
        return Content("\n\n").join(Content.assemble((label + colon, "bold"), prose) for label, colon, prose in parts)

    def actions(self, item: object) -> list[Action]:
        if self.gate.settings is None or "user" not in self.gate.settings.scopes or not isinstance(item, Entry):
            return []
        found = [Action("a", "add", lambda: self._add(item.name))]
        if item.state == _OFF:
            found.append(Action("r", "restore", lambda: self._restore(item.name)))
        elif item.scope == "user":
            if not stands_for_defaults(item.text):
                found.append(Action("e", "edit", lambda: self._edit(item)))
            found.append(Action("d", "remove", lambda: self._remove(item)))
        return found

    def _file(self) -> str:
        assert self.gate.settings
        return self.gate.world.native(self.gate.settings.file("user"))

    def _check(self, text: str, name: str) -> Feedback:
        if text.startswith("$") and len(text.split()) == 1 and text != SPLICE:
            return Feedback("the built-in entries have one name", SPLICE)
        cautions: tuple[str, ...] = ()
        if name != ENVIRONMENT and text != SPLICE and not config_of(self.gate.policy).reviewer:
            effect = "clears nothing" if name == ALLOW else "makes auto mode ask about routine work too"
            cautions = (f"Only a model reviewer reads prose. Without one, this {effect}.",)
        return Feedback(meaning=f"It is saved in {short_path(self.gate, self._file())}", cautions=cautions)

    def _add(self, name: str) -> None:
        def save(text: str, name: str) -> None:
            said = "Added to" if changes.add_auto(self.gate, name, text) else "Already in"
            self.app.changed(f"{said} {name}: {text}", (name, text, "user", self._file()))

        form = Form("New auto mode entry", _EXAMPLES, "List", _LISTS, self._check, save, chosen=name)
        self.app.open_box(FormScreen(form))

    def _edit(self, entry: Entry) -> None:
        def save(text: str, name: str) -> None:
            changes.replace_auto(self.gate, name, entry.text, text)
            self.app.changed(f"Saved: {text}", (name, text, "user", self._file()))

        choices = {entry.name: _LISTS[entry.name]}
        form = Form("Edit this entry", _EXAMPLES, "List", choices, self._check, save, entry.text)
        self.app.open_box(FormScreen(form))

    def _restore(self, name: str) -> None:
        self.app.change(lambda: changes.add_auto(self.gate, name, SPLICE), f"The built-in {name} entries are back")

    def _remove(self, entry: Entry) -> None:
        title, warning = f"Remove this {entry.name} entry?", ""
        if stands_for_defaults(entry.text):
            title = f"Take the built-in entries out of {entry.name}?"
            warning = (
                f"Without it, the entries of this list replace all {len(defaults()[entry.name])} built-in ones, in "
                "every project. Claude Code reads the same file, and drops its own built-in entries too."
            )
        self.confirm_removal(entry, title, lambda: changes.remove_auto(self.gate, entry.name, entry.text), warning)
