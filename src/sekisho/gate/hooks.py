"""The user's hooks in the settings: which of them apply to a call, and what they are sent."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from sekisho.effects.parts import ALWAYS_ASKS
from sekisho.effects.tools import FORMER_NAMES
from sekisho.engine.decide import decide
from sekisho.policy.policy import Policy
from sekisho.policy.rulebook import Rulebook
from sekisho.policy.rules import BadRule

if TYPE_CHECKING:
    from collections.abc import Iterator

    from sekisho.engine.decision import Call, Context, Decision
    from sekisho.gate.gate import Gate
    from sekisho.history.conversation import Conversation
    from sekisho.policy.rules import Source

Handler = dict[str, Any]
FAULT = "sekisho.fault"  # the key under which a handler that cannot be run carries the cause
_OURS = r"""\bsekisho(?:[/\\]cli[/\\]entry\.py['"]?|(?:\.exe)?['"]? hook) '?\w+'?"""


def handlers(gate: Gate, event: str, call: Call, context: Context) -> list[Handler]:
    """The hooks to run, each once. A self-contained gate has none."""
    if gate.settings is None or not gate.runs_hooks or not isinstance(call.tool, str):
        return []
    found: list[Handler] = []
    for source in _sources(gate.policy):
        for matcher, handler in _entries(source, event):
            if handler in found:
                continue
            try:
                wanted = _matches(matcher, call.tool) and not runs_ours(handler, alone=True)
                if wanted and _applies(handler.get("if"), gate, call, context):
                    found.append(handler)
            except (re.error, BadRule) as error:
                found.append(handler | {FAULT: f"its `matcher` or `if` cannot be read: {error}", "async": False})
    return found


def payload(gate: Gate, event: str, decision: Decision, conversation: Conversation, call_id: str) -> dict[str, Any]:
    call = decision.call
    return {
        "session_id": conversation.session,
        "transcript_path": conversation.transcript or "",
        "cwd": call.cwd or gate.world.native(gate.start),
        "permission_mode": decision.mode,
        "hook_event_name": event,
        "tool_name": call.tool,
        "tool_input": call.input,
        **({} if event == "PermissionRequest" else {"tool_use_id": call_id}),
        **({"agent_id": call.agent, "agent_type": call.agent} if call.agent else {}),
    }


def _sources(policy: Policy) -> list[Source]:
    """Only managed settings can switch off managed hooks, and a project must be trusted to switch off any."""
    sources = [source for source in policy.sources if source.scope == "managed" or source.folder_trusted]
    if not any(source.get("hooks") for source in sources):
        return []
    if policy.value("disableAllHooks", scopes=("managed",)) is True:
        return []
    only_managed = policy.value("allowManagedHooksOnly", scopes=("managed",)) is True
    if only_managed or policy.value("disableAllHooks", trusted=True) is True:
        return [source for source in sources if source.scope == "managed"]
    return sources


def _entries(source: Source, event: str) -> Iterator[tuple[object, Handler]]:
    """Each handler with its matcher. An entry of the wrong shape may be a guard, so it must not vanish in silence."""
    groups = source.get("hooks", event) or []
    for group in groups if isinstance(groups, list) else [groups]:
        fields = group if isinstance(group, dict) else {"command": group}
        listed = fields.get("hooks")
        if not (isinstance(groups, list) and isinstance(listed, list) and all(isinstance(h, dict) for h in listed)):
            shape = '[{"matcher": ..., "hooks": [{"type": "command", "command": ...}]}]'
            fault = f"{source.path or '--settings'} must list it as {shape}"
            listed = [{"command": fields.get("command") or listed, FAULT: fault}]
        yield from ((fields.get("matcher"), handler) for handler in listed)


def _matches(matcher: object, tool: str) -> bool:
    """Plain names, split at `|` or `,`, match exactly; anything else is a regular expression."""
    if not isinstance(matcher, str) or matcher.strip() in ("", "*"):
        return True
    tool = FORMER_NAMES.get(tool, tool)
    if re.fullmatch(r"[\w|, -]+", matcher):
        return tool in (FORMER_NAMES.get(name, name) for name in re.split(r"[|, ]+", matcher))
    return re.search(matcher, tool) is not None


def _applies(condition: object, gate: Gate, call: Call, context: Context) -> bool:
    """A handler's `if` is a rule. As a deny rule is, it is met by any spelling, and by what cannot be read."""
    if not isinstance(condition, str):
        return True
    decision = decide(call, Rulebook(Policy(deny=[condition]), gate.start, gate.world), context)
    return any(reason.rule for reason in decision.reasons) or any(part.weight is ALWAYS_ASKS for part in decision.parts)


def runs_ours(handler: Handler, alone: bool = False) -> bool:
    """Whether a handler runs Sekisho's own hook; if `alone`, with nothing else but what to do when that fails."""
    arguments = handler.get("args")
    line = " ".join(map(str, [handler.get("command"), *(arguments if isinstance(arguments, list) else ())]))
    return bool(re.fullmatch(rf"[^;&|\n]*{_OURS}(?: \|\| .*)?", line) if alone else re.search(_OURS, line))
