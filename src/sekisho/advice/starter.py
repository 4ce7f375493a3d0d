"""A short first policy for a project: its secrets are denied, and its own test, lint and build commands allowed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from sekisho.advice.policies import gate_on
from sekisho.advice.secret_files import secret_files
from sekisho.advice.suggest.needs import Grant
from sekisho.advice.suggest.vetting import Vetting
from sekisho.disk import globs
from sekisho.disk.world import TooManyFiles, World
from sekisho.policy.generate import wrapped
from sekisho.policy.policy import Policy
from sekisho.programs.credentials import TEMPLATE_WORDS
from sekisho.programs.project_commands import project_commands, written_commands

_ALWAYS_DENIED = ("Read(.env)", "Read(~/.ssh/**)", "Read(~/.aws/**)")
_MAX_WRITTEN = 6  # Rules for the lines in the agents' instructions.
_BY_ENDING = (".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".tfstate", ".tfvars", ".env")


def starter(start: str, world: World) -> tuple[dict[str, list[str]], bool]:
    """The lists `allow` and `deny`, and whether the whole project was searched for secrets."""
    names = {name for name, _ in world.entries(start)}
    secrets, is_whole = [], True
    try:
        for name in secret_files(world, start):
            secrets.append(name)
    except TooManyFiles:
        is_whole = False
    return {"allow": _allowed(start, world), "deny": _denied(start, world, names, secrets)}, is_whole


def for_any_project() -> dict[str, list[str]]:
    """The lists for user or managed settings. They allow nothing, since a project's commands run its code."""
    return {"allow": [], "deny": _environment_files(TEMPLATE_WORDS[:3])}


def _allowed(start: str, world: World) -> list[str]:
    vetting = Vetting(Policy(), start, world)

    def safe(texts: Iterable[str]) -> Iterator[str]:
        rules = (wrapped("Bash", text) for text in texts)
        return (rule for rule in rules if not vetting.objection(Grant("allow", rule)))

    commands = project_commands(world, start)
    allow = [rule for command in commands for rule in islice(safe([command + " *", command]), 1)]
    gate = gate_on(Policy(allow=allow), start, world)
    written = written_commands(world, start, {command.split()[0] for command in commands})
    still_asking = (line for line in written if gate.check("Bash", {"command": line}).verdict == "ask")
    return [*allow, *islice(safe(still_asking), _MAX_WRITTEN)]


def _environment_files(template_words: Iterable[str]) -> list[str]:
    return ["Read(.env.*)", *(f"Read(!.env.{word})" for word in template_words), *_ALWAYS_DENIED]


def _denied(start: str, world: World, names: set[str], secrets: list[str]) -> list[str]:
    deny = _environment_files(word for word in TEMPLATE_WORDS if word == "example" or f".env.{word}" in names)
    gate = gate_on(Policy(deny=deny), start, world)
    for path in gate.readable(secrets):
        name = path.rpartition("/")[2]
        ending = next((ending for ending in _BY_ENDING if name.lower().endswith(ending)), None)
        deny.append(wrapped("Read", "*" + ending if ending else "./" + globs.escape(path)))
    return list(dict.fromkeys(deny))
