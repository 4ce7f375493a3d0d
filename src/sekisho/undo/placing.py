"""Writing an item to its path.

What must hold: nothing goes through a link. Each folder is opened from the one above it, with links refused, and every
change is made from that open folder. A file or a link arrives whole, by a rename.
"""

from __future__ import annotations

import errno
import os
import shutil
import stat
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from sekisho.undo import contents
from sekisho.undo.items import LINK

if TYPE_CHECKING:
    from collections.abc import Iterator

    from sekisho.disk.world import World
    from sekisho.undo.items import Item

_ARRIVING = ".sekisho-restoring"  # The name is fixed, so a restore clears away what a killed one has left.
_NO_LINK = getattr(os, "O_NOFOLLOW", 0)
_ONLY_TO_PASS = getattr(os, "O_PATH", os.O_RDONLY)


class Place:
    """A name in an open folder. Windows cannot open a folder, so there `folder` is None and the names are whole."""

    def __init__(self, folder: int | None, name: str) -> None:
        self.folder = folder
        self.name = name

    def _is_folder(self) -> bool | None:
        """None if nothing is there."""
        try:
            return stat.S_ISDIR(os.lstat(self.name, dir_fd=self.folder).st_mode)
        except FileNotFoundError:
            return None

    def remove(self) -> None:
        """A folder stays if anything is still in it."""
        is_folder = self._is_folder()
        try:
            if is_folder is not None:
                (os.rmdir if is_folder else os.unlink)(self.name, dir_fd=self.folder)
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise

    def make_folder(self) -> None:
        if not self._is_folder():
            self.remove()
            os.mkdir(self.name, 0o700, dir_fd=self.folder)

    def set_folder_mode(self, mode: int) -> None:
        if self.folder is not None:
            descriptor = os.open(self.name, os.O_RDONLY | os.O_DIRECTORY | _NO_LINK, dir_fd=self.folder)
            try:
                os.chmod(descriptor, mode)
            finally:
                os.close(descriptor)

    def put(self, item: Item, source: str | bytes) -> None:
        """`source` is a file's bytes, or the path of a file that has them."""
        arriving = os.path.join(os.path.dirname(self.name), _ARRIVING)
        try:
            self._clear(arriving)
            if item.kind is LINK:
                os.symlink(item.text, arriving, dir_fd=self.folder)
            else:
                self._write(arriving, item.mode, source)
            if self._is_folder():
                shutil.rmtree(self.name, dir_fd=self.folder)
            os.replace(arriving, self.name, src_dir_fd=self.folder, dst_dir_fd=self.folder)
        except OSError:
            self._clear(arriving)
            raise

    def _clear(self, name: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(name, dir_fd=self.folder)

    def _write(self, name: str, mode: int, source: str | bytes) -> None:
        with open(name, "xb", opener=partial(os.open, mode=0o600, dir_fd=self.folder)) as target:
            if isinstance(source, bytes):
                target.write(source)
            else:
                with contents.open_to_read(source) as file:
                    contents.copy(file, target)
            target.flush()
            os.chmod(name if self.folder is None else target.fileno(), mode)


@contextmanager
def place_of(path: str, world: World) -> Iterator[Place]:
    """Folders that are missing above `path` are made. An error names `path`."""
    *folders, name = path.split("/")[1:]
    if os.open not in os.supports_dir_fd:
        os.makedirs(os.path.dirname(world.native(path)), exist_ok=True)
        yield Place(None, world.native(path))
        return
    descriptor = os.open("/", _ONLY_TO_PASS)
    try:
        for folder in folders:
            outer, descriptor = descriptor, _open_folder(folder, descriptor)
            os.close(outer)
        yield Place(descriptor, name)
    except OSError as error:
        error.filename, error.filename2 = path, None
        raise
    finally:
        os.close(descriptor)


def _open_folder(name: str, outer: int) -> int:
    flags = _ONLY_TO_PASS | os.O_DIRECTORY | _NO_LINK
    try:
        return os.open(name, flags, dir_fd=outer)
    except FileNotFoundError:
        os.mkdir(name, dir_fd=outer)
        return os.open(name, flags, dir_fd=outer)
