"""The Claude Agent SDK: `options = Permissions(gate).guard(ClaudeAgentOptions(...))`.

The gate is a PreToolUse hook, since `can_use_tool` never sees a call that the client approves by itself.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sekisho.disk import globs
from sekisho.effects.tools import PERSON, TOOLS, UNKNOWN_TOOL
from sekisho.engine.decision import ALLOW, ASK
from sekisho.gate.prompter import Answer
from sekisho.hosts.frameworks.extras import needs_extra
from sekisho.hosts.frameworks.guard import BoundedDict, Guard, Ruling, ToolUse
from sekisho.policy.rules import RuleList, split_rules

with needs_extra("claude-agent-sdk"):
    from claude_agent_sdk import (
        ClaudeAgentOptions,
        HookMatcher,
        PermissionResult,
        PermissionResultAllow,
        PermissionResultDeny,
        ToolPermissionContext,
    )

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate
    from sekisho.hosts.frameworks.declarations import Tools
    from sekisho.policy.rules import Rule

PROMPT_SECONDS = 86_400  # the hook waits for the prompter, and a hook that times out blocks


class Permissions:
    """Without a prompter on the gate, an ask goes to the options' own `can_use_tool`."""

    def __init__(self, gate: Gate, tools: Tools | None = None) -> None:
        self._guard = Guard(gate, tools, built_in=True)

    def guard(self, options: ClaudeAgentOptions | None = None) -> ClaudeAgentOptions:
        """A guarded copy of `options`. Their mode, rules and directories are put in force in the gate."""
        options, gate = options or ClaudeAgentOptions(), self._guard.gate
        if options.permission_mode:
            gate.mode = options.permission_mode
        for verdict, entries in (("allow", options.allowed_tools), ("deny", options.disallowed_tools)):
            for rule in split_rules(",".join(entries)):
                gate.add_rule(rule, RuleList(verdict))
        for folder in options.add_dirs:
            gate.add_directory(folder)
        client = _Client(self._guard, options)
        hooks = dict(options.hooks or {})
        before = HookMatcher(hooks=[client.before_tool], timeout=PROMPT_SECONDS, on_failure="block")
        hooks["PreToolUse"] = [*hooks.get("PreToolUse", ()), before]
        hooks["UserPromptSubmit"] = [*hooks.get("UserPromptSubmit", ()), HookMatcher(hooks=[client.on_prompt])]
        hidden = [rule.tool for rule in gate.policy.rules if rule.verdict == "deny" and rule.specifier is None]
        hidden += filter(self._guard.hides, self._guard.tools)
        return replace(
            options,
            cwd=options.cwd or gate.world.native(gate.start),
            hooks=hooks,
            disallowed_tools=list(dict.fromkeys([*options.disallowed_tools, *hidden, *client.unreadable])),
            can_use_tool=None if options.permission_prompt_tool_name else client.can_use_tool,
        )


class _Client:
    """The callbacks of one set of options."""

    def __init__(self, guard: Guard, options: ClaudeAgentOptions) -> None:
        self.guard, self.options = guard, options
        self.rulings: BoundedDict[tuple[ToolUse, Ruling]] = BoundedDict()
        # The client's search and its @file mentions, which no hook sees, leave out what its own Read rules deny.
        self.unreadable = self._read_rules()
        gate = guard.gate
        self.same_start = gate.world.real(gate.world.portable(str(options.cwd or ".")), gate.start) == gate.start

    def _read_rules(self) -> list[str]:
        rules = self.guard.gate.policy.rules
        return [_anchored(rule) for rule in rules if (rule.verdict, rule.tool) == ("deny", "Read")]

    async def on_prompt(self, payload: Any, _id: str | None, _context: object) -> Any:
        if not payload["prompt"].lstrip().startswith("<"):  # the client's own notices, such as a task's, are tagged
            self.guard.tell(payload["prompt"])
        return {}

    async def before_tool(self, payload: Any, _id: str | None, _context: object) -> Any:
        use = self._use(payload)
        has_approval_flow = bool(self.options.can_use_tool or self.options.permission_prompt_tool_name)
        # The answer to a tool such as AskUserQuestion is more than a yes, so only the agent's own flow can give it.
        is_dialogue = TOOLS.get(use.name, UNKNOWN_TOOL).kind == PERSON
        ruling = await self.guard.authorize(use, defer=has_approval_flow and (self.guard.defers or is_dialogue))
        if ruling.changes:
            use.arguments = use.arguments | ruling.changes
        self.rulings[use.id] = use, ruling
        return _hook_reply(use, ruling)

    def _use(self, payload: Any) -> ToolUse:
        use = ToolUse(payload["tool_name"], payload["tool_input"], payload["tool_use_id"], cwd=payload["cwd"])
        if payload.get("agent_id"):
            use.agent = payload.get("agent_type")
        if payload.get("permission_mode") in ("plan", "dontAsk"):  # The client's mode counts only where it is stricter.
            use.mode = payload["permission_mode"]
        use.search_is_filtered = use.name == "Grep" and self.same_start and self._read_rules() == self.unreadable
        return use

    async def can_use_tool(self, name: str, input: dict[str, Any], context: ToolPermissionContext) -> PermissionResult:
        """The client asks for our ask, and also for its own ask rules and checks."""
        use, ruling = self.rulings.pop(context.tool_use_id, (ToolUse(name, None), Ruling(ASK)))
        if ruling.verdict is ALLOW and ruling.by_person and (use.name, use.arguments) == (name, input):
            return PermissionResultAllow()
        use = replace(use, name=name, arguments=input)
        context = replace(context, decision_reason=ruling.question or context.decision_reason)
        if self.options.can_use_tool is None:
            ruling = await self.guard.authorize(replace(use, needs_person=True))
            allowed = PermissionResultAllow()
        else:
            reply = await self.options.can_use_tool(name, input, context)
            if not isinstance(reply, PermissionResultAllow):
                await self.guard.authorize(use, answer=Answer("no"))  # This puts the refusal in the journal.
                return reply
            if reply.updated_input is not None:
                use.arguments = reply.updated_input
            ruling = await self.guard.authorize(use, answer=Answer("yes"))
            allowed = reply
        if ruling.verdict is not ALLOW:
            return PermissionResultDeny(message=ruling.message, interrupt=ruling.ends_turn)
        return replace(allowed, updated_input=use.arguments | ruling.changes)


def _hook_reply(use: ToolUse, ruling: Ruling) -> dict[str, Any]:
    output: dict[str, Any] = {"hookEventName": "PreToolUse", "permissionDecision": ruling.verdict.value}
    if ruling.verdict is not ALLOW:
        output["permissionDecisionReason"] = ruling.question or ruling.message
    elif ruling.message:
        output["additionalContext"] = ruling.message
    if ruling.changes:
        output["updatedInput"] = use.arguments
    if ruling.ends_turn:
        return {"hookSpecificOutput": output, "continue_": False, "stopReason": ruling.message}
    return {"hookSpecificOutput": output}


def _anchored(rule: Rule) -> str:
    """The rule as it must be written on the command line, where `/path` is from the start directory."""
    path = rule.specifier or ""
    if rule.source.anchor and path.startswith("/") and not path.startswith("//"):
        return f"Read(/{globs.escape(rule.source.anchor.rstrip('/'))}{path})"
    return rule.text
