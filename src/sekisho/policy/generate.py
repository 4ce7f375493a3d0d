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
from sekisho.policy.breadth import allows_any_code
from sekisho.policy.rules import BadRule, Rule, RuleList
from sekisho.programs.arguments import Command
from sekisho.programs.conventions import CODE_OPTIONS, RUNNING_WORDS
from sekisho.syntax.sketch import is_known
from sekisho.syntax.words import sketch_of, sketches_of
from sekisho.visible import visible_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.parts import Part

_MAX_RULE = 200
_MAX_PREFIX = 8
_MAX_SUBCOMMANDS = 4


def command_rule(part: Part, tool: str = "Bash", parts: Sequence[Part] = ()) -> str | None:
    """`Bash(npm test *)`, or the exact command where a wildcard would allow much more. None if no rule is fit.

    `parts` are those of the whole call, among which are the commands that this one starts.
    """
    rule = _narrowest_rule(part, tool, parts)
    # After `PASSWORD=S; login $PASSWORD` the rule would hold S, and nothing in the rule says that it is a secret.
    line = "\n".join(dict.fromkeys(other.source for other in (*parts, part)))
    return None if rule is None or Secrets({"command": line}).appear_in(rule) else rule


def _narrowest_rule(part: Part, tool: str, parts: Sequence[Part]) -> str | None:
    if not part.argv or part.weight >= NEEDS_BARE_RULE or _is_fed_text(part):
        return None
    argv = sketches_of(part.short or part.argv)
    assignments = [text for text in part.assignments if not is_harmless(text.partition("=")[0])]
    if shortest := _length_of_name(part, parts):
        for length in range(shortest, min(len(argv), _MAX_PREFIX) + 1):
            if _may_end_in_wildcard(tool, argv[:length]):
                return _spelled(tool, assignments, argv[:length], " *")
    return None if _reads_code(tool, argv) else _spelled(tool, assignments, argv, "")


def _may_end_in_wildcard(tool: str, words: list[str]) -> bool:
    if words[-1].startswith("-") or _leaves_program_open(words):
        return False
    return not _reads_code(tool, words) and not _runs_anything(tool, words, scripts=True)


def _length_of_name(part: Part, parts: Sequence[Part]) -> int | None:
    """How many words say which command this is. None if only all of them do."""
    argv = sketches_of(part.short or part.argv)
    command = part.command or Command(part.argv)
    entry = command.spec.entry
    if part.needs_exact_rule or entry.takes_queries:
        return None
    if part.command and _is_about_its_operands(part, command):
        return 1 if entry.loses_nothing else None
    if child := next((other for other in parts if other.parent is part and other.argv), None):
        inner = _length_of_name(child, parts) if argv[-len(child.argv) :] == child.sketch else None
        return None if inner is None else len(argv) - len(child.short or child.argv) + inner
    if part.command is None or not command.is_known:
        return _length_of_unknown_name(argv)
    if entry.takes_subcommand:
        return _past_unlisted_subcommands(argv, sketch_of(command.unlisted_subcommand))
    if command.subcommands:
        return (1 if part.short else command.starts_at) + len(command.path)
    return min(_past_subcommands(argv, 1), 2)


def _is_about_its_operands(part: Part, command: Command) -> bool:
    """Whether a wildcard would let the program loose on any file or host, as with `cp`, `chmod` or `curl`."""
    entry = command.spec.entry
    changes_operands = entry.operands[-1] in CHANGES or entry.replaces_files or entry.changes_any_file
    if changes_operands and not command.subcommands:
        return True
    return part.is_file_utility or bool(part.hosts) or entry.kind is READ_ONLY


def _past_unlisted_subcommands(argv: list[str], subcommand: str) -> int | None:
    """Options may come first, as in `aws --profile p ec2 ...`. A wildcard in their place would cover every command."""
    first = argv.index(subcommand, 1) if subcommand in argv[1:] else 1
    length = _past_subcommands(argv, first)
    return length if length > first else None


def _length_of_unknown_name(argv: list[str]) -> int | None:
    """A program that we do not know may run what its arguments name, so the wildcard never follows it directly."""
    if any(word in CODE_OPTIONS and " " in value for word, value in pairwise(argv)):
        return None
    runner = max((index for index, word in enumerate(argv) if index and _runs_anything("Bash", [word])), default=0)
    length = _past_subcommands(argv, 1)
    is_project_script = argv[0].startswith("./")
    if length == 1 and not is_project_script:
        # Of the plain words after options, any may be a value and any a subcommand.
        length = max((index + 1 for index in range(1, len(argv)) if _looks_like_subcommand(argv[index])), default=2)
    return max(length, runner + 1)


def _past_subcommands(argv: list[str], start: int) -> int:
    """The end of the words from `start` that look like subcommands."""
    end = start
    while end < min(len(argv), start + _MAX_SUBCOMMANDS) and _looks_like_subcommand(argv[end]):
        end += 1
    return end


def _looks_like_subcommand(word: str) -> bool:
    return re.fullmatch(r"[a-z][a-z0-9]*(?:[-:][a-z0-9]+)*", word) is not None


def _is_fed_text(part: Part) -> bool:
    """An unknown program with a heredoc, which is as likely to be code as data."""
    return bool(part.feed and part.feed.text is not None and not (part.command and part.command.is_known))


def _leaves_program_open(words: list[str]) -> bool:
    """Whether a wildcard after `words` would stand where a program, or code for one, goes."""
    if len(words) > 1 and words[-1] in RUNNING_WORDS:
        return True
    may_start = not RUNNING_WORDS.isdisjoint(words) or not Command(words).is_known
    return may_start and any(_runs_anything("Bash", words[index:], scripts=True) for index in range(1, len(words)))


def _reads_code(tool: str, words: list[str]) -> bool:
    """Whether the command names no code, as `python -` does. It would run whatever a later call feeds it."""
    named = [word for word in words[1:] if not word.startswith(("-", "/dev/", "/proc/"))]
    if Command(words[:1]).spec.entry.takes_queries:
        return not any(" " in word or word.startswith(".") for word in named)
    return _runs_anything(tool, [words[0], *named])


def _runs_anything(tool: str, words: list[str], scripts: bool = False) -> bool:
    text = " ".join(_quoted(word.replace("*", "_")) for word in words)
    try:
        return allows_any_code(Rule(wrapped(tool, text + " *"), RuleList.ALLOW), scripts)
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
