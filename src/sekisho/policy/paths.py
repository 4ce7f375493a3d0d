"""Path rules: gitignore patterns, each read from the folder that its spelling and its source give."""

from __future__ import annotations

from sekisho.disk import globs
from sekisho.disk.pathset import PathSet, Pattern
from sekisho.disk.world import join

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.disk.world import World
    from sekisho.policy.rules import Rule


def anchored(rule: Rule, start: str, world: World) -> tuple[str, str, bool]:
    """A path rule as (folder, pattern, whether the pattern is tied to that folder), without any leading `!`."""
    text = (rule.specifier or "").removeprefix("!")
    text = world.portable(text) if text[1:2] == ":" or "/" not in text else text
    if rule.specifier and text[:1] == "/" and rule.specifier.removeprefix("!")[1:2] == ":":
        return "/", text, True
    if text[:2] == "//":
        return "/", text, True
    if text == "~" or text[:2] == "~/":
        return world.home, text[1:], True
    if text[:1] == "/":
        return rule.source.anchor or start, text, True
    text = text.removeprefix("./")
    if text in (".", "", ".."):
        return start, text, True
    if rule.verdict != "allow" and text.endswith("/**") and "/" not in text[:-3] and text != "../**":
        return start, "**/" + text, True
    return start, text, False


class PathRules:
    """The path rules of one list. Deny and ask ignore letter case, and also know a linked folder by its real name."""

    def __init__(self, rules: Sequence[Rule], start: str, world: World) -> None:
        self.rules = rules
        restricts = bool(rules) and rules[0].verdict != "allow"
        self._patterns = PathSet(ignore_case=restricts)
        real: dict[str, str] = {}
        for number, rule in enumerate(rules):
            folder, text, tied = anchored(rule, start, world)
            sign = "!" * (rule.specifier or "").startswith("!")
            bases = {folder: text}
            # An allow rule must not follow a link that the project could hold; /tmp and home may well be links.
            names = text.strip("/").split("/") if tied or "/" in text.rstrip("/") else []
            fixed = next((n for n, name in enumerate(names) if globs.has_wildcard(name)), len(names))
            fixed = fixed if restricts else min(fixed, folder == "/")
            head = join(folder, globs.unescape("/".join(names[:fixed])))
            if head not in real:
                real[head] = world.real(head)
            if real[head] != head:
                bases[real[head]] = "/".join(names[fixed:]) if names else text
            for base, line in bases.items():
                pattern = Pattern(sign + line, base, rule.source, number, tied or bool(names))
                if not line.strip("/.") and pattern.segments:
                    pattern.folders_only = False
                self._patterns.add(pattern)

    def banning(self, paths: Sequence[str], is_folder: bool = True) -> Rule | None:
        """A rule that matches any of a file's names."""
        for path in paths:
            if found := self._patterns.match(path, is_folder, is_folder):
                return self.rules[found.tag]
        return None

    def granting(self, paths: Sequence[str], is_folder: bool) -> Rule | None:
        """A rule that matches the file as it was named, if its real name is matched too."""
        found = self._patterns.grant(paths[0], is_folder)
        if found and all(self._patterns.grant(path, is_folder) for path in paths[1:]):
            return self.rules[found.tag]
        return None

    def reaches(self, folder: str) -> bool:
        return self._patterns.reaches(folder)
