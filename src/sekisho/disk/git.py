"""What only git itself can tell: what has changed, what is untracked or ignored, and what its history holds.

A repository's configuration can name programs, and the repository may be hostile. So what must hold is that git starts
no program, contacts no host and writes nothing:
- Only plumbing commands are used, and only to list names, so no pager, diff driver or signature check comes into play.
- The file system monitor, hooks and every transport are switched off, which also stops a partial clone from fetching.
- A command that compares working files has every filter emptied first, and none looks into a submodule.
- Git is never taken from the repository itself or from a relative folder on PATH.

Paths that are returned start at the repository's root. Any failure raises CannotLook.
"""

from __future__ import annotations

import os

from sekisho.disk.repository import Repository
from sekisho.disk.world import FILE, CannotLook, TooManyFiles, World, is_under

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

TIME_LIMIT = 5  # Each command gets this many seconds.
EVERY_COMMIT = ("--all", "--reflog", "--full-history")

_COST_IN_NAMES = 5000  # Starting git takes about as long as listing this many names.
_SETTINGS = ("core.fsmonitor=", f"core.hooksPath={os.devnull}", "protocol.allow=never", "core.untrackedCache=false")
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}
# Git needs the variables that start so to find the user's own settings, such as the global ignore file.
_PASSED_ON = ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_", "USERPROFILE", "SYSTEMROOT", "TZ")
_NAMES_ONLY = ("-r", "-z", "--name-only", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules")
# These only read, so their answers can be kept.
_QUESTIONS = ("ls-files", "diff-index", "diff-tree", "rev-list", "rev-parse", "for-each-ref", "config")
_MAX_ANSWERS = 200
_EXCLUDES = (":!", ":^", ":(exclude")


class GitRefused(CannotLook):
    """Git ran and reported an error, such as a revision that does not exist."""


class Git:
    """Asks git about the repository around `cwd`. Pathspecs are read from `cwd`; with none, all of it is meant."""

    def __init__(self, repository: Repository, cwd: str | None = None) -> None:
        self.repository = repository
        self._world = repository.world
        self._cwd = cwd or repository.root
        self._program = _program(repository)

    @classmethod
    def around(cls, world: World, cwd: str) -> Git | None:
        repository = Repository.around(world, cwd)
        return cls(repository, cwd) if repository else None

    def tracked(self, pathspecs: Sequence[str] = ()) -> list[str]:
        return self._files(["--cached"], pathspecs)

    def untracked(self, pathspecs: Sequence[str] = (), ignored_too: bool = False) -> list[str]:
        """A repository inside this one is one path, which ends in a slash."""
        return self._files(["--others"] if ignored_too else ["--others", "--exclude-standard"], pathspecs)

    def ignored(self, pathspecs: Sequence[str] = ()) -> list[str]:
        """A folder that is ignored whole is one path, which ends in a slash."""
        return self._files(["--others", "--ignored", "--exclude-standard", "--directory"], pathspecs)

    def modified(self, pathspecs: Sequence[str] = ()) -> list[str]:
        """The tracked files that differ from the index, or are gone.

        Filters do not run, so a file that has one counts as modified once its timestamp has changed.
        """
        return self._files(["--modified"], pathspecs, self._without_filters())

    def staged(self, pathspecs: Sequence[str] = (), against: str | None = None) -> list[str]:
        """The files that differ between the index and a commit, which is HEAD unless it is given."""
        if against is None and not self._run(["rev-list", "-1", "--ignore-missing", "HEAD", "--"]):
            return self.tracked(pathspecs)  # There is no commit yet.
        return _names(
            self._run(["diff-index", "--cached", *_NAMES_ONLY, *_revisions([against or "HEAD"]), "--", *pathspecs])
        )

    def uncommitted(self, pathspecs: Sequence[str] = ()) -> list[str]:
        """The tracked files with changes, staged or not."""
        return sorted({*self.modified(pathspecs), *self.staged(pathspecs)})

    def resolve(self, revisions: Sequence[str]) -> list[str]:
        """The hashes that revisions stand for. Those that a range leaves out start with `^`."""
        return self._run(["rev-parse", *_revisions(revisions), "--"]).decode().split()[:-1]

    def between(self, old: str, new: str, pathspecs: Sequence[str] = ()) -> list[str]:
        return _names(self._run(["diff-tree", *_NAMES_ONLY, *_revisions([old, new]), "--", *pathspecs]))

    def files_in(self, revision: str, pathspecs: Sequence[str] = ()) -> list[str]:
        """They are found as a difference from the empty tree, because `ls-tree` takes no wildcards."""
        empty = self._run(["hash-object", "-t", "tree", "--stdin"]).decode().strip()
        return self.between(empty, revision, pathspecs)

    def names_of_blob(self, revision: str) -> list[str]:
        """The paths under which the index or the history has this content. A commit or a tree has none."""
        found = self._run(["cat-file", "--batch-check"], os.fsencode(revision) + b"\n").decode(errors="replace").split()
        if found[1:2] != ["blob"]:
            return []
        in_index = [line.partition("\t")[2] for line in self._files(["--stage"], ()) if found[0] in line]
        return in_index + self._changed_by(
            self._run(["rev-list", *EVERY_COMMIT]), ["-m", f"--find-object={found[0]}"], ()
        )

    def touched(
        self, revisions: Sequence[str], limits: Sequence[str] = (), pathspecs: Sequence[str] = (), merges: str = ""
    ) -> list[str]:
        """The files that the commits of a log change.

        `limits` are options of `git rev-list` that choose commits, and the caller vouches that they do nothing else.
        A merge counts only with `merges`, an option such as `-c` for the files that differ from every parent.
        """
        commits = self._run(["rev-list", *limits, *_revisions(revisions), "--", *pathspecs])
        return self._changed_by(commits, merges.split(), pathspecs)

    def _changed_by(self, commits: bytes, options: Sequence[str], pathspecs: Sequence[str]) -> list[str]:
        arguments = ["diff-tree", "--stdin", "--root", "--no-commit-id", *_NAMES_ONLY, *options, "--", *pathspecs]
        return _names(self._run(arguments, commits)) if commits else []

    def _files(self, options: list[str], pathspecs: Sequence[str], settings: Sequence[str] = ()) -> list[str]:
        if all(pathspec.startswith(_EXCLUDES) for pathspec in pathspecs):
            pathspecs = [":/", *pathspecs]  # `ls-files` would keep to the current directory.
        return _names(self._run(["ls-files", "-z", "--full-name", *options, "--", *pathspecs], settings=settings))

    def _without_filters(self) -> list[str]:
        """The settings that empty every filter which any configuration file defines."""
        keys = _names(self._run(["config", "-z", "--list", "--name-only"]))
        filters = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
        if any("=" in name for name in filters):  # `-c` would take the rest of the name for the value.
            raise CannotLook(f"{self.repository.root}: a git filter has a name that cannot be switched off")
        return [f"{name}.{setting}" for name in filters for setting in ("clean=", "process=", "required=false")]

    def _run(self, arguments: list[str], input: bytes = b"", settings: Sequence[str] = ()) -> bytes:
        """A loop in a command, or a replay of many commands, asks the same question again and again."""
        answers = self._world.git_answers
        if answers is None or arguments[0] not in _QUESTIONS:
            return self._start(arguments, input, settings)
        question = (self._cwd, *arguments, input)
        if question not in answers:
            if len(answers) >= _MAX_ANSWERS:
                answers.clear()
            answers[question] = self._start(arguments, input, settings)
        return answers[question]

    def _start(self, arguments: list[str], input: bytes, settings: Sequence[str]) -> bytes:
        import subprocess  # It is slow to load, and for most git commands there turns out to be nothing to ask.

        world, root = self._world, self.repository.root
        world.allowance -= _COST_IN_NAMES
        if world.allowance < 0:
            raise TooManyFiles
        options = [word for setting in (*_SETTINGS, *settings) for word in ("-c", setting)]
        environment = {name: value for name, value in world.environ.items() if name.startswith(_PASSED_ON)}
        try:
            done = subprocess.run(
                [self._program, "--no-pager", *options, *arguments],
                cwd=world.native(self._cwd),
                env=environment | _ENVIRONMENT,
                input=input,
                capture_output=True,
                timeout=TIME_LIMIT,
            )
        except subprocess.TimeoutExpired:
            raise CannotLook(f"{root}: git gave no answer within {TIME_LIMIT} s") from None
        except (OSError, ValueError) as error:
            raise CannotLook(f"{root}: git could not be started ({error})") from error
        if done.returncode != 0:
            cause = done.stderr.decode(errors="replace").partition("\n")[0]
            raise GitRefused(f"{root}: git could not be read ({cause})")
        return done.stdout


def _program(repository: Repository) -> str:
    world = repository.world
    name = "git.exe" if os.name == "nt" else "git"
    for folder in map(world.portable, world.environ.get("PATH", os.defpath).split(os.pathsep)):
        path = f"{folder}/{name}"
        if folder[:1] != "/" or world.kind(path) is not FILE:
            continue
        if not any(is_under(one, repository.root) for one in world.trail(path, "/")):
            return world.native(path)
    raise CannotLook(f"{repository.root}: git is not on PATH")


def _revisions(words: Sequence[str]) -> Sequence[str]:
    """These come from a command line, and none may pass for an option."""
    if any(word.startswith("-") for word in words):
        raise GitRefused("a revision cannot start with a dash")
    return words


def _names(output: bytes) -> list[str]:
    return list(dict.fromkeys(os.fsdecode(output).split("\0")[:-1]))
