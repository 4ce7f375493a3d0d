"""Deciding past calls again under one policy.

The disk is taken as it is now. Hooks, the sandbox, a model reviewer and a session's grants play no part.
"""

from __future__ import annotations

from functools import lru_cache

from sekisho.advice.calls import main_field
from sekisho.advice.past import PastCall
from sekisho.advice.policies import gate_on
from sekisho.disk.world import World
from sekisho.engine.decision import Decision
from sekisho.history.conversation import Conversation
from sekisho.policy.policy import Policy


class Judge:
    """A call is judged in `mode` if that is given, else in the mode that it was made in, else in the policy's own."""

    def __init__(self, policy: Policy, world: World, mode: str | None = None) -> None:
        self.policy = policy
        self.mode = mode
        world = world.as_it_stands()
        self.gate = lru_cache(maxsize=16)(lambda start: gate_on(policy, start, world))
        self._parameters = sorted({rule.parameter[0] for rule in policy.rules if rule.parameter})

    def decide(self, past: PastCall) -> Decision:
        gate = self.gate(past.start)
        return gate.judge(past.call, gate.context(self.mode or past.mode), Conversation())

    def key(self, past: PastCall) -> tuple[object, ...]:
        """Equal for two calls that must get the same decision."""
        call = past.call
        fields = (main_field(call.tool), "pattern" if call.tool == "Glob" else "args", "path", *self._parameters)
        return call.tool, call.cwd, past.start, self.mode or past.mode, *(repr(call.input.get(name)) for name in fields)
