"""See and change the rules. With no action this opens a dialog or, without a terminal, prints the list.

A change applies to a running agent's next call. Exits 0, or 2 for a bad rule, a rule that is not there, or a settings
file that cannot be read or written.

examples:
  sekisho permissions
  sekisho permissions list --json
  sekisho permissions add allow 'Bash(npm test *)' --scope project
  sekisho permissions remove allow 'Bash(npm test *)'
  sekisho permissions add-dir ../shared-lib
"""

from __future__ import annotations

import json
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from sekisho.cli.app import BAD_USAGE, UsageError
from sekisho.cli.options import add_policy_flags, open_gate
from sekisho.cli.style import paint, width
from sekisho.gate.saving import ADMIN_SCOPES, DIRECTORIES, SCOPES, edit_as_administrator
from sekisho.history.denials import call_text
from sekisho.masking import mask
from sekisho.policy.rules import BadRule
from sekisho.policy.spelling import Misspelt, typed_rule
from sekisho.tui.dialog import changes, checks, entries, has_terminal, show_permissions
from sekisho.tui.dialog.entries import ACTIVE, VERDICTS, Entry, place, short_path
from sekisho.visible import visible_line

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate

JSON_VERSION = 1
_WIDEST_COLUMN = 44


def configure(parser: ArgumentParser) -> None:
    add_policy_flags(parser)
    parser.set_defaults(action=None, json=False)
    actions = parser.add_subparsers(metavar="ACTION")

    def action(name: str, work: Callable[[Gate, Namespace], int], summary: str) -> ArgumentParser:
        command = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.set_defaults(action=work)
        return command

    listing = action("list", _list, "print the rules and working directories, with their sources")
    listing.add_argument("--json", action="store_true", help="answer in JSON")
    add_policy_flags(listing)
    for option in listing._actions:
        option.default = SUPPRESS  # A default here would undo the same flag given before `list`.
    add, remove = action("add", _add, "add a rule"), action("remove", _remove, "remove a rule")
    add.add_argument("list", choices=VERDICTS, help="the list that it goes in")
    remove.add_argument("list", choices=VERDICTS, nargs="?", help="needed only if several lists have the rule")
    for command in (add, remove):
        command.add_argument("rule", metavar="RULE", help="such as 'Bash(npm test *)', in quotes")
    add.add_argument("--force", action="store_true", help="accept a tool's name that looks misspelt")
    add_dir = action("add-dir", _add_directory, "add a working directory")
    remove_dir = action("remove-dir", _remove_directory, "remove a working directory")
    for command in (add_dir, remove_dir):
        command.add_argument("folder", metavar="DIR")
    for command in (add, add_dir):
        command.add_argument(
            "--scope", choices=ADMIN_SCOPES, default="local", help="the settings file (default: local)"
        )
    for command in (remove, remove_dir):
        command.add_argument("--scope", choices=SCOPES, help="needed only if several settings files have it")


def run(arguments: Namespace) -> int:
    gate = open_gate(arguments)
    if arguments.action:
        status: int = arguments.action(gate, arguments)
        return status
    if not (has_terminal() and sys.stdout.isatty()) or gate.world.environ.get("TERM") == "dumb":
        return _list(gate, arguments)
    try:
        retries = show_permissions(gate, session_scope=False)
    except RuntimeError as error:
        raise UsageError(str(error)) from None
    for denial in retries:
        print(f"Approved once: {visible_line(denial.tool)} {visible_line(call_text(denial))}")
    if retries:
        print("Ask the agent to try again.")
    return 0


def _list(gate: Gate, arguments: Namespace) -> int:
    lists = {verdict: entries.rules(gate, verdict) for verdict in VERDICTS}
    folders, policy = entries.directories(gate), gate.policy
    if arguments.json:
        answer = {
            "version": JSON_VERSION,
            "rules": [{"list": name, **_as_json(entry)} for name, found in lists.items() for entry in found],
            "directories": [{"path": entries.folder_of(gate, entry.text), **_as_json(entry)} for entry in folders],
            "problems": [str(problem) for problem in (*policy.broken, *policy.problems)],
        }
        print(json.dumps(answer, indent=2))
    else:
        sections = {paint(name.title(), name, "bold"): found for name, found in lists.items()}
        _print_table(gate, sections | {paint("Workspace", "bold"): folders})
    for error in policy.broken:
        print(f"sekisho: this list is incomplete: {visible_line(str(error))}", file=sys.stderr)
    return BAD_USAGE if policy.broken else 0


def _as_json(entry: Entry) -> dict[str, object]:
    return {
        "text": entry.text,
        "scope": entry.scope,
        "file": entry.source.path,
        "line": entry.line,
        "state": entry.state,
        "note": entry.note or None,
        "read_only": bool(entry.read_only),
    }


