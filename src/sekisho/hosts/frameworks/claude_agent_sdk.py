"""The Claude Agent SDK: `options = Permissions(gate).guard(ClaudeAgentOptions(...))`.

The gate is a PreToolUse hook, since `can_use_tool` never sees a call that the client approves by itself.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sekisho.disk import globs
from sekisho.effects.tools import PERSON, TOOLS, UNKNOWN_TOOL
from sekisho.engine.decision import ALLOW, ASK, DENY
from sekisho.gate.hook_updates import update_permissions
from sekisho.gate.prompter import Answer
from sekisho.hosts.frameworks.extras import needs_extra
from sekisho.hosts.frameworks.guard import LOG, BoundedDict, Guard
from sekisho.hosts.frameworks.ruling import Ruling, ToolUse
from sekisho.policy.rules import Rule, RuleList, split_rules
from sekisho.sandbox.options import Options

with needs_extra("claude-agent-sdk"):
    from claude_agent_sdk import (
        ClaudeAgentOptions,
        HookMatcher,
        PermissionResult,
        PermissionResultAllow,
        PermissionResultDeny,
        PermissionUpdate,
        SandboxSettings,
        ToolPermissionContext,
    )
    from claude_agent_sdk.types import PermissionRuleValue

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate
    from sekisho.hosts.frameworks.declarations import Tools

PROMPT_SECONDS = 86_400  # the hook waits for the prompter, and a hook that times out blocks


class Permissions:
    """Puts a client's tools behind the gate. Declare yours under their full names, `mcp__server__tool`.

    Without a prompter on the gate, an ask goes to the options' own `can_use_tool`, with the question in
    `context.decision_reason`. For "don't ask again", return `context.suggestions` as `updated_permissions`.

    A misspelt declaration denies the first call and ends the turn. Only the tools of a server in this process can be
    checked for that.
    """

    def __init__(self, gate: Gate, tools: Tools | None = None, *, may_be_absent: Collection[str] = ()) -> None:
        self._guard = Guard(gate, tools, may_be_absent, built_in=True)

    def request(self, context: ToolPermissionContext) -> dict[str, Any] | None:
        """In `can_use_tool`, what to ask, as data. None if only the client has asked."""
        _, ruling = self._guard.waiting.get(context.tool_use_id, (None, None))
        return ruling.as_json() if ruling else None

    def guard(self, options: ClaudeAgentOptions | None = None) -> ClaudeAgentOptions:
        """A guarded copy of `options`. Options that are guarded already raise ValueError.

        - Their mode, rules and directories are put in force in the gate. Change the mode later with `gate.mode`: of the
          client's own modes, only `plan` and `dontAsk` count after the start.
        - The gate's `Read` deny rules are handed to the client, whose searches and `@file` mentions then leave those
          files out.
        - So are `sandbox.enabled` and `failIfUnavailable`. The sandbox's paths and domains come from the client's own
          settings.
        """
        options, gate = options or ClaudeAgentOptions(), self._guard.gate
        if any(map(_is_ours, (options.hooks or {}).get("PreToolUse", ()))):
            raise ValueError("these options are guarded already; guard the plain ones for each gate")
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
            sandbox=client.sandbox,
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
        self.sandbox = _sandbox_for(gate, options.sandbox)
        self.same_start = gate.world.real(gate.world.portable(str(options.cwd or ".")), gate.start) == gate.start

    def _read_rules(self) -> list[str]:
        rules = self.guard.gate.policy.rules
        return [_anchored(rule) for rule in rules if (rule.verdict, rule.tool) == ("deny", "Read")]

    async def on_prompt(self, payload: Any, _id: str | None, _context: object) -> Any:
        if not payload["prompt"].lstrip().startswith("<"):  # the client's own notices, such as a task's, are tagged
            self.guard.tell(payload["prompt"])
        return {}

    async def before_tool(self, payload: Any, _id: str | None, _context: object) -> Any:
        try:
            if not self.guard.is_checked:
                await self._check_declarations()
        except ValueError as error:
            LOG.error("sekisho: %s", error)
            return _hook_reply(self._use(payload), Ruling(DENY, f"Not run. {error}", ends_turn=True))
        use = self._use(payload)
        has_approval_flow = bool(self.options.can_use_tool or self.options.permission_prompt_tool_name)
        # The answer to a tool such as AskUserQuestion is more than a yes, so only the agent's own flow can give it.
        is_dialogue = TOOLS.get(use.name, UNKNOWN_TOOL).kind == PERSON
        ruling = await self.guard.authorize(use, defer=has_approval_flow and (self.guard.defers or is_dialogue))
        if ruling.changes:
            use.arguments = use.arguments | ruling.changes
        self.rulings[use.id] = use, ruling
        return _hook_reply(use, ruling)

    async def _check_declarations(self) -> None:
        """Only a server in this process shows its tools. Those of any other are taken to exist."""
        schemas: dict[str, Any] = {name: None for name in self.guard.tools if name.startswith("mcp__") or name in TOOLS}
        servers = self.options.mcp_servers if isinstance(self.options.mcp_servers, dict) else {}
        for server, config in servers.items():
            prefix = f"mcp__{server}__"
            if config.get("type") == "sdk" and any(name.startswith(prefix) for name in schemas):
                listed = await _tools_of(config)
                schemas = {name: schema for name, schema in schemas.items() if not name.startswith(prefix)}
                schemas |= {prefix + re.sub(r"[^\w-]", "_", tool.name): tool.input_schema for tool in listed}
        self.guard.check_declarations(lambda: schemas)

    def _use(self, payload: Any) -> ToolUse:
        use = ToolUse(payload["tool_name"], payload["tool_input"], payload["tool_use_id"], cwd=payload["cwd"])
        if payload.get("agent_id"):
            use.agent = payload.get("agent_type")
        if payload.get("permission_mode") in ("plan", "dontAsk"):  # The client's mode counts only where it is stricter.
            use.mode = payload["permission_mode"]
        # What the rules allow, the user allowed in a sandbox.
        is_sandboxed = (self.sandbox or {}).get("enabled") or self.guard.gate.policy.switch("sandbox", "enabled")
        use.needs_person = bool(is_sandboxed and use.name == "Bash" and use.arguments.get("dangerouslyDisableSandbox"))
        use.search_is_filtered = use.name == "Grep" and self.same_start and self._read_rules() == self.unreadable
        return use

    async def can_use_tool(self, name: str, input: dict[str, Any], context: ToolPermissionContext) -> PermissionResult:
        """The client asks for our ask, and also for its own ask rules and checks."""
        use, ruling = self.rulings.pop(context.tool_use_id, (ToolUse(name, None), Ruling(ASK)))
        if ruling.verdict is ALLOW and ruling.by_person and (use.name, use.arguments) == (name, input):
            return PermissionResultAllow()
        use = replace(use, name=name, arguments=input)
        context = replace(context, decision_reason=ruling.question or context.decision_reason)
        dont_ask_again = _suggestion(ruling)
        if ruling.requests:  # The client's own suggestions would not silence the gate.
            context = replace(context, suggestions=[dont_ask_again] if dont_ask_again else [])
        if self.options.can_use_tool is None:
            ruling = await self.guard.authorize(replace(use, needs_person=True))
            allowed = PermissionResultAllow()
        else:
            reply = await self.options.can_use_tool(name, input, context)
            if not isinstance(reply, PermissionResultAllow):
                await self.guard.authorize(use, answer=Answer("no"))  # This puts the refusal in the journal.
                return reply
            ruling, allowed = await self._approve(use, reply, dont_ask_again)
        if ruling.verdict is not ALLOW:
            return PermissionResultDeny(message=ruling.message, interrupt=ruling.ends_turn)
        return replace(allowed, updated_input=use.arguments | ruling.changes)

    async def _approve(
        self, use: ToolUse, reply: PermissionResultAllow, dont_ask_again: PermissionUpdate | None
    ) -> tuple[Ruling, PermissionResultAllow]:
        """Take a yes from the agent's own flow. Also returns the reply without what is the gate's to keep."""
        updates = reply.updated_permissions or []
        answer = Answer("always" if dont_ask_again in updates else "yes")
        if reply.updated_input not in (None, use.arguments):
            # The program has edited the call, or put in a dialogue's answers. Its yes is for the call as edited.
            self.guard.waiting.pop(use.id, None)
            use.arguments, use.id = reply.updated_input, ""
        ruling = await self.guard.authorize(use, answer=answer)
        others = [update for update in updates if update != dont_ask_again]
        if ruling.verdict is ALLOW:
            # The client saves these where they ask to be saved, so the gate only keeps them for the session.
            for_session = [update.to_dict() | {"destination": "session"} for update in others]
            for notice in update_permissions(self.guard.gate, for_session):
                LOG.warning("sekisho: %s", notice)
        return ruling, replace(reply, updated_permissions=others or None)


def _is_ours(matcher: HookMatcher) -> bool:
    return any(isinstance(getattr(hook, "__self__", None), _Client) for hook in matcher.hooks)


async def _tools_of(server: Any) -> list[Any]:
    from mcp import Client  # It comes with the SDK, and only an agent with declared tools needs it.

    async with Client(server["instance"]) as client:
        return (await client.list_tools()).tools


def _sandbox_for(gate: Gate, given: SandboxSettings | None) -> SandboxSettings | None:
    """The client runs the commands, and may not read the settings in which the gate finds that a sandbox is a must."""
    if gate.policy.broken:
        return given  # The gate then allows nothing by itself.
    options = Options(gate.policy)
    if not (options.enabled and options.fail_if_unavailable):
        return given
    required: SandboxSettings = {**(given or {}), "enabled": True, "failIfUnavailable": True}
    if not options.allow_unsandboxed:
        required["allowUnsandboxedCommands"] = False
    return required


def _suggestion(ruling: Ruling) -> PermissionUpdate | None:
    """The gate's "don't ask again", in the form of the client's own suggestions."""
    grants = [request.grant for request in ruling.requests if request.grant]
    rules = [Rule(text, "allow") for grant in grants for text in grant.saved + grant.session]
    if not rules:
        return None
    values = [PermissionRuleValue(rule.tool, rule.specifier) for rule in rules]
    is_saved = any(grant.saved for grant in grants)
    return PermissionUpdate("addRules", values, "allow", destination="localSettings" if is_saved else "session")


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
