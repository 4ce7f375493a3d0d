"""Programs that start a command on words that they are fed."""

from __future__ import annotations

from sekisho.analysis.search.outputs import fed_text, found_names
from sekisho.effects.model import OTHER, READ_ONLY, READERS, SEALED, SHELL
from sekisho.programs.run import quoted
from sekisho.syntax.words import SPLIT, TEXT, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.run import Run

_MAX_GUESSES = 16


def xargs(run: Run) -> None:
    command, part = run.command, run.part
    argv = command.operands or ["echo"]
    marks: list[str | None] = [*command.values("-I"), *command.values("-J"), *(v or "{}" for v in command.values("-i"))]
    if len(marks) > 1 or not all(mark and is_known(mark) for mark in marks):
        part.refuse("option", "-I")
    marks = [mark for mark in marks[-1:] if mark]
    if not marks or command.has("-L", "-l", "-J") or set(command.values("-n")) - {"1"}:
        marks.append(None)  # these options can cancel a mark, and then the words go at the end
    zero = command.has("-0")
    names = None if command.has("-a", "-d") else found_names(part.feed, zero)
    if names and not zero and any(not set(name).isdisjoint(" \t\n'\"\\") for name in names):
        names = None
    part.relay = SEALED if part.nature == OTHER else READERS if command.options else SHELL
    feed, part.feed = part.feed, None
    for mark in marks:
        if names is not None:
            with_names(run, argv, mark, names)
            if not (names or mark or command.has("-r")):
                run.spawn(argv)  # GNU runs it once even so, and `grep -r` then searches the current directory
            continue
        _start(run, argv, mark, [TEXT if mark else TEXT + SPLIT])
        if text := fed_text(run.line, feed):
            for delimiter in filter(None, ["\\0", *command.values("-d")[-1:]]):
                text = text.replace(delimiter, "\n")
            lines = [[line] for line in text.splitlines()[:_MAX_GUESSES]]
            for words in lines if mark else [text.replace("'", "").replace('"', "").split()]:
                _start(run, argv, mark, words)
    part.feed = feed
    if command.doubtful:
        run.operands(argv, ["command"])


def with_names(run: Run, argv: list[str], mark: str | None, names: list[str]) -> None:
    """Start a command on names that `find` gives it. Any of them may come in any place, and in any batch.

    So the names stand as they are only if the command is read-only and takes each for a file to read.
    """
    first = len(run.line.parts)
    _start(run, argv, mark, names or ["./(nothing found)"])
    started = run.line.parts[first:]
    used = {file.text for part in started for file in part.files if file.tree is None or not file.tree.follows}
    prints = all(part.command and "any" in part.command.spec.traits and not part.files for part in started)
    placed = prints or used.issuperset(names)
    if not placed or any(part.nature != READ_ONLY for part in started):
        _start(run, argv, mark, ["/" + TEXT])
    if not placed and len(names) > 1:
        run.part.mentions += names
        if mark is None or "+" in run.part.argv:
            _start(run, argv, mark, ["/" + TEXT] * len(names[:4]))


def _start(run: Run, argv: list[str], mark: str | None, values: list[str]) -> None:
    if mark is None:
        run.spawn(argv + values)
        return
    embedded = any(mark in word and word != mark for word in argv)
    inside = run.line.guess(values[0], TEXT) if embedded else TEXT
    run.spawn([new for word in argv for new in (values if word == mark else [word.replace(mark, inside)])])


def parallel(run: Run) -> None:
    """`parallel COMMAND ::: WORDS`. With no command, each word or line of input is one."""
    operands = run.command.operands
    end = next((n for n, word in enumerate(operands) if word.startswith(":::")), len(operands))
    text = " ".join(operands[:end])
    words = [word for word in operands[end:] if not word.startswith(":::")]
    run.part.mentions += words
    words = words or (fed_text(run.line, run.part.feed) or "").splitlines()
    mark = "".join(run.command.values("-I")[-1:]) or "{}"
    for word in words[:_MAX_GUESSES] + [TEXT] * (not 0 < len(words) <= _MAX_GUESSES):
        value = quoted([word])
        run.script(word if not text else text.replace(mark, value) if mark in text else f"{text} {value}")
