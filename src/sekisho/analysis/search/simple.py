"""One simple command: its assignments, words and redirects, and who takes it from there."""

from __future__ import annotations

import re

from sekisho.analysis.search import expand
from sekisho.analysis.search.parameters import evaluate, variable
from sekisho.analysis.search.state import is_harmless, is_influential, union
from sekisho.disk import globs
from sekisho.disk.world import is_under
from sekisho.effects.model import LIST, READ, READ_ONLY, WRITE, Feed
from sekisho.programs.run import Run
from sekisho.syntax.words import ENV, SPLIT, TEXT, blur, is_bounded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.analysis.search.follow import Follower
    from sekisho.analysis.search.line import Line
    from sekisho.analysis.search.state import Outcome, State, Value
    from sekisho.effects.model import Part
    from sekisho.syntax.bash.nodes import Assignment, Redirect, Simple

# Builtins that change the shell's state or run code in it. Each has a function in `builtins.py`.
STATEFUL = frozenset(
    """cd chdir pushd popd export declare typeset local readonly unset read mapfile readarray getopts printf test [ let
    set shift exit return break continue eval source . trap alias command builtin time noglob nocorrect
    shopt setopt unsetopt hash enable""".split()
)


def simple(line: Follower, node: Simple, state: State) -> Outcome:
    line.spend(1 + len(state.variables) // 16 if state.variables else 1)
    if node.expands or node.assignments:
        return _expanding(line, node, state)
    span = (node.start, node.end) if line.shift == 0 else line.span(node.start, node.end)
    part = line.add(node.words.copy(), span, state.cwd)  # type: ignore[arg-type]
    return _finish(line, node, part, state, state, None)


def _expanding(line: Follower, node: Simple, state: State) -> Outcome:
    first = len(line.parts)
    argv: list[str] = []
    patterns: list[str] = []
    for word in node.words:
        if isinstance(word, str):
            argv.append(word)
        else:
            argv += expand.fields(line, word, state, patterns)
    inner = state
    values: list[tuple[str, Value]] = []
    for assignment in node.assignments:
        line.spend(len(values) // 16)
        values.append((assignment.name, _assigned(line, assignment, inner)))
        inner = inner.assign(*values[-1], export=bool(argv))
    sources = line.parts[first:]
    part = line.add(argv, line.span(node.start, node.end), state.cwd)
    part.sources, part.globs = sources, patterns
    if node.expands:
        part.written = [word if isinstance(word, str) else expand.written(word, line.text) for word in node.words]
        part.literal = state.variables.keys() <= {"OLDPWD"}
    if not values:
        return _finish(line, node, part, state, state, None)
    part.assignments = [f"{name}={value if isinstance(value, str) else ' '.join(value)}" for name, value in values]
    if not argv:
        inner = state
        for name, value in values:
            inner = assign(line, part, inner, name, value)
        return _finish(line, node, part, inner, inner, state if node.redirects else None)
    for name, value in values:
        if not is_harmless(name) and (name, argv[0]) != ("IFS", "read"):
            part.refuse("assignment", name)
        elif ENV in value:
            part.refuse("environment")  # a program quotes a locale or a zone that it does not know
    succeeded, failed = _finish(line, node, part, state, inner, None)
    return [_withdrawn(end, state, values) for end in succeeded], [_withdrawn(end, state, values) for end in failed]


def _finish(line: Follower, node: Simple, part: Part, outer: State, inner: State, before: State | None) -> Outcome:
    """Redirects are read in the `outer` state, and the command runs in the `inner` one, with its own assignments."""
    part.source = line.text[node.start : node.end]
    if node.redirects:
        redirect(line, part, node.redirects, outer)
    if part.argv:
        outcome = dispatch(line, part, inner, True)
        if part.globs and part.nature == READ_ONLY and not part.files:
            list_globbed(line, part, part.globs, outer)
    else:
        outcome = [inner], [inner] if part.sources or not part.assignments else []
    if node.redirects and (before or outcome[1] != [outer]):
        outcome = outcome[0], union(outcome[1], [before or outer])  # a redirect that fails stops the command
    if part.files and (part.noisy or (part.argv and part.argv[0] == "tee")):
        for file in part.files:
            if file.access == WRITE:
                line.writers[file.path] = part
    if line.pending:
        pending = line.pending.copy()
        outcome = [settle(line, end, pending) for end in outcome[0]], [settle(line, end, pending) for end in outcome[1]]
    line.last = part
    return outcome


def list_globbed(line: Line, part: Part, patterns: Sequence[str], state: State) -> None:
    """A glob shows the names in its folder even if nothing opens them: `echo ../*` is `ls ..`."""
    for pattern in patterns:
        names = pattern.split("/")
        fixed = next(n for n, name in enumerate(names) if globs.has_wildcard(name) or n + 1 == len(names))
        folder = globs.unescape("/".join(names[:fixed])) or ("/" if pattern[0] == "/" else ".")
        if not is_under(line.world.real(folder, state.cwd or "/"), line.start):
            line.file(part, LIST, folder, state.cwd)


def dispatch(line: Line, part: Part, state: State, in_shell: bool) -> Outcome:
    name = part.argv[0]
    if in_shell and name in state.functions:
        arguments = state.variables.get("@", (TEXT + SPLIT,))
        ends = union(*state.functions[name](state.assign("@", tuple(part.argv[1:]))))
        ends = [end.assign("@", arguments) for end in ends]
        return ends, ends
    if state.tainted:
        part.doubt("tainted", state.tainted)
    if part.feed and part.feed.text and ENV in part.feed.text:
        part.refuse("environment")
    if in_shell and name in STATEFUL:
        import sekisho.analysis.search.builtins as builtins

        return builtins.BUILTINS[name](line, part, state)
    Run(line, part, state).apply()
    same = [state]
    return same, same


def assign(line: Line, part: Part, state: State, name: str, value: Value, export: bool = False) -> State:
    """Set a variable that outlasts the command."""
    if is_influential(name, line.world.environ):
        part.refuse("assignment", name)
        line.hidden_code("".join(value), state, 0, 0)
        state = state.taint(name)
    elif (export or name in state.exported) and not is_harmless(name):
        part.refuse("assignment", name)
    elif ENV in value and is_harmless(name):
        part.refuse("environment")
    if isinstance(old := state.variables.get(name), tuple) and isinstance(value, str):
        value = blur(*old, value)  # the other elements stay
    return state.assign(name, value, export)


def settle(line: Line, state: State, pending: list[tuple[str, str]] | None = None) -> State:
    """Apply the assignments that arithmetic and `${name:=value}` made on the way."""
    for name, value in line.pending if pending is None else pending:
        state = assign(line, line.add([], line.around, state.cwd), state, name, value)
    line.pending.clear()
    return state


def _assigned(line: Line, assignment: Assignment, state: State) -> Value:
    word = assignment.value
    old = variable(line, assignment.name, state) if assignment.appends or assignment.subscript else ""
    if assignment.items is not None:
        items = tuple(value for item in assignment.items for value in expand.fields(line, item, state, []))
        if any(line.text[item.start] == "[" for item in assignment.items):
            evaluate(line, " ".join(items) + "[", state, word.start, word.end)
        return ((old,) if isinstance(old, str) and assignment.appends else tuple(old)) + items
    value = expand.assigned(line, word, state)
    if assignment.subscript is not None:
        evaluate(line, expand.string(line, assignment.subscript, state), state, word.start, word.end)
    if assignment.subscript is not None or isinstance(state.variables.get(assignment.name), tuple):
        return blur(*state.variables.get(assignment.name, old), value)  # one element changes and the others stay
    return "".join(old) + value


def _withdrawn(end: State, before: State, values: list[tuple[str, Value]]) -> State:
    """`end` without the assignments made for one command. Some shells keep them, so what they set is unknown."""
    end = end.copy()
    names = {name for name, _ in values}
    end.variables = {name: value for name, value in end.variables.items() if name not in names}
    end.exported = tuple(name for name in end.exported if name in before.exported or name not in names)
    return end


def redirect(line: Follower, part: Part, redirects: list[Redirect], state: State) -> None:
    for one in redirects:
        operator, word, first = one.operator, one.target, len(line.parts)
        if "<<" in operator:
            if operator == "<<<":
                text = expand.assigned(line, word, state) + "\n"
            else:
                text = one.body if one.literal else line.heredoc(one.body, state, part.span)
            part.feed = Feed(line.parts[first:], text=text)
            part.feed.shared = one.descriptor not in ("", "0") or part.noisy
            continue
        patterns: list[str] = []
        targets = expand.fields(line, word, state, patterns)
        if operator[0] == "<":
            part.feed = Feed(line.parts[first:])
            if one.descriptor not in ("", "0"):
                part.doubt("descriptor")  # /dev/stdout would open that file again, for writing
        elif one.descriptor != "2" or targets != ["/dev/null"]:
            part.noisy = True
        if operator[-1] == "&":
            if len(targets) == 1 and targets[0] in (("0", "-") if operator == "<&" else ("1", "2", "-")):
                continue
            if operator == "<&" or word.text is None or not re.fullmatch(r"[\w./-]*[A-Za-z][\w./-]*", word.text):
                part.doubt("descriptor")  # a number could be any file, and bash expands other text twice
                line.hidden_code("".join(targets), state, word.start, word.end)
                targets = [target for target in targets if not target.rstrip("-").isdigit()]
        for target in targets:
            _redirect_file(line, part, operator, target, state, bool(patterns), line.text[word.start] == "~")


def _redirect_file(line: Line, part: Part, operator: str, target: str, state: State, glob: bool, tilde: bool) -> None:
    if target.startswith(("/dev/tcp/", "/dev/udp/")):
        part.hosts.append(target.split("/")[3])
        part.doubt("socket", target)
        return
    for access in (READ, WRITE) if operator == "<>" else (READ,) if operator[0] == "<" else (WRITE,):
        if file := line.file(part, access, target, state.cwd):
            file.redirect = True
            if glob or (tilde and access == WRITE):
                file.vague = file.vague or "redirect-expands"
            elif access == READ and state.cwd != line.origin and target[0] != "/" and is_bounded(target):
                file.vague = "input-after-cd"
