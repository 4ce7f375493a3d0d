"""What a prompt shows of a call: all of it, with what needs approval marked, and a diff for an edit."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from rich.text import Text

from sekisho.effects.tools import (
    FETCH,
    POWERSHELL,
    READER,
    SHELL,
    WRITER,
    tool_named,
)
from sekisho.engine.prose import label
from sekisho.gate.diffs import change_of
from sekisho.gate.prompter import gist
from sekisho.visible import visible, visible_line

if TYPE_CHECKING:
    from collections.abc import Iterator

    from sekisho.gate.prompter import Request

MARKED = "bold underline yellow"
MAX_REPEATED = 3
_TITLES = {SHELL: "Run a command", POWERSHELL: "Run a command", READER: "Read", WRITER: "Edit a file", FETCH: "Fetch"}
_SIGNS = {"+": "green", "-": "red", "@": "dim"}


def title(request: Request) -> str:
    call = request.call
    words = [_TITLES.get(tool_named(call.tool).kind, "Use a tool"), call.tool]
    if call.agent:
        words.append(f"subagent {call.agent}")
    return visible_line(" · ".join(dict.fromkeys(words)))


def subject(request: Request) -> list[Text]:
    """The lines of the command, path or URL."""
    if request.field is None:
        return []
    raw: str = request.call.input[request.field]
    text, position = Text(), 0
    for start, end in sorted({span for reason in request.causes if (span := reason.span)}):
        if end > position:
            start = max(start, position)
            text.append(visible(raw[position:start]))
            text.append(visible(raw[start:end]), MARKED)
            position = end
    text.append(visible(raw[position:]))
    return list(text.split("\n", allow_blank=True))


def details(request: Request) -> Iterator[Text]:
    """Where the call runs or leads, its other parameters, and the change that it makes."""
    given = {name: value for name, value in request.call.input.items() if name != request.field}
    kind = tool_named(request.call.tool).kind
    if request.cwd != request.start and kind in (SHELL, POWERSHELL, READER, WRITER):
        yield Text(f"in {visible_line(request.cwd)}", "dim")
    files = [file for part in request.decision.parts for file in part.files]
    if files and kind in (READER, WRITER) and files[0].path != files[0].trail[0]:
        yield Text(f"which leads to {visible_line(files[0].path)}", MARKED)
    change = change_of(request, given)
    for name, value in given.items():
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2, default=str)
        yield from Text.assemble((f"{visible_line(str(name))}: ", "dim"), visible(shown)).split("\n")
    for line in change:
        yield Text(visible(line), _SIGNS.get(line[:1], ""))


def recap(request: Request, limit: int) -> list[Text]:
    """What needs approval, in short. It stands beside the menu, since padding can push a call out of any scrollback."""
    texts = [text for reason in request.causes if reason.part and (text := label(reason.part))]
    texts = texts or [f"{name}: {value}" for name, value in request.call.input.items()]
    return [Text(gist(text, limit), MARKED) for text in list(dict.fromkeys(texts))[:MAX_REPEATED]]
