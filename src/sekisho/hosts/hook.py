"""Sekisho as an agent CLI's hook: what each of the host's events leads to. Whatever this raises blocks the call."""

from __future__ import annotations

from sekisho.disk.world import World
from sekisho.effects.codes import Code
from sekisho.engine.decision import ALLOW, ASK, DENY, Decision, Reason
from sekisho.engine.modes import Mode
from sekisho.gate.driver import finish
from sekisho.gate.gate import Gate
from sekisho.gate.record import record
from sekisho.gate.retry import list_denied
from sekisho.hosts import claude
from sekisho.hosts.adapters import adapter_for, is_second_hook, sender_of
from sekisho.hosts.hooked_call import HookedCall
from sekisho.hosts.levels import Level
from sekisho.hosts.request import session_of, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.hosts.reports import Report
    from sekisho.hosts.request import Json

_BEFORE = ("", "PreToolUse", "BeforeTool", "preToolUse", "beforeShellExecution", "beforeMCPExecution", "beforeReadFile")
_AFTER = ("PostToolUse", "PostToolUseFailure", "AfterTool", "postToolUse", "postToolUseFailure")
_RULE_CHANGES = ("UserPromptExpansion", "DirectoryAdded")  # Only Claude Code sends these.
_MESSAGES = ("UserPromptSubmit", "BeforeAgent", "beforeSubmitPrompt")
_TURN_ENDS = ("Stop", "SessionEnd", "AfterAgent", "stop", "sessionEnd")
_IGNORED = ("SessionStart",)
_PROMPT_ANSWERED = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}


def answer(installed_in: str, payload: object, world: World | None = None) -> Json | None:
    """The reply to a payload, or None to stay silent."""
    if not isinstance(payload, dict):
        raise ValueError("the payload must be a JSON object")
    event = text_at(payload, "hook_event_name")
    world, host = world or World(), sender_of(payload, installed_in)
    if is_second_hook(host, installed_in, world):
        return adapter_for(host).reply(None, "")
    if event in _BEFORE:
        return _answer_call(host, event, payload, world)
    if event in (*_AFTER, *_MESSAGES, *_TURN_ENDS, "PermissionRequest", "Notification"):
        try:
            return _take_report(host, event, payload, world)
        except (OSError, ValueError):  # These events decide nothing, so they must block nothing.
            return None
    if event == "PermissionDenied":
        _note_denial(_hooked_call(host, payload, world), text_at(payload, "reason"), _report(host, payload, world))
    elif event in _RULE_CHANGES and host == "claude":
        adapter_for(host).client(payload, [], world).note(event)
    elif event not in (*_RULE_CHANGES, *_IGNORED):
        raise ValueError(f"{event!r} is not an event that it answers")
    return None


def _hooked_call(host: str, payload: Json, world: World) -> HookedCall:
    adapter = adapter_for(host)
    request = adapter.read(payload, world)
    client = adapter.client(payload, request.starts, world)
    gate = Gate(client.settings, host=host, session=session_of(payload, host))
    return HookedCall(gate, client, request, text_at(payload, "tool_use_id"))


def _answer_call(host: str, event: str, payload: Json, world: World) -> Json | None:
    call, reply = _hooked_call(host, payload, world), adapter_for(host).reply
    try:
        call.client.note(event)
        decision = finish(call.run())
    except Exception:
        if call.level is Level.OBSERVE:
            return reply(None, "")
        raise
    verdict = call.verdict_for_host(decision)
    if verdict is ALLOW and call.client.allows_only_at_prompt:
        call.conversation.note_cleared(call.key)
        verdict = None
    if verdict in (None, ASK):
        call.client.note_left(call.call_id)
    said = reply(None, "") if verdict is None else reply(verdict.value, call.text_for_host(decision))
    shown = call.client.fields_to_show(call.notice_for_person(decision))
    return (said or {}) | shown if shown else said


def _report(host: str, payload: Json, world: World) -> Report:
    from sekisho.hosts.reports import Report  # The event that decides a call does not need it.

    return Report(host, payload, world)


def _take_report(host: str, event: str, payload: Json, world: World) -> Json | None:
    report = _report(host, payload, world)
    if event == "PermissionRequest":
        reply = _answer_prompt(_hooked_call(host, payload, world))
        report.note_prompt(is_answered_by_hook=reply is not None)
        return reply
    if event == "Notification":
        report.note_notification()
    elif event in _TURN_ENDS:
        report.note_turn_end()
    elif event in _AFTER:
        if report.note_end_of_call():
            _note_call_ran(_hooked_call(host, payload, world))
    else:
        report.note_turn_end()
        # A message names no tool, but its project and its conversation are found as a call's are.
        call = _hooked_call(host, payload | {"tool_name": event, "tool_input": {}}, world)
        if call.level is not Level.RULES:
            call.conversation.hear(text_at(payload, "prompt"))
    return None


def _answer_prompt(call: HookedCall) -> Json | None:
    """The host is about to show its prompt for a call."""
    if call.level is not Level.AUTO:
        return None
    if call.client.allows_only_at_prompt and call.conversation.was_cleared(call.key):
        return _PROMPT_ANSWERED
    if call.client.prompts_a_person():
        call.conversation.note_prompt(call.key)
    return None


def _note_call_ran(call: HookedCall) -> None:
    """The host reports that a call has run, with success or not. If a prompt came first, the person said yes."""
    if call.level is Level.RULES:
        return
    conversation = call.conversation
    conversation.catch_up()
    by_person = conversation.has_prompts() and conversation.was_approved(call.key)
    conversation.note_calls(list(map(conversation.judged_again, call.request.calls)), call.call_id, by_person)


def _note_denial(call: HookedCall, reason: str, report: Report) -> None:
    """The host's own reviewer has denied a call."""
    gate, request = call.gate, call.request
    said = Reason(DENY, Code.SAID, None, reason or "denied by auto mode")
    decision = Decision(request.calls[0], request.mode or Mode.AUTO, [said])
    if label := claude.label_of(reason):
        list_denied(gate, decision, label, gate.conversation.session)
    if not report.note_denial(said.subject):
        record(gate, decision, call_id=call.call_id, answered_by="reviewer")
