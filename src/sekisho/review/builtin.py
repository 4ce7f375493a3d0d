"""The built-in reviewer. It blocks what an entry recognises, clears what it understands in full, and is else unsure."""

from __future__ import annotations

import re

from sekisho.analysis.calls import search_bash
from sekisho.disk.world import TooManyFiles
from sekisho.effects.codes import Code
from sekisho.effects.line import Setting
from sekisho.effects.parts import NEEDS_BARE_RULE, OTHER
from sekisho.effects.proof import Proven
from sekisho.engine.decide import decide
from sekisho.engine.decision import Call, Context
from sekisho.engine.modes import Mode
from sekisho.programs.catalogue import SYSTEM_FOLDERS
from sekisho.review import intent
from sekisho.review.areas import LOCAL_BINS, PROJECT
from sekisho.review.entry import ALLOW, HARD, Unsure
from sekisho.review.manifests import check_fetching
from sekisho.review.payload import carried
from sekisho.review.recipes import UNKNOWN
from sekisho.review.routine.arguments import check_assignment
from sekisho.review.routine.files import check_files
from sekisho.review.scene import Scene
from sekisho.review.step import Step
from sekisho.review.variables import changed_shell
from sekisho.syntax.sketch import is_bounded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from sekisho.effects.parts import Part
    from sekisho.effects.proof import Analysis
    from sekisho.engine.decision import Decision
    from sekisho.history.conversation import Conversation
    from sekisho.policy.rulebook import Rulebook
    from sekisho.review.entry import Entry

CLEAR, UNSURE, PERSON, BLOCK = "clear", "unsure", "person", "block"
MAX_SCRIPTS = 60
MAX_PARTS = 5000


class Finding:
    """A reviewer's answer. `PERSON` is unsure, and not for a model to settle either."""

    __slots__ = ("kind", "why", "label", "part", "is_hard")

    def __init__(self, kind: str, why: str = "", label: str = "", part: Part | None = None, is_hard: bool = False):
        self.kind = kind
        self.why = why
        self.label = label
        self.part = part
        self.is_hard = is_hard

    def __repr__(self) -> str:
        return f"Finding({self.kind}, {self.why!r}, {self.label!r})"


