"""Statements: conditions, loops, try and functions. Classes, traps, `param` and `using` are refused."""

from __future__ import annotations

from sekisho.syntax.powershell.commands import ENDS_COMMAND, Commands
from sekisho.syntax.powershell.nodes import Node, Refused
from sekisho.syntax.powershell.scanner import END

_KEYWORD = r"[A-Za-z]++(?=[ \t\r\n\0&(),;{}|])"
_JUMPS = ("return", "exit", "throw", "break", "continue")
_UNSUPPORTED = frozenset(
    "begin catch class clean configuration data define dynamicparam else elseif end enum finally from in inlinescript "
    "parallel param process sequence trap until using var workflow".split()
)
_TYPE_NAME = r"\[[A-Za-z_][A-Za-z0-9_.]*+\]"


def parse(text: str) -> Node:
    """The text as a `block`. Raises `Refused`."""
    if END in text:
        raise Refused("it holds a NUL character", text.index(END))
    parser = _Parser(text)
    try:
        return Node("block", 0, len(text), "", parser.statements(END))
    except RecursionError:
        refusal = parser.refuse("it is nested too deep")
    except Refused as error:
        refusal = error
    refusal.commands = parser.commands
    raise refusal


class _Parser(Commands):
    __slots__ = ()

    def statements(self, closer: str) -> list[Node]:
        self.descend()
        found = []
        while self.blanks("\r\n;") != closer:
            statement = self.statement()
            found.append(statement)
            ended = statement.kind in ("background", "function") or self.text[statement.end - 1] == "}"
            if self.blanks() not in "\r\n;" + closer and not (ended and statement.kind != "assign"):
                raise self.refuse()
        self.at += 1
        self.depth -= 1
        return found

    def statement(self) -> Node:
        start = self.at
        keyword = self.take(_KEYWORD).lower()
        if keyword in ("function", "filter"):
            return self._function(start)
        if keyword in _JUMPS:
            end = self.at
            if self.blanks() in ENDS_COMMAND.replace("&", ""):
                return Node("control", start, end, keyword)
            if keyword in ("break", "continue"):
                raise self.refuse("a loop label")
            children = [self.chain()]
        elif keyword == "if":
            children = [self._head(), self._block()]
            while self._next_is("elseif"):
                children += (self._head(), self._block())
            if self._next_is("else"):
                children.append(self._block())
        elif keyword == "while":
            children = [self._head(), self._block()]
        elif keyword == "do":
            children = [self._block()]
            if not self._next_is("while|until"):
                raise self.refuse()
            children.append(self._head())
        elif keyword == "foreach":
            children = self._foreach()
        elif keyword == "for":
            children = self._for()
        elif keyword == "try":
            children = self._try()
        elif keyword == "switch":
            children = self._switch()
        else:
            self.at = start
            if keyword in _UNSUPPORTED:
                raise self.refuse(f"the keyword {keyword} is not supported")
            return self.chain()
        return Node("control", start, self.at, keyword, children)

    def _next_is(self, keywords: str) -> bool:
        start = self.at
        self.lines()
        if self.take(rf"(?ai:{keywords})(?=[ \t\r\n({{])"):
            return True
        self.at = start
        return False

    def _head(self) -> Node:
        self.lines()
        return self.parenthesized()

    def _block(self) -> Node:
        self.lines()
        start = self.at
        self.expect("{")
        inside = self.statements("}")
        return Node("block", start, self.at, "", inside)

    def _foreach(self) -> list[Node]:
        self.lines()
        self.expect("(")
        variable = self.variable() if self.lines() == "$" else None
        if not variable or not self._next_is("in"):
            raise self.refuse()
        return [variable, *self._clause(")"), self._block()]

    def _for(self) -> list[Node]:
        self.lines()
        self.expect("(")
        return [*self._clause(";"), *self._clause(";"), *self._clause(")"), self._block()]

    def _clause(self, closer: str) -> list[Node]:
        self.descend()
        found = [] if self.blanks() == closer else [self.chain()]
        self.blanks()
        self.expect(closer)
        self.depth -= 1
        return found

    def _try(self) -> list[Node]:
        blocks = [self._block()]
        while self._next_is("catch"):
            self.take(rf"[ \t]*{_TYPE_NAME}(?:,[ \t]*{_TYPE_NAME})*")
            blocks.append(self._block())
        if self._next_is("finally"):
            blocks.append(self._block())
        return blocks

    def _switch(self) -> list[Node]:
        self.take(r"(?ai:[ \t]+-(?:regex|wildcard|exact|casesensitive)(?= ))*")
        children = [self._head()]
        self.lines()
        self.expect("{")
        while self.blanks("\r\n;") != "}":
            children += (self.argument(), self._block())
        self.at += 1
        return children

    def _function(self, start: int) -> Node:
        self.blanks()
        name = self.take(r"[A-Za-z_][A-Za-z0-9_:-]*+(?=[ \t\r\n({])")
        if not name:
            raise self.refuse()
        children: list[Node] = []
        if self.lines() == "(":
            self.at += 1
            while self.blanks(",") != ")":
                self.take(_TYPE_NAME)
                parameter = self.variable() if self.text[self.at] == "$" else None
                if not parameter:
                    raise self.refuse()
                children.append(parameter)
            self.at += 1
        children.append(self._block())
        return Node("function", start, self.at, name, children)
