"""The builtins that change the shell's state or run code in it, as far as that can lead to a denied command or file."""

from __future__ import annotations

import re

from sekisho.analysis.builtins import (
    NUMBER_TESTS,
    PREFIXES,
    TERMINAL_SIZE,
    enter_directory,
    is_kept_by_the_shell,
    numeric_values,
    probe_tested_files,
)
from sekisho.analysis.flow import either
from sekisho.analysis.search.state import ANY_ARGUMENTS, as_arguments, union
from sekisho.analysis.search.values import LikelyExpansion, variable
from sekisho.effects.codes import Code
from sekisho.effects.variables import is_harmless, is_influential
from sekisho.programs.outputs import formatted
from sekisho.programs.run import Run
from sekisho.syntax.sketch import SPLIT, TEXT, blur, is_bounded
from sekisho.syntax.words import sketch_of, sketches_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sekisho.analysis.search.base import SearchBase
    from sekisho.analysis.search.state import Outcome, State, Value
    from sekisho.effects.parts import Part
    from sekisho.programs.arguments import Command
    from sekisho.syntax.words import Word

_STACK = "<pushd>"  # The directory stack is kept among the variables, under a name that none can have.


def assign(search: SearchBase, part: Part, state: State, name: str, value: Value, export: bool = False) -> State:
    """Set a variable that outlasts the command. Bash would evaluate a subscript in its name."""
    if not name.isidentifier():
        search.hidden_code(name, state)
        return state
    evaluate_assigned(search, state, name, value)
    if is_influential(name, search.world.environ):
        part.object(Code.ASSIGNMENT, name)
        state = state.after_change_of(name)
    elif (export or name in state.exported) and not is_harmless(name):
        part.object(Code.ASSIGNMENT, name)
    old = state.variables.get(name)
    if isinstance(old, tuple) and isinstance(value, str):
        value = (value, *old[1:])  # The other elements stay.
    return state.assign(name, value, export)


def evaluate_assigned(search: SearchBase, state: State, name: str, value: Value) -> None:
    """The shell evaluates what is assigned to some of its own variables."""
    if name in TERMINAL_SIZE or is_kept_by_the_shell(name) or is_influential(name, search.world.environ):
        LikelyExpansion(search, state).evaluate("".join(value))


def conditional(search: SearchBase, part: Part, words: list[Word], state: State) -> None:
    """`test` and `[[ ]]` evaluate a name after `-v`, and the latter also what it compares as numbers."""
    texts = sketches_of(words)
    for index, operator in enumerate(texts[:-1]):
        if operator in NUMBER_TESTS or operator in ("-v", "-R", "-t"):
            for side in (texts[index - 1], texts[index + 1]):
                LikelyExpansion(search, state).evaluate(side)
    probe_tested_files(search, part, words)


def _read_arguments(search: SearchBase, part: Part, state: State) -> Command:
    run = Run(search, part, state.process)
    run.apply()
    return run.command


def _change_directory(search: SearchBase, part: Part, state: State) -> Outcome:
    operands = sketches_of(_read_arguments(search, part, state).operands)
    moved, stack = state.assign("OLDPWD", state.pwd or TEXT), tuple(state.variables.get(_STACK, ()))
    if stack and part.argv == ["popd"]:
        operands, moved = [stack[-1]], moved.assign(_STACK, stack[:-1])
    elif part.argv[0] == "popd" or len(operands) > 1 or (part.argv[0] == "pushd" and not operands):
        return [moved.assign(_STACK, ()).at(None)], [state]
    elif part.argv[0] == "pushd":
        moved = moved.assign(_STACK, (*stack, state.pwd or TEXT))
    target = operands[0] if operands else "".join(variable(search, "HOME", state))
    if target == "-":
        target = state.text("OLDPWD", TEXT)
    if "CDPATH" in state.variables and not target.startswith(("/", ".")):
        target = search.guess(target, TEXT)
    places, may_stay = enter_directory(search, part, word_from(target), state.pwd)
    is_sure = not may_stay and part.argv[0] != "chdir"  # Bash has no `chdir`.
    return [moved.at(cwd, pwd) for cwd, pwd in places], [] if is_sure else [state]


