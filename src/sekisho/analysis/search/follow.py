"""Following a shell line through its control flow, in every state that it may be in."""

from __future__ import annotations

import sys

from sekisho.analysis.search import expand
from sekisho.analysis.search.line import TooComplex
from sekisho.analysis.search.nesting import Nesting, shared
from sekisho.analysis.search.simple import STATEFUL, assign, list_globbed, redirect, settle, simple
from sekisho.analysis.search.state import State, union, widen
from sekisho.effects.model import Feed, Part
from sekisho.syntax.bash import nodes
from sekisho.syntax.bash.lexer import MAX_DEPTH, TooDeep
from sekisho.syntax.words import SPLIT, TEXT, TOKEN, blur, is_bounded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from sekisho.analysis.search.state import Outcome
    from sekisho.disk.world import World

_FRAMES_A_LEVEL = 60
_MAX_MIXED = 4


def follow(text: str, cwd: str, start: str, world: World) -> list[Part]:
    """Every part of the bash line `text`, run in the real directory `cwd` by an agent that began in `start`."""
    try:
        return _follow(text, cwd, start, world)
    except RecursionError:
        usual = sys.getrecursionlimit()
        sys.setrecursionlimit(usual + _FRAMES_A_LEVEL * MAX_DEPTH)
        try:
            return _follow(text, cwd, start, world)
        finally:
            sys.setrecursionlimit(usual)


def _follow(text: str, cwd: str, start: str, world: World) -> list[Part]:
    """Where the line can be read in more than one way, each reading adds its parts, so the strictest wins."""
    line = Follower(text, cwd, start, world)
    parts = line.everything()
    if line.concurrent and line.globbed_after < len(line.planned):
        again = Follower(text, cwd, start, world)  # a glob may see what a command beside it writes
        again.planned, again.holders = line.planned, line.holders
        parts += again.everything()
    if line.guesses:
        parts += Follower(text, cwd, start, world, guessing=-1).everything()
    if line.mixes:
        few = line.guesses <= _MAX_MIXED
        for taken in range(1, 2**line.guesses - 1) if few else [1 << n for n in range(min(line.guesses, 16))]:
            parts += Follower(text, cwd, start, world, taken).everything()
    if line.splits:
        again = Follower(text, cwd, start, world)
        again.as_zsh = True
        parts += [part for part in again.everything() if not _fails_at_once(part)]
    return parts


def _fails_at_once(part: Part) -> bool:
    """A program or an option with a blank in its name, as an unsplit variable gives in zsh."""
    return part.why[0] in ("program", "unlisted") and " " in part.why[1] and part.why[1] in part.argv


