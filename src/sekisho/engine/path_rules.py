"""The files of a part against the `Read` and `Edit` rules of one list, and against the working directories."""

from __future__ import annotations

from sekisho.disk import globs
from sekisho.disk.world import FILE, FOLDER, TooManyFiles, join
from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES, LIST, READ, File
from sekisho.engine.decision import ASK, Reason, firm
from sekisho.syntax.sketch import MARKERS, fill, is_bounded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sekisho.disk.walk import Tree
    from sekisho.disk.world import World
    from sekisho.effects.parts import Part
    from sekisho.engine.decision import Verdict
    from sekisho.policy.paths import PathRules
    from sekisho.policy.rulebook import Rulebook, ToolRules
    from sekisho.policy.rules import Rule

_MAX_NAME = 1024


def against_files(part: Part, verdict: Verdict, rules: ToolRules, world: World) -> Reason | None:
    """A rule that surely matches a file of `part` gives `verdict`. One that only could match asks."""
    if not (rules.reads or rules.writes):
        return None
    doubt = None
    for file in part.files:
        for paths, goes_inside in _lists_for(file, rules):
            reason = _Match(part, file, verdict, paths, world).find(file, goes_inside)
            if reason and reason.verdict is verdict:
                return reason
            doubt = doubt or reason
    if doubt is None and part.reaches_too_many:
        return firm(ASK, Code.TOO_MANY_FILES, part)
    return doubt or _against_mentions(part, verdict, rules, world)


def _lists_for(file: File, rules: ToolRules) -> list[tuple[PathRules, bool]]:
    """The rules that `file` meets, and whether what lies in it meets them too.

    A walk that reads meets `Read` rules, and one that changes meets `Edit` rules.
    """
    changes = file.access in CHANGES
    lists = []
    if rules.writes and (changes or file.meets_edit_rules):
        lists.append((rules.writes, changes))
    if rules.reads:
        lists.append((rules.reads, not changes))
    return lists


class _Match:
    """The search for a rule of one list that covers one file of a part."""

    __slots__ = ("part", "file", "verdict", "paths", "world")

    def __init__(self, part: Part, file: File, verdict: Verdict, paths: PathRules, world: World) -> None:
        self.part = part
        self.file = file
        self.verdict = verdict
        self.paths = paths
        self.world = world

    def find(self, file: File, goes_inside: bool) -> Reason | None:
        """`file` is the part's own, or one that it could turn out to be."""
        if rule := self.paths.banning(file.trail):
            return self._reason(self.verdict, Code.PATH_RULE, file.text, rule)
        try:
            if file.doubt is Code.UNKNOWN_FILE:
                return self._among_possible_names(goes_inside)
            if file.doubt is Code.NEW_LINK and (reason := self._behind_new_link(goes_inside)):
                return reason
            if file.tree and goes_inside and file.access is not LIST:
                return self._inside(file, file.tree)
        except TooManyFiles:
            return self._reason(ASK, Code.TOO_MANY_FILES, file.text)
        return None

    def _reason(self, verdict: Verdict, code: Code, subject: str, rule: Rule | None = None, hint: str = "") -> Reason:
        return Reason(verdict, code, self.part, subject, rule, file=self.file, firm=True, hint=hint)

    def _among_possible_names(self, goes_inside: bool) -> Reason | None:
        for name in _possible_names(self.file, self.part, self.world):
            named = File(self.file.access, name, self.world.trail(name, self.part.cwd or "/"))
            named.tree = self.file.tree
            if reason := self.find(named, goes_inside):
                return self._reason(ASK, Code.COULD_MATCH if reason.rule else reason.code, name, reason.rule)
        return None

    def _behind_new_link(self, goes_inside: bool) -> Reason | None:
        file = self.file
        if globs.has_wildcard(file.text):  # The glob matched nothing yet, but will once the link is there.
            for name in self.world.glob(file.path, "/"):
                if rule := self.paths.banning(self.world.trail(name, "/")):
                    return self._reason(ASK, Code.COULD_MATCH, name, rule)
        elif file.tree and file.tree.follows and goes_inside and file.access is READ:
            return self._reason(ASK, Code.NEW_LINK, file.text)
        return None

    def _inside(self, file: File, tree: Tree) -> Reason | None:
        for name, rule in self.paths.matches_under(self.world, file.trail, tree, file.access is READ):
            pattern = globs.escape(name.rpartition("/")[2]).replace("'", "?")
            hint = f"Add {tree.advice.format(pattern)} to leave it out." if tree.advice else ""
            path = f"{file.text.rstrip('/')}/{name}".removeprefix("./")
            return self._reason(self.verdict, Code.REACHES, path, rule, hint)
        return None


def _possible_names(file: File, part: Part, world: World) -> list[str]:
    """The existing files that a partly unknown name could be. One that is wholly unknown is beyond rules."""
    if not file.text.strip(MARKERS + "/") or len(file.text) > _MAX_NAME:
        return []
    text = file.text if globs.has_wildcard(file.text) else globs.escape(file.text)
    patterns = [fill(text, "*")] if is_bounded(text[0]) else [fill(text, "*"), fill(text, ".")]
    return [name for pattern in patterns for name in world.glob(pattern, part.cwd or world.settled, hidden=True)]


def _against_mentions(part: Part, verdict: Verdict, rules: ToolRules, world: World) -> Reason | None:
    """A program that we do not know may open any file that it is handed."""
    subcommand = part.command.unlisted_subcommand if part.command else ""
    for word in part.mentions:
        if len(word) > _MAX_NAME or "\n" in word or (word == subcommand and word.isalpha()):
            continue
        for text in _names_in(word):
            file = File(READ, text, world.trail(world.expand_home(text), part.cwd or world.settled))
            if rule := _rule_on_mention(file, part, rules, world):
                if part.remote and part.is_file_utility:  # In a container, but it surely reads the file.
                    return Reason(verdict, Code.PATH_RULE, part, text, rule, file=file, firm=True)
                return Reason(ASK, Code.HANDED, part, text, rule, file=file, firm=True)
    return None


def _rule_on_mention(file: File, part: Part, rules: ToolRules, world: World) -> Rule | None:
    is_path = "/" in file.text
    rule = rules.reads.banning(file.trail) if rules.reads else None
    if rule and (is_path or world.kind(file.path) in (FILE, FOLDER)):
        return rule
    rule = rules.writes.banning(file.trail) if rules.writes and not part.remote else None
    # A bare word such as `build` is far more often a subcommand than the folder that may not be edited.
    kinds = (FILE, FOLDER) if "." in file.text else (FILE,)
    return rule if rule and (is_path or world.kind(file.path) in kinds) else None


def _names_in(word: str) -> Iterable[str]:
    """The file names that an argument could hold: `x`, `--in=x`, `-ix`, `@x`."""
    if not word.startswith(("-", "@")) and "=" not in word:
        return (word,)
    is_short_option = word.startswith("-") and not word.startswith("--")
    forms = (word, word.partition("=")[2].lstrip("@"), word[2:] if is_short_option else word.lstrip("@"))
    return dict.fromkeys(filter(None, forms))


def outside_name(file: File, rulebook: Rulebook, world: World) -> str | None:
    """The file, or a link under it that the program follows, if it is not surely in a working directory."""
    if file.doubt or not rulebook.holds(file.trail):
        return file.text
    if file.tree and file.tree.follows:
        try:
            for name, paths, _ in file.tree.reached(world, file.trail):
                if not rulebook.holds(paths[-1:]):
                    return join(file.path, name)
        except TooManyFiles:
            return file.text
    return None
