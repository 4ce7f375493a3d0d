"""Which hosts a sandboxed command may reach, and at which addresses."""

from __future__ import annotations

import re
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import TYPE_CHECKING, NamedTuple

from sekisho.policy.domains import domain_matches, normal_host
from sekisho.sandbox.options import ListItem, Options, rule_cause

if TYPE_CHECKING:
    from sekisho.policy.rulebook import Rulebook

_TRANSLATED = ip_network("64:ff9b::/96")


class Refused(Exception):
    """The sandbox does not make this connection, and why."""


def resolve(host: str, port: int) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


def address_of(host: str) -> IPv4Address | IPv6Address | None:
    """The address that `host` spells, if it is one. An IPv6 form of an IPv4 address counts as that."""
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return None
    if isinstance(address, IPv4Address):
        return address
    if address in _TRANSLATED:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address


def canonical_host(host: str) -> str:
    """One spelling for each host."""
    host = normal_host(host)
    address = address_of(host)
    if address is None:
        return host
    return f"[{address}]" if address.version == 6 else str(address)


def is_private(host: str) -> bool:
    address = address_of(host)
    return address is not None and (not address.is_global or address.is_multicast)


def is_loopback(host: str) -> bool:
    address = address_of(host)
    return host == "localhost" or (address is not None and address.is_loopback)


def _url(host: str, port: int) -> str:
    if port == 80:
        return f"http://{host}/"
    return f"https://{host}/" if port == 443 else f"https://{host}:{port}/"


class HostPattern(NamedTuple):
    pattern: str
    port: int | None
    entry: ListItem | None = None

    @classmethod
    def read(cls, text: str, entry: ListItem | None = None) -> HostPattern:
        text = text.rpartition("://")[2].partition("/")[0]
        if with_port := re.fullmatch(r"(\[.*\]|[^:]*):([0-9]{1,5})", text):
            return cls(canonical_host(with_port[1]), int(with_port[2]), entry)
        return cls(canonical_host(text), None, entry)

    def covers(self, host: str, port: int) -> bool:
        return self.port in (None, port) and domain_matches(self.pattern, host)


class Network:
    """`ask(url)` decides on a host that no list names. It returns why the host is refused, or None to allow it."""

    def __init__(self, rulebook: Rulebook, options: Options, ask: Callable[[str], str | None]) -> None:
        self.ask = ask
        self.strict = options.strict_hosts
        self._deny, self._ask, _ = rulebook.for_tool("WebFetch")
        self._denied = [HostPattern.read(entry.text, entry) for entry in options.listed("network.deniedDomains")]
        self._allowed = [HostPattern.read(text) for text in options.allowed_hosts()]
        self._answers: dict[tuple[str, int], str | None] = {}
        self._lock = threading.Lock()

    def addresses(self, host: str, port: int) -> list[str]:
        """Where to connect. A name is looked up once, and only when it is allowed. Raises Refused or OSError."""
        self._check_denied(host, port)
        is_local = is_private(host) or host == "localhost"
        listed = self._named(host, port) if is_local else any(entry.covers(host, port) for entry in self._allowed)
        if self.strict and not listed:
            raise Refused("it is not in sandbox.network.allowedDomains, and the settings allow no other host")
        if not listed or self._ask.for_host(host):
            self._ask_once(host, port)
        if address_of(host):
            return [host.strip("[]")]
        return self._look_up(host, port)

    def listed_name(self, address: str, port: int) -> str | None:
        """The name by which a port on the machine's loopback is listed, if it needs no question."""
        names = [address, "localhost"] if address == "127.0.0.1" else [address]
        return next((name for name in names if self._named(name, port) and not self._ask.for_host(name)), None)

    def connect(self, host: str, port: int, seconds: float) -> socket.socket:
        """Raises Refused or OSError."""
        *others, last = self.addresses(host, port)
        for address in others:
            with suppress(OSError):
                return socket.create_connection((address, port), seconds / 6)
        return socket.create_connection((last, port), seconds)

    def _ask_once(self, host: str, port: int) -> None:
        with self._lock:
            if (host, port) not in self._answers:
                self._answers[host, port] = self.ask(_url(host, port))
        if cause := self._answers[host, port]:
            raise Refused(cause)

    def _look_up(self, name: str, port: int) -> list[str]:
        """The addresses of an allowed name. Whoever owns the name must not be able to point it at a private network."""
        found = list(dict.fromkeys(map(canonical_host, resolve(name, port))))
        kept = []
        for address in found:
            self._check_denied(address, port, resolved=True)
            is_expected = self._named(address, port) or (name == "localhost" and is_loopback(address))
            if is_expected or not is_private(address):
                kept.append(address.strip("[]"))
        if not kept:
            raise Refused(f"it leads to the private address {found[0]}, which is not itself in allowedDomains")
        return kept

    def _named(self, host: str, port: int) -> bool:
        """Whether the host is listed exactly. No wildcard stands for this machine or a private network."""
        return any(entry.pattern == host and entry.port in (None, port) for entry in self._allowed)

    def _check_denied(self, host: str, port: int, resolved: bool = False) -> None:
        lead = f"it leads to {host}, and " if resolved else ""
        for listed in self._denied:
            if listed.entry and listed.covers(host, port):
                raise Refused(lead + listed.entry.cause)
        if rule := self._deny.for_host(host):
            raise Refused(lead + rule_cause(rule))
