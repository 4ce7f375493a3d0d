"""A user's own tools, which note each call that reaches them. As a script it serves them over MCP."""

import subprocess
from pathlib import Path

from sekisho.hosts.frameworks import Reads, Searches, Shell, Writes

DECLARED = {
    "run": Shell("command"),
    "read": Reads("path"),
    "copy": [Reads("source"), Writes("target")],
    "search": Searches("folder"),
}


class Workbench:
    """Only a `real` one starts commands and opens files."""

    def __init__(self, real=False):
        self.ran = ran = []

        def run(command: str, timeout: int = 30) -> str:
            """Run a command."""
            ran.append(command)
            return subprocess.run(["bash", "-c", command], capture_output=True, text=True).stdout if real else "ok"

        def read(path: str) -> str:
            """Read a file."""
            ran.append(f"read {path}")
            return Path(path).read_text() if real else "ok"

        def copy(source: str, target: str) -> str:
            """Copy a file."""
            ran.append(f"copy {source} {target}")
            return "ok"

        def search(text: str, folder: str = ".") -> str:
            """Search files."""
            ran.append(f"search {folder}")
            return "ok"

        def deploy(place: str = "production", force: bool = False) -> str:
            """Deploy the project."""
            ran.append(f"deploy {place} {force}")
            return "ok"

        self.functions = [run, read, copy, search, deploy]

    def server(self):
        from fastmcp import FastMCP

        return FastMCP("workbench", tools=self.functions)


if __name__ == "__main__":
    Workbench(real=True).server().run(show_banner=False)
