"""The words of bash: their quoting, and the expansions inside them.

Each method starts reading at `position` and leaves it just after what it read. Patterns that most lines need are
compiled on import. The others are compiled where they are used, because the hook pays for an import on every call.
"""

from __future__ import annotations

import re

from sekisho.syntax.bash.nodes import Arithmetic, Dialect, Parameter, Script, Substitution, Text, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.syntax.bash.nodes import Piece

# A level of nesting takes up to 17 Python frames. This many leave the caller room within Python's limit of 1,000.
MAX_DEPTH = 32
DELIMITERS = " \t\n|&;<>()"

WORD_END = r"(?![^ \t\n|&;)])"
# A whole word of ASCII characters that have no special meaning to the shell.
PLAIN_WORD = r"[!%+-:@-Z\]^_a-z}][!#%+-:=@-Z\]^_a-z}]*+" + WORD_END

_LITERAL_WORD = re.compile(rf"({PLAIN_WORD})|'([^']++)'{WORD_END}").match
_ORDINARY = re.compile(r"""[^ \t\n|&;<>()'"\\`$\[\]{}]+""").match
_IN_QUOTES = re.compile(r'[^"\\`$]+').match
_EXPANDING = frozenset("*?[{~")
_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_PARAMETER_HEAD = rf"([#!](?![}}:=+%/-]))?({_NAME}|[0-9]+|[-@*#?$!])"
_PARAMETER_OPERATOR = r":?[-=?+]|##?|%%?|/[/#%]?|\^\^?|,,?|[:@]"
_ESCAPE = r"(?s)\\(?:x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{1,4})|U([0-9a-fA-F]{1,8})|([0-7]{1,3})|(.))"
_ESCAPED_LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))


class ShellSyntaxError(Exception):
    """Bash would refuse the text here. `before` holds the commands that were read up to that point."""

    def __init__(self, message: str, position: int) -> None:
        super().__init__(message)
        self.position = position
        self.before = Script([])


class Unsupported(ShellSyntaxError):
    """The text may be valid, but we are not sure how a shell reads it."""


class TooDeep(ShellSyntaxError):
    """The text is nested more than `MAX_DEPTH` deep."""


def decode_escapes(text: str) -> str:
    """Backslash escapes as `$'...'` and printf read them. One that is not plain text is left as written."""
    if "\\" not in text:
        return text
    return re.sub(_ESCAPE, _decode_escape, text)


def _decode_escape(match: re.Match[str]) -> str:
    hex_byte, short_unicode, long_unicode, octal_byte, letter = match.groups()
    if letter:
        return _ESCAPED_LETTERS.get(letter, match[0])
    code = int(octal_byte, 8) if octal_byte else int(hex_byte or short_unicode or long_unicode, 16)
    # A byte beyond ASCII is only part of a character, and the surrogates are no characters at all.
    limit = 0x80 if hex_byte or octal_byte else 0xD800
    return chr(code) if 0 < code < limit else match[0]


