"""Following a line through all of the shell's syntax, in the states that it is likely to be in."""

from __future__ import annotations

from sekisho.analysis import flow
from sekisho.analysis.builtins import STATEFUL
from sekisho.analysis.moves import follow_moves
from sekisho.analysis.search.builtins import assign, conditional
from sekisho.analysis.search.commands import CommandSearch
from sekisho.analysis.search.state import ANY_ARGUMENTS, State, union, widen
from sekisho.analysis.search.values import LikelyExpansion
from sekisho.effects.codes import Code
from sekisho.effects.line import Process, TooComplex
from sekisho.effects.parts import NEEDS_BARE_RULE
from sekisho.syntax.bash import nodes
from sekisho.syntax.bash.lexer import TooDeep
from sekisho.syntax.sketch import SPLIT, TEXT, blur, is_known
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from sekisho.analysis.search.state import Outcome
    from sekisho.effects.line import Line, Setting
    from sekisho.effects.parts import Part
    from sekisho.syntax.words import Word

    # Adds to a line what a Windows shell that it starts, in the given directory, would run.
    WindowsShell = Callable[[Line, Part, str | None], None]

_MAX_TURNS = 8
_CALLED_BY_THE_SHELL = ("command_not_found", "TRAP", "chpwd", "precmd", "preexec", "zshexit")


def search(text: str, setting: Setting, windows_shell: WindowsShell) -> list[Part]:
    """Whatever the bash line might do. Each way of reading it adds its parts."""
    first = Search(text, setting, windows_shell)
    parts = first.everything()
    others = []
    if first.has_guesses:
        others.append(Search(text, setting, windows_shell, takes_guesses=True))
    if first.looked_too_early:  # A glob may see what a command beside it writes.
        others.append(Search(text, setting, windows_shell))
        others[-1].foresee(first)
    if first.differs_in_zsh:
        others.append(Search(text, setting, windows_shell))
        others[-1].as_zsh = True
    for other in others:
        parts += other.everything()
    return parts


def guess_at(parent: Part, argv: list[Word], setting: Setting, windows_shell: WindowsShell) -> list[Part]:
    """What would happen if `parent`, a program that we do not know, started `argv`."""
    line = Search(parent.source, setting, windows_shell, takes_guesses=True)
    line.shift, line.around, line.remote = None, parent.span, parent.remote
    line.bounded(lambda: line.guess_command(parent, argv, Process(parent.cwd)))
    return line.parts


