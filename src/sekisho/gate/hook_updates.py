"""The changes to rules, directories and the mode that a PermissionRequest hook asks for in `updatedPermissions`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sekisho.gate.saving import DIRECTORIES, save
from sekisho.policy.document import SettingsError
from sekisho.policy.generate import wrapped

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate

_SCOPES = {"localSettings": "local", "projectSettings": "project", "userSettings": "user"}


def update_permissions(gate: Gate, updates: list[Any]) -> list[str]:
    """Returns a notice for each that could not be made."""
    notices = []
    for update in updates:
        try:
            _update(gate, update)
        except (SettingsError, OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            notices.append(f"A hook's change to the permissions was skipped: {error}")
    return notices


def _update(gate: Gate, update: dict[str, Any]) -> None:
    kind, scope = update["type"], _SCOPES.get(update.get("destination", ""))
    if kind == "setMode":
        gate.mode = update["mode"]
        return
    if kind in ("addRules", "removeRules"):
        name = update["behavior"]
        texts = [
            wrapped(r["toolName"], r["ruleContent"]) if r.get("ruleContent") else r["toolName"] for r in update["rules"]
        ]
    elif kind in ("addDirectories", "removeDirectories") and isinstance(update["directories"], list):
        name, texts = DIRECTORIES, update["directories"]
    else:
        raise ValueError(f"{kind} is not supported")
    if scope and gate.settings:
        save(gate.settings, scope, name, texts, remove=kind.startswith("remove"))
        return
    for text in texts:
        if kind == "addDirectories":
            gate.add_directory(text)
        elif kind == "removeDirectories":
            gate.remove_directory(text)
        elif kind == "addRules":
            gate.add_rule(text, name)
        else:
            gate.remove_rule(text, name)
