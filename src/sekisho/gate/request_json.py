"""A request as JSON data, to store or to send to whoever approves it. `Request.as_json` describes the form."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sekisho.engine.prose import label, sentence, shown
from sekisho.gate.diffs import change_of
from sekisho.masking import MASK, Secrets, mask, mask_input
from sekisho.syntax.sketch import fill
from sekisho.visible import visible, visible_line

if TYPE_CHECKING:
    from sekisho.effects.parts import Part, Span
    from sekisho.gate.prompter import Request

VERSION = 1
MAX_DEPTH = 50
_MAX_REMEASURED = 32_000  # Moving a span costs a pass over the text, so in a longer one each span is the whole.


def request_json(request: Request) -> dict[str, Any]:
    call = request.call
    given = mask_input(_shallow(dict(call.input)))
    text = _Text(request, given)
    hide = text.secrets.hide
    hints = (shown(hide(reason.hint), 2000) for reason in request.decision.reasons if reason.hint)
    causes = [
        {
            "code": reason.code.value,
            "text": sentence(reason, text.secrets),
            "span": text.moved(reason.span),
            "rule": reason.rule and visible_line(hide(reason.rule.text)),
        }
        for reason in request.causes
    ]
    return {
        "v": VERSION,
        "id": request.id,
        "tool": visible_line(call.tool),
        "agent": call.agent and visible_line(call.agent),
        "cwd": visible_line(request.cwd),
        "mode": request.mode.value,
        "input": _made_visible(given),
        "is_masked": given != dict(call.input),
        "field": request.field,
        "text": text.shown,
        "parts": [_part_json(part, text) for part in request.decision.parts],
        "reasons": causes,
        "hints": list(dict.fromkeys(hints)),
        "diff": [visible(line) for line in change_of(request, dict(call.input), lambda content: hide(mask(content)))],
        "options": [{"choice": option.choice.value, "label": option.label} for option in request.options],
        "modes": [mode.value for mode in request.modes],
    }


class _Text:
    """The command, path or URL as it is shown. Masks and escapes change its length, so spans have to move."""

    def __init__(self, request: Request, masked_input: dict[str, Any]) -> None:
        self.secrets = Secrets(request.call.input)
        self.raw: str = request.call.input[request.field] if request.field else ""
        self.shown = visible(masked_input[request.field]) if request.field else ""
        self._can_measure = len(self.raw) <= _MAX_REMEASURED and self.safe(self.raw) == self.shown

    def safe(self, text: str) -> str:
        return visible(self.secrets.hide(fill(text, "…")))

    def moved(self, span: Span | None) -> list[int] | None:
        if span is None or not self.raw:
            return None
        if self.shown == self.raw:
            return [min(position, len(self.raw)) for position in span]
        if not self._can_measure:
            return [0, len(self.shown)]
        return [min(len(self.safe(self.raw[:position])), len(self.shown)) for position in span]


def _part_json(part: Part, text: _Text) -> dict[str, Any]:
    return {
        "text": text.safe(label(part)),
        "span": text.moved(part.span),
        "files": [{"access": file.access.value, "path": text.safe(file.path)} for file in part.files],
        "hosts": [text.safe(host) for host in part.hosts],
    }


def _shallow(value: object, depth: int = 0) -> object:
    """A model can nest its input deeper than Python can follow."""
    if depth > MAX_DEPTH:
        return MASK
    if isinstance(value, dict):
        return {name: _shallow(item, depth + 1) for name, item in value.items()}
    return [_shallow(item, depth + 1) for item in value] if isinstance(value, list | tuple) else value


def _made_visible(value: object) -> object:
    if isinstance(value, dict):
        return {visible_line(name): _made_visible(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_made_visible(item) for item in value]
    return visible(value) if isinstance(value, str) else value
