"""The disk as a decision sees it. A subclass can stand in for it.

Only `target`, `kind`, `can_enter`, `entries` and `read` touch the disk.
Paths are absolute and use `/`. A Windows drive is a top-level folder: `C:\\x` is `/c/x`.
"""

from __future__ import annotations

import os
import stat
from posixpath import normpath

from sekisho.disk import globs
from sekisho.places import config_folder, home_folder
from sekisho.syntax.words import TOKEN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Mapping

MAX_LINKS = 40
MAX_PATH = 1000  # under the limit of every system, in characters of up to four bytes on Linux
UNRESOLVED = "/dev/null/unresolved"  # where a loop of links or an over-long path leads: in no working directory
MAX_ENTRIES = 100_000  # how many names one glob or walk may look at; a whole decision gets five times that

FILE, FOLDER, LINK, SPECIAL = "file", "folder", "link", "special"


class CannotLook(Exception):
    """A look at the disk has failed, so what is there is unknown. The message names the path and the cause."""


class TooManyFiles(CannotLook):
    """A glob or walk went past `MAX_ENTRIES`."""


def is_under(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies in it."""
    return path.startswith(folder) and (len(path) == len(folder) or path[len(folder)] == "/" or folder == "/")


def join(folder: str, path: str) -> str:
    """`path` as seen from `folder`, with `.` and `..` resolved in the text alone."""
    if not path or path[0] != "/":
        path = f"{folder}/{path}"
    if "/." not in path and "//" not in path and path[-1] != "/":
        return path
    path = normpath(path)
    return path[1:] if path[:2] == "//" else path


def parent(path: str) -> str:
    return path.rpartition("/")[0] or "/"


def above(path: str) -> Iterator[str]:
    """Each folder above `path`, the nearest first."""
    while path != "/":
        yield (path := parent(path))


def upwards(path: str) -> list[str]:
    """`path`, then each folder above it, as far as a path can be long."""
    return [path, *above(path[:MAX_PATH])]


class World:
    def __init__(self, environ: Mapping[str, str] | None = None, windows: bool = os.name == "nt") -> None:
        self.environ = os.environ if environ is None else environ
        self.windows = windows
        self.home = join("/", self.portable(home_folder(self.environ)))
        self.config_folder = self.portable(config_folder(self.environ))
        self.settled = "/"  # a folder known to have no link in its path, which saves looking again
        self.allowance = float("inf")
        self._targets: dict[str, str | None] | None = None

    def for_decision(self) -> World:
        """A copy that asks only once whether a path is a link, with an allowance of names for `listing` to use up."""
        world = object.__new__(type(self))
        world.environ, world.windows, world.home = self.environ, self.windows, self.home
        world.config_folder, world.settled = self.config_folder, self.settled
        if type(self) is not World:  # copying the dict of every one would make its attributes slow
            vars(world).update(vars(self))
        world.allowance, world._targets = 5 * MAX_ENTRIES, {}
        return world

    def listing(self, folder: str) -> list[tuple[str, str]]:
        """`entries`, for globs and walks. Raises TooManyFiles when the allowance is used up."""
        if self.allowance < 0:
            raise TooManyFiles
        entries = self.entries(folder)
        self.allowance -= len(entries) + 10
        return entries

    def portable(self, path: str) -> str:
        """`path` in our spelling."""
        if ":" not in path and not self.windows:
            return path
        if self.windows:
            path = path.removeprefix("\\\\?\\") if path[5:6] == ":" else path
        if path[1:3] in (":\\", ":/") and path[0].isalpha():
            return "/" + path[0].lower() + path[2:].replace("\\", "/")
        return path.replace("\\", "/") if self.windows else path

    def native(self, path: str) -> str:
        """`path` in the operating system's spelling."""
        if os.name == "nt" and path[1:2].isalpha() and path[2:3] in ("", "/"):
            return f"{path[1]}:/{path[3:]}"
        return path

    def is_network(self, path: str) -> bool:
        """A Windows network or device path. Merely looking at one can send the user's credentials to its host."""
        if self.windows:
            return path[:4].replace("\\", "/").startswith(("//", "/??/"))
        return path.startswith("\\\\")

    def expand_home(self, path: str) -> str:
        return self.home + path[1:] if path == "~" or path[:2] == "~/" else path

    def link(self, path: str) -> str | None:
        """What `path` points to, if it is a symbolic link."""
        return self.target(path) or None

    def target(self, path: str) -> str | None:
        """Like `link`, but "" where there is nothing at all, so that nothing can lie under it either."""
        try:
            return self.portable(os.readlink(self.native(path) if self.windows else path))
        except FileNotFoundError:
            return ""
        except (OSError, ValueError):
            return self._cygwin_link(path) if self.windows else None

    def _cygwin_link(self, path: str) -> str | None:
        """Cygwin and Git Bash can keep a link in a plain file."""
        data = self.read(path, 8192) or b""
        if not data.startswith(b"!<symlink>"):
            return None
        target = data[10:].decode("utf-16" if data[10:12] == b"\xff\xfe" else "utf-8", "replace")
        return self.portable(target.partition("\0")[0].removeprefix("/cygdrive")) or None

    def kind(self, path: str) -> str | None:
        """FILE, FOLDER or SPECIAL, after links; None if there is nothing."""
        try:
            mode = os.stat(self.native(path) if self.windows else path).st_mode
        except (OSError, ValueError):
            return None
        return FOLDER if stat.S_ISDIR(mode) else FILE if stat.S_ISREG(mode) else SPECIAL

    def can_enter(self, folder: str) -> bool:
        return os.access(self.native(folder) + "/.", os.X_OK)

    def entries(self, folder: str) -> list[tuple[str, str]]:
        """Each name in `folder`, with FILE, FOLDER or LINK."""
        try:
            with os.scandir(self.native(folder)) as found:
                return [(e.name, LINK if e.is_symlink() else FOLDER if e.is_dir() else FILE) for e in found]
        except (OSError, ValueError):
            return []

    def read(self, path: str, limit: int = 1_000_000) -> bytes | None:
        """The start of a regular file."""
        if self.kind(path) != FILE:
            return None
        try:
            with open(self.native(path), "rb") as file:
                return file.read(limit)
        except OSError:
            return None

    def text(self, path: str, limit: int = 1_000_000) -> str | None:
        data = self.read(path, limit)
        return None if data is None else data.decode("utf-8-sig", "replace")

    def real(self, path: str, cwd: str = "/") -> str:
        return self.trail(path, cwd)[-1]

    def kind_of(self, path: str, cwd: str) -> str | None:
        """`kind`, of a path as a command gives it."""
        trail = None if self.is_network(path) else self.trail(self.portable(path), cwd, existing=True)
        return self.kind(trail[-1]) if trail else None

    def trail(self, path: str, cwd: str, existing: bool = False) -> tuple[str, ...]:
        """Every name that `path` goes by: as written first, then after each link. `cwd` has no links in it.

        With `existing`, it may have no name at all when nothing is there.
        """
        trail = [join(cwd, path)]
        if len(path) > MAX_PATH:
            return (*(self.trail(trail[0], cwd) if len(trail[0]) <= MAX_PATH else trail), UNRESOLVED)
        here = cwd
        if path and path[0] == "/":
            here = self.settled if is_under(path, self.settled) else "/"
            path = path[len(here) :]
        here = here.rstrip("/")
        pending = path.split("/")
        pending.reverse()
        targets = {} if self._targets is None else self._targets
        while pending:
            name = pending.pop()
            if name == "..":
                here = here.rpartition("/")[0]
            elif name and name != ".":
                inner = f"{here}/{name}"
                if len(inner) >= MAX_PATH or len(trail) > MAX_LINKS:
                    return (*trail, UNRESOLVED)
                if name == "cwd" and here.startswith("/proc/"):
                    target: str | None = cwd  # the shell's directory, not ours
                elif inner in targets:
                    target = targets[inner]
                else:
                    target = targets[inner] = self.target(inner)
                if not target:
                    if target is not None and len(trail) == 1 and ".." not in path:
                        return () if existing else (trail[0],)
                    here = inner
                    continue
                pending += target.split("/")[::-1]
                here = "" if target[:1] == "/" else here
                trail.append(join(here or "/", "./" + "/".join(reversed(pending))))
        if (here or "/") != trail[-1]:
            trail.append(here or "/")
        return tuple(trail)

    def glob(self, pattern: str, cwd: str, hidden: bool = False, planned: Collection[str] = ()) -> list[str]:
        """What the shell makes of `pattern`, counting `planned` files as present. `**/` descends, as in zsh."""
        found = [""]
        segments = pattern.split("/")
        left = MAX_ENTRIES
        for index, segment in enumerate(segments):
            slash = "/" if index < len(segments) - 1 else ""
            if not globs.has_wildcard(segment):
                found = [start + globs.unescape(segment) + slash for start in found]
                continue
            matches = globs.matcher(segment)
            dots = hidden or segment.startswith((".", "\\."))
            descends = segment == "**" and bool(slash)
            starts, found = found, found.copy() if descends else []
            for start in starts:
                folder = self.real(start or ".", cwd)
                names = dict(self.listing(folder))
                left -= len(names) + len(planned)
                if left < 0:
                    raise TooManyFiles
                for path in planned:
                    if path != folder and is_under(path, folder):
                        names.setdefault(path[len(folder) :].lstrip("/").partition("/")[0], LINK)
                if segment[:1] == ".":
                    names[".."] = LINK  # shells before bash 5.2 match it
                for name, kind in names.items():
                    if (dots or name[0] != ".") and (matches(name) or TOKEN in name) and not (slash and kind == FILE):
                        found.append(start + name + slash)
                        if descends and kind == FOLDER:
                            starts.append(found[-1])
        if not globs.has_wildcard(segments[-1]):
            kinds = (FOLDER, FILE, SPECIAL) if segments[-1] else (FOLDER,)
            paths = ((name, self.real(name, cwd)) for name in found)
            found = [name for name, path in paths if name and (path in planned or self.kind(path) in kinds)]
        return sorted(found)
