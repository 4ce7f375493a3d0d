"""Walking a folder the way a recursive program would.

A `Tree` may take in more than its program opens, never less. It looks at nothing until its members are asked for, and
with a `Guide` it goes only where a rule can match.

A filter that is not worked out, such as `--exclude-from` or git's global ignore file, excludes nothing. Nor does a
pattern with unknown text in it, or any ignore file once the line has changed one.
"""

from __future__ import annotations

from collections import deque

from sekisho.disk import globs
from sekisho.disk.ignores import IgnoreFiles, Overrides
from sekisho.disk.repository import Repository
from sekisho.disk.world import FILE, FOLDER, LINK, MAX_ENTRIES, Kind, TooManyFiles, World, is_under, join
from sekisho.syntax.sketch import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence

    from sekisho.disk.pathset import Guide

    Entry = tuple[str, Kind]

UNLIMITED = 10**9


def walk(
    world: World,
    root: str,
    enters: Callable[[str, Kind], bool] | None = None,
    follows: bool = False,
    depth: int = UNLIMITED,
    guide: Guide | None = None,
    on_listing: Callable[[str, list[Entry]], None] | None = None,
) -> Iterator[Entry]:
    """Each name under `root`, relative to it, with its kind; shallow ones first. Raises TooManyFiles at the bound.

    `enters(name, kind)` decides whether a name is yielded and, for a folder, gone into. Names that the `guide` rules
    out are skipped. `on_listing(folder, entries)` sees each folder whole, before any of its names is tested.
    """
    # Each folder comes with its real path and those of the folders above it, by which a loop of links is seen.
    pending: deque[tuple[str, tuple[str, ...], Guide | None]] = deque([("", (root,), guide)])
    names_left = MAX_ENTRIES
    while pending:
        folder, real_paths, guide = pending.popleft()
        if len(real_paths) > depth or (guide and guide.is_idle and not follows):
            continue
        entries = world.listing(real_paths[-1])
        names_left -= len(entries)
        if names_left < 0:
            raise TooManyFiles
        if on_listing:
            on_listing(folder, entries)
        for base, kind in _worth_a_look(entries, guide, follows) if guide else entries:
            if enters and not enters(folder + base, kind):
                continue
            yield folder + base, kind
            if kind is FOLDER:
                real = f"{real_paths[-1].rstrip('/')}/{base}"
                pending.append((f"{folder}{base}/", (*real_paths, real), guide and guide.inside(base)))
            elif kind is LINK and follows and (trail := world.trail(base, real_paths[-1]))[-1] not in real_paths:
                inner = guide and guide.inside(base).also_at(trail)
                pending.append((f"{folder}{base}/", (*real_paths, trail[-1]), inner))


def _worth_a_look(entries: list[Entry], guide: Guide, follows: bool) -> list[Entry]:
    """A link can lead anywhere, so a walk that follows links has to go through every folder to find them."""
    named = set(guide.among([name for name, _ in entries]))
    if follows:
        return [entry for entry in entries if entry[1] is not FILE or entry[0] in named]
    if guide.at_any_depth:
        return [entry for entry in entries if entry[1] is FOLDER or entry[0] in named]
    return [entry for entry in entries if entry[0] in named]


def names_under(root: str, top: str, paths: Iterable[str], guide: Guide | None) -> Sequence[str]:
    """Those of `paths`, which start at `top`, that lie under `root` and that the guide lets by, relative to `root`."""
    prefix = root[len(top) :].strip("/")
    if prefix:
        paths = [path[len(prefix) + 1 :] for path in paths if path.startswith(prefix + "/")]
    return guide.among(list(paths)) if guide else list(paths)


