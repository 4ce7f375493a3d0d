"""Binds and connects each socket on the command's behalf, so that the only Unix sockets it reaches are its own.

The network namespace holds every other kind of address. A Unix socket has a path, though, and even a read-only mount
lets a program connect to it. As with writes, a call never goes back to the kernel after the check.
"""

from __future__ import annotations

import _socket
import _thread
import errno
import os
import stat
import struct

from .messages import FORWARD
from .seccomp import checked, libc
from .writes import AT_FDCWD, Writes, error_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .seccomp import Listener
    from .sieve import Sieve

_PIDFD_OPEN, _PIDFD_GETFD = 434, 438
_MAX_ADDRESS, _MAX_SOCKET_PATH = 128, 107
_UNIX, _INET = struct.pack("H", _socket.AF_UNIX), struct.pack("H", _socket.AF_INET)
_LOOPBACK = bytes([127, 0, 0, 1])


def _path_in(address: bytes) -> str:
    """The path of a Unix socket. It is empty for any other address, and for an abstract one, which has no file."""
    return os.fsdecode(address[2:].partition(b"\0")[0]) if address.startswith(_UNIX) else ""


class Sockets(Writes):
    """With `unix_sockets`, the machine's own are open too."""

    def __init__(self, listener: Listener, sieve: Sieve, ask: Callable[[bytes, str], int], unix_sockets: bool) -> None:
        super().__init__(listener, sieve, ask)
        self.unix_sockets = unix_sockets
        # The files of the sockets that were bound here. Each is held open, so that no other file can get its number.
        self.own_sockets: list[int] = []

    def bind(self, descriptor: int, pointer: int, length: int, *_: int) -> int:
        socket, address = self._borrow(descriptor), self._read_address(pointer, length)
        if not (path := _path_in(address)):
            return checked(libc.bind(socket, address, len(address)))
        cwd = self._open_for_now(self._base(AT_FDCWD), os.O_PATH)
        folder, real, name = self._locate(path, cwd)
        self._check(real, name, False)
        self._take_umask()
        # Programs ask a socket for its path, so it stays as it was given unless a link could lead it elsewhere by now.
        os.fchdir(cwd)
        if ".." in path.split("/") or os.path.abspath(path) != f"{real}/{name}":
            os.fchdir(folder)
            whole = os.fsencode(f"{real}/{name}")
            address = _UNIX + (whole if len(whole) <= _MAX_SOCKET_PATH else os.fsencode(name))
        if self._mode((folder, real, name)):
            raise error_of(errno.EADDRINUSE)
        checked(libc.bind(socket, address, len(address)))
        self._forget_removed_sockets()
        self.own_sockets.append(os.open(name, os.O_PATH | os.O_NOFOLLOW, dir_fd=folder))
        return 0

    def connect(self, descriptor: int, pointer: int, length: int, *_: int) -> None:
        socket, address = self._borrow(descriptor), self._read_address(pointer, length)
        if path := _path_in(address):
            address = _UNIX + b"/proc/self/fd/%d\0" % self._open_socket_file(path)
        elif address.startswith(_INET) and address[4:5] == _LOOPBACK[:1]:
            address = self._forwarded(socket, address)
        _thread.start_new_thread(self._connect, (self.ticket, socket, address, self.held))
        self.held = []

    def _connect(self, ticket: int, socket: int, address: bytes, held: list[int]) -> None:
        """Connecting may wait for a server, which may need us first."""
        error = 0
        try:
            checked(libc.connect(socket, address, len(address)))
        except OSError as failure:
            error = failure.errno or errno.EIO
        for descriptor in held:
            os.close(descriptor)
        self.listener.answer(ticket, error=error)

    def _open_socket_file(self, path: str) -> int:
        folder, _, name = self._locate(path, self._open_for_now(self._base(AT_FDCWD), os.O_PATH))
        handle = self._open_for_now(name or ".", os.O_PATH, folder)
        status = os.fstat(handle)
        if not stat.S_ISSOCK(status.st_mode):
            raise error_of(errno.ECONNREFUSED)
        if not (self.unix_sockets or any(os.path.samestat(status, os.fstat(own)) for own in self.own_sockets)):
            raise error_of(errno.EPERM)
        return handle

    def _forget_removed_sockets(self) -> None:
        for handle in [handle for handle in self.own_sockets if not os.fstat(handle).st_nlink]:
            self.own_sockets.remove(handle)
            os.close(handle)

    def _forwarded(self, socket: int, address: bytes) -> bytes:
        """The address that leads to a listed server on the machine, unless the sandbox has its own at that port."""
        if len(address) < 8:
            return address
        host, port = _socket.inet_ntoa(address[4:8]), int.from_bytes(address[2:4])
        borrowed, probe = _socket.socket(fileno=os.dup(socket)), _socket.socket()
        try:
            if (borrowed.family, borrowed.type) != (_socket.AF_INET, _socket.SOCK_STREAM):
                return address
            probe.setsockopt(_socket.SOL_SOCKET, _socket.SO_REUSEADDR, 1)
            probe.bind((host, port))
        except PermissionError:
            pass  # No command can listen on so low a port.
        except OSError:
            return address
        finally:
            borrowed.close()
            probe.close()
        way_out = self.ask(FORWARD, f"{host}:{port}")
        return _INET + way_out.to_bytes(2) + _LOOPBACK + address[8:] if way_out else address

    def _borrow(self, descriptor: int) -> int:
        """Our own descriptor for one of the caller's."""
        self.held.append(checked(libc.syscall(_PIDFD_OPEN, self._caller_process(), 0)))
        self.held.append(checked(libc.syscall(_PIDFD_GETFD, self.held[-1], descriptor & 0xFFFFFFFF, 0)))
        return self.held[-1]

    def _read_address(self, pointer: int, length: int) -> bytes:
        length &= 0xFFFFFFFF
        if length > _MAX_ADDRESS:
            raise error_of(errno.EINVAL)
        return self._read_memory(pointer, length)
