"""How Claude Code's permission prompts were answered, as far as its transcript shows.

A hook or a program that says yes to a prompt can add a deny rule, which the client keeps only in memory. The
`PermissionRequest` event cannot warn of that: the client cancels its hooks as soon as someone else has answered.
"""

from __future__ import annotations

import os
import re

from sekisho.policy.document import SettingsError, read_bytes

_MAX_TRANSCRIPT_BYTES = 2**28
_RESULT = re.compile(rb'"tool_use_id":"([^"]+)"')
_DECISION = re.compile(rb'"permissionDecision":\{"decision":"(\w+)","source":"(\w+)"')


def may_have_added_rules(transcript: str, call_ids: list[str], by_program: bool) -> bool:
    """Whether one of these calls is not on record with an answer that cannot add a rule. The transcript can lag."""
    unanswered = {call_id.encode(errors="replace") for call_id in call_ids}
    try:
        for line in _lines(transcript) if unanswered else ():
            if (result := _RESULT.search(line)) and _adds_no_rule(line, by_program):
                unanswered.discard(result[1])
    except (OSError, SettingsError):
        return True
    return bool(unanswered)


def _lines(transcript: str) -> list[bytes]:
    """Those of the session and of its subagents."""
    folder = transcript.removesuffix(".jsonl") + "/subagents"
    names = os.listdir(folder) if os.path.isdir(folder) else []
    paths = [transcript, *(f"{folder}/{name}" for name in names if name.endswith(".jsonl"))]
    return [line for path in paths for line in (read_bytes(path, _MAX_TRANSCRIPT_BYTES) or b"").split(b"\n")]


def _adds_no_rule(line: bytes, by_program: bool) -> bool:
    decisions = _DECISION.findall(line)
    if not decisions:
        return b"<tool_use_error>" in line  # The input was refused before anyone was asked.
    decision, source = decisions[-1]
    by_person = source.startswith(b"user_") and not by_program
    return bool(decision == b"reject" or source == b"config" or by_person)
