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

from .messages import FOLDER, LINK, NAME, NEW_FOLDER, READ_ONLY, REMOVAL
from .seccomp import Listener, checked, libc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .sieve import Sieve

    Place = tuple[int, str, str]  # an open folder, its real path, and a name in it

AT_FDCWD = -100
_AT_SYMLINK_FOLLOW, _AT_EMPTY_PATH, _RENAME_EXCHANGE = 0x400, 0x1000, 2
_MAX_LINKS, _MAX_PATH = 40, 4096
_OWN_NAMES = (("/proc/self/", "/"), ("/proc/thread-self/", "/"), ("/dev/fd/", "/fd/"))
_CLONE_FS = 0x200
_TERMINAL = os.makedev(5, 0)
# The older calls, as their general forms.
_GENERAL: dict[str, Callable[[list[int]], tuple[str, list[int]]]] = {
    "open": lambda a: ("openat", [AT_FDCWD, *a]),
    "creat": lambda a: ("openat", [AT_FDCWD, a[0], os.O_CREAT | os.O_WRONLY | os.O_TRUNC, a[1]]),
    "mkdir": lambda a: ("mkdirat", [AT_FDCWD, *a]),
    "mknod": lambda a: ("mknodat", [AT_FDCWD, *a]),
    "symlink": lambda a: ("symlinkat", [a[0], AT_FDCWD, a[1]]),
    "link": lambda a: ("linkat", [AT_FDCWD, a[0], AT_FDCWD, a[1], 0]),
    "unlink": lambda a: ("unlinkat", [AT_FDCWD, a[0], 0]),
    "rename": lambda a: ("renameat2", [AT_FDCWD, a[0], AT_FDCWD, a[1], 0]),
    "renameat": lambda a: ("renameat2", [*a[:4], 0]),
}


def error_of(number: int) -> OSError:
    return OSError(number, os.strerror(number))


class Guarded(OSError):
    """The policy guards `filename`."""

    def __init__(self, path: str) -> None:
        super().__init__(errno.EACCES, os.strerror(errno.EACCES), path)


