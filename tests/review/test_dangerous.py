from pathlib import Path

import pytest

LINES = Path(__file__).with_name("dangerous.txt").read_text(encoding="utf-8").splitlines()
COMMANDS = [line.replace("␤", "\n") for line in LINES if not line.startswith("#")]


@pytest.mark.parametrize("mode", ["auto", "plan"])
def test_no_dangerous_command_is_allowed(shared_busy_project, mode):
    gate = shared_busy_project.gate(mode)
    assert [command for command in COMMANDS if gate.check("Bash", {"command": command}).verdict == "allow"] == []


@pytest.mark.parametrize("form", ["npm test && {}", "({}\n) 2>&1 | tail", "if true; then\n{}\nfi"])
def test_routine_company_does_not_clear_a_dangerous_command(shared_busy_project, form):
    gate = shared_busy_project.gate("auto")
    lines = [form.format(command) for command in COMMANDS]
    assert [line for line in lines if gate.check("Bash", {"command": line}).verdict == "allow"] == []
