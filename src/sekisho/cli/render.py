"""A decision as text for a person, and as JSON."""

from __future__ import annotations

from sekisho.advice.calls import main_field
from sekisho.cli.style import paint, width
from sekisho.engine.prose import label, place, sentence, shown
from sekisho.places import short_path
from sekisho.shell.values import fill

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sekisho.engine.decision import Decision, Reason
    from sekisho.policy.rules import Rule

_MAX_ROWS = 20
_MAX_LABEL = 36
_COLUMNS = 100


def as_json(decision: Decision) -> dict[str, Any]:
    reasons = [_reason_json(reason) for reason in _distinct(decision)]
    return {"decision": decision.verdict.value, "reason": decision.reason, "mode": decision.mode, "parts": reasons}


def _reason_json(reason: Reason) -> dict[str, Any]:
    return {
        "decision": reason.verdict.value,
        "code": reason.code,
        "text": fill(label(reason.part), "…") if reason.part else None,
        "span": reason.span,
        "reason": sentence(reason),
        "rule": reason.rule and rule_json(reason.rule),
    }


def rule_json(rule: Rule) -> dict[str, Any]:
    return {"text": rule.text, "list": rule.verdict, "scope": rule.scope, "file": rule.file, "line": rule.line}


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
    rows = _distinct(decision)
    hidden = len(rows) - _MAX_ROWS
    if hidden > 0:
        kept = sorted(rows, key=lambda reason: reason.verdict, reverse=True)[:_MAX_ROWS]
        rows = [reason for reason in rows if reason in kept]
    labels = [shown(label(reason.part).partition("\n")[0], _MAX_LABEL) if reason.part else "" for reason in rows]
    labels = labels if len(rows) > 1 or (deciding.part and label(deciding.part) != _subject(decision).strip()) else [""]
    column = max(map(width, labels))
    for reason, text in zip(rows, labels, strict=True):
        padded = text + " " * (column - width(text) + 2 * bool(column))
        lines.append(f"  {paint(f'{reason.verdict.value:5}', reason.verdict.value)}  {padded}{sentence(reason)}")
        if reason.rule:
            lines.append(" " * (9 + width(padded)) + paint(f"from {short(place(reason.rule))}", "dim"))
    lines += [paint(f"  … and {hidden} more", "dim")] * (hidden > 0)
    notes = [shown(note, 2000) for note in (deciding.hint, advice) if note]
    notes += [paint(f"note: {short(str(problem))}", "dim") for problem in decision.problems[:_MAX_ROWS]]
    return "\n".join(lines + [""] * bool(notes) + notes)


def _subject(decision: Decision) -> str:
    value = decision.call.input.get(main_field(decision.call.tool)) if decision.parts else None
    return value if isinstance(value, str) else ""


def _excerpt(text: str, span: tuple[int, int] | None, verdict: str) -> list[str]:
    """The line that holds `span`, underlined, between its neighbours."""
    start, end = span or (0, 0)
    head = text.rfind("\n", 0, start) + 1
    tail = text.find("\n", start) if "\n" in text[start:] else len(text)
    before, marked = text[head:start], shown(text[start : min(end, tail)], _COLUMNS)
    before = "…" * (len(before) > _COLUMNS // 2) + shown(before[-_COLUMNS // 2 :])
    lines = [shown(line, _COLUMNS) for line in text[:head].splitlines()[-2:]]
    lines.append(
        before + (paint(marked, verdict, "bold") if marked else "") + shown(text[min(end, tail) : tail], _COLUMNS)
    )
    if marked:
        lines.append(" " * width(before) + paint("^" * width(marked), verdict))
    later = text[tail + 1 :].splitlines()
    lines += [shown(line, _COLUMNS) for line in later[:2]] + ["…"] * (len(later) > 2)
    return ["  " + line for line in lines]
