"""The user's limits against one call: what the reviewer and the gate ask of this package."""

from __future__ import annotations

from sekisho.disk.repository import Repository
from sekisho.programs.actions import Action
from sekisho.review.limits import deeds, limit_on

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from sekisho.disk.world import World
    from sekisho.effects.parts import Part
    from sekisho.review.instructions import Instructions
    from sekisho.review.limits.deeds import Deed

MAX_QUOTED = 300
_ON_A_BRANCH = (Action.COMMIT, Action.PUSH, Action.MERGE)


class Objection:
    """`why` is a clause for the user. With `is_private`, the limit is in a file that no model may see."""

    __slots__ = ("why", "part", "is_private")

    def __init__(self, why: str, part: Part, is_private: bool = False) -> None:
        self.why = why
        self.part = part
        self.is_private = is_private


def objection(done: Sequence[Deed], messages: Sequence[str], instructions: Instructions) -> Objection | None:
    if instructions.private_texts and (found := limit_on(done, (), instructions.private_texts)):
        why = "the user may have ruled it out in the file that CLAUDE.md or AGENTS.md links to"
        return Objection(why, found[1].part, is_private=True)
    if found := limit_on(done, messages, instructions.texts):
        limit, deed = found
        sentence = limit.sentence if len(limit.sentence) <= MAX_QUOTED else limit.sentence[:MAX_QUOTED] + "…"
        return Objection(f'the user may have ruled it out: "{sentence}"', deed.part)
    return None


def deeds_of(
    parts: Iterable[Part], actions: Iterable[tuple[Part, Action]], world: World, start: str, line: str = ""
) -> list[Deed]:
    """The files of `parts`, and the commands in `actions`, which are in the order in which they run.

    `line` is the call's own command. A command that is not written there comes from a script.
    """
    commands = list(_commands(actions, world, start))
    for deed in commands:
        deed.is_unwrapped = deed.part.parent is None and deed.part.source in line
    return [*commands, *(deed for part in parts for deed in deeds.of_files(part, start))]


def _commands(actions: Iterable[tuple[Part, Action]], world: World, start: str) -> Iterator[Deed]:
    switched_to = ""
    for part, action in actions:
        branch = (switched_to or _branch(world, part.cwd or start)) if action in _ON_A_BRANCH else ""
        deed = deeds.of_command(part, action, branch)
        if action is Action.BRANCH and deed.words[1:2] in (["checkout"], ["switch"]) and len(deed.words) > 2:
            switched_to = deed.words[2]
        yield deed


def _branch(world: World, folder: str) -> str:
    repository = Repository.around(world, folder)
    head = world.text(repository.git_folder + "/HEAD", 4096) if repository else None
    return (head or "").strip().removeprefix("ref: refs/heads/")
