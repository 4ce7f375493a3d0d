"""The rules that are about a call as a whole: its tool, a parameter, a domain, an agent, a skill, or the whole line."""

from __future__ import annotations

import re

from sekisho.disk.globs import joins
from sekisho.effects.codes import Code
from sekisho.effects.parts import NEEDS_BARE_RULE, READ_ONLY
from sekisho.effects.tools import HAND_OFFS, PERSON, RESOURCE_TOOLS, TOOLS, UNKNOWN_TOOL
from sekisho.engine.decision import ASK, DENY, Reason, restriction
from sekisho.engine.modes import Mode
from sekisho.policy.domains import DOCUMENTATION, hosts_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.parts import Part
    from sekisho.engine.decision import Call, Context, Verdict
    from sekisho.policy.rulebook import Rulebook, ToolRules
    from sekisho.policy.rules import Rule


def stops(
    tool: str, call: Call, parts: Sequence[Part], rulebook: Rulebook, context: Context, mode: Mode
) -> list[Reason]:
    """The deny and ask rules against the whole call, and whether it needs a person."""
    deny, ask, _ = rulebook.for_tool(tool, mode == Mode.AUTO)
    reasons = []
    if deny.on_call:
        reasons.append(_stop(DENY, deny, deny.bare, tool, call, parts))
    if ask.on_call:
        is_sandboxed = context.sandboxed and mode != Mode.PLAN  # The sandbox stands in for a bare ask rule.
        reasons.append(_stop(ASK, ask, None if is_sandboxed else ask.bare, tool, call, parts))
    if tool in RESOURCE_TOOLS:
        deny, ask, _ = rulebook.for_tool(f"mcp__{call.input.get('server')}__")
        if deny.bare:
            reasons.append(restriction(DENY, Code.RULE, None, rule=deny.bare))
        if ask.bare:
            reasons.append(restriction(ASK, Code.RULE, None, rule=ask.bare))
    if TOOLS.get(tool, UNKNOWN_TOOL).kind is PERSON or tool in context.person_tools:
        reasons.append(Reason(ASK, Code.PERSON, None, tool))
    return [reason for reason in reasons if reason]


def _stop(
    verdict: Verdict, rules: ToolRules, bare: Rule | None, tool: str, call: Call, parts: Sequence[Part]
) -> Reason | None:
    if rule := bare or rules.for_parameters(call.input):
        return restriction(verdict, Code.RULE, None, rule=rule)
    if rules.specified and (rule := _naming_rule(tool, call, rules)):
        return restriction(verdict, Code.RULE, parts[0], rule=rule)
    line = call.input.get("command")
    if rules.restricting and line and (found := rules.restricting.for_line(line, parts)):
        return restriction(verdict, Code.RULE, found[1], rule=found[0])
    return None


def allowing_rule(tool: str, call: Call, allow: ToolRules, context: Context) -> Rule | None:
    """The allow rule that covers every command of the call: a bare one, or one that equals the line."""
    if allow.bare and not context.connects:
        return allow.bare
    if context.covering:
        return context.covering
    if allow.specified:
        return _naming_rule(tool, call, allow)
    line = call.input.get("command")
    return allow.allowing.for_line(line) if allow.allowing and line else None


def why_free(tool: str, part: Part, context: Context, mode: Mode) -> Code | None:
    """Why a call of a tool other than a shell needs no rule in any mode. Otherwise `part` is told what it lacks."""
    if context.connects:
        part.object(Code.CONNECTS, part.source, NEEDS_BARE_RULE)
    elif tool == "WebFetch":
        hosts, parsers_agree = hosts_of(part.hosts[0])
        return Code.DOCUMENTATION if parsers_agree and hosts[0] in DOCUMENTATION else None
    elif tool in HAND_OFFS and mode == Mode.AUTO:
        part.object(Code.TOOL, tool)  # The task is reviewed when it is handed off.
    return Code.FREE if part.kind is READ_ONLY and not part.files else None


def _naming_rule(tool: str, call: Call, rules: ToolRules) -> Rule | None:
    """The rule that names a call's domain, agent or skill."""
    value = call.input.get(TOOLS[tool].field) or ("general-purpose" if tool == "Agent" else "")
    if tool == "WebFetch":
        hosts, parsers_agree = hosts_of(value)
        found = (rules.for_host(host) for host in hosts)
        return next((rule for rule in found if rule and (parsers_agree or rule.restricts)), None)
    name, arguments = value.strip().lstrip("/"), call.input.get("args") or ""
    return next((rule for rule in rules.specified if _names(rule, tool, name, arguments)), None)


def _names(rule: Rule, tool: str, name: str, arguments: str) -> bool:
    pattern, names = (rule.specifier or "").lstrip("/"), [name]
    if rule.restricts and tool == "Agent":  # The host finds `general-purpose` by `General Purpose` too.
        pattern, *names = (re.sub(r"[\s_-]", "", text).lower() for text in (pattern, name))
    elif rule.restricts:  # A plugin's skill goes by `plugin:name` and by `name`.
        pattern, *names = (text.lower() for text in (pattern, name, name.rpartition(":")[2]))
    if pattern.removesuffix(" *").removesuffix(":*") in names:
        return True
    texts = names + [f"{one} {arguments}".strip() for one in names]
    return any(joins(pattern.split("*"), text) for text in texts)
