"""Gitignore patterns, in a trie of path segments so that a match costs the same for ten or ten thousand.

A path is matched by stepping through the trie with each of its names. Several nodes can be alive at once, because a
name may fit several wildcards and `**` stays alive at any depth. A `Guide` holds those nodes for a walk. It may let
through names that match nothing, but never holds back one that matches.
"""

from __future__ import annotations

import re

from sekisho.disk import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterable, Sequence

    Wildcards = dict[str, tuple[Callable[[str], object], "_Node"]]

_MAX_REMEMBERED_FOLDERS = 1000
_MAX_FRAGMENT = 12  # A longer one hardly rules out more names, and takes longer to compile.


class Pattern:
    """One line, read from the folder `base`. `segments` start at the root, and `tag` is for the caller's own use.

    A negated pattern takes back earlier ones of its `group`. One without a slash matches at any depth, unless it is
    `anchored`.
    """

    __slots__ = ("segments", "negated", "folders_only", "floats", "group", "order", "tag")

    def __init__(self, line: str, base: str, group: Hashable = None, tag: int = 0, anchored: bool = False) -> None:
        self.negated = line.startswith("!")
        line = line.removeprefix("!")
        self.folders_only = line.endswith("/")
        self.segments = [globs.escape(name) for name in base.split("/") if name]
        self.floats = not anchored and "/" not in line.rstrip("/").removeprefix("**/")
        if self.floats and not line.startswith("**/"):
            self.segments.append("**")
        for name in line.split("/"):
            if name == "..":
                del self.segments[-1:]
            elif name not in ("", "."):
                self.segments.append(name)
        self.group = group
        self.order = 0
        self.tag = tag


class _Node:
    """The place reached by some first segments of the patterns, and the segments that lead on from it.

    A segment with wildcards is filed under its longest plain fragment, so a name meets only those that it could fit.
    A slash stands for each end of the name: `*.pem` is filed under `.pem/`, and `*key*` under `key`.
    """

    __slots__ = ("names", "wildcards", "fragment_places", "deep", "loops", "ends", "holds", "_finder")

    def __init__(self, loops: bool = False) -> None:
        self.names: dict[str, _Node] = {}
        self.wildcards: dict[str, Wildcards] = {}
        self.fragment_places: set[tuple[str, int]] = set()  # Each is "start", "end" or "inside", and a length.
        self.deep: _Node | None = None  # This follows `**`.
        self.loops = loops  # Whether this node follows `**`, and so stays alive in every folder below.
        self.ends: list[Pattern] = []
        self.holds: list[Pattern] = []  # These match everything inside this folder.
        self._finder: re.Pattern[str] | None = None

    def child(self, segment: str) -> _Node:
        """The node that `segment` leads to, which is made if it is new."""
        self._finder = None
        if segment == "**":
            if self.loops:
                return self
            self.deep = self.deep or _Node(loops=True)
            return self.deep
        if not globs.has_wildcard(segment):
            return self.names.setdefault(globs.unescape(segment), _Node())
        first, *inner, last = _fragments(segment)
        places = [("start", first), ("end", last), *(("inside", run) for run in inner)]
        place, fragment = max(places, key=lambda choice: len(choice[1].strip("/")))
        self.fragment_places.add((place, len(fragment)))
        filed = self.wildcards.setdefault(fragment, {})
        if segment not in filed:
            filed[segment] = (globs.matcher(segment), _Node())
        return filed[segment][1]

    def wildcard_children(self, name: str) -> list[_Node]:
        text = f"/{name}/"
        fragments = []
        for place, length in self.fragment_places:
            if place == "start":
                fragments.append(text[:length])
            elif place == "end":
                fragments.append(text[-length:])
            else:
                fragments += [text[index : index + length] for index in range(1, len(text) - length)]
        filed = [self.wildcards[fragment] for fragment in fragments if fragment in self.wildcards]
        return [child for wildcards in filed for matches, child in wildcards.values() if matches(name)]

    def finder(self) -> re.Pattern[str]:
        """Finds something in `/name/` for every name that leads on from here."""
        if self._finder is None:
            fragments = [*(f"/{name}/" for name in self.names), *self.wildcards]
            self._finder = re.compile(_any_of({fragment[:_MAX_FRAGMENT] for fragment in fragments}))
        return self._finder


def _fragments(segment: str) -> list[str]:
    """The plain text around the wildcards of a segment, with a slash before the first and after the last."""
    first, *rest = globs.literal_runs(segment)
    if not rest:  # Its brackets turned out to be ordinary characters.
        return ["/" + first, "/"]
    return ["/" + first, *rest[:-1], rest[-1] + "/"]


def _any_of(texts: set[str]) -> str:
    """A regular expression that finds any of `texts`. Common starts are shared, so many cost little more than one."""
    if "" in texts:
        return ""
    if len(texts) == 1:
        return re.escape(*texts)
    rests: dict[str, set[str]] = {}
    for text in texts:
        rests.setdefault(text[0], set()).add(text[1:])
    return "(?:" + "|".join(re.escape(first) + _any_of(rest) for first, rest in rests.items()) + ")"


