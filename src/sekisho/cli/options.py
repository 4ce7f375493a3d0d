"""What the commands share: Claude Code's permission flags, and opening the settings."""

from __future__ import annotations

import argparse

from sekisho.disk.world import World
from sekisho.engine.modes import mode_named
from sekisho.gate.gate import Gate, start_directory
from sekisho.hosts.request import HOSTS
from sekisho.policy.rules import BadRule, Rule, split_rules
from sekisho.policy.settings import Settings
from sekisho.visible import visible_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _mode(name: str) -> str:
    try:
        return mode_named(name)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _deny_rules(text: str) -> str:
    """Refuse a mistyped deny rule. To skip it would allow what it was meant to stop."""
    for rule in split_rules(text):
        try:
            Rule(rule, "deny")
        except BadRule as error:
            raise argparse.ArgumentTypeError(visible_line(f"{rule}: {error}")) from None
    return text


def _settings(text: str) -> str:
    if not text.strip():  # This is what an unset variable in `--settings "$FILE"` leaves.
        raise argparse.ArgumentTypeError("it is empty; give a file or JSON")
    return text


def add_policy_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("policy, as in Claude Code")
    modes = "manual, acceptEdits, plan, auto, dontAsk or bypassPermissions"
    group.add_argument("--permission-mode", type=_mode, metavar="MODE", help=modes)
    for name, verdict, kind in (("allowed", "allow", str), ("disallowed", "deny", _deny_rules)):
        flags, summary = (f"--{name}Tools", f"--{name}-tools"), f"{verdict} rules, separated by commas or spaces"
        group.add_argument(*flags, action="append", default=[], type=kind, metavar="RULES", help=summary)
    group.add_argument("--add-dir", action="append", default=[], metavar="DIR", help="another working directory")
    group.add_argument(
        "--settings", type=_settings, metavar="FILE|JSON", help="more settings, above all but the managed ones"
    )


def add_host_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", choices=list(HOSTS), help="as it would go in this agent, with the hook at its level")


def settings_here(folder: str | None = None) -> Settings:
    world = World()
    return Settings(start_directory(folder, world), world)


def as_the_hook_reads(gate: Gate) -> Gate:
    """The hook counts only the host's own trust in a folder, and not `sekisho trust`."""
    assert gate.settings
    return Gate(Settings(gate.start, gate.world, gate.settings.flags, own_trust=False), mode=gate.mode)


def open_gate(arguments: argparse.Namespace, **options: Any) -> Gate:
    return Gate.open(
        mode=arguments.permission_mode,
        allowed_tools=arguments.allowedTools,
        disallowed_tools=arguments.disallowedTools,
        add_dirs=arguments.add_dir,
        settings=arguments.settings,
        **options,
    )
