"""A host's events that tell what became of a call, passed on to the journal. None of them decides anything."""

from __future__ import annotations

from sekisho.history.outcomes import Clues, Event, EventLog
from sekisho.hosts.adapters import adapter_for
from sekisho.hosts.claude import is_headless
from sekisho.hosts.parent import parent_arguments
from sekisho.hosts.request import session_of, text_at
from sekisho.places import state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.world import World
    from sekisho.hosts.request import Json

# Cursor, and our plugin for OpenCode, also report a call that was not let run as one that failed.
_FAILURES = {"permission_denied": Event.DENIED, "refused": Event.REFUSED}
_PROMPT_NOTIFICATIONS = ("permission_prompt", "ToolPermission")
# Only in these does a turn's end show that a call has not run. Codex reports no failed patch, and no command that is
# still running. Whether Cursor reports every call is unknown.
_REPORT_EVERY_RUN = ("claude", "gemini", "copilot", "opencode")


class Report:
    def __init__(self, host: str, payload: Json, world: World) -> None:
        self._host = host
        self._payload = payload
        self._world = world
        self._events = EventLog(state_folder(world.environ), session_of(payload, host))

    def note_end_of_call(self) -> bool:
        """Returns whether the call has run."""
        event = _FAILURES.get(text_at(self._payload, "failure_type"), Event.RAN)
        self._events.note(event, self._clues())
        return event is Event.RAN

    def note_prompt(self, is_answered_by_hook: bool) -> None:
        if is_answered_by_hook:
            self._events.note(Event.ANSWERED, self._clues())
        elif self._is_attended():
            self._events.note(Event.PROMPTED, self._clues())

    def note_notification(self) -> None:
        """Copilot CLI and Gemini CLI announce a prompt only so, and in words."""
        if self._payload.get("notification_type") in _PROMPT_NOTIFICATIONS and self._is_attended():
            message = f"{text_at(self._payload, 'message')} {self._payload.get('details', '')}"
            self._events.note(Event.PROMPTED, Clues(message=message))

    def note_denial(self, reason: str) -> bool:
        """Returns whether the journal has the call."""
        return self._events.note(Event.DENIED, self._clues(), reason)

    def note_turn_end(self) -> None:
        if self._host in _REPORT_EVERY_RUN:
            self._events.note_turn_end()

    def _clues(self) -> Clues:
        calls = adapter_for(self._host).read(self._payload, self._world).calls
        return Clues(text_at(self._payload, "tool_use_id"), [dict(call.input) for call in calls])

    def _is_attended(self) -> bool:
        """Some hosts announce a prompt even in a run where nobody can see it, and then refuse the call."""
        options = {word.partition("=")[0] for word in parent_arguments() or ()}
        if self._host == "claude":
            return "--permission-prompt-tool" in options or not is_headless(self._world)
        return self._host != "copilot" or not options & {"-p", "--prompt"}