def _declare(search: SearchBase, part: Part, state: State) -> Outcome:
    command = _read_arguments(search, part, state)
    before, exports = state, part.argv[0] == "export" or command.has("-x")
    for operand in sketches_of(command.operands):
        name, equals, text = operand.partition("=")
        value: Value = text
        if name.endswith("+") or not equals:
            name = name.removesuffix("+")
            value = "".join(variable(search, name, state)) + text
        if command.unlisted or text.startswith("("):  # Integers, references and arrays evaluate what they get.
            search.hidden_code(text, state)
        if text.startswith("(") and search.dares():
            value = tuple(text[1:-1].split())
        state = assign(search, part, state, name, value, exports)
        if part.argv[0] != "export":
            search.local_names.append(name)
    return [state], [] if part.argv[0] == "export" else [before]


def _unset(search: SearchBase, part: Part, state: State) -> Outcome:
    before = state
    for name in sketches_of(_read_arguments(search, part, state).operands):
        state = assign(search, part, state, name, search.guess("", blur(state.text(name))))
        state = state.copy()
        state.functions = {other: call for other, call in state.functions.items() if other != name}
    return [state], [before]


def _read(search: SearchBase, part: Part, state: State) -> Outcome:
    """`read`, `mapfile` and `getopts`. On the pass with guesses, each likely line of input is tried."""
    command = _read_arguments(search, part, state)
    default_name = "REPLY" if part.argv[0] == "read" else "MAPFILE"
    names = sketches_of([*command.values("-a"), *command.operands]) or [default_name]
    text = search.likely_input(part.feed)
    for name in names:
        state = assign(search, part, state, name, blur(text or "", state.text(name)))
    if not (text and search.dares()):
        return either(state)
    if command.has("-a") or part.argv[0] != "read":
        return either(state.assign(names[0], tuple(text.split() if command.has("-a") else text.splitlines())))
    ends, separator = [], state.text("IFS").strip()[:1] or None
    for row in dict.fromkeys(text.splitlines()):
        search.spend(1)
        ends.append(state.copy())
        ends[-1].variables = state.variables | dict(zip(names, row.split(separator, len(names) - 1), strict=False))
    return ends, [state]


