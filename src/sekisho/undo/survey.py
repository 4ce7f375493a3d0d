"""From the paths that a call would change to items: what is there now, and which of it has no other copy.

What must hold: a file counts as safe only if its bytes are those of a blob in HEAD, in a repository that outlives the
call. When git cannot be asked, nothing counts as committed or as ignored. No link is followed.
"""

from __future__ import annotations

import os
import stat
import time

from sekisho.disk import git_objects
from sekisho.disk.git_objects import GitObjects
from sekisho.disk.repository import Repository
from sekisho.disk.world import CannotLook, above, is_under, join, parent, upwards
from sekisho.programs.losses import REBUILT_FOLDERS
from sekisho.undo.items import ABSENT, BRANCH, FILE, FOLDER, LINK, PACK, STAGED, STASH, CannotSave, Item

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from sekisho.disk.world import World
    from sekisho.programs.losses import RepositoryLoss

    Waiting = dict[str, list[tuple[str, bool]]]  # For each folder that may be rebuilt, the targets in it.

MAX_NAMES = 50_000
MAX_SECONDS = 15  # A hook must answer within 25.


def item_at(path: str, world: World) -> Item | None:
    """What is at `path`, as if nothing else had a copy. None for a device, a pipe or a socket."""
    try:
        status = os.lstat(world.native(path))
    except (FileNotFoundError, NotADirectoryError):
        return Item(ABSENT, path)
    if stat.S_ISDIR(status.st_mode):
        return Item(FOLDER, path, mode=stat.S_IMODE(status.st_mode))
    if stat.S_ISLNK(status.st_mode):
        item = Item(LINK, path, is_at_risk=True)
        item.text = os.readlink(world.native(path))
    elif stat.S_ISREG(status.st_mode):
        item = Item(FILE, path, mode=stat.S_IMODE(status.st_mode), is_at_risk=True)
        item.size = status.st_size
    else:
        return None
    return item


