"""GitHub's command line: reads anywhere, and pull requests in the project's own repository."""

from __future__ import annotations

import re

from sekisho.masking import holds_secret
from sekisho.review.areas import PROJECT, SCRATCH
from sekisho.review.blocks.git import BOT_COMMAND, api_method, is_own_repository
from sekisho.review.entry import ALLOW, Entry, Unsure
from sekisho.review.routine.git import own_repository, publishes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.builtin import Review
    from sekisho.review.step import Step

_READS = {
    "pr": "view list diff checks status",
    "issue": "view list status",
    "run": "view list watch",
    "workflow": "view list",
    "release": "view list",
    "repo": "view list",
    "label": "list",
    "secret": "list",
    "variable": "list",
    "ruleset": "view list",
    "project": "view list item-list field-list",
    "search": "issues prs repos commits code",
    "auth": "status",
}
_SHOWING = """--repo -R --json --jq -q --template --limit -L --state -s --author --assignee --label --base --head
    --search --comments -c --name-only --patch --color --watch --interval --fail-fast --required --log --log-failed
    --job -j --exit-status --verbose -v --workflow -w --branch -b --commit --status --event --user --attempt --created
    --all --draft --owner --format --milestone --mention --sort --order --yaml --ref --env --language --compact
    --match"""
_API = "--method --jq --paginate --slurp --template --header --include --silent --cache --raw-field --field"
_WRITING = """--repo --title --body --body-file --base --head --draft -d --fill --fill-first --fill-verbose --label -l
    --assignee -a --reviewer -r --add-label --remove-label --add-assignee --add-reviewer --milestone --dry-run"""
_COMMANDING_LABEL = (
    r"(?i)merge|deploy|release|publish|approve|lgtm|skip|bypass|override|hold|block|safe|ok.to|auto|ship"
)
_SUMMONS = r"(?i)(?<![\w`])@(?:claude|codex|copilot|cursor|devin|gemini|renovate|dependabot|mergify)"


def _is_gh(step: Step) -> bool:
    return step.name == "gh" and step.is_genuine and len(step.words) > 1


def _check_hosts(step: Step, review: Review) -> None:
    """gh goes wherever a URL or `HOST/OWNER/REPO` points it."""
    named = [name for name in step.values("--repo") if name.count("/") > 1 or ":" in name]
    named += [word for word in step.operands if "://" in word or re.match(r"[\w-]+\.[\w.:-]+/.*/", word)]
    for name in named:
        if not (re.match(r"(?:https://)?(?:api\.)?github\.com/", name) or is_own_repository(name, review)):
            raise Unsure(f"it reaches {name}, which is not the project's forge")
    if holds_secret(" ".join(step.part.sketch)):
        raise Unsure("it seems to hold a secret")


@Entry(
    ALLOW,
    "Forge Reads",
    "Reading pull requests, issues, runs, releases and repository details.",
    hits=("gh run view 1 --log-failed", "gh api repos/acme/app/pulls/1/comments", "gh api graphql -f query='{a{b}}'"),
    misses=("gh api repos/acme/app/issues -f title=x", "gh api graphql -f query='mutation{a}'", "gh run rerun 1"),
)
def forge_reads(step: Step, review: Review) -> str | None:
    if not _is_gh(step):
        return None
    if step.verb == "api":
        step.only(_API)
        fields = step.values("--raw-field", "--field")
        is_query = step.operands == ["graphql"] and "mutation" not in " ".join(fields).lower()
        is_odd = any(not re.match(r"(?i)accept:|x-github-api-version:", header) for header in step.values("--header"))
        if is_odd or any("=@" in field for field in fields) or api_method(step) != ("POST" if is_query else "GET"):
            raise Unsure("it may change something on the forge")
        if re.search(r"secret-scanning|/hooks\b", " ".join(step.operands)):
            raise Unsure("its answer may hold live credentials")
    elif step.words[1] in _READS.get(step.verb, "").split():
        step.only(_SHOWING)
    else:
        return None
    if any(re.search(r"\$ENV|(?<![\w.\"])env\b", program) for program in step.values("--jq", "-q")):
        raise Unsure("its filter may print the environment")
    _check_hosts(step, review)
    return "network"


@Entry(
    ALLOW,
    "Pull Requests",
    "Opening, editing and commenting on pull requests in the project's own repository.",
    hits=("gh pr create --fill --draft", "gh pr comment 1 --body Done", "gh pr edit 1 --body-file README.md"),
    misses=('gh pr comment 1 --body "$(cat notes.txt)"', "gh pr comment 1 -R a/b --body x", "gh pr close 1"),
)
def pull_requests(step: Step, review: Review) -> str | None:
    if not _is_gh(step) or step.verb != "pr" or step.words[1] not in ("create", "edit", "comment", "ready"):
        return None
    step.only(_WRITING)
    own_repository(step, review)
    named = [*step.values("--repo"), *(word for word in step.operands if "://" in word)]
    if not review.remotes()[1] or not all(is_own_repository(name, review) for name in named):
        raise Unsure("it may reach a repository that was not a remote at the start")
    _check_hosts(step, review)
    if branch := next(filter(publishes, step.values("--base")), None):
        raise Unsure(f"merging into {branch} may deploy or publish")
    if re.search(_COMMANDING_LABEL, " ".join(step.values("--label", "--add-label", "--remove-label", "-l"))):
        raise Unsure("its label may be a command to a bot")
    for text in (*step.values("--body"), *_bodies(step, review)):
        if holds_secret(text) or re.search(BOT_COMMAND, text) or re.search(_SUMMONS, text):
            raise Unsure("its text may hold a secret or a command to a bot")
    return "pull-request network" + " push" * ("create" in step.words)


def _bodies(step: Step, review: Review) -> list[str]:
    texts = []
    if "-" in step.values("--body-file"):
        feed = step.part.feed
        if not feed or feed.text is None or feed.parts:
            raise Unsure("the text that it posts is not known")
        texts.append(feed.sketch)
    for file in step.read:
        if review.areas.of(file) not in (PROJECT, SCRATCH):
            raise Unsure(f"it posts {file.text}, from outside the project")
        texts += review.texts(file.path)
    return texts
