"""The commands that look at a whole policy, or at all past calls."""

import os

from project import timed


def tools(project):
    agents = project.home / "bin"  # `setup` needs to find an agent, which it does not start.
    project.write(agents / "claude", "")
    (agents / "claude").chmod(0o755)
    env = {"PATH": f"{agents}{os.pathsep}{project.env['PATH']}"}
    for command in ("permissions list", "lint", "replay", "suggest", "setup", "log"):
        yield f"sekisho {command}", [timed(project.sekisho, *command.split(), statuses=(0, 1), env=env)]
