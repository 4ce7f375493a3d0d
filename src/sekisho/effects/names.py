"""The names that a command such as `find` prints. They are not looked for until another command is started on them."""

from __future__ import annotations

from sekisho.disk import globs
from sekisho.disk.pathset import PathSet, Pattern
from sekisho.disk.world import FOLDER, LINK, TooManyFiles
from sekisho.syntax.words import Unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator, Sequence

    from sekisho.disk.pathset import Guide
    from sekisho.disk.walk import Tree
    from sekisho.disk.world import Kind, World
    from sekisho.effects.parts import Part
    from sekisho.syntax.words import Word

_QUICK_LOOK = 3000  # Listing this many names takes a few milliseconds.


class Searched:
    """One folder in which names are found. `root` is its operand, and `prefix` is printed before each name."""

    __slots__ = ("root", "trail", "prefix", "tree")

    def __init__(self, root: Word, trail: Sequence[str], prefix: str, tree: Tree) -> None:
        self.root = root
        self.trail = trail
        self.prefix = prefix
        self.tree = tree


class NameList:
    """`names`, and the members of `folders`. The command prints some of them, in any order, and nothing else."""

    def __init__(self, world: World, cwd: str, ends_with_nul: bool) -> None:
        self.world = world
        self.cwd = cwd
        self.ends_with_nul = ends_with_nul
        self.names: list[str] = []
        self.folders: list[Searched] = []
        self.left_out: tuple[Kind, ...] = ()  # Members of these kinds are not printed.
        self.has_only_files = False  # No member of a folder is a link or a folder.
        self.is_exact = False  # All of them are printed, so the output is empty only if the list is.
        self.is_quoted = False  # An unusual name is printed in quotes, as git does.
        self.filters: list[Callable[[str], bool]] = []  # Each says whether a name may get past a filter on the way.
        self.is_thinned = False  # A filter that we cannot work out may drop any of them.
        # Most lists hold far more than is printed, which does no harm to a reader but would stop other commands.
        self.is_for_readers_only = True

    def keep_only_files(self) -> None:
        self.left_out, self.has_only_files = (FOLDER, LINK), True

    @property
    def has_unknown_folder(self) -> bool:
        return any(isinstance(folder.root, Unknown) for folder in self.folders)

    def mark_guesses(self, parts: Sequence[Part], found: Collection[str] | None) -> None:
        """After a filter, a denied name may well never come, so it asks. `found` is None if the folders stand in."""
        if not (self.is_thinned and self.is_for_readers_only):
            return
        for part in parts:
            for file in part.files:
                file.is_guess = file.tree is not None if found is None else file.text in found

    def few(self) -> list[str] | None:
        """All the names, if a quick look finds them."""
        try:
            return None if self.has_unknown_folder else self._all_in(self.world.with_allowance(_QUICK_LOOK))
        except TooManyFiles:
            return None

    def every(self) -> list[str]:
        """Raises CannotLook."""
        return self._all_in(self.world)

    def _all_in(self, world: World) -> list[str]:
        found = [name for folder in self.folders for name in self._members(folder, world, None)]
        return [name for name in dict.fromkeys(self.names + found) if all(passes(name) for passes in self.filters)]

    def _members(self, folder: Searched, world: World, guide: Guide | None) -> Iterator[str]:
        for name, kind in folder.tree.members(world, folder.trail[-1], guide):
            if kind not in self.left_out:
                yield folder.prefix + name

    def arrive_whole(self, names: Sequence[str], breaking: str) -> bool:
        """Whether each of `names` reaches the next command as it is, when these characters break a name."""
        text = "".join(names)
        if self.is_quoted and not (text.isascii() and text.isprintable() and '"' not in text and "\\" not in text):
            return False
        return not any(char in text for char in breaking)

    def are_plain_in_folders(self, breaking: str) -> bool:
        """Whether the folders' members all arrive whole and none looks like an option. It walks only if it must."""
        for folder in self.folders:
            real = folder.trail[-1]
            if folder.prefix.startswith("-") or not self.arrive_whole([folder.prefix], breaking):
                return False
            patterns = [Pattern(f"*{globs.escape(char)}*", real) for char in breaking]
            if not folder.prefix:
                patterns.append(Pattern("/-*", real))
            suspects = list(self._members(folder, self.world, PathSet(patterns).guide([real]))) if patterns else []
            if not self.arrive_whole(suspects, breaking) or any(name.startswith("-") for name in suspects):
                return False
        return True
