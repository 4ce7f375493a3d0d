"""Host names, and the domain patterns that match them."""

from __future__ import annotations

import re

from sekisho.disk.globs import joins

DOCUMENTATION = frozenset(
    """docs.python.org developer.mozilla.org doc.rust-lang.org go.dev pkg.go.dev nodejs.org www.typescriptlang.org
    react.dev vuejs.org docs.djangoproject.com fastapi.tiangolo.com docs.oracle.com learn.microsoft.com
    en.cppreference.com kubernetes.io docs.docker.com git-scm.com www.postgresql.org www.sqlite.org
    code.claude.com platform.claude.com modelcontextprotocol.io""".split()
)


def normal_host(host: str) -> str:
    host = host.strip().lower()
    if not host.isascii():
        try:
            host = host.encode("idna").decode()
        except UnicodeError:
            return host
    return host.rstrip(".")


def hosts_of(url: str) -> tuple[list[str], bool]:
    """Every host that some parser could take from `url`, and whether all of them agree on the first."""
    if plain := re.match(r"(?ai)https?://([a-z0-9_.-]+|\[[0-9a-f:]+\])(?::[0-9]*)?(?:[/?#]|\Z)", url):
        host = normal_host(plain[1])
        address = _address(host)
        return ([host], True) if address in (None, host) else ([address or "", host], False)
    from urllib.parse import unquote  # Like `socket` below, it is slow to import, and only an odd URL needs it.

    rest = re.sub(r"(?i)^(?:[a-z][a-z0-9+.-]*:(?=[/\\])|https?:)?[/\\]*", "", re.sub(r"[\x00-\x20]", "", url))
    authorities = (re.split(ends, rest, maxsplit=1)[0] for ends in (r"[/?#\\]", r"[/?#]"))
    hosts = [normal_host(unquote(re.sub(r":[0-9]*$", "", text.rpartition("@")[2]))) for text in authorities]
    return list(dict.fromkeys([*hosts, *filter(None, map(_address, hosts))])), False


def _address(host: str) -> str | None:
    """The dotted form of a host that browsers read as a number, such as `0x7f.1`."""
    if not re.fullmatch(r"(?:(?:0x[0-9a-f]*|[0-9]+)\.?){1,4}", host[:64]) or not host[:1].isdigit():
        return None
    import socket

    try:
        return socket.inet_ntoa(socket.inet_aton(host))
    except OSError:
        return None


def domain_matches(pattern: str, host: str) -> bool:
    """`*.host` covers subdomains at any depth, not the host; `*` alone covers all; another `*` stays in a label."""
    if "*" not in pattern or pattern == "*":
        return pattern in (host, "*")
    wanted, labels = pattern.split("."), host.split(".")
    if wanted[0] == "*" and len(labels) > len(wanted):
        labels = labels[-len(wanted) :]
    return len(wanted) == len(labels) and all(
        joins(w.split("*"), label) for w, label in zip(wanted, labels, strict=True)
    )
