"""Words: quoting, and the expansions inside them."""

from __future__ import annotations

import re

from sekisho.syntax.bash.nodes import Arithmetic, Dialect, Parameter, Script, Substitution, Text, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.syntax.bash.nodes import Piece

MAX_DEPTH = 100
DELIMITERS = " \t\n|&;<>()"

ENDED = r"(?![^ \t\n|&;)])"
PLAIN = r"[!%+-:@-Z\]^_a-z}][!#%+-:=@-Z\]^_a-z}]*+" + ENDED  # a whole word of ASCII characters that mean themselves

_PLAIN_WORD = re.compile(rf"({PLAIN})|'([^']++)'{ENDED}").match
_ORDINARY = re.compile(r"""[^ \t\n|&;<>()'"\\`$\[\]{}]+""").match
_IN_QUOTES = re.compile(r'[^"\\`$]+').match
_EXPANDING = frozenset("*?[{~")
_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_HEAD = rf"([#!](?![}}:=+%/-]))?({_NAME}|[0-9]+|[-@*#?$!])"
_OPERATOR = r":?[-=?+]|##?|%%?|/[/#%]?|\^\^?|,,?|[:@]"
_ESCAPE = r"(?s)\\(?:x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{1,4})|U([0-9a-fA-F]{1,8})|([0-7]{1,3})|(.))"
_LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))


class ShellSyntaxError(Exception):
    """Bash would refuse the text here. `before` holds the commands that were read up to that point."""

    def __init__(self, message: str, position: int) -> None:
        super().__init__(message)
        self.position = position
        self.before = Script([])


class Unsupported(ShellSyntaxError):
    """The text may be valid, but we are not sure how a shell reads it."""


class TooDeep(ShellSyntaxError):
    pass


def decode_escapes(text: str) -> str:
    """Backslash escapes as `$'...'` and printf read them. One that is not plain text is left as written."""

    def one(match: re.Match[str]) -> str:
        if match[5]:
            return _LETTERS.get(match[5], match[0])
        code = int(match[4], 8) if match[4] else int(match[1] or match[2] or match[3], 16)
        return chr(code) if 0 < code < (0x80 if match[1] or match[4] else 0xD800) else match[0]

    return re.sub(_ESCAPE, one, text) if "\\" in text else text


