"""The files that a git command would print or stage without naming them.

Like every `Tree`, these may take in more than the command does, never less, and git is not asked until a rule needs the
members. Git refuses a revision that it does not know, which an earlier command on the line may yet make. All that git
knows then stands in for it, and the tree becomes a guess.

A filter such as `--author` or `-S` is not worked out, so it too makes the tree a guess. No tree sees submodules, what a
`fetch` on the same line brings, or the earlier names of a file under `--follow`.
"""

from __future__ import annotations

from enum import StrEnum

from sekisho.disk import globs
from sekisho.disk.git import EVERY_COMMIT, Git, GitRefused
from sekisho.disk.walk import Tree, names_under
from sekisho.disk.world import FILE, join

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sekisho.disk.pathset import Guide
    from sekisho.disk.walk import Entry
    from sekisho.disk.world import World

_MAX_PATHSPECS = 100  # Git tries each pathspec on each file, so with more it is quicker to compare them all.


class Group(StrEnum):
    TRACKED = "tracked"
    MODIFIED = "modified"  # Deleted files are among them.
    UNTRACKED = "untracked"
    IGNORED = "ignored"  # The other untracked files come with them.


TRACKED, MODIFIED, UNTRACKED, IGNORED = Group


class GitTree(Tree):
    """`pathspecs` are the command's own, which git reads from `cwd`."""

    advice = "':!*{}'"
    folder_advice = "':!*{}/*'"
    needs_dashes = False  # Whether the advised pathspecs must come after `--`.
    is_guess = False  # Whether it is known to hold more than the command takes in.

    def __init__(self, cwd: str, pathspecs: Sequence[str] = ()) -> None:
        super().__init__()
        self.cwd = cwd
        self.pathspecs = pathspecs

    def members(self, world: World, root: str, guide: Guide | None = None) -> Iterator[Entry]:
        git = Git.around(world, self.cwd)
        if git is None:
            return
        top = git.repository.root
        try:
            paths = self.paths(git, guide if root == top else None)
        except GitRefused:
            self.is_guess = True
            paths = Known(self.cwd, self.pathspecs).paths(git, None)
        for name in names_under(root, top, dict.fromkeys(paths), guide):
            yield name, FILE

    def options_to_skip(self, files: Sequence[str], folders: Sequence[str]) -> str:
        options = super().options_to_skip(files, folders)
        return f"-- {options}" if self.needs_dashes else options

    def paths(self, git: Git, guide: Guide | None) -> list[str]:
        """The paths from the repository's root. Those that the `guide` rules out may be left out."""
        raise NotImplementedError

    def _modified(self, git: Git, guide: Guide | None) -> list[str]:
        """Comparing working files is the slow part, so only those that a rule could match are compared."""
        if guide is None:
            return git.modified(self.pathspecs)
        suspects = guide.among(git.tracked(self.pathspecs))
        if len(suspects) > _MAX_PATHSPECS:
            return git.modified(self.pathspecs)
        return git.modified([":(top)" + globs.escape(path) for path in suspects]) if suspects else []


class Diff(GitTree):
    """`git diff`, which compares one revision or none with the working files, unless it is `cached`."""

    def __init__(self, cwd: str, pathspecs: Sequence[str], revisions: Sequence[str], cached: bool = False) -> None:
        super().__init__(cwd, pathspecs)
        self.revisions = revisions
        self.cached = cached

    def paths(self, git: Git, guide: Guide | None) -> list[str]:
        hashes = git.resolve(self.revisions) if self.revisions else []
        if len(hashes) > 1:
            # `A...B` resolves to B, A and their base. Only the base, which is marked as left out, is compared with B.
            newest = next((one for one in hashes if one[0] != "^"), hashes[0][1:])
            bases = [one[1:] for one in hashes if one[0] == "^"]
            others = bases if bases and len(self.revisions) == 1 else [one.lstrip("^") for one in hashes]
            return [path for other in others if other != newest for path in git.between(other, newest, self.pathspecs)]
        against = hashes[0].lstrip("^") if hashes else None
        staged = git.staged(self.pathspecs, against) if against or self.cached else []
        return staged if self.cached else staged + self._modified(git, guide)