class Survey:
    """Add all that one call would change, then call `finish`. Every method may raise OSError."""

    def __init__(self, world: World, max_bytes: float, skips_rebuilt: bool = True) -> None:
        self.world = world
        self.packs: list[tuple[Item, bytes]] = []
        self._max_bytes = max_bytes
        self._skips_rebuilt = skips_rebuilt
        self._deadline = time.monotonic() + MAX_SECONDS
        self._targets: dict[str, bool] = {}  # Each path, and whether what lies under it goes too.
        self._bystanders: list[str] = []
        self._losses: list[RepositoryLoss] = []
        self._on_disk: dict[str, Item] = {}
        self._in_git: list[Item] = []
        self._walked: set[str] = set()
        self._rebuildable: dict[str, bool] = {}
        self._repositories: dict[str, Repository | None] = {}

    def add_path(self, path: str, is_whole: bool) -> None:
        self._targets[path] = is_whole or self._targets.get(path, False)

    def add_loss(self, loss: RepositoryLoss) -> None:
        self._losses.append(loss)
        for path in loss.paths:
            self.add_path(path, is_whole=True)
        if loss.moves_head:
            self._bystanders.append(loss.git.repository.git_folder + "/HEAD")

    def check(self) -> None:
        """Raises as `finish` does. Git is not asked which files it has, if there is room to save them all."""
        self._look_at_targets()
        is_all_on_disk = not any(loss.staged or loss.refs or loss.moves_head for loss in self._losses)
        if not (is_all_on_disk and size_of(self._on_disk.values()) <= self._max_bytes):
            self._items()

    def finish(self) -> list[Item]:
        """The items, or none if nothing is at risk. Raises CannotSave past a limit."""
        self._look_at_targets()
        return self._items()

    def _items(self) -> list[Item]:
        self._find_committed()
        self._look_at_repositories()
        if not any(item.is_at_risk for item in (*self._on_disk.values(), *self._in_git)):
            return []
        for path in self._bystanders:
            if path not in self._on_disk and (item := self._look_at(path)):
                item.is_at_risk = False
        items = [self._on_disk[path] for path in sorted(self._on_disk)] + self._in_git
        size = size_of(items)
        if size > self._max_bytes:
            raise CannotSave(f"it is {size / 1e6:,.1f} MB, and sekisho.undo.maxSaveMB allows {self._max_bytes / 1e6:g}")
        return items

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise CannotSave(f"saving it takes over {MAX_SECONDS} s")

    # Files and folders

    def _look_at_targets(self) -> None:
        """Each round stops at the folders that may be rebuilt, so that git is asked about all of them at once."""
        waiting: Waiting = {}
        for path, is_whole in self._targets.items():
            if folder := self._rebuilt_folder_around(path):
                waiting.setdefault(folder, []).append((path, is_whole))
            else:
                self._walk(path, is_whole, waiting)
        while waiting:
            asked, waiting = waiting, {}
            spared = self._not_ignored_in(asked)
            for folder, paths in asked.items():
                for path, is_whole in paths:
                    inner = [name for name in spared[folder] if is_under(name, path)] if folder in spared else [path]
                    for name in inner:
                        self._walk(name, is_whole, waiting)

    def _rebuilt_folder_around(self, path: str) -> str | None:
        if not self._skips_rebuilt or REBUILT_FOLDERS.isdisjoint(path.split("/")):
            return None
        repository = self._repository_of(parent(path))
        for folder in upwards(path) if repository else ():
            is_inside = repository and folder != repository.root and is_under(folder, repository.root)
            if is_inside and folder.rpartition("/")[2] in REBUILT_FOLDERS and self._may_be_rebuilt(folder):
                return folder
        return None

    def _may_be_rebuilt(self, folder: str) -> bool:
        """Neither a link nor a checkout is, nor a folder among git's own files, such as a branch's."""
        if folder not in self._rebuildable:
            item = item_at(folder, self.world)
            is_folder = item is not None and item.kind is FOLDER
            self._rebuildable[folder] = is_folder and "/.git/" not in folder and not self.world.kind(folder + "/.git")
        return self._rebuildable[folder]

    def _not_ignored_in(self, folders: Iterable[str]) -> dict[str, list[str]]:
        """Those of `folders` that git ignores, each with the files in it that are an exception."""
        found: dict[str, list[str]] = {}
        for repository, names in _by_repository({one: self._repository_of(parent(one)) for one in folders}):
            try:
                git = GitObjects(repository)
                ignored = git.ignoring(names)
                exceptions = git.not_ignored(ignored) if ignored else []
            except CannotLook:
                continue
            found |= {f"{repository.root}/{name}": [] for name in ignored}
            for path in (join(repository.root, name) for name in exceptions):
                for folder in found.keys() & upwards(path):
                    found[folder].append(path)
        return found

    def _walk(self, top: str, is_whole: bool, waiting: Waiting) -> None:
        pending = [top]
        for path in pending:
            if max(len(pending), len(self._on_disk)) > MAX_NAMES:
                raise CannotSave(f"it is over {MAX_NAMES:,} files")
            self.check_time()
            item = self._on_disk.get(path) or self._look_at(path)
            if item is None or item.kind is not FOLDER or path in self._walked:
                continue
            names = os.listdir(self.world.native(path))
            item.is_at_risk = not names
            if not is_whole:
                continue
            self._walked.add(path)
            for name in names:
                inner = f"{path}/{name}"
                if self._skips_rebuilt and name in REBUILT_FOLDERS and self._may_be_rebuilt(inner):
                    waiting.setdefault(inner, []).append((inner, True))
                else:
                    pending.append(inner)

    def _look_at(self, path: str) -> Item | None:
        """The folders that are missing above a new file will be new too."""
        item = item_at(path, self.world)
        if item:
            self._on_disk[path] = item
        for folder in above(path) if item and item.kind is ABSENT else ():
            if folder in self._on_disk or os.path.lexists(self.world.native(folder)):
                break
            self._on_disk[folder] = Item(ABSENT, folder)
        return item

    # What git has

    def _repository_of(self, folder: str) -> Repository | None:
        if folder not in self._repositories:
            if self.world.kind(folder + "/.git"):
                self._repositories[folder] = Repository(self.world, folder)
            else:
                self._repositories[folder] = None if folder == "/" else self._repository_of(parent(folder))
        return self._repositories[folder]

    def _find_committed(self) -> None:
        present = [self._on_disk[path] for path in self._targets if path in self._on_disk]
        tops = {
            item.path: self._repository_of(item.path if item.kind is FOLDER else parent(item.path))
            for item in present
            if item.is_at_risk or item.path in self._walked
        }
        for repository, names in _by_repository(tops):
            try:
                committed = GitObjects(repository).committed(names) if self._outlives_call(repository) else {}
            except CannotLook:
                continue
            for name, (mode, blob) in committed.items():
                if item := self._on_disk.get(f"{repository.root}/{name}"):
                    self._compare(item, mode, blob, repository)

    def _outlives_call(self, repository: Repository) -> bool:
        objects = repository.common_folder + "/objects"
        return not any(
            is_under(path, objects) or (is_whole and (is_under(objects, path) or is_under(repository.main, path)))
            for path, is_whole in self._targets.items()
        )

    def _compare(self, item: Item, mode: int, blob: str, repository: Repository) -> None:
        from sekisho.undo.contents import is_blob  # Hashing is slow to import, and a rebuilt folder needs none.

        self.check_time()
        if item.kind is FILE and stat.S_ISREG(mode) and is_blob(self.world.native(item.path), item.size, blob):
            item.hash, item.name = blob, repository.main
            item.is_at_risk = bool((item.mode ^ mode) & stat.S_IXUSR) and not self.world.windows

    def _look_at_repositories(self) -> None:
        dropped = {ref.name for loss in self._losses for ref in loss.refs}
        for loss in self._losses:
            git, root = loss.git, loss.git.repository.root
            items = _staged_items(loss) if loss.staged else []
            held = []
            if loss.refs:
                others = (commit for name, commit in git.refs().items() if name not in (*dropped, git_objects.STASH))
                held = [*loss.kept, *others]
            for ref in reversed(loss.refs):  # The oldest stash goes back first.
                item = Item(STASH if ref.name == git_objects.STASH else BRANCH, root, name=ref.name)
                item.hash, item.text, item.is_at_risk = ref.commit, ref.label, git.has_more(ref.commit, held)
                items.append(item)
            if wanted := [item.hash for item in items if item.is_at_risk]:
                pack, data = Item(PACK, root), git.pack(wanted, held)
                pack.size = len(data)
                self.packs.append((pack, data))
                items.append(pack)
            known = {(item.kind, item.path, item.name, item.hash) for item in self._in_git}
            self._in_git += [i for i in items if i.kind is PACK or (i.kind, i.path, i.name, i.hash) not in known]
            self.check_time()


def size_of(items: Iterable[Item]) -> int:
    """How many bytes have to be copied."""
    return sum(item.size for item in items if not item.hash)


def _staged_items(loss: RepositoryLoss) -> list[Item]:
    names = sorted(set(loss.staged))
    indexed, committed = loss.git.indexed(names), loss.git.committed(names)
    items = []
    for name in names:
        if indexed.get(name) == git_objects.CONFLICT:  # Its sides are in commits, and the working file is saved.
            continue
        mode, blob = indexed.get(name, (0, ""))
        item = Item(STAGED, loss.git.repository.root, name=name, mode=mode)
        item.hash = blob
        item.is_at_risk = mode not in (0, git_objects.SUBMODULE) and blob != committed.get(name, (0, ""))[1]
        items.append(item)
    return items


def _by_repository(paths: Mapping[str, Repository | None]) -> list[tuple[Repository, list[str]]]:
    """The paths as names from the root of each one's repository. Those outside any are left out."""
    found: dict[Repository, list[str]] = {}
    for path, repository in paths.items():
        if repository:
            found.setdefault(repository, []).append(path[len(repository.root) + 1 :])
    return list(found.items())
