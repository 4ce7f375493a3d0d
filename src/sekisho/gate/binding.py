"""What ties an answer to the request that was shown, in this process or another.

A request's id is `STAMP.DIGEST`. The stamp is the time and a random number, so no two requests share one. The digest
covers all that the person went by, so any gate can work it out again and see whether something has changed. The
stamps of answered requests are kept in the conversation's state, so that an approval runs once.

An id is no credential: whoever can pass an `Answer` to the gate can approve. The program must check who that is.

An answer without an id is about this gate's last request for the same call. If the request came from another gate, this
one cannot tell what was shown. It then approves the call only if its text speaks for itself: no link, no glob, no
search that reaches a guarded file, and not in plan mode.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import time
from typing import TYPE_CHECKING

from sekisho.effects.codes import Code
from sekisho.engine.decision import ALLOW
from sekisho.engine.modes import Mode
from sekisho.gate.diffs import change_of

if TYPE_CHECKING:
    from collections.abc import Iterable

    from sekisho.engine.decision import Decision, Reason
    from sekisho.gate.prompter import Request
    from sekisho.history.conversation import Conversation
    from sekisho.history.state import State

MAX_ANSWERED = 1000
_ANSWERED = "answered_requests"


def new_stamp() -> str:
    """Stamps sort as their times do."""
    return f"{time.time_ns():016x}{os.urandom(6).hex()}"


def stamp_in(request_id: str) -> str | None:
    found = re.fullmatch(r"([0-9a-f]{28})\.[0-9a-f]{32}", request_id)
    return found[1] if found else None


def id_of(request: Request, unreviewed: Decision, stamp: str, circumstances: object) -> str:
    """A reviewer may word things differently each time, so the reasons are those of the `unreviewed` decision."""
    call, grant = request.call, request.grant
    facts = [
        [stamp, circumstances, request.mode, request.cwd],
        [call.tool, call.agent, dict(call.input)],
        [_cause(reason) for reason in unreviewed.reasons if reason.verdict is not ALLOW],
        [[part.sketch, [file.trail for file in part.files]] for part in unreviewed.parts],
        [grant.saved, grant.session] if grant else None,
        # An edit elsewhere in the file moves the lines, but does not change what this one does.
        [line for line in change_of(request, dict(call.input)) if line.startswith(("+", "-"))],
    ]
    return f"{stamp}.{hashlib.sha256(_as_text(facts).encode()).hexdigest()[:32]}"


def _cause(reason: Reason) -> list[object]:
    subject = "" if reason.code is Code.HOOK else reason.subject  # A hook too may word its reason anew.
    return [reason.verdict, reason.code, subject, reason.span, reason.rule and reason.rule.text]


def _as_text(facts: object) -> str:
    try:
        return json.dumps(facts, sort_keys=True, default=repr)
    except (TypeError, ValueError, RecursionError):  # The input is not JSON, so no answer can be tied to it.
        return os.urandom(16).hex()


def speaks_for_itself(decision: Decision) -> bool:
    """Whether the call's text alone shows what a yes approves. Only then can an answer that names no request count."""
    if decision.mode == Mode.PLAN or any(r.code in (Code.REACHES, Code.MAY_REACH) for r in decision.reasons):
        return False
    return not any(part.globs or any(len(set(file.trail)) > 1 for file in part.files) for part in decision.parts)


def use_up(stamp: str, conversation: Conversation) -> bool | None:
    """True for the first answer to a request, and False for any other. None if the state cannot say."""
    is_first = False

    def note(state: State) -> None:
        nonlocal is_first
        stamps = answered(state)
        may_be_forgotten = len(stamps) >= MAX_ANSWERED and stamp < stamps[0]
        is_first = stamp not in stamps and not may_be_forgotten
        add_answered(state, [stamp])

    state = conversation.store.update(note)
    if state is None or (state.lost and is_first):
        return None
    return is_first


def answered(state: State) -> list[str]:
    """The stamps of the requests that have been answered, oldest first."""
    stamps = state.notes.get(_ANSWERED)
    return [stamp for stamp in stamps if isinstance(stamp, str)] if isinstance(stamps, list) else []


def add_answered(state: State, stamps: Iterable[str]) -> None:
    state.notes[_ANSWERED] = sorted({*answered(state), *stamps})[-MAX_ANSWERED:]
