"""Walking a folder the way a recursive program would. A `Tree` may take in more than its program opens, never less."""

from __future__ import annotations

from sekisho.disk import globs
from sekisho.disk.pathset import PathSet, Pattern, ignore_file
from sekisho.disk.repository import Repository
from sekisho.disk.world import FILE, FOLDER, LINK, MAX_ENTRIES, TooManyFiles, World, is_under, join, parent, upwards
from sekisho.syntax.words import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

UNLIMITED = 10**9


def walk(
    world: World,
    root: str,
    enters: Callable[[str, str], bool] | None = None,
    follows: bool = False,
    depth: int = UNLIMITED,
) -> Iterator[tuple[str, str]]:
    """Each name under `root`, relative to it, with its kind; shallow ones first. Raises TooManyFiles at the bound.

    `enters(name, kind)` decides whether a name is yielded and, for a folder, gone into.
    """
    pending: list[tuple[str, tuple[str, ...]]] = [("", (root,))]  # with the real folders above, to see a loop
    left = MAX_ENTRIES
    for folder, above in pending:
        entries = world.listing(above[-1]) if len(above) <= depth else []
        left -= len(entries)
        if left < 0:
            raise TooManyFiles
        for base, kind in entries:
            name = folder + base
            if enters and not enters(name, kind):
                continue
            yield name, kind
            if kind == FOLDER or (kind == LINK and follows):
                real = world.real(base, above[-1]) if kind == LINK else f"{above[-1].rstrip('/')}/{base}"
                if real not in above:
                    pending.append((name + "/", (*above, real)))


class Tree:
    """Which files under a folder a program opens. `advice` is the option that skips one, with `{}` for its name."""

    follows = False
    depth = UNLIMITED
    advice = ""

    def __init__(self, follows: bool = False) -> None:
        self.follows = follows

    def members(self, world: World, root: str) -> Iterator[tuple[str, str]]:
        return walk(world, root, None, self.follows, self.depth)

    def _is_folder(self, world: World, path: str, kind: str) -> bool:
        return kind == FOLDER or (kind == LINK and self.follows and world.kind(path) == FOLDER)


class Excluding(Tree):
    """All but the files and folders whose names match. A pattern for more than a name excludes nothing here."""

    advice = "--exclude='{}'"

    def __init__(self, follows: bool, patterns: Sequence[str]) -> None:
        super().__init__(follows)
        self.patterns = patterns

    def members(self, world: World, root: str) -> Iterator[tuple[str, str]]:
        skipped = [globs.matcher(pattern) for pattern in self.patterns if is_known(pattern)]

        def enters(name: str, kind: str) -> bool:
            return not any(matches(name.rpartition("/")[2]) for matches in skipped)

        return walk(world, root, enters, self.follows, self.depth)


class Compared(Excluding):
    """diff's way: the names that the `other` side has too, if its trail is given."""

    def __init__(self, other: Sequence[str], patterns: Sequence[str]) -> None:
        super().__init__(True, patterns)
        self.other = other

    def members(self, world: World, root: str) -> Iterator[tuple[str, str]]:
        if self.other and world.kind(self.other[-1]) != FOLDER:  # `diff file folder` reads `folder/file`
            return iter([(self.other[0].rpartition("/")[2], FILE)] if world.kind(root) == FOLDER else [])
        found = super().members(world, root)
        return (entry for entry in found if not self.other or world.kind(f"{self.other[-1]}/{entry[0]}"))


class Filtered(Tree):
    """grep's way: `filters` are (keeps, pattern) for file names, and the last that matches decides.

    BSD grep also tries a pattern on the whole path, which starts with the operand as it is `spelled`.
    """

    advice = "--exclude='{}'"

    def __init__(
        self, follows: bool, filters: Sequence[tuple[bool, str]], skipped: Sequence[str], spelled: str = "."
    ) -> None:
        super().__init__(follows)
        self.filters = filters
        self.skipped = skipped
        self.spelled = spelled

    def members(self, world: World, root: str) -> Iterator[tuple[str, str]]:
        filters = [(keeps, globs.matcher(pattern)) for keeps, pattern in reversed(self.filters)]
        skipped = [globs.matcher(pattern.rstrip("/")) for pattern in self.skipped if is_known(pattern)]

        def enters(name: str, kind: str) -> bool:
            base = name.rpartition("/")[2]
            if self._is_folder(world, f"{root}/{name}", kind):
                return not any(matches(base) for matches in skipped)
            for keeps, matches in filters:
                if matches(base) or (keeps and matches(f"{self.spelled.rstrip('/')}/{name}")):
                    return keeps
            return not (filters and filters[-1][0])

        return walk(world, root, enters, self.follows)


