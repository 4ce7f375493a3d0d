"""Code inside code: substitutions, heredocs, wrapped commands, and text that is handed to a shell."""

from __future__ import annotations

import re

from sekisho.analysis.search import expand
from sekisho.analysis.search.line import PIPE, Line
from sekisho.analysis.search.simple import dispatch
from sekisho.analysis.search.state import union
from sekisho.effects.model import Feed
from sekisho.syntax.bash import nodes
from sekisho.syntax.bash.lexer import MAX_DEPTH, ShellSyntaxError, TooDeep, Unsupported
from sekisho.syntax.bash.parser import parse, parse_heredoc
from sekisho.syntax.words import TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from sekisho.analysis.search.state import Outcome, State
    from sekisho.effects.model import Part, Span

    T = TypeVar("T")

_MAX_SALVAGED = 200


class Nesting(Line):
    __slots__ = ()

    def sequence(self, node: nodes.Script, state: State) -> Outcome:
        raise NotImplementedError

    def run_text(self, text: str, state: State) -> Outcome:
        try:
            return self.sequence(parse(text, self.depth), state)
        except ShellSyntaxError as error:
            self.sequence(error.before, state)
            self.unparsed(error, state)
            return [state], [state]

    def unparsed(self, error: ShellSyntaxError, state: State) -> None:
        position = min(error.position, max(len(self.text) - 1, 0))
        code = (
            "too-deep" if isinstance(error, TooDeep) else "unsupported" if isinstance(error, Unsupported) else "syntax"
        )
        marker = self.unknown(code, position, len(self.text), str(error))
        marker.unreadable = True
        if isinstance(error, Unsupported):
            self._salvage(marker, state)

    def _salvage(self, marker: Part, state: State) -> None:
        """Bash may well run what we could not read, so show deny rules every stretch that looks like a command."""
        if marker.parent and marker.parent.unreadable:
            return
        text = self.text.replace("\\\n", "")
        for stretch in re.split(r"[\n;&|()`]+|\b(?:coproc|do|then|else)\s|\s[{}]\s", text)[:_MAX_SALVAGED]:
            self.script(marker, stretch.replace('$"', '"').strip().lstrip("{"), state)

    def within(self, parent: Part | None, text: str, around: Span, action: Callable[[], T]) -> T:
        """Do `action` on nested text. Spans point into the line where the text stands there unchanged."""
        outer = self.text, self.shift, self.around, self.parent, self.feed, self.remote, self.depth
        if self.depth >= MAX_DEPTH:
            raise TooDeep("", 0)
        self.spend(1 + len(text) // 64)
        found = -1 if self.shift is None else self.text.find(text, around[0] - self.shift)
        self.shift = None if found < 0 or self.shift is None else self.shift + found
        self.text, self.around, self.depth = text, around, self.depth + 1
        if parent:
            self.parent, self.feed = parent, shared(parent.feed)
        try:
            return action()
        finally:
            self.text, self.shift, self.around, self.parent, self.feed, self.remote, self.depth = outer

    def script(self, parent: Part | None, text: str, state: State, around: Span | None = None) -> Outcome:
        around = around or (parent.span if parent else self.around)
        outer, self.aborted = self.aborted, []
        outcome = self.resumed(self.within(parent, text, around, lambda: self.run_text(text, state)))
        self.aborted = outer
        return outcome

    def resumed(self, outcome: Outcome) -> Outcome:
        """`outcome` at the end of a line or an `eval`, where bash goes on after an expansion has failed.

        What the rest of the line would have set is then empty: a variable from the environment is `is_influential`.
        """
        failed = outcome[1]
        for state in self.aborted:
            skipped = {name: "" for end in outcome[0] + outcome[1] for name in end.variables if name.isidentifier()}
            state = state.copy()
            state.variables = skipped | state.variables
            failed = union(failed, [state])
        self.aborted = []
        return outcome[0], failed

    def heredoc(self, text: str, state: State, around: Span) -> str:
        def value() -> str:
            try:
                return expand.string(self, parse_heredoc(text, self.depth), state)
            except ShellSyntaxError as error:
                self.unparsed(Unsupported(str(error), error.position), state)
                return TEXT

        return self.within(None, text, around, value) if "$" in text or "`" in text or "\\" in text else text

    def hidden_code(self, text: str, state: State, start: int, end: int) -> None:
        if "$(" in text or "`" in text:
            self.heredoc(text, state.forget(), self.span(start, end))

    def spawn(self, parent: Part, argv: list[str], state: State, in_shell: bool = False) -> Outcome:
        def run() -> Outcome:
            self.feed = parent.feed
            span = parent.span_of(" ".join(argv))
            part = self.add(argv, span, state.cwd)
            part.globs, part.literal, part.noisy = parent.globs, parent.literal, parent.noisy
            if len(parent.written) == len(parent.argv) and parent.argv[-len(argv) :] == argv:
                part.written = parent.written[-len(argv) :]
            return dispatch(self, part, state, in_shell)

        self.spend(len(argv) // 16)
        return self.within(parent, "", parent.span, run) if argv else ([state], [state])

    def substitute(self, piece: nodes.Substitution, state: State) -> str:
        import sekisho.analysis.search.outputs as outputs  # this form is the quickest to repeat

        outer = self.feed, self.pending, self.escaped, self.aborted
        self.feed, self.pending, self.escaped = shared(self.feed), [], []
        self.last = None
        self.beside += piece.sign != "$"
        body, text = piece.body, self.text[piece.start : piece.end]
        if isinstance(body, str):
            self.script(None, body, state, self.span(piece.start, piece.end))
            alone = not any(sign in body for sign in ";&\n(){}!") and "||" not in body
        else:
            self.sequence(body, state)
            only = body.commands[0] if len(body.commands) == 1 else None
            only = only.body if isinstance(only, nodes.Negated) else only
            alone = isinstance(only.commands[-1] if isinstance(only, nodes.Pipeline) else only, nodes.Simple)
        self.feed, self.pending, self.escaped, self.aborted = outer
        if piece.sign != "$":
            self.concurrent = True
            self.beside -= 1
            return PIPE
        if not (alone and self.last) or ">(" in text.partition("\n")[0]:
            return TEXT
        return outputs.substituted(self, self.last, state)


def shared(feed: Feed | None) -> Feed | None:
    if feed is None or feed.shared:
        return feed
    copy = Feed(feed.parts, feed.last, feed.text)
    copy.shared = True
    return copy