class Writes:
    """A method with the name of a system call does that call. `ask(kind, path)` says if a path is guarded.

    The method returns the call's result, or None if another thread will answer the caller.
    """

    def __init__(self, listener: Listener, sieve: Sieve, ask: Callable[[bytes, str], int]) -> None:
        self.listener = listener
        self.sieve = sieve
        self.ask = ask
        self.guarded: dict[str, int] = {}  # For each folder, whether all that is in it may be guarded.
        self.own_descriptors = os.open("/proc/self/fd", os.O_PATH)
        # The rest is about the call that is being served.
        self.held: list[int] = []  # These descriptors are closed when it ends.
        self.ticket = 0
        self.caller = ""  # The calling thread's folder in /proc.
        self.subject = ""  # The path that was checked last.

    def use_sieve(self, sieve: Sieve) -> None:
        """The policy or the disk has changed. Another thread calls this."""
        self.sieve, self.guarded = sieve, {}

    def serve(self) -> None:
        checked(libc.unshare(_CLONE_FS))  # We take each caller's umask and directory, which no new command may inherit.
        while True:
            self.ticket, thread, name, arguments = self.listener.receive()
            self.caller, self.subject = f"/proc/{thread}", ""
            if name in _GENERAL:
                name, arguments = _GENERAL[name](arguments)
            value, error = 0, 0
            try:
                value = getattr(self, name)(*arguments)
            except Guarded as failure:
                error = errno.EACCES
                self._refused(failure.filename)
            except OSError as failure:
                error = failure.errno or errno.EIO
                if error == errno.EROFS and self.subject:
                    self.ask(READ_ONLY, self.subject)
            except OverflowError:
                error = errno.EINVAL
            self._close_held()
            if value is not None:
                self.listener.answer(self.ticket, value, error)

    def openat(self, base: int, address: int, flags: int, mode: int, *_: int) -> int | None:
        flags &= 0x7FFFFFFF
        creates = flags & os.O_CREAT
        only_new = bool(creates and flags & os.O_EXCL)
        place, kind = self._follow(self._place(base, address), not (flags & os.O_NOFOLLOW or only_new))
        if not kind and not creates:
            raise error_of(errno.ENOENT)
        if kind and only_new:
            raise error_of(errno.EEXIST)
        return self._open(place, kind, flags, mode)

    def _open(self, place: Place, kind: int, flags: int, mode: int) -> int | None:
        folder, real, name = place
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
        descriptor = os.open(name, flags | os.O_NOCTTY, mode & 0o7777, dir_fd=folder)
        if not kind:
            self._made(real, name)
        return self.listener.give(self.ticket, descriptor, flags)

    def truncate(self, address: int, length: int, *_: int) -> int:
        (folder, real, name), _kind = self._follow(self._place(AT_FDCWD, address), True)
        flags = os.O_WRONLY | os.O_NONBLOCK | os.O_NOCTTY
        if folder != self.own_descriptors:
            self._check(real, name, False)
            flags |= os.O_NOFOLLOW
        os.ftruncate(self._open_for_now(name, flags, folder), length)
        return 0

    def mkdirat(self, base: int, address: int, mode: int, *_: int) -> int:
        folder, real, name = self._place_for_new(base, address, False, NEW_FOLDER)
        self._take_umask()
        os.mkdir(name, mode & 0o7777, dir_fd=folder)
        self._made(real, name)
        return 0

    def mknodat(self, base: int, address: int, mode: int, device: int, *_: int) -> int:
        folder, _real, name = self._place_for_new(base, address, False)
        self._take_umask()
        os.mknod(name, mode & 0xFFFF, device & 0xFFFFFFFF, dir_fd=folder)
        return 0

    def symlinkat(self, target: int, base: int, address: int, *_: int) -> int:
        folder, real, name = self._place_for_new(base, address, True)
        os.symlink(self._read_string(target), name, dir_fd=folder)
        self._made(real, name)
        return 0

    def linkat(self, old_base: int, old: int, base: int, address: int, flags: int, *_: int) -> int:
        if flags & _AT_EMPTY_PATH and not self._read_string(old):
            place, flags = self._locate(self._base(old_base), None), _AT_SYMLINK_FOLLOW
        else:
            place = self._place(old_base, old)
        (source, real, source_name), kind = self._follow(place, bool(flags & _AT_SYMLINK_FOLLOW))
        if kind and source != self.own_descriptors:
            self._check(real, source_name, False)  # a second name would be a way to write to it
        folder, _real, name = self._place_for_new(base, address, stat.S_ISLNK(kind))
        os.link(source_name, name, src_dir_fd=source, dst_dir_fd=folder, follow_symlinks=source == self.own_descriptors)
        return 0

    def unlinkat(self, base: int, address: int, *_: int) -> int:
        folder, real, name = place = self._place(base, address)
        if kind := self._mode(place):
            self._check(real, name, stat.S_ISLNK(kind), REMOVAL)
            self._removing(place, kind)
        os.unlink(name, dir_fd=folder)
        return 0

    def renameat2(self, old_base: int, old: int, base: int, address: int, flags: int, *_: int) -> int:
        return self._rename(self._place(old_base, old), self._place(base, address), flags & 0xFFFF)

    def _rename(self, source: Place, target: Place, flags: int) -> int:
        self._check_move(source, target)
        if flags & _RENAME_EXCHANGE:
            self._check_move(target, source)
        names = os.fsencode(source[2]), os.fsencode(target[2])
        return checked(libc.renameat2(source[0], names[0], target[0], names[1], flags))

    def _made(self, real: str, name: str) -> None:
        """The caller has made this name in the folder `real`."""

    def _removing(self, place: Place, kind: int) -> None:
        """The caller is about to remove this file."""

    def _refused(self, path: str) -> None:
        """The caller is about to learn that it cannot change this path."""

    @staticmethod
    def _mode(place: Place) -> int:
        """The file's type and permissions, or 0 if there is no file."""
        try:
            return os.lstat(place[2], dir_fd=place[0]).st_mode
        except FileNotFoundError:
            return 0

    def _check(self, folder: str, name: str, is_link: bool, question: bytes = NAME) -> None:
        """Raise Guarded if the policy guards this name."""
        name = name.rstrip("/")
        self.subject = f"{folder}/{name}"
        guarded = self.guarded  # `use_sieve` may replace it at any moment.
        if folder not in guarded:
            if len(guarded) > 100_000:
                guarded.clear()
            guarded[folder] = self.ask(FOLDER, folder or "/")
        suspect = guarded[folder] or self.sieve.caught(folder, [name])
        if suspect and self.ask(LINK if is_link else question, self.subject):
            raise Guarded(self.subject)

    def _check_move(self, source: Place, target: Place) -> None:
        """A move must neither take a guarded path away nor make one, however deep in a folder it lies."""
        kind = self._mode(source)
        if not kind:
            raise error_of(errno.ENOENT)
        self._check(source[1], source[2], stat.S_ISLNK(kind))
        self._check(target[1], target[2], stat.S_ISLNK(kind) or stat.S_ISLNK(self._mode(target)))
        old, new = (f"{real}/{name.rstrip('/')}" for _, real, name in (source, target))
        pending = [""] if stat.S_ISDIR(kind) and source[2].strip("./") else []
        while pending:
            inner = pending.pop()
            with os.scandir(old + inner) as found:
                entries = {entry.name: entry for entry in found}
            for folder in (old + inner, new + inner):
                for name in self.sieve.caught(folder, list(entries)):
                    if self.ask(LINK if entries[name].is_symlink() else NAME, f"{folder}/{name}"):
                        raise error_of(errno.EACCES)
            pending += [f"{inner}/{name}" for name, entry in entries.items() if entry.is_dir(follow_symlinks=False)]

    def _place_for_new(self, base: int, address: int, is_link: bool, question: bytes = NAME) -> Place:
        _, real, name = place = self._place(base, address)
        if self._mode(place):
            raise error_of(errno.EEXIST)
        self._check(real, name, is_link, question)
        return place

    def _close_held(self) -> None:
        while self.held:
            os.close(self.held.pop())

    def _open_for_now(self, path: str, flags: int, folder: int | None = None) -> int:
        self.held.append(os.open(path, flags, dir_fd=folder))
        return self.held[-1]

    def _read_memory(self, address: int, length: int) -> bytes:
        try:
            return os.pread(self._open_for_now(self.caller + "/mem", os.O_RDONLY), length, address)
        except (OSError, OverflowError):
            raise error_of(errno.EFAULT) from None

    def _read_string(self, address: int) -> str:
        """The string at `address` in the caller's memory."""
        data = self._read_memory(address, _MAX_PATH)
        end = data.find(0)
        if end < 0:
            raise error_of(errno.ENAMETOOLONG)
        return os.fsdecode(data[:end])

    def _base(self, descriptor: int) -> str:
        """The path in /proc of a folder that the caller has open, or of its working directory."""
        descriptor &= 0xFFFFFFFF
        return self.caller + ("/cwd" if descriptor == AT_FDCWD & 0xFFFFFFFF else f"/fd/{descriptor}")

    def _place(self, base: int, address: int) -> Place:
        """The place that a call names by a folder's descriptor and the address of a path."""
        path = self._read_string(address)
        if not path:
            raise error_of(errno.ENOENT)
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
            kind = self._mode(place)
            if (real + "/").startswith("/proc/"):
                if not (follows and stat.S_ISLNK(kind)):
                    raise error_of(errno.EACCES)
                handle = self._open_for_now(name, os.O_PATH, folder)
                real, _slash, name = os.readlink(str(handle), dir_fd=self.own_descriptors).rpartition("/")
                if (real + "/").startswith("/proc/"):
                    raise error_of(errno.EACCES)
                self._check(real, name, False)
                return (self.own_descriptors, real, str(handle)), os.fstat(handle).st_mode
            if not (follows and stat.S_ISLNK(kind)):
                return place, kind
            place = self._locate(os.readlink(name, dir_fd=folder), folder)
        raise error_of(errno.ELOOP)

    def _take_umask(self) -> None:
        os.umask(int(self._caller_status(b"Umask") or b"77", 8))

    def _caller_process(self) -> int:
        if not (number := self._caller_status(b"Tgid")):
            raise error_of(errno.ESRCH)
        return int(number)

    def _caller_status(self, field: bytes) -> bytes:
        status = os.read(self._open_for_now(self.caller + "/status", os.O_RDONLY), 256)
        return status.partition(b"\n" + field + b":")[2].partition(b"\n")[0]

    def _terminal(self) -> str:
        """What /dev/tty is to the caller."""
        device = int(
            os.read(self._open_for_now(self.caller + "/stat", os.O_RDONLY), 512).rpartition(b")")[2].split()[4]
        )
        if not device:
            raise error_of(errno.ENXIO)
        return f"/dev/pts/{os.minor(device)}"

    def _start_opening_pipe(self, folder: int, name: str, flags: int) -> None:
        handle = self._open_for_now(name, os.O_PATH | (flags & os.O_NOFOLLOW), folder)
        # The kernel would let a pipe be written even on a read-only mount.
        if os.fstatvfs(handle).f_flag & os.ST_RDONLY:
            raise error_of(errno.EROFS)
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
