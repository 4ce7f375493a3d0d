"""Read a jq program. It can neither write nor run anything, but it can read the environment and load modules."""

from __future__ import annotations

import re

from sekisho.syntax.reading import Reading
from sekisho.syntax.sketch import TOKEN

_LEXEME = rf"\s*+(#[^\n]*|\.\.|[.$]?[A-Za-z_{TOKEN}][\w{TOKEN}]*+|\.?\d[\d.]*+|\S|\Z)"
# The text of a string up to its closing quote, or to the `\(` that starts an interpolation.
_STRING_PART = rf'(?>(?:[^"\\]|\\[^({TOKEN}])*)("|\\\()'
_DOUBTS = {
    "env": "reads the environment",
    "ENV": "reads the environment",
    "$ENV": "reads the environment",
    "import": "loads a module",
    "include": "loads a module",
    "modulemeta": "loads a module",
}
# Besides the plain brackets, these two can be open: an interpolation, and an object once a colon was seen in it.
_INTERPOLATION = "\\("
_OBJECT_WITH_VALUE = "{:"
_OPENERS = {")": ("(", _INTERPOLATION), "]": ("[",), "}": ("{", _OBJECT_WITH_VALUE)}


class _Unreadable(Exception):
    pass


def read(program: str) -> Reading:
    reader = _Reader(program)
    try:
        reader.read()
    except _Unreadable:
        reader.found.distrust()
    return reader.found


class _Reader:
    def __init__(self, program: str) -> None:
        self.program = program
        self.at = 0
        self.found = Reading()
        self.open_brackets = [""]
        self.next_lexeme = re.compile(_LEXEME, re.ASCII).match

    def read(self) -> None:
        previous = ""
        while (match := self.next_lexeme(self.program, self.at)) and match[1]:
            lexeme, self.at = match[1], match.end()
            if lexeme.startswith("#"):
                self._comment(lexeme)
            else:
                self._code(lexeme, previous)
                previous = lexeme
        if len(self.open_brackets) > 1:
            raise _Unreadable

    def _comment(self, comment: str) -> None:
        """Versions of jq differ on whether a backslash continues a comment and a carriage return ends it."""
        comment = comment.removesuffix("\r")
        if "\r" in comment or comment.rstrip(TOKEN).endswith("\\"):
            self.found.distrust()

    def _code(self, lexeme: str, previous: str) -> None:
        innermost = self.open_brackets[-1]
        if lexeme == '"':
            self._skip_string()
        elif lexeme in ("(", "[", "{"):
            self.open_brackets.append(lexeme)
        elif lexeme in _OPENERS:
            if innermost not in _OPENERS[lexeme]:
                raise _Unreadable
            if self.open_brackets.pop() == _INTERPOLATION:
                self._skip_string()
        elif lexeme == ":" and innermost == "{":
            self.open_brackets[-1] = _OBJECT_WITH_VALUE
        elif lexeme in _DOUBTS:
            if lexeme == "$ENV" or not self._is_key(previous):
                self.found.distrust(_DOUBTS[lexeme])
        elif TOKEN in lexeme and lexeme.strip("." + TOKEN):
            raise _Unreadable  # The unknown value could complete a name: `$x` may be the `e` of `env`.

    def _skip_string(self) -> None:
        part = re.compile(_STRING_PART).match(self.program, self.at)
        if not part:
            raise _Unreadable
        self.at = part.end()
        if part[1] == _INTERPOLATION:
            self.open_brackets.append(_INTERPOLATION)

    def _is_key(self, previous: str) -> bool:
        """Whether the name just read is an object's key, as in `{name, env}` or `{a: 1, env: 2}`."""
        if previous not in ("{", ","):
            return False
        if self.open_brackets[-1] == _OBJECT_WITH_VALUE:
            following = self.next_lexeme(self.program, self.at)
            return following is not None and following[1] in (":", "}")
        return self.open_brackets[-1] == "{"
