"""Read the journal: what was allowed, asked or denied, by whom and why. Secrets in it are masked.

It shows the last 50 entries of the project around the current directory, oldest first. A TIME is an age such as 30m,
2h or 7d, or a date such as 2027-01-15 or '2027-01-15 09:30'.

A line shows what really became of the call. It says `left` where the hook left the call to the agent, and the agent
has not reported what it did.

examples:
  sekisho log --summary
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

from sekisho.cli.app import UsageError
from sekisho.cli.display import counted
from sekisho.cli.entries import cause_of, project_here, refusal_by_host, subject_of
from sekisho.cli.log_summary import summarise, summary_lines
from sekisho.cli.style import paint, width
from sekisho.disk.world import World
from sekisho.engine.prose import shown
from sekisho.history.journal_reader import JournalReader
from sekisho.history.outcomes import LEFT, result_of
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
    parser.add_argument("--summary", action="store_true", help="count the last week's prompts and stops, by cause")
    group = parser.add_argument_group("filters")
    group.add_argument("--verdict", type=str.lower, choices=(*_VERDICTS, LEFT))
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
    if arguments.summary:
        _show_summary(reader, arguments)
        return 0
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
        _show(reader.follow(repeat=not arguments.json), arguments)
    return 0


def _show_summary(reader: JournalReader, arguments: argparse.Namespace) -> None:
    if arguments.follow or arguments.lines is not None:
        raise UsageError("--summary takes --since and --until, not --follow or --lines")
    period = "in that time" if arguments.since or arguments.until else "in the last 7 days"
    if reader.since is None:
        reader.since = (reader.until or time.time()) - _UNITS["w"]
    summary, agents = summarise(reader.read())
    if arguments.json:
        print(json.dumps(vars(summary)))
    elif summary.calls:
        print("\n".join(summary_lines(summary, agents, period)))
    else:
        print(f"No calls {period}{'; --all-projects looks in the others' if reader.project else ''}.", file=sys.stderr)


def _project(arguments: argparse.Namespace, world: World) -> str | None:
    if arguments.project:
        return world.real(world.portable(os.path.abspath(world.expand_home(arguments.project))))
    if arguments.all_projects or arguments.session:
        return None
    return project_here(world)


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
            lines.append(f"{paint(time.strftime('%H:%M:%S', moment), 'dim')} {_headline(entry, columns - 9)}")
            below = _details(entry) if arguments.verbose else _cause(entry, columns - len(_INDENT))
            lines += [_INDENT + line for line in below]
        day = moment[:3]
        print("\n".join(lines), flush=arguments.follow)
    return day is not None


def _headline(entry: Entry, columns: int) -> str:
    result, who = result_of(entry)
    verdict = paint(f"{shown(result, 5):5}", result if result in _VERDICTS else "dim")
    who, name = f"{shown(who, 12):8}", shown(entry.tool)
    return f"{verdict} {who} {paint(name, 'bold')} {_fitted(subject_of(entry), columns - width(who + name) - 8)}"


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
    if entry.answered_by == "observer":
        text = f"would have been stopped: {cause_of(entry)}"
    elif entry.hook_said != "ask" and (refusal := refusal_by_host(entry)):
        text = refusal
    elif entry.answered_by == "host":  # Our reason for not allowing it counts only if it led to a prompt.
        text = cause_of(entry) if result_of(entry)[0] in ("ask", "deny") else ""
    elif entry.verdict != "allow" and entry.answered_by != "person":
        text = cause_of(entry)
    return [paint(_fitted(text, columns), "dim")] if text else []


def _details(entry: Entry) -> list[str]:
    given = entry.input if isinstance(entry.input, dict) else {"input": entry.input}
    lines = [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in given.items()]
    if entry.truncated:
        lines.append("(part of the input was left out of the journal)")
    facts = ((name, getattr(entry, name)) for name in ("mode", "cwd", "host", "session", "subagent", "outcome"))
    about = [entry.reason, " · ".join(f"{name} {value}" for name, value in facts if value)]
    return [*map(visible_line, lines), *(paint(visible_line(line), "dim") for line in about if line)]
