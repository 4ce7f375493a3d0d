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
    """Decides the tool calls of one agent that starts in `cwd`.

    `Gate(Policy(...))` is self-contained: it reads no settings, runs no hooks and writes nothing. `Gate.open()` reads
    the settings as Claude Code does, runs their `hooks`, keeps a `journal` and saves for `undo`; each can be
    switched.

    `prompter` is the way to a person. `person_tools` always need one, whatever the rules and the mode say. Bypass mode
    can be entered only if the gate starts in it or with `allow_bypass`. `host` and `session` name the agent and the
    conversation in the journal; on the settings files, a named session's counters outlast the process.

    `disk=False` says that the tools run elsewhere. `paths` maps the virtual folders of file tools to real ones.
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
        """A gate on the settings files. The first four keywords are Claude Code's flags, the rest those of `Gate`."""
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
        """What would be decided, with no side effects. `cwd` is the shell's current directory."""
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
        """Take a call through the user's hooks, the rules, review and the prompt, and record what came of it.

        `cwd` is the shell's current directory and `agent` names a subagent. `sandboxed` says that the command will run
        in Sekisho's sandbox. With no prompter, what would ask is denied.

        For a framework with its own approval flow: with `defer`, what would ask comes back with the verdict `ask` and
        a `request`. Report the person's answer by making the same call with `answer=Answer("yes", request=request.id)`,
        in this process or another. It counts once, and if the call, its reasons or the mode have changed, a new
        request comes back. A no always denies, and a yes never beats a deny rule.

        `prompter`, `context` and `conversation` stand in for the gate's own, for this call.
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
        """The mode, session rules and directories, what the user said and remembered answers, as JSON data."""
        from sekisho.gate.export import exported

        return exported(self)

    def restore(self, exported: Mapping[str, Any]) -> None:
        """Carry on from what `export` returned. Raises ValueError, and then nothing has changed."""
        from sekisho.gate.export import restore

        restore(self, exported)

    @property
    def undo(self) -> Undo:
        """What this project's calls have destroyed: `gate.undo.calls()` lists it, and `.restore()` puts it back."""
        from sekisho.undo.restoring import Undo

        return Undo(self.rulebook, self.project)

    def probe(self, result: object) -> str | None:
        """A warning to put before a tool's result that reads like instructions to the agent."""
        from sekisho.gate import auto

        return auto.probe(result)

    async def review_return(self, agent: str) -> str | None:
        """In auto mode, a warning to put before the report of the subagent whose calls were authorized as `agent`."""
        from sekisho.gate.waiting import Awaiting

        warning: str | None = await Awaiting().call(self.review_return_sync, agent)
        return warning

    def review_return_sync(self, agent: str) -> str | None:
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
