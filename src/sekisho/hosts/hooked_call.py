"""The driver's steps for one call of an agent CLI. Installing the hook must never leave the user less safe.

A hook's allow skips the host's own checks. So the hook denies or asks only when a rule, a safety check or a review of
its level does, allows only when it knows every restriction that the host holds, and otherwise leaves the call to the
host. The reviews and the wording of a stop are imported on use, since most calls need neither.
"""

from __future__ import annotations

from sekisho.effects.codes import Code
from sekisho.effects.parts import only_read
from sekisho.effects.tools import tool_named
from sekisho.engine.decision import ALLOW, ASK, DENY, Call, Verdict
from sekisho.engine.modes import Mode
from sekisho.gate.driver import Driver
from sekisho.gate.record import record
from sekisho.gate.retry import list_denied
from sekisho.gate.undo_step import UndoStep
from sekisho.history.denials import call_key
from sekisho.hosts.judging import RequestJudge, strictest
from sekisho.hosts.levels import Level, level_of
from sekisho.hosts.request import HOSTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.engine.decision import Decision, Reason
    from sekisho.gate.gate import Gate
    from sekisho.hosts.client import Client
    from sekisho.hosts.followed import FollowedConversation
    from sekisho.hosts.request import Request


class HookedCall(Driver):
    """A forecast is of a call that is not really made, so it leaves no trace."""

    def __init__(
        self, gate: Gate, client: Client, request: Request, call_id: str = "", is_forecast: bool = False
    ) -> None:
        super().__init__(gate)
        self.host = HOSTS[gate.host]
        self.client = client
        self.request = request
        self.call_id = call_id
        self.level = level_of(gate.policy)
        self._is_forecast = is_forecast
        self.is_trial = is_forecast or self.level is Level.OBSERVE  # Nothing is used up, counted or listed.
        self.judge = RequestJudge(gate, client, request)
        self._in_auto_mode: list[Decision] = []  # At the level auto, each call's decision in that mode before review.
        self._awaits_approval = False
        self._said: tuple[Decision, Verdict | None] | None = None
        self._conversation: FollowedConversation | None = None

    def decide(self) -> Decision:
        return self.judge.decide()

    def may_have_approval(self, decision: Decision) -> bool:
        """The host's reviewer may have denied what we would allow, so any call can have an approval waiting."""
        return not self.is_trial

    def use_approval(self, approved: Decision) -> Decision:
        """The host sends an inner call again by itself, so the approval must cover that too."""
        if self.judge.inner_stop is not None:
            self.gate.denials.approve(self._key_of(self.judge.inner_stop.call))
        return approved

    def is_left_to_host(self, decision: Decision) -> bool:
        return decision.verdict is not ALLOW and not any(
            self.judge.stops(one, decision.call) for one in decision.reasons
        )

    @property
    def conversation(self) -> FollowedConversation:
        if self._conversation is None:
            from sekisho.hosts.followed import FollowedConversation

            self._conversation = FollowedConversation(self.gate, self.client.transcript())
        return self._conversation

    @property
    def key(self) -> str:
        """What stands for the call in each of the host's events about it."""
        return self._key_of(self.request.calls[0])

    def _key_of(self, call: Call) -> str:
        return call_key(call.tool, call.input, call.cwd or self.gate.start) or ""

    async def review(self, decision: Decision) -> Decision:
        if not self._needs_review(decision):
            return decision
        is_stopped = decision.verdict is not ALLOW and not self.is_left_to_host(decision)
        if self.level is Level.AUTO and not is_stopped:
            decision = self._auto_reviewed(decision)
            if decision.verdict is DENY and not self.is_left_to_host(decision):
                self._awaits_approval = decision.deciding.code is Code.BLOCKED
                return decision
        if all(part.only_looks() for judged in self.judge.each_call for part in judged.parts):
            return decision  # The guard would find nothing, so it need not be loaded.
        from sekisho.hosts.guard import guarded

        found = (guarded(judged, self.gate.rulebook, self.conversation) for judged in self.judge.each_call)
        return next((harmful for harmful in found if harmful is not None), decision)

    def _needs_review(self, decision: Decision) -> bool:
        if self.level is Level.RULES:
            return False
        if self.level is not Level.AUTO and not any(tool_named(call.tool).is_shell for call in self.request.calls):
            return False  # The guard knows only commands.
        if decision.verdict is not ALLOW or not all(map(_only_reads, self.judge.each_call)):
            return True
        # A read does no harm, but the user may have said not to read that file.
        return self.level is Level.AUTO and any(part.files for one in self.judge.each_call for part in one.parts)

    def _auto_reviewed(self, decision: Decision) -> Decision:
        from sekisho.hosts import reviews

        self._in_auto_mode = [
            self.judge.decision_on(self.gate.rulebook, call, Mode.AUTO) for call in self.request.calls
        ]
        reviewed = strictest(
            [reviews.auto_reviewed(self.gate, one, self.conversation, self.is_trial) for one in self._in_auto_mode]
        )
        # A check that the host makes itself is for its own prompt, whatever a reviewer thinks.
        is_checked_by_host = any(one.is_restriction and one.verdict is not ALLOW for one in decision.reasons)
        return decision if reviewed.verdict is ALLOW and is_checked_by_host else reviewed

    async def save(self, decision: Decision) -> str | None:
        """No event comes between the host's prompt and the call, so this is the last chance."""
        session = self.gate.conversation.session
        step = UndoStep(self.gate, self.judge.each_call, "" if session == self.gate.host else session)
        if not step.is_needed or self.level is Level.OBSERVE:
            return None
        return step.obstacle() if self.is_trial else step.save()

    async def prompt(self, decision: Decision) -> Decision:
        """The host shows the prompt. Where it cannot, the call is denied, and listed for a person to approve."""
        if self.is_left_to_host(decision) or (self.client.can_ask(self.host) and self.request.mode != Mode.DONT_ASK):
            return decision
        if not self.is_trial:
            list_denied(self.gate, decision, _label_of(decision.deciding), self.gate.conversation.session)
        self._awaits_approval = True
        return decision.with_reasons([decision.deciding.changed(verdict=DENY)])

    def record(self, decision: Decision) -> None:
        if self._is_forecast:
            return
        answered_by = None
        if self.is_left_to_host(decision):
            answered_by = "host"
        elif self.level is Level.OBSERVE and decision.verdict is not ALLOW:
            answered_by = "observer"
        said = self.verdict_for_host(decision)
        is_silent = said is None or (said is ALLOW and self.client.allows_only_at_prompt)
        hook_said = "nothing" if is_silent else str(decision.verdict)
        record(self.gate, decision, call_id=self.call_id, answered_by=answered_by, hook_said=hook_said)
        if self.level is Level.AUTO and self._conversation is not None:
            self._forget_earlier_prompt()
        if self._is_needed_at_once(decision):
            self.conversation.note_calls(self._in_auto_mode or self.judge.each_call, self.call_id, is_yet_to_run=True)

    def _forget_earlier_prompt(self) -> None:
        """The same call may have been put to a person before, and refused."""
        if self.conversation.has_prompts():
            self.conversation.forget_prompt(self.key)

    def _is_needed_at_once(self, decision: Decision) -> bool:
        """Whether the next review must know of this call. That can come before the host reports that it ran."""
        if self._conversation is None or decision.verdict is DENY or all(map(_only_reads, self.judge.each_call)):
            return False
        if self.level is Level.AUTO and decision.verdict is ALLOW:
            return True
        may_download = any(part.hosts for part in decision.parts) and any(part.changed() for part in decision.parts)
        return may_download and (decision.verdict is ALLOW or self.is_left_to_host(decision))

    def verdict_for_host(self, decision: Decision) -> Verdict | None:
        """None for no opinion. The journal and the reply both need it, and it can take long to find."""
        if self._said is None or self._said[0] is not decision:
            self._said = (decision, self._verdict_for_host(decision))
        return self._said[1]

    def _verdict_for_host(self, decision: Decision) -> Verdict | None:
        if self.level is Level.OBSERVE or self.is_left_to_host(decision):
            return None
        if decision.verdict is ALLOW and not self._may_allow(decision):
            return None
        return Verdict(decision.verdict)

    def text_for_host(self, decision: Decision) -> str:
        if decision.verdict is ALLOW:
            return f"Sekisho: {decision.reason}"
        from sekisho.hosts.wording import stop_text

        return stop_text(decision, self.gate.rulebook, self._awaits_approval)

    def notice_for_person(self, decision: Decision) -> str:
        """Says that the call waits for their approval, or what else a yes at the host's prompt would cover."""
        is_remembered = decision.deciding.code is Code.UNSURE and decision.deciding.hint and self._expects_prompt()
        if self.is_trial or not (self._awaits_approval or is_remembered):
            return ""
        from sekisho.hosts.wording import notice_text, unsure_text

        if self._awaits_approval:
            return notice_text(decision, self.gate.rulebook)
        return unsure_text(decision, self.gate.rulebook)

    def _expects_prompt(self) -> bool:
        is_prompting = self.request.mode in (Mode.DEFAULT, Mode.ACCEPT_EDITS) and self.unreviewed.verdict is ASK
        return is_prompting and self.client.prompts_a_person()

    def _may_allow(self, decision: Decision) -> bool:
        if decision.deciding.code is Code.RETRY:
            return self.host.allows
        if self.request.mode not in (Mode.DEFAULT, Mode.ACCEPT_EDITS):
            return False
        if self.level is Level.AUTO:
            return self.host.answers_prompts and all(map(self.client.may_allow, self._in_auto_mode or [decision]))
        return self.host.allows and self.client.may_allow(decision)


def _only_reads(decision: Decision) -> bool:
    return decision.proof is not None and only_read(decision.parts)


def _label_of(reason: Reason) -> str:
    """What Recently denied shows beside the call."""
    if reason.code is Code.HARM:
        return "Guard"
    return "Ask rule" if reason.rule else "Safety check"
