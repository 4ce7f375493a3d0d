"""Makes each change to a file on the command's behalf, unless the path is guarded.

A mount can guard only what exists; this guards names, at any depth, and leaves nothing on the disk. A call is never
passed back to the kernel after the check, since the caller could have changed its path by then. We work inside the
sandbox with the command's own rights, so the mounts bind us too. The one thing that we can reach and it cannot is our
own entry in /proc.
"""

from __future__ import annotations

import _thread
import errno
import os
import stat

from .messages import FOLDER, LINK, NAME, READ_ONLY
from .seccomp import Listener, checked, libc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .sieve import Sieve

    Place = tuple[int, str, str]  # an open folder, its real path, and a name in it

_AT_FDCWD = -100
_AT_SYMLINK_FOLLOW, _AT_EMPTY_PATH, _RENAME_EXCHANGE = 0x400, 0x1000, 2
_MAX_LINKS, _MAX_PATH = 40, 4096
_OWN_NAMES = (("/proc/self/", "/"), ("/proc/thread-self/", "/"), ("/dev/fd/", "/fd/"))
_TERMINAL = os.makedev(5, 0)
# The older calls, as their general forms.
_GENERAL: dict[str, Callable[[list[int]], tuple[str, list[int]]]] = {
    "open": lambda a: ("openat", [_AT_FDCWD, *a]),
    "creat": lambda a: ("openat", [_AT_FDCWD, a[0], os.O_CREAT | os.O_WRONLY | os.O_TRUNC, a[1]]),
    "mkdir": lambda a: ("mkdirat", [_AT_FDCWD, *a]),
    "mknod": lambda a: ("mknodat", [_AT_FDCWD, *a]),
    "symlink": lambda a: ("symlinkat", [a[0], _AT_FDCWD, a[1]]),
    "link": lambda a: ("linkat", [_AT_FDCWD, a[0], _AT_FDCWD, a[1], 0]),
    "unlink": lambda a: ("unlinkat", [_AT_FDCWD, a[0], 0]),
    "rename": lambda a: ("renameat2", [_AT_FDCWD, a[0], _AT_FDCWD, a[1], 0]),
    "renameat": lambda a: ("renameat2", [*a[:4], 0]),
}


def _error(number: int) -> OSError:
    return OSError(number, os.strerror(number))


def _mode(place: Place) -> int:
    """The file's type and permissions, or 0 if there is no file."""
    try:
        return os.lstat(place[2], dir_fd=place[0]).st_mode
    except FileNotFoundError:
        return 0


