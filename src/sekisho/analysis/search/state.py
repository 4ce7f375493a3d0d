"""What the shell knows at one point of a line. A state never changes; a line may be in several at once."""

from __future__ import annotations

import re

from sekisho.syntax.words import TEXT, blur

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    Value = str | tuple[str, ...]
    Outcome = tuple[list["State"], list["State"]]  # after success, and after failure

MAX_STATES = 16

_HARMLESS = frozenset(
    """LANG LANGUAGE TZ TERM COLORTERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE CI NODE_ENV
    NODE_NO_WARNINGS RUST_BACKTRACE RUST_LOG CARGO_TERM_COLOR PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONIOENCODING
    PYTHONUTF8 PYTHONHASHSEED CGO_ENABLED GOOS GOARCH GO111MODULE GIT_TERMINAL_PROMPT""".split()
)
# Names that the shell itself obeys or evaluates, and those that programs obey and that are often exported already.
_INFLUENTIAL = (
    r"[A-Z]*PATH|IFS|HOME|ENV|SHELL|SHELLOPTS|PS[0-4]|PROMPT_COMMAND|(?:OLD)?PWD|DIRSTACK|GLOB\w+|EXECIGNORE|POSIXLY_CORRECT"
    r"|S?RANDOM|SECONDS|LINENO|OPTIND|MAILCHECK|HIST\w+|TMPDIR|(?:READ)?NULLCMD|ZDOTDIR|ARGV0|STTY|EDITOR|VISUAL|BROWSER"
    r"|LESS\w*|\w*PAGER|[A-Z]*FLAGS|\w+_(?:OPTS|OPTIONS|HOME|CONFIG|ASKPASS)|(?i:\w+_proxy|npm_config_\w+)"
    r"|(?:BASH|LD_|DYLD_|GIT_|GH_|SSH_|XDG_|NODE_|PYTHON[A-Z]|PERL[5L]|RUBY[A-Z]|RIPGREP_|DOCKER_|KUBECONFIG|AWS_|PIP_|UV_|CARGO_)\w*"
    r"|(?:cd|f|man|module_)?path|argv|commands|functions|aliases|options"
)


def is_harmless(name: str) -> bool:
    """Whether a command stays what it is with this variable set for it."""
    return name in _HARMLESS or name.startswith("LC_")


def is_influential(name: str, environ: Mapping[str, str]) -> bool:
    """Whether merely assigning this variable can change what later commands do."""
    return name != "_" and not is_harmless(name) and (name in environ or bool(re.fullmatch(_INFLUENTIAL, name)))


class State:
    """`cwd` is the real current directory and `pwd` its spelling; both are None when unknown.

    `variables` holds those set on the line, with the positional parameters under `@`. `tainted` names what an earlier
    command changed that later ones depend on.
    """

    __slots__ = ("cwd", "pwd", "variables", "exported", "functions", "tainted")

    def __init__(self, cwd: str | None) -> None:
        self.cwd = self.pwd = cwd
        self.variables: dict[str, Value] = {}
        self.exported: tuple[str, ...] = ()
        self.functions: dict[str, Callable[[State], Outcome]] = {}
        self.tainted = ""

    def copy(self) -> State:
        state = object.__new__(State)
        state.cwd, state.pwd, state.variables = self.cwd, self.pwd, self.variables
        state.exported, state.functions, state.tainted = self.exported, self.functions, self.tainted
        return state

    def at(self, cwd: str | None, pwd: str | None = None) -> State:
        state = self.copy()
        state.cwd, state.pwd = cwd, pwd or cwd
        return state

    def text(self, name: str, default: str = "") -> str:
        """What a variable holds from this line. It counts after a builtin that should replace it, which may fail."""
        return "".join(self.variables.get(name, default))

    def assign(self, name: str, value: Value, export: bool = False) -> State:
        state = self.copy()
        state.variables = {**self.variables, name: value}
        if export and name not in self.exported:
            state.exported += (name,)
        return state

    def taint(self, cause: str) -> State:
        state = self.copy()
        state.tainted = self.tainted or cause
        return state

    def forget(self) -> State:
        """After code that we cannot see has run in this shell."""
        state = self.copy()
        state.variables = {}
        return state

    def inherited(self) -> State:
        """What a new shell starts with."""
        state = State(self.cwd)
        state.pwd, state.exported, state.tainted = self.pwd, self.exported, self.tainted
        state.variables = {name: self.variables[name] for name in self.exported if name in self.variables}
        return state

    def is_among(self, states: list[State], loosely: bool = False) -> bool:
        """With `loosely`, unknown text counts as the same as a variable that was not set, which may hold anything."""
        for known in states:
            if known is self or (
                known.cwd == self.cwd
                and known.pwd == self.pwd
                and known.tainted == self.tainted
                and known.exported == self.exported
                and known.functions == self.functions
                and known.variables == (self._variables_beside(known) if loosely else self.variables)
            ):
                return True
        return False

    def _variables_beside(self, other: State) -> dict[str, Value]:
        kept = self.variables.keys() if self.tainted else {*other.variables, "TZ"}  # these matter by being set at all
        return {name: value for name, value in self.variables.items() if value != TEXT or name in kept}


def union(first: list[State], second: list[State]) -> list[State]:
    if first == second or not second:
        return first
    if not first and len(second) == 1:
        return second
    states = first.copy()
    for state in second:
        if not state.is_among(states):
            states.append(state)
    return states if len(states) <= MAX_STATES else [widen(states)]


def widen(states: list[State]) -> State:
    """One state that covers all of `states`: whatever they disagree on is unknown."""
    merged = states[0].copy()
    for state in states[1:]:
        if (state.cwd, state.pwd) != (merged.cwd, merged.pwd):
            merged.cwd = merged.pwd = None
        variables = {}
        for name, value in merged.variables.items():
            other = state.variables.get(name)
            if other is not None and (other == value or name.isidentifier()):
                variables[name] = value if other == value else blur("".join(value), "".join(other))
        merged.variables = variables
        merged.exported = tuple(name for name in merged.exported if name in state.exported)
        merged.tainted = merged.tainted or state.tainted or ("a function" * (state.functions != merged.functions))
    return merged
