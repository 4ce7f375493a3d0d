"""What the search takes the shell to look like at one point of a line. A state never changes."""

from __future__ import annotations

from sekisho.effects.line import Process
from sekisho.syntax.sketch import SPLIT, TEXT, blur
from sekisho.syntax.words import sketch_of, sketches_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sekisho.effects.parts import Part

    Value = str | tuple[str, ...]  # A sketch, or one for each element of an array.
    Outcome = tuple[list["State"], list["State"]]  # The states after success, and those after failure.

MAX_STATES = 16
ANY_ARGUMENTS = (TEXT + SPLIT,)


class State:
    """`cwd` is the real current directory and `pwd` its spelling; both are None when unknown.

    `variables` holds those set on the line, with the positional parameters under `@`. `changed` names a setting of the
    shell's that an earlier command has changed.
    """

    __slots__ = ("cwd", "pwd", "variables", "exported", "functions", "changed")

    def __init__(self, cwd: str | None) -> None:
        self.cwd = self.pwd = cwd
        self.variables: dict[str, Value] = {}
        self.exported: tuple[str, ...] = ()
        self.functions: dict[str, Callable[[State], Outcome]] = {}
        self.changed = ""

    @classmethod
    def of_new_shell(cls, process: Process) -> State:
        state = cls(process.cwd).at(process.cwd, process.pwd)
        state.variables = {name: sketch_of(value) for name, value in process.exported.items()}
        state.exported = tuple(process.exported)
        if process.arguments is not None:
            arguments = sketches_of(process.arguments)
            name = "".join(arguments[:1])
            state.variables["@"] = tuple(arguments if SPLIT in name else arguments[1:])
            state.variables["0"] = name or TEXT
        return state

    @property
    def process(self) -> Process:
        """What a program that is started now inherits."""
        exported = {name: word_from(self.text(name)) for name in self.exported if name in self.variables}
        return Process(self.cwd, self.pwd, exported)

    def copy(self) -> State:
        state = State(self.cwd)
        state.pwd, state.variables = self.pwd, self.variables
        state.exported, state.functions, state.changed = self.exported, self.functions, self.changed
        return state

    def at(self, cwd: str | None, pwd: str | None = None) -> State:
        state = self.copy()
        state.cwd, state.pwd = cwd, pwd or cwd
        return state

    def text(self, name: str, default: str = "") -> str:
        return "".join(self.variables.get(name, default))

    def assign(self, name: str, value: Value, export: bool = False) -> State:
        state = self.copy()
        state.variables = {**self.variables, name: value}
        if export and name not in self.exported:
            state.exported += (name,)
        return state

    def after_change_of(self, setting: str) -> State:
        state = self.copy()
        state.changed = self.changed or setting
        return state

    def without_variables(self) -> State:
        state = self.copy()
        state.variables = {}
        return state

    def is_among(self, states: list[State]) -> bool:
        return any(known is self or known._fields() == self._fields() for known in states)

    def _fields(self) -> tuple[object, ...]:
        return self.cwd, self.pwd, self.changed, self.exported, self.functions, self.variables


def as_arguments(part: Part, texts: list[str]) -> tuple[str, ...]:
    """Words of `part` as positional parameters. After a glob, it is not sure which word gets which number."""
    return (*texts, *ANY_ARGUMENTS) if part.globs else tuple(texts)


def union(first: list[State], second: list[State]) -> list[State]:
    if first == second or not second:
        return first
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
            if other == value:
                variables[name] = value
            elif other is not None and name.isidentifier():
                variables[name] = blur("".join(value), "".join(other))
        merged.variables = variables
        merged.exported = tuple(name for name in merged.exported if name in state.exported)
        merged.functions = state.functions | merged.functions
        merged.changed = merged.changed or state.changed
    return merged
