"""The syntax tree. `start` and `end` are offsets into the text that was parsed."""

from __future__ import annotations

TYPE_CHECKING = False


class Text:
    """Literal text in a word. Unless it is `quoted`, it may hold a glob, braces or a tilde."""

    __slots__ = ("text", "quoted")

    def __init__(self, text: str, quoted: bool) -> None:
        self.text = text
        self.quoted = quoted


class Expansion:
    """A piece of a word that the shell replaces."""

    __slots__ = ("quoted", "start", "end")
    quoted: bool
    start: int
    end: int


class Parameter(Expansion):
    """`$name`, or `${` prefix name `[` subscript `]` operator operand `}`."""

    __slots__ = ("name", "prefix", "subscript", "operator", "operand")

    def __init__(self, name: str, prefix: str = "") -> None:
        self.name = name
        self.prefix = prefix
        self.subscript: list[Piece] | None = None
        self.operator = ""
        self.operand: list[Piece] = []


class Substitution(Expansion):
    """`$(body)`, `<(body)` or `>(body)`, told apart by `sign`. Backticks leave `body` as text."""

    __slots__ = ("sign", "body")

    def __init__(self, sign: str, body: Script | str) -> None:
        self.sign = sign
        self.body = body


class Arithmetic(Expansion):
    __slots__ = ("pieces",)

    def __init__(self, pieces: list[Piece]) -> None:
        self.pieces = pieces


class Dialect(Expansion):
    """Text that is plain in bash and means more in zsh."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text


class Word:
    """`text` is the value of a word that nothing expands; any other word has `pieces`."""

    __slots__ = ("text", "pieces", "start", "end")

    def __init__(self, text: str | None, pieces: list[Piece] | tuple[()], start: int, end: int) -> None:
        self.text = text
        self.pieces = pieces
        self.start = start
        self.end = end


class Assignment:
    """`name=value` or `name+=value`. An array has `items`; `name[subscript]=value` has `subscript`."""

    __slots__ = ("name", "value", "appends", "items", "subscript")

    def __init__(self, name: str, value: Word, appends: bool) -> None:
        self.name = name
        self.value = value
        self.appends = appends
        self.items: list[Word] | None = None
        self.subscript: list[Piece] | None = None


class NullGlob(Word):
    """A glob with zsh's `(N)` after it, which vanishes where nothing matches. To bash it is a syntax error."""

    __slots__ = ()


class Declared(Word):
    """`name=value` after `export`, `declare` or the like. It expands like an assignment, not like a word."""

    __slots__ = ("assignment",)

    def __init__(self, assignment: Assignment, start: int, end: int) -> None:
        operator = "+=" if assignment.appends else "="
        name = Text(assignment.name + operator, True)
        super().__init__(None, [name, *assignment.value.pieces], start, end)
        self.assignment = assignment


class Redirect:
    """For a heredoc, `target` is the delimiter and `body` the text, which is `literal` if the delimiter is quoted."""

    __slots__ = ("descriptor", "operator", "target", "body", "literal")

    def __init__(self, descriptor: str, operator: str, target: Word) -> None:
        self.descriptor = descriptor
        self.operator = operator
        self.target = target
        self.body = ""
        self.literal = False


class Simple:
    """A program with its arguments. A word that nothing expands is a string; `expands` is true if any is a `Word`."""

    __slots__ = ("assignments", "words", "expands", "redirects", "start", "end")

    def __init__(self, start: int) -> None:
        self.assignments: list[Assignment] = []
        self.words: list[str | Word] = []
        self.expands = False
        self.redirects: list[Redirect] = []
        self.start = self.end = start


class Pipeline:
    __slots__ = ("commands",)

    def __init__(self, commands: list[Command]) -> None:
        self.commands = commands


class Negated:
    __slots__ = ("body",)

    def __init__(self, body: Command) -> None:
        self.body = body


class Chain:
    """`first`, then each of `rest` after its `&&` or `||`."""

    __slots__ = ("first", "rest")

    def __init__(self, first: Command, rest: list[tuple[str, Command]]) -> None:
        self.first = first
        self.rest = rest


class Script:
    """Commands in sequence."""

    __slots__ = ("commands",)

    def __init__(self, commands: list[Command]) -> None:
        self.commands = commands


class Subshell:
    """`( body )`, or a background job."""

    __slots__ = ("body",)

    def __init__(self, body: Command) -> None:
        self.body = body


class If:
    __slots__ = ("branches", "otherwise")

    def __init__(self, branches: list[tuple[Script, Script]], otherwise: Script) -> None:
        self.branches = branches
        self.otherwise = otherwise


class While:
    """`while`, the arithmetic `for`, and `until`, whose condition is `Negated`."""

    __slots__ = ("condition", "body")

    def __init__(self, condition: Command, body: Command) -> None:
        self.condition = condition
        self.body = body


class For:
    """With no `in`, `items` is None."""

    __slots__ = ("variable", "items", "body")

    def __init__(self, variable: Word, items: list[Word] | None, body: Command) -> None:
        self.variable = variable
        self.items = items
        self.body = body


class Case:
    """`words` are the subject and every pattern."""

    __slots__ = ("words", "bodies", "falls_through")

    def __init__(self, words: list[Word], bodies: list[Script], falls_through: bool) -> None:
        self.words = words
        self.bodies = bodies
        self.falls_through = falls_through


class Function:
    __slots__ = ("name", "body")

    def __init__(self, name: Word, body: Command) -> None:
        self.name = name
        self.body = body


class Test:
    """`[[ words ]]`."""

    __slots__ = ("words", "start", "end")

    def __init__(self, words: list[Word], start: int, end: int) -> None:
        self.words = words
        self.start = start
        self.end = end


class Redirected:
    """A compound command with redirects."""

    __slots__ = ("body", "redirects", "start", "end")

    def __init__(self, body: Command, redirects: list[Redirect], start: int, end: int) -> None:
        self.body = body
        self.redirects = redirects
        self.start = start
        self.end = end


if TYPE_CHECKING:
    Piece = Text | Parameter | Substitution | Arithmetic | Dialect
    Compound = Script | Subshell | If | While | For | Case | Test | Arithmetic
    Command = Simple | Pipeline | Negated | Chain | Function | Redirected | Compound
