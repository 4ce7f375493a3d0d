"""The order of a decision: the tool's rules, then each part's restrictions, then what permits it."""

from __future__ import annotations

import gc
import re
from operator import attrgetter

from sekisho.disk.globs import joins
from sekisho.disk.world import CannotLook
from sekisho.effects import tools
from sekisho.effects.model import READ_ONLY
from sekisho.effects.tools import (
    FORMER_NAMES,
    HAND_OFFS,
    PERSON,
    POWERSHELL,
    RESOURCE_TOOLS,
    TOOLS,
    UNKNOWN_TOOL,
    Malformed,
)
from sekisho.engine.decision import ALLOW, ASK, DENY, Call, Context, Decision, Reason
from sekisho.engine.modes import is_available, reviews_plans
from sekisho.engine.permit import Permit
from sekisho.engine.restrict import firm, restriction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.world import World
    from sekisho.effects.model import Part
    from sekisho.engine.decision import Verdict
    from sekisho.policy.rulebook import Rulebook, ToolRules
    from sekisho.policy.rules import Rule


_LONG = 20_000
_PARENT = attrgetter("parent")


def decide(call: Call, rulebook: Rulebook, context: Context) -> Decision:
    command = call.input.get("command") if type(call.input) is dict else None
    if type(command) is str and len(command) > _LONG and gc.isenabled():
        gc.disable()  # the collector would go over the growing tree again and again, making time more than linear
        try:
            return decide(call, rulebook, context)
        finally:
            gc.enable()
    policy, world = rulebook.policy, rulebook.world.for_decision()
    mode = context.mode if is_available(context.mode, policy) else "default"
    parts: list[Part] = []
    try:
        if not isinstance(call.tool, str) or not call.tool:
            raise Malformed("the tool's name is missing")
        if not hasattr(call.input, "keys"):
            raise Malformed("the tool's input must be an object")
        if call.cwd is not None and (not isinstance(call.cwd, str) or "\0" in call.cwd):
            raise Malformed("`cwd` must be a path")
        name = FORMER_NAMES.get(call.tool, call.tool)
        start = rulebook.start
        cwd = world.real(world.portable(call.cwd), start) if call.cwd and call.cwd != start else start
        parts = tools.parts_of(name, call.input, cwd, start, world)
        if name == "Grep" and not context.search_is_filtered:
            from sekisho.disk.walk import Tree

            for file in parts[0].files:
                file.tree = context.search_tree or Tree()
        reasons = _judge(name, call, parts, rulebook, context, mode, world)
    except Malformed as error:
        reasons = [firm(DENY, "malformed", None, str(error))]
    except CannotLook as error:
        reasons = [firm(ASK, "cannot-look", None, str(error))]
    except RecursionError:
        reasons = [firm(ASK, "too-deep", None)]
    if policy.broken:
        reasons.insert(0, firm(ASK, "broken-settings", None, str(policy.broken[0])))
    for reason in reasons:
        if reason.verdict is not ALLOW:
            if reason.rule and (hint := policy.hint(reason.rule)):
                reason.hint = f"{reason.hint} {hint}".strip()
            if mode == "dontAsk":
                reason.verdict = DENY
    return Decision(call, mode, reasons, parts, policy.problems)


