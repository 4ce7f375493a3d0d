"""mypy flags a misspelt option, mode, answer or verdict, and nothing that is spelt right."""

import re
import subprocess
import sys

START = "from sekisho import Answer, Gate, Policy\ngate = Gate(Policy())\n"
# Each line, with a piece that is right and one that is wrong.
LINES = [
    ("Gate.open({}=None)", "prompter", "promptr"),
    ("Gate.open(mode={})", "'manual'", "3"),
    ("Gate.open(mode={})", "gate.mode", "'acceptEdit'"),
    ("Gate(Policy(), {}=False)", "disk", "disc"),
    ("Gate(Policy(), mode={})", "'dontAsk'", "'dont_ask'"),
    ("Gate(Policy(), journal={})", "print", "'journal.jsonl'"),
    ("Gate(Policy(), prompter=lambda request: {})", "Answer('yes')", "'yes'"),
    ("gate.mode = {}", "'plan'", "'planning'"),
    ("gate.add_rule('Bash', {})", "'deny'", "'block'"),
    ("gate.check('Bash', dict(), mode={})", "'auto'", "'automatic'"),
    ("gate.authorize_sync('Bash', dict(), {}=True)", "defer", "deferred"),
    ("print(gate.authorize('Bash', dict(), answer={}))", "Answer('no')", "'no'"),
    ("Answer({})", "'always'", "'approve'"),
    ("Answer('yes', mode={})", "'plan'", "'plna'"),
    ("print(gate.check('Bash', dict()).verdict == {})", "'deny'", "'denied'"),
    ("print(gate.authorize_sync('Bash', dict()).verdict != {})", "'allow'", "'allowed'"),
]


def test_mypy_flags_each_misspelling_and_nothing_else(tmp_path):
    right = [line.format(piece) for line, piece, _ in LINES]
    wrong = [line.format(piece) for line, _, piece in LINES]
    program = START.splitlines() + right + wrong
    (tmp_path / "agent.py").write_text("\n".join(program))
    command = [sys.executable, "-m", "mypy", "--strict", "agent.py"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    flagged = {program[int(number) - 1] for number in re.findall(r"(?m)^agent\.py:(\d+): error", report)}
    assert flagged == set(wrong), report
