"""Install the hook into an agent, and show the change. Other hooks stay, and running it again changes nothing.

The user scope covers all your projects, local covers this one, and managed covers every user of this machine.

The level says how much the hook does, in all your agents: observe only records, rules enforces your rules, guard also
stops harm that cannot be undone, and auto also answers prompts for routine work. Without --level it stays as it is.

examples:
  sekisho install claude
  sekisho install claude --level auto
  sekisho install codex --dry-run
  sudo sekisho install claude --scope managed
"""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace

from sekisho.cli.app import UsageError
from sekisho.cli.options import settings_here
from sekisho.cli.style import paint
from sekisho.hosts import copy, health, installation, origin
from sekisho.hosts.levels import KEYS, Level, level_of, level_source
from sekisho.hosts.promises import what_will_happen, why_not_as_set
from sekisho.hosts.request import HOSTS
from sekisho.policy.document import SettingsError
from sekisho.policy.settings import Settings
from sekisho.policy.writer import Edited
from sekisho.visible import visible_line

_DIFF_LINES = 30  # The same hook goes in for a dozen events, which would push all else off the screen.


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("host", choices=list(installation.EVENTS))
    parser.add_argument("--scope", choices=installation.SCOPES, default="user", help="default: user")
    parser.add_argument("--level", choices=[level.value for level in Level], help="default: guard")
    parser.add_argument("--dry-run", action="store_true", help="show the change without making it")
    parser.add_argument("-q", "--quiet", action="store_true", help="name the changed file without showing the change")


def run(arguments: Namespace) -> int:
    host, scope = arguments.host, arguments.scope
    install(host, scope, arguments.level, dry_run=arguments.dry_run, quiet=arguments.quiet)
    if not arguments.dry_run:
        for caution in cautions(host, scope):
            print(caution)
    return 0


def install(host: str, scope: str, level: str | None, *, dry_run: bool = False, quiet: bool = False) -> None:
    """Without `level`, it stays as it is."""
    settings = settings_here()
    check_scope(host, scope)
    if cause := copy.unfit(settings, installation.hooks_file(host, scope, settings)):
        raise UsageError(f"{cause}.\nInstall a lasting copy, and run that one:\n  {origin.lasting_install()}")
    if not dry_run:
        _check_that_it_answers(host, scope, settings)
    edited = _add_hook(host, scope, settings, dry_run)
    level_edited = _set_level(level, scope, settings, dry_run) if level else None
    if level_edited and edited and level_edited.path == edited.path and not dry_run:
        edited, level_edited = replace(level_edited, old=edited.old), None
    if level_edited and not quiet:
        _print_diff(level_edited, dry_run)
    title = HOSTS[host].title
    if edited:
        print_change(edited, host, f"Installed the hook for {title}.", dry_run=dry_run, quiet=quiet)
    else:
        print(f"The hook for {title} is already installed in {visible_line(edited.path)}.")
    if not dry_run:
        _print_level(host, level, settings)


def _check_that_it_answers(host: str, scope: str, settings: Settings) -> None:
    if scope == "managed" and (folder := copy.closed_to_others()):
        raise UsageError(
            f"other users cannot enter {folder}, so all their calls would be blocked, and the hook was not installed.\n"
            "Install Sekisho and Python where everyone can read, and run that copy."
        )
    copy.compile_bytecode()
    if failure := health.try_hook(installation.handler_for(host, scope), settings):
        raise UsageError(f"the hook would block every call, so it was not installed: {failure}")


def _add_hook(host: str, scope: str, settings: Settings, dry_run: bool) -> Edited:
    try:
        return installation.install(host, scope, settings, dry_run)
    except SettingsError as error:  # Gemini takes comments in its settings, and our writer would lose them.
        if host == "opencode":  # Its plugin is a whole file.
            raise
        group = json.dumps(installation.entry_for(host, scope))
        lists = " and ".join(f"hooks.{event}" for event in installation.EVENTS[host])
        raise UsageError(
            f"{error}\nNothing was written. To install by hand, add this to {lists}:\n  {group}"
        ) from error


def check_scope(host: str, scope: str) -> None:
    if scope not in installation.scopes_of(host):
        raise UsageError(f"the hook for {HOSTS[host].title} has only the user scope; leave out --scope")


def _set_level(level: str, scope: str, settings: Settings, dry_run: bool) -> Edited:
    """A project's files cannot choose the level, so it goes into the user's settings unless the scope is managed."""
    scope = "managed" if scope == "managed" else "user"
    return installation.apply_change("claude", scope, settings, lambda editor: editor.set(KEYS, level), dry_run)


def _print_level(host: str, wanted: str | None, settings: Settings) -> None:
    policy = Settings(settings.start, settings.world).policy()
    level, source = level_of(policy), level_source(policy)
    print(f"\nAt the level {paint(level, 'bold')}:")
    for line in what_will_happen(host, level):
        print(f"  {line}")
    if cause := why_not_as_set(policy):
        print(visible_line(f"Note: {cause}."))
    elif wanted and wanted != level and source:
        print(visible_line(f"Note: {source.path} sets the level, so {wanted} does not apply."))
    elif level is Level.OBSERVE and source and source.scope == "managed":
        print("  The managed settings choose the level, so run that as root, with --scope managed.")


def cautions(host: str, scope: str) -> Iterator[str]:
    """What the person must still do, or know, for the installed hook to run."""
    for finding in health.switches(host, settings_here()):
        yield visible_line(f"{finding.text}. To fix it: {finding.fix}" if finding.fix else f"{finding.text}.")
    if scope == "local" and host != "claude":
        yield "That file now names paths of this machine, so leave it out of git."


def print_change(edited: Edited, host: str, done: str, *, dry_run: bool, quiet: bool = False) -> None:
    """The change as a diff, and then the sentence `done`."""
    is_brief = quiet or host == "opencode"  # A plugin fills several screens.
    if is_brief and not dry_run:
        print(f"{'Wrote' if edited.new else 'Deleted'} {visible_line(edited.path)}.")
    else:
        _print_diff(edited, dry_run)
    print("Nothing was written." if dry_run else f"{done} It applies from its next session.")


def _print_diff(edited: Edited, is_whole: bool) -> None:
    lines = edited.diff().split("\n")
    shown = lines if is_whole or len(lines) <= 2 * _DIFF_LINES else lines[:_DIFF_LINES]
    for line in shown:
        colour = {"+": "allow", "-": "deny"}.get(line[:1], "dim")
        print(paint(visible_line(line), "bold" if line.startswith(("+++", "---")) else colour))
    if len(shown) < len(lines):
        print(paint(f"… and {len(lines) - len(shown)} more lines of the change.", "dim"))
