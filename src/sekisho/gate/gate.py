"""The gate: the library's entry point.

A hook uses it too, and an ordinary hook call needs neither `authorize` nor a reviewer, so those are imported on use.
"""

from __future__ import annotations

from sekisho.disk.world import World
from sekisho.effects.tools import FORMER_NAMES, Malformed
from sekisho.engine.decide import decide
from sekisho.engine.decision import Call
from sekisho.engine.undo_store import is_in_store
from sekisho.gate.driver import finish
from sekisho.gate.session import Session
from sekisho.gate.session import start_directory as start_directory
from sekisho.gate.undo_step import previewed
from sekisho.policy.settings import Flags, Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any, Self

    from sekisho.engine.decision import Context, Decision
    from sekisho.engine.modes import Mode, ModeName
    from sekisho.gate.outcome import Outcome
    from sekisho.gate.prompter import Answer, AnyPrompter
    from sekisho.history.conversation import Conversation
    from sekisho.undo.restoring import Undo


class Gate(Session):
    """Decides the tool calls of one agent that starts in `cwd`. Give each conversation a gate of its own.

    `Gate(Policy(...))` is self-contained: it reads no settings, runs no hooks and writes nothing. `Gate.open()` reads
    the settings files as Claude Code does. Several tasks and threads may use one gate at once. Only the async methods
    leave the event loop free; the others block while they use the disk.

    - `mode` is the starting mode. By default it is the settings' `defaultMode`, or else Manual.
    - `prompter` is the way to a person. Without one, a call that would ask is denied.
    - `person_tools` always need a person, whatever the rules and the mode say.
    - `allow_bypass` lets the mode become `bypassPermissions` later. Starting in that mode does so too.
    - `hooks`, `journal` and `undo` switch the user's hooks, the journal and saving for undo. All are on for
      `Gate.open`, and off for a self-contained gate.
    - `journal` may also be a plain function, which gets each entry as a `dict` with secrets masked, in place of the
      file. If it raises, the verdict stands and the user gets a notice.
    - `host` and `session` name the agent and the conversation in the journal. With `Gate.open`, a named session keeps
      auto mode's memory and the user's messages on disk. For its mode and its rules, use `export`.
    - `transcript` is the path of a transcript in Claude Code's format, for hooks and for auto mode's review.
    - `paths` maps the virtual folders of file tools to real ones.
    - `disk=False`, or a `RemoteDisk`, says that the tools run elsewhere.
    """

    @classmethod
    def open(
        cls,
        cwd: str | os.PathLike[str] | None = None,
        *,
        allowed_tools: Sequence[str] = (),
        disallowed_tools: Sequence[str] = (),
        add_dirs: Sequence[str] = (),
        settings: str | None = None,
        mode: Mode | ModeName | None = None,
        prompter: AnyPrompter | None = None,
        person_tools: Iterable[str] = (),
        allow_bypass: bool = False,
        hooks: bool = True,
        journal: bool | Callable[[dict[str, Any]], None] | None = None,
        undo: bool | None = None,
        host: str = "library",
        session: str | None = None,
        transcript: str | None = None,
        paths: Mapping[str, str | os.PathLike[str]] | None = None,
        world: World | None = None,
    ) -> Self:
        """A gate on the settings files, which it reads again when they change.

        The first four keywords are Claude Code's flags, and the rest are those of `Gate`. "Don't ask again" is saved in
        the local settings file, and denied calls are shared with `sekisho permissions`.
        """
        world = world or World()
        given = allowed_tools or disallowed_tools or add_dirs or settings
        flags = Flags(allowed_tools, disallowed_tools, add_dirs, settings) if given else None
        return cls(
            Settings(start_directory(cwd, world), world, flags),
            mode=mode,
            prompter=prompter,
            person_tools=person_tools,
            allow_bypass=allow_bypass,
            hooks=hooks,
            journal=journal,
            undo=undo,
            host=host,
            session=session,
            transcript=transcript,
            paths=paths,
        )

    def check(
        self,
        tool: str,
        input: Mapping[str, Any],
        *,
        cwd: str | os.PathLike[str] | None = None,
        agent: str | None = None,
        mode: Mode | ModeName | None = None,
    ) -> Decision:
        """What would be decided, with no side effects: no hook runs, nobody is asked, and nothing is recorded."""
        return previewed(self, self.judge(Call(tool, input, cwd, agent), self.context(mode), self.conversation))

    def judge(self, call: Call, context: Context, conversation: Conversation) -> Decision:
        """`check`, for a caller that serves several conversations."""
        decision = decide(call, self.rulebook, context)
        if decision.awaits_review:
            from sekisho.gate import auto

            return auto.preview(self, decision, conversation)
        if decision.mode == "auto":
            from sekisho.gate.limits import within_limits

            return within_limits(self, decision, conversation)
        return decision

    async def authorize(
        self,
        tool: str,
        input: Mapping[str, Any],
        *,
        cwd: str | os.PathLike[str] | None = None,
        agent: str | None = None,
        call_id: str = "",
        sandboxed: bool = False,
        defer: bool = False,
        answer: Answer | None = None,
        prompter: AnyPrompter | None = None,
        context: Context | None = None,
        conversation: Conversation | None = None,
    ) -> Outcome:
        """Take a call through the user's hooks, the rules, review, saving for undo and the prompt, and record it.

        Bad input from a model is a deny, never an exception. The disk and a `journal` function are used on a thread of
        the gate's own, while async prompters and `notify` run on your loop. Cancelling the task ends the hooks that it
        waits for.

        - `cwd` is the shell's current directory, if it has moved, and `agent` names the subagent that made the call.
        - `call_id` is your id for the call, for hooks and the journal.
        - `sandboxed` says that the command will run in Sekisho's sandbox. `sekisho.sandbox` sets it.
        - With `defer`, a call that would ask comes back with the verdict `ask` and a `request`.
        - `answer` reports the answer to such a request: `Answer("yes", request=request.id)`, in this process or
          another. It counts once, and if the call, its reasons or the mode have changed, a new request comes back.
        - `prompter`, `context` and `conversation` stand in for the gate's own, for this call.
        """
        from sekisho.gate.authorization import Authorization, Options
        from sekisho.gate.off_loop import OffLoop

        options = Options(call_id, sandboxed, defer, answer, prompter, context, conversation)
        waiter = OffLoop(self)
        return await waiter.run(Authorization(self, waiter, Call(tool, input, cwd, agent), options).outcome())

    def authorize_sync(
        self,
        tool: str,
        input: Mapping[str, Any],
        *,
        cwd: str | os.PathLike[str] | None = None,
        agent: str | None = None,
        call_id: str = "",
        sandboxed: bool = False,
        defer: bool = False,
        answer: Answer | None = None,
        prompter: AnyPrompter | None = None,
        context: Context | None = None,
        conversation: Conversation | None = None,
    ) -> Outcome:
        """`authorize`, blocking the calling thread, which may be any."""
        from sekisho.gate.authorization import Authorization, Options
        from sekisho.gate.waiting import Blocking

        options = Options(call_id, sandboxed, defer, answer, prompter, context, conversation)
        return finish(Authorization(self, Blocking(), Call(tool, input, cwd, agent), options).outcome())

    def export(self) -> dict[str, Any]:
        """What another process needs to carry on the conversation, as JSON data.

        That is the mode, the session's rules and directories, the user's messages with secrets masked, the answered
        requests and auto mode's memory. The policy, the gate's options and the denied calls are not in it. It grants
        permissions, so store it where the agent cannot write.
        """
        from sekisho.gate.export import exported

        return exported(self)

    def restore(self, exported: Mapping[str, Any]) -> None:
        """Carry on from what `export` returned. Damaged data raises ValueError and changes nothing.

        Messages and answered requests are added to those that the gate has, and the rest is replaced. Bypass mode needs
        `allow_bypass=True`, and a mode that the settings now disable becomes Manual.
        """
        from sekisho.gate.export import restore

        restore(self, exported)

    @property
    def undo(self) -> Undo:
        """What this project's calls have destroyed: `gate.undo.calls()` lists it, and `.restore()` puts it back."""
        from sekisho.undo.restoring import Undo

        return Undo(self.rulebook, self.project)

    def probe(self, result: object) -> str | None:
        """A warning to put before a tool's result that reads like instructions to the agent, or None.

        It matches known phrasings, so a reworded attack passes it, and a document about prompts may set it off.
        """
        from sekisho.gate import auto

        return auto.probe(result)

    async def review_return(self, agent: str) -> str | None:
        """In auto mode, a warning to put before the report of the subagent `agent`, or None.

        There is one if a call of that subagent was blocked, if its calls add up to a blocked action, or if the model's
        review failed.
        """
        from sekisho.gate.waiting import Awaiting

        warning: str | None = await Awaiting().call(self.review_return_sync, agent)
        return warning

    def review_return_sync(self, agent: str) -> str | None:
        """`review_return`, blocking the calling thread."""
        from sekisho.gate import auto
        from sekisho.gate.waiting import run_apart

        return run_apart(auto.review_return(self, agent))

    def hidden_tools(self, tools: Iterable[str]) -> list[str]:
        """Those of `tools` that a bare deny rule covers. Leave them out of what the model is offered."""
        rulebook, names = self.rulebook, list(tools)
        hidden = [name for name in names if rulebook.for_tool(FORMER_NAMES.get(name, name))[0].bare]
        return hidden if len(hidden) == len(names) else [name for name in hidden if name != "EndConversation"]

    def readable(self, paths: Iterable[str]) -> list[str]:
        """`paths` without those that a `Read` deny rule covers. A search or listing tool filters its results so."""
        rulebook, world = self.rulebook, self.world
        rules = rulebook.for_tool("Read")[0].reads

        def is_readable(path: str) -> bool:
            try:
                trail = world.trail(world.portable(self.paths.real(path) if self.paths else path), self.start)
            except Malformed:
                return False
            return not (is_in_store(trail, rulebook) or (rules and rules.banning(trail)))

        return list(filter(is_readable, paths))
