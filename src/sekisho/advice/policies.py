"""Policies other than the one in force, gates on them, and which of their rules a decision used."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from copy import copy

from sekisho.disk.world import World
from sekisho.effects.files import CHANGES
from sekisho.effects.parts import READ_ONLY
from sekisho.effects.tools import FORMER_NAMES
from sekisho.engine.decision import Decision
from sekisho.engine.path_rules import outside_name
from sekisho.gate.gate import Gate
from sekisho.policy.document import Document, SettingsError, load
from sekisho.policy.policy import Policy
from sekisho.policy.rulebook import Rulebook
from sekisho.policy.rules import Rule, Source
from sekisho.policy.settings import SCOPES, Settings


def required(path: str) -> Document:
    """The JSON file at `path`. Raises SettingsError, also when there is none."""
    document = load(path)
    if document is None:
        raise SettingsError(path, "there is no such file")
    return document


def sound(policy: Policy) -> Policy:
    """`policy`, unless one of its files is broken: then every call would ask, and no result would mean anything."""
    if policy.broken:
        raise policy.broken[0]
    return policy


def policy_of(sources: Iterable[Source]) -> Policy:
    policy = Policy()
    for source in sorted(sources, key=lambda source: SCOPES.index(source.scope)):
        policy.add(source)
    return policy


def as_trusted(sources: Iterable[Source]) -> Policy:
    """The policy that `sources` make once the folder is trusted."""
    copies = [copy(source) for source in sources]
    for source in copies:
        source.trusted = source.folder_trusted = True
    return policy_of(copies)


def is_hooked(scope: str, policy: Policy) -> bool:
    """A file that others share is not protected by a hook in one person's settings."""
    reaching = ("local", "project", "user", "managed") if scope == "local" else (scope, "managed")
    return any("sekisho" in str(hooks) for hooks in policy.values("hooks", "PreToolUse", scopes=reaching))


class _Fixed(Settings):
    def __init__(self, policy: Policy, start: str, world: World) -> None:
        super().__init__(start, world)
        self._fixed = policy

    def policy(self) -> Policy:
        return self._fixed


def gate_on(policy: Policy, start: str, world: World) -> Gate:
    """A gate that reads no settings again. `start` may be gone, as the folder of an old conversation often is."""
    return Gate(_Fixed(policy, start, copy(world)))


class Coverage:
    """Which rules of a policy the decisions shown to it have needed."""

    def __init__(self, policy: Policy) -> None:
        self._rules = policy.rules
        self._used: set[tuple[str, str]] = set()

    def note(self, decision: Decision, rulebook: Rulebook) -> None:
        if self._rules:
            self._used.update((rule.verdict, rule.text) for rule in _needed(decision, rulebook) if rule)

    def unused(self) -> list[Rule]:
        """A `!` pattern only takes others back, so no decision ever names it."""
        rules = (rule for rule in self._rules if not (rule.specifier or "").startswith("!"))
        return [rule for rule in rules if (rule.verdict, rule.text) not in self._used]


def _needed(decision: Decision, rulebook: Rulebook) -> Iterator[Rule | None]:
    """A reason names one rule, but `make > log` needs two, and the first is needed even while the second is missing."""
    tool = decision.call.tool
    allow = rulebook.for_tool(FORMER_NAMES.get(tool, tool), narrow=decision.mode == "auto")[2]
    for reason in decision.reasons:
        yield reason.rule
        part = reason.part
        if part and part.files and not reason.is_restriction:
            if allow.allowing and part.argv and part.kind != READ_ONLY:
                yield allow.allowing.for_part(part)
            for file in part.files:
                paths = allow.writes if file.access in CHANGES else allow.reads
                if paths and (file.access in CHANGES or outside_name(file, rulebook, rulebook.world)):
                    yield paths.granting(file.trail, True)
