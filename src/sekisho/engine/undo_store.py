"""Undo's store holds copies of secrets, so it is closed to the agent in every mode, as if a `Read` rule denied it."""

from __future__ import annotations

from sekisho.disk import globs
from sekisho.disk.walk import Tree
from sekisho.disk.world import is_under
from sekisho.effects.codes import Code
from sekisho.effects.files import READ, File
from sekisho.effects.parts import Part
from sekisho.engine.decision import DENY, Reason, restriction
from sekisho.engine.path_rules import against_files
from sekisho.places import undo_folder
from sekisho.policy.paths import PathRules
from sekisho.policy.rulebook import ToolRules
from sekisho.policy.rules import Rule
from sekisho.syntax.sketch import fill

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.disk.world import World
    from sekisho.policy.rulebook import Rulebook


def store_paths(rulebook: Rulebook) -> list[str]:
    """The store as it is named, and really."""
    world = rulebook.world
    return list(world.trail(world.portable(undo_folder(world.environ)), "/"))


def is_in_store(trail: Sequence[str], rulebook: Rulebook) -> bool:
    return any(
        is_under(globs.fold(path), globs.fold(top)) for top in rulebook.remembered(store_paths) for path in trail
    )


def against_store(part: Part, rulebook: Rulebook, world: World) -> Reason | None:
    if world.is_remote:  # The store is on this machine, out of the tools' reach.
        return None
    files = [file for file in part.files if _may_lead_there(file, rulebook)]
    if not files and not any(map(_may_name_it, part.mentions)):
        return None
    for file in files:
        if is_in_store(file.trail, rulebook):
            return restriction(DENY, Code.UNDO_STORE, part, file.text)
    store = rulebook.remembered(store_paths)[-1]
    files = [file for file in files if _may_hold(file, store)]
    if not (files or any(map(_may_name_it, part.mentions))) or not world.kind(store):
        return None
    reason = against_files(_reaching(part, files), DENY, _as_rule(store, rulebook), world)
    return reason and restriction(reason.verdict, Code.UNDO_STORE if reason.rule else reason.code, part, reason.subject)


def against_search(part: Part, rulebook: Rulebook, world: World) -> list[Reason]:
    """A search tool leaves the files of deny rules out of its results, but knows nothing of the store."""
    files = [File(READ, file.text, file.trail) for file in part.files]
    for file in files:
        file.tree = Tree()
    reason = against_store(_reaching(part, files), rulebook, world)
    return [reason] if reason else []


def _may_lead_there(file: File, rulebook: Rulebook) -> bool:
    """Most files are ruled out by this, with no look at the disk."""
    if file.doubt or (file.tree and file.access is READ):
        return True
    return not rulebook.holds(file.trail[-1:]) or any("sekisho" in path.lower() for path in file.trail)


def _may_hold(file: File, store: str) -> bool:
    """Whether the store may lie under the file, or be what an unknown part of its name stands for."""
    if file.doubt is Code.UNKNOWN_FILE:
        return store.startswith(fill(file.path, "\0").partition("\0")[0])
    return is_under(store, file.path) or file.doubt is Code.NEW_LINK or bool(file.tree and file.tree.follows)


def _may_name_it(word: str) -> bool:
    return "undo" in word.lower() or "sekisho" in word.lower()


def _reaching(part: Part, files: list[File]) -> Part:
    """A copy of `part` that reaches only these files."""
    copy = Part(part.argv, part.span, part.cwd)
    copy.files, copy.mentions, copy.command, copy.parent = files, part.mentions, part.command, part.parent
    return copy


def _as_rule(store: str, rulebook: Rulebook) -> ToolRules:
    rules = ToolRules()
    rules.reads = PathRules([Rule(f"Read(/{globs.escape(store)})", "deny")], rulebook.start, rulebook.world)
    return rules
