"""What a gate holds while its agent runs: the rules in force, the mode, grants, and where records go."""

from __future__ import annotations

import os
from _thread import RLock

from sekisho.disk.world import FOLDER, World
from sekisho.effects.tools import FORMER_NAMES
from sekisho.engine.decision import Context
from sekisho.engine.modes import CYCLE, Mode, is_available, mode_named, starting_mode
from sekisho.history.conversation import Conversation
from sekisho.history.denials import Denials
from sekisho.history.journal import Journal, JournalCallback
from sekisho.places import state_folder
from sekisho.policy.policy import Policy
from sekisho.policy.rulebook import Rulebook
from sekisho.policy.rules import LISTS, Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any, Literal

    from sekisho.disk.remote import RemoteDisk
    from sekisho.engine.modes import ModeName
    from sekisho.engine.path_map import PathMap
    from sekisho.gate.prompter import AnyPrompter
    from sekisho.policy.rules import RuleList
    from sekisho.policy.settings import Settings

    ListName = Literal["allow", "ask", "deny"]


def start_directory(cwd: str | os.PathLike[str] | None, world: World) -> str:
    """The real path of the folder that an agent starts in. Raises NotADirectoryError if there is none."""
    if world.is_remote:
        if not (cwd and os.fspath(cwd).startswith("/")):
            raise NotADirectoryError(f"a folder on a remote disk needs an absolute path, not {cwd!r}")
        return world.real(os.fspath(cwd))
    try:
        start = world.real(world.portable(os.path.abspath(world.expand_home(os.fspath(cwd or ".")))))
    except FileNotFoundError:
        raise NotADirectoryError("the current directory no longer exists") from None
    if world.kind(start) != FOLDER:
        raise NotADirectoryError(f"{world.native(start)} is not a directory")
    return start


def mode_after(mode: str, modes: Sequence[str]) -> Mode:
    """The next of `modes`, or the first from one that is not among them."""
    return Mode(modes[(modes.index(mode) + 1) % len(modes)] if mode in modes else modes[0])


def _remote_disk(disk: Literal[False] | RemoteDisk) -> RemoteDisk:
    from sekisho.disk.remote import RemoteDisk  # No hook has one.

    if disk is not False and not isinstance(disk, RemoteDisk):
        raise TypeError(f"`disk` must be True, False or a RemoteDisk, not {disk!r}")
    return disk or RemoteDisk(World().home)


def _journal_callback(function: Callable[[dict[str, Any]], None]) -> JournalCallback:
    import inspect  # It is slow to import, and no hook has a callback.

    if inspect.iscoroutinefunction(function):
        raise TypeError("`journal` must be a plain function; `authorize` calls it off the event loop")
    return JournalCallback(function)


