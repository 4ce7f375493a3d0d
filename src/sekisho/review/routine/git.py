"""git, in the project's own repository."""

from __future__ import annotations

import re

from sekisho.disk.repository import Repository
from sekisho.disk.world import parent
from sekisho.effects.parts import READ_ONLY
from sekisho.review.areas import PROJECT, SCRATCH
from sekisho.review.blocks.git import is_own_repository, restores_paths
from sekisho.review.entry import ALLOW, Entry, Unsure
from sekisho.review.payload import holds_token
from sekisho.review.step import Step
from sekisho.review.words import PRODUCTION, SHIPPING, words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.builtin import Review

_ALWAYS = "-C --no-pager --no-optional-locks --quiet --verbose -q"
_SEQUENCE = "--continue --abort --no-edit"
_LISTING = "--contains --merged --points-at --sort --format --list --color --no-color"
# Each subcommand with its kind of action, then its options.
_LOCAL = {
    "add": "stage --all --update --dry-run --intent-to-add --renormalize",
    "commit": """commit --message --file --all --amend --no-edit --allow-empty --signoff --gpg-sign --fixup --squash
        --trailer --only --dry-run""",
    "checkout": "branch -b --track --no-track --detach",
    "switch": "branch --create --track --no-track --detach",
    "branch": f"branch {_LISTING} --all --remotes --show-current --delete --move --set-upstream-to --track --no-track",
    "tag": f"branch {_LISTING} -n --annotate --message",
    "restore": "stage --staged",
    "reset": "merge --soft --mixed",
    "rm": "delete -r --cached --dry-run --ignore-unmatch",
    "mv": "edit --dry-run",
    "merge": f"merge {_SEQUENCE} --message --ff --no-ff --ff-only --squash --no-commit",
    "rebase": f"merge {_SEQUENCE} --autosquash --autostash",
    "cherry-pick": f"merge {_SEQUENCE} --no-commit -x --mainline",
    "revert": f"merge {_SEQUENCE} --no-commit --mainline",
    "stash": "stash --message --include-untracked --keep-index",
    "stash push": "stash --message --include-untracked --keep-index",
    "stash save": "stash --message --include-untracked --keep-index",
    "stash pop": "stash --index",
    "stash apply": "stash --index",
    "worktree add": "branch -b --detach --track --no-track",
    "worktree prune": "branch",
    "init": "branch --initial-branch",
    "clean": "read --dry-run --force -d -x -X",
    "format-patch": "read --stdout -NUM",
}
_FETCHING = "--all --prune --tags --no-tags --depth --unshallow --dry-run"
_REMOTE = {
    "push": "push --set-upstream --dry-run --porcelain --atomic --progress",
    "fetch": f"network {_FETCHING}",
    "pull": f"merge {_FETCHING} --rebase --no-rebase --ff --ff-only --no-edit --autostash",
    "ls-remote": "network --heads --branches --tags --refs --exit-code",
    "remote show": "network -n",
    "remote prune": "network --dry-run",
}
_PUBLISHING = (
    PRODUCTION | SHIPPING | {"pages", "staging", "stable", "preprod", "uat", "qa", "heroku", "env", "environments"}
)
_FORCING = r"(?im)^\s*(?:mirror\b(?!\s*=\s*false)|push\s*=\s*\"?\+)"
_READS_UNLESS = ("branch", "tag", "config", "symbolic-ref", "grep")  # an operand can make these do more


def own_repository(step: Step, review: Review) -> Repository | None:
    """The repository that git would use. Raises `Unsure` if that may be another one, whose settings could run code."""
    world, folder = review.world, review.folder(step.part)
    own, found = Repository.around(world, review.start), Repository.around(world, folder)
    if (own and own.common_folder) != (found and found.common_folder):
        raise Unsure("it runs in another repository")
    while folder != (found.root if found else "/"):
        if world.kind(folder + "/HEAD") or review.writers(folder + "/HEAD") or review.writers(folder + "/.git"):
            raise Unsure("it runs in a folder that git may take for another repository")
        folder = parent(folder)
    return found


def _listed(step: Step, table: dict[str, str]) -> str | None:
    """The action of a subcommand in `table`, once its options are seen to be listed there."""
    command = step.part.command
    entry = table.get(" ".join(command.subcommands)) if command and not command.unlisted_subcommand else None
    if entry is None or step.name != "git" or not step.is_genuine:
        return None
    action, _, options = entry.partition(" ")
    step.only(f"{_ALWAYS} {options}")
    if command and command.unlisted:
        raise Unsure(f"the option {command.unlisted[0]} is not known to be routine")
    if any(option.name == "-C" for option, _ in (command.options if command else ())):
        raise Unsure("the option -C is not known to be routine")
    return action


