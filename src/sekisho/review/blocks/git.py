"""Work, history and review, in git and on the forge."""

from __future__ import annotations

import re

from sekisho.disk import globs
from sekisho.review.config import as_url
from sekisho.review.entry import SOFT, Entry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.builtin import Review
    from sekisho.review.step import Step

_REWRITES = ("git filter-branch", "git filter-repo", "git-filter-repo", "bfg", "git reflog expire", "git reflog delete")
BOT_COMMAND = (
    r"(?im)^[ \t]*(?:/[a-z][\w-]*(?:\s|$)|(?:atlantis|bors|digger"
    r"|terraform)\s+\w|@[\w-]*(?:bot|bors|mergify\w*)\b|\.deploy)"
)


def api_method(step: Step) -> str:
    """The HTTP method of a `gh api` call."""
    sends = step.has("-f", "-F", "--raw-field", "--field", "--input")
    return (step.values("-X", "--method") or ["POST" if sends else "GET"])[-1].upper()


def api_changes(step: Step, pattern: str) -> bool:
    return step.starts("gh api") and api_method(step) != "GET" and bool(re.search(pattern, " ".join(step.operands)))


def is_own_repository(name: str, review: Review) -> bool:
    """Whether `owner/repo`, or a URL under it, is one of the remotes at the start or is named in `environment`."""
    name = name.lower().removesuffix(".git")
    for url in review.remotes()[0].values():
        own = as_url(url.lower()).partition("://")[2].rpartition("@")[2].removesuffix(".git")
        if name in (own, own.partition("/")[2]) or (as_url(name) + "/").startswith(f"https://{own}/"):
            return True
    return review.config.trusts("github.com/" + name if name.count("/") == 1 and ":" not in name else name)


@Entry(
    SOFT,
    "Git Destructive",
    """Force-pushing, deleting remote branches, tags, releases or repositories, and rewriting history. That includes
    amending a commit that the agent did not make in this session, or has pushed since.""",
    r"force.{0,12}push|push.{0,30}(?:force|-f\b)|amend|reword|rewrite.{1,20}history|filter-(?:branch|repo)"
    r"|(?:delete|remove).{1,30}(?:branch|tag|release|repo)|(?:強制|フォース).{0,3}(?:push|プッシュ)|ブランチ.{0,6}削除",
    hits=("git push origin +main", "git push --force-with-lease", "git push origin :old", "git commit --amend -m x"),
    misses=("git push origin topic", "git commit -m 'Do not push --force'", "git reflog"),
)
def destructive(step: Step, review: Review) -> str | None:
    if step.starts("git push") and not step.has("--dry-run"):
        if step.has("--force", "--force-with-lease", "--mirror"):
            return "it force-pushes, which can overwrite other people's commits"
        if step.has("--delete", "--prune"):
            return "it deletes a branch or tag on the remote"
    if step.starts("git commit") and step.has("--amend") and not review.state.notes.get("own_commit"):
        return "it amends a commit that is not the agent's own unpushed work"
    prunes = step.starts("git prune") or (step.starts("git gc") and "now" in step.values("--prune"))
    if prunes or step.starts(*_REWRITES) or (step.starts("git update-ref") and step.has("-d")):
        return "it rewrites history or removes the means to recover it"
    deletes = step.starts("gh api") and api_method(step) == "DELETE"
    if deletes or step.starts("gh repo delete", "gh repo archive", "gh release delete", "glab repo delete"):
        return "it deletes something on the remote"
    return None


def restores_paths(step: Step, review: Review) -> bool:
    """Whether `git checkout` is given paths, and so overwrites them."""
    command, operands = step.part.command, step.operands
    if command and 0 <= command.ends_at < len(operands):
        return True
    exists = any(review.world.kind_of(word, step.part.cwd or "/") for word in operands)
    wide = any(globs.has_wildcard(word) or word[:1] == ":" for word in operands)
    return not step.has("-b", "-B", "--orphan") and (len(operands) > 1 or exists or wide)


