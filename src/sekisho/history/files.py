"""Private files that many processes share: names, locks, small JSON records, and clearing out old ones."""

from __future__ import annotations

import json
import os
import sys
import time
from _thread import allocate_lock

from sekisho.places import make_private_folder, without_waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

LOCK_WAIT_SECONDS = 3.0
MAX_RECORD_BYTES = 16 * 1024 * 1024
KEPT_SECONDS = 30 * 24 * 3600
_VERSION = 1


def digest(text: str) -> str:
    import hashlib  # Slow to import, and most calls never get here.

    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def file_name(text: str) -> str:
    """A file name for any text, safe and distinct on every file system. An ordinary id stays readable."""
    plain = len(text) <= 80 and not text.strip("abcdefghijklmnopqrstuvwxyz0123456789-_")
    return f"id-{text}" if plain else f"hash-{digest(text)[:32]}"


def private(path: str, flags: int) -> int:
    """An `opener` for `open` that creates for the owner alone, follows no link and waits for no pipe."""
    return without_waiting(path, flags | getattr(os, "O_NOFOLLOW", 0), 0o600)


class FolderLock:
    """`with FolderLock(folder):` creates the folder and keeps other writers out, or raises `OSError`.

    One lock serves a whole folder, so that its files can be replaced and removed while it is held.
    """

    __slots__ = ("_path", "_seconds", "_release")

    def __init__(self, folder: str, seconds: float | None = None) -> None:
        self._path = os.path.join(folder, ".lock")
        self._seconds = seconds or LOCK_WAIT_SECONDS
        self._release: Callable[[], object]

    def __enter__(self) -> None:
        make_private_folder(os.path.dirname(self._path))
        if sys.platform == "win32":
            from filelock import FileLock

            lock = FileLock(self._path)
            lock.acquire(self._seconds)
            self._release = lock.release
        else:
            descriptor = private(self._path, os.O_RDWR | os.O_CREAT)
            try:
                _wait_for(descriptor, self._seconds)
            except BaseException:
                os.close(descriptor)
                raise
            self._release = lambda: _unlock(descriptor)

    def __exit__(self, *_: object) -> None:
        self._release()


if sys.platform != "win32":
    import fcntl

    def _wait_for(descriptor: int, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while True:
            try:
                return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.002)

    def _unlock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)  # Closing is not enough if another thread has just forked.
        os.close(descriptor)


def prune(
    folder: str,
    *,
    max_files: int,
    max_bytes: float,
    max_age: float = float("inf"),
    remove: Callable[[str], object] = os.unlink,
) -> None:
    """Remove the files changed longest ago until the limits hold. The caller has the folder's lock."""
    try:
        with os.scandir(folder) as entries:
            files = [(entry.stat(follow_symlinks=False), entry.path) for entry in entries if entry.name[0] != "."]
    except OSError:
        return
    files.sort(key=lambda file: -file[0].st_mtime_ns)
    oldest = time.time() - max_age
    total = 0
    for count, (status, path) in enumerate(files, 1):
        total += status.st_size
        if count > max_files or total > max_bytes or status.st_mtime < oldest:
            try:
                remove(path)
            except OSError:
                continue


class Record:
    """A small JSON object in memory. `FileRecord` is the same on disk."""

    __slots__ = ("_text", "_lock")

    def __init__(self) -> None:
        self._text = "{}"
        self._lock = allocate_lock()

    def read(self) -> dict[str, Any] | None:
        """A copy of the object: empty if nothing is stored, None if what is stored cannot be used."""
        data: dict[str, Any] = json.loads(self._text)
        return data

    def update(self, change: Callable[[dict[str, Any] | None], dict[str, Any]]) -> bool:
        """Store what `change` makes of `read()`, with no other writer between. False if it was not stored."""
        with self._lock:
            self._text = json.dumps(change(self.read()))
        return True


class FileRecord(Record):
    """A `Record` in a versioned file, replaced in one step so that reading needs no lock. Empty means no file."""

    __slots__ = ("path",)

    def __init__(self, path: str) -> None:
        self.path = path

    def read(self) -> dict[str, Any] | None:
        try:
            with open(self.path, "rb", opener=private) as file:
                data = json.loads(file.read(min(os.fstat(file.fileno()).st_size, MAX_RECORD_BYTES)) or b"")
        except FileNotFoundError:
            return self._when_missing()
        except (OSError, ValueError, RecursionError):
            return None
        return data if isinstance(data, dict) and data.pop("v", None) == _VERSION else None

    def update(self, change: Callable[[dict[str, Any] | None], dict[str, Any]]) -> bool:
        folder = os.path.dirname(self.path)
        try:
            with FolderLock(folder):
                is_new = not os.path.lexists(self.path)
                data = change(self.read())
                if data:
                    with open(self.path + ".new", "wb", opener=private) as file:
                        file.write(json.dumps({"v": _VERSION, **data}).encode())
                    os.replace(self.path + ".new", self.path)
                elif not is_new:
                    os.unlink(self.path)
                if is_new:
                    prune(folder, max_files=2000, max_bytes=64 * 2**20, max_age=KEPT_SECONDS, remove=self._remove)
        except OSError:
            return False
        return True

    def _when_missing(self) -> dict[str, Any] | None:
        return {}

    def _remove(self, path: str) -> None:
        os.unlink(path)


class TracedRecord(FileRecord):
    """A `FileRecord` whose name is noted when it is cleared out, so that it then reads as unusable and not as new."""

    __slots__ = ()

    def discard(self) -> None:
        """Give the record up, if the disk allows, because it lacks something that could not be stored."""
        try:
            self._remove(self.path)
        except OSError:
            pass

    def _when_missing(self) -> dict[str, Any] | None:
        names, line = _trace_of(self.path)
        try:
            with open(names, "rb", opener=private) as file:
                return None if line in file.read() else {}
        except FileNotFoundError:
            return {}
        except OSError:
            return None

    def _remove(self, path: str) -> None:
        names, line = _trace_of(path)
        make_private_folder(os.path.dirname(names))
        with open(names, "ab", opener=private) as file:
            file.write(line)
        os.unlink(path)


def _trace_of(path: str) -> tuple[str, bytes]:
    """The list that names a removed file, and its entry there. Names are spread over many lists to keep each short."""
    folder, name = os.path.split(path)
    encoded = os.fsencode(name)
    return os.path.join(folder, ".removed", str(sum(encoded) % 256)), b" " + encoded + b"\n"
