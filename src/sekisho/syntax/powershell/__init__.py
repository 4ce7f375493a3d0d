"""PowerShell text to a syntax tree with spans. It knows nothing of permissions, and refuses what it is unsure of.

The parser is built in four layers, each a subclass of the one before: `scanner`, `expressions`, `commands` and
`statements`. Any text gives a tree that agrees with PowerShell's own, or raises `Refused`.
"""

from sekisho.syntax.powershell.nodes import MAX_DEPTH, Node, Refused
from sekisho.syntax.powershell.statements import parse

__all__ = ["MAX_DEPTH", "Node", "Refused", "parse"]
