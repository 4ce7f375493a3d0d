"""What is known of a line's variables.

What must hold: a value in `sure` holds wherever the variable is read next, even in a loop or a script block. A value in
`likely` is only a guess.
"""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.analysis.powershell.values import Value
    from sekisho.syntax.powershell import Node

    Key = tuple[str, str]


def key_of(name: str) -> Key:
    """The drive and the name of a variable, in lower case. A scope is no drive."""
    drive, colon, rest = re.sub(r"^(?:global|script|local|private|using|variable):", "", name.lower()).partition(":")
    return (drive, rest) if colon else ("", drive)


def changed_by(node: Node) -> list[Key]:
    """The variables that this node itself changes."""
    if node.kind == "assign" or (node.kind, node.text) == ("control", "foreach"):
        changed = node.children[:1]
    elif node.kind == "operation" and any(one.kind == "operator" and one.text in ("++", "--") for one in node.children):
        changed = node.children
    else:
        return []
    return [key_of(one.text) for target in changed for one in target.walk() if one.kind == "variable"]


class Scope:
    def __init__(self) -> None:
        self.sure: dict[Key, Value] = {}
        self.likely: dict[Key, Value] = {}
        self.writes: dict[Key, int] = {}  # How many places in the text change each variable.
        self.unstable: set[Key] = set()  # Those that are changed somewhere other than in a top-level assignment.
        self.typed: set[Key] = set()  # Those that may have a type, which converts what is assigned later.

    def survey(self, tree: Node, is_top_level: bool) -> None:
        """Note every change to a variable in `tree`, before any of it is followed."""
        for statement in tree.children:
            for node in statement.walk():
                for key in changed_by(node):
                    self.writes[key] = self.writes.get(key, 0) + 1
                    if not (is_top_level and node is statement and node.kind == "assign"):
                        self.unstable.add(key)
                        self.sure.pop(key, None)

    def forget(self, name: str) -> None:
        self.sure.pop(key_of(name), None)

    def forget_all(self) -> None:
        self.sure.clear()
