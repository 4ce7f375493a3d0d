"""What an allow rule for a shell gives away. `check`, `suggest`, `init`, `lint` and `permissions add` all ask here.

A rule is judged by all that it would allow. Its wildcard is tried with the options that the catalogue warns of, with
the endings of the catalogue's blocked examples, and with a few operands.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from sekisho.disk.world import World
from sekisho.effects.parts import Part
from sekisho.effects.tools import POWERSHELL, SHELL, tool_named
from sekisho.engine.decide import decide
from sekisho.engine.decision import ALLOW, Call, Context
from sekisho.history.conversation import Conversation
from sekisho.policy.breadth import allows_any_code
from sekisho.policy.policy import Policy
from sekisho.policy.rulebook import Rulebook
from sekisho.policy.rules import Rule, RuleList
from sekisho.programs.actions import OWN_CODE, Hazard
from sekisho.programs.arguments import Command
from sekisho.programs.catalogue import BUILT_IN, Catalogue
from sekisho.programs.examples import Blocked
from sekisho.programs.model import SHELL_TEXT, TEXT, Option
from sekisho.review.hazards import first_harm
from sekisho.review.surroundings import Surroundings

_MARK = "COMMAND"
_OPERANDS = (".", "-- .", "--force", "secrets", _MARK, f"exec {_MARK}")


class Weight(IntEnum):
    """How much a concern weighs, the lightest first."""

    OWN_CODE = 1  # It runs the project's code, which the agent may edit, so an option that runs more adds little.
    DISCARDS_WORK = 2  # Where the hook is installed, undo may save that work first.
    RISK = 3  # It covers something else that auto mode blocks, but that can be put right.
    OPTION_RUNS_CODE = 4
    LASTING_HARM = 5
    ANY_CODE = 6


class Concern(NamedTuple):
    """`clause` follows the rule in a sentence."""

    weight: Weight
    clause: str

    @property
    def is_serious(self) -> bool:
        return self.weight >= Weight.OPTION_RUNS_CODE


ANY_CODE = Concern(Weight.ANY_CODE, "allows any code that is given on the command line")


class Opinion:
    """Judges allow rules, each as if it stood alone.

    Rules of one shape, such as `make lint *` and `make docs *`, give away the same. So every ending is tried on the
    first of them, and only the worst on the others.
    """

    def __init__(self, start: str, world: World, catalogue: Catalogue = BUILT_IN) -> None:
        self.start = start
        self.world = world
        self._bare = Rulebook(Policy(), start, world)
        self._catalogue = catalogue
        self._worst_ending: dict[object, str | None] = {}

    def of(self, rule: Rule) -> Concern | None:
        """The heaviest concern about what the rule's wildcard covers."""
        if rule.restricts or rule.parameter or tool_named(rule.tool).kind not in (SHELL, POWERSHELL):
            return None
        if allows_any_code(rule, catalogue=self._catalogue):
            return ANY_CODE
        specifier = rule.specifier or ""
        stem = specifier.removesuffix(" *").removesuffix(":*")
        if stem == specifier or "*" in stem:
            return None
        parts = decide(Call(rule.tool, {"command": stem}), self._bare, Context()).parts
        command = parts[0].command if parts else None
        if command is None or not command.is_known:
            return None
        around = Surroundings(self._bare, Conversation())
        shape = (rule.tool, *(_shape(part, around) for part in parts))
        endings = [self._worst_ending[shape]] if shape in self._worst_ending else list(dict.fromkeys(_endings(command)))
        if endings == [None]:
            return None
        alone = Rulebook(Policy().extended([Rule(rule.text, RuleList.ALLOW)]), self.start, self.world)
        runs_own_code = around.action_of(parts[-1]) in OWN_CODE
        found = (
            (concern, ending)
            for ending in endings
            for concern in _concerns(Call(rule.tool, {"command": f"{stem} {ending}"}), alone, runs_own_code)
        )
        worst, ending = max(found, key=lambda pair: pair[0].weight, default=(None, None))
        self._worst_ending.setdefault(shape, ending)
        return worst


def _shape(part: Part, around: Surroundings) -> object:
    """A command without those of its words that the catalogue does not know, such as the name of a task."""
    command = part.command
    if command is None or part.files or part.hosts:
        return tuple(part.sketch)
    entries = (command.root.entry, command.spec.entry)
    known = " ".join(verbs.patterns for entry in entries for verbs in entry.verbs)
    is_read_by_code = command.spec.entry.refine and not command.unlisted_subcommand
    words = [word if is_read_by_code or word[:1] == "-" or word.lower() in known else "" for word in part.sketch]
    return command.key, around.classified(part), *words


def _concerns(call: Call, alone: Rulebook, runs_own_code: bool) -> Iterator[Concern]:
    decision, line = decide(call, alone, Context()), call.input["command"]
    if decision.verdict is not ALLOW:
        return
    if any(map(_runs_mark, decision.parts)):
        weight = Weight.OWN_CODE if runs_own_code else Weight.OPTION_RUNS_CODE
        yield Concern(weight, f"also allows `{line}`, which can run any command")
    around = Surroundings(alone, Conversation())
    around.parts += decision.parts
    for harm in filter(None, (first_harm(part, around) for part in decision.parts)):
        weight = Weight.LASTING_HARM if harm.hazard.is_irreversible else Weight.RISK
        if harm.hazard is Hazard.DISCARDS_WORK:
            weight = Weight.DISCARDS_WORK
        yield Concern(weight, f"also allows `{line}`, which {harm.hazard.phrase}")


def _runs_mark(part: Part) -> bool:
    """Whether it is our stand-in for a command, or hands that to an option which the catalogue warns of."""
    command = part.command or Command([""])
    given = (option for option, value in command.globals + command.options if value == _MARK)
    return part.sketch[:1] == [_MARK] or any(map(_takes_code, given))


def _takes_code(option: Option) -> bool:
    return option.role is SHELL_TEXT or option.unsafe


def _with_value(option: Option) -> str:
    """The option with the value that would show the most harm."""
    value = "x" if option.role is TEXT else ".env"
    if _takes_code(option):
        value = _MARK
    name = max(option.names, key=len)
    if option.takes_value and not option.words:
        return f"{name}={value}"
    return " ".join([name, *[value] * option.words])


def _endings(command: Command) -> Iterator[str]:
    """What might follow a rule's words. The catalogue's examples come first, since they read best."""
    for hit in (example.command for example in command.root.entry.examples if isinstance(example, Blocked)):
        if hit.startswith(f"{command.key or command.family} ") and "&&" not in hit:
            words = hit.split()
            yield from (" ".join(words[index:]) for index in range(len(command.subcommands) + 1, len(words)))
    specs = {command.spec, command.root} if command.root.entry.options_carry_over else {command.spec}
    for spec in sorted(specs, key=lambda spec: spec.key):
        for option in filter(None, map(spec.option, spec.option_names)):
            flag = _with_value(option)
            yield from (flag, f"{flag} x")
    yield from _OPERANDS
