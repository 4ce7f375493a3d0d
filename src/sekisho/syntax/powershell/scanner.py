"""The smallest pieces of PowerShell: blanks, comments, strings, variables and unquoted words."""

from __future__ import annotations

import re

from sekisho.syntax.powershell.nodes import MAX_DEPTH, Node, Refused

END = "\0"
SINGLE = "'‘’‚‛"
DOUBLE = '"“”„'
QUOTES = SINGLE + DOUBLE
DASHES = "–—―-"  # the hyphen is last, so that this can end a character class
ENDS_WORD = " \t\r\n&(),;{}|" + END

_ESCAPES = {"0": "\0", "a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_VARIABLE = r"\$(?:\{([^`{}\r\n\0]+)\}|([$?^]|\w(?>(?:[\w?]|:(?!:))*)))"
_WORD_TEXT = f"[^\\s\\x00-\\x1f&(),;{{}}|<>`${QUOTES}\u180e\u200b\ufeff]*"
_PATTERNS: dict[str, re.Pattern[str]] = {}


class Scanner:
    __slots__ = ("text", "at", "depth", "commands")

    def __init__(self, text: str) -> None:
        self.text = text + END * 2  # so that looking one ahead is always safe
        self.at = 0
        self.depth = 0
        self.commands: list[Node] = []

    def statements(self, closer: str) -> list[Node]:
        """Read statements up to and including the closer."""
        raise NotImplementedError

    def refuse(self, reason: str = "") -> Refused:
        found = self.text[self.at]
        return Refused(reason or ("it ends too soon" if found == END else f"unexpected {found!r}"), self.at)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.refuse(f"it is nested more than {MAX_DEPTH} deep")

    def see(self, pattern: str) -> re.Match[str] | None:
        """Match `pattern` here, without moving. A pattern is compiled on first use, as most lines need only a few."""
        if pattern not in _PATTERNS:
            _PATTERNS[pattern] = re.compile(pattern)
        return _PATTERNS[pattern].match(self.text, self.at)

    def take(self, pattern: str) -> str:
        """Move past what `pattern` matches here, and return it. It is empty if there is no match."""
        match = self.see(pattern)
        if not match:
            return ""
        self.at = match.end()
        return match[0]

    def expect(self, character: str) -> None:
        if self.text[self.at] != character:
            raise self.refuse()
        self.at += 1

    def skip_blanks(self, also: str = "") -> str:
        """Skip blanks, comments, line continuations and the characters in `also`. Return the next character."""
        text = self.text
        while True:
            character = text[self.at]
            if character in " \t" or character in also:
                self.at += 1
            elif character == "#":
                if self.take(r"[^\r\n\0]*")[:9].lower() == "#requires":
                    raise self.refuse("#requires can load modules")
            elif character == "<" and text[self.at + 1] == "#":
                if not self.take(r"<#[^\0]*?#>"):
                    raise self.refuse("a comment is not closed")
            elif self.text.startswith(("`\r", "`\n"), self.at):
                self.take(r"`(?:\r\n?|\n)")
            else:
                return character

    def skip_newlines(self) -> str:
        return self.skip_blanks("\r\n")

    def variable(self) -> Node | None:
        match = self.see(_VARIABLE)
        if not match:
            if self.text[self.at + 1] in "{:":
                raise self.refuse("an unusual variable name")
            return None
        name = match[1] or match[2]
        # Beyond ASCII, only plain letters are sure to be part of a name for .NET as they are for Python.
        if name.endswith(":") or not all(c.isascii() or (c.isalpha() and c <= "\uffff") for c in name):
            raise self.refuse("an unusual variable name")
        self.at = match.end()
        return Node("variable", match.start(), self.at, name)

    def quoted(self) -> Node:
        start = self.at
        pieces: list[str | Node] = []
        self._quoted(pieces)
        return self._join("string", start, pieces)

    def _quoted(self, pieces: list[str | Node]) -> None:
        text = self.text
        quotes = SINGLE if text[self.at] in SINGLE else DOUBLE
        self.at += 1
        while True:
            pieces.append(self.take(f"[^{SINGLE}\\0]*" if quotes is SINGLE else f"[^{DOUBLE}`$\\0]*"))
            character = text[self.at]
            if character == END:
                raise self.refuse("a string is not closed")
            if character not in quotes:
                pieces.append(self._escape_or_expansion())
            elif text[self.at + 1] in quotes:
                pieces.append(text[self.at + 1])
                self.at += 2
            else:
                self.at += 1
                return

    def here_string(self) -> Node:
        start = self.at
        quotes = SINGLE if self.text[start + 1] in SINGLE else DOUBLE
        if not self.take(r"@.[ \t]*(?:\r\n?|\n)"):
            raise self.refuse("text follows the opening of a here-string")
        match = self.see(f"[{quotes}]@|([^\\0]*?)(?:\\r\\n?|\\n)[{quotes}]@")
        if not match:
            raise self.refuse("a here-string is not closed")
        body = match[1] or ""
        pieces: list[str | Node] = [body]
        if quotes is DOUBLE:
            pieces, stop = [], self.at + len(body)
            while self.at < stop:
                if self.text[self.at] in "`$":
                    pieces.append(self._escape_or_expansion())
                else:
                    pieces.append(self.take(r"[^`$\r\n]+|[\r\n]"))
            if self.at != stop:
                raise self.refuse("it is unclear where a here-string ends")
        self.at = match.end()
        return self._join("string", start, pieces)

    def word(self) -> Node:
        """Unquoted text, which may have quoted stretches, variables and subexpressions in it."""
        text, start = self.text, self.at
        pieces: list[str | Node] = []
        while True:
            pieces.append(self.take(_WORD_TEXT))
            character = text[self.at]
            if character in ENDS_WORD and self.at > start:
                return self._join("word", start, pieces)
            if character in QUOTES:
                self._quoted(pieces)
            elif character == "$" or (character == "`" and not self._escapes_a_gap(start)):
                pieces.append(self._escape_or_expansion())
            else:
                raise self.refuse()

    def _escapes_a_gap(self, start: int) -> bool:
        escaped = self.text[self.at + 1]
        return escaped in "\r\n" or (self.at == start and escaped.isspace())

    def _escape_or_expansion(self) -> str | Node:
        """What a backtick or a dollar sign starts, in text that expands."""
        text, start = self.text, self.at
        following = text[start + 1]
        if text[start] == "`":
            if following in "eu" + END:
                raise self.refuse("an escape that versions of PowerShell read differently")
            self.at += 2
            return _ESCAPES.get(following, following)
        if following == "(":
            return self._embedded()
        if variable := self.variable():
            return variable
        self.at += 1
        return "$"

    def _embedded(self) -> Node:
        """`$(...)` inside text. PowerShell finds its end by counting parentheses, quoted or not."""
        start = self.at
        self.at += 2
        statements = self.statements(")")
        inside, unclosed = self.text[start + 1 : self.at], 0
        for mark in re.finditer(f"[()]|[`{DOUBLE}][{DOUBLE}]", inside):
            unclosed += 1 if mark[0] == "(" else -1
            is_escaped_quote = mark[0] not in ("(", ")")
            closes, is_last = unclosed == 0, mark.end() == len(inside)
            if is_escaped_quote or closes != is_last:
                raise Refused("it is unclear where a subexpression in a string ends", start)
        return Node("paren", start, self.at, "$(", statements)

    def _join(self, kind: str, start: int, pieces: list[str | Node]) -> Node:
        """One node of `kind` if all the pieces are text, otherwise an `expand` node."""
        children: list[Node] = []
        run: list[str] = []
        at = start
        for piece in pieces:
            if isinstance(piece, str):
                run.append(piece)
            else:
                children += (Node("string", at, piece.start, "".join(run)), piece)
                run, at = [], piece.end
        if not children:
            return Node(kind, start, self.at, "".join(run))
        return Node("expand", start, self.at, "", children + [Node("string", at, self.at, "".join(run))])
