"""How things stand now, beside a saved item. No link is followed, not even in a folder above the item."""

from __future__ import annotations

from sekisho.disk.git_objects import GitWriter
from sekisho.disk.repository import Repository
from sekisho.disk.world import parent
from sekisho.undo import contents
from sekisho.undo.items import ABSENT, BRANCH, FILE, FOLDER, LINK, PACK, STAGED, STASH, CannotRestore, Item
from sekisho.undo.survey import item_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.world import World


class Present:
    """It remembers what it has seen, so make a new one after any change."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._obstacles: dict[str, str | None] = {"/": None}
        self._indexes: dict[str, dict[str, tuple[int, str]]] = {}

    def has_lost(self, item: Item) -> bool:
        """Whether an only copy is gone from its place. A branch that has merely grown has lost nothing."""
        if not (item.is_at_risk and self.differs(item)):
            return False
        try:
            now = self.git(item.path).commit_of(item.name) if item.kind is BRANCH else None
            return now is None or self.git(item.path).has_more(item.hash, [now])
        except OSError:
            return True

    def differs(self, item: Item) -> bool:
        """What cannot be looked at may have changed."""
        try:
            return self._differs(item)
        except OSError:
            return item.kind is not ABSENT

    def _differs(self, item: Item) -> bool:
        if item.kind is PACK:
            return False
        if item.kind is STAGED:
            if item.path not in self._indexes:
                self._indexes[item.path] = self.git(item.path).indexed([])
            return self._indexes[item.path].get(item.name, (0, "")) != (item.mode, item.hash)
        if item.kind is BRANCH:
            return self.git(item.path).commit_of(item.name) != item.hash
        if item.kind is STASH:
            return all(stash.commit != item.hash for stash in self.git(item.path).stashes())
        return self._differs_on_disk(item)

    def _differs_on_disk(self, item: Item) -> bool:
        now = self.at(item.path)
        if now is None:
            return item.kind is not ABSENT
        if (now.kind, now.mode, now.size) != (item.kind, item.mode, item.size) and ABSENT not in (now.kind, item.kind):
            return True
        if now.kind is not item.kind or item.kind is LINK:
            return now.kind is not item.kind or now.text != item.text
        if item.kind is FILE and item.hash:
            return not contents.is_blob(self.world.native(item.path), item.size, item.hash)
        return item.kind is FILE and contents.name_of_file(self.world.native(item.path)) != item.content

    def at(self, path: str) -> Item | None:
        return Item(ABSENT, path) if self.obstacle(parent(path)) else item_at(path, self.world)

    def obstacle(self, folder: str) -> str | None:
        """The link or file that stands where `folder`, or a folder above it, should be."""
        if folder not in self._obstacles:
            found = self.obstacle(parent(folder))
            if found is None:
                now = item_at(folder, self.world)
                found = None if now and now.kind in (FOLDER, ABSENT) else folder
            self._obstacles[folder] = found
        return self._obstacles[folder]

    def git(self, root: str) -> GitWriter:
        is_there = self.world.kind(root + "/.git") or self.world.kind(root + "/HEAD")
        if self.obstacle(root) or not is_there:
            raise CannotRestore(f"the repository in {root} is gone; restore that first")
        return GitWriter(Repository(self.world, root))
