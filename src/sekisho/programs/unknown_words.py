"""Arguments that are not sure until the command runs: unknown text, and what a glob matches.

The command was read with one list of words, but it may get more, fewer or other ones. Each check here objects where
that could change what the words mean.
"""

from __future__ import annotations

from sekisho.disk import globs
from sekisho.disk.world import FOLDER
from sekisho.effects.codes import Code
from sekisho.effects.files import READ
from sekisho.effects.parts import NEEDS_BARE_RULE, NEEDS_RULE
from sekisho.programs.model import TEXT
from sekisho.syntax.sketch import TOKEN, fill
from sekisho.syntax.words import ANY_WORDS, sketch_of, unknowns_among

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sekisho.effects.parts import Part
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Unknown, Word


def with_digits(word: Unknown) -> str:
    """The word with a digit in each gap."""
    return fill(word.sketch, "0")


def check_unknowns(run: Run, unknowns: list[Unknown]) -> None:
    part, entry = run.part, run.entry
    if not (entry.has_no_options and _takes_only_text(run)) and not all(word.is_bounded for word in unknowns):
        run.line.needs_search = True
    if entry.is_wrapper:
        unknowns = _wrappers_own(run)  # The others are judged with the command that it starts.
    if entry.prints_arguments and any(word.may_be_secret for word in unknowns):
        part.object(Code.ENVIRONMENT)
    splitting = [word for word in unknowns if word.may_split]
    if splitting and (entry.is_wrapper or not _takes_only_text(run)):
        _check_further_words(run, splitting)


def _wrappers_own(run: Run) -> list[Unknown]:
    command = run.command
    own_operands = command.operands[: len(run.entry.operands) - 1]
    return unknowns_among([*(value for _, value in command.options), *own_operands])


def _takes_only_text(run: Run) -> bool:
    return not run.entry.handler and all(role is TEXT for role in run.entry.operands)


def _check_further_words(run: Run, splitting: list[Unknown]) -> None:
    """Unquoted unknown text may become several words, so a pattern or a count can bring files along."""
    part = run.part
    files = {file.text for file in part.files}
    if all(word.sketch in files for word in splitting):
        return
    part.object(Code.UNKNOWN_ARGUMENT)
    if part.is_file_utility:
        run.file(READ, ANY_WORDS)
        part.mentions += [text for text in part.sketch[1:] if text not in files]


def check_glob_positions(run: Run) -> None:
    """A glob may match fewer names than we see, or sort them otherwise. So none may choose a program or a destination.

    Call this before the command's own changes are recorded.
    """
    part = run.part
    run.line.spend(len(part.globs) * _own_words(part) // 16)
    if _has_glob_among(part, _own_words(part)):
        part.object(Code.UNKNOWN_PROGRAM, part.globs[0], NEEDS_BARE_RULE)
        run.line.needs_search = True
    elif run.entry.replaces_files and len(part.argv) != len(part.written) and _may_have_other_destination(run):
        part.object(Code.UNKNOWN_ARGUMENT, weight=NEEDS_BARE_RULE)


def _own_words(part: Part) -> int:
    """How many words say what is run: the program, and for a wrapper all up to the program or script that it starts."""
    command = part.command
    if command is None or not command.spec.entry.is_wrapper:
        return 1
    return len(part.argv) - len(command.operands) + min(len(command.spec.entry.operands), len(command.operands))


def _has_glob_among(part: Part, count: int) -> bool:
    """Whether one of the first `count` words may come from a glob."""
    parent = part.parent
    if parent is None or part.globs is not parent.globs:
        words = enumerate(part.argv[:count])
        return any(word not in part.written[index : index + 1] and _is_matched(part, word) for index, word in words)
    if parent.argv[-len(part.argv) :] != part.argv:
        return False  # The parent has put these words together, and is judged for that itself.
    return _has_glob_among(parent, count + len(parent.argv) - len(part.argv))


def _is_matched(part: Part, word: Word) -> bool:
    return any(_matcher(pattern)(sketch_of(word)) for pattern in dict.fromkeys(part.globs))


def _matcher(pattern: str) -> Callable[[str], object]:
    return globs.matcher(pattern.replace("**/", "*").replace(TOKEN, "*"))


def _may_have_other_destination(run: Run) -> bool:
    """The last operand must be the last in any order. If only one source is left, it is no folder but the new name."""
    part, command = run.part, run.command
    if command.has("-t") or len(command.operands) < 2:
        return False
    *sources, last = command.operands
    if last not in part.written[-1:] and _is_matched(part, last):
        return True
    if run.kind(last) == FOLDER or sketch_of(last).endswith("/") or not run.line.planned:
        return False
    sure = [name for name in sources if run.kind(name) and not run.line.replaces(run.real(name))]
    return len(sure) < 2 <= len(sources)


def check_globs(run: Run) -> None:
    part = run.part
    if len(part.argv) != len(part.written) and not part.objections:
        _check_fewer_matches(run)
    if run.command.spec.is_risky:
        _check_option_globs(run)


def _check_fewer_matches(run: Run) -> None:
    """A glob may match fewer names than we see, so several of its names must not stand where no file does."""
    part = run.part
    if run.entry.is_wrapper or _takes_only_text(run) or not part.written:
        return
    words = part.sketch
    not_files = set(words[1:]).difference(part.written, [file.text for file in part.files])
    if not not_files:
        return
    for pattern in dict.fromkeys(part.globs):
        run.line.spend(len(words) // 64)
        matches = _matcher(pattern)
        if any(map(matches, not_files)) and len(list(filter(matches, words))) > 1:
            part.object(Code.UNKNOWN_ARGUMENT)


def _check_option_globs(run: Run) -> None:
    """A glob that starts with a wildcard or a dash turns into an option if a file has such a name."""
    part = run.part
    written = set(part.written)
    where_options_count = written
    if "--" in written and run.command.ends_at >= 0:
        where_options_count = set(part.written[: part.written.index("--")])
    for pattern in part.globs:
        if pattern[0] in "*?[-" and (pattern in where_options_count or pattern not in written):
            has_become_option = any(word.startswith("-") and word not in written for word in part.sketch)
            part.object(Code.GLOB_OPTION, pattern, NEEDS_BARE_RULE if has_become_option else NEEDS_RULE)
            return
