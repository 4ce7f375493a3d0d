"""What a prompt shows of a call: all of it, with what needs approval marked, and a diff for an edit."""

from __future__ import annotations

import difflib
import json
from typing import TYPE_CHECKING, Any

from rich.text import Text

from sekisho.disk.world import CannotLook
from sekisho.effects.tools import (
    FETCH,
    POWERSHELL,
    READER,
    SHELL,
    WRITER,
    tool_named,
)
from sekisho.engine.prose import label
from sekisho.gate.prompter import gist
from sekisho.visible import visible, visible_line

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from sekisho.gate.prompter import Request

MARKED = "bold underline yellow"
MAX_DIFFED_BYTES = 1_000_000
MAX_REPEATED = 3
_MAX_COMPARED_LINES = 1000
_CONTEXT_LINES = 3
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
    try:
        change = _change(request, files[0].path, given) if kind == WRITER and files else []
    except CannotLook as error:
        change = [f"@@ the present file cannot be shown ({error})"]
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


def _change(request: Request, path: str, given: dict[str, Any]) -> list[str]:
    """The diff, if the call's parameters make one. Those that it shows are taken out of `given`."""
    data = request.world.read(path, MAX_DIFFED_BYTES + 1)
    old = None if data is None or len(data) > MAX_DIFFED_BYTES else data.decode(errors="replace")
    tool = request.call.tool
    if tool == "Write" and isinstance(given.get("content"), str):
        is_new = request.world.kind(path) is None
        return _write_diff(old, given.pop("content"), is_new)
    if tool == "Edit" and _is_edit(given):
        edit = given.copy()
        del given["old_string"], given["new_string"]
        return _edits_diff(old, [edit])
    if tool == "MultiEdit" and isinstance(given.get("edits"), list) and all(map(_is_edit, given["edits"])):
        return _edits_diff(old, given.pop("edits"))
    return []


def _write_diff(old: str | None, new: str, is_new: bool) -> list[str]:
    if old is not None:
        return diff(old, new) or ["@@ no change"]
    heading = "@@ a new file" if is_new else "@@ replaces a file that cannot be shown"
    return [heading, *diff("", new)[1:]]


def _edits_diff(old: str | None, edits: list[dict[str, Any]]) -> list[str]:
    """The change to the file. If some edit does not fit the file, each edit is shown by itself."""
    new = old or ""
    for edit in edits:
        places = new.count(edit["old_string"]) if edit["old_string"] else 0
        if places == 0 or (places > 1 and not edit.get("replace_all")):
            pieces = (diff(edit["old_string"], edit["new_string"])[1:] for edit in edits)
            return [line for piece in pieces for line in ("@@ at a place that was not found in the file", *piece)]
        new = new.replace(edit["old_string"], edit["new_string"])
    return diff(old or "", new) or ["@@ no change"]


def _is_edit(edit: Mapping[str, object]) -> bool:
    return isinstance(edit, dict) and all(isinstance(edit.get(name), str) for name in ("old_string", "new_string"))


def diff(old: str, new: str) -> list[str]:
    """Changed lines with a few around them. Comparing is quadratic, so a long stretch is shown as replaced whole."""
    before, after = _lines_to_compare(old, new)
    head = max(_shared(before, after) - _CONTEXT_LINES, 0)
    tail = max(_shared(before[head:][::-1], after[head:][::-1]) - 2 * _CONTEXT_LINES, 0)
    before, after = (lines[head : len(lines) - tail] for lines in (before, after))
    if min(len(before), len(after)) > _MAX_COMPARED_LINES:
        return [f"@@ line {head + 1}", *("-" + line for line in before), *("+" + line for line in after)]
    shown = []
    for group in difflib.SequenceMatcher(None, before, after).get_grouped_opcodes(_CONTEXT_LINES):
        shown.append(f"@@ line {head + group[0][1] + 1}")
        for change, start, end, new_start, new_end in group:
            shown += [(" " if change == "equal" else "-") + line for line in before[start:end]]
            shown += ["+" + line for line in after[new_start:new_end] if change != "equal"]
    return shown


def _lines_to_compare(old: str, new: str) -> tuple[list[str], list[str]]:
    """A final newline and CRLF line ends are left out where both texts have them, and show where they differ."""
    before, after = (text.split("\n") if text else [] for text in (old, new))
    if all(lines[-1:] in ([], [""]) for lines in (before, after)):
        before, after = before[:-1], after[:-1]
    if all(line.endswith("\r") for line in before + after):
        return [line[:-1] for line in before], [line[:-1] for line in after]
    return before, after


def _shared(one: list[str], other: list[str]) -> int:
    """How many lines at the start are the same in both."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (left, right) in pairs if left != right), min(len(one), len(other)))
