"""The one sequence that takes a call to its verdict, for the library's gate and for a host's hook alike.

    hooks, decide, retry approval, review, save for undo, prompt, journal

A subclass supplies what its host can express: `Authorization` for a program that embeds the gate, and `HookedCall` for
an agent CLI. The steps are coroutines so that `authorize` can wait without blocking. A caller that never suspends runs
them with `finish`, and needs no event loop.

What must hold: no step lifts a deny rule, and every call that may run has passed through `settle`.
"""

from __future__ import annotations

from sekisho.effects.codes import Code
from sekisho.engine.decision import ALLOW, ASK, DENY
from sekisho.gate.retry import with_retry
from sekisho.gate.undo_step import asking

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Coroutine
    from typing import Any, TypeVar

    from sekisho.engine.decision import Decision
    from sekisho.gate.gate import Gate

    T = TypeVar("T")


class Driver:
    """Takes one call through the sequence."""

    unreviewed: Decision  # What `decide` last gave to `settle`.

    def __init__(self, gate: Gate) -> None:
        self.gate = gate

    @property
    def session(self) -> str:
        """The id of the conversation that the call belongs to."""
        return self.gate.conversation.session

    async def run(self) -> Decision:
        await self.run_hooks()
        return await self.conclude(await self.settle())

    async def settle(self) -> Decision:
        """The verdict before anyone is asked. It is reached again if the rules change while the call waits.

        Whatever must happen before a call that is not denied, in every host and mode, belongs at the end of this.
        """
        decision = self.unreviewed = self.decide()
        approved = with_retry(self.gate, decision, self.session) if self.may_have_approval(decision) else None
        if approved is not None:
            decision = self.use_approval(approved)
        elif decision.verdict is not DENY or self.is_left_to_host(decision):
            decision = await self.review(decision)
        if decision.verdict is DENY and not self.is_left_to_host(decision):
            return decision
        return await self.with_way_back(decision)

    async def with_way_back(self, decision: Decision) -> Decision:
        """Save what the call would destroy. If that fails it asks, unless a person has approved just this call."""
        cause = await self.save(decision)
        if cause is None:
            return decision
        if decision.deciding.code is Code.RETRY:
            return decision.with_reasons([decision.deciding.changed(hint=f"It is not saved for undo: {cause}.")])
        return asking(decision, cause)

    async def conclude(self, decision: Decision) -> Decision:
        if decision.verdict is ASK:
            decision = await self.prompt(decision)
        self.record(decision)
        return decision

    async def run_hooks(self) -> None:
        """Run the user's own hooks, unless the host does."""

    def decide(self) -> Decision:
        """What the rules, the safety checks and the mode say now."""
        raise NotImplementedError

    def may_have_approval(self, decision: Decision) -> bool:
        """Whether to look for a person's approval to retry the call."""
        return decision.verdict is not ALLOW

    def use_approval(self, approved: Decision) -> Decision:
        """A person's approval has been used up for this call."""
        return approved

    def is_left_to_host(self, decision: Decision) -> bool:
        """Whether the host gives the verdict in our place, so that the call may run even if we would deny it."""
        return False

    async def review(self, decision: Decision) -> Decision:
        """What a reviewer makes of the decision."""
        return decision

    async def save(self, decision: Decision) -> str | None:
        """Run the `UndoStep`. Returns why it failed, if it did."""
        raise NotImplementedError

    async def prompt(self, decision: Decision) -> Decision:
        """Put an ask to a person. It stays an ask if the answer goes to someone else, such as the host."""
        raise NotImplementedError

    def record(self, decision: Decision) -> None:
        """Write the journal, and keep what later reviews need to know."""
        raise NotImplementedError


def finish(coroutine: Coroutine[Any, Any, T]) -> T:
    """The result of a coroutine that never suspends."""
    try:
        coroutine.send(None)
    except StopIteration as stop:
        result: T = stop.value
        return result
    raise RuntimeError("a blocking call tried to suspend")
