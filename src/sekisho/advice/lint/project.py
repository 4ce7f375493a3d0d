"""Checks of a policy against the project's files."""

from __future__ import annotations

from collections.abc import Iterator

from sekisho.advice.lint.findings import Check, Finding
from sekisho.advice.secret_files import secret_files
from sekisho.disk.world import is_under, join
from sekisho.policy.generate import path_rule, wrapped
from sekisho.policy.rulebook import Rulebook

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

    if is_under(world.home, start):
        return  # A whole home folder is no project to search.
    for name in secret_files(world, start):
        if not is_covered(name):
            path = join(start, name)
            fix = f"Add the deny rule {path_rule('Read', path, start, world.home)}"
            yield Finding(Check.EXPOSED_SECRET, path, 1, name, "looks like a secret, and no rule covers it", fix)
