"""The paths that the policy guards, as bubblewrap's mounts.

Only what exists now is mounted, so that no trace is left in the project. Guarded names that do not exist yet are
protected by the filter on writes, in `inside.writes`.
"""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from sekisho.disk import globs
from sekisho.disk.world import is_under, parent
from sekisho.engine.safety import PROTECTED_FOLDERS, own_folders
from sekisho.places import state_folder
from sekisho.sandbox.guard import DEPENDENCIES, Cause, PathGuard, upwards
from sekisho.sandbox.inside.sieve import Sieve
from sekisho.sandbox.scan import Names, Scan, TooLarge

if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from sekisho.sandbox.watch import Watch

MAX_HIDDEN = 2000  # bubblewrap takes 9,000 arguments: three for a file, and six for a folder
# Each mount slows the next. Past this many, the deeper read-only paths are held by the filter on writes alone.
MAX_READ_ONLY = 64
_WRITABLE, _READ_ONLY, _HIDDEN = range(3)


def _outermost(paths: Iterable[str]) -> list[str]:
    known = set(paths)
    return sorted(path for path in known if path == "/" or known.isdisjoint(upwards(parent(path))))


def interpreter_files() -> list[str]:
    """What the command's parent needs to start."""
    return [os.path.realpath(path) for path in (sys.executable, sys.base_prefix + "/lib", os.path.dirname(os.__file__))]


