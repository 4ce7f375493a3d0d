"""Simple commands: their words, assignments, redirects and heredocs."""

from __future__ import annotations

import re

from sekisho.syntax.bash.lexer import DELIMITERS, ENDED, PLAIN, Lexer, ShellSyntaxError, Unsupported
from sekisho.syntax.bash.nodes import Assignment, Declared, Dialect, Function, Redirect, Simple, Text, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.syntax.bash.nodes import Command

# Most words are plain, or end in plain quotes. One match reads some of the first kind, then one of the second.
_QUOTED = r"""(-[-=a-z]*+)?('[^']*+'|"[^"$`\\]*+(?:\\[^"$`\\\n][^"$`\\]*+)*+")"""
_EASY = re.compile(rf"(?s)[ \t]*+((?:[ \t]*+{PLAIN}){{0,32}}+)(?:[ \t]*+{_QUOTED}{ENDED})?[ \t]*+(?=(.?))").match
_TOKEN = re.compile(r"(?s)(?:[ \t]++|\\\n)*+(?:#[^\n]*+)?(?=([^ \t\n|&;<>()]{1,9}|.?))").match
_REDIRECT = re.compile(r"([0-9]*)(<<[<-]?|<[&>]?+(?!\()|>[>&|]?+(?!\())|()(&>>?)").match
CLOSERS = frozenset(["then", "elif", "else", "fi", "do", "done", "esac", "}"])
OPENERS = frozenset(["if", "while", "until", "for", "select", "case", "{", "[[", "function", "coproc"])
_RESERVED = CLOSERS | OPENERS | {"!", "]]", "in"}
_NOT_PROGRAMS = _RESERVED | {"time"}
_DECLARERS = ("declare", "typeset", "local", "readonly", "export")