def _judge(
    name: str, call: Call, parts: list[Part], rulebook: Rulebook, context: Context, mode: str, world: World
) -> list[Reason]:
    if name == "EndConversation":
        return [Reason(ALLOW, "free", None)]
    kind = TOOLS.get(name, UNKNOWN_TOOL).kind
    line = call.input.get("command") if kind <= POWERSHELL else None
    deny, ask, allow = rulebook.for_tool(name, mode == "auto")
    sandboxed = context.sandboxed and mode != "plan"

    reasons: list[Reason] = []
    if deny.on_call and (reason := _against_call(DENY, deny, name, call, parts, line, deny.bare)):
        reasons.append(reason)
    if ask.on_call and (reason := _against_call(ASK, ask, name, call, parts, line, None if sandboxed else ask.bare)):
        reasons.append(reason)
    if name in RESOURCE_TOOLS:
        server = rulebook.for_tool(f"mcp__{call.input.get('server')}__")
        reasons += [firm(v, "rule", None, rule=r.bare) for v, r in zip((DENY, ASK), server, strict=False) if r.bare]
    if kind == PERSON or name in context.person_tools:
        reasons.append(Reason(ASK, "person", None, name))

    permit = None
    if not reasons:
        whole = (None if context.connects else allow.bare) or context.covering
        if allow.specified and not whole:
            whole = _specified(name, call, allow)
        if line and allow.grants and not whole:
            whole = allow.grants.for_line(line)
        standing = "sandboxed" if sandboxed else "" if line or whole else _needs_nothing(name, parts[0], context, mode)
        permit = Permit(reasons, rulebook, allow, mode, world, whole, standing)
        if mode == "plan":
            permit.reviews = bool(line) and reviews_plans(rulebook.policy)
            if context.plan_bypasses and is_available("bypassPermissions", rulebook.policy):
                permit.mode = "bypassPermissions"
    restricting = [(DENY, deny)] if deny.on_parts else []
    if ask.on_parts:
        restricting.append((ASK, ask))
    parents = set(map(_PARENT, parts)) if len(parts) > 1 else ()
    for part in parts:
        if reason := restriction(part, restricting, rulebook, line is not None, world):
            reasons.append(reason)
        if permit:
            permit.part(part, part in parents, reason is not None)
    return reasons or [Reason(ALLOW, "read-only", None)]


def _against_call(
    verdict: Verdict, rules: ToolRules, name: str, call: Call, parts: list[Part], line: str | None, bare: Rule | None
) -> Reason | None:
    """The deny or ask rule that is about the whole call."""
    if rule := bare or rules.for_parameters(call.input):
        return firm(verdict, "rule", None, rule=rule)
    if rules.specified and (rule := _specified(name, call, rules)):
        return firm(verdict, "rule", parts[0], rule=rule)
    if rules.bans and line and (found := rules.bans.for_line(line, parts)):
        return firm(verdict, "rule", found[1], rule=found[0])
    return None


def _needs_nothing(name: str, part: Part, context: Context, mode: str) -> str:
    """The reason code of a call that passes without a rule, whatever the mode."""
    if context.connects:
        part.why = ("connects", part.source)
    elif name == "WebFetch":
        from sekisho.policy.domains import DOCUMENTATION, hosts_of

        hosts, agreed = hosts_of(part.hosts[0])
        return "documentation" * (agreed and hosts[0] in DOCUMENTATION)
    if name in HAND_OFFS and mode == "auto":
        part.refuse("tool", name)  # the task is reviewed at hand-off
    return "free" * (part.nature == READ_ONLY and not part.files)


def _specified(name: str, call: Call, rules: ToolRules) -> Rule | None:
    """The rule that names a call's domain, agent or skill."""
    field = TOOLS[name].field
    value = call.input.get(field) or "general-purpose" * (name == "Agent")
    if name == "WebFetch":
        from sekisho.policy.domains import hosts_of

        hosts, agreed = hosts_of(value)
        found = (rules.for_host(host) for host in hosts)
        return next((rule for rule in found if rule and (agreed or rule.verdict != "allow")), None)
    arguments = call.input.get("args") or ""
    for rule in rules.specified:
        pattern, texts = (rule.specifier or "").lstrip("/"), [value.strip().lstrip("/")]
        if rule.verdict != "allow" and name == "Agent":  # the host finds `general-purpose` by `General Purpose` too
            pattern, *texts = (re.sub(r"[\s_-]", "", text).lower() for text in (pattern, *texts))
        elif rule.verdict != "allow":  # a plugin's skill goes by `plugin:name` and by `name`
            pattern, *texts = (text.lower() for text in (pattern, *texts, texts[0].rpartition(":")[2]))
        stem = pattern.removesuffix(" *").removesuffix(":*")
        for text in texts:
            if text == stem or any(joins(pattern.split("*"), one) for one in (text, f"{text} {arguments}".strip())):
                return rule
    return None
