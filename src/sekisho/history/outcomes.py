"""What became of the calls in the journal, from the events that a host sends after the hook has answered.

    events = EventLog(state_folder(environ), session)
    events.note(Event.RAN, Clues(call_id="toolu_1"))      # in the hook
    events.note_turn_end()
    Timeline(path).fill_in(entry)                         # in a reader; sets `entry.outcome`

The journal's lines never change, so the events go into `outcomes/`, in a file with the same name as the journal's.
An event names its entry by the entry's time. Finding that entry is the event's work, so a call pays nothing for it.
"""

from __future__ import annotations

import json
import os
import time
from enum import StrEnum
from itertools import islice

from sekisho.history.denials import call_key
from sekisho.history.excerpt import Excerpt, shortened
from sekisho.history.files import file_name, private
from sekisho.history.journal import MAX_FILE_BYTES, VERSION, Journal, append_line, stamp_of
from sekisho.history.tail import lines_backwards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from sekisho.history.journal import Entry

FOLDER = "outcomes"
_MAX_SEARCHED = 300  # entries, from the end of the conversation
_MAX_AT_ONCE = 10  # calls that one of a host's notifications may be about


class Event(StrEnum):
    PROMPTED = "prompted"  # A person is being asked.
    ANSWERED = "answered"  # The hook has answered the prompt in the person's place.
    RAN = "ran"
    REFUSED = "refused"
    DENIED = "denied"  # The host's rules or reviewer said no.
    TURN_ENDED = "turn-ended"


class Outcome(StrEnum):
    RAN = "ran"  # It ran, and the host reported no prompt.
    ANSWERED = "answered"  # It ran after the hook had answered the host's prompt.
    APPROVED = "approved"
    PROMPTED = "prompted"  # No answer is known yet.
    REFUSED = "refused"
    DENIED = "denied"
    NOT_RUN = "not-run"  # The turn ended with no prompt and no run, and the host did not say why.


class Clues:
    """What an event tells of its call: the host's id for it, else its `inputs`, else only a `message` about it."""

    __slots__ = ("call_id", "inputs", "message")

    def __init__(self, call_id: str = "", inputs: Sequence[object] = (), message: str = "") -> None:
        self.call_id = call_id
        self.inputs = inputs
        self.message = message


class EventLog:
    """Like the journal, it returns False for a bad disk, and never raises."""

    __slots__ = ("_folder", "_session", "_journal")

    def __init__(self, state_folder: str, session: str) -> None:
        self._folder = os.path.join(state_folder, FOLDER)
        self._session = session
        self._journal = os.path.join(Journal(state_folder).folder, file_name(session) + ".jsonl")

    def note(self, event: Event, clues: Clues, reason: str = "") -> bool:
        """False also if the journal has no entry for the call."""
        record = self._find(clues)
        if record is None:
            return False
        return self._append(event, {"entry": record.get("time")} | ({"reason": shortened(reason)} if reason else {}))

    def note_turn_end(self) -> bool:
        """The calls that have not run by now never will."""
        return os.path.exists(self._journal) and self._append(Event.TURN_ENDED, {})

    def _append(self, event: Event, fields: dict[str, Any]) -> bool:
        line = json.dumps({"v": VERSION, "time": stamp_of(time.time()), "event": event, **fields})
        try:
            return append_line(self._folder, self._session, line.encode() + b"\n")
        except OSError:
            return False

    def _find(self, clues: Clues) -> dict[str, Any] | None:
        records = islice(self._latest_records(), _MAX_SEARCHED)
        if clues.call_id:
            wanted = shortened(clues.call_id)
            return next((record for record in records if record.get("call_id") == wanted), None)
        passed = (record for record in records if record.get("hook_said") != "deny")
        if clues.inputs:
            keys = {_key_of(Excerpt().of(one)) for one in clues.inputs}
            return next((record for record in passed if _key_of(record.get("input")) in keys), None)
        latest = list(islice(passed, _MAX_AT_ONCE))
        named = [record for record in latest if _is_named_in(clues.message, record)]
        return next(iter(named or latest), None)

    def _latest_records(self) -> Iterator[dict[str, Any]]:
        try:
            yield from filter(None, map(_object_in, lines_backwards(self._journal)))
        except OSError:
            return


