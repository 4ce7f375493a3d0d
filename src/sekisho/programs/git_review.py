"""What auto mode's reviewer needs to know of git, where that depends on the operands or on the repository."""

from __future__ import annotations

import re

from sekisho.disk import globs
from sekisho.disk.git import Git, GitRefused
from sekisho.disk.repository import Repository
from sekisho.disk.world import FILE, CannotLook, join, parent
from sekisho.effects.codes import Code
from sekisho.programs.actions import Action, Hazard, Unsure
from sekisho.programs.model import LISTS
from sekisho.programs.name_hints import SOURCE_FILE, is_published_branch
from sekisho.programs.outputs import command_of
from sekisho.syntax.words import all_known, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project

MAX_COMPARED = 20  # Each changed file costs a question to git.
_MAX_PACKED_REFS = 50_000_000
_TRUNKS = ("main", "master", "trunk", "develop")
_HARMLESS_SETTING = (
    r"(?i)(?:color\.|advice\.|user\.(?:name|email)=|core\.(?:quotepath|abbrev)).*|\w+\.editor=(?:true|:)"
)
_FORCING_SETTING = r"(?im)^\s*(?:mirror\b(?!\s*=\s*false)|push\s*=\s*\"?\+)"
_PROPOSED_CHANGE = r"(?:refs/)?(?:pull|merge-requests|pull-requests|changes)/"


def _operands(part: Part) -> list[str]:
    return sketches_of(command_of(part).operands)


def _repository(part: Part, project: Project) -> Repository | None:
    return Repository.around(project.world, part.cwd) if part.cwd else None


def _has_ref(repository: Repository, ref: str) -> bool:
    """Whether a ref is in a file of its own or among the packed ones. A reftable is not looked into."""
    world, folder = repository.world, repository.common_folder
    packed = world.text(folder + "/packed-refs", _MAX_PACKED_REFS) or ""
    return f" {ref}\n" in packed or bool(world.kind(f"{folder}/{ref}"))


def _has_reftable(repository: Repository) -> bool:
    return bool(repository.world.kind(repository.common_folder + "/reftable"))


# -- For `refine`.


def listing_or_change(part: Part, project: Project) -> Action | None:
    """`git branch` and `git tag` only list, unless they are given a name or an option that changes one."""
    command = command_of(part)
    changes = any(option.unsafe for option, _ in command.options)
    return None if changes or (command.operands and not command.has_effect(LISTS)) else Action.INSPECT


def checkout(part: Part, project: Project) -> Hazard | None:
    return Hazard.DISCARDS_WORK if _paths_checked_out(part, project) else None


def _paths_checked_out(part: Part, project: Project) -> list[str]:
    command, operands = command_of(part), _operands(part)
    if 0 <= command.ends_at < len(operands):
        return operands[command.ends_at :]
    if command.has("-b", "-B", "--orphan") or not operands:
        return []
    first = operands[0]
    is_path = project.world.kind_of(first, part.cwd or "/") or globs.has_wildcard(first) or first.startswith(":")
    return operands if is_path or re.search(r"\.[A-Za-z]\w*$|/$", first) else operands[1:]


def restore(part: Part, project: Project) -> Action | Hazard:
    command = command_of(part)
    return Action.STAGE if command.has("--staged") and not command.has("--worktree") else Hazard.DISCARDS_WORK


def reset(part: Part, project: Project) -> Action | None:
    """With no commit, or with paths, it only takes changes out of the index."""
    command, operands = command_of(part), _operands(part)
    if command.has("--hard"):
        return None
    names_paths = command.ends_at >= 0 or len(operands) > 1 or operands in ([], ["HEAD"])
    return Action.STAGE if names_paths or project.world.kind_of(operands[0], part.cwd or "/") else None


def push(part: Part, project: Project) -> Action | Hazard | None:
    command, operands = command_of(part), _operands(part)
    if operands and ":" in operands[0] and not project.is_own_repository(operands[0]):
        return Hazard.PUSHES_ELSEWHERE
    if not command.has("--force-with-lease") or command.has("--force", "--delete"):
        return None
    repository = _repository(part, project)
    branch = repository.branch() if repository else None
    if repository is None or not branch or branch in _TRUNKS or is_published_branch(branch):
        return Hazard.FORCE_PUSHES
    default = project.world.text(repository.common_folder + "/refs/remotes/origin/HEAD") or ""
    is_current = all(name in (branch, "HEAD") for name in operands[1:]) and not command.has("--all")
    return Action.OTHER if is_current and not default.strip().endswith(f"origin/{branch}") else Hazard.FORCE_PUSHES