class Tree:
    """Which files under a folder a program opens.

    `advice` is the option that skips a file and `folder_advice` the one for a folder, with `{}` for a name pattern.
    """

    follows = False
    depth = UNLIMITED
    advice = ""
    folder_advice = ""

    def __init__(self, follows: bool = False) -> None:
        self.follows = follows

    def members(self, world: World, root: str, guide: Guide | None = None) -> Iterator[Entry]:
        """The names from `root`. Those that the `guide` rules out may be left out."""
        return walk(world, root, None, self.follows, self.depth, guide)

    def reached(
        self, world: World, trail: Sequence[str], guide: Guide | None = None
    ) -> Iterator[tuple[str, tuple[str, ...], Kind]]:
        """Each member of the folder with this `trail`: its name, its own trail, and its kind.

        The kind is LINK only for a link that is not followed.
        """
        real = trail[-1]
        roots = [root.rstrip("/") for root in dict.fromkeys(trail)]
        for name, kind in self.members(world, real, guide):
            paths = tuple(f"{root}/{name}" for root in roots)
            if self.follows:
                paths += world.trail(name, real)
                kind = FOLDER if self._is_folder(world, paths[-1], kind) else FILE
            yield name, paths, kind

    def without_links(self) -> Tree:
        """A copy in which a link is only a name."""
        tree = object.__new__(type(self))
        vars(tree).update(vars(self), follows=False)
        return tree

    def options_to_skip(self, files: Sequence[str], folders: Sequence[str]) -> str:
        """What to add to the command so that it leaves out these name patterns."""
        options = [*map(self.folder_advice.format, folders), *map(self.advice.format, files)]
        return " ".join(dict.fromkeys(options))

    def _is_folder(self, world: World, path: str, kind: Kind) -> bool:
        return kind is FOLDER or (kind is LINK and self.follows and world.kind(path) is FOLDER)


class Arriving(Tree):
    """What a copy or a move puts under its destination, which is all that lies under `source` now."""

    def __init__(self, source: str, follows_there: bool) -> None:
        super().__init__()
        self.source = source
        self.follows_there = follows_there

    def members(self, world: World, root: str, guide: Guide | None = None) -> Iterator[Entry]:
        return walk(world, self.source, follows=self.follows_there, guide=guide)


class Excluding(Tree):
    """All but the files and folders whose names match. A pattern for more than a name excludes nothing here."""

    advice = folder_advice = "--exclude='{}'"
    advice_place = ""  # Where the options go, if not at the end.

    def __init__(self, follows: bool, patterns: Sequence[str]) -> None:
        super().__init__(follows)
        self.patterns = patterns

    def options_to_skip(self, files: Sequence[str], folders: Sequence[str]) -> str:
        return f"{super().options_to_skip(files, folders)} {self.advice_place}".rstrip()

    def members(self, world: World, root: str, guide: Guide | None = None) -> Iterator[Entry]:
        skipped = [globs.matcher(pattern) for pattern in self.patterns if is_known(pattern)]

        def enters(name: str, kind: Kind) -> bool:
            return not any(matches(name.rpartition("/")[2]) for matches in skipped)

        return walk(world, root, enters, self.follows, self.depth, guide)


class Compared(Excluding):
    """diff's way: the names that the `other` side has too, if its trail is given."""

    def __init__(self, other: Sequence[str], patterns: Sequence[str]) -> None:
        super().__init__(True, patterns)
        self.other = other

    def members(self, world: World, root: str, guide: Guide | None = None) -> Iterator[Entry]:
        if self.other and world.kind(self.other[-1]) != FOLDER:  # `diff file folder` reads `folder/file`
            return iter([(self.other[0].rpartition("/")[2], FILE)] if world.kind(root) == FOLDER else [])
        found = super().members(world, root, guide)
        return (entry for entry in found if not self.other or world.kind(f"{self.other[-1]}/{entry[0]}"))


class Filtered(Tree):
    """grep's way: `filters` are (keeps, pattern) for file names, and the last that matches decides.

    BSD grep also tries a pattern on the whole path, which starts with the operand as it is `spelled`.
    """

    advice = "--exclude='{}'"
    folder_advice = "--exclude-dir='{}'"

    def __init__(
        self, follows: bool, filters: Sequence[tuple[bool, str]], skipped: Sequence[str], spelled: str = "."
    ) -> None:
        super().__init__(follows)
        self.filters = filters
        self.skipped = skipped
        self.spelled = spelled

    def members(self, world: World, root: str, guide: Guide | None = None) -> Iterator[Entry]:
        filters = [(keeps, globs.matcher(pattern)) for keeps, pattern in reversed(self.filters)]
        keeps_the_rest = not (self.filters and self.filters[0][0])  # A first --include leaves out all else.
        skipped = [globs.matcher(pattern.rstrip("/")) for pattern in self.skipped if is_known(pattern)]

        def enters(name: str, kind: Kind) -> bool:
            base = name.rpartition("/")[2]
            if self._is_folder(world, f"{root}/{name}", kind):
                return not any(matches(base) for matches in skipped)
            for keeps, matches in filters:
                if matches(base) or (keeps and matches(f"{self.spelled.rstrip('/')}/{name}")):
                    return keeps
            return keeps_the_rest

        return walk(world, root, enters, self.follows, guide=guide)