def _key_of(input: object) -> str | None:
    """The tool is left out, since a host may spell its name differently in each event."""
    return call_key("Bash", input, "")


def _is_named_in(message: str, record: dict[str, Any]) -> bool:
    given = record.get("input")
    subject = given.get("command") or given.get("file_path") if isinstance(given, dict) else None
    return isinstance(subject, str) and subject in message


def _object_in(line: bytes) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) and record.get("v") == VERSION else None


class Timeline:
    """The events of one conversation. A file that is missing or damaged only leaves outcomes unknown."""

    __slots__ = ("_events", "_turn_end")

    def __init__(self, path: str) -> None:
        self._events: dict[str, dict[str, str]] = {}  # For the time of an entry, each event and its reason.
        self._turn_end = ""
        try:
            with open(path, "rb", opener=private) as file:
                lines = file.read(MAX_FILE_BYTES).splitlines()
        except OSError:
            return
        for record in filter(None, map(_object_in, lines)):
            event = str(record.get("event"))
            if event == Event.TURN_ENDED:
                self._turn_end = max(self._turn_end, str(record.get("time", "")))
            else:
                self._events.setdefault(str(record.get("entry")), {})[event] = str(record.get("reason", ""))

    def fill_in(self, entry: Entry) -> None:
        if entry.hook_said in ("", "deny"):  # A gate's own entries, and our denials, already say how the call ended.
            return
        stamp = stamp_of(entry.time)
        events = self._events.get(stamp, {})
        entry.outcome = _outcome(events, entry.hook_said == "ask", stamp < self._turn_end) or ""
        entry.outcome_reason = events.get(Event.DENIED, "") if entry.outcome == Outcome.DENIED else ""


def _outcome(events: dict[str, str], hook_asked: bool, is_turn_over: bool) -> Outcome | None:
    """The order of the events does not count, since hooks in the background can overtake one another."""
    was_prompted = Event.PROMPTED in events
    if Event.RAN in events:
        if Event.ANSWERED in events:
            return Outcome.ANSWERED
        return Outcome.APPROVED if was_prompted or hook_asked else Outcome.RAN
    if Event.DENIED in events:
        return Outcome.DENIED
    if was_prompted:
        return Outcome.REFUSED if is_turn_over or Event.REFUSED in events else Outcome.PROMPTED
    return Outcome.NOT_RUN if is_turn_over or Event.REFUSED in events else None


LEFT = "left"
_RESULTS: dict[str, tuple[str, str]] = {
    Outcome.APPROVED: ("allow", "person"),
    Outcome.REFUSED: ("deny", "person"),
    Outcome.DENIED: ("deny", "host"),
    Outcome.NOT_RUN: ("deny", "host"),
}


def result_of(entry: Entry) -> tuple[str, str]:
    """The verdict that the call really met, and who gave it. It is `left` while only the host knows."""
    if entry.outcome in _RESULTS:
        return _RESULTS[entry.outcome]
    is_left = entry.answered_by in ("host", "observer")
    if entry.outcome == Outcome.PROMPTED:
        return "ask", entry.answered_by if entry.hook_said == "ask" else "host"
    if not is_left:
        return entry.verdict, entry.answered_by
    return "allow" if entry.outcome else LEFT, "host"


def was_stopped(entry: Entry) -> bool:
    """Whether the call was denied or put to a person, or would have been if the hook did more than observe."""
    verdict, who = result_of(entry)
    return verdict in ("ask", "deny") or entry.answered_by == "observer" or (who == "person" and entry.code != "retry")