class Search(CommandSearch):
    __slots__ = ("uncalled", "windows_shell")

    def __init__(self, text: str, setting: Setting, windows_shell: WindowsShell, takes_guesses: bool = False) -> None:
        super().__init__(text, setting, takes_guesses)
        self.windows_shell = windows_shell
        self.uncalled: dict[nodes.Function, Callable[[], object]] = {}  # A later call of the agent's may use these.

    def everything(self) -> list[Part]:
        self.bounded(lambda: self.run_text(State(self.setting.cwd)))
        return self.parts

    def bounded(self, action: Callable[[], object]) -> None:
        """Do `action` as far as the limits on steps and nesting let it get."""
        try:
            action()
            while self.uncalled:
                self.uncalled.popitem()[1]()
        except (TooComplex, TooDeep, RecursionError) as error:
            self.give_up(error)
        self.connect_files()
        follow_moves(self)

    def start_powershell(self, parent: Part, cwd: str | None) -> None:
        self.windows_shell(self, parent, cwd)

    union = staticmethod(union)

    def run(self, node: nodes.Command, state: State) -> Outcome:
        return _FOLLOWED[type(node)](self, node, state)

    def _redirected(self, node: nodes.Redirected, state: State) -> Outcome:
        part = self.mark(node.start, node.end, state.cwd)
        self.redirect(part, node.redirects, state)
        return flow.redirected_body(self, node, part, state)

    def _case(self, node: nodes.Case, state: State) -> Outcome:
        expansion = LikelyExpansion(self, state)
        for word in node.words:
            expansion.assigned(word)
        subject = node.words[0]
        self.mark(subject.start, subject.end, state.cwd)
        return flow.case_bodies(self, node, expansion.applied_to(state))

    def _test(self, node: nodes.Test, state: State) -> Outcome:
        expansion = LikelyExpansion(self, state)
        words = [expansion.assigned(word) for word in node.words]
        conditional(self, self.mark(node.start, node.end, state.cwd), words, state)
        return flow.either(expansion.applied_to(state))

    def _arithmetic(self, node: nodes.Arithmetic, state: State) -> Outcome:
        expansion = LikelyExpansion(self, state)
        expansion.values_of(node)
        return flow.either(expansion.applied_to(state))

    def _while(self, node: nodes.While, state: State) -> Outcome:
        def turn(states: list[State]) -> list[State]:
            ends: list[State] = []
            for one in states:
                succeeded, failed = self.run(node.condition, one)
                stopped[:] = union(stopped, failed)
                ends = union(ends, flow.ends_of(self, node.body, succeeded, failed or [one]))
            return ends

        stopped: list[State] = []  # The states in which the condition fails, and so ends the loop.
        ends = union(self._repeat(turn, state)[0], stopped)
        return ends, ends

    def _repeat(self, turn: Callable[[list[State]], list[State]], state: State) -> Outcome:
        """Go round a loop until a further turn could show nothing new."""
        seen = fresh = [state]
        for count in range(_MAX_TURNS):
            planned = len(self.planned)
            reached = union(turn(fresh), self.left_early)
            has_written = count == 0 and len(self.planned) > planned  # The next turn finds what this one wrote.
            fresh = [one for one in reached if has_written or not one.is_among(seen)]
            if fresh and (count > 0 or len(fresh) > 2):
                wide = widen(seen + fresh)
                fresh = [] if wide.is_among(seen) and not has_written else [wide]
            if not fresh:
                break
            seen = union(seen, fresh)
        return seen, seen

    def _for(self, node: nodes.For, state: State) -> Outcome:
        expansion = LikelyExpansion(self, state)
        if node.items is None:
            items = list(state.variables.get("@", ANY_ARGUMENTS))
        else:
            items = sketches_of(expansion.arguments(node.items))
        head = self.mark(node.variable.start, node.variable.end, state.cwd)
        name = node.variable.text or ""

        def once(states: list[State], item: str) -> list[State]:
            return flow.ends_of(self, node.body, union([], [assign(self, head, one, name, item) for one in states]), [])

        if not items or not all(map(is_known, items)):
            further = [blur(item) for item in items if SPLIT in item]
            items = list(dict.fromkeys(item.replace(SPLIT, "") for item in items + further or [TEXT]))
            return self._repeat(lambda states: [end for item in items for end in once(states, item)], state)
        states = [expansion.applied_to(state)]
        for item in items:
            states = union(once(states, item), self.left_early) or states
        ends = union([state], states) if expansion.patterns else states
        return ends, ends

    def _function(self, node: nodes.Function, state: State) -> Outcome:
        name = node.name.text or ""
        marker = self.mark(node.name.start, node.name.end, state.cwd)
        if self.setting.catalogue.program(name) or name in STATEFUL or name.startswith(_CALLED_BY_THE_SHELL):
            marker.object(Code.SHADOWS, name, NEEDS_BARE_RULE)  # The function may outlive the line.
        frame = self.text, self.shift, self.around

        def call(caller: State) -> Outcome:
            self.uncalled.pop(node, None)
            return self._call(node, frame, caller)

        self.spend(len(state.functions) // 4)
        self.uncalled[node] = lambda: call(state.without_variables())
        defined = state.copy()
        defined.functions = {**state.functions, name: call}
        return [defined], []

    def _call(self, node: nodes.Function, frame: tuple[str, int | None, tuple[int, int]], caller: State) -> Outcome:
        """`frame` is the text that the function was defined in, and where that stands in the line."""

        def body() -> Outcome:
            self.text, self.shift, self.around = frame
            return self.run(node.body, caller)

        left_early, local_names = self.left_early, self.local_names
        self.left_early, self.local_names = [], []
        ends = union(union(*self.within(None, "", self.around, body)), self.left_early)
        for name in self.local_names:
            ends = [end.assign(name, caller.variables.get(name, TEXT)) for end in ends]
        self.left_early, self.local_names = union(left_early, self.left_early), local_names
        return ends, ends


_FOLLOWED: dict[type, Callable[[Search, Any, State], Outcome]] = {
    nodes.Simple: Search.simple,
    nodes.Script: flow.script,
    nodes.Chain: flow.chain,
    nodes.Pipeline: flow.pipeline,
    nodes.Negated: flow.negated,
    nodes.Subshell: flow.subshell,
    nodes.Redirected: Search._redirected,
    nodes.If: flow.branches,
    nodes.Case: Search._case,
    nodes.Test: Search._test,
    nodes.Arithmetic: Search._arithmetic,
    nodes.While: Search._while,
    nodes.For: Search._for,
    nodes.Function: Search._function,
}
