"""What the hook would have done with past calls at each level, each call under the settings of its own project.

It takes the latest calls from Claude Code's transcripts and the journal, and judges them without the user's messages.
"""

from __future__ import annotations

import json
from collections import deque
from dataclasses import dataclass, field
from functools import lru_cache

from sekisho.advice.calls import written
from sekisho.advice.past import History, PastCall
from sekisho.advice.policies import gate_on, policy_of
from sekisho.advice.replay import Tally
from sekisho.disk.world import FOLDER, World
from sekisho.engine.decision import ASK, DENY
from sekisho.engine.modes import mode_named
from sekisho.gate.gate import Gate
from sekisho.hosts.forecast import forecast
from sekisho.hosts.levels import Level
from sekisho.policy.document import parse
from sekisho.policy.rules import Source
from sekisho.policy.settings import Settings

_MAX_CALLS = 1000  # A person is waiting for the answer.
_ACTING = (Level.RULES, Level.GUARD, Level.AUTO)


@dataclass
class Effect:
    """`prompts` are those that are left to the client. `stopped` holds the calls that the hook asks about or denies."""

    prompts: int = 0
    stopped: Tally = field(default_factory=Tally)


@dataclass
class Comparison:
    calls: int
    is_cut_short: bool
    effects: dict[Level, Effect]


def compare_levels(history: History) -> Comparison:
    """Calls of a project that is gone are left out, since there is nothing to judge them against."""
    world = history.world.as_it_stands()
    latest = deque((past for past in history.calls() if world.kind(past.start) == FOLDER), _MAX_CALLS)
    gate_for = lru_cache(maxsize=64)(lambda start, level: _gate(start, level, world))
    effects = {level: Effect() for level in _ACTING}
    for past in latest:
        for level, effect in effects.items():
            _note(effect, past, gate_for(past.start, level))
    return Comparison(len(latest), len(latest) == _MAX_CALLS, effects)


def _note(effect: Effect, past: PastCall, gate: Gate) -> None:
    mode = mode_named(past.mode or gate.mode)
    found = forecast(gate, "claude", past.call, mode)
    if found.said in (ASK, DENY):
        effect.stopped.add(written(past.call), "")
    elif found.decision.verdict is ASK:
        effect.prompts += 1


def _gate(start: str, level: Level, world: World) -> Gate:
    chosen = Source("user", parse(json.dumps({"sekisho": {"level": level}}), "--settings"))
    sources = Settings(start, world, own_trust=False).policy().sources
    return gate_on(policy_of([chosen, *sources]), start, world)
