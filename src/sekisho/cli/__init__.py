"""The command line. `hook` is dispatched before anything else is imported: it runs on every tool call."""

from __future__ import annotations

import sys

from sekisho.compiled import Pack


def main() -> int:
    if len(sys.argv) == 3 and sys.argv[1] == "hook" and sys.argv[2][:1] != "-":
        from sekisho.cli.hook import serve

        return serve(sys.argv[2])
    with Pack():
        from sekisho.cli.app import run

        return run(sys.argv[1:])
