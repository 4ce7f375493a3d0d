"""Which project Claude Code is working in now.

`CLAUDE_PROJECT_DIR` stays where the client was launched, and the payload's `cwd` also follows the shell's `cd`, so
neither tells. Two things do follow `/cd` and worktrees: the client's record of its running session, and the folder of
the transcript, which is named after the project.
"""

from __future__ import annotations

import json
import re

from sekisho.disk.repository import Repository
from sekisho.disk.world import FOLDER, is_under, join, upwards
from sekisho.gate.gate import start_directory
from sekisho.hosts.request import text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.disk.world import World
    from sekisho.hosts.request import Json

_LONGEST_NAME = 200  # The client cuts a longer name of a transcript folder, and adds a hash.


class Place:
    """`start` is the present project, and `launch` is where the client was started.

    In a worktree, `origin` is the folder that the session came from, whose restrictions the client keeps. `rivals` are
    other folders that may be the present project, when the signs are missing or disagree.
    """

    def __init__(self, payload: Json, world: World) -> None:
        self.world = world
        given = text_at(payload, "cwd")
        self.launch = self._real(world.environ.get("CLAUDE_PROJECT_DIR") or given or start_directory(None, world))
        self.cwd = self._real(given) if given else self.launch
        recorded = self._recorded(text_at(payload, "session_id"))
        named = self._named_by(text_at(payload, "transcript_path"), recorded)
        project = recorded or named or self.launch
        self.rivals: list[str] = []
        if named and named != project:
            self.rivals = [named]
        elif not (recorded or named or is_under(self.cwd, project)):
            around = Repository.around(world, self.cwd)
            self.rivals = [around.root if around else self.cwd]
        # A subagent can have a worktree of its own, while the session stays where it was.
        if text_at(payload, "agent_id") or not (recorded or named):
            project = self._worktree_apart_from(project) or project
        if world.kind(project) != FOLDER:  # A worktree can be removed under the session, which must still get out.
            self.rivals.append(project)
            project = self.launch
        self.start = start_directory(world.native(project), world)
        self.origin = self._origin()

    def _real(self, path: str) -> str:
        path = self.world.portable(path)
        return self.world.real(path) if path.startswith("/") else start_directory(path, self.world)

    def _recorded(self, session: str) -> str | None:
        pid = self.world.environ.get("CLAUDE_PID", "")
        if not pid.isdecimal():
            return None
        path = join(self.launch, f"{self.world.config_folder}/sessions/{pid}.json")
        try:
            record = json.loads(self.world.text(path) or "")
        except ValueError:
            return None
        if isinstance(record, dict) and record.get("sessionId") == session and isinstance(record.get("cwd"), str):
            return self._real(record["cwd"])
        return None

    def _named_by(self, transcript: str, recorded: str | None) -> str | None:
        """The folder that the transcript's folder is named after. The name cannot be turned back, so each is tried."""
        name = self.world.portable(transcript).rpartition("/projects/")[2].partition("/")[0]
        for folder in (recorded, *upwards(self.cwd), self.launch):
            if folder and name and self._is_named_after(name, folder):
                return folder
        return None

    def _is_named_after(self, name: str, folder: str) -> bool:
        wanted = re.sub("[^A-Za-z0-9]", "-", self.world.native(folder))
        return name == wanted or (len(wanted) > _LONGEST_NAME and name.startswith(wanted[:_LONGEST_NAME]))

    def _worktree_apart_from(self, project: str) -> str | None:
        repository = Repository.around(self.world, self.cwd)
        if repository and repository.root != repository.main and not is_under(project, repository.root):
            own = Repository.around(self.world, project)
            if own and own.main == repository.main:
                return repository.root
        return None

    def _origin(self) -> str | None:
        repository = Repository.around(self.world, self.start)
        if repository is None or repository.root == repository.main:
            return None
        launched_in = Repository.around(self.world, self.launch)
        if launched_in and launched_in.main == repository.main and launched_in.root != repository.root:
            return self.launch if self.world.kind(self.launch) == FOLDER else repository.main
        # Someone who starts the client in a worktree of their own making has no other folder's rules.
        is_own = is_under(self.launch, repository.root) and "/.claude/worktrees/" not in repository.root
        return None if is_own else repository.main
