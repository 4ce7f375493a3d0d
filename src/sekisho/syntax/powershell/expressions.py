"""Expressions: values, operators, members and indexes. Precedence is left out, as nothing here evaluates them."""

from __future__ import annotations

from sekisho.syntax.powershell.nodes import Node
from sekisho.syntax.powershell.scanner import DASHES, QUOTES, Scanner

NUMBER = (
    r"(?ai:(?:0x[0-9a-f]++|(?:[0-9]++(?>(?:\.[0-9]++)?)|\.[0-9]++)(?>(?:e[-+]?[0-9]++)?))(?>(?:[kmgtp]b)?))"
    r"(?=[ \t\r\n\0&),;}|\]+*/%=-]|\.\.)"
)
_DASH = f"[{DASHES}]"
_END_OF_NAME = r"(?=[ \t\r\n($\[@0-9'\"])"
_COMPARISONS = "eq|ne|g[et]|l[et]|(?:not)?(?:like|match|contains|in)|replace|split"
_BINARY = (
    f"{_DASH}(?ai:[ci]?(?:{_COMPARISONS})|b?(?:and|x?or)|join|is|isnot|as|f|sh[lr]){_END_OF_NAME}"
    rf"|\.\.|,|\?\?(?= )|(?:\+(?!\+)|{_DASH}(?!{_DASH}|[^\W\d]|\?)|\*(?!>)|[/%])(?!=)"
)
_UNARY = rf"{_DASH}(?ai:not|bnot|join|split){_END_OF_NAME}|,|(?:\+\+|{_DASH}{{2}})(?=\$)|[!+{DASHES}](?=[ ($\[0-9])"
_TYPE = r"\[[A-Za-z_][A-Za-z0-9_.]*+(?:\[[A-Za-z0-9_., ]*+\])?\]"
_NAME = r"[A-Za-z_][A-Za-z0-9_]*+"


class Expressions(Scanner):
    __slots__ = ()

    def statement(self) -> Node:
        raise NotImplementedError

    def chain(self) -> Node:
        raise NotImplementedError

    def expression(self, *, commas: bool = True) -> Node:
        items: list[Node] = []
        while True:
            while self._operator(_UNARY, items) or self._cast(items):
                self.skip_blanks()
            items.append(self.value())
            self.skip_blanks()
            if self._operator(rf"\+\+|{_DASH}{{2}}", items):
                self.skip_blanks()
            if self.text[self.at] == "," and not commas:
                break
            if not self._operator(_BINARY, items):
                break
            self.skip_newlines()
        return items[0] if len(items) == 1 else Node("operation", items[0].start, items[-1].end, "", items)

    def _operator(self, pattern: str, items: list[Node]) -> bool:
        """Add the operator here to `items`, if `pattern` matches one."""
        start = self.at
        if name := self.take(pattern):
            plain = "".join("-" if character in DASHES else character for character in name.lower())
            items.append(Node("operator", start, self.at, plain))
        return bool(name)

    def _cast(self, items: list[Node]) -> bool:
        start = self.at
        if name := self.take(rf"{_TYPE}(?=[ \t]*+[$(@\[{{0-9{QUOTES}])"):
            items.append(Node("type", start, self.at, name[1:-1]))
        return bool(name)

    def value(self) -> Node:
        """A literal, a variable or something in brackets, with the members and indexes that follow it."""
        text, start = self.text, self.at
        character = text[start]
        if character in QUOTES:
            node = self.quoted()
        elif character == "@" and text[start + 1] in QUOTES:
            node = self.here_string()
        elif character == "(":
            inside = [self.parenthesized()]
            node = Node("paren", start, self.at, "(", inside)
        elif opener := self.take(r"[$@]\("):
            inside = self.statements(")")
            node = Node("paren", start, self.at, opener, inside)
        elif self.take(r"\{"):
            inside = self.statements("}")
            node = Node("script", start, self.at, "", inside)
        elif self.take(r"@\{"):
            node = self._hash(start)
        elif character == "$" and (variable := self.variable()):
            node = variable
        elif name := self.take(_TYPE):
            node = Node("type", start, self.at, name[1:-1])
        elif number := self.take(NUMBER):
            return Node("number", start, self.at, number)
        else:
            raise self.refuse()
        chain = [node]
        while accessor := self._accessor():
            chain.append(accessor)
        return Node("access", start, self.at, "", chain) if len(chain) > 1 else node

    def parenthesized(self) -> Node:
        self.descend()
        self.expect("(")
        self.skip_newlines()
        inside = self.chain()
        self.skip_newlines()
        self.expect(")")
        self.depth -= 1
        return inside

    def _accessor(self) -> Node | None:
        """The `.member`, `.method(...)` or `[index]` that follows a value, if any."""
        text, start = self.text, self.at
        if text[start] == "[":
            self.at += 1
            inside = self._enclosed("]")
            return Node("index", start, self.at, "", inside)
        operator = self.take(r"\.(?!\.)|::")
        if not operator:
            return None
        name_start = self.at
        if plain := self.take(_NAME):
            name = Node("word", name_start, self.at, plain)
        elif text[self.at] in QUOTES:
            name = self.quoted()
        elif text[self.at] == "$" and (variable := self.variable()):
            name = variable
        else:
            raise self.refuse()
        if text[self.at] == "[" and self.see(r"\[\s*[^\W\d]"):
            raise self.refuse("a generic method")
        if self.take(r"\("):
            arguments = self._enclosed(")")
        elif self.take(r"\{"):
            brace = self.at - 1
            inside = self.statements("}")
            arguments = [Node("script", brace, self.at, "", inside)]
        else:
            return Node("member", start, self.at, operator, [name])
        return Node("call", start, self.at, operator, [name] + arguments)

    def _enclosed(self, closer: str) -> list[Node]:
        """Expressions between commas, up to and including the closer."""
        self.descend()
        found: list[Node] = []
        while self.skip_newlines() != closer:
            if found:
                self.expect(",")
                self.skip_newlines()
            found.append(self.expression(commas=False))
        self.at += 1
        self.depth -= 1
        return found

    def _hash(self, start: int) -> Node:
        self.descend()
        entries: list[Node] = []
        while self.skip_blanks("\r\n;") != "}":
            key_start = self.at
            key = self.take(_NAME)
            entries.append(Node("word", key_start, self.at, key) if key else self.value())
            self.skip_blanks()
            self.expect("=")
            self.skip_newlines()
            entries.append(self.statement())
            if self.skip_blanks() not in "\r\n;}":
                raise self.refuse()
        self.at += 1
        self.depth -= 1
        return Node("hash", start, self.at, "", entries)
