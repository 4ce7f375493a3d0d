"""What an allow rule for a shell gives away. `check`, `suggest`, `init`, `lint` and `permissions add` all ask here.

A rule is judged by all that it would allow. Its wildcard is tried with the options that the catalogue warns of, with
the endings of the catalogue's blocked examples, and with a few operands.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from sekisho.effects.parts import Part
from sekisho.effects.tools import POWERSHELL, SHELL, tool_named
from sekisho.engine.decide import decide
from sekisho.engine.decision import ALLOW, Call, Context
from sekisho.history.conversation import Conversation
from sekisho.policy.breadth import allows_any_code
from sekisho.policy.policy import Policy
from sekisho.policy.rulebook import Rulebook
from sekisho.policy.rules import Rule, RuleList
from sekisho.programs.actions import OWN_CODE
from sekisho.programs.arguments import Command
from sekisho.programs.classify import classify
from sekisho.programs.examples import Blocked
from sekisho.programs.model import SHELL_TEXT, TEXT, Option
from sekisho.review.hazards import first_harm
from sekisho.review.surroundings import Surroundings

_MARK = "COMMAND"
_OPERANDS = (".", "-- .", "--force", "secrets", _MARK, f"exec {_MARK}")


class Weight(IntEnum):
    """How much a concern weighs, the lightest first."""

    OWN_CODE = 1  # It runs the project's code, which the agent may edit, so an option that runs more adds little.
    RISK = 2  # It covers something that auto mode blocks, but that can be put right.
    OPTION_RUNS_CODE = 3
    LASTING_HARM = 4
    ANY_CODE = 5


class Concern(NamedTuple):
    """`clause` follows the rule in a sentence."""

    weight: Weight
    clause: str

    @property
    def is_serious(self) -> bool:
        return self.weight >= Weight.OPTION_RUNS_CODE


ANY_CODE = Concern(Weight.ANY_CODE, "allows any code that is given on the command line")


def concern_about(rule: Rule, rulebook: Rulebook) -> Concern | None:
    """The heaviest concern about what the rule's wildcard covers. Other rules of `rulebook` play no part."""
    if rule.restricts or rule.parameter or tool_named(rule.tool).kind not in (SHELL, POWERSHELL):
        return None
    if allows_any_code(rule, catalogue=rulebook.catalogue):
        return ANY_CODE
    specifier = rule.specifier or ""
    stem = specifier.removesuffix(" *").removesuffix(":*")
    if stem == specifier or "*" in stem:
        return None
    alone = Rulebook(Policy().extended([Rule(rule.text, RuleList.ALLOW)]), rulebook.start, rulebook.world)
    return max(_concerns(rule.tool, stem, alone), key=lambda concern: concern.weight, default=None)


def _concerns(tool: str, stem: str, alone: Rulebook) -> Iterator[Concern]:
    parts = decide(Call(tool, {"command": stem}), alone, Context()).parts
    if not parts or parts[0].command is None or not parts[0].command.is_known:
        return
    runs_own_code = classify(parts[-1], Surroundings(alone, Conversation()))[0] in OWN_CODE
    for line in dict.fromkeys(f"{stem} {ending}" for ending in _endings(parts[0].command)):
        decision = decide(Call(tool, {"command": line}), alone, Context())
        if decision.verdict is not ALLOW:
            continue
        if any(map(_runs_mark, decision.parts)):
            weight = Weight.OWN_CODE if runs_own_code else Weight.OPTION_RUNS_CODE
            yield Concern(weight, f"also allows `{line}`, which can run any command")
        around = Surroundings(alone, Conversation())
        around.parts += decision.parts
        for harm in filter(None, (first_harm(part, around) for part in decision.parts)):
            weight = Weight.LASTING_HARM if harm.hazard.is_irreversible else Weight.RISK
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
        if hit.startswith(f"{command.key or command.family} "):
            words = hit.split()
            yield from (" ".join(words[index:]) for index in range(len(command.subcommands) + 1, len(words)))
    specs = {command.spec, command.root} if command.root.entry.options_carry_over else {command.spec}
    for spec in sorted(specs, key=lambda spec: spec.key):
        for option in filter(None, map(spec.option, spec.option_names)):
            flag = _with_value(option)
            yield from (flag, f"{flag} x")
    yield from _OPERANDS
