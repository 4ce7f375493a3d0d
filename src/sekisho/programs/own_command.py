"""Which commands change Sekisho's own rules, trust, approvals or hooks, or remove it.

What must hold: a subcommand that is not listed here as one that only looks counts as a change.
"""

from __future__ import annotations

from sekisho.syntax.sketch import is_bounded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part

NAME = "sekisho"
_ONLY_LOOKING = "check log why doctor test replay lint suggest run mcp completion".split()
_WITH_CHANGING_OPTION = ("lint", "suggest")
_CHANGING_OPTIONS = ("--fix", "--apply")
# `hook` is among them because a made-up event could pass for a message of the user's, or for their yes.
_ALWAYS_CHANGING = ("trust", "setup", "install", "uninstall", "approve", "hook")
_HOOK_SCRIPT = "sekisho/cli/entry.py"  # Given a host's name, it does what `sekisho hook` does.
_LISTINGS = ("list", "defaults", "config")  # As the second word, as in `sekisho permissions list`.


def changes_controls(part: Part) -> bool:
    command = part.command
    if command is None or not (NAME in command.family or NAME in part.argv):
        return False
    arguments = part.sketch[1:]
    if command.family.partition(".")[0] == NAME:
        return _is_change(arguments)
    return command.is_known and NAME in arguments and ("uninstall" in arguments or "remove" in arguments)


def holds_change(words: list[str]) -> bool:
    """Whether words that a program may pass on hold our name, or our script's path, and then a plain change."""
    for index, word in enumerate(words):
        if word.lower().endswith(_HOOK_SCRIPT) and words[index + 1 :]:
            return True
        name = word.lower().removesuffix("/__main__.py").removesuffix(".exe").rpartition("/")[2]
        rest = [other for other in words[index + 1 :] if other != "--"] if name == NAME else []
        if rest and rest[0] in (*_ALWAYS_CHANGING, "permissions") and _is_change(rest):
            return True
    return False


def _is_change(arguments: list[str]) -> bool:
    words = [word for word in arguments if not word.startswith("-")]
    if not words:
        return False
    if words[0] != "check" and not all(map(is_bounded, words[:2])):
        return True
    if arguments[:-1] == words and arguments[-1] in ("--help", "-h"):
        return False
    if words[0] in _ONLY_LOOKING:
        return words[0] in _WITH_CHANGING_OPTION and any(word.startswith(_CHANGING_OPTIONS) for word in arguments)
    if words[0] == "undo":
        return "--list" not in arguments or not set(arguments) <= {"undo", "--list", "--json"}
    is_listing = len(arguments) > 1 and arguments[1] in _LISTINGS
    return words[0] in _ALWAYS_CHANGING or not is_listing
