"""A decision as text for a person, and as JSON."""

from __future__ import annotations

from sekisho.advice.calls import main_field
from sekisho.cli.style import columns, paint, width
from sekisho.engine.prose import label, masked, place, sentence, shown
from sekisho.masking import Secrets, mask
from sekisho.places import short_path
from sekisho.syntax.words import fill

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from sekisho.engine.decision import Decision, Reason
    from sekisho.policy.rules import Rule

_MAX_ROWS = 20
_MAX_LABEL = 36
_MAX_EXCERPT = 160


def as_json(decision: Decision) -> dict[str, Any]:
    secrets = Secrets(decision.call.input)
    reasons = [_reason_json(reason, secrets) for reason in _distinct(decision)]
    return {"decision": decision.verdict.value, "reason": decision.reason, "mode": decision.mode, "parts": reasons}


def _reason_json(reason: Reason, secrets: Secrets) -> dict[str, Any]:
    return {
        "decision": reason.verdict.value,
        "code": reason.code,
        "text": fill(secrets.hide(label(reason.part)), "…") if reason.part else None,
        "span": reason.span,
        "reason": sentence(reason, secrets),
        "rule": reason.rule and rule_json(reason.rule),
    }


def rule_json(rule: Rule) -> dict[str, Any]:
    return {"text": mask(rule.text), "list": rule.verdict, "scope": rule.scope, "file": rule.file, "line": rule.line}


def _distinct(decision: Decision) -> list[Reason]:
    """One reason for each stretch and cause, since a loop's body is judged many times. Allows yield to the rest."""
    stopped = {reason.part.span for reason in decision.reasons if reason.part and reason.verdict != "allow"}
    kept: dict[object, Reason] = {}
    for reason in decision.reasons:
        span = reason.part and reason.part.span
        if reason.verdict != "allow" or span not in stopped:
            kept.setdefault((span, reason.verdict, reason.code, reason.rule), reason)
    return list(kept.values())


def as_text(decision: Decision, advice: str | None, start: str, home: str) -> str:
    def short(path: str) -> str:
        return shown(short_path(path, start, home), 1000)

    verdict, deciding = decision.verdict.value, decision.deciding
    mode = "manual" if decision.mode == "default" else decision.mode
    lines = [
        f"{paint(verdict.upper(), verdict, 'bold')}  {shown(str(decision.call.tool))} {paint(f'· {mode} mode', 'dim')}",
        "",
    ]
    if deciding.part and (subject := _subject(decision)):
        lines += [*_excerpt(subject, deciding.span if verdict != "allow" else None, verdict), ""]
    secrets = Secrets(decision.call.input)
    lines += _rows(decision, short, secrets)
    notes = [masked(note, secrets, 2000) for note in (deciding.hint, advice) if note]
    notes += [paint(f"note: {short(str(problem))}", "dim") for problem in decision.problems[:_MAX_ROWS]]
    return "\n".join(lines + [""] * bool(notes) + notes)


def _rows(decision: Decision, short: Callable[[str], str], secrets: Secrets) -> list[str]:
    """A verdict and a reason for each part; of very many, the strictest."""
    rows, deciding = _distinct(decision), decision.deciding
    hidden = len(rows) - _MAX_ROWS
    if hidden > 0:
        kept = sorted(rows, key=lambda reason: reason.verdict, reverse=True)[:_MAX_ROWS]
        rows = [reason for reason in rows if reason in kept]
    widest = min(_MAX_LABEL, columns() // 3)
    labels = [_cut(masked(label(one.part).partition("\n")[0], secrets), widest) if one.part else "" for one in rows]
    labels = labels if len(rows) > 1 or (deciding.part and label(deciding.part) != _subject(decision).strip()) else [""]
    column = max(map(width, labels))
    column += 2 * bool(column)
    lines, margin = [], " " * (9 + column)
    for reason, text in zip(rows, labels, strict=True):
        first, *rest = _wrapped(sentence(reason, secrets), columns() - len(margin))
        verdict = paint(f"{reason.verdict.value:5}", reason.verdict.value)
        lines += [f"  {verdict}  {text}{' ' * (column - width(text))}{first}", *(margin + line for line in rest)]
        if reason.rule:
            origin = _wrapped(f"from {short(place(reason.rule))}", columns() - len(margin))
            lines += [margin + paint(line, "dim") for line in origin]
    return lines + [paint(f"  … and {hidden} more", "dim")] * (hidden > 0)


def _wrapped(text: str, room: int) -> list[str]:
    if len(text) <= room:
        return [text]
    from textwrap import wrap

    return wrap(text, max(room, 20), break_long_words=False, break_on_hyphens=False)


def _subject(decision: Decision) -> str:
    value = decision.call.input.get(main_field(decision.call.tool)) if decision.parts else None
    return value if isinstance(value, str) else ""


def _excerpt(text: str, span: tuple[int, int] | None, verdict: str) -> list[str]:
    """The line that holds `span`, underlined, between its neighbours. None wraps, or the underline would be lost."""
    start, end = span or (0, 0)
    head = text.rfind("\n", 0, start) + 1
    tail = text.find("\n", start) if "\n" in text[start:] else len(text)
    room = min(columns() - 4, _MAX_EXCERPT)
    fits = width(shown(text[head:tail], room + 1)) <= room
    before = _cut(shown(text[head:start][-room:], room)[::-1], room if fits else room // 3)[::-1]
    marked = _cut(shown(text[start : min(end, tail)], room), room - width(before))
    after = _cut(shown(text[min(end, tail) : tail], room), room - width(before + marked)) * (marked[-1:] != "…")
    lines = [before + (marked and paint(marked, verdict, "bold")) + after]
    lines += [" " * width(before) + paint("^" * width(marked), verdict)] * bool(marked)
    earlier, later = text[:head].splitlines()[-2:], text[tail + 1 :].splitlines()
    above, below = ([_cut(shown(line, room), room) for line in side] for side in (earlier, later[:2]))
    return ["  " + line for line in above + lines + below + ["…"] * (len(later) > 2)]


def _cut(text: str, room: int) -> str:
    """At most `room` columns of `text`, then `…` if there is more."""
    kept = text[: max(room, 0)]
    while width(kept) > room and kept:
        kept = kept[:-1]
    return text if kept == text else kept + "…"
