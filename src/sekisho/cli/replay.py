"""Decide this project's past calls again, and show what a policy changes. Nothing is run.

With a proposal (--proposed, or any policy flag), the present policy is compared with that. Without one, having no
rules is compared with the present policy. Each call is judged in the mode that it was made in. With --host, both
sides are judged as in that agent with the hook, at the level in force.

examples:
  sekisho replay
  sekisho replay --host claude
  sekisho replay --allowedTools 'Bash(npm test *)' --disallowedTools 'Bash(git push *)'
  sekisho replay --proposed new-settings.json --days 30
"""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from typing import Any

from sekisho.advice.judge import Judge
from sekisho.advice.policies import policy_of, required, sound
from sekisho.advice.replay import Replay, Tally, replay
from sekisho.cli.display import Display, counted
from sekisho.cli.history_options import add_history_options, history_as_json, history_as_text, open_history, positive
from sekisho.cli.options import add_host_flag, add_policy_flags, as_the_hook_reads, open_gate
from sekisho.cli.render import rule_json
from sekisho.cli.style import paint
from sekisho.gate.gate import Gate
from sekisho.hosts.forecast import HostJudge
from sekisho.hosts.levels import level_of
from sekisho.hosts.request import HOSTS
from sekisho.masking import mask
from sekisho.policy.document import parse
from sekisho.policy.policy import Policy
from sekisho.policy.rules import Source

_VERDICTS = {"allow": "allowed", "ask": "prompts", "deny": "denied"}
_CHANGES = {"allow": "newly_allowed", "ask": "newly_asked", "deny": "newly_denied"}


def configure(parser: ArgumentParser) -> None:
    add_history_options(parser)
    parser.add_argument("--proposed", metavar="FILE", help="a settings file to try in place of the one in --scope")
    scopes = ("project", "local", "user", "managed")
    parser.add_argument(
        "--scope", choices=scopes, default="project", help="what --proposed replaces (default: project)"
    )
    parser.add_argument("--top", type=positive, default=10, metavar="N", help="rows in each list (default: 10)")
    add_host_flag(parser)
    add_policy_flags(parser)


def run(arguments: Namespace) -> int:
    gate = as_the_hook_reads(Gate.open()) if arguments.host else Gate.open()
    present, proposed = sound(gate.policy), _proposed(arguments)
    is_proposal = bool(arguments.proposed or arguments.permission_mode or len(proposed.sources) != len(present.sources))
    baseline = present if is_proposal else _without_rules(gate)
    judges = _judge(baseline, gate, arguments.host), _judge(proposed, gate, arguments.host, arguments.permission_mode)
    with open_history(arguments, gate.start, gate.world) as history:
        result = replay(history.calls(), *judges)
    labels = ("present", "proposed") if is_proposal else ("no rules", "present")
    notes = [mask(str(problem)) for problem in proposed.problems]
    if proposed.held:
        notes.append(
            f"{counted(len(proposed.held), 'allow rule')} left out until this folder is trusted: sekisho trust"
        )
    if arguments.host:
        notes.append(_about_host(arguments.host, proposed))
    elif arguments.permission_mode == "auto":
        notes.append("this is Sekisho's own auto mode; for what a hooked agent gets, add --host claude")
    if arguments.json:
        head = {"version": 1, **history_as_json(history), "compared": labels, "problems": notes}
        print(json.dumps(head | _as_json(result, arguments.top)))
        return 0
    show = Display(gate.start, gate.world.home)
    print(history_as_text(history, result.calls))
    if result.calls:
        print(*_as_text(result, labels, arguments.top, show), sep="\n")
    for note in notes:
        print(f"note: {show.sentence(note)}")
    return 0


def _without_rules(gate: Gate) -> Policy:
    settings = {"permissions": {"defaultMode": gate.mode}, "sekisho": {"level": level_of(gate.policy)}}
    return policy_of([Source("user", parse(json.dumps(settings), "--settings"))])


def _judge(policy: Policy, gate: Gate, host: str | None, mode: str | None = None) -> Judge:
    return HostJudge(policy, gate.world, host, mode) if host else Judge(policy, gate.world, mode)


def _about_host(host: str, policy: Policy) -> str:
    title = HOSTS[host].title
    return f"judged as in {title} at the level {level_of(policy)}; what {title} alone decides counts as allowed"


def _proposed(arguments: Namespace) -> Policy:
    gate = as_the_hook_reads(open_gate(arguments)) if arguments.host else open_gate(arguments)
    policy = sound(gate.policy)
    if not arguments.proposed:
        return policy
    assert gate.settings
    scope = arguments.scope
    draft = Source(scope, required(arguments.proposed), gate.settings.config_folder if scope == "user" else None)
    return sound(policy_of([draft, *(source for source in policy.sources if source.scope != scope)]))


def _as_json(result: Replay, top: int) -> dict[str, Any]:
    def calls(tally: Tally) -> dict[str, Any]:
        rows = [{"call": call, "count": count, "cause": cause} for call, count, cause in tally.commonest(top)]
        return {"count": tally.total, "commonest": rows}

    return {
        "calls": result.calls,
        "before": {verdict: result.before[verdict] for verdict in _VERDICTS},
        "after": {verdict: result.after[verdict] for verdict in _VERDICTS},
        "causes": [{"cause": cause, "count": n, "example": call} for cause, n, call in result.causes.commonest(top)],
        **{name: calls(result.newly[verdict]) for verdict, name in _CHANGES.items()},
        "refused_but_allowed": calls(result.refused_but_allowed),
        "unused_rules": list(map(rule_json, result.unused)),
    }


def _as_text(result: Replay, labels: tuple[str, str], top: int, show: Display) -> list[str]:
    lines = ["", paint(f"{'':10}{labels[0]:>10}{labels[1]:>10}", "dim")]
    for verdict, name in _VERDICTS.items():
        before, after = result.before[verdict], result.after[verdict]
        change = ""
        if verdict == "ask" and before and before != after:
            change = f"  {after / before - 1:+.1%}"
        lines.append(f"  {paint(f'{name:8}', verdict)}{before:10,}{after:10,}{change}")
    sections = {
        "Commonest causes of prompts": result.causes,
        "Refused by you, and allowed now": result.refused_but_allowed,
        **{name.replace("_", " ").capitalize(): result.newly[verdict] for verdict, name in _CHANGES.items()},
    }
    for title, tally in sections.items():
        rows = tally.commonest(top)
        if rows:
            lines += ["", paint(f"{title} ({tally.total:,})", "bold")]
        for text, count, detail in rows:
            lines += [f"  {count:6,}  {show.text(text, 68)}", paint(f"{'':12}{show.text(detail, 66)}", "dim")]
    if result.unused:
        lines += ["", paint(f"Rules never used ({len(result.unused):,})", "bold")]
        lines += [f"  {show.rule(rule)}" for rule in result.unused[:top]]
        if len(result.unused) > top:
            lines.append(f"  … and {len(result.unused) - top:,} more; --json lists them all")
    return lines
