"""The rules' and the safety checks' verdict on a host's request.

One request can amount to several calls, and the settings of several folders can restrict each. The strictest decides.
"""

from __future__ import annotations

from sekisho.effects.tools import TOOLS
from sekisho.engine.decide import decide
from sekisho.engine.decision import ALLOW, ASK, Call, Context
from sekisho.engine.modes import Mode
from sekisho.gate.retry import can_be_approved
from sekisho.hosts.client import restrictions
from sekisho.hosts.request import HOSTS, Search

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.engine.decision import Decision, Reason
    from sekisho.gate.gate import Gate
    from sekisho.hosts.client import Client
    from sekisho.hosts.request import Request
    from sekisho.policy.rulebook import Rulebook


class RequestJudge:
    def __init__(self, gate: Gate, client: Client, request: Request) -> None:
        self.gate = gate
        self.host = HOSTS[gate.host]
        self.client = client
        self.request = request
        self.each_call: list[Decision] = []  # After `decide`, the engine's decision on each of the request's calls.
        self.inner_stop: Decision | None = None  # What stops one of the client's `inner_calls`, if anything does.

    def decide(self) -> Decision:
        """The strictest stop, if a rule or a safety check has one. Otherwise the engine's decision."""
        first, *others = self._decisions()
        self.each_call = [first, *others][: len(self.request.calls)]
        inner = [self.decision_on(self.gate.rulebook, call) for call in self.client.inner_calls(first)]
        self.inner_stop = self._strictest_stop(inner)
        further = [*self.client.further_stops(first), *(reason for one in inner for reason in one.reasons)]
        decisions = [first.with_reasons([*first.reasons, *further]), *others]
        stop = self._strictest_stop(decisions)
        return strictest(decisions) if stop is None else stop

    def _decisions(self) -> list[Decision]:
        """One for each call that the request may amount to, then those that another folder's settings restrict."""
        rulebook = self.gate.rulebook
        decisions = [self.decision_on(rulebook, call) for call in self._calls(rulebook)]
        for other in self.client.other_rulebooks():
            for call in self._calls(other):
                decision = self.decision_on(other, call)
                if reasons := restrictions(decision):
                    decisions.append(decision.with_reasons(reasons))
        return decisions

    def _calls(self, rulebook: Rulebook) -> list[Call]:
        """The request's calls. An MCP tool whose name the host has respelled gets one for each name it could have."""
        first, separator = self.request.calls[0], self.host.flat_mcp
        may_be_mcp = first.tool.startswith("mcp_") or (separator == "-" and first.tool not in TOOLS)
        is_spelled = separator == "_" and first.tool.startswith("mcp__")  # Gemini's payload has named the server.
        if separator is None or not may_be_mcp or is_spelled:
            return self.request.calls
        from sekisho.hosts.mcp_names import names_for  # Claude Code never needs it.

        names = names_for(first.tool, separator, [*rulebook.policy.rules, *rulebook.policy.guessed])
        return [first, *(Call(name, first.input, first.cwd) for name in names if name != first.tool)]

    def decision_on(self, rulebook: Rulebook, call: Call, mode: Mode | None = None) -> Decision:
        context = Context(mode or self.request.mode or Mode.DEFAULT)
        context.search_is_filtered = self.host.filters
        if isinstance(call, Search):
            context.search_tree = call.tree
        return decide(call, rulebook, context)

    def _strictest_stop(self, decisions: list[Decision]) -> Decision | None:
        """The strictest that rules and safety checks alone say."""
        stops = []
        for decision in decisions:
            if reasons := [reason for reason in decision.reasons if self.stops(reason, decision.call)]:
                stops.append(decision.with_reasons(reasons))
        return max(stops, key=lambda stop: (stop.rank, not can_be_approved(stop)), default=None)

    def stops(self, reason: Reason, call: Call) -> bool:
        """What a reviewer may settle is left to the host's, and so is a check that the host makes itself."""
        if not reason.is_restriction or reason.verdict is ALLOW or (reason.verdict is ASK and reason.is_reviewable):
            return False
        return not self.client.checks_itself(reason, call)


def strictest(decisions: list[Decision]) -> Decision:
    return max(decisions, key=lambda decision: (decision.rank, decision.deciding.is_restriction))
