"""One call's way through the gate: hooks, the engine, a retry approval, review, the prompt, and the journal.

Whatever waits (a hook, a reviewer, the queue, a person) is followed by a fresh look at the rules, and no step lifts a
deny rule.
"""

from __future__ import annotations

import os
from contextlib import suppress
from copy import copy
from threading import Event
from typing import TYPE_CHECKING, Any, TypedDict

from sekisho.disk.world import CannotLook
from sekisho.effects.codes import Code
from sekisho.engine.decide import decide
from sekisho.engine.decision import ALLOW, ASK, DENY, Call, Reason, restriction
from sekisho.engine.prose import shown
from sekisho.gate import hooks
from sekisho.gate.outcome import Outcome
from sekisho.gate.record import answerer, record
from sekisho.gate.retry import with_retry
from sekisho.gate.waiting import Awaiting, Queue
from sekisho.history.denials import call_key

if TYPE_CHECKING:
    from collections.abc import Mapping

    from sekisho.engine.decision import Context, Decision, Verdict
    from sekisho.gate.gate import Gate
    from sekisho.gate.prompter import Answer, AnyPrompter, Request
    from sekisho.history.conversation import Conversation

MAX_DEFERRED = 256
_COPIED_DEPTH = 12


class Options(TypedDict, total=False):
    """The keywords of `Gate.authorize`, which describes them."""

    cwd: str | os.PathLike[str] | None
    agent: str | None
    sandboxed: bool
    defer: bool
    answer: Answer | None
    call_id: str
    prompter: AnyPrompter | None
    context: Context | None
    conversation: Conversation | None


class Desk:
    """What the calls of one gate share."""

    def __init__(self) -> None:
        self.queue = Queue()
        self.stops = 0  # how often the user has ended the turn
        self.journal_failed = False
        self.deferred: dict[object, tuple[Passage, Request]] = {}


