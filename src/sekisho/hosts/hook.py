"""Sekisho as an agent CLI's hook. Installing it must never leave the user less safe.

A hook's allow skips the host's own checks, and a hook cannot see the host's flags. So it denies or asks only when a
rule or a safety check does, allows only what the host would have no reason to stop, and is otherwise silent. It runs no
other hooks and no reviewer. Whatever it raises blocks the call.
"""

from __future__ import annotations

from sekisho.disk.world import FOLDER, World, is_under
from sekisho.effects.tools import TOOLS
from sekisho.engine.decide import decide
from sekisho.engine.decision import ALLOW, ASK, DENY, Call, Context, Decision, Reason
from sekisho.engine.modes import mode_named
from sekisho.gate.gate import Gate, start_directory
from sekisho.gate.record import record
from sekisho.gate.retry import lifted, list_denied, with_retry
from sekisho.hosts import claude
from sekisho.hosts.request import HOSTS, Search, text_at
from sekisho.policy.rulebook import Rulebook
from sekisho.policy.settings import Settings
from sekisho.visible import visible_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.hosts.request import Host, Json, Request

_BEFORE = ("", "PreToolUse", "BeforeTool", "preToolUse", "beforeShellExecution", "beforeMCPExecution", "beforeReadFile")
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
    if event not in _BEFORE and event != "PermissionDenied":
        raise ValueError(f"{event!r} is not an event that it answers")
    world, name = world or World(), _sender(installed_in, payload)
    host, adapter = HOSTS[name], __import__(f"sekisho.hosts.{name}", fromlist=["read"])
    request: Request = adapter.read(payload, world)
    session = text_at(payload, "session_id", "sessionId", "conversation_id") or name
    gate = Gate(Settings(start_directory(request.starts[0], world), world, own_trust=False), host=name, session=session)
    call_id = text_at(payload, "tool_use_id")
    if event == "PermissionDenied":
        _note_denial(gate, request, text_at(payload, "reason"), call_id)
        return None
    decision, speaks = _settle(gate, host, request)
    text = f"Sekisho: {decision.reason}" if speaks else ""
    if speaks and decision.verdict is ASK and not (host.asks or event in getattr(adapter, "ASKING_EVENTS", ())):
        list_denied(gate, decision, "Ask rule" if decision.deciding.rule else "Safety check", session)
        text += " " + _APPROVE_ONCE.format(host=host.title, start=visible_line(world.native(gate.start)))
        decision.deciding.verdict = DENY
        decision = decision.with_reasons(decision.reasons)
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


def _settle(gate: Gate, host: Host, request: Request) -> tuple[Decision, bool]:
    """The decision, and whether to say it."""
    decisions = [_judge(gate.rulebook, host, request, call) for call in _calls(gate, host, request)]
    for rulebook in _other_rulebooks(gate, request):
        for decision in (_judge(rulebook, host, request, call) for call in request.calls):
            if ruled := [reason for reason in decision.reasons if reason.rule and reason.verdict is not ALLOW]:
                decisions.append(decision.with_reasons(ruled))
    patched: list[Decision] = []
    if gate.host == "codex" and request.calls[0].tool == "Bash":
        from sekisho.hosts.patch import calls_in_shell

        line = decisions[0]
        patched = [_judge(gate.rulebook, host, request, call) for call in calls_in_shell(line.parts)]
        decisions[0] = line.with_reasons(line.reasons + [reason for edit in patched for reason in edit.reasons])
    stop = _strictest_stop(decisions)
    if stop is not None and lifted(stop) is None:
        return stop, True
    decision = max(decisions, key=lambda one: one.verdict) if stop is None else stop
    if stop is not None or host.allows:
        # The host's reviewer may have denied what we would allow, so any call can have an approval waiting.
        retry = with_retry(gate, decision.with_reasons([*decision.reasons, Reason(ASK, "tool", None)]))
        if retry.verdict is ALLOW:
            if (edit := _strictest_stop(patched)) is not None:  # Codex sends the patch again, as a call of its own
                from sekisho.history.denials import call_key

                gate.denials.approve(call_key(edit.call.tool, edit.call.input, edit.call.cwd or gate.start) or "")
            return retry, host.allows
    return decision, stop is not None or (host.allows and _vouches(gate, request, decision))


