"""Lets `git init`, `clone`, `worktree add` and branch tracking work, though no command can write what controls git.

A repository's configuration can name programs, and its pointer files can name another configuration. Both take effect
when the user next runs git, outside the sandbox. So Sekisho writes these files itself: a pointer with the only content
that is right, and a configuration only if it differs from the last in settings that are known to run nothing.

New repositories use no template. Submodules and bare repositories can be made only in `$TMPDIR`. A branch can be set to
track another. In a repository that this sandbox has made, remotes and the user's name can be set too.
"""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from sekisho.disk.repository import Repository
from sekisho.disk.world import is_under, parent
from sekisho.sandbox.inside.messages import LINK, NEW_FOLDER, REMOVAL

if TYPE_CHECKING:
    from sekisho.sandbox.guard import PathGuard

_MAX_CONFIG_BYTES = 1_000_000
_HEADER = re.compile(r'\[([a-z]+)( "[^"\\\0\r]+")?\]')
_WORD = r"[^\s\"\\;#\0]+"
# For each section, the lines that may come and go in any repository, and those in one that the sandbox has made.
_TRACKING = {"branch": rf"merge = refs/{_WORD}|rebase = true"}
_SETTING_UP = {
    "branch": _TRACKING["branch"],
    "core": r"repositoryformatversion = [01]|bare = false|(?:filemode|logallrefupdates|ignorecase|symlinks) = \w+",
    "extensions": r"objectformat = \w+|refstorage = \w+",
    "remote": rf"url = (?!-|.*::)[^\"\\;#\0\r]+|(?:fetch|tagOpt|promisor|partialclonefilter) = {_WORD}",
    "user": r"(?:name|email) = [^\"\\;#\0\r]+",
}


class GitWrites:
    def __init__(self) -> None:
        self._made: set[str] = set()  # The git folders, worktrees' records and `.git` files that were made here.
        self._new_worktree: str | None = None  # The record that `git worktree add` is filling in.

    def excuses(self, guard: PathGuard, kind: bytes, path: str, is_refused: bool) -> bool:
        """Whether a change that `is_refused` may be made all the same."""
        folder, name = os.path.split(path)
        if kind == NEW_FOLDER and not is_refused and _is_worktree_record(guard, path):
            self._made.add(path)
            self._new_worktree = path
        if not (is_refused and guard.is_only_gits(path)):
            return False
        if kind == NEW_FOLDER and name == ".git" and _may_become_checkout(guard, folder):
            self._made.add(path)
            return True
        if kind == LINK:  # `git init` makes and removes such a link, to see whether links work.
            return folder in self._made and re.fullmatch(r"t[A-Za-z0-9]{6}", name) is not None
        return kind == REMOVAL and (path in self._made or (folder in self._made and name != "hooks"))

    def write(self, guard: PathGuard, path: str) -> bool:
        """Write one of git's control files in its place. False leaves the call to the ordinary checks."""
        folder, name = os.path.split(path)
        if not guard.is_only_gits(path):
            return False
        with suppress(OSError, UnicodeError):
            if name == "config":
                return self._replace_config(guard, folder)
            if name == ".git":
                return self._link_worktree(guard, folder)
            if folder == self._new_worktree:
                if name == "commondir":
                    _write_file(folder, name, b"../..\n")
                return True  # `gitdir` is written when the worktree's place is known.
        return False

    def _link_worktree(self, guard: PathGuard, checkout: str) -> bool:
        record = self._new_worktree
        if not record or os.path.lexists(record + "/gitdir") or os.listdir(checkout):
            return False
        if "\n" in checkout + record or not _may_become_checkout(guard, checkout):
            return False
        _write_file(record, "gitdir", os.fsencode(f"{checkout}/.git\n"))
        _write_file(checkout, ".git", os.fsencode(f"gitdir: {record}\n"))
        self._made.add(checkout + "/.git")
        return True

    def _replace_config(self, guard: PathGuard, folder: str) -> bool:
        """Git has written `config.lock`. A copy takes its place, since the writer may still have it open."""
        if not (folder == guard.git_folder or folder.endswith("/.git")) or is_under(folder, guard.scratch):
            return False
        if not guard.in_git_folder(folder):
            return False
        with _opened(folder) as handle:
            new, mode = _read(handle, "config.lock")
            old = _read(handle, "config")[0] if os.path.lexists(folder + "/config") else ""
            harmless = _SETTING_UP if folder in self._made else _TRACKING
            if re.search(r"\\\r?\n", new) or list(_other_lines(old, harmless)) != list(_other_lines(new, harmless)):
                return False
            _write_file(folder, "config", new.encode(), mode)
            os.unlink("config.lock", dir_fd=handle)
        return True


def _is_worktree_record(guard: PathGuard, path: str) -> bool:
    git_folder, name = os.path.split(parent(path))
    is_git_folder = git_folder == guard.git_folder or git_folder.endswith("/.git")
    return name == "worktrees" and is_git_folder and guard.in_git_folder(git_folder)


def _may_become_checkout(guard: PathGuard, folder: str) -> bool:
    """A repository's root decides which settings apply, so no folder of an existing project may become one."""
    if guard.in_git_folder(folder):
        return False
    if Repository.around(guard.world, folder) is None:
        return True
    with suppress(OSError):
        return not os.listdir(folder) and not is_under(guard.start, folder)
    return False


def _other_lines(config: str, harmless: dict[str, str]) -> Iterator[tuple[str, str]]:
    """The lines that are not `harmless`, each with its section. A line in a form that git does not write is one."""
    remotes = [".", *re.findall(r'(?m)^\[remote "([\w.-]+)"\]$', config)]
    header = section = ""
    for line in config.split("\n"):
        if found := _HEADER.fullmatch(line):
            header, section = line, found[1]
        elif "[" in line and not re.match(r"\s*[A-Za-z#;]", line):
            header, section = line, ""
            yield header, line
        elif section == "branch" and line.startswith("\tremote = "):
            # Any other word would be a path, and a push to a repository there would run its hooks.
            if line.removeprefix("\tremote = ") not in remotes:
                yield header, line
        elif line and not (section in harmless and re.fullmatch(rf"\t(?:{harmless[section]})", line)):
            yield header, line


@contextmanager
def _opened(folder: str) -> Iterator[int]:
    """We work outside the sandbox's mounts, so no link may have been put on the way."""
    handle = os.open(folder, os.O_PATH | os.O_DIRECTORY)
    try:
        if os.readlink(f"/proc/self/fd/{handle}") != folder:
            raise PermissionError(folder)
        yield handle
    finally:
        os.close(handle)


def _read(folder: int, name: str) -> tuple[str, int]:
    """A file's text and permissions."""
    with open(os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder), "rb") as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode) or status.st_size > _MAX_CONFIG_BYTES:
            raise PermissionError(name)
        return file.read(_MAX_CONFIG_BYTES).decode(), status.st_mode & 0o664


def _write_file(folder: str, name: str, content: bytes, mode: int = 0o644) -> None:
    """No command can open the draft meanwhile, since the filter waits for our answer."""
    draft = f"{name}.{os.urandom(8).hex()}"
    with _opened(folder) as handle:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode, dir_fd=handle), "wb") as file:
            file.write(content)
        os.replace(draft, name, src_dir_fd=handle, dst_dir_fd=handle)
