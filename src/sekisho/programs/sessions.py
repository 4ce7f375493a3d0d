"""Commands that open a session on another machine or in a container, and what may be shown there."""

from __future__ import annotations

import re

from sekisho.programs.model import SHELL_WORDS
from sekisho.programs.run import quoted
from sekisho.syntax.words import all_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.arguments import Command

# These are known well enough to tell which options do nothing but open the session.
_PLAIN_OPTIONS = {
    "ssh": {"-p", "-l", "-i", "-t", "-T", "-q", "-n", "-4", "-6", "-o"},
    "docker exec": {"-i", "-t", "-u", "-w"},
    "docker compose exec": {"-i", "-t", "-T", "-u", "-w"},
}
_PLAIN_SETTING = r"(?i)(?:ConnectTimeout|BatchMode|ServerAlive\w+|LogLevel|IdentitiesOnly)[= ]\w+"
_SHOWING_NO_FILE = ("git status", "git log", "git branch", "git rev-parse")
_SHOWING_CONTENT = "-p -u --patch -U --unified -L -c --cc -v --verbose --word-diff -W --function-context".split()


def opens_session(command: Command) -> bool:
    return command.key in _PLAIN_OPTIONS


def plain_session(command: Command) -> tuple[str, str] | None:
    """The machine or container, and the shell text that runs there. None if the command may do more than run it."""
    options = {option.name for option, _ in command.globals + command.options}
    if not opens_session(command) or not options <= _PLAIN_OPTIONS[command.key]:
        return None
    operands = all_known(command.operands) or []
    if len(operands) < 2 or not all(re.fullmatch(_PLAIN_SETTING, text) for text in command.all_values("-o")):
        return None
    place, *words = operands
    return place, " ".join(words) if command.spec.entry.operands[-1] is SHELL_WORDS else quoted(words)


def account_of(command: Command) -> list[str]:
    """What tells two sessions on one host apart: the port and the user."""
    return command.all_values("-p", "-l")


def reads_repository(command: Command) -> bool:
    """Whether it shows what a repository holds, without naming the files."""
    return command.family == "git"


def shows_only_history(command: Command) -> bool:
    """For a command that reads a repository: whether it surely prints the content of no file."""
    return command.key in _SHOWING_NO_FILE and not command.unlisted and not command.has(*_SHOWING_CONTENT)
