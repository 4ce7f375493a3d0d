"""Following a PowerShell line: its statements and pipelines, its variables, and where it may be.

Only what a top-level statement does is taken as certain. What happens in a branch, a loop or a script block widens
what is known.
"""

from __future__ import annotations

import re

from sekisho.analysis.powershell import evaluate, invoke, native, variables
from sekisho.analysis.powershell.values import ANYTHING, EXACT, Value, exactly, together
from sekisho.analysis.search.base import Guesser
from sekisho.analysis.search.search import search
from sekisho.analysis.search.state import State, union
from sekisho.effects.codes import Code
from sekisho.effects.line import Setting, TooComplex
from sekisho.effects.parts import ALWAYS_ASKS, Feed
from sekisho.effects.proof import Proven
from sekisho.programs.catalogue import family
from sekisho.programs.run import Run
from sekisho.syntax.bash.lexer import TooDeep
from sekisho.syntax.powershell import Refused, parse
from sekisho.syntax.sketch import is_bounded
from sekisho.syntax.words import sketch_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.files import Access, File
    from sekisho.effects.line import Line, Process
    from sekisho.effects.parts import Part
    from sekisho.effects.proof import Analysis
    from sekisho.syntax.powershell import Node
    from sekisho.syntax.words import Word

_MAX_SALVAGED = 200
_MAX_UNROLLED = 16


def analyse_powershell(text: str, setting: Setting) -> Analysis:
    reader = Reader(text, setting)
    parts = reader.everything()
    if reader.has_guesses:
        parts += Reader(text, setting, takes_guesses=True).everything()
    return Proven(parts)


def add_started_shell(line: Line, parent: Part, cwd: str | None) -> None:
    """Add to a bash line what `pwsh` or `cmd` is told to run, as the PowerShell reader sees the same call."""
    fed = line.likely_input(parent.feed)
    literals = ["'" + re.sub("['‘-‛]", r"\g<0>\g<0>", word) + "'" for word in (fed or "", *parent.sketch[1:])]
    text = f"{literals[0]} | {family(parent.sketch[0])} {' '.join(literals[1:])}"
    line.spend(len(text))
    setting = Setting(cwd or line.setting.cwd, line.setting.start, line.world, line.setting.catalogue)
    for inner in analyse_powershell(text, setting).all_parts:
        if inner.parent or inner.weight is ALWAYS_ASKS:
            inner.parent = inner.parent if inner.parent and inner.parent.parent else parent
            inner.span, inner.remote = parent.span, inner.remote or line.remote
            inner.files = [] if line.remote else inner.files
            line.parts.append(inner)
        elif not line.remote:
            parent.files += inner.files  # These are cmd's redirects.


