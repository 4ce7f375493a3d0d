"""The system call filter, and the kernel's channel for calls that it hands over. See seccomp_unotify(2).

The filter hands over every call that makes, changes or removes a file by name, or binds or connects a socket. It
refuses other sockets that the network namespace does not hold, typing into the terminal, the kernel's keyrings, and the
ways round a filter.
"""

from __future__ import annotations

import ctypes
import errno
import os
import struct

# Each architecture's audit number, and its column in `_NUMBERS`.
MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
_NUMBERS = {
    "open": (2, None),
    "creat": (85, None),
    "openat": (257, 56),
    "truncate": (76, 45),
    "mkdir": (83, None),
    "mkdirat": (258, 34),
    "mknod": (133, None),
    "mknodat": (259, 33),
    "symlink": (88, None),
    "symlinkat": (266, 36),
    "link": (86, None),
    "linkat": (265, 37),
    "unlink": (87, None),
    "unlinkat": (263, 35),
    "rename": (82, None),
    "renameat": (264, 38),
    "renameat2": (316, 276),
    "socket": (41, 198),
    "socketpair": (53, 199),
    "bind": (49, 200),
    "connect": (42, 203),
    "ioctl": (16, 29),
    "prctl": (157, 167),
    "clone": (56, 220),
    "unshare": (272, 97),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "seccomp": (317, 277),
    "io_uring_setup": (425, 425),
    "clone3": (435, 435),
    "openat2": (437, 437),
}
_HANDED_OVER = "creat truncate mkdir mkdirat mknod mknodat symlink symlinkat link linkat unlink".split()
_HANDED_OVER += ["rename", "renameat", "renameat2", "bind", "connect"]
_ABSENT = "io_uring_setup clone3 openat2 add_key request_key keyctl".split()  # programs fall back when one is missing

_LOAD, _AND, _EQUAL, _AT_LEAST, _ANY_BIT, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x45, 0x06
_ALLOW, _NOTIFY, _ERRNO, _KILL = 0x7FFF0000, 0x7FC00000, 0x00050000, 0x80000000
_REFUSE = _ERRNO | errno.EPERM
_AF_UNIX, _AF_INET, _AF_INET6, _AF_NETLINK = 1, 2, 10, 16
_SOCK_STREAM, _SOCK_SEQPACKET = 1, 5
_TIOCSTI, _TIOCLINUX = 0x5412, 0x541C
_CLONE_NEWUSER, _AT_REMOVEDIR, _UNNAMED_FILE, _X32 = 0x10000000, 0x200, 0o20000000, 0x40000000
_SET_FILTER, _NEW_LISTENER, _WAIT_KILLABLE = 1, 8, 32
_RECEIVE, _SEND, _ADD_DESCRIPTOR, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40182103, 0x40082104
PR_SET_DUMPABLE, PR_SET_CHILD_SUBREAPER = 4, 36

libc = ctypes.CDLL(None, use_errno=True)


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def prctl(option: int, value: int) -> None:
    checked(libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))))


def numbers() -> dict[str, int]:
    column = MACHINES[os.uname().machine][1]
    return {name: number for name, row in _NUMBERS.items() if (number := row[column]) is not None}


def _step(code: int, value: int, if_so: int = 0, if_not: int = 0) -> bytes:
    """One instruction of the filter. A test skips `if_so` or `if_not` further instructions."""
    return struct.pack("HBBI", code, if_so, if_not, value)


def _when(test: int, value: int, action: int) -> bytes:
    """End the filter with `action` if the loaded number passes `test` against `value`."""
    return _step(test, value, 0, 1) + _step(_RETURN, action)


def _argument(index: int) -> bytes:
    """Load the low 32 bits of one of the call's arguments."""
    return _step(_LOAD, 16 + 8 * index)


