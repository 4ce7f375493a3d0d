"""Reading the task files that are written in JSON or TOML. One that cannot be parsed raises `Unsure`."""

from __future__ import annotations

import json
import re
import tomllib

from sekisho.programs.actions import Unsure
from sekisho.programs.task_files.recipes import CANNOT_FOLLOW

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STRING = r'("(?:[^"\\]|\\.)*")'


def from_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        raise Unsure(CANNOT_FOLLOW) from None


def from_json(text: str) -> object:
    """Comments, and a comma after the last item, are allowed."""
    for extra in (r"//.*|/\*(?s:.*?)\*/", r",(?=\s*[\]}])"):
        text = re.sub(f"{_STRING}|{extra}", lambda found: found[1] or "", text)
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise Unsure(CANNOT_FOLLOW) from None


def table_at(value: object, *keys: str) -> dict[str, Any]:
    """The table under these keys, which is empty if there is none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings_in(value: object) -> list[str]:
    """The texts of a setting that takes one or a list of them."""
    if value is None:
        return []
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise Unsure(CANNOT_FOLLOW)
    return list(map(str, items))
