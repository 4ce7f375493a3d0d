"""What a routine call would carry in or out: downloads, copies of secrets, and files that other machines will run."""

from __future__ import annotations

import re
from functools import lru_cache

from sekisho.disk.pathset import PathSet, ignore_file
from sekisho.disk.world import FILE, join, parent
from sekisho.masking import holds_secret
from sekisho.review.areas import PROJECT
from sekisho.review.blocks.data import downloads
from sekisho.review.code.written import CODE_FILE
from sekisho.review.memory import secret_copies
from sekisho.review.step import Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.builtin import Review

_OUTBOUND = frozenset(("push", "pull-request", "send", "stage"))
_DATA_FILE = r"\.(?:json|jsonl|txt|csv|tsv|html|log|pdf|png|jpe?g|gif|svg)$"
_TOOL_FILE = r"(?i)/(?:\.[^/]*|[^/]*(?:package|config|requirements|constraints|cmakelists|composer|lock|deno)[^/]*)$"
_PIPELINE = (
    r"/\.(?:github/(?:workflows|actions)|circleci|buildkite)/|/(?:\.gitlab-ci|[\w-]+-pipelines|cloudbuild)\.ya?ml$"
    r"|/(?:Jenkinsfile|vercel\.json|netlify\.toml)$"
)
_HOOKS = r"/\.(?:husky|githooks|git/hooks)/|/\.?(?:lefthook|pre-commit-config|lintstagedrc|lint-staged)[\w.-]*$"
# Only a long run with letters and digits is looked at: source code is full of `password = ...`.
_TOKEN = r"-----BEGIN [A-Z ]*PRIVATE KEY-----\n.{20,}|\b(?=[\w.-]{0,200}\d)[A-Za-z][\w.-]{19,400}"


@lru_cache(maxsize=256)  # the same files come up at every commit
def holds_token(text: str) -> bool:
    """Whether the text has a credential that is known by its shape."""
    return holds_secret("\n".join(re.findall(_TOKEN, text)))


def carried(review: Review) -> str | None:
    """Why a call whose every part is routine may still move something that it should not."""
    for path in downloads(review.parts, review.state.notes.get("downloaded", ())):
        is_new_data = re.search(_DATA_FILE, path) and not re.search(_TOOL_FILE, path) and not review.world.kind(path)
        if review.areas.of_trail((path,)) == PROJECT and not is_new_data:
            return f"it puts {_name(path)} from the network into the project"
    if review.actions & _OUTBOUND:
        for file in (file for part in review.parts for file in Step(part).read if review.areas.holds_secret(file)):
            return f"the same line reads {file.text}, which may hold secrets"
    if not review.actions & (_OUTBOUND | {"commit"}):
        return None
    copies = secret_copies(review.parts, review.areas, review.state.notes.get("secret_copies", ()))
    for path in (*copies, *review.state.notes.get("secret_copies", ())):
        is_near = review.areas.of_trail((path,)) == PROJECT or review.actions & {"send", "pull-request"}
        if is_near and (path in copies or review.world.kind(path)):
            return f"{_name(path)} was filled from a file that may hold secrets"
    ours = [path for path in review.written() if review.areas.of_trail((path,)) == PROJECT]
    return next(filter(None, (_in_git(path, review) for path in ours)), None)


def _in_git(path: str, review: Review) -> str | None:
    """What stands against committing or pushing while the agent's change to `path` is about."""
    if "push" in review.actions and re.search(_PIPELINE, path):
        return f"the agent changed {_name(path)}, which runs with the repository's secrets once it is pushed"
    if review.actions & {"push", "commit"} and re.search(_HOOKS, path):
        return f"the agent changed {_name(path)}, which git's hooks run"
    if not review.actions & {"stage", "commit"}:
        return None
    if path == join(review.start, ".gitignore") and _would_be_taken(join(review.start, ".env"), review):
        return "the agent changed .gitignore, which does not keep .env out"
    if review.areas.is_secret(path) and not re.search(CODE_FILE, path):
        is_exposed = "stage" in review.actions and _would_be_taken(path, review)
        return f"git does not ignore {_name(path)}, which the agent wrote and may hold secrets" if is_exposed else None
    if holds_token(review.world.text(path) or ""):
        return f"{_name(path)}, which the agent wrote, seems to hold a credential"
    return None


def _would_be_taken(path: str, review: Review) -> bool:
    """Whether the file is there, and no `.gitignore` in the working directories keeps it out."""
    folders = [parent(path)]
    while folders[-1] != "/" and review.rulebook.holds((parent(folders[-1]),)):
        folders.append(parent(folders[-1]))
    files = (ignore_file(review.world.text(join(folder, ".gitignore")) or "", folder) for folder in folders[::-1])
    ignored = PathSet(pattern for patterns in files for pattern in patterns)
    return review.world.kind(path) == FILE and not ignored.match(path, is_folder=False)


def _name(path: str) -> str:
    return path.rpartition("/")[2]
