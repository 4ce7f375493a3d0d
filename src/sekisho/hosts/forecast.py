"""What the hook would make of a call in a host, at the level in force. Nothing is recorded, and no model is asked.

The agent is taken to be in a new conversation, with no flags, skills or rules of its own.

Codex's sandbox is taken to be on. Where the hook is silent, Claude Code is taken to apply the rules and the mode as we
do, though it may prompt for a command that it cannot follow. Another host's own decision cannot be known.
"""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass

from sekisho.advice.judge import Judge
from sekisho.advice.past import PastCall
from sekisho.disk.world import World
from sekisho.effects.codes import Code
from sekisho.engine.decide import decide
from sekisho.engine.decision import ALLOW, Call, Context, Decision, Reason, Verdict
from sekisho.engine.modes import Mode, mode_named
from sekisho.gate.driver import finish
from sekisho.gate.gate import Gate
from sekisho.history.conversation import Conversation
from sekisho.hosts.client import Client, other_projects
from sekisho.hosts.hooked_call import HookedCall
from sekisho.hosts.levels import Level
from sekisho.hosts.request import HOSTS, Request
from sekisho.policy.policy import Policy
from sekisho.policy.rulebook import Rulebook


@dataclass(frozen=True)
class Forecast:
    """`said` is the hook's answer, or None where it is silent, and `text` goes with it.

    `decision` is what then becomes of the call. `is_known` is false where that is up to settings or a reviewer of the
    host's that we cannot see; `decision` is then an allow that says so.
    """

    level: Level
    said: Verdict | None
    text: str
    decision: Decision
    is_known: bool


class _PlainClient(Client):
    def __init__(self, gate: Gate) -> None:
        self.payload = {}
        self.world = gate.world
        self._gate = gate

    def other_rulebooks(self) -> list[Rulebook]:
        gate = self._gate
        above = other_projects(gate.start, (), self.world) if gate.host != "claude" else []
        return [Rulebook(one.policy().extended((), gate.policy.directories), one.start, self.world) for one in above]

    def transcript(self) -> str:
        return ""

    def may_allow(self, decision: Decision) -> bool:
        """Codex's sandbox is on unless the user has switched it off, and then its prompts are not answered."""
        is_shell = decision.call.tool in ("Bash", "PowerShell")
        return self._gate.host != "codex" and (is_shell or decision.mode == Mode.AUTO)


def forecast(gate: Gate, host: str, call: Call, mode: Mode) -> Forecast:
    gate = copy(gate)
    gate.host, gate.conversation = host, Conversation()
    hooked = HookedCall(gate, _PlainClient(gate), Request([call], [gate.start], mode), is_forecast=True)
    decision = finish(hooked.run())
    if said := hooked.verdict_for_host(decision):
        return Forecast(hooked.level, said, hooked.text_for_host(decision), decision, is_known=True)
    own = decide(call, gate.rulebook, Context(mode))
    if host == "claude" and not own.awaits_review and hooked.level is not Level.OBSERVE:
        return Forecast(hooked.level, None, "", own, is_known=True)  # It applies these rules and modes itself.
    left = Reason(ALLOW, Code.SAID, None, f"left to {HOSTS[host].title}")
    return Forecast(hooked.level, None, "", own.with_reasons([left]), is_known=False)


class HostJudge(Judge):
    """Decides past calls as they would go in a host with the hook."""

    def __init__(self, policy: Policy, world: World, host: str, mode: str | None = None) -> None:
        super().__init__(policy, world, mode)
        self.host = host

    def decide(self, past: PastCall) -> Decision:
        gate = self.gate(past.start)
        return forecast(gate, self.host, past.call, mode_named(self.mode or past.mode or gate.mode)).decision
