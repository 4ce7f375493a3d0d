"""Sekisho as an agent CLI's hook. Installing it must never leave the user less safe.

A hook's allow skips the host's own checks. So the hook denies or asks only when a rule or a safety check does, allows
only when it knows every restriction that the host holds, and is otherwise silent. It runs no other hooks and no
reviewer. Whatever it raises blocks the call.
"""

from __future__ import annotations

from sekisho.disk.world import World
from sekisho.effects.codes import Code
from sekisho.effects.tools import TOOLS
from sekisho.engine.decide import decide
from sekisho.engine.decision import ALLOW, ASK, DENY, Call, Context, Decision, Reason
from sekisho.engine.modes import Mode, mode_named
from sekisho.gate.gate import Gate
from sekisho.gate.record import record
from sekisho.gate.retry import lifted, list_denied, with_retry
from sekisho.hosts import claude
from sekisho.hosts.claude_client import ClaudeClient
from sekisho.hosts.client import Client, restrictions
from sekisho.hosts.request import HOSTS, Search, text_at
from sekisho.visible import visible_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.hosts.request import Host, Json, Request
    from sekisho.policy.rulebook import Rulebook

_BEFORE = ("", "PreToolUse", "BeforeTool", "preToolUse", "beforeShellExecution", "beforeMCPExecution", "beforeReadFile")
_NOTED = ("UserPromptExpansion", "DirectoryAdded")  # they tell how Claude Code's rules change
_NOT_OURS = ("PermissionRequest", "PostToolUse", "AfterTool", "SessionStart", "UserPromptSubmit", "Stop")
_APPROVE_ONCE = (
    "This needs the user's approval, and a hook cannot ask for it in {host}. Do not work around it. To approve it once,"
    " the user runs `sekisho permissions` in {start}, opens Recently denied and presses r. Then repeat the same call."
)


def answer(installed_in: str, payload: object, world: World | None = None) -> Json | None:
    """The reply to a payload, or None to stay silent."""
    if not isinstance(payload, dict):
        raise ValueError("the payload must be a JSON object")
    event = text_at(payload, "hook_event_name")
    if event in _NOT_OURS:
        return None
    if event not in (*_BEFORE, *_NOTED, "PermissionDenied"):
        raise ValueError(f"{event!r} is not an event that it answers")
    world, name = world or World(), _sender(installed_in, payload)
    if event not in _NOTED:
        return _answer_call(name, event, payload, world)
    if name == "claude":
        ClaudeClient(payload, world).note(event)
    return None


def _answer_call(name: str, event: str, payload: Json, world: World) -> Json | None:
    host, adapter = HOSTS[name], __import__(f"sekisho.hosts.{name}", fromlist=["read"])
    request: Request = adapter.read(payload, world)
    client = ClaudeClient(payload, world) if name == "claude" else Client(request.starts, world)
    client.note(event)
    session = text_at(payload, "session_id", "sessionId", "conversation_id") or name
    gate = Gate(client.settings, host=name, session=session)
    call_id = text_at(payload, "tool_use_id")
    if event == "PermissionDenied":
        _note_denial(gate, request, text_at(payload, "reason"), call_id)
        return None
    decision, speaks = _verdict(gate, client, request)
    text = f"Sekisho: {decision.reason}" if speaks else ""
    if speaks and decision.verdict is ASK and not (host.asks or event in getattr(adapter, "ASKING_EVENTS", ())):
        list_denied(gate, decision, "Ask rule" if decision.deciding.rule else "Safety check", session)
        text += " " + _APPROVE_ONCE.format(host=host.title, start=visible_line(world.native(gate.start)))
        decision = decision.with_reasons([decision.deciding.changed(verdict=DENY)])
    if not speaks or decision.verdict is ASK:
        client.note_left(call_id)
    left_to_host = not speaks and decision.verdict is not ALLOW
    record(gate, decision, call_id=call_id, answered_by="host" if left_to_host else None)
    reply: Json | None = adapter.reply(decision.verdict.value if speaks else None, text)
    return reply


def _sender(installed_in: str, payload: Json) -> str:
    """Other agents run or import Claude Code's hooks, and would take its answers for no opinion."""
    if "cursor_version" in payload or "workspace_roots" in payload:
        return "cursor"
    if payload.get("hook_event_name") == "BeforeTool":
        return "gemini"
    if installed_in != "claude":
        return installed_in
    if "toolName" in payload or ("timestamp" in payload and "permission_mode" not in payload):
        return "copilot"
    return "codex" if "turn_id" in payload and "prompt_id" not in payload else "claude"