def _program(unix_sockets: bool) -> bytes:
    """The whole filter: a check of the architecture, and then one block for each system call that it cares about."""
    allow, refuse = _step(_RETURN, _ALLOW), _step(_RETURN, _REFUSE)
    opens = _when(_ANY_BIT, os.O_PATH | _UNNAMED_FILE, _ALLOW)
    opens += _when(_ANY_BIT, os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC, _NOTIFY) + allow
    # A datagram can be sent to any Unix socket of the host without connecting, so we would not see where it goes.
    streams = _step(_AND, 0xF) + _when(_EQUAL, _SOCK_STREAM, _ALLOW) + _when(_EQUAL, _SOCK_SEQPACKET, _ALLOW) + refuse
    unix = allow if unix_sockets else _argument(1) + streams
    families = b"".join(_when(_EQUAL, family, _ALLOW) for family in (_AF_INET, _AF_INET6, _AF_NETLINK))
    blocks = {
        "open": _argument(1) + opens,
        "openat": _argument(2) + opens,
        "unlinkat": _argument(2) + _when(_ANY_BIT, _AT_REMOVEDIR, _ALLOW) + _step(_RETURN, _NOTIFY),
        "socket": _argument(0) + families + _step(_EQUAL, _AF_UNIX, 1, 0) + refuse + unix,
        "socketpair": unix,
        "ioctl": _argument(1) + _when(_EQUAL, _TIOCSTI, _REFUSE) + _when(_EQUAL, _TIOCLINUX, _REFUSE) + allow,
        # Reported as done, but left undone: we could not read the paths of a process that is not dumpable.
        "prctl": _argument(0) + _when(_EQUAL, PR_SET_DUMPABLE, _ERRNO) + allow,
        **dict.fromkeys(("clone", "unshare"), _argument(0) + _when(_ANY_BIT, _CLONE_NEWUSER, _REFUSE) + allow),
        **dict.fromkeys(_HANDED_OVER, _step(_RETURN, _NOTIFY)),
        **dict.fromkeys(_ABSENT, _step(_RETURN, _ERRNO | errno.ENOSYS)),
    }
    program = _step(_LOAD, 4) + _step(_EQUAL, MACHINES[os.uname().machine][0], 1, 0) + _step(_RETURN, _KILL)
    program += _step(_LOAD, 0) + _when(_AT_LEAST, _X32, _ERRNO | errno.ENOSYS)
    for name, number in numbers().items():
        if name in blocks:
            program += _step(_EQUAL, number, 0, len(blocks[name]) // 8) + blocks[name]
    return program + allow


class Listener:
    """Puts the calling thread, and all that it starts, under the filter. Threads that exist already stay free."""

    def __init__(self, unix_sockets: bool) -> None:
        code = _program(unix_sockets)
        steps = ctypes.create_string_buffer(code)
        program = struct.pack("HP", len(code) // 8, ctypes.addressof(steps))
        call = numbers()["seccomp"]
        self._descriptor = libc.syscall(call, _SET_FILTER, _NEW_LISTENER | _WAIT_KILLABLE, program)
        if self._descriptor < 0:  # before Linux 5.19
            self._descriptor = checked(libc.syscall(call, _SET_FILTER, _NEW_LISTENER, program))
        libc.ioctl(self._descriptor, _SET_FLAGS, ctypes.c_ulong(1))  # wake on the same core, from Linux 6.6
        self._names = {number: name for name, number in numbers().items()}
        self._buffer = ctypes.create_string_buffer(80)

    def receive(self) -> tuple[int, int, str, list[int]]:
        """The next call: its ticket, thread, name and arguments."""
        while True:
            self._buffer.raw = bytes(80)
            try:
                checked(libc.ioctl(self._descriptor, _RECEIVE, self._buffer))
            except (FileNotFoundError, InterruptedError):
                continue  # the caller has gone
            ticket, thread, _, number, _, _, *arguments = struct.unpack("QIIiIQ6Q", self._buffer)
            return ticket, thread, self._names[number], arguments

    def answer(self, ticket: int, value: int = 0, error: int = 0) -> None:
        libc.ioctl(self._descriptor, _SEND, struct.pack("QqiI", ticket, value, -error, 0))

    def give(self, ticket: int, descriptor: int, flags: int) -> int:
        """Move a descriptor to the caller. Ours is closed before the caller goes on, or it could not run the file."""
        try:
            request = struct.pack("QIIII", ticket, 0, descriptor, 0, flags & os.O_CLOEXEC)
            return checked(libc.ioctl(self._descriptor, _ADD_DESCRIPTOR, request))
        finally:
            os.close(descriptor)
