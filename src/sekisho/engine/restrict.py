"""What stops a part in every mode: deny rules, ask rules and safety checks."""

from __future__ import annotations

from sekisho.disk import globs
from sekisho.disk.world import FILE, FOLDER, LINK, TooManyFiles, join
from sekisho.effects.model import CHANGES, LIST, READ, READ_ONLY, File
from sekisho.engine.decision import ASK, DENY, Reason
from sekisho.policy.rules import YES
from sekisho.syntax.words import MARKERS, fill, is_bounded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sekisho.disk.world import World
    from sekisho.effects.model import Part
    from sekisho.engine.decision import Verdict
    from sekisho.policy.paths import PathRules
    from sekisho.policy.rulebook import Rulebook, ToolRules
    from sekisho.policy.rules import Rule

_MAX_NAME = 1024


def firm(verdict: Verdict, code: str, part: Part | None, subject: str = "", rule: Rule | None = None) -> Reason:
    reason = Reason(verdict, code, part, subject, rule)
    reason.firm = True
    return reason


def restriction(
    part: Part, lists: list[tuple[Verdict, ToolRules]], rulebook: Rulebook, is_shell: bool, world: World
) -> Reason | None:
    """The weightiest thing against `part`: a deny, then a check that only a person can pass, then any other ask."""
    asked = None
    for verdict, rules in lists:
        match = rules.bans.for_part(part) if rules.bans else None
        if match and match[0] == YES:
            reason: Reason | None = firm(verdict, "rule", part, rule=match[1])
        else:
            reason = _by_files(part, verdict, rules, world) if part.files or part.mentions or part.overflow else None
            if match and not (reason and reason.verdict is verdict):
                reason = firm(ASK, "could-match", part, rule=match[1])
        if part.shifted and not reason:
            for other in part.shifted:
                if (found := restriction(other, [(verdict, rules)], rulebook, is_shell, world)) and found.rule:
                    reason = firm(ASK, "could-match", part, rule=found.rule)
        if reason:
            if reason.verdict is DENY:
                return reason
            asked = asked or reason
    grave = part.nature != READ_ONLY and part.names("sekisho")
    for file in part.files:
        grave = grave or file.access in CHANGES
    if grave or part.unreadable or part.forbidden or (part.files and rulebook.blocks_reads):
        safety = _by_safety(part, grave, rulebook, is_shell, world)
        if safety and (not asked or safety.verdict is DENY or safety.code in ("critical", "controls")):
            return safety
    return asked


def _by_files(part: Part, verdict: Verdict, rules: ToolRules, world: World) -> Reason | None:
    """What the path rules of one list, deny or ask, have against `part`. What only could be a match asks."""
    if not (rules.reads or rules.writes):
        return None
    doubt = None
    for file in part.files:
        changes = file.access in CHANGES
        for paths in (rules.writes, rules.reads) if changes or file.as_edit else (rules.reads,):
            # A walk that reads meets `Read` rules, and one that changes meets `Edit` rules.
            if paths and (reason := _by_path(part, file, verdict, paths, world, (paths is rules.reads) != changes)):
                reason.file = file
                if reason.verdict is verdict:
                    return reason
                doubt = doubt or reason
    if part.overflow:
        return doubt or firm(ASK, "too-many-files", part)
    return doubt or (_by_mention(part, verdict, rules, world) if part.mentions else None)


def _by_path(part: Part, file: File, verdict: Verdict, paths: PathRules, world: World, deep: bool) -> Reason | None:
    if rule := paths.banning(file.trail):
        return firm(verdict, "path-rule", part, file.text, rule)
    if not (file.vague or file.tree):
        return None
    try:
        if file.vague == "unknown-file":
            for name in _could_name(file, part, world):
                named = File(file.access, name, world.trail(name, part.cwd or "/"))
                named.tree = file.tree
                if reason := _by_path(part, named, verdict, paths, world, deep):
                    return firm(ASK, "could-match" if reason.rule else reason.code, part, name, reason.rule)
        elif file.vague == "new-link" and globs.has_wildcard(file.text):
            for name in world.glob(file.path, "/"):
                if rule := paths.banning(world.trail(name, "/")):
                    return firm(ASK, "could-match", part, name, rule)
        elif file.vague == "new-link" and file.tree and file.tree.follows and deep and file.access == READ:
            return firm(ASK, "new-link", part, file.text)
        elif file.tree and deep and file.access != LIST:
            if not (file.tree.follows or paths.reaches(file.trail[0]) or paths.reaches(file.path)):
                return None
            for name, trail, is_folder in members(file, world):
                if not (is_folder and file.access == READ) and (rule := paths.banning(trail, is_folder)):
                    reason = firm(verdict, "reaches", part, f"{file.text.rstrip('/')}/{name}".removeprefix("./"), rule)
                    if file.tree.advice:
                        pattern = globs.escape(name.rpartition("/")[2]).replace("'", "?")
                        reason.hint = f"Add {file.tree.advice.format(pattern)} to leave it out."
                    return reason
    except TooManyFiles:
        return firm(ASK, "too-many-files", part, file.text)
    return None


