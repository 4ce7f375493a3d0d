"""The files that a patch in OpenAI's `apply_patch` format changes."""

from __future__ import annotations

from sekisho.engine.decision import Call
from sekisho.syntax.sketch import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sekisho.effects.parts import Part

_HEADERS = {"*** Add File": "Write", "*** Move to": "Write", "*** Update File": "Edit", "*** Delete File": "Edit"}


def calls_of(patch: str, cwd: str | None) -> list[Call]:
    """A call for each line that could be a header, wherever it stands: the host's own reader is lenient."""
    patch = patch.strip()
    lines = (line.strip().partition(": ") for line in patch.split("\n"))
    files = dict.fromkeys((_HEADERS[header], path) for header, _, path in lines if header in _HEADERS)
    return [Call(tool, {"file_path": path, "patch": patch}, cwd) for tool, path in files]


def calls_of_tool(patch: str, cwd: str | None) -> list[Call]:
    if calls := calls_of(patch, cwd):
        return calls
    raise ValueError("the patch names no file")


def calls_in_shell(parts: Iterable[Part]) -> list[Call]:
    """The same for the `apply_patch` program, which Codex puts on PATH."""
    calls = []
    for part in parts:
        if part.sketch and part.sketch[0].rpartition("/")[2] in ("apply_patch", "applypatch"):
            for text in (*part.sketch[1:], part.feed.sketch if part.feed else ""):
                calls += [call for call in calls_of(text, part.cwd) if is_known(call.input["file_path"])]
    return calls
