"""Saved items in words and as JSON, for the command line and the dialog."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sekisho.disk.world import parent
from sekisho.effects.tools import tool_named
from sekisho.places import short_path
from sekisho.undo.items import ABSENT, BRANCH, FOLDER, PACK, RESTORE, STAGED, STASH
from sekisho.visible import visible_line

if TYPE_CHECKING:
    from collections.abc import Sequence

    from sekisho.undo.items import Item, SavedCall

_NAMED_IN_SUMMARY = 3


def call_text(call: SavedCall, start: str, home: str) -> str:
    """A command as it was written, or else the tool and its file."""
    is_command = call.tool == RESTORE or tool_named(call.tool).is_shell
    return visible_line(call.call if is_command else f"{call.tool} {short_path(call.call, start, home)}")


def name_of(item: Item, start: str, home: str) -> str:
    if item.kind in (BRANCH, STASH):
        return visible_line(f"{item.kind} {item.text} ({item.hash[:7]})")
    path = visible_line(short_path(item.place, start, home))
    if item.kind is STAGED:
        return f"{path} (staged)"
    return path + "/" if item.kind is FOLDER else path


def lines_of(items: Sequence[Item], start: str, home: str) -> list[str]:
    """What a restore would do, with what has no other copy first. A folder goes without saying if it holds an item."""
    holders = {parent(item.path) for item in items}
    shown = [item for item in items if item.kind is not FOLDER or item.path not in holders]
    shown.sort(key=lambda item: (item.kind is not ABSENT, not item.is_at_risk))
    return [f"{'remove ' if item.kind is ABSENT else 'restore'}  {name_of(item, start, home)}" for item in shown]


def summary(items: Sequence[Item], start: str, home: str) -> str:
    """The first few of the items that have no other copy."""
    at_risk = [item for item in items if item.is_at_risk]
    names = ", ".join(name_of(item, start, home) for item in at_risk[:_NAMED_IN_SUMMARY])
    more = len(at_risk) - _NAMED_IN_SUMMARY
    return f"{names} and {more:,} more" if more > 0 else names


def items_json(items: Sequence[Item]) -> list[dict[str, Any]]:
    return [
        {
            "kind": item.kind.value,
            "path": item.place,
            "name": item.text if item.kind in (BRANCH, STASH) else None,
            "size": item.size,
            "at_risk": item.is_at_risk,
        }
        for item in items
        if item.kind is not PACK
    ]


def call_json(call: SavedCall, items: Sequence[Item]) -> dict[str, Any]:
    about = {"id": call.id, "time": call.time, "project": call.project, "tool": call.tool, "call": call.call}
    return about | {"items": items_json(items)}
