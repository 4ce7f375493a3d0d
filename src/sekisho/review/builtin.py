"""The built-in reviewer. It blocks the harm that it recognises, clears routine work, and is otherwise unsure.

What must hold: a call is cleared only through `_judge_proven`, which takes a `Proven`. Suspected parts, and the
commands in the project's own scripts, can only add harms and doubts.
"""

from __future__ import annotations

from itertools import islice

from sekisho.disk.world import TooManyFiles
from sekisho.effects.parts import OTHER
from sekisho.effects.proof import Proven
from sekisho.effects.tools import READER, WRITER, tool_named
from sekisho.engine.decision import ASK
from sekisho.engine.modes import Mode
from sekisho.engine.prose import label
from sekisho.programs.actions import OWN_CODE, Action, Hazard, Unsure
from sekisho.programs.task_files.recipes import UNKNOWN
from sekisho.review import approvals
from sekisho.review.asked import why_lifted
from sekisho.review.code.written import check_written_code
from sekisho.review.finding import BLOCK, CLEAR, PERSON, UNSURE, Finding, Harm, Scope
from sekisho.review.hazards import harms_in
from sekisho.review.limits.calls import deeds_handed_on, deeds_of, objection
from sekisho.review.lists import BY_LABEL, HARD
from sekisho.review.progress import Doubt, is_too_long
from sekisho.review.routine.commands import check_command
from sekisho.review.routine.files import check_files
from sekisho.review.routine.outgoing import check_carried
from sekisho.review.routine.own_code import follow_script_file
from sekisho.review.routine.packages import check_manifests
from sekisho.review.routine.scripts import check_stays_in_project
from sekisho.review.routine.tasks import follow_tasks
from sekisho.review.routine.tools import check_tool
from sekisho.review.variables import BUILD_MODE, cause_in, programs_in, reconfigures, set_for_later
from sekisho.syntax.sketch import is_known
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.parts import Part
    from sekisho.engine.decision import Decision, Reason
    from sekisho.programs.model import Language
    from sekisho.review.progress import Review, Script

MAX_PARTS = 5000
# What plan mode may clear.
_LOOKING = frozenset(
    (
        *(Action.INSPECT, Action.READ_ELSEWHERE, Action.DOWNLOAD, Action.FETCH, Action.START, Action.START_PACKAGE),
        *(Action.TEST, Action.LINT, Action.RUN, Action.RUN_TASK),
    )
)


def review_call(decision: Decision, review: Review) -> Finding:
    """Judge what the engine has left for review. Raises CannotLook if a look at the disk fails."""
    if is_too_long(decision.parts):
        return Finding(PERSON, "it is too long to review")
    review.parts += decision.parts
    review.areas.new_worktrees += review.state.notes.get("worktrees", ())
    reviewed = _under_review(decision)
    proof = decision.proof
    if proof:
        _judge_proven(proof, reviewed, decision.reasons, review)
    else:
        review.origin = next(iter(reviewed), None)
        review.doubt("it uses shell syntax whose outcome cannot be told for sure")
    for part in decision.analysis.suspected if decision.analysis else ():
        if proof is None or any(_contains(one, part) for one, only_files in reviewed.items() if not only_files):
            review.harms += [(harm, part) for harm in _harms_standing(part, review, proof is not None)]
    _judge_scripts(review, start=0)
    judged = len(review.scripts)
    _judge_whole_call(list(reviewed), decision.parts, review)
    _judge_scripts(review, start=judged)  # These are the commands in the agent's source files.
    return _finding(decision.mode, review)


def _under_review(decision: Decision) -> dict[Part, bool]:
    """Each part, and whether only its files are in question, since a rule or the mode has let the command through."""
    found: dict[Part, bool] = {}
    for reason in decision.reasons:
        if reason.is_reviewable and reason.part:
            found[reason.part] = found.get(reason.part, True) and reason.file is not None
    return found


def _contains(outer: Part, inner: Part) -> bool:
    return outer.span[0] <= inner.span[0] and inner.span[1] <= outer.span[1]


def _harms_standing(part: Part, review: Review, is_proven: bool) -> list[Harm]:
    """In a proven line, the state of the project may show that a hazard is none."""
    harms = list(harms_in(part, review))
    lifts = part.command.spec.entry.lifts_hazard if part.command else None
    if harms and is_proven and lifts and not part.remote and lifts(part, review):
        return [harm for harm in harms if harm.hazard is not review.classified(part)[1]]
    return harms


