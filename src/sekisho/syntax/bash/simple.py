"""Simple commands: their words, assignments, redirects and heredocs.

Nearly all the time of parsing is spent here. Most words need no lexing, so one pattern reads many of them at once, and
the lexer reads only the others.
"""

from __future__ import annotations

import re

from sekisho.syntax.bash.lexer import DELIMITERS, PLAIN_WORD, WORD_END, Lexer, ShellSyntaxError, Unsupported
from sekisho.syntax.bash.nodes import Assignment, Declared, Dialect, Function, NullGlob, Redirect, Simple, Text, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.syntax.bash.nodes import Command

# A word in quotes that hold no expansion, perhaps after an option, as in `--format='%h %s'`.
_QUOTED_WORD = r"""(-[-=a-z]*+)?('[^']*+'|"[^"$`\\]*+(?>(?:\\[^"$`\\\n][^"$`\\]*+)*)")"""
# Some plain words, then perhaps a quoted word. The last group is the character after them. It matches any text.
_LITERAL_WORDS = re.compile(
    rf"(?s)[ \t]*+((?>(?:[ \t]*+{PLAIN_WORD}){{0,32}}))(?:[ \t]*+{_QUOTED_WORD}{WORD_END})?[ \t]*+(?=(.?))"
).match
_TOKEN = re.compile(r"(?s)(?>(?:[ \t]++|\\\n)*)(?:#[^\n]*+)?(?=([^ \t\n|&;<>()]{1,9}|.?))").match
_REDIRECT = re.compile(r"([0-9]*)(<<[<-]?|<[&>]?+(?!\()|>[>&|]?+(?!\())|(&>>?)").match
CLOSERS = frozenset(["then", "elif", "else", "fi", "do", "done", "esac", "}"])
OPENERS = frozenset(["if", "while", "until", "for", "select", "case", "{", "[[", "function", "coproc"])
_RESERVED = CLOSERS | OPENERS | {"!", "]]", "in"}
_NOT_PROGRAMS = _RESERVED | {"time"}
_DECLARERS = ("declare", "typeset", "local", "readonly", "export")
_COMMAND_ENDS = frozenset(["", "\n", ";", "|", ")"])  # The empty string is the end of the text.
_ENDS_LITERAL_WORDS = _COMMAND_ENDS | {"&"}


