"""Files outside the project whose whole content is the agent's. Removing one loses nothing of the user's."""

from __future__ import annotations

from sekisho.disk.world import FILE
from sekisho.effects.files import WRITE
from sekisho.review.finding import digest
from sekisho.review.flows import paths_written

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from sekisho.effects.files import File
    from sekisho.effects.parts import Part
    from sekisho.review.surroundings import Surroundings

MAX_KEPT = 100


def note_own_files(notes: dict[str, Any], given: Mapping[str, object], around: Surroundings) -> None:
    """Keep a hash of what the call puts into each such file. `given` is the call's input."""
    own = dict(notes.get("own_files", {}))
    for part in around.parts:
        text = _text_put(part, given)
        for file in (file for file in part.files if not around.rulebook.holds(file.trail)):
            if file.moved_to and file.path in own:
                own[file.moved_to.path] = own[file.path]
            elif file.access is WRITE and text is not None and not file.keeps_content:
                own[file.path] = digest(text)
    if own:
        notes["own_files"] = dict(list(own.items())[-MAX_KEPT:])


def _text_put(part: Part, given: Mapping[str, object]) -> str | None:
    """What the Write tool, `echo` or a here-document would put into a file."""
    if not part.argv:
        return content if isinstance(content := given.get("content"), str) else None
    if part.sketch[0] == "echo":
        return " ".join(part.sketch[1:]) + "\n"
    return part.feed.sketch if part.sketch == ["cat"] and part.feed and part.feed.text is not None else None


def is_own_file(file: File, around: Surroundings) -> bool:
    """Whether the file holds just what the agent put there, if it is there at all, and the call does not write it."""
    expected = around.state.notes.get("own_files", {}).get(file.path)
    if expected is None or any(map(paths_written, around.writers(file.path))):
        return False
    kind = around.world.kind(file.path)
    text = around.world.text(file.path) if kind is FILE else None
    return kind is None or (text is not None and digest(text) == expected)
