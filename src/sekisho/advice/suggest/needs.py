"""What each past prompt would have needed: for every reason that it asked, the grants that could lift that reason."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from sekisho.advice.calls import main_field
from sekisho.advice.judge import Judge
from sekisho.advice.past import PastCall
from sekisho.disk.repository import Repository
from sekisho.disk.world import FILE, is_under, parent
from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES
from sekisho.effects.parts import OTHER, Part
from sekisho.engine.decision import Call, Decision, Reason
from sekisho.engine.remedy import rules_for
from sekisho.gate.saving import DIRECTORIES
from sekisho.policy.breadth import allows_any_code
from sekisho.policy.generate import command_rule, path_rule, wrapped
from sekisho.policy.policy import Policy
from sekisho.policy.rulebook import Rulebook
from sekisho.policy.rules import Rule
from sekisho.programs.actions import Action
from sekisho.programs.model import Entry
from sekisho.programs.name_hints import DEVELOPING
from sekisho.syntax.words import sketches_of, word_from

_MAX_KEPT = 30_000  # distinct calls; past that, those seen only once are forgotten
_MAX_SEEN = 20  # commands kept for each grant
_MAX_NAME = 6  # words in the name of a check
_PLAIN_WORD = re.compile(r"[\w@./:=-]+")
_CHECKING = DEVELOPING | {Action.RUN_TASK, Action.START_PACKAGE}
_MAX_CALL = 4000  # a longer command is hardly made twice, and would only fill the memory


class Grant(NamedTuple):
    """An entry for the list `allow` or `additionalDirectories`. `folder` is the one that it opens, if any."""

    list: str
    text: str
    folder: str = ""


def granting(policy: Policy, grants: Iterable[Grant]) -> Policy:
    grants = list(grants)
    rules = [Rule(grant.text, "allow") for grant in grants if grant.list == "allow"]
    return policy.extended(rules, [grant.text for grant in grants if grant.list == DIRECTORIES])


@dataclass(slots=True)
class Prompt:
    """A distinct call that asked. Each of `needs` holds alternatives, the best first."""

    past: PastCall
    needs: frozenset[tuple[Grant, ...]]
    count: int = 0


@dataclass
class Survey:
    """`prompts` counts all; `open` holds those that grants could remove. `seen` has the commands behind each grant."""

    calls: int = 0
    prompts: int = 0
    edits: int = 0
    open: list[Prompt] = field(default_factory=list)
    refused: list[PastCall] = field(default_factory=list)
    seen: dict[Grant, list[str]] = field(default_factory=dict)


class _Outcome(Enum):
    NO_PROMPT = auto()
    EDIT = auto()  # It asks only because it edits, which is a matter for the mode.
    STAYS = auto()  # No rule could remove its prompt.


def survey(calls: Iterable[PastCall], judge: Judge, start: str) -> Survey:
    found = Survey()
    rulebook = judge.gate(start).rulebook
    known: dict[int, Prompt | _Outcome] = {}
    for past in calls:
        found.calls += 1
        if past.refused:
            found.refused.append(_slim(past))
            continue
        key = hash(judge.key(past))
        if key not in known:
            if len(known) >= _MAX_KEPT:
                known = _commonest(known, found)
            known[key] = _kind(past, judge.decide(past), rulebook, found)
        kind = known[key]
        if kind is not _Outcome.NO_PROMPT:
            found.prompts += 1
        if kind is _Outcome.EDIT:
            found.edits += 1
        if isinstance(kind, Prompt):
            kind.count += 1
    found.open = [kind for kind in known.values() if isinstance(kind, Prompt)]
    return found


def _commonest(known: dict[int, Prompt | _Outcome], found: Survey) -> dict[int, Prompt | _Outcome]:
    prompts = [(key, kind) for key, kind in known.items() if isinstance(kind, Prompt)]
    kept = sorted(prompts, key=lambda pair: pair[1].count)[-_MAX_KEPT // 2 :]
    wanted = {grant for _, prompt in kept for need in prompt.needs for grant in need}
    found.seen = {grant: commands for grant, commands in found.seen.items() if grant in wanted}
    return dict(kept)


def _slim(past: PastCall) -> PastCall:
    """Without the text of files and briefs, which decides nothing."""
    call = past.call
    kept = {name: value for name, value in call.input.items() if name == main_field(call.tool) or len(str(value)) < 200}
    return replace(past, call=Call(call.tool, kept, call.cwd))


def _kind(past: PastCall, decision: Decision, rulebook: Rulebook, found: Survey) -> Prompt | _Outcome:
    """The call as a prompt that grants could remove, or else what it is instead."""
    if decision.verdict != "ask":
        return _Outcome.NO_PROMPT
    reasons = [reason for reason in decision.reasons if reason.verdict != "allow"]
    if all(reason.code is Code.EDIT for reason in reasons):
        return _Outcome.EDIT
    if len(str(past.call.input.get("command"))) > _MAX_CALL or any(map(_no_grant_lifts, reasons)):
        return _Outcome.STAYS
    needs = [(reason, _alternatives(reason, decision, rulebook)) for reason in reasons]
    if not all(need for _, need in needs):
        return _Outcome.STAYS
    for reason, need in needs:
        for grant in need:
            commands = found.seen.setdefault(grant, [])
            if reason.part and len(commands) < _MAX_SEEN and reason.part.source not in commands:
                commands.append(reason.part.source)
    return Prompt(_slim(past), frozenset(need for _, need in needs))


def _no_grant_lifts(reason: Reason) -> bool:
    return reason.is_restriction or reason.code in (Code.EDIT, Code.PLAN)


def _alternatives(reason: Reason, decision: Decision, rulebook: Rulebook) -> tuple[Grant, ...]:
    part, file = reason.part, reason.file
    if part is None:
        return ()
    if file:
        return () if file.doubt else _folders(file.path, file.access not in CHANGES, rulebook)
    if reason.code in (Code.GIT_MOVED, Code.GIT_ELSEWHERE):
        return _folders(part.cwd, False, rulebook) if part.cwd else ()
    texts = rules_for(reason, decision, rulebook) or []
    if part.sketch and texts:
        tool = texts[0].partition("(")[0]
        texts += filter(None, _other_rules(part, tool))
        if named := _check_rule(part, tool):
            texts.insert(1 if texts[0].endswith(" *)") else 0, named)
    return tuple(Grant("allow", text) for text in dict.fromkeys(texts))


def _other_rules(part: Part, tool: str) -> Iterator[str | None]:
    """Rules of other widths than the one that a prompt would save."""
    argv = sketches_of(part.short or part.argv)

    def rule(words: list[str], exact: bool) -> str | None:
        variant = copy(part)
        variant.argv = list(map(word_from, words))
        variant.short = ()
        variant.needs_exact_rule = exact or part.needs_exact_rule
        return command_rule(variant, tool)

    if part.command and not _is_described(part.command.root.entry):
        yield rule(argv[:1], exact=False)  # in `pytest tests`, the second word is no subcommand
    if "--" in argv and (stem := rule(argv[: argv.index("--") + 1], exact=True)):
        yield stem[:-1] + " *)"  # what follows goes to the script, and cannot be one of its runner's options
    yield rule(argv, exact=True)


def _check_rule(part: Part, tool: str) -> str | None:
    """A wildcard right after the name of a check or a task, as in `pnpm --filter api build *` or `npx eslint *`.

    A prompt is more careful, since it does not vet the rule that it saves.
    """
    command = part.command
    if command is None or part.needs_exact_rule or part.assignments:
        return None
    entry = command.spec.entry
    is_named_by_verb = bool(entry.verbs) and all(verbs.action in DEVELOPING for verbs in entry.verbs)
    if not (entry.action in _CHECKING or is_named_by_verb or command.root.entry.runs_project_scripts):
        return None
    least = len(command.path) + (2 if is_named_by_verb else 1)
    return _shortest_rule(tool, tuple(takewhile(_PLAIN_WORD.fullmatch, part.sketch[:_MAX_NAME])), least)


@lru_cache(maxsize=4096)
def _shortest_rule(tool: str, words: tuple[str, ...], least: int) -> str | None:
    starts = (words[:length] for length in range(least, len(words) + 1) if not words[length - 1].startswith("-"))
    rules = (Rule(wrapped(tool, " ".join(start) + " *"), "allow") for start in starts)
    return next((rule.text for rule in rules if not allows_any_code(rule, scripts=True)), None)


def _is_described(entry: Entry) -> bool:
    """Whether the entry says more about the program than what its options are."""
    runs_others = entry.runs_any_code or entry.runs_project_scripts or entry.takes_subcommand
    return runs_others or entry.kind is not OTHER or entry.is_file_utility or entry.handler is not None


def _folders(path: str, only_reads: bool, rulebook: Rulebook) -> tuple[Grant, ...]:
    """Read rules for the folders around `path`, nearest first; then its repository as a working directory."""
    world = rulebook.world
    is_file = world.kind(path) == FILE or (world.kind(path) is None and "." in path.rpartition("/")[2])
    folder = parent(path) if is_file else path
    repository = Repository.around(world, folder)
    grants = []
    while only_reads and folder != "/" and (repository is None or is_under(folder, repository.root)):
        grants.append(Grant("allow", path_rule("Read", folder, rulebook.start, world.home, is_folder=True), folder))
        folder = parent(folder)
    if repository:
        grants.append(Grant(DIRECTORIES, world.native(repository.root), repository.root))
    return tuple(grants)
