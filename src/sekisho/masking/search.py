"""The search of one text for secrets, down through the scripts, strings and heredocs inside it.

Masking must not hide what a line does from the journal or a reviewer. So in a script a secret never runs past the end
of its word, and quotes, expansions, substitutions and a variable that is run as a command all stay.
"""

from __future__ import annotations

import re

from sekisho.masking.arguments import Arguments
from sekisho.masking.commands import Command, gaps, loose_commands, parsed_commands
from sekisho.masking.labels import labelled_secrets
from sekisho.masking.shapes import shaped_secrets
from sekisho.masking.spans import merged, shifted
from sekisho.programs.secret_names import SURELY, certainty, is_placeholder, looks_random

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sekisho.masking.spans import Span
    from sekisho.masking.words import Word

MAX_DEPTH = 8  # Text that is nested deeper is searched for shapes and labels only.


class Search:
    """The search of one text. A text inside it gets a search of its own, which shares what is known of variables."""

    def __init__(self, text: str, outer: Search | None = None) -> None:
        self.text = text
        self.depth: int = outer.depth + 1 if outer else 0
        self.secret_variables: set[str] = outer.secret_variables if outer else set()  # as in `--password $P`
        self.run_variables: set[str] = outer.run_variables if outer else set()  # as in `$P --force`
        self._secret_outputs: set[int] = set()  # where the substitutions start whose output is a secret
        self._spans: list[Span] = []

    def prose(self) -> list[Span]:
        """Text that may be anything, and may have commands in it."""
        text = self.text
        spans = [*shaped_secrets(text), *labelled_secrets(text)]
        if self.depth > MAX_DEPTH or not _has_words(text):
            return spans
        commands = None if _has_list(text) else parsed_commands(text)
        return spans + (self.commands(loose_commands(text)) if commands is None else self._parsed(commands))

    def script(self) -> list[Span]:
        """Text that a shell will run."""
        if self.depth > MAX_DEPTH:
            return self.prose()
        commands = parsed_commands(self.text)
        return [*shaped_secrets(self.text), *(self.unparsed() if commands is None else self._parsed(commands))]

    def unparsed(self) -> list[Span]:
        """Shell text that the parser gives no words for. A value still ends where its command seems to."""
        commands = loose_commands(self.text)
        ends = {command.span[1] for command in commands}
        for start, end in labelled_secrets(self.text):
            operators = (at for at in range(start, end) if at in ends and self.text[at] in ";&|")
            self._spans.append((start, next(operators, end)))
        return self._spans if self.depth > MAX_DEPTH else self.commands(commands)

    def _parsed(self, commands: list[Command]) -> list[Span]:
        """The commands, and what lies between them: comments, loops' lists, and heredocs of compound commands."""
        for start, end in gaps(commands, len(self.text)):
            between = self.text[start:end]
            if between.strip(" \n;&|(){}$<>"):
                self._spans += shifted(Search(between, self).unparsed(), start)
        return self.commands(commands, with_labels=True)

    def commands(self, commands: list[Command], with_labels: bool = False) -> list[Span]:
        """`with_labels` looks for labelled values among the words too, where the text was not searched whole."""
        read = _read_commands(commands)
        for command, arguments in read.items():
            if with_labels:
                for index, start, end in _labelled_in_words(arguments):
                    self._hide(command.words[index], start, end)
            self._search_words(arguments)
            self._search_redirects(command, arguments)
        self._search_assignments(list(read.values()))
        self._search_outputs(read)
        self._search_assignments(list(read.values()))  # again, for `P=S; echo $P | login --password-stdin`
        return self._spans

    def _search_words(self, arguments: Arguments) -> None:
        words = arguments.words
        for index, start, end in arguments.secrets:
            if index not in arguments.scripts:
                self._hide(words[index], start, end)
        for index, word in enumerate(words):
            if index in arguments.scripts:
                self._note(word, Search(word.text, self).script())
            else:
                self._search_string(word, word.text.index("=") + 1 if index < arguments.program else 0)
        if arguments.program < len(words) and (variable := _variable(words[arguments.program].text)):
            self.run_variables.add(variable)

    def _search_outputs(self, read: dict[Command, Arguments]) -> None:
        """Hide what is printed into a pipe that ends in a secret, or into a substitution that stands for one."""
        feeding = set()
        for command, arguments in reversed(read.items()):
            if command in feeding or (command.substitution and command.substitution[0] in self._secret_outputs):
                self._hide_output(command, arguments)
                feeding.add(command.piped_from)
            elif arguments.reads_secret:
                feeding.add(command.piped_from)

    def _search_redirects(self, command: Command, arguments: Arguments) -> None:
        for start, end in command.backticks:
            self._spans += shifted(Search(self.text[start:end], self).script(), start)
        for word in command.targets:
            self._note(word, list(labelled_secrets(word.text)))
        is_script = arguments.reads_script or arguments.writes_script
        for word in command.fed:
            if arguments.reads_secret:
                self._hide_input(word, may_be_run=is_script)
            inner = Search(word.text, self)
            self._note(word, inner.script() if is_script else inner.prose())
        if arguments.reads_secret:
            for word in command.targets:
                self._secret_outputs.update(piece.start for piece in word.pieces if not piece.literal)

    def _search_string(self, word: Word, start: int) -> None:
        """Any program may hand a string to a shell or a database, so each is searched as a text of its own."""
        text = word.text[start:]
        if text != self.text and _has_words(text):
            self._note(word, shifted(Search(text, self).prose(), start))
        elif len(word.pieces) > 1:  # Quotes may break up a token.
            self._note(word, list(shaped_secrets(word.text)))

    def _search_assignments(self, commands: list[Arguments]) -> None:
        """This comes last, because what a variable holds shows where it is used."""
        for arguments in reversed(commands):
            for index, word in enumerate(arguments.words):
                name, sign, value = word.text.partition("=")
                if not sign or name in self.run_variables:
                    continue
                level = certainty(name) if index < arguments.program else None
                if name in self.secret_variables or level == SURELY or (level and looks_random(value)):
                    self._hide(word, len(name) + 1, len(word.text))

    def _hide_output(self, command: Command, arguments: Arguments) -> None:
        """Hide what a command prints, as in `echo S | login --password-stdin`."""
        printed = [command.words[index] for index in arguments.printed]
        if arguments.writes_script and len(printed) > 1:
            return
        for word in [*command.fed, *printed]:
            if not re.fullmatch(r"(?:%s|\\n|:)+", word.text):
                self._hide_input(word, may_be_run=arguments.writes_script or arguments.reads_script)

    def _hide_input(self, word: Word, may_be_run: bool) -> None:
        """Input that starts with a secret may go on as code, so only the lines before that are hidden."""
        for number, line in enumerate(re.finditer(r".+", word.text)):
            code = r"[\s;&|()`]" if may_be_run or number else r"\w\(.*\)\Z"
            if re.search(code, line[0]) or (may_be_run and number):
                return
            self._hide(word, *line.span())

    def _hide(self, word: Word, start: int, end: int) -> None:
        """Take this stretch of a word for a secret, unless it only says where one is."""
        value = word.text[start:end]
        if is_placeholder(value):
            return
        expansions = word.expansions(start, end)
        for piece in expansions:
            self._secret_outputs.add(piece.start)
            if variable := _variable(piece.text):
                self.secret_variables.add(variable)
        for span in word.written_at(start, end):
            written = self.text[span[0] : span[1]]
            # Beside an expansion, as in `$HOME/key` or `$A:$B`, a path or a mere sign is no secret.
            if not expansions or (re.search(r"\w", written) and not written.startswith("/")):
                self._spans.append(span)

    def _note(self, word: Word, spans: list[Span]) -> None:
        for start, end in merged(spans):
            self._spans += word.written_at(start, end)


