"""What would change an answer: the narrowest rules, each tried before it is offered, or another wording."""

from __future__ import annotations

from sekisho.disk.world import FOLDER, is_under
from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES, LIST
from sekisho.engine.decide import decide
from sekisho.engine.decision import ALLOW
from sekisho.policy.domains import hosts_of
from sekisho.policy.generate import command_rule, is_fit, path_rule, wrapped
from sekisho.policy.rulebook import Rulebook
from sekisho.policy.rules import BadRule, Rule, RuleList, is_server
from sekisho.syntax.sketch import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sekisho.effects.files import File
    from sekisho.effects.parts import Part
    from sekisho.engine.decision import Context, Decision, Reason

_ROUNDS = 3
_MAX_RULES = 20

REWORDINGS = {
    Code.GLOB_OPTION: "Quote the pattern, or start it with ./",
    Code.GIT_MOVED: "Run git from the project's folder, and give it paths instead.",
    Code.UNKNOWN_ARGUMENT: "Write the value out, or put -- before it.",
    Code.UNKNOWN_FILE: "Write the path out.",
    Code.UNKNOWN_PROGRAM: "Write the program's name out.",
    Code.UNKNOWN_SCRIPT: "Write the code out.",
    Code.INPUT_AFTER_CD: "Give the file as an operand, or by its full path.",
    Code.REDIRECT_EXPANDS: "Write the path out in full.",
    Code.NEW_LINK: "Make the link in a call of its own.",
    Code.TAINTED: "Leave that change out, or make it in a call of its own.",
    Code.STARTED_BY_READER: "List the files first, then run the command on them by name.",
    Code.CRITICAL: "Name what to remove inside it instead.",
    Code.PLAN: "Leave plan mode first.",
    Code.SYNTAX: "Fix the syntax.",
    Code.UNPROVEN: "Write the commands out plainly, or put them in a script.",
    Code.UNSUPPORTED: "Use plainer shell syntax.",
}


def rules_for(reason: Reason, decision: Decision, rulebook: Rulebook) -> list[str] | None:
    """The allow rules that would lift one reason; None if no rule can, or none that is fit to save."""
    part, tool = reason.part, decision.call.tool
    if reason.is_restriction or part is None or reason.code is Code.PLAN:
        return None
    if reason.file:
        rules = _path_rules(reason.file, part, rulebook)
    elif tool == "WebFetch":
        rules = [wrapped(tool, "domain:" + hosts_of(part.hosts[0])[0][0])]
    elif tool == "Skill":
        name = str(decision.call.input.get("skill"))
        rules = [] if "*" in name else [wrapped(tool, name)]
    elif reason.code is Code.TOOL:
        names_many = "*" in tool or tool == "Monitor" or is_server(tool)
        rules = [] if names_many else [tool]
    else:
        while reason.code is Code.STARTED_BY_READER and part.parent:
            part = part.parent
        rule = command_rule(part, "Bash" if tool == "Monitor" else tool, decision.parts)
        return [rule] if rule else None
    return rules if rules and all(map(is_fit, rules)) else None


def _path_rules(file: File, part: Part, rulebook: Rulebook) -> list[str]:
    """One for each name that the file goes by. None is offered for all of the home folder, or for more."""
    world = rulebook.world
    moves_there = part.command is not None and part.command.spec.entry.changes_directory
    is_folder = world.kind(file.path) == FOLDER or (file.access is LIST and moves_there)
    if file.doubt or not is_known(file.text) or is_under(world.real(world.home), file.path):
        return []
    governing = "Edit" if file.access in CHANGES else "Read"
    return [path_rule(governing, path, rulebook.start, world.home, is_folder) for path in file.trail]


def silencing_rules(decision: Decision, rulebook: Rulebook, context: Context) -> list[str] | None:
    """The rules that together turn `decision` into an allow; None if there are none."""
    rules: dict[str, Rule] = {}
    for _ in range(_ROUNDS):  # Allowing a command can bring up its files, or a command that it starts.
        known = len(rules)
        for reason in decision.reasons:
            if reason.verdict is ALLOW:
                continue
            found = rules_for(reason, decision, rulebook)
            if found is None or len(rules) > _MAX_RULES:
                return None
            try:
                rules.update({text: Rule(text, RuleList.ALLOW) for text in found})
            except BadRule:
                return None
        decision = _tried(rules.values(), decision, rulebook, context)
        if decision.verdict is ALLOW:
            return list(rules)
        if len(rules) == known:
            break
    return None


def allows_with(rules: Iterable[Rule], decision: Decision, rulebook: Rulebook, context: Context) -> bool:
    return _tried(rules, decision, rulebook, context).verdict is ALLOW


def _tried(rules: Iterable[Rule], decision: Decision, rulebook: Rulebook, context: Context) -> Decision:
    return decide(decision.call, Rulebook(rulebook.policy.extended(rules), rulebook.start, rulebook.world), context)


def remedy(decision: Decision, rulebook: Rulebook, context: Context) -> str | None:
    """One line of advice for the user."""
    reason, policy = decision.deciding, rulebook.policy
    if decision.verdict is ALLOW:
        return None
    if reason.code is Code.BLOCKED:
        return None  # Its hint says what would clear it.
    if reason.rule and reason.code is not Code.COULD_MATCH:
        return None if reason.hint else f"Only removing or narrowing that {reason.rule.verdict} rule changes this."
    if policy.held and allows_with(policy.held, decision, rulebook, context):
        return "A rule of this project allows it, once the folder is trusted: sekisho trust"
    if rules := silencing_rules(decision, rulebook, context):
        noun = "rules" if len(rules) > 1 else "rule"
        return f"To allow it, add the {noun}: {'  '.join(rules)}"
    return REWORDINGS.get(Code.UNKNOWN_ARGUMENT if reason.code is Code.COULD_MATCH else reason.code)
