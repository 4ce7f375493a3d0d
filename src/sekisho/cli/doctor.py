"""Check which settings apply here, trust, the hooks and their level, the sandbox and the reviewer.

Each problem comes with its fix. An installed hook is tried on a made-up call, in a scratch folder. Exits 1 if there is
a problem, else 0. It is a problem if no agent has the hook, or if one that --require names has none that answers.

examples:
  sekisho doctor
  sekisho doctor --require claude,codex --json
"""

from __future__ import annotations

import json
import os
import sys
import tempfile
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from pathlib import Path

from sekisho.cli.options import settings_here
from sekisho.cli.style import paint
from sekisho.hosts import health
from sekisho.hosts.client import other_projects
from sekisho.hosts.health import NOTE, OK, PROBLEM, Finding
from sekisho.hosts.installation import EVENTS
from sekisho.hosts.levels import KEYS, Level, level_of, level_source
from sekisho.hosts.promises import SUMMARIES, why_not_as_set
from sekisho.hosts.request import HOSTS
from sekisho.places import state_folder
from sekisho.policy import trust
from sekisho.policy.document import SettingsError
from sekisho.policy.policy import Policy
from sekisho.policy.rules import LISTS, Source
from sekisho.policy.settings import Settings
from sekisho.review.readiness import readiness as reviewer_readiness
from sekisho.sandbox import readiness as sandbox_readiness
from sekisho.sandbox.options import Options
from sekisho.visible import visible_line

VERSION = 1
_COLOURS = {OK: "allow", NOTE: "dim", PROBLEM: "deny"}


def _hosts(text: str) -> list[str]:
    names = text.lower().replace(",", " ").split()
    if not names or not EVENTS.keys() >= set(names):
        raise ArgumentTypeError(f"give one or more of {', '.join(EVENTS)}")
    return names


def configure(parser: ArgumentParser) -> None:
    summary = "agents whose hooks must answer, such as claude,codex"
    parser.add_argument("--require", type=_hosts, action="extend", default=[], metavar="HOSTS", help=summary)
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")


def run(arguments: Namespace) -> int:
    settings = settings_here()
    hooks = [finding for host in EVENTS for finding in health.hooks(host, settings, host in arguments.require)]
    if not arguments.require and not any(health.is_installed(host, settings) for host in EVENTS):
        hooks.append(Finding("hooks", PROBLEM, "no agent has the hook, so none is checked", "sekisho setup"))
    findings = [*_files(settings), _trust(settings), *hooks, *_level(settings)]
    findings += [_sandbox(settings), _reviewer(settings), _state(settings)]
    problems = sum(finding.status == PROBLEM for finding in findings)
    if arguments.json:
        about = {"version": VERSION, "ok": not problems, "start": settings.start, "trusted": settings.is_trusted()}
        about["level"] = level_of(settings.policy())
        print(json.dumps(about | {"findings": list(map(asdict, findings))}, indent=2))
    else:
        _print_by_topic(findings)
        print(f"\n{problems or 'No'} {'problem' if problems == 1 else 'problems'}.")
    return 1 if problems else 0


def _print_by_topic(findings: list[Finding]) -> None:
    for topic, group in groupby(findings, lambda finding: finding.topic):
        print(paint(HOSTS[topic].title if topic in HOSTS else topic.title(), "bold"))
        for finding in group:
            print(f"  {paint(f'{finding.status:7}', _COLOURS[finding.status])}  {visible_line(finding.text)}")
            if finding.fix:
                print(f"           {'fix' if finding.status == PROBLEM else 'try'}: {visible_line(finding.fix)}")


def _files(settings: Settings) -> Iterator[Finding]:
    policy = settings.policy()
    for source in policy.sources:
        yield Finding("settings", OK, _described(source, policy))
    above = [other.policy() for other in other_projects(settings.start, (), settings.world)]
    listed = {source.path for source in policy.sources}
    for other in above:
        for source in other.sources:
            if source.path not in listed:
                listed.add(source.path)
                text = f"{_described(source, other)} restricts the other agents here, but Claude Code does not read it"
                yield Finding("settings", NOTE, text, "start Claude Code in the folder that holds that .claude")
    policies = [policy, *above]
    broken = dict.fromkeys(str(error) for one in policies for error in one.broken)
    for error in broken:
        yield Finding("settings", PROBLEM, error, "correct that file; until then every call needs approval")
    for problem in dict.fromkeys(str(problem) for one in policies for problem in one.problems):
        yield Finding("settings", PROBLEM, problem, "correct or remove that entry; `sekisho lint` says more")
    if not (listed or broken):
        yield Finding("settings", NOTE, "no settings file applies here", "sekisho init")


