"""Following statements and pipelines. The prover and the search share this.

What must hold: every child of a statement is followed, whether or not it would run.
"""

from __future__ import annotations

from sekisho.analysis.powershell import evaluate, invoke, variables
from sekisho.analysis.powershell.reader import Reader
from sekisho.analysis.powershell.values import ANYTHING, EXACT, exactly, joined_by, together
from sekisho.effects.codes import Code
from sekisho.effects.parts import Feed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.analysis.powershell.values import Value
    from sekisho.syntax.powershell import Node

_MAX_UNROLLED = 16
_MAX_WRITERS = 64  # A stage is told of this many of the commands before it.
_MAX_PLAIN_STAGES = 7
_PLAIN_KINDS = ("word", "string", "list", "parameter", "redirect", "variable", "command", "pipeline")


class Follower(Reader):
    def follow(self, tree: Node) -> None:
        self.variables.survey(tree, is_top_level=not self.nested)
        for statement in tree.children:
            self.statement(statement)

    def statement(self, node: Node) -> Value:
        self.spend(1)
        kind, children = node.kind, node.children
        if kind == "pipeline":
            return self._pipeline(node)
        if kind == "chain":
            return together([self.statement(children[0]), self.inner(children[2::2])]).some()
        if kind == "block":
            return self.inner(children)
        if kind == "assign":
            evaluate.assign(self, node)
        elif kind == "control":
            self._control(node)
        elif kind == "background":
            places, stack = self.places, self.stack
            self.inner(children)
            self.places, self.stack = places, stack
        elif kind == "function":
            self.cannot_follow(node, Code.SHADOWS, node.text)
            self.deferred(children[-1:])
        else:
            evaluate.shown(self, node)  # This is what a case of a switch compares with.
        return ANYTHING

    def _control(self, node: Node) -> None:
        keyword, children = node.text, node.children
        if keyword == "foreach" and len(children) == 3:
            self._foreach(*children)
        elif keyword in ("try", "switch"):
            self.inner(children[:1])
            self.inner(children[1:], repeats=keyword == "switch", item=ANYTHING)
        else:
            self.inner(children, repeats=keyword in ("while", "do", "for", "foreach"))

    def _foreach(self, variable: Node, head: Node, body: Node) -> None:
        value = self.inner([head])
        is_short = value.shape is EXACT and 0 < len(value.items) <= _MAX_UNROLLED
        turns = [exactly(item) for item in value.items] if is_short else [value.some()]
        for turn in turns:
            variables.iterate(self, variable, body, turn)
            self.inner([body], repeats=True)
        self.variables.forget(variable.text)

    def _pipeline(self, node: Node) -> Value:
        outer = self.feed, self.looping, self.nested
        looping, first = self.looping, len(self.parts)
        is_shown = not self.nested and _is_plain(node)
        has_pipe = len(node.children) > 1
        if has_pipe:
            self.nested += 1
        value = None
        for stage in node.children:
            # Stages take turns, and the arguments of all are worked out before the first one runs.
            takes_turns = value is not None or (has_pipe and stage.children[0].kind == "script")
            self.looping = looping + 1 if takes_turns else looping
            if value is not None:
                text = joined_by("\n", value.items) if value.shape is EXACT else None
                self.feed = Feed(self.parts[max(first, len(self.parts) - _MAX_WRITERS) :], text=text)
            value = self._output(stage) if stage.kind == "output" else invoke.command(self, stage, value, is_shown)
        self.feed, self.looping, self.nested = outer
        return value or ANYTHING

    def _output(self, stage: Node) -> Value:
        value = evaluate.shown(self, stage.children[0])
        if len(stage.children) == 1:
            return value
        invoke.redirected(self, stage)
        return ANYTHING


def _is_plain(pipeline: Node) -> bool:
    """Whether no stage has code of its own to run on what passes through."""
    return len(pipeline.children) <= _MAX_PLAIN_STAGES and all(
        node.kind in _PLAIN_KINDS and all(child.kind in _PLAIN_KINDS for child in node.children)
        for stage in pipeline.children
        for node in stage.children
    )