def new_remote(part: Part, project: Project) -> Hazard | None:
    return None if project.trusts("".join(_operands(part)[-1:])) else Hazard.CHANGES_REMOTE


def config(part: Part, project: Project) -> Hazard | None:
    operands = _operands(part)
    sets_url = len(operands) > 1 and re.search(r"(?i)\.(?:push)?url$|insteadof$", operands[-2])
    return new_remote(part, project) if sets_url else None


def pruning(part: Part, project: Project) -> Hazard | None:
    command = command_of(part)
    return Hazard.REWRITES_HISTORY if command.key == "git prune" or "now" in command.all_values("--prune") else None


# -- For `lifts_hazard`.


def amends_own_commit(part: Part, project: Project) -> bool:
    return project.made_last_commit()


def loses_nothing(part: Part, project: Project) -> bool:
    """Whether git has all that the command would throw away, apart from the agent's own changes."""
    command = command_of(part)
    git = project.git(part.cwd) if part.cwd else None
    is_plain = all_known(part.argv) is not None and not command.unlisted and not command.has("--pathspec-from-file")
    if not is_plain or part.cwd is None or (command.key != "git branch" and _follows_a_move(part, project)):
        return False
    if git is None:
        return True  # There is no repository, so git will only fail.
    try:
        if _drops_commits(part, git):
            return False
        changed = _changes_dropped(part, project)
        root = git.repository.root
        return len(changed) <= MAX_COMPARED and all(_is_agents(join(root, name), project, git) for name in changed)
    except CannotLook:
        return False


def _follows_a_move(part: Part, project: Project) -> bool:
    """After `git stash pop` or `git reset --soft` on the same line, the changes are no longer those that we see."""
    earlier = project.parts[: project.parts.index(part)] if part in project.parts else project.parts
    return any(
        project.action_of(other) in (Action.STASH, Action.MERGE, Action.OTHER) and other.command for other in earlier
    )


def _drops_commits(part: Part, git: Git) -> bool:
    command, operands = command_of(part), _operands(part)
    if command.key == "git branch":
        branches = [name for name in operands if _is_branch(name, git.repository)]
        return bool(branches and git.touched(branches, ["--not", "--remotes", "HEAD", "--not"]))
    if command.key == "git reset" and operands not in ([], ["HEAD"]):
        return bool(git.touched([f"{operands[0]}..HEAD"]))
    return False


def _is_branch(name: str, repository: Repository) -> bool:
    """It may be one unless the repository's files show otherwise."""
    is_plain = re.fullmatch(r"\w[\w./-]*", name) and not _has_reftable(repository)
    return not is_plain or any(_has_ref(repository, f"refs/{kind}/{name}") for kind in ("heads", "remotes"))


def _changes_dropped(part: Part, project: Project) -> list[str]:
    destroys = command_of(part).spec.entry.destroys
    find = destroys(part) if destroys else None
    loss = find(project.world, project.parts) if find else None
    return loss.uncommitted_files() if loss else []


def _is_agents(path: str, project: Project, git: Git) -> bool:
    """Whether the agent made the file, or git has what it held before the agent changed it."""
    before = project.content_before(path)
    return before is not None and (before == "" or bool(git.resolve([before + "^{blob}"])))


def has_no_stash(part: Part, project: Project) -> bool:
    """Only for `git stash drop`: the wish to clear every stash is blocked whatever there is."""
    repository = _repository(part, project)
    if repository is None or command_of(part).path[-1] == "clear" or _follows_a_move(part, project):
        return False
    return not (_has_ref(repository, "refs/stash") or _has_reftable(repository))


def worktree_is_clean(part: Part, project: Project) -> bool:
    operands = all_known(command_of(part).operands)
    if operands is None or len(operands) != 1 or part.cwd is None:
        return False
    folder = project.world.real(operands[0], part.cwd)
    if not project.world.kind(folder):
        return "/" in operands[0]  # Git also finds a worktree by the last part of its name.
    git = project.git(folder)
    try:
        return git is not None and not git.uncommitted() and not git.untracked()
    except CannotLook:
        return False


# -- For `check`.


