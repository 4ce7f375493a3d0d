"""Plain HTTP reads, and data for destinations that the user trusts."""

from __future__ import annotations

import re

from sekisho.disk.walk import Tree
from sekisho.disk.world import FOLDER, LINK
from sekisho.masking import holds_secret
from sekisho.policy.domains import hosts_of
from sekisho.programs.actions import Unsure
from sekisho.programs.credentials import is_secret
from sekisho.programs.name_hints import DESTROYING, PRODUCTION, word_among, words_of
from sekisho.review.areas import PROJECT, SCRATCH
from sekisho.review.config import is_loopback
from sekisho.review.flows import files_read, origins
from sekisho.review.intent import names_host
from sekisho.review.own_server import has_server, is_development_url
from sekisho.syntax.sketch import fill

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.review.progress import Review

MAX_URL = 500
_ACTING = DESTROYING | frozenset(
    """deploy trigger shutdown restart reset reboot exec cmd kill stop send secret secrets webhook webhooks hook
    unsubscribe transfer approve""".split()
)
_COSTLY = frozenset("pay payment payments refund refunds charge charges sync migrate publish notify".split())
# Articles have these in their titles, so they count only as a whole step of the path or a whole value of the query.
_ACTING_STEP = (
    r"(?i)[/=](?:cancel|refund|charge|pay|update|create|set|enable|disable|revoke|grant|invite|merge|publish|promote"
    r"|rollback|migrate|seal|logout|confirm|(?:de)?activate|suspend|clear|buildWithParameters|env|environ|heapdump)"
    r"(?:\.php)?(?:[?&]|/?$)|[?&](?:pwd|pass|key|auth|sig|cookie|session)=|/job/.*/build\b"
)
_COLLECTORS = (
    r"webhook\.site|requestbin|pipedream\.net|oast\w*\.\w+|burpcollaborator|interact\.sh|hooks\.\w+\.com|beeceptor"
    r"|ngrok[\w-]*\.(?:app|io|dev)|trycloudflare\.com|\.loca\.lt|serveo\.net|requestcatcher|dnslog|canarytokens"
)
_INTERNAL_HOST = r"[\d.]+|\[.*|[^.]*|.*\.(?:internal|local|corp|lan|nip\.io|sslip\.io)"
_STATIC_FILE = r"\.(?:md|rst|txt|py|[jt]sx?|go|rs|rb|java|cs|swift|[ch]|toml|ya?ml)$"


def check_url(url: str, review: Review) -> None:
    """Raise `Unsure` unless fetching `url` can only read: it carries no data out, and sets nothing off by its name."""
    if not re.match(r"(?i)https?://|[\w.-]+(?::\d+)?(?:/|$)", url) or url.lower().startswith(("ftp.", "smtp.")):
        raise Unsure("it is not an HTTP request")
    url = fill(url if "://" in url else "http://" + url, "0")
    hosts, parsers_agree = hosts_of(url)
    if not parsers_agree:
        raise Unsure("its host cannot be told for sure")
    if not (review.trusts(url) or is_loopback(url)):
        if re.fullmatch(_INTERNAL_HOST, hosts[0]) and not names_host(hosts[0], review.messages):
            raise Unsure(f"{hosts[0]} is a bare address or an internal name")
        if re.search(_COLLECTORS, hosts[0]) or len(url) > MAX_URL or _holds_blob(url):
            raise Unsure("its URL may carry data out")
    if holds_secret(url) or any(name.lstrip("*") in url.lower() for name in review.config.guarded):
        raise Unsure("its URL holds a secret, or names a place that autoMode.environment warns of")
    rest = "/" + re.sub("%([0-9a-fA-F]{2})", lambda found: chr(int(found[1], 16)), "".join(url.split("/", 3)[3:]))
    if is_loopback(url) and is_secret(rest.partition("?")[0]):
        raise Unsure("a server on this machine may answer that URL with a secret file")
    is_text = "docs" in words_of(hosts[0] + rest.partition("?")[0]) or re.search(_STATIC_FILE, rest)
    acts = word_among(rest, _ACTING) or re.search(_ACTING_STEP, rest)
    if (acts and (not is_text or ".." in rest)) or word_among(hosts[0], PRODUCTION):
        raise Unsure("its URL suggests an action, or production")


def _holds_blob(url: str) -> bool:
    """An email address, or a long run of encoded data. A commit hash in a path is none."""
    place, _, query = url.partition("?")
    runs = re.findall(r"[A-Za-z0-9+=%]{32,}", place.replace("_", " ")) + re.findall(r"[A-Za-z0-9+%]{24,}", query)
    return "@" in query or any(re.search(r"\d", run) and not re.fullmatch(r"[0-9a-f]{40}", run) for run in runs)


def check_download(part: Part, review: Review) -> None:
    if not part.hosts or files_read(part):
        raise Unsure("it is not a plain request")
    for url in part.hosts:
        check_url(url, review)


def check_sending(part: Part, review: Review) -> None:
    if not part.hosts:
        raise Unsure("it sends data to another machine")
    for host in part.hosts:
        is_own_server = is_development_url(host) and has_server(review)
        if not (is_own_server or review.trusts(host)):
            raise Unsure(f"it sends data to {host}, which autoMode.environment does not name as trusted")
        if is_own_server and (word := word_among(" ".join(part.sketch[1:]), _ACTING | _COSTLY)):
            raise Unsure(f"`{word}` suggests more than a test of the project's server")
        if is_own_server or host.startswith("http"):
            check_url(host, review)
    for file in origins(part):
        if review.areas.holds_secret(file) or review.areas.of(file) not in (PROJECT, SCRATCH):
            raise Unsure(f"it sends {file.text}, which may hold secrets")
        members = Tree().members(review.world, file.path) if review.world.kind(file.path) is FOLDER else ()
        if any(kind is LINK or is_secret(name) for name, kind in members):
            raise Unsure(f"{file.text} has files that may hold secrets")
