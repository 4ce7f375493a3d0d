"""The syntax tree. Every node has the same shape, so a walk cannot overlook a child.

kind        text                          children
----------  ----------------------------  ---------------------------------------------------------------
block                                     statements
chain                                     pipelines, with an operator (`&&`, `||`) between each two
pipeline                                  commands; the first may be an `output`
background                                the chain or pipeline before `&`
command     "", or the `&` or `.` before  the name, then arguments and redirects
output                                    an expression, then redirects
assign      `=`, `+=`...                  target, statement
control     the keyword, in lower case    heads and blocks in order; `foreach` has variable, list, block
function    its name                      parameters, block
redirect    `>`, `2>>`, `2>&1`...         the target, if it has one
word        value of unquoted text
string      value of quoted text
number      as written
expand                                    strings, variables and subexpressions to be joined
parameter   name, without dash or colon   the value after a colon, if any
verbatim    what follows `--%`
variable    name, with its scope or drive
splat       name
paren       `(`, `$(` or `@(`             statements
script                                    statements between braces
hash                                      keys and values in turn
list                                      arguments joined by commas
operation                                 operands, operators and casts (types) in order; no precedence
operator    in lower case
type        its name
access                                    a value, then members, calls and indexes
member      `.` or `::`                   the name
call        `.` or `::`                   the name, then arguments
index                                     an expression
"""

from __future__ import annotations

# A level of nesting takes up to 16 Python frames. This many leave the caller room within Python's limit of 1,000.
MAX_DEPTH = 45


class Node:
    __slots__ = ("kind", "start", "end", "text", "children")

    def __init__(self, kind: str, start: int, end: int, text: str = "", children: list[Node] | None = None) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.text = text
        self.children = children or []

    def walk(self) -> list[Node]:
        """This node and all below it, in the order of the text."""
        found, waiting = [], [self]
        while waiting:
            node = waiting.pop()
            found.append(node)
            waiting += reversed(node.children)
        return found

    def __repr__(self) -> str:
        shown = [repr(child) for child in self.children]
        if self.text:
            shown.insert(0, repr(self.text))
        return f"{self.kind}({', '.join(shown)})"


class Refused(Exception):
    """The text is not valid PowerShell, or uses syntax that this reader does not follow."""

    def __init__(self, reason: str, at: int) -> None:
        super().__init__(reason)
        self.reason = reason
        self.at = at
        # The commands read before that point. The last ones may lack arguments.
        self.commands: list[Node] = []
