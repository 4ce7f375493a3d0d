"""What "don't ask again" grants, and the other options of a prompt.

A shell command gets a lasting rule for each part that needed approval, five at most, and a `Read` rule for what it
reads outside. Its redirects and its changes outside get an `Edit` rule for the session. A file tool gets, for the
session, the working directory or else the folder that holds the file, but only the file in `~` or a folder such as
`~/.ssh`. The option is offered only when those grants have been tried, and silence the call.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sekisho.disk.world import FOLDER, CannotLook, is_under, parent
from sekisho.effects.codes import Code
from sekisho.effects.tools import READER, SHELL, WRITER, tool_named
from sekisho.engine.modes import Mode
from sekisho.engine.remedy import allows_with, silencing_rules
from sekisho.gate.prompter import Choice, Option, Request
from sekisho.gate.saving import save, takes_effect
from sekisho.policy.document import SettingsError
from sekisho.policy.generate import path_rule
from sekisho.policy.rules import Rule
from sekisho.visible import visible_line

if TYPE_CHECKING:
    from sekisho.engine.decision import Context, Decision
    from sekisho.gate.gate import Gate

MAX_RULES = 5


@dataclass(frozen=True, slots=True)
class Grant:
    """Allow rules: those `saved` in the local settings file, and those that last for the `session`."""

    saved: tuple[str, ...] = ()
    session: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        kept = ((self.saved, "in this project"), (self.session, "in this session"))
        return "Yes, and don't ask again " + "; ".join(f"{when}: {', '.join(rules)}" for rules, when in kept if rules)


def request_for(gate: Gate, decision: Decision, context: Context, unreviewed: Decision) -> Request:
    """The prompt for `decision`. Rules are drawn from what the engine said before any review."""
    try:
        grant = grant_for(gate, unreviewed, context)
    except CannotLook:
        grant = None
    options = [Option(Choice.YES, "Yes")]
    if grant:
        options.append(Option(Choice.ALWAYS, visible_line(grant.label)))
    forced = any(reason.verdict != "allow" and (reason.rule or reason.code is Code.HOOK) for reason in decision.reasons)
    if (
        tool_named(decision.call.tool).kind == SHELL
        and decision.mode in (Mode.DEFAULT, Mode.ACCEPT_EDITS)
        and Mode.AUTO in gate.modes
        and not forced
    ):
        options.append(Option(Choice.AUTO, "Yes, and switch to auto mode"))
    options.append(Option(Choice.NO, "No"))
    return Request(decision, tuple(options), grant, gate.modes, decision.call.cwd or gate.start, gate.start, gate.world)


def grant_for(gate: Gate, decision: Decision, context: Context) -> Grant | None:
    """None unless a few rules would really silence this call."""
    rules = silencing_rules(decision, gate.rulebook, context)
    if not rules or len(rules) > MAX_RULES:
        return None
    if tool_named(decision.call.tool).kind in (READER, WRITER):
        return Grant(session=tuple(_folder_rules(gate, decision, context) or rules))
    if gate.settings and takes_effect(gate.settings, "local"):
        edits = tuple(rule for rule in rules if rule.startswith("Edit("))
        return Grant(tuple(rule for rule in rules if rule not in edits), edits)
    return Grant(session=tuple(rules))


def apply(gate: Gate, grant: Grant) -> str | None:
    """Put a grant in force. What cannot be saved lasts for the session, and the notice for that is returned."""
    unsaved, notice = grant.saved, None
    if grant.saved and gate.settings:
        try:
            save(gate.settings, "local", "allow", grant.saved)
            notice = "The saved rule waits for `sekisho trust`, so for now it lasts for this session."
        except (SettingsError, CannotLook) as error:
            notice = f"Not saved, so it lasts for this session only: {error}"
        in_force = {rule.text for rule in gate.policy.rules if rule.verdict == "allow"}
        unsaved = tuple(text for text in grant.saved if text not in in_force)
    for text in grant.session + unsaved:
        gate.add_rule(text)
    return notice if unsaved else None


def _folder_rules(gate: Gate, decision: Decision, context: Context) -> list[str] | None:
    """A file tool's grant covers the working directory that holds the file, or else the file's own folder."""
    world, tool = gate.world, "Edit" if tool_named(decision.call.tool).kind == WRITER else "Read"
    rules: dict[str, None] = {}
    for path in (path for reason in decision.reasons if reason.file for path in reason.file.trail):
        folder = next((folder for folder in gate.rulebook.directories if is_under(path, folder)), None)
        if folder is None:
            folder = path if world.kind(path) == FOLDER else parent(path)
            is_dotted = parent(folder) == world.home and "/." in folder[len(world.home) :]  # ~/.ssh, ~/.config
            if is_dotted or parent(folder) == "/" or is_under(world.home, folder) or is_under(gate.start, folder):
                return None  # That would grant far more than the person is looking at.
        rules[path_rule(tool, folder, "", world.home, is_folder=True)] = None
    silences = allows_with([Rule(text, "allow") for text in rules], decision, gate.rulebook, context)
    return list(rules) if silences else None
