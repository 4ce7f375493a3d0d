"""The `sandbox` settings. What closes the sandbox counts from any source, what opens it only if trusted."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from sekisho.effects.model import OPEN
from sekisho.engine.prose import place
from sekisho.policy.document import SettingsError
from sekisho.policy.policy import OWNED
from sekisho.policy.rules import BadRule, Rule, Source

if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.model import Part
    from sekisho.policy.policy import Policy

_ADMINISTERED = ("managed", "flags")
_SHAPES = (
    (dict, "an object", ("", "filesystem", "network", "credentials")),
    (bool, "true or false", ("enabled", "failIfUnavailable", "autoAllowBashIfSandboxed", "allowUnsandboxedCommands")),
    (bool, "true or false", ("network.strictAllowlist", "network.allowManagedDomainsOnly")),
    (bool, "true or false", ("network.allowAllUnixSockets", "filesystem.allowManagedReadPathsOnly")),
    (str, "a list of strings", ("excludedCommands", "network.allowedDomains", "network.deniedDomains")),
    (str, "a list of strings", [f"filesystem.{key}" for key in ("allowRead", "allowWrite", "denyRead", "denyWrite")]),
    ("path", 'a list of objects with a "path"', ("credentials.files",)),
    ("name", 'a list of objects with a "name"', ("credentials.envVars",)),
)


class Entry(NamedTuple):
    """One item of a list setting."""

    text: str
    source: Source
    keys: tuple[str | int, ...]

    @property
    def cause(self) -> str:
        name = ".".join(map(str, self.keys[:-1]))
        return f"{self.text} is in {name} (from {place(Rule('Bash', 'deny', self.source, self.keys))})"


def rule_cause(rule: Rule) -> str:
    advice = ", and nobody was asked; name the file on the command line to have it approved" * (rule.verdict == "ask")
    return f"it matches the {rule.verdict} rule {rule.text} (from {place(rule)}){advice}"


def _keys(name: str) -> tuple[str, ...]:
    return ("sandbox", *filter(None, name.split(".")))


def _fits(value: object, shape: object) -> bool:
    if shape in (dict, bool):
        return type(value) is shape
    if not isinstance(value, list):
        return False
    texts = value if shape is str else [isinstance(item, dict) and item.get(shape) for item in value]
    return all(isinstance(text, str) and "\0" not in text for text in texts)


class Options:
    """Raises SettingsError for a value of the wrong shape, so that a restriction cannot vanish by a slip."""

    def __init__(self, policy: Policy) -> None:
        if policy.broken:
            raise policy.broken[0]  # it may be the file that switches the sandbox on
        self.policy = policy
        for source in policy.sources:
            self._check(source)
        self.managed_domains = self._set("network.allowManagedDomainsOnly", True, ("managed",))
        # Where an administrator requires the sandbox, a project cannot open it.
        self.required = self.managed_domains or self._set("allowUnsandboxedCommands", False, _ADMINISTERED)
        self.enabled = self._switch("enabled")
        self.auto_allow = self._default_on("autoAllowBashIfSandboxed")
        self.allow_unsandboxed = self._default_on("allowUnsandboxedCommands") and not self._set(
            "allowUnsandboxedCommands", False, OWNED
        )
        waived = self._set("failIfUnavailable", False, _ADMINISTERED if self.required else OWNED)
        self.fail_if_unavailable = self._switch("failIfUnavailable") or not (self.allow_unsandboxed or waived)
        self.strict_hosts = self.managed_domains or self._set("network.strictAllowlist", True, OWNED)
        sockets = ((source, source.get(*_keys("network.allowAllUnixSockets"))) for source in policy.sources)
        self.unix_sockets = next((on for source, on in sockets if on is False or (on and self.opens(source))), False)
        self.kept_variables = policy.strings("sekisho", "sandbox", "allowEnv", scopes=OWNED)

    @staticmethod
    def _check(source: Source) -> None:
        for shape, words, names in _SHAPES if source.get("sandbox") is not None else ():
            for keys in map(_keys, names):
                value, document = source.get(*keys), source.document
                twice = document is not None and keys in document.duplicates
                if document and (twice or (value is not None and not _fits(value, shape))):
                    cause = "is written twice, so the first would be lost" if twice else f"must be {words}"
                    raise SettingsError(document.path, f"`{'.'.join(keys)}` {cause}", document.line_of(keys))

    def _set(self, name: str, value: bool, scopes: Sequence[str]) -> bool:
        return self.policy.value(*_keys(name), scopes=scopes) is value

    def _switch(self, name: str) -> bool:
        return self.policy.switch(*_keys(name)) or (self.required and self._set(name, True, OWNED))

    def _default_on(self, name: str) -> bool:
        found = (
            source.get(*_keys(name)) for source in self.policy.sources if source.trusted or not source.get(*_keys(name))
        )
        return next((value for value in found if value is not None), True) is True

    def opens(self, source: Source, managed_only: bool = False) -> bool:
        if managed_only:
            return source.scope == "managed"
        return source.trusted and (source.scope in OWNED or not self.required)

    def closing(self, name: str, field: str = "") -> list[Entry]:
        keys = _keys(name)
        return [
            Entry((item[field] if field else item).strip(), source, (*keys, index))
            for source in self.policy.sources
            if isinstance(items := source.get(*keys), list)
            for index, item in enumerate(items)
        ]

    def opening(self, name: str) -> list[Entry]:
        managed_only = (name == "network.allowedDomains" and self.managed_domains) or (
            name == "filesystem.allowRead" and self._set("filesystem.allowManagedReadPathsOnly", True, ("managed",))
        )
        return [entry for entry in self.closing(name) if entry.text and self.opens(entry.source, managed_only)]

    def allowed_hosts(self) -> list[str]:
        """`allowedDomains`, and the domains of `WebFetch` allow rules."""
        rules = (rule for rule in self.policy.rules if rule.verdict == "allow" and rule.tool == "WebFetch")
        named = (rule.specifier for rule in rules if self.opens(rule.source, self.managed_domains))
        listed = [entry.text for entry in self.opening("network.allowedDomains")]
        return listed + [specifier[len("domain:") :].strip() for specifier in named if specifier]

    def excludes(self, parts: Sequence[Part], home: str) -> bool:
        """Whether `excludedCommands` covers every command of a line that has no substitution or redirect to a file."""
        from sekisho.policy.grants import Grants

        rules = []
        for entry in self.opening("excludedCommands"):
            try:
                rule = Rule(f"Bash({entry.text})", "allow", entry.source)
            except BadRule:
                continue
            rule.specifier = rule.specifier or "*"
            rules.append(rule)
        grants = Grants(rules, home)
        wrappers = {part.parent for part in parts if part.parent and part.parent.relay is OPEN}
        covered: set[Part] = set()
        for part in parts:
            if part.sources or part.unknown or any(file.redirect for file in part.files):
                return False
            if part.parent in covered or grants.for_part(part):
                covered.add(part)
            elif part not in wrappers or part.files or part.assignments:
                return False
        return bool(covered)
