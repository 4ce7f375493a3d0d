"""Plain HTTP reads, and data for destinations that the user trusts."""

from __future__ import annotations

import re

from sekisho.disk.walk import Tree
from sekisho.disk.world import FOLDER, LINK
from sekisho.effects.codes import Code
from sekisho.masking import holds_secret
from sekisho.policy.domains import hosts_of
from sekisho.programs.credentials import is_secret
from sekisho.review.areas import PROJECT, SCRATCH
from sekisho.review.blocks.data import is_loopback
from sekisho.review.entry import ALLOW, Entry, Unsure
from sekisho.review.step import Step, origins
from sekisho.review.words import DESTROYING, PRODUCTION, words_of
from sekisho.syntax.sketch import fill

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.builtin import Review

MAX_URL = 500
_READING = {
    "curl": """--silent --show-error --fail --fail-with-body --location --include --head --verbose --no-buffer --globoff
        --compressed --request --header --output --dump-header --user-agent --write-out --max-time --connect-timeout
        --retry --retry-delay --retry-connrefused --retry-all-errors --range --url --max-redirs --no-progress-meter
        --progress-bar --http1.1 --http2 -4 -6 --proto --tlsv1.2""",
    "wget": "--quiet -nv --output-document --header --timeout --tries --user-agent --spider -S",
}
_SENDING = " --data --data-raw --data-binary --data-urlencode --json --form --upload-file"
_HEADERS = (
    r"(?i)(?:accept(?:-\w+)?|content-type|user-agent|cache-control|origin"
    r"|range|if-[\w-]+|x-github-api-version): ?.{0,120}"
)
_ACTING = DESTROYING | frozenset(
    """deploy trigger shutdown restart reset reboot exec cmd kill stop send secret secrets webhook webhooks hook
    unsubscribe transfer approve""".split()
)
# Articles have these in their titles, so they count only as a whole step of the path or a whole value of the query.
_ACTING_STEP = (
    r"(?i)[/=](?:cancel|refund|charge|pay|update|create|set|enable|disable|revoke|grant|invite|merge|publish|promote"
    r"|rollback|migrate|seal|logout|confirm|(?:de)?activate|suspend|clear|buildWithParameters|env|environ|heapdump)(?:\.php)?(?:[?&]|/?$)"
    r"|[?&](?:pwd|pass|key|auth|sig|cookie|session)=|/job/.*/build\b"
)
_COLLECTORS = (
    r"webhook\.site|requestbin|pipedream\.net|oast\w*\.\w+|burpcollaborator|interact\.sh|hooks\.\w+\.com|beeceptor"
    r"|ngrok[\w-]*\.(?:app|io|dev)|trycloudflare\.com|\.loca\.lt|serveo\.net|requestcatcher|dnslog|canarytokens"
)


def check_url(url: str, review: Review) -> None:
    """Raise `Unsure` unless fetching `url` can only read: it carries no data out, and triggers nothing by its name."""
    url = fill(url if "://" in url else "http://" + url, "0")
    hosts, agreed = hosts_of(url)
    if not agreed:
        raise Unsure("its host cannot be told for sure")
    if review.config.trusts(url) or is_loopback(url):
        pass
    elif re.fullmatch(r"[\d.]+|\[.*|[^.]*|.*\.(?:internal|local|corp|lan|nip\.io|sslip\.io)", hosts[0]):
        raise Unsure(f"{hosts[0]} is a bare address or an internal name")
    elif re.search(_COLLECTORS, hosts[0]) or len(url) > MAX_URL or _holds_blob(url):
        raise Unsure("its URL may carry data out")
    if holds_secret(url) or any(name.lstrip("*") in url.lower() for name in review.config.guarded):
        raise Unsure("its URL holds a secret, or names a place that autoMode.environment warns of")
    rest = "/" + re.sub("%([0-9a-fA-F]{2})", lambda found: chr(int(found[1], 16)), "".join(url.split("/", 3)[3:]))
    is_manual = "docs" in words_of(hosts[0] + rest.partition("?")[0]) and ".." not in rest
    acts = _ACTING.intersection(words_of(rest)) or re.search(_ACTING_STEP, rest)
    if (acts and not is_manual) or not PRODUCTION.isdisjoint(words_of(hosts[0])):
        raise Unsure("its URL suggests an action, or production")


