"""Commands with their arguments and redirects, and the pipelines and chains they form."""

from __future__ import annotations

from sekisho.syntax.powershell.expressions import NUMBER, Expressions
from sekisho.syntax.powershell.nodes import Node, Refused
from sekisho.syntax.powershell.scanner import DASHES, DOUBLE, END, ENDS_WORD, QUOTES

ENDS_COMMAND = "\r\n;|&)}" + END
_STARTS_EXPRESSION = "$(@[{+!," + DASHES + QUOTES
# A name that starts with a digit must soon show that it is no number, as 7z and 2to3 do.
_STARTS_NAME = r"[^\W\d]|[\\~?]|`[A-Za-z]|\.{1,2}[\\/]|\.[A-Za-z]|/[A-Za-z]|%[ {]|[0-9]+(?:z|to)"
# PowerShell cuts a word that starts like this into several arguments, in ways that we do not follow.
_SPLITS_ODDLY = rf"\]|\.[${QUOTES}]|:[^\s&(),;{{}}|]*[`${QUOTES}]|[{DASHES}][^\x00-\x7f]"
# Most names and arguments are like this, and one match reads such a word whole.
_PLAIN_WORD = r"[A-Za-z_][A-Za-z0-9_./\\-]*+(?=[ \t\r\n\0&);}|])"
# A comma after a word starts a list, even after blanks, a comment or a continued line, as in `a ,b`.
_PLAIN_ARGUMENT = _PLAIN_WORD + r"(?![ \t]*+[,<`])"
_PARAMETER = rf"[{DASHES}][A-Za-z_?][^\s\x00-\x1f&(),;{{}}|.\[:<>`${QUOTES}]*+"


