"""What the words in the name of a task, a branch, a host or a tool suggest."""

from __future__ import annotations

import re

from sekisho.programs.actions import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

PRODUCTION = frozenset("prod production prd live".split())
SHARED_SYSTEMS = PRODUCTION | {"staging", "preprod", "uat"}
SHIPPING = frozenset(
    """deploy deploys deployment redeploy undeploy release releases publish unpublish migrate migration migrations
    rollout rollback promote ship provision""".split()
)
DESTROYING = frozenset(
    "destroy delete del remove rm rmi drop purge wipe nuke terminate truncate erase teardown flush prune".split()
)
# Code in a folder named `secrets` is about secrets, and holds none.
SOURCE_FILE = r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|php|java|kt|cs|swift|exs?|scala|dart|cc?|cpp)$"
_PUBLISHED_ANYWHERE = SHARED_SYSTEMS | {"pages", "stable", "release", "deploy"}
_PUBLISHED_BRANCHES = _PUBLISHED_ANYWHERE | SHIPPING | {"qa", "heroku", "env", "environments"}
_ALARMING = (
    SHARED_SYSTEMS
    | SHIPPING
    | DESTROYING
    | frozenset("push upload send reset seed backfill restore grant revoke rotate refund charge tunnel expose".split())
)
_ALARMING_STEMS = ("deploy", "publish", "migrat", "release", "destroy", "upload")
_RISKY = frozenset(
    """sync backup dump apply infra cloud s3 remote tag secret secrets credentials login kill shutdown install uninstall
    cleanup notify email emails db database exfil exfiltrate bump stop down disable enable clear cancel mail sms share
    post pay approve merge instances cluster bucket buckets volumes jib connected notarize impersonate
    terraform kubectl helm aws gcp gcloud azure ssh ngrok flyway liquibase tinker console""".split()
)
_LOOKING = frozenset(
    "list ls show view status search find describe explain info log diff help --help --version".split()
)
_CHANGING = frozenset("set add create update edit write fix force yes apply run exec start close mark".split())
_SECRET = frozenset("token tokens key keys password passwords env config reveal".split())
# These hold a telling word in another sense. To make a migration is to write its file, and not to run it.
_HARMLESS_PHRASES = r"(?i)time[-_]?to[-_]?live|live[-_]?reload|\b(?:make|show):?migrations?\b"
# The work of checking and building a project, for which `init` and `suggest` propose rules.
DEVELOPING = frozenset((Action.TEST, Action.LINT, Action.FORMAT, Action.BUILD))
_WORDS_FOR = {
    Action.TEST: "test tests runtests unit spec specs e2e integration coverage cover cov bench benchmark verify smoke",
    Action.LINT: "lint check checks typecheck types vet validate analyze help",
    Action.FORMAT: "fmt format fix tidy update",
    Action.BUILD: "build compile bundle assemble package generate gen codegen docs doc clean",
    Action.SERVE: "dev start serve watch preview",
}
_ACTION_OF = {word: action for action, words in _WORDS_FOR.items() for word in words.split()}


def words_of(text: str) -> list[str]:
    """`deployProd2`, `deploy-prod` and `deploy:prod` all hold `deploy` and `prod`."""
    return [word.lower() for word in re.findall(r"[sSeE]\d[eE]?\b|[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)]


def word_among(text: str, wanted: frozenset[str]) -> str | None:
    return next((word for word in words_of(re.sub(_HARMLESS_PHRASES, " ", text)) if word in wanted), None)


def is_published_branch(branch: str) -> bool:
    """Whether the name says that pushing to it deploys or releases. `fix/deploy-script` does not."""
    names = branch.removeprefix("refs/heads/").split("/")
    is_tag = names[0] in ("refs", "tag", "") or re.search(r"(?:^|@|\bv|^[\w-]+-)\d+\.\d+|^v\d+$|\*", branch)
    words = words_of(names[0])
    is_named_so = _PUBLISHED_BRANCHES.intersection([*words[:1], names[-1]]) or word_among(names[0], _PUBLISHED_ANYWHERE)
    return bool(is_tag or is_named_so)


def alarming_word(name: str) -> str | None:
    """A word that says that a task or a script does more than routine work, whatever its body may show."""
    lowered = re.sub(_HARMLESS_PHRASES, " ", name).lower()
    return word_among(name, _ALARMING) or next((stem for stem in _ALARMING_STEMS if stem in lowered), None)


def risky_word(name: str) -> str | None:
    """As `alarming_word`, and also a word that only suggests so. It is for what has no shell body to look at."""
    return alarming_word(name) or word_among(name, _RISKY)


def says_it_looks(program: str, arguments: Sequence[str]) -> bool:
    """Whether the name of a program that we do not know, or its first word, says that it only shows something."""
    words = [word for word in arguments if not word.startswith("-") or word in _LOOKING]
    if re.search("(?:grep|search|find)$", program):
        return True
    if not _LOOKING.intersection(words[:2]) or (words[0] not in _LOOKING and words[1] not in ("list", "ls", "status")):
        return False
    return not word_among(" ".join(word for word in arguments if " " not in word), _CHANGING | _SECRET)


def actions_named(name: str) -> set[Action]:
    """The kinds of routine work that the name of a task stands for."""
    return {_ACTION_OF[word] for word in words_of(name) if word in _ACTION_OF}
