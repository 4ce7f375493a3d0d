"""Tells a lasting sandbox whether a guarded file may have come or gone, so that most commands need no new search.

It uses inotify. Where it cannot watch every folder, the sandbox searches before each command.
"""

from __future__ import annotations

import os
import struct
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from sekisho.disk.world import join, parent

if TYPE_CHECKING:
    from sekisho.sandbox.inside.sieve import Sieve

# From inotify(7).
_ATTRIBUTES, _WRITTEN, _MOVED_FROM, _MOVED_TO, _CREATED, _DELETED = 0x4, 0x8, 0x40, 0x80, 0x100, 0x200
_EVENTS = _ATTRIBUTES | _WRITTEN | _MOVED_FROM | _MOVED_TO | _CREATED | _DELETED
_WATCH_ENDED, _IS_FOLDER = 0x8000, 0x40000000
_MAX_NEW_FOLDERS = 50
_HEAD = struct.Struct("iIII")


def _allowance() -> int:
    """The user's editor and dev servers need watches too, so we take at most a quarter."""
    with suppress(OSError), open("/proc/sys/fs/inotify/max_user_watches") as file:
        return int(file.read()) // 4
    return 0


class Watch:
    """Where it cannot watch everything, it always says that something has changed."""

    def __init__(self) -> None:
        from sekisho.sandbox.inside.seccomp import libc  # It loads only on Linux, and a single command needs no watch.

        self._libc = libc
        self._descriptor: int = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        self._allowance = _allowance()
        self._folders: dict[int, str] = {}
        self._searched: set[int] = set()  # In the other folders, only the ways to guarded paths matter.
        self._is_complete = False

    def begin(self) -> None:
        """A new search starts, which will add its folders."""
        for _ in self._events():
            pass
        self._is_complete = self._descriptor >= 0

    def add(self, folder: str, is_reliable: bool) -> None:
        """Watch a folder that is searched. On a network's file system, changes are made that we would not hear of."""
        self._is_complete &= is_reliable
        self._searched.add(self._watch(folder))

    def add_ways(self, paths: Collection[str]) -> None:
        for folder in set(map(parent, paths)):
            self._watch(folder)

    def _watch(self, folder: str) -> int:
        if not self._is_complete or len(self._folders) >= self._allowance:
            self._is_complete = False
            return -1
        number: int = self._libc.inotify_add_watch(self._descriptor, os.fsencode(folder), _EVENTS)
        if number >= 0:
            self._folders[number] = folder
        elif os.access(folder, os.R_OK):  # The parent of a missing or closed folder tells us when that changes.
            self._is_complete = False
        return number

    def has_changed(self, sieve: Sieve, ways: Collection[str]) -> bool:
        """`ways` are the paths that lead to what is guarded by its own path."""
        if not self._is_complete:
            return True
        return any(self._matters(event, sieve, ways) for event in self._events())

    def _matters(self, event: tuple[int, int, str], sieve: Sieve, ways: Collection[str]) -> bool:
        number, flags, name = event
        if flags & _WATCH_ENDED:  # The folder is gone, and its parent has told us so.
            self._folders.pop(number, None)
            self._searched.discard(number)
            return False
        if not name:  # Events were lost, or a watched folder has itself changed.
            return number < 0 or number in self._searched
        folder = self._folders.get(number, "/")
        path = join(folder, name)
        if path in ways or sieve.caught(folder, [name]):
            return True
        if number not in self._searched or flags & _DELETED:
            return False
        if flags & _IS_FOLDER:
            return not (flags & _CREATED and self._is_plain_tree(path, sieve))
        return os.path.islink(path)

    def _is_plain_tree(self, root: str, sieve: Sieve) -> bool:
        """Watch a new folder. False if it is large, or holds a link or a name that may be guarded."""
        pending = [root]
        for folder in pending:
            self.add(folder, is_reliable=True)
            try:
                with os.scandir(folder) as found:
                    entries = list(found)
            except FileNotFoundError:
                continue
            except OSError:
                return False
            if sieve.caught(folder, [entry.name for entry in entries]) or any(entry.is_symlink() for entry in entries):
                return False
            pending += [entry.path for entry in entries if entry.is_dir()]
            if len(pending) > _MAX_NEW_FOLDERS:
                return False
        return self._is_complete

    def _events(self) -> Iterator[tuple[int, int, str]]:
        with suppress(BlockingIOError):
            while self._descriptor >= 0:
                data, position = os.read(self._descriptor, 65536), 0
                while position < len(data):
                    number, flags, _, length = _HEAD.unpack_from(data, position)
                    position += _HEAD.size + length
                    yield number, flags, os.fsdecode(data[position - length : position].rstrip(b"\0"))

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
            self._descriptor = -1
