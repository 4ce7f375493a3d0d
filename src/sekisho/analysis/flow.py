"""How the states of a shell pass through sequences, chains, pipelines, subshells and `if`.

The prover and the search keep different states, but bash moves through this syntax in the same way for both. Each
function takes the state before its node, and returns the states after success and those after failure.
"""

from __future__ import annotations

from sekisho.effects.parts import Feed
from sekisho.syntax.bash import nodes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol, TypeVar

    from sekisho.effects.parts import Part

    S = TypeVar("S")
    Outcome = tuple[list[S], list[S]]

    class Follower(Protocol[S]):
        """A `Line` that follows bash with states of the type `S`."""

        parts: list[Part]
        feed: Feed | None
        is_concurrent: bool
        beside: int
        last: list[Part]  # The parts of the simple command that ran last, one for each way in which it can run.
        left_early: list[S]  # The states in which `break`, `continue` or `return` ran.

        def run(self, node: nodes.Command, state: S) -> Outcome[S]: ...

        def union(self, first: list[S], second: list[S]) -> list[S]: ...


def either(state: S) -> Outcome[S]:
    """The outcome of a command that may succeed or fail, and leaves the shell in `state`."""
    same = [state]
    return same, same


def run_in_each(line: Follower[S], node: nodes.Command, states: list[S], otherwise: list[S]) -> Outcome[S]:
    """If no state reaches `node`, it is judged in the `otherwise` ones all the same, and leads nowhere."""
    if len(states) == 1:
        return line.run(node, states[0])
    succeeded: list[S] = []
    failed: list[S] = []
    for state in states or otherwise:
        ok, bad = line.run(node, state)
        succeeded, failed = line.union(succeeded, ok), line.union(failed, bad)
    return (succeeded, failed) if states else ([], [])


def ends_of(line: Follower[S], node: nodes.Command, states: list[S], otherwise: list[S]) -> list[S]:
    """As `run_in_each`, where it does not matter whether `node` succeeds."""
    return line.union(*run_in_each(line, node, states, otherwise))


def script(line: Follower[S], node: nodes.Script, state: S) -> Outcome[S]:
    if len(node.commands) == 1:
        return line.run(node.commands[0], state)
    reached = [state]
    outcome = reached, reached
    for command in node.commands:
        states = line.union(*outcome)
        outcome = run_in_each(line, command, states, reached)
        reached = states or reached
    return outcome


def chain(line: Follower[S], node: nodes.Chain, state: S) -> Outcome[S]:
    succeeded, failed = line.run(node.first, state)
    for operator, command in node.rest:
        if operator == "&&":
            succeeded, more = run_in_each(line, command, succeeded, failed or [state])
            failed = line.union(failed, more)
        else:
            more, failed = run_in_each(line, command, failed, succeeded or [state])
            succeeded = line.union(succeeded, more)
    return succeeded, failed


def pipeline(line: Follower[S], node: nodes.Pipeline, state: S) -> Outcome[S]:
    outer = line.feed
    line.is_concurrent = True
    line.beside += 1
    before = node.commands[0]
    first = len(line.parts)
    outcome = line.run(before, state)
    for command in node.commands[1:]:
        writer = line.last[0] if isinstance(before, nodes.Simple) and len(line.last) == 1 else None
        line.feed = Feed(line.parts[first:], writer, shared=not isinstance(command, nodes.Simple))
        before, first = command, len(line.parts)
        outcome = line.run(command, state)
    line.beside -= 1
    line.feed = outer
    ends = line.union([state], line.union(*outcome))  # zsh runs the last command in the shell itself.
    return ends, ends


def negated(line: Follower[S], node: nodes.Negated, state: S) -> Outcome[S]:
    succeeded, failed = line.run(node.body, state)
    return failed, succeeded


def subshell(line: Follower[S], node: nodes.Subshell, state: S) -> Outcome[S]:
    """`( ... )`, or a background job. Of `a && b &`, zsh puts only `b` in the background."""
    outer, line.left_early = line.left_early, []
    line.is_concurrent = True
    line.beside += 1
    ends = line.union(*line.run(node.body, state))
    line.beside -= 1
    line.left_early = outer
    ends = line.union([state], ends) if isinstance(node.body, nodes.Chain) else [state]
    return ends, ends


def redirected_body(line: Follower[S], node: nodes.Redirected, redirects: Part, state: S) -> Outcome[S]:
    """The body of a compound command, whose own redirects are in the part `redirects`. If one fails, nothing runs."""
    outer = line.feed
    line.feed = redirects.feed.as_shared() if redirects.feed else None
    succeeded, failed = line.run(node.body, state)
    line.feed = outer
    return succeeded, line.union(failed, [state])


def branches(line: Follower[S], node: nodes.If, state: S) -> Outcome[S]:
    ends: list[S] = []
    untaken = [state]
    for condition, body in node.branches:
        taken, untaken = run_in_each(line, condition, untaken, [state])
        ends = line.union(ends, ends_of(line, body, taken, [state]))
    ends = line.union(ends, ends_of(line, node.otherwise, untaken, [state]))
    return ends, ends


def case_bodies(line: Follower[S], node: nodes.Case, state: S) -> Outcome[S]:
    """Any one body may run, or none. With `;&` one runs after another."""
    ends = [state]
    for body in node.bodies:
        ends = line.union(ends, ends_of(line, body, ends if node.falls_through else [state], []))
    return ends, ends
