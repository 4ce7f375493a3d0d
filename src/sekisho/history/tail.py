"""The latest record of some kind in a file of JSON lines, found without reading the whole file."""

from __future__ import annotations

import json
import os

from sekisho.places import without_waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TAIL_BYTES = (2**16, 2**20, 2**23)  # Each is tried in turn.


def latest_record(path: str, *types: str) -> dict[str, Any] | None:
    """The last record whose `type` is one of `types`. None if it is too far back, or if the file cannot be read."""
    marks = [f'"type":"{name}"'.encode() for name in types]
    try:
        with open(path, "rb", opener=without_waiting) as file:
            size = os.fstat(file.fileno()).st_size
            for length in _TAIL_BYTES:
                start = file.seek(max(size - length, 0))
                lines = file.read(length).split(b"\n")
                for line in reversed(lines[1:] if start else lines):
                    if any(mark in line for mark in marks) and (record := json.loads(line))["type"] in types:
                        return dict(record)
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        pass
    return None
