"""How a decision's cost grows with the number of rules and the length of a command, and memory over many decisions.

python bench/scaling.py [DECISIONS]
"""

import resource
import statistics
import subprocess
import sys
import time

from scratch import scratch

from sekisho import Gate, Policy, World

CALLS = [
    ("Bash", {"command": "npm run task3 -- --watch | tail -5"}),
    ("Bash", {"command": "git status && cat src/app.py"}),
    ("Bash", {"command": "tool7 sync --all"}),
    ("Read", {"file_path": "src/app.py"}),
    ("Write", {"file_path": "docs/new.md"}),
    ("WebFetch", {"url": "https://a.site8.example/x"}),
]
SHAPES = {
    "one long word": lambda n: "echo " + "a" * n,
    "many words": lambda n: "echo " + "word " * (n // 5),
    "many files": lambda n: "cat " + " ".join(f"f{i:07}" for i in range(n // 9)),
    "many commands": lambda n: "ls src; " * (n // 8),
    "long pipelines": lambda n: ("cat notes" + " | sort" * 50 + "\n") * (n // 360),
    "a heredoc": lambda n: "cat <<EOF\n" + "some $HOME text\n" * (n // 16) + "EOF",
    "substitutions": lambda n: "echo " + '"$(pwd)" ' * (n // 9),
    "assignments": lambda n: "".join(f"v{i:06}=1;" for i in range(n // 10)),
    "edits": lambda n: "".join(f"touch f{i:06};" for i in range(n // 14)),
    "options": lambda n: "git push " + "--odd x " * (n // 8),
}


def policy(size):
    numbers = range(size // 10)
    allow = ["Bash(npm run task{} *)", "Bash(tool{} *)", "Edit(pkg{}/**)", "Read(//data/set{}/**)"]
    allow.append("WebFetch(domain:*.site{}.example)")
    deny = [
        "Bash(git push remote{} *)",
        "Bash(npm run bad{} *)",
        "Read(*.secret{})",
        "Edit(lock{}/**)",
        "mcp__server{}",
    ]
    return Policy(*([form.format(n) for n in numbers for form in forms] for forms in (allow, [], deny)))


def best(action, rounds):
    times = []
    for _ in range(rounds):
        started = time.process_time()
        action()
        times.append(time.process_time() - started)
    return min(times)


def main(decisions=1_000_000):
    with scratch({}) as (app, env):
        for size in (10, 100, 10_000):
            gate = Gate(policy(size), app, world=World(env))
            cost = best(lambda gate=gate: [gate.check(*call) for call in CALLS * 100], 9) / len(CALLS) / 100
            print(f"{size:6} rules: {cost * 1e6:.0f} µs a decision")
        gate = Gate(policy(10), app, world=World(env))
        print("command length:       9 kB     90 kB    900 kB (ms)")
        for name, make in SHAPES.items():
            calls = [{"command": make(size)} for size in (9000, 90_000, 900_000)]
            costs = [best(lambda call=call: gate.check("Bash", call), 2) * 1000 for call in calls]
            print(f"  {name:16}" + "".join(f"{cost:10.1f}" for cost in costs), gate.check("Bash", calls[0]).verdict)
        for name, mode in (("git status && npm test", "manual"), ("npm test", "auto")):
            times = []
            for _ in range(21):
                started = time.perf_counter()
                command = [sys.executable, "-m", "sekisho", "check", "--permission-mode", mode, name]
                subprocess.run(command, cwd=app, env=env, capture_output=True)
                times.append(time.perf_counter() - started)
            print(f"sekisho check '{name}' in {mode} mode: {statistics.median(times) * 1000:.0f} ms")
        for number in range(int(decisions) + 1):
            gate.check("Bash", {"command": f"tool{number} --option{number} | grep x dir{number}/file"})
            if number in (int(decisions) // 10, int(decisions)):
                with open("/proc/self/statm") as status:
                    resident = int(status.read().split()[1]) * resource.getpagesize()
                print(f"after {number:,} distinct decisions: {resident / 1e6:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
