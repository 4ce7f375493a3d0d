"""`Gate.authorize`: the driver's steps for a program that embeds the gate, with the user's hooks and a prompter.

Whatever waits (a hook, a reviewer, the queue, a person) is followed by a fresh look at the rules.
"""

from __future__ import annotations

from collections import deque
from contextlib import suppress
from copy import copy
from dataclasses import replace
from threading import Event, Lock
from typing import TYPE_CHECKING, Any, NamedTuple

from sekisho.disk.world import CannotLook
from sekisho.effects.codes import Code
from sekisho.engine.decide import decide
from sekisho.engine.decision import ALLOW, ASK, DENY, Call, Reason, restriction
from sekisho.engine.modes import Mode
from sekisho.engine.prose import shown
from sekisho.engine.remedy import remedy
from sekisho.gate import auto, binding, grants, hook_replies, hook_runner, hooks
from sekisho.gate.driver import Driver
from sekisho.gate.hook_updates import update_permissions
from sekisho.gate.limits import within_limits
from sekisho.gate.outcome import Outcome
from sekisho.gate.prompter import Answer, Choice, NoAnswer
from sekisho.gate.record import answerer, record
from sekisho.gate.undo_step import UndoStep, asking
from sekisho.gate.waiting import MAX_WAITING, Awaiting, PromptQueue, remember, run_apart
from sekisho.history.denials import call_key

if TYPE_CHECKING:
    from sekisho.engine.decision import Context, Decision, Verdict
    from sekisho.gate.gate import Gate
    from sekisho.gate.prompter import AnyPrompter, Request
    from sekisho.history.conversation import Conversation

_COPIED_DEPTH = 12
_STOP_SECONDS = 2


class Options(NamedTuple):
    """The keywords of `Gate.authorize`, which describes them."""

    call_id: str
    sandboxed: bool
    defer: bool
    answer: Answer | None
    prompter: AnyPrompter | None
    context: Context | None
    conversation: Conversation | None


class Prompts:
    """What the calls of one gate share: the questions that wait, and what the user has been told."""

    def __init__(self) -> None:
        self.queue = PromptQueue()
        self.ended_turns = 0  # How often the user has ended the turn.
        self.journal_failed = False
        self.deferred: dict[tuple[str, str, str | None], tuple[Authorization, Request]] = {}
        self.resumed: deque[object] = deque(maxlen=MAX_WAITING)  # The keys of those that have been answered.


