"""The commands of a text as lists of words: from the bash parser, or loosely where that refuses the text."""

from __future__ import annotations

import re

from sekisho.masking.spans import merged
from sekisho.masking.words import Word, read_word
from sekisho.syntax.bash import nodes
from sekisho.syntax.bash.lexer import ShellSyntaxError
from sekisho.syntax.bash.parser import Parser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sekisho.masking.spans import Span

_DEFAULTING = ("-", ":-", "=", ":=")
_PIPE = r"(?>(?:\s|\\\n)*)\|&?(?>(?:\s|\\\n)*)"
# A quote opens after a sign or a short option, but not inside a word of prose such as "don't".
_LOOSE_QUOTE = r"""(?:(?<!\w)|(?<=-\w)|(?<=\W[fbr]))(?:"(?>(?:[^"\\\n]|\\.){0,4000})"|'[^'\n]{0,4000}+')"""
# A line that goes on in the next, and the prefix of a string in code.
_LOOSE_BLANK = r"""[\\`,\[]\r?\n|[fbr](?=["'])"""
_LOOSE = rf"""{_LOOSE_BLANK}|(?P<end>[;&|\n])|(?P<word>(?>(?:{_LOOSE_QUOTE}|\\[^\r\n]|[^\s;&|,()\[\]`\\])+))"""
_LOOSE_EXPANSION = r"""\$\([^)"]*\)?|\$\{?\w+\}?|`[^`"]*`"""


class Command:
    """A simple command, with its assignments among its `words`."""

    __slots__ = ("span", "words", "targets", "fed", "backticks", "substitution", "piped_from")

    def __init__(self, start: int, end: int) -> None:
        self.span = (start, end)
        self.words: list[Word] = []
        self.targets: list[Word] = []  # the files of its redirects
        self.fed: list[Word] = []  # its heredocs and here-strings
        self.backticks: list[Span] = []  # the code between backticks, which the parser leaves as text
        self.substitution: Span | None = None  # the `$(...)` that it stands in
        self.piped_from: Command | None = None


class _Recorder(Parser):
    """Notes each simple command as it is read, and where each heredoc lies, which the tree does not say."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.found: list[tuple[nodes.Simple, int | None]] = []
        self.bodies: dict[nodes.Redirect, Span] = {}
        self.substitutions: dict[int | None, Span] = {}  # by where they start
        self._substitution: int | None = None

    def plain_command(self) -> nodes.Command | None:
        return self._noted(super().plain_command())

    def simple_command(self) -> nodes.Command | None:
        return self._noted(super().simple_command())

    def _noted(self, command: nodes.Command | None) -> nodes.Command | None:
        if isinstance(command, nodes.Simple):
            self.found.append((command, self._substitution))
        return command

    def substitution_body(self) -> nodes.Script:
        start = self.position - len("$(")
        outer, self._substitution = self._substitution, start
        body = super().substitution_body()
        self.substitutions[start] = (start, self.position)
        self._substitution = outer
        return body

    def _heredoc_body(self, redirect: nodes.Redirect) -> None:
        start = self.position
        super()._heredoc_body(redirect)
        last_line = self.text.rfind("\n", 0, self.position - 1) + 1
        is_closed = self.text[last_line : self.position].strip() == redirect.target.text
        self.bodies[redirect] = (start, max(start, last_line) if is_closed else self.position)


def parsed_commands(text: str) -> list[Command] | None:
    """Every simple command in the order of the text, or None if the text is not bash."""
    recorder = _Recorder(text)
    try:
        recorder.script([])
        if recorder.position < len(text):
            return None
        commands = [_command(simple, substitution, recorder) for simple, substitution in recorder.found]
    except (ShellSyntaxError, RecursionError):
        return None
    commands.sort(key=lambda command: command.span)
    _join_pipes(text, commands)
    return commands


def _command(simple: nodes.Simple, substitution: int | None, recorder: _Recorder) -> Command:
    """The tree keeps a plain word without its place, so the command's words are read once more."""
    text = recorder.text
    command = Command(simple.start, simple.end)
    command.substitution = recorder.substitutions.get(substitution)
    reader = Parser(text)
    reader.position = simple.start
    while (char := reader.skip_blanks()) and reader.position < simple.end:
        if char in "()\n":  # around and between the items of an array
            reader.position += 1
        elif not reader.redirect([]):
            command.words.append(_word(text, reader.word(), command))
    for redirect in simple.redirects:
        if redirect in recorder.bodies:
            start, end = recorder.bodies[redirect]
            command.fed.append(Word.plain(text[start:end], start))
        elif redirect.operator == "<<<":
            command.fed.append(_word(text, redirect.target, command))
        else:
            command.targets.append(_word(text, redirect.target, command))
    return command


def _word(text: str, word: nodes.Word, command: Command) -> Word:
    expansions = _expansions(text, word.pieces)
    command.backticks += [(start + 1, end - 1) for start, end in expansions.items() if text[start] == "`"]
    return read_word(text, word.start, word.end, expansions)


def _expansions(text: str, pieces: Iterable[nodes.Piece]) -> dict[int, int]:
    found = {}
    for piece in pieces:
        if isinstance(piece, nodes.Parameter) and piece.operator in _DEFAULTING:
            # The default in `${PASSWORD:-hunter2}` is literal text, and can be a secret.
            found[piece.start] = text.index(piece.operator, piece.start) + len(piece.operator)
            found |= _expansions(text, piece.operand)
            found[piece.end - 1] = piece.end
        elif isinstance(piece, nodes.Expansion):
            found[piece.start] = piece.end
    return found


def _join_pipes(text: str, commands: list[Command]) -> None:
    if "|" not in text:
        return
    starting_at = {command.span[0]: command for command in commands}
    for command in commands:
        pipe = re.compile(_PIPE).match(text, command.span[1])
        if pipe and pipe.end() in starting_at:
            starting_at[pipe.end()].piped_from = command


def gaps(commands: list[Command], length: int) -> Iterator[Span]:
    """The stretches of the text, and of each substitution in it, that belong to none of its own commands."""
    covered: dict[Span, list[Span]] = {(0, length): []}
    for command in commands:
        fed = [(word.pieces[0].start, word.pieces[-1].end) for word in command.fed if word.pieces]
        covered.setdefault(command.substitution or (0, length), []).extend([command.span, *fed])
    for (position, last), spans in covered.items():
        for start, end in [*merged(spans), (last, last)]:
            yield position, start
            position = end


def loose_commands(text: str) -> list[Command]:
    """The runs of words in prose, code, a rule or another shell's line. `["mysql", "-pS"]` is one too."""
    runs: list[list[re.Match[str]]] = [[]]
    for found in re.finditer(_LOOSE, text):
        if found["word"]:
            runs[-1].append(found)
        elif found["end"]:
            runs.append([])
    commands = []
    for run in filter(None, runs):
        command = Command(run[0].start(), run[-1].end())
        for found in run:
            is_fed = bool(command.words) and command.words[-1].text == "<<<"
            (command.fed if is_fed else command.words).append(_loose_word(text, *found.span()))
        commands.append(command)
    _join_pipes(text, commands)
    return commands


def _loose_word(text: str, start: int, end: int) -> Word:
    written = text[start:end]
    if "'" in written or not ("$" in written or "`" in written):
        return read_word(text, start, end, {})
    found = re.compile(_LOOSE_EXPANSION).finditer(text, start, end)
    return read_word(text, start, end, dict(one.span() for one in found))
