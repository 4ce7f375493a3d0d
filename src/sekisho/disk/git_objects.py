"""What undo asks git: which content its commits and its index hold, and the objects themselves.

As in `sekisho.disk.git`, git starts no program and contacts no host. Only `GitWriter` writes anything.
"""

from __future__ import annotations

import os

from sekisho.disk.git import Git, GitRefused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

STASH = "refs/stash"
SUBMODULE = 0o160000
CONFLICT = (-1, "")

_MODIFIED, _UNTRACKED = "C", "?"  # The tags of `ls-files -v`. A file that is assumed unchanged has a small letter.
_MAX_PATHSPECS = 200  # With more names than this, it is quicker to list everything.


class Ref:
    """A branch, a detached HEAD or one stash, with its commit. `label` is what a person knows it by."""

    __slots__ = ("name", "commit", "label")

    def __init__(self, name: str, commit: str, label: str = "") -> None:
        self.name = name
        self.commit = commit
        self.label = label or name.removeprefix("refs/heads/")


class GitObjects(Git):
    """Names are literal, and start at the repository's root."""

    def commit_of(self, revision: str) -> str | None:
        try:
            return self.resolve([revision + "^{commit}"])[0]
        except (GitRefused, IndexError):
            return None

    def head(self) -> Ref | None:
        """The current branch, or HEAD if it is detached. None before the first commit."""
        commit = self.commit_of("HEAD")
        return Ref(self._lines(["rev-parse", "--symbolic-full-name", "HEAD"])[0], commit) if commit else None

    def refs(self) -> dict[str, str]:
        lines = self._lines(["for-each-ref", "--format=%(refname) %(objectname)"])
        return {name: commit for name, _, commit in (line.partition(" ") for line in lines)}

    def stashes(self) -> list[Ref]:
        """The newest first."""
        if not self.commit_of(STASH):
            return []
        lines = self._lines(["rev-list", "--walk-reflogs", "--format=%H %s", STASH, "--"])
        entries = (line.partition(" ") for line in lines if not line.startswith("commit "))
        return [Ref(STASH, commit, message) for commit, _, message in entries]

    def committed(self, names: Sequence[str]) -> dict[str, tuple[int, str]]:
        """The mode and the hash of each file of HEAD at or under these names, and perhaps of others."""
        try:
            lines = self._records(["ls-tree", "-r", "-z", "--full-tree", "HEAD", "--", *_few(names, ":(literal)")])
        except GitRefused:
            return {}
        return {name: (int(mode, 8), blob) for (mode, _, blob), name in lines}

    def indexed(self, names: Sequence[str]) -> dict[str, tuple[int, str]]:
        """The same for the index. A file with a conflict has CONFLICT."""
        lines = self._records(["ls-files", "--stage", "-z", "--full-name", "--", *(_few(names) or [":/"])])
        return {name: (int(mode, 8), blob) if stage == "0" else CONFLICT for (mode, blob, stage), name in lines}

    def ignoring(self, folders: Sequence[str]) -> list[str]:
        """Those of `folders` in which a new file of any name would be ignored. Ask from the root."""
        probes = {f"./{folder}/any name": folder for folder in folders}
        try:
            found = self._run(["check-ignore", "--no-index", "-z", "--stdin"], os.fsencode("\0".join(probes)))
        except GitRefused:  # This is also its answer when nothing is ignored.
            return []
        return [probes[probe] for probe in os.fsdecode(found).split("\0") if probe in probes]

    def not_ignored(self, folders: Sequence[str]) -> list[str]:
        """The files in `folders` that are tracked or that git would offer to add, and perhaps others."""
        return self._files(["--cached", "--others", "--exclude-standard"], _few(folders))

    def unlike_index(self, pathspecs: Sequence[str], untracked_too: bool) -> list[str]:
        """The files that are `modified`, and those whose changes git has been told not to look for."""
        options = ["-v", "--cached", "--modified", *(["--others", "--exclude-standard"] if untracked_too else [])]
        lines = self._files(options, pathspecs, self._without_filters())
        return [line[2:] for line in lines if line[0] in (_MODIFIED, _UNTRACKED) or line[0].islower()]

    def others(self, pathspecs: Sequence[str], ignored_too: bool) -> list[str]:
        """Like `untracked`, but a folder with no tracked file is one path, which ends in a slash."""
        return self._files(["--others", "--directory", *([] if ignored_too else ["--exclude-standard"])], pathspecs)

    def has_more(self, commit: str, held: Iterable[str]) -> bool:
        """Whether `commit` is missing from the history of those that are `held`."""
        return bool(self._run(["rev-list", "-1", "--stdin"], _range([commit], held)))

    def is_whole(self, commit: str) -> bool:
        """Whether the repository has the commit, with all its files and all its history."""
        try:
            self._run(["rev-list", "--objects", "--quiet", "--stdin", "--not", "--all"], _range([commit], ()))
        except GitRefused:
            return False
        return True

    def pack(self, wanted: Iterable[str], held: Iterable[str]) -> bytes:
        """A pack of these commits and blobs, without what the `held` commits reach."""
        return self._run(["pack-objects", "--revs", "--stdout", "-q", "--threads=1"], _range(wanted, held))

    def blobs(self, hashes: Sequence[str]) -> dict[str, bytes]:
        """The content of those that the repository has."""
        output = self._run(["cat-file", "--batch"], _range(hashes, ()))
        found, position = {}, 0
        while position < len(output):
            end = output.index(b"\n", position)
            name, *kind_and_size = output[position:end].decode().split()
            position = end + 1
            if len(kind_and_size) == 2:
                found[name] = output[position : position + int(kind_and_size[1])]
                position += len(found[name]) + 1
        return found

    def _lines(self, arguments: list[str]) -> list[str]:
        return os.fsdecode(self._run(arguments)).split("\n")[:-1]

    def _records(self, arguments: list[str]) -> list[tuple[list[str], str]]:
        lines = (line.partition("\t") for line in os.fsdecode(self._run(arguments)).split("\0")[:-1])
        return [(fields.split(), name) for fields, _, name in lines]


class GitWriter(GitObjects):
    """Puts things back when a person restores them. It writes to the repository, but still starts no program."""

    def unpack(self, pack: bytes) -> None:
        self._run(["index-pack", "--stdin"], pack)

    def stage(self, entries: Iterable[tuple[str, int, str]]) -> None:
        """Each entry is a name, a mode and a hash. With the mode 0, the name leaves the index."""
        no_hash = "0" * len(self._run(["hash-object", "--stdin"]).strip())
        lines = "".join(f"{mode:o} {blob or no_hash}\t{name}\0" for name, mode, blob in entries)
        self._run(["update-index", "-z", "--index-info"], os.fsencode(lines), self._without_filters())

    def point(self, ref: Ref) -> None:
        """A stash goes on top of the list."""
        message = ref.label if ref.name == STASH else "undo"
        self._run(["update-ref", "--no-deref", "--create-reflog", "-m", message, ref.name, ref.commit])


def _few(names: Sequence[str], magic: str = ":(top,literal)") -> list[str]:
    """Pathspecs for the names, or none if there are many or the root is among them."""
    return [] if len(names) > _MAX_PATHSPECS or "" in names else [magic + name for name in names]


def _range(wanted: Iterable[str], held: Iterable[str]) -> bytes:
    return "".join([*(f"{name}\n" for name in wanted), *(f"^{name}\n" for name in held)]).encode()