def _read_commands(commands: list[Command]) -> dict[Command, Arguments]:
    read = {command: Arguments(command.words) for command in commands}
    for command, arguments in reversed(read.items()):
        if command.piped_from and (arguments.reads_script or arguments.writes_script):
            source = read[command.piped_from]
            source.writes_script = True
            source.scripts.update(source.printed)
    return read


def _has_words(text: str) -> bool:
    return " " in text or "\t" in text or _has_list(text)


def _has_list(text: str) -> bool:
    return '",' in text or "'," in text


def _labelled_in_words(arguments: Arguments) -> Iterator[tuple[int, int, int]]:
    """A label and its value may be separate words, as in `password: S`. The value ends with its own word."""
    texts = [
        "_" if index in arguments.scripts or (index < arguments.program and _has_secret_name(text)) else text
        for index, text in enumerate(arguments.texts)
    ]
    index, offset = 0, 0
    for start, end in sorted(labelled_secrets(" ".join(texts))):
        while start > offset + len(texts[index]):
            offset += len(texts[index]) + 1
            index += 1
        is_whole_word = start == offset
        if not (is_whole_word and index == arguments.program):
            yield index, start - offset, len(texts[index]) if is_whole_word else min(end - offset, len(texts[index]))


def _has_secret_name(assignment: str) -> bool:
    return certainty(assignment.partition("=")[0]) == SURELY


def _variable(text: str) -> str:
    """The name of the variable that `text` starts with, if it starts with one."""
    found = re.match(r"\$\{?([A-Za-z]\w*)", text) if text.startswith("$") else None
    return found[1] if found else ""
