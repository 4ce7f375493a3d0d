"""Programs that start a command on words that they are fed."""

from __future__ import annotations

from sekisho.effects.codes import Code
from sekisho.effects.files import READ, WRITE
from sekisho.effects.parts import READERS_ONLY, SCRIPT
from sekisho.programs.examples import Asks, Denied
from sekisho.programs.model import COMMAND, HOST, Flag, OptionalValue, Program, Value
from sekisho.programs.name_lists import Starter, names_printed_by, start_with
from sekisho.programs.run import quoted
from sekisho.programs.secrets import Masking
from sekisho.syntax.words import ANY_TEXT, ANY_WORDS, sketch_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Feed
    from sekisho.programs.run import Run
    from sekisho.syntax.words import Word

_MAX_GUESSES = 16


def _xargs(run: Run) -> None:
    command, part = run.command, run.part
    argv = command.operands or ["echo"]
    run.wrapping = READERS_ONLY if command.options else SCRIPT
    feed, part.feed = part.feed, None
    for mark in _marks(run):
        starter = _starter(run, argv, mark, feed)
        if starter is None or not starter.start():
            _start_on_text(run, argv, mark, feed)
        elif not (starter.has_names or mark or command.has("-r")):
            _start_without_names(run, argv, is_guess=starter.has_names is None)
    part.feed = feed
    if command.maybe_values:
        run.operands(argv, [COMMAND])


def _marks(run: Run) -> list[str | None]:
    """Where the words may go: in place of a mark such as `{}`, or at the end for None."""
    command = run.command
    given = run.texts([*command.values("-I"), *command.values("-J"), *(one or "{}" for one in command.values("-i"))])
    if len(given) > 1 or "" in given:
        run.part.object(Code.OPTION, "-I")
    if not given or not given[-1]:
        return [None]
    may_be_cancelled = command.has("-L", "-l", "-J") or any(count != "1" for count in command.values("-n"))
    return [given[-1], None] if may_be_cancelled else [given[-1]]


def _starter(run: Run, argv: list[Word], mark: str | None, feed: Feed | None) -> Starter | None:
    """None unless the input is a list of names, which end as xargs expects them to."""
    command = run.command
    names = names_printed_by(feed.last) if feed and not feed.shared and not command.has("-a") else None
    if names is None or names.ends_with_nul != command.has("-0"):
        return None
    if command.has("-d"):
        splits_lines = not command.has("-0") and all(value in ("\\n", "\n") for value in command.values("-d"))
        return Starter(run, argv, mark, names, breaking="\n") if splits_lines else None
    # Without `-0`, xargs splits a name at blanks and reads its quotes.
    return Starter(run, argv, mark, names, breaking="" if command.has("-0") else " \t\n'\"\\")


def _start_without_names(run: Run, argv: list[Word], is_guess: bool) -> None:
    """GNU runs the command once even if no name comes, and `grep -r` then searches the current directory."""
    first = len(run.line.parts)
    run.spawn(argv)
    for part in run.line.parts[first:]:
        part.is_guess = is_guess


def _start_on_text(run: Run, argv: list[Word], mark: str | None, feed: Feed | None) -> None:
    """The words could be any. Deny rules are also shown the likely ones."""
    start_with(run, argv, mark, [ANY_TEXT if mark else ANY_WORDS])
    text = run.line.likely_input(feed)
    if not text:
        return
    for delimiter in filter(None, ["\\0", sketch_of(run.command.last_value("-d"))]):
        text = text.replace(delimiter, "\n")
    if mark or run.command.has("-0", "-d"):
        for line in text.splitlines()[:_MAX_GUESSES]:
            start_with(run, argv, mark, [line])
    if not mark:
        start_with(run, argv, None, text.replace("'", "").replace('"', "").split())


def _parallel(run: Run) -> None:
    """`parallel COMMAND ::: WORDS`. With no command, each word or line of input is one."""
    operands = run.texts(run.command.operands)
    end = next((index for index, text in enumerate(operands) if text.startswith(":::")), len(operands))
    template = " ".join(operands[:end])
    values = [text for text in operands[end:] if not text.startswith(":::")]
    run.part.mentions += values
    values = values or (run.line.likely_input(run.part.feed) or "").splitlines()
    if not values or len(values) > _MAX_GUESSES:
        values = [*values[:_MAX_GUESSES], ANY_TEXT.sketch]
    mark = run.text(run.command.last_value("-I")) or "{}"
    for value in values:
        if not template:
            run.script(value)
        elif mark in template:
            run.script(template.replace(mark, quoted([value])))
        else:
            run.script(f"{template} {quoted([value])}")
    if run.command.maybe_values:  # Read it again, as if the unlisted option took a value.
        argv, value_at = run.part.argv, run.command.maybe_values[0]
        run.spawn(argv[: value_at - 1] + argv[value_at + 1 :])


PROGRAMS = [
    Program(
        "xargs,gxargs",
        is_wrapper=True,
        runs_operands=True,
        options_come_first=True,
        handler=_xargs,
        options=[
            Flag("-0,--null -r,--no-run-if-empty -t,--verbose -x,--exit"),
            Value("-n,--max-args -L -P,--max-procs -s,--max-chars -I -J -d,--delimiter -E"),
            OptionalValue("-i,--replace"),
            Value("-a,--arg-file", READ),
            Flag("-p,--interactive -o,--open-tty", unsafe=True),
            Value("-R -S --process-slot-var", unsafe=True),
            OptionalValue("-e,--eof -l,--max-lines", unsafe=True),
        ],
        examples=[
            Asks("echo ../other/data.txt | xargs -I{} -L1 cat"),
            Denied("echo a | xargs -n 1 rm", by="Bash(rm *)"),
        ],
    ),
    Program(
        "parallel",
        runs_any_code=True,
        options_come_first=True,
        handler=_parallel,
        masking=[Masking(runs_arguments=True)],
        options=[
            Flag("-k,--keep-order -0,--null -q -X -m -u --bar --pipe"),
            Value("-j,--jobs,-P -n,--max-args -N -I --colsep --timeout --delay --halt"),
            Value("-a,--arg-file", READ),
            Value("--joblog", WRITE),
            Value("-S,--sshlogin", HOST),
        ],
        examples=[
            Denied("parallel -j 2 rm ::: a b", by="Bash(rm *)"),
            Denied("parallel ::: 'rm a' 'ls'", by="Bash(rm *)"),
        ],
    ),
]
