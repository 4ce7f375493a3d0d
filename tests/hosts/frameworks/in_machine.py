"""Runs one trial on the settings files, as a process of its own: a job comes in as JSON, and a report goes out."""

import json
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from hosts.frameworks import drivers, workbench

from sekisho import Answer, Gate, Policy
from sekisho.hosts.frameworks import Harmless


def through_gateway(trial, mode):
    from fastmcp.client.transports import StdioTransport

    declared = ["--shell", "run:command", "--reads", "read:path"]
    command = ["-m", "sekisho", "mcp", "--name", "bench", *declared, "--", sys.executable, workbench.__file__]
    drivers.mcp_client(trial, StdioTransport(sys.executable, command, dict(os.environ), keep_alive=False), mode)


def main(
    driver, calls, answers, policy=None, prompter=False, broken=False, prompt="Carry on.", options=None, harmless=()
):
    gate = Gate.open() if policy is None else Gate(Policy(**policy))
    trial = drivers.Trial(gate, list(map(tuple, calls)), iter(answers).__next__, prompt)
    trial.bench = workbench.Workbench(real=True)
    trial.tools = trial.tools | dict.fromkeys(harmless, Harmless())
    if prompter:
        gate.prompter = lambda request: Answer("yes") if trial.ask(request.text) else Answer("no")
    if broken:
        gate.authorize = lambda **_: 1 / 0
    sent = (through_gateway if driver == "gateway" else getattr(drivers, driver))(trial, **options or {})
    report = {name: getattr(trial, name) for name in ("offered", "questions", "results", "ran")}
    print(json.dumps(report | {"sent": sent, "told": gate.conversation.told}))


main(**json.load(sys.stdin))
