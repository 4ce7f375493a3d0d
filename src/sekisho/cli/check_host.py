"""`sekisho check --host`: what would become of a call in an agent that has the hook."""

from __future__ import annotations

import json
from argparse import Namespace

from sekisho.cli.options import as_the_hook_reads, open_gate
from sekisho.cli.render import as_json, as_text
from sekisho.cli.style import paint
from sekisho.engine.decision import Call, Verdict
from sekisho.hosts.forecast import Forecast, forecast
from sekisho.hosts.health import is_installed
from sekisho.hosts.levels import Level
from sekisho.hosts.request import HOSTS

_OUTCOMES = {Verdict.ALLOW: "runs it without a prompt", Verdict.ASK: "asks you", Verdict.DENY: "refuses it"}


def check_in_host(arguments: Namespace, call: Call) -> Verdict:
    gate, host = as_the_hook_reads(open_gate(arguments)), arguments.host
    assert gate.settings
    result, installed = forecast(gate, host, call, gate.mode), is_installed(host, gate.settings)
    if arguments.json:
        about = {"host": host, "level": result.level, "installed": installed, "hook": result.said}
        print(json.dumps(as_json(result.decision) | about | ({} if result.is_known else {"decision": "host"})))
        return Verdict(result.decision.verdict)
    if result.is_known:
        print(as_text(result.decision, None, gate.start, gate.world.home), end="\n\n")
    print(_outcome(result, HOSTS[host].title))
    if result.said in (Verdict.ASK, Verdict.DENY):
        print(paint(f"  {result.text}", "dim"))
    if not installed:
        print(f"No hook is installed there, so this holds only after `sekisho install {host}`.")
    return Verdict(result.decision.verdict)


def _outcome(result: Forecast, title: str) -> str:
    start = f"At the level {result.level}, the hook"
    if result.level is Level.OBSERVE:
        return f"{start} changes no answer, so {title} decides as it would without it."
    if not result.is_known:
        return f"{start} does not stop this call. {title} decides whether it needs a prompt."
    answer = f"says {result.said}" if result.said else "is silent"
    return f"{start} {answer}, and {title} {_OUTCOMES[Verdict(result.decision.verdict)]}."