class Reader(Guesser):
    def everything(self) -> list[Part]:
        self.places = [State(self.setting.cwd)]  # where the line may be
        self.stack: list[list[State]] = []  # what Pop-Location surely returns to
        self.variables = variables.Variables()
        self.aliases: dict[str, str] = {}
        self.item = ANYTHING  # $_
        self.nested = 0  # above 0, what is being followed may not run, or its output is captured
        self.looping = 0  # above 0, it may run many times, or later
        try:
            self.read()
        except (TooComplex, TooDeep) as error:
            code = Code.TOO_COMPLEX if isinstance(error, TooComplex) else Code.TOO_DEEP
            self.unknown(code, 0, len(self.text), "", ALWAYS_ASKS)
        if self.links:
            self.follow_links()
        return self.parts

    def read(self) -> None:
        try:
            tree = parse(self.text)
        except Refused as refusal:
            self._refused(refusal)
            return
        self.variables.survey(tree, top=not self.nested)
        for statement in tree.children:
            self.statement(statement)

    def _refused(self, refusal: Refused) -> None:
        """PowerShell may well run what we could not read, so show deny rules whatever looks like a command."""
        if self.is_salvaging:
            return
        marker = self.unknown(Code.UNSUPPORTED, min(refusal.at, len(self.text) - 1), len(self.text), refusal.reason)
        if not is_bounded(self.text):
            return
        marker.object(Code.UNSUPPORTED, refusal.reason, ALWAYS_ASKS)
        self.nested += 1
        for command in refusal.commands[:_MAX_SALVAGED]:
            invoke.command(self, command, None)
        self.nested -= 1
        start = max(self.text.rfind(sign, 0, refusal.at) for sign in "\r\n;|&(){}") + 1
        for stretch in re.split(r"[\r\n;|&(){}]+", self.text[start:].replace("`", ""))[:_MAX_SALVAGED]:
            self.code(marker, stretch)

    def code(self, parent: Part, text: str) -> None:
        """Follow PowerShell text that `parent` runs."""
        self.nested += 1
        self.within(parent, text, parent.span, self.read)
        self.nested -= 1

    def started_by(self, parent: Part, words: list[str], as_cmdlet: bool = False) -> list[Part]:
        """Follow a command that `parent` starts, given as plain words."""
        first = len(self.parts)
        self.nested += 1
        self.within(parent, "", parent.span, lambda: invoke.from_words(self, words, parent.span, as_cmdlet))
        self.nested -= 1
        return self.parts[first:]

    def start_command(self, parent: Part, argv: list[Word], process: Process) -> None:
        def start() -> Part:
            part = self.add_started(parent, argv, process)
            Run(self, part, process).apply()
            return part

        native.look_inside(self, self.within(parent, "", parent.span, start), None)

    def start_script(self, parent: Part, text: Word, process: Process) -> None:
        """A bash script in a PowerShell line is only searched, so the program that runs it needs a rule."""
        parent.object(Code.SCRIPT, "text is for another shell")
        cwd = process.cwd or self.setting.cwd
        self.spend(len(sketch_of(text)))
        setting = Setting(cwd, self.setting.start, self.world, self.setting.catalogue)
        for inner in search(sketch_of(text), setting, add_started_shell):
            inner.parent, inner.span = inner.parent or parent, parent.span
            if process.remote or self.remote:
                inner.remote, inner.files = True, []
            self.parts.append(inner)

    def start_powershell(self, parent: Part, cwd: str | None) -> None:
        """`native.look_inside` follows it, with what is piped to it."""

    def file(self, part: Part, access: Access, name: Word, cwd: str | None, replaces: bool = False) -> File | None:
        if self.world.windows and sketch_of(name).lower() == "nul":
            return None
        return super().file(part, access, name, cwd, replaces)

    def taint(self, cause: str) -> None:
        self.places = [place.after_change_of(cause) for place in self.places]

    def may_be_anywhere(self) -> None:
        self.places = union(self.places, [self.places[0].at(None)])
        self.stack = []

    def objection(self, node: Node, code: Code, subject: str | None = None) -> Part:
        return self.unknown(code, node.start, node.end, subject)

    def inner(self, nodes: Sequence[Node], looping: bool = False, item: Value | None = None) -> Value:
        """Follow statements that are not at the top level, and return their output."""
        outer = self.nested, self.looping, self.item
        self.nested, self.looping, self.item = self.nested + 1, self.looping + looping, item or self.item
        values = [self.statement(node) for node in nodes]
        self.nested, self.looping, self.item = outer
        return values[0] if len(values) == 1 else together(values).some()

    def deferred(self, nodes: Sequence[Node]) -> None:
        """Follow statements that may run at any time and in any place."""
        places = self.places
        self.may_be_anywhere()
        self.inner(nodes, looping=True, item=ANYTHING)
        self.places = places

    def statement(self, node: Node) -> Value:
        self.spend(1)
        kind, children = node.kind, node.children
        if kind == "pipeline":
            return self._stages(node)
        if kind == "assign":
            variables.assign(self, node)
            return ANYTHING
        if kind == "chain":
            return together([self.statement(children[0]), self.inner(children[2::2])]).some()
        if kind == "function":
            self.objection(node, Code.SHADOWS, node.text)
            self.deferred(children[-1:])
        elif kind == "block":
            return self.inner(children)
        elif kind == "background":
            places, stack = self.places, self.stack
            self.inner(children)
            self.places, self.stack = places, stack
        elif kind != "control":
            evaluate.shown(self, node)  # a case of a switch
        elif node.text == "foreach" and len(children) == 3:
            self._foreach(*children)
        elif node.text in ("try", "switch"):
            self.inner(children[:1])
            self.inner(children[1:], looping=node.text == "switch", item=ANYTHING)
        else:
            self.inner(children, looping=node.text in ("while", "do", "for", "foreach"))
        return ANYTHING

    def _foreach(self, variable: Node, head: Node, body: Node) -> None:
        value = self.inner([head])
        few = value.kind == EXACT and 0 < len(value.items) <= _MAX_UNROLLED
        for one in [exactly(item) for item in value.items] if few else [value.some()]:
            variables.iterate(self, variable, body, one)
            self.inner([body], looping=True)
        self.variables.forget(variable.text)

    def _stages(self, node: Node) -> Value:
        outer, looping, first = self.feed, self.looping, len(self.parts)
        several = len(node.children) > 1
        self.nested += several
        value = None
        for stage in node.children:
            # Stages take turns, and the arguments of all are worked out before the first one runs.
            self.looping = looping + (value is not None or (several and stage.children[0].kind == "script"))
            if value is not None:
                self.feed = Feed(self.parts[max(first, len(self.parts) - 64) :])
                self.feed.text = word_from("\n".join(value.items)) if value.kind == EXACT else None
            if stage.kind == "output":
                value = evaluate.shown(self, stage.children[0])
                if len(stage.children) > 1:
                    invoke.redirected(self, stage)
                    value = ANYTHING
            else:
                value = invoke.command(self, stage, value, is_shown=self.nested == several and _is_plain(node))
        self.nested -= several
        self.feed, self.looping = outer, looping
        return value or ANYTHING


def _is_plain(pipeline: Node) -> bool:
    """Whether no stage has code of its own to run on what passes through."""
    plain = ("word", "string", "list", "parameter", "redirect", "variable", "command", "pipeline")
    return len(pipeline.children) < 8 and all(
        node.kind in plain and all(child.kind in plain for child in node.children)
        for stage in pipeline.children
        for node in stage.children
    )
