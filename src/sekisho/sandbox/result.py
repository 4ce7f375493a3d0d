"""What comes of a command."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, NoReturn

if TYPE_CHECKING:
    from sekisho.gate.outcome import Outcome
    from sekisho.gate.prompter import Request

REFUSED = 121
TIMED_OUT = 124
NOT_STARTED = 125


class Result(NamedTuple):
    """`status` is the command's, 128 plus its signal, or one of REFUSED, TIMED_OUT and NOT_STARTED.

    `message` is for the model, after the output: a refusal, a comment, or the lines of `blocked`, each of which names
    what the sandbox stopped and the rule. `outcome` is None if the command did not get as far as being authorized.
    `job` is the number of a command that is still running in the background; its status is 0 until it ends.
    """

    status: int
    message: str = ""
    outcome: Outcome | None = None
    ran: bool = False
    sandboxed: bool = False
    stdout: str = ""
    stderr: str = ""
    blocked: tuple[str, ...] = ()
    ends_turn: bool = False
    job: int | None = None

    @property
    def request(self) -> Request | None:
        """Under `defer`, what to ask a person before the command can run."""
        return None if self.outcome is None else self.outcome.request

    @property
    def text(self) -> str:
        """All that a model should read."""
        status = f"Exit status {self.status}." if self.ran and self.status else ""
        pieces = (self.stdout, self.stderr, status, self.message)
        return "\n".join(piece.removesuffix("\n") for piece in pieces if piece) or "No output."

    def __bool__(self) -> NoReturn:
        raise TypeError("a Result is neither true nor false; test `result.status == 0`")