class Lexer:
    def __init__(self, text: str, depth: int = 0) -> None:
        self.text = text
        self.position = 0
        self.depth = depth

    def substituted(self) -> Script:
        """The commands up to and including a closing parenthesis."""
        raise NotImplementedError

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooDeep(f"nested over {MAX_DEPTH} deep", self.position)

    def word(self) -> Word:
        start = self.position
        if match := _PLAIN_WORD(self.text, start):
            self.position = match.end()
            return Word(match[1] or match[2], (), start, self.position)
        pieces = self.pieces(DELIMITERS)
        if self.position == start:
            raise self.unexpected()
        if self.text.startswith("(", self.position) and self.text[self.position - 1] in "?*+@!":
            raise Unsupported("an extended glob or a zsh glob qualifier", self.position)
        return self.as_word(pieces, start)

    def as_word(self, pieces: list[Piece], start: int) -> Word:
        value = ""
        for piece in pieces:
            if type(piece) is not Text or not (piece.quoted or _EXPANDING.isdisjoint(piece.text)):
                return Word(None, pieces, start, self.position)
            value += piece.text
        return Word(value, pieces, start, self.position)

    def unexpected(self) -> ShellSyntaxError:
        found = self.text[self.position : self.position + 20].split()
        return ShellSyntaxError(f"unexpected `{found[0]}`" if found else "unexpected end", self.position)

    def pieces(self, stops: str, nests: str = "", quoted: bool = False) -> list[Piece]:
        """Read up to an unquoted character of `stops`. Between the two characters of `nests`, nothing stops."""
        text = self.text
        pieces: list[Piece] = []
        run: list[str] = []
        level = 0
        while self.position < len(text):
            position = self.position
            if match := _ORDINARY(text, position):
                run.append(match[0])
                self.position = match.end()
                continue
            char, following = text[position], text[position + 1 : position + 2]
            substitutes = char in "<>" and following == "(" and not quoted
            if char in stops and not level and not substitutes:
                break
            if char == "\\" and following == "\n":
                self.position += 2
            elif char in "\\'\"$`" or substitutes:
                if run:
                    pieces.append(Text("".join(run), quoted))
                    run = []
                self._special(pieces, char, following, quoted)
            else:
                level += (char == nests[:1]) - (char == nests[1:])
                run.append(char)
                self.position += 1
        if run:
            pieces.append(Text("".join(run), quoted))
        return pieces

    def _special(self, pieces: list[Piece], char: str, following: str, quoted: bool) -> None:
        start = self.position
        if char == "\\":
            if not following:
                raise Unsupported("a final backslash, which zsh drops", start)
            kept = quoted and following not in '$`"\\}'
            pieces.append(Text("\\" * kept + following, True))
            self.position += 2
        elif char == "'":
            self.position = self.text.find("'", start + 1) + 1
            if not self.position:
                raise ShellSyntaxError("a single quote is not closed", start)
            inside = self.text[start + 1 : self.position - 1]
            if quoted and not set(inside).isdisjoint('$`"\\}])('):
                raise Unsupported("single quotes that do not quote", start)
            pieces.append(Text(f"'{inside}'" if quoted else inside, True))
        elif char == '"':
            self.position += 1
            pieces += self.quoted('"') or [Text("", True)]
            self._close('"', "a double quote", start)
        elif char == "$" and following == "'" and not quoted:
            pieces.append(Text(self._ansi_c(), True))
        elif char == "$" and following == '"' and not quoted:
            raise Unsupported("a translated string", start)
        else:
            pieces.append(self._expansion(quoted))

    def quoted(self, closer: str) -> list[Piece]:
        """Text as between double quotes. With no `closer` it is the body of a heredoc."""
        text = self.text
        pieces: list[Piece] = []
        run: list[str] = []
        while self.position < len(text) and text[self.position] != closer:
            position = self.position
            if match := _IN_QUOTES(text, position):
                run.append(match[0])
                self.position = match.end()
            elif text[position] in "$`":
                if run:
                    pieces.append(Text("".join(run), True))
                    run = []
                pieces.append(self._expansion(True, closer))
            elif text[position] == "\\" and text[position + 1 : position + 2] in (closer or "$", "$", "`", "\\", "\n"):
                run.append(text[position + 1].strip("\n"))
                self.position += 2
            else:
                run.append(text[position])
                self.position += 1
        if run:
            pieces.append(Text("".join(run), True))
        return pieces

    def _close(self, closer: str, what: str, start: int) -> None:
        if not self.text.startswith(closer, self.position):
            raise ShellSyntaxError(f"{what} is not closed", start)
        self.position += len(closer)

    def _ansi_c(self) -> str:
        match = re.compile(r"(?s)\$'((?:[^'\\]++|\\.)*+)'").match(self.text, self.position)
        if not match:
            raise ShellSyntaxError("a single quote is not closed", self.position)
        for escape in set(re.findall(r"(?s)\\(?:[xuU][0-9a-fA-F]*|[0-7]+|.)", match[1])):
            if decode_escapes(escape) == escape:
                raise Unsupported("an escape that shells read differently", self.position)
        self.position = match.end()
        return decode_escapes(match[1])

    def _expansion(self, quoted: bool, closer: str = "") -> Piece:
        text, start = self.text, self.position
        self.descend()
        piece: Piece
        if text[start] == "`":
            piece = Substitution("$", self._backticks(closer))
        elif text.startswith("$((", start):
            self.position += 3
            piece = self.arithmetic()
        elif text.startswith("(", start + 1):
            self.position += 2
            piece = Substitution(text[start], self.substituted())
        elif text.startswith("${", start):
            piece = self._braced(quoted)
        elif text.startswith("$[", start):
            self.position += 2
            piece = Arithmetic(self.subscript())
        else:
            piece = self._bare()
        self.depth -= 1
        piece.quoted = quoted
        if not isinstance(piece, Text):
            piece.start, piece.end = start, self.position
        return piece

    def arithmetic(self) -> Arithmetic:
        """What stands between `((`, already read, and `))`."""
        start = self.position
        found = Arithmetic(self.pieces(")", "()", quoted=True))
        if not self.text.startswith("))", self.position):
            raise Unsupported("`((` that is not arithmetic", start)
        self.position += 2
        found.start, found.end, found.quoted = start - 2, self.position, False
        return found

    def subscript(self) -> list[Piece]:
        start = self.position
        pieces = self.pieces("]", "[]", quoted=True)
        self._close("]", "a bracket", start)
        return pieces

    def _backticks(self, closer: str) -> str:
        match = re.compile(r"(?s)`((?:[^`\\]++|\\.)*+)`").match(self.text, self.position)
        if not match:
            raise ShellSyntaxError("a backtick is not closed", self.position)
        if closer and '"' in match[1] and "{" in match[1]:
            raise Unsupported("braces between quotes inside backticks", self.position)
        self.position = match.end()
        return re.sub(rf"\\\n|\\([$`\\{closer}])", r"\1", match[1])

    def _bare(self) -> Piece:
        match = re.compile(rf"\$(?:([=~^+]|#[A-Za-z_*@])|({_NAME}|[-0-9@*#?$!])?)").match(self.text, self.position)
        assert match
        self.position = match.end()
        after = self.text[self.position : self.position + 3]
        if after[:2] == "\\\n" and after[2:] not in DELIMITERS.replace("(", "") + '"':
            raise Unsupported("a line break inside an expansion", self.position)
        if match[2] == "$" and after[:1] in ("(", "{", "["):
            raise Unsupported("`$$` before a bracket, which bash reads in two ways", self.position)
        if match[1]:
            return Dialect(match[0])
        if not match[2]:
            return Text("$", True)
        parameter = Parameter(match[2])
        if after[:1] == "[" or (after[:1] == ":" and after[1:2].isalpha()):
            parameter.operator = "zsh" + after[0]  # a subscript or a modifier there
        return parameter

    def _braced(self, quoted: bool) -> Parameter:
        text, start = self.text, self.position
        head = re.compile(_HEAD).match(text, start + 2)
        if not head:
            raise Unsupported("an expansion that is not plain bash", start)
        parameter = Parameter(head[2], head[1] or "")
        self.position = head.end()
        if text.startswith("[", self.position):
            self.position += 1
            parameter.subscript = self.subscript()
        if operator := re.compile(_OPERATOR).match(text, self.position):
            parameter.operator = operator[0]
            self.position = operator.end()
            parameter.operand = self.pieces("}", quoted=quoted)
            if quoted and any(sign in text[start : self.position] for sign in ("<(", ">(")):
                raise Unsupported("a process substitution inside an expansion", start)
        elif self.position < len(text) and text[self.position] != "}":
            raise Unsupported("an expansion that is not plain bash", start)
        self._close("}", "a brace", start)
        return parameter