class Commands(Expressions):
    __slots__ = ()

    def chain(self) -> Node:
        """An assignment, or pipelines joined by `&&` and `||`, perhaps sent to the background."""
        start = self.at
        items = [self._pipeline()]
        if items[0].kind == "assign" or self.text[self.at] not in "&|":
            return items[0]
        while operator := self.take(r"&&|\|\|"):
            items.append(Node("operator", self.at - 2, self.at, operator))
            self.skip_newlines()
            items.append(self._pipeline())
            if items[-1].kind == "assign":
                raise self.refuse("an assignment in a chain")
        node = items[0] if len(items) == 1 else Node("chain", start, items[-1].end, "", items)
        return Node("background", start, self.at, "", [node]) if self.take("&") else node

    def _pipeline(self) -> Node:
        start = self.at
        if self.text[start] in _STARTS_EXPRESSION or self.see(NUMBER):
            items = [self.expression()]
            if operator := self.take(rf"(?:[+*/%{DASHES}]|\?\?)?="):
                self.descend()
                self.skip_newlines()
                items.append(self.statement())
                self.depth -= 1
                return Node("assign", start, items[-1].end, operator, items)
            while self.skip_blanks() not in ENDS_COMMAND:
                redirect = self._redirect()
                if not redirect:
                    raise self.refuse()
                items.append(redirect)
            stages = [Node("output", start, items[-1].end, "", items)]
        else:
            stages = [self._command()]
        while self.take(r"(?:(?:\r\n?|\n)[ \t]*+)?\|(?!\|)"):
            self.skip_newlines()
            stages.append(self._command())
        return Node("pipeline", start, stages[-1].end, "", stages)

    def _command(self) -> Node:
        start = self.at
        operator = self.take(r"&(?!&)|\.(?=[ \t$({'\"])") if self.text[start] in "&." else ""
        name_is_value = bool(operator) and self.skip_blanks() in "$(@{" + QUOTES  # As in `& $program`.
        name = self._item() if name_is_value else self._command_name()
        command = Node("command", start, name.end, operator, [name])
        self.commands.append(command)
        self._arguments(command)
        return command

    def _command_name(self) -> Node:
        start = self.at
        if plain := self.take(_PLAIN_WORD):
            return Node("word", start, self.at, plain)
        if not self.see(_STARTS_NAME):
            raise self.refuse()
        name = self.word()
        if name.children:
            raise Refused("a dollar sign in a command's name", name.start)
        return name

    def _arguments(self, command: Node) -> None:
        items = command.children
        after_double_dash = False
        while self.skip_blanks() not in ENDS_COMMAND:
            start = self.at
            if plain := self.take(_PLAIN_ARGUMENT):
                items.append(Node("word", start, self.at, plain))
            elif redirect := self._redirect():
                items.append(redirect)
            elif self.see(r"--%[ \t\r\n\0]"):
                items.append(self._verbatim())
            elif parameter := self._parameter():
                items.append(self._as_word(parameter) if after_double_dash else parameter)
                if parameter.text == "-":
                    after_double_dash = True
            else:
                items.append(self.argument())
            command.end = items[-1].end

    def _as_word(self, parameter: Node) -> Node:
        """After `--`, what looks like a parameter is an ordinary argument."""
        if parameter.children:
            raise Refused("a parameter with a value after --", parameter.start)
        return Node("word", parameter.start, parameter.end, self.text[parameter.start : parameter.end])

    def _verbatim(self) -> Node:
        """`--%` and the text after it, which PowerShell hands to the program unparsed."""
        start = self.at
        self.at += 3
        rest = self.take(rf"(?>(?:[^\r\n\0|&{DOUBLE}]|[{DOUBLE}][^\r\n\0{DOUBLE}]*+[{DOUBLE}])*)")
        if self.text[self.at] not in "\r\n|" + END or rest.strip() != rest.strip(" \t"):
            raise self.refuse("it is unclear where the text after --% ends")
        return Node("verbatim", start, self.at, rest.strip(" \t"))

    def _redirect(self) -> Node | None:
        start = self.at
        if self.text[start] not in "123456*>":
            return None
        if merge := self.take(r"[2-6*]>&1(?=[ \t\r\n\0;|&)}])"):
            return Node("redirect", start, self.at, merge)
        operator = self.take(r"[1-6*]?>>?")
        if not operator:
            return None
        if self.skip_blanks() in DASHES or self.see(NUMBER):
            raise self.refuse()
        target = self._item()
        return Node("redirect", start, self.at, operator, [target])

    def _parameter(self) -> Node | None:
        start = self.at
        if self.text[start] not in DASHES:
            return None
        if self.take(rf"[{DASHES}]{{2}}(?=[ \t\r\n\0&(),;{{}}|])"):
            return Node("parameter", start, self.at, "-")
        match = self.see(_PARAMETER)
        if not match or self.text[match.end()] in QUOTES:
            return None
        self.at = match.end()
        if self.take(":"):
            if self.skip_blanks() in DASHES:
                raise self.refuse()
            value = self.argument()
            return Node("parameter", start, value.end, match[0][1:], [value])
        # PowerShell ends a parameter at a dot: -Da.b is two arguments, even for a native program.
        if self.text[self.at] not in ENDS_WORD + ".":
            raise self.refuse()
        return Node("parameter", start, self.at, match[0][1:])

    def argument(self) -> Node:
        items = [self._item()]
        while self.skip_blanks() == ",":
            self.at += 1
            if self.skip_newlines() in DASHES or self.see(r"[1-6*]>"):
                raise self.refuse()
            items.append(self._item())
        return items[0] if len(items) == 1 else Node("list", items[0].start, items[-1].end, "", items)

    def _item(self) -> Node:
        """One argument, or one item of an argument that is a list with commas."""
        text, start = self.text, self.at
        character = text[start]
        if character == "@" and (name := self.take(r"@[A-Za-z_][A-Za-z0-9_]*+(?=[ \t\r\n\0;|&)}])")):
            return Node("splat", start, self.at, name[1:])
        if character == "@" and self.see(r"@[A-Za-z0-9_]++[/-]"):
            return self.word()  # a scoped package, such as @types/node
        if character in "(@{" + QUOTES or (character == "$" and self._variable_stands_alone()):
            node = self.value()
            if text[self.at] not in ENDS_WORD:
                raise self.refuse("two arguments with nothing between them")
            return node
        if self.see(_SPLITS_ODDLY):
            raise self.refuse()
        node = self.word()
        if node.text == "--%":
            raise Refused("an unusual --%", start)
        return node

    def _variable_stands_alone(self) -> bool:
        """`$a` and `$a.b` are values, while `$a/b` is text."""
        start = self.at
        if self.text[start + 1] == "(":
            return True
        alone = self.variable() is not None and self.text[self.at] in ENDS_WORD + ".[:="
        first, after = self.text[start + 1], self.text[self.at]
        # We do not follow where PowerShell ends the argument in `$?x` or `${a}:b`.
        if first in "$?^" and after not in ENDS_WORD:
            raise self.refuse()
        if first == "{" and after in ":=":
            raise self.refuse()
        self.at = start
        return alone
