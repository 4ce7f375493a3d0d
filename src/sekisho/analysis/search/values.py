"""The likely values of variables and of `${...}`, and the places where bash runs code that looks like data."""

from __future__ import annotations

import re

from sekisho.analysis.expansion import Expansion, trimmed
from sekisho.effects.codes import Code
from sekisho.effects.parts import ALWAYS_ASKS, NEEDS_BARE_RULE
from sekisho.syntax.bash import nodes
from sekisho.syntax.sketch import ENV, SPLIT, TEXT, TOKEN, blur, is_bounded, is_known
from sekisho.syntax.words import sketch_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.analysis.search.base import SearchBase
    from sekisho.analysis.search.state import State, Value
    from sekisho.syntax.words import Word

_NUMBERS = frozenset("? $ # RANDOM SRANDOM SECONDS LINENO PPID UID EUID BASHPID EPOCHSECONDS PIPESTATUS".split())
_MAX_EDITED = 512


class LikelyExpansion(Expansion):
    """Expands words in one state. `assignments` gathers what arithmetic and `${name:=value}` set on the way."""

    __slots__ = ("search", "state", "assignments")

    def __init__(self, search: SearchBase, state: State) -> None:
        super().__init__(search, state.cwd)
        self.search = search
        self.state = state
        self.assignments: dict[str, str] = {}
        self.blanks = state.text("IFS", self.blanks)
        self.matches_hidden = bool(state.changed)  # `shopt -s dotglob` may be what changed.

    def applied_to(self, state: State) -> State:
        for name, value in self.assignments.items():
            state = state.assign(name, value)
        return state

    def sketch(self, pieces: Sequence[nodes.Piece]) -> str:
        return sketch_of(self.string(pieces))

    def values_of(self, piece: nodes.Expansion) -> Sequence[Word]:
        value: Value
        if isinstance(piece, nodes.Parameter):
            value = self._parameter(piece)
        elif isinstance(piece, nodes.Substitution):
            value = self.search.substitute(piece, self.state)
        elif isinstance(piece, nodes.Arithmetic):
            value = self._arithmetic(self.sketch(piece.pieces), piece)
        else:
            assert isinstance(piece, nodes.Dialect)
            value = self.search.guess("/usr/bin/", "=") if piece.text == "=" else piece.text  # zsh's `=rm`.
        return [word_from(value)] if isinstance(value, str) else [word_from(item) for item in value]

    def home_of(self, user: str, word: nodes.Word) -> Word:
        name = {"": "HOME", "+": "PWD", "-": "OLDPWD"}.get(user)
        home = "".join(variable(self.search, name or "HOME", self.state))
        if name is None:
            home = self.search.guess(home if home.endswith("/" + user) or user == "$" else "/home/" + user, TEXT)
        return word_from(home)

    def cannot_expand(self, code: Code, word: nodes.Word) -> None:
        weight = ALWAYS_ASKS if code is Code.BRACES else NEEDS_BARE_RULE
        marker = self.search.unknown(code, word.start, word.end, weight=weight)
        marker.reaches_too_many = code is Code.TOO_MANY_FILES

    def evaluate(self, expression: str, start: int = 0, end: int = 0) -> None:
        """Bash evaluates the text of each variable in arithmetic, and runs any substitution in a subscript there."""
        names = dict.fromkeys(re.findall(r"(?<![0-9#])[A-Za-z_][A-Za-z0-9_]*", expression))
        for text in (expression, *(self.state.text(name) for name in names)):
            self.search.hidden_code(text, self.state, start, end)
        if re.search(r"\+\+|--|<<=|>>=|(?<![=!<>])=(?!=)", expression):
            for name in names:
                old = self.state.text(name, TOKEN)
                self.assignments[name] = TOKEN if old.isdigit() else self.search.guess(old, TOKEN)

    def _arithmetic(self, expression: str, piece: nodes.Arithmetic) -> str:
        """The result may be negative, and so look like an option: `nice $((-5)) rm x`."""
        self.evaluate(expression, piece.start, piece.end)
        texts = [expression, *map(self.state.text, re.findall(r"[A-Za-z_]\w*", expression))]
        may_be_negative = any("-" in text or "~" in text for text in texts)
        return self.search.guess("-" + TOKEN, TOKEN) if may_be_negative else TOKEN

    def _parameter(self, piece: nodes.Parameter) -> Value:
        search, operator = self.search, piece.operator
        value = variable(search, piece.name, self.state)
        subscript = None if piece.subscript is None else self.sketch(piece.subscript)
        operand = self.sketch(piece.operand)
        if subscript not in (None, "@", "*"):
            self.evaluate(subscript or "", piece.start, piece.end)
        if operator == ":":
            self.evaluate(operand, piece.start, piece.end)
        elif operator == "@":
            search.hidden_code("".join(value), self.state, piece.start, piece.end)
        elif operator in ("=", ":="):
            self.assignments[piece.name] = search.guess(operand, TEXT)
        if piece.prefix == "!":
            return variable(search, value, self.state) if isinstance(value, str) else value
        if piece.prefix:
            return TOKEN
        if subscript == "@" or piece.name == "@" or (piece.name.isdigit() and not isinstance(value, str)):
            return value if not operator or search.dares() else blur(*value, operand) + SPLIT
        if not isinstance(value, str):
            return _element(search, value, subscript)
        return _edited(search, piece, value, operand) if operator else value


