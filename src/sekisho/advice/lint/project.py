"""Checks of a policy against the project's files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches

from sekisho.advice.lint.findings import Check, Finding, at_rule
from sekisho.advice.secret_files import secret_files
from sekisho.disk.world import is_under, join
from sekisho.policy.document import SettingsError, load
from sekisho.policy.generate import path_rule, wrapped
from sekisho.policy.rulebook import Rulebook
from sekisho.programs.credentials import TEMPLATE_WORDS

_MAX_SHOWN = 10


def check_project(rulebook: Rulebook) -> Iterator[Finding]:
    """Raises TooManyFiles, after all that it has found, if the project is too large to search."""
    start, world = rulebook.start, rulebook.world
    restrictions = rulebook.for_tool("Read")[:2]

    def is_covered(name: str) -> bool:
        trail = world.trail(name, start)
        return any(rules.bare or (rules.reads and rules.reads.banning(trail)) for rules in restrictions)

    path = join(start, ".claudeignore")
    lines = enumerate((line.strip() for line in (world.text(path) or "").splitlines()), 1)
    open_patterns = [
        (number, line)
        for number, line in lines
        if line and line[0] not in "#!" and not is_covered(line.replace("*", "example").strip("/"))
    ]
    if open_patterns:
        rules = [wrapped("Read", line + "**" if line.endswith("/") else line) for _, line in open_patterns]
        if len(rules) > _MAX_SHOWN:
            rules[_MAX_SHOWN:] = ["…"]
        fix = "Add deny rules in its place: " + " ".join(rules)
        yield Finding(Check.CLAUDEIGNORE, path, open_patterns[0][0], ".claudeignore", "does nothing", fix)

    yield from _denied_templates(rulebook)
    yield from _misspelt_servers(rulebook)
    if is_under(world.home, start):
        return  # A whole home folder is no project to search.
    for name in secret_files(world, start):
        if not is_covered(name):
            path = join(start, name)
            fix = f"Add the deny rule {path_rule('Read', path, start, world.home)}"
            yield Finding(Check.EXPOSED_SECRET, path, 1, name, "looks like a secret, and no rule covers it", fix)


def _denied_templates(rulebook: Rulebook) -> Iterator[Finding]:
    denied = rulebook.for_tool("Read")[0].reads
    for name in (f".env.{word}" for word in TEMPLATE_WORDS):
        path = join(rulebook.start, name)
        rule = denied.banning((path,)) if denied and rulebook.world.kind(path) else None
        if rule and name not in rule.text:
            yield at_rule(Check.DENIES_TEMPLATE, rule, f"also denies {name}", f"Add Read(!{name}) after it.")


def _misspelt_servers(rulebook: Rulebook) -> Iterator[Finding]:
    """Plugins and flags bring servers too, so only a name that is close to a known one is reported."""
    known = _server_names(rulebook)
    for rule in rulebook.policy.rules:
        name = rule.tool.split("__")[1] if rule.tool.startswith("mcp__") else ""
        if name and "*" not in name and name not in known and (close := get_close_matches(name, known, 1, 0.8)):
            meant = rule.text.replace(name, close[0], 1)
            yield at_rule(Check.UNKNOWN_SERVER, rule, "names no server that is set up here", f"Write {meant}")


def _server_names(rulebook: Rulebook) -> list[str]:
    """The servers of the project and of the user, as they are spelled in the names of their tools."""
    world, names = rulebook.world, []
    for path in (join(rulebook.start, ".mcp.json"), join(world.home, ".claude.json")):
        with suppress(SettingsError):  # These are the client's files, and it reports their faults.
            document = load(world.native(path))
            servers = document.data.get("mcpServers") if document else None
            names += [re.sub(r"[^\w-]", "_", name) for name in servers] if isinstance(servers, dict) else []
    return names
