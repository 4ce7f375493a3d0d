"""A conversation in an agent CLI, as the hook follows it from the host's events and its transcript.

Events come at once, but may not be installed. The transcript has everything, but lags. So both are taken in, and what
one has already told is skipped in the other. The transcript is opened only when a review first needs the conversation,
and only its new part is read.
"""

from __future__ import annotations

from sekisho.effects.tools import TOOLS, WRITER
from sekisho.engine.decide import decide
from sekisho.engine.decision import Call, Context
from sekisho.engine.modes import Mode
from sekisho.history.conversation import Conversation
from sekisho.history.files import Record, digest
from sekisho.history.transcript_records import typed_words
from sekisho.policy.rulebook import Rulebook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sekisho.engine.decision import Decision
    from sekisho.gate.gate import Gate
    from sekisho.history import transcripts
    from sekisho.history.state import StateStore

# The lists in the progress record. Each keeps its last `_MAX_LISTED` items.
_PROMPTED = "prompted"  # The keys of the calls that a person is being asked about.
_CLEARED = "cleared"  # The keys of the calls whose prompt the hook may answer.
_NOTED = "noted"  # The ids of the calls that the reviewer has been told of.
_AHEAD = "ahead"  # The hashes of the messages that an event has brought and the transcript not yet.
_MAX_LISTED = 100
_LONG_BACKLOG = 10  # From this many calls on, it pays to ask git each question only once.
_MAX_ANALYSED = 200  # Of a longer backlog, the older calls count only for the files that the edit tools wrote.


class FollowedConversation(Conversation):
    """`source` is Claude Code's transcript. It is empty if the payload names none, and None for other hosts."""

    def __init__(self, gate: Gate, source: str | None) -> None:
        super().__init__(gate.conversation.session, None, gate.conversation.state_folder)
        self._gate = gate
        self._source = source
        self._progress = self._file(".followed.json") or Record()
        self._has_caught_up = False
        self._source_is_unreadable = False

    @property
    def store(self) -> StateStore:
        self.catch_up()
        return super().store

    @property
    def told(self) -> list[str]:
        self.catch_up()
        return super().told

    def gap(self) -> str | None:
        self.catch_up()
        progress = self._progress.read()
        if progress is None or progress.get("is_damaged"):
            return "a line of the transcript, or the record of what was read, is damaged"
        has_no_source = self._source is None or self._source_is_unreadable
        if has_no_source and not progress.get("hears_messages"):
            return "the agent has not passed on the user's messages"
        return super().gap()

    def hear(self, prompt: str) -> None:
        """Take in the event that the user has sent a message. Prompts of the turn before are over."""
        self.catch_up()
        text = typed_words(prompt)
        if text:
            self.store_latest([text])
            self._add(_AHEAD, digest(text))
        self._set({"hears_messages": True, _PROMPTED: [], _CLEARED: []})

    def note_calls(
        self, decisions: list[Decision], call_id: str, by_person: bool = False, is_yet_to_run: bool = False
    ) -> None:
        """Tell the reviewer what one call of the host's amounts to, unless it knows all that already."""
        if by_person or call_id not in self._listed(_NOTED):
            for decision in decisions:
                self._tell_reviewer(decision, by_person, is_yet_to_run)
            if call_id:
                self._add(_NOTED, call_id)

    def _tell_reviewer(self, decision: Decision, by_person: bool, is_yet_to_run: bool) -> None:
        from sekisho.gate import auto  # The guard seldom gets here, and needs nothing else of it.

        auto.note_allowed(self._gate, decision, self, by_person, is_yet_to_run)

    def judged_again(self, call: Call, rulebook: Rulebook | None = None) -> Decision:
        """What a call that has run did, as the reviewer sees it."""
        return decide(call, rulebook or self._gate.rulebook, Context(Mode.AUTO))

    def catch_up(self) -> None:
        if self._has_caught_up or not self._source:
            return
        self._has_caught_up = True
        from sekisho.history.additions import Additions  # Most calls never need the transcript.

        progress = self._progress.read() or {}
        offsets = progress.get("resume_at", 0), progress.get("read_to", 0)
        try:
            added = Additions(self._source, *offsets)
        except (OSError, ValueError):
            self._source_is_unreadable = True
            return
        if (added.resume_at, added.read_to) == offsets:
            return
        self.store_latest([text for text in added.messages if not self._take(_AHEAD, digest(text))])
        self._note_past_calls([call for call in added.calls if call.id not in progress.get(_NOTED, ())])
        is_damaged = added.is_damaged or bool(progress.get("is_damaged"))
        self._set({"resume_at": added.resume_at, "read_to": added.read_to, "is_damaged": is_damaged})

    def _note_past_calls(self, calls: list[transcripts.Call]) -> None:
        edits = [call for call in calls[:-_MAX_ANALYSED] if call.tool in TOOLS and TOOLS[call.tool].kind == WRITER]
        if paths := [call.input.get(TOOLS[call.tool].field) for call in edits]:
            self.store.note_written(path for path in paths if isinstance(path, str))
        rulebook = self._gate.rulebook
        if len(calls) >= _LONG_BACKLOG:
            rulebook = Rulebook(rulebook.policy, rulebook.start, rulebook.world.as_it_stands())
        for past in calls[-_MAX_ANALYSED:]:
            call = Call(past.tool, past.input, past.cwd or None, past.subagent or None)
            self._tell_reviewer(self.judged_again(call, rulebook), by_person=False, is_yet_to_run=False)

    def note_prompt(self, key: str) -> None:
        """A person is being asked about the call with this key."""
        self._add(_PROMPTED, key)

    def was_approved(self, key: str) -> bool:
        """For a call that has run: whether a person was asked about it first."""
        return self._take(_PROMPTED, key)

    def note_cleared(self, key: str) -> None:
        """The hook may answer the host's prompt for the call with this key."""
        self._add(_CLEARED, key)

    def was_cleared(self, key: str) -> bool:
        return self._take(_CLEARED, key)

    def has_prompts(self) -> bool:
        return bool(self._listed(_PROMPTED) or self._listed(_CLEARED))

    def forget_prompt(self, key: str) -> None:
        self._take(_PROMPTED, key)
        self._take(_CLEARED, key)

    def _add(self, name: str, item: str) -> None:
        def append(data: dict[str, Any] | None) -> dict[str, Any]:
            return _or_empty(data) | {name: [*_or_empty(data).get(name, ()), item][-_MAX_LISTED:]}

        self._progress.update(append)

    def _take(self, name: str, item: str) -> bool:
        """Take an item off a list. Returns whether it was there."""

        def remove(data: dict[str, Any] | None) -> dict[str, Any]:
            return _or_empty(data) | {name: [other for other in _or_empty(data).get(name, ()) if other != item]}

        return item in self._listed(name) and self._progress.update(remove)

    def _listed(self, name: str) -> list[str]:
        return list((self._progress.read() or {}).get(name, ()))

    def _set(self, values: dict[str, Any]) -> None:
        self._progress.update(lambda data: _or_empty(data) | values)


def _or_empty(data: dict[str, Any] | None) -> dict[str, Any]:
    """A record that was lost starts again: the transcript is then read from its start."""
    return {} if data is None else data