def _judge_proven(proof: Proven, reviewed: dict[Part, bool], reasons: Sequence[Reason], review: Review) -> None:
    """With no `reasons`, the proof is that of a script which the agent wrote."""
    review.proven = proof.parts
    children: dict[Part, list[Part]] = {}
    for part in proof.parts:
        if part.parent:
            children.setdefault(part.parent, []).append(part)
    # What an ask rule has caught is for the person, also when the wrapper around it is for review.
    seen = {reason.part for reason in reasons if reason.rule and reason.verdict is ASK}
    for top, only_files in reviewed.items():
        if reasons:
            review.origin = top
        pending = [(top, not only_files)]
        for part, must_be_routine in pending:
            if part in seen:
                continue
            started = _judge_part(part, must_be_routine, children.get(part, ()), review)
            if not only_files:
                seen.add(part)
                pending += [(child, child in started) for child in children.get(part, ())]


def _judge_part(part: Part, must_be_routine: bool, children: Sequence[Part], review: Review) -> Sequence[Part]:
    """Returns the children that must be routine too. The others are still searched for harm."""
    harms = _harms_standing(part, review, is_proven=True)
    review.harms += [(harm, review.origin) for harm in harms]
    started: Sequence[Part] = ()
    kind = tool_named(review.call.tool).kind
    try:
        if must_be_routine and not harms and tool_named(review.call.tool).is_shell:
            started = check_command(part, children, review)
        elif must_be_routine and not harms and kind not in (READER, WRITER):
            check_tool(part, review)
    except Unsure as why:
        _note_unsure(why, part, review)
    except (TooManyFiles, RecursionError):
        review.doubt("it reaches too far to follow")
    check_files(part, review)
    return started


def _note_unsure(why: Unsure, part: Part, review: Review, script: str = "") -> None:
    if why.hazard:
        review.harms.append((Harm(why.hazard, part, str(why)), review.origin))
        return
    top = part
    while top.parent and top is not review.origin:
        top = top.parent
    is_in_script = top is not review.origin and review.origin not in review.restated
    if not tool_named(review.call.tool).is_shell:
        scope = approvals.of_tool(review.call.tool, review.call.input)
    elif script and review.origin:
        scope = approvals.of_command(review.origin, review, script, part.source)
    else:
        scope = approvals.of_command(part, review)
    line = label(top).replace(UNKNOWN, "…")
    review.doubt(f"its script runs `{line[:100]}`, and {why}" if is_in_script else str(why), scope)
    review.done.append((part, review.action_of(part)))  # The user's limits still apply once a yes is remembered.
    review.runs_code = True


def _judge_scripts(review: Review, start: int) -> None:
    for script in islice(review.scripts, start, None):  # The list grows while it is read.
        _judge_script(script, review)


def _judge_script(script: Script, review: Review) -> None:
    review.origin = script.origin
    analysis = review.decide_inner("Bash", {"command": script.text}, script.cwd).analysis
    if analysis is None or len(review.parts) > MAX_PARTS:
        review.doubt("its scripts are too long to follow")
        return
    if script.is_own:
        sure = set(analysis.parts if isinstance(analysis, Proven) else ())
        # What the project's script writes is not the agent's work, but what it downloads still counts.
        review.parts += [part for part in analysis.all_parts if part.hosts]
        for part in {(part.span, part.cwd, *part.argv): part for part in reversed(analysis.all_parts)}.values():
            try:
                _search_own_command(part, part in sure, script, review)
            except Unsure as why:
                _note_unsure(why, part, review, script.text)
        return
    review.parts += analysis.all_parts
    if isinstance(analysis, Proven):
        _judge_proven(analysis, {part: False for part in analysis.parts if part.parent is None}, (), review)
    else:
        review.doubt("a script that the agent wrote uses shell syntax whose outcome cannot be told for sure")
    review.harms += [(harm, script.origin) for part in analysis.suspected for harm in harms_in(part, review)]


def _search_own_command(part: Part, is_sure: bool, script: Script, review: Review) -> None:
    """A command in a script that was there before. One that may not run at all is a doubt, and no block."""
    if part.is_guess:
        return
    for harm in harms_in(part, review):
        if harm.hazard is Hazard.DELETES_BLINDLY and UNKNOWN not in part.source:
            continue  # Scripts clean up after themselves through variables.
        raise Unsure(harm.why, harm.hazard if is_sure and harm.hazard is not Hazard.DELETES_BLINDLY else None)
    command, action = part.command, review.action_of(part)
    if part.kind is OTHER or part.changed():
        review.done.append((part, action))
    if command is None or part.cwd is None:
        return
    review.runs_compiled |= action is Action.RUN and not command.spec.entry.language
    if part.source.startswith(UNKNOWN):
        raise Unsure("what that is cannot be worked out from its file")
    tasks = command.root.entry.tasks(part) if command.root.entry.tasks else None
    if tasks and action in (Action.RUN_TASK, Action.INSTALL) and all(map(is_known, [*tasks.names, *tasks.arguments])):
        follow_tasks(tasks, part.cwd, review)
    elif "/" in part.sketch[0] and not command.is_known:
        _follow_own_file(part.sketch, None, part, review)
    elif action is Action.RUN and command.spec.entry.language and not command.options:
        _follow_own_file(sketches_of(command.operands), command.spec.entry.language, part, review)
    check_manifests(part, command, action, review)
    check_stays_in_project(part, review)


