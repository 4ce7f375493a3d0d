"""Reading and setting plain variables. Arrays, indirection and whatever evaluates a value are not followed."""

from __future__ import annotations

import re

from sekisho.analysis.attempt import CannotProve
from sekisho.analysis.builtins import FILE_TESTS, TERMINAL_SIZE, is_kept_by_the_shell
from sekisho.analysis.expansion import trimmed
from sekisho.analysis.prover.numbers import is_plain_number
from sekisho.analysis.prover.state import choices_of
from sekisho.effects.codes import Code
from sekisho.effects.variables import is_harmless, is_influential
from sekisho.programs.secret_names import names_secret
from sekisho.syntax.bash import nodes
from sekisho.syntax.words import (
    ANY_NUMBER,
    ANY_TEXT,
    FROM_ENVIRONMENT,
    Unknown,
    made_from,
    may_be_secret,
    may_split,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.analysis.prover.state import Choices, State
    from sekisho.effects.line import Line
    from sekisho.effects.parts import Part
    from sekisho.syntax.words import Word

# Bash keeps a number in each of these. In another shell they may be empty.
_NUMBERS = frozenset("RANDOM SRANDOM SECONDS LINENO PPID UID EUID BASHPID EPOCHSECONDS PIPESTATUS".split())
_SET_BY_A_MATCH = ("MATCH", "MBEGIN", "MEND", "match", "mbegin", "mend")  # In zsh, by `[[ a =~ b ]]`.
_DEFAULTS = ("-", ":-", "+", ":+", "?", ":?")
_PRESENCE_TESTS = FILE_TESTS | {"-n", "-z", "!", "=", "==", "!=", "", "-a", "-o"}
_EDITS = ("#", "##", "%", "%%", "/", "//", "/#", "/%", "^", "^^", ",", ",,")


def assign(line: Line, part: Part, state: State, name: str, values: Choices, export: bool = False) -> State:
    """Set a variable that outlasts the command."""
    check_assignable(part, state, name, values)
    if is_influential(name, line.world.environ):
        part.object(Code.ASSIGNMENT, name)
        line.needs_search = True  # The shell evaluates some of these.
        return state.after_change_of(name)
    if not is_harmless(name) and (export or name in state.process.exported):
        part.object(Code.ASSIGNMENT, name)
    elif is_harmless(name) and any(map(may_be_secret, values)):
        part.object(Code.ENVIRONMENT)  # A program quotes a locale or a zone that it does not know.
    return state.assign(name, values, export)


def check_assignable(part: Part, state: State, name: str, values: Choices) -> None:
    """End the proof unless the shell does nothing with the values but keep them."""
    is_evaluated = name in TERMINAL_SIZE and not all(is_plain_number(value, state) for value in values)
    if is_evaluated or is_kept_by_the_shell(name) or not (name.isascii() and name.isidentifier()):
        raise CannotProve(Code.EVALUATES, name, part.span)


def check_comparison(line: Line, part: Part, words: Sequence[Word]) -> None:
    """Tests such as `[[ $API_TOKEN == a* ]]` would spell a secret out, though none of them prints it.

    Only whether it is set may be asked, and only of the whole value: `-z "${API_TOKEN#a}"` is a comparison too.
    """
    if not any(map(may_be_secret, words)) or not any(map(names_secret, re.findall(r"\$\{?(\w+)", line.text))):
        return
    is_edited = re.search(r"\$\{\w+(?:[#%/^,]|:(?![-+?]))", line.text) is not None
    asks_if_set = all(word in _PRESENCE_TESTS or word == FROM_ENVIRONMENT for word in words)
    if is_edited or not asks_if_set:
        part.object(Code.ENVIRONMENT)


def after_match(state: State, words: list[Word]) -> State:
    """The state after `[[ ]]` has matched `words` against a regular expression."""
    for name in _SET_BY_A_MATCH:
        if name in state.variables:
            state = state.assign(name, (made_from(*words, *state.variables[name]),))
    return state


def variable(line: Line, name: str, state: State) -> Choices:
    if name in ("?", "$", "#"):
        return (ANY_NUMBER,)
    if name in _NUMBERS:
        return (ANY_NUMBER, "")
    if name.isdigit():
        return (_argument(name, state),)
    if name == "PWD":
        return (state.process.pwd or ANY_TEXT,)
    if name == "status" and name in state.variables:
        return choices_of([*state.variables[name], ANY_NUMBER])  # To zsh it is `$?`, whatever is assigned.
    if name in state.variables and name != "_":
        return state.variables[name]
    if name == "HOME":
        return (line.world.shell_home,)
    return (ANY_TEXT if name in ("!", "-") else FROM_ENVIRONMENT,)


def _argument(digits: str, state: State) -> Word:
    arguments = state.process.arguments
    if arguments is None or len(digits) > 1 or digits == "0" or any(map(may_split, arguments)):
        return made_from(*arguments or ())
    return arguments[int(digits)] if int(digits) < len(arguments) else ""


def is_all_arguments(piece: nodes.Expansion, state: State) -> bool:
    """Whether `piece` is a plain `"$@"`, in a shell whose arguments are known."""
    if not isinstance(piece, nodes.Parameter) or piece.name != "@" or not piece.quoted:
        return False
    arguments = state.process.arguments
    is_plain = not (piece.prefix or piece.operator) and piece.subscript is None
    return is_plain and arguments is not None and not any(map(may_split, arguments))


def parameter(line: Line, piece: nodes.Parameter, state: State) -> Choices:
    """Every value of `$name` or `${...}`."""
    operand = _literal(piece.operand)
    is_status = piece.name == "PIPESTATUS" and (_literal(piece.subscript or []) or "").isdigit()
    is_plain = piece.name not in ("@", "*") and piece.prefix != "!" and (piece.subscript is None or is_status)
    is_slice = piece.operator == ":" and re.fullmatch(r"[0-9]{1,9}(:[0-9]{1,9})?", operand or "")
    is_listed = is_slice or piece.operator in ("", *_DEFAULTS, *_EDITS)
    if operand is None or not (is_plain and is_listed):
        raise CannotProve(Code.UNPROVEN, line.text[piece.start : piece.end], line.span(piece.start, piece.end))
    values = variable(line, piece.name, state)
    if piece.prefix:  # The length of what the line has cut from a secret would tell what the cut has matched.
        is_cut_secret = piece.name in state.variables and any(map(may_be_secret, values))
        return (FROM_ENVIRONMENT if is_cut_secret else ANY_NUMBER,)
    if piece.operator in _DEFAULTS:
        return _with_default(values, piece, operand)
    return choices_of(_edited(value, piece, operand) for value in values) if piece.operator else values


def _literal(pieces: list[nodes.Piece]) -> str | None:
    texts = [piece.text for piece in pieces if isinstance(piece, nodes.Text)]
    return "".join(texts) if len(texts) == len(pieces) else None


def _with_default(values: Choices, piece: nodes.Parameter, operand: str) -> Choices:
    """`${name:-word}`, `${name:+word}` and `${name:?word}`."""
    plain = r"[\w./:@%+=, -]*" if piece.quoted else r"[\w./:@%+=,-]*"
    word = operand if re.fullmatch(plain, operand) else ANY_TEXT  # Quotes, `~` and globs work differently in there.
    if piece.operator.endswith("+"):
        return choices_of([word, ""])
    may_be_unset = any(isinstance(value, Unknown) or not value for value in values)
    return choices_of([*values, word]) if may_be_unset and piece.operator.endswith("-") else values


def _edited(value: Word, piece: nodes.Parameter, operand: str) -> Word:
    result = trimmed(value, piece, operand) if isinstance(value, str) else None
    return made_from(value) if result is None else result
