"""What the user's hooks answer, read from their exit status and output."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sekisho.engine.decision import ALLOW, ASK, DENY, Verdict
from sekisho.history.excerpt import shortened

if TYPE_CHECKING:
    from sekisho.gate.hooks import Handler

MAX_TEXT_CHARS = 10_000
# `defer` pauses the client's run until someone looks at the call; the nearest that we have is to ask.
_VERDICTS = {"allow": ALLOW, "approve": ALLOW, "ask": ASK, "defer": ASK, "deny": DENY, "block": DENY}
_SAYS = {ALLOW: "allowed it", ASK: "wants a person to approve it", DENY: "blocked it"}
# Interpreters crash with status 1 too, but they name the place: `line 3`, `guard.js:3:7`, `guard.rb:3:in`.
_CRASHED = re.compile(r"\bline \d|:\d+:(?:\d|in )")
# A script under `set -e` dies without a word of its own, but the command that failed has usually reported an error.
_COMMAND_FAILED = re.compile(
    r"(?m)^fatal: |^\S+: .*(?:No such file or directory|Permission denied|Operation not permitted|missing operand"
    r"|(?:Is|Not) a directory|Read-only file system|No space left on device|Too many open files|Input/output error"
    r"|(?:invalid|illegal|unrecognized) option)"
)
# A script goes on without a program that it needs, and may well end with status 0.
_LACKS_PROGRAM = re.compile(r"(?m): (?:command|\d+: \S+:) not found$")


@dataclass
class Reply:
    """`notes` are for the model and `notices` for the user. `input` replaces the call's."""

    verdict: Verdict | None = None
    reason: str = ""
    input: dict[str, Any] | None = None
    updates: list[Any] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    ends_turn: bool = False

    def say(self, event: str, verdict: Verdict, words: object) -> Reply:
        if event != "PermissionDenied":  # That call is denied already.
            self.verdict = verdict
            self.reason = ": ".join([f"a {event} hook {_SAYS[verdict]}", *_texts(words)])
        return self


def failure(event: str, handler: Handler, cause: str, is_broken: bool = True) -> Reply:
    """The hook may be a guard, so when it is broken a person decides, unless its `onFailure` says what to do."""
    name = shortened(str(handler.get("command") or handler.get("url") or handler.get("type")), 80)
    words = f"{event} hook `{name}` failed: {shortened(cause.strip(), 500)}"
    reply, wish = Reply(notices=[f"The {words}"]), handler.get("onFailure")
    if event != "PermissionDenied" and (wish == "block" or (is_broken and wish != "continue")):
        reply.verdict, reply.reason = DENY if wish == "block" else ASK, f"the {words}"
    return reply


def from_exit(event: str, handler: Handler, status: int, output: bytes, errors: bytes) -> Reply:
    """Status 1 with no sign of a crash is how a hook shows the user a warning and lets the call go on."""
    text, complaint = (data.decode("utf-8-sig", "replace").strip() for data in (output, errors))
    try:
        is_json = text.startswith("{") or '"permissionDecision"' in text  # perhaps after a start-up file's greeting
        reply = _read(event, json.loads(text)) if is_json else Reply()
    except (ValueError, RecursionError) as error:
        if status != 2:
            return failure(event, handler, f"its output cannot be used: {error}")
        reply = Reply()
    if status == 2 and reply.verdict is not DENY:
        return Reply().say(event, DENY, complaint)
    is_broken = _has_crashed(status, complaint)
    if reply.verdict is DENY or not (status or is_broken):
        return reply
    failed = failure(event, handler, f"exit status {status}. {_cause_in(complaint)}", is_broken)
    if failed.verdict is not None:
        return failed
    reply.verdict = None if reply.verdict is ALLOW else reply.verdict
    reply.notices += failed.notices
    return reply


def _has_crashed(status: int, complaint: str) -> bool:
    if status not in (0, 1) or _LACKS_PROGRAM.search(complaint):
        return True
    return status == 1 and bool(_CRASHED.search(complaint) or _COMMAND_FAILED.search(complaint))


def _cause_in(complaint: str) -> str:
    """A Python traceback has its cause on the last line."""
    return complaint.rpartition("\n")[2] if "Traceback (most recent call last)" in complaint else complaint


def _read(event: str, data: dict[str, Any]) -> Reply:
    specific = _object(data, "hookSpecificOutput") or {}
    reply = Reply(notes=_texts(specific.get("additionalContext")), notices=_texts(data.get("systemMessage")))
    if event == "PermissionDenied":
        if specific.get("retry") is True:
            reply.notes.append("A hook says that you may try this call again.")
        answer, word, words = {}, None, None
    elif event == "PermissionRequest":
        answer = _object(specific, "decision") or {}
        word, words = answer.get("behavior"), answer.get("message")
    else:
        answer = specific
        if "permissionDecision" in data and "permissionDecision" not in answer:
            raise ValueError("`permissionDecision` belongs in `hookSpecificOutput`")
        word = answer.get("permissionDecision") or data.get("decision")
        words = answer.get("permissionDecisionReason") or data.get("reason")
    if word is not None:
        if str(word).lower() not in _VERDICTS:
            raise ValueError(f"{word!r} is not allow, ask or deny")
        reply.say(event, _VERDICTS[word.lower()], words)
    if data.get("continue") is False:
        reply.say(event, DENY, data.get("stopReason") or words)
    reply.ends_turn = data.get("continue") is False or (reply.verdict is DENY and answer.get("interrupt") is True)
    if reply.verdict is not DENY:
        reply.input = _object(answer, "updatedInput")
    if event == "PermissionRequest" and isinstance(answer.get("updatedPermissions"), list):
        reply.updates = answer["updatedPermissions"]
    return reply


def _object(data: dict[str, Any], key: str) -> dict[str, Any] | None:
    value = data.get(key)
    if value is not None and not isinstance(value, dict):
        raise ValueError(f"`{key}` must be an object")
    return value


def _texts(value: object) -> list[str]:
    return [value.strip()[:MAX_TEXT_CHARS]] if isinstance(value, str) and value.strip() else []


def merged(replies: list[Reply]) -> Reply:
    """The strictest verdict and the last rewrite. An allow counts only for the input that its hook saw or wrote."""
    total = Reply(input=next((reply.input for reply in reversed(replies) if reply.input is not None), None))
    for reply in replies:
        total.notes += reply.notes
        total.notices += reply.notices
        total.ends_turn |= reply.ends_turn
        if reply.verdict is None or (reply.verdict is ALLOW and reply.input != total.input):
            continue
        total.updates += reply.updates
        if total.verdict is None or reply.verdict.rank > total.verdict.rank:
            total.verdict, total.reason = reply.verdict, reply.reason
    return total
