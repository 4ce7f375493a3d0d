"""PowerShell text to a syntax tree with spans. It knows nothing of permissions, and refuses what it is unsure of."""

from sekisho.syntax.powershell.nodes import MAX_DEPTH, Node, Refused
from sekisho.syntax.powershell.statements import parse

__all__ = ["MAX_DEPTH", "Node", "Refused", "parse"]
