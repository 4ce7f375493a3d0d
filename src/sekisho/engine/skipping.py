"""Advice for a recursive command that reaches denied files: the few options that leave all of them out."""

from __future__ import annotations

from sekisho.disk import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.disk.walk import Tree
    from sekisho.policy.paths import PathRules
    from sekisho.policy.rules import Rule

    Found = tuple[str, str, Rule]  # The real folder that is walked, a name under it, and the rule that bans the name.

_MAX_NAMES = 3  # With more files of one rule, its pattern is shorter than their names.
_MAX_OPTIONS = 20
# Nobody means to search these, and they often hold keys and `.env` files for their own tests.
_DEPENDENCIES = ("node_modules", ".venv", "venv", "site-packages", ".git", ".tox")


def how_to_skip(tree: Tree, found: Sequence[Found], paths: PathRules) -> str:
    """One sentence, or "" if the program has no such option."""
    if not tree.advice:
        return ""
    folders: dict[str, None] = {}
    names_by_rule: dict[Rule, dict[str, None]] = {}
    for root, name, rule in found:
        if tree.folder_advice and (folder := _folder_to_skip(root, name, paths)):
            folders[globs.escape(folder)] = None
        else:
            names_by_rule.setdefault(rule, {})[name.rpartition("/")[2]] = None
    files = [pattern for rule, names in names_by_rule.items() for pattern in _patterns_for(list(names), rule)]
    if len(files) + len(folders) > _MAX_OPTIONS:
        return "It reaches many such files, so name narrower folders."
    options = tree.options_to_skip(_quotable(files), _quotable(list(folders)))
    return f"Add {options} to leave {'it' if len(found) == 1 else 'them'} out."


def _folder_to_skip(root: str, name: str, paths: PathRules) -> str | None:
    """The first folder on the way to `name` that is banned whole, or that holds dependencies."""
    path = root.rstrip("/")
    for folder in name.split("/")[:-1]:
        path += "/" + folder
        if folder in _DEPENDENCIES or paths.banning([path]):
            return folder
    return None


def _patterns_for(names: list[str], rule: Rule) -> list[str]:
    pattern = (rule.specifier or "").rpartition("/")[2]
    if len(names) <= _MAX_NAMES or not pattern.strip("*"):
        return list(map(globs.escape, names))
    matches = globs.matcher(pattern)  # The rule ignores letter case, and the program's option does not.
    others = [globs.escape(name) for name in names if not matches(name)]
    return [pattern, *others] if len(others) < len(names) else others


def _quotable(patterns: list[str]) -> list[str]:
    """Each pattern goes in single quotes, and in ripgrep braces are choices."""
    return [pattern.translate(dict.fromkeys(map(ord, "'{}"), "?")) for pattern in patterns]