class Mounts:
    """Finds the guarded paths that exist now. `hidden` has each one that cannot be read, with its cause."""

    def __init__(self, guard: PathGuard, watch: Watch | None = None) -> None:
        self.guard = guard
        self._watch = watch
        self._found: set[str] = set()
        needed = (*interpreter_files(), own_folders(guard.world)[1])
        guard.reopened.update(path for path in needed if guard.why_hidden(path))
        self._search()
        self.hidden: dict[str, Cause] = {}
        self._mounts: dict[str, int] = {"/": _READ_ONLY}
        self._choose_mounts()
        if len(self.hidden) + sum(map(os.path.isdir, self.hidden)) > MAX_HIDDEN:
            raise TooLarge(
                f"the policy hides over {MAX_HIDDEN:,} separate files, where a folder counts as two; "
                "deny the folders that hold them instead"
            )

    def _choose_mounts(self) -> None:
        """Going from the top down, mount each path that is to differ from the folder around it."""
        guard = self.guard
        read_only_count = 0
        paths = {*self._found, *guard.writable, *guard.reopened, *guard.hidden, *guard.read_only}
        for path in sorted(filter(os.path.exists, paths), key=lambda path: (path.count("/"), path)):
            is_folder = os.path.isdir(path)
            inherited = self._inherited_kind(path)
            if cause := guard.why_hidden(path, is_folder):
                if inherited != _HIDDEN:
                    self._mounts[path] = _HIDDEN
                    self.hidden[path] = cause
            elif guard.root_of(path) and not guard.why_read_only(path, is_folder):
                if inherited != _WRITABLE:
                    self._mounts[path] = _WRITABLE
            elif inherited == _HIDDEN:
                self._mounts[path] = _READ_ONLY
            elif inherited == _WRITABLE and read_only_count < MAX_READ_ONLY:
                self._mounts[path] = _READ_ONLY
                read_only_count += 1

    def _inherited_kind(self, path: str) -> int:
        return next(self._mounts[folder] for folder in upwards(path) if folder in self._mounts)

    def _search(self) -> None:
        """Look for guarded names in the writable folders, and then wherever else a pattern could hide a file."""
        guard = self.guard
        self._scan = scan = Scan(guard.sieve, state_folder(guard.world.environ) + "/scans", guard.start, self._watch)
        scan.skipped.add(guard.scratch)
        for root in _outermost(set(guard.writable) - {guard.scratch}):
            scan.walk(root, self._visit, self._could_guard_in, only=DEPENDENCIES)
        scan.skipped.update(guard.writable)
        scan.skipped.remove(guard.scratch)
        for root in sorted(set(guard.search_roots)):
            if root == guard.scratch or guard.root_of(root) in (None, guard.scratch):
                self._visit(parent(root), (root.rpartition("/")[2],), ())
                scan.walk(root, self._visit, guard.could_hide_in)
        scan.save()
        for folder in scan.unreadable:
            self._hide_unreadable(folder)

    def _could_guard_in(self, folder: str) -> bool:
        return self.guard.could_hide_in(folder) or self.guard.could_protect_in(folder)

    def _hide_unreadable(self, folder: str) -> None:
        """We cannot list it, but the command could open what is in it by name, or make it readable again."""
        guard = self.guard
        if not os.path.lexists(folder):  # Its parent can be listed but not entered.
            folder = parent(folder)
        is_ours = os.path.exists(folder) and os.stat(folder).st_uid == os.geteuid()
        if not (is_ours or os.access(folder, os.X_OK)):
            return
        if guard.root_of(folder) or guard.could_hide_in(folder):
            guard.hidden.setdefault(folder, lambda: "it cannot be searched for the files that rules guard")

    def _visit(self, folder: str, caught: Names, links: Names) -> None:
        guard, prefix = self.guard, folder.rstrip("/") + "/"
        if links and guard.root_of(folder) and guard.why_read_only(folder):
            caught += links
        for name in caught:
            path = prefix + name
            if name in links or os.path.islink(path):
                self._visit_link(path)
            elif guard.why_hidden(path, os.path.isdir(path)):
                self._found.add(path)
                if not any(is_under(opened, path) for opened in guard.reopened):
                    self._scan.skipped.add(path)
            elif guard.root_of(path) and guard.why_read_only(path):
                self._found.add(path)
                if name == ".claude":  # the checkouts in it stay writable
                    checkouts = guard.world.entries(path + "/worktrees")
                    self._found.update(guard.world.real(f"{path}/worktrees/{entry}") for entry, _ in checkouts)

    def _visit_link(self, link: str) -> None:
        """A rule holds for either end of a link, so what a guarded link points to is guarded too."""
        guard = self.guard
        if cause := guard.why_hidden(link):
            guard.add(guard.hidden, link, cause)
        elif cause := guard.why_read_only(link):
            guard.add(guard.read_only, link, cause)
        elif guard.root_of(link):
            self._protect_through(link)

    def _protect_through(self, link: str) -> None:
        """A link such as `.github` decides where `.github/hooks` is."""
        for name in PROTECTED_FOLDERS:
            outer, _, inner = name.partition("/")
            if inner and globs.fold(link).endswith("/" + outer):
                path = f"{link}/{inner}"
                if cause := self.guard.why_read_only(path):
                    self.guard.add(self.guard.read_only, path, cause)

    def outdated_by(self, wanted: Mounts, mounted: Collection[str]) -> str | None:
        """A path at which a sandbox that was made with these mounts is not as it should be now.

        `mounted` are the places that have a mount still. The kernel drops one whose file is replaced from outside.
        """
        guard = wanted.guard
        for path in filter(os.path.exists, sorted({*self._mounts, *wanted._mounts})):
            old, new = self._inherited_kind(path), wanted._inherited_kind(path)
            if old == new:
                if self._mounts.get(path) == _HIDDEN and path not in mounted:
                    return path
                continue
            is_left_to_filter = guard.root_of(path) and guard.why_read_only(path, os.path.isdir(path))
            if _HIDDEN in (old, new) or not is_left_to_filter:
                return path
        return None

    def sieve(self) -> Sieve:
        """The guard's sieve, with the names of all that is guarded by its own path."""
        guard, sieve = self.guard, self.guard.sieve
        paths = (*guard.on_the_way, *self.hidden)
        return Sieve(sieve.names | {globs.fold(path.rpartition("/")[2]) for path in paths}, sieve.pieces, sieve.holders)

    def arguments(self) -> list[str]:
        """The mounts as bubblewrap's options."""
        words, last = [], []  # A hidden folder becomes read-only last, since others may be mounted inside it.
        opened = {folder for path, kind in self._mounts.items() if kind != _HIDDEN for folder in upwards(path)}
        for path, kind in self._mounts.items():
            if kind != _HIDDEN:
                words += ["--bind-try" if kind == _WRITABLE else "--ro-bind-try", path, path]
            elif os.path.isdir(path):
                words += ["--perms", "0111" if path in opened else "0000", "--tmpfs", path]
                last += ["--remount-ro", path]
            else:
                words += ["--ro-bind", os.devnull, path]  # Opening it fails, as the mount forbids devices.
            if path == "/":
                words += ["--dev", "/dev", "--proc", "/proc", "--remount-ro", "/proc"]
        return words + last