class Authorization(Driver):
    """One call of `authorize`."""

    def __init__(self, gate: Gate, waiter: Awaiting, call: Call, options: Options) -> None:
        input = _snapshot(dict(call.input) if hasattr(call.input, "keys") else call.input)
        self.call = Call(call.tool, input, call.cwd, call.agent)
        super().__init__(gate)
        self.waiter = waiter
        self.options = options
        self.prompts: Prompts = gate._shared.get("prompts") or gate._shared.setdefault("prompts", Prompts())
        self.call_id = options.call_id
        self.conversation = options.conversation or gate.conversation
        self.prompter = options.prompter or gate.prompter
        self.hook_allows: str | None = None  # A hook's words for allowing the call as it now stands.
        self.hook_stops: list[Reason] = []  # What hooks, and rules on the first input, have against it.
        self.notes: list[str] = []  # These are for the model.
        self.notices: list[str] = []  # These are for the user.
        self.ends_turn = False
        self.asked_about_unsaved = False
        self.deferred_request: Request | None = None
        self.answer_by = ""

    @property
    def session(self) -> str:
        return self.conversation.session

    async def outcome(self) -> Outcome:
        # A hook may rewrite the call, so a deferred one is known by what the caller gave.
        self._given_key = self._key() if self.options.defer or self.options.answer else None
        answer = self.options.answer
        decision = await self.run() if answer is None else await self.conclude(await self._resume(answer))
        lines = self.notes if decision.verdict is ALLOW else [decision.reason, *self.notes]
        message, notices = "\n".join(lines), tuple(self.notices)
        request, approver = self.deferred_request, self._approver(decision)
        return Outcome(decision, answerer(decision), message, self.ends_turn, notices, request, approver)

    def _approver(self, decision: Decision) -> str:
        return self.answer_by if decision.deciding.code in (Code.APPROVED, Code.REFUSED) else ""

    async def run_hooks(self) -> None:
        await self._run_hooks_of("PreToolUse")

    async def save(self, decision: Decision) -> str | None:
        step = UndoStep(self.gate, [decision], self.conversation.session)
        cause: str | None = await self.waiter.call(step.save, decision.verdict is ALLOW) if step.is_needed else None
        return cause

    async def conclude(self, decision: Decision) -> Decision:
        """Files may change while a prompt waits, so what a person approves is saved again."""
        while True:
            if decision.verdict is ASK:
                self.asked_about_unsaved |= any(reason.code is Code.UNSAVED for reason in decision.reasons)
                decision = await self.prompt(decision)
            cause = await self.save(decision) if decision.deciding.code is Code.APPROVED else None
            if cause is None or self.asked_about_unsaved:
                break
            decision = asking(decision, cause)
        if cause:
            self._notify(f"What this call destroys is not saved for undo: {cause}.")
        self.record(decision)
        return decision

    async def prompt(self, decision: Decision) -> Decision:
        answer = self.options.answer
        if answer is None and await self._run_hooks_of("PermissionRequest"):
            decision = await self._refreshed(decision)
        if decision.verdict is not ASK:
            return decision
        if not (self.options.defer or (answer and answer.request is not None)):
            return await self._ask_in_turn(decision)
        request = self._request(decision)
        self.deferred_request = replace(request, id=self._id_of(request, binding.new_stamp()))
        remember(self.prompts.deferred, self._deferral_key(), (self, self.deferred_request))
        return decision

    def _id_of(self, request: Request, stamp: str) -> str:
        """A gate with no named session makes up a name, which a gate in another process cannot know."""
        is_named = self.gate.is_named or self.conversation is not self.gate.conversation
        circumstances = [self.session if is_named else "", self._context().sandboxed, self.asked_about_unsaved]
        return binding.id_of(request, self.unreviewed, stamp, circumstances)

    def _deferral_key(self) -> tuple[str, str, str | None]:
        return self.conversation.session, self.call_id, self._given_key

    def _key(self) -> str | None:
        call = self.call
        return call_key(call.tool, call.input, call.cwd or self.gate.start)

    def _context(self) -> Context:
        context = copy(self.options.context) or self.gate.context()
        context.sandboxed |= self.options.sandboxed
        return context

    def decide(self) -> Decision:
        """The engine's decision, with what the hooks have said."""
        decision = decide(self.call, self.gate.rulebook, self._context())
        if self.hook_stops:
            stops = self.hook_stops
            if decision.mode == Mode.DONT_ASK:
                stops = [reason.changed(verdict=DENY) for reason in stops]
            return decision.with_reasons([*stops, *decision.reasons])
        if self.hook_allows is not None and decision.verdict is not ALLOW:
            stopping = [reason for reason in decision.reasons if reason.verdict is not ALLOW]
            if not any(reason.is_restriction or reason.code in (Code.PERSON, Code.PLAN) for reason in stopping):
                return _said(decision, ALLOW, Code.HOOK, self.hook_allows)
        return decision

    async def review(self, decision: Decision) -> Decision:
        if not decision.awaits_review:
            return within_limits(self.gate, decision, self.conversation)
        reviewed: Decision = await self.waiter.call(self._reviewed, decision)
        if block := next((reason for reason in reviewed.reasons if reason.code is Code.BLOCKED), None):
            self._notify(auto.notice(reviewed))
            await self._run_hooks_of("PermissionDenied", reason=str(block))
        return await self._refreshed(reviewed) if reviewed.verdict is ALLOW else reviewed

    def _reviewed(self, decision: Decision) -> Decision:
        """A review looks at the disk between its waits, so it gets an event loop of its own."""
        return run_apart(auto.settle(self.gate, decision, self.conversation))

    async def _refreshed(self, decision: Decision) -> Decision:
        """`decision`, unless the rules, the mode or the files have changed since."""
        fresh = self.decide()
        same = fresh.call is decision.call and fresh.mode == decision.mode
        return decision if same and fresh.causes == self.unreviewed.causes else await self.settle()

    async def _run_hooks_of(self, event: str, **fields: str) -> bool:
        """Run the user's hooks for an event and take in what they say. False if there were none."""
        handlers = hooks.handlers(self.gate, event, self.call, self._context())
        if not handlers:
            return False
        before = self.decide()
        payload = hooks.payload(self.gate, event, before, self.conversation, self.call_id) | fields
        stop, running = Event(), Lock()

        def run() -> hook_replies.Reply:
            with running:
                return hook_replies.merged(hook_runner.run_all(self.gate, handlers, payload, stop))

        try:
            reply = await self.waiter.call(run)
        except BaseException:
            stop.set()
            running.acquire(timeout=_STOP_SECONDS)  # Commands are ended at once, but an HTTP request cannot be.
            self.record(_said(before, DENY, Code.INTERRUPTED, f"the call was interrupted during a {event} hook"))
            raise
        self._take_reply(event, reply, before)
        return True

    def _take_reply(self, event: str, reply: hook_replies.Reply, before: Decision) -> None:
        self.notes += reply.notes
        self.ends_turn |= reply.ends_turn
        for notice in reply.notices:
            self._notify(notice)
        if reply.input is not None and reply.input != self.call.input and reply.verdict is not DENY:
            # A rewrite, such as one that puts a wrapper in front, must not take the call out from under a rule.
            for reason in before.reasons:
                if reason.rule and reason.verdict is not ALLOW:
                    self.hook_stops.append(restriction(reason.verdict, reason.code, None, reason.subject, reason.rule))
            self.call = Call(self.call.tool, reply.input, self.call.cwd, self.call.agent)
            self.hook_allows = None
        if reply.verdict is ALLOW:
            self.hook_allows = reply.reason
            for problem in update_permissions(self.gate, reply.updates):
                self._notify(problem)
        elif reply.verdict is DENY:
            self.hook_stops.append(restriction(DENY, Code.HOOK, None, reply.reason))
        elif reply.verdict is ASK and (event == "PreToolUse" or reply.input is not None):
            # In any other event the prompt is due anyway.
            self.hook_stops.append(restriction(ASK, Code.HOOK, None, reply.reason))

    def _request(self, decision: Decision) -> Request:
        return grants.request_for(self.gate, decision, self._context(), self.unreviewed)

    async def _ask_in_turn(self, decision: Decision) -> Decision:
        if self.prompter is None:
            return self._unanswered(decision, "this agent has no way to ask")
        ended_turns = self.prompts.ended_turns
        try:
            async with self.prompts.queue.turn(self.waiter):
                if ended_turns != self.prompts.ended_turns and self.call.agent is None:
                    self.ends_turn = True
                    return _said(
                        decision, DENY, Code.INTERRUPTED, "the user refused an earlier call and ended the turn"
                    )
                while (decision := await self._refreshed(decision)).verdict is ASK:
                    request = self._request(decision)
                    answer = await self.waiter.call(getattr(self.prompter, "ask", self.prompter), request)  # type: ignore[arg-type]
                    if (decision := self._answered(request, answer)).verdict is not ASK:
                        break
                return decision
        except NoAnswer as error:
            return self._unanswered(decision, str(error) or "nobody answered")
        except Exception as error:
            self.record(_said(decision, DENY, Code.ERROR, f"the prompt failed: {error!r}"))
            raise
        except BaseException:
            self.record(_said(decision, DENY, Code.INTERRUPTED, "the prompt was interrupted"))
            raise

    async def _resume(self, answer: Answer) -> Decision:
        """Take an answer that a framework's own approval flow got. If it does not fit, the call starts over."""
        earlier, last_request = self.prompts.deferred.pop(self._deferral_key(), (None, None))
        if earlier and last_request and self._key() is not None and answer.request in (None, last_request.id):
            self.call, self.hook_stops, self.notes = earlier.call, earlier.hook_stops, earlier.notes
            self.unreviewed, self.asked_about_unsaved = earlier.unreviewed, earlier.asked_about_unsaved
            self.prompts.resumed.append(self._deferral_key())
        else:
            last_request = None
            if answer.choice != Choice.NO:
                await self._run_hooks_of("PreToolUse")
            self.unreviewed = self.decide()
        stamp = binding.stamp_in(last_request.id if last_request else answer.request or "")
        is_first = binding.use_up(stamp, self.conversation) if stamp else None
        if answer.choice == Choice.NO:
            return self._answered(self._request(self.unreviewed), answer)
        if is_first is False:
            return _said(self.decide(), DENY, Code.UNANSWERED, "its request has been answered already")
        if answer.request is None:
            request = self._request_without_id(last_request)
        else:
            request = self._request_with_id(answer.request, stamp) if stamp and (is_first or last_request) else None
        if request is None:
            self.asked_about_unsaved = False
            return await self.settle()
        decision = self._answered(request, answer)
        return await self._refreshed(decision) if decision.verdict is ASK else decision

    def _request_with_id(self, request_id: str, stamp: str) -> Request | None:
        """The request as it stands now, if that is what was shown."""
        self.unreviewed = self.decide()
        request = self._request(self.unreviewed)
        for was_unsaved in (False, True):  # Only the id says whether the request warned that undo cannot save.
            self.asked_about_unsaved = was_unsaved
            if self._id_of(request, stamp) == request_id:
                return request
        return None

    def _request_without_id(self, last_request: Request | None) -> Request | None:
        """What an answer that names no request is taken to be about. `last_request` is this gate's for the call."""
        if last_request:
            return last_request if last_request.mode == self.decide().mode else None
        was_another_call = self.call_id and any(
            key[:2] == (self.session, self.call_id) for key in list(self.prompts.deferred)
        )
        was_answered = self._deferral_key() in self.prompts.resumed
        if was_another_call or was_answered or not binding.speaks_for_itself(self.unreviewed):
            return None
        self.asked_about_unsaved = True
        return replace(self._request(self.unreviewed), grant=None)  # What "don't ask again" showed is not known.

    def _answered(self, request: Request, answer: Answer) -> Decision:
        """An ask comes back if the call now needs approval for something, or in a mode, that was not shown."""
        if not isinstance(answer, Answer):
            raise TypeError(f'a prompter returns an Answer, such as Answer("yes"), not {answer!r}')
        fresh, comment = self.decide(), answer.comment.strip()
        self.answer_by = answer.by
        if comment:
            self.conversation.tell(comment)
        if answer.mode in self.gate.modes:
            self.gate.mode = answer.mode
        if answer.choice == Choice.NO:
            return self._refused(fresh, comment)
        now_plans = fresh.mode == Mode.PLAN and self.unreviewed.mode != Mode.PLAN
        if fresh.verdict is DENY or now_plans or not fresh.causes <= self.unreviewed.causes:
            return fresh
        words = "the user approved this call"
        if answer.choice == Choice.ALWAYS and request.grant:
            words += f" and allowed {', '.join(request.grant.saved + request.grant.session)}"
            if notice := grants.apply(self.gate, request.grant):
                self._notify(notice)
        elif answer.choice == Choice.AUTO and Mode.AUTO in self.gate.modes and answer.choice in request.choices:
            self.gate.mode = Mode.AUTO
        if comment:
            self.notes.append(f"The user approved this call and said: {comment}")
        return _said(fresh, ALLOW, Code.APPROVED, words)

    def _refused(self, decision: Decision, comment: str) -> Decision:
        self.ends_turn = not comment and self.call.agent is None
        if comment:
            self.notes.append(f"The user said: {comment}")
        if self.ends_turn:
            self.prompts.ended_turns += 1
            self.notes.append("Stop, and wait for the user to say how to go on.")
        return _said(decision, DENY, Code.REFUSED, "the user refused this call")

    def _unanswered(self, decision: Decision, cause: str) -> Decision:
        with suppress(CannotLook):  # The refusal stands without advice.
            if advice := remedy(self.unreviewed, self.gate.rulebook, self._context()):
                self.notes.append(advice)
        refusal = restriction(DENY, Code.UNANSWERED, None, f"needs approval, but {cause}. {decision.reason}")
        return decision.with_reasons([refusal, *decision.reasons])

    def _notify(self, text: str) -> None:
        self.notices.append(shown(text, 2000))
        if notify := getattr(self.prompter, "notify", None):
            self.waiter.post(notify, self.notices[-1])

    def record(self, decision: Decision) -> None:
        if decision.verdict is ALLOW:
            auto.note_allowed(
                self.gate, decision, self.conversation, answerer(decision) == "person", is_yet_to_run=True
            )
        written = record(
            self.gate, decision, session=self.session, approver=self._approver(decision), call_id=self.call_id
        )
        if not written and (journal := self.gate.journal) and not self.prompts.journal_failed:
            self.prompts.journal_failed = True
            self._notify(f"Decisions are not being recorded: {journal.fault}.")


def _snapshot(value: Any, depth: int = 0) -> Any:
    """A copy of an input's objects and lists, so that what is approved cannot change under the prompt."""
    if type(value) is dict and depth < _COPIED_DEPTH:
        return {name: _snapshot(item, depth + 1) for name, item in value.items()}
    if type(value) is list and depth < _COPIED_DEPTH:
        return [_snapshot(item, depth + 1) for item in value]
    return value


def _said(decision: Decision, verdict: Verdict, code: Code, words: str) -> Decision:
    return decision.with_reasons([Reason(verdict, code, None, words)])
