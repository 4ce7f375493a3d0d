"""Time every interface in a small project, a usual one, and one ten times as large, on Linux or macOS.

    python bench/interfaces [--commands FILE] [SECTION...]

A cell is the median in milliseconds, with the slowest in brackets. Whatever starts with `sekisho`, and each hook, is a
whole process. FILE comes from `conversations.py --commands`. The library is then also timed on those of its commands
that Sekisho was not tuned on, which are only judged.
"""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

import adapters
import dialog
import engine
import running
import tools
from project import SIZES, Project

SECTIONS = {
    "library": engine.library,
    "check": engine.check,
    "hooks": engine.hooks,
    "transcript": engine.transcript,
    "undo": running.undo,
    "sandbox": running.sandbox,
    "adapters": adapters.adapters,
    "gateway": adapters.gateway,
    "dialog": dialog.dialog,
    "tools": tools.tools,
}


def cell(times):
    digits = 2 if statistics.median(times) < 1 else 1 if statistics.median(times) < 100 else 0
    return f"{statistics.median(times):,.{digits}f}" + (f" ({max(times):,.0f})" if len(times) > 1 else "")


def print_row(label, cells):
    print(f"{label:46}" + "".join(f"{text:>17}" for text in cells), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--commands", type=Path, metavar="FILE")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()}")
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        projects = [Project(Path(scratch).resolve() / name, size, options.commands) for name, size in SIZES.items()]
        print_row("", SIZES)
        for field in projects[0].size._fields:
            print_row(field.replace("_", " "), [f"{getattr(project.size, field):,}" for project in projects])
        for name in options.sections or SECTIONS:
            print(f"\n{name} (load {os.getloadavg()[0]:.1f})")
            columns = [dict(SECTIONS[name](project)) for project in projects]
            for label in columns[0]:
                print_row(f"  {label}", [cell(column[label]) for column in columns])
    print(f"\nThat took {time.monotonic() - started:.0f} s.")


main()
