"""Whether a grant is safe to propose. It is judged by all that it would allow, not by the calls that were seen.

`advice/opinion.py` says what a wildcard covers. A serious concern always holds a rule back, and a lighter one does
unless the rule is for everyday work, or undo would put it right. A program that is not known gets only exact commands,
such as `mytool status`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from sekisho.advice.calls import written
from sekisho.advice.opinion import ANY_CODE, Opinion, Weight
from sekisho.advice.past import PastCall
from sekisho.advice.policies import gate_on
from sekisho.advice.secret_files import secret_files
from sekisho.advice.suggest.needs import Grant, granting
from sekisho.disk.world import TooManyFiles, World, is_under, parent
from sekisho.effects.parts import Part
from sekisho.effects.tools import POWERSHELL, SHELL, tool_named
from sekisho.engine.decide import decide
from sekisho.engine.decision import Call, Context, Decision
from sekisho.engine.modes import Mode
from sekisho.history.conversation import Conversation
from sekisho.policy.breadth import allows_any_code
from sekisho.policy.generate import is_fit
from sekisho.policy.policy import Policy
from sekisho.policy.rulebook import Rulebook
from sekisho.policy.rules import BadRule, Rule
from sekisho.programs.actions import Action
from sekisho.programs.classify import classify
from sekisho.programs.credentials import is_secret
from sekisho.programs.name_hints import DEVELOPING, actions_named, risky_word, words_of
from sekisho.review.areas import DEPENDENCY, SCRATCH, Areas
from sekisho.review.builtin import review_call
from sekisho.review.finding import BLOCK, CLEAR, Finding
from sekisho.review.progress import Review
from sekisho.review.surroundings import Surroundings

_NOT_ROUTINE = "is not known to be routine"
_EVERYDAY = DEVELOPING | {Action.STAGE, Action.COMMIT}
_SAY_LITTLE = frozenset((Action.INSPECT, Action.RUN, Action.START, Action.START_PACKAGE))
_LOOKING = frozenset(
    """status list ls show view get describe info search find read diff log logs doc docs help version where why
    outdated checks capture ready ps watch""".split()
)
_ACTING = frozenset(
    "run exec execute eval evaluate sql shell script code command write create update set and or".split()
)


class Vetting:
    """`has_undo` says that the hook saves what a call would destroy, wherever the grants will apply."""

    def __init__(
        self, policy: Policy, start: str, world: World, refused: Sequence[PastCall] = (), has_undo: bool = False
    ) -> None:
        self.has_undo = has_undo
        self.start = start
        self.world = world
        self.present = gate_on(policy, start, world).rulebook
        self.bare = gate_on(Policy(), start, world).rulebook
        self.opinion = Opinion(start, world, self.present.catalogue)
        self.around = Surroundings(self.bare, Conversation())
        self.refused = [
            (past.call, mode, _stops(decide(past.call, self.bare, Context(mode))))
            for past in refused
            for mode in (Mode.DEFAULT, Mode.ACCEPT_EDITS)
        ]

    def objection(self, grant: Grant, seen: Sequence[str] = ()) -> str | None:
        """Why not, as a clause. `seen` holds commands that led to the grant."""
        if not is_fit(grant.text):
            return "is too long, or holds a secret or a hidden character"
        try:
            trial = Rulebook(granting(Policy(), [grant]), self.start, self.bare.world)
        except BadRule as error:
            return f"is no valid rule: {error}"
        if found := self._folder(grant.folder) if grant.folder else self._rule(trial.policy.rules[0], seen):
            return found
        for call, mode, stops in self.refused:
            if not stops <= _stops(decide(call, trial, Context(mode))):
                return f"covers a call that you refused: {written(call)}"
        return None

    def caveat(self, grant: Grant) -> str:
        """What a rule that is proposed allows besides its everyday use, as a clause. Empty if nothing is known."""
        concern = None if grant.folder else self.opinion.of(Rule(grant.text, "allow"))
        return concern.clause if concern else ""

    def _folder(self, folder: str) -> str | None:
        home, area = self.world.real(self.world.home), Areas(self.bare).of_trail((folder,))
        if is_under(self.start, folder) or is_under(home, folder) or parent(folder) in (home, "/", "/private"):
            return "is too wide"
        named = folder[len(home) :] if is_under(folder, home) else folder
        if area == DEPENDENCY:
            return None
        if "/." in named or named.startswith(("/Library/", "/AppData/")) or is_secret(named):
            return "holds other programs' settings or secrets"
        above = parent(self.start)
        is_near = above != "/" and (is_under(folder, home) or is_under(folder, above))
        if not (is_near or area == SCRATCH or self.world.kind(folder + "/.git")):
            return "is a system folder"
        denied = self.present.for_tool("Read")[0].reads
        names = secret_files(self.world, folder)
        exposed = (name for name in names if not (denied and denied.banning((f"{folder}/{name}",))))
        try:
            return next((f"holds {name}, which looks like a secret" for name in exposed), None)
        except TooManyFiles:
            return "holds too many files to search for secrets"

    def _rule(self, rule: Rule, seen: Sequence[str]) -> str | None:
        if tool_named(rule.tool).kind in (SHELL, POWERSHELL):
            return self._command(rule)
        if rule.tool == "WebFetch":
            host = (rule.specifier or "").removeprefix("domain:")
            if not _is_public_site(host):
                return "is no public site"
            findings = ((url, self._review(Call("WebFetch", {"url": url}))[1]) for url in (f"https://{host}/", *seen))
            return next((_blocked(finding.label, url) for url, finding in findings if finding.answer is BLOCK), None)
        words = words_of(rule.specifier or rule.tool.rpartition("__")[2])
        if risky_word(" ".join(words)):
            return "has a name that suggests more than routine work"
        only_looks = rule.tool.startswith("mcp__") and not _LOOKING.isdisjoint(words) and _ACTING.isdisjoint(words)
        return None if only_looks or rule.tool in ("WebSearch", "Skill") else "is not known to only read"

    def _command(self, rule: Rule) -> str | None:
        text = rule.specifier or ""
        stem, is_open = text.removesuffix(" *"), text.endswith(" *")
        parts = decide(Call(rule.tool, {"command": stem}), self.bare, Context()).parts
        if not parts or (is_open and allows_any_code(rule, scripts=True, catalogue=self.present.catalogue)):
            return ANY_CODE.clause
        concern = self.opinion.of(rule)
        if concern and concern.is_serious:
            return concern.clause
        if is_open and (_takes_targets(parts[0]) or risky_word(stem)):
            return _NOT_ROUTINE
        if hazard := next(filter(None, (classify(part, self.around)[1] for part in parts)), None):
            return _blocked(hazard.label, stem)  # It may lose nothing today, but the rule stays.
        review, finding = self._review(Call(rule.tool, {"command": f"{stem} x" if is_open else stem}))
        if finding.answer is BLOCK:  # It may be for what its script does.
            return _blocked(finding.label, stem)
        # A task is known by its name, since the commands of its script may be of any routine kind.
        runs_task = Action.RUN_TASK in review.actions
        actions = actions_named(stem.split()[-1]) if runs_task else review.actions - _SAY_LITTLE
        if finding.answer is CLEAR and (not is_open or (actions and actions <= _EVERYDAY)):
            return None
        if concern and concern.weight is Weight.DISCARDS_WORK and self.has_undo and _is_undoable(parts[-1]):
            return None
        if concern and concern.weight > Weight.OWN_CODE:
            return concern.clause
        return _unless_named_routine(stem, parts[-1], is_open)

    def _review(self, call: Call) -> tuple[Review, Finding]:
        review = Review(self.bare, Conversation(), call)
        return review, review_call(decide(call, self.bare, Context(Mode.AUTO)), review)


def _is_public_site(host: str) -> bool:
    is_domain_name = re.fullmatch(r"([a-z0-9-]+\.)+[a-z][a-z0-9-]+", host) is not None
    return is_domain_name and not host.endswith((".internal", ".local", ".localhost"))


def _blocked(label: str, example: str) -> str:
    return f"covers what auto mode blocks as {label}: {example}"


def _stops(decision: Decision) -> set[object]:
    return {(reason.span, reason.code) for reason in decision.reasons if reason.verdict != "allow"}


def _unless_named_routine(stem: str, part: Part, is_open: bool) -> str | None:
    if risky_word(stem) or not _is_named_routine(part, is_open):
        return _NOT_ROUTINE
    is_known = part.command is not None and part.command.is_known
    return None if is_known or not is_open else "would take any option of a program that is not known"


def _takes_targets(part: Part) -> bool:
    """As in `make test deploy`, or `make test CC='any code'`."""
    entry = part.command.root.entry if part.command else None
    if entry is None or entry.takes_subcommand or not entry.runs_project_scripts:
        return False
    return entry.action is Action.RUN_TASK or entry.check is not None  # A check tells its targets apart.


def _is_undoable(part: Part) -> bool:
    """Whether it only changes branches or stashes, and undo knows what it would destroy."""
    if part.command is None or part.command.spec.entry.action not in (Action.BRANCH, Action.STASH):
        return False
    return any(spec.entry.destroys for spec in part.command.spec.and_below())


def _is_named_routine(part: Part, is_open: bool) -> bool:
    """A subcommand that looks, such as `status`, or a project's script for testing or building."""
    command = part.command
    words = [word for word in part.sketch[1:] if word[:1] != "-"]
    if command is None or not words:
        return False
    if command.spec.entry.runs_project_scripts:
        tasks = words if _takes_targets(part) else words[-1:]
        return all(actions and actions <= DEVELOPING for actions in map(actions_named, tasks))
    if command.is_known and not command.root.entry.takes_subcommand:
        return False
    if command.subcommands and not command.unlisted_subcommand and not command.spec.entry.takes_subcommand:
        return command.subcommands[-1] in _LOOKING
    return _ACTING.isdisjoint(words[:2]) and not _LOOKING.isdisjoint(words[-1:] if is_open else words[:2])
