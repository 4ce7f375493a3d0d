"""Lists of file names that one command finds and another is started on, as with `find -exec` and `xargs`."""

from __future__ import annotations

from sekisho.effects.parts import READ_ONLY
from sekisho.programs.outputs import takes_only_input
from sekisho.syntax.words import ANY_TEXT, Unknown, sketch_of, sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.effects.parts import Feed, Part
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word

_ANY_PATH = Unknown("/" + ANY_TEXT.sketch)


def names_from(feed: Feed | None, ends_with_nul: bool) -> list[str] | None:
    """All the names that can come down `feed`, or None if they cannot be told."""
    part = feed.last if feed and not feed.shared else None
    if part is None or part.command is None or part.kind is not READ_ONLY:
        return None
    if part.is_output_diverted or ">(" in part.source:
        return None
    if part.found:
        return part.found() if ("-print0" in part.argv) == ends_with_nul else None
    harmless = part.command.spec.entry.keeps_lines_with
    if ends_with_nul or harmless is None or not part.command.option_names <= set(harmless.split()):
        return None
    is_plain_filter = takes_only_input(part) and not part.files
    return names_from(part.feed, ends_with_nul) if is_plain_filter else None


def start_on_names(run: Run, argv: list[Word], mark: str | None, names: Sequence[Word]) -> None:
    """Start a command on found names, which go in place of `mark` or else at the end.

    Any name may come in any place and in any batch. So the names stand as they are only if the command is read-only and
    takes each for a file to read. Otherwise it is also judged on names that could be anything.
    """
    first = len(run.line.parts)
    start_with(run, argv, mark, names or ["./(nothing found)"])
    started = run.line.parts[first:]
    read = {file.text for part in started for file in part.files if file.tree is None or not file.tree.follows}
    are_placed = all(map(_only_prints, started)) or read.issuperset(sketches_of(names))
    if not are_placed or any(part.kind is not READ_ONLY for part in started):
        start_with(run, argv, mark, [_ANY_PATH])
    if not are_placed and len(names) > 1:
        run.part.mentions += sketches_of(names)
        if mark is None or "+" in run.part.argv:
            start_with(run, argv, mark, [_ANY_PATH] * len(names[:4]))


def start_on_any_name(run: Run, argv: list[Word], mark: str) -> None:
    start_on_names(run, argv, mark, [_ANY_PATH])


def _only_prints(part: Part) -> bool:
    return part.command is not None and part.command.spec.entry.has_no_options and not part.files


def start_with(run: Run, argv: list[Word], mark: str | None, values: Sequence[Word]) -> None:
    """Start a command with `values` in place of `mark`, or else at the end."""
    if mark is None:
        run.spawn([*argv, *values])
        return
    words: list[Word] = []
    for word in argv:
        if word == mark:
            words += values
        elif mark in sketch_of(word):
            words.append(sketch_of(word).replace(mark, run.line.guess(sketch_of(values[0]), ANY_TEXT.sketch)))
        else:
            words.append(word)
    run.spawn(words)
