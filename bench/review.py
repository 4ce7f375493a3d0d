"""Time the built-in review, and count the probe's alarms on ordinary files. Commands are only judged.

python bench/review.py time [CALLS.jsonl]      lines with an `input`; by default, the examples of the catalogue
python bench/review.py probe FOLDER...
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from sekisho import Gate, Policy, World
from sekisho.engine.decide import decide
from sekisho.engine.decision import Call
from sekisho.gate import auto
from sekisho.programs.catalogue import BUILT_IN
from sekisho.programs.examples import InAutoMode

TEXT_FILES = (".py", ".md", ".rst", ".txt", ".js", ".ts", ".html", ".json", ".h", ".pod", ".toml", ".yaml")


def time_reviews(files):
    calls = [json.loads(line)["input"] for name in files for line in Path(name).read_bytes().splitlines()]
    examples = (example for spec in BUILT_IN.every_spec() for example in spec.entry.examples)
    calls = calls or [{"command": example.command} for example in examples if isinstance(example, InAutoMode)]
    with tempfile.TemporaryDirectory() as scratch:
        app = Path(scratch, "app")
        (app / ".git").mkdir(parents=True)
        (app / ".git/config").write_text('[remote "origin"]\n\turl = https://git.example.com/acme/app.git\n')
        (app / "package.json").write_text(json.dumps({"scripts": {"test": "jest", "build": "tsc && vite build"}}))
        (app / "CLAUDE.md").write_text("Keep functions short. Do not abbreviate names.\n\n" * 50)
        gate = Gate(Policy(), app, mode="auto", world=World({"HOME": f"{scratch}/home"}))
        for number in range(20):
            gate.tell(f"Look at step {number}. It does not do what the guide says.")
        decisions = [decide(Call("Bash", call), gate.rulebook, gate.context()) for call in calls]
        times = []
        for decision in [decision for decision in decisions if decision.awaits_review]:
            began = time.perf_counter()
            auto.preview(gate, decision, gate.conversation)
            times.append((time.perf_counter() - began) * 1000)
    cuts = statistics.quantiles(times, n=100)
    print(f"{len(times)} reviews: median {cuts[49]:.2f} ms, 99th percentile {cuts[98]:.2f} ms")


def count_alarms(folders):
    count = size = seconds = alarms = 0
    for path in (path for folder in folders for path in sorted(Path(folder).rglob("*"))):
        if path.suffix in TEXT_FILES and path.is_file():
            text = path.read_text(encoding="utf-8", errors="replace")
            began = time.process_time()
            warning = auto.probe(text)
            count, size, seconds = count + 1, size + len(text), seconds + time.process_time() - began
            if warning:
                alarms += 1
                print(path, warning.partition(". ")[0])
    print(f"{alarms} alarms in {count} files, {size / 1e6:.0f} MB, at {size / 1e6 / seconds:.0f} MB/s")


if __name__ == "__main__":
    action = {"time": time_reviews, "probe": count_alarms}.get("".join(sys.argv[1:2])) or sys.exit(__doc__)
    action(sys.argv[2:])
