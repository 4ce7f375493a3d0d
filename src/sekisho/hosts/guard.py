"""The guard: in every mode, a call that does harm which cannot be undone is for a person to approve."""

from __future__ import annotations

from sekisho.disk.world import CannotLook
from sekisho.effects.codes import Code
from sekisho.engine.decide import decide
from sekisho.engine.decision import ASK, Call, Context, restriction
from sekisho.history.conversation import Conversation
from sekisho.policy.rulebook import Rulebook
from sekisho.review.guard import irreversible_harms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.engine.decision import Decision
    from sekisho.policy.rules import Rule
    from sekisho.review.finding import Harm

_REMEDY = "To allow it for good, you can add an allow rule that names this action."


def guarded(decision: Decision, rulebook: Rulebook, conversation: Conversation) -> Decision | None:
    """An ask in place of `decision`, or None if the guard has nothing against the call."""
    try:
        harms = irreversible_harms(decision, rulebook, conversation)
        harm = next((harm for harm in harms if not _is_allowed_by_name(harm, decision.call, rulebook)), None)
    except CannotLook as error:
        return decision.with_reasons([restriction(ASK, Code.CANNOT_LOOK, None, str(error))])
    if harm is None:
        return None
    reason = restriction(ASK, Code.HARM, harm.part, f"{harm.why}, and that cannot be undone")
    return decision.with_reasons([reason.changed(hint=_REMEDY)])


def _is_allowed_by_name(harm: Harm, call: Call, rulebook: Rulebook) -> bool:
    """`Bash(git push --force *)` names a force push. `Bash(git *)` covers one too, but was not written for it."""
    rules = (rule for rule in rulebook.policy.rules if rule.verdict == "allow" and rule.tool == call.tool)
    return any(_covers(rule, harm, call, rulebook) and _names(rule, harm, call, rulebook) for rule in rules)


def _covers(rule: Rule, harm: Harm, call: Call, rulebook: Rulebook) -> bool:
    alone = rulebook.policy.extended()
    alone.rules = [rule]
    allowing = Rulebook(alone, rulebook.start, rulebook.world).for_tool(call.tool)[2].allowing
    return bool(allowing and (allowing.for_part(harm.part) or allowing.for_line(call.input["command"])))


def _names(rule: Rule, harm: Harm, call: Call, rulebook: Rulebook) -> bool:
    """Whether the rule's own words, read as a command, already do that harm."""
    words = rule.specifier or ""
    if "*" not in words:
        return True
    command = words if words.endswith("/*") else words.removesuffix(":*").removesuffix("*")
    as_command = decide(Call(call.tool, {"command": command}, call.cwd), rulebook, Context())
    return any(other.hazard is harm.hazard for other in irreversible_harms(as_command, rulebook, Conversation()))
