"""Keeps git working where it tracks a file that the sandbox hides.

Git would take such a file for changed, fail to read it, and give up on `diff`, `commit -a` and `stash`. So for as long
as a command that names git runs, the file is marked skip-worktree, and git leaves it alone. Git itself sets and clears
the mark, inside the sandbox.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING

from sekisho.disk.world import is_under

if TYPE_CHECKING:
    from sekisho.sandbox.box import Box

_MAX_INDEX_BYTES = 200_000_000
# The tag H is for a tracked file that has no mark yet. One that the user has marked stays so.
_MARK = """mapfile -d '' -t found < <(git --literal-pathspecs ls-files -tz -- {paths})
for entry in "${{found[@]}}"; do [[ $entry == 'H '* ]] && files+=("${{entry:2}}"); done
((${{#files[@]}})) && git update-index --skip-worktree -- "${{files[@]}}" && printf '%s\\0' "${{files[@]}}"
"""
# Another command may hold the index's lock for a moment.
_UNMARK = """for file in {paths}; do [[ $(git --literal-pathspecs ls-files -- "$file") ]] && files+=("$file"); done
for _ in 1 2 3 4 5; do git update-index --no-skip-worktree -- "${{files[@]}}" && echo done && break; sleep 0.2; done
"""


def to_mark(box: Box, command: str) -> list[str]:
    """The hidden paths that git may be tracking, from the repository's root."""
    repository = box.guard.repository
    if not (repository and box.guard.git_folder and re.search(r"\bgit\b", command)):
        return []
    root = repository.root
    paths = [path[len(root) :].lstrip("/") for path in box.mounts.hidden if is_under(path, root) and path != root]
    index = paths and repository.world.read(repository.git_folder + "/index", _MAX_INDEX_BYTES)
    if not index:
        return []
    holds_whole_names = index[4:8] != b"\0\0\0\4"
    return [path for path in paths if not holds_whole_names or path.encode(errors="surrogateescape") in index]


def mark(paths: list[str], run: Callable[[str], str]) -> list[str]:
    """Returns the files that were marked. `run` gives a script's output."""
    return run(_MARK.format(paths=shlex.join(paths))).split("\0")[:-1]


def unmark(files: list[str], run: Callable[[str], str]) -> str:
    """Returns a note if that has failed."""
    if run(_UNMARK.format(paths=shlex.join(files))):
        return ""
    return f"Git overlooks changes to some files until `git update-index --no-skip-worktree -- {shlex.join(files)}`."
