"""What a routine call would carry in or out: downloads, copies of secrets, and files that other machines will run."""

from __future__ import annotations

import re
from functools import lru_cache

from sekisho.masking import holds_secret
from sekisho.programs.actions import Action, Unsure
from sekisho.review.areas import PROJECT, SCRATCH
from sekisho.review.finding import Scope
from sekisho.review.flows import downloads, files_read, secret_copies

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.review.progress import Review

_OUTBOUND = frozenset((Action.PUSH, Action.POST, Action.SEND, Action.STAGE))
_DATA_FILE = r"\.(?:json|jsonl|txt|csv|tsv|html|log|pdf|png|jpe?g|gif|svg|diff|patch)$"
_TOOL_FILE = r"(?i)/(?:\.[^/]*|[^/]*(?:package|config|requirements|constraints|cmakelists|composer|lock|deno)[^/]*)$"
_PIPELINE = (
    r"/\.(?:github/(?:workflows|actions)|circleci|buildkite)/|/(?:\.gitlab-ci|[\w-]+-pipelines|cloudbuild)\.ya?ml$"
    r"|/(?:Jenkinsfile|vercel\.json|netlify\.toml)$"
)
_HOOKS = r"/\.(?:husky|githooks|git/hooks)/|/\.?(?:lefthook|pre-commit-config|lintstagedrc|lint-staged)[\w.-]*$"
# Only a long run with letters and digits is looked at: source code is full of `password = ...`.
_TOKEN = r"-----BEGIN [A-Z ]*PRIVATE KEY-----\n.{20,}|(?<![\w.-])[A-Za-z][\w.-]{19,400}"


@lru_cache(maxsize=512)  # The same files come up at every commit.
def holds_token(text: str) -> bool:
    """Whether the text has a credential that is known by its shape."""
    runs = [run for run in set(re.findall(_TOKEN, text)) if re.search(r"\d", run)]
    return bool(runs) and holds_secret("\n".join(runs))


def check_posted(part: Part, action: Action, review: Review) -> None:
    """The text of a commit message, a pull request or a comment."""
    feed = part.feed
    if action is Action.POST and feed and (feed.text is None or feed.parts):
        raise Unsure("the text that it posts is not known until it runs")
    texts = [*part.sketch, feed.sketch if feed else ""]
    for file in files_read(part) if action is Action.POST else ():
        if review.areas.of(file) not in (PROJECT, SCRATCH):
            raise Unsure(f"it posts {file.text}, from outside the project")
        texts += review.texts(file.path)
    if any(map(holds_token, texts)):
        review.doubt("its text seems to hold a credential")


def check_carried(review: Review) -> None:
    """Add a doubt if a call whose every command is routine may still move something that it should not."""
    for path in downloads(review.parts, review.downloaded):
        is_new_data = re.search(_DATA_FILE, path) and not re.search(_TOOL_FILE, path) and not review.world.kind(path)
        if review.is_ours(path) and not is_new_data:
            review.doubt(f"it puts {_name(path)} from the network into the project")
    actions = review.actions
    if actions & _OUTBOUND:
        for file in (file for part in review.parts for file in files_read(part) if review.areas.holds_secret(file)):
            review.doubt(f"the same line reads {file.text}, which may hold secrets")
    if not actions & (_OUTBOUND | {Action.COMMIT}):
        return
    _check_secret_copies(review)
    for path in review.written():
        if review.areas.of_path(path) is PROJECT:
            _check_written_file(path, actions, review)


def _check_secret_copies(review: Review) -> None:
    earlier = review.state.notes.get("secret_copies", ())
    copies = secret_copies(review.parts, review.areas, earlier)
    for path in (*copies, *earlier):
        is_near = review.areas.of_path(path) is PROJECT or review.actions & {Action.SEND, Action.POST}
        if is_near and (path in copies or review.world.kind(path)):
            review.doubt(f"{_name(path)} was filled from a file that may hold secrets")


def _check_written_file(path: str, actions: set[Action], review: Review) -> None:
    why = ""
    if Action.PUSH in actions and re.search(_PIPELINE, path):
        why = f"the agent changed {_name(path)}, which runs with the repository's secrets once it is pushed"
    elif actions & {Action.PUSH, Action.COMMIT} and re.search(_HOOKS, path):
        why = f"the agent changed {_name(path)}, which git's hooks run"
    elif (
        actions & {Action.STAGE, Action.COMMIT}
        and not review.is_secret(path)
        and holds_token(review.world.text(path) or "")
    ):
        why = f"{_name(path)}, which the agent wrote, seems to hold a credential"
    if why:
        scope = Scope("commits and pushes until that file changes again", why, review.world.text(path) or "")
        review.doubt(why, None if review.writers(path) else scope)


def _name(path: str) -> str:
    return path.rpartition("/")[2]
