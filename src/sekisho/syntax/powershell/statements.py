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
        while self.skip_blanks("\r\n;") != closer:
            statement = self.statement()
            found.append(statement)
            if self.skip_blanks() not in "\r\n;" + closer and self._needs_separator(statement):
                raise self.refuse()
        self.at += 1
        self.depth -= 1
        return found

    def _needs_separator(self, statement: Node) -> bool:
        """Whether a newline or `;` must follow. None is needed after `cmd &` or `if ($a) { b }`."""
        if statement.kind in ("background", "function"):
            return False
        return statement.kind == "assign" or self.text[statement.end - 1] != "}"

    def statement(self) -> Node:
        start = self.at
        keyword = self.take(_KEYWORD).lower()
        if keyword in ("function", "filter"):
            return self._function(start)
        if keyword in _JUMPS:
            return self._jump(keyword, start)
        if keyword in _CONTROL_STATEMENTS:
            children = _CONTROL_STATEMENTS[keyword](self)
            return Node("control", start, self.at, keyword, children)
        self.at = start
        if keyword in _UNSUPPORTED:
            raise self.refuse(f"the keyword {keyword} is not supported")
        return self.chain()

    def _jump(self, keyword: str, start: int) -> Node:
        end = self.at
        following = self.skip_blanks()
        if following in ENDS_COMMAND and following != "&":  # In `return & cmd`, the `&` starts a command.
            return Node("control", start, end, keyword)
        if keyword in ("break", "continue"):
            raise self.refuse("a loop label")
        value = self.chain()
        return Node("control", start, self.at, keyword, [value])

    def _if(self) -> list[Node]:
        children = [self._condition(), self._block()]
        while self._take_keyword("elseif"):
            children += (self._condition(), self._block())
        if self._take_keyword("else"):
            children.append(self._block())
        return children

    def _while(self) -> list[Node]:
        return [self._condition(), self._block()]

    def _do(self) -> list[Node]:
        block = self._block()
        if not self._take_keyword("while|until"):
            raise self.refuse()
        return [block, self._condition()]

    def _take_keyword(self, keywords: str) -> bool:
        start = self.at
        self.skip_newlines()
        if self.take(rf"(?ai:{keywords})(?=[ \t\r\n({{])"):
            return True
        self.at = start
        return False

    def _condition(self) -> Node:
        self.skip_newlines()
        return self.parenthesized()

    def _block(self) -> Node:
        self.skip_newlines()
        start = self.at
        self.expect("{")
        inside = self.statements("}")
        return Node("block", start, self.at, "", inside)

    def _foreach(self) -> list[Node]:
        self.skip_newlines()
        self.expect("(")
        variable = self.variable() if self.skip_newlines() == "$" else None
        if not variable or not self._take_keyword("in"):
            raise self.refuse()
        return [variable, *self._clause(")"), self._block()]

    def _for(self) -> list[Node]:
        self.skip_newlines()
        self.expect("(")
        return [*self._clause(";"), *self._clause(";"), *self._clause(")"), self._block()]

    def _clause(self, closer: str) -> list[Node]:
        self.descend()
        found = [] if self.skip_blanks() == closer else [self.chain()]
        self.skip_blanks()
        self.expect(closer)
        self.depth -= 1
        return found

    def _try(self) -> list[Node]:
        blocks = [self._block()]
        while self._take_keyword("catch"):
            self.take(rf"[ \t]*{_TYPE_NAME}(?:,[ \t]*{_TYPE_NAME})*")
            blocks.append(self._block())
        if self._take_keyword("finally"):
            blocks.append(self._block())
        return blocks

    def _switch(self) -> list[Node]:
        self.take(r"(?ai:[ \t]+-(?:regex|wildcard|exact|casesensitive)(?= ))*")
        children = [self._condition()]
        self.skip_newlines()
        self.expect("{")
        while self.skip_blanks("\r\n;") != "}":
            children += (self.argument(), self._block())
        self.at += 1
        return children

    def _function(self, start: int) -> Node:
        self.skip_blanks()
        name = self.take(r"[A-Za-z_][A-Za-z0-9_:-]*+(?=[ \t\r\n({])")
        if not name:
            raise self.refuse()
        children: list[Node] = []
        if self.skip_newlines() == "(":
            self.at += 1
            while self.skip_blanks(",") != ")":
                self.take(_TYPE_NAME)
                parameter = self.variable() if self.text[self.at] == "$" else None
                if not parameter:
                    raise self.refuse()
                children.append(parameter)
            self.at += 1
        children.append(self._block())
        return Node("function", start, self.at, name, children)


# Each of these reads what follows its keyword, and returns the children of the `control` node.
_CONTROL_STATEMENTS = {
    "if": _Parser._if,
    "while": _Parser._while,
    "do": _Parser._do,
    "foreach": _Parser._foreach,
    "for": _Parser._for,
    "try": _Parser._try,
    "switch": _Parser._switch,
}
