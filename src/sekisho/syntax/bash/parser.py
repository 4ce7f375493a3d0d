"""Lists and compound commands: bash's grammar, by recursive descent. What it is unsure of, it refuses."""

from __future__ import annotations

import re

from sekisho.syntax.bash.lexer import ShellSyntaxError, Unsupported
from sekisho.syntax.bash.nodes import (
    Case,
    Chain,
    For,
    Function,
    If,
    Negated,
    Pipeline,
    Redirect,
    Redirected,
    Script,
    Simple,
    Subshell,
    Test,
    While,
    Word,
)
from sekisho.syntax.bash.simple import CLOSERS, OPENERS, SimpleCommands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.syntax.bash.nodes import Command, Compound, Piece

_ENDS = CLOSERS | {"", ")", ";"}
_SPLIT_OPERATOR = r"[|&;<>(](?:\\\n)++[|&;<>(]|(?<=\s)[0-9]++\\\n[<>]"
_COMPOUND = OPENERS | {"("}


def parse(text: str, depth: int = 0) -> Script:
    """Raises ShellSyntaxError, whose `before` holds what was read."""
    parser = Parser(text, depth)
    commands: list[Command] = []
    try:
        script = parser.script(commands)
        if parser.position < len(text):
            raise parser.unexpected()
        if "\\" in text and "\\\n" in text and (split := re.search(_SPLIT_OPERATOR, text)):
            raise Unsupported("a line break inside an operator", split.start())
    except ShellSyntaxError as error:
        error.before = Script(commands + parser.unfinished)
        raise
    return script


def parse_heredoc(text: str, depth: int = 0) -> list[Piece]:
    return Parser(text, depth).quoted("")


