"""Where a file lies: in the project, in a scratch folder, among dependencies or elsewhere."""

from __future__ import annotations

from enum import StrEnum

from sekisho.disk.repository import Repository
from sekisho.disk.world import CannotLook, is_under
from sekisho.effects.codes import Code
from sekisho.programs.credentials import is_secret
from sekisho.programs.environment import HOME_PACKAGES, PACKAGE_FOLDERS, SYSTEM_PACKAGES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.files import File
    from sekisho.policy.rulebook import Rulebook


class Area(StrEnum):
    PROJECT = "project"  # A working directory, or another worktree of the repository.
    SCRATCH = "scratch"
    DEPENDENCY = "dependency"  # Installed packages, and the skills and plugins of the user's agent.
    OUTSIDE = "outside"
    UNKNOWN = "unknown"


PROJECT, SCRATCH, DEPENDENCY, OUTSIDE, UNKNOWN = Area

_OTHERS_SCRATCH = (".", "tmux-", "ssh-", "systemd-", "snap", "com.apple.", "sekisho")
_AGENT_ADDITIONS = ("skills", "plugins", "commands", "agents")


class Areas:
    def __init__(self, rulebook: Rulebook) -> None:
        self.rulebook = rulebook
        self.world = world = rulebook.world
        self.new_worktrees: list[str] = []  # Those that the agent makes, which git may not list yet.
        self._worktrees: list[str] | None = None
        self.scratch = ["/tmp", "/private/tmp"]
        temporary = world.portable(world.environ.get("TMPDIR", "")).rstrip("/")
        if temporary.count("/") > 1 and temporary[0] == "/":
            try:
                self.scratch += [temporary, world.real(temporary)]
            except CannotLook:
                pass  # It then counts as any other folder outside the project.

    def of(self, file: File) -> Area:
        is_placed = file.doubt in (None, Code.INPUT_AFTER_CD)
        return self.of_trail(file.trail) if is_placed else UNKNOWN

    def of_trail(self, trail: Sequence[str]) -> Area:
        path = trail[-1]
        if self.rulebook.holds(trail):
            return PROJECT
        if self.worktree_around(path):
            return PROJECT
        if self._is_scratch(path):
            return SCRATCH
        return DEPENDENCY if self._is_dependency(path) else OUTSIDE

    def of_path(self, path: str) -> Area:
        return self.of_trail((path,))

    def worktree_around(self, path: str) -> str | None:
        """The other checkout of the repository that holds a path, if one does."""
        if self._worktrees is None:
            repository = Repository.around(self.world, self.rulebook.start)
            self._worktrees = repository.other_checkouts() if repository else []
        return next((root for root in self._worktrees + self.new_worktrees if is_under(path, root)), None)

    def holds_secret(self, file: File) -> bool:
        """Whether any of the file's names says so."""
        return any(map(self.is_secret, file.trail))

    def is_secret(self, path: str) -> bool:
        """What the folders above the project are called says nothing."""
        start = self.rulebook.start
        return is_secret(path[len(start) :] if is_under(path, start) else path)

    def _is_scratch(self, path: str) -> bool:
        """Other programs' sockets are not, nor is the entry that holds the home folder or the project."""
        for root in sorted(self.scratch, key=len, reverse=True):
            if is_under(path, root):
                name = path[len(root) + 1 :].partition("/")[0]
                taken = any(is_under(held, f"{root}/{name}") for held in (self.world.home, *self.rulebook.directories))
                return not name or not (taken or name.startswith(_OTHERS_SCRATCH))
        return False

    def _is_dependency(self, path: str) -> bool:
        folders = [f"{self.world.home}/{name}" for name in HOME_PACKAGES] + SYSTEM_PACKAGES
        folders += [f"{self.world.config_folder}/{name}" for name in _AGENT_ADDITIONS]
        return any(is_under(path, folder) for folder in folders) or any(name in path + "/" for name in PACKAGE_FOLDERS)
