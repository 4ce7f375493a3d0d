"""Show what auto mode blocks and allows, or go back to the built-in lists.

defaults  print the built-in entries of the four lists, as JSON
config    print the entries in force, with your settings applied
reset     remove autoMode from your user settings; a backup is kept

examples:
  sekisho auto-mode defaults --label 'git destructive'
  sekisho auto-mode config
  sekisho auto-mode reset --yes
"""

from __future__ import annotations

import json
import os
import sys
from argparse import ArgumentParser, Namespace

from sekisho.advice.policies import sound
from sekisho.cli.app import UsageError
from sekisho.gate.gate import Gate
from sekisho.places import config_folder
from sekisho.policy.policy import OWNED
from sekisho.policy.writer import edit, preview
from sekisho.review.config import Config, is_misshapen
from sekisho.review.lists import BY_LABEL, ProseList, defaults, label_of
from sekisho.visible import visible_line


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=("defaults", "config", "reset"))
    parser.add_argument("--label", metavar="PREFIX", help="only entries whose label starts so, in any letter case")
    parser.add_argument("--settings", metavar="FILE|JSON", help="with config: more settings")
    parser.add_argument("-y", "--yes", action="store_true", help="with reset: do not ask")


def run(arguments: Namespace) -> int:
    if arguments.action == "reset":
        if arguments.label is not None:
            raise UsageError("reset removes all of autoMode, so it takes no --label")
        return _reset(arguments.yes)
    lists = defaults() if arguments.action == "defaults" else _in_force(arguments.settings)
    prefix = (arguments.label or "").strip().casefold()
    chosen = {
        name: [text for text in lists[name] if label_of(text).casefold().startswith(prefix)] for name in ProseList
    }
    print(json.dumps(chosen, indent=2))
    return 0


def _in_force(settings: str | None) -> dict[str, list[str]]:
    policy = sound(Gate.open(settings=settings).policy)
    for source in policy.sources:
        given = source.get("autoMode")
        if given is not None and source.scope not in OWNED:
            _warn(f"autoMode in {source.path} is ignored; move it to your user settings")
        elif isinstance(given, dict):
            for name in ProseList:
                if is_misshapen(given.get(name, [])):
                    _warn(f"autoMode.{name} in {source.path or '--settings'} must be a list of strings")
    config = Config(policy)
    for key in config.unknown_keys:
        _warn(f"autoMode.{key} is ignored; the lists are {', '.join(ProseList)}")
    for name in dict.fromkeys(BY_LABEL[label].list for label in sorted(config.dropped)):
        _warn(f'autoMode.{name} has no "$defaults", so built-in entries are left out')
    return config.lists


def _warn(text: str) -> None:
    print(f"sekisho: {visible_line(text)}", file=sys.stderr)


def _summary(value: object) -> str:
    if not isinstance(value, list):
        return json.dumps(value)
    return "1 entry" if len(value) == 1 else f"{len(value)} entries"


def _reset(is_confirmed: bool) -> int:
    path = os.path.join(config_folder(os.environ), "settings.json")
    removed: list[object] = []
    preview(path, lambda editor: removed.append(editor.get(("autoMode",))))
    if removed[0] is None:
        print(f"{visible_line(path)} has no autoMode settings.")
        return 0
    print(f"This removes autoMode from {visible_line(path)}:")
    if isinstance(removed[0], dict):
        for name, value in removed[0].items():
            print(f"  {visible_line(name)}: {_summary(value)}")
    if not is_confirmed:
        if not sys.stdin.isatty():
            raise UsageError("there is no terminal to ask on; add --yes to reset")
        print("Reset auto mode to its defaults? [y/N] ", end="", flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            print("Nothing was changed.")
            return 1
    done = edit(path, lambda editor: editor.delete(("autoMode",)), backup=True, environ=os.environ)
    print(f"Removed. The old file is kept as {visible_line(str(done.backup))}." if done else "It was already removed.")
    return 0