class Parser(SimpleCommands):
    ahead: str  # the two characters after the pipeline that was read last

    def script(self, commands: list[Command] | None = None) -> Script:
        top = commands is not None
        commands = [] if commands is None else commands
        line_ends: dict[Command, None] = {}
        while command := self._pipeline():
            if self.ahead in ("&&", "||"):
                command = self._chain(command)
            ahead = self.ahead
            if ahead == "&!":
                raise Unsupported("`&!`, which is an operator in zsh", self.position)
            char = ahead and ahead[0]
            commands.append(Subshell(command) if char == "&" else command)
            if top:
                self.unfinished.clear()
            if char == "&" or (char == ";" and ahead not in (";;", ";&")):
                self.position += 1
                char = self.blanks()
            elif char != "\n":
                break
            if char == "\n":
                line_ends[commands[-1]] = None
                self.lines()
        return Script(commands, line_ends if top else ())

    def _body(self, closer: str = "") -> Script:
        body = self.script()
        if not body.commands:
            raise self.unexpected()
        if closer:
            self.expect(closer)
        return body

    def substituted(self) -> Script:
        outer = self.heredocs, self.in_substitution
        self.heredocs, self.in_substitution = [], True
        body = self.script()
        if self.heredocs:
            raise Unsupported("a heredoc that leaves its substitution", self.position)
        self.expect(")")
        self.heredocs, self.in_substitution = outer
        return body

    def _chain(self, first: Command) -> Chain:
        rest = []
        while (operator := self.ahead) in ("&&", "||"):
            self.position += 2
            rest.append((operator, self._needed(self._pipeline())))
        return Chain(first, rest)

    def _needed(self, command: Command | None) -> Command:
        if command is None:
            raise self.unexpected()
        return command

    def _pipeline(self) -> Command | None:
        """None where a list ends. Like every command, it leaves the position after any blanks and comment."""
        first = self.simple(True)
        if first is None:
            if (token := self.lines()) in _ENDS:
                return None
            if token in ("!", "time") and (prefixed := self._prefixed(token)):
                return prefixed
            first = self._command(token)
        self.ahead = ahead = self.text[self.position : self.position + 2]
        if "|" not in ahead or ahead == "||":
            return first
        commands = [first]
        while ahead[:1] == "|" and ahead != "||":
            self.position += 2 if ahead == "|&" else 1
            if ahead == "|&":
                commands[-1] = Redirected(commands[-1], [], self.position - 2, self.position)
            commands.append(self.simple(True) or self._command(self.lines()))
            self.ahead = ahead = self.text[self.position : self.position + 2]
        return Pipeline(commands) if len(commands) > 1 else first

    def _prefixed(self, token: str) -> Command | None:
        """A pipeline after `!` or the keyword `time`."""
        start, negated = self.position, False
        timers: list[Command] = []
        while token == "!" or (token == "time" and self._times(timers)):
            negated ^= token == "!"
            self.position += token == "!"
            token = self.token()
        if self.position == start:
            return None
        pipeline = self._needed(None if token == "\n" else self._pipeline())
        pipeline = Negated(pipeline) if negated else pipeline
        return Script([*timers, pipeline]) if timers else pipeline

    def _times(self, timers: list[Command]) -> bool:
        """Read the keyword `time`. Before a simple command it is left to be read as the wrapper that it also is."""
        timer = Simple(self.position)
        timer.words.append("time")
        self.position += len("time")
        timer.end = self.position
        for option in ("-p", "--"):
            if self.blanks() == "-" and self.text[self.position : self.position + 3] in (option + " ", option + "\t"):
                self.position += 2
        if self.token() in (*_COMPOUND, "!", "time") or re.compile(r"\w+\+?[=\[]|[0-9]*[<>]").match(
            self.text, self.position
        ):
            timers.append(timer)
            return True
        self.position = timer.start
        return False

    def _command(self, keyword: str) -> Command:
        if keyword not in _COMPOUND:
            return self._needed(self.simple())
        start = self.position
        self.descend()
        self.position += len(keyword)
        command: Command
        if keyword == "function":
            self.blanks()
            name = self.word()
            if self.take("("):
                self.expect(")")
            command = self.function(name)
        elif keyword == "coproc":
            raise Unsupported("a coprocess", self.position)
        else:
            command = self._compound(keyword)
        self.depth -= 1
        redirects: list[Redirect] = []
        end = self.position
        while self.blanks() and self.redirect(redirects):
            end = self.position
        return Redirected(command, redirects, start, end) if redirects else command

    def function(self, name: Word) -> Function:
        token = self.lines()
        if name.text is None or token not in _COMPOUND:
            raise Unsupported("a function that is not plain bash", name.start)
        return Function(name, self._command(token))

    def _compound(self, keyword: str) -> Compound:
        if keyword == "(":
            if self.text.startswith("(", self.position):
                self.position += 1
                return self.arithmetic()
            return Subshell(self._body(")"))
        if keyword == "{":
            return self._body("}")
        if keyword == "if":
            branches = [(self._body("then"), self._body())]
            while self.take("elif"):
                branches.append((self._body("then"), self._body()))
            otherwise = self._body() if self.take("else") else Script([])
            self.expect("fi")
            return If(branches, otherwise)
        if keyword in ("while", "until"):
            return While(self._body("do"), self._body("done"))
        if keyword == "case":
            return self._case()
        if keyword == "[[":
            return self._test()
        if keyword == "select":
            raise Unsupported("a select menu", self.position)
        if self.take("(("):
            return While(self.arithmetic(), self._loop_body())
        variable = self.word()
        if not (variable.text or "").isidentifier():
            raise ShellSyntaxError("the loop's variable is not a name", variable.start)
        self.lines()
        return For(variable, self.words_until(";\n") if self.take("in") else None, self._loop_body())

    def _loop_body(self) -> Script:
        self.take(";")
        self.lines()
        if self.take("{"):
            return self._body("}")
        self.expect("do")
        return self._body("done")

    def _case(self) -> Case:
        self.blanks()
        case = Case([self.word()], [], False)
        self.expect("in")
        while self.lines() not in ("", "esac"):
            self.take("(")
            while self.blanks():
                case.words.append(self.word())
                if not self.take("|"):
                    break
            self.expect(")")
            case.bodies.append(self.script())
            if self.take(";;&") or self.take(";&"):
                case.falls_through = True
            elif not self.take(";;"):
                break
        self.expect("esac")
        return case

    def _test(self) -> Test:
        start = self.position - 2
        words: list[Word] = []
        while self.lines() not in ("", "]]"):
            here = self.position
            if words and words[-1].pieces and self.text[words[-1].start : words[-1].end] == "=~":
                words.append(self.as_word(self.pieces(" \t\n&;<>)", "()"), here))
                if self.position == here:
                    raise self.unexpected()
            elif self.text.startswith(("<(", ">("), here) or not any(map(self.take, ("&&", "||", "(", ")", "<", ">"))):
                words.append(self.word())
                if self.text.startswith("(", self.position):
                    raise Unsupported("a zsh glob qualifier", self.position)
        self.expect("]]")
        return Test(words, start, self.position)
