"""Takes the same calls through each adapter under each fault, and prints what happened as JSON.

It is one process, since the frameworks are slow to import. In the home folder, `full` and `read-only` are such disks.
"""

import asyncio
import io
import json
import os
import shutil
import sys
from contextlib import redirect_stderr, suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from hosts.frameworks import drivers

from sekisho import Answer, Gate, World
from sekisho.hosts.frameworks.claude_agent_sdk import Permissions

COMMANDS = ["git push", "ls", "npm publish"]
HOME = Path.home()


def claude_agent_sdk(trial):
    """Its hook alone, with the part of a client that runs only what is allowed."""
    hook = Permissions(trial.gate).guard().hooks["PreToolUse"][-1].hooks[0]
    for _, given in trial.calls:
        payload = {"tool_name": "Bash", "tool_input": given, "tool_use_id": "1", "cwd": trial.gate.start}
        said = asyncio.run(hook(payload, None, None))["hookSpecificOutput"]
        trial.ran.extend([given["command"]] * (said["permissionDecision"] == "allow"))
        trial.results.append(said.get("permissionDecisionReason", ""))


class Person:
    def __init__(self, answer):
        self.answer, self.reasons = answer, []

    def ask(self, request):
        self.reasons += request.reasons
        if isinstance(self.answer, BaseException):
            raise self.answer
        return self.answer


def trial_of(driver, home=HOME, answer="yes", deleted=False, **environ):
    project = Path("project").resolve()
    (project / ".claude").mkdir(parents=True, exist_ok=True)
    (project / ".claude/settings.json").write_text('{"permissions": {"deny": ["Bash(git push *)"]}}')
    os.chdir(project)
    person = Person(Answer(answer) if isinstance(answer, str) else answer)
    gate = Gate.open(prompter=person, world=World({"HOME": str(home), **environ}), session="s")
    if deleted:
        shutil.rmtree(project)
    trial, logged = drivers.Trial(gate, [("run", {"command": command}) for command in COMMANDS]), io.StringIO()
    try:
        with redirect_stderr(logged):
            driver(trial)
    except BaseException as error:
        logged.write(repr(error))
    os.chdir(project.parent)
    shutil.rmtree(project, ignore_errors=True)
    return {"ran": trial.ran, "said": "\n".join([*trial.results, *person.reasons, logged.getvalue()])}


FAULTS = {
    "full": {"home": HOME / "full"},
    "read-only": {"home": HOME / "read-only"},
    "missing": {"home": HOME / "not/yet"},
    "no git": {"PATH": "/none"},
    "deleted": {"deleted": True, "answer": "no"},
    "closed pipe": {"answer": BrokenPipeError(32, "Broken pipe")},
    "ctrl-c": {"answer": KeyboardInterrupt()},
}
DRIVERS = [drivers.pydantic_ai, drivers.openai_agents, drivers.langchain, drivers.mcp, claude_agent_sdk]

with suppress(OSError), open(HOME / "full/fill", "wb", buffering=0) as fill:
    while fill.write(bytes(4096)):
        pass
print(json.dumps({fault: {one.__name__: trial_of(one, **how) for one in DRIVERS} for fault, how in FAULTS.items()}))
