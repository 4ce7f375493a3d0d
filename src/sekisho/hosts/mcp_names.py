"""MCP tools under the names that rules give them, for hosts that spell those names another way.

Codex turns `my-notes` into `my_notes`, Copilot sends `server-tool`, and Cursor may leave the server out, for which we
put `?`. Such a name cannot be turned back, so it is compared with each rule's.
"""

from __future__ import annotations

import re

from sekisho.disk.globs import joins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sekisho.policy.rules import Rule


def names_for(tool: str, between: str, rules: Iterable[Rule]) -> list[str]:
    """Each `mcp__server__tool` that `tool` could be, where `between` is what the host puts after the server."""
    bare = re.sub(r"^mcp__?", "", tool)
    splits = [(bare[: cut.start()], bare[cut.start() + len(between) :]) for cut in re.finditer(f"(?={between})", bare)]
    names = [f"mcp__{server}__{name}" for server, name in splits]
    for pattern in {rule.tool for rule in rules if rule.verdict != "allow" and rule.tool.startswith("mcp__")}:
        ruled_server, _, ruled_name = pattern.removeprefix("mcp__").partition("__")
        for server, name in splits:
            if (_fits(ruled_server, server) or (server == "?" and ruled_name.strip("*"))) and _fits(ruled_name, name):
                names.append(f"mcp__{ruled_server}__{ruled_name or name}")  # a pattern matches its own text
    return list(dict.fromkeys(names))


def _fits(pattern: str, name: str) -> bool:
    return joins((pattern or "*").replace("-", "_").split("*"), name.replace("-", "_"))
