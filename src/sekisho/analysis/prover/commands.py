"""One simple command: its words, assignments and redirects, and the code that is nested in them."""

from __future__ import annotations

import re
from itertools import islice, product

from sekisho.analysis import redirects
from sekisho.analysis.attempt import CannotProve
from sekisho.analysis.builtins import STATEFUL, sure_outputs
from sekisho.analysis.expansion import Expansion, as_written
from sekisho.analysis.flow import either
from sekisho.analysis.prover import listed
from sekisho.analysis.prover.arithmetic import constant
from sekisho.analysis.prover.builtins import run_builtin
from sekisho.analysis.prover.state import MAX_CHOICES, State, choices_of, one_of, union
from sekisho.analysis.prover.variables import assign, check_assignable, is_all_arguments, parameter, variable
from sekisho.disk import globs
from sekisho.disk.world import is_under
from sekisho.effects.codes import Code
from sekisho.effects.files import LIST, PROBE
from sekisho.effects.line import PIPE, Line, Process
from sekisho.effects.parts import OTHER, READ_ONLY
from sekisho.effects.variables import is_harmless, is_influential
from sekisho.programs.run import Run
from sekisho.syntax.bash import nodes
from sekisho.syntax.bash.lexer import ShellSyntaxError
from sekisho.syntax.bash.parser import parse, parse_heredoc
from sekisho.syntax.words import ANY_TEXT, Unknown, joined, made_from, may_be_secret, sketch_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from sekisho.analysis.prover.state import Choices, Outcome
    from sekisho.effects.line import Setting
    from sekisho.effects.parts import Part
    from sekisho.syntax.words import Word


class _Case(Expansion):
    """One way in which a command's words can come out, with one value chosen for each variable and substitution."""

    __slots__ = ("values", "positional")

    def __init__(self, line: Line, process: Process, values: dict[nodes.Expansion, Word]) -> None:
        super().__init__(line, process.cwd)
        self.values = values
        self.positional = (process.arguments or ())[1:]

    def values_of(self, piece: nodes.Expansion) -> Sequence[Word]:
        return (self.values[piece],) if piece in self.values else self.positional

    def with_value(self, piece: nodes.Expansion, value: Word) -> _Case:
        case = _Case(self.line, Process(self.cwd), {**self.values, piece: value})
        case.positional = self.positional
        return case

    def home_of(self, user: str, word: nodes.Word) -> Word:
        if user:
            self.cannot_expand(Code.UNPROVEN, word)
        return self.line.world.shell_home

    def cannot_expand(self, code: Code, word: nodes.Word) -> None:
        raise CannotProve(code, self.line.text[word.start : word.end], self.line.span(word.start, word.end))


def _folder_of(name: str) -> str:
    folder, slash, _ = name.rstrip("/").rpartition("/")
    return folder or slash or "."


def _fixed_folder(pattern: str) -> str:
    """The folder in which the first wildcard of a glob is matched."""
    names = pattern.split("/")
    fixed = next(n for n, name in enumerate(names) if globs.has_wildcard(name) or n + 1 == len(names))
    return globs.unescape("/".join(names[:fixed])) or ("/" if pattern[0] == "/" else ".")


