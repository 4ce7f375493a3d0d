"""Finding saved calls, and putting back what one destroyed.

What must hold: before a restore changes anything, it has checked that it has every content, and has saved whatever it
will overwrite. So it can be killed at any point, and run again.
"""

from __future__ import annotations

import time
from contextlib import suppress
from itertools import groupby
from typing import TYPE_CHECKING

from sekisho.disk.git_objects import Ref
from sekisho.disk.world import is_under, parent
from sekisho.policy.undo_settings import UndoSettings
from sekisho.programs.losses import RepositoryLoss
from sekisho.undo import contents
from sekisho.undo.items import (
    ABSENT,
    BRANCH,
    FILE,
    FOLDER,
    LINK,
    ON_DISK,
    PACK,
    RESTORE,
    STAGED,
    STASH,
    CannotRestore,
    CannotSave,
    SavedCall,
)
from sekisho.undo.placing import place_of
from sekisho.undo.present import Present
from sekisho.undo.saving import add_contents
from sekisho.undo.store import Store
from sekisho.undo.survey import Survey

if TYPE_CHECKING:
    import os
    from collections.abc import Iterable, Iterator

    from sekisho.policy.rulebook import Rulebook
    from sekisho.undo.items import Item

_BLOBS_AT_ONCE = 500


class Restored:
    """`items` were put back from `call`. `overwritten` holds what they replaced, if that had no other copy."""

    __slots__ = ("call", "items", "overwritten")

    def __init__(self, call: SavedCall, items: list[Item], overwritten: SavedCall | None) -> None:
        self.call = call
        self.items = items
        self.overwritten = overwritten


class Undo:
    """The saved calls of one project, as `Gate.undo` gives them. It asks nobody, so never offer it to the model."""

    def __init__(self, rulebook: Rulebook, project: str) -> None:
        self._world = rulebook.world
        self._start = rulebook.start
        self._project = project
        self._store = Store(self._world.environ, UndoSettings(rulebook.policy))

    def calls(self, paths: Iterable[str | os.PathLike[str]] = ()) -> Iterator[SavedCall]:
        """The calls that have destroyed something, the latest first. With `paths`, something at or under those.

        A call that never ran is left out, since all that was saved for it is still in its place.
        """
        present, places = Present(self._world), self._places(paths)
        for call in self._store.calls():
            is_ours = is_under(call.project, self._project) or is_under(self._project, call.project)
            if is_ours and any(map(present.has_lost, _within(call.items, places))):
                yield call

    def find(self, id: str | None = None, paths: Iterable[str | os.PathLike[str]] = ()) -> SavedCall:
        """The call with this id, in any project, or else the first of `calls`. Raises CannotRestore."""
        calls = self.calls(paths) if id is None else (call for call in self._store.calls() if call.id == id.lower())
        for call in calls:
            return call
        raise CannotRestore("there is nothing to undo here" if id is None else f"no saved call has the id {id}")

    def changes(self, call: SavedCall, paths: Iterable[str | os.PathLike[str]] = ()) -> list[Item]:
        """The items that a restore would put back, because they are no longer as they were."""
        present, places = Present(self._world), self._places(paths)
        chosen = set(_within(call.items, places))
        needed = [item for item in call.items if item.kind is FOLDER and any(is_under(p, item.path) for p in places)]
        if chosen:
            chosen.update(needed)
        return [item for item in call.items if item in chosen and present.differs(item)]

    def restore(self, call: SavedCall | str | None = None, paths: Iterable[str | os.PathLike[str]] = ()) -> Restored:
        """Put back what a call destroyed: the latest, unless one or its id is given. Raises OSError.

        The result has the `items` that were put back, and `overwritten`: the call that takes this back, or None.
        """
        paths = self._places(paths)
        if not isinstance(call, SavedCall):
            call = self.find(call, paths)
        try:
            with self._store.lock():
                return _Restore(call, self.changes(call, paths), self._store, Present(self._world)).run()
        except BlockingIOError:
            raise CannotRestore("the store is busy; try again") from None

    def _places(self, paths: Iterable[str | os.PathLike[str]]) -> list[str]:
        """A path is taken as it is written, since the links on its way may be newer than the save."""
        if isinstance(paths, str):
            raise TypeError("paths must be a list of paths, not one string")
        world = self._world
        return [world.trail(world.expand_home(world.portable(str(path))), self._start)[0] for path in paths]


def _within(items: list[Item], places: list[str]) -> list[Item]:
    if not places:
        return items
    files = (item for item in items if item.kind in ON_DISK or item.kind is STAGED)
    return [item for item in files if any(is_under(item.place, place) for place in places)]


