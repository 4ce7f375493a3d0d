"""Sekisho as an agent CLI's hook: what each of the host's events leads to. Whatever this raises blocks the call."""

from __future__ import annotations

from sekisho.disk.world import World
from sekisho.effects.codes import Code
from sekisho.engine.decision import DENY, Decision, Reason
from sekisho.engine.modes import Mode
from sekisho.gate.driver import finish
from sekisho.gate.gate import Gate
from sekisho.gate.record import record
from sekisho.gate.retry import list_denied
from sekisho.hosts import claude
from sekisho.hosts.adapters import adapter_for, sender_of
from sekisho.hosts.hooked_call import HookedCall
from sekisho.hosts.request import text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.hosts.request import Json

_BEFORE = ("", "PreToolUse", "BeforeTool", "preToolUse", "beforeShellExecution", "beforeMCPExecution", "beforeReadFile")
_AFTER = ("PostToolUse", "PostToolUseFailure", "AfterTool", "postToolUse")
_RULE_CHANGES = ("UserPromptExpansion", "DirectoryAdded")  # Only Claude Code sends these.
_IGNORED = ("PermissionRequest", "SessionStart", "UserPromptSubmit", "Stop")


def answer(installed_in: str, payload: object, world: World | None = None) -> Json | None:
    """The reply to a payload, or None to stay silent."""
    if not isinstance(payload, dict):
        raise ValueError("the payload must be a JSON object")
    event = text_at(payload, "hook_event_name")
    if event in _IGNORED:
        return None
    world, host = world or World(), sender_of(payload, installed_in)
    if event in _BEFORE:
        return _answer_call(host, event, payload, world)
    if event in _AFTER:
        note_call_ran(_hooked_call(host, payload, world))
    elif event == "PermissionDenied":
        _note_denial(_hooked_call(host, payload, world), text_at(payload, "reason"))
    elif event not in _RULE_CHANGES:
        raise ValueError(f"{event!r} is not an event that it answers")
    elif host == "claude":
        adapter_for(host).client(payload, [], world).note(event)
    return None


def _hooked_call(host: str, payload: Json, world: World) -> HookedCall:
    adapter = adapter_for(host)
    request = adapter.read(payload, world)
    client = adapter.client(payload, request.starts, world)
    session = text_at(payload, "session_id", "sessionId", "conversation_id") or host
    gate = Gate(client.settings, host=host, session=session)
    return HookedCall(gate, client, request, text_at(payload, "tool_use_id"))


def _answer_call(host: str, event: str, payload: Json, world: World) -> Json | None:
    call = _hooked_call(host, payload, world)
    call.client.note(event)
    return adapter_for(host).reply(*call.said(finish(call.run())))


def note_call_ran(call: HookedCall) -> None:
    """The host reports that a call has run, whether or not it succeeded. Nothing waits for this."""


def _note_denial(call: HookedCall, reason: str) -> None:
    """The host's own reviewer has denied a call."""
    gate, request = call.gate, call.request
    said = Reason(DENY, Code.SAID, None, reason or "denied by auto mode")
    decision = Decision(request.calls[0], request.mode or Mode.AUTO, [said])
    if label := claude.label_of(reason):
        list_denied(gate, decision, label, gate.conversation.session)
    record(gate, decision, call_id=call.call_id, answered_by="reviewer")
