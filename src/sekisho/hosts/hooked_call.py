"""The driver's steps for one call of an agent CLI. Installing the hook must never leave the user less safe.

A hook's allow skips the host's own checks. So the hook denies or asks only when a rule or a safety check does, allows
only when it knows every restriction that the host holds, and otherwise leaves the call to the host.
"""

from __future__ import annotations

from sekisho.effects.codes import Code
from sekisho.effects.tools import TOOLS
from sekisho.engine.decide import decide
from sekisho.engine.decision import ALLOW, ASK, DENY, Call, Context
from sekisho.engine.modes import Mode
from sekisho.gate.driver import Driver
from sekisho.gate.record import record
from sekisho.gate.retry import can_be_approved, list_denied
from sekisho.history.denials import call_key
from sekisho.hosts.client import restrictions
from sekisho.hosts.request import HOSTS, Search
from sekisho.visible import visible_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.engine.decision import Decision, Reason
    from sekisho.gate.gate import Gate
    from sekisho.hosts.client import Client
    from sekisho.hosts.request import Request
    from sekisho.policy.rulebook import Rulebook

_APPROVE_ONCE = (
    "This needs the user's approval, and a hook cannot ask for it in {host}. Do not work around it. To approve it once,"
    " the user runs `sekisho permissions` in {start}, opens Recently denied and presses r. Then repeat the same call."
)


class HookedCall(Driver):
    def __init__(self, gate: Gate, client: Client, request: Request, call_id: str) -> None:
        super().__init__(gate)
        self.host = HOSTS[gate.host]
        self.client = client
        self.request = request
        self.call_id = call_id
        self._inner_stop: Decision | None = None
        self._advice = ""

    def decide(self) -> Decision:
        """The strictest stop, if a rule or a safety check has one. Otherwise the engine's decision."""
        first, *others = self._decisions()
        inner = [self._judge(self.gate.rulebook, call) for call in self.client.inner_calls(first)]
        self._inner_stop = self._strictest_stop(inner)
        further = [*self.client.further_stops(first), *(reason for one in inner for reason in one.reasons)]
        decisions = [first.with_reasons([*first.reasons, *further]), *others]
        stop = self._strictest_stop(decisions)
        return max(decisions, key=lambda decision: decision.verdict.rank) if stop is None else stop

    def may_have_approval(self, decision: Decision) -> bool:
        """The host's reviewer may have denied what we would allow, so any call can have an approval waiting."""
        return True

    def use_approval(self, approved: Decision) -> Decision:
        """The host sends an inner call again by itself, so the approval must cover that too."""
        if self._inner_stop is not None:
            call = self._inner_stop.call
            self.gate.denials.approve(call_key(call.tool, call.input, call.cwd or self.gate.start) or "")
        return approved

    def is_left_to_host(self, decision: Decision) -> bool:
        return decision.verdict is not ALLOW and not any(self._stops(one, decision.call) for one in decision.reasons)

    async def prompt(self, decision: Decision) -> Decision:
        """The host shows the prompt. Where it cannot, the call is denied, and listed for a person to approve."""
        if self.is_left_to_host(decision) or self.client.can_ask(self.host):
            return decision
        label = "Ask rule" if decision.deciding.rule else "Safety check"
        list_denied(self.gate, decision, label, self.gate.conversation.session)
        start = visible_line(self.gate.world.native(self.gate.start))
        self._advice = " " + _APPROVE_ONCE.format(host=self.host.title, start=start)
        return decision.with_reasons([decision.deciding.changed(verdict=DENY)])

    def record(self, decision: Decision) -> None:
        answered_by = "host" if self.is_left_to_host(decision) else None
        record(self.gate, decision, call_id=self.call_id, answered_by=answered_by)

    def said(self, decision: Decision) -> tuple[str | None, str]:
        """The verdict to give the host, or None for no opinion, and the text that goes with it."""
        speaks = self._may_allow(decision) if decision.verdict is ALLOW else not self.is_left_to_host(decision)
        if not speaks or decision.verdict is ASK:
            self.client.note_left(self.call_id)
        return (decision.verdict.value, f"Sekisho: {decision.reason}{self._advice}") if speaks else (None, "")

    def _may_allow(self, decision: Decision) -> bool:
        if decision.deciding.code is Code.RETRY:
            return self.host.allows
        return self.request.mode in (Mode.DEFAULT, Mode.ACCEPT_EDITS) and self.client.may_allow(decision)

    def _decisions(self) -> list[Decision]:
        """One for each call that the request may amount to, then those that another folder's settings restrict."""
        rulebook = self.gate.rulebook
        decisions = [self._judge(rulebook, call) for call in self._calls(rulebook)]
        for other in self.client.other_rulebooks():
            for call in self._calls(other):
                decision = self._judge(other, call)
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

    def _judge(self, rulebook: Rulebook, call: Call) -> Decision:
        context = Context(self.request.mode or Mode.DEFAULT)
        context.search_is_filtered = self.host.filters
        if isinstance(call, Search):
            context.search_tree = call.tree
        return decide(call, rulebook, context)

    def _strictest_stop(self, decisions: list[Decision]) -> Decision | None:
        """The strictest that rules and safety checks alone say."""
        stops = []
        for decision in decisions:
            if reasons := [reason for reason in decision.reasons if self._stops(reason, decision.call)]:
                stops.append(decision.with_reasons(reasons))
        return max(stops, key=lambda stop: (stop.verdict.rank, not can_be_approved(stop)), default=None)

    def _stops(self, reason: Reason, call: Call) -> bool:
        """What a reviewer may settle is left to the host's, and so is a check that the host makes itself."""
        if not reason.is_restriction or reason.verdict is ALLOW or (reason.verdict is ASK and reason.is_reviewable):
            return False
        return not self.client.checks_itself(reason, call)
