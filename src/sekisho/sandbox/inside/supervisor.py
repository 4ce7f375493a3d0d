"""Serves the calls that the filter hands over, and makes git's changes to a checkout all or nothing.

Git goes on when it cannot replace a file: `git switch` would exit 0 and leave a guarded file stale, and the next
`commit -a` would revert it. So while git holds its index's lock, we note how to take back each change. At the first
refusal we take them all back, and stop git before it writes the index or moves the branch.

A rebase stops at that step, and `git worktree add -b` leaves its new branch. Up to 500 MB can be put back, and nothing
with parallel `checkout.workers`.
"""

from __future__ import annotations

import os
import stat

from .messages import GIT_FILE, HALF_UNDONE, NEW_FOLDER, REMOVAL, UNDONE
from .sockets import Sockets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .seccomp import Listener
    from .sieve import Sieve
    from .writes import Place

MAX_KEPT_BYTES = 500_000_000
_LOCK = "index.lock"
_POINTERS = (".git", "gitdir", "commondir")
_TERMINATE = 15


class Checkout:
    """What one git process has changed. Each change is a path with its earlier mode and content; a new one has none."""

    def __init__(self, git_folder: str) -> None:
        self.git_folder = git_folder
        self.changes: list[tuple[str, int, bytes]] = []
        self.kept_bytes = 0
        self.is_whole = True


class Supervisor(Sockets):
    def __init__(self, listener: Listener, sieve: Sieve, ask: Callable[[bytes, str], int], unix_sockets: bool) -> None:
        super().__init__(listener, sieve, ask, unix_sockets)
        self.checkouts: dict[str, Checkout] = {}  # For each caller that holds an index's lock.
        self.makers: dict[str, str] = {}  # For each git folder that was made here, the caller that made it.

    def _open(self, place: Place, kind: int, flags: int, mode: int) -> int | None:
        _, real, name = place
        if name in _POINTERS and not kind and self.ask(GIT_FILE, f"{real}/{name}"):
            return self.listener.give(self.ticket, os.open(os.devnull, os.O_WRONLY), flags)
        return super()._open(place, kind, flags, mode)

    def _rename(self, source: Place, target: Place, flags: int) -> int:
        _, real, name = target
        is_config = (source[1], source[2], name) == (real, "config.lock", "config")
        if is_config and not flags and self.ask(GIT_FILE, f"{real}/{name}"):
            return 0
        if source[2] == _LOCK:
            self._lock_released(source[1])
        return super()._rename(source, target, flags)

    def _made(self, real: str, name: str) -> None:
        name = name.rstrip("/")
        if name == ".git":
            self.makers[f"{real}/{name}"] = self.caller
        elif name == _LOCK and os.path.lexists(real + "/HEAD"):
            self._lock_released(real)
            self.checkouts[self.caller] = Checkout(real)
        elif checkout := self._checkout_changing(real):
            checkout.changes.append((f"{real}/{name}", 0, b""))

    def _removing(self, place: Place, kind: int) -> None:
        folder, real, name = place
        if name == _LOCK:
            self._lock_released(real)
        elif checkout := self._checkout_changing(real):
            try:
                checkout.changes.append((f"{real}/{name}", kind, self._content(checkout, folder, name, kind)))
            except (OSError, MemoryError):
                checkout.is_whole = False

    def _content(self, checkout: Checkout, folder: int, name: str, kind: int) -> bytes:
        if stat.S_ISLNK(kind):
            return os.fsencode(os.readlink(name, dir_fd=folder))
        handle = self._open_for_now(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, folder)
        size = os.fstat(handle).st_size
        checkout.kept_bytes += size
        if not stat.S_ISREG(kind) or checkout.kept_bytes > MAX_KEPT_BYTES:
            raise MemoryError
        return os.pread(handle, size, 0)

    def _lock_released(self, git_folder: str) -> None:
        self.checkouts = {caller: one for caller, one in self.checkouts.items() if one.git_folder != git_folder}

    def _checkout_changing(self, folder: str) -> Checkout | None:
        """The caller's checkout, if `folder` is among the checked-out files and not git's own."""
        checkout = self.checkouts.get(self.caller)
        if checkout is None or "/.git/" in folder + "/" or (folder + "/").startswith(checkout.git_folder + "/"):
            return None
        return checkout

    def _refused(self, path: str) -> None:
        checkout = self._checkout_changing(path.rpartition("/")[0])
        if checkout is None:
            return
        del self.checkouts[self.caller]
        try:
            self._take_umask()
            os.kill(self._caller_process(), _TERMINATE)  # Git removes its locks on this signal.
        except OSError:
            pass  # It has been killed already.
        changes = checkout.changes[::-1]
        if self.makers.get(checkout.git_folder) == self.caller:  # It is a clone, which is to leave no repository.
            for folder, _, files in os.walk(checkout.git_folder, topdown=False):
                changes += [(path, 0, b"") for path in (*(f"{folder}/{name}" for name in files), folder)]
        for change in changes:
            try:
                self._put_back(*change)
            except OSError:
                checkout.is_whole = False
            self._close_held()
        self.ask(UNDONE if checkout.is_whole else HALF_UNDONE, path)

    def _put_back(self, path: str, kind: int, content: bytes) -> None:
        """Each path is checked again, since another process may have put a link on the way to it."""
        if kind:
            self._make_folders(path.rpartition("/")[0])
        folder, real, name = place = self._locate(path, None)
        if kind:
            self._check(real, name, stat.S_ISLNK(kind))
        if stat.S_ISLNK(kind):
            os.symlink(content, os.fsencode(name), dir_fd=folder)
        elif kind:
            handle = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder)
            with open(handle, "wb") as file:
                os.fchmod(handle, stat.S_IMODE(kind))
                file.write(content)
        elif stat.S_ISDIR(now := self._mode(place)):
            os.rmdir(name, dir_fd=folder)
        elif now:
            self._check(real, name, stat.S_ISLNK(now), REMOVAL)
            os.unlink(name, dir_fd=folder)

    def _make_folders(self, path: str) -> None:
        """Git removes a folder with its last file."""
        if path and not os.path.lexists(path):
            self._make_folders(path.rpartition("/")[0])
            folder, real, name = self._locate(path, None)
            self._check(real, name, False, NEW_FOLDER)
            os.mkdir(name, dir_fd=folder)