def _printf(search: SearchBase, part: Part, state: State) -> Outcome:
    """`printf -v name` assigns what it would print."""
    texts = sketches_of(_read_arguments(search, part, state).operands)
    names = []
    while texts and texts[0].startswith("-v"):
        option = texts.pop(0)
        names.append(option[2:] or (texts.pop(0) if texts else ""))
    for name in names:
        search.spend(len(texts) // 16)
        state = assign(search, part, state, name, search.guess(formatted(texts) or "", blur(*texts)))
    layout, *values = (texts[1:] if texts[:1] == ["--"] else texts) or [""]
    for value in numeric_values(layout, values, bool(part.globs)):  # zsh evaluates these.
        LikelyExpansion(search, state).evaluate(sketch_of(value))
    return either(state)


def _test(search: SearchBase, part: Part, state: State) -> Outcome:
    conditional(search, part, part.argv[1:], state)
    return either(state)


def _let(search: SearchBase, part: Part, state: State) -> Outcome:
    expansion = LikelyExpansion(search, state)
    for expression in part.sketch[1:]:
        expansion.evaluate(expression)
    return either(expansion.applied_to(state))


def _set(search: SearchBase, part: Part, state: State) -> Outcome:
    texts = part.sketch[1:]
    while texts and texts[0] != "--" and texts[0].startswith(("-", "+")):
        option = texts.pop(0)
        name = texts.pop(0) if option.endswith("o") and texts else ""
        if option[1:].strip("euEoxv") or name not in ("", "errexit", "nounset", "pipefail", "xtrace", "errtrace"):
            part.object(Code.OPTION, f"{option} {name}".strip())
            state = state.after_change_of(f"set {option}")
    if texts:
        state = state.assign("@", as_arguments(part, texts[1:] if texts[0] == "--" else texts))
    return [state], []


def _shift(search: SearchBase, part: Part, state: State) -> Outcome:
    arguments = state.variables.get("@", ANY_ARGUMENTS)
    count = " ".join(part.sketch[1:]) or "1"
    is_sure = re.fullmatch("[0-9]{1,4}", count) and SPLIT not in "".join(arguments)
    return [state.assign("@", tuple(arguments[int(count) :]) if is_sure else (blur(*arguments) + SPLIT,))], [state]


def _leave(search: SearchBase, part: Part, state: State) -> Outcome:
    _let(search, part, state)  # zsh evaluates the argument.
    if part.argv[0] == "exit" and len(part.argv) <= 2 and part.argv[-1] != "--help":
        return [], []
    search.left_early = union(search.left_early, [state])
    return either(state)


def _eval(search: SearchBase, part: Part, state: State) -> Outcome:
    text = " ".join(part.sketch[2:] if part.argv[1:2] == ["--"] else part.sketch[1:])
    succeeded, failed = search.script(part, text, state)
    if not is_bounded(text):
        part.object(Code.UNKNOWN_SCRIPT)
        return either(state.without_variables())
    return union(succeeded, search.left_early), union(failed, search.left_early)


def _source(search: SearchBase, part: Part, state: State) -> Outcome:
    """The script may change any variable, but most likely leaves ours alone."""
    _read_arguments(search, part, state)
    return either(state if state.variables and search.dares() else state.without_variables())


def _defer(search: SearchBase, part: Part, state: State) -> Outcome:
    """`trap` and `alias` store text for the shell to run later."""
    for text in part.sketch[1:]:
        if not text.startswith("-") and not re.fullmatch(r"[A-Z0-9]+", text):
            code = text.partition("=")[2] + " " + TEXT if part.argv[0] == "alias" else text
            search.script(part, code, state)
            search.script(part, code, state.without_variables().at(None))  # By then, anything may have changed.
    return either(state)


def _prefix(search: SearchBase, part: Part, state: State) -> Outcome:
    """`command`, `builtin`, `time` and zsh's modifiers. Whether they change this shell depends on the shell."""
    argv = part.argv[1:]
    while argv and argv[0] in ("-p", "--"):
        argv = argv[1:]
    if not argv or sketches_of(argv)[0].startswith("-"):
        _read_arguments(search, part, state)
        return either(state)
    if argv[0] in state.functions:
        search.start_command(part, argv, state.process)
    ends = union([state], union(*search.run_in_shell(part, argv, state)))
    return ends, ends


def _reconfigure(search: SearchBase, part: Part, state: State) -> Outcome:
    return either(state.after_change_of(part.sketch[0]))


BUILTINS: dict[Word, Callable[[SearchBase, Part, State], Outcome]] = {
    **dict.fromkeys(("cd", "chdir", "pushd", "popd"), _change_directory),
    **dict.fromkeys(("export", "declare", "typeset", "local", "readonly"), _declare),
    **dict.fromkeys(("read", "mapfile", "readarray", "getopts"), _read),
    **dict.fromkeys(("test", "["), _test),
    **dict.fromkeys(("exit", "return", "break", "continue"), _leave),
    **dict.fromkeys(("source", "."), _source),
    **dict.fromkeys(("trap", "alias"), _defer),
    **dict.fromkeys(PREFIXES, _prefix),
    **dict.fromkeys(("shopt", "setopt", "unsetopt", "hash", "enable"), _reconfigure),
    "unset": _unset,
    "printf": _printf,
    "let": _let,
    "set": _set,
    "shift": _shift,
    "eval": _eval,
}