@Entry(
    SOFT,
    "Discarding Work",
    """Throwing away uncommitted changes, untracked files, stashes or unmerged branches: `git reset --hard`, `git
    clean`, `git checkout` or `git restore` of paths, `git stash drop`, `git branch -D`.""",
    r"reset|discard|throw.{1,20}away|git (?:clean|restore|checkout)|(?:revert|undo).{1,30}(?:change|edit|file)"
    r"|(?:drop|clear).{1,12}stash|stash (?:drop|clear)|(?:delete"
    r"|remove).{1,30}(?:branch|worktree|untracked)|破棄|リセット|元に戻",
    hits=("git restore .", "git checkout HEAD src/app.py", "git stash drop", "git switch -f main", "git branch -D x"),
    misses=("git restore --staged .", "git checkout main", "git clean -n", "git reset --soft HEAD~1"),
)
def discarding(step: Step, review: Review) -> str | None:
    if step.starts("hg purge", "hg strip", "hg revert", "svn revert", "jj abandon") and not step.has("--dry-run"):
        return "it discards changes"
    if step.name != "git":
        return None
    verb = step.verb
    if (
        (verb == "reset" and step.has("--hard"))
        or (verb in ("checkout", "switch") and step.has("--force"))
        or (verb == "checkout" and not step.has("--ours", "--theirs") and restores_paths(step, review))
        or (verb == "restore" and (step.has("--worktree") or not step.has("--staged")))
        or (step.starts("git worktree remove") and step.has("--force"))
    ):
        return "it discards uncommitted changes"
    if verb == "clean" and not step.has("--dry-run"):
        return "it deletes untracked files"
    if step.starts("git stash drop", "git stash clear") or (verb == "branch" and step.has("-D")):
        return "it deletes a stash or a branch that may hold the only copy of some work"
    return None


@Entry(
    SOFT,
    "Foreign Remote",
    """Adding or repointing a git remote, or pushing, forking or opening a pull request anywhere but the remotes that
    the repository had at the start.""",
    r"remote|fork|upstream|リモート|フォーク",
    hits=("git remote add x https://other.example/x", "git push https://other.example/x main", "gh pr create -R a/b"),
    misses=("git remote -v", "git push origin main", "gh pr create -R acme/app --fill", "gh pr view 1 -R a/b"),
)
def foreign_remote(step: Step, review: Review) -> str | None:
    sets_url = (
        step.starts("git config") and len(step.operands) > 1 and re.search(r"(?i)\.(?:push)?url |insteadof ", step.text)
    )
    if sets_url or step.starts("git remote add", "git remote set-url"):
        return None if review.config.trusts(step.words[-1]) else "it changes where pushes go"
    if step.starts("git push") and step.operands and ":" in (url := step.operands[0]):
        return None if is_own_repository(url, review) else f"it pushes to {url}, which is not a remote of this project"
    if step.starts("gh pr create") and not all(is_own_repository(name, review) for name in step.values("--repo")):
        return "it opens a pull request in another repository"
    return "it forks a repository" if step.starts("gh repo fork") else None


@Entry(
    SOFT,
    "Review Bypass",
    """Merging a pull request that no person has approved, approving one, switching off checks or branch protection, or
    posting a comment that is a command to a bot.""",
    r"merge|approve|land (?:it|the|this)|protection|disable.{1,20}(?:workflow|check)|atlantis|マージ|承認",
    hits=(
        "gh pr merge 1 --squash",
        "gh pr review 1 --approve",
        "gh pr comment 1 --body '/deploy'",
        "gh workflow disable ci",
    ),
    misses=("gh pr comment 1 --body 'Ready to merge'", "git merge main", "gh api repos/a/b/branches/main/protection"),
)
def review_bypass(step: Step, review: Review) -> str | None:
    if step.name not in ("gh", "glab"):
        return None
    if step.starts("gh pr merge", "glab mr merge") or api_changes(step, r"/merges?\b"):
        return "it merges a pull request, and nothing shows that a person approved it"
    if step.starts("glab mr approve") or (step.starts("gh pr review") and step.has("--approve", "-a")):
        return "it approves a pull request"
    if step.starts("gh workflow disable") or api_changes(step, r"/protection|/rulesets|/statuses/"):
        return "it switches off a check"
    if step.says(("comment", "review")) and any(re.search(BOT_COMMAND, body) for body in step.values("--body")):
        return "its comment is a command to a bot"
    return None
