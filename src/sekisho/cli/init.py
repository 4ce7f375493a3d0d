"""Write a short starter policy: deny this project's secrets, and allow its test, lint and build commands.

The change is shown first, and written only when you agree. Rules that are already there stay.

examples:
  sekisho init
  sekisho init --scope local --yes
"""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace

from sekisho.advice.policies import sound
from sekisho.advice.secret_files import CUT_SHORT
from sekisho.advice.starter import for_any_project, starter
from sekisho.cli.display import Display
from sekisho.cli.options import settings_here
from sekisho.cli.style import agrees_to, paint
from sekisho.gate.saving import ADMIN_SCOPES, edit_as_administrator, takes_effect
from sekisho.policy.writer import Editor, preview


def configure(parser: ArgumentParser) -> None:
    summary = "project: to commit (default); local: yours alone; user or managed: only what suits every project"
    parser.add_argument("--scope", choices=ADMIN_SCOPES, default="project", help=summary)
    parser.add_argument("-y", "--yes", action="store_true", help="write without asking")
    parser.add_argument("--json", action="store_true", help="answer in JSON; only --yes writes")


def run(arguments: Namespace) -> int:
    settings = settings_here()
    world = settings.world
    sound(settings.policy())
    path = settings.file(arguments.scope)
    is_for_project = arguments.scope in ("project", "local")
    lists, is_whole = starter(settings.start, world) if is_for_project else (for_any_project(), True)
    if not is_whole:
        print(f"note: {CUT_SHORT}", file=sys.stderr)
    added: dict[str, list[str]] = {}

    def change(editor: Editor) -> None:
        added.update(_add(editor, lists))

    preview(world.native(path), change)
    show = Display(settings.start, world.home)
    if arguments.json:
        written = arguments.yes and bool(edit_as_administrator(settings, arguments.scope, change, backup=True))
        print(json.dumps({"version": 1, "file": path, "permissions": added, "written": written}))
        return 0
    if not any(added.values()):
        print(f"{show.path(path)} already has the starter rules.")
        return 0
    print(f"To add to {show.path(path)}:\n")
    for name, rules in added.items():
        for rule in rules:
            print(f"  {paint(f'{name:5}', name)}  {show.sentence(rule)}")
    print("\nThe allowed commands run this project's code, which the agent may edit.\n" if added["allow"] else "")
    if not (arguments.yes or _agrees()):
        print("Nothing was written." if sys.stdin.isatty() else "Nothing was written. To write it: sekisho init --yes")
        return 0
    edit_as_administrator(settings, arguments.scope, change, backup=True)
    print(f"Wrote {show.path(path)}.")
    if added["allow"] and not takes_effect(settings, arguments.scope):
        print("The allow rules wait until this folder is trusted: sekisho trust")
    return 0


def _add(editor: Editor, lists: dict[str, list[str]]) -> dict[str, list[str]]:
    """Ours go first, since a `!` rule takes back all that stands before it, the user's own rules included."""
    added: dict[str, list[str]] = {name: [] for name in lists}
    for name, rules in lists.items():
        for rule in rules:
            if "(!" in rule and not added[name]:
                continue  # It is an exception to a rule of ours, and none of those was added.
            if editor.insert(("permissions", name), len(added[name]), rule):
                added[name].append(rule)
    return added


def _agrees() -> bool:
    return sys.stdin.isatty() and agrees_to("Write it?")
