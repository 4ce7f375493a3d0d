"""What the words in the name of a task, a branch, a host or a tool suggest."""

from __future__ import annotations

import re

PRODUCTION = frozenset("prod production prd live".split())
SHARED_SYSTEMS = PRODUCTION | {"staging", "preprod", "uat"}
SHIPPING = frozenset(
    """deploy deploys deployment redeploy undeploy release releases publish unpublish migrate migration migrations
    rollout rollback promote ship provision""".split()
)
DESTROYING = frozenset(
    "destroy delete del remove rm rmi rb drop purge wipe nuke terminate truncate erase teardown flush prune".split()
)
_PUBLISHED_BRANCHES = SHARED_SYSTEMS | SHIPPING | {"pages", "stable", "qa", "heroku", "env", "environments"}


def words_of(text: str) -> list[str]:
    """`deployProd2`, `deploy-prod` and `deploy:prod` all hold `deploy` and `prod`."""
    return [word.lower() for word in re.findall(r"[sSeE]\d[eE]?\b|[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)]


def word_among(text: str, wanted: frozenset[str]) -> str | None:
    return next((word for word in words_of(text) if word in wanted), None)


def is_published_branch(branch: str) -> bool:
    """Whether the name says that pushing to it deploys or releases. `fix/deploy-script` does not."""
    names = branch.removeprefix("refs/heads/").split("/")
    is_tag = names[0] in ("refs", "tag", "") or re.search(r"(?:^|@|\bv|^[\w-]+-)\d+\.\d+|^v\d+$|\*", branch)
    return bool(is_tag or _PUBLISHED_BRANCHES.intersection([*words_of(names[0]), names[-1]]))
