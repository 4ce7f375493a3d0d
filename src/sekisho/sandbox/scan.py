"""Walk folders for the names that a sieve catches, reading again only the folders that have changed.

A folder's entry in the cache stands while its inode and change time do. The kernel sets that time whenever a name in
the folder comes or goes, and no program can set it back. Every folder is still looked at on every launch. Not cached
are folders changed so lately that a further change could carry the same time, and file systems that may not keep it.
"""

from __future__ import annotations

import marshal
import os
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from sekisho.history.files import FolderLock, private, prune

if TYPE_CHECKING:
    from sekisho.sandbox.inside.sieve import Sieve
    from sekisho.sandbox.watch import Watch

MAX_FOLDERS = 500_000
_VERSION = 1
_SETTLED_NS = 2_100_000_000  # the coarsest clock of the file systems below ticks once a second
_WORTH_SAVING = 2000  # The cache is written only if at least this many names had to be read.
_EXACT_TIMES = frozenset("ext2 ext3 ext4 xfs btrfs zfs f2fs bcachefs tmpfs overlay".split())

Names = tuple[str, ...]
Listing = tuple[int, int, int, Names, Names, Names]  # change time, inode, device, subfolders, caught names, links


class TooLarge(Exception):
    """The policy reaches more than a sandbox can be made for."""


def _unreliable_mounts() -> Names:
    """How the paths begin that lie on a file system whose change times cannot be trusted."""
    beginnings = []
    with open("/proc/self/mounts", errors="surrogateescape") as file:
        for line in file:
            _, folder, kind, *_ = line.split()
            if kind not in _EXACT_TIMES:
                # The kernel writes a blank as `\040`. What stands before an escape matches more paths, which is safe.
                before, escape, _ = folder.partition("\\")
                beginnings.append(before.rstrip("/") if escape else folder.rstrip("/") + "/")
    return tuple(beginnings)


class Scan:
    """`unreadable` collects the folders that could not be listed. Add to `skipped` to keep the walk out of a folder."""

    def __init__(self, sieve: Sieve, cache_folder: str, name: str, watch: Watch | None = None) -> None:
        self.sieve = sieve
        self._watch = watch
        self.unreadable: list[str] = []
        self.skipped: set[str] = {"/proc", "/sys", "/dev"}
        self._key = repr((_VERSION, os.geteuid(), name, *map(sorted, (sieve.names, sieve.pieces, sieve.holders))))
        self._path = f"{cache_folder}/{zlib.crc32(self._key.encode()):08x}"
        self._old = self._load()
        self._new: dict[str, Listing] = {}
        self._settled = time.time_ns() - _SETTLED_NS
        self._unreliable = _unreliable_mounts()
        self._read = 0

    def _load(self) -> dict[str, Listing]:
        with suppress(OSError, ValueError, EOFError, TypeError), open(self._path, "rb", opener=private) as file:
            data = file.read()
            if zlib.crc32(data[4:]).to_bytes(4) == data[:4]:
                key, listings = marshal.loads(data[4:])
                return listings if key == self._key else {}
        return {}

    def save(self) -> None:
        if self._read < _WORTH_SAVING:
            return
        folder, data = os.path.dirname(self._path), marshal.dumps((self._key, self._new))
        with suppress(OSError), FolderLock(folder):  # without a cache, a launch is only slower
            with open(self._path + ".new", "wb", opener=private) as file:
                file.write(zlib.crc32(data).to_bytes(4) + data)
            os.replace(self._path + ".new", self._path)
            prune(folder, max_files=50, max_bytes=200 * 2**20)

    def walk(
        self,
        root: str,
        visit: Callable[[str, Names, Names], None],
        enters: Callable[[str], bool],
        only: Iterable[str] = (),
    ) -> None:
        """Call `visit(folder, caught, links)` for each folder that has caught names or links.

        A folder is left out if `enters` is false for it. With `only`, that is asked just of folders of those names.
        """
        old, new, skipped, lstat = self._old, self._new, self.skipped, os.lstat
        endings = tuple("/" + name for name in only) or ("",)
        pending = [root]
        for folder in pending:
            if folder in skipped or (folder.endswith(endings) and not enters(folder)):
                continue
            if self._watch:  # This comes first, so that no change falls between the look and the watch.
                self._watch.add(folder, is_reliable=not (folder + "/").startswith(self._unreliable))
            try:
                status = lstat(folder)
                listing = old.get(folder)
                if listing and listing[:3] == (status.st_ctime_ns, status.st_ino, status.st_dev):
                    new[folder] = listing
                else:
                    listing = self._list(folder, status)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except PermissionError:
                self.unreadable.append(folder)
                continue
            _, _, _, subfolders, caught, links = listing
            if caught or links:
                visit(folder, caught, links)
            if subfolders:
                prefix = folder.rstrip("/") + "/"
                pending += [prefix + name for name in subfolders]
                if len(pending) > MAX_FOLDERS:
                    raise TooLarge(f"{root} has over {MAX_FOLDERS:,} folders to search for guarded files")

    def _list(self, folder: str, status: os.stat_result) -> Listing:
        with os.scandir(folder + "/.") as found:  # the dot fails for a folder that can be listed but not entered
            entries = list(found)
        names = [entry.name for entry in entries]
        others = [entry for entry in entries if not entry.is_file(follow_symlinks=False)]
        listing = (
            status.st_ctime_ns,
            status.st_ino,
            status.st_dev,
            tuple([entry.name for entry in others if entry.is_dir(follow_symlinks=False)]),
            tuple(self.sieve.caught(folder, names)),
            tuple([entry.name for entry in others if entry.is_symlink()]),
        )
        if status.st_ctime_ns < self._settled and not (folder + "/").startswith(self._unreliable):
            self._new[folder] = listing
            self._read += len(names) + 10
        return listing
