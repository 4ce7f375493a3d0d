"""The disk as a decision sees it. A subclass can stand in for it.

What must hold:
- Only `target`, `kind`, `can_enter`, `entries` and `read` touch the disk.
- A look that fails raises CannotLook. It never passes for an empty folder or a missing file, since a rule would then
  find nothing to match.
- What is closed to our user counts as absent, because a command of the same user cannot reach it either. Such a
  folder is noted in `World.closed`, for the sake of commands that run as someone else or change permissions first.
- Paths are absolute and use `/`. A Windows drive is a top-level folder: `C:\\x` is `/c/x`.
"""

from __future__ import annotations

import errno
import os
import stat
from enum import StrEnum
from posixpath import normpath

from sekisho.disk import globs
from sekisho.places import config_folder, home_folder
from sekisho.syntax.sketch import TOKEN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Mapping

MAX_LINKS = 40
MAX_NAME = 255
MAX_PATH = 1000  # This is under the limit of every system, in characters of up to four bytes on Linux.
MAX_ENTRIES = 500_000  # One glob or walk may look at this many names.
WALKS_PER_DECISION = 4  # A whole decision may look at this many times as many.
UNRESOLVED = "/dev/null/unresolved"  # A loop of links or an over-long path leads here, to no working directory.

_FOLDER_COST = 4  # Opening a folder takes about as long as reading this many names.
# EINVAL is the answer for a name that Windows does not allow, and for reading a link that is none.
_NOT_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG, errno.ELOOP, errno.EINVAL)


class Kind(StrEnum):
    FILE = "file"
    FOLDER = "folder"
    LINK = "link"
    SPECIAL = "special"  # a device, a pipe or a socket


# A walk tests the kind of every name, and a global is quicker to reach than a member of an enum.
FILE, FOLDER, LINK, SPECIAL = Kind.FILE, Kind.FOLDER, Kind.LINK, Kind.SPECIAL


# macOS shows the whole disk again under each of these folders, though they are no links.
_ROOT_ALIASES = ("/system/volumes/data", "/.nofollow")


class CannotLook(OSError):
    """A look at the disk has failed, so what is there is unknown. The message names the path and the cause."""


class TooManyFiles(CannotLook):
    """A glob or walk went past `MAX_ENTRIES`, or a decision past its allowance."""

    def __str__(self) -> str:
        return "there are too many files to look through"