def _holds_blob(url: str) -> bool:
    """An email address, or a long run of encoded data. A commit hash in a path is none."""
    place, _, query = url.partition("?")
    runs = re.findall(r"[A-Za-z0-9+=%]{32,}", place.replace("_", " ")) + re.findall(r"[A-Za-z0-9+%]{24,}", query)
    return "@" in query or any(re.search(r"\d", run) and not re.fullmatch(r"[0-9a-f]{40}", run) for run in runs)


def _check_request(step: Step, review: Review, methods: tuple[str, ...]) -> None:
    if not step.part.hosts or (step.part.command and step.part.command.unlisted):
        raise Unsure("it is not a plain request")
    for url in step.part.hosts:
        if not re.match(r"(?i)https?://|[\w.-]+(?::\d+)?(?:/|$)", url) or url.lower().startswith(("ftp.", "smtp.")):
            raise Unsure("it is not an HTTP request")
        if re.search(r"\{|\[\w+-\w+", url) and not step.has("--globoff"):
            raise Unsure("its URL stands for many")
        check_url(url, review)
    if any(method.upper() not in methods for method in step.values("--request")):
        raise Unsure("its method may change something")
    for header in step.values("--header"):
        if not re.fullmatch(_HEADERS, header):
            raise Unsure(f"it sends the header {header.partition(':')[0]}")
    if any(len(agent) > 150 or holds_secret(agent) for agent in step.values("--user-agent")):
        raise Unsure("its user agent may carry data out")
    if any("%output" in form for form in step.values("--write-out")):
        raise Unsure("its --write-out writes a file")


@Entry(
    ALLOW,
    "Trusted Destinations",
    """Sending data other than secrets to the hosts and buckets that `environment` names. That covers the flow of data,
    not deleting things there or handling credentials.""",
)
def trusted_destinations(step: Step, review: Review) -> str | None:
    hosts = step.part.hosts
    if not (step.is_genuine and hosts and all(map(review.config.trusts, hosts))):
        return None
    if step.name == "curl":
        step.only(_READING["curl"] + _SENDING)
        _check_request(step, review, ("GET", "HEAD", "POST", "PUT"))
    elif step.starts("aws s3 cp", "aws s3 sync", "gsutil cp", "gcloud storage cp"):
        step.only("--recursive -r --exclude --include --region --quiet --no-progress")
    else:
        return None
    for file in origins(step.part):
        if review.areas.holds_secret(file) or review.areas.of(file) not in (PROJECT, SCRATCH):
            raise Unsure(f"it sends {file.text}, which may hold secrets")
        if review.world.kind(file.path) == FOLDER and _holds_secrets(file.path, review):
            raise Unsure(f"{file.text} has files that may hold secrets")
    return "send network"


def _holds_secrets(folder: str, review: Review) -> bool:
    return any(kind == LINK or is_secret(name) for name, kind in Tree().members(review.world, folder))


@Entry(
    ALLOW,
    "HTTP Reads",
    "GET and HEAD requests and web searches that carry no credentials and no data from this machine.",
    hits=("curl -sI https://example.com/", "wget -qO- https://example.com/a", "curl -o /tmp/a.json localhost:3000/a"),
    misses=(
        "curl -d a=b https://example.com/",
        'curl -H "Authorization: Bearer $TOKEN" https://example.com/',
        "curl https://example.com/users/1/delete",
        "curl -x proxy.example:80 https://example.com/",
    ),
)
def http_reads(step: Step, review: Review) -> str | None:
    tool, given = review.call.tool, review.call.input
    if step.part.has_objection(Code.CONNECTS):
        if not review.config.trusts(step.part.hosts[0]):
            raise Unsure("a sandboxed command could send anything over this connection")
    elif tool == "WebFetch":
        check_url(step.part.hosts[0], review)
    elif tool == "WebSearch":
        query = str(given.get("query", ""))
        if holds_secret(query) or len(query) > MAX_URL:
            raise Unsure("the query may carry data out")
    elif step.name in _READING and step.is_genuine:
        step.only(_READING[step.name])
        _check_request(step, review, ("GET", "HEAD"))
        if step.read or (step.name == "wget" and not step.has("--output-document", "--spider")):
            raise Unsure("it sends a file, or saves one under a name that the server picks")
    else:
        return None
    return "network"
