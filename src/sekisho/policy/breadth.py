"""Whether an allow rule for a shell is so broad that any code can run under it."""

from __future__ import annotations

import re

from sekisho.policy.commands import Pattern, canonical_for, segments_of
from sekisho.programs.arguments import Command
from sekisho.programs.catalogue import BUILT_IN
from sekisho.programs.conventions import CODE_CMDLETS
from sekisho.programs.model import GIVES_CODE
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sekisho.policy.rules import Rule
    from sekisho.programs.catalogue import Catalogue, Spec


def allows_any_code(rule: Rule, scripts: bool = False, catalogue: Catalogue = BUILT_IN) -> bool:
    """Whether the rule lets code given on the command line run: `Bash`, `Bash(python *)`, `Bash(uv *)`.

    With `scripts`, any script of the project counts too: `Bash(npm run *)`.
    """
    segments = segments_of(rule.specifier or "*", canonical_for(rule.tool))
    return len(segments) == 1 and _covers_any_code(segments[0][1], scripts, catalogue)


def _covers_any_code(words: list[str], scripts: bool, catalogue: Catalogue) -> bool:
    while len(words) > 1 and re.match(r"\w+=", words[0]):
        words = words[1:]
    pattern = Pattern(words, catalogue)
    if pattern.is_exact:
        return False
    stem = words[len(pattern.fixed)].partition("*")[0]  # What stands before the first wildcard, in the same word.
    if not pattern.fixed:
        return _covers_code_runner(stem, scripts, catalogue)
    command = Command(pattern.fixed, catalogue)
    entry = command.spec.entry
    if pattern.fixed[0] in CODE_CMDLETS:
        return True
    if entry.options_run_any_code:
        return not command.unlisted_subcommand
    if entry.takes_subcommand and not command.operands:
        start = f"{command.key} {stem}"
        return _any_runs_code((spec for spec in command.spec.and_below() if spec.key.startswith(start)), scripts)
    if entry.runs_one_script or not _any_runs_code([command.spec], scripts):
        return False
    if command.spec.starts_command or entry.runs_operands:
        started = sketches_of(command.operands[len(entry.operands) - 1 :])
        return _covers_any_code([*started, "*"], scripts, catalogue)
    return _leaves_code_open(command)


def _covers_code_runner(stem: str, scripts: bool, catalogue: Catalogue) -> bool:
    """Whether a program whose name starts with `stem` runs any code."""
    named = catalogue.program(stem)
    if (named and named.entry.options_run_any_code) or any(name.startswith(stem) for name in CODE_CMDLETS):
        return True
    return _any_runs_code((spec for spec in catalogue.every_spec(stem) if spec.key.startswith(stem)), scripts)


def _any_runs_code(specs: Iterable[Spec], scripts: bool) -> bool:
    entries = (spec.entry for spec in specs)
    return any(entry.runs_any_code or entry.is_wrapper or (scripts and entry.runs_project_scripts) for entry in entries)


def _leaves_code_open(command: Command) -> bool:
    """Whether the command takes inline code, or has not named a script or a module yet."""
    if command.has_effect(GIVES_CODE) or command.has("-c", "-e"):
        return True
    return command.operands[:1] in ([], ["-"]) and not any(command.values("-m"))