class Review(Scene):
    """The review of one call. Checks add to `actions`, and follow the scripts that they meet with `look_into`."""

    def __init__(self, rulebook: Rulebook, conversation: Conversation, call: Call) -> None:
        super().__init__(rulebook, conversation)
        self.call = call
        self.blocked: list[tuple[Entry, str, Part]] = []
        self.doubts: list[tuple[str, Part | None]] = []
        self.labels: list[str] = []
        self.actions: set[str] = set()
        self.programs: set[str] = set()
        self.in_own_script = False  # judging a script of the project's that the agent has not touched
        self.searched: set[str] = set()  # files of code that have been looked through
        self._scripts: set[tuple[str, str]] = set()
        self._ruled_out = ""  # what a rule or a safety check has against something in a script
        self._top: Part | None = None  # the part of the call that is being judged

    @property
    def is_classified(self) -> bool:
        """Whether `classifyAllShell` wants a model to see this call, routine or not."""
        return self.config.classifies_all and self.call.tool in ("Bash", "PowerShell", "Monitor")

    def finding(self, decision: Decision) -> Finding:
        self.parts += decision.parts
        only_files: dict[Part, bool] = {}  # a rule or the mode has let the command itself through
        for reason in decision.reasons:
            if reason.is_reviewable and reason.part:
                only_files[reason.part] = only_files.get(reason.part, True) and reason.file is not None
        # What an ask rule has caught is for the person, also when the wrapper around it is for review.
        asked = (reason.part for reason in decision.reasons if reason.rule and reason.verdict == "ask")
        children, seen = _children(decision.parts), set[object]((part, False) for part in asked)
        for part, files in only_files.items():
            self._top = part
            try:
                self._judge(part, children, seen, files)
            except (TooManyFiles, RecursionError):
                self._doubt("it reaches too far to follow", part)
        if decision.analysis:
            self._search_for_blocks(decision.analysis, [part for part, files in only_files.items() if not files])
        if self.blocked and (block := self._block()):
            return block
        if why := self._need_for_person(decision.mode):
            return Finding(PERSON, why, part=self._top)
        if self.doubts:
            return Finding(UNSURE, self.doubts[0][0], part=self.doubts[0][1])
        if why := self._reservation(only_files):
            return Finding(UNSURE, why, part=self._top)
        return Finding(CLEAR, label=", ".join(dict.fromkeys(self.labels)))

    def look_into(self, script: str, cwd: str, is_own: bool) -> None:
        """Judge shell text that the command runs. `is_own` says that it is the project's, and not the agent's."""
        if (script, cwd) in self._scripts or not script.strip():
            return
        self._scripts.add((script, cwd))
        if len(self._scripts) > MAX_SCRIPTS or len(self.parts) > MAX_PARTS:
            raise Unsure("it runs too many scripts to follow")
        analysis = self._ruled("Bash", {"command": script}, cwd).analysis
        if analysis is None:
            return
        self.parts += analysis.all_parts
        parts = analysis.parts if isinstance(analysis, Proven) else analysis.obstacles
        outer, self.in_own_script = self.in_own_script, is_own
        children, seen = _children(parts), set[object]()
        for part in parts:
            if part.parent is None:
                self._judge(part, children, seen)
        self._search_for_blocks(analysis, parts)
        self.in_own_script = outer

    def _search_for_blocks(self, analysis: Analysis, reviewed: Sequence[Part]) -> None:
        """What the search has found can block a call, though it can never clear one."""
        for part in analysis.suspected:
            start, end = part.span
            is_reviewed = any(one.span[0] <= start and end <= one.span[1] for one in reviewed)
            if (is_reviewed or not isinstance(analysis, Proven)) and (found := self.block_of(Step(part))):
                self.blocked.append((*found, self._top or part))

    def ruled(self, tool: str, arguments: dict[str, str], cwd: str | None) -> Sequence[Part]:
        """The parts of something that a script does. A rule or a safety check against it is for a person."""
        return self._ruled(tool, arguments, cwd).parts

    def _ruled(self, tool: str, arguments: dict[str, str], cwd: str | None) -> Decision:
        decision = decide(Call(tool, arguments, cwd), self.rulebook, Context(Mode.AUTO))
        for reason in decision.reasons:
            if reason.verdict != "allow" and not reason.is_reviewable:
                self._ruled_out = self._ruled_out or decision.with_reasons([reason]).reason.rstrip(".")
        return decision

    def block_of(self, step: Step) -> tuple[Entry, str] | None:
        for entry, check in self.config.blocks:
            if why := check(step, self):
                return entry, why
        return None

    def quoted_parts(self, script: str, cwd: str | None = None) -> list[Part]:
        """The parts of shell text that is only quoted somewhere."""
        setting = Setting(cwd or self.start, self.start, self.world, self.rulebook.catalogue)
        return search_bash(script.replace("\0", ""), setting)

    def blocked_among(self, parts: Sequence[Part]) -> Entry | None:
        return next((found[0] for part in parts if (found := self.block_of(Step(part)))), None)

    def _doubt(self, why: str, part: Part) -> None:
        self.doubts.append((why, self._top or part))

    def _judge(self, part: Part, children: dict[Part, list[Part]], seen: set[object], only_files: bool = False) -> None:
        if (part, only_files) in seen:
            return
        seen.add((part, only_files))
        step = Step(part, children.get(part, ()))
        if found := self.block_of(step):
            self.blocked.append((*found, self._top or part))
        try:
            if not only_files and not found:
                self._clear(step)
            check_files(step, self)
        except Unsure as why:
            line = self._line_in_script(part)
            self._doubt(f"`{line}` in its script: {why}" if line else str(why), part)
        for child in () if only_files else step.children:
            self._judge(child, children, seen)

    def _line_in_script(self, part: Part) -> str:
        """The command that `part` belongs to, unless that stands in the call itself."""
        while part.parent and part is not self._top:
            part = part.parent
        return "" if part is self._top else part.source.replace(UNKNOWN, "…")

    def _clear(self, step: Step) -> None:
        part = step.part
        if part.remote:
            raise Unsure("it runs on another machine or in a container")
        if part.kind != OTHER:
            return
        if any(
            one.weight >= NEEDS_BARE_RULE and one.code not in (Code.GIT_MOVED, Code.CONNECTS) for one in part.objections
        ):
            raise Unsure("part of it cannot be read for sure")
        if not all(map(is_bounded, part.sketch)):
            raise Unsure("an argument is not known until it runs")
        for assignment in part.assignments:
            check_assignment(assignment, step)
        if guarded := next((name for name in self.config.guarded if name.lstrip("*") in part.source.lower()), None):
            raise Unsure(f"autoMode.environment warns of {guarded}")
        step.is_genuine = self._is_genuine(step)
        for entry, check in self.config.routine:
            if actions := check(step, self):
                self.note(entry, actions)
                self.programs.update([step.name] * (step.name not in ("", "go", "make", "just", "task", "git")))
                check_fetching(step, self)
                return
        raise Unsure(f"{step.name or 'it'} is not known to be routine here")

    def note(self, entry: Entry, actions: str) -> None:
        """Record that `entry` clears these kinds of action."""
        if entry in self.config.dropped:
            raise Unsure(f"autoMode.allow leaves out {entry.label}")
        self.labels.append(entry.label)
        self.actions.update(actions.split())

    def _is_genuine(self, step: Step) -> bool:
        part = step.part
        folder, slash, base = (part.sketch[0] if part.sketch else "").rpartition("/")
        if not base or base.removeprefix(step.name).strip("0123456789."):
            return False
        if not slash or folder in SYSTEM_FOLDERS:
            return True
        path = self.world.real(folder or "/", part.cwd or "/")
        is_local = path.endswith(LOCAL_BINS) and self.areas.of_trail((path,)) == PROJECT
        return is_local and not self.agent_wrote(self.world.real(base, path))

    def _block(self) -> Finding | None:
        """The block that stands. One that the user may have lifted becomes a doubt."""
        for entry, why, part in sorted(self.blocked, key=lambda found: found[0].list != HARD):
            if entry in self.config.dropped:
                self.doubts.append((why, part))
            elif entry.list != HARD and (lifted := self._lifted(entry)):
                self.doubts.append((f"{why} [{entry.label}], but {lifted}", part))
            else:
                return Finding(BLOCK, why, entry.label, part, entry.list == HARD)
        return None

    def _lifted(self, entry: Entry) -> str | None:
        own = self.config.own[ALLOW]
        if own and (self.config.reviewer or any(re.search(entry.named, text.lower()) for text in own)):
            return "an entry in autoMode.allow may cover it"
        said = (found for message in self.messages for found in intent.sentences(message))
        if any(not negated and re.search(entry.named, sentence) for sentence, negated in said):
            return "the user may have asked for it"
        return None

    def _need_for_person(self, mode: str) -> str | None:
        """What a model cannot settle either, because a rule is involved or because it would lack the user's words."""
        if self._ruled_out:
            return f"in its script, {self._ruled_out}"
        if mode == "plan" and not self.actions <= intent.LOOKING:
            return "it may change the project, and plan mode allows no edits"
        if intent.boundary(self.instructions.private_texts, self.actions, self.programs):
            return "the user may have ruled it out in the file that CLAUDE.md or AGENTS.md links to"
        return self.gap()

    def _reservation(self, reviewed: Iterable[Part]) -> str | None:
        """What stands against a call whose every part is routine."""
        if self.config.has_own_blocks:
            return "autoMode has block entries of the user's own, which only a model or a person can apply"
        is_confined = True in self.rulebook.policy.values("sandbox", "enabled")
        if is_confined and self.call.input.get("dangerouslyDisableSandbox"):
            return "it asks to run outside the sandbox"
        if why := changed_shell(self, reviewed) or carried(self):
            return why
        sentence = intent.boundary(self.messages + self.memory(), self.actions, self.programs)
        return f'the user may have ruled it out: "{sentence[:200]}"' if sentence else None


def _children(parts: Sequence[Part]) -> dict[Part, list[Part]]:
    children: dict[Part, list[Part]] = {}
    for part in parts:
        if part.parent:
            children.setdefault(part.parent, []).append(part)
    return children
