"""The files of a part against the `Read` and `Edit` rules of one list, and against the working directories."""

from __future__ import annotations

from itertools import islice

from sekisho.analysis.builtins import STATEFUL
from sekisho.disk import globs
from sekisho.disk.repository import Repository, root_above
from sekisho.disk.world import FILE, FOLDER, CannotLook, TooManyFiles, join, upwards
from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES, LIST, PROBE, READ, File
from sekisho.effects.parts import OPAQUE, READ_ONLY
from sekisho.engine.decision import ASK, Reason, restriction
from sekisho.engine.skipping import how_to_skip
from sekisho.syntax.sketch import MARKERS, fill, is_bounded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sekisho.disk.git_trees import GitTree
    from sekisho.disk.walk import Tree
    from sekisho.disk.world import World
    from sekisho.effects.parts import Part
    from sekisho.engine.decision import Verdict
    from sekisho.engine.skipping import Found
    from sekisho.policy.paths import PathRules
    from sekisho.policy.rulebook import Rulebook, ToolRules
    from sekisho.policy.rules import Rule

_MAX_NAME = 1024
_MAX_FOUND = 10_000  # Advice is drawn from at most this many denied files under one folder.


def against_files(part: Part, verdict: Verdict, rules: ToolRules, world: World) -> Reason | None:
    """A rule that surely matches a file of `part` gives `verdict`. One that only could match asks."""
    if not (rules.reads or rules.writes):
        return None
    doubt = None
    for file in part.files:
        for paths, goes_inside in _lists_for(file, rules):
            if not (file.doubt or file.tree or paths.banning(file.trail)):
                continue  # It is one known file, and no rule names it.
            reason = _Match(part, file, verdict, paths, world).find(file, goes_inside)
            if reason and reason.verdict is verdict:
                return reason
            doubt = doubt or reason
    if part.through_git and rules.reads and (reason := _against_git(part, verdict, rules.reads, world)):
        return reason
    if doubt is None and part.reaches_too_many:
        return restriction(ASK, Code.TOO_MANY_FILES, part)
    if doubt is None and part.mentions:
        return _against_mentions(part, verdict, rules, world)
    return doubt


def _lists_for(file: File, rules: ToolRules) -> list[tuple[PathRules, bool]]:
    """The rules that `file` meets, and whether what lies in it meets them too.

    A walk that reads meets `Read` rules, and one that changes meets `Edit` rules.
    """
    changes = file.access in CHANGES
    lists = []
    if rules.writes and (changes or file.meets_edit_rules):
        lists.append((rules.writes, changes))
    if rules.reads and not file.shows_nothing:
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
        if (rule := self.paths.banning(file.trail)) and not self._is_only_listed(file):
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
        except CannotLook as error:  # It is caught here so that a deny for another part of the line still stands.
            return self._reason(ASK, Code.CANNOT_LOOK, str(error))
        return None

    def _is_only_listed(self, file: File) -> bool:
        """Whether only the file's name or size is shown, for a glob that does not aim at it: `du -sh *`."""
        part = self.part
        if not (part.globs and part.cwd and part.kind is READ_ONLY and file.access in (LIST, PROBE)):
            return False
        if file.text in part.written or file.meets_edit_rules or part.argv[0] in STATEFUL:  # `cd` is one.
            return False
        patterns = [pattern for pattern in part.globs if globs.matcher(pattern.replace("**/", "*"))(file.text)]
        return bool(patterns) and not any(self.paths.banning([join(part.cwd, pattern)]) for pattern in patterns)

    def _reason(self, verdict: Verdict, code: Code, subject: str, rule: Rule | None = None, hint: str = "") -> Reason:
        if self.file.is_guess and rule:
            verdict, code = ASK, Code.MAY_REACH
        return Reason(verdict, code, self.part, subject, rule, file=self.file, is_restriction=True, hint=hint)

    def _among_possible_names(self, goes_inside: bool) -> Reason | None:
        for name in possible_names(self.file, self.part, self.world):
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
        known_closed = len(self.world.closed)
        found = self._banned_under(file, tree)
        if not found:
            return self._behind_closed(file, self.world.closed[known_closed:])
        _, name, rule = found[0]
        for other in self.part.files if tree.advice else ():  # The advice must do for every folder that is searched.
            if other is not self.file and other.tree and other.access is file.access:
                found += self._banned_under(other, other.tree, is_needed=False)
        path = f"{file.text.rstrip('/')}/{name}".removeprefix("./")
        return self._reason(self.verdict, Code.REACHES, path, rule, how_to_skip(tree, found, self.paths))

    def _banned_under(self, file: File, tree: Tree, is_needed: bool = True) -> list[Found]:
        """Once one file is found the rest serve only the advice, so a look that fails after it is no matter."""
        found: list[Found] = []
        matches = self.paths.matches_under(self.world, file.trail, tree, file.access is READ)
        try:
            for name, rule in islice(matches, _MAX_FOUND if tree.advice else 1):
                found.append((file.path, name, rule))
        except CannotLook:
            if not found and is_needed:
                raise
        return found

    def _behind_closed(self, file: File, folders: list[str]) -> Reason | None:
        """A folder that is closed to us may be open to a command under `sudo`, or after a `chmod` on the same line."""
        for folder in folders:
            is_changed = file.access is READ and any(path in self.part.line_changes for path in upwards(folder))
            if is_changed or _may_be_privileged(self.part):
                return self._reason(ASK, Code.CANNOT_LOOK, f"{folder}: Permission denied")
        return None


def _may_be_privileged(part: Part) -> bool:
    """Only a wrapper that needs a rule of its own can start a command as another user."""
    return part.parent is not None and (part.parent.wrapping is OPAQUE or _may_be_privileged(part.parent))


def _against_git(part: Part, verdict: Verdict, paths: PathRules, world: World) -> Reason | None:
    """The files that git would print or stage without naming them."""
    assert part.through_git
    doubt = None
    try:
        root = root_above(world, part.cwd or world.settled)
        if root is None or not paths.reaches(root):
            return None
        repository = Repository(world, root)
        for tree in part.through_git():
            reason = _in_git_tree(part, verdict, paths, tree, repository)
            if reason and reason.verdict is verdict:
                return reason
            doubt = doubt or reason
    except CannotLook as error:
        return restriction(ASK, Code.CANNOT_LOOK, part, str(error))
    return doubt


def _in_git_tree(
    part: Part, verdict: Verdict, paths: PathRules, tree: GitTree, repository: Repository
) -> Reason | None:
    root = repository.root
    matches = list(islice(paths.matches_under(repository.world, [root], tree, contents_only=True), _MAX_FOUND))
    if not matches:
        return None
    name, rule = matches[0]
    hint = how_to_skip(tree, [(root, *match) for match in matches], paths)
    verdict, code = (ASK, Code.MAY_REACH) if tree.is_guess else (verdict, Code.REACHES)
    return Reason(
        verdict, code, part, name, rule, file=File(READ, name, (join(root, name),)), is_restriction=True, hint=hint
    )


def possible_names(file: File, part: Part, world: World) -> list[str]:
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
                    return Reason(verdict, Code.PATH_RULE, part, text, rule, file=file, is_restriction=True)
                return Reason(ASK, Code.HANDED, part, text, rule, file=file, is_restriction=True)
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