class Follower(Nesting):
    __slots__ = ("uncalled",)
    uncalled: dict[nodes.Function, Callable[[], object]]

    def everything(self) -> list[Part]:
        self.uncalled = {}
        whole = self.text
        try:
            self.read()
            while self.uncalled:
                self.uncalled.popitem()[1]()
        except (TooComplex, TooDeep) as error:
            self.text, self.shift, self.parent = whole, 0, None
            code = "too-complex" if isinstance(error, TooComplex) else "too-deep"
            self.unknown(code, 0, len(whole), "").unreadable = True
        if self.links:
            self.follow_links()
        return self.parts

    def read(self) -> None:
        self.run_text(self.text, State(self.origin))

    def run(self, node: nodes.Command, states: list[State]) -> Outcome:
        if len(states) == 1:
            return _RUN[type(node)](self, node, states[0])
        succeeded: list[State] = []
        failed: list[State] = []
        for state in states:
            ok, bad = _RUN[type(node)](self, node, state)
            succeeded, failed = union(succeeded, ok), union(failed, bad)
        return succeeded, failed

    def _branch(self, node: nodes.Command, states: list[State], otherwise: list[State]) -> Outcome:
        """Follow `node`. If no state reaches it, it is judged all the same, and leads nowhere."""
        if len(states) == 1:
            return _RUN[type(node)](self, node, states[0])
        outcome = self.run(node, states or otherwise)
        return outcome if states else ([], [])

    def sequence(self, node: nodes.Script, state: State) -> Outcome:
        if len(node.commands) == 1:
            return _RUN[type(node.commands[0])](self, node.commands[0], state)
        reached = [state]
        outcome = reached, reached
        for command in node.commands:
            states = union(*outcome)
            outcome = self._branch(command, states, reached)
            reached = states or reached
            if self.aborted and command in node.line_ends:
                outcome = self.resumed(outcome)
        return outcome

    def _chain(self, node: nodes.Chain, state: State) -> Outcome:
        succeeded, failed = _RUN[type(node.first)](self, node.first, state)
        for operator, command in node.rest:
            if operator == "&&":
                succeeded, more = self._branch(command, succeeded, failed or [state])
                failed = union(failed, more)
            else:
                more, failed = self._branch(command, failed, succeeded or [state])
                succeeded = union(succeeded, more)
        return succeeded, failed

    def _pipeline(self, node: nodes.Pipeline, state: State) -> Outcome:
        outer, first, self.concurrent = self.feed, len(self.parts), True
        before = None
        self.beside += 1
        for command in node.commands:
            if before:
                self.feed = Feed(self.parts[first:], self.last if before is nodes.Simple else None)
                self.feed.shared = type(command) is not nodes.Simple
                first = len(self.parts)
            before = type(command)
            succeeded, failed = _RUN[before](self, command, state)
        self.beside -= 1
        self.feed = outer
        states = union([state], union(succeeded, failed))  # zsh runs the last command in the shell itself
        return states, states

    def _negated(self, node: nodes.Negated, state: State) -> Outcome:
        succeeded, failed = self.run(node.body, [state])
        return failed, succeeded

    def _subshell(self, node: nodes.Subshell, state: State) -> Outcome:
        outer, self.escaped, self.concurrent = (self.escaped, self.aborted), [], True
        self.beside += 1
        ends = union(*self.run(node.body, [state]))
        self.beside -= 1
        self.escaped, self.aborted = outer
        # Of `a && b &`, zsh puts only `b` in the background.
        ends = union([state], ends) if isinstance(node.body, nodes.Chain) else [state]
        return ends, ends

    def _if(self, node: nodes.If, state: State) -> Outcome:
        ends: list[State] = []
        untaken = [state]
        for condition, body in node.branches:
            taken, untaken = self._branch(condition, untaken, [state])
            ends = union(ends, union(*self._branch(body, taken, [state])))
        ends = union(ends, union(*self._branch(node.otherwise, untaken, [state])))
        return ends, ends

    def _repeat(self, once: Callable[[list[State]], list[State]], state: State) -> Outcome:
        """Go round a loop until a further turn could show nothing new."""
        seen = fresh = [state]
        for turn in range(MAX_DEPTH):
            first, planned = len(self.parts), len(self.planned)
            reached = union(once(fresh), self.escaped)
            writes = turn == 0 and len(self.planned) > planned  # the next turn finds what this one wrote
            fresh = [one for one in reached if writes or not one.is_among(seen)]
            if fresh and not writes and all(one.is_among(seen, loosely=True) for one in fresh):
                for part in self.parts[first:]:
                    part.literal = False  # all that the turn would change
                seen, fresh = union(seen, fresh), []
            if fresh and turn >= 1:
                wide = widen(seen + fresh)
                fresh = [] if wide.is_among(seen) else [wide]
            if not fresh:
                return seen, seen
            seen = union(seen, fresh)
        raise TooComplex

    def _while(self, node: nodes.While, state: State) -> Outcome:
        def once(states: list[State]) -> list[State]:
            tested = union(*self.run(node.condition, states))
            return union(tested, union(*self._branch(node.body, tested, states)))

        return self._repeat(once, state)

    def _for(self, node: nodes.For, state: State) -> Outcome:
        name = node.variable.text or ""
        patterns: list[str] = []
        items = [item for word in node.items or () for item in expand.fields(self, word, state, patterns)]
        if node.items is None:
            items = list(state.variables.get("@", [TEXT + SPLIT]))
        state = settle(self, state)
        marker = self.add([], self.span(node.variable.start, node.variable.end), state.cwd)
        marker.source = name
        list_globbed(self, marker, patterns, state)

        def once(states: list[State], item: str) -> list[State]:
            entered = union([], [assign(self, marker, one, name, item) for one in states])
            return union(*self.run(node.body, entered))

        if not items or not all(map(is_bounded, items)) or TOKEN in "".join(items):
            further = [blur(item) if item.strip(TOKEN + SPLIT) else TOKEN for item in items if SPLIT in item]
            items = list(dict.fromkeys(item.replace(SPLIT, "") for item in items + further or [TEXT]))
            return self._repeat(lambda states: [end for item in items for end in once(states, item)], state)
        states = [state]
        ends = states if patterns else []
        for item in items:
            states = union(once(states, item), self.escaped) or states
        ends = union(ends, states)
        return ends, ends

    def _case(self, node: nodes.Case, state: State) -> Outcome:
        for word in node.words:
            expand.assigned(self, word, state)
        subject = node.words[0]
        self.add([], self.span(subject.start, subject.end), state.cwd).source = self.text[subject.start : subject.end]
        ends = start = [settle(self, state)]
        for body in node.bodies:
            ends = union(ends, union(*self.run(body, ends if node.falls_through else start)))
        return ends, ends

    def _function(self, node: nodes.Function, state: State) -> Outcome:
        from sekisho.programs.table import lookup

        name = node.name.text or ""
        marker = self.add([], self.span(node.name.start, node.name.end), state.cwd)
        marker.source = name
        if (
            lookup(name)
            or name in STATEFUL
            or name.startswith(("command_not_found", "TRAP", "chpwd", "precmd", "preexec", "zshexit"))
        ):
            marker.doubt("shadows", name)  # the function may outlive the line, and the shell calls some by itself
        frame = self.text, self.shift, self.around

        def call(caller: State) -> Outcome:
            def body() -> Outcome:
                self.text, self.shift, self.around = frame
                return self.run(node.body, [caller])

            self.uncalled.pop(node, None)
            outer, self.escaped, self.local = (self.escaped, self.local), [], []
            ends = union(union(*self.within(None, "", self.around, body)), self.escaped)
            for local in self.local:
                ends = [end.assign(local, blur(*caller.variables.get(local, ()))) for end in ends]
            self.escaped, self.local = union(outer[0], self.escaped), outer[1]
            return ends, ends

        self.spend(len(state.functions) // 4)
        self.uncalled[node] = lambda: call(state.forget())
        defined = state.copy()
        defined.functions = {**state.functions, name: call}
        return [defined], []

    def _test(self, node: nodes.Test, state: State) -> Outcome:
        from sekisho.analysis.search.builtins import conditional

        values = [expand.assigned(self, word, state) for word in node.words]
        part = self.add([], self.span(node.start, node.end), state.cwd)
        part.source = self.text[node.start : node.end]
        conditional(self, part, values, state, node)
        return ([state := settle(self, state)], [state])

    def _arithmetic(self, node: nodes.Arithmetic, state: State) -> Outcome:
        expand.string(self, [node], state)
        return ([state := settle(self, state)], [state])

    def _redirected(self, node: nodes.Redirected, state: State) -> Outcome:
        outer = self.feed
        part = self.add([], self.span(node.start, node.end), state.cwd)
        part.source = self.text[node.start : node.end]
        redirect(self, part, node.redirects, state)
        self.feed = shared(part.feed)
        succeeded, failed = self.run(node.body, [settle(self, state)])
        self.feed = outer
        return succeeded, union(failed, [state])


_RUN: dict[type, Callable[[Follower, Any, State], Outcome]] = {
    nodes.Simple: simple,
    nodes.Script: Follower.sequence,
    nodes.Chain: Follower._chain,
    nodes.Pipeline: Follower._pipeline,
    nodes.Negated: Follower._negated,
    nodes.Subshell: Follower._subshell,
    nodes.If: Follower._if,
    nodes.While: Follower._while,
    nodes.For: Follower._for,
    nodes.Case: Follower._case,
    nodes.Function: Follower._function,
    nodes.Test: Follower._test,
    nodes.Arithmetic: Follower._arithmetic,
    nodes.Redirected: Follower._redirected,
}