class PathSet:
    """Patterns in their order. Paths are absolute."""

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
        segments = [self._spelling(name) for name in pattern.segments]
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

    def guide(self, folders: Iterable[str]) -> Guide:
        """For a walk of the folder that goes by each of these paths."""
        return Guide(self, [], takes_all=False).also_at(folders)

    def _spelling(self, text: str) -> str:
        return globs.fold(text) if self._ignore_case else text

    def _enter(self, path: str) -> tuple[list[_Node], list[list[Pattern]]]:
        """The nodes alive at `path`, and the patterns that matched each folder above it."""
        folder, _, name = self._spelling(path).rpartition("/")
        known = self._folders.get(folder)
        if known is None:
            nodes = [self._root, self._root.deep] if self._root.deep else [self._root]
            above = []
            for segment in folder.split("/")[1:]:
                nodes = _step(nodes, segment)
                if ends := _ends(nodes, True):
                    above.append(ends)
            if len(self._folders) > _MAX_REMEMBERED_FOLDERS:
                self._folders.clear()
            known = self._folders[folder] = (nodes, above)
        return (_step(known[0], name), known[1]) if name and known[0] else known


class Guide:
    """Tells a walk which names in one folder a pattern could match, or lead on from."""

    __slots__ = ("_patterns", "_nodes", "_takes_all", "at_any_depth")

    def __init__(self, patterns: PathSet, nodes: list[_Node], takes_all: bool) -> None:
        self._patterns = patterns
        self._nodes = nodes
        self._takes_all = takes_all or any(not pattern.negated for pattern in _ends(nodes, True))
        self.at_any_depth = self._takes_all or any(node.loops for node in nodes)  # Then no subfolder can be skipped.

    @property
    def is_idle(self) -> bool:
        """Whether nothing in the folder can match, short of following a link."""
        return not (self._nodes or self._takes_all)

    def inside(self, name: str) -> Guide:
        nodes = _step(self._nodes, self._patterns._spelling(name))
        return self if nodes == self._nodes else Guide(self._patterns, nodes, self._takes_all)

    def also_at(self, folders: Iterable[str]) -> Guide:
        """This guide, for a folder that links give these other paths."""
        nodes, takes_all = list(self._nodes), self._takes_all
        for folder in folders:
            alive, above = self._patterns._enter(folder)
            nodes += alive
            takes_all = takes_all or any(map(_standing, above))
        return Guide(self._patterns, list(dict.fromkeys(nodes)), takes_all)

    def among(self, names: Sequence[str]) -> Sequence[str]:
        """Those of `names` that deserve a closer look. They may also be paths from this folder.

        All are searched as one text, which is many times quicker than a test for each.
        """
        if self._takes_all or not names:
            return names
        text = self._patterns._spelling("/" + "/\0/".join(names) + "/\0")
        found: set[int] = set()
        for node in self._nodes:
            if node.names or node.wildcards:
                found.update(_records_with(node.finder(), text))
        return [names[index] for index in sorted(found)] if found else ()


def _records_with(finder: re.Pattern[str], text: str) -> list[int]:
    """The number of each record in which `finder` finds something. A null character ends each record."""
    numbers = []
    number = position = 0
    while found := finder.search(text, position):
        number += text.count("\0", position, found.start())
        numbers.append(number)
        number, position = number + 1, text.index("\0", found.start()) + 1
    return numbers


def _levels(nodes: list[_Node], above: list[list[Pattern]], is_folder: bool, whole: bool) -> list[list[Pattern]]:
    """The patterns that match each folder above a path, and then the path itself."""
    own = _ends(nodes, is_folder)
    if whole:
        own += [pattern for node in nodes for pattern in node.holds]
    return [*above, own] if own else above


def _step(nodes: list[_Node], name: str) -> list[_Node]:
    """The nodes that are alive after one more name."""
    following = []
    for node in nodes:
        if node.loops:
            following.append(node)
        if name in node.names:
            following.append(node.names[name])
        if node.wildcards:
            following += node.wildcard_children(name)
    following += [node.deep for node in following if node.deep]
    return list(dict.fromkeys(following)) if len(following) > 1 else following


def _ends(nodes: list[_Node], is_folder: bool) -> list[Pattern]:
    return [pattern for node in nodes for pattern in node.ends if is_folder or not pattern.folders_only]


def _order(pattern: Pattern) -> int:
    return pattern.order


def _standing(patterns: list[Pattern]) -> Pattern | None:
    """One of `patterns` that no later one of its group takes back."""
    last = {pattern.group: pattern for pattern in sorted(patterns, key=_order)}
    return next((pattern for pattern in last.values() if not pattern.negated), None)


def _ends_in_escape(line: str) -> bool:
    return (len(line) - len(line.rstrip("\\"))) % 2 == 1


def can_match(line: str) -> bool:
    """Whether a line of an ignore file is a pattern that some path fits. `./x` and `a//b` fit none."""
    names = line.removeprefix("!").removeprefix("/").removesuffix("/").split("/")
    return not (line.startswith("#") or _ends_in_escape(line) or any(name in ("", ".", "..") for name in names))