def _described(source: Source, policy: Policy) -> str:
    verdicts = [rule.verdict for rule in policy.rules if rule.source is source]
    counts = ", ".join(f"{verdicts.count(name)} {name}" for name in LISTS if name in verdicts) or "no rules"
    if source.scope != "managed" and policy.managed_rules_only:
        counts = "its rules are dropped by allowManagedPermissionRulesOnly"
    return f"{source.scope}: {source.path} ({counts})"


def _trust(settings: Settings) -> Finding:
    project, held = settings.project, len(settings.policy().held)
    if trust.by_host(settings.world, settings.start, settings.repository):
        return Finding("trust", OK, f"{project} is trusted by Claude Code")
    if settings.is_trusted():
        return Finding(
            "trust", OK, f"{project} is trusted by `sekisho trust`; the hook waits for Claude Code's own trust"
        )
    if held:
        waiting = f"{held} allow rule{' waits' if held == 1 else 's wait'}"
        return Finding(
            "trust", NOTE, f"{project} is not trusted, so {waiting}", "read its settings, then sekisho trust"
        )
    return Finding("trust", NOTE, f"{project} is not trusted; no rule waits for that")


def _level(settings: Settings) -> Iterator[Finding]:
    policy = settings.policy()
    level, source = level_of(policy), level_source(policy)
    origin = f"from {source.path}" if source else "the default"
    yield Finding("level", NOTE if level is Level.OBSERVE else OK, f"{level} ({origin}): {SUMMARIES[level]}")
    if cause := why_not_as_set(policy):
        yield Finding("level", PROBLEM, cause, "sekisho install HOST --level LEVEL")
    for other in policy.sources:
        if other.scope in ("project", "local") and other.get(*KEYS) is not None:
            yield Finding("level", NOTE, f"sekisho.level in {other.path} is ignored, since a project cannot choose it")


def _sandbox(settings: Settings) -> Finding:
    if settings.policy().broken:
        return Finding("sandbox", NOTE, "not checked while a settings file cannot be read")
    try:
        enabled = Options(settings.policy()).enabled
    except SettingsError as error:
        return Finding("sandbox", PROBLEM, str(error), "correct the `sandbox` block")
    state = sandbox_readiness(settings.world.environ)
    if state.ready:
        return Finding("sandbox", OK, "enabled, and it starts" if enabled else "not enabled; it would start here")
    text = f"{'enabled, but' if enabled else 'not enabled, and'} it cannot start: {state.problem}"
    if enabled and sys.platform != "linux":
        return Finding("sandbox", NOTE, "enabled for Claude Code's own sandbox; Sekisho's runs only on Linux")
    return Finding("sandbox", PROBLEM if enabled else NOTE, text, state.fix)


def _reviewer(settings: Settings) -> Finding:
    state = reviewer_readiness(settings.policy(), settings.world.environ)
    if not state.ready:
        return Finding("reviewer", PROBLEM, state.problem, state.fix)
    if level_of(settings.policy()) is Level.AUTO:
        return Finding("reviewer", OK, str(state))
    return Finding("reviewer", OK, f"{state}; hooked agents get auto mode's review only at the level auto")


def _state(settings: Settings) -> Finding:
    folder = Path(state_folder(settings.world.environ))
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    try:
        with tempfile.TemporaryFile(dir=nearest, buffering=0) as trial:
            trial.write(b"x")
    except OSError as error:
        text = f"{nearest} cannot be written ({error.strerror}), so decisions and approvals are not recorded"
        return Finding("journal", PROBLEM, text, "mend that, or set XDG_STATE_HOME to another folder")
    return Finding("journal", OK, f"kept in {folder}")
