"""The arguments of the process that started the hook. No process further up is looked at."""

from __future__ import annotations

import os
import sys

_SYSCTL_ARGUMENTS = (1, 49)  # CTL_KERN, KERN_PROCARGS2
_MAX_BYTES = 2**21
_noted_id: int | None = None


def note_parent_id(pid: int) -> None:
    """The hook decides in a child process, whose own parent is the hook and not the host."""
    global _noted_id
    _noted_id = pid


def parent_id() -> int:
    return os.getppid() if _noted_id is None else _noted_id


def parent_arguments() -> list[str] | None:
    """With the program's name first. None where the system does not show them, as on Windows."""
    if sys.platform == "darwin":
        return _from_sysctl(parent_id())
    try:
        with open(f"/proc/{parent_id()}/cmdline", "rb") as file:
            return os.fsdecode(file.read()).split("\0")[:-1] or None
    except OSError:
        return None


def _from_sysctl(pid: int) -> list[str] | None:
    import ctypes  # Only macOS needs it, and it is slow to import.

    name = (ctypes.c_int * 3)(*_SYSCTL_ARGUMENTS, pid)
    size = ctypes.c_size_t(0)
    sysctl = ctypes.CDLL(None).sysctl
    if sysctl(name, 3, None, ctypes.byref(size), None, ctypes.c_size_t(0)) != 0 or size.value > _MAX_BYTES:
        return None
    data = ctypes.create_string_buffer(size.value)
    if sysctl(name, 3, data, ctypes.byref(size), None, ctypes.c_size_t(0)) != 0:
        return None
    return split_sysctl(data.raw[: size.value])


def split_sysctl(data: bytes) -> list[str] | None:
    """macOS gives the number of arguments, the program's path, padding, the arguments, and then the environment."""
    count = int.from_bytes(data[:4], sys.byteorder)
    words = data[4:].partition(b"\0")[2].lstrip(b"\0").split(b"\0")
    return [os.fsdecode(word) for word in words[:count]] if 0 < count < len(words) else None
