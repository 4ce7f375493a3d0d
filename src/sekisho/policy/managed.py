"""Where an organisation's managed settings are on each system, and which of them apply.

A source that is skipped still counts for the sandbox's `allowManagedDomainsOnly`, `allowManagedReadPathsOnly` and
`strictAllowlist`, and for `"useAutoModeDuringPlan": false`.
"""

from __future__ import annotations

import json
import sys

from sekisho.policy.document import Document, SettingsError, parse, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PROFILE = "/Library/Managed Preferences/{}com.anthropic.claudecode.plist"
_REGISTRY = r"SOFTWARE\Policies\ClaudeCode"
_MERGING = "managedSourcesBehavior"
_CONTROL_KEYS = (_MERGING, "wslInheritsWindowsSettings")  # A source that sets only these delivers no policy.
# The restrictions that Claude Code takes from a source that it otherwise skips, each with the value that restricts.
_FROM_EVERY_SOURCE = {
    ("sandbox", "network", "allowManagedDomainsOnly"): True,
    ("sandbox", "network", "strictAllowlist"): True,
    ("sandbox", "filesystem", "allowManagedReadPathsOnly"): True,
    ("useAutoModeDuringPlan",): False,
}


def system_folder() -> str:
    folders = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}
    return folders.get(sys.platform, "/etc/claude-code")


def device_profiles(user: str) -> list[str]:
    return [_PROFILE.format(user + "/"), _PROFILE.format("")] if sys.platform == "darwin" else []


def read_profile(path: str) -> Document | None:
    """A macOS configuration profile."""
    content = read_bytes(path)
    if content is None:
        return None
    import plistlib  # Only macOS has such files, and it is slow to import.

    try:
        return parse(json.dumps(plistlib.loads(content), default=str), path)
    except Exception as error:
        raise SettingsError(path, f"cannot be read: {error}") from error


def read_registry(hive: str) -> Document | None:
    """Windows group policy, from `HKEY_LOCAL_MACHINE` or `HKEY_CURRENT_USER`."""
    if sys.platform == "win32":
        import winreg

        try:
            with winreg.OpenKey(getattr(winreg, hive), _REGISTRY) as key:
                return parse(winreg.QueryValueEx(key, "Settings")[0], f"{hive}\\{_REGISTRY}")
        except FileNotFoundError:
            pass
        except OSError as error:
            raise SettingsError(f"{hive}\\{_REGISTRY}", f"cannot be read: {error}") from error
    return None


def delivers_policy(documents: list[Document]) -> bool:
    entries = (entry for document in documents for entry in document.data.items())
    return any(key not in _CONTROL_KEYS and value is not None for key, value in entries)


def in_force(sources: list[list[Document]]) -> list[Document]:
    """What Claude Code applies of an administrator's `sources`, each of which is a list of documents, highest first.

    It takes the first source that delivers a policy. The others count only if that source, or one above it, asks
    for them to be merged.
    """
    applied: list[Document] = []
    remaining = list(sources)
    while remaining and not delivers_policy(applied):
        applied += remaining.pop(0)
    lower = [document for documents in remaining for document in documents]
    behaviour = next((document.data[_MERGING] for document in applied if _MERGING in document.data), None)
    if behaviour == "merge":
        return applied + [_without_default_mode(document) for document in lower]
    return applied + [kept for kept in map(_shared_restrictions, lower) if kept.data]


def _without_default_mode(document: Document) -> Document:
    """Even when sources are merged, only the highest chooses the mode."""
    permissions = document.data.get("permissions")
    if isinstance(permissions, dict):
        permissions.pop("defaultMode", None)
    return document


def _shared_restrictions(document: Document) -> Document:
    kept: dict[str, Any] = {}
    for keys, restricting in _FROM_EVERY_SOURCE.items():
        value: object = document.data
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        if value is restricting:
            holder = kept
            for key in keys[:-1]:
                holder = holder.setdefault(key, {})
            holder[keys[-1]] = value
    return Document(document.path, document.text, kept)
