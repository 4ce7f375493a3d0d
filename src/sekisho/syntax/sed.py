"""Read a sed script as GNU sed does, and doubt it where BSD sed could find a command that GNU sed does not.

Join the pieces of several `-e` options with newlines.
"""

from __future__ import annotations

import re

from sekisho.syntax.reading import Reading
from sekisho.syntax.sketch import TOKEN

# BSD sed reads a line in pieces of 2 KiB, and can take a later piece for a new command.
_LONGEST_LINE = 2000
_DIGITS = "0123456789" + TOKEN
_BLANK = " \t"
_SPACE = " \t\n\r\v\f"
_DELIMITERS = frozenset("/|,#:;@!%&~_=+-*.?^$<>(){}'\"` \t") | frozenset(map(chr, range(1, 9)))


class _Unreadable(Exception):
    pass


def read(program: str) -> Reading:
    script = _Script(program)
    try:
        script.read()
    except _Unreadable:
        # Files named before the fault stay listed: sed creates them while it parses.
        script.found.distrust()
    if _depends_on_a_value(program) or _has_long_line(program):
        script.found.distrust()
    return script.found


def _depends_on_a_value(program: str) -> bool:
    """Whether a run-time value stands where, should it be empty, its neighbours would join into other syntax."""
    if TOKEN not in program:
        return False
    return re.search(rf"(?:\\|\[[\^:.=]?|\[\^?\]){TOKEN}|[:.=]{TOKEN}+\]", program) is not None


def _has_long_line(program: str) -> bool:
    return any(len(line) > _LONGEST_LINE for line in program.encode(errors="replace").split(b"\n"))


