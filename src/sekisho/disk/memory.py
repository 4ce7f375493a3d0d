"""Files that live in memory, and so can be written on a full disk. Linux only."""

from __future__ import annotations

import ctypes
import os

_CLOSE_ON_EXEC = 1


def memory_file() -> int:
    """A new descriptor. Portable builds of Python, such as conda's, have no `os.memfd_create`."""
    descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"sekisho", _CLOSE_ON_EXEC)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor
