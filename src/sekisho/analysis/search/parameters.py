"""The values of variables and of `${...}`, and the places where bash runs code that looks like data."""

from __future__ import annotations

import re

from sekisho.analysis.search.state import union
from sekisho.disk import globs
from sekisho.syntax.bash.nodes import Text
from sekisho.syntax.words import ENV, MARKERS, SPLIT, TEXT, TOKEN, blur, is_bounded, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.analysis.search.line import Line
    from sekisho.analysis.search.state import State, Value
    from sekisho.syntax.bash.nodes import Parameter

# Numbers in bash. In another shell, or once unset, they are variables like any other.
_NUMBERS = frozenset("RANDOM SRANDOM SECONDS LINENO PPID UID EUID BASHPID EPOCHSECONDS PIPESTATUS".split())
_OVERWRITTEN = ("_", "FUNCNAME", "GROUPS", "EPOCHREALTIME")  # bash does not keep what is assigned to these
_MAX_EDITED = 512  # patterns are applied to values up to this long


def variable(line: Line, name: str, state: State) -> Value:
    if name in ("?", "$", "#"):
        return TOKEN
    if name in _NUMBERS:
        return line.guess(state.text(name), TOKEN)
    if name == "0":
        return line.guess(state.text(name, TEXT), TEXT)
    if name in ("@", "*") or name.isdigit():
        arguments = state.variables.get("@")
        if arguments is None or len(name) > 3 or name[0] == "0":
            return blur(*arguments or ()) + SPLIT * (name == "@")
        if name == "@":
            return arguments
        value = " ".join(arguments if name == "*" else arguments[int(name) - 1 : int(name)])
        return line.guess(value, blur(*arguments)) if SPLIT in "".join(arguments) else value
    if name == "PWD":
        return TEXT if state.pwd is None else state.pwd
    if name in state.variables and name not in _OVERWRITTEN:
        return state.variables[name]
    return line.world.home if name == "HOME" else TEXT if name in ("!", "-") else ENV


def parameter(line: Line, piece: Parameter, subscript: str | None, operand: str, state: State) -> Value:
    value = variable(line, piece.name, state)
    operator = piece.operator
    if subscript not in (None, "@", "*"):
        evaluate(line, subscript or "", state, piece.start, piece.end)
    if operator == ":":
        evaluate(line, operand, state, piece.start, piece.end)
    if piece.prefix == "!" or operator in ("@", "=", ":=", "zsh["):
        line.unknown("zsh" if operator == "zsh[" else "evaluates", piece.start, piece.end)
        if "=" in operator:
            line.pending.append((piece.name, TEXT))
            return line.guess(operand, ENV)
        if operator == "@":
            line.hidden_code("".join(value), state, piece.start, piece.end)
        return variable(line, value, state) if piece.prefix and isinstance(value, str) else value
    if piece.prefix:
        return TOKEN
    if ENV in operand and operator[-1] == "?":
        line.unknown("environment", piece.start, piece.end)  # it is the error message
    if operand and re.search(r"\$\{?@|\[@\]", line.text[piece.start + 2 : piece.end]):
        return line.guess(operand, blur(*value, operand) + SPLIT)  # `"${x:-"$@"}"` is several words
    if piece.name == "PIPESTATUS":
        return TEXT + SPLIT if operator else TOKEN + SPLIT if subscript in ("@", "*") else value
    if subscript == "@" or piece.name == "@":
        # What looks like one value may be an array whose first element was set.
        unsure = operator or isinstance(value, str)
        if unsure and not ("".join(value).strip(MARKERS) and line.guess("every element", "")):
            return blur(*value, operand) + SPLIT
        return value
    if not isinstance(value, str):
        if not line.guess("bash's elements", ""):
            return blur(*value, operand)  # zsh counts from one, and takes `$array` for all of it
        return "".join(value[int(subscript or 0) :][:1]) if re.fullmatch("[0-9]{1,4}", subscript or "0") else value
    if subscript is not None or operator == "zsh:":
        return line.guess(value, blur(value, operand))
    return _edited(line, piece, value, operand) if operator else value


def _edited(line: Line, piece: Parameter, value: str, operand: str) -> str:
    operator = piece.operator
    if operator[-1] == "+":
        return line.guess(operand, blur(operand))
    if operator[-1] in "-?":
        return value if value and is_bounded(value) else line.guess(operand, blur(value, operand))
    if not is_known(value + operand) or len(value) > _MAX_EDITED:
        return blur(value, operand)
    literal = all(isinstance(inner, Text) and not inner.quoted for inner in piece.operand) or (
        len(piece.operand) == 1 and isinstance(piece.operand[0], Text) and piece.quoted
    )
    literal = literal and set(operand).isdisjoint("'\"\\~")
    if operator[0] in "#%" and literal and piece.end - piece.start == len(f"${{{piece.name}{operator}{operand}}}"):
        matches = globs.matcher(operand)
        lengths = range(len(value), -1, -1) if len(operator) == 2 else range(len(value) + 1)
        if operator[0] == "#":
            return next((value[n:] for n in lengths if matches(value[:n])), value)
        return next((value[: len(value) - n] for n in lengths if matches(value[len(value) - n :])), value)
    if operator in ("/", "//"):
        old, _, new = operand.partition("/")
        return line.guess(value.replace(old, new[:64], 1 if operator == "/" else 64) if old else value, TEXT)
    if operator == ":" and (bounds := re.fullmatch(r"([0-9]{1,4})(?::([0-9]{1,4}))?", operand)):
        return line.guess(value[int(bounds[1]) :][: int(bounds[2] or _MAX_EDITED)], TEXT)
    return line.guess(value.lower() if operator[0] == "," else value.upper() if operator[0] == "^" else value, TEXT)


def evaluate(line: Line, expression: str, state: State, start: int, end: int) -> None:
    """Arithmetic. Bash evaluates the text of each variable in it, and runs any substitution in a subscript there."""
    line.aborted = union(line.aborted, [state])
    names = dict.fromkeys(re.findall(rf"(?<![0-9#])[A-Za-z_][A-Za-z0-9_{TOKEN}]*", expression))
    fresh = re.match(r"\s*(\w+)\s*=\s*(?:0|[1-9][0-9]*)\s*(?:[,;]|$)", expression)
    texts = ["".join(variable(line, name, state)) for name in names if not (fresh and name == fresh[1])]
    if not is_bounded(expression) or not {"$", "`", "["}.isdisjoint(expression) or not all(map(_is_number, texts)):
        line.unknown("evaluates", start, end)
        for text in (expression, *texts):
            line.hidden_code(text, state, start, end)
    if re.search(r"\+\+|--|<<=|>>=|(?<![=!<>])=(?!=)", expression):
        # Elsewhere than at the start of `((`, an assignment may be skipped, fail, or be made in a child process.
        whole = ";" not in expression or line.text[max(start - 16, 0) : start].rstrip(" ").endswith("for")
        sure = fresh[1] if fresh and end and whole and line.text.startswith("((", start) else ""
        for name in names:
            old = state.text(name)
            stays_number = name == sure or old.replace(TOKEN, "0").isdigit()
            line.pending.append((name, TOKEN if stays_number else line.guess(old, TOKEN)))


def _is_number(text: str) -> bool:
    return not text.strip("0123456789 \n-" + TOKEN)