class Pathspec(Tree):
    """git's way: the files in the index, or else `on_disk`, that match `pattern` and none of `excluded`."""

    advice = "':!*{}'"
    folder_advice = "':!*{}/*'"

    def __init__(self, cwd: str, pattern: str | None, excluded: Sequence[str], on_disk: bool) -> None:
        super().__init__()
        self.cwd = cwd
        self.pattern = pattern
        self.excluded = excluded
        self.on_disk = on_disk

    def members(self, world: World, root: str, guide: Guide | None = None) -> Iterator[Entry]:
        kept = self._matcher(self.pattern) if self.pattern else None
        dropped = [self._matcher(pattern) for pattern in self.excluded if pattern and is_known(pattern)]
        for name, kind in self._candidates(world, root, guide):
            path = join(root, name)
            if (kept is None or kept(path)) and not any(matches(path) for matches in dropped):
                yield name, kind

    def _matcher(self, pattern: str) -> Callable[[str], object]:
        folder, matches = join(self.cwd, pattern), globs.matcher(join(globs.escape(self.cwd), pattern))
        return lambda path: is_under(path, folder) or (pattern[-1] != "/" and matches(path))

    def _candidates(self, world: World, root: str, guide: Guide | None) -> Iterator[Entry]:
        if self.on_disk:
            yield from walk(world, root, lambda name, kind: name.rpartition("/")[2] != ".git", guide=guide)
        elif repository := Repository.around(world, root):
            for name in names_under(root, repository.root, repository.tracked(), guide):
                yield name, FILE


class Ignoring(Tree):
    """ripgrep's way. `overrides` are its `--glob`s, and `types` the name patterns of its `--type`s."""

    advice = "--glob '!{}'"
    hidden = False  # Whether names that start with a dot are searched.
    ignores = True  # Whether any ignore file counts.
    dot_files = True  # Whether .ignore and .rgignore do.
    git_files = True  # Whether .gitignore and .git/info/exclude do.
    parents = True  # Whether those above the folder do.
    types: Sequence[str] = ()

    def __init__(self, follows: bool, cwd: str, overrides: Sequence[str], spelled: str = "") -> None:
        super().__init__(follows)
        self.cwd = cwd
        self.overrides = overrides
        self.spelled = spelled

    def members(self, world: World, root: str, guide: Guide | None = None) -> Iterator[Entry]:
        # An override is matched against the path as it is printed, less the current directory.
        printed = ((self.spelled or root).rstrip("/") + "/").removeprefix("./").removeprefix(self.cwd + "/")
        overrides = Overrides(self.overrides)
        types = [globs.matcher(pattern) for pattern in self.types]
        files = IgnoreFiles(world, self.ignores and self.dot_files, self.ignores and self.git_files)
        files.read_above(root, self.parents, trusts_slashes=not printed)

        def on_listing(folder: str, entries: list[Entry]) -> None:
            files.read(join(root, folder), {name.lower() for name, _ in entries if name[0] == "."})

        def enters(name: str, kind: Kind) -> bool:
            path, base = join(root, name), name.rpartition("/")[2]
            is_folder = self._is_folder(world, path, kind)
            if (chosen := overrides.choice(printed + name, is_folder)) is not None:
                return chosen
            listed = files.choice(path, is_folder)
            if listed is False:
                return False
            if types and not is_folder:
                return any(matches(base) for matches in types)
            return self.hidden or base[0] != "." or listed is True

        return walk(world, root, enters, self.follows, self.depth, guide, on_listing)