def variable(search: SearchBase, name: str, state: State) -> Value:
    if name in _NUMBERS:
        return search.guess(state.text(name), TOKEN)
    if name == "0":
        return search.guess(state.text(name, TEXT), TEXT)
    if name in ("@", "*") or name.isdigit():
        return _argument(search, name, state)
    if name == "PWD":
        return state.pwd or TEXT
    if name in state.variables:
        return state.variables[name]
    if name == "HOME":
        return search.world.shell_home
    return TEXT if name in ("!", "-") else ENV


def _argument(search: SearchBase, name: str, state: State) -> Value:
    arguments = state.variables.get("@")
    if arguments is None or len(name) > 3:
        return TEXT + SPLIT if name == "@" else TEXT
    if name == "@":
        return arguments
    value = " ".join(arguments if name == "*" else arguments[int(name) - 1 : int(name)])
    if SPLIT not in "".join(arguments):
        return value
    if name != "*" and search.planned and search.dares():
        return arguments[int(name) - 1 :] or ""  # A glob may match fewer names, and a later word then moves up.
    return search.guess(value, blur(*arguments))


def _element(search: SearchBase, array: tuple[str, ...], subscript: str | None) -> Value:
    """zsh counts from one, and takes `$array` for all of it. So even a plain index is a guess."""
    if not search.dares():
        return blur(*array)
    if re.fullmatch("[0-9]{1,4}", subscript or "0"):
        return "".join(array[int(subscript or 0) :][:1])
    return array


def _edited(search: SearchBase, piece: nodes.Parameter, value: str, operand: str) -> str:
    operator = piece.operator
    if operator[-1] == "+":
        return search.guess(operand, blur(operand))
    if operator[-1] in "-?=":
        return value if value and is_bounded(value) else search.guess(operand, blur(value, operand))
    if not is_known(value + operand) or len(value) > _MAX_EDITED:
        return blur(value, operand)
    if (result := trimmed(value, piece, operand)) is not None:
        return result
    return search.guess(_likely_edit(value, operator, operand), TEXT)


def _likely_edit(value: str, operator: str, operand: str) -> str:
    if operator in ("/", "//"):
        old, _, new = operand.partition("/")
        return value.replace(old, new[:64], 1 if operator == "/" else 64) if old else value
    if operator == ":" and (bounds := re.fullmatch(r"([0-9]{1,4})(?::([0-9]{1,4}))?", operand)):
        return value[int(bounds[1]) :][: int(bounds[2] or _MAX_EDITED)]
    if operator.startswith(","):
        return value.lower()
    return value.upper() if operator.startswith("^") else value
