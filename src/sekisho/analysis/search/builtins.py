"""The builtins that change the shell's state, or run code in it."""

from __future__ import annotations

import re

from sekisho.analysis.search.outputs import fed_text
from sekisho.analysis.search.parameters import evaluate, variable
from sekisho.analysis.search.simple import assign
from sekisho.analysis.search.state import MAX_STATES, union
from sekisho.disk.world import join
from sekisho.effects.model import LIST, OPEN, PROBE
from sekisho.programs.run import Run
from sekisho.syntax.words import ENV, SPLIT, TEXT, blur, is_bounded, is_known, may_be_option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sekisho.analysis.search.line import Line
    from sekisho.analysis.search.state import Outcome, State
    from sekisho.effects.model import Part
    from sekisho.programs.arguments import Command
    from sekisho.syntax.bash.nodes import Test

_STACK = "<pushd>"  # the directory stack, kept among the variables under a name that none can have
_FILE_TESTS = frozenset("-" + letter for letter in "bcdefghkprsuwxGLNOS")
_NUMBER_TESTS = frozenset("-eq -ne -lt -le -gt -ge".split())
_COMPARISONS = _NUMBER_TESTS | {"=", "==", "!=", "<", ">", "-nt", "-ot", "-ef"}


def _either(state: State) -> Outcome:
    same = [state]
    return same, same


def _read_arguments(line: Line, part: Part, state: State) -> Command:
    Run(line, part, state).apply()
    assert part.command
    return part.command


def _name(line: Line, part: Part, state: State, name: str) -> bool:
    """Whether `name` is a plain variable name. Bash would evaluate a subscript in any other."""
    if name.isascii() and name.isidentifier():
        return True
    part.doubt("evaluates", name)
    line.hidden_code(name, state, 0, 0)
    return False


def _cd(line: Line, part: Part, state: State) -> Outcome:
    command = _read_arguments(line, part, state)
    operands = command.operands
    before, stack = state, tuple(state.variables.get(_STACK, ()))
    if stack and part.argv == ["popd"]:
        operands, state = [stack[-1]], state.assign(_STACK, stack[:-1])
    elif part.argv[0] == "popd" or len(operands) > 1 or (part.argv[0] == "pushd" and not operands):
        return [state.assign(_STACK, ()).assign("OLDPWD", TEXT).at(None)], [state]
    elif part.argv[0] == "pushd":
        state = state.assign(_STACK, (*stack, state.pwd or TEXT))
    target = operands[0] if operands else "".join(variable(line, "HOME", state))
    if target == "-":
        target = state.text("OLDPWD", TEXT)
    searched = target[:1] not in ("/", ".") and ("CDPATH" in line.world.environ or "CDPATH" in state.variables)
    if command.unlisted or target[:1] == "+" or searched:
        target = line.guess(target, TEXT)
    file = line.file(part, LIST, target, state.cwd)
    moved = state.assign("OLDPWD", state.pwd or TEXT)
    if file is None or file.vague or not is_known(target):
        return [moved.assign(_STACK, ()).at(None)] if target else [moved, state], [before]
    spelled = join(state.pwd or "/", line.world.portable(target))
    # By default `..` undoes a link in the spelling; with -P, or if that finds nothing, it is the real parent.
    ends = [moved.at(line.world.real(spelled) if state.pwd != state.cwd or ".." in target else file.path, spelled)]
    if ends[0].cwd != file.path or (command.options and spelled != file.path):
        line.file(part, LIST, spelled, "/")
        ends.append(moved.at(file.path))
    line.looks()
    disturbed = line.planned and any(map(line.replaces, file.trail))
    sure = len(ends) == 1 and line.world.can_enter(file.path) and not disturbed and ".." not in target.lstrip("./")
    return ends, [] if sure and part.argv[0] != "chdir" else [before]  # bash has no `chdir`


def _declare(line: Line, part: Part, state: State) -> Outcome:
    command = _read_arguments(line, part, state)
    before = state
    if not command.operands:
        part.refuse("environment")
    for operand in command.operands:
        name, equals, value = operand.partition("=")
        bare = name.removesuffix("+")
        if not _name(line, part, state, bare):
            state = state.forget()
            continue
        if (
            command.unlisted
            or value[:1] == "("
            or (not is_bounded(value) and isinstance(state.variables.get(bare), tuple))
        ):
            part.doubt("evaluates", operand)  # integers, references and arrays evaluate what they are given
            line.hidden_code(value, state, 0, 0)
            state = state.taint(bare)
        elif SPLIT in value:
            part.refuse("unknown-argument")  # it may bring further assignments
        exports = part.argv[0] == "export" or command.has("-x")
        if not equals and not exports:
            part.refuse("environment")  # zsh prints the variable
        old = "".join(variable(line, bare, state)) if bare != name or not equals else ""
        is_array = value[:1] == "(" and line.guess("its items", "")
        state = assign(line, part, state, bare, tuple(value[1:-1].split()) if is_array else old + value, exports)
        if part.argv[0] == "readonly" or command.has("-r") or (not equals and not exports):
            state = state.taint(bare)  # later assignments may fail
        if part.argv[0] != "export":
            line.local.append(bare)
    return [state], [] if part.argv[0] == "export" else [before]


