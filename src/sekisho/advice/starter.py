"""A short first policy for a project: its secrets are denied, and its own test, lint and build commands allowed."""

from __future__ import annotations

from sekisho.advice.policies import gate_on
from sekisho.advice.secret_files import secret_files
from sekisho.advice.suggest.needs import Grant
from sekisho.advice.suggest.vetting import Vetting
from sekisho.disk import globs
from sekisho.disk.world import TooManyFiles, World, join
from sekisho.policy.generate import wrapped
from sekisho.policy.policy import Policy
from sekisho.programs.credentials import TEMPLATE_WORDS
from sekisho.programs.project_commands import project_commands

_ALWAYS_DENIED = ("Read(.env)", "Read(~/.ssh/**)", "Read(~/.aws/**)")
_BY_ENDING = (".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".tfstate", ".tfvars", ".env")


def starter(start: str, world: World) -> tuple[dict[str, list[str]], bool]:
    """The lists `allow` and `deny`, and whether the whole project was searched for secrets."""
    names = {name for name, _ in world.entries(start)}
    vetting = Vetting(Policy(), start, world)
    allow = []
    for command in dict.fromkeys(project_commands(names, lambda name: world.text(join(start, name)) or "")):
        wide, *narrow = (wrapped("Bash", command + ending) for ending in (" *", "", " -- *"))
        safe = [rule for rule in (wide, *narrow) if not vetting.objection(Grant("allow", rule))]
        # A test command is often given arguments, so it gets both narrow rules where the wide one is not safe.
        takes_both = wide not in safe and command.endswith(" test")
        allow += safe[:2] if takes_both else safe[:1]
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
