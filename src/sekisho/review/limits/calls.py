"""The user's limits against one call: what the reviewer and the gate ask of this package."""

from __future__ import annotations

from sekisho.disk.repository import Repository
from sekisho.programs.actions import Action
from sekisho.review.finding import Scope
from sekisho.review.limits import deeds, limits_on, topics
from sekisho.review.limits.texts import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence
    from typing import Any

    from sekisho.disk.world import World
    from sekisho.effects.parts import Part
    from sekisho.review.instructions import Instructions
    from sekisho.review.limits.deeds import Deed

MAX_QUOTED = 300
_ON_A_BRANCH = (Action.COMMIT, Action.PUSH, Action.MERGE)
# The topics of a push, a pull request and a deploy. The first of each is what a task would order.
_LEAVING = (
    (topics.PUSH, topics.SHARE),
    (topics.PULL_REQUEST, topics.PUSH, topics.SHARE),
    (topics.DEPLOY, topics.SHARE),
)


class Objection:
    """`why` is a clause for the user. With `is_private`, the limit is in a file that no model may see.

    There is a `scope` if the limit may well not be meant for this call, so that a yes settles it.
    """

    __slots__ = ("why", "part", "is_private", "scope")

    def __init__(self, why: str, part: Part, is_private: bool = False) -> None:
        self.why = why
        self.part = part
        self.is_private = is_private
        self.scope: Scope | None = None


def objection(
    done: Sequence[Deed], messages: Sequence[str], instructions: Instructions, notes: Mapping[str, Any] | None = None
) -> Objection | None:
    """`notes` are those of the conversation's state. Without them, every limit counts as meant for this call."""
    if private := next(limits_on(done, (), instructions.private_texts), None):
        why = "the user may have ruled it out in a file that CLAUDE.md or AGENTS.md leads to"
        return Objection(why, private[1].part, is_private=True)
    doubtful = None
    for limit, deed in limits_on(done, messages, instructions.texts):
        sentence = limit.sentence if len(limit.sentence) <= MAX_QUOTED else limit.sentence[:MAX_QUOTED] + "…"
        found = Objection(f'the user may have ruled it out: "{sentence}"', deed.part)
        if notes is None or not limit.is_standing:
            return found
        from sekisho.review.limits.situations import may_be_under_way, work_behind  # Few calls meet a limit.

        work = work_behind(limit, deed)
        if work is None:
            return found
        covers = f"each later {deed.topics[0]} that this sentence speaks of"
        found.scope = Scope(covers, "limit", limit.sentence, deed.topics[0].name)
        if found.scope.key not in notes.get("approved", ()) and may_be_under_way(work, messages, "posted" in notes):
            doubtful = doubtful or found
    return doubtful


def deeds_handed_on(
    actions: Iterable[tuple[Part, Action]],
    given: Mapping[str, object],
    messages: Sequence[str],
    instructions: Instructions,
) -> list[Deed]:
    """What a task for another agent orders that would leave this machine. `given` is the call's input."""
    possible = [deeds.Deed(about, part) for part, action in actions if action is Action.DELEGATE for about in _LEAVING]
    # A task is long, and is read only if there is a limit that it could cross.
    limited = [deed for deed in possible if any(limits_on([deed], messages, instructions.texts))]
    if not limited:
        return []
    task = "\n\n".join(text for text in given.values() if isinstance(text, str))
    ordered = {target.topic for target in text_of(task, False).requests()}
    return [deed for deed in limited if deed.topics[0] in ordered]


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
