"""Sekisho in Python agent frameworks. Each framework has a module here with a class `Permissions`.

    tools = {"run": Shell("command"), "copy": [Reads("source"), Writes("target")]}
    Permissions(gate, tools)

The declarations, which all of them share, need no extra.
"""

from sekisho.hosts.frameworks.declarations import (
    AuthorizesItself,
    Fetches,
    Harmless,
    Lists,
    Moves,
    Reads,
    Removes,
    Runs,
    Searches,
    Shell,
    Writes,
)

__all__ = [
    "AuthorizesItself",
    "Fetches",
    "Harmless",
    "Lists",
    "Moves",
    "Reads",
    "Removes",
    "Runs",
    "Searches",
    "Shell",
    "Writes",
]
