"""The running agent that has called the hook: which rules hold for it, and what the hook may tell it."""

from __future__ import annotations

from sekisho.disk.repository import Repository
from sekisho.disk.world import FOLDER, is_under, upwards
from sekisho.effects.codes import Code
from sekisho.engine.decision import ALLOW
from sekisho.gate.gate import start_directory
from sekisho.policy.rulebook import Rulebook
from sekisho.policy.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sekisho.disk.world import World
    from sekisho.engine.decision import Call, Decision, Reason
    from sekisho.hosts.request import Host, Json


class Client:
    """An agent that does not read Claude Code's settings itself. A host's module adds its quirks in a subclass."""

    allows_only_at_prompt = False  # It takes an allow only in `PermissionRequest`, once a prompt is due.

    def __init__(self, payload: Json, starts: list[str], world: World) -> None:
        """`starts` are those of the `Request`."""
        self.payload = payload
        self.world = world
        self.settings = Settings(start_directory(starts[0], world), world, own_trust=False)
        self._other_starts = starts[1:]

    def can_ask(self, host: Host) -> bool:
        """Whether an ask in reply to this payload reaches a person."""
        return host.asks

    def transcript(self) -> str | None:
        """The path of its transcript, or None if that is not in Claude Code's format."""
        return None

    def prompts_a_person(self) -> bool:
        """Whether a `PermissionRequest` is sure to be answered by a person, and not by a program."""
        return False

    def fields_to_show(self, notice: str) -> Json:
        """What to add to a reply so that the person sees `notice`, if the agent would not show it otherwise."""
        return {}

    def inner_calls(self, decision: Decision) -> list[Call]:
        """The calls that the agent will make of this one, and then send to the hook by themselves."""
        return []

    def note(self, event: str) -> None:
        """Remember what this event changes in the agent's own rules."""

    def note_left(self, call_id: str) -> None:
        """Remember a call that the agent may now put to a prompt."""

    def other_rulebooks(self) -> list[Rulebook]:
        """Rules that restrict the agent beside those of `settings`. They allow nothing."""
        start, directories = self.settings.start, self.settings.policy().directories
        return [
            Rulebook(settings.policy().extended((), [start, *directories]), settings.start, self.world)
            for settings in other_projects(start, self._other_starts, self.world)
        ]

    def checks_itself(self, reason: Reason, call: Call) -> bool:
        """Whether the agent makes this check too. It knows what its user has granted since, so it has the last word."""
        return False

    def further_stops(self, decision: Decision) -> list[Reason]:
        """Safety checks that only this agent needs."""
        return []

    def may_allow(self, decision: Decision) -> bool:
        """Whether the hook can pass on an allow, which skips the agent's checks. `decision` is unreviewed."""
        return False


def other_projects(start: str, other_starts: Iterable[str], world: World) -> list[Settings]:
    """The project settings of the folders above `start` in its repository, and likewise for `other_starts`.

    The user's rules are left out, since anchored at another folder they would say something else.
    """
    others = [world.real(world.portable(folder), start) for folder in other_starts]
    folders = _up_to_root(start, world)
    for folder in others:
        if not is_under(folder, start):
            folders += _up_to_root(folder, world)
    return [
        Settings(folder, world, scopes=("local", "project"), own_trust=False)
        for folder in dict.fromkeys(folders)
        if folder != start and world.kind(folder) == FOLDER
    ]


def restrictions(decision: Decision) -> list[Reason]:
    """What the settings themselves have against a call: a rule, a fence, or a file that cannot be read."""
    return [
        reason
        for reason in decision.reasons
        if reason.verdict is not ALLOW and (reason.rule or reason.code in (Code.FENCED, Code.BROKEN_SETTINGS))
    ]


def _up_to_root(folder: str, world: World) -> list[str]:
    repository = Repository.around(world, folder)
    root = repository.root if repository else folder
    return [one for one in upwards(folder) if is_under(one, root)]
