"""Try to prove a shell line, and search it where that fails or leaves something opaque. Both shells go through here."""

from __future__ import annotations

from sekisho.effects.codes import Code
from sekisho.effects.parts import ALWAYS_ASKS, NEEDS_BARE_RULE, Part
from sekisho.effects.proof import Proven, Unproven

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sekisho.effects.line import Setting
    from sekisho.effects.parts import Span
    from sekisho.effects.proof import Analysis


class CannotProve(Exception):
    """The line holds something that the prover does not follow, at `span`."""

    def __init__(self, code: Code, subject: str = "", span: Span | None = None) -> None:
        super().__init__(code, subject)
        self.code = code
        self.subject = subject
        self.span = span


def prove_or_search(
    text: str,
    setting: Setting,
    prove: Callable[[str, Setting], tuple[list[Part], bool]],
    search: Callable[[str, Setting], list[Part]],
) -> Analysis:
    """`prove` returns all the parts and whether the search could show more, or raises CannotProve."""
    try:
        parts, needs_search = prove(text, setting)
    except CannotProve as error:
        return _unproven(text, error, setting, search(text, setting))
    except RecursionError:
        return _unproven(text, CannotProve(Code.TOO_DEEP), setting, search(text, setting))
    return Proven(parts, search(text, setting) if needs_search else ())


def _unproven(text: str, error: CannotProve, setting: Setting, suspected: list[Part]) -> Unproven:
    if unreadable := [part for part in suspected if part.weight is ALWAYS_ASKS]:
        return Unproven(unreadable[:1], [part for part in suspected if part is not unreadable[0]])
    start, end = error.span or (0, len(text))
    obstacle = Part([], (start, end), setting.cwd)
    obstacle.source = text[start:end]
    obstacle.object(error.code, error.subject, NEEDS_BARE_RULE)
    return Unproven([obstacle], suspected)
