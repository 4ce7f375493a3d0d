"""A call of a user's tool, the verdict on it, and the question and the answer in a form that frameworks can store."""

from __future__ import annotations

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from sekisho.gate.prompter import Answer, Choice
from sekisho.visible import visible_line

if TYPE_CHECKING:
    from sekisho.engine.decision import Verdict
    from sekisho.gate.prompter import Request

NOT_RUN = "Not run."
CHANGED = f"{NOT_RUN} It needs an approval that the user has not given for it as it now stands. Make the call again."


@dataclass
class ToolUse:
    """A call of the user's tool `name`. Deny and ask rules on any of its `aliases` hold too."""

    name: str
    arguments: Any
    id: str = ""
    schema: Mapping[str, Any] | None = None
    aliases: Sequence[str] = ()
    needs_person: bool = False
    cwd: str | None = None
    agent: str | None = None
    mode: str | None = None
    search_is_filtered: bool = False
    restart: str = ""

    def restarted(self, answer: Answer) -> Answer:
        """The answer for an approved call that stopped to ask something of its own, and now starts over.

        Its request is used up, and the gate takes one answer for a call's id, so it gets a new id and no request.
        """
        self.restart = f"+{secrets.token_hex(4)}"
        return replace(answer, request=None)


@dataclass
class Ruling:
    """The verdict on a `ToolUse`. `changes` are arguments that must replace the model's. An ask has `requests`."""

    verdict: Verdict
    message: str = ""
    changes: dict[str, Any] = field(default_factory=dict)
    requests: list[Request] = field(default_factory=list)
    ends_turn: bool = False
    by_person: bool = False
    id: str = ""

    @property
    def question(self) -> str:
        """What to show the person: each call, and why it asks. An argument that several share is shown once."""
        lines = []
        shown: dict[str, object] = {}
        for request in self.requests:
            others = ((name, value) for name, value in request.call.input.items() if name != request.field)
            given = {name: value for name, value in others if name not in shown or shown[name] is not value}
            shown |= given
            lines.append(visible_line(request.call.tool))
            lines += [f"│ {line}" for line in request.text.splitlines()]
            if request.cwd != request.start:
                lines.append(f"╎ in {visible_line(request.cwd)}")
            lines += [visible_line(f"╎ {name}: {value!r}") for name, value in given.items()]
            lines += [f"• {reason}" for reason in request.reasons]
        return "\n".join(lines)

    def as_json(self) -> dict[str, Any]:
        """What a program needs in order to ask. `request` is the id that the answer names."""
        return {"question": self.question, "request": self.id, "requests": [one.as_json() for one in self.requests]}

    def add_request(self, step: int, request: Request) -> None:
        """A tool with several effects has a request for each, so the id lists them, each with its step's number."""
        self.requests.append(request)
        self.id = f"{self.id} {step}:{request.id}".lstrip()


def answer_for_step(answer: Answer | None, step: int) -> Answer | None:
    """An approval counts only for the steps that its id lists. A refusal counts for any."""
    if answer is None or answer.request is None:
        return answer
    ids = dict(piece.partition(":")[::2] for piece in answer.request.split())
    if str(step) in ids or answer.choice == Choice.NO:
        return replace(answer, request=ids.get(str(step)))
    return None


def answer_as_json(answer: Answer) -> dict[str, Any]:
    mode = answer.mode and str(answer.mode)
    return {**asdict(answer), "choice": str(answer.choice), "mode": mode}