class Pathspec(Tree):
    """git's way: the files in the index, or else `on_disk`, that match `pattern` and none of `excluded`."""

    advice = "':!*{}'"

    def __init__(self, cwd: str, pattern: str | None, excluded: Sequence[str], on_disk: bool) -> None:
        super().__init__()
        self.cwd = cwd
        self.pattern = pattern
        self.excluded = excluded
        self.on_disk = on_disk

    def members(self, world: World, root: str) -> Iterator[tuple[str, str]]:
        kept = self._matcher(self.pattern) if self.pattern else None
        dropped = [self._matcher(pattern) for pattern in self.excluded if pattern and is_known(pattern)]
        for name, kind in self._candidates(world, root):
            path = join(root, name)
            if (kept is None or kept(path)) and not any(matches(path) for matches in dropped):
                yield name, kind

    def _matcher(self, pattern: str) -> Callable[[str], object]:
        folder, matches = join(self.cwd, pattern), globs.matcher(join(globs.escape(self.cwd), pattern))
        return lambda path: is_under(path, folder) or (pattern[-1] != "/" and matches(path))

    def _candidates(self, world: World, root: str) -> Iterator[tuple[str, str]]:
        if self.on_disk:
            yield from walk(world, root, lambda name, kind: name.rpartition("/")[2] != ".git")
        elif repository := Repository.around(world, root):
            for name in repository.tracked():
                if is_under(path := join(repository.root, name), root):
                    yield path[len(root) :].lstrip("/"), FILE


class Ignoring(Tree):
    """ripgrep's way. `overrides` are its `--glob`s, and `types` the name patterns of its `--type`s."""

    advice = "--glob '!{}'"
    hidden = False
    ignores = True  # whether any ignore file counts
    dot_files = True  # whether .ignore and .rgignore count
    git_files = True  # whether .gitignore and .git/info/exclude do
    parents = True  # whether those above the folder do
    types: Sequence[str] = ()

    def __init__(self, follows: bool, cwd: str, overrides: Sequence[str], spelled: str = "") -> None:
        super().__init__(follows)
        self.cwd = cwd
        self.overrides = [line for text in overrides for line in _override_lines(text)]
        self.spelled = spelled

    def members(self, world: World, root: str) -> Iterator[tuple[str, str]]:
        # An override is matched against the path as it is printed, less the current directory.
        stem = ((self.spelled or root).rstrip("/") + "/").removeprefix("./").removeprefix(self.cwd + "/")
        stem = "/" + "\0" * (stem[:1] == "/") + stem
        overrides = PathSet(Pattern(line, "/") for line in self.overrides)
        selects = any(line[:1] != "!" for line in self.overrides)
        types = [globs.matcher(pattern) for pattern in self.types]
        files = _IgnoreFiles(world, self.ignores and self.dot_files, self.ignores and self.git_files)
        for folder in reversed(upwards(root)):
            files.enter(folder, reads=self.parents or folder == root, anchors=folder == root or stem == "/")

        def enters(name: str, kind: str) -> bool:
            path, base = join(root, name), name.rpartition("/")[2]
            is_folder = self._is_folder(world, path, kind)
            if found := overrides.last(stem + name, is_folder):
                wanted = not found.negated
            elif (selects and not is_folder) or ((found := files.last(path, is_folder)) and not found.negated):
                wanted = False
            elif types and not is_folder:
                wanted = any(matches(base) for matches in types)
            else:
                wanted = self.hidden or base[0] != "." or found is not None
            if wanted and is_folder:
                files.enter(path)
            return wanted

        return walk(world, root, enters, self.follows, self.depth)


def _override_lines(text: str) -> list[str]:
    """A `--glob` as gitignore lines. Of one that we cannot match for sure, only what it could add is kept."""
    text = text.rstrip()
    before, opened, rest = text.partition("{")
    choices, closed, after = rest.partition("}")
    tangled = opened and (not closed or "{" in rest or "\\" in text or "[" in text or "/" in choices)
    if tangled or not is_known(text) or "./" in text or "//" in text:
        return [] if text[0] == "!" else ["*"]
    lines = (before + choice + after for choice in choices.split(","))
    return [line for line in lines if line.strip("!/") and text[0] != "#"]


class _IgnoreFiles:
    """The ignore files met so far, strongest kind first. git's count only within their own repository."""

    def __init__(self, world: World, dot_files: bool, git_files: bool) -> None:
        names = [".rgignore", ".ignore"] * dot_files + [".gitignore", ".git/info/exclude"] * git_files
        self._world = world
        self._patterns = {name: PathSet() for name in names}
        self._repositories: dict[str, str | None] = {}  # the innermost one around each folder

    def enter(self, folder: str, reads: bool = True, anchors: bool = True) -> None:
        """Without `anchors`, a pattern with a slash ignores nothing: ripgrep before 15 misapplies those from above."""
        is_repository = self._patterns and self._world.kind(join(folder, ".git"))
        self._repositories[folder] = folder if is_repository else self._repositories.get(parent(folder))
        for name, patterns in self._patterns.items() if reads else ():
            for pattern in ignore_file(self._world.text(join(folder, name)) or "", folder):
                floats = (
                    pattern.segments[-2:-1] == ["**"] and len(pattern.segments) == folder.rstrip("/").count("/") + 2
                )
                if anchors or floats or pattern.negated:
                    pattern.tag = len(folder)
                    patterns.add(pattern)

    def last(self, path: str, is_folder: bool) -> Pattern | None:
        repository = self._repositories.get(parent(path))
        for name, patterns in self._patterns.items():
            found = patterns.last(path, is_folder) if patterns.size else None
            if found and (name[:4] != ".git" or (repository is not None and found.tag >= len(repository))):
                return found
        return None
