"""What the dialog and `permissions list` show: every rule, directory and auto mode entry, in force or not."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sekisho import places
from sekisho.disk.world import FOLDER, join
from sekisho.gate.saving import DIRECTORIES
from sekisho.policy.policy import OWNED
from sekisho.policy.rules import BadRule, Rule, Source
from sekisho.review.config import SPLICE

if TYPE_CHECKING:
    from collections.abc import Iterator

    from sekisho.gate.gate import Gate
    from sekisho.policy.document import Keys
    from sekisho.policy.policy import Policy

VERDICTS = ("allow", "ask", "deny")
ACTIVE = "active"
HELD = "It waits until this folder is trusted: run `sekisho trust`."
MANAGED_ONLY = "Managed settings let only their own rules apply."
_WHY_READ_ONLY = {
    "managed": "Only an administrator can change it.",
    "flags": "Start without the flag to drop it.",
    "code": "Only its program can change it.",
    "start": "The start directory always counts.",
}

_PLACES = {"flags": "the command line", "start": "the start directory", "code": "the agent's policy"}
_CODE = Source("code")  # what a `Policy` was made with, as against what the session has added


@dataclass(frozen=True, slots=True)
class Entry:
    """An item of the list called `name`. `state` is active, or why it has no effect, which `note` explains."""

    name: str
    text: str
    source: Source
    keys: Keys = ()
    state: str = ACTIVE
    note: str = ""

    @property
    def scope(self) -> str:
        """A scope of the settings, or session, code or start."""
        return "code" if self.source.scope == "session" and self.source.document else self.source.scope

    @property
    def line(self) -> int | None:
        return self.source.document.line_of(self.keys) if self.source.document and self.source.path else None

    @property
    def read_only(self) -> str:
        """Why it cannot be changed here; empty if it can."""
        return _WHY_READ_ONLY.get(self.scope, "")


def short_path(gate: Gate, path: str) -> str:
    return places.short_path(gate.world.portable(path), gate.start, gate.world.home)


def place(gate: Gate, entry: Entry) -> str:
    """Where an entry is written."""
    if entry.source.path:
        return f"{short_path(gate, entry.source.path)}:{entry.line}"
    return _PLACES.get(entry.scope, "this session")


def folder_of(gate: Gate, text: str) -> str:
    """The folder that a directory entry names."""
    return join(gate.start, gate.world.expand_home(gate.world.portable(text.strip())))


def written(policy: Policy, *keys: str) -> Iterator[tuple[Source, Keys, str]]:
    """Each string of a list setting, with its source and position, highest scope first."""
    for source in policy.sources:
        items = source.get(*keys)
        if not isinstance(items, list):
            continue
        for index, text in enumerate(items):
            if isinstance(text, str):
                yield source, (*keys, index), text


def rules(gate: Gate, verdict: str) -> list[Entry]:
    """The rules of one list: first those of the session or the program, then those written in the settings."""
    rulebook = gate.rulebook
    policy = rulebook.policy

    def in_force(rule: Rule) -> Entry:
        source = _CODE if rule.scope == "session" and rule not in gate.session_rules else rule.source
        if verdict == "allow" and gate.mode == "auto" and rulebook.is_broad(rule):
            note = "Auto mode sets broad allow rules aside, and reviews such calls."
            return Entry(verdict, rule.text, source, rule.keys, "suspended", note)
        return Entry(verdict, rule.text, source, rule.keys)

    def without_effect(source: Source, keys: Keys, text: str) -> Entry:
        try:
            Rule(text, verdict)
        except BadRule as error:
            return Entry(verdict, text, source, keys, "invalid", f"It is skipped: {error}")
        if policy.managed_rules_only:
            return Entry(verdict, text, source, keys, "ignored", MANAGED_ONLY)
        return Entry(verdict, text, source, keys, "held", HELD)

    own = [rule for rule in policy.rules if rule.verdict == verdict]
    saved = {(rule.source, rule.keys): rule for rule in own}
    unsaved = [in_force(rule) for rule in own if rule.source not in policy.sources]
    if policy.managed_rules_only:
        unsaved += [
            without_effect(rule.source, (), rule.text) for rule in gate.session_rules if rule.verdict == verdict
        ]
    return unsaved + [
        in_force(saved[source, keys]) if (source, keys) in saved else without_effect(source, keys, text)
        for source, keys, text in written(policy, "permissions", verdict)
    ]


def directories(gate: Gate) -> list[Entry]:
    """The start directory, then the added ones."""
    policy = gate.policy
    saved = [found for found in written(policy, "permissions", DIRECTORIES) if found[2].strip()]
    unsaved = list(policy.directories)
    for source, _, text in saved:
        if source.trusted:
            unsaved.remove(text)
    entries = [Entry(DIRECTORIES, gate.world.native(gate.start), Source("start"))]
    given = [(Source("session") if text in gate.session_directories else _CODE, (), text) for text in unsaved]
    for source, keys, text in [*given, *saved]:
        if not source.trusted:
            entries.append(Entry(DIRECTORIES, text, source, keys, "held", HELD))
        elif gate.world.kind(gate.world.real(folder_of(gate, text))) != FOLDER:
            entries.append(Entry(DIRECTORIES, text, source, keys, "missing", "There is no such folder."))
        else:
            entries.append(Entry(DIRECTORIES, text, source, keys))
    return entries


def stands_for_defaults(text: str) -> bool:
    """Whether an auto mode entry stands for the built-in ones."""
    return text.strip().lower() == SPLICE


def auto_mode(gate: Gate, name: str) -> list[Entry]:
    """One of auto mode's lists, from the scopes that may set it."""
    found = written(gate.policy, "autoMode", name)
    return [Entry(name, text, source, keys) for source, keys, text in found if source.scope in OWNED]
