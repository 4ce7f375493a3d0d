"""What `authorize` returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final, NoReturn

if TYPE_CHECKING:
    from collections.abc import Mapping

    from sekisho.engine.decision import Decision, VerdictName
    from sekisho.gate.prompter import Request


class Outcome:
    """The last word on a call. Run it only if `allowed`, and run `input`, which a hook may have rewritten.

    `message` is for the model: in place of the result after a deny, and after the result otherwise, where it is often
    empty. `ends_turn` says to stop and wait for the user. `notices` are lines for the user, which the prompter has
    been given too. The verdict is `ask` only under `defer=True`, and `request` is then what to ask.
    `approver` is the `by` of the answer that gave the verdict.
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
        return self.verdict == "allow"

    @property
    def input(self) -> Mapping[str, Any]:
        return self.decision.call.input

    def __repr__(self) -> str:
        return f"<Outcome {self.verdict} by {self.answered_by}: {self.decision.reason}>"

    def __bool__(self) -> NoReturn:
        raise TypeError("an Outcome is neither true nor false; test `outcome.allowed`")
