"""What an entry's `refine`, `check` and `lifts_hazard` functions may ask the reviewer. It is for annotations only.

Every answer is worked out when it is first asked for, so a function that asks nothing costs no look at the disk.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from sekisho.disk.world import World
from sekisho.effects.parts import Part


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
