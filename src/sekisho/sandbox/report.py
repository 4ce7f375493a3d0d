"""What the sandbox blocked, in words that name the rule.

Refused writes and connections are known exactly. Refused reads are recognised from the command's error messages, in
English. A terminal's output is not read, so there a failure only gets a reminder of what is hidden.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from sekisho.disk.world import is_under
from sekisho.visible import visible_line

if TYPE_CHECKING:
    from collections.abc import Mapping

    from sekisho.sandbox.guard import Cause

MAX_LINES = 10
_OUTSIDE = "it is outside the working directories; use $TMPDIR for scratch files, or sandbox.filesystem.allowWrite"
_DENIED, _READ_ONLY = "ermission denied|EACCES", "ead-only file system|EROFS"
# The kernel refuses these without telling us, so they are known only from what the command prints.
_HINTS = (
    (
        "not resolve|name resolution|EAI_AGAIN|etwork is unreachable",
        "The sandbox has no network but its proxy, so a program must use $HTTPS_PROXY.",
    ),
    (
        "onnection refused|ECONNREFUSED|t connect to",
        "The sandbox has its own localhost. A server outside it is reached only while it runs and its address and "
        "port are in sandbox.network.allowedDomains.",
    ),
    (
        "peration not permitted|EPERM",
        "The sandbox refuses the machine's Unix sockets, such as Docker's, and gives no privileges. A command that "
        "needs them can be put in sandbox.excludedCommands.",
    ),
)
# What makes a line of output worth a look. Each lacks its first letter, whose case varies.
SIGNS = "|".join([_DENIED, _READ_ONLY, *(signs for signs, _ in _HINTS)]).split("|")


class Report:
    """`hidden` has the paths that cannot be read, and `variables` the names that were left out as secret."""

    def __init__(self, start: str, hidden: Mapping[str, Cause], variables: list[str]) -> None:
        self.start = start
        self.hidden = hidden
        self.variables = variables
        self._blocked: dict[str, str] = {}
        self._outside: dict[str, str] = {}

    def take_over(self, earlier: Report) -> None:
        self._blocked, self._outside = earlier._blocked, earlier._outside

    def _short(self, path: str) -> str:
        if not is_under(path, self.start):
            return path
        return path[len(self.start) :].lstrip("/") or "."

    def write(self, path: str, cause: Cause | None) -> None:
        """With no `cause`, the path is outside all that is writable."""
        lines = self._blocked if cause else self._outside
        if len(lines) <= MAX_LINES and "/__pycache__" not in path:
            lines[path] = f"The sandbox blocked a change to {self._short(path)}: {cause() if cause else _OUTSIDE}."

    def git_stopped(self, path: str, is_whole: bool) -> None:
        after = "The files that it had changed are as they were."
        if not is_whole:
            after = "Some files that it had changed could not be put back; see `git status`."
        advice = (
            "The user can do this step outside the sandbox. A clone or worktree in $TMPDIR may hold protected names."
        )
        self._blocked = {
            "git": f"Git was stopped, as it had to change {self._short(path)}. {after} {advice}"
        } | self._blocked

    def connection(self, target: str, cause: str) -> None:
        if len(self._blocked) <= MAX_LINES:
            self._blocked[target] = f"The sandbox blocked a connection to {target}: {cause.rstrip('.')}."

    def lines(self, command: str, failed: bool, errors: list[str], watched: bool) -> list[str]:
        """What was blocked since the last call.

        `errors` are the lines of output that hold one of `SIGNS`. Output to a terminal is not `watched`.
        """
        text = "\n".join(errors)
        blocked, outside, self._blocked, self._outside = self._blocked, self._outside, {}, {}
        lines = list(blocked.values())
        # Many programs try to write a cache and go on without it, which is not worth a mention.
        if failed or re.search(_READ_ONLY, text):
            lines += outside.values()
        lines += self._blocked_reads(errors, command if failed else "", blocked)
        if failed and not lines:
            lines += [hint for pattern, hint in _HINTS if re.search(pattern, text)]
            if not watched:
                lines += self._hidden_in_project()
        if missed := [name for name in self.variables if name in command or name in text]:
            lines.append(
                f"The sandbox left out {', '.join(missed)} as secret; sekisho.sandbox.allowEnv passes a variable on."
            )
        if len(lines) > MAX_LINES:
            lines[MAX_LINES:] = ["The sandbox blocked more than is listed here."]
        return [visible_line(line) for line in lines]

    def _blocked_reads(self, errors: list[str], failed_command: str, known: Mapping[str, str]) -> list[str]:
        """A line for each hidden path that a "permission denied" names, or the command itself if it failed."""
        denied = "\n".join(line for line in errors if re.search(_DENIED, line))
        return [
            f"The sandbox blocked reading {self._short(path)}: {cause()}."
            for path, cause in self.hidden.items()
            if path not in known and (self._is_named(path, denied) or self._is_named(path, failed_command))
        ]

    def _hidden_in_project(self) -> list[str]:
        paths = [path for path in self.hidden if is_under(path, self.start)]
        if not paths:
            return []
        line = f"In case it matters, the sandbox hides {self._short(paths[0])}: {self.hidden[paths[0]]()}."
        if len(paths) > 1:
            line += f" It hides {len(paths) - 1} more in the project."
        return [line]

    def _is_named(self, path: str, text: str) -> bool:
        """By its whole path, or by its last name where no other hidden path fits better."""
        name = path.rpartition("/")[2]
        if name not in text:
            return False
        for word in re.findall(rf"[^\s'\"`‘(=<]*(?<![\w.-]){re.escape(name)}(?![\w.-])", text):
            tail = "/" + re.sub(r"^(?:~|\$\w+|\.\.?|/)*/", "", word)
            exact = self.start + tail
            if path == exact or (path.endswith(tail) and exact not in self.hidden):
                return True
        return False