def _verdict(gate: Gate, client: Client, request: Request) -> tuple[Decision, bool]:
    """The decision, and whether to say it."""
    host = HOSTS[gate.host]
    decisions = _decisions(gate.rulebook, client, host, request)
    patched = _patched_files(gate, request, decisions[0])
    further = [*client.further_stops(decisions[0]), *(reason for edit in patched for reason in edit.reasons)]
    decisions[0] = decisions[0].with_reasons([*decisions[0].reasons, *further])
    stop = _strictest_stop(decisions, client)
    if stop is not None and lifted(stop) is None:
        return stop, True
    decision = max(decisions, key=lambda one: one.verdict.rank) if stop is None else stop
    if stop is not None or host.allows:
        # The host's reviewer may have denied what we would allow, so any call can have an approval waiting.
        retry = with_retry(gate, decision.with_reasons([*decision.reasons, Reason(ASK, Code.TOOL, None)]))
        if retry.verdict is ALLOW:
            _approve_patch(gate, _strictest_stop(patched, client))
            return retry, host.allows
    if stop is not None:
        return stop, True
    may_allow = decision.verdict is ALLOW and _mode(request) in (Mode.DEFAULT, Mode.ACCEPT_EDITS)
    return decision, may_allow and client.may_allow(decision)


def _decisions(rulebook: Rulebook, client: Client, host: Host, request: Request) -> list[Decision]:
    """One for each call that the request may amount to, then those that another folder's settings restrict."""
    decisions = [_judge(rulebook, host, request, call) for call in _calls(rulebook, host, request)]
    for other in client.other_rulebooks():
        for call in _calls(other, host, request):
            decision = _judge(other, host, request, call)
            if reasons := restrictions(decision):
                decisions.append(decision.with_reasons(reasons))
    return decisions


def _patched_files(gate: Gate, request: Request, line: Decision) -> list[Decision]:
    """The edits of a patch that Codex is given through the shell."""
    if gate.host != "codex" or line.call.tool != "Bash":
        return []
    from sekisho.hosts.patch import calls_in_shell

    return [_judge(gate.rulebook, HOSTS[gate.host], request, call) for call in calls_in_shell(line.parts)]


def _approve_patch(gate: Gate, edit: Decision | None) -> None:
    """Codex sends such a patch again, as a call of its own, so the approval of the shell call must cover that too."""
    if edit is not None:
        from sekisho.history.denials import call_key

        gate.denials.approve(call_key(edit.call.tool, edit.call.input, edit.call.cwd or gate.start) or "")


def _calls(rulebook: Rulebook, host: Host, request: Request) -> list[Call]:
    first = request.calls[0]
    may_be_mcp = first.tool.startswith("mcp_") or (host.flat_mcp == "-" and first.tool not in TOOLS)
    is_spelled = host.flat_mcp == "_" and first.tool.startswith("mcp__")  # Gemini's payload has named the server
    if host.flat_mcp is None or not may_be_mcp or is_spelled:
        return request.calls
    from sekisho.hosts.mcp_names import names_for

    names = names_for(first.tool, host.flat_mcp, rulebook.policy.rules)
    return [first, *(Call(name, first.input, first.cwd) for name in names if name != first.tool)]


def _judge(rulebook: Rulebook, host: Host, request: Request, call: Call) -> Decision:
    context = Context(_mode(request) or Mode.DEFAULT)
    context.search_is_filtered = host.filters
    if isinstance(call, Search):
        context.search_tree = call.tree
    return decide(call, rulebook, context)


def _mode(request: Request) -> Mode | None:
    """None for a mode that a newer client has and we do not know."""
    try:
        return mode_named(request.mode)
    except ValueError:
        return None


def _strictest_stop(decisions: list[Decision], client: Client) -> Decision | None:
    """The strictest that rules and safety checks alone say."""
    stops = []
    for decision in decisions:
        reasons = [one for one in decision.reasons if _stops(one) and not client.checks_itself(one, decision.call)]
        if reasons:
            stops.append(decision.with_reasons(reasons))
    return max(stops, key=lambda stop: (stop.verdict.rank, lifted(stop) is None), default=None)


def _stops(reason: Reason) -> bool:
    """What a reviewer may settle is left to the host's."""
    return reason.is_restriction and (reason.verdict is DENY or (reason.verdict is ASK and not reason.is_reviewable))


def _note_denial(gate: Gate, request: Request, reason: str, call_id: str) -> None:
    """The host's own reviewer has denied a call."""
    label = claude.label_of(reason)
    said = Reason(DENY, Code.SAID, None, reason or "denied by auto mode")
    decision = Decision(request.calls[0], _mode(request) or Mode.AUTO, [said])
    if label:
        list_denied(gate, decision, label, gate.conversation.session)
    record(gate, decision, call_id=call_id, answered_by="reviewer")