def _calls(gate: Gate, host: Host, request: Request) -> list[Call]:
    first = request.calls[0]
    may_be_mcp = first.tool.startswith("mcp_") or (host.flat_mcp == "-" and first.tool not in TOOLS)
    is_spelled = host.flat_mcp == "_" and first.tool.startswith("mcp__")  # Gemini's payload has named the server
    if host.flat_mcp is None or not may_be_mcp or is_spelled:
        return request.calls
    from sekisho.hosts.mcp_names import names_for

    names = names_for(first.tool, host.flat_mcp, gate.policy.rules)
    return [first, *(Call(name, first.input, first.cwd) for name in names if name != first.tool)]


def _other_rulebooks(gate: Gate, request: Request) -> list[Rulebook]:
    world = gate.world
    folders = {world.real(world.portable(folder), gate.start) for folder in request.starts[1:]}
    others = [folder for folder in sorted(folders) if world.kind(folder) == FOLDER and not is_under(folder, gate.start)]
    # The user's rules, anchored at another folder, would say something else; only that folder's own are wanted.
    settings = (Settings(folder, world, scopes=("local", "project"), own_trust=False) for folder in others)
    return [Rulebook(one.policy(), one.start, world) for one in settings]


def _judge(rulebook: Rulebook, host: Host, request: Request, call: Call) -> Decision:
    context = Context(_mode(request) or "default")
    context.search_is_filtered = host.filters
    if isinstance(call, Search):
        context.search_tree = call.tree
    return decide(call, rulebook, context)


def _mode(request: Request) -> str | None:
    """None for a mode that a newer client has and we do not know."""
    try:
        return mode_named(request.mode)
    except ValueError:
        return None


def _strictest_stop(decisions: list[Decision]) -> Decision | None:
    """The strictest that rules and safety checks alone say. What a reviewer may settle is left to the host's."""
    stops = []
    for decision in decisions:
        firm = [reason for reason in decision.reasons if reason.firm and reason.verdict is not ALLOW]
        if firm := [reason for reason in firm if reason.verdict is DENY or not reason.review]:
            stops.append(decision.with_reasons(firm))
    return max(stops, key=lambda stop: (stop.verdict, lifted(stop) is None), default=None)


def _vouches(gate: Gate, request: Request, decision: Decision) -> bool:
    """Whether to say allow. Only shell calls gain by it: the client reads the others' rules as we do."""
    call = decision.call
    if decision.verdict is not ALLOW or _mode(request) not in ("default", "acceptEdits"):
        return False
    if call.tool not in ("Bash", "PowerShell") or call.input.get("dangerouslyDisableSandbox"):
        return False
    rests_on_settings = gate.policy.directories or any(reason.rule for reason in decision.reasons)
    if not (rests_on_settings and gate.settings and claude.doubt(gate.settings)):
        return True
    policy = gate.policy.extended()
    policy.rules, policy.directories = [rule for rule in policy.rules if rule.verdict != "allow"], []
    return decide(call, Rulebook(policy, gate.start, gate.world), Context(decision.mode)).verdict is ALLOW


def _note_denial(gate: Gate, request: Request, reason: str, call_id: str) -> None:
    """The host's own reviewer has denied a call."""
    label = claude.label_of(reason)
    said = Reason(DENY, "said", None, reason or "denied by auto mode")
    decision = Decision(request.calls[0], _mode(request) or "auto", [said])
    if label:
        list_denied(gate, decision, label, gate.conversation.session)
    record(gate, decision, call_id=call_id, answered_by="reviewer")
