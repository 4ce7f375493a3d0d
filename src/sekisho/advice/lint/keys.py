"""Checks of a settings file's keys and values."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from sekisho.advice.lint.findings import Check, Finding, at_keys
from sekisho.advice.lint.known_keys import MEANT, READ_FROM
from sekisho.engine.modes import MODES, mode_named
from sekisho.policy import undo_settings
from sekisho.policy.near_miss import near_miss
from sekisho.policy.own_programs import OwnPrograms
from sekisho.policy.rules import LISTS, Source
from sekisho.review.config import SPLICE
from sekisho.review.lists import ProseList

Keys = tuple[str, ...]

_SECTIONS = {keys[:-1] for keys in READ_FROM}
_SHAPES: dict[Keys, type] = {
    **{("permissions", name): list for name in (*LISTS, "additionalDirectories")},
    **{("permissions", f"block{kind}OutsideWorkingDirectories"): bool for kind in ("Reads", "Writes")},
    **{("autoMode", name): list for name in ProseList},
    **dict.fromkeys(_SECTIONS, dict),
    ("autoMode", "classifyAllShell"): bool,
    ("sandbox", "enabled"): bool,
    (*undo_settings.KEYS, "enabled"): bool,
    ("allowManagedPermissionRulesOnly",): bool,
    ("sekisho", "lint", "ignore"): list,
}
_SHAPE_NAMES = {list: "a list, [...]", dict: "an object, {...}", bool: "true or false, without quotes"}


def check_keys(source: Source) -> Iterator[Finding]:
    """A source in the flags scope is a file whose place is not known, so no key is out of scope there."""
    assert source.document
    for keys in source.document.duplicates:
        yield at_keys(Check.BAD_VALUE, source, keys, "is written twice, and the first is lost", "Merge the two.")
    yield from _section(source, (), source.document.data)


def _section(source: Source, parent: Keys, values: dict[str, Any]) -> Iterator[Finding]:
    for name, value in values.items():
        keys = (*parent, name)
        if keys not in READ_FROM:
            yield from _unknown(source, keys)
        elif source.scope not in (*READ_FROM[keys], "flags"):
            places = "managed settings" if READ_FROM[keys] == ("managed",) else "your user settings"
            yield at_keys(
                Check.WRONG_SCOPE, source, keys, f"is ignored in {source.scope} settings", f"Move it to {places}."
            )
        elif value is not None and not isinstance(value, shape := _SHAPES.get(keys, object)):
            yield at_keys(Check.BAD_VALUE, source, keys, "has the wrong type", f"Make it {_SHAPE_NAMES[shape]}.")
        elif keys in _SECTIONS and isinstance(value, dict):
            yield from _section(source, keys, value)
        elif value is not None:
            yield from _value(source, keys, value)


def _unknown(source: Source, keys: Keys) -> Iterator[Finding]:
    parent, name = keys[:-1], keys[-1]
    if not name.lstrip()[:1].isalpha() or "comment" in name.lower():
        return  # JSON has no comments, so people write "//" and "_note"
    elsewhere = (known for known in READ_FROM if known[-1] == name and known[:-1] in ((), ("permissions",)))
    if close := near_miss(name, (known[-1] for known in READ_FROM if known[:-1] == parent)):
        yield at_keys(Check.UNKNOWN_KEY, source, keys, "is not a setting", f"Write {close}.")
    elif parent in ((), ("permissions",)) and (meant := MEANT.get(name) or ".".join(next(elsewhere, ()))):
        place = meant if "." in meant else "the top level"
        yield at_keys(Check.UNKNOWN_KEY, source, keys, "is not read here", f"Move it to {place}.")
    elif parent == ("permissions",):
        yield at_keys(Check.UNKNOWN_KEY, source, keys, "is not a known setting", "Remove it.")


def _value(source: Source, keys: Keys, value: Any) -> Iterator[Finding]:
    if keys == ("permissions", "defaultMode"):
        yield from _mode(source, keys, value)
    elif keys[:-1] == undo_settings.KEYS and keys[-1] in undo_settings.LIMITS and not undo_settings.is_limit(value):
        yield at_keys(Check.BAD_VALUE, source, keys, "is ignored", "Make it a number above 0, without quotes.")
    elif keys == ("sekisho", "programs"):
        for mistake in OwnPrograms().add(source):
            yield at_keys(Check.BAD_VALUE, source, mistake.keys, mistake.message, "Correct it; the entry is skipped.")
    elif keys[-1] in ("disableBypassPermissionsMode", "disableAutoMode") and value != "disable":
        if str(value).lower() in ("disable", "true"):
            yield at_keys(Check.NEEDS_HOOK, source, keys, 'is not "disable"', 'Write "disable".', rewrite="disable")
        else:
            yield at_keys(Check.BAD_VALUE, source, keys, 'can only be "disable"', "Write that, or remove the key.")
    elif keys[0] == "autoMode" and keys[-1] in list(ProseList) and SPLICE not in value:
        yield at_keys(Check.DROPS_DEFAULTS, source, keys, "drops the built-in entries", 'Add "$defaults" to the list.')


def _mode(source: Source, keys: Keys, value: object) -> Iterator[Finding]:
    try:
        mode = mode_named(value)
    except ValueError as error:
        close = near_miss(str(value), MODES)
        yield at_keys(Check.BAD_VALUE, source, keys, f"is ignored: {error}", f"Write {close or 'one of them'}.")
        return
    if mode in ("auto", "bypassPermissions") and source.scope in ("project", "local"):
        message = f"cannot be {mode} in {source.scope} settings"
        yield at_keys(Check.WRONG_SCOPE, source, keys, message, "Move it to your user settings.")
    elif value not in (mode, "manual"):
        # Claude Code may ignore the misspelt value, so to correct a mode that allows edits could loosen it.
        rewrite = None if MODES[mode].edits == "allow" else mode
        yield at_keys(Check.BAD_VALUE, source, keys, "is in the wrong letter case", f"Write {mode}.", rewrite=rewrite)
