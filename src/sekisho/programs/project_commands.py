"""The commands with which a project is tested, checked and built, as its files show them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from fnmatch import fnmatchcase

from sekisho.disk.world import FOLDER, World, join
from sekisho.programs.name_hints import DEVELOPING, actions_named, risky_word
from sekisho.programs.task_files import justfile, makefile, mise, taskfile

_MAX_TASKS = 8  # For each file. A policy that nobody reads is not agreed to.
_PACKAGE_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_PYTHON_RUNNERS = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", "pdm.lock": "pdm run "}
_PYTHON_TOOLS = {
    "pytest": ("pytest", "python -m pytest"),
    "ruff": ("ruff check", "ruff format"),
    "mypy": ("mypy",),
    "pyright": ("pyright",),
    "flake8": ("flake8",),
}
_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md")
_PYTHON_FILES = ("pyproject.toml", "setup.cfg", "tox.ini", "requirements*.txt")
# A runner, the files that define its tasks, and the pattern of a task's name there.
_TASK_RUNNERS = [
    ("make", makefile.FILES, r"(?m)^([\w-]+) *:(?!=)"),
    ("just", justfile.FILES, r"(?m)^([\w-]+)[^:=\n]*:(?!=)"),
    ("mise run", mise.FILES, r'(?m)^\[tasks\."?([\w:-]+)'),
    ("task", taskfile.FILES, r"(?m)^  ([\w:-]+):"),
]
_BY_FILE = {
    "Cargo.toml": ("cargo test", "cargo check", "cargo clippy", "cargo fmt", "cargo build"),
    "go.mod": ("go test", "go vet", "go build", "gofmt"),
    ".golangci.*": ("golangci-lint run",),
    "pom.xml": ("mvn test", "mvn compile"),
    "gradlew": ("./gradlew test", "./gradlew build"),
    "mix.exs": ("mix test", "mix compile", "mix format"),
    ".rspec": ("bundle exec rspec",),
    "Rakefile": ("bundle exec rake test",),
    ".rubocop.yml": ("bundle exec rubocop",),
    "*.sln*": ("dotnet test", "dotnet build", "dotnet format"),
    "*.??proj": ("dotnet test", "dotnet build", "dotnet format"),
    "Package.swift": ("swift test", "swift build"),
    "*.xcodeproj": ("xcodebuild test", "xcodebuild build"),
    "project.yml": ("xcodegen generate", "xcodebuild test", "xcodebuild build"),
    ".swiftlint.yml": ("swiftlint",),
    "phpunit.xml*": ("vendor/bin/phpunit",),
    "CMakeLists.txt": ("cmake --build", "ctest"),
    "deno.json*": ("deno test", "deno lint", "deno fmt"),
    "bun.lock*": ("bun test",),
}


def project_commands(world: World, folder: str) -> list[str]:
    """Each may take further arguments."""
    names = {name for name, _ in world.entries(folder)}

    def read(name: str) -> str:
        return world.text(join(folder, name)) or ""

    found = [*_package_scripts(names, read("package.json")), *_python_tools(names, read)]
    for pattern, commands in _BY_FILE.items():
        if _matching(names, [pattern]):
            found += commands
    for runner, files, pattern in _TASK_RUNNERS:
        defined = [task for name in files.split() for task in re.findall(pattern, read(name))]
        if files is mise.FILES:
            defined += (task for name in mise.TASK_FOLDERS for task in _tasks_in_files(world, join(folder, name)))
        found += (f"{runner} {task}" for task in _checking(dict.fromkeys(defined)))
    return list(dict.fromkeys(found))


def written_commands(world: World, folder: str, programs: Collection[str]) -> list[str]:
    """The whole lines with which the agents' instructions say to test or build, with one of `programs`.

    Such a line may put its options first, as `xcodebuild -scheme App build` does, where no prefix rule finds it.
    """
    text = "\n".join(world.text(join(folder, name)) or "" for name in _INSTRUCTIONS)
    lines = [line.split() for line in re.findall(r"(?m)^([\w./][\w ./:=,'\"-]*?)\s*(?: #.*)?$", text)]
    commands = (" ".join(words) for words in lines if words[0] in programs and _checking(words[1:]))
    return list(dict.fromkeys(commands))


def _tasks_in_files(world: World, folder: str) -> Iterator[str]:
    """mise takes the file `lint/go` as the task `lint:go`, and `lint/_default` as `lint`."""
    for name, kind in world.entries(folder):
        if kind is FOLDER:
            yield from (f"{name}:{inner}".removesuffix(":_default") for inner, _ in world.entries(join(folder, name)))
        else:
            yield name.removesuffix(".sh")


def _matching(names: Collection[str], patterns: Collection[str]) -> list[str]:
    return sorted(name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns))


def _checking(tasks: Iterable[str]) -> list[str]:
    """The tasks whose names say that they only test, check, format or build, the shortest names first."""
    named = (task for task in tasks if re.fullmatch(r"[\w:-]+", task) and not risky_word(task))
    named = (task for task in named if task not in ("help", "clean", "update"))
    routine = (task for task in named if (actions := actions_named(task)) and actions <= DEVELOPING)
    return sorted(routine, key=len)[:_MAX_TASKS]


def _python_tools(names: Collection[str], read: Callable[[str], str]) -> Iterator[str]:
    runner = next((runner for lock, runner in _PYTHON_RUNNERS.items() if lock in names), "")
    listed = "\n".join([*map(read, _matching(names, _PYTHON_FILES)), *names])
    for tool, commands in _PYTHON_TOOLS.items():
        if re.search(rf"\b{tool}\b", listed):
            yield from (runner + command for command in commands)


def _package_scripts(names: Collection[str], package: str) -> Iterator[str]:
    try:
        scripts = json.loads(package)["scripts"]
    except (ValueError, TypeError, KeyError, RecursionError):
        return
    manager = next((manager for lock, manager in _PACKAGE_MANAGERS.items() if lock in names), "npm")
    for task in _checking(scripts) if isinstance(scripts, dict) else ():
        if manager in ("pnpm", "yarn") or (manager, task) == ("npm", "test"):
            yield f"{manager} {task}"
        if manager in ("npm", "bun") or ":" not in task:
            yield f"{manager} run {task}"
