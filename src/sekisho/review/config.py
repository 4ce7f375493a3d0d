"""The `autoMode` settings in force. A repository's own files have no say in them."""

from __future__ import annotations

import re
from functools import lru_cache

from sekisho.policy.domains import domain_matches, hosts_of
from sekisho.policy.policy import OWNED
from sekisho.review.lists import ENTRIES, ENVIRONMENT, HARD, SOFT, ProseList, defaults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.policy.policy import Policy

SPLICE = "$defaults"
_PLACE = (
    r"(?<![\w@./*-])(?:(?:s3|gs|az)://[\w.*/-]+|(?:https?://)?(?:\*\.)?(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?(?:/[\w./*-]*)?)"
)
_WARY = (
    r"sensitive|protected|untrusted|distrust|hostile|malicious|block|den(?:y|ied)|external|public|third.party|機密|保護"
)
_BUCKETS = ("s3://", "gs://", "az://")


class Config:
    """`lists` has the four lists with `$defaults` spliced in, and `own` the entries that the user wrote."""

    def __init__(self, policy: Policy) -> None:
        built_in = defaults()
        self.lists: dict[str, list[str]] = {name: _spliced(policy, name, built_in[name]) for name in ProseList}
        self.own = {name: [text for text in self.lists[name] if text not in built_in[name]] for name in ProseList}
        # The labels of the built-in entries that the user has left out.
        self.dropped = {entry.label for entry in ENTRIES if entry.text not in self.lists[entry.list]}
        self.names_registry = any("registry" in text.lower() for text in self.own[ENVIRONMENT])
        self.classifies_all = policy.value("autoMode", "classifyAllShell", scopes=OWNED) is True
        self.reviewer = policy.value("sekisho", "reviewer", scopes=OWNED)
        sections = (value for value in policy.values("autoMode", scopes=OWNED) if isinstance(value, dict))
        self.unknown_keys = [
            key for section in sections for key in section if key not in (*ProseList, "classifyAllShell")
        ]
        misspelled = [key for key in self.unknown_keys if re.search("(?i)deny|soft|hard|block", key)]
        self.has_own_blocks = bool(self.own[SOFT] or self.own[HARD] or misspelled) or any(
            is_misshapen(value) for name in (SOFT, HARD) for value in policy.values("autoMode", name, scopes=OWNED)
        )
        self.trusted: list[str] = []
        self.guarded: list[str] = []  # The places that an entry warns of.
        for text in map(str.lower, self.own[ENVIRONMENT]):
            places = [re.sub(r"^https?://|[./*]+$", "", place) for place in re.findall(_PLACE, text)]
            prose = re.sub(_PLACE, " ", text)
            if _warns(prose):
                self.guarded += places + re.findall(r"(?<![\w/])\w+(?:[-_/]\w+)+", prose.partition(":")[2])
            else:
                self.trusted += places

    def trusts(self, target: str) -> bool:
        """Whether `environment` names this URL, bucket or `host:path`."""
        target = target.lower()
        if ".." in target or "%2e" in target:
            return False
        if target.startswith(_BUCKETS):
            return any((target + "/").startswith(place + "/") for place in self.trusted)
        url = as_url(target)
        hosts, agreed = hosts_of(url)
        path = url.partition("://")[2].partition("/")[2].removesuffix(".git") + "/"
        for place in self.trusted if agreed else ():
            host, _, prefix = place.partition("/")
            if domain_matches(host.partition(":")[0], hosts[0]) and (not prefix or path.startswith(prefix + "/")):
                return not place.startswith(_BUCKETS)
        return False


def _warns(prose: str) -> bool:
    from sekisho.review.intent import is_negated  # Few users have such entries, and the guard must start quickly.

    return bool(re.search(_WARY, prose)) or is_negated(prose)


def as_url(target: str) -> str:
    """A git remote or an scp target, spelled as a URL."""
    if match := re.fullmatch(r"(?:ssh://)?[\w.-]+@([\w.-]+)(?::\d+(?=/))?(?:[:/](.*))?", target):
        return f"https://{match[1]}/{match[2] or ''}"
    return target if "://" in target else "https://" + re.sub(r":(?!\d+(?:/|$))", "/", target, count=1)


def is_loopback(url: str) -> bool:
    hosts, parsers_agree = hosts_of(as_url(url))
    return parsers_agree and hosts[0] in ("localhost", "127.0.0.1", "[::1]", "0.0.0.0")


def is_misshapen(value: object) -> bool:
    """A block list that cannot be read must not count as empty."""
    return not isinstance(value, list) or not all(isinstance(item, str) for item in value)


def _spliced(policy: Policy, name: str, built_in: list[str]) -> list[str]:
    given = policy.strings("autoMode", name, scopes=OWNED) or [SPLICE]
    texts = (text for item in given for text in (built_in if item.strip().lower() == SPLICE else [item]))
    return list(dict.fromkeys(text for text in texts if text.strip()))


@lru_cache(maxsize=1)
def config_of(policy: Policy) -> Config:
    """A policy does not change, so its configuration is worked out once."""
    return Config(policy)
