"""Take the hook out of an agent, and show the change. Other hooks, your rules and the journal stay.

examples:
  sekisho uninstall claude
  sekisho uninstall gemini --scope local
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from sekisho.cli.install import check_scope, print_change
from sekisho.cli.options import settings_here
from sekisho.hosts import installation
from sekisho.hosts.request import HOSTS
from sekisho.policy.document import SettingsError
from sekisho.visible import visible_line


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("host", choices=list(installation.EVENTS))
    parser.add_argument("--scope", choices=installation.SCOPES, default="user", help="default: user")
    parser.add_argument("--dry-run", action="store_true", help="show the change without making it")


def run(arguments: Namespace) -> int:
    host, settings = arguments.host, settings_here()
    check_scope(host, arguments.scope)
    edited = installation.uninstall(host, arguments.scope, settings, arguments.dry_run)
    title = HOSTS[host].title
    if edited:
        print_change(edited, host, f"Removed the hook from {title}.", dry_run=arguments.dry_run)
    else:
        print(f"There is no hook for {title} in {visible_line(edited.path)}.")
    for scope in installation.scopes_of(host):
        try:
            left = installation.uninstall(host, scope, settings, dry_run=True)
        except SettingsError:
            continue
        if left and left.path != edited.path:
            print(f"It is also installed in the {scope} scope: sekisho uninstall {host} --scope {scope}")
    return 0
