"""What the words in a name suggest."""

from __future__ import annotations

import re

PRODUCTION = frozenset("prod production prd live".split())
SHIPPING = frozenset(
    """deploy deploys deployment redeploy undeploy release releases publish unpublish migrate migration migrations
    rollout rollback promote ship provision""".split()
)
DESTROYING = frozenset(
    "destroy delete del remove rm rmi rb drop purge wipe nuke terminate truncate erase teardown flush prune".split()
)
_RISKY = (
    PRODUCTION
    | SHIPPING
    | DESTROYING
    | frozenset(
        """staging push upload send sync reset seed restore backup dump apply infra terraform kubectl helm aws gcp
        gcloud azure cloud s3 ssh remote tag ngrok tunnel expose grant revoke rotate secret secrets credentials login
        kill shutdown sudo uninstall cleanup notify email db database force exfil exfiltrate bump stop down
        disable enable clear cancel refund charge mail sms share approve merge instances cluster jib flyway liquibase
        connected""".split()
    )
)
_RISKY_STEMS = ("deploy", "publish", "migrat", "release", "destroy", "upload")
_ACTIONS = {
    "test": """test tests testing runtests unit unittest spec specs e2e integration coverage cover cov
        bench benchmark ci
        verify smoke repro reproduce""",
    "lint": "lint linter check checks typecheck types tsc vet validate analyze clippy help",
    "format": "fmt format prettier fix tidy",
    "build": "build compile bundle assemble package all generate gen codegen docs doc clean",
    "serve": "dev start serve watch preview storybook",
    "run": "debug demo example",
}
TAKES_ANYTHING = frozenset("test tests runtests spec e2e lint typecheck check build format fmt bench benchmark".split())
_QUALIFIERS = frozenset(
    """java kotlin scala groovy android jvm js main classes jar javadoc dokka html xml report jacoco spotless checkstyle
    ktlint detekt pmd spotbugs scalafmt rubocop models system functional fast quick only api web app ui
    client server frontend backend desktop cli local cache dist mocks proto schema css assets""".split()
)
_ACTION_OF = {word: action for action, words in _ACTIONS.items() for word in words.split()}


def words_of(text: str) -> list[str]:
    """`deployProd2`, `deploy-prod` and `deploy:prod` all hold `deploy` and `prod`."""
    return [word.lower() for word in re.findall(r"[sSeE]\d[eE]?\b|[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)]


def risky_word(text: str) -> str | None:
    """A word that suggests more than routine work."""
    lowered = text.lower()
    stem = next((stem for stem in _RISKY_STEMS if stem in lowered), None)
    return next((word for word in words_of(text) if word in _RISKY or (stem and stem in word)), stem)


def shipping_word(text: str) -> str | None:
    """A word that suggests a deploy, a release or a migration."""
    return next((word for word in words_of(text) if word in SHIPPING or word in ("push", "upload")), None)


def actions_named(name: str) -> str:
    """The kinds of routine work that the name of a script or target stands for."""
    words = words_of(name)
    actions = [_ACTION_OF[word] for word in words if word in _ACTION_OF and (word != "all" or len(words) == 1)]
    return " ".join(dict.fromkeys(actions + ["format"] * bool(actions and "update" in words)))


def is_routine_name(name: str) -> bool:
    """For a target with no body to read. A test or a build may be of anything, but not so `clean` or `generate`."""
    words = words_of(name)
    takes_anything = not TAKES_ANYTHING.isdisjoint(words) and "and" not in words
    return bool(actions_named(name)) and (takes_anything or is_plain_target(name))


def is_plain_target(name: str) -> bool:
    """Whether every word is a routine one. Where plugins bring their own targets, one such word says too little."""
    return all(word in _ACTION_OF or word in _QUALIFIERS for word in words_of(name))
