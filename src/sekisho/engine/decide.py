"""The one function that decides a call. It writes nothing, prints nothing and never raises for a model's input.

The order is: the rules about the call as a whole; then, for each part, what restricts it (`restrict.py`); then what
permits it (`permit.py`). The strictest reason is the verdict.

What must hold: restrictions see every part, suspected ones too, while only `Permit.of_proven` allows a part for what it
does.
"""

from __future__ import annotations

from sekisho.analysis.calls import analyse
from sekisho.disk.walk import Tree
from sekisho.disk.world import CannotLook
from sekisho.effects.codes import Code
from sekisho.effects.line import Setting
from sekisho.effects.proof import Proven
from sekisho.effects.tools import FORMER_NAMES, TOOLS, UNKNOWN_TOOL, Malformed
from sekisho.engine import whole_call
from sekisho.engine.decision import ALLOW, ASK, DENY, Decision, Reason, restriction
from sekisho.engine.modes import Mode, is_available, reviews_plans
from sekisho.engine.outlook import Outlook
from sekisho.engine.permit import Permit
from sekisho.engine.restrict import Restrictions
from sekisho.engine.undo_store import against_search

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.proof import Analysis
    from sekisho.engine.decision import Call, Context
    from sekisho.policy.policy import Policy
    from sekisho.policy.rulebook import Rulebook, ToolRules


def decide(call: Call, rulebook: Rulebook, context: Context) -> Decision:
    policy = rulebook.policy
    mode = context.mode if is_available(context.mode, policy) else Mode.DEFAULT
    analysis, reasons = _examine(call, rulebook, context, mode, as_if_empty=False)
    if rulebook.world.is_remote and reasons[0].code is Code.CANNOT_LOOK and reasons[0].part is None:
        # The look has cut the work short. A deny must still stand, or a person's yes could pass it.
        analysis, by_text = _examine(call, rulebook, context, mode, as_if_empty=True)
        reasons += [reason for reason in by_text if reason.verdict is not ALLOW]
    if policy.broken:
        reasons.insert(0, restriction(ASK, Code.BROKEN_SETTINGS, None, str(policy.broken[0])))
    for index, reason in enumerate(reasons):
        if reason.verdict is not ALLOW:
            reasons[index] = _final(reason, policy, mode)
    return Decision(call, mode, reasons, analysis, policy.problems)


def _examine(
    call: Call, rulebook: Rulebook, context: Context, mode: Mode, as_if_empty: bool
) -> tuple[Analysis | None, list[Reason]]:
    analysis = None
    try:
        _check_shape(call)
        tool, setting = FORMER_NAMES.get(call.tool, call.tool), setting_of(call.cwd, rulebook)
        setting.outlook = Outlook(rulebook, tool, context, mode)
        if as_if_empty:
            setting.world = setting.world.as_if_empty()
        analysis = analyse(tool, context.paths.real_input(tool, call.input) if context.paths else call.input, setting)
        if tool == "Grep" and not context.search_is_filtered:
            for file in analysis.all_parts[0].files:
                file.tree = context.search_tree or Tree()
        reasons = _judge(tool, call, analysis, rulebook, setting, context, mode)
        if tool == "Grep" and context.search_is_filtered:
            reasons += against_search(analysis.all_parts[0], rulebook, setting.world)
        if setting.world.may_hide_links:
            from sekisho.engine.remote import against_links  # No hook has a remote disk.

            reasons += against_links(analysis.all_parts, tool, rulebook, mode)
    except Malformed as error:
        reasons = [restriction(DENY, Code.MALFORMED, None, str(error))]
    except CannotLook as error:
        reasons = [restriction(ASK, Code.CANNOT_LOOK, None, str(error))]
    except RecursionError:
        reasons = [restriction(ASK, Code.TOO_DEEP, None)]
    return analysis, reasons


def setting_of(cwd: str | None, rulebook: Rulebook) -> Setting:
    """The setting for one call that is made in `cwd`, or else in the start directory."""
    world, start = rulebook.world.for_decision(), rulebook.start
    real = world.real(world.portable(cwd), start) if cwd and cwd != start else start
    return Setting(real, start, world, rulebook.catalogue)


