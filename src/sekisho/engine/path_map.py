"""Virtual paths: file tools for which `/src/app.py` means a file in some real folder."""

from __future__ import annotations

from sekisho.disk.world import is_under, join
from sekisho.effects.tools import READER, WRITER, Malformed, tool_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any


class PathMap:
    """`folders` gives the real folder for each virtual one. Both are absolute, and the longest that fits counts."""

    def __init__(self, folders: Mapping[str, str]) -> None:
        for folder in (*folders, *folders.values()):
            if not folder.startswith("/"):
                raise ValueError(f"a mapped folder must be an absolute path, not {folder!r}")
        pairs = ((join("/", virtual), join("/", real)) for virtual, real in folders.items())
        self._folders = sorted(pairs, key=lambda pair: len(pair[0]), reverse=True)

    def real(self, path: str) -> str:
        """A relative path stays as it is. Raises Malformed for one that tools read in different ways."""
        given = path.lstrip()
        if ".." in given.rstrip().split("/") or "\\" in given or given.startswith("~"):
            raise Malformed("a virtual path may not hold `..` or a backslash, or start with `~`")
        if not given.startswith("/"):
            return path
        given = join("/", given)
        for virtual, real in self._folders:
            if is_under(given, virtual):
                return join(real, "./" + given[len(virtual) :])
        raise Malformed(f"the path is in none of these folders: {', '.join(virtual for virtual, _ in self._folders)}")

    def real_input(self, tool: str, given: Mapping[str, Any]) -> Mapping[str, Any]:
        """A file tool's input with real paths. That of any other tool stays as it is."""
        described = tool_named(tool)
        if described.kind not in (READER, WRITER):
            return given
        names = (described.field, "pattern") if tool == "Glob" else (described.field,)
        return {**given, **{name: self.real(given[name]) for name in names if isinstance(given.get(name), str)}}
