"""What the names in a piece of Python stand for: an imported thing, or one of a few strings."""

from __future__ import annotations

import ast
import re
from itertools import product

MAX_VALUES = 40


class Names:
    """The order of the statements is left out, so a name may have any value that it is ever given."""

    def __init__(self, nodes: list[ast.AST]) -> None:
        """In `nodes` a parent must come before its children."""
        self.imports: list[str] = []  # Each in full, such as `os.path.join`.
        self._imported: dict[str, str] = {}
        self._given: dict[str, list[ast.expr | None]] = {}  # None is a value that cannot be seen.
        self._worked_out: dict[str, list[str] | None] = {}
        targets: dict[ast.AST, list[ast.expr | None]] = {}
        for node in nodes:
            if isinstance(node, ast.Assign):
                targets.update({target: [node.value] for target in node.targets})
            elif isinstance(node, ast.For | ast.comprehension) and isinstance(node.iter, ast.List | ast.Tuple):
                targets[node.target] = list(node.iter.elts)
            elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
                self._given.setdefault(node.id, []).extend(targets.get(node, [None]))
            elif isinstance(node, ast.arg):
                self._given.setdefault(node.arg, []).append(None)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self._note_import(node)

    def _note_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            full = alias.name if isinstance(node, ast.Import) else f"{node.module or ''}.{alias.name}"
            name = alias.asname or alias.name.partition(".")[0]
            self._imported[name] = name if isinstance(node, ast.Import) and not alias.asname else full
            self.imports.append(full)

    def is_built_in(self, name: str) -> bool:
        return name not in self._given and name not in self._imported

    def dotted(self, node: ast.AST) -> str:
        """The imported thing that an expression names, or "" for anything else."""
        if isinstance(node, ast.Attribute):
            base = self.dotted(node.value)
            return f"{base}.{node.attr}" if base else ""
        return self._imported.get(node.id, "") if isinstance(node, ast.Name) else ""

    def texts(self, node: ast.expr | None) -> list[str] | None:
        """Every string or path that an expression may be, or None if that cannot be worked out."""
        if isinstance(node, ast.Constant):
            return [node.value] if isinstance(node.value, str) else None
        if isinstance(node, ast.Name):
            return self._of_name(node.id)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Div):
            return self._joined([node.left, node.right], are_paths=isinstance(node.op, ast.Div))
        if isinstance(node, ast.JoinedStr):
            pieces = [piece.value if isinstance(piece, ast.FormattedValue) else piece for piece in node.values]
            return self._joined(pieces, are_paths=False)
        if isinstance(node, ast.Call) and self.dotted(node.func) in ("pathlib.Path", "os.path.join"):
            return self._joined(node.args, are_paths=True)
        return None

    def _of_name(self, name: str) -> list[str] | None:
        if name not in self._worked_out:
            self._worked_out[name] = None  # A value that is made from the name itself is unknown.
            values = [self.texts(value) for value in self._given.get(name, [None])]
            if None not in values:
                self._worked_out[name] = [text for texts in values for text in texts or ()]
        return self._worked_out[name]

    def _joined(self, pieces: list[ast.expr], are_paths: bool) -> list[str] | None:
        choices, count = [], 1
        for piece in pieces:
            texts = self.texts(piece)
            count *= len(texts or ())
            if texts is None or count > MAX_VALUES or any(len(text) > 4096 for text in texts):
                return None
            choices.append(texts)
        if are_paths:  # A later path that is absolute replaces those before it.
            return [re.sub(r"^.*//", "/", "/".join(chosen)) for chosen in product(*choices)]
        return ["".join(chosen) for chosen in product(*choices)]
