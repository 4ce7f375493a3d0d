"""Fuzz the parsers that we wrote, on Linux:

    uv run --with atheris python tests/fuzz/run.py FOLDER [--seconds N] [TARGET...]

Each target of targets.py gets N seconds, in the test jail. First atheris mutates inputs, guided by coverage. Then
pieces of those inputs are repeated, to find time that grows faster than the input. What the bash parser accepts is
also given to `bash -n`. The shortest input for each kind of fault goes into FOLDER/TARGET/faults, and a later run
carries on from the inputs in FOLDER. Keep what is found in test_found.py.
"""

import argparse
import itertools
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from jail import SYSTEM, jail

HANG_SECONDS = 5
SMALL, LARGE = 4_000, 32_000  # Between these sizes, linear time grows 8 times and quadratic time 64 times.
TOO_MUCH_GROWTH = 24
NOTICEABLE_SECONDS = 0.15
# Coverage cannot see into a regular expression, so the mutator is told the words that ours look for.
WORDS = r"""$( $(( )) ${ :- $' $" <<E <<- <<< \nE\n && || ;; ;& |& >& &> <( >( [[ ]] (( =( \\\n if then elif else fi for
    in do done while case esac function select time coproc {a,b} {1..3} ** [!a] [[:alpha:]] @( @{ @' '@ <# #> -eq ::
    $_ $env: system( getline BEGIN s/a/b/ password= Bearer :// null true [] {} Bash( Read( domain: ~/ // :* """


class Hang(BaseException):
    """No `except Exception` in the code under test may catch this."""


class Trial:
    """Runs one target, and keeps the inputs that it fails on."""

    def __init__(self, name, folder):
        from fuzz.targets import Targets  # By now atheris may be watching imports.

        self.targets = Targets(tempfile.mkdtemp())
        self.function = getattr(self.targets, name)
        self.faults = folder / "faults"
        self.faults.mkdir(exist_ok=True)
        signal.signal(signal.SIGVTALRM, self._hang)

    def seconds(self, data):
        started = time.process_time()
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
        try:
            self.function(data)
        except (Exception, Hang) as error:
            place = traceback.extract_tb(error.__traceback__)[-2 if isinstance(error, Hang) else -1]
            self.keep(f"{type(error).__name__}-{Path(place.filename).stem}-{place.name}", data)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        return time.process_time() - started

    def keep(self, kind, data):
        path = self.faults / re.sub(r"[^\w-]", "", kind)
        if not path.exists() or len(data) < path.stat().st_size:
            path.write_bytes(data)

    def _hang(self, *_):
        raise Hang


def mutate(name, folder, seconds):
    import atheris

    with atheris.instrument_imports(include=["sekisho"]):
        trial = Trial(name, folder)
        seeds = trial.targets.seeds(name)
        for seed in seeds:  # Much of the code is imported on first use, and must be instrumented too.
            trial.seconds(seed)
    for number, seed in enumerate(seeds):
        (folder / "inputs" / f"seed-{number}").write_bytes(seed)
    words = (word.replace(r"\n", "\n").replace("\\\\", "\\") for word in WORDS.split())
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
    (folder / "words").write_text("".join(f'"{word}"\n' for word in escaped))
    longest = max(200, 2 * max(map(len, seeds)))
    options = [f"-max_total_time={seconds}", f"-max_len={longest}", f"-dict={folder}/words", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], *options, str(folder / "inputs")], trial.seconds)
    atheris.Fuzz()


def stretch(name, folder, seconds):
    trial, chance = Trial(name, folder), random.Random()
    inputs = [data for path in (folder / "inputs").iterdir() if (data := path.read_bytes())]
    if name == "bash":
        compare_with_bash(trial, inputs)
    end = time.process_time() + seconds
    while time.process_time() < end:
        data = chance.choice(inputs)
        start = chance.randrange(len(data))
        piece = data[start : start + chance.choice((1, 1, 2, 3, 5, 8, 20))]
        small, large = (data[:start] + piece * (size // len(piece)) + data[start:] for size in (SMALL, LARGE))
        # The first run may import a module, so a slow one is timed again.
        slow = trial.seconds(large + b" ") if trial.seconds(large) > NOTICEABLE_SECONDS else 0
        if slow > NOTICEABLE_SECONDS and slow > TOO_MUCH_GROWTH * trial.seconds(small):
            trial.keep(f"slow-{piece.hex()[:16]}", large)


def compare_with_bash(trial, inputs):
    """Pieces of two inputs are also joined, since coverage alone keeps few of the ways to combine constructs."""
    chance = random.Random()
    pairs = (chance.sample(inputs, 2) for _ in range(100_000))
    joined = (one[: chance.randrange(len(one))] + other[chance.randrange(len(other)) :] for one, other in pairs)
    accepted = (data for data in itertools.chain(inputs, joined) if b"\0" not in data and trial.function(data))
    for data in itertools.islice(accepted, 20_000):
        done = subprocess.run(["bash", "-n", "-c", "--", data], capture_output=True, stdin=subprocess.DEVNULL)
        if done.returncode:
            cause = re.sub(r"^.*?line \d+: ", "", done.stderr.decode(errors="replace").partition("\n")[0])
            trial.keep(f"bash-refuses-{cause.replace(' ', '_')[:40]}", data)


def fuzz(name, folder, seconds):
    (folder / "inputs").mkdir(parents=True, exist_ok=True)
    visible = [*SYSTEM, sys.base_prefix, *filter(Path.exists, map(Path, sys.path)), sys.prefix]
    runs = "?"
    for step, share in (("mutate", 0.75), ("stretch", 0.25)):
        command = [sys.executable, __file__, folder, name, "--step", step, "--seconds", str(int(seconds * share) or 1)]
        walls = jail("--chdir", folder, visible=visible, writable=[folder])
        done = subprocess.run([*walls, *command], capture_output=True, text=True, errors="replace")
        if done.returncode:
            sys.exit(done.stderr[-3000:])
        runs = "".join(re.findall(r"number_of_executed_units: (\d+)", done.stderr)) or runs
    faults = sorted(path.name for path in (folder / "faults").iterdir())
    print(f"{name}: {runs} inputs, {len(faults)} faults", *faults, sep="\n  ", flush=True)
    return len(faults)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("targets", nargs="*")
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--step", help=argparse.SUPPRESS)
    options = parser.parse_intermixed_args()
    folder = options.folder.resolve()
    if options.step:
        return {"mutate": mutate, "stretch": stretch}[options.step](options.targets[0], folder, options.seconds)
    from fuzz.targets import SEEDS

    return min(1, sum(fuzz(name, folder / name, options.seconds) for name in options.targets or SEEDS))


if __name__ == "__main__":
    sys.exit(main())
