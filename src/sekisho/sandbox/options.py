"""The `sandbox` settings. What narrows the sandbox counts from any source; what widens it, only from a trusted one."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from sekisho.effects.parts import NEEDS_BARE_RULE, TRANSPARENT
from sekisho.engine.prose import place
from sekisho.policy.allowing import AllowingRules
from sekisho.policy.document import SettingsError
from sekisho.policy.policy import OWNED
from sekisho.policy.rules import BadRule, Rule, Source

if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.parts import Part
    from sekisho.policy.policy import Policy

_ADMINISTERED = ("managed", "flags")
# Each row has a shape, its description, and the settings that must have it. `str` stands for a list of strings, and a
# name for a list of objects that have a string of that name.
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


class ListItem(NamedTuple):
    """One item of a list setting."""

    text: str
    source: Source
    keys: tuple[str | int, ...]

    @property
    def cause(self) -> str:
        name = ".".join(map(str, self.keys[:-1]))
        return f"{self.text} is in {name} (from {place(Rule('Bash', 'deny', self.source, self.keys))})"


def rule_cause(rule: Rule) -> str:
    cause = f"it matches the {rule.verdict} rule {rule.text} (from {place(rule)})"
    if rule.verdict == "ask":
        cause += ", and nobody was asked; name the file on the command line to have it approved"
    return cause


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
        self.managed_domains = self._is_set_to("network.allowManagedDomainsOnly", True, ("managed",))
        # Where an administrator requires the sandbox, a project cannot open it.
        self.required = self.managed_domains or self._is_set_to("allowUnsandboxedCommands", False, _ADMINISTERED)
        self.enabled = self._switch("enabled")
        self.auto_allow = self._default_on("autoAllowBashIfSandboxed")
        forbidden_by_owner = self._is_set_to("allowUnsandboxedCommands", False, OWNED)
        self.allow_unsandboxed = self._default_on("allowUnsandboxedCommands") and not forbidden_by_owner
        waived = self._is_set_to("failIfUnavailable", False, _ADMINISTERED if self.required else OWNED)
        self.fail_if_unavailable = self._switch("failIfUnavailable") or not (self.allow_unsandboxed or waived)
        self.strict_hosts = self.managed_domains or self._is_set_to("network.strictAllowlist", True, OWNED)
        self.unix_sockets = self._allows_unix_sockets()
        self.kept_variables = policy.strings("sekisho", "sandbox", "allowEnv", scopes=OWNED)

    @staticmethod
    def _check(source: Source) -> None:
        document = source.document
        if not document or source.get("sandbox") is None:
            return
        for shape, description, names in _SHAPES:
            for keys in map(_keys, names):
                value = source.get(*keys)
                if keys in document.duplicates:
                    fault = "is written twice, so the first would be lost"
                elif value is not None and not _fits(value, shape):
                    fault = f"must be {description}"
                else:
                    continue
                raise SettingsError(document.path, f"`{'.'.join(keys)}` {fault}", document.line_of(keys))

    def _allows_unix_sockets(self) -> bool:
        for source in self.policy.sources:
            value = source.get(*_keys("network.allowAllUnixSockets"))
            if value is False:
                return False
            if value and self.may_open(source):
                return True
        return False

    def _is_set_to(self, name: str, value: bool, scopes: Sequence[str]) -> bool:
        return self.policy.value(*_keys(name), scopes=scopes) is value

    def _switch(self, name: str) -> bool:
        return self.policy.switch(*_keys(name)) or (self.required and self._is_set_to(name, True, OWNED))

    def _default_on(self, name: str) -> bool:
        """A setting that is true unless it is set. Any source can turn it off, and only a trusted one on again."""
        for source in self.policy.sources:
            value = source.get(*_keys(name))
            if value is not None and (source.trusted or not value):
                return value is True
        return True

    def may_open(self, source: Source, managed_only: bool = False) -> bool:
        """Whether settings from `source` may widen the sandbox."""
        if managed_only:
            return source.scope == "managed"
        return source.trusted and (source.scope in OWNED or not self.required)

    def listed(self, name: str, field: str = "") -> list[ListItem]:
        """The items of a list setting from every source. `field` picks the text out of items that are objects."""
        keys = _keys(name)
        return [
            ListItem((item[field] if field else item).strip(), source, (*keys, index))
            for source in self.policy.sources
            if isinstance(items := source.get(*keys), list)
            for index, item in enumerate(items)
        ]

    def trusted(self, name: str) -> list[ListItem]:
        """The items of a list setting that widens the sandbox, from the sources that may do so."""
        managed_only = False
        if name == "network.allowedDomains":
            managed_only = self.managed_domains
        elif name == "filesystem.allowRead":
            managed_only = self._is_set_to("filesystem.allowManagedReadPathsOnly", True, ("managed",))
        return [item for item in self.listed(name) if item.text and self.may_open(item.source, managed_only)]

    def allowed_hosts(self) -> list[str]:
        """`allowedDomains`, and the domains of `WebFetch` allow rules."""
        rules = (rule for rule in self.policy.rules if rule.verdict == "allow" and rule.tool == "WebFetch")
        named = (rule.specifier for rule in rules if self.may_open(rule.source, self.managed_domains))
        listed = [entry.text for entry in self.trusted("network.allowedDomains")]
        return listed + [specifier[len("domain:") :].strip() for specifier in named if specifier]

    def excludes(self, parts: Sequence[Part], home: str) -> bool:
        """Whether `excludedCommands` covers every command of a line that has no substitution or redirect to a file."""
        rules = []
        for entry in self.trusted("excludedCommands"):
            try:
                rule = Rule(f"Bash({entry.text})", "allow", entry.source)
            except BadRule:
                continue
            rule.specifier = rule.specifier or "*"
            rules.append(rule)
        grants = AllowingRules(rules, home)
        wrappers = {part.parent for part in parts if part.parent and part.parent.wrapping is TRANSPARENT}
        covered: set[Part] = set()
        for part in parts:
            if part.sources or part.weight >= NEEDS_BARE_RULE or any(file.is_redirect for file in part.files):
                return False
            if part.parent in covered or grants.for_part(part):
                covered.add(part)
            elif part not in wrappers or part.files or part.assignments:
                return False
        return bool(covered)
