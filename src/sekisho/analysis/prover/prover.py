"""Following a line through the syntax that joins its commands, in every state that the shell may be in."""

from __future__ import annotations

from sekisho.analysis import flow
from sekisho.analysis.attempt import CannotProve
from sekisho.analysis.moves import follow_moves
from sekisho.analysis.prover import listed
from sekisho.analysis.prover.builtins import double_brackets
from sekisho.analysis.prover.commands import CommandProver
from sekisho.analysis.prover.state import State, union
from sekisho.analysis.prover.variables import after_match, assign, check_comparison
from sekisho.effects.codes import Code
from sekisho.effects.line import Process, TooComplex
from sekisho.effects.parts import READ_ONLY
from sekisho.syntax.bash import nodes
from sekisho.syntax.bash.lexer import TooDeep
from sekisho.syntax.words import made_from, may_split

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from sekisho.analysis.prover.state import Outcome
    from sekisho.effects.line import Setting
    from sekisho.effects.parts import Part
    from sekisho.syntax.words import Word

_MAX_TURNS = 4  # A loop that still finds something new after this many turns is not followed.


def prove(text: str, setting: Setting) -> tuple[list[Part], bool]:
    """All the parts of a bash line, and whether the search could show more. Raises CannotProve.

    Where the line can run in more than one way, each way adds its parts.
    """
    passes = _passes(text, setting, as_zsh=False)
    if passes[-1].differs_in_zsh:
        passes += _passes(text, setting, as_zsh=True)
    parts, needs_search = passes[0].parts, passes[0].needs_search
    for other in passes[1:]:
        parts += other.parts
        needs_search = needs_search or other.needs_search
    return parts, needs_search


def _passes(text: str, setting: Setting, as_zsh: bool) -> list[Prover]:
    """A glob may see what a command beside it writes. The line is then followed again, with those writes foreseen."""
    passes: list[Prover] = []
    while not passes or passes[-1].looked_too_early:
        if len(passes) == _MAX_TURNS:
            raise CannotProve(Code.UNPROVEN, "commands that keep changing what those beside them do")
        prover = Prover(text, setting)
        prover.as_zsh = as_zsh
        if passes:
            prover.foresee(passes[-1])
        prover.follow_all()
        passes.append(prover)
    return passes


class Prover(CommandProver):
    __slots__ = ()

    def follow_all(self) -> None:
        try:
            flow.script(self, self.parsed(), State(Process(self.setting.cwd), {}))
        except TooComplex:
            raise CannotProve(Code.TOO_COMPLEX) from None
        except TooDeep:
            raise CannotProve(Code.TOO_DEEP) from None
        self.connect_files()
        follow_moves(self)

    union = staticmethod(union)

    def run(self, node: nodes.Command, state: State) -> Outcome:
        if state.changed:
            raise CannotProve(Code.TAINTED, state.changed)
        follow = _FOLLOWED.get(type(node))
        if follow is None:
            raise self._unfollowed(node)
        return follow(self, node, state)

    def _unfollowed(self, node: nodes.Command) -> CannotProve:
        if isinstance(node, nodes.Function):
            return CannotProve(Code.UNPROVEN, "a function", self.span(node.name.start, node.name.end))
        if isinstance(node, nodes.Arithmetic):
            return CannotProve(Code.EVALUATES, self.text[node.start : node.end], self.span(node.start, node.end))
        return CannotProve(Code.UNPROVEN, "this syntax")

    def _redirected(self, node: nodes.Redirected, state: State) -> Outcome:
        part = self.mark(node.start, node.end, state.process.cwd)
        self.redirect(part, node.redirects, state)
        part.vouch(READ_ONLY)
        return flow.redirected_body(self, node, part, state)

    def _case(self, node: nodes.Case, state: State) -> Outcome:
        cases = self.cases(node.words, state)
        subject = self.mark(node.words[0].start, node.words[0].end, state.process.cwd)
        for case in cases:
            check_comparison(self, subject, [case.assigned(word) for word in node.words])
        subject.vouch(READ_ONLY)
        return flow.case_bodies(self, node, state)

    def _test(self, node: nodes.Test, state: State) -> Outcome:
        end = state
        for case in self.cases(node.words, state):
            words = [case.assigned(word) for word in node.words]
            double_brackets(self, self.mark(node.start, node.end, state.process.cwd), words, state)
            if "=~" in words:
                end = after_match(end, words)
        return flow.either(end)

    def _while(self, node: nodes.While, state: State) -> Outcome:
        def turn(states: list[State]) -> list[State]:
            tested = flow.ends_of(self, node.condition, states, [])
            return union(tested, flow.ends_of(self, node.body, tested, states))

        return self._repeat(turn, state)

    def _repeat(self, turn: Callable[[list[State]], list[State]], state: State) -> Outcome:
        """Go round a loop until a further turn could show nothing new: no other state, and no other file."""
        states = [state]
        for _ in range(_MAX_TURNS):
            planned = len(self.planned)
            reached = union(states, union(turn(states), self.left_early))
            if reached == states and len(self.planned) == planned:
                return states, states
            states = reached
        raise CannotProve(Code.UNPROVEN, "a loop whose turns keep changing what the next one does")

    def _for(self, node: nodes.For, state: State) -> Outcome:
        if node.items is None:
            raise CannotProve(Code.UNPROVEN, "a loop over the arguments")
        head = self.mark(node.variable.start, node.variable.end, state.process.cwd)
        cases = self.cases(node.items, state)
        items = [item for case in cases for item in case.arguments(node.items)]
        for case in cases:
            self.list_globbed(head, case)
        check_comparison(self, head, items)  # The number of turns shows where a value was split.
        name = node.variable.text or ""

        def once(states: list[State], item: Word) -> list[State]:
            entered = union([], [assign(self, head, one, name, (item,)) for one in states])
            return flow.ends_of(self, node.body, entered, [])

        ends: list[State] = []

        def in_any_order(words: Sequence[Word]) -> None:
            """The items may come in any number and any order."""
            ends[:], _ = self._repeat(lambda states: [end for item in words for end in once(states, item)], state)

        found = listed.only_list(node.items, self.printers) if len(node.items) == 1 else None
        if len(cases) == 1 and cases[0].is_exact and items and all(isinstance(item, str) for item in items):
            ends = self._unrolled(once, items, state, may_be_empty=bool(cases[0].patterns))
        elif not (found and listed.follow_as_items(self, found[1], in_any_order)):
            in_any_order(list(dict.fromkeys(made_from(item) if may_split(item) else item for item in items or [""])))
        head.vouch(READ_ONLY)
        return ends, ends

    def _unrolled(
        self, once: Callable[[list[State], Word], list[State]], items: list[Word], state: State, may_be_empty: bool
    ) -> list[State]:
        states = [state]
        for item in items:
            states = union(once(states, item), self.left_early) or states
        return union([state], states) if may_be_empty else states


_FOLLOWED: dict[type, Callable[[Prover, Any, State], Outcome]] = {
    nodes.Simple: Prover.simple,
    nodes.Script: flow.script,
    nodes.Chain: flow.chain,
    nodes.Pipeline: flow.pipeline,
    nodes.Negated: flow.negated,
    nodes.Subshell: flow.subshell,
    nodes.Redirected: Prover._redirected,
    nodes.If: flow.branches,
    nodes.Case: Prover._case,
    nodes.Test: Prover._test,
    nodes.While: Prover._while,
    nodes.For: Prover._for,
}
