"""What a review comes to."""

from __future__ import annotations

from _blake2 import blake2s  # `hashlib` has it too, but first loads OpenSSL.
from enum import StrEnum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.actions import Hazard


class Scope:
    """Calls of one kind. `key` stands for the kind, and `covers` says to the person what it is."""

    __slots__ = ("key", "covers")

    def __init__(self, covers: str, *identity: str) -> None:
        self.covers = covers
        self.key = digest("\0".join(identity))


def digest(text: str) -> str:
    return blake2s(text.encode(errors="replace"), digest_size=12).hexdigest()


class Answer(StrEnum):
    CLEAR = "clear"
    UNSURE = "unsure"
    PERSON = "person"  # It is unsure, and a model may not settle it either.
    BLOCK = "block"


CLEAR, UNSURE, PERSON, BLOCK = Answer


class Finding:
    """A reviewer's answer. `why` is a clause, `label` names list entries, and `part` is the command at issue."""

    __slots__ = ("answer", "why", "label", "part", "is_hard", "scopes")

    def __init__(
        self, answer: Answer, why: str = "", label: str = "", part: Part | None = None, is_hard: bool = False
    ) -> None:
        self.answer = answer
        self.why = why
        self.label = label
        self.part = part
        self.is_hard = is_hard
        self.scopes: list[Scope] = []  # What a person's yes to this call would also cover.

    def __repr__(self) -> str:
        return f"Finding({self.answer.value}, {self.why!r}, {self.label!r})"


class Harm:
    """A hazard that was recognised in `part`. `why` is a clause, such as "it sends .env to another machine"."""

    __slots__ = ("hazard", "part", "why")

    def __init__(self, hazard: Hazard, part: Part, why: str = "") -> None:
        self.hazard = hazard
        self.part = part
        self.why = why or f"it {hazard.phrase}"

    def __repr__(self) -> str:
        return f"Harm({self.hazard.name}, {self.why!r})"
