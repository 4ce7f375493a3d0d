"""What the gate asks a person, and what comes back.

    class MyPrompter(Prompter):
        async def ask(self, request):           # or a plain `def`, which `authorize` runs in a thread
            ...                                 # show `request.text` whole, `request.reasons` and `request.options`
            return Answer("yes")                # or "always", "auto", "no"; with `comment=` for the model

A function of the request will do in place of a `Prompter`. `sekisho.TerminalPrompter` is the one for terminals.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from copy import copy
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Literal

from sekisho.effects.tools import tool_named
from sekisho.engine.modes import Mode, mode_named
from sekisho.engine.prose import label, sentence, shown
from sekisho.gate.request_json import request_json
from sekisho.masking import Secrets
from sekisho.visible import visible

if TYPE_CHECKING:
    from sekisho.disk.world import World
    from sekisho.engine.decision import Call, Decision, Reason
    from sekisho.engine.modes import ModeName
    from sekisho.gate.grants import Grant


class Choice(StrEnum):
    """Each equals its name: `yes`, `always` (don't ask again), `auto` (yes, and switch to auto mode) or `no`."""

    YES = "yes"
    ALWAYS = "always"  # yes, and don't ask again
    AUTO = "auto"  # yes, and switch to auto mode
    NO = "no"


@dataclass(frozen=True, slots=True)
class Option:
    """A `choice` on offer, with a `label` that is safe to show. Show that of `always` whole: it names all it grants."""

    choice: Choice
    label: str


@dataclass(frozen=True, slots=True)
class Answer:
    """A person's answer to a request.

    - `choice` is a `Choice` or its name. One that was not offered grants nothing beyond this call.
    - `comment` goes to the model: after the result for a yes, and as the reason for a no.
    - `mode` is one of `Request.modes` to switch to.
    - `request` is the id of the deferred request that was shown.
    - `by` names the person, for the journal.
    """

    choice: Choice | Literal["yes", "always", "auto", "no"]
    comment: str = ""
    mode: Mode | ModeName | None = None
    request: str | None = None
    by: str = ""

    def __post_init__(self) -> None:
        Choice(self.choice)
        if not all(isinstance(text, str) for text in (self.comment, self.by, self.request or "")):
            raise TypeError("an answer's comment, request and by must be strings")
        if self.mode is not None:
            object.__setattr__(self, "mode", mode_named(self.mode))


class NoAnswer(Exception):
    """Raised by a prompter that cannot reach a person. The call is denied, with this text as the cause."""


@dataclass(frozen=True, slots=True)
class Request:
    """One call that waits for a person. It holds the call's secrets, but none of the environment.

    - `options` are the answers on offer, each an `Option`, and `grant` is what `always` would grant.
    - `modes` are the modes that the answer may switch to.
    - `id` is set on a deferred request, and its answer names it.
    """

    decision: Decision
    options: tuple[Option, ...]
    grant: Grant | None
    modes: tuple[Mode, ...]
    cwd: str
    start: str
    world: World
    id: str = ""

    def __post_init__(self) -> None:
        # Frameworks store a waiting request. A prompt only looks at files, so the environment is left behind.
        world = copy(self.world)
        world.environ = {}
        object.__setattr__(self, "world", world)

    @property
    def call(self) -> Call:
        """The `tool`, its `input` and the subagent `agent`, as sent. Pass what you show of it through `visible`."""
        return self.decision.call

    @property
    def mode(self) -> Mode:
        """The mode in which the call was decided."""
        return self.decision.mode

    @property
    def choices(self) -> list[Choice]:
        return [option.choice for option in self.options]

    @property
    def field(self) -> str | None:
        """The input that holds the command, path or URL. The spans of the reasons point into it."""
        field = tool_named(self.call.tool).field
        return field if field and isinstance(self.call.input.get(field), str) else None

    @property
    def text(self) -> str:
        """The whole command, path or URL, unmasked, with control characters made visible. Other tools have none."""
        return visible(self.call.input[self.field]) if self.field else ""

    @property
    def causes(self) -> list[Reason]:
        """The reasons that need approval, one for each stretch of text and cause."""
        asks = (reason for reason in self.decision.reasons if reason.verdict != "allow")
        return list({(reason.span, reason.code, reason.rule): reason for reason in asks}.values())

    @property
    def reasons(self) -> list[str]:
        """`causes` and their hints, in words that are safe to show."""
        no_secrets = Secrets()  # The person sees the whole call, so nothing is hidden for being a piece of it.
        lines = []
        for reason in self.causes:
            line = sentence(reason, no_secrets)
            if reason.part and len(self.decision.parts) > 1:
                line = f"{gist(label(reason.part), 40)}: {line}"
            lines.append(line)
        hints = (shown(reason.hint, 2000) for reason in self.decision.reasons if reason.hint)
        return list(dict.fromkeys([*lines, *hints]))

    def as_json(self) -> dict[str, Any]:
        """All that a prompt shows, as data to store or send. Secrets are masked as in the journal.

        - `v` is the form's version, 1, and `id` is the id for the answer.
        - `tool`, `agent`, `cwd` and `mode` say whose call it is, and where.
        - `input` has all parameters, for showing only. Keep your own copy of the call to make it again.
        - `field` names the parameter that holds the command, path or URL, and `text` is its value.
        - `parts` has each command's `text`, `span`, `hosts`, and `files` as `access` and real `path`.
        - `reasons` say why it asks, each with a `code`, `text`, `span` and `rule`. `hints` are further lines to show.
        - `diff` has an edit's lines, which start with `+`, `-`, a space or `@@`, with three of context. The file is
          read for it, so call this method as soon as the request comes back.
        - `options` has each `choice` with a `label` to show whole, and `modes` those that an answer may switch to.
        - `is_masked` says that a secret, or something nested over 50 deep, became `***`. Tell the person so.

        A span is `[start, end]` in `text`, counted in code points, or null. Control and invisible characters are
        written as escapes, but HTML is not escaped.
        """
        return request_json(self)


def gist(text: str, limit: int) -> str:
    """The start of a text, safe to show. Padding cannot push its words past the limit."""
    return shown(re.sub(r"(?:[ \t\n]|\\\n)+", " ", text), limit)


class Prompter(ABC):
    """The way to a person. Subclass it, or give the gate a function of the request. Either may be async.

    The gate sends one request at a time, and `authorize` runs a plain function in a thread.
    """

    is_terminal = False  # a person sits at an interactive terminal

    @abstractmethod
    def ask(self, request: Request) -> Answer | Awaitable[Answer]:
        """The person's answer. Raise NoAnswer if there is nobody. Any other error is recorded and passed on."""

    def notify(self, text: str) -> None:  # noqa: B027
        """Show a line that needs no answer, such as auto mode's notice of a block. It is safe to show."""


AnyPrompter = Prompter | Callable[[Request], Answer | Awaitable[Answer]]
