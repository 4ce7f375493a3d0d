"""One simple command, and the code that is nested in it: substitutions, heredocs, and text for a shell."""

from __future__ import annotations

import re

from sekisho.analysis import redirects
from sekisho.analysis.builtins import sure_outputs
from sekisho.analysis.expansion import as_written
from sekisho.analysis.flow import either
from sekisho.analysis.search.base import SearchBase
from sekisho.analysis.search.builtins import BUILTINS, assign, evaluate_assigned
from sekisho.analysis.search.state import ANY_ARGUMENTS, State, as_arguments, union
from sekisho.analysis.search.values import LikelyExpansion, variable
from sekisho.effects.codes import Code
from sekisho.effects.files import WRITE
from sekisho.effects.line import PIPE
from sekisho.effects.parts import ALWAYS_ASKS, Feed
from sekisho.programs.run import Run
from sekisho.syntax.bash import nodes
from sekisho.syntax.bash.lexer import ShellSyntaxError, TooDeep, Unsupported
from sekisho.syntax.bash.parser import parse, parse_heredoc
from sekisho.syntax.sketch import TEXT, blur
from sekisho.syntax.words import Unknown, joined, sketch_of, sketches_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.analysis.search.state import Outcome, Value
    from sekisho.effects.line import Process, Setting
    from sekisho.effects.parts import Part, Span
    from sekisho.syntax.words import Word

_MAX_SALVAGED = 200
_MAX_GUESSED_PROGRAMS = 16


