"""Reading and copying the bytes of a file, never through a link, and naming them by a hash.

On Linux, a file of 1 MiB or more is cloned where the file system can do that, as Btrfs and XFS can. That has not been
run on such a file system.
"""

from __future__ import annotations

import hashlib
import os
import sys

from sekisho.history.files import private

if sys.platform == "linux":
    import fcntl

TYPE_CHECKING = False
if TYPE_CHECKING:
    from io import BufferedReader, BufferedWriter

CHUNK = 1 << 20
_FICLONE = 0x40049409
_SHA1_LENGTH = 40


def open_to_read(path: str) -> BufferedReader:
    return open(path, "rb", opener=private)


def name_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def name_of_file(path: str) -> str:
    with open_to_read(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_blob(path: str, size: int, blob: str) -> bool:
    """Whether the file has exactly the bytes of a git blob. One that a filter or a line ending changes has not."""
    algorithm = "sha1" if len(blob) == _SHA1_LENGTH else "sha256"
    start = hashlib.new(algorithm, b"blob %d\0" % size, usedforsecurity=False)
    with open_to_read(path) as file:
        while chunk := file.read(min(size + 1, CHUNK)):
            start.update(chunk)
    return start.hexdigest() == blob


def copy(source: BufferedReader, target: BufferedWriter) -> None:
    """The two files share their blocks until one changes, where the file system can do that."""
    if sys.platform == "linux" and os.fstat(source.fileno()).st_size >= CHUNK:
        try:
            fcntl.ioctl(target, _FICLONE, source.fileno())
            return
        except OSError:
            pass
    while chunk := source.read(CHUNK):
        target.write(chunk)