class SimpleCommands(Lexer):
    def __init__(self, text: str, depth: int = 0) -> None:
        Lexer.__init__(self, text, depth)
        self.heredocs: list[Redirect] = []  # Their bodies start after the next newline.
        # The simple commands inside the top-level command being read. A syntax error reports them too.
        self.unfinished: list[Command] = []
        self.in_substitution = False

    def function(self, name: Word) -> Function:
        """The body of a function, after its name and parentheses."""
        raise NotImplementedError

    def skip_blanks(self) -> str:
        """Skip blanks and a comment; return the next character."""
        char = self.text[self.position : self.position + 1]
        if char in (" ", "\t", "\\", "#"):
            return self.peek_token()[:1]
        return char

    def peek_token(self) -> str:
        """Skip blanks and a comment; return the delimiter there, or enough of the word to know a reserved one."""
        match = _TOKEN(self.text, self.position)
        assert match
        self.position = match.end()
        return match[1]

    def skip_newlines(self) -> str:
        """Like `peek_token`, but skip blank lines too, and the heredoc bodies that begin there."""
        while (token := self.peek_token()) == "\n":
            self.position += 1
            for redirect in self.heredocs:
                self._heredoc_body(redirect)
            self.heredocs.clear()
        return token

    def take(self, token: str) -> bool:
        """Move past `token`, a keyword or an operator, if it comes next."""
        found = self.peek_token() == token
        if not found and token[0] in DELIMITERS:
            found = self.text.startswith(token, self.position)
        if found:
            self.position += len(token)
        return found

    def expect(self, token: str) -> None:
        self.skip_newlines()
        if not self.take(token):
            raise ShellSyntaxError(f"`{token}` is missing", self.position)

    def words_until(self, stops: str) -> list[Word]:
        """The words up to a character of `stops`. They may fill several lines unless a newline is one of those."""
        next_token = self.peek_token if "\n" in stops else self.skip_newlines
        words = []
        while next_token()[:1] not in stops:
            words.append(self._with_qualifier(self.word()))
        return words

    def _with_qualifier(self, word: Word) -> Word:
        """Take the `(N)` that follows a plain glob. Other qualifiers are not read, since some of them run code."""
        if not self.text.startswith("(N)", self.position) or len(word.pieces) != 1:
            return word
        piece, end = word.pieces[0], self.position + len("(N)")
        is_plain_glob = isinstance(piece, Text) and not piece.quoted and "*" in piece.text
        if not is_plain_glob or self.text[end : end + 1] not in " \t\n|&;":
            return word
        self.position = end
        return NullGlob(None, word.pieces, word.start, end)

    def plain_command(self) -> Command | None:
        """The usual case, read quickly: a command that starts with a program's plain name. None if there is none."""
        match = _LITERAL_WORDS(self.text, self.position)
        assert match
        words = match[1].split()
        if not words or words[0] in _NOT_PROGRAMS or "=" in words[0]:
            return None
        command = Simple(match.start(1))
        char = self._add_literal_words(command, match, words)
        if char not in _COMMAND_ENDS and self._read_rest(command, char) == "(":
            return self._function_definition(command)
        self.unfinished.append(command)
        return command

    def simple_command(self) -> Command | None:
        """Any simple command, or a function defined as `name()`. None if there is a keyword or nothing here."""
        start = self.position
        command = Simple(start)
        if self._read_rest(command, self._literal_words(command)) == "(":
            return self._function_definition(command)
        if command.end == start or self._starts_with_keyword(command):
            self.position = start
            return None
        self.unfinished.append(command)
        return command

    def _literal_words(self, command: Simple) -> str:
        """Add the words here that need no lexer, and return the next character."""
        match = _LITERAL_WORDS(self.text, self.position)
        assert match
        words = match[1].split()
        if words and not command.words and "=" in words[0]:
            return self.skip_blanks()  # The first word may be an assignment.
        return self._add_literal_words(command, match, words)

    def _add_literal_words(self, command: Simple, match: re.Match[str], plain_words: list[str]) -> str:
        """Add what `_LITERAL_WORDS` matched and any more such words, and return the next character."""
        while True:
            _, option, quoted, char = match.groups("")
            self.position = match.end()
            command.words += plain_words
            if quoted:
                command.words.append(option + quoted[1:-1])
                command.end = match.end(3)
            elif plain_words:
                command.end = match.end(1)
            if char in _ENDS_LITERAL_WORDS:
                return char
            if char in "\\#":
                return self.skip_blanks()
            if not quoted:
                return char
            following = _LITERAL_WORDS(self.text, self.position)
            assert following
            match, plain_words = following, following[1].split()

    def _read_rest(self, command: Simple, char: str) -> str:
        """Read from `char`, the next character, to the end of the command. Return the character that ends it."""
        while char not in _COMMAND_ENDS and char != "(":
            if char == "&" and not self.text.startswith("&>", self.position):
                break
            is_redirect = char in "<>&0123456789" and self.redirect(command.redirects)
            if not is_redirect:
                self._word_or_assignment(command)
            command.end = self.position
            char = self.text[self.position : self.position + 1]
            if char not in _COMMAND_ENDS:
                char = self._literal_words(command)
        return char

    def _starts_with_keyword(self, command: Simple) -> bool:
        """A word such as `fi` is a keyword only at the very start of a command, and without quotes."""
        first = command.words[0] if command.words else None
        return isinstance(first, str) and first in _RESERVED and self.text.startswith(first, command.start)

    def _function_definition(self, command: Simple) -> Function:
        """A parenthesis follows `command`, which is valid only if that is the name of a function."""
        name = command.words[0] if len(command.words) == 1 else None
        if not isinstance(name, str) or command.assignments or command.redirects:
            raise self.unexpected()
        self.position += 1
        self.expect(")")
        return self.function(Word(name, (), command.start, command.end))

    def _is_declaration(self, command: Simple) -> bool:
        """Whether the program is `export` or the like, without quotes. Bash splits the value in `\\export a=$b`."""
        program = command.words[0]
        return program in _DECLARERS and program in self.text[command.start : command.start + 200].split()

    def _word_or_assignment(self, command: Simple) -> None:
        start = self.position
        is_first = not command.words
        assignment = self._assignment() if is_first or self._is_declaration(command) else None
        if assignment is None:
            word = self._command_word(is_first)
        elif is_first:
            command.assignments.append(assignment)
            return
        elif assignment.subscript is not None:
            raise Unsupported("a subscript in a declaration", start)
        else:
            word = Declared(assignment, start, self.position)
        if word.text is None:
            command.words.append(word)
            command.expands = True
        else:
            command.words.append(word.text)

    def _command_word(self, is_program: bool) -> Word:
        word = self.word() if is_program else self._with_qualifier(self.word())
        first = word.pieces[0] if word.pieces else None
        if not isinstance(first, Text) or first.quoted:
            return word
        text, start = self.text, word.start
        if first.text[0] == "=" and (text[start + 1 : start + 2].isalpha() or text.startswith("$", start + 1)):
            path = Dialect("=")  # To zsh, `=ls` is the path of the program `ls`.
            path.start, path.end, path.quoted = start, start + 1, False
            return Word(None, [path, Text(first.text[1:], False), *word.pieces[1:]], start, word.end)
        if first.text[0] == "{" and re.compile(r"\{\w+\}[ \t]*(?:[<>]|&>)").match(text, start):
            raise Unsupported("a descriptor kept in a variable", start)
        if is_program:
            self._check_program_word(word, first.text)
        return word

    def _check_program_word(self, word: Word, beginning: str) -> None:
        """Refuse a first word that a shell could take for syntax. `beginning` is its text up to any quote."""
        written = self.text[word.start : word.end]
        if beginning[0] == "{" and "," not in written:
            raise Unsupported("a brace that opens a group in zsh", word.start)
        if "\\\n" in written and ("=" in beginning or "[" in written or beginning in _RESERVED):
            raise Unsupported("a line break inside a keyword or assignment", word.start)

    def _assignment(self) -> Assignment | None:
        text, start = self.text, self.position
        match = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)(\[|\+?=)").match(text, start)
        if not match:
            return None
        self.position = match.end()
        subscript = None
        if match[2] == "[":
            subscript = self.subscript()
            if not text.startswith(("=", "+="), self.position):
                raise Unsupported("a subscript with no assignment", start)
            self.position = text.index("=", self.position) + 1
        here = self.position
        value = self.as_word(self.pieces(DELIMITERS), here)
        assignment = Assignment(match[1], value, appends=text[here - 2] == "+")
        assignment.subscript = subscript
        if text[here : here + 1] == "=" and text[here + 1 : here + 2].isalpha():
            raise Unsupported("a value that zsh takes for a program's path", here)
        if text.startswith("(", here):
            self.position += 1
            assignment.items = self.words_until(")")
            self.expect(")")
            if text[self.position : self.position + 1] not in DELIMITERS:
                raise Unsupported("text after an array", self.position)
        return assignment

    def redirect(self, redirects: list[Redirect]) -> bool:
        """Add the redirect that stands here to `redirects`. False if there is none."""
        match = _REDIRECT(self.text, self.position)
        if not match:
            return False
        self.position = match.end()
        descriptor, operator = match[1] or "", match[2] or match[3]
        char = self.skip_blanks()
        if char == "!":
            raise Unsupported("a redirect that means more in zsh", self.position)
        if char == "-" and operator[-1] == "&" and self.text[self.position + 1 : self.position + 2] not in DELIMITERS:
            raise Unsupported("text after a closed descriptor", self.position)
        if char.isdigit() and operator[-1] != "&" and _REDIRECT(self.text, self.position):
            raise self.unexpected()  # In `<2>x`, the number belongs to the next redirect.
        target = self.word()
        redirect = Redirect(descriptor, operator, target)
        if len(descriptor) > 3:
            raise Unsupported("an unusual descriptor", match.start())
        if operator in ("<<", "<<-"):
            self._announce_heredoc(redirect)
        redirects.append(redirect)
        return True

    def _announce_heredoc(self, redirect: Redirect) -> None:
        target = redirect.target
        written = self.text[target.start : target.end]
        if target.text is None or "$" in written or "\n" in written:
            raise Unsupported("an unusual heredoc delimiter", target.start)
        redirect.literal = written != target.text
        self.heredocs.append(redirect)

    def _heredoc_body(self, redirect: Redirect) -> None:
        text, delimiter = self.text, redirect.target.text or ""
        if redirect.literal and redirect.operator == "<<":
            # Usually the first line that starts like the delimiter is the delimiter, and the body is one slice.
            end = text.find(f"\n{delimiter}", self.position - 1)
            after = end + len(delimiter) + 1
            if end >= 0 and text[after : after + 1] in ("\n", ""):
                redirect.body = text[self.position : end + 1]
                self.position = min(after + 1, len(text))
                return
        redirect.body = self._heredoc_lines(redirect, delimiter)

    def _heredoc_lines(self, redirect: Redirect, delimiter: str) -> str:
        text = self.text
        lines = []
        continued = ""  # The lines so far that ended in a backslash, which joins them to the next.
        while self.position < len(text):
            end = text.find("\n", self.position)
            if end < 0:
                end = len(text)
            line = text[self.position : end]
            self.position = min(end + 1, len(text))
            final_backslashes = len(line) - len(line.rstrip("\\"))
            if final_backslashes % 2 == 1 and not redirect.literal:
                continued += line[:-1]
                continue
            if continued:
                line, continued = continued + line, ""
                if line.lstrip("\t").startswith(delimiter):
                    raise Unsupported("a line break inside a heredoc delimiter", end)
            if redirect.operator == "<<-" and line != delimiter:
                line = line.lstrip("\t")
            if line == delimiter:
                break
            if self.in_substitution and line.startswith(delimiter) and ")" in line:
                raise Unsupported("a heredoc that ends inside a line", end)
            lines.append(line + "\n")
        return "".join(lines) + continued
