"""Writing the narrow rule that allows one command, file or site."""

from __future__ import annotations

import re
import shlex
from itertools import pairwise

from sekisho.disk import globs
from sekisho.disk.world import is_under
from sekisho.effects.files import CHANGES
from sekisho.effects.parts import NEEDS_BARE_RULE, READ_ONLY
from sekisho.effects.variables import is_harmless
from sekisho.masking import Secrets, holds_secret
from sekisho.policy.commands import grants_any_code
from sekisho.policy.rules import BadRule, Rule
from sekisho.programs.arguments import Command
from sekisho.programs.catalogue import family
from sekisho.syntax.sketch import is_known
from sekisho.syntax.words import sketch_of, sketches_of
from sekisho.visible import visible_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.parts import Part

_MAX_RULE = 200
_MAX_PREFIX = 8
_CREATORS = ("mkdir", "touch")  # the file utilities that can lose nothing
# After one of these, a program that the table does not know may well run whatever follows.
_RUNNING_WORDS = frozenset("run exec execute x dlx eval foreach each shell ssh spawn call do with".split())
# Their queries can run shell commands, so for a rule they count as interpreters.
_DATABASE_SHELLS = frozenset("psql mysql mariadb sqlite3 duckdb mongo mongosh redis-cli".split())
# The table has no need of these, and their arguments only say what to check.
_CHECKERS = frozenset("mypy pyright flake8 pylint tsc vue-tsc jest vitest mocha rspec phpunit shellcheck".split())
_CODE_OPTIONS = frozenset("-c -e -x --command --eval --exec --execute".split())


def command_rule(part: Part, tool: str = "Bash", parts: Sequence[Part] = ()) -> str | None:
    """`Bash(npm test *)`, or the exact command where a wildcard would grant much more. None if no rule is fit.

    `parts` are those of the whole call, among which are the commands that this one starts.
    """
    rule = _narrowest_rule(part, tool, parts)
    # After `PASSWORD=S; login $PASSWORD` the rule would hold S, and nothing in the rule says that it is a secret.
    line = "\n".join(dict.fromkeys(other.source for other in (*parts, part)))
    return None if rule is None or Secrets({"command": line}).appear_in(rule) else rule


def _narrowest_rule(part: Part, tool: str, parts: Sequence[Part]) -> str | None:
    if not part.sketch or part.weight >= NEEDS_BARE_RULE or _is_fed_text(part):
        return None
    argv = sketches_of(part.short or part.argv)
    assignments = [text for text in part.assignments if not is_harmless(text.partition("=")[0])]
    least = _named_by(part, parts)
    for length in range(least, min(len(argv), _MAX_PREFIX) + 1) if least else ():
        words = argv[:length]
        is_open = words[-1][:1] == "-" or _leaves_open(words) or _reads_code(tool, words)
        if not (is_open or _runs_anything(tool, words, scripts=True)):
            return _spelled(tool, assignments, words, " *")
    return None if _reads_code(tool, argv) else _spelled(tool, assignments, argv, "")


def _named_by(part: Part, parts: Sequence[Part]) -> int | None:
    """How many words say which command this is. None if only all of them do."""
    argv, command = sketches_of(part.short or part.argv), part.command
    bound = command and (
        part.is_file_utility or part.hosts or command.spec.entry.kind is READ_ONLY or _changes_operands(command)
    )
    takes_queries = family(argv[0]) in _DATABASE_SHELLS or (command and command.path[-1:] == ("api",))  # `gh api`
    if part.needs_exact_rule or takes_queries or (bound and argv[0] not in _CREATORS):
        return None
    if child := next((other for other in parts if other.parent is part and other.sketch), None):
        inner = _named_by(child, parts) if argv[-len(child.sketch) :] == child.sketch else None
        return inner and len(argv) - len(child.short or child.sketch) + inner
    if bound:
        return 1
    if command and command.subcommands and not command.spec.entry.takes_subcommand:
        return (1 if part.short else command.starts_at) + len(command.path)
    if command and command.is_known:
        if not command.spec.entry.takes_subcommand:
            return min(_past_subcommands(argv, 1), 2)
        # Options may come first, as in `aws --profile p ec2 ...`. A wildcard in their place would cover every command.
        subcommand = sketch_of(command.unlisted_subcommand)
        first = argv.index(subcommand, 1) if subcommand in argv[1:] else 1
        length = _past_subcommands(argv, first)
        return length if length > first else None
    return _unknown_named_by(argv)