class CommandProver(Line):
    """The half of the prover that follows simple commands. `Prover` adds the syntax that joins them."""

    __slots__ = ("last", "left_early", "printers", "writers_beside")

    def __init__(self, text: str, setting: Setting) -> None:
        super().__init__(text, setting)
        self.last: list[Part] = []  # The parts of the simple command that ran last, one for each case.
        self.left_early: list[State] = []  # The states in which `break` or `continue` ran.
        self.printers: dict[nodes.Expansion, Part] = {}  # The one command that wrote each substitution's output.
        self.writers_beside = 0  # How many `>(...)` there were so far.

    def run(self, node: nodes.Command, state: State) -> Outcome:
        raise NotImplementedError

    def parsed(self) -> nodes.Script:
        try:
            return parse(self.text, self.depth)
        except ShellSyntaxError as error:
            raise CannotProve(Code.SYNTAX, str(error)) from None

    def simple(self, node: nodes.Simple, state: State) -> Outcome:
        self.spend(1 + len(state.variables) // 16 + len(node.words) // 16 + (node.end - node.start) // 256)
        if not node.expands:
            part = self.add(node.words.copy(), self.span(node.start, node.end), state.process.cwd)  # type: ignore[arg-type]
            outcome = self._follow(node, part, state)
            self.last = [part]
            return outcome
        first = len(self.parts)
        cases = self.cases([word for word in node.words if not isinstance(word, str)], state)
        sources = self.parts[first:]
        if self.printers and self._reads_listed_names(node, cases, sources, state):
            return either(state)
        return self._follow_cases(node, cases, sources, state)

    def _reads_listed_names(self, node: nodes.Simple, cases: list[_Case], sources: list[Part], state: State) -> bool:
        """Follow a command such as `wc -l $(git ls-files)`, if that is what this is."""
        program = node.words[0] if node.words else None
        found = listed.only_list(node.words, self.printers)
        if found is None or not isinstance(program, str) or program in STATEFUL:
            return False

        def follow(names: Sequence[str]) -> None:
            self._follow_cases(node, [case.with_value(found[0], "\n".join(names)) for case in cases], sources, state)

        is_followed = listed.follow_as_operands(self, found[1], follow)
        self.last = []  # What it prints depends on which of the names it gets.
        return is_followed

    def _follow_cases(self, node: nodes.Simple, cases: list[_Case], sources: list[Part], state: State) -> Outcome:
        parts = []
        succeeded: list[State] = []
        failed: list[State] = []
        for case in cases:
            argv = case.arguments(node.words)
            if self.as_zsh and argv and " " in sketch_of(argv[0]) and "/" not in sketch_of(argv[0]):
                return self._as_bash(node, state)  # zsh finds no such program, and so does nothing.
            part = self.add(argv, self.span(node.start, node.end), state.process.cwd)
            part.sources, part.globs, part.written = sources, case.patterns, as_written(node.words, self.text)
            part.uses_variables = not state.variables.keys() <= {"OLDPWD"}
            ok, bad = self._follow(node, part, state)
            if case.patterns and part.kind is not OTHER:
                self.list_globbed(part, case)
            succeeded, failed = union(succeeded, ok), union(failed, bad)
            parts.append(part)
        self.last = parts
        return succeeded, failed

    def _as_bash(self, node: nodes.Simple, state: State) -> Outcome:
        self.as_zsh = False
        succeeded, failed = self.simple(node, state)
        self.as_zsh = True
        return succeeded, union(failed, [state])

    def _follow(self, node: nodes.Simple, part: Part, state: State) -> Outcome:
        part.source = self.text[node.start : node.end]
        inner = self._assignments(node.assignments, part, state) if node.assignments else state
        if node.redirects:
            self.redirect(part, node.redirects, state)
        if not part.argv:
            if node.redirects and node.assignments:
                raise CannotProve(Code.UNPROVEN, part.source, part.span)  # Shells differ in which comes first.
            part.vouch(READ_ONLY)
            outcome = either(inner)
        elif part.argv[0] in STATEFUL or (part.assignments and part.argv[0] == ":"):
            outcome = self._builtin(part, state)
        else:
            Run(self, part, inner.process).apply()
            outcome = either(state)
        if node.redirects:  # A redirect that fails stops the command.
            return outcome[0], union(outcome[1], [state])
        return outcome

    def _builtin(self, part: Part, state: State) -> Outcome:
        is_plain_read = part.argv[0] == "read" and all(text.startswith("IFS=") for text in part.assignments)
        keeps_no_state = part.argv[0] in ("time", "command", "printf", "test", "[")
        if part.assignments and not (is_plain_read or keeps_no_state):
            raise CannotProve(Code.UNPROVEN, part.source, part.span)  # Some shells keep such an assignment.
        if part.argv[0] in ("break", "continue"):
            self.left_early = union(self.left_early, [state])
        return run_builtin(self, part, state)

    def _assignments(self, assignments: list[nodes.Assignment], part: Part, state: State) -> State:
        """The state that the command runs in. With no command, the assignments last."""
        first, texts = len(self.parts), []
        for assignment in assignments:
            self.spend(1 + len(state.variables) // 8)
            name, values = assignment.name, self._assigned_values(assignment, part, state)
            texts.append(f"{name}={sketch_of(one_of(values))}")
            if not part.argv:
                state = assign(self, part, state, name, values)
                if state.changed and assignment is not assignments[-1]:
                    raise CannotProve(Code.TAINTED, state.changed, part.span)
                continue
            check_assignable(part, state, name, values)
            state = state.assign(name, values, export=True)
            if not is_harmless(name) and (name, part.argv[0]) != ("IFS", "read"):
                part.object(Code.ASSIGNMENT, name)
                self.needs_search = self.needs_search or is_influential(name, {})
            elif any(map(may_be_secret, values)):
                part.object(Code.ENVIRONMENT)  # A program quotes a locale or a zone that it does not know.
        part.assignments = texts
        part.sources = [*part.sources, *self.parts[first:]]
        return state

    def _assigned_values(self, assignment: nodes.Assignment, part: Part, state: State) -> Choices:
        if assignment.items is not None or assignment.subscript is not None:
            raise CannotProve(Code.UNPROVEN, "an array", part.span)
        values = choices_of(case.assigned(assignment.value) for case in self.cases([assignment.value], state))
        if assignment.appends:
            return choices_of(joined(old, new) for old in variable(self, assignment.name, state) for new in values)
        return values

    def list_globbed(self, part: Part, expansion: Expansion) -> None:
        """A glob shows the names in a folder even if nothing opens them: `echo ../*` is `ls ..`."""
        operands = {file.text for file in part.files if not file.is_redirect and file.access is not PROBE}
        folders = [_folder_of(name) for name in expansion.matches if name not in operands]
        for name in expansion.matches:  # `../*/../here` shows the names that it has passed through.
            folders += [_folder_of(name[: step.start()]) for step in re.finditer(r"/\.\.(?=/|$)", name)]
        if not operands:
            folders += map(_fixed_folder, expansion.patterns)
        for folder in dict.fromkeys(folders):
            trail = self.world.trail(folder, part.cwd or "/")
            is_inside = part.cwd is not None and is_under(trail[-1], self.setting.start)
            if not is_inside or any(map(self.replaces, trail)):
                self.file(part, LIST, folder, part.cwd)

    def redirect(self, part: Part, each: list[nodes.Redirect], state: State) -> None:
        for one in each:
            first = len(self.parts)
            if "<<" in one.operator:
                text = self._here_text(one, part, state)
                redirects.feed_text(part, one, text, self.parts[first:])
                if may_be_secret(text):
                    part.object(Code.ENVIRONMENT)
                continue
            for case in self.cases([one.target], state):
                targets = case.fields(one.target)
                redirects.open_files(self, part, one, targets, bool(case.patterns), self.parts[first:])

    def _here_text(self, redirect: nodes.Redirect, part: Part, state: State) -> Word:
        if redirect.operator == "<<<":
            values = (case.assigned(redirect.target) for case in self.cases([redirect.target], state))
            return joined(one_of(choices_of(values)), "\n")
        body = redirect.body
        if redirect.literal or not ("$" in body or "`" in body or "\\" in body):
            return body
        return self.within(None, body, part.span, lambda: self._heredoc(state))

    def _heredoc(self, state: State) -> Word:
        try:
            pieces = parse_heredoc(self.text, self.depth)
        except ShellSyntaxError as error:
            raise CannotProve(Code.SYNTAX, str(error)) from None
        return one_of(choices_of(case.string(pieces) for case in self._cases_of(pieces, state)))

    def cases(self, words: Sequence[nodes.Word], state: State) -> list[_Case]:
        """Follow the substitutions in `words`, and return each way in which the words can then be expanded."""
        for word in words:
            if isinstance(word, nodes.Declared) and word.assignment.items is not None:
                raise CannotProve(Code.UNPROVEN, "an array", self.span(word.start, word.end))
        return self._cases_of([piece for word in words for piece in word.pieces], state)

    def _cases_of(self, pieces: Iterable[nodes.Piece], state: State) -> list[_Case]:
        expansions = [piece for piece in pieces if not isinstance(piece, nodes.Text)]
        choices = {piece: self._values(piece, state) for piece in expansions if not is_all_arguments(piece, state)}
        combinations = list(islice(product(*choices.values()), MAX_CHOICES + 1))
        if len(combinations) > MAX_CHOICES:
            combinations = [tuple(map(one_of, choices.values()))]
        return [_Case(self, state.process, dict(zip(choices, chosen, strict=True))) for chosen in combinations]

    def _values(self, piece: nodes.Expansion, state: State) -> Choices:
        if isinstance(piece, nodes.Parameter):
            return parameter(self, piece, state)
        if isinstance(piece, nodes.Substitution):
            return self._substitute(piece, state)
        text, span = self.text[piece.start : piece.end], self.span(piece.start, piece.end)
        if not isinstance(piece, nodes.Arithmetic):
            raise CannotProve(Code.ZSH, text, span)
        expressions = [case.string(piece.pieces) for case in self._cases_of(piece.pieces, state)]
        values = [constant(expression, state) if isinstance(expression, str) else None for expression in expressions]
        if None in values:
            raise CannotProve(Code.EVALUATES, text, span)
        return choices_of(map(str, values))

    def _substitute(self, piece: nodes.Substitution, state: State) -> Choices:
        outer = self.feed, self.left_early
        self.feed, self.left_early = self.feed.as_shared() if self.feed else None, []
        runs_beside, writers = piece.sign != "$", self.writers_beside
        if runs_beside:
            self.beside += 1
        if isinstance(piece.body, str):
            around = self.span(piece.start, piece.end)
            printers = self.within(None, piece.body, around, lambda: self._printers(self.parsed(), state))
        else:
            printers = self._printers(piece.body, state)
        self.feed, self.left_early = outer
        if runs_beside:
            self.beside -= 1
            self.is_concurrent = True
            if piece.sign == ">":
                self.writers_beside += 1
            return (PIPE,)
        self.printers.pop(piece, None)
        if not printers or self.writers_beside > writers:  # What a `>(...)` prints is part of the value.
            return (ANY_TEXT,)
        if len(printers) == 1:
            self.printers[piece] = printers[0]
        outputs = [sure_outputs(self, part, state.process.pwd) or [made_from(*part.argv)] for part in printers]
        return choices_of(output for each in outputs for output in each)

    def _printers(self, body: nodes.Script, state: State) -> list[Part]:
        """Follow `body`. If one command alone writes its output, return the parts of that command."""
        self.run(body, state)
        only = body.commands[0] if len(body.commands) == 1 else None
        if isinstance(only, nodes.Pipeline):
            only = only.commands[-1]
        return self.last if isinstance(only, nodes.Simple) else []

    def start_command(self, parent: Part, argv: list[Word], process: Process) -> None:
        self.within(
            parent, "", parent.span, lambda: Run(self, self.add_started(parent, argv, process), process).apply()
        )

    def start_script(self, parent: Part, text: Word, process: Process) -> None:
        """A script that cannot be proved is an objection to the program that runs it, which then needs its own rule."""
        if isinstance(text, Unknown):
            parent.object(Code.UNKNOWN_SCRIPT)
            self.needs_search = True
            return
        first, outer = len(self.parts), (self.left_early, self.beside, self.as_zsh, self.differs_in_zsh)
        self.left_early, self.differs_in_zsh = [], False
        try:
            self.within(parent, text, parent.span, lambda: self._new_shell(process))
        except CannotProve as obstacle:
            del self.parts[first:]
            parent.object(obstacle.code, obstacle.subject)
            self.needs_search = True
        self.left_early, self.beside, self.as_zsh, self.differs_in_zsh = outer

    def _new_shell(self, process: Process) -> None:
        """The new shell need not be of the same kind as the one that starts it, so the script is read as both."""
        self.remote = self.remote or process.remote
        script = self.parsed()
        self.run(script, State.of_new_shell(process))
        if self.differs_in_zsh:
            self.as_zsh = not self.as_zsh
            self.run(script, State.of_new_shell(process))
