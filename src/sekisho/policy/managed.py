"""Where an organisation's managed settings are, on each system."""

from __future__ import annotations

import json
import os
import sys

from sekisho.policy.document import Document, SettingsError, parse

_PROFILE = "/Library/Managed Preferences/{}com.anthropic.claudecode.plist"
_REGISTRY = r"SOFTWARE\Policies\ClaudeCode"


def system_folder() -> str:
    folders = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}
    return folders.get(sys.platform, "/etc/claude-code")


def device_profiles(user: str) -> list[str]:
    return [_PROFILE.format(user + "/"), _PROFILE.format("")] if sys.platform == "darwin" else []


def read_profile(path: str) -> Document | None:
    """A macOS configuration profile."""
    if not os.path.exists(path):
        return None
    import plistlib

    try:
        with open(path, "rb") as file:
            return parse(json.dumps(plistlib.load(file), default=str), path)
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