def _unset(line: Line, part: Part, state: State) -> Outcome:
    command = _read_arguments(line, part, state)
    for name in command.operands:
        if name in state.functions:
            state = state.taint(name)
        elif _name(line, part, state, name):
            state = assign(line, part, state, name, line.guess("", blur(state.text(name))))
    return _either(state)


def _read(line: Line, part: Part, state: State) -> Outcome:
    command = _read_arguments(line, part, state)
    names = [*command.values("-a"), *command.operands] or ["REPLY"]
    if part.argv[0] != "read":
        names += ["MAPFILE", "OPTARG"]
    text = fed_text(line, part.feed)
    unknown = state
    for name in names:
        if _name(line, part, state, name):
            unknown = assign(line, part, unknown, name, blur(text or "", state.text(name)))
    if not (text and line.guess("known lines", "")):
        return _either(unknown)
    if command.has("-a") or part.argv[0] != "read":
        return _either(unknown.assign(names[0], tuple(text.split() if command.has("-a") else text.splitlines())))
    ends = []
    for row in text.splitlines()[: MAX_STATES // 2]:
        ends.append(unknown.copy())
        ends[-1].variables = unknown.variables | dict(zip(names, row.split(None, len(names) - 1), strict=False))
    return ends, [unknown]


def _printf(line: Line, part: Part, state: State) -> Outcome:
    arguments = _read_arguments(line, part, state).operands
    rest = arguments
    while rest and rest[0][:2] == "-v":
        name, rest = rest[0][2:] or "".join(rest[1:2]), rest[1 if rest[0][2:] else 2 :]
        line.spend(len(arguments) // 16)
        if _name(line, part, state, name):
            state = assign(line, part, state, name, line.guess(arguments[-1], blur(*arguments, state.text(name))))
    form = "".join(rest[1:2] if rest[:1] == ["--"] else rest[:1])
    if not is_bounded(form) or re.search(r"%[-+ #0-9.*hlL']*n", form):
        part.refuse("unknown-argument")  # the format could be `-v` or hold `%n`, which both assign
        return _either(state.forget())
    if re.search(r"%[-+ #0-9.]*[*diouxXeEfgG]", form) and any("[" in value for value in arguments[1:]):
        part.doubt("zsh", "printf")  # zsh evaluates numeric arguments
    return _either(state)


def _test(line: Line, part: Part, state: State) -> Outcome:
    values = part.argv[1:-1] if part.argv[0] == "[" else part.argv[1:]
    while values[:1] == ["!"] and len(values) > 1:
        values = values[1:]
    # An unknown word is safe only where it cannot become `-v` with a subscript after it.
    shaped = len(values) == 1 or (len(values) == 3 and values[1] in _COMPARISONS)
    unary = len(values) == 2 and (values[0] in _FILE_TESTS or values[0] in ("-n", "-z"))
    words = "".join(values)
    if SPLIT in words or (not shaped and any(may_be_option(value.removeprefix("-") or "-") for value in values[:-1])):
        part.refuse("unknown-argument")
    elif ENV in words and not (_NUMBER_TESTS.isdisjoint(values) and (shaped or unary)):
        part.refuse("environment")  # the error for a word that does not fit quotes it
    conditional(line, part, values, state, None)
    return _either(state)


def conditional(line: Line, part: Part, values: list[str], state: State, node: Test | None) -> None:
    """The operands of `test`, or of the `[[ ]]` in `node`, which evaluates those it compares as numbers."""
    for index, operator in enumerate(values[:-1]):
        operand = values[index + 1]
        if operator in ("-v", "-R"):
            _name(line, part, state, operand)
        elif operator in _FILE_TESTS:
            line.file(part, PROBE, operand, state.cwd)
        elif node and (operator in _NUMBER_TESTS or operator == "-t"):
            for side in values[max(index - 1, 0) : index] * (operator != "-t") + [operand]:
                evaluate(line, side, state, node.start, node.end)


def _let(line: Line, part: Part, state: State) -> Outcome:
    for expression in part.argv[1:]:
        evaluate(line, expression, state, 0, 0)
    return _either(state)


def _set(line: Line, part: Part, state: State) -> Outcome:
    words = part.argv[1:]
    if not words:
        part.refuse("environment")
    while words and words[0] != "--" and (words[0][:1] in ("-", "+") or may_be_option(words[0])):
        option = words.pop(0)
        name = words.pop(0) if option[-1] == "o" and words else "errexit"
        if option[1:].strip("euEo") or name not in ("errexit", "nounset", "pipefail", "errtrace") or len(option) < 2:
            part.refuse("option", option)
            if (
                option[1:].strip("euEoxv")
                or name not in ("errexit", "nounset", "pipefail", "xtrace")
                or len(option) < 2
            ):
                state = state.taint(f"set {option}")
    if words:
        state = state.assign("@", tuple(words[1:] if words[0] == "--" else words))
    return [state], []


def _shift(line: Line, part: Part, state: State) -> Outcome:
    arguments = state.variables.get("@", (TEXT + SPLIT,))
    count = " ".join(part.argv[1:2] or "1")
    if ENV in "".join(part.argv):
        part.refuse("environment")  # the error quotes it
    sure = re.fullmatch("[0-9]{1,4}", count) and len(part.argv) <= 2 and SPLIT not in "".join(arguments)
    return [state.assign("@", tuple(arguments[int(count) :]) if sure else (blur(*arguments) + SPLIT,))], [state]


def _leave(line: Line, part: Part, state: State) -> Outcome:
    for value in part.argv[1:]:
        evaluate(line, value, state, 0, 0)  # zsh does
    if part.argv[0] == "exit" and len(part.argv) <= 2 and part.argv[-1] != "--help":
        return [], []
    line.escaped = union(line.escaped, [state])
    return _either(state)


def _eval(line: Line, part: Part, state: State) -> Outcome:
    text = " ".join(part.argv[2:] if part.argv[1:2] == ["--"] else part.argv[1:])
    part.exact, part.relay = True, OPEN
    outcome = line.script(part, text, state)
    if is_bounded(text):
        return union(outcome[0], line.escaped), union(outcome[1], line.escaped)  # a stray `continue` ends it in zsh
    part.refuse("unknown-script")
    return _either(state.forget())


def _source(line: Line, part: Part, state: State) -> Outcome:
    _read_arguments(line, part, state)
    return _either(state.forget())


def _defer(line: Line, part: Part, state: State) -> Outcome:
    """`trap` and `alias` store text for the shell to run later."""
    part.refuse("program", part.argv[0])
    for value in part.argv[1:]:
        if value[:1] != "-" and not re.fullmatch(r"[A-Z0-9]+", value):
            text = value.partition("=")[2] + " " + TEXT if part.argv[0] == "alias" else value
            line.script(part, text, state)
            line.script(part, text, state.forget().at(None))  # by then, anything may have changed
    at_exit = part.argv[0] == "trap" and set(part.argv[2:]) <= {"EXIT", "0", "INT", "TERM", "HUP"}
    return _either(state if at_exit else state.taint(part.argv[0]))


def _prefix(line: Line, part: Part, state: State) -> Outcome:
    """`command`, `builtin`, `time` and zsh's modifiers. Whether they change this shell depends on the shell."""
    argv = part.argv[1:]
    while argv and argv[0] in ("-p", "--"):
        argv = argv[1:]
    if not argv or argv[0][:1] == "-":
        Run(line, part, state).apply()
        return _either(state)
    part.relay = OPEN
    if argv[0] in state.functions:
        line.spawn(part, argv, state)
    ends = union([state], union(*line.spawn(part, argv, state, in_shell=True)))
    return ends, ends


def _reconfigure(line: Line, part: Part, state: State) -> Outcome:
    part.refuse("program", part.argv[0])
    return _either(state.taint(part.argv[0]))


BUILTINS: dict[str, Callable[[Line, Part, State], Outcome]] = {
    name: function
    for names, function in {
        "cd chdir pushd popd": _cd,
        "export declare typeset local readonly": _declare,
        "unset": _unset,
        "read mapfile readarray getopts": _read,
        "printf": _printf,
        "test [": _test,
        "let": _let,
        "set": _set,
        "shift": _shift,
        "exit return break continue": _leave,
        "eval": _eval,
        "source .": _source,
        "trap alias": _defer,
        "command builtin time noglob nocorrect": _prefix,
        "shopt setopt unsetopt hash enable": _reconfigure,
    }.items()
    for name in names.split()
}
