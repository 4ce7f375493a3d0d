"""One review while it is under way: what it has found so far, and the scripts that are still to be looked at."""

from __future__ import annotations

from sekisho.disk.repository import Repository
from sekisho.disk.world import is_under, upwards
from sekisho.engine.decide import decide
from sekisho.engine.decision import ALLOW, Call, Context
from sekisho.engine.modes import Mode
from sekisho.programs.actions import Action, Unsure
from sekisho.review import approvals
from sekisho.review.areas import OUTSIDE, PROJECT
from sekisho.review.surroundings import Surroundings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.parts import Part
    from sekisho.engine.decision import Decision
    from sekisho.history.conversation import Conversation
    from sekisho.policy.rulebook import Rulebook
    from sekisho.programs.task_files.recipes import Recipe
    from sekisho.review.finding import Harm, Scope
    from sekisho.review.lists import Routine

MAX_SCRIPTS = 60
# Some checks hold each command, or each word, against all the others. These limits keep that quick.
MAX_COMMANDS = 500
MAX_WORDS = 1000


def is_too_long(parts: Sequence[Part]) -> bool:
    """Only what is written counts, and not each turn of a loop or each match of a glob."""
    has_long_command = any(len(part.argv) > MAX_WORDS and not part.globs for part in parts)
    return has_long_command or len({part.span for part in parts}) > MAX_COMMANDS


class Doubt:
    """Why `part`, a command of the call itself, is not cleared. A yes is remembered if there is a `scope`."""

    __slots__ = ("why", "part", "scope")

    def __init__(self, why: str, part: Part | None, scope: Scope | None) -> None:
        self.why = why
        self.part = part
        self.scope = scope


class Script:
    """Shell text that the command `origin` of the call runs. It `is_own` if it is the project's and not the agent's."""

    __slots__ = ("text", "cwd", "is_own", "origin")

    def __init__(self, text: str, cwd: str, is_own: bool, origin: Part | None) -> None:
        self.text = text
        self.cwd = cwd
        self.is_own = is_own
        self.origin = origin


class Review(Surroundings):
    def __init__(self, rulebook: Rulebook, conversation: Conversation, call: Call) -> None:
        super().__init__(rulebook, conversation)
        self.call = call
        self.origin: Part | None = None  # The command of the call that is being judged.
        self.proven: Sequence[Part] = ()  # The parts of the line or the script that is being judged.
        self.scripts: list[Script] = []
        self.recipes: dict[tuple[str, ...], list[Recipe]] = {}  # A script may name the same tasks many times.
        self.harms: list[tuple[Harm, Part | None]] = []  # Each with the command of the call that leads to it.
        self.doubts: list[Doubt] = []
        self.done: list[tuple[Part, Action]] = []  # What each command does, in the call and in its scripts.
        self.labels: list[str] = []
        self.offered: list[Scope] = []  # What a yes covers besides the doubts themselves.
        self.restated: set[Part] = set()  # The commands with unknown words, which are judged in known ones.
        self.ruled_out = ""  # What a rule or a safety check has against something in a script.
        self.edits_project = False
        self.runs_code = False  # It runs the project's code, which may load whatever the agent has written.
        self.runs_compiled = False  # It starts a program that a compiler has made of the project's code.
        self.agents_code: list[tuple[str, Part]] = []  # Each text that the agent has an interpreter run.
        self.read_as_code: set[str] = set()  # The agent's files that have been judged in full.
        self.written_by_code: list[str] = []  # The files that the agent's code is seen to write.

    @property
    def actions(self) -> set[Action]:
        return {action for _, action in self.done}

    def note(self, routine: Routine) -> None:
        """Record the list entry that clears something."""
        if routine in self.config.dropped:
            raise Unsure(f"autoMode.allow leaves out {routine}")
        self.labels.append(routine)

    def doubt(self, why: str, scope: Scope | None = None) -> None:
        if scope is None or not self.has_yes(scope):
            self.doubts.append(Doubt(why, self.origin, scope))

    def offer(self, scope: Scope) -> None:
        """If the call is asked about, a yes covers this too."""
        if not self.has_yes(scope):
            self.offered.append(scope)

    def has_yes(self, scope: Scope) -> bool:
        return scope.key in self.state.notes.get("approved", ())

    def follow(self, text: str, cwd: str, is_own: bool) -> None:
        """Have shell text that the present command runs judged too."""
        if not text.strip() or any((text, cwd) == (script.text, script.cwd) for script in self.scripts):
            return
        if len(self.scripts) >= MAX_SCRIPTS:
            raise Unsure("it runs too many scripts to follow")
        self.scripts.append(Script(text, cwd, is_own, self.origin))

    def decide_inner(self, tool: str, arguments: dict[str, str], cwd: str | None) -> Decision:
        """Decide something that a script does. A rule or a safety check against it leaves the call to a person."""
        decision = decide(Call(tool, arguments, cwd), self.rulebook, Context(Mode.AUTO))
        for reason in decision.reasons:
            if reason.verdict is not ALLOW and not reason.is_reviewable and not self.ruled_out:
                self.ruled_out = decision.with_reasons([reason]).reason.rstrip(".")
        return decision

    def is_approved(self, path: str) -> bool:
        """Whether a person has said yes to work in an outside folder that holds this path."""
        approved = self.state.notes.get("approved", ())
        return bool(approved) and any(approvals.of_folder(folder).key in approved for folder in upwards(path))

    def is_ours(self, path: str) -> bool:
        return self.areas.of_path(path) is PROJECT or self.is_approved(path)

    def folder(self, part: Part) -> str:
        """Where `part` runs. An outside folder is a doubt of its own, so that the other checks still take place."""
        cwd = part.cwd
        if cwd is None:
            raise Unsure("the folder that it runs in is not known until then")
        only_looks = self.action_of(part) is Action.INSPECT and not self.agent_wrote(cwd)
        if only_looks and self.areas.of_path(cwd) is OUTSIDE and self.state.outside_read_approved:
            return cwd  # It is one of the user's own folders, and what is read there is checked as any outside read.
        is_other_repository = self._is_other_repository(cwd)
        if self.is_approved(cwd) or (self.areas.of_path(cwd) is PROJECT and not is_other_repository):
            return cwd
        where = "another repository" if is_other_repository else "outside the project"
        folder = approvals.folder_around(cwd, self)
        if folder is None:
            raise Unsure(f"it runs in {cwd}, which is {where}")
        self.doubt(f"it runs in {folder}, which is {where}", approvals.of_folder(folder))
        return cwd

    def _is_other_repository(self, cwd: str) -> bool:
        """A clone inside the project holds someone else's code and settings. A submodule or a worktree does not."""
        if cwd == self.start or not is_under(cwd, self.start):
            return False
        found = Repository.around(self.world, cwd)
        if found is None or is_under(self.start, found.root):
            return False
        own = Repository.around(self.world, self.start)
        return own is not None and not is_under(found.common_folder, own.common_folder)
