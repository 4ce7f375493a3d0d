"""A short first policy for a project: its secrets are denied, and its own test, lint and build commands allowed."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from sekisho.advice.policies import gate_on
from sekisho.advice.secret_files import TEMPLATE_WORDS, secret_files
from sekisho.advice.suggest.needs import Grant
from sekisho.advice.suggest.vetting import Vetting
from sekisho.disk import globs
from sekisho.disk.world import TooManyFiles, World, join
from sekisho.policy.generate import wrapped
from sekisho.policy.policy import Policy

_TASKS = ("test", "lint", "typecheck", "check", "build")
_ALWAYS_DENIED = ("Read(.env)", "Read(~/.ssh/**)", "Read(~/.aws/**)")
_BY_ENDING = (".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".tfstate", ".tfvars", ".env")
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_PYTHON_RUNNERS = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", "pdm.lock": "pdm run "}
_PYTHON_TOOLS = {"pytest": "pytest", "ruff": "ruff check", "mypy": "mypy", "pyright": "pyright"}
_TASK_FILES = {"Makefile": "make", "makefile": "make", "justfile": "just", "Justfile": "just"}
_COMMANDS = {
    "Cargo.toml": ("cargo test", "cargo check", "cargo clippy", "cargo build"),
    "go.mod": ("go test ./...", "go vet ./...", "go build ./..."),
    "pom.xml": ("mvn test", "mvn compile"),
    "gradlew": ("./gradlew test", "./gradlew build"),
    "mix.exs": ("mix test", "mix compile"),
    ".rspec": ("bundle exec rspec",),
}


def starter(start: str, world: World) -> tuple[dict[str, list[str]], bool]:
    """The lists `allow` and `deny`, and whether the whole project was searched for secrets."""
    names = {name for name, _ in world.entries(start)}
    vetting = Vetting(Policy(), start, world)
    allow = []
    for command in dict.fromkeys(_commands(start, world, names)):
        wide, *narrow = (wrapped("Bash", command + ending) for ending in (" *", "", " -- *"))
        safe = [rule for rule in (wide, *narrow) if not vetting.objection(Grant("allow", rule))]
        allow += safe[: 2 if wide not in safe and command.endswith(" test") else 1]
    secrets, is_whole = [], True
    try:
        for name in secret_files(world, start):
            secrets.append(name)
    except TooManyFiles:
        is_whole = False
    return {"allow": allow, "deny": _denied(start, world, names, secrets)}, is_whole


def _denied(start: str, world: World, names: set[str], secrets: list[str]) -> list[str]:
    templates = {".env.example"} | {name for word in TEMPLATE_WORDS if (name := f".env.{word}") in names}
    deny = ["Read(.env.*)", *(f"Read(!{name})" for name in sorted(templates)), *_ALWAYS_DENIED]
    gate = gate_on(Policy(deny=deny), start, world)
    for path in gate.readable(secrets):
        name = path.rpartition("/")[2]
        ending = next((ending for ending in _BY_ENDING if name.lower().endswith(ending)), None)
        deny.append(wrapped("Read", "*" + ending if ending else "./" + globs.escape(path)))
    return list(dict.fromkeys(deny))


def _commands(start: str, world: World, names: set[str]) -> Iterator[str]:
    def text(*files: str) -> str:
        return "\n".join(world.text(join(start, name)) or "" for name in files)

    manager = next((manager for lock, manager in _LOCKS.items() if lock in names), "npm")
    for task in filter(_scripts(text("package.json")).__contains__, _TASKS):
        is_short = manager in ("pnpm", "yarn") or (manager, task) == ("npm", "test")
        yield f"{manager} {task}" if is_short else f"{manager} run {task}"
    runner = next((runner for lock, runner in _PYTHON_RUNNERS.items() if lock in names), "")
    listed = text("pyproject.toml", "setup.cfg", "requirements.txt", "requirements-dev.txt") + " ".join(names)
    yield from (runner + command for tool, command in _PYTHON_TOOLS.items() if re.search(rf"\b{tool}\b", listed))
    for name in sorted(names):
        yield from _COMMANDS.get(name, ())
        if name in _TASK_FILES:
            targets = re.findall(r"(?m)^(\w+) *:(?!=)", text(name))
            yield from (f"{_TASK_FILES[name]} {task}" for task in _TASKS if task in targets)


def _scripts(package: str) -> dict[str, object]:
    try:
        scripts = json.loads(package)["scripts"]
    except (ValueError, TypeError, KeyError, RecursionError):
        return {}
    return scripts if isinstance(scripts, dict) else {}