class CommandSearch(SearchBase):
    """The half of the search that follows simple commands. `Search` adds the syntax that joins them."""

    __slots__ = ("last",)

    def __init__(self, text: str, setting: Setting, takes_guesses: bool = False) -> None:
        super().__init__(text, setting, takes_guesses)
        self.last: list[Part] = []  # The part of the simple command that ran last.

    def run(self, node: nodes.Command, state: State) -> Outcome:
        raise NotImplementedError

    def run_text(self, state: State) -> Outcome:
        """Follow the present text. Bash runs the commands before a syntax error."""
        try:
            return self.run(parse(self.text, self.depth), state)
        except ShellSyntaxError as error:
            self.run(error.before, state)
            self._unparsed(error, state)
            return either(state)

    def _unparsed(self, error: ShellSyntaxError, state: State) -> None:
        code = Code.SYNTAX
        if isinstance(error, TooDeep):
            code = Code.TOO_DEEP
        elif isinstance(error, Unsupported):
            code = Code.UNSUPPORTED
        position = min(error.position, max(len(self.text) - 1, 0))
        marker = self.unknown(code, position, len(self.text), str(error), ALWAYS_ASKS)
        if isinstance(error, Unsupported) and not self.is_salvaging:
            # Bash may well run what we could not read, so show deny rules every stretch that looks like a command.
            text = self.text.replace("\\\n", "")
            for stretch in re.split(r"[\n;&|()`]+|\b(?:coproc|do|then|else)\s|\s[{}]\s", text)[:_MAX_SALVAGED]:
                self.script(marker, stretch.replace('$"', '"').strip().lstrip("{"), state)

    def simple(self, node: nodes.Simple, state: State) -> Outcome:
        self.spend(1 + len(state.variables) // 16 + len(node.words) // 16 + (node.end - node.start) // 256)
        first = len(self.parts)
        expansion = LikelyExpansion(self, state)
        argv = expansion.arguments(node.words)
        values: dict[str, Value] = {}
        inner = state
        for assignment in node.assignments:
            self.spend(len(values) // 16)
            values[assignment.name] = self._assigned(assignment, inner)
            if argv:
                evaluate_assigned(self, inner, assignment.name, values[assignment.name])
            inner = inner.assign(assignment.name, values[assignment.name], export=bool(argv))
        sources = self.parts[first:]
        part = self.add(argv, self.span(node.start, node.end), state.cwd)
        part.source, part.sources, part.globs = self.text[node.start : node.end], sources, expansion.patterns
        part.assignments = [f"{name}={' '.join(_elements(value))}" for name, value in values.items()]
        if node.expands:
            part.written = as_written(node.words, self.text)
        self.redirect(part, node.redirects, state)
        succeeded, failed = self._run_or_assign(part, values, state, inner)
        if part.globs and part.has_objection(Code.UNKNOWN_PROGRAM):
            self._guess_programs(part, expansion.matches, inner.process)
        self._note_output(part)
        if node.redirects:  # A redirect that fails stops the command.
            failed = union(failed, [state])
        return [expansion.applied_to(end) for end in succeeded], [expansion.applied_to(end) for end in failed]

    def _guess_programs(self, part: Part, matches: list[str], process: Process) -> None:
        """A glob stands for the program. Any of its names could be the first that is left, or the first in order."""
        for name in matches[:_MAX_GUESSED_PROGRAMS]:
            if name in part.argv[1:]:
                self.guess_command(part, part.argv[part.argv.index(name, 1) :], process)

    def _run_or_assign(self, part: Part, values: dict[str, Value], state: State, inner: State) -> Outcome:
        """`inner` is `state` with the command's own assignments, which are `values`."""
        if not part.argv:
            for name, value in values.items():
                state = assign(self, part, state, name, value)
            return either(state)
        succeeded, failed = self._dispatch(part, inner)
        if not values:
            return succeeded, failed
        return [_restored(end, state, values) for end in succeeded], [_restored(end, state, values) for end in failed]

    def _assigned(self, assignment: nodes.Assignment, state: State) -> Value:
        expansion, word = LikelyExpansion(self, state), assignment.value
        old = variable(self, assignment.name, state) if assignment.appends or assignment.subscript else ()
        if assignment.items is not None:
            items = tuple(sketches_of(expansion.arguments(assignment.items)))
            if any(self.text[item.start] == "[" for item in assignment.items):
                expansion.evaluate(" ".join(items), word.start, word.end)
            return _elements(old) + items
        value = sketch_of(expansion.assigned(word))
        if assignment.subscript is not None:
            expansion.evaluate(expansion.sketch(assignment.subscript), word.start, word.end)
            return (*_elements(old), value)
        return "".join(old) + value

    def _note_output(self, part: Part) -> None:
        self.last = [part]
        for file in part.files:
            if file.access is WRITE:
                self.writers[file.path] = part

    def _dispatch(self, part: Part, state: State) -> Outcome:
        name = part.argv[0]
        if isinstance(name, str) and name in state.functions:
            arguments = state.variables.get("@", ANY_ARGUMENTS)
            ends = union(*state.functions[name](state.assign("@", as_arguments(part, part.sketch[1:]))))
            ends = [end.assign("@", arguments) for end in ends]
            return ends, ends
        if name in BUILTINS:
            return BUILTINS[name](self, part, state)
        self._program(part, state.process)
        return either(state)

    def _program(self, part: Part, process: Process) -> None:
        Run(self, part, process).apply()
        # Unquoted unknown text may become no word at all, which gives those after it other roles: `$SUDO rm x`.
        kept = [word for word in part.argv[:-1] if not (isinstance(word, Unknown) and word.may_vanish)]
        if len(kept) + 1 < len(part.argv):
            self.guess_command(part, kept + part.argv[-1:], process)

    def guess_command(self, parent: Part, argv: list[Word], process: Process) -> None:
        """Follow a command that `parent` may or may not amount to."""
        first = len(self.parts)
        self.start_command(parent, argv, process)
        for part in self.parts[first:]:
            part.is_guess = True

    def redirect(self, part: Part, each: list[nodes.Redirect], state: State) -> None:
        for one in each:
            first, expansion = len(self.parts), LikelyExpansion(self, state)
            if one.operator == "<<<":
                text = joined(expansion.assigned(one.target), "\n")
                redirects.feed_text(part, one, text, self.parts[first:])
            elif "<<" in one.operator:
                text = word_from(one.body if one.literal else self._heredoc(one.body, state, part.span))
                redirects.feed_text(part, one, text, self.parts[first:])
            else:
                targets = expansion.fields(one.target)
                redirects.open_files(self, part, one, targets, bool(expansion.patterns), self.parts[first:])
                if one.operator == "<" and part.files and (writer := self.writers.get(part.files[-1].path)):
                    part.feed = Feed([writer], shared=True)
                if one.operator.endswith("&"):  # Bash expands this word twice.
                    self.hidden_code("".join(sketches_of(targets)), state, one.target.start, one.target.end)

    def _heredoc(self, text: str, state: State, around: Span) -> str:
        def expanded() -> str:
            try:
                return LikelyExpansion(self, state).sketch(parse_heredoc(text, self.depth))
            except ShellSyntaxError as error:
                self._unparsed(Unsupported(str(error), error.position), state)
                return TEXT

        return self.within(None, text, around, expanded) if "$" in text or "`" in text or "\\" in text else text

    def hidden_code(self, text: str, state: State, start: int = 0, end: int = 0) -> None:
        if "$(" in text or "`" in text:
            self._heredoc(text, state.without_variables(), self.span(start, end))

    def substitute(self, piece: nodes.Substitution, state: State) -> str:
        outer = self.feed, self.left_early
        self.feed, self.left_early, self.last = self.feed.as_shared() if self.feed else None, [], []
        runs_beside, first = piece.sign != "$", len(self.parts)
        if runs_beside:
            self.beside += 1
        if isinstance(piece.body, str):
            self.script(None, piece.body, state, self.span(piece.start, piece.end))
        else:
            self.run(piece.body, state)
        self.feed, self.left_early = outer
        if runs_beside:
            self.beside -= 1
            self.is_concurrent = True
            return PIPE
        is_one_command = isinstance(piece.body, str) or len(piece.body.commands) == 1
        return self._output_of(self.last[0], self.parts[first:], state, is_one_command) if self.last else TEXT

    def _output_of(self, part: Part, parts: list[Part], state: State, is_all: bool) -> str:
        """The value of a substitution that runs `parts`, of which `part` is the last."""
        outputs = sketches_of(sure_outputs(self, part, state.pwd) or ())
        if outputs and is_all:
            return self.guess(outputs[-1], outputs[0])
        likely, unknown = outputs[0] if outputs else self.joint_output(parts), blur(*part.sketch)
        return unknown if likely is None else self.guess(likely.rstrip("\n"), unknown)

    def script(self, parent: Part | None, text: str, state: State, around: Span | None = None) -> Outcome:
        around = around or (parent.span if parent else self.around)
        return self.within(parent, text, around, lambda: self.run_text(state))

    def run_in_shell(self, parent: Part, argv: list[Word], state: State) -> Outcome:
        def run() -> Outcome:
            return self._dispatch(self.add_started(parent, argv, state.process), state)

        return self.within(parent, "", parent.span, run)

    def start_command(self, parent: Part, argv: list[Word], process: Process) -> None:
        self.within(parent, "", parent.span, lambda: self._program(self.add_started(parent, argv, process), process))

    def start_script(self, parent: Part, text: Word, process: Process) -> None:
        outer = self.left_early, self.remote
        self.left_early, self.remote = [], self.remote or process.remote
        self.script(parent, sketch_of(text), State.of_new_shell(process))
        self.left_early, self.remote = outer


def _elements(value: Value) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value


def _restored(end: State, before: State, values: dict[str, Value]) -> State:
    """`end` without the assignments that were made for one command."""
    end = end.copy()
    end.variables = {name: value for name, value in end.variables.items() if name not in values}
    end.variables |= {name: before.variables[name] for name in values if name in before.variables}
    end.exported = tuple(name for name in end.exported if name in before.exported or name not in values)
    return end