class Passage:
    unreviewed: Decision  # the latest that was settled, as it stood before any review

    def __init__(self, gate: Gate, waiter: Awaiting, tool: str, input: Mapping[str, Any], options: Options) -> None:
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"authorize() got an unexpected keyword argument {min(unknown)!r}")
        input = _snapshot(dict(input) if hasattr(input, "keys") else input)
        self.call = Call(tool, input, options.get("cwd"), options.get("agent"))
        self.gate, self.waiter, self.options = gate, waiter, options
        self.desk: Desk = gate._shared.get("desk") or gate._shared.setdefault("desk", Desk())
        self.call_id = options.get("call_id", "")
        self.conversation = options.get("conversation") or gate.conversation
        self.prompter = options.get("prompter") or gate.prompter
        self.hook_allows: str | None = None  # a hook's words for allowing the call as it now stands
        self.demands: list[Reason] = []  # what hooks, and rules on the first input, have against it
        self.notes: list[str] = []  # for the model
        self.notices: list[str] = []  # for the user
        self.ends_turn = False

    async def run(self) -> Outcome:
        defer, answer = self.options.get("defer"), self.options.get("answer")
        key = (self.conversation.session, self.call_id, self._key()) if defer or answer else None
        request = None
        if answer is not None:
            decision = await self._resume(key, answer)
        else:
            await self._hooks("PreToolUse")
            decision = await self._settled()
            if decision.verdict is ASK and await self._hooks("PermissionRequest"):
                decision = await self._refreshed(decision)
        if decision.verdict is ASK and defer:
            request = self._request(decision)
            self.desk.deferred[key] = self, request
            for old in list(self.desk.deferred)[:-MAX_DEFERRED]:
                self.desk.deferred.pop(old, None)
        elif decision.verdict is ASK:
            decision = await self._prompt(decision)
        return self._outcome(decision, request)

    def _key(self) -> str | None:
        call = self.call
        return call_key(call.tool, call.input, call.cwd or self.gate.start)

    def _context(self) -> Context:
        context = copy(self.options.get("context")) or self.gate.context()
        context.sandboxed |= self.options.get("sandboxed", False)
        return context

    def _decide(self) -> Decision:
        """The engine's decision, with what the hooks have said."""
        decision = decide(self.call, self.gate.rulebook, self._context())
        if self.demands:
            demands = self.demands
            if decision.mode == "dontAsk":
                demands = [reason.changed(verdict=DENY) for reason in demands]
            return decision.with_reasons([*demands, *decision.reasons])
        if self.hook_allows is not None and decision.verdict is not ALLOW:
            stopping = [reason for reason in decision.reasons if reason.verdict is not ALLOW]
            if not any(reason.is_restriction or reason.code in ("person", "plan") for reason in stopping):
                return _said(decision, ALLOW, Code.HOOK, self.hook_allows)
        return decision

    async def _settled(self) -> Decision:
        self.unreviewed = self._decide()
        decision = with_retry(self.gate, self.unreviewed)
        if decision.verdict is ASK and any(reason.is_reviewable for reason in decision.reasons):
            from sekisho.gate import auto

            decision = await self.waiter.call(auto.settle, self.gate, decision, self.conversation)
            if block := next((reason for reason in decision.reasons if reason.code is Code.BLOCKED), None):
                self._notify(auto.notice(decision))
                await self._hooks("PermissionDenied", reason=str(block))
            elif decision.verdict is ALLOW:
                return await self._refreshed(decision)
        return decision

    async def _refreshed(self, decision: Decision) -> Decision:
        """`decision`, unless the rules, the mode or the files have changed since."""
        fresh = self._decide()
        same = fresh.call is decision.call and fresh.mode == decision.mode
        return decision if same and _causes(fresh) == _causes(self.unreviewed) else await self._settled()

    async def _hooks(self, event: str, **fields: str) -> bool:
        """Run the user's hooks for an event and take in what they say. False if there were none."""
        handlers = hooks.handlers(self.gate, event, self.call, self._context())
        if not handlers:
            return False
        from sekisho.gate import hook_replies, hook_runner

        before = self._decide()
        payload = hooks.payload(self.gate, event, before, self.conversation, self.call_id) | fields
        stop = Event()
        try:
            reply = hook_replies.merged(await self.waiter.call(hook_runner.run_all, self.gate, handlers, payload, stop))
        except BaseException:
            stop.set()
            self._record(_said(before, DENY, Code.INTERRUPTED, f"the call was interrupted during a {event} hook"))
            raise
        self.notes += reply.notes
        self.ends_turn |= reply.ends_turn
        for notice in reply.notices:
            self._notify(notice)
        if reply.input is not None and reply.input != self.call.input and reply.verdict is not DENY:
            # A rewrite, such as one that puts a wrapper in front, must not take the call out from under a rule.
            for reason in before.reasons:
                if reason.rule and reason.verdict is not ALLOW:
                    self.demands.append(restriction(reason.verdict, reason.code, None, reason.subject, reason.rule))
            self.call = Call(self.call.tool, reply.input, self.call.cwd, self.call.agent)
            self.hook_allows = None
        if reply.verdict is ALLOW:
            self.hook_allows = reply.reason
            if reply.updates:
                from sekisho.gate.hook_updates import update_permissions

                for problem in update_permissions(self.gate, reply.updates):
                    self._notify(problem)
        elif reply.verdict is DENY or (reply.verdict is ASK and (event == "PreToolUse" or reply.input is not None)):
            self.demands.append(
                restriction(reply.verdict, Code.HOOK, None, reply.reason)
            )  # otherwise the prompt is due anyway
        return True

    def _request(self, decision: Decision) -> Request:
        from sekisho.gate.grants import request_for

        return request_for(self.gate, decision, self._context(), self.unreviewed)

    async def _prompt(self, decision: Decision) -> Decision:
        from sekisho.gate.prompter import NoAnswer

        if self.prompter is None:
            return self._unanswered(decision, "this agent has no way to ask")
        stops = self.desk.stops
        try:
            async with self.desk.queue.turn(self.waiter):
                if stops != self.desk.stops and self.call.agent is None:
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
            self._record(_said(decision, DENY, Code.ERROR, f"the prompt failed: {error!r}"))
            raise
        except BaseException:
            self._record(_said(decision, DENY, Code.INTERRUPTED, "the prompt was interrupted"))
            raise

    async def _resume(self, key: object, answer: Answer) -> Decision:
        """Take an answer that a framework's own approval flow got."""
        from dataclasses import replace

        earlier, request = self.desk.deferred.pop(key, (None, None))
        if earlier and request and self._key() is not None:
            self.call, self.demands, self.notes = earlier.call, earlier.demands, earlier.notes
            self.unreviewed = earlier.unreviewed
        else:  # It was asked in another process, so what "don't ask again" showed there is not known.
            if answer.choice != "no":
                await self._hooks("PreToolUse")
            self.unreviewed = self._decide()
            request = replace(self._request(self.unreviewed), grant=None)
        decision = self._answered(request, answer)
        return await self._refreshed(decision) if decision.verdict is ASK else decision

    def _answered(self, request: Request, answer: Answer) -> Decision:
        """An ask comes back if the call now needs approval for something, or in a mode, that was not shown."""
        from sekisho.gate.prompter import Answer

        if not isinstance(answer, Answer):
            raise TypeError(f'a prompter returns an Answer, such as Answer("yes"), not {answer!r}')
        fresh, comment = self._decide(), answer.comment.strip()
        if comment:
            self.conversation.tell(comment)
        if answer.mode in self.gate.modes:
            self.gate.mode = answer.mode
        if answer.choice == "no":
            self.ends_turn = not comment and self.call.agent is None
            self.desk.stops += self.ends_turn
            self.notes += [f"The user said: {comment}"] if comment else []
            self.notes += ["Stop, and wait for the user to say how to go on."] * self.ends_turn
            return _said(fresh, DENY, Code.REFUSED, "the user refused this call")
        now_plans = fresh.mode == "plan" and self.unreviewed.mode != "plan"
        if fresh.verdict is DENY or now_plans or not _causes(fresh) <= _causes(self.unreviewed):
            return fresh
        words = "the user approved this call"
        if answer.choice == "always" and request.grant:
            from sekisho.gate.grants import apply

            words += f" and allowed {', '.join(request.grant.saved + request.grant.session)}"
            if notice := apply(self.gate, request.grant):
                self._notify(notice)
        elif answer.choice == "auto" and "auto" in self.gate.modes and answer.choice in request.choices:
            self.gate.mode = "auto"
        self.notes += [f"The user approved this call and said: {comment}"] if comment else []
        return _said(fresh, ALLOW, Code.APPROVED, words)

    def _unanswered(self, decision: Decision, cause: str) -> Decision:
        from sekisho.engine.remedy import remedy

        with suppress(CannotLook):  # The refusal stands without advice.
            self.notes += filter(None, [remedy(self.unreviewed, self.gate.rulebook, self._context())])
        refusal = restriction(DENY, Code.UNANSWERED, None, f"needs approval, but {cause}. {decision.reason}")
        return decision.with_reasons([refusal, *decision.reasons])

    def _notify(self, text: str) -> None:
        self.notices.append(shown(text, 2000))
        if notify := getattr(self.prompter, "notify", None):
            notify(self.notices[-1])

    def _record(self, decision: Decision) -> None:
        written = record(self.gate, decision, session=self.conversation.session, call_id=self.call_id)
        if not written and (journal := self.gate.journal) and not self.desk.journal_failed:
            self.desk.journal_failed = True
            self._notify(f"Decisions are not being recorded: the journal in {journal.folder} cannot be written.")

    def _outcome(self, decision: Decision, request: Request | None) -> Outcome:
        answered_by = answerer(decision)
        if decision.verdict is ALLOW:
            from sekisho.gate import auto

            auto.note_allowed(self.gate, decision, self.conversation, by_person=answered_by == "person")
        self._record(decision)
        lines = self.notes if decision.verdict is ALLOW else [decision.reason, *self.notes]
        return Outcome(decision, answered_by, "\n".join(lines), self.ends_turn, tuple(self.notices), request)


def _snapshot(value: Any, depth: int = 0) -> Any:
    """A copy of an input's objects and lists, so that what is approved cannot change under the prompt."""
    if type(value) is dict and depth < _COPIED_DEPTH:
        return {name: _snapshot(item, depth + 1) for name, item in value.items()}
    return [_snapshot(item, depth + 1) for item in value] if type(value) is list and depth < _COPIED_DEPTH else value


def _said(decision: Decision, verdict: Verdict, code: Code, words: str) -> Decision:
    return decision.with_reasons([Reason(verdict, code, None, words)])


def _causes(decision: Decision) -> set[object]:
    """What stands in a call's way, in a form that can be compared."""
    return {
        (reason.verdict, reason.code, reason.subject, reason.span, reason.file and reason.file.trail)
        for reason in decision.reasons
        if reason.verdict is not ALLOW
    }