def is_under(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies in it."""
    return path.startswith(folder) and (len(path) == len(folder) or path[len(folder)] == "/" or folder == "/")


def join(folder: str, path: str) -> str:
    """`path` as seen from `folder`, with `.` and `..` resolved in the text alone."""
    if not path or path[0] != "/":
        path = f"{folder}/{path}"
    if "./" not in path and "//" not in path and path[-1] not in "./":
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


def _kind_of(entry: os.DirEntry[str]) -> Kind:
    """The kind of an entry that is no regular file."""
    if entry.is_symlink():
        return LINK
    return FOLDER if entry.is_dir() else SPECIAL


class World:
    """The disk and the environment that a gate sees. `World(environ)` gives it another home folder, as in a test."""

    is_remote = False  # The tools run on another disk, so every look fails.
    may_hide_links = False  # A name may be a link though `target` finds none.

    def __init__(self, environ: Mapping[str, str] | None = None, windows: bool = os.name == "nt") -> None:
        self.environ = os.environ if environ is None else environ
        self.windows = windows
        self.home = join("/", self.portable(home_folder(self.environ)))
        self.config_folder = self.portable(config_folder(self.environ))
        self.settled = "/"  # This folder is known to have no link in its path, which saves looking again.
        self.allowance = float("inf")
        self.closed: list[str] = []  # The folders that a glob or walk had no permission to list.
        self.git_answers: dict[object, bytes] | None = None  # Only a copy, whose life is short, keeps what git said.
        self._targets: dict[str, str | None] | None = None

    def for_decision(self) -> World:
        """A copy that asks only once whether a path is a link, with an allowance of names for `listing` to use up."""
        world = object.__new__(type(self))
        world.environ, world.windows, world.home = self.environ, self.windows, self.home
        world.config_folder, world.settled = self.config_folder, self.settled
        if type(self) is not World:  # Only a subclass needs this, and it makes every later attribute slower to reach.
            vars(world).update(vars(self))
        world.allowance, world.closed, world._targets = WALKS_PER_DECISION * MAX_ENTRIES, [], {}
        world.git_answers = {}
        return world

    def as_it_stands(self) -> World:
        """A copy for judging many past calls, during which the disk is taken not to change."""
        return _Unchanging(self.environ, self.windows)

    def with_allowance(self, names: int) -> World:
        """A copy for a quick look, which raises TooManyFiles soon after it has listed this many names."""
        world = self.for_decision()
        world.allowance, world.closed = names, self.closed
        return world

    def as_if_empty(self) -> World:
        """For a remote disk, a copy that finds nothing. It may only be used to find what denies a call."""
        raise NotImplementedError

    def listing(self, folder: str) -> list[tuple[str, Kind]]:
        """`entries`, for globs and walks. Raises TooManyFiles when the allowance is used up."""
        if self.allowance < 0:
            raise TooManyFiles
        entries = self.entries(folder)
        self.allowance -= len(entries) + _FOLDER_COST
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

    @property
    def shell_home(self) -> str:
        """What `~` is to bash. Git Bash takes `HOME` where that is set, while `home` is the Windows profile."""
        if self.windows and (folder := self.environ.get("HOME")):
            return join("/", self.portable(folder))
        return self.home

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
        except (OSError, ValueError) as error:
            self._raise_unless_absent(path, error)
            return self._cygwin_link(path) if self.windows else None

    def _raise_unless_absent(self, path: str, error: OSError | ValueError) -> None:
        """A ValueError is about a name that no file can have, such as one with a null character."""
        if isinstance(error, OSError) and error.errno not in _NOT_THERE and error.errno != errno.EACCES:
            raise CannotLook(f"{path}: {error.strerror}") from error

    def _cygwin_link(self, path: str) -> str | None:
        """Cygwin and Git Bash can keep a link in a plain file."""
        data = self.read(path, 8192) or b""
        if not data.startswith(b"!<symlink>"):
            return None
        target = data[10:].decode("utf-16" if data[10:12] == b"\xff\xfe" else "utf-8", "replace")
        return self.portable(target.partition("\0")[0].removeprefix("/cygdrive")) or None

    def kind(self, path: str) -> Kind | None:
        """FILE, FOLDER or SPECIAL, after links; None if there is nothing."""
        try:
            mode = os.stat(self.native(path) if self.windows else path).st_mode
        except (OSError, ValueError) as error:
            self._raise_unless_absent(path, error)
            return None
        if stat.S_ISDIR(mode):
            return FOLDER
        return FILE if stat.S_ISREG(mode) else SPECIAL

    def ignores_case(self, path: str) -> bool:
        """Whether the filesystem at `path` takes names in any letter case. An existing name above it is tried."""
        for folder in upwards(path):
            above_it, _, name = folder.rpartition("/")
            if name.swapcase() != name and self.kind(folder):
                return self.kind(f"{above_it}/{name.swapcase()}") is not None
        return self.windows

    def can_enter(self, folder: str) -> bool:
        """Whether `cd` would succeed. Looking up `.` in a folder takes the same permission."""
        return self.kind(folder + "/.") is FOLDER

    def entries(self, folder: str) -> list[tuple[str, Kind]]:
        """Each name in `folder`, with its kind. Links are not followed."""
        try:
            with os.scandir(self.native(folder)) as found:
                return [(one.name, FILE if one.is_file(follow_symlinks=False) else _kind_of(one)) for one in found]
        except (OSError, ValueError) as error:
            self._raise_unless_absent(folder, error)
            if isinstance(error, OSError) and self._is_within_reach(folder, error):
                raise CannotLook(f"{folder}: {error.strerror}") from error
            if isinstance(error, PermissionError) and self._targets is not None:  # Only a decision's copy keeps notes.
                self.closed.append(folder)
            return []

    def _is_within_reach(self, folder: str, error: OSError) -> bool:
        """Whether a command could open files in a folder that we failed to list."""
        if error.errno == errno.ENAMETOOLONG:  # `grep -r` goes down one name at a time, so no path is too long for it.
            return all(len(name) <= MAX_NAME for name in folder.split("/"))
        return error.errno == errno.EACCES and self.can_enter(folder)  # Its files open for whoever knows their names.

    def read(self, path: str, limit: int = 1_000_000) -> bytes | None:
        """The start of a regular file, or None if there is none."""
        if self.kind(path) != FILE:
            return None
        try:
            with open(self.native(path), "rb") as file:
                return file.read(limit)
        except OSError as error:
            self._raise_unless_absent(path, error)
            return None

    def text(self, path: str, limit: int = 1_000_000) -> str | None:
        data = self.read(path, limit)
        return None if data is None else data.decode("utf-8-sig", "replace")

    def real(self, path: str, cwd: str = "/") -> str:
        return self.trail(path, cwd)[-1]

    def kind_of(self, path: str, cwd: str) -> Kind | None:
        """`kind`, of a path as a command gives it."""
        trail = None if self.is_network(path) else self.trail(self.portable(path), cwd, existing=True)
        return self.kind(trail[-1]) if trail else None

    def trail(self, path: str, cwd: str, existing: bool = False) -> tuple[str, ...]:
        """Every name that `path` goes by: as written first, then after each link. `cwd` has no links in it.

        With `existing`, it may have no name at all when nothing is there.
        """
        written = join(cwd, path)
        if len(path) > MAX_PATH:
            shortened = self.trail(written, cwd) if len(written) <= MAX_PATH else (written,)
            return (*shortened, UNRESOLVED)
        start = cwd
        if path[:1] == "/":
            start = self.settled if is_under(path, self.settled) else "/"
            path = path[len(start) :]
        trail = self._follow_links(written, start, path, cwd)
        return trail if trail or existing else (written,)

    def _follow_links(self, written: str, start: str, path: str, cwd: str) -> tuple[str, ...]:
        """The trail of `path` from `start`, one name at a time. It is empty if nothing is there and no link was met."""
        trail = [written]
        here = start.rstrip("/")
        pending = path.split("/")[::-1]
        while pending:
            name = pending.pop()
            if name == "..":
                here = here.rpartition("/")[0]
            if name in ("", ".", ".."):
                continue
            inner = f"{here}/{name}"
            if len(inner) >= MAX_PATH or len(trail) > MAX_LINKS:
                return (*trail, UNRESOLVED)
            # /proc/self/cwd is the shell's directory, which need not be ours.
            target = cwd if name == "cwd" and here.startswith("/proc/") else self._remembered_target(inner)
            if target:
                pending += target.split("/")[::-1]
                here = "" if target[0] == "/" else here
                trail.append(join(here or "/", "./" + "/".join(reversed(pending))))
            elif target == "" and len(trail) == 1 and ".." not in path:
                return ()
            else:
                here = inner
        if (here or "/") != trail[-1]:
            trail.append(here or "/")
        return tuple(trail)

    def _remembered_target(self, path: str) -> str | None:
        if path.lower() in _ROOT_ALIASES:
            return "/"
        if self._targets is None:
            return self.target(path)
        if path not in self._targets:
            self._targets[path] = self.target(path)
        return self._targets[path]

    def glob(self, pattern: str, cwd: str, hidden: bool = False, planned: Collection[str] = ()) -> list[str]:
        """What the shell makes of `pattern`, counting `planned` files as present. `**/` descends, as in zsh."""
        return _Glob(self, cwd, hidden, planned).expand(pattern)


class _Unchanging(World):
    """All its decisions share what git has said."""

    def __init__(self, environ: Mapping[str, str], windows: bool) -> None:
        super().__init__(environ, windows)
        self.git_answers = {}

    def for_decision(self) -> World:
        world = super().for_decision()
        world.git_answers = self.git_answers
        return world


class _Glob:
    """The expansion of one pattern, a segment at a time."""

    def __init__(self, world: World, cwd: str, hidden: bool, planned: Collection[str]) -> None:
        self._world = world
        self._cwd = cwd
        self._hidden = hidden
        self._planned = planned
        self._names_left = MAX_ENTRIES
        self._listed: dict[str, dict[str, Kind]] = {}  # `**/*.ts` goes through each folder twice.
        self._real_paths: dict[str, str] = {}

    def expand(self, pattern: str) -> list[str]:
        *folders, last = pattern.split("/")
        found = [""]
        for segment in folders:
            found = self._step(found, segment, "/")
        found = self._step(found, last, "")
        if not globs.has_wildcard(last):
            found = [name for name in found if name and self._exists(name)]
        return sorted(found)

    def _step(self, starts: list[str], segment: str, slash: str) -> list[str]:
        """Each of `starts` with each name that `segment` matches there. `slash` follows a segment for a folder."""
        if not globs.has_wildcard(segment):
            return [start + globs.unescape(segment) + slash for start in starts]
        matches = globs.matcher(segment)
        takes_hidden = self._hidden or segment.startswith((".", "\\."))
        descends = segment == "**" and bool(slash)
        found = starts.copy() if descends else []
        for start in starts:
            names = self._names_in(start)
            if segment[0] == ".":
                names = {**names, "..": LINK}  # Shells before bash 5.2 match it.
            for name, kind in names.items():
                if (slash and kind in (FILE, SPECIAL)) or (name[0] == "." and not takes_hidden):
                    continue
                if matches(name) or TOKEN in name:
                    found.append(start + name + slash)
                    if descends and kind is FOLDER:
                        starts.append(found[-1])
        return found

    def _names_in(self, start: str) -> dict[str, Kind]:
        """A planned name counts as a link, since it could turn out to be a file or a folder."""
        if start in self._listed:
            return self._listed[start]
        folder = self._real_paths[start] = self._real_path(start)
        names = self._listed[start] = dict(self._world.listing(folder))
        self._names_left -= len(names) + len(self._planned)
        if self._names_left < 0:
            raise TooManyFiles
        for path in self._planned:
            if path != folder and is_under(path, folder):
                names.setdefault(path[len(folder) :].lstrip("/").partition("/")[0], LINK)
        return names

    def _real_path(self, start: str) -> str:
        """A folder that was seen in a listing is no link, so it needs no further look."""
        before, slash, name = start[:-1].rpartition("/")
        if self._listed.get(before + slash, {}).get(name) is FOLDER and len(start) < MAX_PATH // 2:
            return f"{self._real_paths[before + slash].rstrip('/')}/{name}"
        return self._world.real(start or ".", self._cwd)

    def _exists(self, name: str) -> bool:
        path = self._world.real(name, self._cwd)
        if path in self._planned:
            return True
        kind = self._world.kind(path)
        return kind is FOLDER if name.endswith("/") else kind is not None
