"""Lint the settings in force, or named files, and make the safe fixes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from sekisho.advice.lint.findings import Check, Finding, at_keys
from sekisho.advice.lint.keys import check_keys
from sekisho.advice.lint.overlap import check_overlap
from sekisho.advice.lint.project import check_project
from sekisho.advice.lint.single import check_rules
from sekisho.advice.policies import as_trusted, required
from sekisho.advice.secret_files import CUT_SHORT
from sekisho.disk.world import TooManyFiles, World, parent
from sekisho.policy.document import Document, SettingsError
from sekisho.policy.policy import Policy
from sekisho.policy.rulebook import Rulebook
from sekisho.policy.rules import LISTS, Scope, Source
from sekisho.policy.settings import Settings
from sekisho.policy.writer import Edited, Editor, edit

if TYPE_CHECKING:
    from sekisho.policy.document import Keys

_SEVERITIES = ("error", "warning", "note")
_PROJECT_FILES = {"settings.json": "project", "settings.local.json": "local"}


@dataclass
class Report:
    """`ignored` counts the findings that were left out on request. `notes` say what could not be checked."""

    findings: list[Finding] = field(default_factory=list)
    documents: dict[str, Document] = field(default_factory=dict)
    ignored: int = 0
    notes: list[str] = field(default_factory=list)


def lint(start: str, world: World, files: Sequence[str] = (), scope: str = "", ignore: Sequence[str] = ()) -> Report:
    """Without `files`, all that applies in `start`. Named files are compared only with those of the same project."""
    report = Report()
    settings = Settings(start, world)
    if files:
        _add_files(report, files, settings, scope, ignore)
    else:
        policy = settings.policy()
        _add(report, policy.sources, settings, ignore, whole=True)
        _add_broken(report, (error for error in policy.broken if error.path not in report.documents))
        managed = {source.path for source in policy.sources if source.scope == "managed"}  # fixed only when named
        report.findings = [replace(one, rewrite=None) if one.file in managed else one for one in report.findings]
    report.findings.sort(key=lambda one: (_SEVERITIES.index(one.check.severity), one.file, one.line, one.check.code))
    return report


def _add_files(report: Report, files: Sequence[str], settings: Settings, scope: str, ignore: Sequence[str]) -> None:
    world = settings.world
    projects: dict[str, list[Source]] = {}
    for name in dict.fromkeys(world.portable(os.path.abspath(name)) for name in files):
        if not os.path.exists(name):
            raise SettingsError(name, "there is no such file")
        try:
            source, project = _placed(required(world.native(name)), name, settings, scope)
        except SettingsError as error:
            _add_broken(report, [error])
            continue
        if project:
            projects.setdefault(project, []).append(source)
        else:
            _add(report, [source], settings, ignore, whole=False)
    for project, sources in projects.items():
        _add(report, sources, Settings(project, world), ignore, whole=True)


def _placed(document: Document, path: str, settings: Settings, scope: str) -> tuple[Source, str | None]:
    """The file as a source, in the scope that its place gives it, and its project if it has one."""
    world = settings.world
    folder, name = parent(path), path.rpartition("/")[2]
    project = None
    if not scope and world.real(path) == world.real(settings.file("user")):
        scope = "user"
    elif not scope and (name == "managed-settings.json" or folder.endswith("/managed-settings.d")):
        scope = "managed"
    elif folder.endswith("/.claude") and name in _PROJECT_FILES and scope in ("", "project", "local"):
        scope, project = scope or _PROJECT_FILES[name], world.real(parent(folder))
    return Source(scope or "flags", document, settings.config_folder if scope == "user" else None), project


def _add_broken(report: Report, errors: Iterable[SettingsError]) -> None:
    for error in errors:
        message = f"cannot be used: {error.cause}" + (f" (column {error.column})" if error.column else "")
        subject = os.path.basename(error.path)
        report.findings.append(
            Finding(Check.BROKEN_FILE, error.path, error.line or 1, subject, message, "Mend the file.")
        )


def _add(report: Report, sources: list[Source], settings: Settings, ignore: Sequence[str], whole: bool) -> None:
    start, world = settings.start, settings.world
    policy = as_trusted(sources)
    found = list(check_overlap(policy, start, world))
    for source in policy.sources:
        assert source.document
        report.documents[source.document.path] = source.document
        found += check_keys(source)
        found += check_rules(source, policy, start, world)
        found += _overruled(source, policy)
    if whole and not settings.policy().broken:
        try:
            for finding in check_project(Rulebook(settings.policy(), start, world)):
                found.append(finding)
        except TooManyFiles:
            report.notes.append(CUT_SHORT)
    ignored = {*ignore, *policy.strings("sekisho", "lint", "ignore")}
    for finding in found:
        names = (finding.check.code, finding.check.label)
        if ignored.isdisjoint([*names, *(f"{name} {finding.subject}" for name in names)]):
            report.findings.append(finding)
        else:
            report.ignored += 1


def _overruled(source: Source, policy: Policy) -> Iterator[Finding]:
    if source.scope is Scope.MANAGED or not policy.managed_rules_only:
        return
    for verdict in LISTS:
        if source.get("permissions", verdict):
            message = "is ignored, since managed settings set allowManagedPermissionRulesOnly"
            fix = "Ask your administrator to add these rules."
            yield at_keys(Check.WRONG_SCOPE, source, ("permissions", verdict), message, fix)


def fix(report: Report, world: World) -> Iterator[tuple[Edited, int]]:
    """Make each change that alters no verdict. Yields each file once it is changed, with the number of changes."""
    for path, document in report.documents.items():
        rewrites: dict[Keys, str] = {}
        for finding in report.findings:
            if finding.file == path and finding.rewrite is not None and rewrites.get(finding.keys) != "":
                rewrites[finding.keys] = finding.rewrite
        change = partial(_rewrite, document, rewrites)
        if rewrites and (edited := edit(path, change, backup=True, environ=world.environ)):
            yield edited, len(rewrites)


def _rewrite(document: Document, rewrites: dict[Keys, str], editor: Editor) -> None:
    if editor.data != document.data:
        raise SettingsError(document.path, "was changed meanwhile; nothing was written, so run this again")
    for keys, text in sorted(rewrites.items(), reverse=True):
        if text:
            editor.set(keys, text)
        else:
            editor.delete(keys)