class Lexer:
    def __init__(self, text: str, depth: int = 0) -> None:
        self.text = text
        self.position = 0
        self.depth = depth

    def substitution_body(self) -> Script:
        """The commands up to and including a closing parenthesis."""
        raise NotImplementedError

    def descend(self) -> None:
        """Count one more level of nesting. The caller takes it off `depth` when the level ends."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooDeep(f"nested over {MAX_DEPTH} deep", self.position)

    def word(self) -> Word:
        start = self.position
        if match := _LITERAL_WORD(self.text, start):
            self.position = match.end()
            return Word(match[1] or match[2], (), start, self.position)
        pieces = self.pieces(DELIMITERS)
        if self.position == start:
            raise self.unexpected()
        if self.text.startswith("(", self.position) and self.text[self.position - 1] in "?*+@!":
            raise Unsupported("an extended glob or a zsh glob qualifier", self.position)
        return self.as_word(pieces, start)

    def as_word(self, pieces: list[Piece], start: int) -> Word:
        """The word from `start` to here. It has a `text` only if no piece of it can expand."""
        value = ""
        for piece in pieces:
            if type(piece) is not Text or not (piece.quoted or _EXPANDING.isdisjoint(piece.text)):
                return Word(None, pieces, start, self.position)
            value += piece.text
        return Word(value, pieces, start, self.position)

    def unexpected(self) -> ShellSyntaxError:
        found = self.text[self.position : self.position + 20].split()
        return ShellSyntaxError(f"unexpected `{found[0]}`" if found else "unexpected end", self.position)

    def pieces(self, stops: str, brackets: str = "", quoted: bool = False) -> list[Piece]:
        """Read up to an unquoted character of `stops` that is not between a pair of `brackets`, such as "()"."""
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
            is_process_substitution = char in "<>" and following == "(" and not quoted
            if char in stops and level == 0 and not is_process_substitution:
                break
            if char == "\\" and following == "\n":
                self.position += 2
            elif char in "\\'\"$`" or is_process_substitution:
                if run:
                    pieces.append(Text("".join(run), quoted))
                    run = []
                pieces += self._quote_or_expansion(char, following, quoted)
            else:
                if char in brackets:
                    level += 1 if char == brackets[0] else -1
                run.append(char)
                self.position += 1
        if run:
            pieces.append(Text("".join(run), quoted))
        return pieces

    def _quote_or_expansion(self, char: str, following: str, quoted: bool) -> list[Piece]:
        start = self.position
        if char == "\\":
            return [self._escaped_character(following, quoted)]
        if char == "'":
            return [self._single_quoted(quoted)]
        if char == '"':
            self.position += 1
            pieces = self.double_quoted('"')
            self._close('"', "a double quote", start)
            return pieces or [Text("", True)]
        if char == "$" and not quoted:
            if following == "'":
                return [Text(self._ansi_c_string(), True)]
            if following == '"':
                raise Unsupported("a translated string", start)
        return [self._expansion(quoted)]

    def _escaped_character(self, escaped: str, quoted: bool) -> Text:
        if not escaped:
            raise Unsupported("a final backslash, which zsh drops", self.position)
        self.position += 2
        if quoted and escaped not in '$`"\\}':
            return Text("\\" + escaped, True)  # Between double quotes, any other backslash stays.
        return Text(escaped, True)

    def _single_quoted(self, quoted: bool) -> Text:
        start = self.position
        end = self.text.find("'", start + 1)
        if end < 0:
            raise ShellSyntaxError("a single quote is not closed", start)
        self.position = end + 1
        inside = self.text[start + 1 : end]
        if not quoted:
            return Text(inside, True)
        # In `"${x:-'$(cmd)'}"` the single quotes are ordinary characters, and the command runs.
        if not set(inside).isdisjoint('$`"\\}])('):
            raise Unsupported("single quotes that do not quote", start)
        return Text(f"'{inside}'", True)

    def double_quoted(self, closer: str) -> list[Piece]:
        """Text as between double quotes. With no `closer` it is the body of a heredoc."""
        text = self.text
        escapes = ("\\$", "\\`", "\\\\", '\\"') if closer else ("\\$", "\\`", "\\\\")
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
            elif text.startswith("\\\n", position):
                self.position += 2
            elif text.startswith(escapes, position):
                run.append(text[position + 1])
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

    def _ansi_c_string(self) -> str:
        """The value of `$'...'`."""
        match = re.compile(r"(?s)\$'((?>(?:[^'\\]++|\\.)*))'").match(self.text, self.position)
        if not match:
            raise ShellSyntaxError("a single quote is not closed", self.position)
        for escape in set(re.findall(r"(?s)\\(?:[xuU][0-9a-fA-F]*|[0-7]+|.)", match[1])):
            if decode_escapes(escape) == escape:
                raise Unsupported("an escape that shells read differently", self.position)
        self.position = match.end()
        return decode_escapes(match[1])

    def _expansion(self, quoted: bool, closer: str = "") -> Piece:
        """What starts with `$`, a backtick, `<(` or `>(`. `closer` is the double quote that it stands in, if any."""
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
            piece = Substitution(text[start], self.substitution_body())
        elif text.startswith("${", start):
            piece = self._braced_parameter(quoted)
        elif text.startswith("$[", start):
            self.position += 2
            piece = Arithmetic(self.subscript())
        else:
            piece = self._unbraced_parameter()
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
        """The text of the command between backticks, without the backslashes that bash removes before parsing it."""
        match = re.compile(r"(?s)`((?>(?:[^`\\]++|\\.)*))`").match(self.text, self.position)
        if not match:
            raise ShellSyntaxError("a backtick is not closed", self.position)
        if closer and '"' in match[1] and "{" in match[1]:
            raise Unsupported("braces between quotes inside backticks", self.position)
        self.position = match.end()
        return re.sub(rf"\\\n|\\([$`\\{closer}])", r"\1", match[1])

    def _unbraced_parameter(self) -> Piece:
        """`$name`, a form that only zsh expands, such as `$=name`, or a dollar sign that is just text."""
        match = re.compile(rf"\$(?:([=~^+]|#[A-Za-z_*@])|({_NAME}|[-0-9@*#?$!])?)").match(self.text, self.position)
        assert match
        zsh_flag, name = match.groups()
        self.position = match.end()
        after = self.text[self.position : self.position + 3]
        # Bash joins continued lines first, so what starts the next line could extend the name or open `$(`.
        if after.startswith("\\\n") and after[2:] not in ' \t\n|&;<>)"':
            raise Unsupported("a line break inside an expansion", self.position)
        if name == "$" and after.startswith(("(", "{", "[")):
            raise Unsupported("`$$` before a bracket, which bash reads in two ways", self.position)
        if zsh_flag:
            return Dialect(match[0])
        if not name:
            return Text("$", True)
        parameter = Parameter(name)
        # To zsh, `$a[1]` has a subscript and `$a:h` has a modifier. To bash, both end in plain text.
        if after.startswith("["):
            parameter.operator = "zsh["
        elif after.startswith(":") and after[1:2].isalpha():
            parameter.operator = "zsh:"
        return parameter

    def _braced_parameter(self, quoted: bool) -> Parameter:
        text, start = self.text, self.position
        head = re.compile(_PARAMETER_HEAD).match(text, start + 2)
        if not head:
            raise Unsupported("an expansion that is not plain bash", start)
        parameter = Parameter(head[2], head[1] or "")
        self.position = head.end()
        if text.startswith("[", self.position):
            self.position += 1
            parameter.subscript = self.subscript()
        if operator := re.compile(_PARAMETER_OPERATOR).match(text, self.position):
            parameter.operator = operator[0]
            self.position = operator.end()
            parameter.operand = self.pieces("}", quoted=quoted)
            if quoted and any(sign in text[start : self.position] for sign in ("<(", ">(")):
                raise Unsupported("a process substitution inside an expansion", start)
        elif self.position < len(text) and text[self.position] != "}":
            raise Unsupported("an expansion that is not plain bash", start)
        self._close("}", "a brace", start)
        return parameter
