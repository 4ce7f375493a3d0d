"""The commands with which a project is tested, checked and built, as its files show them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Iterator

_TASKS = ("test", "lint", "typecheck", "check", "build")
_PACKAGE_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_PYTHON_RUNNERS = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", "pdm.lock": "pdm run "}
_PYTHON_TOOLS = {"pytest": "pytest", "ruff": "ruff check", "mypy": "mypy", "pyright": "pyright"}
_PYTHON_FILES = ("pyproject.toml", "setup.cfg", "requirements.txt", "requirements-dev.txt")
_TASK_RUNNERS = {"Makefile": "make", "makefile": "make", "justfile": "just", "Justfile": "just"}
_BY_FILE = {
    "Cargo.toml": ("cargo test", "cargo check", "cargo clippy", "cargo build"),
    "go.mod": ("go test ./...", "go vet ./...", "go build ./..."),
    "pom.xml": ("mvn test", "mvn compile"),
    "gradlew": ("./gradlew test", "./gradlew build"),
    "mix.exs": ("mix test", "mix compile"),
    ".rspec": ("bundle exec rspec",),
}


def project_commands(names: Collection[str], read: Callable[[str], str]) -> Iterator[str]:
    """`names` are those in the project's top folder. `read` gives the text of one, or "" if it has none."""
    yield from _package_scripts(names, read("package.json"))
    runner = next((runner for lock, runner in _PYTHON_RUNNERS.items() if lock in names), "")
    listed = "\n".join([*map(read, _PYTHON_FILES), *names])
    yield from (runner + command for tool, command in _PYTHON_TOOLS.items() if re.search(rf"\b{tool}\b", listed))
    for name in sorted(names):
        yield from _BY_FILE.get(name, ())
        if name in _TASK_RUNNERS:
            targets = re.findall(r"(?m)^(\w+) *:(?!=)", read(name))
            yield from (f"{_TASK_RUNNERS[name]} {task}" for task in _TASKS if task in targets)


def _package_scripts(names: Collection[str], package: str) -> Iterator[str]:
    try:
        scripts = json.loads(package)["scripts"]
    except (ValueError, TypeError, KeyError, RecursionError):
        return
    manager = next((manager for lock, manager in _PACKAGE_MANAGERS.items() if lock in names), "npm")
    for task in _TASKS:
        if isinstance(scripts, dict) and task in scripts:
            is_short = manager in ("pnpm", "yarn") or (manager, task) == ("npm", "test")
            yield f"{manager} {task}" if is_short else f"{manager} run {task}"
