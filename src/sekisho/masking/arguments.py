"""Which words of one command are secrets, and which are shell code.

A program is recognised wherever its name stands among the words, so every wrapper is seen through and none is listed.
"""

from __future__ import annotations

import re

from sekisho.masking.labels import command_start
from sekisho.masking.programs import described
from sekisho.programs.model import COMMAND
from sekisho.programs.secret_names import MAYBE, NO, SURELY, certainty, looks_random, may_name_secret, names_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.masking.words import Word
    from sekisho.programs.catalogue import Spec
    from sekisho.programs.secrets import Masking

_SETTERS = ("set", "config", "put", "setenv", "setx")  # as in `config set api_key S`
_ENVIRONMENT_OPTIONS = ("-e", "--env")
_NAME_OPTIONS = ("--name", "--key", "-n")  # as in `--name /db/password --value S`
_SHORTEST_KEY = 12
_ASSIGNED = r"(?:--?[\w-]+=)??([\w.:/-]+)\+?="


class Arguments:
    """What the words of one command turn out to be. A word is named by its index."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        self.texts = [word.text for word in words]
        self.secrets: list[tuple[int, int, int]] = []  # a word, and the start and end of the secret in its text
        self.scripts: set[int] = set()
        self.printed: list[int] = []
        self.variables: set[int] = set()  # the operands that are `NAME=value`, as those of `env` are
        self.reads_secret = False
        self.reads_script = False
        self.writes_script = False  # whether its output is piped into a shell, which the caller finds out
        self.program = 0  # the words before this one are assignments
        while self.program < len(words) and _is_assignment(words[self.program]):
            self.program += 1
        seen: set[Masking] = set()
        for index in range(self.program, len(words)):
            for spec, masking in described(self.texts[index]):
                if masking not in seen:
                    seen.add(masking)
                    self._follow(spec, masking, index + 1)
        for index in range(self.program, len(words)):
            if index not in self.scripts and may_name_secret(self.texts[index]):
                self._read_name(index)
        self._read_name_and_value()

    def _add(self, index: int, start: int = 0) -> None:
        if index < len(self.texts):
            self.secrets.append((index, start, len(self.texts[index])))

    def _follow(self, spec: Spec, masking: Masking, first: int) -> None:
        """Read the words from `first` on as the arguments of one program."""
        if masking.after:
            subcommands = (index for index in range(first, len(self.texts)) if self.texts[index] in masking.after)
            subcommand = next(subcommands, None)
            if subcommand is None:
                return
            first = subcommand + 1
        self.reads_secret |= masking.reads_secret
        scripts_before = len(self.scripts)
        starts_command = spec.entry.operands[-1] is COMMAND or spec.entry.runs_operands
        operands = self._operands(masking, first, wraps=starts_command and not masking.runs_arguments)
        is_shell_without_script = bool(masking.script_with) and len(self.scripts) == scripts_before
        self.reads_script |= masking.runs_arguments or is_shell_without_script
        if masking.operands_from is not None:
            for index in operands[masking.operands_from :]:
                self._add(index)
        if masking.sets_variables:
            self._read_variables(spec, first)
        if masking.prints:
            self.printed += operands
        if masking.runs_arguments:
            self.scripts.update(index for index in operands if re.search(r"[\s;&|$`]", self.texts[index]))

    def _read_variables(self, spec: Spec, first: int) -> None:
        """An option's value is none of them: in `env -S 'TOKEN=a make'` it is a command."""
        is_value = False
        for index in range(first, len(self.texts)):
            text = self.texts[index]
            if is_value:
                is_value = False
            elif text.startswith("-"):
                option = spec.option(text if text.startswith("--") else "-" + text[-1])
                is_value = bool(option and option.words)
            elif "=" in text:
                self.variables.add(index)
            else:
                return

    def _operands(self, masking: Masking, first: int, wraps: bool) -> list[int]:
        """Take in the program's options, and return the other words. If it `wraps` a command, they end there."""
        operands: list[int] = []
        for index in range(first, len(self.texts)):
            if self.texts[index].startswith("-"):
                self._read_option(masking, index)
            elif wraps and not self.texts[index - 1].startswith("-"):
                break
            else:
                operands.append(index)
                if wraps and described(self.texts[index]):
                    break
        return operands

    def _read_option(self, masking: Masking, index: int) -> None:
        text = self.texts[index]
        if _value_start(text, masking.input_with) is not None:
            self.reads_secret = True
        if _value_start(text, masking.script_with) is not None:
            self.scripts.add(index + 1)
        if (start := _value_start(text, masking.attached, in_cluster=False)) is not None:
            self._add(index, start)
        if (start := _value_start(text, masking.options)) is not None:
            self._add(*self._value(index, start))
        if (start := _value_start(text, masking.pairs)) is not None:
            self._add_pair(*self._value(index, start), masking.separator)

    def _value(self, index: int, start: int) -> tuple[int, int]:
        """An option's value is the rest of its word, or else the next word."""
        return (index, start) if start < len(self.texts[index]) else (index + 1, 0)

    def _add_pair(self, index: int, start: int, separator: str) -> None:
        if index < len(self.texts) and (position := self.texts[index].find(separator, start)) >= 0:
            self._add(index, position + 1)

    def _read_name(self, index: int) -> None:
        """A word that may say by itself that a secret follows, whatever the program."""
        text = self.texts[index]
        if assigned := re.match(_ASSIGNED, text):
            self._read_assigned(index, assigned[1], assigned.end())
        elif re.fullmatch(r"--?[\w-]+-(?:stdin|fd)|--with-token", text):
            self.reads_secret = True
        elif index + 1 < len(self.texts) and re.fullmatch(r"[\w.:/-]+", text):
            self._read_named(index)

    def _read_assigned(self, index: int, name: str, start: int) -> None:
        text = self.texts[index]
        level = _option_certainty(name, text[start:])
        if level == NO or text[start:].startswith(("'", '"')):  # Quotes inside a word mean that it is code.
            return
        if name.startswith("-"):
            if level == SURELY or not text[start:].isdigit():
                self._add(index, start)
        elif level == SURELY or looks_random(text[start:]):
            # A word that is quoted whole, as in `'TOKEN=a make deploy'`, may be a line for a shell.
            is_variable = name.isupper() and self.texts[index - 1] in _ENVIRONMENT_OPTIONS
            if is_variable or index in self.variables or not self.words[index].starts_quoted:
                self.secrets.append((index, start, command_start(text, start, len(text))))

    def _read_named(self, index: int) -> None:
        name, value = self.texts[index], self.texts[index + 1]
        level = _option_certainty(name, value)
        if level == NO or value.startswith("--") or re.fullmatch(r"-[A-Za-z]+|[=:<>]+", value):
            return
        if name.startswith("-"):
            is_token = name.lower().endswith(("token", "-secret")) and not value.isdigit()
            if level == SURELY or is_token or looks_random(value):
                self._add(index + 1)
        elif index and self.texts[index - 1] in _SETTERS:
            if level == SURELY or looks_random(value):
                self._add(index + 1)
        elif name.lower() in ("password", "passphrase", "token", "secret"):
            self._read_prose(index + 2 if value == "is" else index + 1)

    def _read_name_and_value(self) -> None:
        """One option says what is set, and `--value` to what."""
        values = self._values_of(["--value"])
        if values and any(names_secret(self.texts[index][start:]) for index, start in self._values_of(_NAME_OPTIONS)):
            for index, start in values:
                self._add(index, start)

    def _values_of(self, options: Sequence[str]) -> list[tuple[int, int]]:
        """The word that holds each value of these options, and where the value starts in it."""
        starts = ((index, _value_start(text, options, in_cluster=False)) for index, text in enumerate(self.texts))
        values = (self._value(index, start) for index, start in starts if start is not None)
        return [(index, start) for index, start in values if index < len(self.texts)]

    def _read_prose(self, index: int) -> None:
        """As in "the password is S". A file's name does not count, since `grep password app2.py` has the same form."""
        if index >= len(self.texts):
            return
        text = self.texts[index]
        if looks_random(text) and not re.search(r"[/ ]|\.\w", text):
            self._add(index)


def _option_certainty(name: str, value: str) -> int:
    """A bare `--key` most often takes a field or a path, so its value counts only if it is one random word."""
    if name == "--key" and len(value) >= _SHORTEST_KEY and re.fullmatch(r"[\w+=-]+", value) and looks_random(value):
        return MAYBE
    return certainty(name)


def _is_assignment(word: Word) -> bool:
    name, sign, _ = word.text.partition("=")
    return bool(sign) and name.removesuffix("+").isidentifier() and not word.starts_quoted


def _value_start(text: str, options: Sequence[str], in_cluster: bool = True) -> int | None:
    """Where the value would start in `text`, if that is one of `options`. `-su` ends in the option `-u`."""
    for option in options:
        is_short = len(option) == 2
        if text.startswith(option + "="):
            return len(option) + 1
        if text == option or (is_short and text.startswith(option)):
            return len(option)
        if is_short and in_cluster and (cluster := re.match(rf"-[A-Za-z]{{1,4}}?{option[1]}(?=\Z|.*:)", text)):
            return cluster.end()
    return None
