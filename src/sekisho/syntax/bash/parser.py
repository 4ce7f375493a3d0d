"""Pipelines, lists and compound commands: bash's grammar, by recursive descent. What it is unsure of, it refuses.

A method that reads a command leaves the position after any blanks and comment that follow it.
"""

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

MAX_PIPELINE = 100  # Each command is later held against all that feed it, which takes quadratic time.
_LIST_ENDS = CLOSERS | {"", ")", ";"}
_SPLIT_OPERATOR = r"[|&;<>(](?>(?:\\\n)+)[|&;<>(]|(?<=\s)[0-9]++\\\n[<>]"
_COMPOUND = OPENERS | {"("}
_ASSIGNMENT_OR_REDIRECT = r"\w+\+?[=\[]|[0-9]*[<>]"
_TEST_OPERATORS = ("&&", "||", "(", ")", "<", ">")


def parse(text: str, depth: int = 0) -> Script:
    """The tree of `text`. Raises `ShellSyntaxError`, whose `before` holds what was read.

    `depth` is how deep the text is itself nested, as the argument of `sh -c` is.
    """
    parser = Parser(text, depth)
    commands: list[Command] = []
    try:
        script = parser.script(commands)
        if parser.position < len(text):
            raise parser.unexpected()
        # Looking for one character is much quicker than looking for two, and most lines have no backslash.
        if "\\" in text and "\\\n" in text and (split := re.search(_SPLIT_OPERATOR, text)):
            raise Unsupported("a line break inside an operator", split.start())
    except ShellSyntaxError as error:
        error.before = Script(commands + parser.unfinished)
        raise
    return script


def parse_heredoc(text: str, depth: int = 0) -> list[Piece]:
    """The pieces of the body of a heredoc whose delimiter has no quotes."""
    return Parser(text, depth).double_quoted("")


