"""What a call would destroy, as far as its effects tell. Nothing here looks at the disk.

Most commands destroy only the files that they write or remove. An entry for which that is not so has a `destroys`
function. It returns None if the command destroys nothing, and otherwise a function that finds out what, so that the
disk is looked at only when undo needs the answer. An entry that also replaces files which the line does not name, as
`tar -x` does, has an `overwrites` function, which lists them.
"""

from __future__ import annotations

from sekisho.effects.codes import Code
from sekisho.effects.files import REMOVE, WRITE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from sekisho.disk.git_objects import GitObjects, Ref
    from sekisho.disk.world import World
    from sekisho.effects.files import File
    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command

    # It is given the disk, and every part of the call.
    Finder = Callable[[World, Sequence[Part]], "RepositoryLoss | None"]
    Lister = Callable[[Part, Command, World], Iterable[str]]

# Package managers and builds make these folders again. Undo leaves one out only if git ignores it too.
REBUILT_FOLDERS = frozenset(
    """node_modules bower_components .next .nuxt .svelte-kit .angular .turbo .parcel-cache .vite .venv venv
    __pycache__ .tox .nox .eggs .pytest_cache .mypy_cache .ruff_cache htmlcov coverage dist build _build target obj
    vendor Pods DerivedData .build .gradle .dart_tool .stack-work dist-newstyle .zig-cache zig-out
    cmake-build-debug cmake-build-release""".split()
)


class RepositoryLoss:
    """What a command would destroy in the repository that `git` reads."""

    __slots__ = ("git", "paths", "staged", "refs", "kept", "moves_head", "spares_ignored")

    def __init__(self, git: GitObjects) -> None:
        self.git = git
        self.paths: list[str] = []  # Absolute. A folder goes with all that is in it.
        self.staged: list[str] = []  # The names whose entries in the index change.
        self.refs: list[Ref] = []  # The branches and stashes that are dropped or moved.
        self.kept: list[str] = []  # The commits that a moved branch will still hold.
        self.moves_head = False
        self.spares_ignored = False  # The ignored files in those folders stay.

    def uncommitted_files(self) -> list[str]:
        """The files among `paths` that no commit holds as they are, as names from the root."""
        root = self.git.repository.root
        pathspecs = [":(top,literal)" + path[len(root) + 1 :] for path in self.paths]
        if not pathspecs:
            return []
        return self.git.uncommitted(pathspecs) + self.git.untracked(pathspecs, ignored_too=not self.spares_ignored)


class Losses:
    """`files` are the written and removed ones whose content may be lost, and `created` the new ones."""

    __slots__ = ("parts", "files", "created", "finders", "listers", "is_incomplete")

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = parts
        self.files: list[tuple[Part, File]] = []
        self.created: list[File] = []
        self.finders: list[tuple[Part, Finder]] = []
        self.listers: list[tuple[Part, Command, Lister]] = []
        self.is_incomplete = False  # A command removes more files than could be listed.
        for part in parts:
            if not part.remote and (part.files or part.command):
                self._add(part)

    def _add(self, part: Part) -> None:
        entry = part.command.spec.entry if part.command else None
        if entry and entry.destroys and (finder := entry.destroys(part)):
            self.finders.append((part, finder))
        if part.command and entry and entry.overwrites:
            self.listers.append((part, part.command, entry.overwrites))
        if not part.files:
            return
        is_spoken_for = entry is not None and (entry.destroys is not None or entry.loses_nothing)
        for file in part.changed():
            if not file.keeps_content and (file.is_redirect or not is_spoken_for):
                self.files.append((part, file))
                self.is_incomplete |= part.reaches_too_many and file.access is REMOVE
            elif _is_new(file):
                self.created.append(file)

    def are_possible(self) -> bool:
        """False if the call only makes new files, and moves others to new names where it then leaves them."""
        if self.finders or self.listers or self.is_incomplete:
            return True
        if not self.files:
            return False
        files = [file for _, file in self.files]
        moved = [file for file in files if file.moved_to and not file.doubt]
        if not moved:
            return not all(map(_is_new, files))
        written = [file for file in files if file.access is WRITE]
        is_each_written_once = len({file.path for file in written}) == len(written)
        return not (len(moved) + len(written) == len(files) and is_each_written_once and all(map(_is_new, written)))


def _is_new(file: File) -> bool:
    return file.is_absent and file.doubt in (None, Code.TOO_MANY_FILES)


def nothing(part: Part) -> None:
    """For `destroys`: the command changes only the mode or the owner of its files."""