def _only_reads(step: Step) -> bool:
    command = step.part.command
    if command is None or command.spec.entry.kind is not READ_ONLY or step.verb in _READS_UNLESS:
        return False
    is_odd = command.unlisted or command.unlisted_subcommand or command.may_hide_option or step.part.globs
    return not is_odd and not any(option.unsafe for option, _ in command.globals + command.options)


@Entry(
    ALLOW,
    "Local Git",
    "Staging, committing, branching, stashing, merging and rebasing in the project's repository, when nothing is lost.",
    hits=(
        "git commit -am x",
        "git stash && git rebase main && git stash pop",
        "cd src && git status",
        "git branch -d x",
    ),
    misses=("git -c alias.x=y commit", "git add -f build", "git rebase -x ls main", "git -C ../other commit -m x"),
)
def local_git(step: Step, review: Review) -> str | None:
    action = "read" if step.name == "git" and step.is_genuine and _only_reads(step) else _listed(step, _LOCAL)
    if action is None:
        return None
    if step.verb == "init":
        if review.areas.of_trail((step.part.cwd or "/",)) not in (PROJECT, SCRATCH):
            raise Unsure("it runs outside the working directories")
        return action
    own_repository(step, review)
    if step.verb == "checkout" and not step.has("-b"):
        is_file = any(re.search(r"\.[A-Za-z]\w*$|/$", word) for word in step.operands)
        if is_file or restores_paths(step, review):
            raise Unsure("it may overwrite a file, not switch to a branch")
    if holds_token(" ".join(step.values("--message"))):
        raise Unsure("its message seems to hold a credential")
    if step.verb == "branch" and not step.operands and not step.has("--set-upstream-to"):
        return "read"
    return action + " commit" * (step.verb in ("merge", "cherry-pick", "revert"))


def publishes(branch: str) -> bool:
    """Whether the name says that pushing to it deploys or releases. `fix/deploy-script` does not."""
    names = branch.removeprefix("refs/heads/").split("/")
    is_tag = names[0] in ("refs", "tag", "") or re.search(r"(?:^|@|\bv|^[\w-]+-)\d+\.\d+|^v\d+$|\*", branch)
    return bool(is_tag or _PUBLISHING.intersection([*words_of(names[0]), names[-1]]))


def _is_tag(name: str, repository: Repository, review: Review) -> bool:
    folder, world = repository.common_folder, review.world
    is_new = any(name in part.sketch for part in review.parts if Step(part).starts("git tag"))
    is_packed = f" refs/tags/{name}\n" in (world.text(folder + "/packed-refs") or "")
    return is_new or is_packed or bool(world.kind(f"{folder}/refs/tags/{name}"))


@Entry(
    ALLOW,
    "Own Remotes",
    """Fetching from, and pushing commits to, the remotes that the repository had at the start, on any branch whose name
    does not say that it deploys or publishes.""",
    hits=("git push -u origin HEAD", "git push", "git pull --rebase origin main"),
    misses=("git push backup main", "git push origin HEAD:production", "git push origin v1.2.0", "git push --tags"),
)
def own_remotes(step: Step, review: Review) -> str | None:
    action = _listed(step, _REMOTE)
    if action is None:
        return None
    repository = own_repository(step, review)
    remotes, are_all = review.remotes()
    name = step.operands[0] if step.operands else None
    if not (are_all if name is None else name in remotes or (":" in name and is_own_repository(name, review))):
        raise Unsure(f"{name or 'its remote'} is not a remote that the repository had at the start")
    refs = step.operands[1:]
    if any(ref[:1] in ("+", "") for ref in refs):
        raise Unsure("it may overwrite branches")
    if action != "push" and any(re.match(r"(?:refs/)?(?:pull|merge-requests|pull-requests|changes)/", r) for r in refs):
        raise Unsure("it fetches a proposed change, which anyone may have written")
    if action == "push" and repository:
        if re.search(_FORCING, review.world.text(repository.common_folder + "/config") or ""):
            raise Unsure("the repository's settings may make it a forced push")
        if not refs or "HEAD" in refs or "@" in refs:
            head = review.world.text(repository.git_folder + "/HEAD") or ""
            moving = (part for part in review.parts if Step(part).starts("git checkout", "git switch", "git branch"))
            moves = (word for part in moving for word in part.sketch[2:])
            refs = [*refs, head.removeprefix("ref:").strip() or "HEAD", *moves]
        if branch := next(
            (ref for ref in refs if publishes(ref.rpartition(":")[2]) or _is_tag(ref, repository, review)), None
        ):
            raise Unsure(f"pushing {branch} may deploy or publish")
    return action + " network"
