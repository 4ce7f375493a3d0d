"""How Claude Code's permission prompts were answered, as far as its transcript shows.

A hook or a program that says yes to a prompt can add a deny rule, which the client keeps only in memory. The
`PermissionRequest` event cannot warn of that: the client cancels its hooks as soon as someone else has answered.
"""

from __future__ import annotations

import os
import re

from sekisho.hosts.claude_notes import LEFT_CALLS, Notes
from sekisho.places import without_waiting

_RESULT = re.compile(rb'"tool_use_id":"([^"]+)"')
_DECISION = re.compile(rb'"permissionDecision":\{"decision":"(\w+)","source":"(\w+)"')


def may_have_added_rules(transcript: str, notes: Notes, by_program: bool) -> bool:
    """Whether a call that was left to the client is not on record with an answer that cannot add a rule.

    The transcript can lag. What has been read is noted, so each call reads only what is new.
    """
    waiting, offsets = set(notes.get(LEFT_CALLS)), notes.offsets()
    if not waiting:
        return False
    answered = set()
    try:
        for path in _files(transcript):
            found, offsets[path] = _harmless_answers(path, offsets.get(path, 0), by_program)
            answered |= found
    except OSError:
        return True
    notes.note_answered(answered, offsets)
    return bool(waiting - answered)


def _files(transcript: str) -> list[str]:
    """Those of the session and of its subagents."""
    folder = transcript.removesuffix(".jsonl") + "/subagents"
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [transcript, *(f"{folder}/{name}" for name in names if name.endswith(".jsonl"))]


def _harmless_answers(path: str, offset: int, by_program: bool) -> tuple[set[str], int]:
    """The ids of the calls from `offset` on whose answer adds no rule, and the end of the last whole line."""
    found = set()
    with open(path, "rb", opener=without_waiting) as file:
        file.seek(offset)
        for line in file:
            if line.endswith(b"\n"):  # Otherwise it may still be growing, and is read again next time.
                offset += len(line)
            if (result := _RESULT.search(line)) and _adds_no_rule(line, by_program):
                found.add(result[1].decode(errors="replace"))
    return found, offset


def _adds_no_rule(line: bytes, by_program: bool) -> bool:
    decisions = _DECISION.findall(line)
    if not decisions:
        return b"<tool_use_error>" in line  # The input was refused before anyone was asked.
    decision, source = decisions[-1]
    by_person = source.startswith(b"user_") and not by_program
    return bool(decision == b"reject" or source == b"config" or by_person)
