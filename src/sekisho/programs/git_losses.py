"""What git's commands throw away: the `destroys` functions of its entries. `losses.py` says how they are used.

An answer may take in more than the command destroys, never less. So a word that is not known stands for everything.
"""

from __future__ import annotations

from sekisho.disk import globs
from sekisho.disk.git_objects import GitObjects, Ref
from sekisho.disk.repository import Repository
from sekisho.disk.world import FILE, is_under, join, parent
from sekisho.programs.git_state import respells_pathspecs
from sekisho.programs.losses import RepositoryLoss
from sekisho.programs.outputs import command_of
from sekisho.syntax.words import all_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from sekisho.disk.world import World
    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command
    from sekisho.programs.losses import Finder

_EVERYTHING = [":/"]
_STASHING = ("git stash", "git stash push", "git stash save")
_UNSTASHING = ("git stash pop", "git stash drop", "git stash branch")
_UNSTAGING = ("git reset", "git restore", "git rm")


class _Look:
    """One command's look at its repository. `others` are the other commands of the call, which may run before it."""

    def __init__(self, part: Part, parts: Sequence[Part], git: GitObjects, cwd: str) -> None:
        self.command = command_of(part)
        self.others = [other.command for other in parts if other is not part and other.command]
        self.git = git
        self.cwd = cwd
        self.loss = RepositoryLoss(git)
        is_plain = not (respells_pathspecs(self.command) or self.command.has("--pathspec-from-file"))
        self.operands = all_known(self.command.operands) if is_plain else None

    @property
    def target(self) -> str | None:
        """The commit that the first operand names, which is HEAD by default. None if it is unknown."""
        if self.operands is None:
            return None
        return "".join(self.operands[:1]) or "HEAD"

    def beside(self, *keys: str) -> list[Command]:
        return [other for other in self.others if other.key in keys]

    def add_files(self, names: Sequence[str]) -> None:
        self.loss.paths += [join(self.git.repository.root, name) for name in names]

    def is_repository(self, name: str) -> bool:
        repository = self.git.repository
        return repository.world.kind(join(repository.root, name + "/.git")) is not None

    def discard(self, pathspecs: Sequence[str], source: str | None) -> None:
        """The files are set to what the commit `source` has, or the index if it is "". None is an unknown commit."""
        git = self.git
        keeps_index = source == "" and not self.beside(*_UNSTAGING, *_STASHING)
        if keeps_index and all(map(self._is_one_file, pathspecs)):
            self.loss.paths += [join(self.cwd, name) for name in pathspecs]  # Git need not be asked which they are.
            return
        staged = [] if keeps_index else git.staged(pathspecs)
        commit = git.commit_of(source) if source else None
        if commit:
            staged += git.staged(pathspecs, against=commit)
        # After `git add`, a file that is untracked now goes too.
        untracked_too = (source != "" and not commit) or bool(self.beside("git add"))
        names = staged + git.unlike_index(pathspecs, untracked_too)
        self.add_files([name for name in names if not self.is_repository(name)])
        self.loss.staged += staged
        if self.beside("git stash pop"):
            self.loss.refs += git.stashes()

    def _is_one_file(self, pathspec: str) -> bool:
        """Whether it is the plain name of a file of this repository, or of nothing on disk."""
        repository, path = self.git.repository, join(self.cwd, pathspec)
        if pathspec.startswith(":") or "\\" in pathspec or globs.has_wildcard(pathspec):
            return False
        is_placed = is_under(path, repository.root) and repository.world.real(path) == path
        return is_placed and repository.world.kind(path) in (FILE, None)

    def drop_branches(self, names: Sequence[str] | None, prefix: str = "refs/heads/") -> None:
        for name, commit in self.git.refs().items():
            if name.startswith(prefix) and (names is None or name.removeprefix(prefix) in names):
                self.loss.refs.append(Ref(name, commit))


def _finder(part: Part, find: Callable[[_Look], None]) -> Finder:
    def look(world: World, parts: Sequence[Part]) -> RepositoryLoss | None:
        cwd = part.cwd or world.settled
        repository = Repository.around(world, cwd) if world.kind(cwd) else None
        if repository is None:
            return None
        found = _Look(part, parts, GitObjects(repository, cwd), cwd)
        find(found)
        return found.loss

    return look


def _is_dry_run(command: Command) -> bool:
    """An option that is not listed may take it back, as `--no-dry-run` does."""
    return command.has("-n") and not command.unlisted


def checkout(part: Part) -> Finder | None:
    command = command_of(part)
    operands = all_known(command.operands)
    if command.has("-b", "-B", "--orphan") and not 0 <= command.ends_at < len(command.operands):
        return switch(part)
    if operands is None or command.has("--pathspec-from-file", "-p"):
        return _finder(part, _check_out_paths)
    if not operands:
        return switch(part)
    first = operands[0]
    may_be_path = any(not file.is_redirect for file in part.changed()) or globs.has_wildcard(first) or first[:1] == ":"
    if may_be_path or len(operands) > 1:
        return _finder(part, _check_out_paths)
    return switch(part)


def _check_out_paths(look: _Look) -> None:
    command, operands = look.command, look.operands
    if not operands:
        may_name_commit = command.ends_at != 0 and (len(command.operands) > 1 or command.has("--pathspec-from-file"))
        look.discard(_EVERYTHING, None if may_name_commit or command.has("-f", "-m") else "")
        look.loss.moves_head = True
    elif command.ends_at == 0:
        look.discard(operands, "")
    elif command.ends_at < 0 and not look.git.commit_of(operands[0]):
        # The first of several may be a commit that the line has yet to fetch.
        is_path = len(operands) == 1 or look.git.repository.world.kind_of(operands[0], look.cwd)
        look.discard(operands, "" if is_path else None)
    elif operands[1:]:
        look.discard(operands[1:], operands[0])
    elif command.has("-f", "-m"):
        _switch(look)