class SimpleCommands(Lexer):
    def __init__(self, text: str, depth: int = 0) -> None:
        Lexer.__init__(self, text, depth)
        self.heredocs: list[Redirect] = []
        self.unfinished: list[Command] = []  # simple commands inside the top-level command being read
        self.in_substitution = False

    def function(self, name: Word) -> Function:
        """The body of a function, after its name and parentheses."""
        raise NotImplementedError

    def blanks(self) -> str:
        """Skip blanks and a comment; return the next character."""
        char = self.text[self.position : self.position + 1]
        return self.token()[:1] if char and char in " \t\\#" else char

    def token(self) -> str:
        """Skip blanks and a comment; return the delimiter there, or enough of the word to know a reserved one."""
        match = _TOKEN(self.text, self.position)
        assert match
        self.position = match.end()
        return match[1]

    def lines(self) -> str:
        """Like `token`, but skip blank lines too, and the heredoc bodies that begin there."""
        while (token := self.token()) == "\n":
            self.position += 1
            for redirect in self.heredocs:
                self._heredoc(redirect)
            self.heredocs.clear()
        return token

    def take(self, token: str) -> bool:
        found = self.token() == token or (token[0] in DELIMITERS and self.text.startswith(token, self.position))
        self.position += len(token) * found
        return found

    def expect(self, token: str) -> None:
        self.lines()
        if not self.take(token):
            raise ShellSyntaxError(f"`{token}` is missing", self.position)

    def words_until(self, stops: str) -> list[Word]:
        words = []
        while (self.token() if "\n" in stops else self.lines())[:1] not in stops:
            words.append(self.word())
        return words

    def simple(self, if_plain: bool = False) -> Command | None:
        """None if there is no command here, or with `if_plain` none that starts with a program's plain name."""
        text, start = self.text, self.position
        command = Simple(start)
        words = command.words
        while True:
            match = _EASY(text, self.position)
            assert match
            run, option, quoted, char = match.groups("")
            plain = run.split()
            if if_plain:
                if not run or plain[0] in _NOT_PROGRAMS or "=" in plain[0]:
                    return None
                command.start = start = match.start(1)
                if_plain = False
            if run and not words and "=" in plain[0]:  # perhaps an assignment
                char = self.blanks()
            else:
                self.position = match.end()
                words += plain
                if quoted:
                    words.append(option + quoted[1:-1])
                    command.end = match.end(3)
                elif run:
                    command.end = match.end(1)
                if char in "\n;|)":
                    break
                if char in "\\#":
                    char = self.blanks()
                elif quoted and char != "&":
                    continue
            if char in "\n;|)" or (char == "&" and not text.startswith("&>", self.position)):
                break
            if char == "(":
                if len(words) != 1 or not isinstance(words[0], str) or command.assignments or command.redirects:
                    raise self.unexpected()
                self.position += 1
                self.expect(")")
                return self.function(Word(words[0], (), start, command.end))
            if not (char in "<>&0123456789" and self.redirect(command.redirects)):
                self._word_or_assignment(command)
            command.end = self.position
        if command.end == start or (words and words[0] in _RESERVED and text.startswith(str(words[0]), start)):
            self.position = start
            return None
        self.unfinished.append(command)
        return command

    def _is_bare(self, command: Simple) -> bool:
        """Whether the program's name has no quotes. Bash splits the values in `\\export a=$b`."""
        return command.words[0] in self.text[command.start : command.start + 200].split()

    def _word_or_assignment(self, command: Simple) -> None:
        text, start, words = self.text, self.position, command.words
        if (not words or (words[0] in _DECLARERS and self._is_bare(command))) and (assignment := self._assignment()):
            if not words:
                command.assignments.append(assignment)
                return
            if assignment.subscript is not None:
                raise Unsupported("a subscript in a declaration", start)
            words.append(Declared(assignment, start, self.position))
            command.expands = True
            return
        word = self.word()
        first = word.pieces[0] if word.pieces else None
        if isinstance(first, Text) and not first.quoted:
            if first.text[0] == "=" and (text[start + 1 : start + 2].isalpha() or text.startswith("$", start + 1)):
                path = Dialect("=")  # zsh puts the path of the named program here
                path.start, path.end, path.quoted = start, start + 1, False
                word = Word(None, [path, Text(first.text[1:], False), *word.pieces[1:]], start, word.end)
            elif first.text[0] == "{" and re.compile(r"\{\w+\}[ \t]*(?:[<>]|&>)").match(text, start):
                raise Unsupported("a descriptor kept in a variable", start)
            elif first.text[0] == "{" and not words and "," not in text[start : word.end]:
                raise Unsupported("a brace that opens a group in zsh", start)
            elif not words and "\\\n" in text[start : word.end] and ("=" in first.text or first.text in _RESERVED):
                raise Unsupported("a line break inside a keyword or assignment", start)
        words.append(word if word.text is None else word.text)
        command.expands |= word.text is None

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
        assignment = Assignment(match[1], self.as_word(self.pieces(DELIMITERS), here), text[here - 2] == "+")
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
        match = _REDIRECT(self.text, self.position)
        if not match:
            return False
        self.position = match.end()
        descriptor, operator = match[1] or "", match[2] or match[4]
        char = self.blanks()
        if char == "!":
            raise Unsupported("a redirect that means more in zsh", self.position)
        if char == "-" and operator[-1] == "&" and self.text[self.position + 1 : self.position + 2] not in DELIMITERS:
            raise Unsupported("text after a closed descriptor", self.position)
        target = self.word()
        redirect = Redirect(descriptor, operator, target)
        if len(descriptor) > 3:
            raise Unsupported("an unusual descriptor", match.start())
        if operator in ("<<", "<<-"):
            written = self.text[target.start : target.end]
            if target.text is None or "$" in written or "\n" in written:
                raise Unsupported("an unusual heredoc delimiter", target.start)
            redirect.literal = written != target.text
            self.heredocs.append(redirect)
        redirects.append(redirect)
        return True

    def _heredoc(self, redirect: Redirect) -> None:
        text, delimiter = self.text, redirect.target.text or ""
        end = text.find(f"\n{delimiter}", self.position - 1)
        after = end + len(delimiter) + 1
        if redirect.literal and redirect.operator == "<<" and end >= 0 and text[after : after + 1] in "\n":
            redirect.body, self.position = text[self.position : end + 1], min(after + 1, len(text))
            return  # no line before it even starts like the delimiter
        lines = []
        pending = ""
        while self.position < len(text):
            end = text.find("\n", self.position)
            end = len(text) if end < 0 else end
            line, self.position = text[self.position : end], min(end + 1, len(text))
            if not redirect.literal and line[-1:] == "\\" and (len(line) - len(line.rstrip("\\"))) % 2:
                pending += line[:-1]
                continue
            if pending and (pending + line).lstrip("\t").startswith(delimiter):
                raise Unsupported("a line break inside a heredoc delimiter", end)
            line, pending = pending + line, ""
            if redirect.operator == "<<-" and line != delimiter:
                line = line.lstrip("\t")
            if line == delimiter:
                break
            if self.in_substitution and line.startswith(delimiter) and ")" in line:
                raise Unsupported("a heredoc that ends inside a line", end)
            lines.append(line + "\n")
        redirect.body = "".join(lines) + pending
