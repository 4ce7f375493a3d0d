"""What lasts from one command to the next: the directory and the exported variables, and nothing else.

Each command gets a new bash, which starts from a `State` that we hold and that the gate is shown. So no function,
alias, option or trap can make a later command mean what the gate does not see. A command can lie about the state that
it leaves, but the next one then really starts from that lie.
"""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Mapping
from contextlib import ExitStack
from typing import NamedTuple

from sekisho.sandbox.inside.messages import STATE_DESCRIPTOR
from sekisho.sandbox.keeper import in_memory

MAX_EXPORTED_BYTES = 32_768
_MAX_REPORT_BYTES = 4_000_000
# Bash sets these itself, or lets them change how it reads and runs a line.
_NEVER_LASTS = re.compile(
    r"_|SHLVL|(?:OLD)?PWD|BASH\w*|SHELLOPTS|ENV|PS[0-4]|PROMPT_COMMAND|POSIXLY_CORRECT|POSIX_PEDANTIC|IFS|CDPATH"
    r"|GLOB(?:IGNORE|SORT)|EXECIGNORE"
)
# Bash reads this first, as its BASH_ENV. The report is the real directory, the variables, and an empty item.
_RECORDER = f"""trap '{{ builtin pwd -P && builtin printf "\\0" && /usr/bin/env -0 && builtin printf "\\0" || :
}} >&{STATE_DESCRIPTOR} 2>&-' EXIT
unset BASH_ENV
"""


class State(NamedTuple):
    """`exports` has what differs from the shell's first environment. A variable that was unset is None."""

    cwd: str
    exports: Mapping[str, str | None] = {}
    previous: str | None = None  # Where `cd -` leads.

    @property
    def as_commands(self) -> str:
        """The commands that make the exports, to stand before a line."""
        values = [shlex.quote(f"{name}={value}") for name, value in self.exports.items() if value is not None]
        unset = [name for name, value in self.exports.items() if value is None]
        commands = (("unset", unset), ("export", values))
        return "".join(f"{verb} {' '.join(words)}\n" for verb, words in commands if words)

    def environ(self, first: Mapping[str, str]) -> dict[str, str]:
        merged = {**first, **self.exports, "PWD": self.cwd}
        if self.previous:
            merged["OLDPWD"] = self.previous
        return {name: value for name, value in merged.items() if value is not None}


class Recording:
    """Learns what one command changes. The command starts from `state`, with `environ` and the file `descriptor`."""

    def __init__(self, state: State, first: Mapping[str, str], owner: ExitStack) -> None:
        self._cwd, self._first = state.cwd, first
        self._before = state.environ(first)
        script = _RECORDER
        if own := first.get("BASH_ENV"):
            script += f'export BASH_ENV={shlex.quote(own)}; if [ -r "$BASH_ENV" ]; then . "$BASH_ENV"; fi\n'
        self.descriptor = in_memory(os.fsencode(script), owner)
        self._start = os.lseek(self.descriptor, 0, os.SEEK_END)
        self.environ = self._before | {"BASH_ENV": f"/dev/fd/{STATE_DESCRIPTOR}"}

    def applied_to(self, state: State) -> tuple[State, str]:
        """`state` with the command's changes, and a note on what could not be kept.

        Only changes are taken, since another command may have ended while this one ran.
        """
        report = os.pread(self.descriptor, min(os.fstat(self.descriptor).st_size, _MAX_REPORT_BYTES), self._start)
        if not report.endswith(b"\0\0"):  # It was killed, or it has replaced the shell or our trap.
            return state, ""
        folder, *items = os.fsdecode(report[:-2]).split("\0")
        if (cwd := folder.removesuffix("\n")) != self._cwd and cwd.startswith("/"):
            state = state._replace(cwd=cwd, previous=self._cwd)
        after = {name: value for name, _, value in (item.partition("=") for item in items)}
        names = [name for name in self._before | after if self._before.get(name) != after.get(name) and _lasts(name)]
        exports = {**state.exports, **{name: after.get(name) for name in names}}
        changed = state._replace(exports={n: value for n, value in exports.items() if value != self._first.get(n)})
        if not _can_be_shown(changed.as_commands):
            return state, "The exported variables were not kept: they must be UTF-8 text of at most 32 KB in all."
        return changed, ""


def _lasts(name: str) -> bool:
    return name.isascii() and name.isidentifier() and not _NEVER_LASTS.fullmatch(name)


def _can_be_shown(commands: str) -> bool:
    try:
        return len(commands.encode()) <= MAX_EXPORTED_BYTES
    except UnicodeEncodeError:
        return False
