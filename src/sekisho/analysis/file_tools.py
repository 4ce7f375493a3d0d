"""The files that a call of Read, Edit, Grep or one of their kin reaches."""

from __future__ import annotations

from sekisho.effects.files import LIST, READ, WRITE, File
from sekisho.effects.parts import EDIT, READ_ONLY, Part
from sekisho.effects.tools import SEARCHES, TOOLS, WRITER, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from sekisho.effects.line import Setting


def file_tool_part(tool: str, arguments: Mapping[str, object], setting: Setting) -> Part:
    world, cwd = setting.world, setting.cwd
    given = text_of(arguments, TOOLS[tool].field, "." if tool in SEARCHES else None)
    part = Part([], (0, len(given)), cwd)
    part.source, part.is_file_utility = given, True
    writes = TOOLS[tool].kind is WRITER
    access = LIST if tool in ("Glob", "LS") else READ
    paths = [given or ".", given.strip() or "."]  # A host may or may not trim the path.
    if tool == "Glob":
        paths += _glob_roots(paths[1], text_of(arguments, "pattern"))
    for path in dict.fromkeys(paths):
        file = File.locate(WRITE if writes else access, world.expand_home(path), cwd, world)
        if ".." in path:  # A host may resolve `..` in the text, before any link.
            file.trail = (*world.trail(file.trail[0], cwd), *file.trail)
        part.files.append(file)
    part.vouch(EDIT if writes else READ_ONLY)
    return part


def _glob_roots(folder: str, pattern: str) -> list[str]:
    """The folder that a Glob pattern starts in, if the pattern moves it. After a wildcard, `..` could go anywhere."""
    fixed = pattern
    for sign in "*?[{(":
        fixed = fixed.partition(sign)[0]
    rest = pattern[len(fixed) :]
    if ".." in rest or "{/" in pattern or ",/" in pattern:
        return ["/"]
    if rest:
        fixed = fixed[: fixed.rfind("/") + 1]
    if not fixed:
        return []
    is_absolute = fixed[0] in "/~" or fixed[1:2] == ":"
    return [fixed if is_absolute else f"{folder}/{fixed}"]
