"""The latest record of some kind in a file of JSON lines, found without reading the whole file."""

from __future__ import annotations

import json
import os

from sekisho.places import without_waiting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_TAIL_BYTES = (2**16, 2**20, 2**23)  # Each is tried in turn.


def latest_record(path: str, *types: str) -> dict[str, Any] | None:
    """The last record whose `type` is one of `types`. None if it is too far back, or if the file cannot be read."""
    marks = [f'"type":"{name}"'.encode() for name in types]
    try:
        for line in lines_backwards(path):
            if any(mark in line for mark in marks) and (record := json.loads(line))["type"] in types:
                return dict(record)
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        pass
    return None


def lines_backwards(path: str) -> Iterator[bytes]:
    """The lines of the file's last few megabytes, the last one first."""
    with open(path, "rb", opener=without_waiting) as file:
        size = end = os.fstat(file.fileno()).st_size
        for length in _TAIL_BYTES:
            start = file.seek(max(size - length, 0))
            lines = file.read(end - start).split(b"\n")
            end = start + len(lines.pop(0)) if start else 0  # The first line may have begun further back.
            yield from filter(None, reversed(lines))