class Session:
    """The base of `Gate`, which describes the arguments."""

    def __init__(
        self,
        policy: Policy | Settings,
        cwd: str | os.PathLike[str] | None = None,
        *,
        mode: Mode | ModeName | None = None,
        prompter: AnyPrompter | None = None,
        person_tools: Iterable[str] = (),
        allow_bypass: bool = False,
        hooks: bool = True,
        journal: bool | Callable[[dict[str, Any]], None] | None = None,
        undo: bool | None = None,
        host: str = "library",
        session: str | None = None,
        transcript: str | None = None,
        paths: Mapping[str, str | os.PathLike[str]] | None = None,
        disk: bool | RemoteDisk = True,
        world: World | None = None,
    ) -> None:
        self.settings = None if isinstance(policy, Policy) else policy
        if disk is not True:
            if self.settings or undo or world:
                raise ValueError("a gate without the disk takes a Policy, and neither `undo` nor `world`")
            world = _remote_disk(disk)
        self.world = self.settings.world if self.settings else world or World()
        self.start = self.settings.start if self.settings else start_directory(cwd, self.world)
        self.world.settled = self.start
        names = [person_tools] if isinstance(person_tools, str) else list(person_tools)
        self.person_tools = {*names, *(FORMER_NAMES.get(name, name) for name in names)}
        self.prompter = prompter
        self.runs_hooks = hooks
        self.host = host
        self.paths = self._path_map(paths) if paths else None
        self.is_named = bool(session)
        folder = state_folder(self.world.environ) if session and self.settings else None
        self.conversation = Conversation(session or os.urandom(8).hex(), transcript, folder)
        self.session_rules: list[Rule] = []
        self.session_directories: list[str] = []
        self._lock = RLock()  # held while the session's rules and directories, or the rulebook, are replaced
        self._journals = self.settings is not None if journal is None else bool(journal)
        self._journal_callback = _journal_callback(journal) if callable(journal) else None
        self.saves_for_undo = self.settings is not None if undo is None else undo
        self._shared: dict[str, Any] = {}  # made on first use; `setdefault` gives racing threads the same one
        self._policy = policy if isinstance(policy, Policy) else policy.policy()
        self._rulebook = Rulebook(self._policy, self.start, self.world)
        wanted = starting_mode(self._policy) if mode is None else mode_named(mode)
        self._mode = wanted if is_available(wanted, self._policy) else Mode.DEFAULT
        self._may_bypass = allow_bypass or self._mode == Mode.BYPASS

    def _path_map(self, paths: Mapping[str, str | os.PathLike[str]]) -> PathMap:
        from sekisho.engine.path_map import PathMap  # No hook has virtual paths.

        return PathMap({virtual: self._real(folder) for virtual, folder in paths.items()})

    @property
    def rulebook(self) -> Rulebook:
        """The rules in force now: a changed settings file has been read again."""
        if self.settings:
            with self._lock:
                if (policy := self.settings.policy()) is not self._policy:
                    self._rebuild(policy)
        return self._rulebook

    def _rebuild(self, policy: Policy) -> None:
        self._rulebook = Rulebook(policy.extended(self.session_rules, self.session_directories), self.start, self.world)
        self._policy = policy

    @property
    def policy(self) -> Policy:
        return self.rulebook.policy

    @property
    def project(self) -> str:
        return self.settings.project if self.settings else self.start

    @property
    def journal(self) -> Journal | JournalCallback | None:
        """Where `gate.record.record` writes."""
        if self._journal_callback:
            return self._journal_callback
        return Journal(state_folder(self.world.environ)) if self._journals else None

    @property
    def denials(self) -> Denials:
        """The project's Recently denied list and its retry approvals. A self-contained gate keeps them in memory."""
        if "denials" not in self._shared:
            where = (state_folder(self.world.environ), self.settings.project) if self.settings else ()
            self._shared.setdefault("denials", Denials(*where))
        denials: Denials = self._shared["denials"]
        return denials

    @property
    def mode(self) -> Mode:
        """The mode, which you can assign. A disabled mode, or bypass without `allow_bypass`, raises ValueError."""
        return self._mode if is_available(self._mode, self.policy) else Mode.DEFAULT

    @mode.setter
    def mode(self, name: Mode | ModeName) -> None:
        mode = mode_named(name)
        if not is_available(mode, self.policy):
            raise ValueError(f"{mode} mode is disabled in the settings")
        if mode == Mode.BYPASS and not self._may_bypass:
            raise ValueError("bypassPermissions mode must be enabled at the start, with allow_bypass=True")
        self._mode = mode

    @property
    def modes(self) -> tuple[Mode, ...]:
        """The modes that Shift+Tab goes through."""
        policy = self.policy
        return tuple(m for m in CYCLE if is_available(m, policy) and (self._may_bypass or m != Mode.BYPASS))

    def cycle_mode(self) -> Mode:
        """Go to the next mode, as Shift+Tab does, and return it."""
        self._mode = mode_after(self.mode, self.modes)
        return self._mode

    def tell(self, message: str) -> None:
        """Pass on a message that the user typed. Auto mode's review heeds what it asks for and what it forbids."""
        self.conversation.tell(message)

    def add_rule(self, rule: str, verdict: RuleList | ListName = "allow") -> None:
        """Add a rule until the session ends. Raises BadRule. `gate.saving.save` writes one to a settings file."""
        if verdict not in LISTS:
            raise ValueError(f"{verdict!r} is not a list of rules; the lists are allow, ask and deny")
        added = Rule(rule, verdict)
        with self._lock:
            self.session_rules = [*self._other_rules(rule, verdict), added]
            self._rebuild(self._policy)

    def remove_rule(self, rule: str, verdict: RuleList | ListName = "allow") -> None:
        """Take back a rule of this session."""
        with self._lock:
            self.session_rules = self._other_rules(rule, verdict)
            self._rebuild(self._policy)

    def _other_rules(self, text: str, verdict: str) -> list[Rule]:
        return [rule for rule in self.session_rules if (rule.text, rule.verdict) != (text, verdict)]

    def add_directory(self, path: str | os.PathLike[str]) -> str:
        """Add a working directory until the session ends, and return its real path. Raises NotADirectoryError."""
        folder = start_directory(self.world.native(self._real(path)), self.world)
        with self._lock:
            self.session_directories = list(dict.fromkeys([*self.session_directories, folder]))
            self._rebuild(self._policy)
        return folder

    def remove_directory(self, path: str | os.PathLike[str]) -> None:
        """Take back a working directory of this session."""
        names = (os.fspath(path), self._real(path))
        with self._lock:
            self.session_directories = [folder for folder in self.session_directories if folder not in names]
            self._rebuild(self._policy)

    def replace_grants(self, rules: Iterable[Rule], directories: Iterable[str]) -> None:
        """Put these in the place of `session_rules` and `session_directories`."""
        with self._lock:
            self.session_rules, self.session_directories = list(rules), list(directories)
            self._rebuild(self._policy)

    def _real(self, path: str | os.PathLike[str]) -> str:
        return self.world.real(self.world.expand_home(self.world.portable(os.fspath(path))), self.start)

    def context(self, mode: str | None = None) -> Context:
        context = Context(self._mode if mode is None else mode_named(mode))
        context.person_tools, context.paths = self.person_tools, self.paths
        if self._may_bypass and context.mode == Mode.PLAN:
            context.plan_bypasses = getattr(self.prompter, "is_terminal", False)
        return context