class _Script:
    __slots__ = ("text", "at", "found", "label_line_end", "checked_to", "last_bracket")

    def __init__(self, text: str) -> None:
        self.text = text + "\n"  # so that no step has to look for the end
        self.at = 0
        self.found = Reading()
        self.label_line_end = -1
        self.checked_to = -1
        self.last_bracket = text.rfind("]")

    def read(self) -> None:
        text, depth = self.text, 0
        while True:
            while self.at < len(text) and text[self.at] in _SPACE + ";":
                self.at += 1
            if self.at >= len(text):
                break
            start = self.at
            self.address()
            # An empty variable may leave one of the two addresses out. That is safe, as sed then refuses the script.
            if self.take(","):
                self.skip(_BLANK)
                self.address()
            self.take("!")
            self.skip(_BLANK)
            name = text[self.at]
            self.at += 1
            if name == "{":
                depth += 1
            elif name == "}":
                depth -= 1
                self.end()
            else:
                self.command(name)
            # To BSD sed a label runs to the end of its line, so the next line starts a command there.
            if depth < 0 or start < self.label_line_end < self.at:
                raise _Unreadable
        if depth:
            raise _Unreadable

    def command(self, name: str) -> None:
        if name in "=dDFgGhHnNpPxz":
            self.end()
        elif name in "lLqQ":
            self.skip(_BLANK)
            self.number()
            self.end()
        elif name == "s":
            self.substitute()
        elif name == "y":
            self.transliterate()
        elif name in "aic":
            self.lines()
        elif name in ":btTv":
            self.label()
        elif name in "rRwW":
            self.file(writing=name in "wW")
        elif name == "e":
            command = self.lines()
            self.found.runs(None if "\\" in command else command)
        elif name == "#":
            self.at = self.text.index("\n", self.at)
        else:
            raise _Unreadable

    def skip(self, characters: str) -> str:
        """Move past a run of `characters`, and return it."""
        text = self.text
        start = at = self.at
        while text[at] in characters:
            at += 1
        self.at = at
        return text[start:at]

    def take(self, characters: str) -> bool:
        """Skip blanks, and then one of `characters` if it comes next."""
        self.skip(_BLANK)
        if self.text[self.at] not in characters:
            return False
        self.at += 1
        return True

    def end(self) -> None:
        """Check that the command ends here."""
        self.skip(_BLANK + "\r")
        if self.text[self.at] not in "\n;}#":
            raise _Unreadable

    def number(self) -> bool:
        digits = self.skip(_DIGITS)
        if TOKEN in digits and self.at > self.checked_to:
            # A hash such as 1e5 would be the `e` command, which hands the rest of the line to a shell.
            self.checked_to = self.text.index("\n", self.at)
            rest = self.text[self.at : self.checked_to]
            if rest.strip(_DIGITS + ",+~$!{}pdq=; ") and not set(rest).isdisjoint(";&|`(<>"):
                raise _Unreadable
        return bool(digits)

    def address(self) -> None:
        """Move past an address, if there is one: `/regex/`, `\\,regex,`, `$`, `3`, `+3` or `1~3`."""
        first = self.text[self.at]
        if first in "\\$+~":
            self.at += 1
        if first in "/\\":
            self.pattern(self.delimiter())
            self.skip(_BLANK + "IM")
        elif first != "$" and self.number() and self.take("~"):
            self.skip(_BLANK)
            self.number()

    def delimiter(self) -> str:
        mark = self.text[self.at]
        if mark not in _DELIMITERS:
            raise _Unreadable
        self.at += 1
        return mark

    def pattern(self, mark: str, *, brackets: bool = True) -> None:
        """Move past the closing delimiter. One inside a bracket expression does not close a regular expression."""
        text, at, last = self.text, self.at, len(self.text) - 1
        while (character := text[at]) != mark:
            if character == "\n":
                raise _Unreadable
            if character == "[" and brackets:
                at = self.bracket(at + 1)
            else:
                at += 2 if character == "\\" and at + 1 < last else 1
        self.at = at + 1

    def bracket(self, at: int) -> int:
        """Where the bracket expression ends whose content starts at `at`."""
        text = self.text
        if text[at] == "^":
            at += 1
        if text[at] == "]":  # A bracket that comes first is an ordinary character, as in `[]a]`.
            at += 1
        while (character := text[at]) != "]":
            if character == "\n":
                raise _Unreadable
            if character == "[" and text[at + 1] in ":.=":
                named = re.compile(r"\[(?::[a-z]+:|\.[\w-]+\.|=\w=)\]").match(text, at)
                if not named:
                    raise _Unreadable
                at = named.end()
            else:
                at += 1
        return at + 1

    def substitute(self) -> None:
        mark = self.delimiter()
        self.pattern(mark)
        self.pattern(mark, brackets=False)
        if "e" in self.skip("gpiImMe0123456789" + _BLANK):
            self.found.runs(None)
        if self.take("w"):
            self.file(writing=True)
        else:
            self.end()

    def transliterate(self) -> None:
        mark, start = self.delimiter(), self.at
        self.pattern(mark, brackets=False)
        self.pattern(mark, brackets=False)
        # Some BSD seds see bracket expressions here too, and so may end the command at a later `]`.
        more_follows = self.at < len(self.text) - 1
        if more_follows and "[" in self.text[start : self.at] and self.last_bracket > start:
            raise _Unreadable
        self.end()

    def lines(self) -> str:
        """The text of a, i, c or e: up to the first newline that no backslash escapes."""
        self.skip(_BLANK)
        text, start, last = self.text, self.at, len(self.text) - 1
        if text[start] == "\\":
            self.at += 1
            # After a backslash and blanks, the next line is text to BSD sed and a command to GNU sed.
            if self.skip(_BLANK + "\r") and text[self.at] == "\n" and self.at < last:
                raise _Unreadable
        at = start
        while text[at] != "\n":
            at += 2 if text[at] == "\\" and at + 1 < last else 1
        self.at = at
        return text[start:at]

    def label(self) -> None:
        self.skip(_BLANK + "\r\v\f")
        if self.label_line_end < self.at:
            self.label_line_end = self.text.index("\n", self.at)
        while self.text[self.at] not in _SPACE + ";}":
            self.at += 1

    def file(self, *, writing: bool) -> None:
        self.skip(_BLANK)
        start, self.at = self.at, self.text.index("\n", self.at)
        if start == self.at:
            raise _Unreadable
        self.found.opens(self.text[start : self.at], writing=writing)
