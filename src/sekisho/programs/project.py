"""What an entry's `refine`, `check` and `lifts_hazard` functions may ask the reviewer. It is for annotations only.

Every answer is worked out when it is first asked for, so a function that asks nothing costs no look at the disk.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from sekisho.disk.git import Git
from sekisho.disk.world import World
from sekisho.effects.parts import Part
from sekisho.programs.actions import Action


class Project(Protocol):
    world: World
    start: str  # The agent's start directory.

    @property
    def parts(self) -> Sequence[Part]:
        """Every command of the call, and of the scripts that it runs."""

    def folder(self, part: Part) -> str:
        """Where `part` runs. Raises Unsure if that is not in the project."""

    def agent_wrote(self, path: str) -> bool:
        """Whether the agent has changed a file in this conversation, or does so in this call."""

    def texts(self, path: str) -> list[str]:
        """What a file may hold when the call uses it. Raises Unsure if that cannot be told."""

    def trusts(self, place: str) -> bool:
        """Whether autoMode.environment names this URL, bucket or `host:path` as trusted."""

    def is_own_repository(self, name: str) -> bool:
        """Whether `owner/repo`, or a URL, is one of the remotes that the repository had at the start."""

    def remotes(self) -> tuple[dict[str, str], bool]:
        """The remotes that are as they were at the start, and whether those are all."""

    def root_of(self, folder: str) -> str:
        """The top of the checkout or the working directory that holds a folder."""

    def writers(self, path: str) -> list[Part]:
        """The commands of this call that change a file."""

    def action_of(self, part: Part) -> Action:
        """What one of the commands does."""

    def is_secret(self, path: str) -> bool:
        """Whether the name of a file says that it holds secrets."""

    def is_scratch(self, path: str) -> bool:
        """Whether a path is in the folder for temporary files."""

    def git(self, cwd: str) -> Git | None:
        """A way to ask git about the repository around a folder. Each question starts a process."""

    def made_last_commit(self) -> bool:
        """Whether the commit at HEAD is one that the agent made in this conversation, and has not pushed."""

    def content_before(self, path: str) -> str | None:
        """The git hash of a file before the agent first changed it. It is "" for a new file, and None if unknown."""

    def add_worktree(self, path: str) -> None:
        """Count a folder that the call makes as one of the repository's worktrees."""
