"""A decision as text for a person, and as JSON."""

from __future__ import annotations

from textwrap import wrap

from sekisho.advice.calls import main_field
from sekisho.cli.style import columns, paint, width
from sekisho.engine.prose import label, masked, place, sentence, shown
from sekisho.masking import Secrets, mask
from sekisho.places import short_path
from sekisho.syntax.sketch import fill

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
    return {"decision": str(decision.verdict), "reason": decision.reason, "mode": decision.mode, "parts": reasons}


def _reason_json(reason: Reason, secrets: Secrets) -> dict[str, Any]:
    return {
        "decision": reason.verdict.value,
        "code": reason.code,
        "text": fill(secrets.hide(label(reason.part)), "…") if reason.part else None,
        "span": reason.span,
        "reason": sentence(reason, secrets),
        "rule": rule_json(reason.rule) if reason.rule else None,
    }


def rule_json(rule: Rule) -> dict[str, Any]:
    return {"text": mask(rule.text), "list": rule.verdict, "scope": rule.scope, "file": rule.file, "line": rule.line}


def _distinct(decision: Decision) -> list[Reason]:
    """One reason for each piece of text and cause, since a loop's body is judged many times.

    Where a piece is both allowed and stopped, only what stops it is kept.
    """
    stopped = {reason.part.span for reason in decision.reasons if reason.part and reason.verdict != "allow"}
    kept: dict[object, Reason] = {}
    for reason in decision.reasons:
        span = reason.part.span if reason.part else None
        if reason.verdict != "allow" or span not in stopped:
            kept.setdefault((span, reason.verdict, reason.code, reason.rule), reason)
    return list(kept.values())


def as_text(decision: Decision, advice: str | None, start: str, home: str) -> str:
    def short(path: str) -> str:
        return shown(short_path(path, start, home), 1000)

    verdict, deciding = str(decision.verdict), decision.deciding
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
    if notes:
        lines += ["", *notes]
    return "\n".join(lines)


def _rows(decision: Decision, short: Callable[[str], str], secrets: Secrets) -> list[str]:
    """A verdict and a reason for each part; of very many, the strictest."""
    rows = _distinct(decision)
    hidden = len(rows) - _MAX_ROWS
    if hidden > 0:
        kept = sorted(rows, key=lambda reason: reason.verdict.rank, reverse=True)[:_MAX_ROWS]
        rows = [reason for reason in rows if reason in kept]
    labels = _labels(decision, rows, secrets)
    column = max(map(width, labels))
    if column:
        column += 2
    lines, margin = [], " " * (9 + column)
    for reason, text in zip(rows, labels, strict=True):
        first, *rest = _wrapped(sentence(reason, secrets), columns() - len(margin))
        verdict = paint(f"{reason.verdict.value:5}", reason.verdict.value)
        lines += [f"  {verdict}  {text}{' ' * (column - width(text))}{first}", *(margin + line for line in rest)]
        if reason.rule:
            origin = _wrapped(f"from {short(place(reason.rule))}", columns() - len(margin))
            lines += [margin + paint(line, "dim") for line in origin]
    if hidden > 0:
        lines.append(paint(f"  … and {hidden} more", "dim"))
    return lines


def _labels(decision: Decision, rows: list[Reason], secrets: Secrets) -> list[str]:
    """What each row is about. A single row needs no label if it is about the whole call, which is shown above it."""
    part = decision.deciding.part
    if len(rows) <= 1 and (not part or label(part) == _subject(decision).strip()):
        return [""]
    widest = min(_MAX_LABEL, columns() // 3)
    return [_cut(masked(label(row.part).partition("\n")[0], secrets), widest) if row.part else "" for row in rows]


def _wrapped(text: str, room: int) -> list[str]:
    if len(text) <= room:
        return [text]
    return wrap(text, max(room, 20), break_long_words=False, break_on_hyphens=False)


def _subject(decision: Decision) -> str:
    value = decision.call.input.get(main_field(decision.call.tool)) if decision.parts else None
    return value if isinstance(value, str) else ""


def _excerpt(text: str, span: tuple[int, int] | None, verdict: str) -> list[str]:
    """The line that holds `span`, underlined, between its neighbours. None wraps, or the underline would be lost."""
    start, end = span or (0, 0)
    line_start = text.rfind("\n", 0, start) + 1
    line_end = text.find("\n", start) if "\n" in text[start:] else len(text)
    room = min(columns() - 4, _MAX_EXCERPT)
    earlier, later = text[:line_start].splitlines(), text[line_end + 1 :].splitlines()
    lines = [_cut(shown(line, room), room) for line in earlier[-2:]]
    lines += _underlined(text[line_start:line_end], start - line_start, end - line_start, room, verdict)
    lines += [_cut(shown(line, room), room) for line in later[:2]]
    if len(later) > 2:
        lines.append("…")
    return ["  " + line for line in lines]


def _underlined(line: str, start: int, end: int, room: int, verdict: str) -> list[str]:
    """A line cut to `room` columns around its marked part, and the underline if that part is not empty."""
    fits = width(shown(line, room + 1)) <= room
    before = _cut_start(shown(line[:start][-room:], room), room if fits else room // 3)
    marked = _cut(shown(line[start:end], room), room - width(before))
    after = "" if marked.endswith("…") else _cut(shown(line[end:], room), room - width(before + marked))
    if not marked:
        return [before + after]
    underline = " " * width(before) + paint("^" * width(marked), verdict)
    return [before + paint(marked, verdict, "bold") + after, underline]


def _cut_start(text: str, room: int) -> str:
    """Like `_cut`, but it keeps the end of `text`."""
    return _cut(text[::-1], room)[::-1]


def _cut(text: str, room: int) -> str:
    """At most `room` columns of `text`, then `…` if there is more."""
    kept = text[: max(room, 0)]
    while width(kept) > room and kept:
        kept = kept[:-1]
    return text if kept == text else kept + "…"
