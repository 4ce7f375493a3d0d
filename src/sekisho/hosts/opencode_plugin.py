"""The file of our plugin for OpenCode, which is ours alone."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import Any

from sekisho.policy.document import SettingsError, read_bytes
from sekisho.policy.writer import Edited

_TEMPLATE = Path(__file__).with_suffix(".js")
_COMMAND = re.compile(r"^const COMMAND = (\[.*\])\r?$", re.MULTILINE)


def handler_running(words: list[str]) -> dict[str, Any]:
    """The plugin in the form of another host's handler, so that it can be tried and compared as those are."""
    text = _COMMAND.sub(lambda _: f"const COMMAND = {json.dumps(words)}", _TEMPLATE.read_text("utf-8"))
    return {"command": words[0], "args": words[1:], "plugin": text}


def installed_handler(path: str) -> dict[str, Any] | None:
    """None if there is no such file. Raises `SettingsError` for one that is not our plugin."""
    content = read_bytes(path)
    if not content:
        return None
    text = content.decode("utf-8-sig", errors="replace")
    found = _COMMAND.search(text)
    try:
        command, *arguments = json.loads(found[1] if found else "[]")
    except ValueError:
        raise SettingsError(path, "is not the plugin that Sekisho writes; move it out of the way") from None
    return {"command": command, "args": arguments, "plugin": text}


def replace(path: str, text: str, dry_run: bool) -> Edited:
    """Put `text` in place of the plugin, or remove it if that is empty."""
    handler = installed_handler(path)
    edited = Edited(path, handler["plugin"] if handler else "", text)
    if dry_run or not edited:
        return edited
    if not text:
        os.unlink(path)
        return edited
    draft = Path(path + ".new")  # OpenCode skips a plugin that it cannot load, so it must never see half of one.
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.write_text(text, "utf-8", newline="")
    draft.replace(path)
    return edited
