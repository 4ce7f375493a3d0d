"""The builtins that the prover follows.

Any other that changes the shell, such as `eval` or `declare`, ends the proof.
"""

from __future__ import annotations

import re
from itertools import pairwise

from sekisho.analysis.attempt import CannotProve
from sekisho.analysis.builtins import (
    FILE_TESTS,
    NUMBER_TESTS,
    PREFIXES,
    STATEFUL,
    enter_directory,
    numeric_values,
    probe_tested_files,
)
from sekisho.analysis.flow import either
from sekisho.analysis.prover.numbers import is_plain_number
from sekisho.analysis.prover.state import UNSET, one_of
from sekisho.analysis.prover.variables import assign, check_comparison, variable
from sekisho.effects.codes import Code
from sekisho.effects.parts import READ_ONLY
from sekisho.programs.run import Run
from sekisho.syntax.words import (
    ANY_TEXT,
    Unknown,
    all_known,
    is_unbounded,
    made_from,
    may_be_option,
    may_be_secret,
    may_split,
    sketch_of,
    word_from,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from sekisho.analysis.prover.state import Outcome, State
    from sekisho.effects.line import Line
    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command
    from sekisho.syntax.words import Word

_COMPARISONS = NUMBER_TESTS | {"=", "==", "!=", "<", ">", "-nt", "-ot", "-ef"}
_EVALUATING_TESTS = ("-v", "-R")  # Bash evaluates a subscript in the name after these.
_TAKE_NAMES = ("export", "unset", "read")  # What a glob matches is not sure enough to name a variable.
_SAFE_SETTINGS = r"(?:[-+][euE]+ |[-+][euE]*o (?:errexit|nounset|pipefail|errtrace) )+"
_TRACING_SETTINGS = r"(?:[-+][euExv]+ |[-+][euExv]*o (?:errexit|nounset|pipefail|xtrace) )+"


def run_builtin(line: Line, part: Part, state: State) -> Outcome:
    """Follow one of the `STATEFUL` builtins."""
    follow = _FOLLOWED.get(part.argv[0])
    if follow is None or (part.globs and part.argv[0] in _TAKE_NAMES):
        raise _unfollowed(part)
    return follow(line, part, state)


def _unfollowed(part: Part) -> CannotProve:
    return CannotProve(Code.UNPROVEN, " ".join(part.sketch[:2]), part.span)


def _read_arguments(line: Line, part: Part, state: State) -> Command:
    """Describe the builtin with its entry. An argument that the entry does not explain ends the proof."""
    run = Run(line, part, state.process)
    run.apply()
    if run.command.unlisted:
        raise _unfollowed(part)
    return run.command


def _change_directory(line: Line, part: Part, state: State) -> Outcome:
    operands = _read_arguments(line, part, state).operands
    stack, here = state.stack, state.process.pwd or ANY_TEXT
    if part.argv == ["popd"] and stack:
        operands, stack = [stack[-1]], stack[:-1]
    elif part.argv[0] == "pushd" and len(operands) == 1:
        stack = (*stack, here)
    elif part.argv[0] != "cd" or len(operands) > 1:
        raise _unfollowed(part)
    target = operands[0] if operands else one_of(variable(line, "HOME", state))
    if target == "-":
        target = one_of(state.variables.get("OLDPWD", (ANY_TEXT,)))
    places, may_stay = enter_directory(line, part, target, state.process.pwd)
    moved = state.assign("OLDPWD", (here,))
    succeeded = [moved.at(cwd, pwd, stack) for cwd, pwd in places]
    if not target:
        succeeded.append(state)  # Shells differ in whether `cd ""` counts as a move.
    failed = [state] if may_stay else []
    if part.argv[0] != "cd" or "-" in part.argv:
        failed += succeeded  # These print the new directory, and fail after the move if they cannot.
    return succeeded, failed


def _export(line: Line, part: Part, state: State) -> Outcome:
    command = _read_arguments(line, part, state)
    if command.options:
        raise _unfollowed(part)
    if not command.operands:
        part.object(Code.ENVIRONMENT)
    for operand in command.operands:
        name, equals, value = sketch_of(operand).partition("=")
        if may_split(operand) or value.startswith("("):
            raise _unfollowed(part)
        values = (word_from(value),) if equals else variable(line, name, state)
        state = assign(line, part, state, name, values, export=True)
    return [state], []


def _unset(line: Line, part: Part, state: State) -> Outcome:
    command = _read_arguments(line, part, state)
    if command.has("-f"):
        raise _unfollowed(part)
    for name in command.operands:
        state = assign(line, part, state, sketch_of(name), ("",)).without(sketch_of(name))
    return either(state)


def _read(line: Line, part: Part, state: State) -> Outcome:
    """The variables may keep their old values, as when the input cannot be opened."""
    command = _read_arguments(line, part, state)
    if not command.option_names <= {"-r", "-d"}:
        raise _unfollowed(part)
    line.needs_search = True  # The search guesses what is read.
    for name in map(sketch_of, command.operands or ["REPLY"]):
        old = [value for value in state.variables.get(name, ()) if value is not UNSET]
        state = assign(line, part, state, name, (made_from(*old),))
    return either(state)


def _printf(line: Line, part: Part, state: State) -> Outcome:
    """`-v` and `%n` assign, and zsh evaluates the values for numeric fields."""
    words = _read_arguments(line, part, state).operands
    if words[:1] == ["--"]:
        words = words[1:]
    if not words:
        return either(state)
    layout = sketch_of(words[0])
    if is_unbounded(words[0]) or layout.startswith("-v") or re.search(r"%[-+ #0-9.*$hlLjzt']*n", layout):
        raise _unfollowed(part)
    if part.globs and layout not in part.written:
        raise _unfollowed(part)  # Another name could become the format.
    if not all(is_plain_number(word, state) for word in numeric_values(layout, words[1:], bool(part.globs))):
        raise CannotProve(Code.ZSH, "printf", part.span)
    return either(state)


def _test(line: Line, part: Part, state: State) -> Outcome:
    """An unknown word is safe only where it cannot become `-v` with a subscript after it."""
    _read_arguments(line, part, state)
    words = part.argv[1:-1] if part.argv[0] == "[" else part.argv[1:]
    while words[:1] == ["!"] and len(words) > 1:
        words = words[1:]
    is_comparison = len(words) == 1 or (len(words) == 3 and words[1] in _COMPARISONS)
    is_unary = len(words) == 2 and (words[0] in FILE_TESTS or words[0] in ("-n", "-z"))
    may_hide_operator = any(may_be_option(word_from(sketch_of(word).removeprefix("-"))) for word in words[:-1])
    if any(map(may_split, words)) or (may_hide_operator and not is_comparison):
        raise CannotProve(Code.UNKNOWN_ARGUMENT, "", part.span)
    fits_any_word = (is_comparison or is_unary) and NUMBER_TESTS.isdisjoint(words)
    if any(map(may_be_secret, words)) and not fits_any_word:
        part.object(Code.ENVIRONMENT)  # The error for a word that does not fit quotes it.
    if part.globs and any(word in ("-t", *_EVALUATING_TESTS) for word in words):
        raise _unfollowed(part)  # Any of the names could come to stand after it.
    _check_operands(line, part, words, state)
    return either(state)


def double_brackets(line: Line, part: Part, words: Sequence[Word], state: State) -> None:
    """`[[ ]]` evaluates what it compares as numbers, so those must be plain numbers."""
    for index, word in enumerate(words[:-1]):
        if word in NUMBER_TESTS and not all(is_plain_number(words[index + step], state) for step in (-1, 1)):
            raise CannotProve(Code.EVALUATES, part.source, part.span)
    _check_operands(line, part, words, state)
    part.vouch(READ_ONLY)


def _check_operands(line: Line, part: Part, words: Sequence[Word], state: State) -> None:
    for word, operand in pairwise(words):
        is_odd_name = word in _EVALUATING_TESTS and (isinstance(operand, Unknown) or not operand.isidentifier())
        if is_odd_name or (word == "-t" and not is_plain_number(operand, state)):
            raise CannotProve(Code.EVALUATES, sketch_of(operand), part.span)
        if word == "-o" and may_be_secret(operand):
            part.object(Code.ENVIRONMENT)  # zsh quotes the name of an option that it does not know.
    check_comparison(line, part, words)
    probe_tested_files(line, part, words)


def _set(line: Line, part: Part, state: State) -> Outcome:
    """The options that only make the shell stop earlier are harmless. Tracing prints every value."""
    if part.argv[1:2] == ["--"] and not part.globs:
        part.vouch(READ_ONLY)
        return [state.with_arguments([ANY_TEXT, *part.argv[2:]])], []
    options = "".join(word + " " for word in all_known(part.argv[1:]) or [])
    if re.fullmatch(_SAFE_SETTINGS, options):
        part.vouch(READ_ONLY)
    elif re.fullmatch(_TRACING_SETTINGS, options):
        part.object(Code.OPTION, options.strip())
    else:
        raise _unfollowed(part)
    return [state], []


def _leave(line: Line, part: Part, state: State) -> Outcome:
    """`exit`, `break` and `continue`. Outside a loop the last two only fail, so the line may go on."""
    if len(part.argv) > 2 or not all(is_plain_number(word, state) for word in part.argv[1:]):
        raise _unfollowed(part)  # zsh evaluates the argument.
    part.vouch(READ_ONLY)
    return ([], []) if part.argv[0] == "exit" else either(state)


def _source(line: Line, part: Part, state: State) -> Outcome:
    """It needs an exact rule. Whoever gave that trusts the script, but we no longer know any variable."""
    _read_arguments(line, part, state)
    return either(state.without_variables())


def _prefix(line: Line, part: Part, state: State) -> Outcome:
    """`command`, `time` and their kin are wrappers, unless they start a builtin that changes this shell."""
    first = len(line.parts)
    Run(line, part, state.process).apply()
    if any(started.parent is part and started.argv[0] in STATEFUL for started in line.parts[first:]):
        raise _unfollowed(part)
    return either(state)


_FOLLOWED: dict[Word, Callable[[Line, Part, State], Outcome]] = {
    **dict.fromkeys(("cd", "pushd", "popd"), _change_directory),
    **dict.fromkeys(("test", "["), _test),
    **dict.fromkeys(("exit", "break", "continue"), _leave),
    **dict.fromkeys(("source", "."), _source),
    **dict.fromkeys(PREFIXES, _prefix),
    "export": _export,
    "unset": _unset,
    "read": _read,
    "printf": _printf,
    "set": _set,
}
