"""A policy: the rules in force, the working directories, and the other settings, merged across their sources."""

from __future__ import annotations

import json

from sekisho.policy.document import SettingsError, parse
from sekisho.policy.intended import intended_rules, misplaced_rules, strings_in
from sekisho.policy.rules import BadRule, Rule, RuleList, Scope, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from sekisho.policy.document import Keys
    from sekisho.policy.own_programs import OwnPrograms

OWNED = (Scope.MANAGED, Scope.FLAGS, Scope.USER, Scope.SESSION)  # The scopes that a repository cannot write.
_OFF = ("none", "false", "0", "", "no", "off")  # How a restricting switch may be turned off, in lower case.


class Problem:
    """Something in the settings that was skipped."""

    __slots__ = ("message", "file", "line")

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        self.message = message
        self.file = file
        self.line = line

    def __str__(self) -> str:
        return f"{self.file}:{self.line or 1}: {self.message}" if self.file else self.message


class Policy:
    """Rules and working directories. One that is made in code is self-contained, and a bad rule raises `BadRule`.

    `settings` takes any other keys of a settings file, such as `autoMode` or `sandbox`.
    """

    def __init__(
        self,
        allow: Iterable[str] = (),
        ask: Iterable[str] = (),
        deny: Iterable[str] = (),
        additional_directories: Iterable[str] = (),
        settings: Mapping[str, object] | None = None,
    ) -> None:
        self.sources: list[Source] = []  # Highest first.
        self.rules: list[Rule] = []
        self.held: list[Rule] = []  # Allow rules that wait for the folder to be trusted.
        self.guessed: list[Rule] = []  # What mistyped deny and ask rules were meant to be, as ask rules.
        self.directories: list[str] = []
        self.problems: list[Problem] = []
        self.own_programs: OwnPrograms | None = None
        self.broken: list[SettingsError] = []  # While there is one, nothing is allowed automatically.
        for name, texts in (("deny", deny), ("ask", ask), ("allow", allow), ("directories", additional_directories)):
            if isinstance(texts, str):
                raise TypeError(f"{name} must be a list of strings, not one string")
        for rule_list, texts in zip(RuleList, (deny, ask, allow), strict=True):
            self.rules += [Rule(text, rule_list) for text in texts]
        self.directories += map(str, additional_directories)
        for rule in self.rules:
            self._add_guesses(intended_rules(rule.text) if rule.restricts else [], rule.verdict)
        if settings:
            self.add(Source(Scope.SESSION, parse(json.dumps(dict(settings)), "--settings")))

    def add(self, source: Source) -> None:
        """Take in a source that ranks below those already here."""
        self.sources.append(source)
        rules_count = source.scope is Scope.MANAGED or not self.managed_rules_only
        self._expect(source, dict, "permissions")
        for rule_list in RuleList:
            for index, entry in enumerate(self._expect(source, list, "permissions", rule_list) or ()):
                keys = ("permissions", rule_list.value, index)
                rule = self._read_rule(entry, rule_list, source, keys)
                if rules_count:
                    self._add_rule(rule, entry, rule_list, source, keys)
        if rules_count:
            self._add_misplaced(source)
        folders = self._expect(source, list, "permissions", "additionalDirectories") or ()
        if source.trusted:
            self.directories += [folder for folder in folders if isinstance(folder, str) and folder.strip()]
        if source.scope in OWNED and source.get("sekisho", "programs") is not None:
            self._add_programs(source)

    def _add_programs(self, source: Source) -> None:
        """An entry can allow a command, so it is dropped wherever the source's allow rules are."""
        from sekisho.policy.own_programs import OwnPrograms  # Few settings have any, and the hook pays for each import.

        if source.scope is Scope.MANAGED or not self.managed_rules_only:
            self.own_programs = self.own_programs or OwnPrograms()
            for mistake in self.own_programs.add(source):
                line = source.document.line_of(mistake.keys) if source.document else None
                self.problems.append(Problem(f"a program is skipped: {mistake}", source.path, line))

    def _read_rule(self, entry: object, rule_list: RuleList, source: Source, keys: Keys) -> Rule | None:
        """None for a bad rule, which is noted as a problem."""
        try:
            if not isinstance(entry, str):
                raise BadRule("a rule must be a string")
            return Rule(entry, rule_list, source, keys)
        except BadRule as error:
            line = source.document.line_of(keys) if source.document else None
            self.problems.append(Problem(f"{rule_list} rule {entry} is skipped: {error}", source.path, line))
            return None

    def _add_rule(self, rule: Rule | None, entry: object, rule_list: RuleList, source: Source, keys: Keys) -> None:
        if rule and (rule.restricts or source.trusted):
            self.rules.append(rule)
        elif rule:
            self.held.append(rule)
        if rule_list is RuleList.ALLOW:
            return
        if isinstance(entry, str):
            self._add_guesses(intended_rules(entry, source, keys), rule_list)
        else:
            for text in strings_in(entry):  # A list inside the list.
                self._add_as_guess(text, source, keys)

    def _add_misplaced(self, source: Source) -> None:
        for text, keys in misplaced_rules(source):
            self._add_as_guess(text, source, keys)

    def _add_as_guess(self, text: str, source: Source, keys: Keys) -> None:
        """A deny or ask rule that stands where nothing reads it."""
        try:
            as_written = [Rule(text, RuleList.ASK, source, keys)]
        except BadRule:
            as_written = []
        self._add_guesses(as_written + intended_rules(text, source, keys), RuleList.DENY)

    def _add_guesses(self, rules: list[Rule], meant_for: RuleList) -> None:
        for rule in rules:
            self.guessed.append(rule)
            if meant_for is RuleList.DENY and rule.tool == "Read" and rule.is_about_path:
                # As a deny rule it would have stopped changes too, which an ask rule on `Read` does not.
                self.guessed.append(Rule("Edit(" + rule.text.partition("(")[2], RuleList.ASK, rule.source, rule.keys))

    def _expect(self, source: Source, kind: type, *keys: str) -> list[object] | None:
        """Check that the value at `keys` is of this `kind`, and return it if it is a list.

        A restriction of the wrong shape must not vanish, so it counts as a broken file.
        """
        value, document = source.get(*keys), source.document
        if document and keys in document.duplicates:
            cause = f"`{keys[-1]}` is written twice, so the first would be lost"
        elif document and (other := _in_other_case(source.get(*keys[:-1]), keys[-1])):
            cause, keys = f"`{other}` must be written `{keys[-1]}`", (*keys[:-1], other)
        elif document and value is not None and not isinstance(value, kind):
            cause = f"`{keys[-1]}` must be {'a list' if kind is list else 'an object'}"
        else:
            return value if isinstance(value, list) else None
        if keys[-1].lower() in ("allow", "additionaldirectories"):
            self.problems.append(Problem(cause, source.path, document.line_of(keys)))
        else:
            self.broken.append(SettingsError(document.path, cause, document.line_of(keys)))
        return value if isinstance(value, list) and kind is list else None

    def extended(self, rules: Iterable[Rule] = (), directories: Iterable[str] = ()) -> Policy:
        """A copy with more rules and working directories, such as those that a person approved for a session."""
        policy = Policy()
        policy.__dict__.update(self.__dict__)
        policy.rules = [*self.rules, *(() if self.managed_rules_only else rules)]
        policy.directories = [*self.directories, *directories]
        return policy

    def values(self, *keys: str, scopes: Iterable[str] | None = None, trusted: bool = False) -> list[object]:
        """What each source sets at `keys`, highest first. Ask for `trusted` sources only if the setting loosens."""
        sources = (s for s in self.sources if (scopes is None or s.scope in scopes) and (s.trusted or not trusted))
        return [value for source in sources if (value := source.get(*keys)) is not None]

    def value(self, *keys: str, scopes: Iterable[str] | None = None, trusted: bool = False) -> object:
        return next(iter(self.values(*keys, scopes=scopes, trusted=trusted)), None)

    def strings(self, *keys: str, scopes: Iterable[str] | None = None, trusted: bool = False) -> list[str]:
        """A list setting, merged across sources."""
        lists = (value for value in self.values(*keys, scopes=scopes, trusted=trusted) if isinstance(value, list))
        return [item for items in lists for item in items if isinstance(item, str)]

    def switch(self, *keys: str) -> bool:
        """A setting that restricts when true. A project may switch it on at once, but off only when trusted."""
        for source in self.sources:
            value = source.get(*keys)
            if _is_on(value):
                return True
            if value is not None and source.trusted:
                return False
        return False

    def disables(self, key: str) -> bool:
        """`disableBypassPermissionsMode` or `disableAutoMode`, from any scope."""
        values = self.values("permissions", key) + self.values(key)
        return any(_is_on(value) and str(value).lower() not in ("enable", "enabled", "allow") for value in values)

    @property
    def managed_rules_only(self) -> bool:
        return any(map(_is_on, self.values("allowManagedPermissionRulesOnly", scopes=(Scope.MANAGED,))))

    def hint(self, rule: Rule) -> str | None:
        """The user's own advice for a call that `rule` stops. It goes to the model, so a project's must be trusted."""
        if rule in self.guessed:
            return (
                "That rule is mistyped or misplaced there, so this is what it seems to mean; `sekisho lint` shows how."
            )
        hint = self.value("sekisho", "hints", rule.text, trusted=True)
        return hint if isinstance(hint, str) else None


def _is_on(value: object) -> bool:
    """A restriction with a mistyped value, such as `"disabled"` or `"true"`, holds unless the value plainly says no."""
    return str(value).lower() not in _OFF


def _in_other_case(holder: object, key: str) -> str | None:
    """A key that Claude Code would ignore, though it is plainly meant to be `key`."""
    names = holder if isinstance(holder, dict) else ()
    return next((name for name in names if name != key and name.lower() == key.lower()), None)