def _check_shape(call: Call) -> None:
    if not isinstance(call.tool, str) or not call.tool:
        raise Malformed("the tool's name is missing")
    if not hasattr(call.input, "keys"):
        raise Malformed("the tool's input must be an object")
    if call.cwd is not None and (not isinstance(call.cwd, str) or "\0" in call.cwd):
        raise Malformed("`cwd` must be a path")


def _final(reason: Reason, policy: Policy, mode: Mode) -> Reason:
    """An ask or a deny, with the user's hint for its rule, and as a deny if nobody can be asked."""
    if reason.rule and (hint := policy.hint(reason.rule)):
        reason = reason.changed(hint=f"{reason.hint} {hint}".strip())
    return reason.changed(verdict=DENY) if mode == Mode.DONT_ASK else reason


def _judge(
    tool: str, call: Call, analysis: Analysis, rulebook: Rulebook, setting: Setting, context: Context, mode: Mode
) -> list[Reason]:
    if tool == "EndConversation":
        return [Reason(ALLOW, Code.FREE, None)]
    deny, ask, allow = rulebook.for_tool(tool, mode == Mode.AUTO)
    is_shell = TOOLS.get(tool, UNKNOWN_TOOL).is_shell and "command" in call.input
    restrictions = Restrictions(deny, ask, rulebook, setting, is_shell)
    if stops := whole_call.stops(tool, call, analysis.all_parts, rulebook, context, mode):
        return stops + [reason for reason in map(restrictions.against, analysis.all_parts) if reason]
    permit = Permit(rulebook, allow, setting.world, *_mode_in_effect(mode, is_shell, rulebook.policy, context))
    _add_grounds(permit, tool, call, analysis, allow, context, mode)
    if isinstance(analysis, Proven):
        reasons = _judge_proven(analysis, restrictions, permit)
    else:
        reasons = [restrictions.against(part) or permit.of_obstacle(part) for part in analysis.obstacles]
    for part in analysis.suspected:
        stop = restrictions.against(part)
        reasons += [stop] if stop else permit.against_suspected(part, is_all_we_know=not isinstance(analysis, Proven))
    return _without_repeats(reasons) if len(reasons) > 1 else reasons


def _judge_proven(proof: Proven, restrictions: Restrictions, permit: Permit) -> list[Reason]:
    reasons: list[Reason] = []
    parents = {part.parent for part in proof.parts} if len(proof.parts) > 1 else ()
    for part in proof.parts:
        if stop := restrictions.against(part):
            reasons.append(stop)
            permit.note_stopped(part)
        else:
            reasons += permit.of_proven(proof, part, has_children=part in parents)
    return reasons or [Reason(ALLOW, Code.READ_ONLY, None)]


def _mode_in_effect(mode: Mode, is_shell: bool, policy: Policy, context: Context) -> tuple[Mode, bool]:
    """The mode whose table applies, and whether a reviewer is at hand."""
    if mode != Mode.PLAN:
        return mode, mode == Mode.AUTO
    if context.plan_bypasses and is_available(Mode.BYPASS, policy):
        return Mode.BYPASS, False
    return mode, is_shell and reviews_plans(policy)


def _add_grounds(
    permit: Permit, tool: str, call: Call, analysis: Analysis, allow: ToolRules, context: Context, mode: Mode
) -> None:
    """Tell `permit` what lets the call through as a whole, if anything does."""
    permit.whole_rule = whole_call.allowing_rule(tool, call, allow, context)
    if context.sandboxed and mode != Mode.PLAN:
        permit.needs_nothing = Code.SANDBOXED
    elif not permit.whole_rule and not TOOLS.get(tool, UNKNOWN_TOOL).is_shell:
        permit.needs_nothing = whole_call.why_free(tool, analysis.all_parts[0], context, mode)


def _without_repeats(reasons: list[Reason]) -> list[Reason]:
    """A command is judged once for each way in which it can run, and often comes out the same."""
    unique: dict[object, Reason] = {}
    for reason in reasons:
        part = reason.part
        command: object = part.span if part else None
        if part and reason.verdict is not ALLOW:  # A person must see each way of running it that is stopped.
            command = (part.span, part.cwd, *part.argv)
        unique.setdefault((reason.verdict, reason.code, reason.subject, reason.rule, command), reason)
    return list(unique.values())
