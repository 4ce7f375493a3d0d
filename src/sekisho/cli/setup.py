"""Find your agents, show what each level would have done with your past calls, and install the hook if you agree.

examples:
  sekisho setup
  sekisho setup --level auto --yes
"""

from __future__ import annotations

import shutil
import sys
import time
from argparse import ArgumentParser, Namespace

from sekisho.advice.past import History
from sekisho.cli.app import UsageError
from sekisho.cli.display import Display, counted
from sekisho.cli.history_options import positive
from sekisho.cli.install import cautions, install
from sekisho.cli.options import settings_here
from sekisho.cli.style import answer_to, paint
from sekisho.hosts.comparison import Comparison, Effect, compare_levels
from sekisho.hosts.installation import EVENTS, hooks_file, installed_in, read_hooks, scopes_of
from sekisho.hosts.levels import Level, level_of
from sekisho.hosts.promises import SUMMARIES
from sekisho.hosts.request import HOSTS
from sekisho.policy.document import SettingsError
from sekisho.policy.settings import Settings

_PROGRAMS = {"cursor": ("cursor-agent", "cursor")}  # The other hosts' programs are named as we name them.
_STOPS_SHOWN = 3


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--level", choices=[level.value for level in Level], help="default: ask, or else keep it")
    parser.add_argument("--days", type=positive, default=30, metavar="N", help="how far to look back (default: 30)")
    parser.add_argument("-y", "--yes", action="store_true", help="install without asking")


def run(arguments: Namespace) -> int:
    settings = settings_here()
    found = _hosts_here(settings)
    if not found:
        raise UsageError(f"none of {', '.join(EVENTS)} is on the PATH; `sekisho install HOST` installs all the same")
    print(f"Found {', '.join(HOSTS[host].title for host in found)}.\n")
    hosts = [host for host in found if not _has_managed_hook(host, settings)]
    if managed := [HOSTS[host].title for host in found if host not in hosts]:
        print(f"Your administrator has installed the hook for {', '.join(managed)}.\n")
    if not hosts:
        print("There is nothing to install. `sekisho doctor` checks the hooks.")
        return 0
    history = History("/", settings.world, since=time.time() - arguments.days * 86400)
    _print_comparison(compare_levels(history), arguments.days, Display(settings.start, settings.world.home))
    level = _chosen_level(arguments, level_of(settings.policy()))
    if level is None:
        print("Nothing was installed." + ("" if sys.stdin.isatty() else " To install: sekisho setup --yes"))
        return 0
    for host in hosts:
        print()
        install(host, "user", level.value, quiet=True)
    if notes := [caution for host in hosts for caution in cautions(host, "user")]:
        print(paint("\nBefore you go on:", "bold"), *(f"  {note}" for note in notes), sep="\n")
    print("\n`sekisho log` shows what the hook does, and `sekisho uninstall HOST` takes it out.")
    return 0


def _hosts_here(settings: Settings) -> list[str]:
    path = settings.world.environ.get("PATH")
    return [host for host in EVENTS if any(shutil.which(name, path=path) for name in _PROGRAMS.get(host, [host]))]


def _has_managed_hook(host: str, settings: Settings) -> bool:
    """A second hook would only judge each call twice."""
    if "managed" not in scopes_of(host):
        return False
    try:
        return any(installed_in(read_hooks(host, hooks_file(host, "managed", settings)) or {}))
    except SettingsError:
        return False


def _print_comparison(found: Comparison, days: int, show: Display) -> None:
    if found.calls:
        calls = f"{'latest ' if found.is_cut_short else ''}{counted(found.calls, 'call')}"
        print(f"Your {calls} of the last {counted(days, 'day')}, judged again with today's settings:\n")
    else:
        print(f"No calls of the last {counted(days, 'day')} were found, so there is nothing to compare.\n")
    for level in Level:
        print(f"  {paint(f'{level:8}', 'bold')} {SUMMARIES[level]}")
        if found.calls and level in found.effects:
            effect = found.effects[level]
            print(f"           {_tally(effect, found.effects[Level.RULES])}")
            for text, _, _ in effect.stopped.commonest(_STOPS_SHOWN):
                print(paint(f"             stopped: {show.text(text, 70)}", "dim"))
    if found.calls:
        print("\nEvery level but observe also skips Claude Code's prompts for lines that only read.")
        print("Those are not counted, since its history does not record them.")
    print()


def _tally(effect: Effect, baseline: Effect) -> str:
    removed = baseline.prompts + baseline.stopped.total - effect.prompts - effect.stopped.total
    text = f"{counted(effect.prompts, 'prompt')} left, {counted(effect.stopped.total, 'call')} stopped"
    return f"{text}: {counted(removed, 'interruption')} fewer than at rules" if removed > 0 else text


def _chosen_level(arguments: Namespace, present: Level) -> Level | None:
    """None if the person does not want it installed."""
    level = Level(arguments.level or present)
    if arguments.yes:
        return level
    while sys.stdin.isatty():
        answer = answer_to(f"Install at the level {level}? Answer y, another level's name, or n [n]:").lower()
        if answer in ("y", "yes"):
            return level
        if answer in list(Level):
            return Level(answer)
        if answer in ("", "n", "no"):
            break
    return None
