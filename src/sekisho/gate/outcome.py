"""What `authorize` returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final, NoReturn

if TYPE_CHECKING:
    from collections.abc import Mapping

    from sekisho.engine.decision import Decision, VerdictName
    from sekisho.gate.prompter import Request


class Outcome:
    """The last word on a call. `bool()` of it raises, so that `if outcome:` cannot allow everything.

    - `verdict` is `allow` or `deny`. Under `defer=True` it can be `ask`, and `request` is then what to ask.
    - `message` is for the model: in place of the result after a deny, and after the result otherwise. It may be empty.
    - `ends_turn` says to stop and wait for the user.
    - `notices` are lines for the user, such as a failed hook. The prompter has been given them too.
    - `answered_by` says who gave the verdict, as in the journal, and `approver` is the `by` of their answer.
    - `decision` is the `Decision` behind it.
    """

    __slots__ = ("decision", "verdict", "answered_by", "message", "ends_turn", "notices", "request", "approver")

    def __init__(
        self,
        decision: Decision,
        answered_by: str,
        message: str = "",
        ends_turn: bool = False,
        notices: tuple[str, ...] = (),
        request: Request | None = None,
        approver: str = "",
    ) -> None:
        self.decision = decision
        self.verdict: Final[VerdictName] = decision.verdict
        self.answered_by = answered_by
        self.message = message
        self.ends_turn = ends_turn
        self.notices = notices
        self.request = request
        self.approver = approver

    @property
    def allowed(self) -> bool:
        """Whether to run the call."""
        return self.verdict == "allow"

    @property
    def input(self) -> Mapping[str, Any]:
        """The input to run the call with. A hook may have rewritten it."""
        return self.decision.call.input

    def __repr__(self) -> str:
        return f"<Outcome {self.verdict} by {self.answered_by}: {self.decision.reason}>"

    def __bool__(self) -> NoReturn:
        raise TypeError("an Outcome is neither true nor false; test `outcome.allowed`")
