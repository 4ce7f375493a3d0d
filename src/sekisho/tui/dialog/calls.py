"""A denied call as text."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from sekisho.effects.tools import POWERSHELL, SHELL, TOOLS

if TYPE_CHECKING:
    from sekisho.history.denials import Denial


def call_text(denial: Denial) -> str:
    """All of a call's input that has an effect: the command, path or URL, then any other fields as JSON."""
    tool, fields = TOOLS.get(denial.tool), denial.input
    if not tool or not isinstance(fields, dict) or not isinstance(fields.get(tool.field), str):
        return json.dumps(fields, ensure_ascii=False)
    without_effect = ("description",) if tool.kind in (SHELL, POWERSHELL) else ()
    others = {name: value for name, value in fields.items() if name not in (tool.field, *without_effect)}
    return str(fields[tool.field]) + (f"\n{json.dumps(others, ensure_ascii=False)}" if others else "")
