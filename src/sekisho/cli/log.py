"""Read the journal: what was allowed, asked or denied, by whom and why. Secrets in it are masked.

It shows the last 50 entries of the project around the current directory, oldest first. A TIME is an age such as 30m,
2h or 7d, or a date such as 2027-01-15 or '2027-01-15 09:30'.

examples:
  sekisho log --verdict deny --since 2h
  sekisho log --follow --verbose
  sekisho log --all-projects --tool 'mcp__*' --json
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import sys
import time
from datetime import datetime
from typing import TYPE_CHECKING

from sekisho.cli.display import counted
from sekisho.cli.style import paint, width
from sekisho.disk.repository import Repository
from sekisho.disk.world import World
from sekisho.effects.tools import tool_named
from sekisho.engine.prose import shown
from sekisho.gate.gate import start_directory
from sekisho.history.journal_reader import JournalReader
from sekisho.places import state_folder
from sekisho.visible import visible_line

if TYPE_CHECKING:
    from collections.abc import Iterable

    from sekisho.history.journal import Entry

DEFAULT_COUNT = 50
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_VERDICTS = ("allow", "ask", "deny")
_PIPED_COLUMNS = 400
_INDENT = " " * 4


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-n", "--lines", type=_count, metavar="N", help="the last N entries, or `all`")
    parser.add_argument("-f", "--follow", action="store_true", help="go on showing new entries")
    parser.add_argument("-v", "--verbose", action="store_true", help="show the reason, and the parameters as sent")
    parser.add_argument("--json", action="store_true", help="print the entries as JSON Lines")
    group = parser.add_argument_group("filters")
    group.add_argument("--verdict", type=str.lower, choices=_VERDICTS)
    group.add_argument("--tool", metavar="NAME", help="a tool's name, or a glob")
    group.add_argument("--by", type=str.lower, metavar="WHO", help="who answered: person, rule, reviewer, hook...")
    group.add_argument("--session", metavar="ID", help="a conversation's id or its beginning, in any project")
    group.add_argument("--since", type=_moment, metavar="TIME", help="every entry from this time on")
    group.add_argument("--until", type=_moment, metavar="TIME")
    where = group.add_mutually_exclusive_group()
    where.add_argument("--project", metavar="DIR", help="conversations that started in or under DIR")
    where.add_argument("-a", "--all-projects", action="store_true")


def _count(text: str) -> int:
    if text != "all" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is neither a number nor `all`")
    return sys.maxsize if text == "all" else int(text)


def _moment(text: str) -> float:
    if age := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw])", text.strip().lower()):
        return time.time() - float(age[1]) * _UNITS[age[2]]
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(f"{text!r} is not a time; write 30m, 2h, 7d or 2027-01-15") from None


def run(arguments: argparse.Namespace) -> int:
    world = World()
    project = _project(arguments, world)
    filters = {name: getattr(arguments, name) for name in ("session", "tool", "verdict", "since", "until")}
    reader = JournalReader(state_folder(world.environ), project=project, answered_by=arguments.by, **filters)
    count = arguments.lines
    if count is None:
        count = DEFAULT_COUNT if arguments.since is None else sys.maxsize
    found = _show(reader.read() if count == sys.maxsize else reader.latest(count), arguments)
    if not found and not arguments.follow:
        where = f" for {visible_line(project)}; --all-projects looks in the others" if project else ""
        print(f"No entries{where}.", file=sys.stderr)
    if reader.damaged:
        print(f"Skipped {counted(reader.damaged, 'damaged line')}.", file=sys.stderr)
    if arguments.follow:
        sys.stdout.flush()
        _show(reader.follow(), arguments)
    return 0


def _project(arguments: argparse.Namespace, world: World) -> str | None:
    if arguments.project:
        return world.real(world.portable(os.path.abspath(world.expand_home(arguments.project))))
    if arguments.all_projects or arguments.session:
        return None
    start = start_directory(None, world)
    repository = Repository.around(world, start)
    return repository.root if repository else start


def _show(entries: Iterable[Entry], arguments: argparse.Namespace) -> bool:
    """Print the entries, and return whether there were any."""
    day = None
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPED_COLUMNS
    for entry in entries:
        moment = time.localtime(entry.time)
        if arguments.json:
            lines = [json.dumps(entry.as_json())]
        else:
            lines = []
            if moment[:3] != day:
                lines.append(paint(time.strftime("%Y-%m-%d", moment), "bold"))
            lines.append(f"{paint(time.strftime('%H:%M:%S', moment), 'dim')} {_summary(entry, columns - 9)}")
            below = _details(entry) if arguments.verbose else _cause(entry, columns - len(_INDENT))
            lines += [_INDENT + line for line in below]
        day = moment[:3]
        print("\n".join(lines), flush=arguments.follow)
    return day is not None


def _summary(entry: Entry, columns: int) -> str:
    verdict = f"{shown(entry.verdict, 5):5}"
    verdict = paint(verdict, entry.verdict) if entry.verdict in _VERDICTS else verdict
    field = tool_named(entry.tool).field
    value = entry.input.get(field) if field and isinstance(entry.input, dict) else None
    text = value if isinstance(value, str) else json.dumps(entry.input, ensure_ascii=False)
    if field and field != "command" and entry.start:
        text = text.removeprefix(entry.start + "/")
    who, name = f"{shown(entry.answered_by, 12):8}", shown(entry.tool)
    return f"{verdict} {who} {paint(name, 'bold')} {_fitted(text, columns - width(who + name) - 8)}"


def _fitted(text: str, columns: int) -> str:
    columns = max(columns, 20)
    text = shown(text, columns)
    if width(text) > columns:
        while width(text) >= columns:
            text = text[:-1]
        text += "…"
    return text


def _cause(entry: Entry, columns: int) -> list[str]:
    """The deciding rule, or why the call was stopped."""
    text = entry.rule
    if not text and entry.verdict != "allow" and entry.answered_by != "person":
        text = re.sub(r"^(?:`.*?`|\S+): ", "", entry.reason)  # The call that starts a reason is shown already.
    return [paint(_fitted(text, columns), "dim")] if text else []


def _details(entry: Entry) -> list[str]:
    given = entry.input if isinstance(entry.input, dict) else {"input": entry.input}
    lines = [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in given.items()]
    if entry.truncated:
        lines.append("(part of the input was left out of the journal)")
    facts = ((name, getattr(entry, name)) for name in ("mode", "cwd", "host", "session", "subagent"))
    about = [entry.reason, " · ".join(f"{name} {value}" for name, value in facts if value)]
    return [*map(visible_line, lines), *(paint(visible_line(line), "dim") for line in about if line)]
