"""From a guard to bubblewrap's mounts. Nothing is mounted where nothing exists, so no trace is left in the project."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from sekisho.disk import globs
from sekisho.disk.world import is_under, parent
from sekisho.engine.safety import PROTECTED_FOLDERS, own_folders
from sekisho.places import state_folder
from sekisho.sandbox.guard import DEPENDENCIES, Cause, Guard, upwards
from sekisho.sandbox.inside.sieve import Sieve
from sekisho.sandbox.scan import Names, Scan, TooLarge

if TYPE_CHECKING:
    from collections.abc import Iterable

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

    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self._found: set[str] = set()
        guard.reopened.update(
            path for path in (*interpreter_files(), own_folders(guard.world)[1]) if guard.hiding(path)
        )
        self._search()
        self.hidden: dict[str, Cause] = {}
        self._mounts: dict[str, int] = {"/": _READ_ONLY}
        spare = MAX_READ_ONLY
        paths = {*self._found, *guard.writable, *guard.reopened, *guard.closed, *guard.fixed}
        for path in sorted(filter(os.path.exists, paths), key=lambda path: (path.count("/"), path)):
            is_folder = os.path.isdir(path)
            cause = guard.hiding(path, is_folder)
            writable = guard.root_of(path) and not guard.fixing(path, is_folder)
            kind = _HIDDEN if cause else _WRITABLE if writable else _READ_ONLY
            around = self._around(path)
            if kind == _READ_ONLY and around == _WRITABLE:
                spare -= 1
                if spare < 0:
                    continue
            if kind != around:
                self._mounts[path] = kind
                if cause:
                    self.hidden[path] = cause
        if len(self.hidden) + sum(map(os.path.isdir, self.hidden)) > MAX_HIDDEN:
            raise TooLarge(
                f"the policy hides over {MAX_HIDDEN:,} separate files, where a folder counts as two; "
                "deny the folders that hold them instead"
            )

    def _around(self, path: str) -> int:
        return next(self._mounts[folder] for folder in upwards(path) if folder in self._mounts)

    def _search(self) -> None:
        guard = self.guard
        self._scan = scan = Scan(guard.sieve, state_folder(guard.world.environ) + "/scans", guard.start)
        scan.skipped.add(guard.scratch)
        for root in _outermost(set(guard.writable) - {guard.scratch}):
            scan.walk(
                root, self._visit, lambda path: guard.could_hide_in(path) or guard.could_fix_in(path), DEPENDENCIES
            )
        scan.skipped.update(guard.writable)
        scan.skipped.remove(guard.scratch)
        for root in sorted(set(guard.searched)):
            if root == guard.scratch or guard.root_of(root) in (None, guard.scratch):
                self._visit(parent(root), (root.rpartition("/")[2],), ())
                scan.walk(root, self._visit, guard.could_hide_in)
        scan.save()
        for folder in scan.unreadable:
            # The command could open what is in it by name, or make its own folder readable again.
            closed = folder if os.path.lexists(folder) else parent(folder)
            opens = os.access(closed, os.X_OK) or (os.path.exists(closed) and os.stat(closed).st_uid == os.geteuid())
            if opens and (guard.root_of(closed) or guard.could_hide_in(closed)):
                guard.closed.setdefault(closed, lambda: "it cannot be searched for the files that rules guard")

    def _visit(self, folder: str, caught: Names, links: Names) -> None:
        """A rule holds for either end of a link, so what a guarded link points to is guarded too."""
        guard, prefix = self.guard, folder.rstrip("/") + "/"
        if links and guard.root_of(folder) and guard.fixing(folder):
            caught += links
        for name in caught:
            path = prefix + name
            if name in links or os.path.islink(path):
                if cause := guard.hiding(path):
                    guard.add(guard.closed, path, cause)
                elif cause := guard.fixing(path):
                    guard.add(guard.fixed, path, cause)
                elif guard.root_of(path):
                    self._through(path)
            elif guard.hiding(path, os.path.isdir(path)):
                self._found.add(path)
                if not any(is_under(opened, path) for opened in guard.reopened):
                    self._scan.skipped.add(path)
            elif guard.root_of(path) and guard.fixing(path):
                self._found.add(path)
                if name == ".claude":  # the checkouts in it stay writable
                    checkouts = guard.world.entries(path + "/worktrees")
                    self._found.update(guard.world.real(f"{path}/worktrees/{entry}") for entry, _ in checkouts)

    def _through(self, link: str) -> None:
        """A link such as `.github` decides where `.github/hooks` is."""
        for name in PROTECTED_FOLDERS:
            if globs.fold(link).endswith("/" + name.partition("/")[0]) and "/" in name:
                path = f"{link}/{name.partition('/')[2]}"
                if cause := self.guard.fixing(path):
                    self.guard.add(self.guard.fixed, path, cause)

    def sieve(self) -> Sieve:
        """The guard's sieve, with the names of all that is guarded by its own path."""
        guard, sieve = self.guard, self.guard.sieve
        paths = (*guard.leads, *self.hidden)
        return Sieve(sieve.names | {globs.fold(path.rpartition("/")[2]) for path in paths}, sieve.pieces, sieve.holders)

    def arguments(self) -> list[str]:
        words, last = [], []
        opened = {folder for path, kind in self._mounts.items() if kind != _HIDDEN for folder in upwards(path)}
        for path, kind in self._mounts.items():
            if kind != _HIDDEN:
                words += ["--bind-try" if kind == _WRITABLE else "--ro-bind-try", path, path]
            elif os.path.isdir(path):
                words += ["--perms", "0111" if path in opened else "0000", "--tmpfs", path]
                last += ["--remount-ro", path]
            else:
                words += ["--ro-bind", os.devnull, path]  # a device, on a mount that forbids devices
            if path == "/":
                words += ["--dev", "/dev", "--proc", "/proc", "--remount-ro", "/proc"]
        return words + last
