"""Gitignore patterns, in a trie of path segments so that a match costs the same for ten or ten thousand."""

from __future__ import annotations

from sekisho.disk import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterable


class Pattern:
    """One line. `segments` start at the root. A negated pattern takes back earlier ones of its `group`."""

    __slots__ = ("segments", "negated", "folders_only", "group", "order", "tag")

    def __init__(self, line: str, base: str, group: Hashable = None, tag: int = 0, anchored: bool = False) -> None:
        self.negated = line.startswith("!")
        line = line.removeprefix("!")
        self.folders_only = line.endswith("/")
        floating = not anchored and "/" not in line.rstrip("/")
        names = [name for name in line.split("/") if name and name != "."]
        self.segments = [globs.escape(name) for name in base.split("/") if name] + ["**"] * floating
        for name in names:
            if name == "..":
                del self.segments[-1:]
            else:
                self.segments.append(name)
        self.group = group
        self.order = 0
        self.tag = tag


class _Node:
    __slots__ = ("names", "wild", "affixes", "deep", "loops", "ends", "holds")

    def __init__(self, loops: bool = False) -> None:
        self.names: dict[str, _Node] = {}
        self.wild: dict[str, dict[str, tuple[Callable[[str], object], _Node]]] = {}  # by literal start or end
        self.affixes: set[int] = set()  # the lengths of those keys, negative for ends
        self.deep: _Node | None = None  # what follows `**`
        self.loops = loops
        self.ends: list[Pattern] = []
        self.holds: list[Pattern] = []  # patterns for everything inside this folder

    def child(self, segment: str) -> _Node:
        if segment == "**":
            if self.loops:
                return self
            self.deep = self.deep or _Node(loops=True)
            return self.deep
        if not globs.has_wildcard(segment):
            return self.names.setdefault(globs.unescape(segment), _Node())
        literals = segment.translate({ord(char): "*" for char in "?[]\\"}).split("*")
        start, end = literals[0], literals[-1]
        self.affixes.add(len(start) if len(start) >= len(end) else -len(end))
        bucket = self.wild.setdefault(start if len(start) >= len(end) else end, {})
        if segment not in bucket:
            bucket[segment] = (globs.matcher(segment), _Node())
        return bucket[segment][1]


class PathSet:
    def __init__(self, patterns: Iterable[Pattern] = (), ignore_case: bool = False) -> None:
        self._root = _Node()
        self._ignore_case = ignore_case
        self._folders: dict[str, tuple[list[_Node], list[list[Pattern]]]] = {}
        self.size = 0
        for pattern in patterns:
            self.add(pattern)

    def add(self, pattern: Pattern) -> None:
        self.size += 1
        self._folders.clear()
        pattern.order = self.size
        segments = [globs.fold(name) for name in pattern.segments] if self._ignore_case else pattern.segments
        node = self._root
        contents = segments[-1:] == ["**"]
        for segment in segments[:-1] if contents else segments:
            node = node.child(segment)
        if contents or not segments:
            node.holds.append(pattern)
            node = node.child("**").child("*")
        node.ends.append(pattern)

    def match(self, path: str, is_folder: bool = True, whole: bool = False) -> Pattern | None:
        """The pattern that takes in `path`, as git decides it: nothing is taken back inside a matched folder.

        With `whole`, `x/**` also matches `x` itself.
        """
        nodes, above = self._enter(path)
        for level in _levels(nodes, above, is_folder, whole) if nodes else above:
            if found := _standing(level):
                return found
        return None

    def grant(self, path: str, is_folder: bool) -> Pattern | None:
        """Like `match` with `whole`, but a later negation always wins. This is the safe reading of an allow list."""
        levels = _levels(*self._enter(path), is_folder, is_folder)
        return _standing([pattern for level in levels for pattern in level])

    def last(self, path: str, is_folder: bool) -> Pattern | None:
        """The last pattern, negated or not, that names `path` itself."""
        return max(_ends(self._enter(path)[0], is_folder), key=_order, default=None)

    def reaches(self, folder: str) -> bool:
        """Whether any pattern could match something inside `folder`."""
        return bool(self._enter(folder)[0])

    def _enter(self, path: str) -> tuple[list[_Node], list[list[Pattern]]]:
        """The nodes alive at `path`, and the patterns that matched each folder above it."""
        folder, _, name = (globs.fold(path) if self._ignore_case else path).rpartition("/")
        known = self._folders.get(folder)
        if known is None:
            nodes = [self._root, self._root.deep] if self._root.deep else [self._root]
            above = []
            for segment in folder.split("/")[1:]:
                nodes = _step(nodes, segment)
                if ends := _ends(nodes, True):
                    above.append(ends)
            if len(self._folders) > 1000:
                self._folders.clear()
            known = self._folders[folder] = (nodes, above)
        return (_step(known[0], name), known[1]) if name and known[0] else known


def _levels(nodes: list[_Node], above: list[list[Pattern]], is_folder: bool, whole: bool) -> list[list[Pattern]]:
    """The patterns that match each folder above a path, and then the path itself."""
    own = _ends(nodes, is_folder)
    if whole:
        own += [pattern for node in nodes for pattern in node.holds]
    return [*above, own] if own else above


def _step(nodes: list[_Node], name: str) -> list[_Node]:
    following = []
    for node in nodes:
        if node.loops:
            following.append(node)
        if name in node.names:
            following.append(node.names[name])
        for length in node.affixes:
            if bucket := node.wild.get(name[:length] if length >= 0 else name[length:]):
                following += [child for test, child in bucket.values() if test(name)]
    following += [node.deep for node in following if node.deep]
    return list(dict.fromkeys(following)) if len(following) > 1 else following


def _ends(nodes: list[_Node], is_folder: bool) -> list[Pattern]:
    return [pattern for node in nodes for pattern in node.ends if is_folder or not pattern.folders_only]


def _order(pattern: Pattern) -> int:
    return pattern.order


def _standing(patterns: list[Pattern]) -> Pattern | None:
    last = {pattern.group: pattern for pattern in sorted(patterns, key=_order)}
    return next((pattern for pattern in last.values() if not pattern.negated), None)


def ignore_file(text: str, folder: str) -> list[Pattern]:
    """The patterns of a `.gitignore` that lies in `folder`."""
    lines = (line if line.endswith("\\ ") else line.rstrip(" ") for line in text.splitlines())
    return [Pattern(line, folder) for line in lines if line.strip("!/") and not line.startswith("#")]
