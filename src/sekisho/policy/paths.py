"""Path rules: gitignore patterns, each read from the folder that its spelling and its source give."""

from __future__ import annotations

from sekisho.disk import globs
from sekisho.disk.pathset import PathSet, Pattern
from sekisho.disk.world import FOLDER, LINK, join

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sekisho.disk.walk import Tree
    from sekisho.disk.world import World
    from sekisho.policy.rules import Rule


def anchored(rule: Rule, start: str, world: World) -> tuple[str, str, bool]:
    """A path rule as (folder, pattern, whether the pattern is tied to that folder), without any leading `!`."""
    text = (rule.specifier or "").removeprefix("!")
    has_drive = text[1:2] == ":"
    if has_drive or "/" not in text:
        text = world.portable(text)
    if text[:2] == "//" or (has_drive and text[:1] == "/"):
        return "/", text, True
    if text == "~" or text[:2] == "~/":
        return world.home, text[1:], True
    if text[:1] == "/":
        return rule.source.anchor or start, text, True
    text = text.removeprefix("./")
    if text in (".", "", ".."):
        return start, text, True
    if rule.restricts and text.endswith("/**") and "/" not in text[:-3] and text != "../**":
        return start, "**/" + text, True
    return start, text, False


def _patterns_of(rule: Rule, number: int, start: str, world: World) -> Iterator[Pattern]:
    """The rule's pattern, and the same from the real folder if the fixed start of its path goes through a link."""
    folder, text, tied = anchored(rule, start, world)
    names = text.strip("/").split("/") if tied or "/" in text.rstrip("/") else []
    fixed = next((index for index, name in enumerate(names) if globs.has_wildcard(name)), len(names))
    if not rule.restricts:
        # An allow rule must not follow a link that the project could hold, but /tmp and home may well be links.
        fixed = min(fixed, 1) if folder == "/" else 0
    head = join(folder, globs.unescape("/".join(names[:fixed])))
    lines = {folder: text}
    if (real := world.real(head)) != head:
        lines[real] = "/".join(names[fixed:]) if names else text
    sign = "!" if (rule.specifier or "").startswith("!") else ""
    for base, line in lines.items():
        pattern = Pattern(sign + line, base, rule.source, number, tied or bool(names))
        if not line.strip("/.") and pattern.segments:
            pattern.folders_only = False
        yield pattern


class PathRules:
    """The path rules of one list. Deny and ask ignore letter case, and also know a linked folder by its real name."""

    def __init__(self, rules: Sequence[Rule], start: str, world: World) -> None:
        self.rules = rules
        self._patterns = PathSet(ignore_case=bool(rules) and rules[0].restricts)
        world = world.for_decision()  # Most rules start in the same few folders, and this looks at each only once.
        for number, rule in enumerate(rules):
            for pattern in _patterns_of(rule, number, start, world):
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
        """Whether any rule could match something inside `folder`."""
        return self._patterns.reaches(folder)

    def matches_under(
        self, world: World, trail: Sequence[str], tree: Tree, contents_only: bool
    ) -> Iterator[tuple[str, Rule]]:
        """Each name that `tree` reaches in the folder with this `trail` and that a rule bans, with the rule.

        With `contents_only`, folders and links that are not followed do not count: a reader shows only their names.
        Nothing is looked at where no rule can match. Raises CannotLook.
        """
        guide = self._patterns.guide(trail)
        if guide.is_idle and not tree.follows:
            return
        for name, paths, kind in tree.reached(world, trail, guide):
            if contents_only and kind in (FOLDER, LINK):
                continue
            if rule := self.banning(paths, kind is FOLDER):
                yield name, rule
