"""Check a policy against a file of calls and the verdicts that they must get. Exits 1 if a case fails.

Only the project's own settings file counts, as if trusted, so the result is the same on every machine.

examples:
  echo '{"allow": ["npm test"], "ask": ["git push"], "deny": ["Read(.env)"]}' > .claude/policy-tests.json
  sekisho test
  sekisho test --settings managed-settings.json cases.json
"""

from __future__ import annotations

import json
import os
from argparse import ArgumentParser, Namespace
from typing import Any

from sekisho.advice.calls import written
from sekisho.advice.cases import DEFAULT_FILE, Result, read_cases, run_cases
from sekisho.advice.policies import Coverage, as_trusted, gate_on, required, sound
from sekisho.cli.app import UsageError
from sekisho.cli.display import Display, counted
from sekisho.cli.render import rule_json
from sekisho.cli.style import paint
from sekisho.disk.world import World
from sekisho.gate.gate import start_directory
from sekisho.masking import mask
from sekisho.policy.policy import Policy
from sekisho.policy.rules import Rule
from sekisho.policy.settings import SCOPES, Flags, Settings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help=f"files of cases (default: {DEFAULT_FILE})")
    parser.add_argument("--settings", metavar="FILE|JSON", help="the policy to test, in place of the project's")
    parser.add_argument(
        "--all-scopes", action="store_true", help="count this machine's managed, local and user settings too"
    )
    parser.add_argument("--strict", action="store_true", help="fail if a rule is skipped, or no case reaches it")
    parser.add_argument("--json", action="store_true", help="answer in JSON")


def run(arguments: Namespace) -> int:
    world = World()
    start = start_directory(None, world)
    if not arguments.files and not os.path.exists(DEFAULT_FILE):
        raise UsageError(f"there is no {DEFAULT_FILE} here; sekisho test --help shows how to write one")
    cases = [case for path in arguments.files or [DEFAULT_FILE] for case in read_cases(required(path))]
    policy = _policy_to_test(arguments, start, world)
    coverage = Coverage(policy)
    results = run_cases(cases, gate_on(policy, start, world), coverage)
    failed = [result for result in results if result.failure]
    unused, problems = coverage.unused(), [mask(str(problem)) for problem in policy.problems]
    if arguments.json:
        _print_json(results, unused, problems)
    else:
        _print_text(results, unused, problems, Display(start, world.home))
    has_gaps = bool(unused or problems)
    return 1 if failed or (arguments.strict and has_gaps) else 0


def _policy_to_test(arguments: Namespace, start: str, world: World) -> Policy:
    flags = Flags(settings=arguments.settings) if arguments.settings else None
    one_scope = "flags" if arguments.settings else "project"
    sources = sound(Settings(start, world, flags, SCOPES if arguments.all_scopes else (one_scope,)).policy()).sources
    if not sources:
        raise UsageError("there is no .claude/settings.json here to test; name a policy with --settings")
    return as_trusted(sources)


def _print_json(results: list[Result], unused: list[Rule], problems: list[str]) -> None:
    failed = [result for result in results if result.failure]
    answer = {
        "version": 1,
        "passed": len(results) - len(failed),
        "failed": len(failed),
        "cases": list(map(_as_json, results)),
        "unreached": list(map(rule_json, unused)),
        "problems": problems,
    }
    print(json.dumps(answer))


def _print_text(results: list[Result], unused: list[Rule], problems: list[str], show: Display) -> None:
    failed = [result for result in results if result.failure]
    for result in failed:
        case = result.case
        what = paint(show.text(written(case.call)), "bold")
        where = f"{show.path(case.file)}:{case.line}"
        print(f"{where}: {paint('FAIL', 'deny')} {what}: {show.sentence(result.failure or '')}")
        print(f"    {show.sentence(result.decision.reason)}\n")
    if unused:
        print("No case reached:", *(f"  {show.rule(rule)}" for rule in unused), "", sep="\n")
    for problem in problems:
        print(f"note: {show.sentence(problem)}")
    print(f"{counted(len(results), 'case')}: {len(results) - len(failed):,} passed, {len(failed):,} failed.")


def _as_json(result: Result) -> dict[str, Any]:
    case, decision = result.case, result.decision
    return {
        "file": case.file,
        "line": case.line,
        "call": mask(written(case.call)),
        "expected": case.expected,
        "decision": str(decision.verdict),
        "reason": mask(decision.reason),
        "failure": result.failure,
    }