class Writes:
    """Each public method but `serve` does the system call of its name. `ask(kind, path)` says if a path is guarded."""

    def __init__(self, listener: Listener, sieve: Sieve, ask: Callable[[bytes, str], bool]) -> None:
        self.listener = listener
        self.sieve = sieve
        self.ask = ask
        self.guarded: dict[str, bool] = {}  # For each folder, whether all that is in it may be guarded.
        self.own_descriptors = os.open("/proc/self/fd", os.O_PATH)
        # The rest is about the call that is being served.
        self.held: list[int] = []  # These descriptors are closed when it ends.
        self.ticket = 0
        self.caller = ""  # The calling thread's folder in /proc.
        self.subject = ""  # The path that was checked last.

    def serve(self) -> None:
        while True:
            self.ticket, thread, name, arguments = self.listener.receive()
            self.caller, self.subject = f"/proc/{thread}", ""
            if name in _GENERAL:
                name, arguments = _GENERAL[name](arguments)
            value, error = 0, 0
            try:
                value = getattr(self, name)(*arguments)
            except OSError as failure:
                error = failure.errno or errno.EIO
                if error == errno.EROFS and self.subject:
                    self.ask(READ_ONLY, self.subject)
            except OverflowError:
                error = errno.EINVAL
            while self.held:
                os.close(self.held.pop())
            if value is not None:
                self.listener.answer(self.ticket, value, error)

    def openat(self, base: int, address: int, flags: int, mode: int, *_: int) -> int | None:
        flags &= 0x7FFFFFFF
        creates = flags & os.O_CREAT
        only_new = bool(creates and flags & os.O_EXCL)
        place, kind = self._follow(self._place(base, address), not (flags & os.O_NOFOLLOW or only_new))
        folder, real, name = place
        if not kind and not creates:
            raise _error(errno.ENOENT)
        if kind and only_new:
            raise _error(errno.EEXIST)
        if folder != self.own_descriptors:
            self._check(real, name, False)
            flags |= os.O_NOFOLLOW
        if stat.S_ISFIFO(kind):
            self._start_opening_pipe(folder, name, flags)
            return None
        if stat.S_ISCHR(kind) and os.stat(name, dir_fd=folder).st_rdev == _TERMINAL:
            name = self._terminal()
        if not kind:
            self._take_umask()
        return self.listener.give(self.ticket, os.open(name, flags | os.O_NOCTTY, mode & 0o7777, dir_fd=folder), flags)

    def truncate(self, address: int, length: int, *_: int) -> int:
        (folder, real, name), _kind = self._follow(self._place(_AT_FDCWD, address), True)
        flags = os.O_WRONLY | os.O_NONBLOCK | os.O_NOCTTY
        if folder != self.own_descriptors:
            self._check(real, name, False)
            flags |= os.O_NOFOLLOW
        os.ftruncate(self._open_for_now(name, flags, folder), length)
        return 0

    def mkdirat(self, base: int, address: int, mode: int, *_: int) -> int:
        folder, name = self._place_for_new(base, address, False)
        self._take_umask()
        os.mkdir(name, mode & 0o7777, dir_fd=folder)
        return 0

    def mknodat(self, base: int, address: int, mode: int, device: int, *_: int) -> int:
        folder, name = self._place_for_new(base, address, False)
        self._take_umask()
        os.mknod(name, mode & 0xFFFF, device & 0xFFFFFFFF, dir_fd=folder)
        return 0

    def symlinkat(self, target: int, base: int, address: int, *_: int) -> int:
        folder, name = self._place_for_new(base, address, True)
        os.symlink(self._read_string(target), name, dir_fd=folder)
        return 0

    def linkat(self, old_base: int, old: int, base: int, address: int, flags: int, *_: int) -> int:
        if flags & _AT_EMPTY_PATH and not self._read_string(old):
            place, flags = self._locate(self._base(old_base), None), _AT_SYMLINK_FOLLOW
        else:
            place = self._place(old_base, old)
        (source, real, source_name), kind = self._follow(place, bool(flags & _AT_SYMLINK_FOLLOW))
        if kind and source != self.own_descriptors:
            self._check(real, source_name, False)  # a second name would be a way to write to it
        folder, name = self._place_for_new(base, address, stat.S_ISLNK(kind))
        os.link(source_name, name, src_dir_fd=source, dst_dir_fd=folder, follow_symlinks=source == self.own_descriptors)
        return 0

    def unlinkat(self, base: int, address: int, *_: int) -> int:
        folder, real, name = place = self._place(base, address)
        if kind := _mode(place):
            self._check(real, name, stat.S_ISLNK(kind))
        os.unlink(name, dir_fd=folder)
        return 0

    def renameat2(self, old_base: int, old: int, base: int, address: int, flags: int, *_: int) -> int:
        source, target = self._place(old_base, old), self._place(base, address)
        self._check_move(source, target)
        if flags & _RENAME_EXCHANGE:
            self._check_move(target, source)
        names = os.fsencode(source[2]), os.fsencode(target[2])
        return checked(libc.renameat2(source[0], names[0], target[0], names[1], flags & 0xFFFF))

    def _check(self, folder: str, name: str, is_link: bool) -> None:
        """Raise EACCES if the policy guards this name."""
        name = name.rstrip("/")
        self.subject = f"{folder}/{name}"
        if folder not in self.guarded:
            if len(self.guarded) > 100_000:
                self.guarded.clear()
            self.guarded[folder] = self.ask(FOLDER, folder or "/")
        suspect = self.guarded[folder] or self.sieve.caught(folder, [name])
        if suspect and self.ask(LINK if is_link else NAME, self.subject):
            raise _error(errno.EACCES)

    def _check_move(self, source: Place, target: Place) -> None:
        """A move must neither take a guarded path away nor make one, however deep in a folder it lies."""
        kind = _mode(source)
        if not kind:
            raise _error(errno.ENOENT)
        self._check(source[1], source[2], stat.S_ISLNK(kind))
        self._check(target[1], target[2], stat.S_ISLNK(kind) or stat.S_ISLNK(_mode(target)))
        old, new = (f"{real}/{name.rstrip('/')}" for _, real, name in (source, target))
        pending = [""] if stat.S_ISDIR(kind) and source[2].strip("./") else []
        while pending:
            inner = pending.pop()
            with os.scandir(old + inner) as found:
                entries = {entry.name: entry for entry in found}
            for folder in (old + inner, new + inner):
                for name in self.sieve.caught(folder, list(entries)):
                    if self.ask(LINK if entries[name].is_symlink() else NAME, f"{folder}/{name}"):
                        raise _error(errno.EACCES)
            pending += [f"{inner}/{name}" for name, entry in entries.items() if entry.is_dir(follow_symlinks=False)]

    def _place_for_new(self, base: int, address: int, is_link: bool) -> tuple[int, str]:
        folder, real, name = place = self._place(base, address)
        if _mode(place):
            raise _error(errno.EEXIST)
        self._check(real, name, is_link)
        return folder, name

    def _open_for_now(self, path: str, flags: int, folder: int | None = None) -> int:
        self.held.append(os.open(path, flags, dir_fd=folder))
        return self.held[-1]

    def _read_string(self, address: int) -> str:
        """The string at `address` in the caller's memory."""
        try:
            data = os.pread(self._open_for_now(self.caller + "/mem", os.O_RDONLY), _MAX_PATH, address)
        except (OSError, OverflowError):
            raise _error(errno.EFAULT) from None
        end = data.find(0)
        if end < 0:
            raise _error(errno.ENAMETOOLONG)
        return os.fsdecode(data[:end])

    def _base(self, descriptor: int) -> str:
        """The path in /proc of a folder that the caller has open, or of its working directory."""
        descriptor &= 0xFFFFFFFF
        return self.caller + ("/cwd" if descriptor == _AT_FDCWD & 0xFFFFFFFF else f"/fd/{descriptor}")

    def _place(self, base: int, address: int) -> Place:
        """The place that a call names by a folder's descriptor and the address of a path."""
        path = self._read_string(address)
        if not path:
            raise _error(errno.ENOENT)
        return self._locate(path, None if path[0] == "/" else self._open_for_now(self._base(base), os.O_PATH))

    def _locate(self, path: str, base: int | None) -> Place:
        for start, rest in _OWN_NAMES:
            if path.startswith(start):
                path = self.caller + rest + path[len(start) :]
        cut = path.rstrip("/").rfind("/") + 1
        folder = base if base is not None and not cut else self._open_for_now(path[:cut] or "/", os.O_PATH, base)
        return folder, os.readlink(str(folder), dir_fd=self.own_descriptors).rstrip("/"), path[cut:]

    def _follow(self, place: Place, follows: bool) -> tuple[Place, int]:
        """Where the last name leads, and its mode. A link in /proc leads to a checked name in `own_descriptors`."""
        for _ in range(_MAX_LINKS):
            folder, real, name = place
            kind = _mode(place)
            if (real + "/").startswith("/proc/"):
                if not (follows and stat.S_ISLNK(kind)):
                    raise _error(errno.EACCES)
                handle = self._open_for_now(name, os.O_PATH, folder)
                real, _slash, name = os.readlink(str(handle), dir_fd=self.own_descriptors).rpartition("/")
                if (real + "/").startswith("/proc/"):
                    raise _error(errno.EACCES)
                self._check(real, name, False)
                return (self.own_descriptors, real, str(handle)), os.fstat(handle).st_mode
            if not (follows and stat.S_ISLNK(kind)):
                return place, kind
            place = self._locate(os.readlink(name, dir_fd=folder), folder)
        raise _error(errno.ELOOP)

    def _take_umask(self) -> None:
        status = os.read(self._open_for_now(self.caller + "/status", os.O_RDONLY), 256)
        os.umask(int(status.partition(b"\nUmask:")[2][:5] or b"77", 8))

    def _terminal(self) -> str:
        """What /dev/tty is to the caller."""
        device = int(
            os.read(self._open_for_now(self.caller + "/stat", os.O_RDONLY), 512).rpartition(b")")[2].split()[4]
        )
        if not device:
            raise _error(errno.ENXIO)
        return f"/dev/pts/{os.minor(device)}"

    def _start_opening_pipe(self, folder: int, name: str, flags: int) -> None:
        handle = self._open_for_now(name, os.O_PATH | (flags & os.O_NOFOLLOW), folder)
        # The kernel would let a pipe be written even on a read-only mount.
        if os.fstatvfs(handle).f_flag & os.ST_RDONLY:
            raise _error(errno.EROFS)
        pipe = os.dup(handle)
        _thread.start_new_thread(self._open_pipe, (self.ticket, pipe, flags & ~(os.O_CREAT | os.O_NOFOLLOW)))

    def _open_pipe(self, ticket: int, pipe: int, flags: int) -> None:
        """Opening a named pipe waits for its other end, which may need us first."""
        try:
            descriptor = os.open(str(pipe), flags, dir_fd=self.own_descriptors)
            self.listener.answer(ticket, self.listener.give(ticket, descriptor, flags))
        except OSError as failure:
            self.listener.answer(ticket, error=failure.errno or errno.EIO)
        finally:
            os.close(pipe)
