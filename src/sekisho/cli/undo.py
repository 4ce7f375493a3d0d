"""Bring back what an agent's call removed or overwrote. It shows what it would do, and asks first.

Without an ID it takes the latest call that destroyed something in this project. With paths it restores only those,
from the latest call that destroyed them. Whatever it overwrites is saved, so it can be undone too.

Exits 0 when done, 1 if there is nothing to undo or you said no, and 2 if it cannot be done.

examples:
  sekisho undo
  sekisho undo --list
  sekisho undo .env
  sekisho undo 3fa9c1d2 src/app.py --yes
"""

from __future__ import annotations

import json
import os
import re
import time
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from sekisho.cli.app import UsageError
from sekisho.cli.display import counted
from sekisho.cli.style import agrees_to, paint
from sekisho.gate.gate import Gate
from sekisho.undo.items import ID_LENGTH
from sekisho.undo.wording import call_json, call_text, lines_of, summary

if TYPE_CHECKING:
    from sekisho.undo.items import Item, SavedCall
    from sekisho.undo.restoring import Restored

NOT_DONE = 1
_MAX_LINES = 40


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="[ID] [PATH]", help="a saved call, and the only paths to restore")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--list", action="store_true", help="list the calls that can be undone, and change nothing")
    action.add_argument("--yes", "-y", action="store_true", help="do not ask")
    parser.add_argument("--json", action="store_true", help="answer in JSON; it restores only with --yes")


def run(arguments: Namespace) -> int:
    gate, words = Gate.open(), arguments.words
    is_id = bool(words) and re.fullmatch(f"[0-9a-fA-F]{{{ID_LENGTH}}}", words[0]) and not os.path.lexists(words[0])
    id, paths = (words[0], words[1:]) if is_id else (None, words)
    if "" in paths:  # This is what an unset variable leaves, and it would stand for the whole folder.
        raise UsageError("a path is empty")
    if arguments.list:
        _list(gate, [gate.undo.find(id)] if id else list(gate.undo.calls(paths)), arguments.json)
        return 0
    call = gate.undo.find(id) if id else next(gate.undo.calls(paths), None)
    items = gate.undo.changes(call, paths) if call else []
    if call is None or not items:
        where = " for these paths" if paths else ""
        print(json.dumps({"restored": False, "items": []}) if arguments.json else f"There is nothing to undo{where}.")
        return NOT_DONE
    if arguments.json:
        print(json.dumps(_as_json(gate.undo.restore(call, paths)) if arguments.yes else _as_plan(call, items)))
        return 0
    _show(gate, call, items)
    if not arguments.yes and not agrees_to("Restore?"):
        print("Nothing was changed.")
        return NOT_DONE
    overwritten = gate.undo.restore(call, paths).overwritten
    print(f"Restored. To take this back: sekisho undo {overwritten.id}" if overwritten else "Restored.")
    return 0


def _as_plan(call: SavedCall, items: list[Item]) -> dict[str, object]:
    return call_json(call, items) | {"restored": False}


def _as_json(done: Restored) -> dict[str, object]:
    return call_json(done.call, done.items) | {"restored": True, "redo": done.overwritten and done.overwritten.id}


def _heading(gate: Gate, call: SavedCall) -> str:
    when = time.strftime("%b %d %H:%M", time.localtime(call.time))
    return f"{paint(call.id, 'bold')}  {paint(when, 'dim')}  {call_text(call, gate.start, gate.world.home)}"


def _list(gate: Gate, calls: list[SavedCall], as_json: bool) -> None:
    if as_json:
        print(json.dumps([call_json(call, call.items) for call in calls]))
        return
    for call in calls:
        print(_heading(gate, call))
        print(f"    {summary(call.items, gate.start, gate.world.home)}")
    if not calls:
        print("There is nothing to undo.")


def _show(gate: Gate, call: SavedCall, items: list[Item]) -> None:
    lines = lines_of(items, gate.start, gate.world.home)
    print(_heading(gate, call))
    for line in lines[:_MAX_LINES]:
        print(f"  {line}")
    if len(lines) > _MAX_LINES:
        print(f"  and {counted(len(lines) - _MAX_LINES, 'other')}; --json lists all")
