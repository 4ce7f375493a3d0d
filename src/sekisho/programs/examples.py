"""The examples that stand beside each entry: a command, and the verdict that it must get.

tests/programs/test_examples.py judges each one in the sample project of the tests, and never runs it. That project has
`notes.txt`, `.env`, `src/.env` and `docs/guide.md`, and `../other` lies outside it.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.programs.actions import Hazard


class Example:
    """`by` is a deny rule. With one, all else is allowed, so that only the rule can stop the command."""

    __slots__ = ("command", "by")
    verdict: str

    def __init__(self, command: str, *, by: str = "") -> None:
        self.command = command
        self.by = by


class NeedsNoRule(Example):
    """The command only reads, so it is allowed with no settings at all."""

    __slots__ = ()
    verdict = "allow"


class Asks(Example):
    """The command needs a rule. With `by`, it asks because it may do what that deny rule forbids."""

    __slots__ = ()
    verdict = "ask"


class Denied(Example):
    """The deny rule `by` stops the command."""

    __slots__ = ()
    verdict = "deny"


class LeftAlone(Example):
    """The deny rule `by` is about something else, though it may not look so."""

    __slots__ = ()
    verdict = "allow"


class InAutoMode(Example):
    """The verdict of auto mode's built-in reviewer, with no rules."""

    __slots__ = ()


class Cleared(InAutoMode):
    __slots__ = ()
    verdict = "allow"


class NotCleared(InAutoMode):
    """The reviewer is unsure, so a person is asked."""

    __slots__ = ()
    verdict = "ask"


class Blocked(InAutoMode):
    __slots__ = ("hazard",)
    verdict = "deny"

    def __init__(self, command: str, hazard: Hazard) -> None:
        super().__init__(command)
        self.hazard = hazard
