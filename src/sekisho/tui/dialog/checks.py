"""What to tell a person about a rule or a directory before it is saved."""

from __future__ import annotations

from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING

from sekisho.advice.lint.overlap import shadowed
from sekisho.advice.lint.single import check_rule, is_hooked
from sekisho.advice.lint.spelling import is_tool, typed_rule
from sekisho.disk.world import FOLDER, is_under
from sekisho.effects.tools import FETCH, POWERSHELL, READER, SHELL, TOOLS, WRITER
from sekisho.gate.saving import takes_effect
from sekisho.policy.rules import BadRule, Rule, Source
from sekisho.tui.dialog.entries import HELD, MANAGED_ONLY, folder_of, short_path

if TYPE_CHECKING:
    from collections.abc import Collection

    from sekisho.gate.gate import Gate


@dataclass(frozen=True, slots=True)
class Remark:
    """`error` refuses the text, and `fix` is what was probably meant. Otherwise `meaning` says what it would do."""

    error: str = ""
    fix: str = ""
    meaning: str = ""
    cautions: tuple[str, ...] = ()


def check_typed(gate: Gate, text: str, verdict: str, scope: str, tools: Collection[str] = ()) -> Remark:
    try:
        rule = typed_rule(text, verdict, tools)
    except BadRule as error:
        return Remark(error.cause, error.fix)
    return Remark(meaning=meaning(rule), cautions=rule_cautions(gate, rule, scope, tools))


def meaning(rule: Rule) -> str:
    """What a rule covers, in a sentence."""
    tool, specifier = TOOLS.get(rule.tool), rule.specifier
    kind = tool.kind if tool else None
    if specifier is None:
        if "*" in rule.tool:
            covered = f"Every tool whose name fits {rule.tool}"
        elif rule.tool.startswith("mcp__") and rule.tool.count("__") == 1:
            covered = f"Every tool of the MCP server {rule.tool.removeprefix('mcp__')}"
        else:
            covered = f"Every call to {rule.tool}"
        return covered + (", hidden from the model as well." if rule.verdict == "deny" else ".")
    if rule.parameter:
        return f"{rule.tool} calls whose `{rule.parameter[0]}` is {rule.parameter[1]}."
    if kind in (SHELL, POWERSHELL):
        prefix = specifier[:-2] if specifier.endswith((" *", ":*")) else specifier
        if "*" in prefix:
            return f"Commands that fit `{specifier}`, where * is any text."
        return f"The command `{prefix}`" + (", with any further arguments." if prefix != specifier else ".")
    if kind in (READER, WRITER):
        if specifier[0] == "!":
            return f"Takes {specifier[1:]} back out of the patterns before it in the same file."
        return f"{'Reading' if kind == READER else 'Changing'} files that match {specifier}"
    if kind == FETCH:
        return f"Fetching pages from {specifier.partition(':')[2].strip()}"
    return f"{rule.tool} calls that name {specifier}."


def rule_cautions(gate: Gate, rule: Rule, scope: str, tools: Collection[str] = ()) -> tuple[str, ...]:
    """Ways in which a valid rule may not do what is hoped: lint's findings, and what holds for a new rule only."""
    found = [MANAGED_ONLY] if gate.policy.managed_rules_only else []
    found += _trust(gate, scope) if rule.verdict == "allow" else []
    if not is_tool(rule.tool, tools) and "*" not in rule.tool:
        found.append(f"No built-in tool is called {rule.tool}. For a command, write Bash({rule.tool} *).")
    anchor = gate.settings.config_folder if gate.settings and scope == "user" else None
    rule = Rule(rule.text, rule.verdict, Source(scope, None, anchor))
    findings = check_rule(rule, gate.start, gate.world, scope == "session" or is_hooked(scope, gate.policy))
    found += (f"It {finding.message}. {finding.fix}" for finding in findings)
    if finding := shadowed(rule, gate.rulebook):
        found.append(f"It {finding.message}.")
    return tuple(found)


def check_directory(gate: Gate, text: str, scope: str) -> Remark:
    if not text.strip() or "\0" in text:
        return Remark("that is not a folder's name")
    folder = folder_of(gate, text)
    real = gate.world.real(folder)
    if (kind := gate.world.kind(real)) != FOLDER:
        above, _, name = folder.rpartition("/")
        names = [entry for entry, found in gate.world.entries(above or "/") if found == FOLDER]
        close = sorted(entry for entry in names if entry.startswith(name)) or get_close_matches(name, names, 1)
        fix = text.strip().rstrip("/").removesuffix(name) + close[0] if close and kind is None else ""
        return Remark(f"{short_path(gate, folder)} {'is not a folder' if kind else 'does not exist'}", fix)
    found = _trust(gate, scope)
    if is_under(gate.world.home, real):
        found.append("It holds your whole home folder, with any keys and passwords there.")
    elif gate.rulebook.holds((real,)):
        found.append("It is inside a working directory already.")
    return Remark(meaning=f"Files in {short_path(gate, real)} are treated like the project's.", cautions=tuple(found))


def _trust(gate: Gate, scope: str) -> list[str]:
    explained = gate.policy.managed_rules_only or gate.policy.broken  # and said elsewhere
    waits = gate.settings and scope != "session" and not explained and not takes_effect(gate.settings, scope)
    return [HELD] if waits else []
