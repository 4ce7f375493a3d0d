"""The changes that the dialog and the script subcommands make, in a settings file or in the gate's session."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sekisho.gate.saving import DIRECTORIES, edit_scope, save
from sekisho.policy.document import SettingsError
from sekisho.policy.rules import RuleList
from sekisho.review.config import SPLICE
from sekisho.tui.dialog.entries import folder_of

if TYPE_CHECKING:
    from collections.abc import Callable

    from sekisho.gate.gate import Gate
    from sekisho.policy.settings import Settings
    from sekisho.policy.writer import Editor
    from sekisho.tui.dialog.entries import Entry

FAILURES = (SettingsError, OSError, ValueError)  # each has a message for a person


def add(gate: Gate, name: str, text: str, scope: str) -> tuple[str, bool]:
    """Add to the list `name`. Returns the entry as it is stored, and whether it is new."""
    text = text.strip()
    if scope == "session" and name == DIRECTORIES:
        before = gate.session_directories
        text = gate.add_directory(text)
        return text, text not in before
    if scope == "session":
        is_new = all((rule.text, rule.verdict) != (text, name) for rule in gate.session_rules)
        gate.add_rule(text, RuleList(name))
        return text, is_new
    # A relative path follows the start directory. That suits the project's file, which others check out elsewhere,
    # but the other files are read from many start directories, and would name another folder in each.
    if name == DIRECTORIES and scope != "project" and gate.world.expand_home(text) == text:
        text = gate.world.native(folder_of(gate, text))
    return text, bool(save(_settings(gate), scope, name, text))


def remove(gate: Gate, entry: Entry) -> None:
    if entry.read_only:
        raise ValueError(f"{entry.text} is read-only. {entry.read_only}")
    if entry.scope != "session":
        save(_settings(gate), entry.scope, entry.name, entry.text, remove=True, file=entry.source.path)
    elif entry.name == DIRECTORIES:
        gate.remove_directory(entry.text)
    else:
        gate.remove_rule(entry.text, RuleList(entry.name))


def add_auto(gate: Gate, name: str, text: str) -> bool:
    """Add to one of auto mode's lists. A new list starts with the built-in entries, which it would else replace."""

    def change(editor: Editor) -> None:
        keys = ("autoMode", name)
        if not editor.get(keys) or text == SPLICE:
            editor.insert(keys, 0, SPLICE)
        editor.append(keys, text)

    return _edit_user(gate, change)


def replace_auto(gate: Gate, name: str, old: str, new: str) -> None:
    def change(editor: Editor) -> None:
        if not editor.replace(("autoMode", name), old, new) and old != new:
            raise ValueError("another program has changed or removed this entry")

    _edit_user(gate, change)


def remove_auto(gate: Gate, name: str, text: str) -> None:
    def change(editor: Editor) -> None:
        keys = ("autoMode", name)
        if editor.remove(keys, text) and not editor.get(keys):
            editor.delete(keys)

    _edit_user(gate, change)


def _edit_user(gate: Gate, change: Callable[[Editor], object]) -> bool:
    return bool(edit_scope(_settings(gate), "user", change))


def _settings(gate: Gate) -> Settings:
    if gate.settings is None:
        raise ValueError("this agent reads no settings files")
    return gate.settings