def switch(part: Part) -> Finder | None:
    """Without force, git refuses a switch that would lose a change."""
    command = command_of(part)
    if command.has("-f", "-m"):
        return _finder(part, _switch)
    return _finder(part, _reset_branch) if command.has("-B", "-C") else None


def _switch(look: _Look) -> None:
    look.discard(_EVERYTHING, "@{-1}" if look.target == "-" else look.target)
    look.loss.moves_head = True
    _reset_branch(look)


def _reset_branch(look: _Look) -> None:
    names = all_known([*look.command.values("-B"), *look.command.values("-C")])
    look.drop_branches(names)
    if look.git.repository.branch() in (names or ()) and look.operands:
        look.discard(_EVERYTHING, look.operands[0])


def restore(part: Part) -> Finder | None:
    command = command_of(part)
    return None if command.has("--staged") and not command.has("--worktree") else _finder(part, _restore)


def _restore(look: _Look) -> None:
    source = look.command.last_value("--source") or ("HEAD" if look.command.has("--staged") else "")
    look.discard(look.operands or _EVERYTHING, source if isinstance(source, str) else None)


def reset(part: Part) -> Finder | None:
    return _finder(part, _reset) if command_of(part).has("--hard", "--merge", "--keep") else None


def _reset(look: _Look) -> None:
    target = look.target
    look.discard(_EVERYTHING, target)
    head = look.git.head()
    if head and target != "HEAD":
        look.loss.refs.append(head)
        if target and (commit := look.git.commit_of(target)):
            look.loss.kept.append(commit)


def remove(part: Part) -> Finder | None:
    """Without force, `git rm` refuses a file that has changes."""
    command = command_of(part)
    return _finder(part, _remove) if command.has("-f") and not _is_dry_run(command) else None


def _remove(look: _Look) -> None:
    pathspecs = look.operands or _EVERYTHING
    names = look.git.tracked(pathspecs)
    look.loss.staged += names
    if not look.command.has("--cached"):
        look.add_files(names + (look.git.untracked(pathspecs) if look.beside("git add") else []))


def clean(part: Part) -> Finder | None:
    return None if _is_dry_run(command_of(part)) else _finder(part, _clean)


def _clean(look: _Look) -> None:
    command, git = look.command, look.git
    pathspecs = _EVERYTHING if look.operands is None else look.operands or ["."]
    changes_ignored = any(command.has("-X") or str(pattern).startswith("!") for pattern in command.values("-e"))
    ignored_too = command.has("-x") or changes_ignored
    if command.has("-X") and not ignored_too:
        names = git.ignored(pathspecs)
    else:
        names = git.others(pathspecs, ignored_too)
        if look.operands == [] and not command.has("-d", "-X"):
            names = [name for name in names if not name.endswith("/") or join(git.repository.root, name) == look.cwd]
    if look.beside(*_UNSTAGING):
        names += git.staged(pathspecs)
    look.loss.spares_ignored = not (ignored_too or command.has("-X"))
    takes_repositories = len(command.values("-f")) > 1
    look.add_files([name for name in names if takes_repositories or not look.is_repository(name)])


def stash(part: Part) -> Finder | None:
    """For `git stash drop` and `git stash clear`."""
    return _finder(part, _drop_stashes)


def _drop_stashes(look: _Look) -> None:
    stashes = look.git.stashes()
    pushes = look.beside(*_STASHING)
    if look.command.path[-1] == "drop" and look.operands is not None and not pushes + look.beside(*_UNSTASHING):
        number = "".join(look.operands[:1]).removeprefix("stash@{").removesuffix("}") or "0"
        if number.isdecimal():
            stashes = stashes[int(number) : int(number) + 1]
    look.loss.refs += stashes
    if pushes:  # What is stashed on this line is still in the working tree.
        look.discard(_EVERYTHING, "")
    if any(push.has("-u", "-a") for push in pushes):
        look.add_files(look.git.others(_EVERYTHING, ignored_too=any(push.has("-a") for push in pushes)))


def branch(part: Part) -> Finder | None:
    """Without force, git refuses to delete a branch that is not merged."""
    return _finder(part, _drop_branches) if command_of(part).has("-D", "-f", "-M", "-C") else None


def _drop_branches(look: _Look) -> None:
    command, names = look.command, look.operands
    if names and any("@{" in name for name in names):
        names = None
    if names and not command.has("-D"):
        names = names[-1:] if command.has("-M", "-C", "-m", "-c") else names[:1]
    look.drop_branches(names, "refs/remotes/" if command.has("-r") else "refs/heads/")


def worktree(part: Part) -> Finder | None:
    """For `git worktree remove`. Even without force it takes the ignored files along."""
    return _finder(part, _remove_worktree)


def _remove_worktree(look: _Look) -> None:
    repository = look.git.repository
    world, records = repository.world, repository.common_folder + "/worktrees"
    for name, _ in world.entries(records):
        marker = (world.text(f"{records}/{name}/gitdir") or "").removesuffix("\n")
        folder = parent(world.real(world.portable(marker), f"{records}/{name}"))
        if not marker or Repository(world, folder).git_folder != f"{records}/{name}":
            continue
        # Git also finds a worktree by the last part of its path.
        words = look.operands
        if words is None or any(world.real(word, look.cwd) == folder or folder.endswith("/" + word) for word in words):
            look.loss.paths += [folder, f"{records}/{name}"]
            head = f"worktrees/{name}/HEAD"
            if Repository(world, folder).branch() == "" and (commit := look.git.commit_of(head)):
                look.loss.refs.append(Ref(head, commit))
