"""What git's repository will be like when a command runs, after the earlier commands on its line.

Also what the options before a subcommand make of its paths.
"""

from __future__ import annotations

import re
from itertools import takewhile

from sekisho.disk.repository import Repository
from sekisho.effects.parts import READ_ONLY
from sekisho.programs.outputs import command_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.line import Line
    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command
    from sekisho.syntax.words import Word

_STAY_ON_BRANCH = frozenset(
    f"git {name}" for name in "add commit fetch pull push merge tag restore rm mv reset cherry-pick revert".split()
)


def earlier_changes(line: Line, part: Part) -> list[Command]:
    """The commands known so far that may change the repository before `part` runs. In a loop, later ones do too."""
    before = line.parts if _has_loop(line) else takewhile(lambda other: other is not part, line.parts)
    commands = [other.command for other in before if other is not part and other.kind is not READ_ONLY]
    return [command for command in commands if command and command.family in ("git", "gh")]


def respells_pathspecs(command: Command) -> bool:
    """Whether an option such as `--literal-pathspecs` changes how git reads its paths."""
    return any("pathspecs" in option.name for option, _ in command.globals)


def _has_loop(line: Line) -> bool:
    return re.search(r"\bdone\b", line.text) is not None and re.search(r"\bdo\b", line.text) is not None


def branch_name(part: Part, line: Line) -> list[Word] | None:
    """What `git branch --show-current` prints, or `git rev-parse --abbrev-ref HEAD` and its kin."""
    command = command_of(part)
    asked = (command.key, *command.option_names - {"-q"}, *command.operands)
    if asked == ("git rev-parse", "--abbrev-ref", "HEAD"):
        detached = "HEAD"
    elif asked in (("git branch", "--show-current"), ("git symbolic-ref", "--short", "HEAD")):
        detached = ""
    else:
        return None
    repository = Repository.around(line.world, part.cwd) if part.cwd and not part.remote else None
    made = _new_branches(line, part)
    if repository is None or made is None or line.replaces(repository.git_folder + "/HEAD"):
        return None
    line.relies_on_disk()
    branch = repository.branch()
    return None if branch is None else [branch or detached, *made]


def _new_branches(line: Line, part: Part) -> list[Word] | None:
    """The branches that earlier commands make and move to, or None if they may move to any other."""
    line.spend(len(line.parts) // 16)
    if _has_loop(line) and re.search("checkout|switch", line.text):  # The rest of the loop has not been read yet.
        return None
    names = []
    for command in earlier_changes(line, part):
        made = [*command.values("-b"), *command.values("-B"), *command.values("--create")]
        if made and command.key in ("git checkout", "git switch"):
            names += made
        elif command.key not in _STAY_ON_BRANCH:
            return None
    return names
