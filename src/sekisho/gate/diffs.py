"""The change that an edit would make, as lines that start with `+`, `-`, a space or `@@`."""

from __future__ import annotations

import difflib
from typing import TYPE_CHECKING, Any

from sekisho.disk.world import CannotLook
from sekisho.effects.tools import WRITER, tool_named

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from sekisho.gate.prompter import Request

    Hide = Callable[[str], str]

MAX_DIFFED_BYTES = 1_000_000
_MAX_COMPARED_LINES = 1000
_CONTEXT_LINES = 3


def change_of(request: Request, given: dict[str, Any], hide: Hide = str) -> list[str]:
    """The diff, if the call's parameters make one. Those that it shows are taken out of `given`.

    `hide` masks each whole text before they are compared, since a few lines of a key would not be recognised.
    """
    files = [file for part in request.decision.parts for file in part.files]
    tool = request.call.tool
    if tool_named(tool).kind != WRITER or not files:
        return []
    try:
        data = request.world.read(files[0].path, MAX_DIFFED_BYTES + 1)
        is_new = request.world.kind(files[0].path) is None
    except CannotLook as error:
        return [f"@@ the present file cannot be shown ({error})"]
    old = None if data is None or len(data) > MAX_DIFFED_BYTES else data.decode(errors="replace")
    if tool == "Write" and isinstance(given.get("content"), str):
        return _write_diff(old, given.pop("content"), is_new, hide)
    if tool == "Edit" and _is_edit(given):
        edit = given.copy()
        del given["old_string"], given["new_string"]
        return _edits_diff(old, [edit], hide)
    if tool == "MultiEdit" and isinstance(given.get("edits"), list) and all(map(_is_edit, given["edits"])):
        return _edits_diff(old, given.pop("edits"), hide)
    return []


def _write_diff(old: str | None, new: str, is_new: bool, hide: Hide) -> list[str]:
    if old is not None:
        return _file_diff(old, new, hide)
    heading = "@@ a new file" if is_new else "@@ replaces a file that cannot be shown"
    return [heading, *diff("", hide(new))[1:]]


def _edits_diff(old: str | None, edits: list[dict[str, Any]], hide: Hide) -> list[str]:
    """The change to the file. If some edit does not fit the file, each edit is shown by itself."""
    new = old or ""
    for edit in edits:
        places = new.count(edit["old_string"]) if edit["old_string"] else 0
        if places == 0 or (places > 1 and not edit.get("replace_all")):
            pieces = (diff(hide(edit["old_string"]), hide(edit["new_string"]))[1:] for edit in edits)
            return [line for piece in pieces for line in ("@@ at a place that was not found in the file", *piece)]
        new = new.replace(edit["old_string"], edit["new_string"])
    return _file_diff(old or "", new, hide)


def _file_diff(old: str, new: str, hide: Hide) -> list[str]:
    return diff(hide(old), hide(new)) or ["@@ no change" if old == new else "@@ only a secret changes"]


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