def _print_table(gate: Gate, sections: dict[str, list[Entry]]) -> None:
    everything = [entry for found in sections.values() for entry in found]
    column = min(max(width(visible_line(entry.text)) for entry in everything), _WIDEST_COLUMN)
    for title, found in sections.items():
        print(title)
        for entry in found:
            text = visible_line(mask(entry.text))
            origin = f"{entry.scope:8} {visible_line(place(gate, entry))}"
            state = "" if entry.state == ACTIVE else "  " + paint(f"[{entry.state}]", "ask")
            print(f"  {text}{' ' * (column - width(text))}  {paint(origin, 'dim')}{state}")
        if not found:
            print(paint("  none", "dim"))
    notes = dict.fromkeys(f"[{entry.state}] {entry.note}" for entry in everything if entry.note)
    if notes:
        print("", *(visible_line(mask(note)) for note in notes), sep="\n")


def _add(gate: Gate, arguments: Namespace) -> int:
    tools = [arguments.rule.strip().partition("(")[0]] if arguments.force else []
    try:
        rule = typed_rule(arguments.rule, arguments.list, tools)
    except BadRule as error:
        way_out = " (If the name is right, add --force.)" if isinstance(error, Misspelt) else ""
        raise UsageError(f"the rule was not added: {error}{way_out}") from None
    cautions = checks.rule_cautions(gate, rule, arguments.scope, tools)
    return _save(gate, arguments.list, rule.text, arguments.scope, cautions)


def _add_directory(gate: Gate, arguments: Namespace) -> int:
    feedback = checks.check_directory(gate, arguments.folder, arguments.scope)
    if feedback.error:
        raise UsageError(f"{feedback.error}; did you mean {feedback.fix}?" if feedback.fix else feedback.error)
    return _save(gate, DIRECTORIES, arguments.folder, arguments.scope, feedback.cautions)


def _save(gate: Gate, name: str, text: str, scope: str, cautions: Iterable[str]) -> int:
    assert gate.settings
    if scope == "managed":
        saved = gate.world.native(entries.folder_of(gate, text)) if name == DIRECTORIES else text.strip()
        is_new = bool(
            edit_as_administrator(gate.settings, scope, lambda file: file.append(("permissions", name), saved))
        )
    else:
        saved, is_new = changes.add(gate, name, text, scope)
    what, file = f"{_noun(name)} {saved}", short_path(gate, gate.settings.file(scope))
    if not is_new:
        print(visible_line(f"The {what} is already in {file}"))
        return 0
    print(visible_line(f"Added the {what} to {file}"))
    for caution in cautions:
        print(f"note: {visible_line(mask(caution))}", file=sys.stderr)
    return 0


def _remove(gate: Gate, arguments: Namespace) -> int:
    rules = (entry for name in VERDICTS if arguments.list in (None, name) for entry in entries.rules(gate, name))
    same = [entry for entry in rules if entry.text.strip() == arguments.rule.strip()]
    return _remove_one(gate, same, arguments.scope, f"{arguments.list or ''} rule {arguments.rule}".lstrip())


def _remove_directory(gate: Gate, arguments: Namespace) -> int:
    folder = entries.folder_of(gate, arguments.folder)
    same = [entry for entry in entries.directories(gate) if entries.folder_of(gate, entry.text) == folder]
    return _remove_one(gate, same, arguments.scope, f"working directory {arguments.folder}")


def _remove_one(gate: Gate, same: list[Entry], scope: str | None, what: str) -> int:
    """Remove an entry from the one list that is meant, and name the copies that stay."""
    meant = [entry for entry in same if scope in (None, entry.scope) and not entry.read_only]
    if not meant:
        raise _why_not_removed(gate, same, scope, what)
    places = _places(meant)
    if len(places) > 1:
        choice = "with --scope" if len({entry.scope for entry in meant}) > 1 else "by naming the list"
        raise UsageError(f"the {what} is in {' and '.join(places)}; say which {choice}")
    for entry in meant:
        changes.remove(gate, entry)
        print(visible_line(f"Removed the {_noun(entry.name)} {entry.text} from {place(gate, entry)}"))
    for scope in dict.fromkeys(entry.scope for entry in same if entry not in meant):
        print(f"note: it is still in the {scope} settings", file=sys.stderr)
    return 0


def _why_not_removed(gate: Gate, same: list[Entry], scope: str | None, what: str) -> Exception:
    if gate.policy.broken:
        return gate.policy.broken[0]  # The entry may be in the file that cannot be read.
    if not same:
        return UsageError(f"there is no {what}; see: sekisho permissions list")
    for entry in same:
        if entry.read_only:
            return UsageError(f"the {what} is read-only. {entry.read_only}")
    return UsageError(f"there is no {what} in the {scope} settings; it is in {', '.join(_places(same))}")


def _places(found: list[Entry]) -> list[str]:
    return list(dict.fromkeys(f"{entry.scope} ({_noun(entry.name)})" for entry in found))


def _noun(name: str) -> str:
    return "working directory" if name == DIRECTORIES else f"{name} rule"