def _unknown_named_by(argv: list[str]) -> int | None:
    """A program that we do not know may run what its arguments name, so the wildcard never follows it directly."""
    if any(word in _CODE_OPTIONS and " " in value for word, value in pairwise(argv)):
        return None
    inner = max((index for index, word in enumerate(argv) if index and _runs_anything("Bash", [word])), default=0)
    length = _past_subcommands(argv, 1)
    if argv[0].startswith("./") or family(argv[0]) in _CHECKERS:  # `./` is the project's own script
        return max(length, inner + 1)
    if length == 1:  # Of the plain words after options, any may be a value and any a subcommand.
        length = max((n + 1 for n in range(1, len(argv)) if _past_subcommands(argv, n) > n), default=2)
    return max(length, inner + 1)


def _past_subcommands(argv: list[str], start: int) -> int:
    """The end of the words from `start` that look like subcommands, of which there are four at most."""
    end = start
    while end < min(len(argv), start + 4) and re.fullmatch(r"[a-z][a-z0-9]*(?:[-:][a-z0-9]+)*", argv[end]):
        end += 1
    return end


def _changes_operands(command: Command) -> bool:
    """A file utility such as `chmod`, `ln` or `dd`, which a wildcard would let loose on any file."""
    entry = command.spec.entry
    return not command.subcommands and (entry.operands[-1] in CHANGES or entry.replaces_files or command.key == "dd")


def _is_fed_text(part: Part) -> bool:
    """An unknown program with a heredoc, which is as likely to be code as data."""
    return bool(part.feed and part.feed.text is not None and not (part.command and part.command.is_known))


def _leaves_open(words: list[str]) -> bool:
    """Whether a wildcard after `words` would stand where a program, or code for one, goes."""
    if len(words) > 1 and words[-1] in _RUNNING_WORDS:
        return True
    may_start = not _RUNNING_WORDS.isdisjoint(words) or not Command(words).is_known
    return may_start and any(_runs_anything("Bash", words[n:], True) for n in range(1, len(words)))


def _reads_code(tool: str, words: list[str]) -> bool:
    """Whether the command names no code, as `python -` does. It would run whatever a later call feeds it."""
    named = [word for word in words[1:] if word[:1] != "-" and not word.startswith(("/dev/", "/proc/"))]
    if family(words[0]) in _DATABASE_SHELLS:
        return not any(" " in word or word[:1] == "." for word in named)
    return _runs_anything(tool, [words[0], *named])


def _runs_anything(tool: str, words: list[str], scripts: bool = False) -> bool:
    text = " ".join(_quoted(word.replace("*", "_")) for word in words)
    try:
        return grants_any_code(Rule(wrapped(tool, text + " *"), "allow"), scripts)
    except BadRule:
        return True


def _spelled(tool: str, assignments: list[str], words: list[str], ending: str) -> str | None:
    pairs = (text.partition("=") for text in assignments)
    text = " ".join([*(f"{name}={shlex.quote(value)}" for name, _, value in pairs), *map(_quoted, words)])
    return wrapped(tool, text + ending) if "*" not in text and is_fit(text) else None


def is_fit(text: str) -> bool:
    """Whether this can stand in a saved rule: it is short, fully known, shows as it is, and holds no secret."""
    return len(text) <= _MAX_RULE and is_known(text) and visible_line(text) == text and not holds_secret(text)


def _quoted(word: str) -> str:
    return word if word and not re.search(r"""[\s'"\\|&;<>()$`?\[{]|^[~#]""", word) else shlex.quote(word)


def path_rule(tool: str, path: str, start: str, home: str, is_folder: bool = False) -> str:
    """A rule for the local file that names exactly `path`, or all in it."""
    base, anchor = next((pair for pair in ((start, ""), (home, "~")) if pair[0] and is_under(path, pair[0])), ("", "/"))
    pattern = anchor + globs.escape(path[len(base.rstrip("/")) :].rstrip("/"))
    if is_folder:
        return wrapped(tool, pattern + "/**")
    return wrapped(tool, f"{pattern[:-1]}[{pattern[-1]}]" if pattern[-1:].isspace() else pattern or "/")


def wrapped(tool: str, specifier: str) -> str:
    return "{}({})".format(tool, specifier.replace("(", "\\(").replace(")", "\\)"))
