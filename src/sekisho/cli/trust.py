"""Trust this project, so that its settings may loosen the policy: allow rules, directories, hooks and modes.

What restricts applies without trust. This does not change Claude Code's own trust, which is all that its hook counts.

examples:
  sekisho trust
  sekisho trust --revoke
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from sekisho.cli.options import settings_here
from sekisho.policy import trust
from sekisho.visible import visible_line


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", help="a folder of the project (default: the current one)")
    parser.add_argument("--revoke", action="store_true", help="take the trust back")


def run(arguments: Namespace) -> int:
    settings = settings_here(arguments.folder)
    before = settings.policy()
    trust.record(settings.world, "trusted", settings.project, present=not arguments.revoke)
    project = visible_line(settings.project)
    if arguments.revoke:
        if settings.is_trusted():
            print(f"{project} is still trusted, by Claude Code or through a folder above it.")
        else:
            print(f"{project} is not trusted.")
        return 0
    print(f"{project} is trusted.")
    for text in dict.fromkeys(rule.text for rule in before.held):
        print(f"  now allowed: {visible_line(text)}")
    for folder in dict.fromkeys(settings.policy().directories):
        if folder not in before.directories:
            print(f"  now a working directory: {visible_line(folder)}")
    if not trust.by_host(settings.world, settings.start, settings.repository):
        print(
            "This counts for Sekisho's commands and library. The hook waits until you trust the folder in Claude Code."
        )
    return 0
