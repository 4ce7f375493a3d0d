"""Which files a host's own search opens. Where that is unsure, it is taken to open more."""

from __future__ import annotations

import re

from sekisho.disk.walk import Ignoring


def ripgrep(cwd: str, include: str, advice: str, hidden: bool, ignores: bool) -> Ignoring:
    """`include` is its `--glob`, which also brings in hidden and ignored files."""
    tree = Ignoring(False, cwd, [include] if include else [])
    tree.hidden, tree.ignores, tree.advice = hidden, ignores, advice
    return tree


def any_search(cwd: str, include: str, advice: str, ignores: bool = False) -> Ignoring:
    """One whose dialect of patterns we do not know."""
    tree = ripgrep(cwd, "", advice, hidden=True, ignores=ignores)
    tree.types = _by_extension(include)
    return tree


def _by_extension(include: str) -> list[str]:
    """Name patterns that take in all that `include` can, if it ends like `*.py` or `*.{js,ts}`."""
    found = re.fullmatch(r"[\w.*/-]*\*\.(?:(\w+)|\{([\w,]+)\})", include, re.ASCII)
    endings = (found[1] or found[2]).split(",") if found else []
    return ["*." + "".join(f"[{char.lower()}{char.upper()}]" for char in ending) for ending in endings]