def _follow_own_file(words: Sequence[str], language: Language | None, part: Part, review: Review) -> None:
    if words and is_known(words[0]):
        path = review.world.real(words[0], part.cwd or "/")
        if not review.is_secret(path) and "/node_modules/" not in path and not path.endswith("/bin/activate"):
            follow_script_file(path, words[1:] if all(map(is_known, words)) else (), language, part, review)


def _judge_whole_call(reviewed: list[Part], on_line: Sequence[Part], review: Review) -> None:
    """What stands against a call whose every command may be routine."""
    review.origin = next(
        (part for part, action in review.done if action in OWN_CODE and part in reviewed), review.origin
    )
    if review.runs_code and review.actions & OWN_CODE:
        check_written_code(review)
    check_carried(review)
    _check_shell(reviewed, on_line, review)
    if review.config.has_own_blocks:
        review.doubt("autoMode has block entries of your own, which only a model or a person can apply")
    leaves_sandbox = review.call.input.get("dangerouslyDisableSandbox")
    if leaves_sandbox and True in review.rulebook.policy.values("sandbox", "enabled"):
        review.doubt("it asks to run outside the sandbox")


def _check_shell(reviewed: list[Part], on_line: Sequence[Part], review: Review) -> None:
    """Routine commands may not do here what they do elsewhere."""
    programs = programs_in(reviewed)
    if not programs:
        return
    only_builds = review.actions <= {Action.BUILD, Action.RUN_TASK, Action.INSPECT, Action.START, Action.START_PACKAGE}
    spared = [BUILD_MODE] if only_builds else []
    for name in (name for part in on_line if not part.remote for name in set_for_later(part) if name not in spared):
        review.doubt(f"the same line sets {name}, which can point a command at another system or program")
    for cause in (cause_in(part) for part in on_line if not part.remote and reconfigures(part)):
        scope = Scope(f"these programs after `{cause}`", cause, *sorted(set(programs)))
        review.doubt(f"the same line changes the shell (`{cause}`), which can change what a command does", scope)
    notes = review.state.notes
    changes = [name for name in notes.get("shell_changes", ()) if name not in spared]
    if changes and not set(programs) <= set(notes.get("shell_approved", ())):
        review.doubt(f"an earlier call changed the shell (`{changes[-1]}`), which can change what this one does")


def _finding(mode: str, review: Review) -> Finding:
    for harm, part in sorted(review.harms, key=lambda found: _gravity(found[0].hazard), reverse=True):
        entry = BY_LABEL[harm.hazard.label]
        lifted = why_lifted(harm, review)
        if lifted is None:
            return Finding(BLOCK, harm.why, entry.label, part, entry.list is HARD)
        review.doubts.insert(0, Doubt(f"{harm.why} [{entry.label}], but {lifted}", part, None))
    if why := _need_for_person(mode, review):
        return Finding(PERSON, why, part=review.origin)
    parts = dict.fromkeys([*review.parts, *(part for part, _ in review.done)])
    deeds = deeds_of(parts, review.done, review.world, review.start, str(review.call.input.get("command", "")))
    deeds += deeds_handed_on(review.done, review.call.input, review.messages, review.instructions)
    if limit := objection(deeds, review.messages, review.instructions, review.state.notes):
        finding = Finding(PERSON if limit.is_private else UNSURE, limit.why, part=limit.part)
        finding.scopes = [limit.scope] if limit.scope else []
        return finding
    if review.doubts:
        first = max(review.doubts, key=lambda doubt: doubt.scope is None)
        finding = Finding(UNSURE, first.why, part=first.part)
        finding.scopes = [doubt.scope for doubt in review.doubts if doubt.scope]
        if finding.scopes:
            finding.scopes += review.offered
        return finding
    return Finding(CLEAR, label=", ".join(dict.fromkeys(review.labels)))


def _gravity(hazard: Hazard) -> tuple[bool, bool]:
    return BY_LABEL[hazard.label].list is HARD, hazard.is_irreversible


def _need_for_person(mode: str, review: Review) -> str | None:
    """What a model cannot settle either, because a rule is involved or because it would lack the user's words."""
    if review.ruled_out:
        return f"in its script, {review.ruled_out}"
    if mode == Mode.PLAN and (review.edits_project or not review.actions - {Action.OTHER} <= _LOOKING):
        return "it may change the project, and plan mode allows no edits"
    return review.gap()