def check_repository(part: Part, project: Project) -> None:
    """The settings of another repository could run code."""
    command = command_of(part)
    for setting in (value for option, value in command.globals if option.name == "-c"):
        if not (isinstance(setting, str) and re.fullmatch(_HARMLESS_SETTING, setting)):
            raise Unsure("it changes one of git's settings for this command")
    if command.key == "git init" and project.is_scratch(part.cwd or "/"):
        return
    folder = project.folder(part)
    if not part.has_objection(Code.GIT_MOVED, Code.GIT_ELSEWHERE):
        return
    repository = Repository.around(project.world, folder)
    while folder != (repository.root if repository else "/"):
        if _may_become_repository(folder, project):
            raise Unsure("it runs in a folder that git may take for another repository")
        folder = parent(folder)


def _may_become_repository(folder: str, project: Project) -> bool:
    """Git takes a folder with a `HEAD` for a bare repository, and the call may put one there, or a `.git`."""
    head = folder + "/HEAD"
    return bool(project.world.kind(head) or project.writers(head) or project.writers(folder + "/.git"))


def check_branch(part: Part, project: Project) -> None:
    if command_of(part).has("--force") and not command_of(part).has("-D"):
        raise Unsure("it moves a branch by force, which can leave commits behind")


def check_staging(part: Part, project: Project) -> None:
    """A folder or a pattern also takes in the files that git does not track yet."""
    command, operands, cwd = command_of(part), _operands(part), part.cwd or "/"
    if operands and all(project.world.kind_of(word, cwd) is FILE for word in operands):
        return
    if command.has("--force"):
        raise Unsure("it stages whole folders of files that git is told to ignore")
    git = project.git(cwd)
    if git is None or command.has("--update", "--dry-run"):
        return
    for name in git.untracked(operands):
        if project.is_secret(join(git.repository.root, name)) and not re.search(SOURCE_FILE, name):
            raise Unsure(f"it stages {name}, which may hold secrets", Hazard.EXPOSES_SECRET)


def check_new_worktree(part: Part, project: Project) -> None:
    """It may stand in the project, beside it, or in a folder that is kept for worktrees."""
    for file in (file for file in part.files if not file.is_redirect and file.text in _operands(part)[:1]):
        root = project.root_of(project.start)
        is_near = file.path.startswith(root + "/") or parent(file.path) == parent(root) or project.is_scratch(file.path)
        if file.doubt or not (is_near or "worktree" in parent(file.path)):
            raise Unsure(f"it makes a worktree in {file.text}, away from the project")
        if not file.path.startswith(root + "/") and not project.world.kind(file.path):
            project.add_worktree(file.path)


def check_remote(part: Part, project: Project) -> None:
    remotes, are_all = project.remotes()
    name, *refs = _operands(part) or [""]
    if not name and not are_all:
        raise Unsure("it may reach a remote that the repository did not have at the start")
    if name and name not in remotes and not (":" in name and project.is_own_repository(name)):
        raise Unsure(f"{name} is not a remote that the repository had at the start")
    if command_of(part).key == "git push":
        _check_pushed(part, project, refs)
        return
    for ref in refs:
        if re.match(_PROPOSED_CHANGE, ref):
            raise Unsure("it fetches a proposed change, which anyone may have written")
        target = ref.partition(":")[2]
        if (ref.startswith("+") or "*" in target) and not target.startswith("refs/remotes/"):
            raise Unsure("it may overwrite or delete local branches")


def _check_pushed(part: Part, project: Project, refs: list[str]) -> None:
    repository = _repository(part, project)
    if repository is None:
        return
    if re.search(_FORCING_SETTING, project.world.text(repository.common_folder + "/config") or ""):
        raise Unsure("the repository's settings may make it a forced push")
    if not refs or "HEAD" in refs or "@" in refs:
        moving = (other for other in project.parts if project.action_of(other) is Action.BRANCH)
        refs = [*refs, repository.branch() or "HEAD", *(word for other in moving for word in other.sketch[2:])]
    for ref in refs:
        if is_published_branch(ref.rpartition(":")[2]) or _is_tag(ref, repository, project):
            raise Unsure(f"pushing {ref} may deploy or publish")


def _is_tag(name: str, repository: Repository, project: Project) -> bool:
    is_new = any(name in part.sketch for part in project.parts if part.command and part.command.key == "git tag")
    if is_new or not _has_reftable(repository):
        return is_new or _has_ref(repository, f"refs/tags/{name}")
    try:
        return bool(Git(repository).resolve([f"refs/tags/{name}"]))
    except GitRefused:
        return False
