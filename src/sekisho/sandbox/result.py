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
    """What came of a command.

    - `status` is the command's own, 128 plus its signal, 121 if it was refused, 124 if it timed out, or 125 if it could
      not be started. `ran` and `sandboxed` say whether it ran, and whether confined.
    - `stdout` and `stderr` keep the first and the last 5 MB.
    - `message` is for the model, after the output: a refusal, a comment, or the lines of `blocked`, each of which names
      what the sandbox stopped and the rule.
    - `outcome` is the gate's, or None if the command did not get that far. `ends_turn` says to wait for the user.
    - `job` is the number of a command that is still running in the background. Its status is 0 until it ends.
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
