"""What the tools of the standard filesystem and git servers do.

A server is known by the command that the user gave, never by what it says of itself.

Paths are made absolute before they are judged and passed on. For the filesystem server a relative one is from the
client's first root, or else from the server's first folder. A server in a container is not recognised, since its paths
are not this machine's.
"""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile
from typing import Any

from sekisho.effects.tools import Malformed
from sekisho.engine.decision import Call
from sekisho.hosts.frameworks.declarations import Arguments, Effect, Harmless, Lists, Moves, Reads, Tools, Writes


@dataclass
class _Git(Effect):
    """A tool that amounts to `git COMMAND`, followed by the values of `operands`, in the repository that it names."""

    operands: Sequence[str] = ()
    tool = "Bash"

    def calls(self, arguments: Arguments) -> list[Call]:
        cwd = self._text(arguments.get("repo_path"), "repo_path")
        words = [
            word for name in self.operands if arguments.get(name) is not None for word in self._texts(arguments[name])
        ]
        if not self.argument.endswith((" -m", " --")) and any(word.startswith("-") for word in words):
            raise Malformed("a revision or a branch may not start with `-`")
        line = " ".join(["git", self.argument, *map(shlex.quote, words)])
        return [Call(self.tool, {"command": line}, cwd), Call("LS", {"path": cwd})]


@dataclass
class KnownServer:
    """`paths` are the parameters that hold paths. A relative one is from the first of `folders`, if there is any."""

    tools: Tools = field(default_factory=dict)
    paths: Sequence[str] = ()
    folders: Sequence[str] = ()
    follows_roots: bool = False  # The client's roots take the place of `folders`.

    def with_absolute_paths(self, arguments: Any, start: str, home: str) -> Any:
        """The server gets these in place of the model's, so it cannot resolve a path otherwise than the gate did."""

        def absolute(path: Any, base: str) -> Any:
            if isinstance(path, list):
                return [absolute(item, base) for item in path]
            if not isinstance(path, str):
                return path
            return os.path.normpath(os.path.join(base, home + path[1:] if re.match(r"~(/|$)", path) else path))

        if not isinstance(arguments, dict):
            return arguments
        base = absolute(self.folders[0], start) if self.folders else start
        return {name: absolute(value, base) if name in self.paths else value for name, value in arguments.items()}


_FILESYSTEM: Tools = {
    **dict.fromkeys(("read_file", "read_text_file", "read_media_file"), Reads("path")),
    "read_multiple_files": Reads("paths"),
    **dict.fromkeys(("write_file", "edit_file", "create_directory"), Writes("path")),
    # `search_files` looks only at names.
    **dict.fromkeys(("list_directory", "list_directory_with_sizes", "directory_tree", "search_files"), Lists("path")),
    "get_file_info": Lists("path"),
    "move_file": Moves("source", "destination"),
    "list_allowed_directories": Harmless(),
}
_GIT: Tools = {
    "git_status": _Git("status"),
    "git_diff_unstaged": _Git("diff"),
    "git_diff_staged": _Git("diff --cached"),
    "git_diff": _Git("diff", ["target"]),
    "git_log": _Git("log"),
    "git_show": _Git("show", ["revision"]),
    "git_branch": _Git("branch --list"),
    "git_add": _Git("add --", ["files"]),
    "git_commit": _Git("commit -m", ["message"]),
    "git_reset": _Git("reset"),
    "git_create_branch": _Git("branch", ["branch_name", "base_branch"]),
    "git_checkout": _Git("checkout", ["branch_name"]),
}
_LAUNCHER = re.compile(r"(.*/)?(npx|bunx|pnpm|yarn|node|uvx|uv|pipx|python[\d.]*)|dlx|tool|run|-y|--yes|-q|--quiet|-m")
_FILESYSTEM_NAME = re.compile(
    r"(.*/)?(@modelcontextprotocol/server-filesystem(@[\w.]+|/dist/index\.js)?|mcp-server-filesystem)"
)
_GIT_NAME = re.compile(r"(.*/)?mcp[-_]server[-_]git((@|==)[\w.]+)?")


def known_server(command: Sequence[str]) -> KnownServer:
    """An empty one for any other server."""
    program, *operands = list(dropwhile(_LAUNCHER.fullmatch, command)) or [""]
    if _FILESYSTEM_NAME.fullmatch(program):
        return KnownServer(_FILESYSTEM, ("path", "paths", "source", "destination"), operands, follows_roots=True)
    if _GIT_NAME.fullmatch(program):
        return KnownServer(_GIT, ("repo_path",))
    return KnownServer()
