"""What to tell a person about a rule or a directory before it is saved."""

from __future__ import annotations

from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING

from sekisho.advice.lint.overlap import shadowed
from sekisho.advice.lint.single import check_rule
from sekisho.advice.opinion import Opinion
from sekisho.advice.policies import is_hooked
from sekisho.disk.world import FOLDER, is_under
from sekisho.effects.tools import FETCH, POWERSHELL, READER, SHELL, TOOLS, WRITER
from sekisho.gate.saving import takes_effect
from sekisho.policy.rules import BadRule, Rule, Source
from sekisho.policy.spelling import is_tool, typed_rule
from sekisho.tui.dialog.entries import HELD, MANAGED_ONLY, folder_of, short_path

if TYPE_CHECKING:
    from collections.abc import Collection

    from sekisho.gate.gate import Gate


@dataclass(frozen=True, slots=True)
class Feedback:
    """`error` refuses the text, and `fix` is what was probably meant. Otherwise `meaning` says what it would do."""

    error: str = ""
    fix: str = ""
    meaning: str = ""
    cautions: tuple[str, ...] = ()


def check_typed(gate: Gate, text: str, verdict: str, scope: str, tools: Collection[str] = ()) -> Feedback:
    try:
        rule = typed_rule(text, verdict, tools)
    except BadRule as error:
        return Feedback(error.cause, error.fix)
    return Feedback(meaning=meaning(rule), cautions=rule_cautions(gate, rule, scope, tools))


def meaning(rule: Rule) -> str:
    """What a rule covers, in a sentence."""
    tool, specifier = TOOLS.get(rule.tool), rule.specifier
    kind = tool.kind if tool else None
    if specifier is None:
        ending = ", hidden from the model as well." if rule.verdict == "deny" else "."
        return _tools_covered(rule.tool) + ending
    if rule.parameter:
        return f"{rule.tool} calls whose `{rule.parameter[0]}` is {rule.parameter[1]}."
    if kind in (SHELL, POWERSHELL):
        return _commands_covered(specifier)
    if kind in (READER, WRITER):
        if specifier[0] == "!":
            return f"Takes {specifier[1:]} back out of the patterns before it in the same file."
        return f"{'Reading' if kind == READER else 'Changing'} files that match {specifier}"
    if kind == FETCH:
        return f"Fetching pages from {specifier.partition(':')[2].strip()}"
    return f"{rule.tool} calls that name {specifier}."


def _tools_covered(name: str) -> str:
    if "*" in name:
        return f"Every tool whose name fits {name}"
    if name.startswith("mcp__") and name.count("__") == 1:
        return f"Every tool of the MCP server {name.removeprefix('mcp__')}"
    return f"Every call to {name}"


def _commands_covered(specifier: str) -> str:
    takes_more = specifier.endswith((" *", ":*"))
    prefix = specifier[:-2] if takes_more else specifier
    if "*" in prefix:
        return f"Commands that fit `{specifier}`, where * is any text."
    if takes_more:
        return f"The command `{prefix}`, with any further arguments."
    return f"The command `{prefix}`."


def rule_cautions(gate: Gate, rule: Rule, scope: str, tools: Collection[str] = ()) -> tuple[str, ...]:
    """Ways in which a valid rule may not do what is hoped: lint's findings, and what holds for a new rule only."""
    found = [MANAGED_ONLY] if gate.policy.managed_rules_only else []
    if rule.verdict == "allow" and _waits_for_trust(gate, scope):
        found.append(HELD)
    if not is_tool(rule.tool, tools) and "*" not in rule.tool:
        found.append(f"No built-in tool is called {rule.tool}. For a command, write Bash({rule.tool} *).")
    anchor = gate.settings.config_folder if gate.settings and scope == "user" else None
    rule = Rule(rule.text, rule.verdict, Source(scope, None, anchor))
    findings = check_rule(rule, Opinion(gate.start, gate.world), scope == "session" or is_hooked(scope, gate.policy))
    found += (f"It {finding.message}. {finding.fix}" for finding in findings)
    if finding := shadowed(rule, gate.rulebook):
        found.append(f"It {finding.message}.")
    return tuple(found)


def check_directory(gate: Gate, text: str, scope: str) -> Feedback:
    if not text.strip() or "\0" in text:
        return Feedback("that is not a folder's name")
    folder = folder_of(gate, text)
    real = gate.world.real(folder)
    kind = gate.world.kind(real)
    if kind is None:
        return Feedback(f"{short_path(gate, folder)} does not exist", _similar_folder(gate, text))
    if kind != FOLDER:
        return Feedback(f"{short_path(gate, folder)} is not a folder")
    found = [HELD] if _waits_for_trust(gate, scope) else []
    if is_under(gate.world.home, real):
        found.append("It holds your whole home folder, with any keys and passwords there.")
    elif gate.rulebook.holds((real,)):
        found.append("It is inside a working directory already.")
    return Feedback(meaning=f"Files in {short_path(gate, real)} are treated like the project's.", cautions=tuple(found))


def _similar_folder(gate: Gate, text: str) -> str:
    """`text` with its last name completed or corrected to that of a folder that exists. Empty if none is like it."""
    above, _, name = folder_of(gate, text).rpartition("/")
    names = [entry for entry, kind in gate.world.entries(above or "/") if kind == FOLDER]
    close = sorted(entry for entry in names if entry.startswith(name)) or get_close_matches(name, names, 1)
    return text.strip().rstrip("/").removesuffix(name) + close[0] if close else ""


def _waits_for_trust(gate: Gate, scope: str) -> bool:
    if gate.settings is None or scope == "session":
        return False
    if gate.policy.managed_rules_only or gate.policy.broken:
        return False  # Trust would not help, and the real cause is reported elsewhere.
    return not takes_effect(gate.settings, scope)