def members(file: File, world: World) -> Iterator[tuple[str, tuple[str, ...], bool]]:
    """What a recursive program reaches under `file`: each name, its trail, and whether it is a folder."""
    assert file.tree
    roots = list(dict.fromkeys((file.trail[0].rstrip("/"), file.path.rstrip("/"))))
    for name, kind in file.tree.members(world, file.path):
        trail = tuple(f"{root}/{name}" for root in roots)
        if file.tree.follows:
            trail += world.trail(name, file.path)
            yield name, trail, kind == FOLDER or (kind == LINK and world.kind(trail[-1]) == FOLDER)
        elif kind != LINK or file.access != READ:
            yield name, trail, kind == FOLDER


def _could_name(file: File, part: Part, world: World) -> list[str]:
    """The existing files that a partly unknown name could be. One that is wholly unknown is beyond rules."""
    if not file.text.strip(MARKERS + "/") or len(file.text) > _MAX_NAME:
        return []
    text = file.text if globs.has_wildcard(file.text) else globs.escape(file.text)
    patterns = [fill(text, "*"), fill(text, ".")] if not is_bounded(text[0]) else [fill(text, "*")]
    return [name for pattern in patterns for name in world.glob(pattern, part.cwd or world.settled, hidden=True)]


def _by_mention(part: Part, verdict: Verdict, rules: ToolRules, world: World) -> Reason | None:
    """A program that we do not know may open any file that it is handed."""
    cwd = part.cwd or world.settled
    for word in part.mentions:
        if len(word) > _MAX_NAME or "\n" in word or (word.isalpha() and part.command and word == part.command.strange):
            continue
        for text in _names_in(word):
            trail = world.trail(world.expand_home(text), cwd)
            for paths in (rules.reads, None if part.remote else rules.writes):
                if not (paths and (rule := paths.banning(trail))):
                    continue
                # A bare word such as `build` is far more often a subcommand than the folder that may not be edited.
                kinds = (FILE,) if paths is rules.writes and "." not in text else (FILE, FOLDER)
                if "/" in text or world.kind(trail[-1]) in kinds:
                    reads = part.remote and part.plain  # elsewhere, but surely
                    reason = firm(verdict if reads else ASK, "path-rule" if reads else "handed", part, text, rule)
                    reason.file = File(READ, text, trail)
                    return reason
    return None


def _names_in(word: str) -> Iterable[str]:
    """The file names that an argument could hold: `x`, `--in=x`, `-ix`, `@x`."""
    if word[:1] not in "-@" and "=" not in word:
        return (word,)
    forms = (word, word.partition("=")[2].lstrip("@"), word[2:] if word[:1] == "-" != word[1:2] else word.lstrip("@"))
    return dict.fromkeys(filter(None, forms))


def _by_safety(part: Part, grave: bool, rulebook: Rulebook, is_shell: bool, world: World) -> Reason | None:
    """`grave` says that the part changes a file or names Sekisho."""
    if part.forbidden:
        return firm(DENY, part.forbidden[0], part, part.forbidden[1])
    if part.unreadable and part.unknown:
        return firm(ASK, part.unknown[0], part, part.unknown[1])
    if part.remote:
        return None
    if grave:
        import sekisho.engine.safety as safety

        if target := safety.critical_target(part, rulebook):
            return firm(ASK, "critical", part, target)
        if safety.changes_controls(part):
            return firm(ASK, "controls", part)
        for file in part.changed():
            if safety.touches_own(file, rulebook):
                return firm(ASK, "controls", part, file.text)
    if rulebook.blocks_reads or rulebook.blocks_writes:
        for file in part.files:
            writes = file.access in CHANGES
            blocked = rulebook.blocks_writes if writes else rulebook.blocks_reads and file.access in (READ, LIST)
            if blocked and outside_name(file, rulebook, world):
                setting = f"block{'Writes' if writes else 'Reads'}OutsideWorkingDirectories"
                reason = firm(ASK if is_shell else DENY, "fenced", part, setting)
                reason.file = file
                return reason
    return None


def outside_name(file: File, rulebook: Rulebook, world: World) -> str | None:
    """The file, or a link under it that the program follows, if it is not surely in a working directory."""
    if file.vague or not rulebook.holds(file.trail):
        return file.text
    if file.tree and file.tree.follows:
        try:
            for name, trail, _ in members(file, world):
                if not rulebook.holds(trail[-1:]):
                    return join(file.path, name)
        except TooManyFiles:
            return file.text
    return None
