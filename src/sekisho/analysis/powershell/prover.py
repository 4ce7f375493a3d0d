"""The only way from a PowerShell line to an allow that rests on what the line does.

It follows this syntax and no other:
- commands with their arguments and redirects, pipelines, `&&`, `||`, `;` and `&`;
- strings, numbers, arrays, hash tables, subexpressions, variables and assignments to them;
- the statements and operators that are listed here, and the types and methods that `evaluate.py` lists;
- script blocks that are run at once.

What must hold: anything else raises `CannotProve`, and the prover never guesses. Where the line may be in one of
several folders, or versions of PowerShell differ, a command is judged each way.
"""

from __future__ import annotations

from sekisho.analysis.attempt import CannotProve
from sekisho.analysis.powershell.reader import parsed
from sekisho.analysis.powershell.statements import Follower
from sekisho.effects.codes import Code
from sekisho.effects.line import TooComplex
from sekisho.syntax.bash.lexer import TooDeep
from sekisho.syntax.powershell import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.line import Setting
    from sekisho.effects.parts import Part
    from sekisho.syntax.powershell import Node

_KINDS = frozenset(
    """block chain pipeline background command output assign redirect parameter verbatim splat word string number expand
    variable paren script hash list operation type access member call index""".split()
)
_KEYWORDS = frozenset("if switch foreach for while do try return exit throw break continue".split())
_COMPARISONS = "eq ne gt ge lt le like notlike match notmatch contains notcontains in notin replace split".split()
_OPERATORS = frozenset(
    "&& || , + - * / % .. ! ++ -- ??".split()
    + "-and -or -xor -not -band -bor -bxor -bnot -shl -shr -is -isnot -as -join -f".split()
    + [f"-{case}{name}" for name in _COMPARISONS for case in ("", "i", "c")]
)


def prove(text: str, setting: Setting) -> tuple[list[Part], bool]:
    """All the parts of a PowerShell line, and whether the search could show more. Raises CannotProve."""
    try:
        tree = parsed(text)
    except Refused as refusal:
        raise CannotProve(Code.UNSUPPORTED, refusal.reason) from None
    for node in tree.walk():
        if not _is_listed(node):
            subject = "a function" if node.kind == "function" else text[node.start : node.end]
            raise CannotProve(Code.UNPROVEN, subject, (node.start, node.end))
    first = Prover(text, setting)
    parts = first.everything(tree)
    if not first.versions_differ:
        return parts, first.needs_search
    second = Prover(text, setting)
    second.as_other_version = True
    parts += second.everything(tree)
    return parts, first.needs_search or second.needs_search


def _is_listed(node: Node) -> bool:
    if node.kind == "control":
        return node.text in _KEYWORDS
    if node.kind == "operator":
        return node.text in _OPERATORS
    return node.kind in _KINDS


class Prover(Follower):
    def everything(self, tree: Node) -> list[Part]:
        try:
            self.follow(tree)
        except TooComplex:
            raise CannotProve(Code.TOO_COMPLEX) from None
        except (TooDeep, RecursionError):
            raise CannotProve(Code.TOO_DEEP) from None
        self.connect_files()
        return self.parts

    def cannot_follow(self, node: Node, code: Code, subject: str | None = None) -> Part:
        subject = self.source(node) if subject is None else subject
        raise CannotProve(code, subject, self.span(node.start, node.end))