class _Restore:
    """One restore, with the store's lock held."""

    def __init__(self, call: SavedCall, items: list[Item], store: Store, present: Present) -> None:
        self.call = call
        self.items = items
        self.store = store
        self.present = present
        self.world = present.world
        needs_objects = {item.path for item in items if item.kind not in ON_DISK}
        self.packs = [item for item in call.items if item.kind is PACK and item.path in needs_objects]

    def of_kind(self, *kinds: str) -> list[Item]:
        return [item for item in self.items if item.kind in kinds]

    def run(self) -> Restored:
        self._check_way()
        self._check_contents()
        for pack in self.packs:
            with contents.open_to_read(self.store.path_of(pack.content)) as file:
                self.present.git(pack.path).unpack(file.read())
        self._check_history()
        blobs = self._blobs()
        overwritten = self._save_overwritten()
        self._write_files(blobs)
        self._write_to_git()
        if overwritten:
            self.store.add_call(overwritten, time.time())
        with suppress(OSError):
            self.store.tidy()
        return Restored(self.call, self.items, overwritten)

    def _check_way(self) -> None:
        replaced = {item.path for item in self.of_kind(FOLDER)}
        for item in self.of_kind(FILE, LINK, FOLDER):
            obstacle = self.present.obstacle(parent(item.path))
            if obstacle and obstacle not in replaced:
                raise CannotRestore(f"{obstacle} was a folder, and is now a link or a file; move it away first")

    def _check_contents(self) -> None:
        for item in (*self.packs, *self.items):
            try:
                is_whole = not item.content or contents.name_of_file(self.store.path_of(item.content)) == item.content
            except FileNotFoundError:
                is_whole = False
            if not is_whole:
                raise CannotRestore(f"the saved copy of {item.path} is damaged or gone; name the other paths")

    def _check_history(self) -> None:
        """A pack leaves out what other branches held, and those may have been dropped since."""
        for item in self.of_kind(BRANCH, STASH):
            if not self.present.git(item.path).is_whole(item.hash):
                raise CannotRestore(f"git no longer has the history under {item.text}; undo the later calls first")

    def _blobs(self) -> dict[str, bytes]:
        """The content of the files that were not copied because git had them."""
        found: dict[str, bytes] = {}
        files = [item for item in self.of_kind(FILE) if item.hash]
        for root, group in groupby(files, lambda item: item.name):
            hashes = [item.hash for item in group]
            for start in range(0, len(hashes), _BLOBS_AT_ONCE):
                found |= self.present.git(root).blobs(hashes[start : start + _BLOBS_AT_ONCE])
        for item in files:
            if item.hash not in found:
                raise CannotRestore(f"git no longer has the content of {item.path}; name the other paths")
        return found

    def _save_overwritten(self) -> SavedCall | None:
        survey = Survey(self.world, self.store.settings.max_save_bytes, skips_rebuilt=False)
        for item in self.of_kind(*ON_DISK):
            if not self.present.obstacle(parent(item.path)):
                survey.add_path(item.path, is_whole=item.kind in (FILE, LINK))
        try:
            for root, group in groupby(self.of_kind(STAGED, BRANCH), lambda item: item.path):
                survey.add_loss(self._overwritten_in_git(root, group))
            overwritten = SavedCall(self.call.project, RESTORE, f"sekisho undo {self.call.id}", survey.finish())
            if not overwritten.items:
                return None
            add_contents(overwritten, survey, self.store)
        except CannotSave as error:
            raise CannotRestore(f"what this would overwrite cannot be saved: {error}") from error
        # Until the restore is done, the call that is being restored stays the latest, so that it can be run again.
        self.store.add_call(overwritten, self.call.time - 0.001)
        self.store.flush(overwritten)
        return overwritten

    def _overwritten_in_git(self, root: str, items: Iterable[Item]) -> RepositoryLoss:
        loss = RepositoryLoss(self.present.git(root))
        for item in items:
            if item.kind is STAGED:
                loss.staged.append(item.name)
            elif commit := loss.git.commit_of(item.name):
                loss.refs.append(Ref(item.name, commit))
                loss.kept.append(item.hash)
        return loss

    def _write_files(self, blobs: dict[str, bytes]) -> None:
        for item in reversed(self.of_kind(ABSENT)):
            with place_of(item.path, self.world) as place:
                place.remove()
        for item in self.of_kind(FOLDER, FILE, LINK):
            with place_of(item.path, self.world) as place:
                if item.kind is FOLDER:
                    place.make_folder()
                else:
                    place.put(item, blobs[item.hash] if item.hash else self.store.path_of(item.content))
        for item in reversed(self.of_kind(FOLDER)):  # A folder's own mode may forbid writing in it.
            with place_of(item.path, self.world) as place:
                place.set_folder_mode(item.mode)

    def _write_to_git(self) -> None:
        for root, group in groupby(self.of_kind(STAGED), lambda item: item.path):
            self.present.git(root).stage((item.name, item.mode, item.hash) for item in group)
        for item in self.of_kind(BRANCH, STASH):
            self.present.git(item.path).point(Ref(item.name, item.hash, item.text))
