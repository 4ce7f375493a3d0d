"""The store: one JSON file for each saved call, and one file for each distinct content.

What must hold:
- Whoever writes or removes anything holds the lock. Reading needs none.
- Every file arrives whole, by a rename, and a call's record arrives after its contents. So a process that is killed
  leaves at most contents that nothing names, which `tidy` removes.
- A record of another format is never changed, and while there is one no content is removed.

In format 1, `calls/` has the records, each with `"v": 1` and a list of `items`. `contents/` has each content under its
SHA-256; commits and staged files are there as a git pack.
"""

from __future__ import annotations

import errno
import json
import os
import time

from sekisho.history.files import FileRecord, FolderLock, file_name, private
from sekisho.places import make_private_folder, undo_folder
from sekisho.undo import contents
from sekisho.undo.items import Item, SavedCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from sekisho.policy.undo_settings import UndoSettings

FORMAT = 1
LOCK_WAIT_SECONDS = 10
_FLUSH_SECONDS = 0.25  # Each file takes about a millisecond. The system writes the rest within half a minute.
_TIDY_EVERY_SECONDS = 3600
_FILL_AFTER_TIDY = 0.9  # Room is made for more than one save, since tidying reads every record.


class _OtherFormat(ValueError):
    pass


class Store:
    def __init__(self, environ: Mapping[str, str], settings: UndoSettings) -> None:
        self.folder = undo_folder(environ)
        self.settings = settings
        self._calls = os.path.join(self.folder, "calls")
        self._contents = os.path.join(self.folder, "contents")
        self._usage = os.path.join(self.folder, "usage")
        self._arriving = os.path.join(self.folder, "arriving")

    def lock(self) -> FolderLock:
        return FolderLock(self.folder, LOCK_WAIT_SECONDS)

    def edits_of(self, session: str) -> FileRecord:
        """The files that the edit tools have changed in a conversation."""
        return FileRecord(os.path.join(self.folder, "edits", file_name(session) + ".json"))

    # Reading

    def calls(self) -> list[SavedCall]:
        """Those that can be read and have not expired, the latest first."""
        oldest = time.time() - self.settings.max_age_seconds
        return [call for call in self._read_calls()[0] if call.time >= oldest]

    def path_of(self, content: str) -> str:
        return os.path.join(self._contents, content)

    def _read_calls(self) -> tuple[list[SavedCall], bool]:
        """The calls, and whether they are all that may name a content."""
        calls, are_all = [], True
        for name in _names_in(self._calls):
            try:
                calls.append(self._read_call(name))
            except (OSError, _OtherFormat):
                are_all = False
            except (ValueError, KeyError, TypeError, AttributeError):
                continue  # A damaged record can bring nothing back.
        return sorted(calls, key=lambda call: call.time, reverse=True), are_all

    def _read_call(self, name: str) -> SavedCall:
        with contents.open_to_read(os.path.join(self._calls, name)) as file:
            data = json.load(file)
        if data["v"] != FORMAT:
            raise _OtherFormat
        call = SavedCall(data["project"], data["tool"], data["call"], list(map(Item.from_data, data["items"])))
        call.key, call.time = name.removesuffix(".json"), float(data["time"])
        return call

    # Writing, with the lock held

    def prepare(self, size: int) -> None:
        """Count `size` bytes before they are written, so that what a killed save leaves is counted too."""
        if not os.path.isdir(self._contents):
            os.chmod(self.folder, 0o700)
            for name in (".gitignore", ".ignore"):  # Neither a repository of dotfiles nor a search should go in.
                self._write(os.path.join(self.folder, name), b"*\n")
            make_private_folder(self._contents)
        make_private_folder(self._calls)
        used, tidied = self._read_usage()
        self._write_usage(used + size, tidied)

    def add_bytes(self, data: bytes) -> str:
        name = contents.name_of(data)
        if not self._has(name, len(data)):
            self._write(self.path_of(name), data)
        return name

    def add_file(self, path: str, size: int) -> tuple[str, int]:
        """The name and the size of what was stored. The file may have changed since it had `size`."""
        if size < contents.CHUNK:
            with contents.open_to_read(path) as file:
                data = file.read()
            return self.add_bytes(data), len(data)
        name = contents.name_of_file(path)
        if not self._has(name, size):
            with contents.open_to_read(path) as source, open(self._arriving, "wb", opener=private) as target:
                contents.copy(source, target)
            name, size = contents.name_of_file(self._arriving), os.path.getsize(self._arriving)
            os.replace(self._arriving, self.path_of(name))
        return name, size

    def add_call(self, call: SavedCall, when: float) -> None:
        """The same call on the same contents has the same key, so to save it again only moves it to the top."""
        data: dict[str, Any] = {"v": FORMAT, "project": call.project, "tool": call.tool, "call": call.call}
        data["items"] = [item.as_data() for item in call.items]
        call.key, call.time = contents.name_of(json.dumps(data).encode()), when
        record = json.dumps(data | {"time": when}).encode()
        self.prepare(len(record))
        self._write(self._record_of(call), record)

    def flush(self, call: SavedCall) -> None:
        """Write a saved call through to the disk. Otherwise a power cut could keep the removal and lose the copy."""
        copies = (self.path_of(item.content) for item in call.items if item.content)
        deadline = time.monotonic() + _FLUSH_SECONDS
        for path in (self._record_of(call), self._calls, self._contents, *copies):
            if os.name == "posix" and time.monotonic() < deadline:  # Windows flushes only what is open for writing.
                _flush(path)

    def tidy(self, is_due: bool = False) -> None:
        """Remove the oldest calls until the limits hold, and the contents that no call names. The latest stays."""
        used, tidied = self._read_usage()
        if not is_due and used <= self.settings.max_store_bytes and 0 <= time.time() - tidied < _TIDY_EVERY_SECONDS:
            return
        calls, are_all = self._read_calls()
        kept, used = self._remove_old(calls)
        for name in _names_in(self._contents) if are_all else ():
            if name not in kept:
                os.unlink(self.path_of(name))
        if os.path.lexists(self._arriving):
            os.unlink(self._arriving)
        self._write_usage(used, time.time())

    def _remove_old(self, calls: list[SavedCall]) -> tuple[set[str], int]:
        """The contents that are still needed, and the size of all that stays."""
        oldest, room = time.time() - self.settings.max_age_seconds, self.settings.max_store_bytes * _FILL_AFTER_TIDY
        kept: set[str] = set()
        used, is_full = 0, False
        for call in calls:
            fresh = {item.content: item.size for item in call.items if item.content and item.content not in kept}
            size = sum(fresh.values()) + os.path.getsize(self._record_of(call))
            is_full = is_full or (used > 0 and used + size > room)
            if is_full or call.time < oldest:
                os.unlink(self._record_of(call))
            else:
                kept.update(fresh)
                used += size
        return kept, used

    def _record_of(self, call: SavedCall) -> str:
        return os.path.join(self._calls, call.key + ".json")

    def _has(self, name: str, size: int) -> bool:
        try:
            return os.path.getsize(self.path_of(name)) == size
        except FileNotFoundError:
            return False

    def _read_usage(self) -> tuple[int, float]:
        """At least as many bytes as the store holds, and when it was last tidied."""
        try:
            with contents.open_to_read(self._usage) as file:
                used, tidied = file.read().split()
            return int(used), float(tidied)
        except (FileNotFoundError, ValueError):
            return 0, 0

    def _write_usage(self, used: int, tidied: float) -> None:
        self._write(self._usage, f"{used} {tidied}".encode())

    def _write(self, path: str, data: bytes) -> None:
        with open(self._arriving, "wb", opener=private) as file:
            file.write(data)
        os.replace(self._arriving, path)


def _flush(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some file systems cannot flush a folder.
            raise
    finally:
        os.close(descriptor)


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except FileNotFoundError:
        return []
