"""What the shell may look like at one point of a line. A state never changes."""

from __future__ import annotations

from sekisho.analysis.attempt import CannotProve
from sekisho.effects.codes import Code
from sekisho.effects.line import Process
from sekisho.syntax.words import FROM_ENVIRONMENT, Unknown, made_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sekisho.syntax.words import Word

    Choices = tuple[Word, ...]  # Every value that something may have.
    Outcome = tuple[list["State"], list["State"]]  # The states after success, and those after failure.

MAX_CHOICES = 16
_MAX_STATES = 16


class _Unset(Unknown):
    """The value of a variable that only some ways through the line have set. It equals no other word."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return other is self

    def __hash__(self) -> int:
        return id(self)


UNSET = _Unset(FROM_ENVIRONMENT.sketch)


class State:
    """`process` has the directory and what a child inherits. `variables` are those that the line has set.

    `stack` is what `popd` returns to. `changed` names a setting of the shell's after which nothing can be proved.
    """

    __slots__ = ("process", "variables", "stack", "changed")

    def __init__(
        self, process: Process, variables: dict[str, Choices], stack: tuple[Word, ...] = (), changed: str = ""
    ) -> None:
        self.process = process
        self.variables = variables
        self.stack = stack
        self.changed = changed

    @classmethod
    def of_new_shell(cls, process: Process) -> State:
        return cls(process, {name: (value,) for name, value in process.exported.items()})

    def at(self, cwd: str | None, pwd: str | None, stack: tuple[Word, ...]) -> State:
        old = self.process
        return State(Process(cwd, pwd, old.exported, old.arguments), self.variables, stack, self.changed)

    def assign(self, name: str, values: Choices, export: bool = False) -> State:
        process = self.process
        if export or name in process.exported:
            exported = {**process.exported, name: one_of(values)}
            process = Process(process.cwd, process.pwd, exported, process.arguments)
        return State(process, {**self.variables, name: values}, self.stack, self.changed)

    def without(self, name: str) -> State:
        """After `unset`, the variable is empty, and a new value is not exported."""
        old = self.process
        exported = {other: value for other, value in old.exported.items() if other != name}
        process = Process(old.cwd, old.pwd, exported, old.arguments)
        return State(process, {**self.variables, name: ("",)}, self.stack, self.changed)

    def with_arguments(self, arguments: list[Word]) -> State:
        old = self.process
        return State(Process(old.cwd, old.pwd, old.exported, arguments), self.variables, self.stack, self.changed)

    def after_change_of(self, setting: str) -> State:
        return State(self.process, self.variables, self.stack, self.changed or setting)

    def without_variables(self) -> State:
        """After code that we cannot see has run in this shell."""
        return State(Process(self.process.cwd, self.process.pwd), {}, (), self.changed)

    def differs_only_in_variables(self, other: State) -> bool:
        ours, theirs = self.process, other.process
        return (
            (ours.cwd, ours.pwd, ours.arguments) == (theirs.cwd, theirs.pwd, theirs.arguments)
            and ours.exported == theirs.exported
            and (self.stack, self.changed) == (other.stack, other.changed)
        )

    def merged_with(self, other: State) -> State:
        """A state in which each variable has the values of both. It is this very state if `other` adds none."""
        unset = (UNSET,)
        variables = {
            name: choices_of([*self.variables.get(name, unset), *other.variables.get(name, unset)])
            for name in self.variables | other.variables
        }
        return self if variables == self.variables else State(self.process, variables, self.stack, self.changed)


def choices_of(values: Iterable[Word]) -> Choices:
    """Each value once. Too many of them are the same as unknown text."""
    unique = tuple(dict.fromkeys(values))
    return unique if len(unique) <= MAX_CHOICES else (made_from(*unique),)


def one_of(values: Choices) -> Word:
    """One word that stands for all of `values`."""
    return values[0] if len(values) == 1 else made_from(*values)


def union(first: list[State], second: list[State]) -> list[State]:
    """The states of both lists. It equals `first` if `second` adds nothing."""
    if first == second or not second:
        return first
    if not first and len(second) == 1:
        return second
    states = first.copy()
    for state in second:
        for index, known in enumerate(states):
            if known.differs_only_in_variables(state):
                states[index] = known.merged_with(state)
                break
        else:
            states.append(state)
    if len(states) > _MAX_STATES:
        raise CannotProve(Code.TOO_COMPLEX)
    return states
