"""The Allow, Ask, Deny and Workspace tabs."""

from __future__ import annotations

from textual.content import Content

from sekisho.disk.world import CannotLook
from sekisho.gate.saving import DIRECTORIES
from sekisho.policy.rules import Rule
from sekisho.tui.dialog import changes, entries
from sekisho.tui.dialog.checks import Feedback, check_directory, check_typed, meaning
from sekisho.tui.dialog.entries import Entry, short_path
from sekisho.tui.dialog.forms import Form, FormScreen
from sekisho.tui.dialog.tab import Action, Dialog, SettingsTab
from sekisho.tui.dialog.widgets import COLOURS, Row

_ABOUT = {
    "allow": "These calls run without a prompt, unless an ask or deny rule also matches.",
    "ask": "These calls never run without your answer, in any mode.",
    "deny": "These calls are refused in every mode, whatever else matches.",
}
_EXAMPLES = {
    "allow": "Bash(npm test *)    Edit(src/**)\nWebFetch(domain:example.com)    mcp__github",
    "ask": "Bash(git push *)    Edit(migrations/**)\nWebFetch    mcp__database__*",
    "deny": "Bash(git push --force *)    Read(.env)\nRead(~/.ssh/**)    WebSearch",
}


class _ListTab(SettingsTab):
    """A list under `permissions`, called `name`."""

    name = noun = examples = ""

    def check(self, text: str, scope: str) -> Feedback:
        raise NotImplementedError

    def actions(self, item: object) -> list[Action]:
        found = [Action("a", "add", self._add)]
        if isinstance(item, Entry) and not item.read_only:
            found.append(Action("d", "remove", lambda: self._remove(item)))
        return found

    def _add(self) -> None:
        form = Form(f"New {self.noun}", self.examples, "Save it for", self.scopes(), self.check, self._save)
        self.app.open_box(FormScreen(form))

    def _save(self, text: str, scope: str) -> None:
        saved, changed = changes.add(self.gate, self.name, text, scope)
        settings = self.gate.settings if scope != "session" else None
        path = self.gate.world.native(settings.file(scope)) if settings else None
        said = f"Added to {scope}: {saved}" if changed else f"Already in {scope}: {saved}"
        self.app.changed(said, (self.name, saved, scope, path))

    def _remove(self, entry: Entry) -> None:
        others = [
            row.item.scope
            for row in self.rows()
            if isinstance(row.item, Entry) and row.item.text == entry.text and row.item.scope != entry.scope
        ]
        warning = f"The same entry stays in: {', '.join(dict.fromkeys(others))}." if others else ""
        self.confirm_removal(entry, f"Remove this {self.noun}?", lambda: changes.remove(self.gate, entry), warning)


class RulesTab(_ListTab):
    def __init__(self, app: Dialog, verdict: str) -> None:
        super().__init__(app)
        self.name, self.title, self.noun = verdict, verdict.title(), f"{verdict} rule"
        self.about, self.examples, self.colour = _ABOUT[verdict], _EXAMPLES[verdict], COLOURS[verdict]
        self.empty = f"No {verdict} rules. Press a to add one."

    def rows(self) -> list[Row]:
        found = entries.rules(self.gate, self.name)
        return [self.row(entry, lead=len(entry.text.partition("(")[0])) for entry in found]

    def details(self, item: object) -> Content:
        assert isinstance(item, Entry)
        return self.describe(item, "" if item.state == "invalid" else meaning(Rule(item.text, item.name)))

    def check(self, text: str, scope: str) -> Feedback:
        return check_typed(self.gate, text, self.name, scope, self.app.tools)


class WorkspaceTab(_ListTab):
    name, title, noun = DIRECTORIES, "Workspace", "working directory"
    about = "Files in these folders are read without a prompt, and edited as the mode says."
    examples = "../shared-lib    ~/notes    /srv/data"

    def rows(self) -> list[Row]:
        start, *added = entries.directories(self.gate)
        return [self.row(start, short_path(self.gate, start.text)), *map(self.row, added)]

    def details(self, item: object) -> Content:
        assert isinstance(item, Entry)
        real = self.gate.world.real(entries.folder_of(self.gate, item.text))
        return self.describe(item, "" if item.scope == "start" else real)

    def check(self, text: str, scope: str) -> Feedback:
        try:
            return check_directory(self.gate, text, scope)
        except CannotLook as error:
            return Feedback(str(error))