class Log(GitTree):
    """`git log -p`, `git show` and their kin. `Git.touched` explains `limits` and `merges`."""

    def __init__(
        self, cwd: str, pathspecs: Sequence[str], revisions: Sequence[str], limits: Sequence[str] = (), merges: str = ""
    ) -> None:
        super().__init__(cwd, pathspecs)
        self.revisions = revisions
        self.limits = limits
        self.merges = merges

    def paths(self, git: Git, guide: Guide | None) -> list[str]:
        return git.touched(self.revisions, self.limits, self.pathspecs, self.merges)


class Snapshot(GitTree):
    """Every file of a revision, as `git archive` and `git grep REVISION` read them."""

    def __init__(self, cwd: str, pathspecs: Sequence[str], revision: str) -> None:
        super().__init__(cwd, pathspecs)
        self.revision = revision

    def paths(self, git: Git, guide: Guide | None) -> list[str]:
        return git.files_in(self.revision, self.pathspecs)


class Blob(GitTree):
    """The file whose content a hash stands for, if it stands for a file's."""

    advice = ""

    def __init__(self, cwd: str, revision: str) -> None:
        super().__init__(cwd)
        self.revision = revision

    def paths(self, git: Git, guide: Guide | None) -> list[str]:
        return git.names_of_blob(self.revision)


class Stash(GitTree):
    """`git stash show -p`. A setting can make it show the untracked files that were stashed, so they always count."""

    advice = ""

    def __init__(self, cwd: str, stash: str = "0") -> None:
        super().__init__(cwd)
        self.stash = f"stash@{{{stash}}}" if stash.isdecimal() else stash

    def paths(self, git: Git, guide: Guide | None) -> list[str]:
        untracked = git.touched([self.stash + "^3"], ("--ignore-missing", "--no-walk"))
        return git.between(self.stash + "^1", self.stash) + untracked


class Listed(GitTree):
    """`git ls-files`, for some groups of files."""

    def __init__(self, cwd: str, pathspecs: Sequence[str], groups: Sequence[Group]) -> None:
        super().__init__(cwd, pathspecs)
        self.groups = groups

    def paths(self, git: Git, guide: Guide | None) -> list[str]:
        paths = git.tracked(self.pathspecs) if TRACKED in self.groups else []
        if MODIFIED in self.groups:
            paths += git.modified(self.pathspecs)
        if UNTRACKED in self.groups or IGNORED in self.groups:
            paths += git.untracked(self.pathspecs, ignored_too=IGNORED in self.groups)
        return paths


class Known(GitTree):
    """Every file that git tracks or ever has: all that a command could print when its revisions are not known."""

    is_guess = True

    def paths(self, git: Git, guide: Guide | None) -> list[str]:
        return git.tracked(self.pathspecs) + git.touched((), EVERY_COMMIT, self.pathspecs, merges="-c")


class Staging(GitTree):
    """The files whose present content `git add`, `git commit -a` or `git stash` takes in.

    That is the modified ones, with the `untracked` ones and the `ignored` ones if the command says so.
    """

    def __init__(self, cwd: str, pathspecs: Sequence[str], untracked: bool = False, ignored: bool = False) -> None:
        super().__init__(cwd, pathspecs)
        self.untracked = untracked
        self.ignored = ignored

    def paths(self, git: Git, guide: Guide | None) -> list[str]:
        world, top = git.repository.world, git.repository.root
        paths = self._modified(git, guide)
        if self.untracked or self.ignored:
            paths += git.untracked(self.pathspecs, ignored_too=self.ignored)
        # Staging a removal, a link or another repository takes in nobody's content.
        suspects = guide.among(paths) if guide else paths
        return [path for path in suspects if world.kind(join(top, path)) is FILE and not world.link(join(top, path))]
