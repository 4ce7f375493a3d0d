"""Find rules and keys that do nothing, or too much. Exits 1 if there are any.

Without a file, it checks every settings file that applies here, and the project's secret files against them.

examples:
  sekisho lint
  sekisho lint --fix .claude/settings.local.json
  sekisho lint --ignore SK302 --json
"""

from __future__ import annotations

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from typing import Any

from sekisho.advice.lint.findings import Check, Finding
from sekisho.advice.lint.run import Report, fix, lint
from sekisho.cli.display import Display, counted
from sekisho.cli.style import paint
from sekisho.disk.world import World
from sekisho.gate.gate import start_directory
from sekisho.masking import mask

_MAX_IN_GROUP = 12
_COLOURS = {"error": "deny", "warning": "ask", "note": "dim"}


def _codes(text: str) -> list[str]:
    checks = {name: check for check in Check for name in (check.code.lower(), check.label)}
    try:
        return [checks[name].code for name in text.lower().replace(",", " ").split()]
    except KeyError as error:
        raise ArgumentTypeError(f"there is no check {error}; see sekisho lint --list") from None


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="settings files (default: those that apply here)")
    parser.add_argument("--fix", action="store_true", help="make the changes that alter no verdict")
    parser.add_argument("--ignore", type=_codes, action="extend", default=[], metavar="CODES", help="checks to skip")
    scopes = ("user", "project", "local", "managed")
    parser.add_argument("--scope", choices=scopes, help="what the files are for, if their place does not say")
    parser.add_argument("--list", action="store_true", help="print every check and why it matters")
    parser.add_argument("--json", action="store_true", help="answer in JSON")


def run(arguments: Namespace) -> int:
    if arguments.list:
        _list(arguments.json)
        return 0
    world = World()
    start = start_directory(None, world)
    show = Display(start, world.home)
    request = (start, world, arguments.files, arguments.scope or "", arguments.ignore)
    report = lint(*request)
    fixed = []
    while arguments.fix:
        done = list(_fix(report, world, None if arguments.json else show))
        if not done:
            break
        fixed += done
        report = lint(*request)  # One fix can bring a duplicate to light.
    if arguments.json:
        found = {"findings": list(map(_as_json, report.findings)), "ignored": report.ignored, "notes": report.notes}
        print(json.dumps({"version": 1, "files": list(report.documents), **found, "fixed": fixed}))
    else:
        print(*(_as_text(group, show) for group in _by_cause(report.findings)), *_summary(report), sep="\n")
    return 1 if report.findings else 0


def _fix(report: Report, world: World, show: Display | None) -> Iterator[dict[str, Any]]:
    for edited, count in fix(report, world):
        if show:  # This is printed at once, because the next file may fail.
            backup = show.path(edited.backup or "")
            print(f"{show.path(edited.path)}: {counted(count, 'change')} made; the old file is {backup}")
        yield {"file": edited.path, "changes": count, "backup": edited.backup}


def _summary(report: Report) -> list[str]:
    """What is ignored is counted, since a project's own file can ask for that."""
    files, fixable = len(report.documents), sum(finding.rewrite is not None for finding in report.findings)
    count = len(report.findings)
    clauses = [counted(count, "finding") if count else f"No findings in {counted(files, 'settings file')}"]
    if report.ignored:
        clauses.append(f"{report.ignored:,} ignored")
    if fixable:
        clauses.append(f"--fix mends {fixable:,}")
    return [*(f"note: {note}" for note in report.notes), "; ".join(clauses) + "."]


def _list(as_json: bool) -> None:
    rows = [{"code": c.code, "name": c.label, "severity": c.severity, "why": c.why} for c in Check]
    lines = ("{code}  {name:15} {severity:8} {why}".format(**row) for row in rows)
    print(json.dumps({"version": 1, "checks": rows}) if as_json else "\n".join(lines))


def _by_cause(findings: list[Finding]) -> list[list[Finding]]:
    """Findings of one check in one file, with the same advice, are shown as one."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.check, finding.file, finding.fix), []).append(finding)
    return list(groups.values())


def _as_text(group: list[Finding], show: Display) -> str:
    finding, *others = group
    check = finding.check
    label = paint(f"{check.severity} {check.code}", _COLOURS[check.severity])
    subject = paint(show.text(finding.subject), "bold")
    lines = [f"{show.path(finding.file)}:{finding.line}: {label}: {subject} {show.sentence(finding.message)}"]
    if finding.example:
        lines.append(f"    example: {show.text(finding.example)}")
    for other in others[:_MAX_IN_GROUP]:
        message = "" if other.message == finding.message else " " + show.sentence(other.message)
        lines.append(f"    also line {other.line}: {show.text(other.subject)}{message}")
    if len(others) > _MAX_IN_GROUP:
        lines.append(f"    and {len(others) - _MAX_IN_GROUP:,} more, which --json lists")
    lines += [paint(f"    why: {check.why}", "dim"), f"    fix: {show.sentence(finding.fix)}", ""]
    return "\n".join(lines)


def _as_json(finding: Finding) -> dict[str, Any]:
    check = finding.check
    return {
        "code": check.code,
        "name": check.label,
        "severity": check.severity,
        "file": finding.file,
        "line": finding.line,
        "subject": mask(finding.subject),
        "message": mask(finding.message),
        "why": check.why,
        "fix": mask(finding.fix),
        "fixable": finding.rewrite is not None,
        "example": mask(finding.example) or None,
    }
