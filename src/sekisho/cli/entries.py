"""What `log`, `why` and `approve` share: the project whose journal they read, and an entry in words."""

from __future__ import annotations

import json
import re

from sekisho.disk.repository import Repository
from sekisho.disk.world import World
from sekisho.effects.tools import tool_named
from sekisho.gate.gate import start_directory
from sekisho.history.journal import Entry
from sekisho.history.outcomes import Outcome
from sekisho.hosts.request import title_of


def project_here(world: World) -> str:
    start = start_directory(None, world)
    repository = Repository.around(world, start)
    return repository.root if repository else start


def subject_of(entry: Entry) -> str:
    """The command, path or URL, or else the whole input. It is not yet safe to show."""
    field = tool_named(entry.tool).field
    value = entry.input.get(field) if field and isinstance(entry.input, dict) else None
    text = value if isinstance(value, str) else json.dumps(entry.input, ensure_ascii=False)
    return text.removeprefix(entry.start + "/") if field and field != "command" and entry.start else text


def cause_of(entry: Entry) -> str:
    """The deciding rule, or else the reason without the call that it starts with and the advice that follows."""
    reason = re.sub(r"^(?:`.*?`|\S+): ", "", entry.reason)
    return entry.rule or re.split(r"\.(?: [A-Z]|$)", reason)[0]


def refusal_by_host(entry: Entry) -> str | None:
    """What is known of why the host did not run a call, if it did not."""
    title = title_of(entry.host)
    if entry.outcome == Outcome.DENIED:
        return f"{title} denied it: {entry.outcome_reason}" if entry.outcome_reason else f"{title} denied it."
    if entry.outcome == Outcome.NOT_RUN:
        return f"{title} refused it without a prompt, or was interrupted."
    return None