class Parser(SimpleCommands):
    ahead: str  # The two characters after the pipeline that was read last, which is enough to tell any operator.

    def script(self, top_level: list[Command] | None = None) -> Script:
        """A list of commands. Those of the whole text go into `top_level`, so that they outlast a syntax error."""
        commands = [] if top_level is None else top_level
        while command := self._pipeline():
            if self.ahead in ("&&", "||"):
                command = self._chain(command)
            if self.ahead == "&!":
                raise Unsupported("`&!`, which is an operator in zsh", self.position)
            char = self.ahead[:1]
            commands.append(Subshell(command) if char == "&" else command)
            if top_level is not None:
                self.unfinished.clear()
            if char == "&" or (char == ";" and self.ahead not in (";;", ";&")):
                self.position += 1
                char = self.skip_blanks()
            elif char != "\n":
                break
            if char == "\n":
                self.skip_newlines()
        return Script(commands)

    def _body(self, closer: str = "") -> Script:
        """A list of at least one command, and then the keyword `closer`, if one is given."""
        body = self.script()
        if not body.commands:
            raise self.unexpected()
        if closer:
            self.expect(closer)
        return body

    def substitution_body(self) -> Script:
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
            rest.append((operator, self._required(self._pipeline())))
        return Chain(first, rest)

    def _required(self, command: Command | None) -> Command:
        if command is None:
            raise self.unexpected()
        return command

    def _pipeline(self) -> Command | None:
        """A pipeline, or a single command. None where the list ends."""
        first = self.plain_command()
        if first is None:
            token = self.skip_newlines()
            if token in _LIST_ENDS:
                return None
            if token in ("!", "time") and (prefixed := self._prefixed(token)):
                return prefixed
            first = self._command(token)
        self.ahead = ahead = self.text[self.position : self.position + 2]
        if "|" not in ahead or ahead == "||":
            return first
        commands = [first]
        while ahead[:1] == "|" and ahead != "||":
            if ahead == "|&":  # This is short for `2>&1 |`, so the command counts as redirected.
                commands[-1] = Redirected(commands[-1], [], self.position, self.position + 2)
                self.position += 2
            else:
                self.position += 1
            commands.append(self.plain_command() or self._command(self.skip_newlines()))
            if len(commands) > MAX_PIPELINE:
                raise Unsupported(f"a pipeline of over {MAX_PIPELINE} commands", self.position)
            self.ahead = ahead = self.text[self.position : self.position + 2]
        return Pipeline(commands) if len(commands) > 1 else first

    def _prefixed(self, token: str) -> Command | None:
        """A pipeline after `!` or the keyword `time`. None if `time` is to be read as a program here."""
        start, negated = self.position, False
        timers: list[Command] = []
        while True:
            if token == "!":
                negated = not negated
                self.position += 1
            elif token == "time" and (timer := self._time_keyword()):
                timers.append(timer)
            else:
                break
            token = self.peek_token()
        if self.position == start:
            return None
        if token == "\n":
            raise self.unexpected()
        pipeline = self._required(self._pipeline())
        if negated:
            pipeline = Negated(pipeline)
        return Script([*timers, pipeline]) if timers else pipeline

    def _time_keyword(self) -> Simple | None:
        """Read `time` where only the keyword fits, as in `time (a; b)`. In `time make` it is left as a wrapper."""
        timer = Simple(self.position)
        timer.words.append("time")
        self.position += len("time")
        timer.end = self.position
        for option in ("-p", "--"):
            self.skip_blanks()
            if self.text.startswith((option + " ", option + "\t"), self.position):
                self.position += len(option)
        if self.peek_token() in (*_COMPOUND, "!", "time"):
            return timer
        if re.compile(_ASSIGNMENT_OR_REDIRECT).match(self.text, self.position):
            return timer
        if self.peek_token() in ("|", "&") and not self.text.startswith("&>", self.position):
            raise self.unexpected()
        self.position = timer.start
        return None

    def _command(self, keyword: str) -> Command:
        if keyword not in _COMPOUND:
            return self._required(self.simple_command())
        start = self.position
        self.descend()
        self.position += len(keyword)
        command: Command
        if keyword == "function":
            self.skip_blanks()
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
        while self.skip_blanks() and self.redirect(redirects):
            end = self.position
        return Redirected(command, redirects, start, end) if redirects else command

    def function(self, name: Word) -> Function:
        token = self.skip_newlines()
        if name.text is None or token not in _COMPOUND:
            raise Unsupported("a function that is not plain bash", name.start)
        return Function(name, self._command(token))

    def _compound(self, keyword: str) -> Compound:
        """The rest of the compound command that `keyword`, already read, opens."""
        if keyword == "(":
            if self.text.startswith("(", self.position):
                self.position += 1
                return self.arithmetic()
            return Subshell(self._body(")"))
        if keyword == "{":
            return self._body("}")
        if keyword == "if":
            return self._if()
        if keyword == "while":
            return While(self._body("do"), self._body("done"))
        if keyword == "until":
            return While(Negated(self._body("do")), self._body("done"))
        if keyword == "case":
            return self._case()
        if keyword == "[[":
            return self._test()
        if keyword == "select":
            raise Unsupported("a select menu", self.position)
        return self._for()

    def _if(self) -> If:
        branches = [(self._body("then"), self._body())]
        while self.take("elif"):
            branches.append((self._body("then"), self._body()))
        otherwise = self._body() if self.take("else") else Script([])
        self.expect("fi")
        return If(branches, otherwise)

    def _for(self) -> For | While:
        if self.take("(("):
            start, header = self.position, self.arithmetic()
            if self.text.count(";", start, self.position) != 2:
                raise Unsupported("a loop that does not plainly have three expressions", start)
            return While(header, self._loop_body())
        variable = self.word()
        if not (variable.text or "").isidentifier():
            raise ShellSyntaxError("the loop's variable is not a name", variable.start)
        self.skip_newlines()
        items = self.words_until(";\n") if self.take("in") else None
        return For(variable, items, self._loop_body())

    def _loop_body(self) -> Script:
        self.take(";")
        self.skip_newlines()
        if self.take("{"):
            return self._body("}")
        self.expect("do")
        return self._body("done")

    def _case(self) -> Case:
        self.skip_blanks()
        case = Case([self.word()], [], False)
        self.expect("in")
        while self.skip_newlines() not in ("", "esac"):
            self.take("(")
            while self.skip_blanks():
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
        while self.skip_newlines() not in ("", "]]"):
            if words and self.text[words[-1].start : words[-1].end] == "=~":
                words.append(self._regular_expression())
            elif not self._take_test_operator():
                words.append(self.word())
                if self.text.startswith("(", self.position):
                    raise Unsupported("a zsh glob qualifier", self.position)
        self.expect("]]")
        return Test(words, start, self.position)

    def _take_test_operator(self) -> bool:
        if self.text.startswith(("<(", ">("), self.position):
            return False  # A process substitution runs even inside `[[ ]]`.
        return any(self.take(operator) for operator in _TEST_OPERATORS)

    def _regular_expression(self) -> Word:
        """The word after `=~`, in which `|` and parentheses are ordinary characters."""
        start = self.position
        pieces = self.pieces(" \t\n&;<>)", "()")
        if self.position == start:
            raise self.unexpected()
        return self.as_word(pieces, start)
